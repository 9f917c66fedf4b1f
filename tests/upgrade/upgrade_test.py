"""Usage: python3 -m upgrade.upgrade_test PROGRAM [-k PATTERN]

Each test stores in a real Consul what a release stored, and then runs today's program on the same inputs.
"""

import collections
import contextlib
import functools
import json
import re
import shutil
import sys
import unittest
from pathlib import Path
from urllib.parse import quote

from agents import skip, wait_for

from .cases import CASES
from .stage import HERE, Stage

# A daemon reports these TTL checks as passing.
KEPT_PASSING = ("consul-sync lease", "HEALTHCHECK")


def _is_maintenance(check):
    return check["CheckID"].startswith("_service_maintenance:")


def _written_names(requests):
    """Returns the service's name for each registration, and the route of any other write but the election's."""
    for request in filter(lambda each: each.is_write(), requests):
        if request.target.startswith("/v1/agent/service/register"):
            service = json.loads(request.body)
            if not service["Meta"]["sync-digest"].endswith("-unconfirmed"):  # A draft comes before an edit of a check.
                yield service["Name"]
        elif request.target.startswith("/v1/txn"):
            for operation in json.loads(request.body):
                if "Service" in operation:
                    yield operation["Service"]["Service"].get("Service", "a deletion")
                elif "Node" in operation and operation["Node"]["Verb"] != "get":
                    yield "a node"
        elif not request.target.startswith(("/v1/session/", "/v1/kv/")):
            yield request.target


class UpgradeTest(unittest.TestCase):
    program = None
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.stage = Stage(cls.enterClassContext(contextlib.ExitStack()))
        cls.agent = cls.stage.agent

    def setUp(self):
        self.stage.clear()

    def agent_checks(self):
        return list(self.agent.call("/v1/agent/checks").values())

    def replay(self, writes):
        for write in writes:
            body = write["body"]
            if body and body.get("EnableTagOverride"):
                body = {**body, "Tags": ["set-by-another-tool"]}
            self.agent.call(write["target"], body, "PUT")

    def report_health(self):
        """Most TTL checks are set to warning, a status that no new check starts with."""
        for check in self.agent_checks():
            if check["Type"] == "ttl":
                verb = "pass" if check["Name"] in KEPT_PASSING else "warn"
                self.agent.call(f"/v1/agent/check/{verb}/{quote(check['CheckID'])}", None, "PUT")

    def probes_have_settled(self):
        """A sidecar's alias check has the worst status of its parent's checks."""
        checks = self.agent_checks()

        def has_settled(check):
            if check["Type"] != "alias":
                return check["Status"] != "critical" or _is_maintenance(check)
            parent = check["ServiceID"].removesuffix("-sidecar-proxy")
            statuses = [each["Status"] for each in checks if each["ServiceID"] == parent]
            return check["Status"] == max(statuses, key=["passing", "warning", "critical"].index, default="passing")

        return all(map(has_settled, checks))

    def visible_state(self):
        """Returns the services and the checks."""
        nodes = self.stage.external_nodes()
        services = [*self.agent.call("/v1/agent/services").values(), *(each for node in nodes for each in node["Services"])]
        checks = [*self.agent_checks(), *(each for node in nodes for each in node["Checks"] or [])]
        return ({each["ID"]: [each["Service"], each["Address"], each["Port"], each["Tags"], each["Meta"]["sync-owner"]]
                 for each in services},
                {each["CheckID"]: {"service": each["ServiceID"], "reason": _is_maintenance(each) and each["Notes"],
                                   "status": each["Status"]}
                 for each in checks})

    def take_over(self, recording, command):
        self.replay(recording["writes"])
        wait_for("the checks", lambda: self.report_health() or self.probes_have_settled())
        services_before, checks_before = self.visible_state()

        states, arguments = [], [command, *recording["arguments"][1:]]
        with self.stage.proxy(lambda: states.append(self.visible_state())) as proxy:
            if command == "apply":
                done = self.stage.run(self.program, proxy, *arguments)
                self.assertEqual(done.returncode, 0, done.stderr)
            else:
                with self.stage.running(self.program, proxy, *arguments):
                    pass

        # Each service may be registered once more, in place, since it gains the marks that its release did not write.
        names = collections.Counter(name for name, *_ in services_before.values())
        self.assertEqual(collections.Counter(_written_names(proxy.requests)) - names, {})
        for services, checks in [*states, self.visible_state()]:
            self.assertEqual(services, services_before)
            # A service may gain a check, if that passes from the start.
            self.assertEqual({id: check for id, check in checks.items()
                              if id in checks_before or check["status"] != "passing"}, checks_before)

    def test_the_default_owner_of_a_definition_file_is_still_its_path(self):
        with self.stage.proxy() as proxy:
            self.stage.run(self.program, proxy, "apply", "override.json").check_returncode()
        self.assertEqual(self.agent.call("/v1/agent/service/db")["Meta"]["sync-owner"],
                         f"file:{self.stage.lab.dir}/override.json")


def _add_a_test_for_each_recording():
    for path in HERE.glob("recorded/*/stored.json"):
        for name, recording in json.loads(path.read_text()).items():
            for command in CASES[name].taken_over_by.split():
                setattr(UpgradeTest, re.sub(r"\W+", "_", f"test {path.parent.name} {name} under {command}"),
                        functools.partialmethod(UpgradeTest.take_over, recording, command))


if __name__ == "__main__":
    if not shutil.which("consul"):
        skip("there is no consul on PATH")
    UpgradeTest.program = Path(sys.argv.pop(1)).resolve()
    _add_a_test_for_each_recording()
    unittest.main()
