import io
import json
import random
import shlex
import sys

import pytest
from reversi_helpers import ENDGAME, PASSING, random_board

from sakiyomi.errors import SakiyomiError
from sakiyomi.intervals import share_interval
from sakiyomi.reversi import Board, Solver
from sakiyomi.reversi.play.arena import openings
from sakiyomi.reversi.play.gtp import serve
from sakiyomi.reversi.play.players import GtpPlayer, RandomPlayer

OURS = shlex.join([sys.executable, "-m", "sakiyomi", "reversi", "gtp", "--simulations", "0", "--exact", "4"])
UP_TO_THE_PASS = [f"play {'bw'[at // 2 % 2]} {PASSING[at : at + 2]}" for at in range(0, len(PASSING), 2)]


def talk(*commands):
    answers = io.BytesIO()
    serve(RandomPlayer(0), io.BytesIO("\r\n".join(commands).encode(errors="surrogateescape")), answers)
    return answers.getvalue().decode().split("\n\n")[:-1]


@pytest.mark.parametrize(
    ("commands", "answer"),
    [
        (["7 protocol_version # a note"], "=7 2"),
        (["known_command undo"], "= true"),
        (["boardsize 19"], "? unacceptable size"),
        (["play B F5", "play white a1"], "? illegal move: move 2, a1, is illegal: white can play f4 d6 f6"),
        (["play white f5"], "? illegal move: move 1, f5 by white, is illegal: it is black's turn"),
        (["play black pass"], "? illegal move: move 1, pass, is illegal: black can play d3 c4 f5 e6"),
        (["play black"], "? syntax error: play takes 2 arguments"),
        (["play black f5", "undo", "undo"], "? cannot undo"),
        (["x" * 10_000], "? the line is too long"),
        (["quit", "name"], "= "),
        ([*UP_TO_THE_PASS, "genmove black"], "= pass"),
        ([*UP_TO_THE_PASS, "play black pass", "play white b4"], "= "),
        ([*UP_TO_THE_PASS, "play white b4"], "= "),
        ([*UP_TO_THE_PASS, "genmove white"], "= G3"),
    ],
)
def test_gtp(commands, answer):
    *earlier, last = talk(*commands)
    assert last == answer
    assert all(one.startswith("=") for one in earlier)


def test_gtp_answers_each_line_of_noise_once():
    chance = random.Random(0)
    words = [
        "play",
        "genmove",
        "undo",
        "showboard",
        "final_score",
        "b",
        "w",
        "f5",
        "pass",
        "9",
        "²",
        "\udcff",
        "a\x00b",
    ]
    lines = [" ".join(chance.choices(words, k=chance.randint(1, 3))) for _ in range(5000)]
    answers = talk(*lines)
    assert len(answers) == len(lines)
    assert {answer[0] for answer in answers} == {"=", "?"}


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("for line in open(0): print('= a1\\n', flush=True)", "move 1, a1, is illegal"),
        ("for line in open(0): print('? no\\n', flush=True)", "refused 'boardsize 8': no"),
        ("pass", "ended without answering"),
        ("open(0).read()", "took 0.5 s without answering"),
    ],
)
def test_a_faulty_program_is_named(script, words):
    player = GtpPlayer([sys.executable, "-S", "-c", script], seconds=0.5)
    with pytest.raises(SakiyomiError, match=words):
        player.choose({0: Board()})
    player.close()


def test_openings_differ_under_every_symmetry():
    for count, moves in ((60, 4), (61, 5)):
        boards = [Board.from_moves(opening) for opening in openings(count, 0)]
        assert len({frozenset(board.transformed(turn) for turn in range(8)) for board in boards}) == count
        assert {board.empties for board in boards} == {60 - moves}


def test_a_model_against_itself_over_gtp_plays_each_opening_twice(run):
    arguments = "--games", 4, "--simulations", 0, "--exact", 4, "--seed", 3, "--json"
    report = json.loads(run("reversi", "arena", "default", OURS, *arguments).stdout)
    first, second, third, fourth = report["transcripts"]
    assert first == second != third == fourth
    assert (report["challenger"]["score"], report["challenger"]["discs"]) == (0.5, 32)


def test_the_model_beats_random(run):
    own = json.loads(
        run("reversi", "arena", "default", "random", "--games", 20, "--simulations", 8, "--seed", 1, "--json").stdout
    )["challenger"]
    assert (own["wins"], own["interval"]) == (20, share_interval(20, 20))
    assert own["interval"][0] == pytest.approx(0.8389, abs=1e-4)
    assert 50 < own["plain_discs"] <= own["discs"]


def test_solve_and_perft(run, tmp_path):
    (tmp_path / "ends.obf").write_text(f"% a note\n{ENDGAME}; A7:+6;\n")
    [found] = json.loads(run("reversi", "solve", tmp_path / "ends.obf", "--each", "--json").stdout)["positions"]
    assert (found["score"], found["move"], found["moves"]) == (6, "a7", {"a7": 6, "a5": -4})
    assert json.loads(run("reversi", "perft", 5, "--json").stdout)["leaves"] == 1396
    for line, words in ((ENDGAME[1:], "line 1: a position is 64 squares"), (Board().text(), "line 1: 60 empty")):
        (tmp_path / "ends.obf").write_text(line)
        assert words in run("reversi", "solve", tmp_path / "ends.obf").stderr


def test_a_review_counts_what_late_moves_gave_away(run, tmp_path):
    end = random_board(2, 0)
    report = json.loads(run("reversi", "review", end.transcript, "--simulations", 4, "--exact", 10, "--json").stdout)
    late = [board for board in end.history() if board.empties <= 10 and not (board.must_pass or board.over)]
    for board, move in zip(late, report["moves"][-len(late) :], strict=True):
        margins = Solver().margins(board)
        assert (move["colour"], margins[move["best"]]) == (board.turn, max(margins.values()))
        assert move["loss"] == max(margins.values()) - margins[move["played"]]
    assert report["moves"][-1]["margin"] == end.margin
    for first in Board().legal_moves():  # all four are the same move
        assert json.loads(run("reversi", "review", first, "--json").stdout)["moves"][0]["best"] == first
    (tmp_path / "games.txt").write_text("f5d6\nf5f6\n")
    assert "holds 2 games" in run("reversi", "review", tmp_path / "games.txt").stderr
    assert "white  f6" in run("reversi", "review", tmp_path / "games.txt", "--game", 2).stdout
    assert "move 2, a1, is illegal" in run("reversi", "review", "f5a1").stderr
