import json
import os
import shutil
import signal
import subprocess
import sys
import zlib
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest
import safetensors.torch
import torch
from helpers import lively_game

from sakiyomi.errors import MalformedError, UnsupportedError, UsageError
from sakiyomi.learning.checkpoint import load_checkpoint
from sakiyomi.learning.feeding import Feeder
from sakiyomi.learning.layers import Attention
from sakiyomi.learning.optimizers import learning_rate, make_optimizers
from sakiyomi.mahjong import Game, Move
from sakiyomi.mahjong.agents.model import Model
from sakiyomi.mahjong.features.observe import ENCODERS, by_length, observe
from sakiyomi.mahjong.records.decisions import decisions_of
from sakiyomi.mahjong.records.mjai_writer import write_mjai
from sakiyomi.mahjong.records.sources import load_game
from sakiyomi.mahjong.training import run as training
from sakiyomi.mahjong.training.agreement import Agreement, tally
from sakiyomi.mahjong.training.batches import labelled
from sakiyomi.mahjong.training.imitation import Imitation, as_tensors
from sakiyomi.mahjong.training.recipe import load_recipe

STORED = Path(__file__).parent / "stored"
TINY = ["network.width=16", "network.hidden=16", "network.layers=1", "network.heads=2", "training.batch_size=64"]
TINY += ["data.held_out=0.2", "data.validation_games=1", "training.threads=1"]


@pytest.fixture(scope="module")
def decisions():
    return decisions_of(lively_game(0).record())


def test_v3_has_its_published_size_and_settings():
    recipe = load_recipe("v3")
    parameters = sum(weight.numel() for weight in training.build_network(recipe.network).parameters())
    assert parameters == pytest.approx(4.82e6, rel=0.005)
    rates = [learning_rate(recipe.training, step, step / 1_218_000) for step in (999, 2000, 1_218_000)]
    assert rates == pytest.approx([1.5e-4, 3e-4, 1e-6], rel=0.001)


def test_the_exported_v3_agrees_with_pytorch_at_1_and_128_events(decisions, tmp_path):
    shape = load_recipe("v3").network
    torch.manual_seed(0)
    network, seen = training.build_network(shape).eval(), observe("v3", decisions.tables, decisions.hands)
    training.export_network(network, shape, seen, {}, tmp_path / "v3.onnx")
    model, reloaded = Model(tmp_path / "v3.onnx"), training.load_network(tmp_path / "v3.onnx")
    assert (tmp_path / "v3.onnx").stat().st_size < 12e6
    assert os.fsencode(Path(training.__file__).parent.parent) not in (tmp_path / "v3.onnx").read_bytes()
    for rows, length in [(1, 1), (5, 1), (1, 128), (5, 128)]:
        batch = {name: array[200 : 200 + rows] for name, array in seen.items()}
        batch |= {"sequence": batch["sequence"][:, np.arange(length) % 5], "length": np.full(rows, length)}
        with torch.no_grad():
            full, halved = (one(**as_tensors(batch))["policy"].exp().numpy() for one in (network, reloaded))
        assert model.network_policy(batch) == pytest.approx(halved, abs=1e-5)
        assert model.network_policy(batch) == pytest.approx(full, abs=2e-3)


@pytest.mark.parametrize("recipe", ["v3", "cpu"])
def test_a_policy_covers_the_legal_actions_whatever_the_padding(decisions, recipe):
    shape = load_recipe(recipe, TINY).network
    network, (seen, actions) = training.build_network(shape).eval(), labelled(shape.features, decisions)
    with torch.no_grad():
        policy = network(**as_tensors(seen))["policy"].exp().numpy()
        for rows, group in by_length(seen, 100):
            assert network(**as_tensors(group))["policy"].exp().numpy() == pytest.approx(policy[rows], abs=1e-5)
        with torch.autocast("cpu", torch.bfloat16):  # as on a GPU
            rough = network(**as_tensors({name: array[:32] for name, array in seen.items()}))["policy"].exp()
    assert rough.numpy() == pytest.approx(policy[:32], abs=0.05)
    assert policy.sum(1) == pytest.approx(1, abs=1e-4)
    assert not policy[~seen["legal"]].any()
    assert policy[np.arange(len(actions)), actions][actions != Move.WIN].all()


