import random
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reversi_helpers import ENDGAME, PASSING, random_board

from sakiyomi.errors import IllegalError, MalformedError, UnsupportedError
from sakiyomi.reversi import Board, Solver, read_games
from sakiyomi.reversi.rules.bits import PASS, SYMMETRIES
from sakiyomi.reversi.rules.board import MOVE_NAMES, move_number, positions_of, square_names
from sakiyomi.reversi.search import planes

DRAWN = (
    "f5f4e3d6f3g5g6g4e6f6f7h6h3f8h5d3e7d2h4h2g3e2f2e8d1f1d8c8e1c1"
    "g8g1b8d7c7c6b5b6a6b7c5g7a8c4b3c3b4a4a3c2b2a1b1a2h1g2h7h8a5a7"
)
WITH_PASS = "f5d6c5f4d3e3f2c6g5b5a5b4b3c4c3a6a7a3f3e6c7b6d7d8b8e7f7e8c8a8a4f8a2b7"


def test_perft():
    counts = [1, 4, 12, 56, 244, 1396, 8200, 55092, 390216, 3005288, 24571284, 212258800]
    assert [Board().perft(depth) for depth in range(12)] == counts


def test_a_side_without_a_move_passes():
    board = Board.from_moves(PASSING)
    assert (board.discs, board.over, board.turn, board.legal_moves()) == ((17, 3), False, "black", ["pass"])
    assert sorted(board.play("pass").legal_moves()) == ["b4", "c3", "g3"]
    assert Board.from_moves(PASSING + "b4") == Board.from_moves(PASSING + " pass B4")


def test_a_draw_is_worth_nothing_to_either_side():
    board = Board.from_moves(DRAWN)
    assert (board.discs, board.over, board.margin) == ((32, 32), True, 0)
    assert Solver().solve(board) == Solver().solve(Board(board.other, board.own)) == (0, None)


def test_only_enclosed_lines_flip():
    before = Board.from_moves("d3c5b6e3f2c2f6b5a5e2f3e6d2c4f4g1b4g7h8")
    after = before.play("g2")
    assert (square_names(before.black & after.white), after.discs) == (["f3", "e4"], (15, 9))


def test_the_solver_keeps_its_sign_through_a_pass():
    assert Solver().margins(Board.from_text(ENDGAME)) == {"a7": 6, "a5": -4}


def test_a_mirror_moves_the_squares_and_leaves_the_pass():
    board = Board.from_moves("f5d6")
    assert sorted(board.legal_moves()) == ["c3", "c4", "c5", "c6", "c7"]
    mirrored = [MOVE_NAMES[SYMMETRIES[1, move_number(move)]] for move in board.legal_moves()]
    assert mirrored == board.transformed(1).legal_moves() == ["f3", "f4", "f5", "f6", "f7"]
    assert (SYMMETRIES[:, PASS] == PASS).all()
    assert len({board.transformed(symmetry) for symmetry in range(8)}) == 8


def plain_minimax(board):
    if board.over:
        return board.margin if board.turn == "black" else -board.margin
    return max(-plain_minimax(board.play(move)) for move in board.legal_moves())


@given(st.integers(0, 10**6), st.integers(0, 6))
def test_the_solver_agrees_with_minimax(seed, empties):
    board = random_board(seed, empties)
    assert Solver().solve(board)[0] == plain_minimax(board)


@given(st.integers(0, 10**6), st.integers(7, 16), st.integers(0, 7))
def test_a_deep_solution_is_that_of_its_best_move_in_any_symmetry(seed, empties, symmetry):
    board = random_board(seed, empties)
    (margin, move), margins = Solver().solve(board), Solver().margins(board)
    assert board.over or margin == margins[move] == max(margins.values())
    assert Solver().solve(board.transformed(symmetry))[0] == margin


@given(st.integers(0, 10**6))
def test_stable_discs_never_turn(seed):
    boards = random_board(seed, 0).history()
    stable = planes.encode(positions_of(boards))[:, :, planes.STABLE] > 0
    squares = np.array([list(board.text()[:64]) for board in boards])
    assert (squares == squares[-1])[stable].all()
    assert boards[-1].empties or stable[-1].all()


