"""`consul-sync apply`, run again and again with other services, and sometimes twice at once."""

import asyncio
import signal
from collections.abc import Awaitable, Callable
from pathlib import Path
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
        # Besides a file of its own, an `apply` reads this folder, or only its first file.
        self._permanent = [world.new_service(name) for _ in range(2)]
        self._permanent_files = [world.lab.write(f"{name}/{each.id}.hcl", each.as_hcl()) for each in self._permanent]
        self.folder = self._permanent_files[0].parent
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

    async def apply(self, random: Random, at_once: int = 1, whole_folder: bool = True,
                    interrupt: Callable[[Process], Awaitable[None]] | None = None) -> None:
        began = self.judge.now()
        inputs = [self._draw_services(random) for _ in range(at_once)]
        self._declared = inputs[0]
        kept = set.intersection(*inputs)
        self.judge.withdraw(*self._result, *(self._stays.pop(each) for each in self._stays.keys() - kept))
        given = self.folder if whole_folder else self._permanent_files[0]
        not_given = set() if whole_folder else {self._permanent[1].id}
        processes = [self._launch(index, services, given) for index, services in enumerate(inputs)]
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
            await self._expect_result([each - not_given for each in inputs], not_given)

    def _permanent_ids(self) -> set[str]:
        return {each.id for each in self._permanent}

    def _draw_services(self, random: Random) -> set[str]:
        old = sorted(self._declared - self._permanent_ids())
        kept = random.sample(old, min(len(old), random.randint(0, 2)))
        return {*self._permanent_ids(), *kept, *(self.world.new_name(self.name) for _ in range(random.randint(1, 2)))}

    def _launch(self, index: int, services: set[str], permanent: Path) -> Process:
        own = sorted(services - self._permanent_ids())
        self.note(f"the input is {' '.join(own)} and {permanent.name}")
        text = as_hcl(Service(name, self.world.apps.port(name)) for name in own)
        return self.spawn("apply", self.world.lab.write(f"{self.name}-{index}/own.hcl", text), permanent)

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

    async def _expect_result(self, inputs: list[set[str]], not_given: set[str]) -> None:
        for service in set.intersection(*inputs):
            if service in self._stays:
                self.judge.withdraw(self._stays[service])
            self._stays[service] = self.judge.expect(promises.stays_applied(self.subject(service)))
        self._result = [promises.applied_one_of(self.name, inputs, not_given)]
        await self.world.outcome_of(self._result[0])
