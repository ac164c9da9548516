import hashlib
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from reversi_helpers import Indifferent, random_board

from sakiyomi.learning.recipes import load_recipe_as
from sakiyomi.reversi import Board, Model, Solver
from sakiyomi.reversi.networks.building import build_network, load_network
from sakiyomi.reversi.records.sources import read_transcript
from sakiyomi.reversi.rules.board import MOVE_NAMES, positions_of
from sakiyomi.reversi.search.planes import encode
from sakiyomi.reversi.training import run as training
from sakiyomi.reversi.training.lessons import Course, lessons_from
from sakiyomi.reversi.training.recipe import Recipe, SelfPlay
from sakiyomi.reversi.training.selfplay import play_games
from sakiyomi.reversi.training.teaching import leads_to
from sakiyomi.web.reversi import Opponent

TINY = ["network.width=12", "network.layers=1", "training.batch_size=32", "training.threads=1"]
QUICK = ["selfplay.games=4", "selfplay.simulations=2", "selfplay.steps=3", "selfplay.gate_games=2"]
POSITIONS = positions_of([random_board(seed, 50 - seed) for seed in range(20)])


def parameters(name, *changes):
    with torch.device("meta"):
        return sum(
            weight.numel() for weight in build_network(load_recipe_as(Recipe, name, changes).network).parameters()
        )


def test_the_sizes():
    assert parameters("resnet") == pytest.approx(0.4e6, rel=0.05)
    assert parameters("transformer") == pytest.approx(6.3e6, rel=0.02)
    three_to_one = parameters("mixture-small", "network.attention_experts=3", "network.feed_experts=1")
    assert parameters("mixture-small", "network.attention_experts=1", "network.feed_experts=3") == pytest.approx(
        three_to_one, rel=0.01
    )


def check_samples(samples):
    for sample in samples:
        board = Board(*sample["position"].tolist())
        assert {MOVE_NAMES[move] for move in sample["policy"].nonzero()[0]} <= set(board.legal_moves())
        assert sample["policy"].sum() == pytest.approx(1)
        for later, discs in zip(sample["futures"].tolist(), (1, 3), strict=True):
            assert leads_to(board.own, board.other, *later, discs)
            assert not leads_to(
                board.own, board.other, later[0] ^ later[0] & -later[0] ^ (not later[0]), later[1], discs
            )
        if board.empties <= 12:
            assert sample["margin"] == Solver().solve(board)[0]
            assert sample["value"] == np.sign(sample["margin"])


def test_records_become_samples_with_exact_endings():
    records = [
        read_transcript(random_board(seed, empties).transcript, "") for seed, empties in enumerate([0] * 8 + [20])
    ]
    lessons = lessons_from(records, 12)
    samples = Course(lessons).draw(range(len(lessons)), 400, np.random.default_rng(0), (1, 3))
    assert len(lessons) == 8
    assert len({tuple(position) for position in samples["position"].tolist()}) > 350
    check_samples(samples)


@pytest.mark.parametrize("method", ["puct", "gumbel"])
def test_self_play_becomes_samples_with_exact_endings(method):
    played, evaluations = play_games(model := Indifferent(), SelfPlay(method=method, lopsided=0.5), 8, seed=0)
    assert evaluations == len(model.asked)
    assert len({moves.tobytes() for moves in played["lesson"]["moves"]}) == 8
    check_samples(Course.of(played).draw(range(8), 400, np.random.default_rng(0), (1, 3)))


