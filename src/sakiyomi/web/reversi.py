"""The Reversi routes. The server keeps no game: each request brings its moves."""

import random
from functools import lru_cache
from typing import Annotated, Any

import msgspec
from fastapi import FastAPI, Response

from sakiyomi.errors import IllegalError
from sakiyomi.reversi import Board, Model, Search, Solver, analyse
from sakiyomi.reversi.rules.board import OPPONENT, positions_of
from sakiyomi.web.exchange import Body, Text, decode, json_reply, live_page

LEVELS = (
    None,  # random moves
    Search(simulations=0, method="gumbel", noise=True, exact_empties=0),  # a draw from the network's policy
    Search(simulations=8, method="gumbel", noise=True, exact_empties=8),
    Search(simulations=200, exact_empties=14),
    Search(simulations=1600, exact_empties=18),
)
_GLANCE = Search(simulations=0, exact_empties=12)  # for the graph
_HINT = Search(simulations=60, exact_empties=0, reuse=False)  # after each legal move
_EXACT_HINT_EMPTIES = 16


class _Game(msgspec.Struct):
    moves: Text
    level: Annotated[int, msgspec.Meta(ge=0, lt=len(LEVELS))] = 0


class Opponent:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._glance = lru_cache(maxsize=4096)(self._look_at)

    def _look_at(self, board: Board) -> dict[str, Any]:
        """Black's margin, and a mixture's weight for each expert."""
        margin = analyse([board], self._model, _GLANCE)[0].margin
        routes = self._model.outputs(positions_of([board]), ["router"]) if "router" in self._model.heads else None
        return {
            "turn": board.turn,
            "margin": margin if board.turn == "black" else -margin,
            "router": routes[0][0].mean(0).tolist() if routes else None,
        }

    def state(self, board: Board) -> dict[str, Any]:
        passed, board = board.must_pass, board.skip_pass()
        return {
            "moves": board.transcript,
            "squares": board.text()[:64],
            "turn": None if board.over else board.turn,
            "passed": OPPONENT[board.turn] if passed else None,
            "legal": board.legal_moves(),
            "discs": board.discs,
            "course": [self._glance(earlier) for earlier in board.history() if not earlier.must_pass],
        }

    def move(self, board: Board, level: int) -> Board:
        if board.over:
            raise IllegalError("the game is over")
        search = LEVELS[level]
        return board.play(
            str(analyse([board], self._model, search)[0].move) if search else random.choice(board.legal_moves())
        )

    def hint(self, board: Board) -> dict[str, Any]:
        if board.empties <= _EXACT_HINT_EMPTIES or board.over:
            return {"exact": True, "margins": Solver().margins(board)}
        moves = board.legal_moves()
        replies = analyse([board.play(move) for move in moves], self._model, _HINT)
        return {"exact": False, "margins": {move: -reply.margin for move, reply in zip(moves, replies, strict=True)}}


def add_reversi(app: FastAPI, model_name: str) -> None:
    model = Model(model_name)
    opponent, network = Opponent(model), model.file.description.get("network", {})

    @app.get("/reversi")
    def page() -> Response:
        return live_page({"page": "reversi", "attention_experts": network.get("attention_experts")})

    @app.post("/api/reversi/state")
    def state(body: Body) -> Response:
        return json_reply(opponent.state(Board.from_moves(decode(body, _Game).moves)))

    @app.post("/api/reversi/move")
    def move(body: Body) -> Response:
        game = decode(body, _Game)
        return json_reply(opponent.state(opponent.move(Board.from_moves(game.moves).skip_pass(), game.level)))

    @app.post("/api/reversi/hint")
    def hint(body: Body) -> Response:
        return json_reply(opponent.hint(Board.from_moves(decode(body, _Game).moves).skip_pass()))
