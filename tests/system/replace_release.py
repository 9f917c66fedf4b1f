#!/usr/bin/env python3
"""Usage: replace_release.py OLD_PROGRAM [--program PROGRAM] [TEST...]

Replaces running daemons of an earlier release by today's program, while a client on another host uses their services.
No ID may change, and the client may see no gap. Where today's program refuses what the release accepted, the registered
services must stay as they are. This script needs `consul` and `dockerd` on PATH.
"""

import argparse
import contextlib
import json
import re
import shlex
import sys
import time
import unittest
from pathlib import Path

import named_app
import network
from agents import CONSUL_SYNC, Agent, Lab, fetch, free_port, skip, wait_for
from client import Client
from engines import Docker, EngineUnavailable, isolate, publishing
from one_server import healthy_app

# The client goes on for longer than a lease (15 s) or a check's default interval (10 s) after the replacement, so that
# it sees a lease that is not renewed, and the first result of a new check.
AFTERMATH = 17


def job(name, *, top="", port="", service="", check='type = "http"\npath = "/"'):
    return (f'job "{name}" {{\n{top}\ngroup "g" {{\nnetwork {{\nport "http" {{\n{port}\n}}\n}}\ntask "t" {{\ndriver = "exec"\n'
            f'service {{\nname = "{name}"\nport = "http"\n{service}\n'
            f'check {{\n{check}\ninterval = "2s"\ntimeout = "30s"\n}}\n}}\n}}\n}}\n}}\n')


class Daemon:
    def __init__(self, lab, agent, program, command, *arguments):
        port = free_port()
        self._url, self.log = f"http://127.0.0.1:{port}", (lab.dir / f"sync-{port}.log").read_text
        self.process = lab.start(f"sync-{port}", "env", f"CONSUL_HTTP_ADDR={agent.url}", program, command,
                                 "--listen", f"127.0.0.1:{port}", *arguments)

    def await_ready(self):
        def is_ready():
            assert self.process.poll() is None, self.log()
            return fetch(f"{self._url}/readyz")

        wait_for("the daemon to be ready", is_ready)

    def stop(self):
        self.process.terminate()
        self.process.wait(60)


class Scene(unittest.TestCase):
    """Each test has its own agent."""

    old_program = new_program = None
    maxDiff = None

    def setUp(self):
        self.lab = self.enterContext(Lab("consul"))
        self.agent = Agent(self.lab, "node", {"log_level": "warn"}, flags=["-dev"], address=network.NODE_ADDRESS)
        self.agent.start()
        wait_for("the node", lambda: self.agent.call("/v1/health/node/node"))
        self.client = Client(self.agent)

    def start(self, program, *arguments):
        daemon = Daemon(self.lab, self.agent, program, *arguments)
        self.addCleanup(daemon.stop)
        return daemon

    def service(self, name, **more):
        """Starts an application, and returns the definition of its service."""
        app = healthy_app(name)
        self.addCleanup(app.close)
        return {"name": name, "port": app.server_port, **more}

    def checked(self, name, **more):
        service = self.service(name, **more)
        return {**service, "check": {"http": f"http://127.0.0.1:{service['port']}/", "interval": "2s", "timeout": "30s"}}

    def declare(self, file, *services):
        return self.lab.write(file, json.dumps({"services": services}))

    def identities(self):
        """A service that is removed and registered again has a new CreateIndex."""
        return {(node["Node"], each["ID"]): (each["CreateIndex"], each["Meta"]["sync-owner"])
                for node in self.agent.call("/v1/internal/ui/nodes") for each in node["Services"] or []
                if each["ID"] != "consul"}

    def check_ids(self):
        return {check["CheckID"] for check in self.agent.call("/v1/health/state/any")}


