"""What a release is recorded beside, and today's program is then run beside: an agent, applications and containers."""

import contextlib
import http.server
import json
import os
import shutil
import subprocess
import threading
import urllib.error
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from agents import Agent, Lab, fetch, free_port, send, wait_for
from e2e.containers.fake_engine import FakeEngine
from one_server import App

from .cases import SERVICE_PORT, SIDECAR_PORT

HERE = Path(__file__).resolve().parent
NODE = "test-node"
SERVICE_TIMES = {"SERVICE_CHECK_INTERVAL": "1s", "SERVICE_CHECK_TIMEOUT": "30s"}


class Request(NamedTuple):
    method: str
    target: str
    body: bytes

    def is_write(self):
        """An update of a TTL check does not count."""
        return self.method != "GET" and not self.target.startswith("/v1/agent/check/update/")


class Proxy(http.server.ThreadingHTTPServer):
    """Forwards requests to the agent, and keeps them. It calls `after_put` before it answers a PUT."""

    def __init__(self, agent, after_put):
        super().__init__(("127.0.0.1", 0), _Forwarder)
        self.agent, self.after_put, self.requests = agent, after_put, []
        self.address = f"127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A daemon that is killed breaks its connections."""


class _Forwarder(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        request = Request(self.command, self.path, self.rfile.read(int(self.headers.get("Content-Length", 0))))
        try:
            reply = send(self.server.agent.url + request.target, request.body or None, request.method)
        except urllib.error.HTTPError as error:
            reply = error
        self.server.requests.append(request)
        if request.method == "PUT":
            self.server.after_put()
        with reply:
            self.send_response(reply.status)
            self.send_header("X-Consul-Index", reply.headers.get("X-Consul-Index", 1))
            self.end_headers()
            self.wfile.write(reply.read())

    do_PUT = do_DELETE = do_GET

    def log_message(self, *_):
        pass


def _start_engine(lab):
    """The default owner and the IDs are made from the engine's identity and the containers' names and ports."""
    engine = FakeEngine(lab, 44)
    engine.id = "the-recorded-engine"
    engine.run("plain")
    engine.run("checked", {"SERVICE_CHECK_HTTP": "/", "SERVICE_TAGS": "a,b", "SERVICE_TEAM": "shop", **SERVICE_TIMES})
    engine.run("healthy", {"SERVICE_NAME": "healthy"}, health="healthy")
    engine.run("from-variables", environment=["SERVICE_NAME=api", "SERVICE_ID=api-1", "SERVICE_REGION=north"])
    engine.run("with-a-role", {"SERVICE_ROLE_PRIMARY": "80/primary", "SERVICE_CHECK_TCP": "yes", **SERVICE_TIMES})
    for container in engine.containers.values():
        network = container["NetworkSettings"]
        network["Ports"]["80/tcp"][0]["HostPort"] = str(SERVICE_PORT)
        network["IPAddress"] = network["Networks"]["bridge"]["IPAddress"] = "127.0.0.2"
    return engine


class Stage:
    def __init__(self, cleanup: contextlib.ExitStack):
        self.lab = cleanup.enter_context(Lab("consul"))
        shutil.copytree(HERE / "inputs", self.lab.dir, dirs_exist_ok=True)
        for port in SERVICE_PORT, SIDECAR_PORT:
            app = App(port=port)
            app.statuses = dict.fromkeys(["/", "/?deep=1", "/?key=hidden", "/health", "/primary"], 200)
            cleanup.callback(app.close)
        self._engine = _start_engine(self.lab)
        cleanup.callback(self._engine.remove_all)
        self.agent = Agent(self.lab, NODE, {
            "server": True, "bootstrap": True, "performance": {"raft_multiplier": 1}, "enable_script_checks": True})
        self.agent.config["ports"].update(sidecar_min_port=SIDECAR_PORT, sidecar_max_port=SIDECAR_PORT)
        self.agent.start()
        wait_for("the node", lambda: self.agent.call(f"/v1/health/node/{NODE}"))

    def proxy(self, after_put=lambda: None):
        return Proxy(self.agent, after_put)

    def run(self, program, proxy, *arguments):
        """Runs a command to its end."""
        return subprocess.run(**self._call(program, proxy, arguments), capture_output=True, timeout=120, check=False)

    @contextlib.contextmanager
    def running(self, program, proxy, command, *arguments):
        """Starts a daemon, waits until it has synced, and kills it after the block, so that it removes nothing."""
        listen, log = f"127.0.0.1:{free_port()}", self.lab.dir / "daemon.log"

        def is_synced():
            assert daemon.poll() is None, log.read_text()
            services = json.loads(fetch(f"http://{listen}/status"))["services"]
            return services and all(each["state"] == "synced" and all(
                role["probe_succeeded"] == role["held"] for role in each["roles"]) for each in services)

        flags = ["--listen", listen, "--no-watch", "--resync-interval", "100ms"]
        with open(log, "w", encoding="utf-8") as output, subprocess.Popen(
                **self._call(program, proxy, [command, *flags, *arguments]), stderr=output) as daemon:
            try:
                wait_for("the services", is_synced)
                self._await_two_lists(proxy)
                wait_for("the services", is_synced)
                yield
            except TimeoutError as error:
                raise AssertionError(f"{error}\n{log.read_text()}") from None
            finally:
                daemon.kill()

    def external_nodes(self):
        return [node for node in self.agent.call("/v1/internal/ui/nodes") if node["Node"] != NODE]

    def clear(self):
        while services := self.agent.call("/v1/agent/services"):  # A sidecar goes with its parent.
            self.agent.call(f"/v1/agent/service/deregister/{quote(min(services))}", None, "PUT")
        for node in self.external_nodes():
            self.agent.call("/v1/catalog/deregister", {"Node": node["Node"]}, "PUT")
        for session in self.agent.call("/v1/session/list"):
            self.agent.call(f"/v1/session/destroy/{session['ID']}", None, "PUT")

    def _call(self, program, proxy, arguments):
        return {"args": [program, *(each.replace("//AGENT", f"//{proxy.address}") for each in arguments)],
                "cwd": self.lab.dir, "stdin": subprocess.DEVNULL, "text": True,
                "env": {"PATH": os.environ["PATH"], "CONSUL_HTTP_ADDR": proxy.address,
                        "DOCKER_HOST": self._engine.address}}

    @staticmethod
    def _await_two_lists(proxy):
        def lists():
            return sum(each.target.startswith(("/v1/agent/services", "/v1/internal/ui/nodes")) for each in proxy.requests)

        wanted = lists() + 2
        wait_for("two more lists", lambda: lists() >= wanted)
