"""Tests on the fake engine: newer API versions, and failures that a real engine does not produce on demand."""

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
