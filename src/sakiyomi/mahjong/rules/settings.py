"""The rule options that a game is played under."""

from dataclasses import dataclass
from typing import Literal

from sakiyomi.errors import MalformedError, UsageError
from sakiyomi.mahjong.rules.settlement import STARTING_SCORE

Length = Literal["hand", "east", "hanchan"]
ROUNDS: dict[Length, int] = {"hand": 1, "east": 4, "hanchan": 8}
MAX_HANDS = 500
MAX_SCORE = 10_000_000


@dataclass(frozen=True)
class Rules:
    """Tenhou's four-player rules, with the options that Tenhou has."""

    length: Length = "hanchan"
    red_fives: bool = True
    open_tanyao: bool = True

    def __post_init__(self) -> None:
        if self.length not in ROUNDS:
            raise UsageError(f"a game's length is one of {', '.join(ROUNDS)}, not {self.length!r}")

    @property
    def options(self) -> tuple[int, bool, bool]:
        """As the kernels' Options record."""
        return ROUNDS[self.length], self.red_fives, self.open_tanyao


@dataclass(frozen=True)
class Position:
    """The state of a game between two hands. Round 0 is East 1, and seat `round % 4` deals."""

    round: int = 0
    honba: int = 0
    sticks: int = 0
    scores: tuple[int, ...] = (STARTING_SCORE,) * 4

    def __post_init__(self) -> None:
        counters_fit = 0 <= self.round < 16 and 0 <= self.honba < MAX_HANDS and 0 <= self.sticks < 4 * MAX_HANDS
        if not (counters_fit and len(self.scores) == 4 and max(map(abs, self.scores)) <= MAX_SCORE):
            raise MalformedError(f"no hand can start from {self}")

    @property
    def start(self) -> tuple[int, int, int, tuple[int, ...]]:
        """As the kernels' Start record."""
        return self.round, self.honba, self.sticks, self.scores


def hand_name(round_: int, honba: int) -> str:
    return f"{('East', 'South', 'West', 'North')[round_ // 4 % 4]} {round_ % 4 + 1}" + f", {honba} honba" * bool(honba)
