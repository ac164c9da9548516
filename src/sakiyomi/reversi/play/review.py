"""A game in; for each move, what the engine prefers and how many discs the move gave away."""

from itertools import pairwise
from typing import Any

from sakiyomi.reversi.play.analysis import analyse
from sakiyomi.reversi.records.record import Record
from sakiyomi.reversi.rules.board import OPPONENT
from sakiyomi.reversi.search.forest import Evaluate, Search
from sakiyomi.workers import in_chunks

_SIMULATIONS_AT_ONCE = 100_000  # bounds the trees' memory


def review_game(record: Record, model: Evaluate, search: Search = Search(simulations=100)) -> dict[str, Any]:
    """Margins are Black's. A loss is the mover's: how far the margin fell, unless the move was the engine's own."""
    end = record.replay()
    boards = [board for board in end.history() if not board.must_pass]
    chunks = in_chunks(boards, max(1, _SIMULATIONS_AT_ONCE // (1 + search.simulations)))
    analyses = [analysis for chunk in chunks for analysis in analyse(chunk, model, search)]
    margins = [
        one.margin if board.turn == "black" else -one.margin for board, one in zip(boards, analyses, strict=True)
    ]
    played = [board.last_move for board in end.history()[1:] if board.last_move != "pass"]
    moves: list[dict[str, Any]] = []
    for number, (move, board, analysis, (before, after)) in enumerate(
        zip(played, boards, analyses, pairwise(margins), strict=False), 1
    ):
        fall = before - after if board.turn == "black" else after - before
        is_alike = board.play(str(move)).canonical() == board.play(str(analysis.move)).canonical()
        agrees = is_alike or (analysis.exact and not fall)
        moves.append(
            {
                "number": number,
                "colour": board.turn,
                "played": move,
                "best": move if agrees else analysis.move,
                "margin": after + 0.0,
                "loss": 0.0 if agrees else max(0.0, fall),
                "exact": analysis.exact,
            }
        )
    players = {
        colour: {"name": name, "discs": discs, "loss": sum(move["loss"] for move in moves if move["colour"] == colour)}
        for colour, name, discs in zip(OPPONENT, record.names, end.discs, strict=True)
    }
    return players | {"over": end.over, "moves": moves}
