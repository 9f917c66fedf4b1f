#!/usr/bin/env python3
"""Runs two `consul-sync run --catalog` on a real cluster of 3 servers and 2 clients, with ACLs and TLS. While their
files are edited, it kills the leader, and stops, kills and pauses the writer. After each of these the catalog must equal
the files, and a client on another host must reach each service. This script needs `consul` on PATH."""

import argparse
import itertools
import json
import signal
import time

import network
from agents import CONSUL_SYNC, Lab, fetch, free_port, wait_for
from client import Client
from cluster import CA, CLI_CERT, CLI_KEY, Cluster, kill_the_leader, steady_edits
from one_server import healthy_app

SERVICES, SERVICES_ON_A_NODE = 100, 10
RULES = """node_prefix "ext-" { policy = "write" }
service_prefix "app-" { policy = "write" }
key_prefix "consul-sync/" { policy = "write" }
session_prefix "" { policy = "write" }"""


class Files:
    """The services that are declared. Each process has its own copy of the file, as on two hosts."""

    def __init__(self, cluster, lab, app):
        self._cluster, self._lab, self._app, self._serial = cluster, lab, app, itertools.count()
        self._services = [self._new_service(index) for index in range(SERVICES)]
        self.copies = {"a", "b"}
        self.save()

    def edit(self):
        serial = next(self._serial)
        index = serial * 7 % SERVICES
        if serial % 5:
            self._services[index]["tags"] = [f"edit-{serial}"]
        else:
            self._services[index] = self._new_service(index)
        self.save()

    def save(self):
        for copy in set(self.copies):
            self._lab.write(f"{copy}/services.json", json.dumps({"services": self._services}))

    def nodes(self):
        return [node for node in self._cluster.call("/v1/internal/ui/nodes") if node["Node"].startswith("ext-")]

    def checks(self):
        return {check["ServiceID"]: check for node in self.nodes() for check in node["Checks"] or []}

    def await_equal(self, status="passing"):
        def is_equal():
            nodes = self.nodes()
            statuses = {check["ServiceID"]: check["Status"] for node in nodes for check in node["Checks"] or []}
            found = {(node["Node"], each["ID"], *each["Tags"], statuses.get(each["ID"]))
                     for node in nodes for each in node["Services"] or []}
            return found == {(each["node"]["name"], each["name"], *each["tags"], status) for each in self._services}

        began = time.monotonic()
        wait_for("the catalog to equal the files", is_equal, 120)
        seconds, client = time.monotonic() - began, Client(self._cluster.clients[0])
        for service in self._services:
            client.await_answers(service["name"], *([self._app.name] if status == "passing" else []))
        return seconds

    def _new_service(self, index):
        return {"name": f"app-{next(self._serial)}", "port": self._app.server_port, "tags": ["new"],
                "node": {"name": f"ext-{index // SERVICES_ON_A_NODE}", "address": network.NODE_ADDRESS},
                "check": {"http": self._app.url("/health"), "interval": "2s"}}


class Daemon:
    def __init__(self, lab, name, agent, program):
        self.name, self._lab, self._agent, self._program, self._listen = name, lab, agent, program, f"127.0.0.1:{free_port()}"
        self.start()

    def start(self):
        self.process = self._lab.start(
            f"sync-{self.name}", self._program, "run", "--catalog", self.name, "--owner", "externals", "--listen",
            self._listen, "--http-addr", self._agent.url, "--token-file", "token", "--ca-file", CA, "--client-cert",
            CLI_CERT, "--client-key", CLI_KEY)
        wait_for("a writer", lambda: self.status()["writer"])

    def status(self):
        return json.loads(fetch(f"http://{self._listen}/status"))


def writer_and_standby(daemons):
    wait_for("one writer", lambda: sum(daemon.status()["is_writer"] for daemon in daemons) == 1)
    return sorted(daemons, key=lambda daemon: not daemon.status()["is_writer"])


def require(holds, failure):
    if not holds:
        raise AssertionError(failure)


def end_the_writer(files, daemons, number, bound):
    """The takeover is complete when an edit that only the standby has read is in the catalog."""
    writer, standby = writer_and_standby(daemons)
    before, began = files.checks(), time.monotonic()
    writer.process.send_signal(number)
    files.copies = {standby.name}
    files.edit()
    wait_for("the standby's write", lambda: files.checks() != before)
    seconds = time.monotonic() - began
    require(seconds <= bound, f"the takeover took {seconds:.1f} s")
    files.await_equal()
    rewritten = [id for id, check in files.checks().items() if before.get(id) != check]
    require(len(rewritten) == 1, f"one edit rewrote the checks of {rewritten}")

    writer.process.wait()
    files.copies = {"a", "b"}
    files.save()
    writer.start()
    return f"the standby wrote after {seconds:.1f} s"


def pause_the_writer(files, daemons, app):
    """The paused writer's file and its probes' results go out of date, and it must write neither."""
    writer, standby = writer_and_standby(daemons)
    with steady_edits([files]):
        writer.process.send_signal(signal.SIGSTOP)
        files.copies = {standby.name}
        app.statuses["/health"] = 503
        time.sleep(33)
    files.await_equal("critical")
    time.sleep(4)

    before = files.nodes()
    writer.process.send_signal(signal.SIGCONT)
    wait_for("it to stand by", lambda: not writer.status()["is_writer"])
    time.sleep(15)
    require(files.nodes() == before, "the catalog changed after the old writer was resumed")
    files.copies = {"a", "b"}
    app.statuses["/health"] = 200
    return "it wrote nothing when it was resumed"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default=CONSUL_SYNC)
    program = parser.parse_args().program
    network.set_up()

    with Lab("consul", program) as lab:
        cluster, app = Cluster(lab, default_token=False), healthy_app("external")
        app.statuses["/health"] = 200
        cluster.call("/v1/acl/policy", {"Name": "externals", "Rules": RULES}, "PUT")
        lab.write("token", cluster.call("/v1/acl/token", {"Policies": [{"Name": "externals"}]}, "PUT")["SecretID"])
        files = Files(cluster, lab, app)
        daemons = [Daemon(lab, name, client, program) for name, client in zip("ab", cluster.clients)]
        print(f"start: equal after {files.await_equal():.1f} s", flush=True)

        with steady_edits([files]) as edited:
            kill_the_leader(cluster, None)
        print(f"leader killed: {len(edited)} edits, equal {files.await_equal():.1f} s after the last", flush=True)
        for what, disrupt in {"writer stopped cleanly": lambda: end_the_writer(files, daemons, signal.SIGTERM, 2),
                              "writer killed": lambda: end_the_writer(files, daemons, signal.SIGKILL, 25),
                              "writer paused for 40 s": lambda: pause_the_writer(files, daemons, app)}.items():
            result = disrupt()
            with steady_edits([files]) as edited:
                pass
            print(f"{what}: {result}; then {len(edited)} edits, equal {files.await_equal():.1f} s after the last", flush=True)


if __name__ == "__main__":
    main()
