"""Tests on the fake engine: newer API versions, and failures that a real engine does not produce on demand."""

import calendar

from .fake_engine import FakeEngine
from .scene import Scene, main


class AnyVersion:
    minor = 0

    def setUp(self):
        super().setUp()
        self.engine = FakeEngine(self.lab, self.minor)

    def test_a_container_is_followed_through_its_life(self):
        self.engine.run("early", health="healthy")
        self.follow()
        self.await_healthcheck("early", "passing", "said the probe")
        self.assertEqual(self.service("early")["Address"], "172.17.0.2")
        self.engine.run("late")
        self.await_names("early", "late", seconds=10)
        self.engine.containers["early"]["State"]["Health"]["Status"] = "unhealthy"
        self.engine.emit("early", "health_status: unhealthy")
        self.await_healthcheck("early", "critical", seconds=10)
        self.engine.emit("early", "kill", signal="15")
        self.engine.end("late")
        self.await_names(seconds=10)

    def test_a_container_that_is_starting_passes_only_if_a_probe_has_passed_since_its_start(self):
        for name, started in (("kept", "2026-01-01T10:00:00Z"), ("restarted", "2026-01-01T12:00:00Z")):
            self.engine.run(name, health="starting")
            state = self.engine.containers[name]["State"]
            state["StartedAt"] = started
            state["Health"]["Log"][0].update(Start="2026-01-01T12:00:00.5+01:00", ExitCode=0)
        self.follow()
        self.await_healthcheck("kept", "passing")
        self.await_healthcheck("restarted", "critical", "starting")


class Api144Test(AnyVersion, Scene):
    minor = 44


