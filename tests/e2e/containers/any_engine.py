"""The behaviour that Docker and Podman both give the cues for."""

import json
import re

from agents import fetch, free_port
from engines import SERVE

SECOND = 10**9  # The engines count in nanoseconds.


class AnyEngine:
    """A `Scene` that also derives from this class gets these tests."""

    def probe_health(self, name):
        """Makes the engine run the container's HEALTHCHECK, if it does not do so by itself."""

    def test_a_container_is_registered_for_as_long_as_it_runs(self):
        self.engine.run("early")
        self.follow()
        self.await_names("early")
        self.engine.run("late", {"SERVICE_CHECK_HTTP": "/", "SERVICE_CHECK_INTERVAL": "1s"})
        # The events do this. The next listing is 20 s away.
        self.await_names("early", "late", seconds=10)
        self.eventually("the check to pass", lambda: self.checks("late")["HTTP check"]["Status"] == "passing")
        self.engine.tell("early", "stop")
        self.await_names("late", seconds=10)

    def test_a_published_port_is_registered_at_the_given_address(self):
        self.engine.run("web", HostConfig={"PortBindings": {"80/tcp": [{"HostPort": "18080"}]}})
        self.engine.run("unpublished")
        self.assertEqual(self.command("apply", "--address", "127.0.0.1").returncode, 0)
        self.assertEqual(self.names(), {"web"})
        url = "http://{Address}:{Port}/".format(**self.service("web"))
        self.assertEqual(self.eventually("an answer", lambda: fetch(url)).strip(), "web")

    def test_a_container_that_ends_with_no_process_watching_stops_passing(self):
        self.engine.run("web", {"SERVICE_CHECK_INTERVAL": "1s"},
                        HostConfig={"PortBindings": {"80/tcp": [{"HostPort": "18080"}]}})
        self.assertEqual(self.command("apply").returncode, 0)
        self.eventually("the check to pass", lambda: self.checks("web")["TCP check"]["Status"] == "passing")
        self.engine.remove("web")
        self.eventually("the check to fail", lambda: self.checks("web")["TCP check"]["Status"] == "critical")

    def test_a_healthcheck_becomes_a_check_with_its_output(self):
        self.follow()
        self.engine.run("web", Healthcheck={
            "Test": ["CMD-SHELL", "cat /broken 2>&- && exit 1; echo fine"], "Interval": SECOND // 2, "Retries": 1})
        self.probe_health("web")
        self.await_healthcheck("web", "passing", "fine")
        self.engine.execute("web", "echo disk full >/broken")
        self.eventually("a failure", lambda: self.probe_health("web")
                        or self.engine.inspect("web")["State"]["Health"]["Status"] == "unhealthy")
        self.await_healthcheck("web", "critical", "disk full")

    def test_a_paused_container_gets_no_traffic(self):
        self.follow()
        self.engine.run("web")
        self.await_names("web")
        self.engine.tell("web", "pause")
        self.await_names(seconds=10)
        self.engine.tell("web", "unpause")
        self.await_names("web", seconds=10)

    def test_maintenance_mode_lasts_through_a_stop(self):
        self.follow()
        self.engine.run("web")
        self.await_names("web")
        self.consul.call(f"/v1/agent/service/maintenance/{self.service('web')['ID']}?enable=true", None, "PUT")
        self.engine.tell("web", "stop?t=1")
        self.eventually("the stop", lambda: "consul-sync stop" in self.checks("web"))
        self.engine.tell("web", "start")
        self.eventually("the start", lambda: "consul-sync stop" not in self.checks("web"))
        self.assertIn("Service Maintenance Mode", self.checks("web"))

    def test_a_container_that_keeps_restarting_gets_no_traffic_until_it_stays_up(self):
        port = free_port()
        self.follow("--listen", f"127.0.0.1:{port}")
        self.engine.run("web", before=f"{SERVE}test -e /mended || {{ sleep 2; exit 7; }}; ",
                        HostConfig={"RestartPolicy": {"Name": "always"}})
        self.await_log("last exited with 7")
        self.await_names()
        registrations = self.log.read_text().count(" registered ")
        self.eventually("the metric", lambda: 'container_restarting{container="web"' in fetch(f"http://127.0.0.1:{port}/metrics"))
        self.eventually("the cause", lambda: "container_restarting" in self.command("status", "web", "--json").stdout)
        self.await_log(f"restarted {self.engine.inspect('web')['RestartCount'] + 2} times")
        self.assertEqual(self.log.read_text().count(" registered "), registrations)
        self.eventually("the repair", lambda: self.engine.execute("web", "mkdir /mended") or self.names() == {"web"})

    def test_a_containers_name_selects_its_services(self):
        self.follow()
        self.engine.run("first", {"SERVICE_NAME": "web"})
        self.await_names("web")
        self.engine.run("second", {"SERVICE_NAME": "web"})
        self.eventually("its start to be logged", lambda: re.search(r"registered .*container second .* started", self.log.read_text()))
        self.assertEqual(self.start("maint", "enable", "first", "--http-addr", self.consul.url).wait(), 0)
        self.assertRegex(self.command("status", "first", "--internal").stdout, r"not serving .* from first(?s:.*)1 service:")
        self.eventually("the other to serve", lambda: "1 serving" in self.command("status", "second", "--internal").stdout)
        self.engine.tell("second", "kill")
        self.eventually("its end to be logged", lambda: re.search(r"removed .*container second .* (exited with 137|has been sent)", self.log.read_text()))

    def test_other_signals_change_nothing(self):
        self.follow()
        self.engine.run("web")
        self.await_names("web")
        for signal in ("SIGHUP", "SIGUSR1"):
            self.engine.tell("web", f"kill?signal={signal}")
        self.engine.run("later")  # Events are handled in order, so this shows that the signals have been.
        self.await_names("web", "later")
        self.assert_nothing_removed()

    def test_drift_is_repaired(self):
        self.engine.run("web")
        self.follow()
        self.await_names("web")
        self.deregister(self.service("web")["ID"])
        self.await_names("web")

    def test_what_died_while_we_were_down_is_cleared(self):
        self.register(Name="foreign")
        self.engine.run("lives")
        self.engine.run("dies")
        first = self.follow()
        self.await_names("foreign", "lives", "dies")
        before = self.service("lives")
        self.stop(first)
        self.engine.remove("dies")
        self.engine.stop()  # The default owner must survive this too.
        self.engine.start()
        self.follow()
        self.await_names("foreign", "lives")
        self.assertEqual(self.service("lives"), before)

    def test_an_engine_that_is_away_removes_nothing(self):
        self.engine.run("web")
        self.follow()
        self.await_names("web")
        self.engine.stop()
        try:
            self.await_log("services stay as they are")
            self.assertEqual(self.command("apply", "--owner", self.service("web")["Meta"]["sync-owner"]).returncode, 1)
        finally:
            self.engine.start()
        self.engine.run("later")
        self.await_names("web", "later")
        self.assert_nothing_removed()

    def test_the_commands_that_run_once_read_the_engine(self):
        self.engine.run("web")
        self.engine.run("bad", {"SERVICE_CHECK_TTL": "soon"})
        self.assertEqual(self.command("apply", "--internal").returncode, 3)
        self.assertEqual(self.names(), {"web"})
        status = self.command("status", "--internal", "--json")
        self.assertRegex(status.stdout, r"container \\\"bad\\\".*SERVICE_CHECK_TTL")
        self.engine.remove("bad")
        self.assertEqual(json.loads(self.command("plan", "--internal", "--json").stdout)["actions"], [])
        self.assertEqual(self.command("purge", "--yes").returncode, 0)
        self.assertEqual(self.names(), set())
