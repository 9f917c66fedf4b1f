"""Reads the manual's code blocks and commands, so that tests can run them."""

import re
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]


def text_of(page, heading=None):
    """Returns the whole page, or the part under one heading."""
    text = (CHECKOUT / page).read_text()
    return re.search(rf"(?ms)^#+ {heading}\n(.*?)(^##|\Z)", text)[1] if heading else text


def blocks_in(page, language, heading=None):
    """Returns the text of each block that is fenced as `language`."""
    blocks = re.findall(rf"(?ms)^```{language}\n(.*?)^```", text_of(page, heading))
    assert blocks, f"{page} has no {language} block"
    return blocks


def command_in(page, start, heading=None):
    """Returns the first command that stands within a sentence and begins with `start`, wherever its line breaks."""
    found = re.search(rf"`({re.escape(start)}[^`]*)`", " ".join(text_of(page, heading).split()))
    assert found, f"{page} does not show {start}"
    return found[1]
