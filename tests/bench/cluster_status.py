"""`consul-sync status --cluster` on a large catalog. The measurement yields (work, column, figure)."""

import json
import subprocess
from statistics import median

from agents import CONSUL_SYNC
from one_shot import duration
from rig import Consul, timed

NODES, NAMES, SERVICES_ON_A_NODE = 200, 100, 25


def fill(consul):
    """About one service in fifty fails its check."""
    for index in range(NODES * SERVICES_ON_A_NODE):
        name = f"service-{index % NAMES}"
        consul.ask("PUT", "/v1/catalog/register", json.dumps({
            "Node": f"node-{index // SERVICES_ON_A_NODE}", "Address": "192.0.2.1",
            "Service": {"Service": name, "Port": 80, "Meta": {"sync-owner": "fleet"}},
            "Check": {"CheckID": name, "Name": "http", "ServiceID": name, "Output": "HTTP 503",
                      "Status": "critical" if index % 51 == 0 else "passing"}}))


def cluster_status(lab, _with_nomad):
    with Consul(lab) as consul:
        fill(consul)
        command = [CONSUL_SYNC, "status", "--cluster", "--http-addr", consul.address]
        lines = subprocess.check_output(command).count(b"\n")
        seconds = median(timed(command) for _ in range(5))
    yield "`status --cluster`, with 200 nodes and 5,000 services", "ours", f"{duration(seconds)}; {lines} lines"
