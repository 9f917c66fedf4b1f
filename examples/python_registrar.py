#!/usr/bin/python3
"""A short registrar on the python-consul2 library, for trying consul-sync-conform. It does not pass every scenario."""

import hashlib
import json
import os
import sys
import time

import consul


def sync(agent: consul.Consul.Agent) -> None:
    with open(os.environ["CONSUL_SYNC_DECLARED"], encoding="utf-8") as file:
        declared = {service["id"]: service for service in json.load(file)["services"]}
    held = {key: service["Meta"].get("digest") for key, service in agent.services().items()}
    for key, service in declared.items():
        digest = hashlib.sha256(json.dumps(service).encode()).hexdigest()
        if held.get(key) != digest:
            meta = {**service["meta"], "digest": digest}
            agent.service.register(service["name"], key, service["address"], service["port"], service["tags"], meta=meta)
            for check in service["checks"]:
                agent.check.register(check["name"], consul.Check.http(check["http"], check["interval"]), service_id=key)
    for key, digest in held.items():
        if digest and key not in declared:
            agent.service.deregister(key)


if __name__ == "__main__":
    host, port = os.environ["CONSUL_HTTP_ADDR"].split(":")
    client = consul.Consul(host, int(port))
    while True:
        try:
            sync(client.agent)
        except Exception as error:
            print(f"cannot sync: {error}", file=sys.stderr)
        time.sleep(2)
