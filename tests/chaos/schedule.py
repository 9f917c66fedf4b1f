"""Draws a storm from a seed. A storm is under a minute of overlapping faults, with ordinary work going on."""

from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass
from random import Random
from typing import Any

from . import faults, file_faults
from .apply_party import ApplyParty
from .catalog_party import CatalogParty
from .container_party import ContainerParty
from .daemon import Daemon
from .role_party import RoleParty
from .run_party import RunParty

STORM_SECONDS = 50

RUNS = ("run", "sidecar")
EXECS = ("exec", "job")
APPLIES = ("apply",)
CONTAINERS = ("docker",)
ROLES = ("roles",)
DAEMONS = RUNS + EXECS + CONTAINERS + ROLES + ("loopback",)
CATALOGS = ("catalog",)
PARTIES = DAEMONS + APPLIES + CATALOGS
AGENT = "agent"


@dataclass(frozen=True)
class Kind:
    act: Callable[[Any, Random, float], Awaitable[None]]
    targets: tuple[str, ...]
    # Two steps that need the same part of one target cannot overlap, and the later one is skipped.
    needs: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.act.__name__


@dataclass(frozen=True)
class Step:
    at: float
    seconds: float
    kind: Kind
    target: str
    seed: int  # The details of the step are drawn from this.


async def _edit(party: RunParty, random: Random, _seconds: float) -> None:
    await party.until_started()
    party.edit(random)


async def _apply(party: ApplyParty, random: Random, _seconds: float) -> None:
    await party.apply(random)


async def _change_a_container(party: ContainerParty, random: Random, _seconds: float) -> None:
    await party.change_a_container(random)


async def _fail_over(party: RoleParty, _random: Random, _seconds: float) -> None:
    party.fail_over()


WORK = [Kind(_edit, RUNS), Kind(_apply, APPLIES, needs=("process",)),
        Kind(_change_a_container, CONTAINERS, needs=("engine",))]

FAULTS = [
    Kind(faults.kill, PARTIES, needs=("process",)),
    Kind(faults.pause, PARTIES, needs=("process",)),
    Kind(faults.terminate, DAEMONS, needs=("process",)),
    Kind(faults.crash_command, EXECS, needs=("process",)),
    Kind(faults.overlap_execs, EXECS, needs=("process",)),
    Kind(faults.overlap_applies, APPLIES, needs=("process",)),
    Kind(faults.apply_one_file, APPLIES, needs=("process",)),
    Kind(RunParty.start_a_rival, ("run",), needs=("process",)),
    Kind(Daemon.restart_in_maintenance, RUNS + EXECS + ROLES, needs=("process",)),
    Kind(ContainerParty.lose_a_container_while_down, CONTAINERS, needs=("process", "engine")),
    Kind(ContainerParty.publish_on_loopback, CONTAINERS, needs=("engine",)),
    Kind(CatalogParty.restart_a_copy, CATALOGS, needs=("process",)),
    Kind(faults.lower_limits, PARTIES, needs=("process",)),
    Kind(faults.take_descriptors, DAEMONS, needs=("process",)),
    Kind(faults.block_log, DAEMONS, needs=("log",)),
    Kind(faults.rotate_token, PARTIES, needs=("token",)),
    Kind(faults.fail_app, RUNS, needs=("application",)),
    Kind(faults.disturb_requests, PARTIES, needs=("proxy",)),
    Kind(faults.disturb_writes, PARTIES, needs=("proxy",)),
    Kind(file_faults.write_slowly, RUNS),
    Kind(file_faults.corrupt_file, RUNS),
    Kind(file_faults.add_odd_file, RUNS + APPLIES),
    Kind(file_faults.declare_foreign_id, RUNS + APPLIES, needs=("conflict",)),
    Kind(file_faults.keep_changing, RUNS, needs=("busy file",)),
    Kind(file_faults.add_hanging_scripts, RUNS, needs=("scripts",)),
]
AGENT_FAULT = Kind(faults.disturb_agent, (AGENT,), needs=("process",))
ENGINE_FAULT = Kind(ContainerParty.disturb_engine, CONTAINERS, needs=("engine",))
CATALOG_FAULTS = [Kind(CatalogParty.partition_a_copy, CATALOGS, needs=("network",)),
                  Kind(CatalogParty.fail_external_app, CATALOGS, needs=("application",))]
FAULT_NAMES = [kind.name for kind in (*FAULTS, *CATALOG_FAULTS, AGENT_FAULT, ENGINE_FAULT)]


def draw_storm(seed: int, number: int, fault_names: Collection[str]) -> list[Step]:
    random = Random(f"{seed}/{number}")

    def step(kind: Kind, target: str, at: float) -> Step:
        seconds = random.uniform(*random.choice([(0.5, 5), (5, 20), (20, 45)]))
        return Step(at, min(seconds, STORM_SECONDS - at), kind, target, random.getrandbits(64))

    def moment() -> float:
        return random.uniform(0, STORM_SECONDS - 10)

    steps = [step(kind, target, moment()) for kind in WORK for target in kind.targets for _ in range(10)]
    for target in PARTIES:
        # Each party gets only a few kinds in one storm. With all of them, something would always excuse it.
        if not (kinds := [kind for kind in FAULTS if target in kind.targets and kind.name in fault_names]):
            continue
        kinds = random.sample(kinds, min(len(kinds), random.randint(2, 4)))
        latest = None
        for kind in kinds + random.choices(kinds, k=2):
            overlaps = latest and random.random() < 0.6
            at = latest.at + random.uniform(0, min(latest.seconds, 6)) if overlaps else moment()
            latest = step(kind, target, min(at, STORM_SECONDS - 1))
            steps.append(latest)
    if random.random() < 0.35 and AGENT_FAULT.name in fault_names:
        steps.append(step(AGENT_FAULT, AGENT, moment()))
    if random.random() < 0.7 and ENGINE_FAULT.name in fault_names:
        steps += [step(ENGINE_FAULT, target, moment()) for target in CONTAINERS]
    # There are few of these, so that the bound on a withdrawal has time to run out.
    steps += [step(Kind(_fail_over, ROLES), target, moment()) for target in ROLES for _ in range(random.randint(1, 3))]
    steps += [step(kind, target, moment()) for kind in CATALOG_FAULTS if kind.name in fault_names
              for target in kind.targets for _ in range(2)]
    return sorted(steps, key=lambda each: each.at)
