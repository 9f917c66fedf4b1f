"""The four promises, spelled out as expectations: what must hold, how soon, and what excuses it."""

from collections.abc import Callable, Collection

from . import bounds
from .disturbances import Cause, Subject
from .judge import Catalog, Entry, Expectation, Promise


def _is_serving(catalog: Catalog, subject: Subject) -> bool:
    return subject.service in catalog and catalog[subject.service].passing


def _owned_by(catalog: Catalog, owner: str) -> set[str]:
    return {service for service, entry in catalog.items() if entry.owner == owner}


# Never drop a healthy service.

def serves(subject: Subject, *, checked: bool, needs_heartbeats: bool, has_roles: bool = False,
           retry_wait: float = 0) -> Expectation:
    excuses = Cause.STALL | Cause.WIPE
    if checked:
        excuses |= Cause.APP | Cause.AGENT  # A restarted agent reports a check as critical until it has run.
    if needs_heartbeats:
        excuses |= Cause.STOPS_HEARTBEATS
    if has_roles:
        excuses |= Cause.WRITES  # The lease is left to lapse while a withdrawal cannot be written.
    return Expectation(Promise.DROP, subject, "a healthy service is missing or critical",
                       lambda catalog: _is_serving(catalog, subject), within=bounds.WRITE + bounds.CHECK_INTERVAL,
                       delayed_by=Cause.STOPS_WRITES | Cause.APP, interrupted_by=excuses, retry_wait=retry_wait)


def has_tag(subject: Subject, tag: str) -> Expectation:
    return Expectation(Promise.DROP, subject, "a new or edited service has not reached the catalog",
                       lambda catalog: catalog.get(subject.service, Entry()).tags == (tag,),
                       within=bounds.WRITE, delayed_by=Cause.STOPS_WRITES)


def gains_role(subject: Subject, tag: str) -> Expectation:
    return Expectation(Promise.DROP, subject, "a role whose probe succeeds is not held",
                       lambda catalog: tag in catalog.get(subject.service, Entry()).tags,
                       within=bounds.GRANT, delayed_by=Cause.STOPS_WRITES)


def stays_applied(subject: Subject) -> Expectation:
    """No process is left to register the service again after a wipe."""
    return Expectation(Promise.DROP, subject, "an applied service is missing",
                       lambda catalog: _is_serving(catalog, subject), delayed_by=Cause.STOPS_CONSUL,
                       interrupted_by=Cause.WIPE, cancelled_by=Cause.WIPE)


def starts(party: str, has_logged: Callable[[], bool]) -> Expectation:
    return Expectation(Promise.DROP, Subject(party), "the process hangs as it starts", lambda _: has_logged(),
                       within=bounds.REQUEST, delayed_by=Cause.STALL | Cause.LOG, once=True)


def keeps_running(party: str, is_running: Callable[[], bool]) -> Expectation:
    return Expectation(Promise.DROP, Subject(party), "the process ended by itself", lambda _: is_running(),
                       interrupted_by=Cause.NONE)


# Never leave a dead one.

def is_removed(subject: Subject) -> Expectation:
    return Expectation(Promise.DEAD, subject, "a service that no input declares is still in the catalog",
                       lambda catalog: subject.service not in catalog,
                       within=bounds.REMOVAL, delayed_by=Cause.STOPS_WRITES)


def fails_its_check(subject: Subject) -> Expectation:
    return Expectation(Promise.DEAD, subject, "a service whose application is down is still passing",
                       lambda catalog: not _is_serving(catalog, subject),
                       within=bounds.CHECK_INTERVAL, delayed_by=Cause.STOPS_WRITES)


def lease_lapses(subject: Subject) -> Expectation:
    return Expectation(Promise.DEAD, subject, "a service is still passing a lease after its process stopped",
                       lambda catalog: not _is_serving(catalog, subject),
                       within=bounds.LEASE, delayed_by=Cause.STOPS_CONSUL)


def loses_role(subject: Subject, tag: str) -> list[Expectation]:
    """The first is the usual case. The second holds even if the process is dead, paused or cut off from the agent."""
    def is_off(catalog: Catalog) -> bool:
        return not _is_serving(catalog, subject) or tag not in catalog[subject.service].tags

    return [Expectation(Promise.DEAD, subject, "a role was not withdrawn", is_off,
                        within=bounds.ROLE_INTERVAL + bounds.ROLE_TIMEOUT, delayed_by=Cause.STOPS_WRITES),
            Expectation(Promise.DEAD, subject, "a role is held past its bound", is_off,
                        within=bounds.WORST_WITHDRAWAL, delayed_by=Cause.STOPS_CONSUL)]


def is_drained(subject: Subject) -> Expectation:
    """A drain that cannot reach the agent gives up, and leaves the service to its lease."""
    return Expectation(Promise.DEAD, subject, "a drain has not removed the service",
                       lambda catalog: subject.service not in catalog, within=bounds.DRAIN,
                       cancelled_by=Cause.STOPS_WRITES & ~Cause.DOWN)


def ends(party: str, has_ended: Callable[[], bool], within: float) -> Expectation:
    """A drain goes on for as long as it makes progress, so late replies delay it."""
    return Expectation(Promise.DEAD, Subject(party), "the process has not ended", lambda _: has_ended(),
                       within=within, delayed_by=Cause.STALL | Cause.SLOW | Cause.WRITES, once=True)


def applied_one_of(party: str, declared: Collection[set[str]]) -> Expectation:
    """Each set holds the IDs that one of several simultaneous `apply`s declared. All of them reported success."""
    return Expectation(Promise.DEAD, Subject(party), "apply succeeded, but the catalog differs from its input",
                       lambda catalog: _owned_by(catalog, party) in declared,
                       delayed_by=Cause.STOPS_CONSUL, cancelled_by=Cause.WIPE)


# Never touch someone else's.

def is_untouched(subject: Subject, entry: Entry) -> Expectation:
    return Expectation(Promise.FOREIGN, subject, "someone else's service was changed or removed",
                       lambda catalog: catalog.get(subject.service) == entry,
                       delayed_by=Cause.STOPS_CONSUL, interrupted_by=Cause.NONE)


# Never fail in silence.

def reports(party: str, what: str, has_reported: Callable[[], bool], within: float,
            delayed_by: Cause = Cause.NONE) -> Expectation:
    return Expectation(Promise.SILENCE, Subject(party), f"{what} was not logged", lambda _: has_reported(),
                       within=within, cancelled_by=Cause.DOWN, once=True,
                       delayed_by=delayed_by | Cause.STALL | Cause.PAUSED | Cause.LOG | Cause.NO_DESCRIPTORS)


def apply_ends(party: str, has_ended: Callable[[], bool]) -> Expectation:
    return Expectation(Promise.SILENCE, Subject(party), "apply hangs", lambda _: has_ended(),
                       within=bounds.REQUEST, delayed_by=Cause.STOPS_WRITES & ~Cause.NOT_LOADED, once=True)
