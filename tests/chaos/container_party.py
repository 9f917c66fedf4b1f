"""`consul-sync run --docker` beside a real Docker Engine, whose containers start, pause and end."""

import asyncio
import contextlib
import os
import signal
from random import Random

from agents import wait_for
from engines import Docker

from . import bounds, promises
from .daemon import Daemon
from .disturbances import Cause
from .judge import Expectation
from .process import Process
from .world import World

MOST_CONTAINERS = 5
HEALTHCHECK = {"Test": ["CMD", "test", "up"], "Interval": bounds.CHECK_INTERVAL * 10**9}


class ContainerParty(Daemon):
    """Each container's name is also the ID of its service."""

    def __init__(self, world: World, name: str, engine: Docker) -> None:
        super().__init__(world, name, has_lease=False)
        self._engine = engine
        self._running: dict[str, Expectation] = {}
        self._paused: dict[str, Expectation] = {}
        self._with_healthcheck: set[str] = set()

    async def set_up(self, random: Random) -> None:
        with self.judge.excusing(Cause.DOWN, self.name):
            for _ in range(3):
                await self._add(random)
            await self.start(random)

    def launch(self, *flags: object) -> Process:
        return self.spawn("run", "--docker-host", self._engine.address, "--internal", *flags)

    def service_ids(self) -> list[str]:
        return list(self._running)

    async def change_a_container(self, random: Random) -> None:
        name = random.choice(self.service_ids())
        # Until a paused container's service is gone, the judge could take its removal for a drop.
        gone = [each for each, removal in self._paused.items() if not self.judge.is_waiting_for(removal)]
        match random.choice(["add", "add", "stop", "kill", "pause", "unpause", "reload"]):
            case "unpause" if gone:
                self.judge.withdraw(self._paused.pop(gone[0]))
                await self._tell(gone[0], "unpause")
                self._expect_service(gone[0])
            case "stop" | "kill" | "pause" as action if len(self._running) > 1:
                self.judge.withdraw(self._running.pop(name))
                await self._tell(name, action)
                removal = self.judge.expect(promises.is_removed(self.subject(name)))
                if action == "pause":
                    self._paused[name] = removal
                else:
                    await asyncio.to_thread(self._engine.remove, name)
            case "add" | "unpause" if len(self._running) < MOST_CONTAINERS:
                await self._add(random)
            case _:
                await self._tell(name, "kill?signal=SIGHUP")

    async def disturb_engine(self, random: Random, seconds: float) -> None:
        """The containers outlive the engine, but one of them may die while it is away."""
        await asyncio.to_thread(wait_for, "the engine's health checks", self._engine_finds_all_healthy)
        engine, victim = self._engine, random.choice(self.service_ids())
        pid = (await asyncio.to_thread(engine.inspect, victim))["State"]["Pid"]
        how = random.choice([signal.SIGTERM, signal.SIGKILL, signal.SIGSTOP])
        report = self._expecting_report_of_engine()
        with self.judge.excusing(Cause.ENGINE, self.name):
            self.note(f"the engine gets {how.name}")
            engine.process.send_signal(how)
            if len(self._running) > 1 and random.random() < 0.5:
                self.note(f"{victim} dies")
                self.judge.withdraw(self._running.pop(victim))
                os.kill(pid, signal.SIGKILL)
                self.judge.expect(promises.is_removed(self.subject(victim)))
            with report:
                await asyncio.sleep(seconds)
            if how == signal.SIGSTOP:
                engine.process.send_signal(signal.SIGCONT)
            else:
                await asyncio.to_thread(engine.process.wait)
                await asyncio.to_thread(engine.start)
        self.note("the engine is back")

    def _engine_finds_all_healthy(self) -> bool:
        """After a restart, Docker before 23.0 runs no more health checks. A container that was starting would stay so."""
        return all(self._engine.inspect(name)["State"]["Health"]["Status"] == "healthy"
                   for name in self._with_healthcheck & self._running.keys())

    def _expecting_report_of_engine(self) -> contextlib.AbstractContextManager[None]:
        if self.judge.was_disturbed(self.name, bounds.REPORT_ENGINE):
            return contextlib.nullcontext()
        return self.expecting_report("an engine that does not answer", "container engine", bounds.REPORT_ENGINE)

    async def _add(self, random: Random) -> None:
        name, config = self.world.new_name(self.name), {}
        if random.random() < 0.3:
            self._with_healthcheck.add(name)
            config["Healthcheck"] = HEALTHCHECK
        self.note(f"{name} starts{' with a HEALTHCHECK' if config else ''}")
        await asyncio.to_thread(self._engine.run, name, {"SERVICE_ID": name}, **config)
        self._expect_service(name)

    async def _tell(self, name: str, action: str) -> None:
        self.note(f"{name} is told to {action}")
        await asyncio.to_thread(self._engine.tell, name, action)

    def _expect_service(self, name: str) -> None:
        self._running[name] = self.judge.expect(promises.serves(
            self.subject(name), checked=name in self._with_healthcheck, needs_heartbeats=False))
