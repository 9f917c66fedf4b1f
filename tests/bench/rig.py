"""The programs that the benchmark runs, and what it gives them to read."""

import contextlib
import http.client
import json
import os
import subprocess
import time
from pathlib import Path

from agents import CONSUL_SYNC, Agent, fetch, free_port, wait_for
from proxy import CountingProxy, connect, read_message

PORT = free_port()  # Every service's port. Nothing listens there, and the checks are too slow to notice.

JOB = """job "{name}" {{
  # Without these two, Nomad would poll Consul for as long as the checks are not passing.
  update {{
    max_parallel = 0
  }}
  migrate {{
    health_check     = "task_states"
    min_healthy_time = "1ms"
  }}
  group "g" {{
    network {{
      port "http" {{}}
    }}
{services}
    task "t" {{
      driver = "raw_exec"
      config {{
        command = "/bin/sleep"
        args    = ["3600"]
      }}
      resources {{
        cpu    = 1
        memory = 10
      }}
    }}
  }}
}}
"""
SERVICE = """    service {{
      name = "{name}-{index}"
      port = "http"
      tags = ["urlprefix-/{name}/{index}", "{tag}"]
      check {{
        type     = "tcp"
        interval = "9000h"
        timeout  = "2s"
      }}
    }}
"""


def job_file(count, name="bench", tag=lambda index: "v0"):
    return JOB.format(name=name, services="".join(SERVICE.format(name=name, index=index, tag=tag(index)) for index in range(count)))


def definition_file(count):
    return json.dumps({"services": [
        {"name": f"bench-{index}", "address": "127.0.0.1", "port": PORT, "tags": [f"urlprefix-/bench/{index}", "v0"],
         "check": {"tcp": f"127.0.0.1:{PORT}", "interval": "9000h", "timeout": "2s"}} for index in range(count)]})


def ours(command, source, *flags):
    return [CONSUL_SYNC, command, source, "--owner", "bench", "--address", "127.0.0.1", "--port", f"http={PORT}", *flags]


def clean_environment():
    return {name: value for name, value in os.environ.items() if not name.startswith(("CONSUL_", "NOMAD_"))}


def run_quietly(command):
    """Returns what it wrote to its standard error."""
    run = subprocess.run(list(map(str, command)), env=clean_environment(), text=True, stdout=subprocess.DEVNULL,
                         stderr=subprocess.PIPE, check=False)
    if run.returncode:
        raise RuntimeError(run.stderr)
    return run.stderr


def timed(command):
    """Seconds for a whole process."""
    start = time.monotonic()
    run_quietly(command)
    return time.monotonic() - start


def peak_mebibytes(command):
    """Through GNU time, since as our own child it would inherit this program's peak."""
    return int(run_quietly(["time", "--format=%M", *command]).split()[-1]) / 1024


def resident_mebibytes(process):
    return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 2**20


def cpu_seconds(process):
    return time.clock_gettime((~process.pid << 3) | 2)  # Linux's ID for the CPU clock of a whole process.


class Consul(Agent):
    """An in-memory agent. Leaving the `with` block ends it."""

    def __init__(self, lab):
        super().__init__(lab, "bench", {"log_level": "warn", "limits": {"http_max_conns_per_client": 5000}})
        del self.config["data_dir"]
        self.port = self.config["ports"]["http"]
        self.address = f"127.0.0.1:{self.port}"

    def __enter__(self):
        self.start()
        wait_for("the node", lambda: self.call("/v1/catalog/node/bench"))
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        config = self.lab.write("consul.json", json.dumps(self.config))
        self.process = self.lab.start("consul", "consul", "agent", "-dev", "-config-file", config)

    def ask(self, method, target, body=None):
        """The status and body, on a connection of its own that costs less to make than `call`'s."""
        with contextlib.closing(http.client.HTTPConnection(self.address)) as connection:
            connection.request(method, target, body)
            reply = connection.getresponse()
            return reply.status, reply.read().decode()

    def id_of(self, name):
        return self.call(f"/v1/catalog/service/{name}")[0]["ServiceID"]

    def await_count(self, count):
        wait_for(f"{count} services", lambda: len(self.call("/v1/catalog/services")) == count + 1, 180)

    def moment_it_has(self, service, text=""):
        """When the agent first shows the service with this text, to about 2 ms."""
        deadline = time.monotonic() + 90
        while time.monotonic() < deadline:
            status, body = self.ask("GET", f"/v1/agent/service/{service}")
            if status == 200 and text in body:
                return time.monotonic()
            time.sleep(0.002)
        raise TimeoutError(service)


