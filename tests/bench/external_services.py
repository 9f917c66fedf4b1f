"""External services in the catalog. Each measurement yields (work, column, figure)."""

import asyncio
import itertools
import json
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from agents import CONSUL_SYNC, free_port
from one_shot import duration, in_rotation, requests_made
from proxy import CountingProxy
from rig import Consul, cpu_seconds, run_quietly, send_raw, timed

SERVICES_ON_A_NODE = 10


def external_file(lab, count, check):
    return lab.write("external.json", json.dumps({"services": [
        {"name": f"bench-{index}", "port": 443, "check": check(index),
         "node": {"name": f"node-{index // SERVICES_ON_A_NODE}", "address": "192.0.2.1"}} for index in range(count)]}))


def external_apply(lab, _with_nomad):
    file = external_file(lab, 10000, lambda _: {"tcp": "192.0.2.1:443", "interval": "10s"})

    def command(address):
        return [CONSUL_SYNC, "apply", "--catalog", file, "--owner", "bench", "--http-addr", address]

    with Consul(lab) as consul:
        proxy = CountingProxy(consul.port, keep_bodies=True)
        run_quietly(command(proxy.address))
        transactions = [("PUT", "/v1/txn", sent.body.decode()) for sent in proxy.since(0, "PUT")]
        unchanged = f"{duration(median(timed(command(consul.address)) for _ in range(3)))}; {requests_made(consul, command)}"
    times = defaultdict(list)
    for name in in_rotation(["ours", "floor"], 5):
        with Consul(lab) as consul:
            times[name].append(send_raw(consul.port, transactions) if name == "floor" else timed(command(consul.address)))
    for name, seconds in times.items():
        yield "`apply --catalog` 10,000 new", name, f"{duration(median(seconds))}; {len(transactions)} transactions"
    yield "`apply --catalog` 10,000 unchanged", "ours", unchanged


def external_probes(lab, _with_nomad):
    interval, seconds, port = 5, 45, free_port()
    probed = defaultdict(list)

    async def answer(reader, writer):
        path = (await reader.readuntil(b"\r\n\r\n")).split()[1]
        if path.startswith(b"/hangs"):
            await reader.read()
        else:
            probed[path].append(time.monotonic())
            writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")
        writer.close()

    async def serve_while_probed(command):
        async with await asyncio.start_server(answer, "127.0.0.1", port, backlog=4096):
            process = lab.start("external", *command)
            await asyncio.sleep(seconds)
            status = Path(f"/proc/{process.pid}/status").read_text()
            spent, ended = cpu_seconds(process), time.monotonic()
            process.kill()
            await asyncio.sleep(0.5)
        return int(status.split("VmHWM:")[1].split()[0]) / 1024, spent, ended

    file = external_file(lab, 1000, lambda index: {
        "http": f"http://127.0.0.1:{port}/{'answers' if index % 10 else 'hangs'}/{index}", "interval": f"{interval}s"})
    with Consul(lab) as consul:
        peak, spent, ended = asyncio.run(serve_while_probed(
            [CONSUL_SYNC, "run", "--catalog", file, "--owner", "bench", "--http-addr", consul.address]))
        passing = len(consul.call("/v1/health/state/passing?node-meta=sync-owner:bench"))
    if passing != 900 or len(probed) != 900:
        raise RuntimeError(f"of 900 checks that answer, {len(probed)} were probed and {passing} are passing")
    late = max(later - earlier for times in probed.values() for earlier, later in itertools.pairwise([*times, ended])) - interval
    yield ("1,000 external checks at 5 s, a tenth of them hanging", "ours",
           f"at most {duration(late)} late; peak {peak:.0f} MiB; {spent / seconds:.1%} of a core")
