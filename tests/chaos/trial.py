"""A trial is one Consul and one set of parties, put through storms until the time is up or a promise is broken."""

import asyncio
import functools
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from random import Random

from engines import Docker

from . import promises
from .apply_party import ApplyParty
from .catalog_party import CatalogParty
from .consul import FOREIGN
from .container_party import ContainerParty
from .daemon import Daemon
from .disturbances import Subject
from .exec_party import ExecParty, JobParty, LoopbackParty
from .faults import AgentTarget
from .monitor import Monitor
from .observer import Observer
from .party import Party
from .role_party import RoleParty
from .run_party import RunParty
from .schedule import AGENT, Step
from .timeline import EVERYONE
from .visitor import Visitor
from .world import World, until

# After a storm, every expectation holds or has failed well within this time, unless Consul or the machine is stuck.
LONGEST_STORM = 420


@dataclass(frozen=True)
class Storm:
    number: int
    steps: list[Step] = field(repr=False)


class Trial:
    def __init__(self, world: World, parties: Collection[str], engine: Docker | None) -> None:
        self.world, self._party_names, self._engine = world, parties, engine
        self.monitor, self.visitor = Monitor(world), Visitor(world)
        self._parties: list[Party] = []
        self.steps_taken = 0
        self.storms_passed = 0
        self.storm_began = 0.0
        self._targets: dict[str, Party | AgentTarget] = {}
        self._in_use: set[tuple[str, str]] = set()

    async def run(self, random: Random, storms: Iterable[Storm]) -> None:
        """Returns after the last storm, or at the first violation."""
        world = self.world
        async with world.tasks:
            world.in_background(Observer(world).watch())
            world.in_background(self.visitor.run())
            world.in_background(self.monitor.run())
            work = world.tasks.create_task(self._work(random, storms))
            await until(lambda: work.done() or world.judge.violations)
            if world.judge.violations:
                await asyncio.sleep(0.3)  # A sanitizer's report, or a last message, may be on its way.
            work.cancel()
            world.cancel_background()

    async def _work(self, random: Random, storms: Iterable[Storm]) -> None:
        async with asyncio.timeout(LONGEST_STORM):
            await self._set_up(random)
        for storm in storms:
            self.storm_began = self.world.timeline.now()
            self.world.timeline.note(EVERYONE, f"storm {storm.number} begins")
            async with asyncio.timeout(LONGEST_STORM):
                async with asyncio.TaskGroup() as group:
                    for step in storm.steps:
                        group.create_task(self._take(step))
                await self._settle()
            self.storms_passed += 1

    async def _set_up(self, random: Random) -> None:
        world = self.world
        for service, entry in FOREIGN.items():
            world.judge.expect(promises.is_untouched(Subject("foreign", service), entry))
        makers: dict[str, Callable[[World, str], Party]] = {
            "run": functools.partial(RunParty, sidecar=False), "sidecar": functools.partial(RunParty, sidecar=True),
            "exec": ExecParty, "job": JobParty, "loopback": LoopbackParty, "roles": RoleParty, "apply": ApplyParty,
            "catalog": CatalogParty}
        if self._engine:
            makers["docker"] = functools.partial(ContainerParty, engine=self._engine, visitor=self.visitor)
        self._parties = [make(world, name) for name, make in makers.items() if name in self._party_names]
        daemons = [party for party in self._parties if isinstance(party, Daemon)]
        self._targets = {AGENT: AgentTarget(world, daemons), **{party.name: party for party in self._parties}}
        await asyncio.gather(*(party.set_up(Random(random.random())) for party in self._parties))
        await self._settle()

    async def _take(self, step: Step) -> None:
        await asyncio.sleep(step.at)
        parts = {(step.target, part) for part in step.kind.needs}
        if parts & self._in_use or step.target not in self._targets:
            return
        self._in_use |= parts
        self.steps_taken += 1
        await step.kind.act(self._targets[step.target], Random(step.seed), step.seconds)
        self._in_use -= parts

    async def _settle(self) -> None:
        judge = self.world.judge
        await until(lambda: not judge.unmet())
        await self.visitor.next_round()
        await self.world.next_verdict()
        await until(lambda: not judge.unmet() and not judge.violations)  # After a violation, `run` cancels this task.
        self.world.apps.stop_all_but({*judge.catalog, *(app for party in self._parties for app in party.applications())})