def send_raw(port, requests):
    """The floor: seconds for these (method, target, body) on one connection, with nothing else to do."""
    messages = [f"{method} {target} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
                for method, target, body in requests]
    start = time.monotonic()
    with connect(port) as connection, connection.makefile("rb") as replies:
        for message in messages:
            connection.sendall(message)
            if not read_message(replies)[0].startswith(b"HTTP/1.1 200"):
                raise RuntimeError(f"the agent refused {message}")
    return time.monotonic() - start


class Sidecar:
    """`consul-sync run` on a folder of jobs, which reaches the agent directly or through a proxy."""

    name = "ours"

    def __init__(self, lab, consul, counted=False):
        self.lab, self.folder, self.process = lab, f"jobs-{free_port()}", None
        self.proxy = CountingProxy(consul.port) if counted else None
        self._address = (self.proxy or consul).address

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def prepare(self, name, job):
        """Writes the job outside the folder. Returns what submits it, which is a rename."""
        draft = self.lab.write(f"drafts/{name}.hcl", job)
        return lambda: draft.replace(self.lab.dir / self.folder / draft.name)

    def start(self, jobs):
        for name, job in jobs.items():
            self.lab.write(f"{self.folder}/{name}.hcl", job)
        self.process = self.lab.start("sidecar", *ours("run", self.folder, "--http-addr", self._address))


class Nomad:
    """A development agent that looks at nothing beyond this machine. It always goes through a proxy."""

    name = "nomad"

    def __init__(self, lab, consul, **_):
        identity = consul.call("/v1/agent/self")
        identity["Config"]["Version"] = "1.21.0"
        self.proxy = CountingProxy(consul.port, identity)
        ports = {name: free_port() for name in ("http", "rpc", "serf")}
        self.url = f"http://127.0.0.1:{ports['http']}"
        config = lab.write("nomad.json", json.dumps({
            "bind_addr": "127.0.0.1", "ports": ports, "disable_update_check": True, "log_level": "WARN",
            "consul": {"address": self.proxy.address, "auto_advertise": False, "server_auto_join": False, "client_auto_join": False},
            # Without the first list, Nomad probes the clouds' metadata addresses.
            "client": {"network_interface": "lo", "cpu_total_compute": 1000000, "memory_total_mb": 1000000, "options": {
                "fingerprint.allowlist": "arch,consul,cpu,host,memory,network,nomad,signal,storage,cgroup",
                "driver.allowlist": "raw_exec"}}}))
        self.process = lab.start("nomad", "nomad", "agent", "-dev", "-config", config)

    def __enter__(self):
        wait_for("Nomad", lambda: '"Status":"ready"' in fetch(self.url + "/v1/nodes"))
        return self

    def __exit__(self, *_):
        self.process.terminate()  # It stops its tasks on the way out.
        self.process.wait()

    def prepare(self, _name, job):
        parsed = fetch(self.url + "/v1/jobs/parse", json.dumps({"JobHCL": job}).encode())
        return lambda: fetch(self.url + "/v1/jobs", f'{{"Job":{parsed}}}'.encode())

    def start(self, jobs):
        for name, job in jobs.items():
            self.prepare(name, job)()
