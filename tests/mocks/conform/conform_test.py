"""Tests consul-sync-conform as its users run it. BUILD_DIR is the folder of the programs."""

import contextlib
import json
import os
import pty
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "system"))
from agents import fetch, free_port, wait_for

BUILD = Path(os.environ["BUILD_DIR"]).resolve()
CONFORM = str(BUILD / "consul-sync-conform")
CONSUL_SYNC = shlex.quote(str(BUILD / "consul-sync"))
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("CONSUL_")} | {"no_proxy": "*"}

# What the judge must find in the small registrar that has each scenario's bug.
FINDINGS = {
    "no-fault": 'has the address ""',
    "odd-tags": 'has the tags ["a b", "c"',
    "late-agent": "web is not registered",
    "lost-request": "web is not registered",
    "hung-reply": "db is not registered",
    "server-errors": "web is not registered",
    "throttled": "web is not registered",
    "refused-service": "web is not registered",
    "wiped-agent": "web is not registered",
    "deleted-service": "web is not registered",
    "edit-keeps-health": "s, web is not registered",
    "restart-keeps-health": "s, web is not registered",
    "half-written-file": " is not registered",
    "idle": "sent PUT /v1/agent/service/register",
    "dropped-service": "web is still registered",
    "dropped-while-down": "web is still registered",
    "dropped-check": 'web has the checks ["web-1:0", "web-1:1"]',
    "deleted-check": "web has 0 of its 1 checks",
    "moved-service": "web has port",
    "lost-reply": "has 2 instances",
    "refused-removal": "web is still registered",
    "already-removed": "api is not registered",
    "late-write": "web is still registered",
    "slashes-in-tags": "web is still registered",
    "traffic-before-check": "web has no check, so it is passing",
    "traffic-during-removal": "web has no check, so it is passing",
    "foreign-service": '"billing-1" was removed',
    "similar-id": '"web-10" was removed',
    "taken-id": '"web-1" was overwritten',
    "edit-keeps-maintenance": "web is passing",
    "edit-keeps-foreign-check": "web has lost the other tool's check",
    "redirect": "web is not registered",
    "half-applied": "web has 1 of its 2 checks",
    "denied-registration": "it printed nothing",
    "denied-removal": "it printed nothing",
}


def small_registrar(bug=""):
    return f"exec {shlex.join([sys.executable, str(HERE / 'registrar.py')])} {bug}"


def register_once(body):
    return f'curl -fsS -X PUT "$CONSUL_HTTP_ADDR/v1/agent/service/register" -d {body}'


def conform(*flags):
    return subprocess.run([CONFORM, *flags], env=ENVIRONMENT, capture_output=True, text=True, timeout=400)


def results(*flags):
    """Returns the exit status, and each scenario's entry by its name."""
    done = conform("--json", *flags)
    return done.returncode, {entry["name"]: entry for entry in json.loads(done.stdout)["scenarios"]}


def verdicts(entries):
    return {name: entry["verdict"] for name, entry in entries.items()}


