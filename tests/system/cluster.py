#!/usr/bin/env python3
"""Disrupts a real Consul cluster while service files are edited, and checks after each disruption that the catalog
matches the files again, and that a client on another host reaches each application. The cluster has 3 servers
and 2 client agents, with ACLs and TLS. Beside each client agent, a `consul-sync run` keeps 100 services. This script
needs `consul` on PATH."""

import argparse
import contextlib
import itertools
import json
import random
import shutil
import ssl
import threading
import time
import uuid

import network
from agents import CONSUL_SYNC, Agent, Lab, wait_for
from client import Client
from one_server import healthy_app

FILES, SERVICES_IN_A_FILE = 10, 10
EDITS_A_SECOND = 10
APPLICATIONS = 5  # The services of one `run` share this many.
WRITE_APPS = 'service_prefix "app-" { policy = "write" }'
CA, CLI_CERT, CLI_KEY = "consul-agent-ca.pem", "dc1-cli-consul-0.pem", "dc1-cli-consul-0-key.pem"


class Cluster:
    def __init__(self, lab, default_token):
        for what in (["ca", "create"], *(["cert", "create", role] for role in ("-server", "-client", "-cli"))):
            if lab.start("tls", "consul", "tls", *what).wait() != 0:
                raise RuntimeError("consul could not make the certificates")
        tls = ssl.create_default_context(cafile=lab.dir / CA)
        tls.load_cert_chain(lab.dir / CLI_CERT, lab.dir / CLI_KEY)
        tls.check_hostname = False  # The certificates do not name the node's address.
        token = str(uuid.uuid4())

        def agent(role, index, **config):
            return Agent(lab, f"{role}-{index}", tls=tls, token=token, address=network.NODE_ADDRESS, config={
                "node_id": str(uuid.uuid4()),  # A fixed ID lets an agent rejoin after its data is deleted.
                "acl": {"enabled": True, "default_policy": "deny", "tokens": {"master": token, "agent": token}},
                "primary_datacenter": "dc1",
                "ca_file": CA, "cert_file": f"dc1-{role}-consul-0.pem", "key_file": f"dc1-{role}-consul-0-key.pem",
                "verify_incoming": True, "verify_outgoing": True, "verify_server_hostname": True,
                "retry_interval": "1s", **config})

        self.servers = [agent("server", index, server=True, bootstrap_expect=3) for index in range(3)]
        self.clients = [agent("client", index) for index in range(2)]
        for member in self.servers + self.clients:
            member.config["retry_join"] = [server.gossip_address for server in self.servers]
            member.start()
        wait_for("all five agents", lambda: len(self.call("/v1/catalog/nodes")) == 5, 120)
        # An agent starts with the legacy ACL system, and switches to the current one a few seconds later.
        for member in self.servers + self.clients:
            wait_for(f"ACLs on {member.name}", lambda: member.call("/v1/acl/policies"), 120)
        if default_token:
            self._give_clients_a_default_token()

    def _give_clients_a_default_token(self):
        """A Consul 1.7 agent that lost its data uses the default token to remove its old services from the catalog."""
        self.call("/v1/acl/policy", {"Name": "apps", "Rules": WRITE_APPS}, "PUT")
        secret = self.call("/v1/acl/token", {"Policies": [{"Name": "apps"}]}, "PUT")["SecretID"]
        for client in self.clients:
            client.config["acl"]["tokens"]["default"] = secret
            client.call("/v1/agent/token/default", {"Token": secret}, "PUT")

    def call(self, *args):
        return next(server for server in self.servers if server.process.poll() is None).call(*args)

    def leader(self):
        address = wait_for("a leader", lambda: self.call("/v1/status/leader"))
        return next(server for server in self.servers if address.endswith(f":{server.config['ports']['server']}"))

    def await_writes(self):
        wait_for("the servers to take a write", lambda: self.call("/v1/kv/probe", "", "PUT"), 120)


