"""The four promises, spelled out as expectations: what must hold, how soon, and what excuses it.

An excuse belongs here only if no program could avoid the harm with Consul's API.
"""

from collections.abc import Callable, Collection, Sequence

from . import bounds
from .disturbances import Cause, Subject
from .judge import Catalog, Entry, Expectation, Lapse, Promise

# A short outage does not excuse the end of a TTL. An outage may begin when a third of a lease has passed since its
# renewal, and another third is left for the process to try again.
LEASE_LAPSE = Lapse(Cause.STOPS_HEARTBEATS | Cause.STALE_ROLE, after=bounds.LEASE / 3, ttl=bounds.LEASE)
SCRIPT_LAPSE = Lapse(Cause.STOPS_HEARTBEATS, after=bounds.SCRIPT_TTL - bounds.CHECK_INTERVAL - bounds.SLACK,
                     ttl=bounds.SCRIPT_TTL)

# This returns what each instance that the client was last given has answered. None stands for no answer.
Answers = Callable[[], Sequence[str | None]]


def _is_serving(catalog: Catalog, subject: Subject) -> bool:
    return subject.service in catalog and catalog[subject.service].passing


def _owned_by(catalog: Catalog, owner: str) -> set[str]:
    return {service for service, entry in catalog.items() if entry.owner == owner}


# Never drop a healthy service.

def serves(subject: Subject, *, check_interval: float = 0, lapse: Lapse | None = None) -> Expectation:
    """`check_interval` is 0 for a service whose application is not checked."""
    excuses = Cause.STALL | Cause.WIPE | Cause.MAINTENANCE
    if check_interval or lapse:
        excuses |= Cause.AGENT  # A restarted agent reports a check as critical until it has a result.
    if check_interval:
        excuses |= Cause.APP
    if lapse is LEASE_LAPSE:
        excuses |= Cause.DOWN  # The service is meant to end with its process.
    return Expectation(Promise.DROP, subject, "a healthy service is missing or critical",
                       lambda catalog: _is_serving(catalog, subject), within=bounds.WRITE + check_interval,
                       delayed_by=Cause.STOPS_WRITES | Cause.APP | Cause.MAINTENANCE, interrupted_by=excuses, lapse=lapse)


def serves_externally(subject: Subject) -> Expectation:
    """No fault of one copy of `run --catalog`, or of the agent, excuses a gap in an external service."""
    return Expectation(Promise.DROP, subject, "a healthy external service is missing or critical",
                       lambda catalog: _is_serving(catalog, subject), within=bounds.TAKEOVER + bounds.CHECK_INTERVAL,
                       delayed_by=Cause.STOPS_WRITES | Cause.APP | Cause.BLIND,
                       interrupted_by=Cause.STALL | Cause.APP | Cause.BLIND)


def is_given_to_clients(subject: Subject, answers: Answers) -> Expectation:
    """With `serves` and `answers_clients`, this means that a client reaches every healthy application."""
    return Expectation(Promise.DROP, subject, "a client is not given a passing service",
                       lambda catalog: bool(answers()) or not _is_serving(catalog, subject),
                       delayed_by=Cause.STOPS_CONSUL | Cause.NODE_FAILED, recurs=True)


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


def answers_clients(subject: Subject, answers: Answers) -> Expectation:
    """This holds for every service. For an application that has ended, other expectations set closer bounds."""
    return Expectation(Promise.DEAD, subject, "a client is given an instance that does not answer as the application",
                       lambda _: all(answer == subject.service for answer in answers()),
                       within=bounds.REMOVAL, delayed_by=Cause.STOPS_WRITES, recurs=True)


def is_kept_from_clients(subject: Subject, answers: Answers) -> Expectation:
    """For a container that has ended. It holds even if consul-sync is down."""
    return Expectation(Promise.DEAD, subject, "a client is given a container that has ended", lambda _: not answers(),
                       within=bounds.CONTAINER_CHECK_INTERVAL, delayed_by=Cause.STOPS_CONSUL)


def stays_in_maintenance(subject: Subject) -> Expectation:
    """Consul keeps the mode only in the agent's data."""
    return Expectation(Promise.DEAD, subject, "a service gets traffic although nobody has ended its maintenance mode",
                       lambda catalog: not _is_serving(catalog, subject), delayed_by=Cause.STOPS_CONSUL,
                       interrupted_by=Cause.WIPE, cancelled_by=Cause.WIPE)


def fails_its_check(subject: Subject, is_script: bool) -> list[Expectation]:
    """The agent runs an HTTP check whatever has happened to the process. A script's last result lasts for its TTL."""
    def fails(within: float, delayed_by: Cause) -> Expectation:
        return Expectation(Promise.DEAD, subject, "a service whose application is down is still passing",
                           lambda catalog: not _is_serving(catalog, subject), within=within, delayed_by=delayed_by)

    if is_script:
        return [fails(bounds.CHECK_INTERVAL, Cause.STOPS_WRITES), fails(bounds.SCRIPT_TTL, Cause.STOPS_CONSUL)]
    return [fails(bounds.CHECK_INTERVAL, Cause.STOPS_CONSUL)]


def fails_externally(subject: Subject) -> Expectation:
    return Expectation(Promise.DEAD, subject, "an external service whose application is down is still passing",
                       lambda catalog: not _is_serving(catalog, subject), within=bounds.TAKEOVER + bounds.CHECK_INTERVAL,
                       delayed_by=Cause.STOPS_WRITES | Cause.BLIND)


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
                       lambda catalog: subject.service not in catalog, within=bounds.DRAIN, delayed_by=Cause.SLOW,
                       cancelled_by=Cause.STOPS_CONSUL | Cause.CUT | Cause.WRITES)


def ends(party: str, has_ended: Callable[[], bool], within: float) -> Expectation:
    """A drain goes on for as long as it makes progress, so late replies delay it."""
    return Expectation(Promise.DEAD, Subject(party), "the process has not ended", lambda _: has_ended(),
                       within=within, delayed_by=Cause.STALL | Cause.SLOW | Cause.WRITES, once=True)


def applied_one_of(party: str, declared: Collection[set[str]], not_given: set[str]) -> Expectation:
    """Each set holds the IDs that one of several simultaneous `apply`s declared. All of them reported success.

    The services in `not_given` are in a file that these commands did not read.
    """
    return Expectation(Promise.DEAD, Subject(party), "apply succeeded, but the catalog differs from its input",
                       lambda catalog: _owned_by(catalog, party) - not_given in declared,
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