class ScenarioTest(unittest.TestCase):
    maxDiff = None

    def assert_passes_all(self, *flags):
        status, entries = results(*flags)
        others = [entry for entry in entries.values() if entry["verdict"] != "pass"]
        self.assertFalse(others, json.dumps(others, indent=2))
        self.assertEqual(list(entries), list(FINDINGS))
        self.assertEqual(status, 0)

    def test_consul_sync_passes_every_scenario(self):
        # On a busy machine, 35 sanitized programs take most of the default bound just to start.
        self.assert_passes_all("--run", f'exec {CONSUL_SYNC} run "$CONSUL_SYNC_DECLARED"', "--bound", "60s")

    def test_the_small_registrar_passes_every_scenario_without_a_bug(self):
        self.assert_passes_all("--run", small_registrar(), "--bound", "20s")

    def test_each_scenario_fails_for_the_small_registrar_with_its_bug(self):
        with ThreadPoolExecutor(12) as pool:
            runs = list(pool.map(lambda bug: results("--run", small_registrar(bug), "--only", bug, "--bound", "15s"), FINDINGS))
        for (bug, finding), (status, entries) in zip(FINDINGS.items(), runs):
            with self.subTest(bug):
                self.assertEqual((status, entries[bug]["verdict"]), (1, "fail"), json.dumps(entries[bug], indent=2))
                self.assertIn(finding, entries[bug]["found"])

    def test_a_fixed_registrar_is_held_to_what_it_registers_in_every_run(self):
        # The port differs from run to run. The repair forgets the tag.
        first = register_once(r'''"{\"Name\": \"shop\", \"Port\": $(($$ % 60000)), \"Tags\": [\"v1\"]}"''')
        repair = register_once("""'{"Name": "shop"}'""")
        is_listed = 'curl -s "$CONSUL_HTTP_ADDR/v1/agent/services" | grep -q shop'
        script = f"until {first}; do sleep 0.5; done; while sleep 0.5; do {is_listed} || {repair}; done"
        _, entries = results(
            "--fixed", "--run", script, "--bound", "10s", "--only", "lost-request,deleted-service,deleted-check,dropped-service"
        )
        expected = {"lost-request": "pass", "deleted-service": "fail", "dropped-service": "skipped", "deleted-check": "skipped"}
        self.assertEqual(verdicts(entries), expected)
        self.assertEqual(entries["deleted-service"]["found"], 'shop has the tags [], and not ["v1"]')

    def test_what_never_came_about_is_inconclusive(self):
        uses_keys = 'curl -s -X PUT "$CONSUL_HTTP_ADDR/v1/kv/lock"'
        names = "no-fault,lost-request,dropped-service,wiped-agent"
        with ThreadPoolExecutor() as pool:
            idle = pool.submit(results, "--declare", "true", "--only", names, "--expect-fail", names, "--bound", "1s")
            with_keys = pool.submit(results, "--declare", uses_keys, "--only", "no-fault")
        status, entries = idle.result()
        expected = {"no-fault": "fail", "lost-request": "inconclusive", "wiped-agent": "skipped", "dropped-service": "inconclusive"}
        self.assertEqual((status, verdicts(entries)), (1, expected))
        self.assertIn("the fault never struck", entries["lost-request"]["found"])
        entry = with_keys.result()[1]["no-fault"]
        self.assertEqual(entry["verdict"], "inconclusive")
        self.assertIn("try --upstream", entry["found"])

    @unittest.skipUnless(shutil.which("consul"), "there is no consul on PATH")
    def test_a_real_agent_is_judged_alike_and_must_be_empty(self):
        ports = {name: free_port() for name in ("http", "server", "serf_lan")} | {"dns": -1, "grpc": -1, "serf_wan": -1}
        config = "disable_update_check = true\nports {" + " ".join(f"{name} = {port}" for name, port in ports.items()) + "}"
        agent = subprocess.Popen(["consul", "agent", "-dev", "-hcl", config], stdout=subprocess.DEVNULL)
        self.addCleanup(agent.wait)
        self.addCleanup(agent.kill)
        address = f"127.0.0.1:{ports['http']}"
        wait_for("a leader", lambda: json.loads(fetch(f"http://{address}/v1/status/leader")))

        _, entries = results(
            "--upstream", address, "--run", small_registrar("edit-keeps-maintenance"),
            "--only", "wiped-agent,edit-keeps-maintenance,half-applied",
        )
        self.assertEqual(verdicts(entries), {"wiped-agent": "pass", "edit-keeps-maintenance": "fail", "half-applied": "skipped"})
        self.assertEqual(json.loads(fetch(f"http://{address}/v1/agent/services")), {})

        fetch(f"http://{address}/v1/agent/service/register", b'{"Name": "precious"}', "PUT")
        refused = conform("--upstream", address, "--run", "true")
        self.assertEqual(refused.returncode, 3)
        self.assertIn("the scenarios would remove them", refused.stderr)
        self.assertIn("precious", fetch(f"http://{address}/v1/agent/services"))


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def test_a_failure_says_what_happened_and_how_to_repeat_it(self):
        script = "echo \"it's <me> & $((6 * 7))\"; " + register_once("""'{"Name": "web", "Token": "hush"}'""")
        report = self.folder / "junit.xml"
        done = conform("--declare", script, "--only", "lost-request", "--only", "idle", "--junit", report)
        self.assertEqual(done.returncode, 1)
        for text in (
            "Expected:  within 30s, the agent has web and db as declared",
            "Found:     web is not registered",
            'PUT /v1/agent/service/register -> FAULT: the request is lost  {"Name": "web", "Token": "<hidden>"}',
            "* the --declare command exited with 52",
            "it's <me> & 42",
            "0 passed, 1 failed, 0 inconclusive, 1 skipped",
        ):
            self.assertIn(text, done.stdout)
        repeat = done.stdout.split("To repeat it:\n")[1].splitlines()[0]
        self.assertEqual(shlex.split(repeat), [CONFORM, "--declare", script, "--only", "lost-request"])

        suite = ElementTree.parse(report).getroot()
        self.assertEqual([suite.get(key) for key in ("tests", "failures", "errors", "skipped")], ["2", "1", "0", "1"])
        self.assertIn("it's <me> & 42", suite.find("testcase[@name='lost-request']/failure").text)

    def test_a_set_up_that_fails_in_several_scenarios_is_shown_once(self):
        done = conform("--run", "exit 7", "--only", "idle,wiped-agent", "--bound", "3s")
        self.assertIn("2 inconclusive", done.stdout)
        self.assertEqual(done.stdout.count("Timeline:"), 1)

    def test_an_expected_failure_leaves_the_status_at_0(self):
        status, entries = results("--declare", "true", "--only", "no-fault", "--expect-fail", "no-fault", "--bound", "1s")
        self.assertEqual((status, verdicts(entries)), (0, {"no-fault": "fail"}))

    def test_bad_usage_is_named(self):
        for flags, message in [
            ([], "give --run CMD, --declare CMD or both"),
            (["--run", "true", "--only", "idle,lost"], 'there is no "lost"'),
            (["--run", "true", "--bound", "0s"], "--bound"),
            (["--run", "true", "--upstream", "8500"], "HOST:PORT"),
            (["--run", "true", "--upstream", f"127.0.0.1:{free_port()}"], "--upstream: "),
            (["--run", "true", "--junit", self.folder / "none" / "junit.xml"], "--junit: cannot write"),
        ]:
            with self.subTest(flags):
                done = conform(*flags)
                self.assertEqual(done.returncode, 3)
                self.assertIn(message, done.stderr)

    def test_an_interrupted_run_shows_progress_and_leaves_no_process_or_file(self):
        pids, scratch = self.folder / "pids", self.folder / "scratch"
        scratch.mkdir()
        # One child stays in the process group, and the other leaves it.
        script = f"sleep 300 & first=$!; setsid sleep 300 & echo $$ $first $! >>{shlex.quote(str(pids))}; wait"
        screen, terminal = pty.openpty()
        with contextlib.ExitStack() as stack:
            stack.callback(os.close, screen)
            stack.callback(os.close, terminal)
            flags = ["--run", script, "--only", "no-fault,idle", "--bound", "5m"]
            program = stack.enter_context(
                subprocess.Popen([CONFORM, *flags], env=ENVIRONMENT | {"TMPDIR": str(scratch)}, stderr=terminal)
            )
            stack.callback(program.send_signal, signal.SIGINT)
            self.assertIn(b"0 of 2 scenarios done", os.read(screen, 1000))
            wait_for("both registrars", lambda: len(pids.read_text().split()) == 6)
        self.assertEqual(program.returncode, 128 + signal.SIGINT)
        self.assertEqual([pid for pid in pids.read_text().split() if Path("/proc", pid).exists()], [])
        self.assertEqual(list(scratch.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
