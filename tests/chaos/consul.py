"""A Consul server, which keeps the catalog and is left alone, and a client agent, which suffers the faults."""

import asyncio
import contextlib
import shutil
import uuid
from typing import Any, NamedTuple

from agents import Agent, Lab, wait_for
from client import REQUEST_ERRORS
from network import NODE_ADDRESS

from .judge import Entry

NODE = "node"
EXTERNAL_NODE = "external"

# No process may touch these. They are in the agent's configuration, so they are back as soon as a wiped agent is.
FOREIGN = {"foreign-plain": Entry(tags=("theirs",)), "foreign-owned": Entry(tags=("theirs",), owner="someone-else")}

POLICIES = {
    "sync": f'service_prefix "" {{ policy = "write" }}\nnode "{NODE}" {{ policy = "read" }}',
    "catalog": f'node "{EXTERNAL_NODE}" {{ policy = "write" }}\nservice_prefix "" {{ policy = "write" }}\n'
               'key_prefix "consul-sync/" { policy = "write" }\nsession_prefix "" { policy = "write" }',
    # docs/operating.md asks for a default token on Consul 1.7.
    "default": f'service_prefix "" {{ policy = "write" }}\nnode "{NODE}" {{ policy = "write" }}',
}


class Token(NamedTuple):
    accessor: str
    secret: str


def _definition(name: str, entry: Entry) -> dict[str, Any]:
    marks = {"external-source": "consul-sync", "sync-owner": entry.owner} if entry.owner else {}
    return {"name": name, "port": 5432, "tags": entry.tags, "meta": marks}


class Consul:
    def __init__(self, lab: Lab) -> None:
        root = str(uuid.uuid4())
        self.secrets: set[str] = set()

        def agent(name: str, **config: Any) -> Agent:
            return Agent(lab, name, token=root, address=NODE_ADDRESS, config={
                "node_id": str(uuid.uuid4()), "primary_datacenter": "dc1", "retry_interval": "1s",
                "acl": {"enabled": True, "default_policy": "deny", "tokens": {"master": root, "agent": root}},
                **config})

        self.server = agent("server", server=True, bootstrap=True, performance={"raft_multiplier": 1})
        self.agent = agent(NODE, retry_join=[self.server.gossip_address],
                           services=[_definition(name, entry) for name, entry in FOREIGN.items()],
                           checks=[{"id": "probe", "name": "probe", "ttl": "24h", "status": "passing"}])
        self.server.start()
        wait_for("the server's ACLs", lambda: self.server.call("/v1/acl/policies"), 120)
        for name, rules in POLICIES.items():
            self.server.call("/v1/acl/policy", {"Name": name, "Rules": rules}, "PUT")
        self.server.call("/v1/catalog/register", {"Node": EXTERNAL_NODE, "Address": NODE_ADDRESS}, "PUT")
        self.agent.config["acl"]["tokens"]["default"] = self.create_token("default").secret
        self.agent.start()
        wait_for("the agent's ACLs", lambda: self.agent.call("/v1/acl/policies"), 120)
        wait_for("the agent's first sync", lambda: FOREIGN.keys() <= self._service_ids(), 120)

    def create_token(self, policy: str = "sync") -> Token:
        token = self.server.call("/v1/acl/token", {"Policies": [{"Name": policy}]}, "PUT")
        self.secrets.add(token["SecretID"])
        return Token(token["AccessorID"], token["SecretID"])

    def delete_token(self, token: Token) -> None:
        self.server.call(f"/v1/acl/token/{token.accessor}", None, "DELETE")

    def probe(self) -> bool:
        """Tells whether the agent and the server both take a write. Neither write wakes a watch on the node."""
        with contextlib.suppress(*REQUEST_ERRORS):
            self.agent.call("/v1/agent/check/pass/probe", None, "PUT")
            return bool(self.agent.call("/v1/kv/probe", "", "PUT"))
        return False

    def set_maintenance(self, service_id: str, enable: bool) -> bool:
        """Does what an operator's `consul maint` does, and tells whether the agent has confirmed it."""
        with contextlib.suppress(*REQUEST_ERRORS):
            self.agent.call(f"/v1/agent/service/maintenance/{service_id}?enable={str(enable).lower()}", None, "PUT")
            return True
        return False

    def wipe_agent(self) -> None:
        shutil.rmtree(self.agent.data_dir)

    async def restart_agent(self) -> None:
        """Returns when the agent has brought the catalog in line with its own state.

        That is seen from a service that only the catalog has, which the agent removes in its first full sync.
        """
        marker = {"Node": NODE, "Address": NODE_ADDRESS, "SkipNodeUpdate": True, "Service": {"Service": "unsynced"}}
        await asyncio.to_thread(self.server.call, "/v1/catalog/register", marker, "PUT")
        await asyncio.to_thread(self.agent.start)
        async with asyncio.timeout(150):
            while "unsynced" in await asyncio.to_thread(self._service_ids):
                await asyncio.sleep(0.5)

    def _service_ids(self) -> set[str]:
        node = self.server.call(f"/v1/catalog/node/{NODE}")
        return set(node["Services"]) if node else set()
