"""Follows the catalog with a blocking query on the server, and shows each state of it to the judge."""

import asyncio
import json
from typing import Any

from .consul import NODE, REQUEST_ERRORS, Consul
from .judge import Catalog, Entry, Judge
from .timeline import Timeline


def _entries(node: dict[str, Any]) -> dict[str, Entry]:
    failing = {check["ServiceID"] for check in node["Checks"] or [] if check["Status"] != "passing"}
    return {service["ID"]: Entry(tuple(service["Tags"] or ()), (service["Meta"] or {}).get("sync-owner"),
                                 passing=service["ID"] not in failing)
            for service in node["Services"] or []}


def _describe(entry: Entry | None) -> str:
    return f"{'passing' if entry.passing else 'critical'} {' '.join(entry.tags)}" if entry else "gone"


class Observer:
    def __init__(self, consul: Consul, judge: Judge, timeline: Timeline) -> None:
        self._consul, self._judge, self._timeline = consul, judge, timeline
        self._created: dict[str, int] = {}

    async def watch(self) -> None:
        index = "0"
        while True:
            # Unlike the catalog and health endpoints, this one gives services and checks from the same moment.
            path = f"/v1/internal/ui/node/{NODE}?index={index}&wait=3s"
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
        # A service that was removed and registered again between two replies has a new CreateIndex.
        created = {service["ID"]: service["CreateIndex"] for service in node["Services"] or []}
        replaced = {service for service, index in created.items() if self._created.get(service, index) != index}
        self._created = created
        if replaced:
            self._show({service: entry for service, entry in self._judge.catalog.items() if service not in replaced})
        self._show(_entries(node))

    def _show(self, catalog: Catalog) -> None:
        before = self._judge.catalog
        changed = [service for service in sorted({*before, *catalog}) if before.get(service) != catalog.get(service)]
        for service in changed:
            party = service.partition("-")[0].lower()  # Every ID starts with the name of its party.
            self._timeline.note(party, f"{service} is {_describe(catalog.get(service))}", "catalog")
        if changed:
            self._judge.observe(catalog)
