"""`consul-sync run` with one service, which fails over between two roles."""

import asyncio
import contextlib
import json
from random import Random

from . import bounds, promises
from .daemon import Daemon
from .disturbances import Cause
from .judge import Entry
from .process import Process
from .world import World, until

ROLES = ("primary", "replica")


class RoleParty(Daemon):
    def __init__(self, world: World, name: str) -> None:
        super().__init__(world, name)
        self._service = world.new_name(name)
        self._role = ROLES[0]
        self._present_role = world.cleanup.enter_context(contextlib.ExitStack())

    async def set_up(self, random: Random) -> None:
        apps, times = self.world.apps, {"interval": f"{bounds.ROLE_INTERVAL}s", "timeout": f"{bounds.ROLE_TIMEOUT}s"}
        roles = [{"tags": [role], "http": apps.check_url(f"{self._service}-{role}"), **times} for role in ROLES]
        service = {"name": self._service, "port": apps.port(self._service), "roles": roles}
        self.world.lab.write(f"{self.name}.json", json.dumps({"service": service}))
        with self.judge.excusing(Cause.DOWN, self.name):
            self.judge.expect(promises.serves(self.subject(self._service), lapse=promises.LEASE_LAPSE))
            self.fail_over()
            await self.start(random)

    def launch(self, *flags: object) -> Process:
        return self.spawn("run", f"{self.name}.json", "--sidecar", *flags)

    def service_ids(self) -> list[str]:
        return [self._service]

    def applications(self) -> list[str]:
        return [self._service, *(f"{self._service}-{role}" for role in ROLES)]

    def fail_over(self) -> None:
        lost, self._role = self._role, ROLES[1 - ROLES.index(self._role)]
        self.note(f"{self._service} stops being the {lost}, and becomes the {self._role}")
        subject = self.subject(self._service)
        self._present_role.close()
        self._present_role.enter_context(self.world.apps.down(f"{self._service}-{lost}"))
        self._present_role.enter_context(self.judge.expecting(*promises.loses_role(subject, lost),
                                                              promises.gains_role(subject, self._role)))
        self.world.in_background(self._excuse_while_not_withdrawn(lost))

    async def _excuse_while_not_withdrawn(self, role: str) -> None:
        """While a role cannot be withdrawn, only the end of the lease keeps clients from it.

        Late replies hold up a withdrawal too. The agent has no conditional write, so a write must wait for the answer
        to the one before it, and for a list.
        """
        judge = self.judge
        probed_by = judge.now() + bounds.ROLE_INTERVAL + bounds.ROLE_TIMEOUT

        def writes_fail() -> bool:
            return judge.was_disturbed(self.name, 0, Cause.WRITES | Cause.SLOW)

        while role != self._role and (judge.now() < probed_by or role in judge.catalog.get(self._service, Entry()).tags):
            if writes_fail():
                with judge.excusing(Cause.STALE_ROLE, self.name):
                    await until(lambda: not writes_fail())
            await asyncio.sleep(0.1)