def test_a_run_resumes_exactly_and_keeps_its_best(run, tmp_path, monkeypatch):
    changes = [word for change in TINY + QUICK for word in ("--set", change)]
    start = "reversi", "train", "--steps", 9, "--workers", 1, "--json", *changes, "-o"
    whole = json.loads(run(*start, tmp_path / "whole").stdout)
    assert [(one["step"], one["games"]) for one in whole["generations"]] == [(3, 4), (6, 4), (9, 4)]
    assert all(one["promoted"] == (one["score"] >= 0.45) for one in whole["generations"])
    assert "not empty" in run(*start, tmp_path / "whole").stderr

    def stop_once(*arguments):
        monkeypatch.setattr(training, "play_match", play_match)
        raise KeyboardInterrupt

    play_match = training.play_match
    monkeypatch.setattr(training, "play_match", stop_once)
    assert "--resume" in run(*start, tmp_path / "parts").stderr
    assert run("reversi", "train", "-o", tmp_path / "parts", "--resume", "--workers", 1).returncode == 0
    for one, other in zip(Model(tmp_path / "whole")(POSITIONS), Model(tmp_path / "parts")(POSITIONS), strict=True):
        assert (one == other).all()


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    path = tmp_path_factory.mktemp("records") / "games.txt"
    path.write_text("\n".join(random_board(seed, 0).transcript for seed in range(50)))
    return path


def train_on(records, folder, recipe, *changes, init=None):
    settings = load_recipe_as(Recipe, recipe, [*TINY, "records.alone=1", *changes], steps=4)
    outcome = training.train(settings, folder, [records], init)
    heads = load_network(folder)(planes=torch.from_numpy(encode(POSITIONS)))
    for name, exported in zip(heads, Model(folder).outputs(POSITIONS, list(heads)), strict=True):
        assert np.isclose(exported, heads[name].detach().numpy(), atol=2e-3).mean() > 0.9
    return outcome, heads


def test_a_mixture_reports_its_routes(records, tmp_path):
    _, heads = train_on(records, tmp_path, "mixture-small", "network.attention_experts=3")
    assert heads["router"].shape == (20, 2, 5)
    assert torch.allclose(heads["router"].sum(2), torch.ones(1))
    assert not torch.allclose(heads["router"][:, 0], heads["router"][:, 1])
    course = Opponent(Model(tmp_path)).state(Board.from_moves("f5d6"))["course"]
    assert [sum(one["router"]) for one in course] == pytest.approx([1, 1, 1])


def test_diffusion_builds_on_a_transformer_and_counts_impossible_boards(records, tmp_path):
    train_on(records, tmp_path / "first", "transformer-small")
    for noise in ("masked", "continuous"):
        changes = f"network.noise={noise}", "network.steps=2", "network.width=48"
        outcome, heads = train_on(
            tmp_path / "first", tmp_path / noise, "diffusion-small", *changes, init=tmp_path / "first"
        )
        assert Model(tmp_path / noise).file.description["network"]["width"] == 12
        assert heads["futures"].shape == (20, 64, 2)
        assert outcome["validation"]["impossible_far"] > 0.99


def test_each_game_refuses_the_others_model(run):
    assert (
        "not a reversi model"
        in run("reversi", "gtp", "--model", Path(training.__file__).parents[2] / "mahjong/models/selfplay.onnx").stderr
    )
    assert "not a mahjong model" in run("eval", ".", "--model", Model().file.path).stderr


def test_the_features_never_change():
    assert hashlib.sha256(encode(POSITIONS).tobytes()).hexdigest().startswith("08b3580c7cc82fee")


def test_a_stored_run_goes_on_and_damaged_games_are_named(run, tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "stored" / "reversi-1", tmp_path / "run")
    records = (folder / "records.npy").read_bytes()
    (folder / "records.npy").write_bytes(records[:-9])
    assert "records.npy: these games are damaged" in run("reversi", "train", "-o", folder, "--resume").stderr
    (folder / "records.npy").write_bytes(records)
    outcome = training.resume(folder)
    assert (outcome["records"], outcome["games"], outcome["steps"]) == (1, 1, 2)


def test_compare_matches_a_design_against_the_resnet_and_carries_on(run, records, tmp_path):
    command = "reversi", "compare", records, "-o", tmp_path, "--design", "resnet", "--games", 2, "--json", "--minutes"
    [first], [again] = (json.loads(run(*command, 0.001).stdout)["designs"] for _ in range(2))
    assert (first["alone"]["score"], first["searching"]["score"], first["samples"]) == (0.5, 0.5, again["samples"])
    assert "other settings" in run(*command, 1).stderr
