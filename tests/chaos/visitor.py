"""Sends the client to every service about once a second, and lets the judge see what it got."""

import asyncio
import contextlib
import functools

from client import REQUEST_ERRORS, Client, Visit

from . import promises
from .consul import FOREIGN
from .disturbances import Subject
from .judge import Expectation
from .observer import party_of
from .world import World, until

PATIENCE = 3


class Visitor:
    def __init__(self, world: World) -> None:
        self._world = world
        self._client = Client(world.consul.server, PATIENCE)
        self._visits: dict[str, list[Visit]] = {}
        self._expectations: dict[str, list[Expectation]] = {}
        self._rounds = 0
        self.connections = 0

    def answers(self, service: str) -> list[str | None]:
        return [visit.answer for visit in self._visits.get(service, [])]

    async def next_round(self) -> None:
        """Waits for the end of a round that has begun after this call."""
        wanted = self._rounds + 2
        await until(lambda: self._rounds >= wanted)

    async def run(self) -> None:
        judge = self._world.judge
        while True:
            services = judge.catalog.keys() - FOREIGN.keys()
            for service in self._expectations.keys() - services:
                judge.withdraw(*self._expectations.pop(service))
                self._visits.pop(service, None)
            for service in services - self._expectations.keys():
                subject, answers = Subject(party_of(service), service), functools.partial(self.answers, service)
                self._expectations[service] = [judge.expect(promises.is_given_to_clients(subject, answers)),
                                               judge.expect(promises.answers_clients(subject, answers))]
            await asyncio.gather(asyncio.sleep(1), *map(self._visit, services))
            self._rounds += 1

    async def _visit(self, service: str) -> None:
        with contextlib.suppress(*REQUEST_ERRORS):  # The monitor notices a server that does not answer, and records it.
            visits = await asyncio.wrap_future(self._client.start_visit(service))
            for visit in visits:
                if visit.answer != service and visit not in self._visits.get(service, []):
                    self._world.timeline.note(party_of(service), f"{service} at {visit}", "client")
            self._visits[service] = visits
            self.connections += len(visits)
