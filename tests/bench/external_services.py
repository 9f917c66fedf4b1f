"""External services in the catalog. Each measurement yields (work, column, figure)."""

import json
from collections import defaultdict
from statistics import median

from agents import CONSUL_SYNC
from one_shot import duration, in_rotation, requests_made
from proxy import CountingProxy
from rig import Consul, run_quietly, send_raw, timed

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
        counting = CountingProxy(consul.port)
        run_quietly(command(counting.address))
        reads = [("GET", sent.target, "") for sent in counting.since(0, "GET") if not sent.target.startswith("/v1/kv/")]
        unchanged = {"ours": median(timed(command(consul.address)) for _ in range(3)),
                     "floor": median(send_raw(consul.port, reads) for _ in range(3))}
        counts = requests_made(consul, command)
    times = defaultdict(list)
    for name in in_rotation(["ours", "floor"], 5):
        with Consul(lab) as consul:
            times[name].append(send_raw(consul.port, transactions) if name == "floor" else timed(command(consul.address)))
    for name, seconds in times.items():
        yield "`apply --catalog` 10,000 new", name, f"{duration(median(seconds))}; {len(transactions)} transactions"
    for name, seconds in unchanged.items():
        yield "`apply --catalog` 10,000 unchanged", name, duration(seconds)
    yield "`apply --catalog` 10,000 unchanged", "ours", counts