@pytest.mark.parametrize("tokens", [5, 40])
def test_attention_is_the_same_in_training_and_in_play(tokens):
    projected = torch.randn(3, tokens, 24, generator=torch.Generator().manual_seed(0))
    heads = projected.unflatten(2, (3, 2, 4)).permute(2, 0, 3, 1, 4)
    expected = torch.nn.functional.scaled_dot_product_attention(*heads).transpose(1, 2).flatten(2)
    for is_training in (True, False):
        assert Attention(2).train(is_training).mix(projected).allclose(expected, atol=1e-5)


def test_training_learns_from_raw_logs_and_the_model_plays(run, logs, tmp_path):
    changes = [part for change in [*TINY, "training.learning_rate=0.01"] for part in ("--set", change)]
    done = run("train", logs, "-o", tmp_path / "run", "--steps", 150, "--json", *changes)
    assert done.returncode == 0
    assert json.loads(done.stdout)["validation"]["discard_loss"] < 1.9  # guessing gives 2.3
    assert list((tmp_path / "run").glob("events.out.tfevents.*"))
    assert run("train", logs, "-o", tmp_path / "run").returncode == 2
    assert run("train", "-o", tmp_path / "run", "--resume", "--steps", 200).returncode == 2
    model, game = Model(tmp_path / "run"), Game(1)
    while not game.over:
        game.step({seat: model.act_on(*game.state(seat))[0] for seat in game.legal_actions()})
    assert sum(game.scores) == 100_000


@pytest.mark.parametrize("recipe", ["v3", "cpu"])
def test_an_interrupted_run_resumes_exactly(logs, tmp_path, monkeypatch, recipe):
    plan, losses = load_recipe(recipe, TINY, steps=8), Imitation.losses
    monkeypatch.setattr(training, "export_network", lambda *arguments: None)
    training.train([logs], plan, tmp_path / "whole")

    def interrupted(self, forward, step, device):
        if step == 3:
            signal.raise_signal(signal.SIGINT)
        return losses(self, forward, step, device)

    monkeypatch.setattr(Imitation, "losses", interrupted)
    with pytest.raises(KeyboardInterrupt):
        training.train([logs], plan, tmp_path / "parts")
    assert training.resume(tmp_path / "parts")["steps"] == 8
    whole, parts = (
        safetensors.torch.load_file(tmp_path / name / "checkpoint.safetensors") for name in ("whole", "parts")
    )
    assert whole.keys() == parts.keys()
    assert all(whole[name].equal(parts[name]) for name in whole)


def test_init_starts_from_a_model_and_minutes_end_a_run(logs, tmp_path, decisions):
    plan = load_recipe("cpu", [*TINY, "training.learning_rate=0"], minutes=0.005)
    outcome = training.train([logs], plan, tmp_path / "run", init="default")
    assert outcome["minutes"] >= 0.005
    state = decisions.tables, decisions.hands
    assert Model(outcome["model"]).policy(*state) == pytest.approx(Model().policy(*state), abs=1e-5)


@pytest.fixture
def picked(monkeypatch):
    """The decisions of each step of the last run."""
    steps, pick = {}, Imitation._pick
    monkeypatch.setattr(training, "export_network", lambda *arguments: None)
    monkeypatch.setattr(Imitation, "_pick", lambda task, step: steps.update({step: pick(task, step)}) or steps[step])
    return steps


def test_named_players_have_their_share_of_a_batch_and_their_opponents_none(tmp_path, picked):
    games = replace(lively_game(0).record(), names=("a", "b", "Star", "d")), lively_game(1).record()
    (tmp_path / "games.mjson").write_bytes(b"".join(map(write_mjai, games)))

    def keys(decisions):
        return [hand.tobytes() for hand in decisions.hands["tiles"]["counts"]]

    changes = [*TINY, "data.held_out=0", "data.players=Star", "data.players_share=0.25"]
    training.train([tmp_path / "games.mjson"], load_recipe("cpu", changes, steps=2), tmp_path / "run")
    theirs, others = set(keys(decisions_of(games[0], 0b0100))), set(keys(decisions_of(games[1])))
    seen = keys(picked[0]) + keys(picked[1])
    assert (len(seen), sum(key in theirs for key in seen), sum(key in others for key in seen)) == (128, 32, 96)


