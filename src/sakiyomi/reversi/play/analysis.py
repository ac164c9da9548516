"""What the engine makes of a position: by search, or exactly."""

from dataclasses import dataclass

import numpy as np

from sakiyomi.errors import UnsupportedError
from sakiyomi.reversi.rules.board import MOVE_NAMES, Board, positions_of
from sakiyomi.reversi.rules.solver import exact_margin, move_reaching, new_workspace
from sakiyomi.reversi.search.forest import Evaluate, Forest, Search

MAX_SOLVE_EMPTIES = 36


@dataclass(frozen=True)
class Option:
    move: str
    margin: float
    share: float  # of the search's visits


@dataclass(frozen=True)
class Analysis:
    """Figures are for the side to move. A finished game has no move."""

    move: str | None
    margin: float  # the final one, in discs
    value: float  # from -1 for a sure loss to 1 for a sure win
    exact: bool
    options: list[Option]  # the moves that were tried, best first


def _describe(board: Board, result: np.void) -> Analysis:
    margins, shares = result["margins"].tolist(), result["policy"].tolist()
    tried = [] if board.over else sorted(result["visits"].nonzero()[0], key=lambda move: -shares[move])
    options = [Option(MOVE_NAMES[move], margins[move], shares[move]) for move in tried]
    move = None if board.over else MOVE_NAMES[result["move"]]
    return Analysis(move, float(result["margin"]), float(result["value"]), bool(result["is_exact"]), options)


def analyse(boards: list[Board], model: Evaluate, search: Search = Search()) -> list[Analysis]:
    results = Forest(model, len(boards), search).search(positions_of(boards))
    return [_describe(board, result) for board, result in zip(boards, results, strict=True)]


def check_solvable(board: Board) -> None:
    if board.empties > MAX_SOLVE_EMPTIES and not board.over:
        raise UnsupportedError(f"{board.empties} empty squares are too many to solve; the limit is {MAX_SOLVE_EMPTIES}")


class Solver:
    """Perfect play. What it learns about one position speeds up those near it."""

    def __init__(self) -> None:
        self._small, self._large = new_workspace(), new_workspace(22)  # a table takes memory only as it fills

    def solve(self, board: Board) -> tuple[int, str | None]:
        """The final margin for the side to move, and a move that reaches it."""
        check_solvable(board)
        workspace = self._large if board.empties > 20 else self._small
        margin = exact_margin(board.own, board.other, 0, *workspace)
        return margin, None if board.over else MOVE_NAMES[move_reaching(board.own, board.other, margin, *workspace)]

    def margins(self, board: Board) -> dict[str, int]:
        """Of each legal move, best first."""
        margins = {move: -self.solve(board.play(move))[0] for move in board.legal_moves()}
        return dict(sorted(margins.items(), key=lambda item: -item[1]))
