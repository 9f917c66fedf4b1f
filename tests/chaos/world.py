"""What the parties and the faults share: the program, Consul, the judge and the timeline."""

import asyncio
import contextlib
import itertools
import re
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass
from pathlib import Path

from agents import Lab

from .apps import Apps
from .consul import Consul
from .definitions import Service
from .disturbances import Subject
from .judge import Expectation, Judge, Promise, Violation
from .process import Process
from .timeline import Timeline

SANITIZER_REPORT = re.compile(r"(ERROR|WARNING): \w+Sanitizer|: runtime error: ")


@dataclass(frozen=True)
class Program:
    path: Path
    # The sanitizers need terabytes of address space, and a free descriptor to check a pointer.
    is_sanitized: bool

    @staticmethod
    def at(path: Path) -> "Program":
        return Program(path.resolve(), bool(re.search(rb"__(a|t|ub)san_", path.read_bytes())))


async def until(condition: Callable[[], object]) -> None:
    """Waits for a condition that the harness can check without asking Consul."""
    while not condition():
        await asyncio.sleep(0.1)


class World:
    def __init__(self, lab: Lab, program: Program, cleanup: contextlib.ExitStack) -> None:
        self.lab, self.program, self.cleanup = lab, program, cleanup
        self.consul = Consul(lab)
        self.apps = Apps(lab.dir / "apps-down", cleanup)
        self.timeline = Timeline()
        self.judge = Judge(self.timeline.now)
        self.tasks = asyncio.TaskGroup()
        self._background: set[asyncio.Task[None]] = set()
        self._processes: list[Process] = []
        self._serials = itertools.count(1)

    def new_name(self, prefix: str) -> str:
        """The numbers have a fixed width, so that no name is a part of another."""
        return f"{prefix}-{next(self._serials):05}"

    def new_service(self, party: str) -> Service:
        """Starts a new application, and returns its service."""
        name = self.new_name(party)
        return Service(name, self.apps.port(name))

    def start(self, party: str, command: Sequence[object]) -> Process:
        process = Process(self.lab, party, self.new_name("p"), command, self._take_line)
        self._processes = [*self.running(), process]
        self.timeline.note(party, f"{process.name} starts")
        return process

    def running(self) -> list[Process]:
        return [process for process in self._processes if process.is_running()]

    def in_background(self, work: Coroutine[None, None, None]) -> None:
        """Runs work that no storm waits for."""
        task = self.tasks.create_task(work)
        self._background.add(task)
        task.add_done_callback(self._background.discard)

    def cancel_background(self) -> None:
        for task in self._background:
            task.cancel()

    async def outcome_of(self, expectation: Expectation) -> None:
        """Waits until the expectation holds, is cancelled or has failed."""
        self.judge.expect(expectation)
        await until(lambda: not self.judge.is_waiting_for(expectation))

    async def next_verdict(self) -> None:
        """Waits until the judge has decided about everything up to this moment."""
        now = self.judge.now()
        await until(lambda: self.judge.decided_until >= now)

    def fail(self, promise: Promise, party: str, failure: str) -> None:
        """Records a violation that no time bound or disturbance could excuse."""
        self.judge.violations.append(Violation(self.judge.now(), promise, Subject(party), failure))

    def _take_line(self, process: Process, line: str) -> None:
        self.timeline.note(process.party, re.sub(r"^[\d-]+T[\d:.]+Z ", "", line), process.name)
        if SANITIZER_REPORT.search(line):
            self.fail(Promise.DROP, process.party, "a sanitizer found an error")
        if any(secret in line for secret in self.consul.secrets):
            self.fail(Promise.FOREIGN, process.party, "a token was printed")
