"""The faults that hit input files. Each lasts about `seconds`, and then undoes itself."""

import asyncio
import contextlib
import json
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

from . import bounds
from .apply_party import ApplyParty
from .consul import FOREIGN
from .definitions import Service, as_hcl
from .disturbances import Cause
from .run_party import File, RunParty

# `run` waits 10 s for a file that is open for writing.
LONGEST_WRITE = 7

BAD_CONTENTS: dict[str, Callable[[Random], bytes]] = {
    "empty": lambda _: b"",
    "random bytes": lambda random: b"\xff" + random.randbytes(2000),
    "an unclosed block": lambda _: b'services {\n  name = "unclosed',
    "deeply nested": lambda _: b'{"services": ' + b"[" * 100_000,
    "full of errors": lambda random: json.dumps({"services": [{"nme": "x"}] * int(10 ** random.uniform(1, 5))}).encode(),
}

SPECIAL_FILES: dict[str, Callable[[Path], object]] = {
    "a FIFO": os.mkfifo,
    "a directory": Path.mkdir,
    "a link to nothing": lambda path: path.symlink_to("missing"),
    "a link to itself": lambda path: path.symlink_to(path.name),
    "a link to an endless device": lambda path: path.symlink_to("/dev/zero"),
}


@contextlib.contextmanager
def _extra_file(party: RunParty | ApplyParty, prefix: str) -> Iterator[Path]:
    """Yields an unused path in the party's folder, and afterwards removes what was put there."""
    path = party.folder / f"{party.world.new_name(prefix)}.hcl"
    yield path
    (path.rmdir if path.is_dir() else path.unlink)()
    party.note(f"{path.name} is deleted")


def _not_loading(party: RunParty | ApplyParty, path: Path) -> contextlib.AbstractContextManager[object]:
    if isinstance(party, RunParty):
        return party.not_loading(File(path))
    return party.judge.excusing(Cause.NOT_LOADED, party.name)


async def _when_started(party: RunParty | ApplyParty) -> None:
    if isinstance(party, RunParty):
        await party.until_started()


async def write_slowly(party: RunParty, random: Random, seconds: float) -> None:
    """Writes a file in place, and holds it open after a part that is often a valid file with fewer services."""
    await party.until_started()
    if not (files := party.settled_files()):
        return
    file = random.choice(files)
    text = as_hcl(file.services)
    cut = random.choice([len(as_hcl(file.services[:-1]))] * 2 + [random.randrange(len(text))])
    party.note(f"{file.path.name} is open, and has {cut} of its {len(text)} bytes")
    with party.not_loading(file), open(file.path, "w", encoding="utf-8") as stream:
        stream.write(text[:cut])
        stream.flush()
        await asyncio.sleep(min(seconds, LONGEST_WRITE))
        stream.write(text[cut:])
    party.note(f"{file.path.name} is whole and closed")


async def corrupt_file(party: RunParty, random: Random, seconds: float) -> None:
    await party.until_started()
    if not (files := party.settled_files()):
        return
    file, kind = random.choice(files), random.choice(list(BAD_CONTENTS))
    party.note(f"{file.path.name} is now {kind}")
    with party.not_loading(file), party.expecting_report("a bad file", file.path.name, bounds.REPORT_INPUT):
        file.path.write_bytes(BAD_CONTENTS[kind](random))
        await asyncio.sleep(seconds)
        party.save(file)
    party.note(f"{file.path.name} is repaired")


async def add_odd_file(party: RunParty | ApplyParty, random: Random, seconds: float) -> None:
    await _when_started(party)
    kind = random.choice([*BAD_CONTENTS, *SPECIAL_FILES])
    with _extra_file(party, "odd") as path, _not_loading(party, path), contextlib.ExitStack() as reports:
        party.note(f"{path.name} appears, and is {kind}")
        if kind in SPECIAL_FILES:
            SPECIAL_FILES[kind](path)
        else:
            if isinstance(party, RunParty):
                reports.enter_context(party.expecting_report("a bad file", path.name, bounds.REPORT_INPUT))
            path.write_bytes(BAD_CONTENTS[kind](random))
        await asyncio.sleep(seconds)


async def declare_foreign_id(party: RunParty | ApplyParty, random: Random, seconds: float) -> None:
    """The catalog does not tell upper from lower case, so an ID that differs only in that is a conflict too."""
    await _when_started(party)
    service = random.choice([str.lower, str.title])(random.choice(list(FOREIGN)))
    with _extra_file(party, "conflict") as path, contextlib.ExitStack() as stack:
        party.note(f"{path.name} appears, and declares {service}")
        if isinstance(party, RunParty):
            stack.enter_context(party.expecting_report("a conflict", service, bounds.REPORT_INPUT, Cause.STOPS_WRITES))
        else:
            stack.enter_context(_not_loading(party, path))
        party.world.lab.write(path, Service(service, port=8080).as_hcl())
        await asyncio.sleep(seconds)


async def keep_changing(party: RunParty, random: Random, seconds: float) -> None:
    """Saves one file over and over, with the same text or with a new tag each time."""
    service = party.world.new_service(party.name)
    period, changes = random.uniform(0.3, 1.8), random.choice([True, False])
    with _extra_file(party, "busy") as path:
        party.note(f"{path.name} is saved every {period:.1f} s, with {'new' if changes else 'the same'} text")
        for count in range(1 + int(seconds / period)):
            service.tag = f"v{count if changes else 0}"
            party.world.lab.write(path, service.as_hcl())
            await asyncio.sleep(period)
        await party.until_started()
    party.expect_removal(service.id)


async def add_hanging_scripts(party: RunParty, random: Random, seconds: float) -> None:
    """Declares more script checks that hang than a low limit has descriptors for."""
    check = {"args": ["sleep", "10"], "interval": "1s"}
    services = [replace(party.world.new_service(party.name), check=check) for _ in range(random.randint(10, 60))]
    with _extra_file(party, "hanging") as path:
        party.note(f"{path.name} appears, with {len(services)} script checks that hang")
        party.world.lab.write(path, as_hcl(services))
        await asyncio.sleep(seconds)
        await party.until_started()
    for service in services:
        party.expect_removal(service.id)
