"""A self-play run, and the folder that holds it."""

import shutil
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch

from sakiyomi.errors import UsageError
from sakiyomi.files import read_versioned, refuse_used_folder, write_atomically, write_json
from sakiyomi.learning import team
from sakiyomi.learning.loop import Trainer, pick_device
from sakiyomi.mahjong.agents.loading import load_agent
from sakiyomi.mahjong.agents.model import Model
from sakiyomi.mahjong.agents.placement import Predictor
from sakiyomi.mahjong.agents.simple import ShantenAgent
from sakiyomi.mahjong.features.observe import Observation
from sakiyomi.mahjong.play.dealing import nth_seed
from sakiyomi.mahjong.play.vector import VectorGame
from sakiyomi.mahjong.rules.settings import Rules
from sakiyomi.mahjong.rules.tiles import KINDS
from sakiyomi.mahjong.selfplay.actor import Job, Played, play
from sakiyomi.mahjong.selfplay.helpers import Guided
from sakiyomi.mahjong.selfplay.hidden import ORACLE_SIZE
from sakiyomi.mahjong.selfplay.league import League
from sakiyomi.mahjong.selfplay.learner import Learner, Trainee
from sakiyomi.mahjong.selfplay.settings import SelfPlayRecipe
from sakiyomi.mahjong.training.imitation import as_tensors
from sakiyomi.mahjong.training.run import (
    architecture_of,
    build_network,
    description_of,
    load_network,
    traced,
)
from sakiyomi.terminal import stderr
from sakiyomi.workers import Workers, map_jobs

FORMAT_VERSION = 1
PLAN_NAME = "selfplay.json"
_SAMPLE_TABLES, _SAMPLE_STEPS = 16, 128


class Plan(msgspec.Struct):
    recipe: SelfPlayRecipe
    init: str | None  # the starting model's name, for the record: the run holds a copy
    format: int = FORMAT_VERSION


def _sample(features: str) -> Observation:
    """Positions of rule-based play, to scale a new network's inputs by and to trace with."""
    games, agent, seen = VectorGame(_SAMPLE_TABLES, seed=0), ShantenAgent(), []
    for _ in range(_SAMPLE_STEPS):
        seen.append(games.observe(features))
        games.step(agent.act_on(*games.state()))
    return {name: np.concatenate([one[name] for one in seen]) for name in seen[0]}


def _fresh_model(recipe: SelfPlayRecipe) -> bytes:
    torch.manual_seed(recipe.training.seed)
    network, sample = build_network(recipe.network), _sample(recipe.network.features)
    network.calibrate(as_tensors(sample))
    return traced(network, sample).content(network, description_of(recipe.network))


def selfplay(
    recipe: SelfPlayRecipe, folder: Path, init: str | Path | None = None, workers: Workers = 1
) -> dict[str, Any]:
    """Start a run in a new folder. With `init`, that model's network and weights replace the recipe's."""
    refuse_used_folder(folder)
    pick_device(recipe.training.device)
    settings, start = recipe.selfplay, None if init is None else Model(init)
    if settings.predict_rewards:
        Predictor(settings.predictor)
    if settings.yardstick:
        load_agent(settings.yardstick)
    shape = msgspec.structs.replace(architecture_of(start) if start else recipe.network, dropout=0.0)
    plan = Plan(msgspec.structs.replace(recipe, network=shape), start.name if start else None)
    league = League(folder, settings, recipe.training.seed, workers)
    write_atomically(league.path(0), start.path.read_bytes() if start else _fresh_model(plan.recipe))
    write_json(folder / PLAN_NAME, plan)
    return resume(folder, workers)


class _Run:
    def __init__(self, folder: Path, plan: Plan, workers: Workers) -> None:
        self.folder, self.plan, self.workers, self.settings = folder, plan, workers, plan.recipe.selfplay
        recipe, sample = plan.recipe, _sample(plan.recipe.network.features)
        self.league = League(folder, self.settings, recipe.training.seed, workers)
        self.league.publish()
        start = Model(self.league.path(0))
        self.network = load_network(start.path)
        torch.manual_seed(recipe.training.seed)
        self.trainee = Trainee(Guided(self.network, sample), self.settings.entropy_weight)
        self._plain = traced(self.network, sample)
        if self.settings.oracle:
            hidden = np.zeros((len(sample["legal"]), KINDS, ORACLE_SIZE), np.int8)
            self._guided = traced(self.trainee.policy, sample | {"hidden": hidden})
        self.games = self._games()
        learner = Learner(self.trainee, recipe, start, self.games, self._judge)
        self.trainer = Trainer(self.trainee, learner, recipe.training, folder)

    def _jobs(self) -> Iterator[Job]:
        """Each is made when an actor has room for it, with the weights of that moment."""
        settings, recipe = self.settings, self.plan.recipe
        for number in count(int(self.trainee.games) // settings.tables):
            seed, path = nth_seed(recipe.training.seed, number), self.folder / "actors" / f"{number}.onnx"
            shown = 1 - self.trainer.progress / settings.oracle if settings.oracle else 0
            tracing, module = (self._guided, self.trainee.policy) if shown > 0 else (self._plain, self.network)
            write_atomically(path, tracing.content(module, description_of(recipe.network)))
            selves, shared = self.league.past_selves(), round(settings.past_selves * settings.tables)
            rules, oracle = Rules(settings.length), shown if shown > 0 else None
            yield Job(path, selves[seed % len(selves)], seed, rules, settings.tables, shared, oracle)

    def _games(self) -> Generator[Played]:
        with closing(map_jobs(play, self._jobs(), self.workers)) as finished:
            for played in finished:
                played.job.model.unlink()
                yield played

    def outcome(self) -> dict[str, Any]:
        position = self.trainer.position
        return {
            "parameters": sum(weight.numel() for weight in self.network.parameters()),
            "games": int(self.trainee.games),
            "steps": position.step,
            "samples": position.step * self.plan.recipe.training.batch_size,
            "minutes": position.seconds / 60,
        }

    def _judge(self) -> dict[str, float]:
        recipe, outcome = self.plan.recipe, self.outcome()
        details = {"training": recipe.training, "selfplay": recipe.selfplay, "init": self.plan.init, "outcome": outcome}
        model = self._plain.content(self.network, description_of(recipe.network) | msgspec.to_builtins(details))
        trial = self.league.try_out(outcome["steps"], outcome["minutes"], outcome["games"], model)
        figures = {"promoted": float(trial.promoted), "rank_against_best": trial.against_best["average_rank"]}
        if trial.against_yardstick:
            figures["rank_against_yardstick"] = trial.against_yardstick["average_rank"]
        return figures


def resume(folder: Path, workers: Workers = 1) -> dict[str, Any]:
    """Carry a run on from its checkpoint to the end of its budget."""
    if team.size() > 1:
        raise UsageError("self-play has one learner: give it more actors with --workers or --ray, not torchrun")
    if not (folder / PLAN_NAME).is_file():
        raise UsageError(f"{folder} holds no self-play run to resume")
    run = _Run(folder, read_versioned(folder / PLAN_NAME, Plan, FORMAT_VERSION), workers)
    stderr().print(f"{run.outcome()['parameters']:,} parameters, on {run.trainer.describe_device()}")
    try:
        figures = run.trainer.run()
    finally:
        run.games.close()
        shutil.rmtree(folder / "actors", ignore_errors=True)
    return run.outcome() | {"validation": figures, "best_step": run.league.best, "model": str(folder / "model.onnx")}
