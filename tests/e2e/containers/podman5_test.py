"""Runs the tests of Podman on release 5. `find_engines` in scripts/common.sh says where that is installed."""

import os

from agents import skip
from engines import EngineUnavailable, Podman

from .podman_test import PodmanTest
from .scene import main


class Podman5Test(PodmanTest):
    def test_the_release_is_5(self):
        self.assertIn(b'"Version":"5.', self.engine.call("GET", "/version"))


del PodmanTest

if __name__ == "__main__":
    if not (prefix := os.environ.get("CONSUL_SYNC_PODMAN_5")):
        skip(EngineUnavailable("CONSUL_SYNC_PODMAN_5 does not give the prefix of Podman 5"))
    os.environ["PATH"] = f"{prefix}/bin:{os.environ['PATH']}"
    main(Podman)