def test_a_run_can_take_up_the_batches_where_another_left_off(logs, tmp_path, picked):
    seen = []
    for skip, steps in (0, 3), (2, 1):
        recipe = load_recipe("cpu", [*TINY, "data.held_out=0", f"data.skip_steps={skip}"], steps=steps)
        training.train([logs], recipe, tmp_path / str(skip))
        seen += [picked[step].choices for step in range(steps)]
    assert [np.array_equal(batch, seen[3]) for batch in seen[:3]] == [False, False, True]


def test_a_student_follows_its_teacher_and_not_the_logs(logs, decisions, tmp_path, monkeypatch):
    students = []
    monkeypatch.setattr(training, "export_network", lambda network, *rest: students.append(network.cpu()))
    recipe = load_recipe("cpu", [*TINY, "data.held_out=0", "training.learning_rate=0.01"], steps=60)
    seen = observe("choices", decisions.tables, decisions.hands)
    for teacher in None, "default":
        training.train([logs], recipe, tmp_path / str(teacher), teacher=teacher)
    taught = Model().network_policy(seen)
    learned = [student(**as_tensors(seen))["policy"].detach().numpy() for student in students]
    from_logs, from_teacher = ((taught * (np.log(taught + 1e-9) - policy)).sum() for policy in learned)
    assert from_teacher < 0.7 * from_logs


@pytest.mark.parametrize(("recipe", "reason"), [("v3-small", "reads `choices`"), ("naga-small", "no teacher")])
def test_a_teacher_that_does_not_fit_is_refused(run, logs, tmp_path, recipe, reason):
    result = run("train", logs, "--recipe", recipe, "--teacher", "default", "-o", tmp_path / "run")
    assert (result.returncode, reason in result.stderr, (tmp_path / "run").exists()) == (2, True, False)


