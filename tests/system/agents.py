"""Starts and stops real programs, for the system tests, the chaos test and the benchmark."""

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

_reservations = []


def free_port():
    """Reserves a port, on every address, until this program ends.

    A server that sets SO_REUSEADDR can listen on it. The kernel does not hand it to anyone who asks for a free
    port, so it is still there for a server that is killed and started again.
    """
    reservation = socket.socket()
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    reservation.bind(("", 0))
    _reservations.append(reservation)
    return reservation.getsockname()[1]


def skip(reason):
    """Ends the program with the status that Meson takes for a skipped test."""
    print(f"skipped: {reason}")
    sys.exit(77)


def send(url, body=None, method=None, headers=None, tls=None):
    """Returns the open reply. Raises OSError if the request fails or the status is not 2xx."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls))
    return opener.open(urllib.request.Request(url, body, headers or {}, method=method), timeout=10)


def fetch(*args, **options):
    """Like `send`, but returns the body of the reply."""
    with send(*args, **options) as reply:
        return reply.read().decode()


def wait_for(what, condition, seconds=60):
    """Calls `condition` until it returns a true value, and returns that. An OSError counts as false."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with contextlib.suppress(OSError):
            if value := condition():
                return value
        time.sleep(0.1)
    raise TimeoutError(f"gave up after {seconds} s of waiting for {what}")


class Lab:
    """A temporary folder and the processes that run in it.

    Leaving the `with` block kills the processes and deletes the folder. After an exception the folder is kept,
    so that its logs can be read.
    """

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

    def start(self, name, *args, output=None):
        """Starts a command. It writes to the descriptor `output`, or by default to the file NAME.log."""
        environment = {key: value for key, value in os.environ.items() if not key.startswith("CONSUL_")}
        with open(self.dir / f"{name}.log", "a") as log:
            process = subprocess.Popen([str(arg) for arg in args], cwd=self.dir, env=environment,
                                       stdin=subprocess.DEVNULL, stdout=output or log, stderr=output or log)
        self._processes.append(process)
        return process

    def write(self, name, text):
        """Replaces the file by a rename, so that no reader sees it half written."""
        path = self.dir / name
        path.parent.mkdir(exist_ok=True)
        path.with_suffix(".new").write_text(text)
        path.with_suffix(".new").replace(path)
        return path


class Agent:
    """A Consul agent. If `tls` is given, the agent serves only HTTPS, and `call` uses that ssl.SSLContext.

    The agent advertises `address`, and serves its API there as well as on loopback.
    """

    def __init__(self, lab, name, config, tls=None, token="", flags=(), address="127.0.0.1"):
        self.lab, self.name, self._tls, self._token, self._flags = lab, name, tls, token, flags
        self._api_port, gossip_port = free_port(), free_port()
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._api_port}"
        self.public_url = self.url.replace("127.0.0.1", address)
        self.gossip_address = f"{address}:{gossip_port}"
        self.data_dir = lab.dir / f"{name}-data"
        self.config = {
            "node_name": name,
            "data_dir": str(self.data_dir),
            "bind_addr": address,
            "client_addr": " ".join(sorted({"127.0.0.1", address})),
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
            # Consul 1.7 has a race that sometimes makes it panic at startup. It is then started again.
            if not self.process or self.process.poll() is not None:
                self.process = self.lab.start(self.name, "consul", "agent", "-config-file", config, *self._flags)
            with socket.create_connection(("127.0.0.1", self._api_port)):
                return True

        wait_for(f"{self.name} to start", is_up)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def open(self, path, body=None, method=None, from_afar=False):
        data = None if body is None else json.dumps(body).encode()
        return send((self.public_url if from_afar else self.url) + path, data, method, {"X-Consul-Token": self._token}, self._tls)

    def call(self, path, body=None, method=None):
        with self.open(path, body, method) as reply:
            return json.loads(reply.read() or "null")
