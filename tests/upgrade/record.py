"""Usage: record.py PROGRAM

Records how PROGRAM, a release of consul-sync, behaves beside a real Consul agent, which must be on PATH. It writes
two files to recorded/VERSION/:

  stored.json   for each of STORED, the requests with which the release registered its services
  session.json  for each of SESSION, the release's exit status and output

The tests replay these files. Never record them with a later build of the same version.
"""

import contextlib
import http.server
import json
import os
import shlex
import socket
import subprocess
import sys
import threading
import urllib.error
import urllib.request
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "system"))
from agents import Agent, Lab, fetch, free_port, wait_for

# The inputs' checks probe these ports. They are part of each service's digest, so they cannot be chosen freely.
SERVICE_PORT, SIDECAR_PORT = 9871, 9872
JOB = f"shop.nomad --port http={SERVICE_PORT} --port connect-proxy-front={SIDECAR_PORT}"

# Name: the command, and the service that is then put in maintenance mode.
STORED = {
    "definitions": ("apply plain.hcl --owner edge", "worker"),
    # Hashed IDs depend on the file's absolute path, and this one is the same in every directory.
    "definitions with hashed IDs": ("run /proc/self/cwd/plain.hcl --owner edge --hash-ids", "worker"),
    "definitions with a lease": ("run plain.hcl --owner pod-1 --sidecar", "worker"),
    "sidecars": ("apply sidecars.hcl --owner mesh", "billing"),
    "sidecars with a lease": ("run sidecars.hcl --owner mesh --lease 1m", "billing"),
    "tag override": ("apply override.json --owner db", "db"),
    "tag override with a lease": ("run override.json --owner db --lease 1m", "db"),
    "script run by the agent": ("apply script.hcl --owner ops", "backup"),
    "script run by the agent, with a lease": ("run script.hcl --owner ops --lease 1m", "backup"),
    "script run by the daemon": ("run script.hcl --owner ops --enable-script-checks", "backup"),
    "job": (f"apply {JOB}", "shop-admin"),
    "job as a canary": (f"run {JOB} --canary --group front --alloc-index 2 --address 127.0.0.1", "shop-admin"),
    "job with a script": ("apply script.nomad", "reports"),
    "exec of a job": (f"exec {JOB} -- sleep 600", "shop-admin"),
    "exec of a job with a script": ("exec script.nomad --enable-script-checks -- sleep 600", "reports"),
    "exec of flags": (f"exec --name app --port {SERVICE_PORT} --tag a --meta k=v --check-http /health "
                      "--check-interval 1s --check-ttl 1h -- sleep 600", "app"),
}

# These run in order against one agent. Their checks are TTL checks, so that no result depends on timing.
PRINT_ENVIRONMENT = """sh -c 'env | grep -E "^(CONSUL_SYNC|NOMAD)_" | sort'"""
SESSION = [
    "render plain.hcl --owner edge",
    "render sidecars.hcl --owner mesh",
    f"render {JOB}",
    "node --json --address 192.0.2.7 --attr meta.rack=r1",
    "status override.json --owner db --json",
    "plan override.json --owner db --json",
    "plan override.json --owner db --json --detailed-exitcode",
    "apply override.json --owner db --json",
    "plan override.json --owner db --json --detailed-exitcode",
    "apply override.json --owner db --json --force",
    "plan override.json --owner other --json",
    "apply override.json --owner other --json",
    "maint enable db --reason upgrade --json",
    "status --json",
    "status --json --wait 0",
    "maint disable db --json",
    "maint enable missing --json",
    "purge --owner db --json",
    "purge --owner db --json --yes",
    "apply missing.hcl",
    "apply --no-such-flag",
    "no-such-command",
    f"exec --name app --check-ttl 1h -- {PRINT_ENVIRONMENT}",
    f"exec script.nomad -- {PRINT_ENVIRONMENT}",
    "exec --name app -- sh -c 'exit 7'",
    "exec --name app -- sh -c 'kill -KILL $$'",
    "exec --name app -- ./plain.hcl",
    "exec --name app -- ./missing",
]


def start_recording_proxy(agent, writes):
    """Forwards requests to the agent, and appends each write but a TTL update to `writes`. Returns its address."""

    class Forward(http.server.BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            try:
                reply = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                    urllib.request.Request(agent.url + self.path, body or None, method=self.command))
            except urllib.error.HTTPError as error:
                reply = error
            if self.command == "PUT" and "/check/update/" not in self.path:
                writes.append({"target": self.path, "body": json.loads(body or "null")})
            with contextlib.suppress(ConnectionError):  # The daemon may have been killed meanwhile.
                self.send_response(reply.status)
                self.end_headers()
                self.wfile.write(reply.read())

        do_GET = do_PUT = forward

        def log_message(self, *_):
            pass

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Forward)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"127.0.0.1:{server.server_port}"


class Release:
    def __init__(self, program, agent):
        self.program, self.agent, self.writes = program, agent, []
        self.place = {"cwd": HERE / "inputs", "stdin": subprocess.DEVNULL,
                      "env": {"PATH": os.environ["PATH"], "CONSUL_HTTP_ADDR": start_recording_proxy(agent, self.writes)}}

    def run(self, *arguments, check=True):
        return subprocess.run([self.program, *arguments], capture_output=True, text=True, check=check, **self.place)

    def run_daemon_until_synced(self, command, *arguments):
        listen = f"127.0.0.1:{free_port()}"
        daemon = subprocess.Popen([self.program, command, "--listen", listen, "--no-watch", *arguments], **self.place)
        try:
            states = lambda: {service["state"] for service in json.loads(fetch(f"http://{listen}/status"))["services"]}
            wait_for("the services", lambda: states() == {"synced"})
        finally:
            daemon.kill()
            daemon.wait()

    def store(self, line, in_maintenance):
        arguments = shlex.split(line)
        self.writes.clear()
        (self.run if arguments[0] == "apply" else self.run_daemon_until_synced)(*arguments)
        self.run("maint", "enable", in_maintenance, "--reason", "upgrade")
        stored = {"arguments": arguments, "writes": list(self.writes)}
        for service in self.agent.call("/v1/agent/services"):
            self.run("purge", "--yes", "--id", service)
        return stored

    def step(self, line):
        arguments = shlex.split(line)
        done = self.run(*arguments, check=False)
        output = json.loads(done.stdout) if done.stdout.startswith("{") else done.stdout.splitlines()
        if arguments[0] == "node":
            output["facts"] = [fact for fact in output["facts"] if fact["source"] != "host"]
        return {"arguments": arguments, "status": done.returncode, "output": output}


def main(program):
    with Lab("consul") as lab, socket.create_server(("127.0.0.1", SERVICE_PORT)), \
            socket.create_server(("127.0.0.1", SIDECAR_PORT)):
        agent = Agent(lab, "test-node", {
            "server": True, "bootstrap": True, "performance": {"raft_multiplier": 1}, "enable_script_checks": True})
        agent.config["ports"].update(sidecar_min_port=SIDECAR_PORT, sidecar_max_port=SIDECAR_PORT)
        agent.start()
        wait_for("the node", lambda: agent.call("/v1/health/node/test-node"))
        release = Release(program, agent)
        folder = HERE / "recorded" / release.run("--version").stdout.split()[-1]
        folder.mkdir(parents=True, exist_ok=True)
        for name, recording in (("stored", {name: release.store(*case) for name, case in STORED.items()}),
                                ("session", [release.step(line) for line in SESSION])):
            (folder / f"{name}.json").write_text(json.dumps(recording, indent=1, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()) if len(sys.argv) == 2 else __doc__)
