"""Games of a model against itself, searched together and labelled."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sakiyomi.kernels import kernel
from sakiyomi.reversi.rules.bits import BLACK_START, MAX_DISCS_PLAYED, SQUARES, WHITE_START, legal_moves
from sakiyomi.reversi.rules.playouts import random_square
from sakiyomi.reversi.search.forest import Evaluate, Forest, Search
from sakiyomi.reversi.search.model import Model
from sakiyomi.reversi.training.lessons import SearchedLesson, step
from sakiyomi.reversi.training.recipe import SelfPlay
from sakiyomi.structs import Array

GAMES_PER_JOB = 128
_RANDOM_OPENING, _RANDOM_RUN = 6, 46  # the most random moves of both sides, and of the weak side in a lopsided game
_SAMPLED_MOVES = 16  # after PUCT, the first moves are drawn by their visits


@kernel
def _advance(positions: Array, signs: Array, moves: Array, is_random: Array, seed: int, lengths: Array) -> None:
    for game in range(len(positions)):
        own, other = positions[game, 0], positions[game, 1]
        legal = legal_moves(own, other)
        if legal:
            square = random_square(legal, seed + game) if is_random[game] else moves[game]
            positions[game, 0], positions[game, 1], signs[game] = step(own, other, signs[game], square)
            moves[game], lengths[game] = square, lengths[game] + 1
        else:
            moves[game] = 0


def play_games(model: Evaluate, settings: SelfPlay, count: int, seed: int) -> tuple[Array, int]:
    """The lessons, and how many positions the model evaluated."""
    search = Search(
        simulations=settings.simulations, method=settings.method, exact_empties=settings.exact_empties, noise=True
    )
    forest, random, played = (
        Forest(model, count, search, seed),
        np.random.default_rng([seed, 1]),
        SearchedLesson.zeros(count),
    )
    lessons, positions, signs = (
        played["lesson"],
        np.tile([BLACK_START, WHITE_START], (count, 1)),
        np.ones(count, np.int64),
    )
    opening, weak_side = random.integers(_RANDOM_OPENING + 1, size=count), random.choice([1, -1], count)
    run = random.integers(_RANDOM_RUN + 1, size=count) * (random.random(count) < settings.lopsided)

    labels = np.zeros((MAX_DISCS_PLAYED + 1, 2, count), np.float32)  # values and margins, for Black
    trust = np.zeros((MAX_DISCS_PLAYED + 1, count), np.float32)  # in the next position's label
    for move in range(MAX_DISCS_PLAYED + 1):
        results = forest.search(positions)
        labels[move] = signs * results["value"], signs * results["margin"]
        if move == MAX_DISCS_PLAYED:
            break
        policies, moves = results["policy"][:, :SQUARES], results["move"].astype(np.int64)
        if settings.method == "puct" and move < _SAMPLED_MOVES:
            moves = (policies / random.exponential(size=policies.shape)).argmax(1)
        is_random = (move < opening) | ((move < run) & (signs == weak_side))
        _advance(positions, signs, moves, is_random, int(random.integers(2**62)), lessons["length"])
        trust[move] = settings.trace_decay * ((moves == results["move"]) & ~results["is_exact"])
        lessons["moves"][:, move], played["policies"][:, move] = moves, np.rint(127 * policies)
    for move in reversed(range(MAX_DISCS_PLAYED)):
        labels[move] += trust[move] * (labels[move + 1] - labels[move])
    lessons["values"], lessons["margins"] = labels[:-1].transpose(1, 2, 0)
    return played, forest.evaluations


@dataclass(frozen=True)
class Job:
    model: Path
    settings: SelfPlay
    games: int
    seed: int


def play_job(job: Job) -> Array:
    return play_games(Model(job.model), job.settings, job.games, job.seed)[0]
