import doctest
import json
import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from helpers import lively_game, page_data, play, play_out, rig

from sakiyomi.mahjong import Game, Rules
from sakiyomi.mahjong.records.mjai_writer import write_mjai

ROOT = Path(__file__).parent.parent


def test_the_demo_runs_without_pytorch_and_leaves_a_report(tmp_path):
    (tmp_path / "sakiyomi-demo.html").write_text("mine")
    hide = "import sys; sys.modules.update(torch=None, onnx=None); from sakiyomi.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", hide, "demo", "--seed", "1"], capture_output=True, text=True, check=True, cwd=tmp_path
    )
    assert "agrees with the model on" in done.stdout
    assert done.stdout.endswith("sakiyomi-demo-2.html\n")
    assert page_data((tmp_path / "sakiyomi-demo-2.html").read_bytes())["decisions"]


def test_onnx_runtime_is_loaded_with_its_telemetry_off(tmp_path):
    """With it on, it leaves a device identifier in the user's folders."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    script = "import pathlib, sys; from sakiyomi.learning.model_file import *; ModelFile(pathlib.Path(sys.argv[1]))"
    model = ROOT / "tests" / "stored" / "run-1" / "model.onnx"
    subprocess.run([sys.executable, "-c", script, model], env=environment | {"HOME": str(tmp_path)}, check=True)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("page", [ROOT / "README.md", ROOT / "docs" / "python.md", ROOT / "docs" / "reversi.md"])
def test_the_examples_in_the_docs_run(page):
    test = doctest.DocTestParser().get_doctest(page.read_text("utf-8").replace("```", ""), {}, page.name, None, None)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert not failed
    assert attempted


def test_review_lists_every_decision_with_its_options(run, logs):
    report = json.loads(run("review", logs / "00.mjlog", "--seat", 2, "--json").stdout)
    played = [decision["played"] for decision in report["decisions"]]
    own = (event for event in lively_game(0).events() if event.get("actor") == 2)
    assert all(move in own for move in played if move["type"] not in ("none", "hora", "ryukyoku"))  # and in order
    for decision in report["decisions"]:
        chances = [option["probability"] for option in decision["options"]]
        assert chances == sorted(chances, reverse=True)
        assert sum(chances) == pytest.approx(1, abs=1e-4)
        assert decision["played"] in [option["action"] for option in decision["options"]]
    gaps = [report["decisions"][number]["gap"] for number in report["disagreements"]]
    assert gaps == sorted(gaps, reverse=True)
    assert (report["name"], len(gaps)) == ("東風", round(len(played) * (1 - report["agreement"])))


def test_review_finds_a_blunder(run, tmp_path):
    game = play_out(play(rig({0: "234567m345p5567s"}, "4z", rules=Rules("hand")), "0 discard 4p"))
    (tmp_path / "game.mjson").write_bytes(write_mjai(game.record()))
    listing, _, summary = run("review", tmp_path / "game.mjson").stdout.partition("disagreements:")
    assert re.search(r"\*  1  234567m345p5567s4z +drew 4z +4p +\| (riichi|4z) \d+%.* 4p 0%", listing)
    assert "The model prefers" in summary


def test_the_seat_comes_from_the_file_name_or_a_player(run, logs, tmp_path):
    path = shutil.copy(logs / "00.mjlog", tmp_path / "game&tw=3.mjlog")
    assert json.loads(run("review", path, "--json").stdout)["seat"] == 3
    assert json.loads(run("review", path, "--player", "Bo", "--json").stdout)["seat"] == 1


def test_a_name_cannot_control_the_terminal(run, tmp_path):
    game = play_out(Game(1, Rules("hand"), names=["\x1b[2J[red]", "b", "c", "d"]))
    (tmp_path / "game.mjson").write_bytes(write_mjai(game.record()))
    assert r"Seat 0 (\x1b[2J[red]) agrees" in run("review", tmp_path / "game.mjson").stdout


def test_eval_counts_all_seats_or_one_player(run, logs):
    names = [[], *(["--player", name] for name in lively_game(0).names)]
    everyone, *players = (
        json.loads(run("eval", logs / "00.mjlog", logs / "01.mjson", "--json", *name).stdout) for name in names
    )
    for kind in ("discard", "riichi", "chi", "pon", "kan"):
        assert everyone[kind]["n"] == sum(player[kind]["n"] for player in players) > 0
    assert everyone["discard"]["interval"][0] < everyone["discard"]["top1"] < everyone["discard"]["top3"]
    turns = [figures for name, figures in everyone["situations"].items() if name.startswith("turns")]
    assert sum(one["n"] * one["top1"] for one in turns) == pytest.approx(
        everyone["discard"]["n"] * everyone["discard"]["top1"]
    )
    assert "always passing" in run("eval", logs / "00.mjlog").stdout


def test_convert_writes_files_and_folders_and_replaces_nothing_unasked(run, logs, tmp_path):
    assert run("convert", logs, tmp_path / "all.mjson.gz").returncode == 0
    assert run("convert", tmp_path / "all.mjson.gz", tmp_path / "split").returncode == 0
    assert run("convert", logs, tmp_path / "mirror").returncode == 0
    for path in ("all.mjson.gz", "split", "mirror"):
        assert json.loads(run("check", tmp_path / path, "--json").stdout)["games"] == 12
    target = tmp_path / "mirror" / "00.mjson"
    assert run("convert", logs / "02.mjlog", target).returncode == 2
    assert run("convert", logs, tmp_path / "mirror").returncode == 1
    assert [json.loads(line) for line in target.read_bytes().splitlines()] == lively_game(0).events()
    assert run("convert", logs / "02.mjlog", target, "--force").returncode == 0
    assert target.read_bytes() == write_mjai(lively_game(2).record())


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["234678m345p34099s"], "tsumo  2000 points (1000/500/500), 2 han 30 fu"),
        (["234678m", "34p", "34099s", "1z"], "1z             0       8  25p"),
        (["345m456p22678s", "--meld", "678m", "--seat-wind", "e"], "ron    1500 points"),
    ],
)
def test_hand(run, arguments, expected):
    assert expected in run("hand", *arguments).stdout


@pytest.mark.parametrize(
    ("arguments", "status", "reason"),
    [
        (["hand", "123x"], 1, "cannot read '123x'"),
        (["review", "missing.mjlog"], 1, "missing.mjlog: No such file"),
        (["review", __file__], 1, "test_cli.py: not a game log"),
        (["check", __file__], 1, "test_cli.py: not a game log"),
        (["demo", "--model", "best"], 2, "no such model"),
        (["demo", "--model", __file__], 1, "not a sakiyomi model"),
        (["train", "-o", "nowhere", "--resume"], 2, "no run to resume"),
    ],
)
def test_bad_input_gets_one_line(run, arguments, status, reason):
    done = run(*arguments)
    assert done.returncode == status
    (line,) = done.stderr.splitlines()
    assert reason in line


def test_the_shell_completes_commands_of_both_games():
    for typed, expected in (("sakiyomi con", "convert"), ("sakiyomi reversi pe", "perft")):
        shell = {"_SAKIYOMI_COMPLETE": "complete_bash", "COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
        command = Path(sys.executable).with_name("sakiyomi")
        assert subprocess.check_output([command], env=os.environ | shell, text=True).split() == [expected]


def test_a_command_that_has_loaded_triton_ends_without_noise():
    if not find_spec("triton"):
        pytest.skip("this build of PyTorch has no Triton")
    program = "import triton; from sakiyomi.cli import main; main()"
    result = subprocess.run([sys.executable, "-c", program, "--version"], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
