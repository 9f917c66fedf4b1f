"""Usage: python3 -m operations.readme_test PROGRAM [TEST...]

Runs the README's examples on a real Consul. The example of containers is among the Docker tests.
"""

import re
import subprocess

from agents import free_port, wait_for
from one_server import Scene, main
from pages import CHECKOUT, blocks_in, command_in

from . import screenshot


class ReadmeTest(Scene):
    def example(self, heading, language):
        """Each port is replaced by a free one, and the external host by this one."""
        text = blocks_in("README.md", language, heading)[0].replace("orders.db.example.org", "127.0.0.1")
        return re.sub(r"\b(8081|18500)\b", str(self.spare_port), re.sub(r"\b(8080|8008|5432)\b", str(self.app.server_port), text))

    def setUp(self):
        super().setUp()
        self.spare_port = free_port()
        self.shell = ["env", f"PATH={self.program.parent}:/usr/bin:/bin", f"CONSUL_HTTP_ADDR={self.consul.url}",
                      "CONSUL_HTTP_TOKEN_FILE=token", "no_proxy=*", "bash", "-ec"]

    def run_to_end(self, script):
        done = subprocess.run([*self.shell, script], cwd=self.lab.dir, text=True, capture_output=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def follow(self, heading, file=None):
        """Saves the section's file and runs its commands. The last command keeps running, and is returned."""
        if file:
            self.lab.write(file, self.example(heading, "hcl"))
        *first, last = self.example(heading, "sh").splitlines()
        self.run_to_end("\n".join(first))
        process = self.lab.start(self.owner, *self.shell, f"exec {last}")
        self.addCleanup(process.wait)
        self.addCleanup(process.terminate)
        return process

    def purge(self, heading, name):
        """Runs the section's command for cleaning up, and waits until the service is gone."""
        self.run_to_end(command_in("README.md", "consul-sync purge", heading))
        wait_for(f"{name} to be removed", lambda: not self.consul.call(f"/v1/catalog/service/{name}"))

    def passing(self, name, query=""):
        return self.consul.call(f"/v1/health/service/{name}?passing{query}")

    def test_files(self):
        self.app.statuses["/"] = 200
        daemon = self.follow("Files", "services.d/web.hcl")
        wait_for("web", lambda: self.passing("web"))
        daemon.terminate()
        self.assertEqual(daemon.wait(), 0)
        self.assertIn("web", self.run_to_end("consul-sync status"))
        self.purge("Files", "web")
        self.assertNotIn("web", self.consul.call("/v1/agent/services"))

    def test_a_command(self):
        daemon = self.follow("A command")
        wait_for("site", lambda: self.passing("site"))
        daemon.terminate()
        daemon.wait()
        self.assertEqual(self.passing("site"), [])

    def test_roles(self):
        daemon = self.follow("Roles", "pg.hcl")
        wait_for("pg", lambda: self.passing("pg"))
        self.assertEqual(self.passing("pg", "&tag=primary"), [])
        self.app.statuses["/primary"] = 200
        wait_for("the role", lambda: self.passing("pg", "&tag=primary"))
        daemon.terminate()
        daemon.wait()
        self.purge("Roles", "pg")

    def test_external_services(self):
        daemon = self.follow("External services", "orders-db.hcl")
        self.assertEqual(wait_for("orders-db", lambda: self.passing("orders-db"))[0]["Node"]["Node"], "rds-orders")
        self.assertIn("orders-db", self.run_to_end("consul-sync status --catalog"))
        daemon.terminate()
        daemon.wait()
        self.purge("External services", "orders-db")

    def test_the_test_harness(self):
        self.assertIn("no reply\n", self.run_to_end(self.example("The test harness", "sh")))

    def test_the_picture_shows_what_the_program_prints(self):
        self.assertEqual(screenshot.as_svg(screenshot.record_session(self.program)),
                         (CHECKOUT / "docs/screenshot.svg").read_text(), "run scripts/screenshot")


if __name__ == "__main__":
    main()
