"""`consul-sync apply`, run again and again with other services, and sometimes twice at once."""

import asyncio
import signal
from collections.abc import Awaitable, Callable
from random import Random

from . import promises
from .definitions import Service, as_hcl
from .disturbances import Cause, Subject
from .judge import Expectation, Promise
from .party import Party
from .process import Process
from .world import World

# An undisturbed `apply` takes about this long, so a signal that is sent within this time can hit any part of it.
USUAL_SECONDS = 0.1


class ApplyParty(Party):
    def __init__(self, world: World, name: str) -> None:
        super().__init__(world, name)
        # Every `apply` reads this folder besides a file of its own.
        self._permanent = world.new_name(name)
        self.folder = world.lab.write(f"{name}/permanent.hcl", Service(self._permanent).as_hcl()).parent
        self._declared: set[str] = set()
        self._stays: dict[str, Expectation] = {}
        self._result: list[Expectation] = []

    async def set_up(self, random: Random) -> None:
        await self.apply(random)

    def service_ids(self) -> list[str]:
        return sorted(self._declared)

    async def kill(self, random: Random, seconds: float) -> None:
        async def interrupt(process: Process) -> None:
            with self.judge.excusing(Cause.DOWN, self.name):
                self.note(f"{process.name} gets SIGKILL")
                process.signal(signal.SIGKILL)

        await self.apply(random, interrupt=interrupt)

    async def pause(self, random: Random, seconds: float) -> None:
        async def interrupt(process: Process) -> None:
            if process.is_running():
                await self.suspend(process, seconds)

        await self.apply(random, interrupt=interrupt)

    async def apply(self, random: Random, at_once: int = 1,
                    interrupt: Callable[[Process], Awaitable[None]] | None = None) -> None:
        began = self.judge.now()
        inputs = [self._draw_services(random) for _ in range(at_once)]
        self._declared = inputs[0]
        kept = set.intersection(*inputs)
        self.judge.withdraw(*self._result, *(self._stays.pop(each) for each in self._stays.keys() - kept))
        processes = [self._launch(index, services) for index, services in enumerate(inputs)]
        if interrupt:
            await asyncio.sleep(random.uniform(0, USUAL_SECONDS))
            await interrupt(processes[0])
        for process in processes:
            await self._await_end(process)

        def happened(causes: Cause) -> bool:
            return bool(self.judge.disturbances.between(began, self.judge.now(), Subject(self.name), causes))

        if any(process.status != 0 for process in processes):
            await self.world.next_verdict()  # By then, a stall during the run has been recorded.
            if at_once == 1 and not happened(Cause.STOPS_WRITES):
                self.world.fail(Promise.DROP, self.name, "apply failed although nothing disturbed it")
        elif not happened(Cause.WIPE):
            await self._expect_result(inputs, kept)

    def _draw_services(self, random: Random) -> set[str]:
        old = sorted(self._declared - {self._permanent})
        kept = random.sample(old, min(len(old), random.randint(0, 2)))
        return {self._permanent, *kept, *(self.world.new_name(self.name) for _ in range(random.randint(1, 2)))}

    def _launch(self, index: int, services: set[str]) -> Process:
        own = sorted(services - {self._permanent})
        self.note(f"the input is {' '.join(own)}")
        return self.spawn("apply", self.world.lab.write(f"{self.name}-{index}.hcl", as_hcl(map(Service, own))), self.name)

    async def _await_end(self, process: Process) -> None:
        await self.world.outcome_of(promises.apply_ends(
            self.name, lambda: process.output_has_ended and not process.is_running()))
        self.note(f"{process.name} has the exit status {process.status}")
        if process.status in (None, 0, -signal.SIGKILL):
            return
        if process.status < 0:
            self.world.fail(Promise.SILENCE, self.name, "apply crashed")
        elif not process.lines:
            self.world.fail(Promise.SILENCE, self.name, "apply failed without a message")

    async def _expect_result(self, inputs: list[set[str]], kept: set[str]) -> None:
        for service in kept:
            if service in self._stays:
                self.judge.withdraw(self._stays[service])
            self._stays[service] = self.judge.expect(promises.stays_applied(self.subject(service)))
        self._result = [promises.applied_one_of(self.name, inputs)]
        await self.world.outcome_of(self._result[0])
