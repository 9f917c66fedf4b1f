"""What `run` and `exec` have in common: a process that is meant to keep running, and the ways to stop it."""

import abc
import asyncio
import contextlib
import signal
from collections.abc import AsyncIterator, Callable
from random import Random

from . import bounds, promises
from .disturbances import Cause
from .judge import Expectation, Promise
from .party import Party
from .process import Process
from .world import World, until

SHUTDOWN_DELAYS = (0, 1, 3, 8)


class Daemon(Party):
    process: Process

    def __init__(self, world: World, name: str, has_lease: bool = True) -> None:
        super().__init__(world, name)
        self.has_lease = has_lease
        self._is_starting = False
        self._in_maintenance: set[str] = set()
        self._keeps_running: dict[Process, Expectation] = {}

    @abc.abstractmethod
    def launch(self, *flags: object) -> Process:
        """Starts a process with these flags besides its own."""

    async def start(self, random: Random) -> None:
        """Returns when the process has had time to read its input."""
        flags: list[object] = []
        if self.has_lease:
            delay = random.choice(SHUTDOWN_DELAYS)
            flags = ["--lease", f"{bounds.LEASE}s", "--shutdown-delay", f"{delay}s"]
        self._is_starting = True
        process = self.process = self.launch(*flags)
        self._keeps_running[process] = self.judge.expect(promises.keeps_running(self.name, process.is_running))
        await self.world.outcome_of(promises.starts(self.name, lambda: bool(process.lines)))
        await asyncio.sleep(2)
        self._is_starting = False

    async def until_started(self) -> None:
        """Files are not changed during a start, because the harness could not tell which version was read."""
        await until(lambda: not self._is_starting)

    async def kill(self, random: Random, seconds: float) -> None:
        async with self.killed(random):
            await asyncio.sleep(seconds)

    @contextlib.asynccontextmanager
    async def killed(self, random: Random) -> AsyncIterator[None]:
        """Sends SIGKILL, and starts another process after the block."""
        with self.judge.excusing(Cause.DOWN, self.name):
            self.note(f"{self.process.name} gets SIGKILL")
            self.judge.withdraw(self._keeps_running.pop(self.process))
            self.process.signal(signal.SIGKILL)
            with self._leases_lapsing():
                yield
            await self.start(random)

    async def pause(self, random: Random, seconds: float) -> None:
        with self._leases_lapsing():
            await self.suspend(self.process, seconds)

    async def restart(self, random: Random, seconds: float, stop: Callable[[], None] | None = None) -> None:
        """Makes the process end in good order, by default with SIGTERM, and starts another `seconds` later."""
        with self.judge.excusing(Cause.DOWN, self.name):
            drained = [promises.is_drained(self.subject(each)) for each in self._registered_with_a_lease()
                       if each not in self._in_maintenance]
            with self.judge.expecting(*drained):
                await self.retire(self.process, stop)
                with self._leases_lapsing():
                    await asyncio.sleep(seconds)
            await self.start(random)

    async def restart_in_maintenance(self, random: Random, seconds: float) -> None:
        """An operator takes a service out of traffic, restarts the process, and then puts the service back."""
        service = random.choice(self.service_ids())
        if not (entry := self.judge.catalog.get(service)):
            return
        subject = self.subject(service)
        with self.judge.excusing(Cause.MAINTENANCE, self.name, [service]):
            self.note(f"{service} is put in maintenance mode")
            if await asyncio.to_thread(self.world.consul.set_maintenance, entry.id, True):
                await asyncio.sleep(bounds.WRITE)
            if self.judge.catalog.get(service, entry).in_maintenance:
                self._in_maintenance.add(service)
                with self.judge.expecting(promises.stays_in_maintenance(subject)):
                    await self.restart(random, seconds / 4)
                    await asyncio.sleep(bounds.WRITE + bounds.CHECK_INTERVAL)
                self._in_maintenance.remove(service)
            await self._end_maintenance(service, entry.id)

    async def retire(self, process: Process, stop: Callable[[], None] | None = None) -> None:
        """Returns when the process has ended."""
        self.judge.withdraw(self._keeps_running.pop(process))
        if stop:
            stop()
        else:
            self.note(f"{process.name} gets SIGTERM")
            process.signal(signal.SIGTERM)
        await self.world.outcome_of(promises.ends(self.name, lambda: not process.is_running(),
                                                  bounds.DRAIN + max(SHUTDOWN_DELAYS)))
        self.note(f"{process.name} has the exit status {process.status}")
        if process.status is not None and process.status < 0:
            self.world.fail(Promise.SILENCE, self.name, "the process crashed as it ended")

    def expecting_report(self, what: str, word: str, within: float,
                         delayed_by: Cause = Cause.NONE) -> contextlib.AbstractContextManager[None]:
        """During the block, the process must log a warning or an error that has this word."""
        process, known_lines = self.process, len(self.process.lines)
        return self.judge.expecting(promises.reports(
            self.name, what, lambda: process.has_complained(word, known_lines), within, delayed_by))

    def expecting_report_of_outage(self) -> contextlib.AbstractContextManager[None]:
        """A failure that repeats is not logged each time, so nothing is expected soon after an earlier one."""
        if self.judge.was_disturbed(self.name, bounds.REQUEST + bounds.SLACK):
            return contextlib.nullcontext()
        return self.expecting_report("an agent that does not answer", "", bounds.REPORT_AGENT)

    async def _end_maintenance(self, service: str, service_id: str) -> None:
        """The agent may be away, or may have lost the service, which the process then restores in maintenance mode."""
        judge, began = self.judge, self.judge.now()
        while service in self.service_ids() and judge.now() < judge.deadline(self.subject(service), began, bounds.WRITE,
                                                                             Cause.STOPS_WRITES):
            if await asyncio.to_thread(self.world.consul.set_maintenance, service_id, False):
                self.note(f"the maintenance mode of {service} is ended")
                await asyncio.sleep(bounds.WRITE)
                if service in judge.catalog and not judge.catalog[service].in_maintenance:
                    return
            await asyncio.sleep(1)

    def _registered_with_a_lease(self) -> list[str]:
        return [each for each in self.service_ids() if self.has_lease and each in self.judge.catalog]

    def _leases_lapsing(self) -> contextlib.AbstractContextManager[None]:
        return self.judge.expecting(*(promises.lease_lapses(self.subject(each))
                                      for each in self._registered_with_a_lease()))
