"""Usage: python3 -m operations.guide_test PROGRAM

Runs the commands of docs/vm-guide.md, in their order, on a real agent with a data directory and behind HAProxy.
Only the paths and ports are changed, and `systemctl` is played by this test. A poller watches the catalog throughout.
"""

import collections
import os
import re
import shutil
import subprocess
import sys
import threading
import unittest
from pathlib import Path

from agents import CONSUL_SYNC, Agent, Lab, fetch, free_port, skip, wait_for
from pages import CHECKOUT, blocks_in

from .units import Unit

SERVICES = ("web", "worker")

WEB_SERVER = """#!/usr/bin/env python3
import http.server, sys

class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(sys.argv[1].encode())

http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""


def blocks(language):
    return blocks_in("docs/vm-guide.md", language)


class Poller(threading.Thread):
    """Follows one service with blocking queries, and counts the answers that have no passing instance."""

    def __init__(self, agent, service):
        super().__init__(daemon=True)
        self.agent, self.service, self.answers, self.gaps = agent, service, 0, []
        self.stopping = threading.Event()
        self.start()

    def run(self):
        index = 0
        while not self.stopping.is_set():
            try:
                with self.agent.open(f"/v1/health/service/{self.service}?passing&index={index}&wait=100ms") as reply:
                    index, instances = reply.headers["X-Consul-Index"], reply.read().strip()
            except OSError as error:
                self.gaps.append(error)
                return
            self.answers += 1
            if instances == b"[]":
                self.gaps.append(f"{self.service} has no passing instance at index {index}")

    def finish(self):
        self.stopping.set()
        self.join()
        return self.gaps if self.answers else ["no answer"]


class Vm:
    """The guide's machine, with its files under the lab's folder."""

    def __init__(self, lab, program):
        self.lab, self.program = lab, program
        self.ports = {port: str(free_port()) for port in ("8080", "8081", "8600")}
        for folder in ("etc/consul.d", "etc/consul-sync/services.d", "usr/local/bin", "usr/bin"):
            (lab.dir / folder).mkdir(parents=True)
        (lab.dir / "usr/bin/consul-sync").symlink_to(program)
        lab.write("usr/local/bin/web-next", WEB_SERVER).chmod(0o755)
        lab.write("usr/local/bin/check-worker", "#!/bin/sh\necho fine\n").chmod(0o755)
        for text in map(self.localise, blocks("hcl")):
            Path(text.splitlines()[0].removeprefix("# ")).write_text(text)
        lab.start("web", lab.dir / "usr/local/bin/web-next", self.ports["8080"])

        self.agent = Agent(lab, "consul", {"server": True, "bootstrap": True, "enable_local_script_checks": True},
                           flags=["-config-dir", lab.dir / "etc/consul.d"])
        self.agent.config["ports"]["dns"] = int(self.ports["8600"])
        self.agent.start()
        texts = {"consul-sync": (CHECKOUT / "packaging/consul-sync.service").read_text(), "web-canary": blocks("ini")[0]}
        self.units = {name: Unit(lab, name, text, self.localise) for name, text in texts.items()}
        self.variables = {"CONSUL_HTTP_ADDR": self.agent.url}

    def localise(self, text):
        return re.sub(r"\b(8080|8081|8600)\b|/etc/consul|/usr/(local/)?bin/",
                      lambda found: self.ports.get(found[0]) or f"{self.lab.dir}{found[0]}", text)

    def run(self, script):
        """Runs each line, and returns what they have printed."""
        printed = ""
        for line in script.splitlines():
            if line.startswith("systemctl "):
                self.systemctl(*line.split()[1:])
                continue
            environment = {"PATH": f"{self.lab.dir}/usr/bin:{os.environ['PATH']}", **self.variables}
            done = subprocess.run(self.localise(line), shell=True, env=environment, text=True, capture_output=True)
            assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
            printed += done.stdout
        return printed

    def systemctl(self, verb, *words):
        if verb == "reboot":
            return self.reboot()
        unit = self.units[words[-1]]
        if verb in ("enable", "disable"):
            assert words[0] == "--now"
            unit.enabled = verb == "enable"
        if verb in ("stop", "restart", "disable"):
            unit.stop()
        if verb in ("start", "restart", "enable"):
            unit.start(**self.variables)

    def reboot(self):
        """The units start before the agent does."""
        for unit in self.units.values():
            unit.stop()
        self.agent.kill()
        for unit in self.units.values():
            if unit.enabled:
                unit.start(**self.variables)
        self.agent.start()
        wait_for("a leader", lambda: self.agent.call("/v1/catalog/nodes"))

    def start_haproxy(self):
        """Returns its URL."""
        port = free_port()
        self.lab.write("haproxy.cfg", "defaults\n mode http\n timeout connect 5s\n timeout client 5s\n timeout server 5s\n"
                       f"frontend in\n bind 127.0.0.1:{port}\n default_backend web\n" + self.localise(blocks("haproxy")[0]))
        self.lab.start("haproxy", "haproxy", "-db", "-f", "haproxy.cfg")
        return f"http://127.0.0.1:{port}/"

    def passing(self):
        return [name for name in SERVICES if self.agent.call(f"/v1/health/service/{name}?passing")]

    def owners(self):
        return {service["Meta"].get("sync-owner") for service in self.agent.call("/v1/agent/services").values()}

    def script_check(self):
        (check,) = (each for each in self.agent.call("/v1/agent/checks").values() if each["ServiceID"] == "worker")
        return check["Type"], check["Output"].strip()


class GuideTest(unittest.TestCase):
    program = CONSUL_SYNC

    def setUp(self):
        self.vm = Vm(self.enterContext(Lab()), self.program)
        self.scripts = collections.deque(blocks("sh"))
        wait_for("the services to pass", lambda: self.vm.passing() == list(SERVICES))

    def follow(self, count=1):
        """Runs the guide's next blocks of commands."""
        return "".join(self.vm.run(self.scripts.popleft()) for _ in range(count))

    def with_no_gap(self, steps):
        pollers = [Poller(self.vm.agent, name) for name in SERVICES]
        try:
            steps()
        finally:
            gaps = [gap for poller in pollers for gap in poller.finish()]
        self.assertEqual(gaps, [])

    def move_to_the_unit(self):
        self.assertIn("Owner consul-sync.service", self.follow(3))
        self.assertEqual(self.vm.owners(), {"consul-sync.service"})
        wait_for("consul-sync to run the script", lambda: self.vm.script_check() == ("ttl", "fine"))

    def release_a_canary(self):
        url = self.vm.start_haproxy()
        wait_for("HAProxy", lambda: fetch(url))

        def answers():
            return collections.Counter(fetch(url) for _ in range(100))

        current, canary = self.vm.ports["8080"], self.vm.ports["8081"]
        self.follow(2)
        wait_for("a tenth to go to the canary", lambda: answers() == {current: 90, canary: 10})
        self.follow()
        self.assertEqual(answers(), {current: 100})

    def patch_the_host(self):
        self.follow()
        self.assertEqual(self.vm.passing(), [])
        self.vm.systemctl("restart", "consul-sync")
        self.assertEqual(self.vm.run("consul-sync status").count("library upgrade"), 2)
        self.follow()
        self.assertEqual(self.vm.passing(), list(SERVICES))
        self.follow()
        self.assertEqual(self.vm.passing(), [])
        self.assertEqual(self.follow().count("kernel upgrade"), 2)
        self.assertEqual(self.vm.passing(), list(SERVICES))

    def move_back(self):
        self.assertIn("No owner", self.follow())
        self.assertEqual(self.vm.owners(), {None})
        self.vm.lab.write("check", "#!/bin/sh\necho run by the agent\n").chmod(0o755)
        shutil.move(self.vm.lab.dir / "check", self.vm.lab.dir / "usr/local/bin/check-worker")
        wait_for("the agent to run the script", lambda: self.vm.script_check() == ("script", "run by the agent"))

    def test_the_guide_works_from_top_to_bottom(self):
        self.with_no_gap(self.move_to_the_unit)
        self.with_no_gap(self.release_a_canary)
        self.patch_the_host()
        self.with_no_gap(self.move_back)
        self.assertFalse(self.scripts)


if __name__ == "__main__":
    for needed in ("consul", "haproxy"):
        if not shutil.which(needed):
            skip(f"there is no {needed} on PATH")
    GuideTest.program = Path(sys.argv[1]).resolve()
    unittest.main(argv=sys.argv[:1])
