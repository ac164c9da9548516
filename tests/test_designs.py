"""The networks beside the default one, their comparison, calibration and probes."""

import json

import numpy as np
import pytest
import torch
from helpers import lively_game, play, rig

from sakiyomi.mahjong import Game, Move, Rules
from sakiyomi.mahjong.agents.model import Model
from sakiyomi.mahjong.features.observe import observe
from sakiyomi.mahjong.features.planes import Column
from sakiyomi.mahjong.records.check import check
from sakiyomi.mahjong.records.decisions import decisions_of
from sakiyomi.mahjong.rules.tiles import parse_tiles
from sakiyomi.mahjong.training import run as training
from sakiyomi.mahjong.training.batches import labelled
from sakiyomi.mahjong.training.calibration import Calibration, tally_calibration
from sakiyomi.mahjong.training.imitation import as_tensors
from sakiyomi.mahjong.training.losses import imitation_loss
from sakiyomi.mahjong.training.recipe import load_recipe

TINY = ["network.width=8", "network.layers=1", "training.batch_size=32", "data.validation_games=0"]


def test_suphx_has_its_published_size():
    with torch.device("meta"):
        network = training.build_network(load_recipe("suphx").network)
    models = dict(network.named_children())
    assert list(models) == ["discard", "riichi", "chi", "pon", "kan"]
    for name, model in models.items():
        assert len(model[0].blocks) == 50
        assert model[-1].out_features == (1 if name == "discard" else 2)  # a discard output for each of 34 columns
        assert sum(weight.numel() for weight in model.parameters()) == pytest.approx(20.7e6, rel=0.05)


@pytest.mark.parametrize("recipe", ["suphx", "naga"])
def test_a_convolutional_recipe_trains_exports_and_plays(logs, tmp_path, recipe):
    training.train([logs], load_recipe(recipe, TINY, steps=2), tmp_path)
    model, game = Model(tmp_path), Game(1, Rules("east"))
    while not game.over:
        game.step({seat: model.act_on(*game.state(seat))[0] for seat in game.legal_actions()})
    assert check(game.record()).decisions > 100
    found = decisions_of(lively_game(0).record())
    seen = model.observe(found.tables, found.hands)
    with torch.no_grad():
        expected = training.load_network(tmp_path)(**as_tensors(seen))["policy"].exp().numpy()
    assert model.network_policy(seen) == pytest.approx(expected, abs=1e-5)
    assert expected.sum(1) == pytest.approx(1, abs=1e-4)


def test_planes_describe_the_position():
    game = rig({0: "7z1m", 1: "222678m99p40s277z"}, "1z", indicators="4s")
    play(game, "0 discard C", "1 pon")
    columns = game.observe(1, "planes")["planes"][0].view(Column.dtype)[:, 0]
    two, five, red = (columns[kind] for kind in parse_tiles("2m5s7z"))
    assert two["held"].tolist() == [1, 1, 1, 0]
    assert (five["held_red"], five["dora"].tolist()) == (1, [1, 0, 0, 0])
    assert red["seats"]["melds"][0, 0].tolist() == [1, 1, 1, 0]
    assert red["seats"]["river"][:, 0].tolist() == [0, 0, 0, 1]
    assert (columns["constants"] == two["constants"]).all()


@pytest.mark.parametrize(("chance", "rises"), [(0.95, True), (0.02, False)])
def test_confidence_is_pushed_up_on_right_answers_and_down_on_wrong_ones(chance, rises):
    policy, legal = torch.full((1, 85), -1e4), torch.zeros(1, 85, dtype=torch.bool)
    policy[0, :2], legal[0, :2] = torch.tensor([chance, 1 - chance]).log(), True
    confidence = torch.full((1, 4), 2.0, requires_grad=True)
    imitation_loss({"policy": policy, "confidence": confidence}, torch.tensor([0]), legal).backward()
    assert confidence.grad[0].sign().tolist() == [0, 0, -1 if rises else 1, 0]


