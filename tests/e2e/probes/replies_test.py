"""Usage: python3 -m e2e.probes.replies_test PROGRAM [TEST...]

Compares our HTTP probe with a real agent's check. The variable SEED chooses other replies.
"""

import asyncio
import collections
import contextlib
import os
import random
import socket
import struct
import threading

from e2e.probes.generated_replies import generate_case
from e2e.probes.scene import ProbeScene, RawServer, parse_head, read_head
from one_server import main

# An agent asks for gzip, and its Referer includes the query, which may hold a credential.
UNCOMPARED_HEADERS = ("accept-encoding", "referer")


class CaseServer:
    """Answers /CASE/STEP/... with that reply of the case, and keeps each case's requests.

    With a thread for each connection, it would fall behind on a busy machine.
    """

    def __init__(self, cases):
        self.cases, self.requests = cases, collections.defaultdict(set)
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
        self.port, self._closing = self._listener.getsockname()[1], threading.Event()
        threading.Thread(target=asyncio.run, args=[self._serve()], daemon=True).start()

    def close(self):
        self._closing.set()

    async def _serve(self):
        async with await asyncio.start_server(self._answer, sock=self._listener, backlog=1024):
            await asyncio.to_thread(self._closing.wait)

    async def _answer(self, reader, writer):
        with contextlib.closing(writer), contextlib.suppress(OSError, EOFError, asyncio.CancelledError):
            method, target, headers = parse_head(await reader.readuntil(b"\r\n\r\n"))
            body = await reader.readexactly(int(dict(headers).get("content-length", 0)))
            _, name, step, *_ = target.split("/")
            self.requests[name].add((method, target, body, tuple(
                (key, value.replace(str(self.port), "PORT")) for key, value in headers if key not in UNCOMPARED_HEADERS)))
            reply = self.cases[name].replies[int(step)]
            for piece in reply.pieces:
                writer.write(piece.replace(b"PORT", b"%d" % self.port))
                await writer.drain()
            if reply.ending != "close":
                # Before a reset, the client gets a moment to read, since a reset discards what has not been sent.
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(reader.read(), 0.5 if reply.ending == "reset" else None)
                writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

    def checks(self):
        """The timeout is long unless the server hangs, so that a busy machine does not make both verdicts critical."""
        return {name: {**case.check, "http": f"http://{case.login}127.0.0.1:{self.port}{case.target}", "interval": "10s",
                       "timeout": "6s" if case.replies[-1].ending == "hang" else "60s"} for name, case in self.cases.items()}


class RepliesTest(ProbeScene):
    def test_our_requests_and_verdicts_are_those_of_an_agent(self):
        seed = os.environ.get("SEED", "1")
        cases = {f"case-{number}": generate_case(random.Random(f"{seed}/{number}"), f"case-{number}") for number in range(500)}
        for_us, for_agent = (self.enterContext(contextlib.closing(CaseServer(cases))) for _ in range(2))
        self.probe(for_us.checks())
        self.probe_on_agent(for_agent.checks())
        agreed = {}

        def difference(name, ours, theirs):
            if not ours or not theirs or ours[0] != theirs[0]:
                reply = b"".join(cases[name].replies[-1].pieces)
                return f"{name}: ours {ours!r:.200}, the agent's {theirs!r:.200}, for {reply!r:.300}"
            if (sent := set(for_us.requests[name])) != (wanted := set(for_agent.requests[name])):
                return f"{name}: only we sent {sent - wanted}, and only the agent {wanted - sent}"
            agreed[name] = ours[0]
            return None

        def differences():
            ours, theirs = self.our_results(), self.agent_results()
            return list(filter(None, (difference(name, ours.get(name), theirs.get(name)) for name in cases if name not in agreed)))

        self.await_none(differences)
        verdicts = collections.Counter(agreed.values())
        self.assertGreater(min(verdicts[status] for status in ("passing", "warning", "critical")), 10, verdicts)

    def test_a_reply_without_end_fails_only_its_own_probe(self):
        parts = {"/status-line": (b"HTTP/1.1 200 ", b"x"), "/headers": (b"HTTP/1.1 200 OK\r\n", b"A: b\r\n"),
                 "/interim": (b"", b"HTTP/1.1 103 Hints\r\n\r\n"), "/body": (b"HTTP/1.1 200 OK\r\n\r\n", b"x")}

        def answer(connection):
            start, repeated = parts[read_head(connection)[1]]
            connection.sendall(start)
            for _ in range(1000):
                connection.sendall(repeated * 10_000)

        server = self.enterContext(RawServer(answer))
        daemon = self.probe({path[1:]: {"http": f"http://127.0.0.1:{server.port}{path}"} for path in parts})
        self.await_results({"status-line": ("critical", ""), "headers": ("critical", "KiB of headers"),
                            "interim": ("critical", "KiB of headers"), "body": ("passing", "200 Output: xxx")})
        self.stop(daemon)


if __name__ == "__main__":
    main()
