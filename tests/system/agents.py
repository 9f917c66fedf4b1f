"""Starts real programs on loopback for the system tests, and ends them again."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

CONSUL_SYNC = Path(__file__).resolve().parents[2] / "build" / "consul-sync"

_ports_given = set()


def free_port():
    while True:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        if port not in _ports_given:
            _ports_given.add(port)
            return port


def fetch(url, body=None, method=None, headers=None, tls=None):
    """The reply's body. Any failure, or a status that is not 2xx, is an OSError."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls))
    with opener.open(urllib.request.Request(url, body, headers or {}, method=method), timeout=10) as reply:
        return reply.read().decode()


def wait_for(what, condition, seconds=60):
    """The first true value of `condition`, which may fail with an OSError until then."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with contextlib.suppress(OSError):
            if value := condition():
                return value
        time.sleep(0.1)
    raise TimeoutError(f"gave up after {seconds} s of waiting for {what}")


class Lab:
    """A folder, and the processes that run in it. After a failure the folder stays, for its logs."""

    def __init__(self, *programs):
        for program in programs:
            if not shutil.which(program):
                sys.exit(f"{program} is needed, and was not found")
        self.dir = Path(tempfile.mkdtemp(prefix="consul-sync-"))
        self._processes = []

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        for process in reversed(self._processes):
            process.kill()
            process.wait()
        if failure:
            print(f"the logs are in {self.dir}", file=sys.stderr)
        else:
            shutil.rmtree(self.dir)

    def start(self, name, *args):
        environment = {key: value for key, value in os.environ.items() if not key.startswith("CONSUL_")}
        with open(self.dir / f"{name}.log", "a") as log:
            process = subprocess.Popen([str(arg) for arg in args], cwd=self.dir, env=environment,
                                       stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        self._processes.append(process)
        return process

    def write(self, name, text):
        """Replaces the file in one step."""
        path = self.dir / name
        path.parent.mkdir(exist_ok=True)
        path.with_suffix(".new").write_text(text)
        path.with_suffix(".new").replace(path)
        return path


class Agent:
    """A Consul agent. With `tls`, an ssl.SSLContext for talking to it, it serves HTTPS alone."""

    def __init__(self, lab, name, config, tls=None, token=""):
        self.lab, self.name, self._tls, self._token = lab, name, tls, token
        self._api_port, gossip_port = free_port(), free_port()
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._api_port}"
        self.gossip_address = f"127.0.0.1:{gossip_port}"
        self.data_dir = lab.dir / f"{name}-data"
        self.config = {
            "node_name": name,
            "data_dir": str(self.data_dir),
            "bind_addr": "127.0.0.1",
            "client_addr": "127.0.0.1",
            "disable_update_check": True,
            "ports": {"http": -1, "https" if tls else "http": self._api_port, "serf_lan": gossip_port,
                      "server": free_port(), "serf_wan": -1, "dns": -1, "grpc": -1},
            **config,
        }
        self.process = None

    def start(self):
        config = self.lab.write(f"{self.name}.json", json.dumps(self.config))
        self.process = None

        def is_up():
            # Consul 1.7 now and then panics as it starts, in a race of its own.
            if not self.process or self.process.poll() is not None:
                self.process = self.lab.start(self.name, "consul", "agent", "-config-file", config)
            with socket.create_connection(("127.0.0.1", self._api_port)):
                return True

        wait_for(f"{self.name} to start", is_up)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def call(self, path, body=None, method=None):
        data = None if body is None else json.dumps(body).encode()
        return json.loads(fetch(self.url + path, data, method, {"X-Consul-Token": self._token}, self._tls) or "null")
