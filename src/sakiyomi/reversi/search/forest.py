"""Searching many positions at once, with their network calls batched."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, Literal

import msgspec
import numpy as np

from sakiyomi.errors import UsageError
from sakiyomi.kernels import kernel
from sakiyomi.reversi.rules.bits import MAX_MOVES, PASS, count_empties, must_pass
from sakiyomi.reversi.rules.solver import Bounds, Scratch, exact_margin, move_reaching, new_workspace
from sakiyomi.reversi.search import tree
from sakiyomi.reversi.search.tree import Leaf, Node, Plan, Result, Tree
from sakiyomi.structs import Array, Rows

# Positions [n, 2] -> logits [n, 64], values [n] and margins [n], in float32 and for the side to move.
Evaluate = Callable[[Array], tuple[Array, Array, Array]]

MAX_SIMULATIONS = 200_000
MAX_EXACT_EMPTIES = 26
_CANDIDATES = 8  # the moves with which a Gumbel search begins
_DIRICHLET_ALPHA = 1.0
_ROWS_PER_WAVE = 8  # with fewer trees than this, each gives several leaves a wave


class Search(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    simulations: Annotated[int, msgspec.Meta(ge=0, le=MAX_SIMULATIONS)] = 800  # 0 plays the network's first choice
    method: Literal["puct", "gumbel"] = "puct"
    exact_empties: Annotated[int, msgspec.Meta(ge=0, le=MAX_EXACT_EMPTIES)] = 16  # from here on, solve instead
    exploration: Annotated[float, msgspec.Meta(ge=0, le=100)] = 0.7
    noise: bool = False  # at the root, for self-play
    reuse: bool = True  # keep what a tree knows about its next position

    def __post_init__(self) -> None:
        if not 0 <= self.simulations <= MAX_SIMULATIONS:
            raise UsageError(f"simulations are from 0 to {MAX_SIMULATIONS:,}")


@lru_cache(maxsize=8)
def _halving_schedule(simulations: int) -> Array:
    """[candidates, simulation] -> how often the move to try next has been tried before."""
    schedule = np.zeros((_CANDIDATES + 1, simulations + 1), np.int32)
    for candidates in range(2, _CANDIDATES + 1):
        tries: list[int] = []
        left, rounds = candidates, 0
        while len(tries) <= simulations:
            for _ in range(max(1, simulations // (math.ceil(math.log2(candidates)) * left))):
                tries += [rounds] * left
                rounds += 1
            left = max(2, left // 2)
        schedule[candidates] = tries[: simulations + 1]
    return schedule


@kernel
def _solve_late_ones(
    positions: Array,
    empties: int,
    trees: Rows[Tree],
    results: Rows[Result],
    table: Rows[Bounds],
    scratch: Rows[Scratch],
) -> None:
    """Answer the positions that need no tree, and make the others' trees active."""
    for number in range(len(positions)):
        own, other, result = positions[number, 0], positions[number, 1], results[number]
        result.is_exact = count_empties(own, other) <= empties or (must_pass(own, other) and must_pass(other, own))
        trees[number].is_active = not result.is_exact
        if result.is_exact:
            margin = exact_margin(own, other, 0, table, scratch)
            move = move_reaching(own, other, margin, table, scratch)
            result.move, result.value, result.margin = move, (margin > 0) - (margin < 0), margin
            result.policy[move], result.visits[move], result.margins[move] = 1, 1, margin


class Forest:
    """A tree for each of several games. A tree that is given a later position of its game keeps what it knows."""

    def __init__(self, evaluate: Evaluate, games: int = 1, search: Search = Search(), seed: int | None = None) -> None:
        self._evaluate, self._search, self._random = evaluate, search, np.random.default_rng(seed)
        self._kept = (search.simulations + 1) * search.reuse
        capacity = self._kept + 2 * search.simulations + 3  # a simulation may add a pass and a leaf
        self._trees, self._nodes = Tree.zeros(games), Node.zeros((games, capacity))
        self._renumbered = np.zeros(capacity, np.int32)
        per_wave = max(1, min(_ROWS_PER_WAVE // games, search.simulations // 16))
        is_gumbel = search.method == "gumbel"
        self._plan = np.array(
            [(search.simulations, per_wave, is_gumbel, search.exploration, 0.25 * search.noise)], Plan.dtype
        )
        self._halving = _halving_schedule(search.simulations * is_gumbel)
        self._leaves, self._positions = Leaf.zeros(games * per_wave), np.zeros((games * per_wave, 2), np.int64)
        self._workspace = new_workspace()
        self.evaluations = 0

    def _draw_noise(self) -> Array:
        shape = len(self._trees), MAX_MOVES
        is_gumbel = self._search.method == "gumbel"
        return self._random.gumbel(size=shape) if is_gumbel else self._random.gamma(_DIRICHLET_ALPHA, size=shape)

    def search(self, positions: Array) -> Array:
        """A `Result` for each tree's position. A finished game costs nothing, and its move is the pass."""
        trees, nodes, plan, leaves = self._trees, self._nodes, self._plan, self._leaves
        if (
            positions.shape != (len(trees), 2)
            or positions.dtype != np.int64
            or (positions[:, 0] & positions[:, 1]).any()
        ):
            raise UsageError(f"this forest searches {len(trees)} pairs of int64 bitboards that share no square")
        results = Result.zeros(len(trees))
        _solve_late_ones(positions, self._search.exact_empties, trees, results, *self._workspace)
        if self._search.noise:
            trees["noise"] = self._draw_noise()
        tree.plant(trees, nodes, positions, self._kept, self._renumbered)
        try:
            while count := tree.gather(trees, nodes, plan, self._halving, leaves, self._positions):
                logits, values, margins = self._evaluate(self._positions[:count])
                if not (logits.shape == (count, PASS) and values.shape == margins.shape == (count,)):
                    raise UsageError("an evaluation is 64 logits, a value and a margin for each position")
                tree.expand(nodes, leaves[:count], logits, values, margins)
                self.evaluations += count
        except BaseException:
            trees["size"] = 0  # they hold leaves that wait
            raise
        tree.conclude(trees, nodes, plan, results)
        return results
