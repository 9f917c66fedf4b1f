"""`consul-sync run --docker` beside a real Docker Engine, whose containers start, pause and end."""

import asyncio
import contextlib
import os
import signal
from random import Random

from agents import free_port
from engines import Docker, publishing

from . import bounds, promises
from .daemon import Daemon
from .disturbances import Cause
from .judge import Expectation
from .process import Process
from .visitor import Visitor
from .world import World, until

MOST_CONTAINERS = 5
HEALTHCHECK = {"Test": ["CMD", "test", "up"], "Interval": bounds.CHECK_INTERVAL * 10**9}


class ContainerParty(Daemon):
    """Each container's name is also the ID of its service. Each publishes a port, and has no check label."""

    def __init__(self, world: World, name: str, engine: Docker, visitor: Visitor) -> None:
        super().__init__(world, name, has_lease=False)
        self._engine, self._visitor = engine, visitor
        self._running: dict[str, Expectation] = {}
        self._paused: dict[str, Expectation] = {}

    async def set_up(self, random: Random) -> None:
        with self.judge.excusing(Cause.DOWN, self.name):
            for _ in range(3):
                await self._add(random)
            await self.start(random)

    def launch(self, *flags: object) -> Process:
        return self.spawn("run", "--docker-host", self._engine.address, *flags)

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
        engine, victim = self._engine, random.choice(self.service_ids())
        pid = (await asyncio.to_thread(engine.inspect, victim))["State"]["Pid"]
        how = random.choice([signal.SIGTERM, signal.SIGKILL, signal.SIGSTOP])
        report = self._expecting_report_of_engine()
        # A published port is served by a process of the engine, which ends with it.
        with self.judge.excusing(Cause.ENGINE if how == signal.SIGSTOP else Cause.ENGINE | Cause.APP, self.name):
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

    async def lose_a_container_while_down(self, random: Random, _seconds: float) -> None:
        """The process stays down until clients are no longer given the container."""
        if len(self._running) < 2:
            return
        victim = random.choice(self.service_ids())
        subject = self.subject(victim)
        async with self.killed(random):
            self.judge.withdraw(self._running.pop(victim))
            await self._tell(victim, "kill")
            await self.world.outcome_of(promises.is_kept_from_clients(subject, lambda: self._visitor.answers(victim)))
            self.judge.expect(promises.is_removed(subject))

    async def publish_on_loopback(self, _random: Random, seconds: float) -> None:
        """No client can reach this container, so no client may be given it."""
        name = self.world.new_name(self.name)
        self.note(f"{name} starts, with a port that is published on loopback")
        await asyncio.to_thread(self._engine.run, name, {"SERVICE_ID": name}, **publishing(free_port(), "127.0.0.1"))
        await asyncio.sleep(seconds)
        await self._visitor.next_round()
        await until(lambda: not self._visitor.answers(name))
        self.note(f"{name} is removed")
        await asyncio.to_thread(self._engine.remove, name)
        self.judge.expect(promises.is_removed(self.subject(name)))

    def _expecting_report_of_engine(self) -> contextlib.AbstractContextManager[None]:
        if self.judge.was_disturbed(self.name, bounds.REPORT_ENGINE):
            return contextlib.nullcontext()
        return self.expecting_report("an engine that does not answer", "container engine", bounds.REPORT_ENGINE)

    async def _add(self, random: Random) -> None:
        name, config = self.world.new_name(self.name), {}
        if random.random() < 0.3:
            config["Healthcheck"] = HEALTHCHECK
        self.note(f"{name} starts{' with a HEALTHCHECK' if config else ''}")
        await asyncio.to_thread(self._engine.run, name, {"SERVICE_ID": name}, **publishing(free_port()), **config)
        self._expect_service(name)

    async def _tell(self, name: str, action: str) -> None:
        self.note(f"{name} is told to {action}")
        await asyncio.to_thread(self._engine.tell, name, action)

    def _expect_service(self, name: str) -> None:
        self._running[name] = self.judge.expect(promises.serves(
            self.subject(name), check_interval=bounds.CONTAINER_CHECK_INTERVAL))
