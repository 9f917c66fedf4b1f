"""What the container tests share: an agent, the program under test, and ways to wait for both."""

import argparse
import contextlib
import json
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

import network
from agents import CONSUL_SYNC, Agent, Lab, skip, wait_for
from engines import EngineUnavailable, isolate


class Scene(unittest.TestCase):
    """`main` sets the class's attributes. Each test starts with no service and no container."""

    program = lab = consul = engine = None

    def setUp(self):
        self.log = self.lab.dir / f"{self._testMethodName}.log"
        self.addCleanup(self._clear)

    def _clear(self):
        if self.engine:
            self.engine.remove_all()
        for service in self.services():
            self.deregister(service)

    def start(self, *arguments):
        process = self.lab.start(self._testMethodName, self.program, *arguments)
        self.addCleanup(self.stop, process)
        return process

    def follow(self, *flags):
        return self.start("run", *self._addresses(), "--internal", *flags)

    def stop(self, process):
        process.terminate()
        self.assertEqual(process.wait(30), 0, self.log.read_text())

    def command(self, name, *arguments):
        """Runs a command to its end."""
        return subprocess.run([self.program, name, *self._addresses(), *arguments], cwd=self.lab.dir, text=True,
                              capture_output=True, timeout=60, check=False)

    def _addresses(self):
        return ["--docker-host", self.engine.address, "--http-addr", self.consul.url]

    def services(self):
        return self.consul.call("/v1/agent/services")

    def names(self):
        return {service["Service"] for service in self.services().values()}

    def service(self, name):
        return next(service for service in self.services().values() if service["Service"] == name)

    def checks(self, name):
        return {check["Name"]: check for check in self.consul.call("/v1/agent/checks").values()
                if check["ServiceName"] == name}

    def register(self, **service):
        self.consul.call("/v1/agent/service/register", service, "PUT")

    def deregister(self, service_id):
        self.consul.call(f"/v1/agent/service/deregister/{service_id}", None, "PUT")

    def eventually(self, what, condition, seconds=60):
        try:
            return wait_for(what, condition, seconds)
        except TimeoutError as error:
            self.fail(f"{error}\nThe agent has {json.dumps(self.services())}\n{self.log.read_text()}")

    def await_names(self, *names, seconds=60):
        self.eventually(f"the services {names}", lambda: self.names() == set(names), seconds)

    def await_healthcheck(self, name, status, output="", seconds=60):
        def is_so():
            check = self.checks(name).get("HEALTHCHECK")
            return check and check["Status"] == status and output in check["Output"]

        self.eventually(f"the HEALTHCHECK of {name} to be {status}", is_so, seconds)

    def await_log(self, text):
        self.eventually(f"the log to say {text!r}", lambda: text in self.log.read_text())

    def assert_nothing_removed(self):
        self.assertNotIn(" removed ", self.log.read_text())


def main(engine_class=None):
    """Runs the calling module's tests. If `engine_class` is given, they share one such real engine."""
    parser = argparse.ArgumentParser()
    parser.add_argument("program", type=Path, nargs="?", default=CONSUL_SYNC)
    options, for_unittest = parser.parse_known_args()
    Scene.program = options.program.resolve()
    if not shutil.which("consul"):
        skip("there is no consul on PATH")
    try:
        if engine_class:
            isolate(engine_class.program)
        # The agent probes the ports of a fake engine's containers too, and those must not be the machine's.
        network.isolate()
        with contextlib.ExitStack() as stack:
            Scene.lab = stack.enter_context(Lab())
            Scene.consul = Agent(Scene.lab, "consul", {"server": True, "bootstrap": True})
            Scene.consul.start()
            wait_for("a leader", lambda: Scene.consul.call("/v1/catalog/nodes"))
            if engine_class:
                Scene.engine = stack.enter_context(engine_class(Scene.lab))
            result = unittest.main(argv=[sys.argv[0], *for_unittest], exit=False).result
    except EngineUnavailable as reason:
        skip(reason)
    except network.NamespacesUnavailable as reason:
        skip(EngineUnavailable(reason))
    sys.exit(not result.wasSuccessful())
