"""Reads the --help of consul-sync and its commands, from which the man page and the completions are made."""

import re
import subprocess
from typing import NamedTuple


class Help(NamedTuple):
    usage: str
    description: str
    sections: dict[str, str]  # The text under each heading.


def ask(program: str, *arguments: str) -> str:
    return subprocess.run([program, *arguments], check=True, capture_output=True, text=True).stdout


def help_of(program: str, *command: str) -> Help:
    head, *rest = re.split(r"(?m)^([A-Z][a-z' ]*):\n", ask(program, *command, "--help"))
    usage, description = head.removeprefix("Usage: ").split("\n", 1)
    return Help(usage, description.strip(), dict(zip(rest[::2], rest[1::2])))


def entries(section: str) -> list[tuple[str, str]]:
    """Returns each term of a section, with its text on one line."""
    joined = re.sub(r"\n {3,}", "  ", section)
    parts = (re.split(r" {2,}", line.strip()) for line in joined.splitlines() if line)
    return [(term, " ".join(text)) for term, *text in parts]
