"""Reversi beside its peers: python benchmarks/reversi.py ENDGAMES.obf [PATH OF gtp-rhino]"""

import sys
from contextlib import closing
from functools import partial
from pathlib import Path

from common import describe_machine, rates, report, use_one_core  # isort: skip
import jax
import mctx
import numpy as np
import pgx
import rust_reversi

from sakiyomi.reversi import Board, Forest, Model, Search, Solver
from sakiyomi.reversi.play.arena import openings
from sakiyomi.reversi.play.players import GtpPlayer
from sakiyomi.reversi.records.sources import read_positions
from sakiyomi.reversi.rules.board import positions_of
from sakiyomi.reversi.search.planes import encode
from sakiyomi.reversi.training.recipe import SelfPlay
from sakiyomi.reversi.training.selfplay import GAMES_PER_JOB, play_games

GAMES, SIMULATIONS = 128, 32
OPENINGS = [Board.from_moves(moves) for moves in openings(GAMES, seed=0)]


def peer_playouts(round_):
    for _ in range(games := 20_000):
        board = rust_reversi.Board()
        while not board.is_game_over():
            board.do_pass() if board.is_pass() else board.do_move(board.get_random_move())
    return games


def peer_search():
    """Gumbel search with even priors and no values, from the same openings."""
    env, zeros = pgx.make("othello"), jax.numpy.zeros(GAMES)
    states, step = jax.vmap(env.init)(jax.random.split(jax.random.PRNGKey(0), GAMES)), jax.jit(jax.vmap(env.step))
    for ply in zip(*(board.history()[1:] for board in OPENINGS), strict=True):
        states = step(states, np.array([ord(one.last_move[0]) - 97 + 8 * (int(one.last_move[1]) - 1) for one in ply]))

    def logits(state):
        return jax.numpy.where(state.legal_action_mask, 0.0, -1e9)

    def expand(_, key, action, state):
        later = step(state, action)
        reward = later.rewards[jax.numpy.arange(GAMES), state.current_player]
        discount = jax.numpy.where(later.terminated, 0.0, -1.0)
        return mctx.RecurrentFnOutput(reward=reward, discount=discount, prior_logits=logits(later), value=zeros), later

    @jax.jit
    def search(key, state):
        root = mctx.RootFnOutput(prior_logits=logits(state), value=zeros, embedding=state)
        return mctx.gumbel_muzero_policy(None, key, root, expand, SIMULATIONS, ~state.legal_action_mask).action

    def run(round_):
        for number in range(20):
            search(jax.random.PRNGKey(20 * round_ + number), states).block_until_ready()
        return 20 * GAMES * SIMULATIONS

    return run


def our_search(method, round_):
    logits, zeros, positions = np.zeros((GAMES, 64), np.float32), np.zeros(GAMES, np.float32), positions_of(OPENINGS)

    def no_network(leaves):
        return logits[: len(leaves)], zeros[: len(leaves)], zeros[: len(leaves)]

    forest = Forest(no_network, GAMES, Search(simulations=SIMULATIONS, method=method, noise=True, reuse=False), round_)
    return sum(int(forest.search(positions)["visits"].sum()) for _ in range(100))


def peer_solve(rhino, boards, round_):
    """Its move must reach the exact margin, which is checked in the warm-up."""
    with closing(GtpPlayer([rhino, "-b", "0", "-e", "20", "-w", "20"])) as player:
        for board in boards:
            player.ask(f"grhino-setup_board {board.text()}")
            move = player.ask(f"genmove {board.turn}").lower()
            assert round_ or Solver().margins(board)[move] == Solver().solve(board)[0]
    return len(boards)


def our_solve(boards, round_):
    return len(list(map(Solver().solve, boards)))


def network_alone(model, round_):
    batch = {"planes": encode(positions_of(OPENINGS[:16]))}
    return sum(len(model.file.run(batch, ["policy", "value", "margin"])[0]) for _ in range(800))


def main(endgames, rhino="/usr/games/gtp-rhino"):
    use_one_core()
    describe_machine()
    playouts = {"rust-reversi": peer_playouts, "Board.playouts": lambda seed: len(Board().playouts(200_000, seed))}
    report("Random playouts", "games", rates(playouts))
    searches = {"pgx with mctx": peer_search()} | {method: partial(our_search, method) for method in ("gumbel", "puct")}
    report(f"Search without a network, {GAMES} games of {SIMULATIONS} simulations", "simulations", rates(searches))
    boards = [board for _, board in read_positions(Path(endgames))]
    solvers = {"gtp-rhino": partial(peer_solve, rhino, boards), "Solver": partial(our_solve, boards)}
    report("Endgames", "positions", rates(solvers, 3))
    model = Model()
    playing = {
        "the network alone, on ready batches": partial(network_alone, model),
        "self-play": lambda seed: play_games(model, SelfPlay(), GAMES_PER_JOB if seed else 1, seed)[1],
    }
    report("Self-play", "evaluations", rates(playing, 1))


if __name__ == "__main__":
    main(*sys.argv[1:])
