#!/usr/bin/env python3
"""Follows "Compose behind Traefik" in docs/containers.md with real Compose, while clients on another host send requests
through a real Traefik. The test fails if any request fails. It needs `consul`, `dockerd`, `docker-compose` and `traefik`
on PATH."""

import argparse
import json
import os
import shutil
import subprocess
from pathlib import Path

import network
from agents import CONSUL_SYNC, Agent, Lab, fetch, skip, wait_for
from engines import IMAGE, Docker, EngineUnavailable, isolate
from pages import CHECKOUT, blocks_in
from rolling_replacement import Load

URL = f"http://{network.CLIENT_ADDRESS}:8000/"


class Project:
    """The example's folder, and a shell in it."""

    def __init__(self, lab, consul, engine, program):
        self.lab, self.consul, self.engine = lab, consul, engine
        shutil.copytree(CHECKOUT / "examples/shop", lab.dir / "examples/shop")
        engine.call("POST", f"/images/{IMAGE}/tag?repo=busybox&tag=latest")
        self._shell = ["env", "--chdir=examples/shop", f"PATH={program.parent}:{os.environ['PATH']}",
                       f"DOCKER_HOST={engine.address}", f"DOCKER_CONFIG={lab.dir}/docker-client",
                       f"CONSUL_HTTP_ADDR={consul.public_url}", "bash", "-ec"]

    def run(self, line):
        print(f"$ {line}", flush=True)
        done = subprocess.run([*self._shell, line.replace("docker compose", "docker-compose")], cwd=self.lab.dir,
                              text=True, stdin=subprocess.DEVNULL, capture_output=True, timeout=180, check=False)
        assert done.returncode == 0, done.stdout + done.stderr

    def start(self, line):
        self.lab.start(line.split()[0], *self._shell, "exec " + line.removesuffix("&"))

    def serving(self):
        """Returns what the running containers of the project's services answer, apart from those in maintenance mode."""
        services = self.consul.call("/v1/agent/services")
        paused = {services[check["ServiceID"]]["Meta"]["sync-source"]
                  for check in self.consul.call("/v1/agent/checks").values() if "_maintenance" in check["CheckID"]}
        inspected = [self.engine.inspect(each["Id"]) for each in json.loads(self.engine.call("GET", "/containers/json"))]
        return {f"{each['Config']['Hostname']} {dict(pair.split('=', 1) for pair in each['Config']['Env'])['VERSION']}"
                for each in inspected if each["Name"][1:] not in paused and "-run-" not in each["Name"]}

    def await_routes(self):
        expected = self.serving()
        wait_for(f"Traefik to route to {expected}", lambda: {fetch(URL).strip() for _ in range(20)} == expected)


def follow_the_guide(project):
    start, changes = (block.splitlines() for block in blocks_in("docs/containers.md", "shell", "Compose behind Traefik"))
    for line in start[1:]:
        if line.startswith("traefik"):
            network.on_client_host(project.start, line).result()
        else:
            (project.start if line.endswith("&") else project.run)(line)
    project.await_routes()

    with Load(URL) as load:
        for line in changes:
            project.run(line)
            project.await_routes()
        # The one-off container has its service's labels and port, and serves nothing.
        project.run("docker compose run --detach --service-ports blue sleep 600")
        project.run("docker compose up --detach --scale blue=1 blue")
        project.run("docker compose down green")
        project.await_routes()
        assert len(project.consul.call("/v1/agent/services")) == 1
    project.run("docker compose down --remove-orphans --timeout 1")
    wait_for("the services to be removed", lambda: not project.consul.call("/v1/agent/services"))
    return load


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, nargs="?", default=CONSUL_SYNC)
    program = parser.parse_args().program.resolve()
    isolate(Docker.program, "consul", "docker-compose", "traefik")
    network.set_up()
    with Lab() as lab, Docker(lab) as engine:
        consul = Agent(lab, "consul", {"server": True, "bootstrap": True}, address=network.NODE_ADDRESS)
        consul.start()
        wait_for("a leader", lambda: consul.call("/v1/catalog/nodes"))
        load = follow_the_guide(Project(lab, consul, engine, program))
        print(f"answered {sum(load.answers.values())}, by {len(load.answers)} containers")
        print(f"failed {sum(load.failures.values())}: {dict(load.failures)}")
        assert not load.failures


if __name__ == "__main__":
    try:
        main()
    except EngineUnavailable as reason:
        skip(reason)