def test_playouts_follow_their_seed_and_the_side():
    board = Board.from_text(ENDGAME)
    assert set(board.playouts(100, seed=1).tolist()) == {6, -4}
    assert set(board.play("a7").playouts(5).tolist()) == {6}
    assert (Board().playouts(50, 1) == Board().playouts(50, 1)).all()
    assert (Board().playouts(50, 1) != Board().playouts(50, 2)).any()


@given(st.integers(0, 10**6), st.integers(0, 60))
def test_text_and_transcript_read_back(seed, empties):
    board = random_board(seed, empties)
    assert Board.from_text(board.text()) == eval(repr(board)) == board
    assert Board.from_moves(board.transcript).skip_pass() == board.skip_pass()


def wthor(*transcripts, announced=None):
    header = struct.pack("<4BIHH4B", 20, 26, 1, 1, announced or len(transcripts), 0, 2026, 8, 0, 24, 0)
    codes = [
        bytes(10 * int(moves[at + 1]) + ord(moves[at]) - 96 for at in range(0, len(moves), 2)) for moves in transcripts
    ]
    return header + b"".join(struct.pack("<3H2B60s", 1, 2, 3, 32, 30, moves) for moves in codes)


def ggf(transcript):
    boards = Board.from_moves(transcript).history()[1:]
    moves = "".join(f"{'WB'[board.turn == 'white']}[{board.last_move[:2].upper()}/1.5/0.1]" for board in boards)
    return f"(;GM[Othello]PB[a]PW[b]TY[8]BO[8 {Board().text().replace('X', '*')}]{moves};)".encode()


@pytest.mark.parametrize(
    "content",
    [
        WITH_PASS.encode(),
        b"\xef\xbb\xbf# a game\r\n\r\n" + WITH_PASS.upper().encode() + b"\r\n",
        "\n".join(
            f"{at // 4 + 1}. {WITH_PASS[at : at + 2]} {WITH_PASS[at + 2 : at + 4]}" for at in range(0, 68, 4)
        ).encode(),
        WITH_PASS.translate({code: code + 0xFEE0 for code in range(33, 127)}).encode(),
        wthor(WITH_PASS),
        ggf(WITH_PASS + "pass"),
    ],
    ids=["plain", "windows", "numbered", "full-width", "wthor", "ggf"],
)
def test_each_form_gives_the_same_game(tmp_path, content):
    (tmp_path / "game").write_bytes(content)
    [record] = read_games(tmp_path / "game")
    board = record.replay().skip_pass()
    assert (board.turn, " ".join(board.legal_moves())) == ("white", "a1 g1 b2 c2 d2 e2 g2 g3 g4 h5 f6 g6 g7")


@pytest.mark.parametrize(
    ("content", "error", "words"),
    [
        (b"f5d6\nf5d6a1", IllegalError, "game, line 2: move 3, a1, is illegal: black can play c3"),
        (wthor("f5d6", "f5f5"), IllegalError, "game, game 2: move 2, f5, is illegal"),
        (ggf("f5d6").replace(b"W[D6", b"B[D6"), IllegalError, "move 2, d6 by black, is illegal: it is white's turn"),
        (b"f5pass", IllegalError, "move 2, pass, is illegal"),
        (DRAWN.encode() + b"a1", IllegalError, "the game is over"),
        (b"f5j9", MalformedError, "line 1: 'j9' is no move"),
        (wthor("f5", announced=2), MalformedError, "announces 2 games"),
        (ggf("f5")[:-2], MalformedError, "cut off"),
        (ggf("f5").replace(b"BO[8", b"BO[10"), UnsupportedError, "8x8"),
        (b"\n", MalformedError, "no game"),
    ],
)
def test_a_bad_record_is_named(tmp_path, content, error, words):
    (tmp_path / "game").write_bytes(content)
    with pytest.raises(error, match=words):
        [record.replay() for record in read_games(tmp_path / "game")]


def test_damaged_records_are_refused_or_replayed(run, tmp_path):
    chance = random.Random(0)
    for number in range(300):
        content = bytearray(chance.choice([wthor(DRAWN, WITH_PASS), ggf(WITH_PASS), DRAWN.encode()]))
        at = chance.randrange(len(content))
        content[at : at + chance.randrange(3)] = chance.randbytes(chance.randrange(3))
        (tmp_path / f"{number}.txt").write_bytes(content)
    done = run("reversi", "check", tmp_path)
    assert done.returncode == 1
    assert 150 < len(done.stderr.splitlines()) < 400
