import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reversi_helpers import PASSING, Indifferent, random_board

from sakiyomi.reversi import Board, Forest, Model, Search, Solver, analyse
from sakiyomi.reversi.rules.bits import PASS
from sakiyomi.reversi.rules.board import MOVE_NAMES, positions_of

METHODS = pytest.mark.parametrize("method", ["puct", "gumbel"])
MIDGAME = random_board(1, 40)


@METHODS
def test_each_simulation_evaluates_a_new_node_and_leaves_come_in_batches(method):
    model = Indifferent()
    [result] = Forest(model, 1, Search(simulations=800, method=method)).search(positions_of([MIDGAME]))
    assert (result["visits"].sum(), len(model.asked)) == (800, 801)
    assert len(set(model.asked)) > 700  # the rest are transpositions
    assert len(model.batches) < 200


def test_games_share_their_batches():
    model = Indifferent()
    analyse([random_board(seed, 40) for seed in range(16)], model, Search(simulations=10))
    assert [len(batch) for batch in model.batches] == [16] * 11


@METHODS
def test_root_noise_changes_the_search_and_follows_the_seed(method):
    def visits(seed, noise):
        forest = Forest(Indifferent(), 1, Search(simulations=100, method=method, noise=noise), seed)
        return tuple(forest.search(positions_of([MIDGAME]))["visits"][0])

    assert len({visits(seed, False) for seed in range(5)}) == 1
    assert len({visits(seed, True) for seed in (0, 1, 2, 3, 4, 4)}) == 5


@METHODS
def test_the_search_goes_on_through_a_pass(method):
    passing, model = Board.from_moves(PASSING), Indifferent()
    analyse([passing.previous], model, Search(simulations=300, method=method))
    passed = passing.play("pass")
    assert (passing.own, passing.other) not in model.asked
    assert {(board.own, board.other) for board in (passed, *map(passed.play, passed.legal_moves()))} <= set(model.asked)
    [result] = Forest(model, 1, Search(method=method)).search(positions_of([passing]))
    assert (result["move"], result["policy"][PASS]) == (PASS, 1)


def test_a_tree_is_kept_for_the_next_move():
    for reuse in (True, False):
        forest = Forest(Indifferent(), 1, Search(simulations=400, reuse=reuse))
        board = MIDGAME.play(MOVE_NAMES[forest.search(positions_of([MIDGAME]))["move"][0]])
        assert (forest.search(positions_of([board]))["visits"].sum() > 400) == reuse


@METHODS
@pytest.mark.parametrize("seed", range(4))
def test_solved_leaves_lead_to_the_largest_margin(method, seed):
    board = random_board(seed, 9).skip_pass()
    [analysis], margins = (
        analyse([board], Indifferent(), Search(exact_empties=0, method=method)),
        Solver().margins(board),
    )
    assert margins[analysis.move] == max(margins.values()) == pytest.approx(analysis.margin)


@given(st.integers(0, 10**6), st.sampled_from(["puct", "gumbel"]), st.integers(0, 40), st.integers(1, 3))
def test_any_evaluation_gives_legal_games(seed, method, simulations, games):
    chance = np.random.default_rng(seed)

    def wild(positions):
        figures = chance.normal(size=(len(positions), 66)).astype(np.float32) * 40
        figures[chance.random(len(figures)) < 0.02] = np.nan
        return figures[:, :64], np.tanh(figures[:, 64]), figures[:, 65]

    search = Search(simulations=simulations, method=method, noise=True, exact_empties=seed % 9)
    forest, boards = Forest(wild, games, search, seed), [Board()] * games
    while not all(board.over for board in boards):
        moves = forest.search(positions_of(boards))["move"]
        boards = [
            board if board.over else board.play(MOVE_NAMES[move]) for board, move in zip(boards, moves, strict=True)
        ]


def test_the_shipped_model_takes_a_safe_win_by_many_discs():
    board, model = Board(), Model()
    chance = np.random.default_rng(0)
    while not board.over:
        own = board.turn == "black"
        board = board.play(
            analyse([board], model, Search(simulations=32))[0].move if own else chance.choice(board.legal_moves())
        )
    assert board.margin >= 40
