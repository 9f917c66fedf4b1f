"""Tests `consul-sync registrator` on the fake engine, with services that registrator would have left."""

import subprocess

from pages import blocks_in

from .fake_engine import FakeEngine
from .scene import Scene, main


class RegistratorTest(Scene):
    def setUp(self):
        super().setUp()
        self.engine = FakeEngine(self.lab, 44)

    def take_over(self, *flags):
        return self.start("registrator", "--docker-host", self.engine.address, "-ip", "127.0.0.1", *flags,
                          self.consul.url.replace("http", "consul"))

    def leave(self, service_id, name, port=8080, **more):
        self.register(ID=service_id, Name=name, Address="127.0.0.1", Port=port, **more)

    def ours(self):
        return {each["Service"]: each for each in self.services().values() if "sync-owner" in each["Meta"]}

    def test_its_flags_are_understood(self):
        self.engine.run("named", {"SERVICE_NAME": "web"})
        self.engine.run("unnamed")
        self.take_over("-internal=true", "-explicit", r"-tags=a,b\,c", "-resync", "60", "-retry-attempts", "-1")
        self.await_names("web")
        service = self.service("web")
        self.assertEqual((service["Address"], service["Port"], service["Tags"]), ("172.17.0.2", 80, ["a", "b,c"]))

    def test_the_command_in_the_guide_works(self):
        self.engine.run("web")
        self.leave("host-a:web:80", "web")
        line = blocks_in("docs/migrating.md", "shell")[0]
        _, command, *flags = line.replace("127.0.0.1:8500", self.consul.url.removeprefix("http://")).split()
        self.start(command, "--docker-host", self.engine.address, *flags)
        self.eventually("the move", lambda: [each["Address"] for each in self.services().values()] == ["192.0.2.10"])

    def test_what_is_not_supported_is_refused_by_name(self):
        for arguments, word in [(["etcd://127.0.0.1:1"], "etcd"),
                                (["-tags", "{{.Name}}", self.consul.url.replace("http", "consul")], "templates")]:
            refused = subprocess.run([self.program, "registrator", "--docker-host", self.engine.address, *arguments],
                                     text=True, capture_output=True, timeout=60, check=False)
            self.assertEqual(refused.returncode, 3)
            self.assertIn(word, refused.stderr)

    def test_cleanup_waits_for_a_successor_that_passes_and_keeps_maintenance(self):
        unprobed = {"SERVICE_CHECK_TCP": "false"}  # Nothing listens on the fake engine's ports.
        self.engine.run("web", unprobed)
        self.engine.run("sick", unprobed, health="unhealthy")
        for service_id in ("host-a:web:80", "host-a:sick:80", "host-a:dead:80", "host-b:dead:80", "unrelated"):
            self.leave(service_id, (service_id + ":other").split(":")[1])
        self.consul.call("/v1/agent/service/maintenance/host-a:web:80?enable=true&reason=disk", None, "PUT")

        def left():
            return {each["ID"] for each in self.services().values() if "sync-owner" not in each["Meta"]}

        self.take_over("-cleanup")
        self.eventually("the first removals", lambda: left() == {"host-a:sick:80", "host-b:dead:80", "unrelated"})
        self.assertEqual(self.checks("web")["Service Maintenance Mode"]["Notes"], "disk")
        self.engine.containers["sick"]["State"]["Health"]["Status"] = "healthy"
        self.engine.emit("sick", "health_status: healthy")
        self.eventually("the last removal", lambda: left() == {"host-b:dead:80", "unrelated"})

    def test_a_chosen_id_is_adopted_only_if_the_name_and_port_match(self):
        for name in ("same", "port", "name"):
            self.engine.run(name, {"SERVICE_ID": name})
        self.leave("same", "same")
        self.leave("port", "port", port=9)
        self.leave("name", "another")
        self.take_over()
        self.await_log('"port"')
        self.await_log('"name"')
        self.eventually("the adoption", lambda: set(self.ours()) == {"same"})
        self.assertEqual(self.names(), {"same", "port", "another"})

    def test_on_success_keeps_the_service_of_a_failed_container(self):
        self.engine.run("fails")
        self.engine.run("ends")
        first = self.take_over("-deregister", "on-success")
        self.await_names("fails", "ends")
        self.engine.end("fails", exit_code=1)
        self.engine.end("ends")
        self.engine.run("later")
        self.await_names("fails", "later")
        self.eventually("its check", lambda: "exited with 1" in self.checks("fails").get("Exit status", {}).get("Output", ""))
        kept = self.service("fails")["ID"]

        self.stop(first)
        self.engine.end("later")
        second = self.take_over("-deregister", "on-success")
        self.await_names("fails")
        self.assertEqual((self.service("fails")["ID"], self.checks("fails")["Exit status"]["Status"]), (kept, "critical"))
        self.stop(second)
        self.take_over("-deregister", "on-success", "-cleanup")
        self.await_names()

    def test_a_name_that_changes_is_reported_and_stays_while_its_container_runs(self):
        self.engine.run("app", {"SERVICE_NAME": "shop"})
        self.leave("host-a:app:80", "shop-80")
        self.take_over("-cleanup")
        self.await_log("SERVICE_80_NAME=shop-80")
        self.assertEqual(self.names(), {"shop", "shop-80"})
        self.engine.end("app")
        self.await_names()


if __name__ == "__main__":
    main()
