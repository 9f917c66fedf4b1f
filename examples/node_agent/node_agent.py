#!/usr/bin/env python3
"""Usage: node_agent.py JOB ADDRESS STATE_FOLDER

Does what main.cpp does, through `consul-sync serve`, for a job with one group.
"""

import contextlib, fcntl, json, os, queue, signal, subprocess, sys, threading, time
from pathlib import Path
from typing import Any

job, address, state = Path(sys.argv[1]).read_text(), sys.argv[2], Path(sys.argv[3])
serve = subprocess.Popen(["consul-sync", "serve", "--owner", "example-node-agent", "--address", address, "--lease", "30s"],
                         stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, start_new_session=True)
replies, events = queue.SimpleQueue(), queue.SimpleQueue()

def read_messages() -> None:
    for message in map(json.loads, serve.stdout):
        replies.put(message) if "id" in message else events.put(message["params"])
    os._exit(1)  # consul-sync has ended. The tasks go on, and the next run takes them over.

def call(method: str, **params: Any) -> Any:
    print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=serve.stdin, flush=True)
    if "error" in (reply := replies.get()):
        raise RuntimeError(reply["error"]["message"])
    return reply["result"]

def is_running(task: dict) -> bool:
    """A task inherits a lock on its file, so this also knows the tasks of an earlier run."""
    with open(state / f"{task['name']}.pid", "a") as file, contextlib.suppress(BlockingIOError):
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        return False
    return True

def start(task: dict) -> None:
    with open(state / f"{task['name']}.pid", "w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        print(subprocess.Popen(task["command"], env=os.environ | task["environment"], cwd=state, start_new_session=True,
                               pass_fds=[file.fileno()]).pid, file=file)
    call("restarted", workload="alloc-1", task=task["name"])

def stop(task: dict) -> None:
    for number in task["kill_signal"], signal.SIGKILL:
        if is_running(task):
            os.killpg(int((state / f"{task['name']}.pid").read_text()), number)
        deadline = time.monotonic() + task["kill_timeout_seconds"]
        while is_running(task) and time.monotonic() < deadline:
            time.sleep(0.05)

stop_signals = []
for stop_signal in signal.SIGTERM, signal.SIGINT:
    signal.signal(stop_signal, lambda number, _: stop_signals.append(number))
threading.Thread(target=read_messages, daemon=True).start()
state.mkdir(parents=True, exist_ok=True)
ports = state / "ports.json"  # Tasks that still run listen on the ports that they were given.
placed = call("set", job=job, allocation={"id": "alloc-1", "ports": json.loads(ports.read_text()) if ports.exists() else {}})
ports.write_text(json.dumps(placed["ports"]))
call("restored")
tasks = [task for task in placed["tasks"] if task["keeps_running"]]

while not stop_signals:
    for task in tasks:
        if not is_running(task):
            start(task)
    with contextlib.suppress(queue.Empty):
        event = events.get(timeout=0.5)
        for task in tasks:
            if event["kind"] == "restart_requested" and event["task"] in ("", task["name"]):
                stop(task)

try:
    call("drain", workload="alloc-1", timeout="30s")
finally:
    time.sleep(max(task["shutdown_delay_seconds"] for task in tasks))
    for task in tasks:
        stop(task)
