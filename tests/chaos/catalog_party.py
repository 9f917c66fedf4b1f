"""Two copies of `consul-sync run --catalog`, each of which can be cut off from the services that it probes."""

import asyncio
import contextlib
import json
import math
import signal
import socket
from collections.abc import Iterator
from random import Random
from urllib.parse import urlsplit

from bench.proxy import read_message
from network import NODE_ADDRESS

from . import bounds, promises
from .consul import EXTERNAL_NODE
from .disturbances import Cause, Disturbance
from .judge import Expectation
from .party import Party
from .process import Process
from .servers import serving
from .world import World

SERVICES = 3


class Copy:
    """One of the two hosts. Its probes go through an HTTP proxy of its own, which a partition breaks."""

    process: Process
    keeps_running: Expectation

    def __init__(self, cleanup: contextlib.ExitStack) -> None:
        self.partition: str | None = None
        self.is_away_until = 0.0
        self.variables = [f"HTTP_PROXY=http://127.0.0.1:{cleanup.enter_context(serving(self._forward))}", "NO_PROXY="]

    def _forward(self, prober: socket.socket) -> None:
        with prober.makefile("rb") as requests:
            request = read_message(requests)
            if self.partition == "hang":
                requests.read()
            elif request and not self.partition:
                port = urlsplit(request[0].split()[1].decode()).port
                with socket.create_connection((NODE_ADDRESS, port)) as app, app.makefile("rb") as reply:
                    app.sendall(b"\r\n".join(request))
                    prober.sendall(reply.read())


class CatalogParty(Party):
    policy = "catalog"

    def __init__(self, world: World, name: str) -> None:
        super().__init__(world, name)
        self._services = [world.new_name(name) for _ in range(SERVICES)]
        self._copies = [Copy(world.cleanup), Copy(world.cleanup)]

    async def set_up(self, random: Random) -> None:
        apps = self.world.apps
        self.world.lab.write(f"{self.name}.json", json.dumps({"services": [
            {"name": name, "port": apps.port(name), "node": {"name": EXTERNAL_NODE, "address": NODE_ADDRESS},
             "check": {"http": apps.check_url(name), "interval": f"{bounds.CHECK_INTERVAL}s", "timeout": "2s"}}
            for name in self._services]}))
        for name in self._services:
            self.judge.expect(promises.serves_externally(self.subject(name)))
        for copy in self._copies:
            self._start(copy)
        self.world.in_background(self._excuse_while_no_copy_can_see())

    def service_ids(self) -> list[str]:
        return self._services

    async def kill(self, random: Random, seconds: float) -> None:
        await self._end(random.choice(self._copies), signal.SIGKILL, seconds)

    async def restart_a_copy(self, random: Random, seconds: float) -> None:
        await self._end(random.choice(self._copies), signal.SIGTERM, seconds / 4)

    async def pause(self, random: Random, seconds: float) -> None:
        copy = random.choice(self._copies)
        with self._away(copy, signal.SIGSTOP):
            await asyncio.sleep(seconds)
            self._signal(copy, signal.SIGCONT)

    async def partition_a_copy(self, random: Random, seconds: float) -> None:
        copy = random.choice(self._copies)
        copy.partition = random.choice(["hang", "are cut"])
        self.note(f"the probes of {copy.process.name} {copy.partition}")
        await asyncio.sleep(seconds)
        copy.partition = None
        self.note(f"{copy.process.name} reaches the services again")

    async def fail_external_app(self, random: Random, seconds: float) -> None:
        service = random.choice(self._services)
        self.note(f"the application of {service} goes down")
        with (self.judge.excusing(Cause.APP, self.name, [service]), self.world.apps.down(service),
              self.judge.expecting(promises.fails_externally(self.subject(service)))):
            await asyncio.sleep(seconds)
        self.note(f"the application of {service} is back")

    def _start(self, copy: Copy) -> None:
        copy.process = self.spawn("run", "--catalog", f"{self.name}.json", variables=copy.variables)
        copy.is_away_until = self.judge.now() + bounds.FIRST_VOTE
        copy.keeps_running = self.judge.expect(promises.keeps_running(self.name, copy.process.is_running))

    def _signal(self, copy: Copy, number: signal.Signals) -> None:
        self.note(f"{copy.process.name} gets {number.name}")
        copy.process.signal(number)

    async def _end(self, copy: Copy, number: signal.Signals, seconds: float) -> None:
        self.judge.withdraw(copy.keeps_running)
        with self._away(copy, number):
            await asyncio.sleep(seconds)
            self._start(copy)

    @contextlib.contextmanager
    def _away(self, copy: Copy, number: signal.Signals) -> Iterator[None]:
        """The other copy does the work, so the time bounds start again only once, and not when this one is back."""
        now = self.judge.now()
        self.judge.disturbances.add(Disturbance(Cause.DOWN, now, now, party=self.name))
        copy.is_away_until = math.inf
        self._signal(copy, number)
        yield
        copy.is_away_until = self.judge.now() + bounds.FIRST_VOTE

    async def _excuse_while_no_copy_can_see(self) -> None:
        """A copy that is cut off from the services cannot tell that from their end, unless it hears from the other."""
        judge = self.judge

        def is_blind() -> bool:
            cannot_talk = judge.was_disturbed(self.name, bounds.FIRST_VOTE, Cause.STOPS_WRITES & ~Cause.DOWN)
            return any(copy.partition for copy in self._copies) and (
                cannot_talk or all(copy.partition or judge.now() < copy.is_away_until for copy in self._copies))

        while True:
            if is_blind():
                with judge.excusing(Cause.BLIND, self.name):
                    while is_blind():
                        await asyncio.sleep(0.1)
            await asyncio.sleep(0.1)
