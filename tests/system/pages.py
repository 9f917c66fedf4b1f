"""Reads the manual's code blocks, so that tests can run them."""

import re
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]


def blocks_in(page, language, heading=None):
    """Returns the text of each block that is fenced as `language`, in the whole page or under one heading."""
    text = (CHECKOUT / page).read_text()
    if heading:
        text = re.search(rf"(?ms)^#+ {heading}\n(.*?)(^##|\Z)", text)[1]
    blocks = re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)
    assert blocks, f"{page} has no {language} block"
    return blocks
