"""Shuffled training batches, replayed from a packed store. A batch follows from (seed, step) alone."""

import math
from collections.abc import Collection
from functools import lru_cache
from itertools import count

import numpy as np

from sakiyomi.errors import MalformedError, UsageError
from sakiyomi.mahjong.agents.flow import as_modelled
from sakiyomi.mahjong.features.observe import Observation, observe
from sakiyomi.mahjong.records.decisions import PLAYABLE, Decisions, Replayer
from sakiyomi.mahjong.records.record import seats_of
from sakiyomi.mahjong.records.store import SPLITS, Store
from sakiyomi.structs import Array

_BUFFER_ROWS = 32768
_PASSES = 3  # an epoch visits each game this often, for a different part of its decisions each time


@lru_cache(maxsize=4)
def _shuffle(seed: int, visit: int, games: int) -> tuple[int, int]:
    """A permutation of the games that takes no memory: position * stride + offset, modulo their number."""
    random = np.random.default_rng([seed, visit])
    while math.gcd(stride := int(random.integers(games)) + 1, games) != 1:
        pass
    return stride, int(random.integers(games))


def labelled(features: str, decisions: Decisions) -> tuple[Observation, Array]:
    """What the seats saw, and the actions that they took."""
    observation = observe(features, decisions.tables, decisions.hands)
    return observation, as_modelled(decisions.choices["action"].astype(np.int64), observation["drawn"])


class Batches:
    """`batches[step]` is an observation and its actions. Memory is one buffer, whatever the store's size."""

    def __init__(
        self,
        store: Store,
        features: str,
        size: int,
        seed: int = 0,
        splits: range = range(SPLITS),
        games: int | None = None,
        *,
        hindsight: bool = False,
        players: Collection[str] = (),
        without: Collection[str] = (),
    ) -> None:
        """`players` keeps to their seats, and `without` leaves out every game of theirs."""
        self.store, self.features, self.size, self.seed, self.splits = store, features, size, seed, splits
        self.games = len(store) if games is None else games
        self._players, self._without = players, frozenset(without)
        self.decisions = store.count_decisions(splits, self.games, self._seats)
        if not self.decisions:
            which = " of those players" if players else " without those players" if without else ""
            raise UsageError(f"{store.path}: no games{which} to train on")
        self._steps_per_fill = max(1, min(_BUFFER_ROWS, self.decisions) // size)
        self._replayer = Replayer(self._steps_per_fill * size, hindsight=hindsight)
        self._fill_number = -1

    def _seats(self, names: tuple[str, ...]) -> int:
        return seats_of(self._players, names) if self._without.isdisjoint(names) else 0

    def _fill(self, number: int) -> None:
        """Replay from where this fill falls in the endless sequence of games, until the buffer is full."""
        rows = self._replayer.room
        for position in count(number * rows * _PASSES * self.games // self.decisions):
            visit, place = divmod(position, self.games)
            stride, offset = _shuffle(self.seed, visit, self.games)
            index = (place * stride + offset) % self.games
            record = self.store.read(index, self.splits)
            if record and (seats := self._seats(record.names)):
                salt = hash((self.seed, visit // _PASSES, index)) >> 2
                if self._replayer.run(record, seats=seats, share=(visit % _PASSES, _PASSES, salt)) not in PLAYABLE:
                    raise MalformedError(f"{self.store.path}: game {index + 1} is damaged")
            if not self._replayer.room:
                break
        self._buffer, self._fill_number = self._replayer.take(), number
        self._order = np.random.default_rng([self.seed, number, 1]).permutation(rows).reshape(-1, self.size)

    def decisions_at(self, step: int) -> Decisions:
        number, batch = divmod(step, self._steps_per_fill)
        if number != self._fill_number:
            self._fill(number)
        return self._buffer[self._order[batch]]

    def __getitem__(self, step: int) -> tuple[Observation, Array]:
        return labelled(self.features, self.decisions_at(step))
