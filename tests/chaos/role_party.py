"""`consul-sync run` with one service, which fails over between two roles."""

import contextlib
import json
from random import Random

from . import bounds, promises
from .daemon import Daemon
from .disturbances import Cause
from .process import Process
from .world import World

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
        self.world.lab.write(f"{self.name}.json", json.dumps({"service": {"name": self._service, "roles": roles}}))
        with self.judge.excusing(Cause.DOWN, self.name):
            self.judge.expect(promises.serves(self.subject(self._service), checked=False, needs_heartbeats=True,
                                              has_roles=True))
            self.fail_over()
            await self.start(random)

    def launch(self, *flags: object) -> Process:
        return self.spawn("run", f"{self.name}.json", "--sidecar", *flags)

    def service_ids(self) -> list[str]:
        return [self._service]

    def fail_over(self) -> None:
        lost, self._role = self._role, ROLES[1 - ROLES.index(self._role)]
        self.note(f"{self._service} stops being the {lost}, and becomes the {self._role}")
        subject = self.subject(self._service)
        self._present_role.close()
        self._present_role.enter_context(self.world.apps.down(f"{self._service}-{lost}"))
        self._present_role.enter_context(self.judge.expecting(*promises.loses_role(subject, lost),
                                                              promises.gains_role(subject, self._role)))