class ReplacementTest(Scene):
    @contextlib.contextmanager
    def without_a_gap(self, names, query=""):
        for name in names:
            self.client.await_answers(name, name, query=query)
        identities, check_ids = self.identities(), self.check_ids()
        with contextlib.ExitStack() as stack:
            rounds = {name: stack.enter_context(self.client.watching(name, query)) for name in names}
            yield
            time.sleep(AFTERMATH)
        gaps = {(name, *map(str, visits)) for name in names for visits in rounds[name]
                if [visit.answer for visit in visits] != [name]}
        self.assertEqual(gaps, set(), "".join(log.read_text() for log in self.lab.dir.glob("sync-*.log")))
        self.assertEqual(self.identities(), identities)
        self.assertEqual(check_ids - self.check_ids(), set())

    def restart(self, names, *arguments, query=""):
        """Stops the old process and then starts the new one, as systemd does."""
        old = self.start(self.old_program, *arguments)
        with self.without_a_gap(names, query):
            old.stop()
            self.start(self.new_program, *arguments).await_ready()

    def hand_over(self, names, *arguments, query=""):
        """Stops the old process when the new one is ready."""
        old = self.start(self.old_program, *arguments)
        with self.without_a_gap(names, query):
            self.start(self.new_program, *arguments).await_ready()
            old.stop()

    def run_containers(self):
        """Returns the engine, and the containers' names."""
        engine = self.enterContext(Docker(self.lab))
        settings = {
            "plain": {}, "labelled": {"labels": {"SERVICE_CHECK_HTTP": "/", "SERVICE_CHECK_INTERVAL": "2s"}},
            "healthy": {"Healthcheck": {"Test": ["CMD", "test", "up"], "Interval": 10**9}},
            "with-variables": {"Env": ["SERVICE_REGION=north", "SERVICE_CHECK_TCP=yes"]}}
        return engine, [engine.run(name, **each, **publishing(free_port())) for name, each in settings.items()]

    def test_run(self):
        self.declare("d/a.json", self.service("plain"), self.checked("checked"))
        self.declare("d/b.json", self.service("scripted", check={"args": ["true"], "interval": "2s"}))
        self.lab.write("d/job.nomad", job("job", port=f"static = {self.service('job')['port']}"))
        self.restart(["plain", "checked", "scripted", "job"], "run", "d", "--owner", "edge", "--enable-script-checks")

    def test_run_with_the_default_owner_and_hashed_ids(self):
        self.restart(["web"], "run", self.declare("web.json", self.checked("web")), "--hash-ids")

    def test_sidecar(self):
        file = self.declare("pod.json", self.service("plain"), self.checked("checked"))
        self.hand_over(["plain", "checked"], "run", file, "--sidecar", "--owner", "pod")

    def test_exec_of_flags(self):
        port = free_port()
        self.hand_over(["web"], "exec", "--name", "web", "--port", port, "--", *named_app.COMMAND, "web", "0.0.0.0", port)

    def test_exec_of_a_job(self):
        port = free_port()
        self.hand_over(["web"], "exec", self.lab.write("web.nomad", job("web")), "--port", f"http={port}",
                       "--", *named_app.COMMAND, "web", "0.0.0.0", port)

    def test_roles(self):
        service = self.checked("pg")
        roles = [{"tags": [tag], "http": f"http://127.0.0.1:{service['port']}{path}", "timeout": "5s"}
                 for tag, path in (("primary", "/"), ("replica", "/replica"))]
        self.restart(["pg"], "run", self.declare("pg.json", {**service, "roles": roles}), query="&tag=primary")

    def test_containers(self):
        engine, names = self.run_containers()
        self.restart(names, "run", "--docker-host", engine.address)

    def test_containers_at_their_own_addresses(self):
        engine, names = self.run_containers()
        self.restart(names, "run", "--docker-host", engine.address, "--internal")

    def test_registrator(self):
        engine, names = self.run_containers()
        self.restart(names, "registrator", "--docker-host", engine.address, "-cleanup", "-ip", network.NODE_ADDRESS,
                     self.agent.url.replace("http", "consul"))

    def test_external_services(self):
        file = self.declare("db.json", self.checked("db", node={"name": "rds", "address": network.NODE_ADDRESS}))
        self.hand_over(["db"], "run", "--catalog", file, "--owner", "platform")
        locks = [key for key in self.agent.call("/v1/kv/consul-sync/?keys") if key.endswith("/writer")]
        self.assertEqual(len(locks), 1, "the two releases use different locks")

    def test_external_services_that_had_the_default_owner(self):
        file = self.declare("db.json", self.checked("db", node={"name": "rds", "address": network.NODE_ADDRESS}))
        old = self.start(self.old_program, "run", "--catalog", file)
        with self.without_a_gap(["db"]):
            old.stop()
            refused = self.start(self.new_program, "run", "--catalog", file)
            self.assertNotEqual(refused.process.wait(60), 0)
            advice = re.search(r"""--owner ("[^"]+"|'[^']+'|file:[^\s`]+\w)""", refused.log())
            self.assertTrue(advice, refused.log())
            self.start(self.new_program, "run", "--catalog", file, *shlex.split(advice[0])).await_ready()


