"""Stands in for the applications whose health is checked. An application is down while a file with its name exists."""

import contextlib
import socket
from collections.abc import Iterator
from pathlib import Path

from bench.proxy import read_message

from .servers import serving


class Apps:
    def __init__(self, folder: Path, cleanup: contextlib.ExitStack) -> None:
        self._folder = folder
        folder.mkdir()
        self._address = cleanup.enter_context(serving(self._answer_check))

    def check_url(self, service: str) -> str:
        return f"http://{self._address}/{service}"

    def check_script(self, service: str) -> list[str]:
        return ["test", "!", "-e", str(self._folder / service)]

    @contextlib.contextmanager
    def down(self, service: str) -> Iterator[None]:
        (self._folder / service).touch()
        try:
            yield
        finally:
            (self._folder / service).unlink()

    def _answer_check(self, client: socket.socket) -> None:
        with client.makefile("rb") as requests:
            if request := read_message(requests):
                service = request[0].split()[1].decode().lstrip("/")
                status = "503 Service Unavailable" if (self._folder / service).exists() else "200 OK"
                client.sendall(f"HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".encode())
