"""A match in which each opening is played twice, with the colours swapped."""

import random
import time
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sakiyomi.errors import UsageError
from sakiyomi.intervals import Averages, share_interval
from sakiyomi.reversi.play.players import RESIGN, Player, gtp_command, load_player
from sakiyomi.reversi.rules.bits import SQUARES
from sakiyomi.reversi.rules.board import OPPONENT, Board, Colour
from sakiyomi.reversi.search.forest import Search
from sakiyomi.workers import Advance, Workers, ignore, in_chunks, map_jobs

MAX_GAMES = 100_000
_FEWEST_OPENING_MOVES = 4
_SIMULATIONS_PER_BLOCK = 100_000  # bounds the memory of a block's trees


@dataclass(frozen=True)
class Entrant:
    name: str  # default, random, a model file, a run's folder, or a GTP command
    search: Search = Search()


@dataclass(frozen=True)
class _Block:
    entrants: tuple[Entrant, Entrant]
    openings: list[str]
    at_once: int
    seed: int


@dataclass
class _Game:
    board: Board
    challenger: Colour
    resigned: bool = False  # the side to move did
    waits: tuple[list[float], list[float]] = field(default_factory=lambda: ([], []))  # the challenger's, the champion's

    @property
    def side_to_move(self) -> int | None:
        return None if self.resigned or self.board.over else int(self.board.turn != self.challenger)

    @property
    def margin(self) -> int:
        if self.resigned:
            return SQUARES if self.challenger == OPPONENT[self.board.turn] else -SQUARES
        return self.board.margin if self.challenger == "black" else -self.board.margin


def openings(count: int, seed: int) -> list[str]:
    """Different positions, even when turned or mirrored, after the fewest moves that give so many."""
    boards, moves = [Board()], 0
    while moves < _FEWEST_OPENING_MOVES or len(boards) < count:
        later = (board.play(move) for board in boards for move in board.legal_moves())
        distinct = {board.canonical(): board for board in later}
        boards, moves = list(distinct.values()), moves + 1
    return [board.transcript for board in random.Random(seed).sample(boards, count)]


def _play_together(players: tuple[Player, Player], games: list[_Game]) -> None:
    while any(game.side_to_move is not None for game in games):
        for side, player in enumerate(players):
            if asked := {number: game for number, game in enumerate(games) if game.side_to_move == side}:
                started = time.perf_counter()
                moves = player.choose({number: game.board for number, game in asked.items()})
                wait = (time.perf_counter() - started) / len(asked)
                for game, move in zip(asked.values(), moves, strict=True):
                    game.resigned = move == RESIGN
                    game.board = game.board if game.resigned else game.board.play(move).skip_pass()
                    game.waits[side].append(wait)


def _play_block(block: _Block) -> list[_Game]:
    games = [_Game(Board.from_moves(opening).skip_pass(), colour) for opening in block.openings for colour in OPPONENT]
    challenger, champion = block.entrants
    with (
        closing(load_player(challenger.name, block.at_once, challenger.search, block.seed)) as one,
        closing(load_player(champion.name, block.at_once, champion.search, block.seed + 1)) as other,
    ):
        for some in in_chunks(games, block.at_once):
            _play_together((one, other), some)
    return games


def _timing(waits: list[float]) -> dict[str, float]:
    return {"seconds_a_move": sum(waits) / max(1, len(waits)), "slowest_move": max(waits, default=0.0)}


def play_match(
    challenger: Entrant, champion: Entrant, games: int, seed: int, workers: Workers = 1, advance: Advance = ignore
) -> dict[str, Any]:
    """Play at least so many games. The result does not depend on the number of workers."""
    if not 1 <= games <= MAX_GAMES:
        raise UsageError(f"a match has 1 to {MAX_GAMES:,} games")
    entrants = challenger, champion
    has_program = any(tuple(gtp_command(entrant.name) for entrant in entrants))
    most = _SIMULATIONS_PER_BLOCK // (2 + 2 * max(entrant.search.simulations for entrant in entrants))
    pairs = 2 if has_program else min(16, max(1, most))
    blocks = (
        _Block(entrants, chunk, 1 if has_program else 2 * len(chunk), hash((seed, number)) % 2**62)
        for number, chunk in enumerate(in_chunks(openings((games + 1) // 2, seed), pairs))
    )
    margins, transcripts, discs, waits = list[int](), list[str](), Averages(2), (list[float](), list[float]())
    for played in map_jobs(_play_block, blocks, workers):
        for game in played:
            margins.append(game.margin)
            transcripts.append(game.board.transcript)
            for all_waits, more in zip(waits, game.waits, strict=True):
                all_waits += more
        counts = [((SQUARES + game.margin) / 2, game.board.discs[game.challenger == "white"]) for game in played]
        for pair in np.reshape(counts, (-1, 2, 2)):
            discs.add(pair.sum(0), 2)
        advance(len(played))
    wins, draws = sum(margin > 0 for margin in margins), margins.count(0)
    figures = {
        "score": (wins + draws / 2) / len(margins),
        "interval": share_interval(wins + draws / 2, len(margins)),
        "wins": wins,
        "draws": draws,
        "losses": len(margins) - wins - draws,
        "discs": discs.mean(0),
        "discs_interval": discs.interval(0, 0, SQUARES),
        "plain_discs": discs.mean(1),
    }
    return {
        "games": len(margins),
        "seed": seed,
        "challenger": {"name": challenger.name} | figures | _timing(waits[0]),
        "champion": {"name": champion.name} | _timing(waits[1]),
        "transcripts": transcripts,
    }
