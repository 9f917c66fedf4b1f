"""Tests on a real Podman. It does not say which signal it sends, so the tests of stop signals are Docker's alone."""

import subprocess

from agents import fetch
from engines import IMAGE, SERVE, WAIT, Podman

from .any_engine import AnyEngine
from .scene import Scene, main


class PodmanTest(AnyEngine, Scene):
    def probe_health(self, name):
        """Podman leaves the timing of a HEALTHCHECK to systemd."""
        self.lab.start("podman", *self.engine.client(), "healthcheck", "run", name).wait()

    def podman(self, *arguments):
        done = subprocess.run([*self.engine.client(), *arguments], text=True, capture_output=True, timeout=120, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)

    def create_pod(self, *flags):
        self.podman("pod", "create", "--name=shop", f"--infra-image={IMAGE}", "--infra-command=/bin/sleep 3600", *flags)
        self.addCleanup(self.podman, "pod", "rm", "--force", "--time=0", "shop")

    def run_member(self, name, *labels, before=""):
        self.podman("run", "--detach", "--pod=shop", f"--name={name}", *(f"--label={label}" for label in labels),
                    IMAGE, "/bin/sh", "-c", f"trap exit TERM; {before}{WAIT}")

    def test_the_members_of_a_pod_get_only_the_ports_that_they_ask_for(self):
        self.create_pod("--publish=18080:80", "--publish=19100:9100")
        self.run_member("logs")
        self.run_member("app", "SERVICE_NAME=app", "SERVICE_PORT=80", before=SERVE)
        self.run_member("exporter", "SERVICE_9100_NAME=metrics", "SERVICE_TAGS=scrape")
        self.start("run", *self._addresses())
        self.await_names("app", "metrics")
        self.assertEqual((self.service("app")["Port"], self.service("metrics")["Port"]), (18080, 19100))
        self.assertEqual(self.eventually("an answer", lambda: fetch("http://127.0.0.1:18080/")).strip(), "shop")
        self.engine.tell("exporter", "kill")
        self.await_names("app", seconds=10)
        self.podman("pod", "stop", "--time=0", "shop")
        self.await_names(seconds=10)
        self.podman("pod", "start", "shop")
        self.await_names("app", "metrics")

    def test_a_member_of_a_pod_can_be_registered_at_the_pods_address(self):
        self.create_pod()
        self.run_member("app", "SERVICE_NAME=app", "SERVICE_PORT=80", before=SERVE)
        self.assertEqual(self.command("apply", "--internal").returncode, 0)
        self.assertEqual(fetch("http://{Address}:{Port}/".format(**self.service("app"))).strip(), "shop")


if __name__ == "__main__":
    main(Podman)
