"""Notices when the machine or Consul stalls, so that consul-sync is not blamed, and then lets the judge decide."""

import asyncio
import contextlib
from pathlib import Path

from .disturbances import Cause, Disturbance
from .timeline import EVERYONE
from .world import World

BEAT = 1.0
# The harness may wake this much too late, and a process may wait for a CPU for this share of a beat.
MOST_DELAY = 0.7
MOST_WAITING = 0.6


def _seconds_waited_for_cpu(pid: int) -> float:
    """Returns the total for the main thread of a process, or 0 if the process is gone."""
    with contextlib.suppress(OSError):
        return int(Path(f"/proc/{pid}/schedstat").read_text().split()[1]) / 1e9
    return 0


class Monitor:
    def __init__(self, world: World) -> None:
        self._world = world
        self._waited: dict[int, float] = {}
        self._latest: dict[tuple[Cause, str | None], Disturbance] = {}
        self.stalled_seconds = 0.0

    async def run(self) -> None:
        judge, probe = self._world.judge, None
        while True:
            began = judge.now()
            if is_new := not probe or probe.done():
                probe = asyncio.ensure_future(asyncio.to_thread(self._world.consul.probe))
            await asyncio.sleep(BEAT)
            if judge.now() - began > BEAT + MOST_DELAY:
                self.stalled_seconds += judge.now() - began
                self._record(Cause.STALL, None, began, "the machine stalls")
            if not (is_new and probe.done() and probe.result()):
                self._record(Cause.AGENT, None, began, "Consul does not answer in time")
            self._notice_starved_processes(began)
            judge.decide(until=began)

    def _notice_starved_processes(self, began: float) -> None:
        before, self._waited = self._waited, {}
        for process in self._world.running():
            self._waited[process.pid] = _seconds_waited_for_cpu(process.pid)
            if self._waited[process.pid] - before.get(process.pid, 0) > MOST_WAITING * BEAT:
                self._record(Cause.STALL, process.party, began, f"{process.name} gets too little CPU time")

    def _record(self, cause: Cause, party: str | None, began: float, text: str) -> None:
        """The trouble may have started just after the previous beat found all well, so that beat is included."""
        judge = self._world.judge
        latest = self._latest.get((cause, party))
        if not latest or latest.ended < began - BEAT:
            latest = self._latest[cause, party] = judge.disturbances.add(Disturbance(cause, began - BEAT, party=party))
            self._world.timeline.note(party or EVERYONE, text)
        latest.ended = judge.now()
