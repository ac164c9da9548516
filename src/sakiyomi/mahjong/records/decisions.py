"""The decisions of replayed games: what the seat knew, and what it chose."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from sakiyomi.errors import IllegalError
from sakiyomi.mahjong.records.followed import follow_game
from sakiyomi.mahjong.records.hindsight import Hindsight
from sakiyomi.mahjong.records.record import Record
from sakiyomi.mahjong.records.replay import Choice, Fault, Replay, replay_game
from sakiyomi.mahjong.rules.events import HandLog
from sakiyomi.mahjong.rules.state import Hand, Table
from sakiyomi.structs import Array, concatenate, select

ALL_SEATS = 0b1111
PLAYABLE = (Fault.NONE, Fault.GAME_NOT_OVER)
_NO_LOGS = HandLog.zeros(0)


@dataclass(frozen=True)
class Decisions:
    """Parallel arrays. Forced discards in riichi, a disconnected seat's moves and pre-empted calls are left out."""

    tables: Array  # of Table
    hands: Array  # of Hand
    choices: Array  # of Choice
    hindsight: Array  # of Hindsight; empty unless it was asked for

    @classmethod
    def empty(cls, capacity: int, hindsight: bool) -> Self:
        return cls(
            Table.zeros(capacity), Hand.zeros(capacity), Choice.zeros(capacity), Hindsight.zeros(capacity * hindsight)
        )

    @classmethod
    def joined(cls, parts: Sequence[Decisions]) -> Self:
        return cls(*map(concatenate, zip(*(part._arrays for part in parts), strict=True)))

    @property
    def _arrays(self) -> tuple[Array, ...]:
        return self.tables, self.hands, self.choices, self.hindsight

    def __len__(self) -> int:
        return len(self.choices)

    def __getitem__(self, rows: slice | Array) -> Decisions:
        return Decisions(*(select(array, rows) if len(array) else array for array in self._arrays))


class Replayer:
    """Replays games one after another, and gathers their decisions until `capacity` is reached."""

    def __init__(self, capacity: int = 0, *, hindsight: bool = False) -> None:
        self._replays = Replay.zeros()
        self._buffer = Decisions.empty(capacity, hindsight)
        self.state = self._replays[0]  # a Replay

    def run(
        self,
        record: Record,
        recomputed: Array = _NO_LOGS,
        *,
        seats: int = ALL_SEATS,
        share: tuple[int, int, int] = (0, 1, 0),
    ) -> Fault:
        """`share` is (part, parts, salt): the decisions are split at random into parts, and one is kept."""
        state, buffer = self.state, self._buffer
        state["seats"] = seats
        state["remainder"], state["stride"], state["salt"] = share
        state["referee"]["table"]["options"] = record.rules.options
        outputs = buffer.tables, buffer.hands, buffer.choices, buffer.hindsight
        if record.is_followed:
            shown = sum(1 << seat for seat in record.shown_seats)
            for hand in range(len(record.hands)):
                record.position(hand)  # refuses a start that no hand can have
            return Fault(follow_game(self._replays, record.hands, shown, *outputs))
        state["referee"]["upcoming"] = record.opening.start
        return Fault(replay_game(self._replays, record.hands, recomputed, *outputs))

    @property
    def room(self) -> int:
        return len(self._buffer) - int(self.state["kept"])

    def take(self) -> Decisions:
        """What has been gathered. The next run overwrites it."""
        decisions = self._buffer[: self.state["kept"]]
        self.state["kept"] = 0
        return decisions


def most_decisions(record: Record) -> int:
    """A bound: one for each draw, call or riichi, and three for each discard."""
    return 3 * int(record.hands["event_count"].sum())


def decisions_of(record: Record, seats: int = ALL_SEATS, *, hindsight: bool = False) -> Decisions:
    """The decisions of some seats, given as a mask. The game need not be over."""
    replayer = Replayer(most_decisions(record), hindsight=hindsight)
    if len(record.hands) and replayer.run(record, seats=seats) not in PLAYABLE:
        raise IllegalError("the game breaks the rules; `check` says where")
    return replayer.take()
