"""The HTTP probes of external services. Each measurement yields (work, column, figure)."""

import contextlib
import itertools
import select
import socket
import threading
import time
from collections import defaultdict
from pathlib import Path

from agents import CONSUL_SYNC, wait_for
from external_services import external_file
from one_shot import duration
from rig import Consul, cpu_seconds


class ProbedServer:
    """Answers every path but those under /hangs, and keeps when each was asked for.

    It is one plain loop, so that it adds little delay of its own to what is measured.
    """

    def __init__(self):
        self.times = defaultdict(list)
        self._listener, self._is_ending = socket.create_server(("127.0.0.1", 0), backlog=4096), False
        self._thread = threading.Thread(target=self._serve)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._is_ending = True
        self._thread.join()

    def check(self, path, interval):
        return {"http": f"http://127.0.0.1:{self._listener.getsockname()[1]}{path}", "interval": f"{interval}s"}

    def answered(self):
        return sum(map(len, list(self.times.values())))

    def _serve(self):
        connections = {}
        with self._listener, select.epoll() as events:
            events.register(self._listener, select.EPOLLIN)
            while not self._is_ending:
                for number, _ in events.poll(0.1):
                    if number == self._listener.fileno():
                        connection = self._listener.accept()[0]
                        connections[connection.fileno()] = connection
                        events.register(connection, select.EPOLLIN)
                    elif not self._keeps_open(connections[number]):
                        connections.pop(number).close()

    def _keeps_open(self, connection):
        with contextlib.suppress(OSError):
            if request := connection.recv(4096):
                path = request.split()[1]
                if path.startswith(b"/hangs"):
                    return True
                self.times[path].append(time.monotonic())
                connection.send(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
        return False


@contextlib.contextmanager
def probing(lab, consul, count, check):
    process = lab.start("external", CONSUL_SYNC, "run", "--catalog", external_file(lab, count, check), "--owner", "bench",
                        "--http-addr", consul.address)
    yield process
    process.kill()
    process.wait()


def count_passing(consul):
    return sum(bool(check["ServiceID"]) for check in consul.call("/v1/health/state/passing"))


def peak_of(process):
    """In MiB."""
    return int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def probe_cost(lab, _with_nomad, count=2000, interval=5, seconds=60):
    """Measures both in the same minute, because a shared machine's speed varies from one minute to the next."""
    with ProbedServer() as our_server, ProbedServer() as agent_server, Consul(lab) as catalog:
        agent = Consul(lab)
        agent.config["services"] = [
            {"name": f"bench-{index}", "port": 443, "check": agent_server.check(f"/{index}", interval)} for index in range(count)]
        with agent, probing(lab, catalog, count, lambda index: our_server.check(f"/{index}", interval)) as ours:
            wait_for("every probe", lambda: len(our_server.times) == len(agent_server.times) == count, 300)
            wait_for("every check to pass", lambda: count_passing(catalog) == count_passing(agent) == count, 300)
            before = [(process, server, cpu_seconds(process), server.answered())
                      for process, server in [(ours, our_server), (agent.process, agent_server)]]
            time.sleep(seconds)
            our_cpu, agent_cpu = ((cpu_seconds(process) - spent) / (server.answered() - answered)
                                  for process, server, spent, answered in before)
            our_peak, agent_peak = peak_of(ours), peak_of(agent.process)
    work = f"{count:,} HTTP checks at {interval} s"
    yield (f"{work}: CPU for each probe", "ours",
           f"{our_cpu * 1e6:.0f} µs, which is {our_cpu / agent_cpu:.2f} of an agent's {agent_cpu * 1e6:.0f} µs")
    yield (f"{work}: peak memory", "ours",
           f"{our_peak:.0f} MiB, which is {our_peak / agent_peak:.2f} of an agent's {agent_peak:.0f} MiB")


def probe_lateness(lab, _with_nomad, count=10000, interval=10, seconds=60):
    answering = sum(index % 10 > 0 for index in range(count))
    with (ProbedServer() as server, Consul(lab) as consul, probing(
            lab, consul, count, lambda index: server.check(f"/{'answers' if index % 10 else 'hangs'}/{index}", interval)) as process):
        wait_for("every probe", lambda: len(server.times) == answering, 300)
        spent = cpu_seconds(process)
        time.sleep(seconds)
        spent, peak = cpu_seconds(process) - spent, peak_of(process)
        # The end counts as a probe, so that a check which has stopped is late too.
        times = [[*of_path, time.monotonic()] for of_path in server.times.values()]
        passing = count_passing(consul)
    if passing != answering:
        raise RuntimeError(f"of {answering} checks that answer, {passing} are passing")
    late = max(later - earlier for of_path in times for earlier, later in itertools.pairwise(of_path)) - interval
    yield (f"{count:,} external checks at {interval} s, a tenth of them hanging", "ours",
           f"at most {duration(late)} late; peak {peak:.0f} MiB; {spent / seconds:.1%} of a core")
