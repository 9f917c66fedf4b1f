"""The record of what was done to the processes, from which the judge works out what is excused."""

import enum
import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from . import bounds


class Cause(enum.Flag):
    """Something that can excuse a late or missing service. A fault that excuses nothing has no cause here."""

    NONE = 0
    STALL = enum.auto()  # The machine did not run the harness, or a process, for a while.
    AGENT = enum.auto()  # The agent is killed, stopped or slow.
    NODE_FAILED = enum.auto()  # The servers take the node for dead, so they give clients none of its services.
    WIPE = enum.auto()  # The agent has lost its data.
    DOWN = enum.auto()  # The process is ending, has ended or is starting.
    PAUSED = enum.auto()  # The process has got SIGSTOP.
    CUT = enum.auto()  # All of its requests are refused, or never answered.
    SLOW = enum.auto()  # All of its replies are late.
    WRITES = enum.auto()  # Its registrations and removals fail or are late, but not its heartbeats.
    NO_DESCRIPTORS = enum.auto()  # It can open no file or socket.
    NOT_LOADED = enum.auto()  # One of its files has not loaded since it started.
    LOG = enum.auto()  # Nobody reads its output.
    ENGINE = enum.auto()  # The container engine is ended or stopped.
    APP = enum.auto()  # The application fails its health check.
    MAINTENANCE = enum.auto()  # An operator has put the service in maintenance mode.
    STALE_ROLE = enum.auto()  # The agent may hold a role whose probe fails, and writes fail or are late.
    BLIND = enum.auto()  # No copy of `run --catalog` that can be heard reaches the services.

    # After these, the process may be waiting between two attempts.
    BACKS_OFF = AGENT | CUT | SLOW | WRITES | NO_DESCRIPTORS | ENGINE
    # After these, the process may need a new connection.
    BREAKS_CONNECTIONS = AGENT | CUT | WRITES
    # These keep the agent from updating the catalog.
    STOPS_CONSUL = STALL | AGENT
    # These keep a process from renewing a lease, or from reporting the result of a script.
    STOPS_HEARTBEATS = STOPS_CONSUL | DOWN | PAUSED | CUT | NOT_LOADED
    # These keep a process from reading its input, or from registering or removing a service in time.
    STOPS_WRITES = STOPS_HEARTBEATS | SLOW | WRITES | NO_DESCRIPTORS | ENGINE


@dataclass(frozen=True)
class Subject:
    """A party, or one service of a party."""

    party: str
    service: str | None = None


@dataclass(eq=False)
class Disturbance:
    cause: Cause
    began: float
    ended: float = math.inf
    party: str | None = None  # None stands for every party.
    services: Collection[str] | None = None  # None stands for every service of the party.

    def concerns(self, subject: Subject) -> bool:
        if self.party not in (None, subject.party):
            return False
        return self.services is None or subject.service is None or subject.service in self.services


class Disturbances:
    def __init__(self) -> None:
        self._all: list[Disturbance] = []

    def add(self, disturbance: Disturbance) -> Disturbance:
        self._all.append(disturbance)
        return disturbance

    def forget_before(self, moment: float) -> None:
        self._all = [each for each in self._all if each.ended >= moment]

    def between(self, start: float, end: float, subject: Subject, causes: Cause) -> list[Disturbance]:
        """Returns those that were in effect at some moment from `start` to `end`."""
        return [each for each in self._matching(subject, causes) if each.began <= end and each.ended >= start]

    def seconds_between(self, start: float, end: float, subject: Subject, causes: Cause) -> float:
        """Returns for how much of the time from `start` to `end` at least one of them was in effect."""
        seconds, counted_until = 0.0, start
        for each in sorted(self.between(start, end, subject, causes), key=lambda each: each.began):
            until = max(counted_until, min(each.ended, end))
            seconds += until - max(counted_until, each.began)
            counted_until = until
        return seconds

    def resumes_at(self, subject: Subject, causes: Cause) -> float:
        """Returns when work must be going again after all of them. While one lasts, that is infinity."""
        resumes = outage_began = retries_until = -math.inf
        for each in sorted(self._matching(subject, causes), key=lambda each: each.began):
            if each.cause & Cause.BACKS_OFF:
                # Failures with no certain success between them count as one outage, since the wait keeps growing.
                if each.began > retries_until:
                    outage_began = each.began
                retries_until = max(retries_until, each.ended + bounds.retry_wait(each.ended - outage_began))
            resumes = max(resumes, each.ended, retries_until)
        return resumes

    def _matching(self, subject: Subject, causes: Cause) -> Iterator[Disturbance]:
        return (each for each in self._all if each.cause & causes and each.concerns(subject))
