"""One game, as every reader gives it and every writer takes it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sakiyomi.errors import MalformedError, UnsupportedError
from sakiyomi.mahjong.rules.settings import Position, Rules
from sakiyomi.mahjong.rules.settlement import places
from sakiyomi.mahjong.rules.tiles import HIDDEN
from sakiyomi.structs import Array

DEFAULT_NAMES = ("seat 0", "seat 1", "seat 2", "seat 3")
LEVELS = ("ippan", "joukyuu", "tokujou", "houou")  # Tenhou's tables
THREE_PLAYERS = "three-player games are not supported"


def seats_of(players: Collection[str], names: Sequence[str]) -> int:
    """The mask of these players' seats; of all seats if none is named."""
    return sum(1 << seat for seat, name in enumerate(names) if not players or name in players)


@dataclass(frozen=True)
class Record:
    rules: Rules
    hands: Array  # of HandLog
    names: tuple[str, ...] = DEFAULT_NAMES
    final_scores: tuple[int, ...] | None = None  # with the leftover sticks; None where they are not known
    length_is_guess: bool = False  # whether the log leaves the game's length to be told from its ending
    owner: int | None = None  # the seat whose log this is
    shuffle_seed: str | None = None  # Tenhou's, in base 64
    is_excerpt: bool = False  # whether the log may stop before the game does
    other_rules: bool = False  # whether the log may differ from Tenhou's rules; once checked, whether it does
    level: str | None = None
    year: int | None = None
    note: str | None = None  # for the reader of a review: what is unusual about this log

    @property
    def opening(self) -> Position:
        return self.position(0)

    def position(self, hand: int) -> Position:
        round_, honba, sticks, scores = self.hands["start"][hand].tolist()
        return Position(round_, honba, sticks, tuple(scores.tolist()))

    @property
    def shown_seats(self) -> list[int]:
        """Those whose tiles the log shows."""
        return [seat for seat, tile in enumerate(self.hands["dealt"][0, :, 0].tolist()) if tile != HIDDEN]

    @property
    def is_followed(self) -> bool:
        """Whether its events are taken as they stand, because no referee could have written them."""
        return self.other_rules or len(self.shown_seats) < 4

    @property
    def final_places(self) -> Array:
        """0 for the winner."""
        if self.final_scores is None:
            raise UnsupportedError("the log does not reach the game's result")
        return places(np.array([self.final_scores]))[0]


class CutOffError(MalformedError):
    """`record` has the hands that can still be reviewed, if there are any."""

    def __init__(self, reason: str = "the log is cut off before the game's end", record: Record | None = None) -> None:
        super().__init__(reason)
        has_hands = record is not None and len(record.hands)
        self.record = replace(record, is_excerpt=True, final_scores=None) if record and has_hands else None
