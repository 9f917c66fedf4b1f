"""The faults that hit processes, the network and the agent. Each lasts about `seconds`, and then undoes itself."""

import asyncio
import contextlib
import signal
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from . import bounds, promises
from .apply_party import ApplyParty
from .daemon import Daemon
from .disturbances import Cause
from .exec_party import ExecParty
from .party import Party
from .proxy import Effect, Trouble
from .run_party import RunParty
from .timeline import EVERYONE
from .world import World, until


async def kill(party: Party, random: Random, seconds: float) -> None:
    await party.kill(random, seconds)


async def pause(party: Party, random: Random, seconds: float) -> None:
    await party.pause(random, seconds)


async def terminate(party: Daemon, random: Random, seconds: float) -> None:
    await party.restart(random, seconds / 2)


async def crash_command(party: ExecParty, random: Random, seconds: float) -> None:
    await party.crash_command(random, seconds / 2)


async def overlap_execs(party: ExecParty, random: Random, _seconds: float) -> None:
    await random.choice([party.replace_new_first, party.replace_old_first])(random)


async def overlap_applies(party: ApplyParty, random: Random, _seconds: float) -> None:
    await party.apply(random, at_once=2)


async def apply_one_file(party: ApplyParty, random: Random, _seconds: float) -> None:
    await party.apply(random, whole_folder=False)


async def rotate_token(party: Party, _random: Random, _seconds: float) -> None:
    await party.rotate_token()


async def block_log(party: Daemon, _random: Random, seconds: float) -> None:
    party.note(f"the log of {party.process.name} is blocked")
    with party.judge.excusing(Cause.LOG, party.name), party.process.log_blocked():
        await asyncio.sleep(seconds)
    party.note("the log is read again")


async def lower_limits(party: Party, random: Random, _seconds: float) -> None:
    """Restarts the party under other limits, which stay until this fault hits it again."""
    party.limits = [f"--nofile={random.choice([64, 128])}:"]
    if not party.world.program.is_sanitized:
        party.limits.append(f"--as={random.randrange(150, 400) << 20}")  # docs/operating.md gives the least.
    party.note(f"the limits are {' '.join(party.limits)}")
    if isinstance(party, Daemon):
        await party.restart(random, 0)


async def take_descriptors(party: Daemon, _random: Random, seconds: float) -> None:
    if party.world.program.is_sanitized or not party.process.is_running():
        return
    party.note(f"{party.process.name} can open no more descriptors")
    judge, ends = party.judge, party.judge.now() + seconds
    with judge.excusing(Cause.NO_DESCRIPTORS, party.name), party.process.without_descriptors():
        # The process cannot replace a connection that it loses now. Nor can it open more when replies are late, and on
        # the connections that it has, enough services take longer to renew than any lease lasts.
        needs_connection = Cause.BREAKS_CONNECTIONS | Cause.SLOW
        await until(lambda: judge.now() >= ends or judge.was_disturbed(party.name, bounds.SLACK, needs_connection))
        if judge.now() < ends:
            with judge.excusing(Cause.CUT, party.name):
                await asyncio.sleep(ends - judge.now())
    party.note("descriptors can be opened again")


async def fail_app(party: RunParty, random: Random, seconds: float) -> None:
    if not (checked := party.checked_services()):
        return
    chosen = random.choice(checked)
    service, is_script = chosen.id, "args" in chosen.check
    party.note(f"the application of {service} goes down")
    with (party.judge.excusing(Cause.APP, party.name, [service]), party.world.apps.down(service),
          party.judge.expecting(*promises.fails_its_check(party.subject(service), is_script))):
        await asyncio.sleep(seconds)
    party.note(f"the application of {service} is back")


async def disturb_requests(party: Party, random: Random, seconds: float) -> None:
    trouble = Trouble(random.choice(list(Effect)), delay=random.uniform(0.2, 2))
    is_slow = trouble.effect is Effect.SLOW
    # Replies that are cut off end at once, so a process can go on sending its reports, although it can confirm no write.
    cause = {Effect.SLOW: Cause.SLOW, Effect.CUT: Cause.WRITES}.get(trouble.effect, Cause.CUT)
    with contextlib.ExitStack() as stack:
        if isinstance(party, Daemon) and not is_slow:
            stack.enter_context(party.expecting_report_of_outage())
        stack.enter_context(party.judge.excusing(cause, party.name))
        await _cause_trouble(party, trouble, seconds)


async def disturb_writes(party: Party, random: Random, seconds: float) -> None:
    """Hits the writes of all of the party's services, or of a single one. That one is edited, so that it has some."""
    service = random.choice(party.service_ids()) if isinstance(party, RunParty) and random.random() < 0.6 else ""
    trouble = Trouble(random.choice(list(Effect)), random.uniform(1, 9), only_writes=True, only_service=service)
    with party.judge.excusing(Cause.WRITES, party.name, [service] if service else None):
        if isinstance(party, RunParty):
            await party.until_started()
            party.retag(service)
        await _cause_trouble(party, trouble, seconds)


async def _cause_trouble(party: Party, trouble: Trouble, seconds: float) -> None:
    party.note(str(trouble))
    with party.proxy.causing(trouble):
        await asyncio.sleep(seconds)
    party.note("requests are left alone again")


class AgentTarget(NamedTuple):
    world: World
    daemons: Sequence[Daemon]  # Each of them must report the outage.


async def disturb_agent(target: AgentTarget, random: Random, seconds: float) -> None:
    world, daemons = target
    consul, how = world.consul, random.choice(["stopped", "killed", "killed and wiped"])
    world.timeline.note(EVERYONE, f"the agent is {how}")
    with contextlib.ExitStack() as reports, contextlib.ExitStack() as excuses:
        for daemon in daemons:
            reports.enter_context(daemon.expecting_report_of_outage())
        excuses.enter_context(world.judge.excusing(Cause.AGENT))
        if how == "stopped":
            consul.agent.process.send_signal(signal.SIGSTOP)
        else:
            consul.agent.kill()
        if how == "killed and wiped":
            excuses.enter_context(world.judge.excusing(Cause.WIPE))
            consul.wipe_agent()
        await asyncio.sleep(seconds)
        reports.close()
        if how == "stopped":
            consul.agent.process.send_signal(signal.SIGCONT)
        else:
            world.timeline.note(EVERYONE, "the agent starts")
            await consul.restart_agent()
    world.timeline.note(EVERYONE, "the agent is back")
