"""`consul-sync exec` around a command that is the application, in three forms. None of them is given `--address`."""

import asyncio
import contextlib
import itertools
import os
import signal
from random import Random

import named_app
from agents import fetch, free_port
from client import REQUEST_ERRORS
from network import NODE_ADDRESS

from . import bounds, promises
from .daemon import Daemon
from .definitions import Service
from .disturbances import Cause
from .judge import Expectation
from .process import Process
from .world import World, until

JOB = """job "{name}" {{
  group "web" {{
    network {{
      port "http" {{}}
    }}
    service {{
      name = "{name}"
      port = "http"
      check {{
        type     = "http"
        path     = "/"
        interval = "{interval}s"
        timeout  = "30s"
      }}
    }}
  }}
}}
"""


class ExecParty(Daemon):
    """Its service is in a definition file and has no check, so only consul-sync protects it."""

    check_interval = 0
    listens_on = NODE_ADDRESS  # The command's shell expands this.

    def __init__(self, world: World, name: str) -> None:
        super().__init__(world, name)
        # At most two processes run at a time.
        self._status_ports = itertools.cycle([free_port(), free_port()])
        self._status_address = ""
        self._pid_file = world.lab.dir / f"{name}.pid"
        self._service, self._port = world.new_name(name), free_port()
        self._serves = self._expect_service()

    async def set_up(self, random: Random) -> None:
        with self.judge.excusing(Cause.DOWN, self.name):
            await self.start(random)

    def launch(self, *flags: object) -> Process:
        self._status_address = f"127.0.0.1:{next(self._status_ports)}"
        self._pid_file.write_text("")
        return self.spawn("exec", *self._declare(), "--listen", self._status_address, *flags,
                          "--", "sh", "-c", f'echo $$ >"$0"; exec "$@" {self.listens_on} {self._port}', self._pid_file,
                          *named_app.COMMAND, self._service)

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
        self.judge.withdraw(*self._serves)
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

    def _declare(self) -> list[object]:
        """Returns the arguments that declare the service."""
        return [self.world.lab.write(f"{self.name}.hcl", Service(self._service, self._port).as_hcl())]

    def _expect_service(self) -> list[Expectation]:
        return [self.judge.expect(promises.serves(self.subject(self._service), check_interval=self.check_interval,
                                                  lapse=promises.LEASE_LAPSE))]


class JobParty(ExecParty):
    """Its service is in a Nomad job, and its command listens where consul-sync tells it to."""

    check_interval = bounds.CHECK_INTERVAL
    listens_on = '"$NOMAD_IP_http"'

    def _declare(self) -> list[object]:
        job = JOB.format(name=self._service, interval=self.check_interval)
        return [self.world.lab.write(f"{self.name}.nomad", job), "--port", f"http={self._port}"]


class LoopbackParty(ExecParty):
    """Its command listens on loopback only, by mistake. No client can reach it, so no client may be given it."""

    listens_on = "127.0.0.1"

    def _declare(self) -> list[object]:
        return ["--name", self._service, "--port", self._port, "--check-interval", f"{bounds.CHECK_INTERVAL}s"]

    def _expect_service(self) -> list[Expectation]:
        return []
