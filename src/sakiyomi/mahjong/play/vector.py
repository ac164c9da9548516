"""Many games stepped at once, with arrays in and out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sakiyomi.errors import IllegalError, UsageError
from sakiyomi.kernels import copy_record, kernel, scramble
from sakiyomi.mahjong.features.observe import Observation, observe
from sakiyomi.mahjong.play.action import refusal
from sakiyomi.mahjong.play.dealing import checked_seed, deal_shuffled
from sakiyomi.mahjong.records.hindsight import Hindsight, look_at_opponents
from sakiyomi.mahjong.records.mjai_writer import Json, game_messages
from sakiyomi.mahjong.records.record import Record
from sakiyomi.mahjong.rules.actions import is_legal, legal_mask
from sakiyomi.mahjong.rules.events import HandLog
from sakiyomi.mahjong.rules.referee import Referee, acting_seat, answer
from sakiyomi.mahjong.rules.settings import Position, Rules
from sakiyomi.mahjong.rules.settlement import Ending, final_scores, places
from sakiyomi.mahjong.rules.state import Hand
from sakiyomi.structs import Array, Rows, select


class Outcome(NamedTuple):
    """What a step ended. Rows are tables and columns are seats; a row is zero where nothing ended."""

    hand_over: Array
    game_over: Array
    deltas: Array  # of the hand, riichi sticks included
    scores: Array  # of the game
    ranks: Array  # of the game, from 1


@kernel
def _show_acting_hand(referee: Referee, hand: Hand) -> None:
    copy_record(hand, referee.hands[acting_seat(referee) if referee.waiting else 0])


@kernel
def _step_all(referees: Rows[Referee], hands: Rows[Hand], tables: Array, actions: Array, hand_over: Array) -> int:
    """Returns the place of the first illegal action, having changed nothing, or else -1."""
    for place in range(len(tables)):
        hand = hands[tables[place]]
        if hand.moves and not is_legal(hand, actions[place]):
            return place
    for place in range(len(tables)):
        referee, hand = referees[tables[place]], hands[tables[place]]
        if hand.moves:
            answer(referee, hand.seat, actions[place])
            _show_acting_hand(referee, hand)
            hand_over[tables[place]] = not referee.waiting
    return -1


@kernel
def _deal_all(referees: Rows[Referee], hands: Rows[Hand], tables: Array) -> None:
    for index in range(len(tables)):
        deal_shuffled(referees[tables[index]])
        _show_acting_hand(referees[tables[index]], hands[tables[index]])


@kernel
def _look_all(referees: Rows[Referee], hands: Rows[Hand], tables: Array, found: Rows[Hindsight]) -> None:
    for place in range(len(tables)):
        look_at_opponents(referees[tables[place]], hands[tables[place]].seat, found[place])


class VectorGame:
    """`count` tables with one seat to act at each.

    `seed` is one number for all tables, or one for each. A finished table starts a new game with a new seed,
    or, without `restart`, stays finished: its mask is then empty and its action is ignored.
    """

    def __init__(
        self,
        count: int,
        seed: int | Sequence[int] | Array | None = None,
        rules: Rules = Rules(),
        *,
        restart: bool = True,
    ) -> None:
        if count < 1:
            raise UsageError("a VectorGame needs at least one table")
        if isinstance(seed, Sequence | np.ndarray):
            seeds = np.array([checked_seed(one) for one in seed])
        else:
            seeds = np.random.default_rng(checked_seed(seed)).integers(2**63, size=count)
        if len(seeds) != count:
            raise UsageError(f"{count} tables need {count} seeds, not {len(seeds)}")
        self.rules, self.restart = rules, restart
        self._referees, self._hands = Referee.zeros(count), Hand.zeros(count)
        self._referees["seed"] = seeds
        self._referees["table"]["options"] = rules.options
        self._referees["upcoming"] = Position().start
        self._finished_hands: list[list[bytes]] = [[] for _ in range(count)]
        self._last_games: dict[int, tuple[list[bytes], Array]] = {}
        self._numbers = np.arange(count)
        _deal_all(self._referees, self._hands, self._numbers)

    def __len__(self) -> int:
        return len(self._referees)

    @property
    def seats(self) -> Array:
        """The seat to act at each table. Those that may answer a discard are asked one by one, unseen by each other."""
        return self._hands["seat"].astype(np.int64)

    @property
    def seeds(self) -> Array:
        """`Game(seed)` deals the same walls as the table's current game."""
        return self._referees["seed"].copy()

    @property
    def over(self) -> Array:
        """Which tables stay finished."""
        return self._hands["moves"] == 0

    def legal_mask(self) -> Array:
        """[tables, 85] booleans over the action table."""
        return legal_mask(self._hands)

    def observe(self, features: str = "v3", tables: Array | None = None) -> Observation:
        """What the acting seats see, at all tables or at those given."""
        return observe(features, *self.state(tables))

    def state(self, tables: Array | None = None) -> tuple[Array, Array]:
        """The Table records and the acting seats' Hand records, which are all that features and agents read."""
        if tables is None:
            return self._referees["table"], self._hands
        return select(self._referees["table"], tables), select(self._hands, tables)

    def seat_state(self, seat: int) -> tuple[Array, Array]:
        """The same for one seat at all tables, whether or not it is to act."""
        return self._referees["table"], self._referees["hands"][:, seat]

    def hindsight(self, tables: Array) -> Array:
        """Hindsight records of what the acting seats cannot see, without an outcome."""
        found = Hindsight.zeros(len(tables))
        _look_all(self._referees, self._hands, self._numbers[tables], found)
        return found

    def step(self, actions: Sequence[int] | Array, tables: Array | None = None) -> Outcome:
        """Play an index into the action table at each table, or at those given. If any is illegal, nothing changes."""
        given, count = np.asarray(actions), len(self)
        chosen = self._numbers if tables is None else self._numbers[tables]
        if tables is not None and (chosen.ndim != 1 or np.bincount(chosen).max(initial=0) > 1):
            raise UsageError("step takes a list of tables without repeats")
        if given.shape != chosen.shape or given.dtype.kind not in "iu":
            raise IllegalError(f"step takes {len(chosen)} integers, not {given.dtype} of shape {given.shape}")
        outcome = Outcome(*np.zeros((2, count), np.bool_), *np.zeros((3, count, 4), np.int64))
        place = _step_all(self._referees, self._hands, chosen, given.astype(np.int64), outcome.hand_over)
        if place >= 0:
            table = chosen[place]
            error = refusal(self._referees[table]["table"], self._hands[table], int(given[place]))
            raise IllegalError(f"table {table}: {error}")
        if len(ended := outcome.hand_over.nonzero()[0]):
            self._end_hands(ended, outcome)
        return outcome

    def _end_hands(self, tables: Array, outcome: Outcome) -> None:
        referees = self._referees
        logs, upcoming = select(referees["log"], tables), select(referees["upcoming"], tables)
        outcome.deltas[tables] = upcoming["scores"] - logs["start"]["scores"]
        for table, log in zip(tables.tolist(), logs.view(f"V{logs.itemsize}").tolist(), strict=True):
            self._finished_hands[table].append(log)
        is_last = referees["ending"][tables] != Ending.PLAY_ON
        if len(finished := tables[is_last]):
            scores = final_scores(select(upcoming, is_last))
            outcome.game_over[finished], outcome.scores[finished], outcome.ranks[finished] = (
                True,
                scores,
                places(scores) + 1,
            )
            for table, final in zip(finished.tolist(), scores, strict=True):
                self._last_games[table], self._finished_hands[table] = (self._finished_hands[table], final), []
                if self.restart:
                    referees["seed"][table] = scramble(int(referees["seed"][table]))
                    referees["upcoming"][table] = Position().start
        _deal_all(referees, self._hands, tables if self.restart else tables[~is_last])

    def _record(self, logs: list[bytes], final: Array | None) -> Record:
        hands = np.frombuffer(bytearray().join(logs), HandLog.dtype)
        return Record(self.rules, hands, final_scores=None if final is None else tuple(final.tolist()))

    def record(self, table: int) -> Record:
        """The latest game that this table finished."""
        if table not in self._last_games:
            raise UsageError(f"table {table} has not finished a game")
        return self._record(*self._last_games[table])

    def events(self, table: int) -> list[Json]:
        """The mjai events of this table's current game, with every tile shown."""
        if not self._hands[table]["moves"]:
            return game_messages(self.record(table))
        return game_messages(self._record([*self._finished_hands[table], self._referees[table]["log"].tobytes()], None))

    def __repr__(self) -> str:
        return f"<VectorGame: {len(self)} tables, {self.rules}>"
