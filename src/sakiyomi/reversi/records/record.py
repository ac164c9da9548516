"""A recorded game, and checking many at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sakiyomi.errors import IllegalError
from sakiyomi.kernels import kernel
from sakiyomi.reversi.rules.bits import PASS, after, final_margin, legal_moves, must_pass
from sakiyomi.reversi.rules.board import MOVE_NAMES, Board, Colour, positions_of
from sakiyomi.structs import Array

MAX_PLIES = 130  # passes included
ILLEGAL, UNFINISHED = 100, 101  # in place of a margin
_START = Board()


@dataclass(slots=True)
class Record:
    source: str
    moves: bytes  # squares, with or without the passes
    start: Board = _START
    colours: Sequence[Colour] = ()  # of each move, where the format says
    names: tuple[str, str] = ("Black", "White")
    margin: int | None = None  # Black's, as the file gives it
    solved: tuple[int, int] | None = None  # with so many empty squares, perfect play gave Black this margin

    def replay(self) -> Board:
        board = self.start
        try:
            for index, move in enumerate(self.moves):
                board = board.follow(MOVE_NAMES[move], self.colours[index] if self.colours else None)
        except IllegalError as error:
            raise error.at(self.source) from None
        return board


@kernel
def _margin_after(own: int, other: int, moves: Array) -> int:
    sign = 1
    for move in moves:
        if must_pass(own, other):
            own, other, sign = other, own, -sign
            if move == PASS:
                continue
        if move >= PASS or not legal_moves(own, other) >> move & 1:
            return ILLEGAL
        own, other = after(own, other, move)
        sign = -sign
    return sign * final_margin(own, other) if must_pass(own, other) and must_pass(other, own) else UNFINISHED


@kernel
def _margins_after(starts: Array, moves: Array, ends: Array, margins: Array) -> None:
    for game in range(len(starts)):
        margins[game] = _margin_after(starts[game, 0], starts[game, 1], moves[ends[game] : ends[game + 1]])


def final_margins(records: Sequence[Record]) -> Array:
    """For the side that moves first in each game, or ILLEGAL or UNFINISHED. `replay` says what is illegal."""
    moves = np.frombuffer(b"".join(record.moves for record in records), np.int8)
    ends, margins = np.cumsum([0, *(len(record.moves) for record in records)]), np.zeros(len(records), np.int8)
    _margins_after(positions_of([record.start for record in records]), moves, ends, margins)
    return margins
