"""Labelled games, and batches replayed from them. A game is stored once, and its positions and symmetries are not."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np

from sakiyomi.errors import MalformedError
from sakiyomi.files import replacing
from sakiyomi.kernels import inlined_kernel, kernel
from sakiyomi.reversi.records.record import ILLEGAL, UNFINISHED, Record, final_margins
from sakiyomi.reversi.rules.bits import (
    BLACK_START,
    MAX_DISCS_PLAYED,
    PASS,
    SQUARES,
    SYMMETRIES,
    WHITE_START,
    after,
    must_pass,
    transformed,
)
from sakiyomi.reversi.rules.board import Board
from sakiyomi.reversi.rules.solver import Bounds, Scratch, exact_margin, move_reaching, new_workspace
from sakiyomi.reversi.search.tree import SOLVED_EMPTIES
from sakiyomi.structs import Array, Float, Int8, Int64, Rows, Struct

_TAUGHT_MOVES = MAX_DISCS_PLAYED - SOLVED_EMPTIES  # a search never asks the network about later positions
_COMMON_MOVES = 12  # the first positions recur from game to game, so they are drawn less often
_MOVE_WEIGHTS = np.minimum(1, (np.arange(_TAUGHT_MOVES) + 1) / _COMMON_MOVES).cumsum()


class Lesson(Struct):
    """A game from the usual start, without its passes. The labels are Black's, before each move."""

    length: Int8
    moves: Annotated[list[Int8], MAX_DISCS_PLAYED]
    values: Annotated[list[Float], MAX_DISCS_PLAYED]
    margins: Annotated[list[Float], MAX_DISCS_PLAYED]


class SearchedLesson(Struct):
    lesson: Lesson
    policies: Annotated[list[Annotated[list[Int8], SQUARES]], MAX_DISCS_PLAYED]  # 127 is certainty


class Sample(Struct):
    """All is as the side to move sees it."""

    position: Annotated[list[Int64], 2]
    futures: Annotated[list[Annotated[list[Int64], 2]], 2]
    policy: Annotated[list[Float], SQUARES]
    value: Float
    margin: Float


@inlined_kernel
def step(own: int, other: int, sign: int, square: int) -> tuple[int, int, int]:
    """Place a disc, and pass if the other side must. The sign is 1 with Black to move."""
    own, other = after(own, other, square)
    return (other, own, sign) if must_pass(own, other) else (own, other, -sign)


@kernel
def _finish_exactly(
    lessons: Rows[Lesson], solved: Array, exact_from: int, table: Rows[Bounds], scratch: Rows[Scratch]
) -> None:
    """Replace each game's end with perfect play, and label it with that result or, early on, the record's own."""
    for number in range(len(lessons)):
        lesson, own, other, sign, played = lessons[number], BLACK_START, WHITE_START, 1, 0
        while played < min(lesson.length, exact_from):
            own, other, sign = step(own, other, sign, lesson.moves[played])
            played += 1
        result = sign * exact_margin(own, other, 0, table, scratch)
        while not must_pass(own, other):
            lesson.moves[played] = move_reaching(own, other, sign * result, table, scratch)
            own, other, sign = step(own, other, sign, lesson.moves[played])
            played += 1
        lesson.length = played
        for move in range(played):
            margin = solved[number, 1] if MAX_DISCS_PLAYED - move >= solved[number, 0] else result
            lesson.values[move], lesson.margins[move] = (margin > 0) - (margin < 0), margin


def lessons_from(records: Sequence[Record], exact_empties: int) -> Array:
    """Leaves out the games that are unfinished or have another start."""
    margins, start = final_margins(records), Board()
    for record in (record for record, margin in zip(records, margins, strict=True) if margin == ILLEGAL):
        record.replay()
    kept = [one for one, margin in zip(records, margins, strict=True) if margin != UNFINISHED and one.start == start]
    moves, lessons = [record.moves.replace(bytes([PASS]), b"") for record in kept], Lesson.zeros(len(kept))
    padded = b"".join(squares.ljust(MAX_DISCS_PLAYED, b"\0") for squares in moves)
    lessons["length"] = [len(squares) for squares in moves]
    lessons["moves"] = np.frombuffer(padded, np.int8).reshape(-1, MAX_DISCS_PLAYED)
    solved = np.array([record.solved or (SQUARES, 0) for record in kept], np.int64).reshape(-1, 2)
    _finish_exactly(lessons, solved, MAX_DISCS_PLAYED - exact_empties, *new_workspace())
    return lessons


def save_lessons(path: Path, lessons: Array) -> None:
    with replacing(path) as scratch:
        np.save(scratch, lessons, allow_pickle=False)


def load_lessons(path: Path, layout: type[Struct]) -> Array:
    try:
        stored = np.load(path, allow_pickle=False)
        if stored.dtype == layout.dtype and stored.ndim == 1:
            lessons = stored["lesson"] if layout is SearchedLesson else stored
            lengths = lessons["length"]
            if ((lengths > 0) & (lengths <= MAX_DISCS_PLAYED)).all() and not (lessons["moves"] & -SQUARES).any():
                return stored.view(layout.dtype)
    except ValueError, EOFError:
        pass
    raise MalformedError(f"{path}: these games are damaged")


@kernel
def _replay(lessons: Rows[Lesson], choices: Array, ahead: tuple[int, int], samples: Rows[Sample]) -> None:
    """Each choice is a game, a move in it and a symmetry."""
    for row in range(len(samples)):
        lesson, chosen, symmetry, sample = lessons[choices[row, 0]], choices[row, 1], choices[row, 2], samples[row]
        own, other, sign, mover = transformed(BLACK_START, symmetry), transformed(WHITE_START, symmetry), 1, 1
        for move in range(chosen + max(ahead) + 1):
            if move == chosen:
                sample.position[0], sample.position[1], mover = own, other, sign
            for index in range(2):
                if move == chosen + ahead[index]:
                    sample.futures[index][0], sample.futures[index][1] = (own, other) if sign == mover else (other, own)
            if move < lesson.length:
                own, other, sign = step(own, other, sign, SYMMETRIES[symmetry, lesson.moves[move]])
        sample.policy[SYMMETRIES[symmetry, lesson.moves[chosen]]] = 1
        sample.value, sample.margin = mover * lesson.values[chosen], mover * lesson.margins[chosen]


@dataclass(frozen=True)
class Course:
    """Games to draw samples from. Without policies, the move that was played is the target."""

    lessons: Array
    policies: Array | None = None

    @classmethod
    def of(cls, searched: Array) -> Course:
        return cls(searched["lesson"].copy(), searched["policies"])

    def draw(self, games: range, count: int, random: np.random.Generator, ahead: tuple[int, int]) -> Array:
        rows = games.start + games.step * random.integers(len(games), size=count)
        last = np.minimum(self.lessons["length"][rows], _TAUGHT_MOVES) - 1
        moves = np.searchsorted(_MOVE_WEIGHTS, random.random(count) * _MOVE_WEIGHTS[last])
        symmetries, samples = random.integers(8, size=count), Sample.zeros(count)
        _replay(self.lessons, np.stack([rows, moves, symmetries], 1), ahead, samples)
        if self.policies is not None:
            shares = self.policies[rows, moves].astype(np.float32)
            np.put_along_axis(samples["policy"], SYMMETRIES[symmetries, :SQUARES], shares / shares.sum(1)[:, None], 1)
        return samples