class Api152Test(AnyVersion, Scene):
    minor = 52

    def test_an_event_inspects_that_container_alone(self):
        self.engine.run("a")
        self.engine.run("b")
        self.follow()
        self.await_names("a", "b")
        self.engine.requests.clear()
        self.engine.run("c")
        self.await_names("a", "b", "c")
        self.assertEqual(self.engine.requests, ["/containers/c-id/json"])

    def test_the_periodic_listing_catches_what_events_missed(self):
        self.engine.run("old")
        self.follow()
        self.await_names("old")
        self.engine.end("old", with_event=False)
        self.engine.run("new", with_event=False)
        self.await_names("new")

    def test_a_list_that_fails_or_is_not_understood_removes_nothing(self):
        self.engine.run("web")
        self.follow()
        self.await_names("web")
        for answer, complaint in [((500, {}), "answered 500"), ((200, None), "other than a list"),
                                  (None, "did not answer within")]:
            self.engine.overrides["/containers/json"] = answer
            self.engine.end_streams()
            self.await_log(complaint)
        self.engine.run("later", with_event=False)
        self.engine.overrides.clear()
        self.await_names("web", "later")
        self.assert_nothing_removed()

    def test_a_container_that_cannot_be_inspected_keeps_its_service_and_stops_no_other(self):
        self.engine.run("stuck")
        self.assertEqual(self.command("apply", "--internal").returncode, 0)
        self.engine.overrides["/containers/stuck-id/json"] = None
        self.engine.run("web")
        self.follow()
        self.await_log("cannot inspect container stuck")
        self.await_names("stuck", "web")
        self.assert_nothing_removed()

    def test_a_bad_label_fails_its_own_container_and_keeps_no_dead_service(self):
        self.engine.run("dead")
        self.assertEqual(self.command("apply").returncode, 0)
        self.engine.end("dead")
        self.engine.run("bad", environment=["SERVICE_CHECK_SCRIPT=hidden", "SERVICE_TOKEN=hidden", "OTHER=hidden"])
        self.engine.run("web", environment=["SERVICE_TOKEN=hidden", "SERVICE_OTHER=hidden"])
        self.follow("--log-level", "debug")
        self.await_names("web")
        self.await_log('container "bad": "SERVICE_CHECK_SCRIPT"')
        status = self.command("status", "--internal")
        self.assertIn("SERVICE_CHECK_SCRIPT", status.stdout)
        self.assertNotIn("hidden", self.log.read_text() + status.stdout + status.stderr + str(self.services()))

    def test_apply_registers_only_healthy_containers_and_leaves_no_ttl_check(self):
        self.engine.run("well", health="healthy")
        self.engine.run("sick", health="unhealthy")
        daemon = self.follow()
        self.await_healthcheck("sick", "critical", "unhealthy")
        self.await_healthcheck("well", "passing")
        self.assertEqual(self.command("plan", "--internal", "--detailed-exitcode").returncode, 0)
        self.stop(daemon)
        self.assertEqual(self.command("apply", "--internal").returncode, 0)
        self.assertEqual((self.names(), self.checks("well")), ({"well"}, {}))
        self.assertIn("container_unhealthy", self.command("status", "--internal", "--json").stdout)

    def test_a_port_on_loopback_is_not_offered_to_other_hosts(self):
        self.engine.run("db")
        self.engine.containers["db"]["NetworkSettings"]["Ports"]["80/tcp"][0]["HostIp"] = "127.0.0.1"
        self.assertEqual(self.command("apply", "--address", "192.0.2.10").returncode, 0)
        self.assertEqual(self.names(), set())
        self.assertIn("published only at 127.0.0.1:8080", self.command("status", "--address", "192.0.2.10").stdout)

    def test_a_container_yields_an_id_to_a_file_and_gets_it_back(self):
        self.engine.run("container", {"SERVICE_ID": "shared"})
        self.lab.write("files/a.hcl", "services = []")
        self.follow("files", "--owner", "me")
        self.await_names("container")
        self.lab.write("files/a.hcl", 'service {\n id = "shared"\n name = "file"\n}')
        self.await_names("file")
        self.lab.write("files/a.hcl", "services = []")
        self.await_names("container")

    def test_an_engine_that_lists_nothing_while_it_starts_removes_nothing(self):
        self.engine.run("web")
        self.assertEqual(self.command("apply", "--internal").returncode, 0)
        self.engine.overrides = {"/containers/json": (200, []), "/containers/web-id/json": (404, {})}
        self.assertIn("may still be starting", self.command("apply", "--internal").stderr)
        for name in ("at-our-start", "at-its-restart"):
            self.engine.overrides = {"/containers/json": (200, []), "/containers/web-id/json": (404, {})}
            self.engine.requests.clear()
            if name == "at-our-start":
                self.follow()
            self.engine.end_streams()
            self.eventually("several lists", lambda: self.engine.requests.count("/containers/json") >= 3)
            self.engine.overrides = {}
            self.engine.run(name)
            self.eventually(name, lambda: name in self.names())
        self.assertIn("web", self.names())
        self.assert_nothing_removed()

    def test_the_age_of_a_healthchecks_result_is_judged_by_the_engines_clock(self):
        self.engine.time = calendar.timegm((2020, 1, 1, 12, 0, 10))
        for name, probed in (("fresh", "2020-01-01T12:00:00Z"), ("stale", "2020-01-01T11:00:00Z")):
            self.engine.run(name, health="healthy")
            self.engine.containers[name]["Config"]["Healthcheck"] = {"Test": ["CMD", "true"]}
            self.engine.containers[name]["State"]["Health"]["Log"][0]["End"] = probed
        self.engine.containers["stale"]["NetworkSettings"]["Networks"]["bridge"]["IPAddress"] = "127.0.0.1"
        self.follow()
        self.await_names("fresh", "stale")
        self.eventually("the checks", lambda: [*self.checks("fresh"), *self.checks("stale")] == ["HEALTHCHECK", "TCP check"])

    def test_a_first_result_that_never_comes_is_not_awaited_for_long(self):
        self.engine.time = calendar.timegm((2020, 1, 1, 12, 1, 0))
        for name, started in (("young", "2020-01-01T12:00:50Z"), ("forgotten", "2020-01-01T12:00:00Z")):
            self.engine.run(name, health="starting")
            container = self.engine.containers[name]
            container["Config"]["Healthcheck"] = {"Test": ["CMD", "true"], "Interval": 10**9}
            container["State"].update(StartedAt=started, Health={"Status": "starting", "Log": []})
            container["NetworkSettings"]["Networks"]["bridge"]["IPAddress"] = "127.0.0.1"
        self.follow()
        self.eventually("the checks", lambda: [*self.checks("young"), *self.checks("forgotten")] == ["HEALTHCHECK", "TCP check"])

    def test_a_container_with_huge_labels_stops_no_other(self):
        self.engine.run("dead")
        self.assertEqual(self.command("apply").returncode, 0)
        self.engine.end("dead")
        self.engine.run("heavy", {"note": "x" * (17 << 20)})
        self.engine.run("web")
        self.follow()
        self.await_names("web")
        self.await_log("cannot inspect container heavy")
        self.engine.run("large", {"note": "x" * (2 << 20)})
        self.await_names("web", "large", seconds=15)

    def test_a_refused_container_keeps_what_is_registered_and_gets_nothing_new(self):
        self.engine.run("old", health="healthy")
        earlier = self.follow()
        self.await_healthcheck("old", "passing")
        self.stop(earlier)
        self.engine.containers["old"]["Config"]["Labels"]["SERVICE_CHECK_HTPP"] = "/"
        self.engine.run("new", {"SERVICE_CHECK_HTPP": "/"})
        self.engine.run("good")
        self.follow()
        self.await_names("old", "good")
        self.await_log('container "old": "SERVICE_CHECK_HTPP"')
        self.assertEqual(self.command("apply", "--internal").returncode, 3)
        self.assertEqual(self.names(), {"old", "good"})
        self.engine.end("old")
        self.await_names("good")

    def test_compose_services_that_share_an_image_do_not_become_one_service(self):
        for name in ("api", "worker"):
            self.engine.run(name, {"com.docker.compose.project": "shop", "com.docker.compose.service": name})
            self.engine.containers[name]["Config"]["Image"] = "python:3"
        refused = self.command("apply", "--internal")
        self.assertEqual((refused.returncode, self.names()), (3, set()))
        self.assertRegex(refused.stderr, "SERVICE_NAME.*--name-from compose")
        self.assertEqual(self.command("apply", "--internal", "--name-from", "compose").returncode, 0)
        self.assertEqual(self.names(), {"shop-api", "shop-worker"})

    def test_an_engine_keeps_its_owner_when_its_host_is_renamed(self):
        self.engine.run("lives")
        self.engine.run("dies")
        self.assertEqual(self.command("apply").returncode, 0)
        before = self.service("lives")
        self.engine.end("dies")
        self.engine.host_name = "renamed"
        self.start("run", *self._addresses())
        self.await_names("lives")
        self.assertEqual(self.service("lives"), before)

    def test_a_copy_of_an_engine_on_another_host_has_its_own_owner(self):
        self.engine.run("first")
        self.assertEqual(self.command("apply", "--address", "127.0.0.2").returncode, 0)
        self.engine.end("first")
        self.engine.run("second")
        self.engine.host_name = "copy"
        self.assertEqual(self.command("apply", "--address", "127.0.0.3").returncode, 0)
        self.assertEqual(self.names(), {"first", "second"})

    def test_two_engines_with_one_host_name_have_different_owners(self):
        self.engine.run("first")
        self.assertEqual(self.command("apply").returncode, 0)
        self.engine.remove_all()
        self.engine = FakeEngine(self.lab, self.minor)
        self.engine.run("second")
        self.assertEqual(self.command("apply").returncode, 0)
        self.assertEqual(self.names(), {"first", "second"})


if __name__ == "__main__":
    main()
