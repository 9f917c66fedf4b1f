"""Tests on a real Podman. It does not say which signal it sends, so the tests of stop signals are Docker's alone."""

from engines import Podman

from .any_engine import AnyEngine
from .scene import Scene, main


class PodmanTest(AnyEngine, Scene):
    def probe_health(self, name):
        """Podman leaves the timing of a HEALTHCHECK to systemd."""
        self.lab.start("podman", *self.engine.client(), "healthcheck", "run", name).wait()


if __name__ == "__main__":
    main(Podman)
