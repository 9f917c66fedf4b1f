"""Usage: python3 -m operations.files_test COMPLETIONS_FOLDER

Tries the shell completions in each real shell, and the alert rules with promtool.
"""

import os
import pty
import re
import select
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from agents import skip, wait_for
from pages import CHECKOUT

# Each line, as typed before Tab, and the only word that completes it.
COMPLETIONS = {
    "consul-sync sta": "status",
    "consul-sync status --clu": "--cluster",
    "consul-sync exec --name web --stop-s": "--stop-signal",
    "consul-sync maint dis": "disable",
    "consul-sync apply sho": "shop.hcl",
    "consul-sync plan --token-file sho": "shop.hcl",
}


class CompletionsTest(unittest.TestCase):
    folder = None

    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.home / "shop.hcl").touch()
        # In place of the program, this prints its last argument.
        program = self.home / "consul-sync"
        program.write_text('#!/bin/sh\nfor last; do :; done\necho "<<$last>>"\n')
        program.chmod(0o755)
        self.environment = {"HOME": str(self.home), "PATH": f"{self.home}:{os.environ['PATH']}", "TERM": "vt100"}

    def press_tab_in(self, command, setup):
        """Types each line at a terminal, with Tab and Enter, and returns the word that the program then got."""
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        shell = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, cwd=self.home,
                                 env=self.environment, start_new_session=True)
        os.close(theirs)
        self.addCleanup(shell.wait)
        self.addCleanup(shell.kill)
        shown = bytearray()

        def answer_to(line):
            def answer():
                while select.select([ours], [], [], 0)[0]:
                    shown.extend(os.read(ours, 65536))
                return re.search(rb"<<(.*?)>>.*ready> ", shown, re.DOTALL)

            shown.clear()
            os.write(ours, line.encode())
            return wait_for(f"the answer to {line!r}", answer)[1].decode()

        answer_to(f"{setup}; PS1='ready''> '; consul-sync set\n")
        return {line: answer_to(f"{line}\t\n") for line in COMPLETIONS}

    def test_bash(self):
        self.assertEqual(self.press_tab_in(["bash", "--norc", "-i"], f"source {self.folder}/consul-sync.bash"), COMPLETIONS)

    def test_zsh(self):
        setup = f"fpath=({self.folder} $fpath); autoload compinit; compinit -u"
        self.assertEqual(self.press_tab_in(["zsh", "-f", "-i"], setup), COMPLETIONS)

    def test_fish(self):
        def complete(line):
            script = f"source {self.folder}/consul-sync.fish; complete -C '{line}'"
            offered = subprocess.run(["fish", "--no-config", "-c", script], cwd=self.home, env=self.environment,
                                     check=True, capture_output=True, text=True).stdout
            return " ".join(row.split("\t")[0] for row in offered.splitlines())

        self.assertEqual({line: complete(line) for line in COMPLETIONS}, COMPLETIONS)


class AlertRulesTest(unittest.TestCase):
    rules = (CHECKOUT / "packaging/consul-sync.rules.yml").read_text()
    cases = Path(__file__).with_name("alerts_test.yml")

    def test_each_rule_fires_when_it_should(self):
        done = subprocess.run(["promtool", "test", "rules", self.cases], capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        fired = re.findall(r"alertname: (\w+)\n +exp_alerts", self.cases.read_text())
        self.assertEqual(set(fired), set(re.findall(r"alert: (\w+)", self.rules)))

    def test_the_rules_use_only_documented_metrics(self):
        # Another test holds that table to what the program serves.
        documented = re.findall(r"(?m)^\| `(\w+)", (CHECKOUT / "docs/operating.md").read_text())
        self.assertLessEqual(set(re.findall(r"consul_sync_(\w+)", self.rules)), set(documented))


if __name__ == "__main__":
    for needed in ("zsh", "fish", "promtool"):
        if not shutil.which(needed):
            skip(f"there is no {needed} on PATH")
    CompletionsTest.folder = Path(sys.argv[1]).resolve()
    unittest.main(argv=sys.argv[:1])
