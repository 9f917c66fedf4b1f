"""Usage: python3 -m e2e.serve.serve_test PROGRAM [TEST...]

Tries `consul-sync serve` on a real Consul.
"""

import itertools
import json
import os
import re
import signal
import subprocess
from pathlib import Path

from agents import fetch, free_port, wait_for
from one_server import Scene, main

WEB = [{"name": "web", "port": 8080, "check": {"name": "up", "ttl": "1h"}}]
SCRIPT_JOB = """job "shop" {
  group "g" {
    network {
      port "http" {}
    }
    task "t" {
      driver = "raw_exec"
      service {
        name = "web"
        port = "http"
        check {
          type     = "script"
          command  = "/bin/sh"
          args     = ["-c", "printenv NOMAD_PORT_http"]
          interval = "1h"
          timeout  = "30s"
        }
      }
    }
  }
}"""


class Parent:
    """The parent's end of the two pipes."""

    def __init__(self, process):
        self.process, self.events, self._ids = process, [], itertools.count(1)

    def write(self, line):
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def send(self, method, **params):
        number = next(self._ids)
        self.write(json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}).encode())
        return number

    def reply(self):
        while "id" not in (message := json.loads(self.process.stdout.readline())):
            self.events.append(message["params"])
        return message

    def ask(self, method, **params):
        number, reply = self.send(method, **params), self.reply()
        assert reply["id"] == number, reply
        return reply

    def call(self, method, **params):
        reply = self.ask(method, **params)
        assert "result" in reply, reply
        return reply["result"]

    def declare(self, workload, **params):
        result = self.call("set", workload=workload, **params)
        self.call("wait_synced", workload=workload, timeout="60s")
        return result

    def end(self):
        self.process.stdin.close()
        return self.process.wait(60)


