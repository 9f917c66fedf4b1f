"""Follows the catalog with a blocking query on the server, and shows each state of it to the judge."""

import asyncio
import json
from typing import Any

from client import REQUEST_ERRORS

from .consul import EXTERNAL_NODE, NODE
from .disturbances import Cause, Disturbance
from .judge import Catalog, Entry, Promise
from .timeline import EVERYONE
from .world import World


def party_of(service: str) -> str:
    """Every service's name starts with that of its party."""
    return service.partition("-")[0].lower()


def _entries(node: dict[str, Any]) -> dict[str, Entry]:
    failing = [check for check in node["Checks"] or [] if check["Status"] != "passing"]

    def entry(service: dict[str, Any]) -> Entry:
        ids = [check["CheckID"] for check in failing if check["ServiceID"] == service["ID"]]
        return Entry(tuple(service["Tags"] or ()), (service["Meta"] or {}).get("sync-owner"), passing=not ids,
                     in_maintenance=f"_service_maintenance:{service['ID']}" in ids, id=service["ID"])

    return {service["Service"]: entry(service) for service in node["Services"] or []}


def _describe(entry: Entry | None) -> str:
    if not entry:
        return "gone"
    return " ".join(["in maintenance mode" if entry.in_maintenance else "passing" if entry.passing else "critical",
                     *entry.tags])


class Observer:
    def __init__(self, world: World) -> None:
        self._world, self._consul, self._judge, self._timeline = world, world.consul, world.judge, world.timeline
        self._created: dict[str, int] = {}
        self._on_node: dict[str, dict[str, Entry]] = {}
        self._node_failure: Disturbance | None = None

    async def watch(self) -> None:
        await asyncio.gather(self._watch(NODE), self._watch(EXTERNAL_NODE))

    async def _watch(self, name: str) -> None:
        index = "0"
        while True:
            # Unlike the catalog and health endpoints, this one gives services and checks from the same moment.
            path = f"/v1/internal/ui/node/{name}?index={index}&wait=3s"
            try:
                node, index = await asyncio.to_thread(self._read, path)
            except REQUEST_ERRORS:
                await asyncio.sleep(0.5)  # The monitor notices the same trouble, and records it.
            else:
                self._take(node)

    def _read(self, path: str) -> tuple[dict[str, Any], str]:
        with self._consul.server.open(path) as reply:
            return json.load(reply), reply.headers["X-Consul-Index"]

    def _take(self, node: dict[str, Any]) -> None:
        if node["Node"] == NODE:
            self._notice_failed_node(node)
        names = [service["Service"] for service in node["Services"] or []]
        for name in {name for name in names if names.count(name) > 1}:
            self._world.fail(Promise.DEAD, party_of(name), "a service is registered under two IDs")
        # A service that was removed and registered again between two replies has a new CreateIndex.
        created = {service["Service"]: service["CreateIndex"] for service in node["Services"] or []}
        replaced = {service for service, index in created.items() if self._created.get(service, index) != index}
        before = self._on_node.get(node["Node"], {})
        self._created = {service: index for service, index in self._created.items() if service not in before} | created
        self._on_node[node["Node"]] = _entries(node)
        if replaced:
            self._show({service: entry for service, entry in self._judge.catalog.items() if service not in replaced})
        self._show({service: entry for entries in self._on_node.values() for service, entry in entries.items()})

    def _notice_failed_node(self, node: dict[str, Any]) -> None:
        is_alive = all(check["Status"] == "passing" for check in node["Checks"] or [] if check["CheckID"] == "serfHealth")
        if is_alive and self._node_failure:
            self._node_failure.ended, self._node_failure = self._judge.now(), None
        elif not is_alive and not self._node_failure:
            self._timeline.note(EVERYONE, "the server takes the node for dead", "catalog")
            self._node_failure = self._judge.disturbances.add(Disturbance(Cause.NODE_FAILED, self._judge.now()))

    def _show(self, catalog: Catalog) -> None:
        before = self._judge.catalog
        changed = [service for service in sorted({*before, *catalog}) if before.get(service) != catalog.get(service)]
        for service in changed:
            self._timeline.note(party_of(service), f"{service} is {_describe(catalog.get(service))}", "catalog")
        if changed:
            self._judge.observe(catalog)
