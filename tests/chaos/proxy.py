"""A proxy between one party and the agent, which can delay, cut or lose the replies."""

import contextlib
import enum
import socket
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field

from bench.proxy import connect, read_message

from .servers import serving


class Effect(enum.Enum):
    SLOW = "are answered late"
    RESET = "are cut before they reach the agent"
    CUT = "reach the agent, but half of the reply is cut off"
    LOST = "reach the agent, but get no reply"


@dataclass(frozen=True)
class Trouble:
    effect: Effect
    delay: float
    only_writes: bool = False  # Reads and heartbeats are spared.
    only_service: str = ""  # Requests that do not name this service are spared.
    over: threading.Event = field(default_factory=threading.Event)

    def hits(self, request: bytes) -> bool:
        is_write = request.startswith(b"PUT ") and not request.startswith(b"PUT /v1/agent/check/update/")
        return (is_write or not self.only_writes) and self.only_service.encode() in request

    def __str__(self) -> str:
        which = ("writes" if self.only_writes else "all requests") + (self.only_service and f" of {self.only_service}")
        return f"{which} {self.effect.value}" + (f", by {self.delay:.1f} s" if self.effect is Effect.SLOW else "")


class Proxy:
    def __init__(self, agent_port: int, cleanup: contextlib.ExitStack) -> None:
        self._agent_port = agent_port
        self._trouble: Trouble | None = None
        self.address = f"127.0.0.1:{cleanup.enter_context(serving(self._serve))}"

    @contextlib.contextmanager
    def causing(self, trouble: Trouble) -> Iterator[None]:
        self._trouble = trouble
        try:
            yield
        finally:
            self._trouble = None
            trouble.over.set()

    def _trouble_for(self, request: bytes) -> Trouble | None:
        trouble = self._trouble
        return trouble if trouble and trouble.hits(request) else None

    def _serve(self, client: socket.socket) -> None:
        with connect(self._agent_port) as agent, client.makefile("rb") as requests, agent.makefile("rb") as replies:
            while parts := read_message(requests):
                request = b"\r\n".join(parts)
                if (trouble := self._trouble_for(request)) and trouble.effect is Effect.RESET:
                    return
                agent.sendall(request)
                if not (parts := read_message(replies)) or not self._answer(client, request, b"\r\n".join(parts)):
                    return

    def _answer(self, client: socket.socket, request: bytes, reply: bytes) -> bool:
        """Returns whether the connection stays open."""
        trouble = self._trouble_for(request)
        match trouble and trouble.effect:
            case None:
                client.sendall(reply)
                return True
            case Effect.SLOW:
                trouble.over.wait(trouble.delay)
                client.sendall(reply)
                return True
            case Effect.CUT:
                client.sendall(reply[:len(reply) // 2])
            case Effect.LOST:
                trouble.over.wait()
        return False
