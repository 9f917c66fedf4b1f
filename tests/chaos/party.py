"""A party is one user of consul-sync: a command line with its own owner, token and proxy to the agent."""

import abc
import asyncio
import signal
from collections.abc import Sequence
from random import Random

from . import bounds
from .consul import Token
from .disturbances import Cause, Subject
from .process import Process
from .proxy import Proxy
from .world import World, until


class Party(abc.ABC):
    policy = "sync"

    def __init__(self, world: World, name: str) -> None:
        self.world, self.judge, self.name = world, world.judge, name
        self.proxy = Proxy(world.consul.agent.config["ports"]["http"], world.cleanup)
        self.limits: list[str] = []  # These are flags for prlimit, which apply from the next start.
        self._token = self._save_token(world.consul.create_token(self.policy))

    @abc.abstractmethod
    async def set_up(self, random: Random) -> None:
        """Declares the first services."""

    @abc.abstractmethod
    def service_ids(self) -> list[str]:
        """Returns the services that are declared at present."""

    def applications(self) -> list[str]:
        """Returns those that must keep running."""
        return self.service_ids()

    @abc.abstractmethod
    async def kill(self, random: Random, seconds: float) -> None:
        """Sends SIGKILL. A daemon is started again after `seconds`."""

    @abc.abstractmethod
    async def pause(self, random: Random, seconds: float) -> None:
        """Sends SIGSTOP, and after `seconds` SIGCONT."""

    def note(self, text: str) -> None:
        self.world.timeline.note(self.name, text)

    def subject(self, service: str) -> Subject:
        return Subject(self.name, service)

    def spawn(self, subcommand: str, *arguments: object, variables: Sequence[str] = ()) -> Process:
        limits = ["prlimit", "--core=0", *self.limits] if self.limits else []
        return self.world.start(self.name, [
            "env", *variables, *limits, self.world.program.path, subcommand, "--owner", self.name,
            "--http-addr", self.proxy.address, "--token-file", f"{self.name}.token", *arguments])

    async def suspend(self, process: Process, seconds: float) -> None:
        with self.judge.excusing(Cause.PAUSED, self.name):
            self.note(f"{process.name} gets SIGSTOP")
            process.signal(signal.SIGSTOP)
            await asyncio.sleep(seconds)
            self.note(f"{process.name} gets SIGCONT")
            process.signal(signal.SIGCONT)

    async def rotate_token(self) -> None:
        new = await asyncio.to_thread(self.world.consul.create_token, self.policy)
        old, self._token = self._token, self._save_token(new)
        self.note("the token file is replaced")
        self.world.in_background(self._delete_when_unused(old))

    def _save_token(self, token: Token) -> Token:
        self.world.lab.write(f"{self.name}.token", token.secret)
        return token

    async def _delete_when_unused(self, token: Token) -> None:
        """docs/operating.md says to delete a token only after there has been time to register with the new one."""
        judge, replaced = self.judge, self.judge.now()
        await until(lambda: judge.now() > judge.deadline(Subject(self.name), replaced, bounds.NEW_TOKEN,
                                                         Cause.STOPS_WRITES))
        await asyncio.to_thread(self.world.consul.delete_token, token)
        self.note(f"the token that was replaced at {replaced:.2f} is deleted")
