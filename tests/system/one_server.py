"""A base for tests that run the built program against one real Consul server."""

import http.server
import json
import os
import subprocess
import sys
import threading
import unittest
import uuid
from pathlib import Path
from shutil import which

import network
from agents import Agent, Lab, fetch, free_port, skip, wait_for


class App(http.server.ThreadingHTTPServer):
    """Answers each path with the status in `statuses`, by default 503. A status of None never answers.

    The body of each reply is `name`.
    """

    def __init__(self, tls=None, port=0, host="127.0.0.1", name=""):
        super().__init__((host, port), _AppHandler)
        self.name = name
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.statuses, self.requests, self.closing = {}, [], threading.Event()
        self._scheme, self.last_request = "https" if tls else "http", {}
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()

    def url(self, path):
        return f"{self._scheme}://127.0.0.1:{self.server_port}{path}"

    def await_probes(self, path, count):
        """Returns when `count` further requests for the path have come."""
        wanted = self.requests.count(path) + count
        wait_for(f"probes of {path}", lambda: self.requests.count(path) >= wanted)

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A prober that gives up resets its connection."""


def healthy_app(name):
    """Returns an application that a client on another host can reach, and that answers `/` with its name."""
    assert network.is_isolated(), "this listens on every address, so call network.set_up() first"
    app = App(host="0.0.0.0", name=name)
    app.statuses["/"] = 200
    return app


class _AppHandler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        status = self.server.statuses.get(self.path, 503)
        self.server.last_request[self.path] = self.command, self.headers
        self.server.requests.append(self.path)
        if status is None:
            self.server.closing.wait()
            return
        self.send_response(status)
        self.send_header("Location", "/moved")
        self.send_header("Content-Length", len(self.server.name))
        self.end_headers()
        self.wfile.write(self.server.name.encode())

    do_HEAD = do_OPTIONS = do_GET

    def log_message(self, *_):
        pass


class Scene(unittest.TestCase):
    """The tests of one class share the server, which has ACLs."""

    program = None
    address = "127.0.0.1"  # The server advertises this.

    @classmethod
    def setUpClass(cls):
        cls.lab = cls.enterClassContext(Lab("consul"))
        cls.token = str(uuid.uuid4())
        cls.consul = Agent(cls.lab, "server", token=cls.token, flags=["-dev"], address=cls.address, config={
            "primary_datacenter": "dc1", "log_level": "warn",
            "acl": {"enabled": True, "default_policy": "deny", "tokens": {"master": cls.token, "agent": cls.token}}})
        cls.consul.start()
        wait_for("the node", lambda: cls.consul.call("/v1/health/node/server"))
        cls.lab.write("token", cls.token)

    def setUp(self):
        self.app = App()
        self.addCleanup(self.app.close)
        self.owner = self._testMethodName

    def command(self, subcommand, *arguments, token="token"):
        return [self.program, subcommand, "--owner", self.owner, "--http-addr", self.consul.url, "--token-file", token,
                *map(str, arguments)]

    def sync(self, *arguments, status=0, **options):
        """Runs the program to its end."""
        environment = {key: value for key, value in os.environ.items() if not key.startswith("CONSUL_")}
        done = subprocess.run(self.command(*arguments, **options), cwd=self.lab.dir, env=environment, text=True,
                              capture_output=True, timeout=120, check=False)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def start(self, subcommand, *arguments, **options):
        """Starts a daemon. The process has the further attributes `log` and `page`, which are functions."""
        port = free_port()
        process = self.lab.start(f"sync-{port}", *self.command(subcommand, "--listen", f"127.0.0.1:{port}", *arguments,
                                                               **options))
        process.log = (self.lab.dir / f"sync-{port}.log").read_text
        process.page = lambda path: fetch(f"http://127.0.0.1:{port}{path}")
        self.addCleanup(lambda: self.assertNotIn("Sanitizer", process.log()))
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def stop(self, process):
        process.terminate()
        self.assertEqual(process.wait(60), 0, process.log())

    def declare(self, *services, name="services.json"):
        return self.lab.write(name, json.dumps({"services": services}))

    def make_token(self, rules):
        """Returns the name of a file that holds a token with these rules."""
        name = str(uuid.uuid4())
        self.consul.call("/v1/acl/policy", {"Name": name, "Rules": rules}, "PUT")
        return self.lab.write(name, self.consul.call("/v1/acl/token", {"Policies": [{"Name": name}]}, "PUT")["SecretID"])


def main():
    """Takes the program's path as the first argument, and then the names of tests."""
    if not which("consul"):
        skip("there is no consul on PATH")
    Scene.program = Path(sys.argv.pop(1)).absolute()
    unittest.main()
