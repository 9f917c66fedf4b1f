"""Usage: beside_consul.py COMMAND...

Runs the command with CONSUL_HTTP_ADDR set to a private agent, and ends with its status.
"""

import os
import subprocess
import sys

from agents import Agent, Lab, wait_for

with Lab("consul") as lab:
    agent = Agent(lab, "install", {"server": True, "bootstrap": True, "performance": {"raft_multiplier": 1}})
    agent.start()
    wait_for("the node", lambda: agent.call("/v1/catalog/node/install"))
    environment = {name: value for name, value in os.environ.items() if not name.startswith("CONSUL_")}
    status = subprocess.call(sys.argv[1:], env=environment | {"CONSUL_HTTP_ADDR": agent.url})
sys.exit(status)
