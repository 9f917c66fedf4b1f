#!/usr/bin/env python3
"""Runs examples/redis with three real Redis servers and three Sentinels, kills the primary, and checks how soon after
the promotion Consul's DNS gives the new one. A client on another host must then reach it. This script needs `consul`,
`redis-server` and `redis-cli` on PATH."""

import argparse
import contextlib
import re
import shutil
import socket
import struct
import time
from pathlib import Path

import network
from agents import CONSUL_SYNC, Agent, Lab, free_port, skip, wait_for
from client import Client

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "redis"
INTERVAL = 0.5  # As in the example.


def ask_redis(port, command, host="127.0.0.1"):
    """The command's reply must be a bulk string. Returns "" if Redis drops the client, as it does at a promotion."""
    with socket.create_connection((host, port)) as connection, contextlib.suppress(ConnectionError):
        connection.sendall(f"{command}\r\n".encode())
        reply = connection.makefile("rb")
        if length := reply.readline()[1:]:
            return reply.read(int(length)).decode()
    return ""


def ports_in_dns(dns_port, name):
    """Returns the ports of the name's SRV records."""
    question = b"".join(bytes([len(label)]) + label.encode() for label in name.split(".")) + struct.pack("!BHH", 0, 33, 1)
    with socket.socket(type=socket.SOCK_DGRAM) as client:
        client.settimeout(5)
        client.sendto(struct.pack("!6H", 1, 0, 1, 0, 0, 0) + question, ("127.0.0.1", dns_port))
        reply = client.recv(4096)
    ports, at = set(), 12 + len(question)
    for _ in range(struct.unpack_from("!H", reply, 6)[0]):
        at = at + 2 if reply[at] >= 0xC0 else reply.index(0, at) + 1  # The name is a pointer, or is written out.
        length, _, _, port = struct.unpack_from("!4H", reply, at + 8)
        ports.add(port)
        at += 10 + length
    return ports


def roles_that_a_client_finds(client, tag):
    """Returns what each passing instance with this tag calls itself."""
    def ask(instance):
        service = instance["Service"]
        reply = ask_redis(service["Port"], "INFO replication", service["Address"] or instance["Node"]["Address"])
        return re.findall(r"(?m)^role:(\w+)", reply)

    return [role for each in client.instances("redis", f"&tag={tag}") for role in network.on_client_host(ask, each).result()]


def first_moment(what, condition):
    """Returns the time of the last look before the condition held, and of the first at which it did, with its value."""
    before, deadline = time.monotonic(), time.monotonic() + 120
    while before < deadline:
        looked = time.monotonic()
        if value := condition():
            return before, time.monotonic(), value
        before = looked
        time.sleep(0.005)
    raise TimeoutError(f"gave up waiting for {what}")


def start_redis(lab, consul, program):
    """Returns the servers by port, the first of which is the primary."""
    servers = {}
    for port in (free_port() for _ in range(3)):
        replica_of = ["--replicaof", "127.0.0.1", next(iter(servers))] if servers else []
        servers[port] = lab.start(f"redis-{port}", "redis-server", "--protected-mode", "no", "--port", port, "--save", "",
                                  "--dbfilename", f"{port}.rdb", "--repl-diskless-sync-delay", 0, *replica_of)
        # The three share one agent here, so each needs an ID of its own.
        file = lab.write(f"redis-{port}.hcl", (EXAMPLE / "redis.hcl").read_text().replace("6379", str(port)))
        lab.start(f"sync-{port}", program, "run", file, "--enable-script-checks", "--hash-ids", "--http-addr", consul.url)
    return servers


def start_sentinels(lab, primary):
    ports = [free_port() for _ in range(3)]
    for port in ports:
        config = (EXAMPLE / "sentinel.conf").read_text().replace("port 26379", f"port {port}\nbind 127.0.0.1")
        file = lab.write(f"sentinel-{port}.conf", config.replace("192.0.2.1 6379", f"127.0.0.1 {primary}"))
        lab.start(f"sentinel-{port}", "redis-server", file, "--sentinel")
    wait_for("the Sentinels", lambda: all("slaves=2,sentinels=3" in ask_redis(port, "INFO sentinel") for port in ports))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=CONSUL_SYNC)
    parser.add_argument("--allowance", type=float, default=0.1, metavar="SECONDS",
                        help="how much longer than one interval DNS may take (default: 0.1)")
    options = parser.parse_args()
    for needed in ("consul", "redis-server", "redis-cli"):
        if not shutil.which(needed):
            skip(f"there is no {needed} on PATH")
    network.set_up()

    with Lab() as lab:
        consul = Agent(lab, "server", {"log_level": "warn"}, flags=["-dev"], address=network.NODE_ADDRESS)
        client, dns = Client(consul), free_port()
        consul.config["ports"]["dns"] = dns
        consul.start()
        servers = start_redis(lab, consul, options.program.absolute())
        old, *replicas = servers

        def holders(role):
            return ports_in_dns(dns, f"{role}.redis.service.consul")

        wait_for("the roles", lambda: holders("primary") == {old} and holders("replica") == set(replicas))
        start_sentinels(lab, old)
        servers[old].kill()
        not_yet, _, (new,) = first_moment("the promotion", lambda: [
            port for port in replicas if "role:master" in ask_redis(port, "INFO replication")])
        _, answered, _ = first_moment("DNS", lambda: holders("primary") == {new})
        wait_for("the other replica", lambda: holders("replica") == set(replicas) - {new})
        for tag, role in ("primary", "master"), ("replica", "slave"):
            wait_for(f"a client to reach the {tag}", lambda: roles_that_a_client_finds(client, tag) == [role])

        print(f"DNS gave the new primary {(answered - not_yet) * 1000:.0f} ms after its promotion")
        if answered - not_yet > INTERVAL + options.allowance:
            raise SystemExit(f"that is more than the interval of {INTERVAL} s plus {options.allowance} s")


if __name__ == "__main__":
    main()
