"""`consul-sync exec` around a command that does nothing. Its service has no check, so only consul-sync protects it."""

import asyncio
import contextlib
import itertools
import os
import signal
from random import Random

from agents import fetch, free_port

from . import bounds, promises
from .consul import REQUEST_ERRORS
from .daemon import Daemon
from .definitions import Service
from .disturbances import Cause
from .judge import Expectation
from .process import Process
from .world import World, until


class ExecParty(Daemon):
    def __init__(self, world: World, name: str) -> None:
        super().__init__(world, name)
        # At most two processes run at a time.
        self._status_ports = itertools.cycle([free_port(), free_port()])
        self._status_address = ""
        self._pid_file = world.lab.dir / f"{name}.pid"
        self._service = world.new_name(name)
        self._definition = world.lab.write(f"{name}.hcl", Service(self._service).as_hcl())
        self._serves: Expectation = self._expect_service()

    async def set_up(self, random: Random) -> None:
        with self.judge.excusing(Cause.DOWN, self.name):
            await self.start(random)

    def launch(self, *flags: object) -> Process:
        self._status_address = f"127.0.0.1:{next(self._status_ports)}"
        self._pid_file.write_text("")
        return self.spawn("exec", self._definition, "--listen", self._status_address, *flags,
                          "--", "sh", "-c", 'echo $$ >"$0"; exec sleep infinity', self._pid_file)

    def service_ids(self) -> list[str]:
        return [self._service]

    async def crash_command(self, random: Random, seconds: float) -> None:
        def crash() -> None:
            self.note(f"the command of {self.process.name} gets SIGKILL")
            os.kill(int(self._pid_file.read_text()), signal.SIGKILL)

        if self._pid_file.read_text() and self.process.is_running():
            await self.restart(random, seconds, crash)

    async def replace_new_first(self, random: Random) -> None:
        """Starts a successor, and stops the old process once the successor is ready. The service has no gap."""
        old = self.process
        await self.start(random)
        with self._excusing_unless(await self._is_ready()):
            await self.retire(old)

    async def replace_old_first(self, random: Random) -> None:
        """Stops the old process, and starts a successor as soon as the service is gone, during the shutdown delay."""
        self.judge.withdraw(self._serves)
        async with asyncio.TaskGroup() as group:
            retired = group.create_task(self.retire(self.process))
            with self.judge.expecting(promises.is_drained(self.subject(self._service))):
                await until(lambda: retired.done() or self._service not in self.judge.catalog)
            with self._excusing_unless(self._service not in self.judge.catalog):
                self._serves = self._expect_service()
                await self.start(random)
                await retired

    def _excusing_unless(self, is_orderly: bool) -> contextlib.AbstractContextManager[object]:
        """The agent has no conditional removal, so two processes can race when their requests are disturbed."""
        if is_orderly and not self.judge.was_disturbed(self.name, bounds.SLACK):
            return contextlib.nullcontext()
        self.note("the handover is disturbed, so a gap is excused")
        return self.judge.excusing(Cause.DOWN, self.name)

    async def _is_ready(self) -> bool:
        with contextlib.suppress(*REQUEST_ERRORS):
            await asyncio.to_thread(fetch, f"http://{self._status_address}/readyz")
            return True
        return False

    def _expect_service(self) -> Expectation:
        return self.judge.expect(promises.serves(self.subject(self._service), checked=False, needs_heartbeats=True))
