"""One game, as every reader gives it and every writer takes it."""

from dataclasses import dataclass

from sakiyomi.mahjong.rules.settings import Position, Rules
from sakiyomi.structs import Array

DEFAULT_NAMES = ("seat 0", "seat 1", "seat 2", "seat 3")


@dataclass(frozen=True)
class Record:
    rules: Rules
    hands: Array  # of HandLog
    names: tuple[str, ...] = DEFAULT_NAMES
    final_scores: tuple[int, ...] | None = None  # with the leftover sticks; None where they are not known
    length_is_guess: bool = False  # whether the log leaves the game's length to be told from its ending
    owner: int | None = None  # the seat whose log this is
    shuffle_seed: str | None = None  # Tenhou's, in base 64

    @property
    def opening(self) -> Position:
        round_, honba, sticks, scores = self.hands["start"][0].tolist()
        return Position(round_, honba, sticks, tuple(scores.tolist()))
