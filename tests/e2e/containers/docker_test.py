"""Tests on a real Docker Engine."""

import json
import os
import re
import subprocess

from engines import IMAGE, SERVE, WAIT, Docker
from operations.units import Unit
from pages import CHECKOUT, blocks_in, command_in

from .any_engine import SECOND, AnyEngine
from .scene import Scene, main


class DockerTest(AnyEngine, Scene):
    def test_the_commands_in_the_guide_work(self):
        shell = ["env", f"PATH={self.program.parent}:{os.environ['PATH']}", f"DOCKER_HOST={self.engine.address}",
                 f"CONSUL_HTTP_ADDR={self.consul.url}", "bash", "-ec"]
        page = "docs/containers.md"
        script = "".join(blocks_in(page, "sh")).replace("nginx", f"{IMAGE} sh -c '{SERVE}{WAIT}'")
        *first, last = script.splitlines()
        subprocess.run([*shell, "\n".join(first)], check=True, capture_output=True)
        daemon = self.lab.start(self._testMethodName, *shell, f"exec {last}")
        self.eventually("shop to pass", lambda: self.consul.call("/v1/health/service/shop?passing"))
        self.stop(daemon)
        subprocess.run([*shell, command_in(page, "consul-sync purge")], check=True, capture_output=True)
        self.eventually("shop to be removed", lambda: not self.consul.call("/v1/catalog/service/shop"))

    def test_a_container_is_deregistered_at_its_stop_signal_while_it_still_runs(self):
        self.follow()
        self.engine.run("web", on_stop="true", StopSignal="SIGUSR2", StopTimeout=600)
        self.await_names("web")
        self.engine.tell("web", "kill?signal=SIGTERM")
        self.engine.run("later")
        self.await_names("web", "later")
        self.engine.tell("web", "kill?signal=SIGUSR2")
        self.await_names("later", seconds=10)
        self.assertTrue(self.engine.inspect("web")["State"]["Running"])

    def test_a_container_that_outlives_its_stop_timeout_comes_back(self):
        self.follow()
        self.engine.run("web", on_stop="true", StopTimeout=1)
        self.await_names("web")
        self.engine.tell("web", "kill?signal=SIGTERM")
        self.await_log("has been sent its stop signal")
        self.await_log(" removed ")
        self.await_names("web")

    def test_a_restarted_container_comes_back_at_once(self):
        self.follow()
        self.engine.run("web", StopTimeout=600)
        self.await_names("web")
        self.engine.tell("web", "restart")
        self.await_log(" removed ")
        self.await_names("web", seconds=10)

    def test_only_a_restart_of_the_container_makes_it_unhealthy_again(self):
        self.follow()
        # Only the first probe ends, so no later probe can make the container healthy again.
        self.engine.run("web", Healthcheck={"Test": ["CMD-SHELL", "mkdir /probed || sleep 3600"],
                                            "Interval": SECOND, "Timeout": 3600 * SECOND})
        self.await_healthcheck("web", "passing")
        self.engine.stop()
        self.engine.start()
        self.engine.run("later")
        self.await_names("web", "later")
        self.assertEqual(self.checks("web")["HEALTHCHECK"]["Status"], "passing")
        self.engine.tell("web", "restart")
        self.await_healthcheck("web", "critical", "starting")

    def test_the_address_follows_the_chosen_network(self):
        self.engine.call("POST", "/networks/create", {"Name": "back", "IPAM": {"Config": [{"Subnet": "10.77.0.0/24"}]}})
        self.engine.run("web")
        self.follow("--network", "back")
        self.await_log("no address on the network back")
        self.engine.call("POST", "/networks/back/connect", {"Container": "web"})
        self.await_names("web", seconds=10)
        self.assertRegex(self.service("web")["Address"], r"^10\.77\.0\.")
        self.engine.call("POST", "/networks/back/disconnect", {"Container": "web"})
        self.await_names(seconds=10)

    def test_a_container_loses_its_service_with_the_network_that_it_shares(self):
        self.engine.run("holder", {"SERVICE_IGNORE": "true"}, before="")
        self.engine.run("member", {"SERVICE_PORT": "80"}, Hostname="", ExposedPorts={},
                        HostConfig={"NetworkMode": "container:holder"})
        self.follow()
        self.await_names("member")
        self.engine.tell("holder", "restart")
        self.await_names(seconds=10)
        self.assertIn("has ended since this one started", self.command("status", "--internal").stdout)

    def test_the_packaged_unit_for_docker_follows_the_engine(self):
        packaging = CHECKOUT / "packaging"
        self.lab.write("etc/docker.env", re.search(r"(?s)docker\.env.*?\n(.*?)\n\n", blocks_in("docs/operating.md", "text", "systemd")[0])[1])
        text = "".join((packaging / name).read_text() for name in ("consul-sync@.service", "consul-sync@docker.service.d/engine.conf"))
        for usual, here in (("/etc/consul-sync/%i", self.lab.dir / "etc/docker"), ("/usr/bin/consul-sync", self.program),
                            ("/run/docker.sock", self.engine.socket)):
            text = text.replace(usual, str(here))
        self.engine.run("web", {"SERVICE_NAME": "", "com.docker.compose.project": "shop", "com.docker.compose.service": "web"},
                        HostConfig={"PublishAllPorts": True})
        unit = Unit(self.lab, self._testMethodName, text, str)
        self.addCleanup(unit.stop)
        unit.start(CONSUL_HTTP_ADDR=self.consul.url)
        self.assertEqual(self.names(), {"shop-web"})

    def test_a_header_reaches_the_container(self):
        # The server wants the user "a" with the password "b".
        before = "echo /:a:b >/httpd.conf; httpd -c /httpd.conf -h /www; "
        check = {"SERVICE_CHECK_HTTP": "/", "SERVICE_CHECK_INTERVAL": "1s"}
        self.engine.run("with", {**check, "SERVICE_CHECK_HEADER_AUTHORIZATION": "Basic YTpi"}, before=before)
        self.engine.run("without", check, before=before)
        self.assertEqual(self.command("apply", "--internal").returncode, 0)
        self.eventually("a refusal", lambda: "401" in self.checks("without")["HTTP check"]["Output"])
        self.eventually("the check to pass", lambda: self.checks("with")["HTTP check"]["Status"] == "passing")

    def test_the_output_of_inspect_declares_what_the_engine_does(self):
        self.engine.run("web", {"SERVICE_TAGS": "a,b"})
        self.assertEqual(self.command("apply", "--internal", "--owner", "me").returncode, 0)
        file = self.lab.write("inspected.json", json.dumps([self.engine.inspect("web")]))
        plan = self.start("plan", file, "--internal", "--owner", "me", "--http-addr", self.consul.url,
                          "--detailed-exitcode")
        self.assertEqual(plan.wait(), 0, self.log.read_text())

    if os.environ.get("CONSUL_SYNC_SLOW_TESTS"):
        def test_a_healthcheck_lapses_while_the_engine_is_away(self):
            self.follow()
            self.engine.run("web", Healthcheck={"Test": ["CMD-SHELL", "true"], "Interval": SECOND})
            self.await_healthcheck("web", "passing")
            self.engine.stop()
            try:
                self.await_healthcheck("web", "critical", "TTL expired", seconds=200)
            finally:
                self.engine.start()
            self.await_healthcheck("web", "passing")


if __name__ == "__main__":
    main(Docker)
