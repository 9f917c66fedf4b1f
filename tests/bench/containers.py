"""`consul-sync run --docker` on a real Docker Engine. Each measurement yields (work, column, figure)."""

import concurrent.futures
import contextlib
import http.client
import json
import subprocess
import sys
import time
from statistics import median
from urllib.parse import quote

from agents import CONSUL_SYNC, Lab
from engines import Docker, EngineUnavailable, isolate
from one_shot import duration
from rig import Consul, cpu_seconds, resident_mebibytes

SAMPLES = 21
ONLY_STARTS = quote(json.dumps({"event": ["start"]}))


def containers(_lab, _with_nomad):
    """The engine needs namespaces of its own, so another process measures it."""
    return json.loads(subprocess.check_output([sys.executable, __file__]))


class Starts:
    """Starts one container after another, and times what follows each `start` event."""

    def __init__(self, engine, consul, stack):
        self._engine, self._consul = engine, consul
        self._threads = stack.enter_context(concurrent.futures.ThreadPoolExecutor())
        self._events = stack.enter_context(engine.open("GET", f"/events?filters={ONLY_STARTS}"))
        self._to_engine = stack.enter_context(contextlib.closing(engine.connect()))
        self._to_consul = stack.enter_context(contextlib.closing(http.client.HTTPConnection(consul.address)))

    def seconds_until_registered(self, name):
        """A blocking query on the catalog tells when consul-sync has registered the service."""
        path = f"/v1/catalog/service/{name}"
        with self._consul.open(path) as reply:
            self._to_consul.request("GET", f"{path}?index={reply.headers['X-Consul-Index']}")
        with self._started(name, {}) as began:
            while (reply := self._to_consul.getresponse()).read().strip() == b"[]":
                self._to_consul.request("GET", f"{path}?index={reply.headers['X-Consul-Index']}")
            return time.monotonic() - began

    def seconds_for_raw_requests(self, name):
        """consul-sync ignores this container, and the two requests are sent on connections that are open already."""
        with self._started(name, {"SERVICE_IGNORE": "true"}) as began:
            self._to_engine.request("GET", f"/v1.41/containers/{name}/json")
            self._to_engine.getresponse().read()
            self._to_consul.request("PUT", "/v1/agent/service/register", json.dumps({"Name": name, "Port": 80}))
            self._to_consul.getresponse().read()
            seconds = time.monotonic() - began
        self._consul.ask("PUT", f"/v1/agent/service/deregister/{name}")
        return seconds

    @contextlib.contextmanager
    def _started(self, name, labels):
        self._engine.create(name, labels)
        time.sleep(0.5)  # The work that the last container caused has ended by now.
        starting = self._threads.submit(self._engine.tell, name, "start")
        self._events.readline()
        yield time.monotonic()
        starting.result()
        self._engine.remove(name)


def measure(lab, engine, consul):
    process = lab.start("sidecar", CONSUL_SYNC, "run", "--docker-host", engine.address, "--internal",
                        "--http-addr", consul.address)
    for count in (1, 100):
        for index in range(count - 1):
            engine.run(f"other-{index}")
        consul.await_count(count - 1)
        with contextlib.ExitStack() as stack:
            starts = Starts(engine, consul, stack)
            ours, floor = map(median, zip(*((starts.seconds_until_registered(f"ours-{count}-{turn}"),
                                             starts.seconds_for_raw_requests(f"raw-{count}-{turn}"))
                                            for turn in range(SAMPLES))))
        work = f"From a container's `start` event to its registration, among {count}"
        yield work, "ours", f"{duration(ours)}, {ours / floor:.2f}x"
        yield work, "floor", duration(floor)

    engine.run("last")
    consul.await_count(100)
    time.sleep(5)
    spent = cpu_seconds(process)
    time.sleep(60)
    yield "An idle minute with 100 containers", "ours", f"{(cpu_seconds(process) - spent) / 60:.3%} of a core"
    yield "Resident with 100 containers", "ours", f"{resident_mebibytes(process):.1f} MiB"


def main():
    rows = []
    try:
        isolate(Docker.program)
        with Lab("consul") as lab, Docker(lab) as engine, Consul(lab) as consul:
            rows += measure(lab, engine, consul)
    except EngineUnavailable as reason:
        print(f"skipped: {reason}", file=sys.stderr)
    print(json.dumps(rows))


if __name__ == "__main__":
    main()
