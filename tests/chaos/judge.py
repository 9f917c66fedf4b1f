"""Decides whether the promises were kept. It does no input or output, and is given its clock."""

import collections
import contextlib
import enum
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field

from . import bounds
from .disturbances import Cause, Disturbance, Disturbances, Subject

# No disturbance that ended longer ago than this can still excuse anything.
MEMORY = 300


class Promise(enum.Enum):
    DROP = "never drop a healthy service"
    DEAD = "never leave a dead one"
    FOREIGN = "never touch someone else's"
    SILENCE = "never fail in silence"


@dataclass(frozen=True)
class Entry:
    """One service as the catalog shows it."""

    tags: tuple[str, ...] = ()
    owner: str | None = None
    passing: bool = True  # All of its checks pass, or it has none.
    in_maintenance: bool = False
    id: str = field(default="", compare=False)


Catalog = Mapping[str, Entry]  # The key is the service's name, which no two services share.


@dataclass(frozen=True)
class Lapse:
    """A TTL check may run out if these causes have kept reports from it for `after` seconds of its `ttl`."""

    causes: Cause
    after: float
    ttl: float


@dataclass(frozen=True, eq=False)
class Expectation:
    """Something that must become true within a time bound, and then stay true until it is withdrawn."""

    promise: Promise
    subject: Subject
    failure: str  # What to report if it is not met.
    holds: Callable[[Catalog], bool]
    within: float = 0
    # The time bound starts again after each of these.
    delayed_by: Cause = Cause.STALL
    # If this is set, even a short interruption is a violation, unless one of these causes excuses it.
    interrupted_by: Cause | None = None
    lapse: Lapse | None = None  # This excuses an interruption too.
    # An interruption is no violation, but the time bound starts again with it.
    recurs: bool = False
    # Nothing is expected any more once one of these has happened.
    cancelled_by: Cause = Cause.NONE
    # It is about an event, such as a line in the log, so it is finished as soon as it holds.
    once: bool = False


@dataclass(frozen=True)
class Violation:
    at: float
    promise: Promise
    subject: Subject
    failure: str


@dataclass
class _Progress:
    since: float
    holds: bool = False
    has_held: bool = False


class Judge:
    def __init__(self, clock: Callable[[], float]) -> None:
        self.now = clock
        self.catalog: Catalog = {}
        self.disturbances = Disturbances()
        self.violations: list[Violation] = []
        self.met: collections.Counter[Promise] = collections.Counter()
        self.decided_until = 0.0
        self._open: dict[Expectation, _Progress] = {}
        self._interruptions: list[tuple[float, Expectation]] = []

    def expect(self, expectation: Expectation) -> Expectation:
        self._open[expectation] = _Progress(self.now())
        self._evaluate(expectation)
        return expectation

    def withdraw(self, *expectations: Expectation) -> None:
        for expectation in expectations:
            self._open.pop(expectation, None)

    @contextlib.contextmanager
    def expecting(self, *expectations: Expectation) -> Iterator[None]:
        for expectation in expectations:
            self.expect(expectation)
        try:
            yield
        finally:
            self.withdraw(*expectations)

    @contextlib.contextmanager
    def excusing(self, cause: Cause, party: str | None = None,
                 services: Collection[str] | None = None) -> Iterator[Disturbance]:
        disturbance = self.disturbances.add(Disturbance(cause, self.now(), party=party, services=services))
        try:
            yield disturbance
        finally:
            disturbance.ended = self.now()

    def was_disturbed(self, party: str, seconds: float, by: Cause = Cause.STOPS_WRITES) -> bool:
        """Tells whether one of these causes has hit the party in the last `seconds`."""
        return bool(self.disturbances.between(self.now() - seconds, self.now(), Subject(party), by))

    def deadline(self, subject: Subject, since: float, within: float, delayed_by: Cause) -> float:
        return max(since, self.disturbances.resumes_at(subject, delayed_by)) + within + bounds.SLACK

    def is_waiting_for(self, expectation: Expectation) -> bool:
        return expectation in self._open and not self._open[expectation].holds

    def unmet(self) -> list[Expectation]:
        return [each for each, progress in self._open.items() if not progress.holds]

    def observe(self, catalog: Catalog) -> None:
        self.catalog = catalog
        for expectation in list(self._open):
            self._evaluate(expectation)

    def decide(self, until: float) -> None:
        """Judges the time up to `until`. The caller must have recorded every stall that began before then."""
        self.observe(self.catalog)
        due = [each for each in self._interruptions if each[0] <= until]
        del self._interruptions[:len(due)]
        for at, expectation in due:
            if not self._is_excused(at, expectation):
                self._fail(at, expectation)
        for expectation, progress in list(self._open.items()):
            if self._is_cancelled(expectation, progress.since):
                self.withdraw(expectation)
            elif not progress.holds and until > self.deadline(expectation.subject, progress.since,
                                                              expectation.within, expectation.delayed_by):
                self._fail(until, expectation)
        self.decided_until = until
        self.disturbances.forget_before(until - MEMORY)

    def _evaluate(self, expectation: Expectation) -> None:
        progress = self._open[expectation]
        held, progress.holds = progress.holds, expectation.holds(self.catalog)
        if progress.holds and not progress.has_held:
            progress.has_held = True
            self.met[expectation.promise] += 1
        if progress.holds and expectation.once:
            self.withdraw(expectation)
        elif held and not progress.holds:
            if expectation.interrupted_by is not None:
                self._interruptions.append((self.now(), expectation))
            if expectation.interrupted_by is not None or expectation.recurs:
                progress.since = self.now()

    def _is_excused(self, at: float, expectation: Expectation) -> bool:
        subject, lapse, since = expectation.subject, expectation.lapse, at - bounds.SLACK
        if self.disturbances.between(since, at, subject, expectation.interrupted_by or Cause.NONE):
            return True
        if not lapse or not self.disturbances.between(since, at, subject, lapse.causes):
            return False
        # A stall takes its share of the TTL too.
        lost = self.disturbances.seconds_between(since - lapse.ttl, at, subject, lapse.causes | Cause.STOPS_CONSUL)
        return lost >= lapse.after

    def _is_cancelled(self, expectation: Expectation, since: float) -> bool:
        return bool(expectation.cancelled_by
                    and self.disturbances.between(since, self.now(), expectation.subject, expectation.cancelled_by))

    def _fail(self, at: float, expectation: Expectation) -> None:
        self.withdraw(expectation)
        self.violations.append(Violation(at, expectation.promise, expectation.subject, expectation.failure))