class ServeTest(Scene):
    def tearDown(self):
        self.doCleanups()
        self.sync("purge", "--yes")

    def serve(self, *flags):
        environment = {key: value for key, value in os.environ.items() if not key.startswith("CONSUL_")}
        log = self.enterContext(open(self.lab.dir / f"{self.owner}.log", "a"))
        process = self.enterContext(subprocess.Popen(self.command("serve", *flags), cwd=self.lab.dir, env=environment,
                                                     stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log))
        self.addCleanup(process.kill)
        return Parent(process)

    def names(self):
        return sorted(service["Service"] for service in self.consul.call("/v1/agent/services").values())

    def checks(self, name):
        return [check for check in self.consul.call("/v1/agent/checks").values() if check["Name"] == name]

    def test_the_parent_can_drain_after_ctrl_c(self):
        parent = self.serve()
        parent.declare("a", services=WEB)
        parent.process.send_signal(signal.SIGINT)
        parent.call("status")
        parent.call("drain", workload="a", timeout="60s")
        self.assertEqual((self.names(), parent.end()), ([], 0))

    def test_register_report_and_drain(self):
        port = free_port()
        parent = self.serve("--listen", f"127.0.0.1:{port}")
        first = parent.declare("a", services=WEB)["services"][0]
        parent.declare("b", services=WEB)
        parent.call("restored")
        wait_for("readiness", lambda: fetch(f"http://127.0.0.1:{port}/readyz"))
        parent.call("update_ttl", workload="a", check="up", health="passing")
        passing = wait_for("the report", lambda: [check["CheckID"] for check in self.checks("up") if check["Status"] == "passing"])
        self.assertEqual(passing, [first["checks"][0]["id"]])
        self.assertEqual([(status["id"], status["state"]) for status in parent.call("status", workload="a")], [(first["id"], "synced")])

        parent.call("drain", workload="a", timeout="60s")
        self.assertEqual(self.names(), ["web"])
        wait_for("the event", lambda: parent.call("resync") or ("removed", "a") in [(e["kind"], e["workload"]) for e in parent.events])
        self.assertEqual(parent.ask("drain", workload="other", timeout="1s")["error"]["data"]["kind"], "not_found")
        self.assertEqual(parent.end(), 0)
        self.assertEqual(self.names(), ["web"])

    def test_the_lines_in_the_manual(self):
        page = (Path(__file__).parents[3] / "docs/embedding.md").read_text()
        parent = self.serve()
        requests = re.findall(r"^> (.*)", page, re.MULTILINE)
        self.assertGreater(len(requests), 3)
        for request in requests:
            parent.write(request.encode())
            self.assertIn("result", parent.reply())

    def test_a_bad_line_gets_an_error_and_changes_nothing(self):
        parent = self.serve()
        parent.declare("a", services=[{"id": "mine", "name": "web"}])
        for line, code in [(b'{"token": "hunter2', -32700), (b'"\xff"', -32700), (b"[1e999]", -32700), (b"[]", -32600),
                           (b"[" * 100000, -32600), (b" " * (5 << 20) + b"{}", -32600), (b'{"id": 1, "method": "resync"}', -32600)]:
            parent.write(line)
            error = parent.reply()["error"]
            self.assertEqual(error["code"], code, line[:40])
            self.assertNotIn("hunter2", error["message"])
        for method, params, words in [("delete", {}, "no method"), ("remove", {"workload": "a", "now": True}, '"now"'),
                                      ("drain", {"workload": "a", "timeout": 10}, "a duration"),
                                      ("set", {"workload": "a"}, '"services"'),
                                      ("set", {"workload": "a", "services": [{"name": "web", "port": 70000}]}, "70000"),
                                      ("set", {"workload": "a", "job": SCRIPT_JOB}, "--enable-script-checks")]:
            self.assertIn(words, parent.ask(method, **params)["error"]["message"])
        parent.write(b'\xef\xbb\xbf{"jsonrpc": "2.0", "method": "promote", "params": {"workload": "b"}}\r\n')
        wait_for("the failure", lambda: parent.call("resync") or [e for e in parent.events if e["message"].startswith("promote")])
        self.assertEqual([status["state"] for status in parent.call("status")], ["synced"])
        self.assertEqual(list(self.consul.call("/v1/agent/services")), ["mine"])

    def test_a_refused_workload_keeps_the_services_of_the_last_run(self):
        first = self.serve()
        first.declare("a", services=WEB)
        first.end()
        second = self.serve()
        self.assertIn("error", second.ask("set", workload="a", services=[{"name": "web", "port": "eighty"}]))
        second.call("restored")
        second.declare("b", services=[{"name": "db"}])
        self.assertEqual([status["name"] for status in second.call("status")], ["db"])
        self.assertEqual(self.names(), ["db", "web"])
        second.call("remove", workload="a")
        wait_for("the removal", lambda: self.names() == ["db"])

    def test_a_wait_holds_up_no_other_call_and_not_the_exit(self):
        self.consul.call("/v1/agent/service/register", {"Name": "taken"}, "PUT")
        self.addCleanup(self.consul.call, "/v1/agent/service/deregister/taken", None, "PUT")
        parent = self.serve()
        parent.call("set", workload="a", services=[{"id": "taken", "name": "web"}])
        waiting = parent.send("wait_synced", workload="a", timeout="24h")
        parent.declare("b", services=WEB)
        self.assertEqual(parent.ask("wait_synced", workload="a", timeout="10ms")["error"]["data"]["kind"], "timed_out")
        self.assertEqual(parent.end(), 0)
        reply = parent.reply()
        self.assertEqual((reply["id"], reply["error"]["data"]["kind"]), (waiting, "cancelled"))

    def test_a_parent_that_stops_reading_blocks_nothing_and_loses_no_reply(self):
        parent = self.serve("--lease", "3s")
        parent.declare("a", services=WEB)
        asked = [parent.send("status") for _ in range(1000)]  # The replies are several times what a pipe holds.
        asked.append(parent.send("set", workload="b", services=[{"name": "db"}]))
        wait_for("the second service", lambda: self.names() == ["db", "web"])
        for lease in self.checks("consul-sync lease"):
            self.consul.call(f"/v1/agent/check/warn/{lease['CheckID']}", None, "PUT")
        wait_for("renewals", lambda: [lease["Status"] for lease in self.checks("consul-sync lease")] == ["passing"] * 2)
        self.assertEqual([parent.reply()["id"] for _ in asked], asked)

    def test_a_job_keeps_its_picked_port_and_its_script_runs(self):
        parent = self.serve("--enable-script-checks", "--sidecar", "--shutdown-delay", "0s")
        port = parent.declare("a", job=SCRIPT_JOB)["ports"]["http"]
        again = parent.declare("a", job=SCRIPT_JOB, group="g", allocation={"index": 0})
        self.assertEqual(again["tasks"][0]["environment"]["NOMAD_PORT_http"], str(port))
        wait_for("the script", lambda: [check for check in self.consul.call("/v1/agent/checks").values()
                                        if (check["Status"], check["Output"]) == ("passing", f"{port}\n")])
        self.assertEqual(parent.end(), 0)
        self.assertEqual(self.names(), [])

    def test_an_external_service(self):
        parent = self.serve("--catalog")
        parent.call("restored")
        parent.declare("a", services=[{"name": "pg", "port": 5432, "node": {"name": "db-1", "address": "192.0.2.1"}}])
        self.assertEqual([entry["Node"] for entry in self.consul.call("/v1/catalog/service/pg")], ["db-1"])
        self.assertTrue(parent.call("writer")["is_this_process"])
        parent.call("drain", workload="a", timeout="60s")
        self.assertEqual(self.consul.call("/v1/catalog/service/pg"), [])


if __name__ == "__main__":
    main()
