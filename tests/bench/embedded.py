"""`consul-sync serve` under a parent process. The measurement yields (work, column, figure)."""

import json
import subprocess
import time
from statistics import median

from agents import CONSUL_SYNC
from one_shot import duration
from rig import PORT, Consul, clean_environment, send_raw
from running import SETTLE


def service(name):
    return {"Name": name, "Address": "127.0.0.1", "Port": PORT, "Tags": [f"urlprefix-/{name}"],
            "Check": {"TCP": f"127.0.0.1:{PORT}", "Interval": "9000h", "Timeout": "2s"}}


def set_line(name):
    return json.dumps({"jsonrpc": "2.0", "method": "set", "params": {"workload": name, "services": [service(name)]}}) + "\n"


def time_to_register(serve, name):
    """Seconds from the line to the event that follows the agent's reply."""
    line, start = set_line(name), time.monotonic()
    serve.stdin.write(line)
    serve.stdin.flush()
    for event in (json.loads(message)["params"] for message in serve.stdout):
        if event["kind"] == "failed":
            break
        if (event["kind"], event["workload"]) == ("registered", name):
            return time.monotonic() - start
    raise RuntimeError(f"{name} was not registered")


def serve_set(lab, _with_nomad, count=1000, turns=15):
    work = f"One `set` through `serve` among {count:,}, until the agent has it"
    with Consul(lab) as consul, subprocess.Popen(
            [CONSUL_SYNC, "serve", "--owner", "bench", "--http-addr", consul.address], env=clean_environment(), text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as serve:
        for index in range(count):
            time_to_register(serve, f"bench-{index}")
        consul.await_count(count)
        ours, floor = [], []
        for turn in range(turns):
            time.sleep(SETTLE)
            ours.append(time_to_register(serve, f"ours-{turn}"))
            time.sleep(SETTLE)
            floor.append(send_raw(consul.port, [("PUT", "/v1/agent/service/register", json.dumps(service(f"raw-{turn}")))]))
    yield work, "ours", f"{duration(median(ours))} ({median(ours) / median(floor):.2f}x the floor)"
    yield work, "floor", duration(median(floor))