class RefusalTest(Scene):
    def stored(self):
        """Leaves out the service of the input that is not refused, which may gain a mark."""
        services = {id: each for id, each in self.agent.call("/v1/agent/services").items() if id != "other"}
        return services, set(self.agent.call("/v1/agent/checks"))

    def assert_refused(self, word, *arguments):
        """The error must have this word. `run` may exit, or go on and wait for a better input."""
        old = self.start(self.old_program, "run", *arguments)
        old.await_ready()
        old.stop()
        before = self.stored()
        self.assertTrue(before[0])

        applied = self.lab.start("apply", self.new_program, "apply", "--http-addr", self.agent.url, *arguments)
        self.assertNotEqual(applied.wait(60), 0)
        self.assertIn(word, (self.lab.dir / "apply.log").read_text())
        new = self.start(self.new_program, "run", *arguments)
        wait_for(f"an error about {word}", lambda: word in new.log())
        deadline = time.monotonic() + AFTERMATH
        while new.process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.1)
        self.assertEqual(self.stored(), before, new.log())

    def assert_job_refused(self, word, port="", **parts):
        """The job is in a directory, so that `run` has another input with which it can go on."""
        self.lab.write("d/job.nomad", job("job", port=f"static = 8080\n{port}", **parts))
        self.declare("d/other.json", {"name": "other", "port": 8081})
        self.assert_refused(word, "d", "--owner", "edge")

    def test_a_periodic_job(self):
        self.assert_job_refused("periodic", top='type = "batch"\nperiodic {\ncron = "@daily"\n}')

    def test_a_port_on_an_unknown_network(self):
        self.assert_job_refused("backend", port='host_network = "backend"')

    def test_a_constraint_on_an_attribute_that_is_not_detected(self):
        self.assert_job_refused("attr.vault.version",
                                top='constraint {\nattribute = "${attr.vault.version}"\noperator = "!="\nvalue = "1"\n}')

    def test_a_reference_that_is_left_in_an_address(self):
        self.assert_job_refused("attr.unique.platform", service='address = "${attr.unique.platform.aws.public-ipv4}"')

    def test_a_script_check_that_nothing_runs(self):
        self.assert_job_refused("--enable-script-checks", check='type = "script"\ncommand = "true"')

    def test_an_empty_token_file(self):
        self.assert_refused("no-token", self.declare("web.json", {"name": "web"}), "--token-file",
                            self.lab.write("no-token", ""))


def main():
    parser = argparse.ArgumentParser(usage=__doc__.removeprefix("Usage: "))
    parser.add_argument("old_program", type=Path)
    parser.add_argument("--program", type=Path, default=CONSUL_SYNC)
    options, for_unittest = parser.parse_known_args()
    Scene.old_program, Scene.new_program = options.old_program.resolve(), options.program.resolve()
    try:
        isolate(Docker.program)
    except EngineUnavailable as reason:
        skip(reason)
    network.set_up()
    unittest.main(argv=[sys.argv[0], *for_unittest], verbosity=2)


if __name__ == "__main__":
    main()
