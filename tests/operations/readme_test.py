"""Usage: python3 -m operations.readme_test PROGRAM [TEST...]

Runs the README's examples and the guides' first ones on a real Consul, and checks that a client on another host
reaches what they register.
"""

import os
import re
import subprocess

import network
from agents import free_port, wait_for
from client import Client
from engines import IMAGE, SERVE, WAIT, Docker, EngineUnavailable, isolate
from one_server import Scene, healthy_app, main
from pages import CHECKOUT, blocks_in, command_in

from . import screenshot

# Each example is a page and a heading. With no heading, it is the page's first blocks.
FILES = "README.md", "Files"
COMMAND = "README.md", "A command"
HARNESS = "README.md", "As a test harness"
CONTAINERS = "docs/containers.md", None
ROLES = "docs/roles.md", None
EXTERNAL = "docs/external-services.md", None


class ReadmeTest(Scene):
    address = network.NODE_ADDRESS

    def example(self, section, language, index=0):
        """Each port is replaced by a free one, the external host by this one, and nginx by the tests' image."""
        page, heading = section
        text = blocks_in(page, language, heading)[index].replace("orders.db.example.org", self.address)
        text = text.replace("nginx", f"--hostname shop {IMAGE} sh -c '{SERVE}{WAIT}'")
        return re.sub(r"\b(8081|9180|18500)\b", str(self.spare_port), re.sub(r"\b(8080|8008|5432)\b", str(self.app.server_port), text))

    def setUp(self):
        self.app, self.client, self.spare_port = healthy_app("the application"), Client(self.consul), free_port()
        self.addCleanup(self.app.close)
        self.shell = ["env", f"PATH={self.program.parent}:{os.environ['PATH']}", f"CONSUL_HTTP_ADDR={self.consul.url}",
                      "CONSUL_HTTP_TOKEN_FILE=token", "bash", "-ec"]

    def run_to_end(self, script):
        done = subprocess.run([*self.shell, script], cwd=self.lab.dir, text=True, capture_output=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def follow(self, section, file=None):
        """Saves the section's file and runs its commands. The last command keeps running, and is returned."""
        if file:
            self.lab.write(file, self.example(section, "hcl"))
        *first, last = self.example(section, "sh").splitlines()
        self.run_to_end("\n".join(first))
        process = self.lab.start(self._testMethodName, *self.shell, f"exec {last}")
        self.addCleanup(process.wait)
        self.addCleanup(process.terminate)
        return process

    def purge(self, section, name):
        """Runs the section's command for cleaning up, and waits until the service is gone."""
        page, heading = section
        self.run_to_end(command_in(page, "consul-sync purge", heading))
        wait_for(f"{name} to be removed", lambda: not self.consul.call(f"/v1/catalog/service/{name}"))

    def test_files(self):
        daemon = self.follow(FILES, "services.d/web.hcl")
        self.client.await_answers("web", self.app.name)
        daemon.terminate()
        self.assertEqual(daemon.wait(), 0)
        self.assertIn("web", self.run_to_end("consul-sync status"))
        self.purge(FILES, "web")
        self.assertNotIn("web", self.consul.call("/v1/agent/services"))

    def test_a_command(self):
        daemon = self.follow(COMMAND)
        (page,) = wait_for("site", lambda: self.client.answers("site"))
        self.assertIn("Directory listing", page)
        daemon.terminate()
        daemon.wait()
        self.client.await_answers("site")

    def test_containers(self):
        try:
            isolate(Docker.program, "docker")
            engine = self.enterContext(Docker(self.lab))
        except EngineUnavailable as reason:
            print(reason)
            self.skipTest(str(reason))
        self.shell.insert(1, f"DOCKER_HOST={engine.address}")
        daemon = self.follow(CONTAINERS)
        self.client.await_answers("shop", "shop")
        daemon.terminate()
        daemon.wait()
        self.purge(CONTAINERS, "shop")

    def test_roles(self):
        daemon = self.follow(ROLES, "pg.hcl")
        self.client.await_answers("pg", self.app.name)
        self.assertEqual(self.client.answers("pg", "&tag=primary"), [])
        self.app.statuses["/primary"] = 200
        self.client.await_answers("pg", self.app.name, query="&tag=primary")
        daemon.terminate()
        daemon.wait()
        self.purge(ROLES, "pg")

    def test_external_services(self):
        daemon = self.follow(EXTERNAL, "external.d/orders-db.hcl")
        self.client.await_answers("orders-db", self.app.name)
        self.assertEqual(self.client.instances("orders-db")[0]["Node"]["Node"], "rds-orders")
        self.assertIn("orders-db", self.run_to_end("consul-sync status --catalog"))
        daemon.terminate()
        daemon.wait()
        self.run_to_end(self.example(EXTERNAL, "sh", 1))
        wait_for("orders-db to be removed", lambda: not self.consul.call("/v1/catalog/service/orders-db"))

    def test_the_test_harness(self):
        self.assertIn("no reply\n", self.run_to_end(self.example(HARNESS, "sh")))

    def test_the_picture_shows_what_the_program_prints(self):
        self.assertEqual(screenshot.as_svg(screenshot.record_session(self.program)),
                         (CHECKOUT / "docs/screenshot.svg").read_text(), "run scripts/screenshot")


if __name__ == "__main__":
    network.set_up()
    main()
