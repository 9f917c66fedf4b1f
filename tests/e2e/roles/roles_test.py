"""Usage: python3 -m roles.roles_test PROGRAM [TEST...]

Tries roles with the built program on a real Consul.
"""

import json
import signal
import ssl
from unittest import mock

from agents import wait_for
from one_server import App, Scene, main


class RolesTest(Scene):
    def tearDown(self):
        self.doCleanups()
        self.sync("purge", "--yes")
        wait_for("the catalog", lambda: not self.entry())

    def role(self, tag, **more):
        return {"tags": [tag], "http": self.app.url(f"/{tag}"), "interval": "100ms", "timeout": "5s", **more}

    def declare_pg(self, *roles, **more):
        roles = roles or (self.role("primary"), self.role("replica"))
        return self.declare({"name": "pg", "port": 5432, "tags": ["db"], "roles": roles,
                             "check": {"ttl": "1h", "status": "passing"}, **more})

    def entry(self):
        """Returns the catalog's entry, with its checks."""
        return next(iter(self.consul.call("/v1/health/service/pg")), None)

    def await_tags(self, *tags):
        wait_for(f"the tags {tags}", lambda: self.entry() and self.entry()["Service"]["Tags"] == list(tags))

    def statuses(self):
        return {check["Name"]: check["Status"] for check in self.entry()["Checks"] if check["ServiceID"]}

    def test_a_failover_keeps_the_id_the_health_and_maintenance_mode(self):
        file = self.declare_pg(self.role("primary", meta={"writable": "yes"}, weights={"passing": 9}), self.role("replica"))
        self.app.statuses["/primary"] = 200
        daemon = self.start("run", file)
        self.await_tags("db", "primary")
        service = self.entry()["Service"]
        self.assertEqual((service["Meta"]["writable"], service["Weights"]["Passing"]), ("yes", 9))

        self.consul.call("/v1/agent/check/warn/service:pg", None, "PUT")
        self.sync("maint", "enable", "pg", "--wait", "50s")
        wait_for("the lease to follow the mode", lambda: "updated the lease" in daemon.log())
        self.app.statuses = {"/replica": 204}
        self.await_tags("db", "replica")
        after = self.entry()["Service"]
        self.assertEqual((after["ID"], after["CreateIndex"], after["Weights"]["Passing"]), ("pg", service["CreateIndex"], 1))
        self.assertNotIn("writable", after["Meta"])
        self.assertEqual(self.statuses(), {"Service 'pg' check": "warning", "Service Maintenance Mode": "critical",
                                           "consul-sync lease": "passing"})

        self.app.await_probes("/replica", 5)  # The log's line follows the write that the catalog already shows.
        writes = daemon.log().count("updated")
        self.app.await_probes("/replica", 10)
        self.assertEqual(daemon.log().count("updated"), writes)

    def test_a_change_of_role_does_not_hide_a_missed_heartbeat(self):
        roles = [self.role(f"r{number}") for number in range(8)]
        self.start("run", self.declare_pg(*roles, check={"ttl": "4s"}))
        self.await_tags("db")
        self.consul.call("/v1/agent/check/pass/service:pg", None, "PUT")
        # Each role is withdrawn too seldom to count as flapping, and the changes go on for far longer than the TTL.
        for turn in range(24):
            self.app.statuses = {f"/r{turn % 8}": 200}
            self.await_tags("db", f"r{turn % 8}")
            self.app.await_probes(f"/r{turn % 8}", 3)
        self.assertEqual(self.statuses()["Service 'pg' check"], "critical")

    def test_a_timeout_and_a_redirect_withdraw_a_role_and_a_hanging_probe_delays_no_other(self):
        self.app.statuses = {"/primary": 200, "/moved": 200, "/standby": 200, "/hangs": None}
        self.start("run", self.declare_pg(self.role("hangs", timeout="1h"), self.role("primary", timeout="1s"),
                                          self.role("standby")))
        self.await_tags("db", "primary", "standby")
        self.app.statuses |= {"/primary": None, "/standby": 307}
        self.await_tags("db")
        self.assertNotIn("/moved", self.app.requests)

    def test_a_probe_takes_the_tls_method_and_header_settings_of_a_check(self):
        for what in (["ca", "create"], ["cert", "create", "-server"]):
            self.assertEqual(self.lab.start("tls", "consul", "tls", *what).wait(), 0)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.lab.dir / "dc1-server-consul-0.pem", self.lab.dir / "dc1-server-consul-0-key.pem")
        self.app = App(tls)
        self.addCleanup(self.app.close)
        self.app.statuses = dict.fromkeys(("/named", "/misnamed", "/unverified"), 200)
        file = self.declare_pg(
            self.role("named", tls_server_name="server.dc1.consul", method="OPTIONS", header={"X-Key": ["k"]}),
            self.role("misnamed", tls_server_name="other.test"),
            self.role("unverified", tls_server_name="other.test", tls_skip_verify=True))
        with mock.patch.dict("os.environ", SSL_CERT_FILE=str(self.lab.dir / "consul-agent-ca.pem")):
            daemon = self.start("run", file)
        self.await_tags("db", "named", "unverified")
        wait_for("the refusal", lambda: "the certificate is not trusted" in daemon.log())
        self.assertNotIn("/misnamed", self.app.requests)
        method, headers = self.app.last_request["/named"]
        self.assertEqual((method, headers["X-Key"]), ("OPTIONS", "k"))

    def test_a_command_needs_the_flag_and_only_exit_status_zero_grants(self):
        status = self.lab.write("status", "0")
        file = self.declare_pg({"tags": ["primary"], "args": ["sh", "-c", f"exit $(cat {status})"], "interval": "100ms"})
        self.assertIn("--enable-script-checks", self.sync("exec", file, "--", "true", status=3).stderr)
        self.start("run", file, "--enable-script-checks")
        self.await_tags("db", "primary")
        self.lab.write("status", "1")
        self.await_tags("db")

    def test_a_restart_causes_no_gap(self):
        file = self.declare_pg(self.role("primary", successes=3))
        self.app.statuses["/primary"] = 200
        first = self.start("run", file, "--lease", "1m")
        self.await_tags("db", "primary")
        self.stop(first)
        index = self.entry()["Service"]["ModifyIndex"]
        second = self.start("run", file, "--lease", "1m")
        wait_for("the grant", lambda: "is granted" in second.log() and second.page("/readyz"))
        self.assertEqual(self.entry()["Service"]["ModifyIndex"], index)

    def test_run_warns_at_its_exit_that_the_service_will_lose_its_traffic(self):
        daemon = self.start("run", self.declare({"name": "left", "roles": [{"tags": ["a"], "http": self.app.url("/a")}]}))
        self.app.await_probes("/a", 1)
        self.stop(daemon)
        self.assertIn("gets no traffic once its lease lapses", daemon.log())

    def test_a_role_does_not_outlive_its_prober(self):
        self.app.statuses["/primary"] = 200
        # The lease takes longer to lapse than a result of these probes stays valid.
        file = self.declare_pg(self.role("primary", timeout="1s"), self.role("replica", timeout="1s"))
        daemon = self.start("run", file, "--lease", "7s")
        self.await_tags("db", "primary")
        daemon.send_signal(signal.SIGSTOP)
        wait_for("the lease to lapse", lambda: self.statuses()["consul-sync lease"] == "critical")
        self.app.statuses = {"/replica": 200}
        daemon.send_signal(signal.SIGCONT)

        def serves_again():
            entry = self.entry()
            if all(check["Status"] == "passing" for check in entry["Checks"]):
                self.assertNotIn("primary", entry["Service"]["Tags"])
                return True
            return False

        wait_for("the service to pass", serves_again)
        self.assertIn("--lease 0", self.sync("run", file, "--lease", "0", status=3).stderr)

    def test_plan_and_apply_leave_a_live_role_and_add_none(self):
        file = self.declare_pg()
        self.app.statuses["/primary"] = 200
        self.assertIn("roles need `consul-sync run`", self.sync("apply", file, "--wait", "50s").stderr)
        self.assertEqual((self.entry()["Service"]["Tags"], list(self.statuses())), (["db"], ["Service 'pg' check"]))
        self.assertIn("no running consul-sync probes it", self.sync("status", file).stdout)

        daemon = self.start("run", file)
        self.await_tags("db", "primary")
        self.sync("plan", file, "--detailed-exitcode")
        daemon.kill()
        self.sync("apply", self.declare_pg(port=5433))
        self.assertEqual(self.consul.call("/v1/agent/service/pg")["Tags"], ["db", "primary"])

        lease = next(check["CheckID"] for check in self.entry()["Checks"] if "lease" in check["Name"])
        self.consul.call(f"/v1/agent/check/fail/{lease}", None, "PUT")
        self.sync("apply", file)
        self.await_tags("db")

    def test_status_and_the_metrics_show_each_role(self):
        self.app.statuses["/primary"] = 200
        daemon = self.start("run", self.declare_pg(), "--lease", "3s")

        def roles():
            services = json.loads(self.sync("status", "--json").stdout)["services"]
            return services and all(role["last_result"] for role in services[0]["roles"]) and services[0]["roles"]

        self.await_tags("db", "primary")
        self.assertEqual(wait_for("the results", roles), [
            {"name": "primary", "held": True, "last_result": f"succeeded: HTTP GET {self.app.url('/primary')}: 200"},
            {"name": "replica", "held": False, "last_result": f"failed: HTTP GET {self.app.url('/replica')}: 503"}])
        self.assertIn("role primary: held; last result: succeeded", self.sync("status").stdout)
        metrics = daemon.page("/metrics")
        self.assertIn('consul_sync_role_held{id="pg",service="pg",role="primary"} 1', metrics)
        self.assertIn('consul_sync_role_probe_success{id="pg",service="pg",role="replica"} 0', metrics)

    def test_exec_takes_roles_as_flags(self):
        self.app.statuses["/leader?a=b+c"] = 200
        daemon = self.start("exec", "--name", "pg", "--role", "primary=" + self.app.url("/leader?a=b+c"),
                            "--role-interval", "100ms", "--shutdown-delay", "0s", "--", "sleep", "600")
        self.await_tags("primary")
        daemon.terminate()
        wait_for("the removal", lambda: not self.entry())
        self.assertIn("needs a URL", self.sync("exec", "--name", "pg", "--role", "a=/b", "--", "true", status=3).stderr)


if __name__ == "__main__":
    main()
