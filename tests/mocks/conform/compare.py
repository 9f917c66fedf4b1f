"""Makes the table of verdicts in docs/harness.md. scripts/compare-registrars runs this in a private network namespace.

Every failure is played again on real Consul. It must have a reason below, and a fault must be confirmed there.
"""

import json
import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[3]
sys.path.insert(0, str(ROOT / "tests" / "system"))
from agents import Agent, Lab, wait_for

PAGE = ROOT / "docs" / "harness.md"
RESULTS = ROOT / "build" / "verdicts"
REAL_AGENTS = 6

Entries = dict[str, dict[str, Any]]


@dataclass
class Registrar:
    title: str
    flags: list[str]
    by_design: set[str] = field(default_factory=set)
    faults: set[str] = field(default_factory=set)


NOMAD = "exec python3 tests/mocks/conform/nomad.py"
REGISTRARS = {
    "consul-sync": Registrar("consul-sync", ["--run", 'build/consul-sync run "$CONSUL_SYNC_DECLARED"']),
    "consul": Registrar(
        "`consul services register`",
        ["--declare", 'consul services register "$CONSUL_SYNC_DECLARED"'],
        by_design={
            *("late-agent", "lost-request", "hung-reply", "server-errors", "throttled", "refused-service", "lost-reply"),
            *("redirect", "half-applied", "dropped-service", "dropped-check", "slashes-in-tags", "taken-id"),
        },
    ),
    "nomad": Registrar(
        "Nomad",
        # Nomad leaves unknown services alone in its first minute, and compares with the agent every 30 seconds.
        ["--run", f"{NOMAD} run", "--declare", f"{NOMAD} declare", "--bound", "100s", "--jobs", "9"],
        by_design={"similar-id", "edit-keeps-foreign-check"},
        faults={"edit-keeps-maintenance"},
    ),
    "python": Registrar(
        "Python script",
        ["--run", "examples/python_registrar.py"],
        faults={"hung-reply", "refused-service", "dropped-check", "deleted-check", "lost-reply", "traffic-before-check", "taken-id"},
    ),
}


def conform(*flags: str) -> Entries:
    done = subprocess.run(["build/consul-sync-conform", "--json", *flags], cwd=ROOT, stdout=subprocess.PIPE, check=False)
    if done.returncode not in (0, 1):
        sys.exit(f"consul-sync-conform exited with {done.returncode}")
    return {entry["name"]: entry for entry in json.loads(done.stdout)["scenarios"]}


def on_real_consul(registrar: Registrar, names: list[str]) -> Entries:
    with Lab("consul") as lab:
        agents = [Agent(lab, f"agent-{number}", {}, flags=["-dev"]) for number in range(min(len(names), REAL_AGENTS))]
        for agent in agents:
            agent.start()
            wait_for("a leader", lambda: agent.call("/v1/status/leader"))
        return conform(*registrar.flags, "--only", ",".join(names), *(f"--upstream={agent.url}" for agent in agents))


def measure(registrar: Registrar) -> dict[str, Entries]:
    fake = conform(*registrar.flags)
    failed = [name for name, entry in fake.items() if entry["verdict"] == "fail"]
    return {"fake": fake, "real": on_real_consul(registrar, failed) if failed else {}}


def cell(registrar: Registrar, name: str, results: dict[str, Entries]) -> str:
    verdict = results["fake"][name]["verdict"]
    if verdict != "fail":
        return verdict
    on_real = results["real"][name]["verdict"]
    if on_real == "fail" and name in registrar.faults:
        return "**fault**"
    if on_real in ("fail", "skipped") and name in registrar.by_design:
        return "by design"
    if on_real == "skipped":
        return "fails on the fake"
    sys.exit(f"{registrar.title} fails {name}, and on real Consul the verdict is {on_real}. Read {RESULTS}, and give the reason.")


def table(results: dict[str, dict[str, Entries]]) -> str:
    lines = [["Scenario", *(registrar.title for registrar in REGISTRARS.values())]]
    promise = None
    for name, entry in results["consul-sync"]["fake"].items():
        if promise != entry["promise"]:
            promise = entry["promise"]
            lines.append([f"**{promise}**", *[""] * len(REGISTRARS)])
        lines.append([f"`{name}`", *(cell(registrar, name, results[key]) for key, registrar in REGISTRARS.items())])
    rows = ["| " + " | ".join(line) + " |\n" for line in lines]
    return rows[0] + "|---" * len(lines[0]) + "|\n" + "".join(rows[1:])


def main(chosen: list[str]) -> None:
    if unknown := set(chosen) - set(REGISTRARS):
        sys.exit(f"there is no registrar {', '.join(unknown)}; there are {', '.join(REGISTRARS)}")
    paths = {key: RESULTS / f"{key}.json" for key in REGISTRARS}
    for key in chosen or REGISTRARS:
        print(f"Testing {key}", file=sys.stderr)
        paths[key].write_text(json.dumps(measure(REGISTRARS[key]), indent=2))
    if missing := [key for key, path in paths.items() if not path.exists()]:
        sys.exit(f"the table also needs a run of {', '.join(missing)}")
    new_table = table({key: json.loads(path.read_text()) for key, path in paths.items()})
    page, count = re.subn(r"^\| Scenario \|.*\n(\|.*\n)+", lambda _: new_table, PAGE.read_text(), flags=re.MULTILINE)
    if count != 1:
        sys.exit(f"{PAGE} should have one table of scenarios, and has {count}")
    PAGE.write_text(page)


if __name__ == "__main__":
    main(sys.argv[1:])
