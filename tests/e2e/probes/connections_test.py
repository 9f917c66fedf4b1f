"""Usage: python3 -m e2e.probes.connections_test PROGRAM [TEST...]

Tries how probes connect: TLS, its files, and proxies.
"""

import base64
import os
import ssl
from pathlib import Path
from unittest import mock

from agents import wait_for
from e2e.probes.scene import ProbeScene
from one_server import App, main

PASSES = ("passing", "")


class ConnectionsTest(ProbeScene):
    def tls_app(self, issuer, client_issuer=None):
        """Serves as db.test, with a certificate from that issuer."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(*self.certify("server", issuer))
        if client_issuer:
            context.load_verify_locations(self.lab.dir / f"{client_issuer}.pem")
            context.verify_mode = ssl.CERT_REQUIRED
        app = App(context)
        self.addCleanup(app.close)
        app.statuses["/"] = 200
        return app

    def test_a_server_is_verified_by_its_issuer_and_its_name(self):
        for name, issuer in ("root", None), ("middle", "root"), ("stranger", None):
            self.certify(name, issuer)
        os.mkfifo(self.lab.dir / "pipe.pem")
        port = self.tls_app("middle").server_port
        named = {"tls_server_name": "db.test"}
        rows = {"own-ca": (named | {"tls_ca_file": "middle.pem"}, PASSES),
                "system-ca": (named, PASSES),
                "other-ca": (named | {"tls_ca_file": "stranger.pem"}, ("critical", "not trusted")),
                "other-name": ({"tls_server_name": "web.test"}, ("critical", "not trusted")),
                "no-name": ({}, ("critical", "not trusted")),
                "unverified": ({"tls_skip_verify": True, "tls_ca_file": "stranger.pem"}, PASSES),
                "no-file": ({"tls_ca_file": "missing.pem"}, ("critical", '"missing.pem": No such file')),
                "no-pem": ({"tls_ca_file": "root.key"}, ("critical", "no PEM certificate")),
                "pipe": ({"tls_ca_file": "pipe.pem"}, ("critical", "not a regular file"))}
        kinds = {"http": {"http": f"https://127.0.0.1:{port}/"}, "by-name": {"http": f"https://localhost:{port}/"},
                 "tcp": {"tcp": f"localhost:{port}", "tcp_use_tls": True}}
        checks = {f"{kind}-{row}": kinds[kind] | rows[row][0] for kind in kinds for row in rows}
        checks["plain"] = {"tcp": f"127.0.0.1:{self.app.server_port}", "tcp_use_tls": True, "timeout": "2s"}
        self.probe(checks, {"SSL_CERT_FILE": str(self.lab.dir / "middle.pem")})
        self.await_results({f"{kind}-{row}": rows[row][1] for kind in kinds for row in rows} | {"plain": ("critical", "TCP+TLS")})

    def test_tls_files_are_read_again_and_half_a_change_costs_no_health(self):
        def copy(source, target):
            self.lab.write(target, (self.lab.dir / source).read_text())

        for name, issuer in ("ca", None), ("stranger", None), ("middle", "ca"), ("first", "middle"), ("second", "stranger"):
            self.certify(name, issuer)
        app = self.tls_app("ca", client_issuer="ca")
        copy("stranger.pem", "trusted.pem")
        chain = (self.lab.dir / "first.pem").read_text() + (self.lab.dir / "middle.pem").read_text()
        self.lab.write("me.pem", chain.replace("\n", "\r\n"))
        copy("first.key", "me.key")
        daemon = self.probe({"db": {"http": app.url("/"), "tls_server_name": "db.test", "tls_ca_file": "trusted.pem",
                                    "tls_cert_file": "me.pem", "tls_key_file": "me.key"}})
        self.await_results({"db": ("critical", "not trusted")})
        copy("ca.pem", "trusted.pem")
        self.await_results({"db": PASSES})

        copy("second.pem", "me.pem")
        wait_for("the warning", lambda: "does not belong" in daemon.log())
        app.await_probes("/", 2)
        self.assertEqual((self.our_results()["db"][0], daemon.log().count("does not belong")), ("passing", 1))
        copy("second.key", "me.key")
        self.await_results({"db": ("critical", "")})

    def test_an_edit_of_a_path_reaches_the_probe_though_consul_never_sees_it(self):
        self.certify("ca")
        check = {"http": self.tls_app("ca").url("/"), "tls_server_name": "db.test"}
        self.probe({"db": check | {"tls_ca_file": "missing.pem"}})
        self.await_results({"db": ("critical", "missing.pem")})
        self.declare_checks({"db": check | {"tls_ca_file": "ca.pem"}})
        self.await_results({"db": PASSES})

    def test_a_role_presents_its_certificate(self):
        self.certify("ca")
        self.certify("me", "ca")
        role = {"tags": ["primary"], "http": self.tls_app("ca", client_issuer="ca").url("/"), "tls_server_name": "db.test",
                "tls_ca_file": "ca.pem", "tls_cert_file": "me.pem", "tls_key_file": "me.key"}
        self.start("run", self.declare({"name": "pg-tls", "roles": [role]}))
        wait_for("the role", lambda: self.consul.call("/v1/agent/service/pg-tls")["Tags"] == ["primary"])

    def test_checks_go_through_the_proxy_as_on_an_agent(self):
        variables, seen = self.start_proxy()
        self.certify("ca")
        self.app.statuses["/"] = 200
        plain, secure = self.app.server_port, self.tls_app("ca").server_port
        self.probe({"http": {"http": f"http://0.0.0.0:{plain}/a"}, "loopback": {"http": self.app.url("/")},
                    "https": {"http": f"https://0.0.0.0:{secure}/", "tls_server_name": "db.test", "tls_ca_file": "ca.pem"},
                    "tcp": {"tcp": f"0.0.0.0:{plain}"}}, variables)
        self.await_results({"http": ("passing", "from the proxy"), "loopback": PASSES, "https": PASSES, "tcp": PASSES})
        login = "Basic " + base64.b64encode(b"me:p@s%s").decode()
        self.assertEqual(seen, {("GET", f"http://0.0.0.0:{plain}/a", login), ("CONNECT", f"0.0.0.0:{secure}", login)})

    def test_a_role_is_never_asked_through_a_proxy(self):
        variables, seen = self.start_proxy()
        self.app.statuses["/primary"] = 200
        role = {"tags": ["primary"], "http": f"http://0.0.0.0:{self.app.server_port}/primary"}
        with mock.patch.dict(os.environ, variables):
            self.start("run", self.declare({"name": "pg", "roles": [role]}))
        wait_for("the role", lambda: self.consul.call("/v1/agent/service/pg")["Tags"] == ["primary"])
        self.assertEqual(seen, set())

    def test_libcurl_is_loaded_by_the_first_probe(self):
        daemon = self.start("run", self.declare({"name": "web"}))
        libraries = Path(f"/proc/{daemon.pid}/maps").read_text
        wait_for("the service", lambda: self.consul.call("/v1/agent/service/web"))
        self.assertNotIn("libcurl", libraries())
        self.declare({"name": "web", "roles": [{"tags": ["primary"], "http": self.app.url("/primary")}]})
        self.app.await_probes("/primary", 1)
        self.assertIn("libcurl", libraries())


if __name__ == "__main__":
    main()
