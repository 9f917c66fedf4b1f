"""The record of what was done to the processes, from which the judge works out what the docs excuse."""

import enum
import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from . import bounds


class Cause(enum.Flag):
    """Something that can excuse a late or missing service. A fault that excuses nothing has no cause here."""

    NONE = 0
    STALL = enum.auto()  # The machine did not run the harness, or a process, for a while.
    AGENT = enum.auto()  # The agent is killed, stopped or slow.
    WIPE = enum.auto()  # The agent has lost its data.
    DOWN = enum.auto()  # The process is ending, has ended or is starting.
    PAUSED = enum.auto()  # The process has got SIGSTOP.
    CUT = enum.auto()  # All of its requests fail.
    SLOW = enum.auto()  # All of its replies are late.
    WRITES = enum.auto()  # Its registrations and removals fail or are late, but not its heartbeats.
    NO_DESCRIPTORS = enum.auto()  # It can open no file or socket.
    NOT_LOADED = enum.auto()  # One of its files has not loaded since it started.
    LOG = enum.auto()  # Nobody reads its output.
    ENGINE = enum.auto()  # The container engine is ended or stopped.
    APP = enum.auto()  # The application fails its health check.

    # After these, the process may be waiting between two attempts.
    BACKS_OFF = AGENT | CUT | SLOW | WRITES | NO_DESCRIPTORS | ENGINE
    # These keep the agent from updating the catalog.
    STOPS_CONSUL = STALL | AGENT
    # These keep a process from renewing a lease, or from reporting the result of a script.
    STOPS_HEARTBEATS = STOPS_CONSUL | DOWN | PAUSED | CUT | SLOW | NO_DESCRIPTORS | NOT_LOADED
    # These keep a process from registering or removing a service.
    STOPS_WRITES = STOPS_HEARTBEATS | WRITES | ENGINE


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
    # This is called when a service stops serving and this disturbance is the only excuse.
    on_drop: Callable[[], object] | None = None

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
