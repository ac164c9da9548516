"""The two consoles. Neither reads markup in what it prints, so users' text stays text."""

import re

from rich.console import Console

stdout = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
stderr = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    """One line without control characters, for names, paths and messages that come from outside."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], str(text))
