#!/usr/bin/env python3
"""Replaces two instances of a service, one after the other, while clients send requests through a real Traefik on
another host. The test fails if any request fails. It needs `consul` and `traefik` on PATH, and with --containers also `dockerd`."""

import argparse
import collections
import contextlib
import functools
import http.client
import sys
import threading
import time

import network
from agents import CONSUL_SYNC, Agent, Lab, fetch, free_port, wait_for
from engines import Docker, isolate

ROUTE = "traefik.http.routers.web.rule=PathPrefix(`/`)"

# This server exits at once on SIGTERM, so only consul-sync's drain keeps requests from failing.
SERVE = ["-m", "http.server", "--bind", network.NODE_ADDRESS]


class Command:
    """An instance that `consul-sync exec` runs."""

    def __init__(self, lab, consul, name, options):
        self.name = name
        port, status_port = free_port(), free_port()
        site = lab.write(f"{name}/index.html", name).parent
        self.process = lab.start(
            name, options.program, "exec", "--http-addr", consul.url, "--name", "web", "--port", port, "--tag", ROUTE,
            "--check-http", "/", "--check-interval", "1s", "--shutdown-delay", options.shutdown_delay,
            "--listen", f"127.0.0.1:{status_port}", "--", sys.executable, *SERVE, "--directory", site, port)
        wait_for(f"{name} to be ready", lambda: fetch(f"http://127.0.0.1:{status_port}/readyz"))

    def stop(self):
        self.process.terminate()
        self.process.wait(60)


class Container:
    """An instance that `consul-sync run --docker` sees. After its stop signal it serves for the shutdown delay."""

    def __init__(self, engine, consul, name, options):
        self.name, self._engine = name, engine
        engine.run(name, {"SERVICE_NAME": "web", "SERVICE_TAGS": ROUTE, "SERVICE_ID": name, "SERVICE_CHECK_HTTP": "/",
                          "SERVICE_CHECK_INTERVAL": "1s"}, on_stop=f"sleep {options.shutdown_delay}; exit", StopTimeout=60)
        wait_for(f"{name} to pass", lambda: any(entry["Service"]["ID"] == name
                                                for entry in consul.call("/v1/health/service/web?passing")))

    def stop(self):
        self._engine.tell(self.name, "stop")


class Load:
    """Four clients that send requests during a `with` block. They count answers by instance, and failures by error."""

    def __init__(self, url):
        self.answers, self.failures = collections.Counter(), collections.Counter()
        self._lock, self._done = threading.Lock(), threading.Event()
        self._clients = [threading.Thread(target=self._ask, args=(url,)) for _ in range(4)]

    def __enter__(self):
        for client in self._clients:
            client.start()
        return self

    def __exit__(self, *_):
        self._done.set()
        for client in self._clients:
            client.join()

    def _ask(self, url):
        while not self._done.wait(0.02):
            try:
                tally, key = self.answers, fetch(url).strip()
            except (OSError, http.client.HTTPException) as error:
                tally, key = self.failures, str(error)
            with self._lock:
                tally[key] += 1


def start_traefik(lab, consul, with_defaults):
    address = f"{network.CLIENT_ADDRESS}:80"
    prompt = ["--providers.consulcatalog.refreshInterval=1s", "--providers.providersThrottleDuration=100ms"]
    network.on_client_host(
        lab.start, "traefik", "traefik", "--global.checkNewVersion=false", "--global.sendAnonymousUsage=false",
        f"--entryPoints.web.address={address}",
        f"--providers.consulcatalog.endpoint.address={consul.public_url.removeprefix('http://')}",
        *([] if with_defaults else prompt)).result()
    return f"http://{address}/"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default=CONSUL_SYNC)
    parser.add_argument("--shutdown-delay", default="3s")
    parser.add_argument("--traefik-defaults", action="store_true", help="leave Traefik's refresh settings alone")
    parser.add_argument("--containers", action="store_true", help="replace containers, and not `exec` processes")
    options = parser.parse_args()
    if options.containers:
        isolate(Docker.program)
    network.set_up()

    with Lab("consul", "traefik", options.program) as lab, contextlib.ExitStack() as stack:
        consul = Agent(lab, "consul", {"server": True, "bootstrap": True}, address=network.NODE_ADDRESS)
        consul.start()
        wait_for("a leader", lambda: consul.call("/v1/catalog/nodes"))
        start = functools.partial(Command, lab)
        if options.containers:
            engine = stack.enter_context(Docker(lab))
            lab.start("sync", options.program, "run", "--docker-host", engine.address, "--internal",
                      "--http-addr", consul.url)
            start = functools.partial(Container, engine)
        old = [start(consul, f"old-{index}", options) for index in (1, 2)]
        url = start_traefik(lab, consul, options.traefik_defaults)
        for instance in old:
            wait_for(f"Traefik to route to {instance.name}", lambda: fetch(url).strip() == instance.name)

        began = time.monotonic()
        with Load(url) as load:
            for index, instance in enumerate(old, 1):
                new = start(consul, f"new-{index}", options)
                instance.stop()
                wait_for(f"Traefik to route to {new.name}", lambda: load.answers[new.name] >= 100)

        print(f"{time.monotonic() - began:.0f} s, answered {sum(load.answers.values())}: {dict(load.answers)}")
        print(f"failed {sum(load.failures.values())}: {dict(load.failures)}")
        if load.failures:
            sys.exit(1)


if __name__ == "__main__":
    main()
