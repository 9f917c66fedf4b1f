"""`consul-sync run`, with or without `--sidecar`, on a folder whose files are edited."""

import asyncio
import contextlib
import itertools
import signal
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from agents import free_port

from . import bounds, promises
from .daemon import Daemon
from .definitions import Service, as_hcl
from .disturbances import Cause
from .judge import Expectation
from .process import Process
from .world import World

FILES = 3
MOST_SERVICES_IN_A_FILE = 3


@dataclass(eq=False)
class File:
    path: Path
    services: list[Service] = field(default_factory=list)
    # These are the expectations of its latest edits. Once they hold, the process is known to have read the file.
    edits: list[Expectation] = field(default_factory=list)


class RunParty(Daemon):
    def __init__(self, world: World, name: str, sidecar: bool) -> None:
        super().__init__(world, name, has_lease=sidecar)
        self.folder = world.lab.dir / name
        self._files = [File(self.folder / f"file-{index}.hcl") for index in range(FILES)]
        self._status_port = free_port()
        self._versions = itertools.count(1)
        self._serves: dict[str, Expectation] = {}
        self._has_tag: dict[str, Expectation] = {}
        self._dropped: set[str] = set()
        # These were dropped before the latest start, so the process can know them only as an earlier run's.
        self._leftovers: set[str] = set()
        # For each file that does not load at present, this holds the services that have an excuse from it.
        self._bad_files: dict[File, set[str]] = {}

    async def set_up(self, random: Random) -> None:
        with self.judge.excusing(Cause.DOWN, self.name):
            for file in self._files * 2:
                self._add(file, random)
            await self.start(random)

    def launch(self, *flags: object) -> Process:
        self._leftovers = set(self._dropped)
        for file, excused in self._bad_files.items():
            excused |= self._leftovers | {service.id for service in file.services}
        return self.spawn("run", self.name, "--enable-script-checks", "--listen", f"127.0.0.1:{self._status_port}",
                          *(["--sidecar"] if self.has_lease else []), *flags)

    def service_ids(self) -> list[str]:
        return list(self._serves)

    def checked_services(self) -> list[Service]:
        return [service for file in self._files for service in file.services if service.check]

    def settled_files(self) -> list[File]:
        """Returns the files that are whole, and whose latest edits have reached the catalog."""
        return [file for file in self._whole_files() if not any(map(self.judge.is_waiting_for, file.edits))]

    def edit(self, random: Random) -> None:
        """Adds, drops or retags a service, or moves one to another file."""
        files = self._whole_files()
        if not files:
            return
        file, other = random.choice(files), random.choice(files)
        service = random.choice(file.services)
        # Dropping a service that has not been seen yet would prove nothing about the file having been read.
        may_leave = len(file.services) > 1 and not self.judge.is_waiting_for(self._has_tag[service.id])
        match random.choice(["add", "drop", "move", "retag"]):
            case "add" if len(file.services) < MOST_SERVICES_IN_A_FILE:
                self._add(file, random)
            case "add" | "drop" if may_leave:
                self._drop(file, service)
            case "move" if may_leave and other is not file:
                self._move(service, file, other, random)
            case _:
                self._retag(service, file)

    async def start_a_rival(self, _random: Random, seconds: float) -> None:
        """Someone starts a second `run` with the same owner and another file, by mistake, and then stops it."""
        service = self.world.new_service(self.name)
        self.note(f"a second run declares only {service.id}")
        rival = self.spawn("run", self.world.lab.write(f"{self.name}-rival/rival.hcl", service.as_hcl()))
        await asyncio.sleep(seconds)
        self.note(f"{rival.name} gets SIGTERM")
        rival.signal(signal.SIGTERM)
        await self.world.outcome_of(promises.ends(self.name, lambda: not rival.is_running(), bounds.DRAIN))
        self.expect_removal(service.id)

    def retag(self, service_id: str) -> None:
        for file in self._whole_files():
            for service in file.services:
                if service.id == service_id:
                    self._retag(service, file)

    def save(self, file: File) -> None:
        self.world.lab.write(file.path, as_hcl(file.services))

    def expect_removal(self, service_id: str) -> Expectation:
        self._dropped.add(service_id)
        return self.judge.expect(promises.is_removed(self.subject(service_id)))

    @contextlib.contextmanager
    def not_loading(self, file: File) -> Iterator[None]:
        """Excuses what the docs excuse while a file does not load.

        The leftovers of an earlier run may stay. A process that starts meanwhile does not know the file's services.
        """
        excused = self._bad_files[file] = set(self._leftovers)
        if not self.process.is_running():
            excused |= {service.id for service in file.services}
        try:
            with self.judge.excusing(Cause.NOT_LOADED, self.name, excused):
                yield
        finally:
            del self._bad_files[file]

    def _whole_files(self) -> list[File]:
        return [file for file in self._files if file not in self._bad_files]

    def _add(self, file: File, random: Random) -> None:
        service, apps = self.world.new_service(self.name), self.world.apps
        name = service.id
        interval = {"interval": f"{bounds.CHECK_INTERVAL}s"}
        http, script = {"http": apps.check_url(name), **interval}, {"args": apps.check_script(name), **interval}
        kind, service.check = random.choice([("no", {}), ("no", {}), ("an HTTP", http), ("an HTTP", http), ("a script", script)])
        file.services.append(service)
        self.note(f"{name} is added to {file.path.name}, with {kind} check")
        lapse = promises.LEASE_LAPSE if self.has_lease else promises.SCRIPT_LAPSE if service.check is script else None
        self._serves[name] = self.judge.expect(promises.serves(
            self.subject(name), check_interval=bounds.CHECK_INTERVAL if service.check else 0, lapse=lapse))
        self._publish(service, file)

    def _drop(self, file: File, service: Service) -> None:
        self.note(f"{service.id} is dropped from {file.path.name}")
        file.services.remove(service)
        self.judge.withdraw(self._serves.pop(service.id), self._has_tag.pop(service.id))
        file.edits.append(self.expect_removal(service.id))
        self.save(file)

    def _move(self, service: Service, source: File, target: File, random: Random) -> None:
        self.note(f"{service.id} moves from {source.path.name} to {target.path.name}")
        source.services.remove(service)
        target.services.append(service)
        self._publish(service, *random.sample([source, target], 2))

    def _retag(self, service: Service, file: File) -> None:
        self.note(f"{service.id} gets a new tag")
        self._publish(service, file)

    def _publish(self, service: Service, *files: File) -> None:
        """Gives the service a new tag, by which the edit is recognised in the catalog, and saves the files."""
        service.tag = f"v{next(self._versions)}"
        written = self.judge.expect(promises.has_tag(self.subject(service.id), service.tag))
        replaced = self._has_tag.get(service.id)
        self._has_tag[service.id] = written
        for file in self._files:
            if file in files or replaced in file.edits:
                file.edits = [*filter(self.judge.is_waiting_for, file.edits), written]
        if replaced:
            self.judge.withdraw(replaced)
        for file in files:
            self.save(file)
