import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import lively_game

from sakiyomi.mahjong import Move, Rules
from sakiyomi.mahjong.agents import model as models
from sakiyomi.mahjong.agents.model import Model
from sakiyomi.mahjong.agents.placement import Predictor
from sakiyomi.mahjong.records.decisions import decisions_of
from sakiyomi.mahjong.selfplay.actor import Job, play
from sakiyomi.mahjong.selfplay.experience import hand_rewards, lambda_returns, replay
from sakiyomi.mahjong.selfplay.helpers import Guided
from sakiyomi.mahjong.selfplay.hidden import glimpses, overviews
from sakiyomi.mahjong.selfplay.league import League
from sakiyomi.mahjong.selfplay.learner import clipped_gain
from sakiyomi.mahjong.selfplay.settings import SelfPlay
from sakiyomi.mahjong.training.batches import labelled
from sakiyomi.mahjong.training.imitation import as_tensors
from sakiyomi.mahjong.training.recipe import load_recipe
from sakiyomi.mahjong.training.run import build_network

POINTS = (90, 45, 0, -135)
BEGINNER = Path(__file__).parent / "stored" / "run-1" / "model.onnx"


@pytest.fixture(scope="module")
def decisions():
    return decisions_of(lively_game(0).record(), hindsight=True)[:64]


@pytest.mark.parametrize(("decay", "returns"), [(0, [2, 4, 8, -1]), (0.5, [4, 6, 8, -1]), (1, [8, 8, 8, -1])])
def test_returns_blend_later_values_with_the_reward(decay, returns):
    values, rewards = np.array([[1, 2, 4, 5], [8, 8, 8, -1]], np.float32)
    assert lambda_returns(values, rewards, np.array([False, False, True, True]), float(decay)).tolist() == returns


@pytest.mark.parametrize(
    ("weight", "advantage", "slope"), [(1, 1, 1), (1.3, 1, 0), (1.3, -1, -1.3), (0.7, -1, 0), (0.7, 1, 0.7), (9, -1, 0)]
)
def test_an_action_stops_counting_once_its_weight_has_moved_far_enough(weight, advantage, slope):
    log_chance = torch.tensor(float(weight)).log().requires_grad_()
    clipped_gain(log_chance, torch.tensor(0.0), torch.tensor(advantage), 0.2).backward()
    assert log_chance.grad.item() == pytest.approx(slope)


def test_hand_rewards_add_up_to_the_result():
    game = lively_game(1)
    by_score, by_place = (hand_rewards(game.record(), one, POINTS).sum(0) for one in (None, Predictor()))
    assert 5000 * by_score == pytest.approx(np.array(game.scores) - 25000)
    assert np.argsort(np.argsort(-by_place)).tolist() == [rank - 1 for rank in game.ranks]


def test_the_predictor_is_coherent_and_sees_no_later_hand():
    record = lively_game(2).record()
    chances = Predictor().chances(record)
    assert chances.sum(1) == pytest.approx(1, abs=1e-5)
    assert chances.sum(2) == pytest.approx(1, abs=1e-5)
    assert (Predictor().chances(replace(record, hands=record.hands[:3], final_scores=None)) == chances[:3]).all()


def test_a_predictor_learns_to_beat_the_current_place(run, logs, tmp_path):
    assert run("placement", "train", logs, "-o", tmp_path / "p.onnx", "--steps", 20).returncode == 0
    assert run("placement", "train", logs, "-o", tmp_path / "p.onnx").returncode == 2
    report = json.loads(run("placement", "eval", logs, "--predictor", tmp_path / "p.onnx", "--json").stdout)
    assert report["predictor"]["error"] < report["current_place"]["error"]


def test_the_learner_finds_each_choice_of_the_actor_and_none_of_a_past_self():
    model = Model("selfplay")
    played = play(Job(model.path, BEGINNER, 3, Rules("east"), tables=2, shared_tables=1, oracle=1.0))
    experience = replay(played, None, POINTS)
    rows = np.flatnonzero(~np.isnan(experience.log_chances))
    observation, actions = labelled(model.features, experience.decisions[rows])
    chances = model.network_policy(observation)[np.arange(len(rows)), actions]
    assert chances == pytest.approx(np.exp(experience.log_chances[rows]), abs=1e-4)
    assert 0.97 * len(played.keys) < len(rows) < 0.9 * len(experience.decisions)
    assert Move.WIN not in actions
    assert (
        experience.glimpses[rows] == glimpses(experience.decisions.hindsight[rows], 1, np.random.default_rng())
    ).all()


