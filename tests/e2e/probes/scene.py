"""What the tests of probes share: servers on loopback, certificates, and the results in Consul."""

import contextlib
import os
import select
import socket
import socketserver
import subprocess
import threading
from unittest import mock

from agents import wait_for
from one_server import Scene


class RawServer(socketserver.ThreadingTCPServer):
    """Calls `answer` with each connection's socket, on a thread of its own."""

    daemon_threads = True
    request_queue_size = 1024

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), None)
        self._answer, self.port = answer, self.server_address[1]
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()

    def finish_request(self, request, _address):
        request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with contextlib.suppress(OSError, EOFError):
            self._answer(request)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def parse_head(head):
    """Returns a request's method, its target, and its headers as sorted pairs with lowercase names."""
    first, *lines = head.decode("latin-1").strip().split("\r\n")
    method, target, _ = first.split(" ")
    return method, target, sorted((name.lower(), value.strip()) for name, _, value in (line.partition(":") for line in lines))


def read_head(connection):
    head = b""
    while not head.endswith(b"\r\n\r\n"):
        if not (more := connection.recv(4096)):
            raise EOFError
        head += more
    return parse_head(head)


class ProbeScene(Scene):
    def tearDown(self):
        self.doCleanups()
        self.consul.call("/v1/catalog/deregister", {"Node": "external"}, "PUT")

    def declare_checks(self, checks):
        """Declares an external service for each check. `checks` maps IDs to definitions."""
        return self.declare(*({"name": "probed", "id": id, "node": {"name": "external", "address": "192.0.2.1"},
                               "check": {"id": id, "interval": "1s", **check}} for id, check in checks.items()))

    def probe(self, checks, variables=None):
        with mock.patch.dict(os.environ, variables or {}):
            return self.start("run", "--catalog", self.declare_checks(checks))

    def probe_on_agent(self, checks):
        """Has the real agent run the same checks, until the class's tests end."""
        for id, check in checks.items():
            body = {"name": id, "interval": "1s", **{key.replace("_", ""): value for key, value in check.items()}}
            self.consul.call("/v1/agent/check/register", body, "PUT")

    def our_results(self):
        """Maps the ID of each check that has been probed to its status and output."""
        return {check["CheckID"]: (check["Status"], check["Output"])
                for check in self.consul.call("/v1/health/node/external") if check["Output"]}

    def agent_results(self):
        return {id: (check["Status"], check["Output"])
                for id, check in self.consul.call("/v1/agent/checks").items() if check["Output"]}

    def await_none(self, find_faults):
        """Waits until the function returns nothing, and otherwise fails with what it returns."""
        try:
            wait_for("no fault", lambda: not find_faults(), 120)
        except TimeoutError:
            self.fail("\n".join(map(str, find_faults())))

    def await_results(self, expected, results=None):
        """`expected` maps IDs to a status and a part of the output."""
        def differences():
            found = (results or self.our_results)()
            return [(id, status, text, found.get(id)) for id, (status, text) in expected.items()
                    if id not in found or found[id][0] != status or text not in found[id][1]]
        self.await_none(differences)

    def start_proxy(self):
        """Returns the variables, and a set that gets each request's method, target and credentials.

        The tests' URLs have the host 0.0.0.0. It leads to this machine, and does not count as loopback.
        """
        seen = set()

        def answer(client):
            method, target, headers = read_head(client)
            seen.add((method, target, dict(headers).get("proxy-authorization")))
            client.sendall(b"HTTP/1.1 200 OK\r\n\r\n" + (b"" if method == "CONNECT" else b"from the proxy"))
            if method != "CONNECT":
                return
            with socket.create_connection(("127.0.0.1", int(target.split(":")[1]))) as server:
                while data := (source := select.select([client, server], [], [])[0][0]).recv(65536):
                    (server if source is client else client).sendall(data)

        url = f"http://me:p%40s%25s@localhost:{self.enterContext(RawServer(answer)).port}"
        return {"HTTP_PROXY": url, "HTTPS_PROXY": url, "http_proxy": url, "ALL_PROXY": url, "NO_PROXY": "", "no_proxy": ""}, seen

    def certify(self, name, issuer=None, names="DNS:db.test"):
        """Makes NAME.pem and NAME.key, and returns their paths. Every certificate may issue others."""
        signing = ["-CA", f"{issuer}.pem", "-CAkey", f"{issuer}.key"] if issuer else []
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                        "-subj", f"/CN={name}", "-addext", f"subjectAltName={names}", "-out", f"{name}.pem",
                        "-keyout", f"{name}.key", *signing], cwd=self.lab.dir, check=True, capture_output=True)
        return self.lab.dir / f"{name}.pem", self.lab.dir / f"{name}.key"
