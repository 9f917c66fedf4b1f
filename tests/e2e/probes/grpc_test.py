"""Usage: python3 -m e2e.probes.grpc_test PROGRAM [TEST...]

Probes a real gRPC server, and compares the verdicts with a real agent's.
"""

import socket
import subprocess
from pathlib import Path

from agents import free_port, skip, wait_for
from e2e.probes.scene import ProbeScene
from one_server import main

DEBIAN_PYTHON = "/usr/bin/python3"
SERVING = ("passing", ": SERVING")


class GrpcTest(ProbeScene):
    def setUp(self):
        super().setUp()
        for name, issuer in ("ca", None), ("server", "ca"), ("me", "ca"):
            self.certify(name, issuer)
        ports = [free_port() for _ in range(4)]
        self.plain, self.tls, self.mutual, self.without_health = (f"127.0.0.1:{port}" for port in ports)
        server = self.lab.start("grpc", DEBIAN_PYTHON, Path(__file__).with_name("grpc_server.py"), *ports)
        self.addCleanup(server.kill)
        wait_for("the gRPC server", lambda: socket.create_connection(("127.0.0.1", ports[0]))).close()

    def test_the_verdicts_are_those_of_an_agent(self):
        services = {"": SERVING, "/": SERVING, "/shop.Ledger": SERVING, "/a/b": SERVING, "/" + "x" * 300: SERVING,
                    "/unknown": ("critical", "UNKNOWN"), "/draining": ("critical", "NOT_SERVING"),
                    "/missing": ("critical", "does not know this service"), "/hangs": ("critical", "no answer within 2s"),
                    "/denied": ("critical", "status 7: not for you: 100%")}
        unverified = {"grpc_use_tls": True, "tls_skip_verify": True}
        rows = [({"grpc": self.plain + service}, result) for service, result in services.items()]
        rows += [({"grpc": self.tls + service, **unverified}, result) for service, result in services.items()]
        rows += [({"grpc": self.without_health}, ("critical", "no health service")),
                 ({"grpc": f"127.0.0.1:{free_port()}"}, ("critical", "refused")),
                 ({"grpc": self.tls, "grpc_use_tls": True}, ("critical", "not trusted")),
                 ({"grpc": self.tls}, ("critical", "")),
                 ({"grpc": self.plain, **unverified}, ("critical", "")),
                 ({"grpc": self.mutual, **unverified}, ("critical", "")),
                 ({"grpc": f"127.0.0.1:{self.app.server_port}"}, ("critical", ""))]
        checks = {f"row-{number}": check | {"timeout": "2s" if check["grpc"].endswith("/hangs") else "20s"}
                  for number, (check, _) in enumerate(rows)}
        expected = {id: result for id, (_, result) in zip(checks, rows)}
        self.probe(checks)
        self.probe_on_agent(checks)
        self.await_results(expected)
        self.await_results({id: (status, "") for id, (status, _) in expected.items()}, self.agent_results)

    def test_a_service_behind_mutual_tls_is_followed(self):
        self.probe({"ledger": {"grpc": f"{self.mutual}/stops", "grpc_use_tls": True, "tls_server_name": "db.test",
                               "tls_ca_file": "ca.pem", "tls_cert_file": "me.pem", "tls_key_file": "me.key"}})
        self.await_results({"ledger": SERVING})
        self.lab.write("stop", "")
        self.await_results({"ledger": ("critical", "NOT_SERVING")})

    def test_a_call_goes_through_the_proxy_even_without_tls(self):
        variables, seen = self.start_proxy()
        target = self.plain.replace("127.0.0.1", "0.0.0.0")
        self.probe({"ledger": {"grpc": target}}, variables | {"HTTP_PROXY": "", "http_proxy": ""})
        self.await_results({"ledger": SERVING})
        self.assertEqual({request[:2] for request in seen}, {("CONNECT", target)})


if __name__ == "__main__":
    if not Path(DEBIAN_PYTHON).exists() or subprocess.run([DEBIAN_PYTHON, "-c", "import grpc"], check=False).returncode:
        skip("python3-grpcio is not installed")
    main()