def test_a_feeder_gives_any_step_and_raises_an_error_at_its_own_step():
    with closing(Feeder(lambda step: 6 // (3 - step), str, torch.device("cpu"))) as feeder:
        assert [feeder[step] for step in (1, 2, 0, 4)] == ["3", "6", "2", "-6"]
        with pytest.raises(ZeroDivisionError):
            feeder[3]


@pytest.mark.parametrize(("name", "is_own"), [("selfplay", True), ("default", False)])
def test_a_run_goes_before_a_shipped_model_of_its_name(tmp_path, monkeypatch, name, is_own):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).mkdir()
    assert Model(name).path.name == f"{name}.onnx"
    shutil.copy(STORED / "run-1" / "model.onnx", name)
    assert (Model(name).path == Path(name, "model.onnx")) == is_own


def test_a_model_and_a_checkpoint_of_format_1_open(tmp_path):
    folder = Path(shutil.copytree(STORED / "run-1", tmp_path / "run"))
    recipe, model = training.read_plan(folder).recipe, Model(folder)
    network = training.build_network(recipe.network)
    assert (
        load_checkpoint(folder / "checkpoint.safetensors", network, make_optimizers(network, recipe.training)).step
        == 20
    )
    found = decisions_of(load_game(STORED / "store-1.mjson.gz"))
    seen, expected = model.observe(found.tables, found.hands), np.load(STORED / "run-1-policy.npy")
    assert model.network_policy(seen).max(1) == pytest.approx(expected, abs=1e-4)
    assert network.eval()(**as_tensors(seen))["policy"].exp().detach().numpy().max(1) == pytest.approx(
        expected, abs=5e-3
    )


def test_a_damaged_or_newer_model_is_named(tmp_path):
    (tmp_path / "cut.onnx").write_bytes(Model().path.read_bytes()[:5000])
    with pytest.raises(MalformedError, match="damaged"):
        Model(tmp_path / "cut.onnx")
    newer = onnx.load(Model().path)
    onnx.helper.set_model_props(newer, {"sakiyomi": '{"format": 2}'})
    onnx.save(newer, tmp_path / "newer.onnx")
    with pytest.raises(UnsupportedError, match="format 2"):
        Model(tmp_path / "newer.onnx")


def test_a_recipe_file_changes_a_named_recipe_and_flags_change_both(tmp_path):
    (tmp_path / "mine.toml").write_text('\ufeffbase = "v3"\r\n[network]\r\nlayers = 2\r\nwidth = 64\r\n')
    recipe = load_recipe(str(tmp_path / "mine.toml"), ["network.layers=3", "training.compile=true"], minutes=5)
    assert (recipe.network.layers, recipe.network.width, recipe.network.heads) == (3, 64, 8)
    assert (recipe.training.steps, recipe.training.minutes, recipe.training.compile) == (None, 5, True)


@pytest.mark.parametrize(
    ("name", "change", "reason"),
    [
        ("v4", "network.width=8", "no such recipe"),
        ("v3", "network.depth=8", "unknown field `depth`"),
        ("v3", "network.width=100", "heads must divide"),
        ("v3", "training.batch_size=0", "batch_size"),
        ("v3", "data.players_share=0.1", "needs `players`"),
        ("v3", "width=8", "section.key=value"),
    ],
)
def test_a_bad_recipe_is_named(name, change, reason):
    with pytest.raises(UsageError, match=reason):
        load_recipe(name, [change])


@pytest.mark.parametrize(("player", "status", "stages_reached"), [("Ann", 0, 6), ("nobody", 1, 0)])
def test_the_default_script_passes_bad_logs_but_not_a_wrong_name(tmp_path, logs, player, status, stages_reached):
    games, out = shutil.copytree(logs, tmp_path / "logs"), tmp_path / "out"
    (games / "cut.mjlog").write_bytes((logs / "00.mjlog").read_bytes()[:2000])
    for stage in ("first", "second", "third", "fourth", "fifth", "sixth"):
        (out / stage).mkdir(parents=True)
        (out / stage / "model.onnx").touch()
    script = Path(__file__).parents[1] / "scripts" / "train_default.sh"
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    result = subprocess.run([script, *[games] * 4, out, player], env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stdout.count("is done")) == (status, stages_reached)
    assert "cut.mjlog" in result.stderr


@pytest.mark.parametrize("features", ENCODERS)
def test_features_never_change(features):
    found = decisions_of(load_game(STORED / "store-1.mjson.gz"))
    content = b"".join(array.tobytes() for array in observe(features, found.tables, found.hands).values())
    assert zlib.crc32(content) == json.loads((STORED / "features.json").read_text())[features]


def test_agreement_figures(decisions):
    seen, actions = labelled("v3", decisions)
    perfect, passive, figures = np.eye(85)[actions], seen["legal"] * np.isin(np.arange(85), [*range(38), Move.PASS]), []
    for policy in (perfect, passive / passive.sum(1, keepdims=True)):
        agreement = Agreement()
        agreement.add(tally(decisions, seen["legal"], actions, policy))
        figures.append(agreement.report())
    events, in_riichi, discards = lively_game(0).events(), set(), 0
    for event in events:
        in_riichi = set() if event["type"] == "start_kyoku" else in_riichi
        in_riichi |= {event["actor"]} if event["type"] == "reach_accepted" else set()
        discards += event["type"] == "dahai" and event["actor"] not in in_riichi
    assert figures[0]["discard"] == {"n": discards, "top1": 1, "top3": 1, "loss": 0, "interval": None}
    assert figures[1]["discard"]["top1"] < figures[1]["discard"]["top3"] < 0.6
    for kind in ("riichi", "chi", "pon"):
        assert figures[0][kind]["accuracy"] == figures[0][kind]["exact"] == 1
        assert figures[1][kind]["accuracy"] == figures[1][kind]["always_pass"]
    assert figures[1]["riichi"]["accuracy"] < 0.5
