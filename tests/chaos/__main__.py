"""Runs consul-sync on a private Consul under seeded faults, and judges its four promises."""

import argparse
import asyncio
import collections
import contextlib
import random
import shutil
import signal
import sys
import time
import traceback
from collections.abc import Iterator
from pathlib import Path

import network
from agents import CONSUL_SYNC, Lab, skip
from client import REQUEST_ERRORS
from engines import Docker, EngineUnavailable, isolate

from .judge import Promise, Violation
from .schedule import FAULT_NAMES, PARTIES, STORM_SECONDS, draw_storm
from .timeline import EVERYONE
from .trial import Storm, Trial
from .world import Program, World

EXIT_BROKEN, EXIT_NO_VERDICT = 1, 2
MOST_ABANDONED_IN_A_ROW = 3


class PromiseBroken(Exception):
    """Ends a trial, and makes its lab keep the logs."""


class Campaign:
    """Runs one trial after another until the time is up, and adds up their results."""

    def __init__(self, options: argparse.Namespace) -> None:
        self._options, self._program = options, Program.at(options.program)
        self._storm = options.storm - 1  # This is the number of the latest storm.
        self._seconds_left = options.minutes * 60
        self._found: dict[str, list[int]] = collections.defaultdict(list)
        self._met: collections.Counter[Promise] = collections.Counter()
        self._passed = self._steps = self._connections = self._abandoned = self._abandoned_in_a_row = 0
        self._stalled_seconds = 0.0

    def run(self) -> int:
        print(f"seed {self._options.seed}", flush=True)
        while self._has_time() or not (self._passed or self._found):
            try:
                self._run_trial()
            except* PromiseBroken:
                self._abandoned_in_a_row = 0
            except* REQUEST_ERRORS:
                traceback.print_exc()
                print(f"storm {self._storm} has no verdict, because Consul or the machine failed", flush=True)
                self._abandoned += 1
                self._abandoned_in_a_row += 1
            if self._abandoned_in_a_row == MOST_ABANDONED_IN_A_ROW:
                break
            if self._found and not self._options.keep_going:
                break
        self._summarise()
        if self._found:
            return EXIT_BROKEN
        return EXIT_NO_VERDICT if self._abandoned_in_a_row == MOST_ABANDONED_IN_A_ROW else 0

    def _has_time(self) -> bool:
        """A storm is never cut short, so the last one is started if most of it fits."""
        return self._seconds_left > STORM_SECONDS / 2

    def _storms(self) -> Iterator[Storm]:
        while True:
            self._storm += 1
            began = time.monotonic()
            try:
                yield Storm(self._storm, draw_storm(self._options.seed, self._storm, self._options.fault or FAULT_NAMES))
            finally:
                self._seconds_left -= time.monotonic() - began
            self._abandoned_in_a_row = 0
            print(f"storm {self._storm} passed in {time.monotonic() - began:.0f} s", flush=True)
            if not self._has_time():
                return

    def _run_trial(self) -> None:
        first_storm = self._storm + 1
        with Lab("consul", "prlimit") as lab, contextlib.ExitStack() as cleanup:
            parties = self._options.party or PARTIES
            engine = self._start_engine(lab, cleanup) if "docker" in parties else None
            trial = Trial(World(lab, self._program, cleanup), parties, engine)
            storms = cleanup.enter_context(contextlib.closing(self._storms()))
            try:
                asyncio.run(trial.run(random.Random(f"{self._options.seed}/{first_storm}/start"), storms))
            finally:
                self._add_up(trial)
                trial.world.timeline.save(lab.dir / "timeline.txt")
            if violations := trial.world.judge.violations:
                self._storm = max(self._storm, first_storm)
                self._report(violations[0], trial, first_storm)
                raise PromiseBroken

    def _start_engine(self, lab: Lab, cleanup: contextlib.ExitStack) -> Docker | None:
        try:
            isolate(Docker.program)
            return cleanup.enter_context(Docker(lab))
        except EngineUnavailable as reason:
            print(f"containers are left out: {reason}", flush=True)
            return None

    def _add_up(self, trial: Trial) -> None:
        self._passed += trial.storms_passed
        self._steps += trial.steps_taken
        self._connections += trial.visitor.connections
        self._met += trial.world.judge.met
        self._stalled_seconds += trial.monitor.stalled_seconds

    def _report(self, violation: Violation, trial: Trial, first_storm: int) -> None:
        subject, timeline = violation.subject, trial.world.timeline
        self._found[f"{violation.promise.value}: {subject.party}: {violation.failure}"].append(self._storm)
        party = EVERYONE if subject.party == "foreign" else subject.party
        choices = "".join(f" --{flag} {each}" for flag in ("party", "fault") for each in getattr(self._options, flag))
        print(f"\nBROKEN: {violation.promise.value} (seed {self._options.seed}, storm {self._storm})",
              timeline.excerpt(party, since=min(trial.storm_began, violation.at - 30)),
              f"{violation.at:8.2f}  {subject.service or subject.party}: {violation.failure}",
              f"To repeat it: scripts/chaos --seed {self._options.seed} --storm {first_storm} "
              f"--minutes {2 * (self._storm - first_storm + 1)}{choices}\n", sep="\n", flush=True)

    def _summarise(self) -> None:
        print(f"seed {self._options.seed}: {self._steps} faults and edits; the client made "
              f"{self._connections} connections; the machine stalled for {self._stalled_seconds:.0f} s; "
              f"{self._abandoned} storms had no verdict")
        for promise in Promise:
            print(f"  {promise.value}: {self._met[promise]} expectations were met")
        for failure, storms in self._found.items():
            print(f"BROKEN: {failure} (storms {', '.join(map(str, storms))})")
        print(f"{self._passed} passed, {sum(map(len, self._found.values()))} failed")


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/chaos", description=__doc__)
    parser.add_argument("--seed", type=int, default=random.randrange(1_000_000), help="by default, a random one")
    parser.add_argument("--minutes", type=float, default=1, help="about how long to run (default: 1)")
    parser.add_argument("--storm", type=int, default=1, metavar="N", help="start with the seed's Nth storm")
    parser.add_argument("--program", type=Path, default=CONSUL_SYNC, help="try this consul-sync, and build nothing")
    parser.add_argument("--party", choices=PARTIES, action="append", default=[], metavar="NAME",
                        help="run only this party, and any other that is named: %(choices)s")
    parser.add_argument("--fault", choices=FAULT_NAMES, action="append", default=[], metavar="NAME",
                        help="cause only this fault, and any other that is named: %(choices)s")
    parser.add_argument("--keep-going", action="store_true",
                        help="after a broken promise, go on with a new Consul, and list the failures at the end")
    options = parser.parse_args()
    if not shutil.which(options.program.resolve()):
        parser.error(f"{options.program} is not a program")
    if not shutil.which("consul"):
        skip("there is no consul on PATH")
    network.set_up()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # The lab then ends its processes, as after Ctrl-C.
    return Campaign(options).run()


if __name__ == "__main__":
    sys.exit(main())
