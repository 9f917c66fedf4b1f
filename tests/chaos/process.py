"""One consul-sync process, and the pipe through which its output is read."""

import asyncio
import contextlib
import os
import re
import resource
import select
from collections.abc import Callable, Iterator, Sequence

from agents import Lab


class Process:
    def __init__(self, lab: Lab, party: str, name: str, command: Sequence[object],
                 on_line: Callable[["Process", str], None]) -> None:
        self.party, self.name = party, name
        self.lines: list[str] = []
        self._on_line = on_line
        self._unfinished_line = b""
        self._pipe, output = os.pipe()
        os.set_blocking(self._pipe, False)
        self._popen = lab.start(party, *command, output=output)
        os.close(output)
        self.pid = self._popen.pid
        self.output_has_ended = False
        asyncio.get_running_loop().add_reader(self._pipe, self._read)

    @property
    def status(self) -> int | None:
        """This is None while the process runs, and minus the signal's number if a signal ended it."""
        return self._popen.poll()

    def is_running(self) -> bool:
        return self.status is None

    def signal(self, number: int) -> None:
        self._popen.send_signal(number)

    def has_complained(self, about: str, from_line: int = 0) -> bool:
        """A line that counts dropped lines may stand for any complaint."""
        pattern = re.compile(rf"^\S+ (warning|error) .*({re.escape(about)}|dropped)")
        return any(pattern.search(line) for line in self.lines[from_line:])

    @contextlib.contextmanager
    def log_blocked(self) -> Iterator[None]:
        """Fills the pipe and stops reading it, as a log collector that hangs would."""
        loop = asyncio.get_running_loop()
        if self.output_has_ended:
            yield
            return
        loop.remove_reader(self._pipe)
        # The pipe is opened again because O_NONBLOCK on the process's own end would change what the process sees.
        filler = os.open(f"/proc/self/fd/{self._pipe}", os.O_WRONLY | os.O_NONBLOCK)
        for size in (select.PIPE_BUF, 1):
            with contextlib.suppress(BlockingIOError):
                while True:
                    os.write(filler, b"\0" * size)
        os.close(filler)
        try:
            yield
        finally:
            loop.add_reader(self._pipe, self._read)

    @contextlib.contextmanager
    def without_descriptors(self) -> Iterator[None]:
        """The process keeps the descriptors that it has, but can open no more."""
        soft, hard = resource.prlimit(self.pid, resource.RLIMIT_NOFILE)
        # poll() refuses more entries than the limit, so the limit is the lowest free number and not 0.
        in_use = {int(name) for name in os.listdir(f"/proc/{self.pid}/fd")}
        resource.prlimit(self.pid, resource.RLIMIT_NOFILE, (min(set(range(len(in_use) + 1)) - in_use), hard))
        try:
            yield
        finally:
            if self.is_running():
                resource.prlimit(self.pid, resource.RLIMIT_NOFILE, (soft, hard))

    def _read(self) -> None:
        try:
            data = os.read(self._pipe, 1 << 16)
        except BlockingIOError:
            return
        if not data:
            asyncio.get_running_loop().remove_reader(self._pipe)
            os.close(self._pipe)
            self.output_has_ended, data = True, b"\n"
        *lines, self._unfinished_line = (self._unfinished_line + data.replace(b"\0", b"")).split(b"\n")
        for line in filter(None, lines):
            self.lines.append(line.decode(errors="replace"))
            self._on_line(self, self.lines[-1])
