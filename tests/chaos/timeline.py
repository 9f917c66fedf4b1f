"""Everything that happened, in order: the faults, the processes' output and the changes in the catalog."""

import time
from pathlib import Path
from typing import NamedTuple

EVERYONE = "all"


class Event(NamedTuple):
    at: float
    party: str
    source: str  # This is "chaos" for what the harness did, "catalog", or the name of a process.
    text: str

    def __str__(self) -> str:
        return f"{self.at:8.2f}  {self.party:8} {self.source:10} {self.text}"


class Timeline:
    def __init__(self) -> None:
        self._began = time.monotonic()
        self._events: list[Event] = []

    def now(self) -> float:
        return time.monotonic() - self._began

    def note(self, party: str, text: str, source: str = "chaos") -> None:
        self._events.append(Event(self.now(), party, source, text))

    def excerpt(self, party: str, since: float, most_lines: int = 80) -> str:
        """Returns every fault that concerned the party, and the latest of its other events."""
        events = [each for each in self._events if each.at >= since and (EVERYONE in (party, each.party)
                                                                          or each.party == party)]
        latest = set(events[-most_lines:])
        return "\n".join(str(each)[:200] for each in events if each.source == "chaos" or each in latest)

    def save(self, path: Path) -> None:
        path.write_text("".join(f"{event}\n" for event in self._events))