def test_the_critic_is_not_told_the_future(decisions):
    blind = decisions.hindsight.copy()
    blind["outcome"] = blind["gain"] = 0
    seen = [
        overviews(decisions.tables, decisions.hands, one) for one in (decisions.hindsight, blind, blind[::-1].copy())
    ]
    assert (seen[0] == seen[1]).all()
    assert (seen[0] != seen[2]).any()


@pytest.mark.parametrize("recipe", ["small", "v3-small", "flat", "suphx-small", "naga-small"])
def test_an_oracle_is_the_plain_network_once_all_is_dropped(decisions, recipe):
    shape = load_recipe(recipe).network
    network, (seen, _) = build_network(shape).eval(), labelled(shape.features, decisions)
    guided, random = Guided(network, seen), np.random.default_rng(0)
    torch.nn.init.normal_(guided.hidden_in.weight)
    plain = network(**as_tensors(seen))["policy"]
    for kept in (0, 1):
        inputs = as_tensors(seen | {"hidden": glimpses(decisions.hindsight, kept, random)})
        assert guided(**inputs)["policy"].equal(plain) == (not kept)


def test_only_a_clear_gain_is_promoted(tmp_path):
    league = League(tmp_path, SelfPlay(match_games=32, yardstick=""), 0, 1)
    league.path(0).parent.mkdir()
    shutil.copy(BEGINNER, league.path(0))
    weak, strong = BEGINNER.read_bytes(), Model().path.read_bytes()
    assert [league.try_out(step, 0, 0, one).promoted for step, one in enumerate([weak, strong], 1)] == [False, True]
    assert (league.best, (tmp_path / "model.onnx").read_bytes()) == (2, strong)


def test_a_run_that_dies_resumes_and_leaves_a_model_without_the_oracle(run, tmp_path, monkeypatch):
    changes = ["network.width=12", "network.layers=1", "training.batch_size=64", "training.checkpoint_minutes=0"]
    changes += ["training.threads=1", "selfplay.length=hand", "selfplay.tables=4", "selfplay.match_games=8"]
    changes += ["selfplay.oracle=0.5", "selfplay.pull=0.1", "selfplay.points=3,1,-1,-3"]
    try_out = League.try_out
    monkeypatch.setattr(League, "try_out", lambda self, step, *rest: try_out(self, step, *rest) if step < 2 else 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run("selfplay", "-o", tmp_path, "--steps", 6, *(part for change in changes for part in ("--set", change)))
    monkeypatch.setattr(League, "try_out", try_out)
    assert run("selfplay", "-o", tmp_path).returncode == 2
    outcome = json.loads(run("selfplay", "-o", tmp_path, "--resume", "--json").stdout)
    trials = json.loads((tmp_path / "matches.json").read_text())["trials"]
    assert [trial["step"] for trial in trials] == [1, 3, 4, 5, 6]
    assert outcome["validation"]["entropy_weight"] < 0.02  # a new network is far above the target
    first, last = (Model(tmp_path / "selves" / f"{step:08}.onnx") for step in (0, 6))
    found = decisions_of(lively_game(0).record())
    assert (first.policy(found.tables, found.hands) != last.policy(found.tables, found.hands)).any()


def test_the_product_works_without_the_log_trained_weights(run, tmp_path, monkeypatch):
    shutil.copy(Model("selfplay").path, tmp_path)
    monkeypatch.setattr(models, "_SHIPPED", tmp_path)
    assert Model().name == "selfplay"
    report = json.loads(run("demo", "--seed", 1, "-o", tmp_path / "demo.html", "--json").stdout)
    assert report["decisions"][0]["options"][0]["dangers"][0]["risk"] is not None
    assert sorted(report["placement"][-1]) == [0, 0, 0, 1]
