"""Which games to keep."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from sakiyomi.errors import UnsupportedError, UsageError
from sakiyomi.mahjong.records.record import LEVELS, Record, seats_of
from sakiyomi.mahjong.rules.settings import ROUNDS


def years_in(text: str) -> range:
    """`2024`, or `2019-2024`."""
    match = re.fullmatch(r"\s*([0-9]{4})(?:\s*-\s*([0-9]{4}))?\s*", text)
    if not match or not (years := range(int(match[1]), int(match[2] or match[1]) + 1)):
        raise UsageError(f"give a year such as 2024, or years such as 2019-2024, not {text!r}")
    return years


@dataclass(frozen=True)
class Selection:
    """A game must meet every condition that is given, by any one of its values."""

    levels: Collection[str] = ()
    lengths: Collection[str] = ()
    years: Collection[int] = ()
    players: Collection[str] = ()

    def __post_init__(self) -> None:
        for what, given, known in (("level", self.levels, LEVELS), ("length", self.lengths, ROUNDS)):
            if unknown := set(given) - set(known):
                raise UsageError(f"a {what} is one of {', '.join(known)}, not {min(unknown)!r}")

    def admits(self, record: Record) -> bool:
        """A length that is still a guess passes."""
        if not seats_of(self.players, record.names):
            return False
        if self.lengths and not record.length_is_guess and record.rules.length not in self.lengths:
            return False
        conditions = ("level", self.levels, record.level), ("year", self.years, record.year)
        if any(wanted and value is not None and value not in wanted for _, wanted, value in conditions):
            return False
        for what, wanted, value in conditions:
            if wanted and value is None:
                raise UnsupportedError(f"its {what} is unknown: neither the log nor a Tenhou id in its name gives it")
        return True
