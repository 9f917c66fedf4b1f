"""Usage: nomad.py run | declare

Lets consul-sync-conform test Nomad. `run` becomes a Nomad agent, and `declare` submits a job with the declared services.
"""

import json
import os
import socket
import sys
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "system"))
from agents import fetch, wait_for

DECLARED = Path(os.environ["CONSUL_SYNC_DECLARED"])
CONSUL = os.environ["CONSUL_HTTP_ADDR"]
# Each scenario's Nomad has a loopback address of its own, which stays the same over a restart.
HOST = "127.1.{}.{}".format(*divmod(int(CONSUL.split(":")[1]), 256))


def run() -> None:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("Nomad runs whatever job it is sent, so start it only in a private network namespace.")
    config = {
        "data_dir": str(DECLARED.with_name("data")),
        "bind_addr": HOST,
        "advertise": {"http": HOST, "rpc": HOST, "serf": HOST},
        "disable_update_check": True,
        "log_level": "WARN",
        "consul": {"address": CONSUL, "auto_advertise": False, "server_auto_join": False, "client_auto_join": False},
        "server": {"enabled": True, "bootstrap_expect": 1, "num_schedulers": 1},
        "plugin": {"raw_exec": {"config": {"enabled": True}}},
        "client": {
            "enabled": True,
            "network_interface": "lo",
            "cpu_total_compute": 1000,
            "options": {
                # This leaves out the probes of cloud providers.
                "fingerprint.allowlist": "arch,consul,cpu,host,memory,network,nomad,signal,storage,cgroup",
                "driver.allowlist": "raw_exec",
            },
        },
    }
    path = DECLARED.with_name("nomad.json")
    path.write_text(json.dumps(config))
    os.execvp("nomad", ["nomad", "agent", "-config", str(path)])


def job_service(service: dict[str, Any]) -> dict[str, Any]:
    second = 10**9
    checks = [
        {"Name": check["name"], "Type": "http", "Path": urlsplit(check["http"]).path, "Interval": second, "Timeout": 5 * second}
        for check in service["checks"]
    ]
    fields = {key.title(): service[key] for key in ("name", "address", "tags", "meta")}
    return fields | {"PortLabel": str(service["port"]), "Checks": checks}


def declare() -> None:
    task = {
        "Name": "idle",
        "Driver": "raw_exec",
        "Config": {"command": "/bin/sleep", "args": ["1d"]},
        "LogConfig": {"Disabled": True, "MaxFiles": 1, "MaxFileSizeMB": 1},
        "Resources": {"CPU": 10, "MemoryMB": 32},
    }
    group = {
        "Name": "shop",
        "Services": [job_service(service) for service in json.loads(DECLARED.read_text())["services"]],
        "Tasks": [task],
        "Update": {"MaxParallel": 0},
        "EphemeralDisk": {"SizeMB": 10},
        # This takes the place of Nomad's own constraint, which asks for Consul 1.8.
        "Constraints": [{"LTarget": "${attr.consul.version}", "Operand": "semver", "RTarget": ">= 1.7.0"}],
    }
    body = json.dumps({"Job": {"ID": "shop", "Datacenters": ["dc1"], "TaskGroups": [group]}}).encode()
    wait_for("Nomad to take the job", lambda: fetch(f"http://{HOST}:4646/v1/jobs", body, "PUT"))


if __name__ == "__main__":
    {"run": run, "declare": declare}[sys.argv[1]]()