def test_calibration_tells_true_probabilities_from_false_ones():
    found = decisions_of(lively_game(0).record(), hindsight=True)
    seen, actions = labelled("v3", found)
    uniform, errors = seen["legal"] / seen["legal"].sum(1, keepdims=True), {}
    truth = {"risk": (found.hindsight["cost"] > 0) * 1.0, "tenpai": (found.hindsight["waits"] != 0) * 1.0}
    guess = {name: np.full_like(values, 0.6) for name, values in truth.items()}
    wrong = 0.99 * np.eye(85)[np.where(actions == Move.PASS, 0, Move.PASS)] + 0.01 * uniform
    for name, predicted in {
        "true": truth | {"policy": 0.999 * np.eye(85)[actions] + 0.001 * uniform},
        "false": guess | {"policy": wrong},
    }.items():
        calibration = Calibration()
        calibration.add(tally_calibration(found, actions, predicted))
        errors[name] = calibration.report()
    for kind in ("moves", "risk", "tenpai"):
        assert errors["true"][kind]["error"] < 0.002
        assert errors["false"][kind]["error"] > 0.4
    assert errors["true"]["risk"]["loss"] < errors["true"]["risk"]["table_loss"] < errors["false"]["risk"]["loss"]


def test_the_default_model_foresees_a_riichi(run, logs, tmp_path):
    found = decisions_of(lively_game(0).record(), hindsight=True)
    predicted = Model().predict(found.tables, found.hands)
    tenpai, can_ron = found.hindsight["waits"] != 0, found.hindsight["cost"] > 0
    assert predicted["tenpai"][tenpai].mean() > 0.6 > 0.2 > predicted["tenpai"][~tenpai].mean()
    assert predicted["risk"][can_ron].mean() > 3 * predicted["risk"][~can_ron].mean()
    assert predicted["outcome"].sum(1) == pytest.approx(1, abs=1e-4)
    assert "a table by tile and suji" in run("eval", logs / "00.mjlog", "--plot", tmp_path / "plot.svg").stdout
    assert "Dealing into a riichi" in (tmp_path / "plot.svg").read_text()


def test_compare_trains_scores_and_carries_on_and_probe_reads_the_result(run, logs, tmp_path):
    command = ["compare", logs, "--valid", logs / "00.mjlog", "-o", tmp_path, "--json", "--design", "flat"]
    command += ["--design", "v3+hints", "--minutes"]
    first, again = (json.loads(run(*command, 0.005).stdout)["designs"] for _ in range(2))
    assert [row["design"] for row in first] == ["flat", "v3+hints"]
    assert [row["discard"] for row in first] == [row["discard"] for row in again]
    assert all(row["minutes"] >= 0.005 and row["decision_ms"] > 0 for row in first)
    assert "v3+hints" in (tmp_path / "results.svg").read_text()
    assert "other games or settings" in run(*command, 1).stderr

    for model, folder in [(tmp_path / "v3+hints", "one"), ("default", "two")]:
        done = run("probe", logs, "--model", model, "-o", tmp_path / folder, "--games", 3, "--json")
        assert json.loads(done.stdout)["readouts"]["shanten"]["trained"][0] > 0.5  # both are given the shanten
        assert [path.read_bytes()[1:4] for path in (tmp_path / folder).iterdir()] == [b"PNG"] * 3
    assert "this model is none" in run("probe", logs, "--model", tmp_path / "flat", "-o", tmp_path / "no").stderr


def test_hints_give_the_shanten_and_ukeire_of_each_discard():
    hints = observe("v3+hints", *rig({0: "234678m34p34599s"}, "1z", indicators="7z").state(0))["hints"][0]
    assert hints[27, :7].tolist() == [1, 1, 1, 1, 1, 8 / 32, 1]
    assert hints[1, :7].tolist() == [0, 1, 1, 1, 0, 0, 0]
