"""A proxy that counts what a program asks of an agent."""

import contextlib
import json
import re
import socket
import threading
import time
from typing import NamedTuple


class Exchange(NamedTuple):
    at: float
    method: str
    target: str
    size: int
    body: bytes  # The request's, if the proxy keeps bodies.


def read_message(stream):
    """One HTTP message as (head, body), with the body still as it was sent; or None at the end of the stream."""
    head = b""
    while (line := stream.readline()) not in (b"\r\n", b""):
        head += line
    if not line:
        return None
    if length := re.search(rb"(?im)^content-length: *(\d+)", head):
        return head, stream.read(int(length[1]))
    body = b""
    while re.search(rb"(?im)^transfer-encoding: *chunked", head) and (line := stream.readline()):
        body += line + stream.read(int(line, 16) + 2)
        if int(line, 16) == 0:
            break
    return head, body


def connect(port):
    connection = socket.create_connection(("127.0.0.1", port))
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


class CountingProxy:
    """With `identity`, it answers /v1/agent/self with that, since Nomad shuns a Consul older than 1.8."""

    def __init__(self, agent_port, identity=None, keep_bodies=False):
        self.exchanges = []
        self._agent_port, self._identity, self._keep_bodies = agent_port, identity, keep_bodies
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.address = f"127.0.0.1:{self.port}"
        threading.Thread(target=self._accept, daemon=True).start()

    def since(self, start, method=None):
        return [exchange for exchange in self.exchanges if exchange.at >= start and method in (None, exchange.method)]

    def _accept(self):
        while True:
            threading.Thread(target=self._serve, args=self._listener.accept()[:1], daemon=True).start()

    def _serve(self, client):
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with contextlib.suppress(OSError), client, connect(self._agent_port) as agent:
            with client.makefile("rb") as requests, agent.makefile("rb") as replies:
                while request := read_message(requests):
                    method, target = request[0].decode().split()[:2]
                    agent.sendall(b"\r\n".join(request))
                    if not (reply := read_message(replies)):
                        return
                    if self._identity and target.startswith("/v1/agent/self"):
                        body = json.dumps(self._identity).encode()
                        reply = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n" % len(body), body
                    size, body = sum(map(len, request + reply)) + 4, request[1] if self._keep_bodies else b""
                    self.exchanges.append(Exchange(time.monotonic(), method, target, size, body))
                    client.sendall(b"\r\n".join(reply))
