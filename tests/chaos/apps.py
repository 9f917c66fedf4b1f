"""The applications that service files declare. Each has its own port at the node's address, and answers with its name."""

import contextlib
import functools
import socket
from collections.abc import Container, Iterator
from pathlib import Path

from bench.proxy import read_message
from network import NODE_ADDRESS

from .servers import serving


class Apps:
    """An application is down, and answers 503, while a file with its name exists."""

    def __init__(self, folder: Path, cleanup: contextlib.ExitStack) -> None:
        self._folder = folder
        folder.mkdir()
        self._running: dict[str, tuple[int, contextlib.ExitStack]] = {}
        cleanup.callback(self.stop_all_but, ())

    def port(self, name: str) -> int:
        """Starts the application, unless it is running."""
        if name not in self._running:
            server = contextlib.ExitStack()
            port = server.enter_context(serving(functools.partial(self._answer, name), NODE_ADDRESS))
            self._running[name] = port, server
        return self._running[name][0]

    def stop_all_but(self, kept: Container[str]) -> None:
        for name in [name for name in self._running if name not in kept]:
            self._running.pop(name)[1].close()

    def check_url(self, name: str) -> str:
        return f"http://{NODE_ADDRESS}:{self.port(name)}/"

    def check_script(self, name: str) -> list[str]:
        return ["test", "!", "-e", str(self._folder / name)]

    @contextlib.contextmanager
    def down(self, name: str) -> Iterator[None]:
        (self._folder / name).touch()
        try:
            yield
        finally:
            (self._folder / name).unlink()

    def _answer(self, name: str, client: socket.socket) -> None:
        with client.makefile("rb") as requests:
            if read_message(requests):
                status = "503 Service Unavailable" if (self._folder / name).exists() else "200 OK"
                client.sendall(f"HTTP/1.1 {status}\r\nContent-Length: {len(name)}\r\nConnection: close\r\n\r\n{name}".encode())