class Sidecar:
    """One `consul-sync run`, and the files that it follows."""

    def __init__(self, cluster, agent, program, seed):
        self.cluster, self.agent, self._program = cluster, agent, program
        self._random, self._serial = random.Random(seed), itertools.count()
        apps = [healthy_app(f"{agent.name}/{index}") for index in range(APPLICATIONS)]
        self._app_names = {app.server_port: app.name for app in apps}
        self._files = [[self._new_service() for _ in range(SERVICES_IN_A_FILE)] for _ in range(FILES)]
        self._save(*range(FILES))
        rules = f'{WRITE_APPS}\nnode "{agent.name}" {{ policy = "read" }}'
        cluster.call("/v1/acl/policy", {"Name": agent.name, "Rules": rules}, "PUT")
        self.token = self.issue_token()
        self.start()

    def issue_token(self):
        token = self.cluster.call("/v1/acl/token", {"Policies": [{"Name": self.agent.name}]}, "PUT")
        self.agent.lab.write(f"{self.agent.name}.token", token["SecretID"])
        return token

    def start(self):
        name = self.agent.name
        self.process = self.agent.lab.start(
            f"{name}-sync", self._program, "run", name, "--owner", name, "--http-addr", self.agent.url,
            "--token-file", f"{name}.token", "--ca-file", CA, "--client-cert", CLI_CERT, "--client-key", CLI_KEY)

    def edit(self):
        here, there = self._random.sample(range(FILES), 2)
        services, others = self._files[here], self._files[there]
        index = self._random.randrange(SERVICES_IN_A_FILE)
        kind = self._random.choice(["tag", "port", "replace", "trade"])
        if kind == "tag":
            services[index]["tags"] = [f"route=https://example.test//{next(self._serial)}?a b"]
        elif kind == "port":
            services[index] |= self._some_application()
        elif kind == "replace":
            services[index] = self._new_service()
        else:
            services[index], others[index] = others[index], services[index]
            self._save(there)
        self._save(here)

    def differences(self):
        """Returns the services and checks that are declared but not in the catalog, or the other way round."""
        declared = list(itertools.chain(*self._files))
        wanted = {(each["name"], each["port"], *each["tags"]) for each in declared}
        wanted |= {f"service:{each['name']}" for each in declared}
        node = self.cluster.call(f"/v1/catalog/node/{self.agent.name}") or {"Services": {}}
        found = {(each["ID"], each["Port"], *each["Tags"]) for each in node["Services"].values()}
        found |= {check["CheckID"] for check in self.cluster.call(f"/v1/health/node/{self.agent.name}")
                  if check["ServiceID"]}
        return wanted ^ found

    def await_reachable(self):
        client = Client(self.agent)
        for service in itertools.chain(*self._files):
            client.await_answers(service["name"], self._app_names[service["port"]])

    def _some_application(self):
        port = self._random.choice(list(self._app_names))
        return {"port": port, "check": {"tcp": f"{network.NODE_ADDRESS}:{port}", "interval": "10s"}}

    def _new_service(self):
        return {"name": f"app-{self.agent.name}-{next(self._serial)}", "tags": ["new"], **self._some_application()}

    def _save(self, *indexes):
        for index in indexes:
            self.agent.lab.write(f"{self.agent.name}/{index}.json", json.dumps({"services": self._files[index]}))


@contextlib.contextmanager
def steady_edits(sidecars):
    """Edits files from 3 s before the block until 3 s after it. Yields a list that gains one item for each edit."""
    edited, done = [], threading.Event()

    def keep_editing():
        for sidecar in itertools.cycle(sidecars):
            if done.wait(1 / EDITS_A_SECOND):
                return
            sidecar.edit()
            edited.append(sidecar)

    editor = threading.Thread(target=keep_editing)
    editor.start()
    try:
        time.sleep(3)
        yield edited
        time.sleep(3)
    finally:
        done.set()
        editor.join()


def kill_the_leader(cluster, _):
    leader = cluster.leader()
    leader.kill()
    cluster.await_writes()
    leader.start()


def lose_and_regain_quorum(cluster, _):
    for server in cluster.servers[1:]:
        server.kill()
    time.sleep(20)
    for server in cluster.servers[1:]:
        server.start()
    cluster.await_writes()


def wipe_a_client(_, sidecars):
    agent = sidecars[0].agent
    agent.kill()
    shutil.rmtree(agent.data_dir)
    time.sleep(5)
    agent.start()


def rotate_the_tokens(cluster, sidecars):
    for sidecar in sidecars:
        old, sidecar.token = sidecar.token, sidecar.issue_token()
        cluster.call(f"/v1/acl/token/{old['AccessorID']}", None, "DELETE")
    time.sleep(35)  # An agent caches tokens, so it accepts a deleted one for another 30 s.


def kill_a_sidecar(_, sidecars):
    sidecars[1].process.kill()
    sidecars[1].process.wait()
    time.sleep(5)
    sidecars[1].start()


def seconds_to_converge(sidecars):
    began = time.monotonic()
    try:
        wait_for("the catalog to equal the files", lambda: not any(each.differences() for each in sidecars), 240)
    except TimeoutError:
        for sidecar in sidecars:
            print(sidecar.agent.name, "differs in", sidecar.differences())
        raise
    seconds = time.monotonic() - began
    for sidecar in sidecars:
        sidecar.await_reachable()
    if any(sidecar.process.poll() is not None for sidecar in sidecars):
        raise RuntimeError("a sidecar has exited")
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default=CONSUL_SYNC)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-default-token", action="store_true",
                        help="give the clients no default token; Consul 1.7 may then leave a service in the catalog")
    options = parser.parse_args()
    network.set_up()

    with Lab("consul", options.program) as lab:
        cluster = Cluster(lab, default_token=not options.no_default_token)
        sidecars = [Sidecar(cluster, agent, options.program, f"{options.seed} {agent.name}")
                    for agent in cluster.clients]
        print(f"start: equal after {seconds_to_converge(sidecars):.1f} s", flush=True)
        for disrupt in (kill_the_leader, lose_and_regain_quorum, wipe_a_client, rotate_the_tokens, kill_a_sidecar):
            with steady_edits(sidecars) as edited:
                disrupt(cluster, sidecars)
            print(f"{disrupt.__name__.replace('_', ' ')}: {len(edited)} edits, "
                  f"equal {seconds_to_converge(sidecars):.1f} s after the last", flush=True)


if __name__ == "__main__":
    main()
