"""Usage: python3 -m e2e.addresses_test PROGRAM [TEST...]

Tries the default addresses on a real Consul that is not on loopback, with a client on another host.
"""

import json
import subprocess
import sys

import network
from agents import Agent, fetch, free_port, wait_for
from client import Client
from one_server import App, Scene, healthy_app, main

# The node has this address too, but not on the interface of its default route.
SECOND_ADDRESS = "203.0.113.1"


def job(name, port=""):
    return f"""job "{name}" {{
      group "g" {{
        network {{
          port "http" {{ {port} }}
        }}
        service {{
          name = "{name}"
          port = "http"
          check {{
            type     = "http"
            path     = "/"
            interval = "1s"
            timeout  = "10s"
          }}
        }}
      }}
    }}"""


def checks_of(agent, name):
    """Returns the agent's HTTP checks of the service."""
    return [check for check in agent.call("/v1/agent/checks").values() if (check["ServiceName"], check["Type"]) == (name, "http")]


def await_probe_at(agent, name, address):
    """Returns the check, once its last probe was of that address."""
    return wait_for(f"a probe of {name} at {address}",
                    lambda: next((check for check in checks_of(agent, name) if f"//{address}:" in check["Output"]), None))


class AddressesTest(Scene):
    address = network.NODE_ADDRESS

    def serve(self, name):
        app = healthy_app(name)
        self.addCleanup(app.close)
        return app.server_port

    def second_agent(self, **config):
        agent = Agent(self.lab, f"second-{free_port()}", {"log_level": "warn", **config}, token=self.token, flags=["-dev"],
                      address=SECOND_ADDRESS)
        self.addCleanup(agent.kill)
        return agent

    def start_beside(self, agent, subcommand, *arguments):
        process = self.lab.start(f"sync-{free_port()}", self.program, subcommand, "--http-addr", agent.url, *arguments)
        self.addCleanup(process.kill)

    def test_a_command_that_listens_on_loopback_alone_is_not_passing(self):
        hidden = App(name="hidden")
        self.addCleanup(hidden.close)
        hidden.statuses["/"] = 200
        self.start("exec", "--name", "hidden", "--port", hidden.server_port, "--check-http", "/", "--check-interval", "1s",
                   "--", "sleep", "600")
        self.assertEqual(await_probe_at(self.consul, "hidden", self.address)["Status"], "critical")

    def test_a_client_reaches_a_command_that_listens_where_it_is_told(self):
        self.lab.write("site/index.html", "told")
        self.start("exec", self.lab.write("told.nomad", job("told")), "--", "sh", "-c",
                   f'exec {sys.executable} -m http.server -d site --bind "$NOMAD_IP_http" "$NOMAD_PORT_http"')
        Client(self.consul).await_answers("told", "told")

    def test_checks_move_to_the_address_of_an_agent_that_starts_later(self):
        agent, port = self.second_agent(), self.serve("late")
        told = self.lab.dir / "address"
        self.start_beside(agent, "run", self.lab.write("followed.nomad", job("followed", f"static = {port}")))
        self.start_beside(agent, "exec", self.lab.write("wrapped.nomad", job("wrapped", f"static = {port}")), "--", "sh", "-c",
                          f'printf %s "$NOMAD_IP_http" > {told}; exec sleep 600')
        self.assertEqual(wait_for("the command", told.read_text), network.NODE_ADDRESS)
        agent.start()
        for name in "followed", "wrapped":
            self.assertEqual(await_probe_at(agent, name, SECOND_ADDRESS)["Status"], "passing")

    def test_a_token_that_cannot_read_the_agent(self):
        agent = self.second_agent(primary_datacenter="dc1", acl={
            "enabled": True, "default_policy": "deny", "tokens": {"master": self.token, "agent": self.token}})
        agent.start()
        wait_for("the node", lambda: agent.call(f"/v1/health/node/{agent.name}"))
        file = self.lab.write("denied.nomad", job("denied", f"static = {self.serve('denied')}"))
        self.consul = agent

        write = 'service "denied" { policy = "write" }\n'
        guessed = self.sync("apply", file, token=self.make_token(write))
        self.assertIn("agent:read", guessed.stderr)
        first = await_probe_at(agent, "denied", network.NODE_ADDRESS)

        found = self.sync("apply", file, token=self.make_token(write + f'node "{agent.name}" {{ policy = "read" }}'))
        self.assertEqual(found.stderr, "")
        self.assertEqual([(check["CheckID"], check["Status"]) for check in checks_of(agent, "denied")],
                         [(first["CheckID"], "passing")])
        await_probe_at(agent, "denied", SECOND_ADDRESS)

    def test_a_process_on_another_host_than_its_agent_must_give_its_address(self):
        def from_afar(subcommand, *arguments):
            command = [self.program, subcommand, "--http-addr", self.consul.public_url, "--token-file", "token",
                       "--owner", self.owner, *arguments]
            return network.on_client_host(
                lambda: subprocess.run(command, cwd=self.lab.dir, text=True, capture_output=True, timeout=60, check=False)).result()

        service = "--name", "afar", "--port", "80"
        for refused in (from_afar("exec", *service, "--", "echo", "started"),
                        from_afar("run", "--sidecar", self.declare({"name": "afar"}))):
            self.assertEqual((refused.returncode, refused.stdout), (3, ""))
            self.assertIn("--address", refused.stderr)
        self.assertEqual(from_afar("exec", *service, "--address", network.CLIENT_ADDRESS, "--", "echo", "started").stdout,
                         "started\n")
        self.assertIn("--address", from_afar("plan", self.declare({"name": "afar"})).stderr)

    def test_an_agent_at_another_address_of_this_host_is_not_remote(self):
        command = [self.program, "exec", "--http-addr", self.consul.public_url, "--token-file", "token", "--name", "near", "--", "true"]
        subprocess.run(command, cwd=self.lab.dir, timeout=60, check=True)

    def test_the_status_page_shows_output_to_loopback_alone(self):
        port = free_port()
        file = self.declare({"name": "shown", "check": {"http": f"http://127.0.0.1:{self.serve('private')}/", "interval": "1s"}})
        self.start_beside(self.consul, "run", file, "--token-file", "token", "--listen", f":{port}", "--resync-interval", "1s")
        wait_for("the output", lambda: "private" in fetch(f"http://127.0.0.1:{port}/status"))
        page = json.loads(network.on_client_host(fetch, f"http://{self.address}:{port}/status").result())
        self.assertEqual([(check["health"], check["output"]) for check in page["services"][0]["checks"]], [("passing", "")])


if __name__ == "__main__":
    network.set_up()
    subprocess.run(["ip", "address", "add", f"{SECOND_ADDRESS}/32", "dev", "lo"], check=True)
    main()
