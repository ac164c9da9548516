"""A training run from logs to a model file, and the folder that holds it."""

import math
import shutil
from collections.abc import Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
import torch

from sakiyomi.errors import MalformedError, UsageError
from sakiyomi.files import read_versioned, refuse_used_folder, write_atomically, write_json
from sakiyomi.learning import team
from sakiyomi.learning.export import Traced, load_weights
from sakiyomi.learning.loop import CHECKPOINT_NAME, Trainer, pick_device
from sakiyomi.mahjong.agents.model import Model
from sakiyomi.mahjong.features.observe import Observation
from sakiyomi.mahjong.networks.chooser import Chooser
from sakiyomi.mahjong.networks.flat import Flat
from sakiyomi.mahjong.networks.naga import Naga
from sakiyomi.mahjong.networks.policy import Network
from sakiyomi.mahjong.networks.shapes import Architecture, ChooserShape, FlatShape, NagaShape, SuphxShape, V3Shape
from sakiyomi.mahjong.networks.suphx import Suphx
from sakiyomi.mahjong.networks.v3 import V3
from sakiyomi.mahjong.records.pack import pack
from sakiyomi.mahjong.records.store import SPLITS, Store, is_store
from sakiyomi.mahjong.training.batches import Batches
from sakiyomi.mahjong.training.imitation import Imitation, as_tensors
from sakiyomi.mahjong.training.recipe import Recipe
from sakiyomi.terminal import printable, stderr

FORMAT_VERSION = 1
PLAN_NAME = "run.json"
_ARCHITECTURES: dict[type, type[Network]] = {
    V3Shape: V3,
    ChooserShape: Chooser,
    FlatShape: Flat,
    SuphxShape: Suphx,
    NagaShape: Naga,
}
_CALIBRATION_ROWS = 4096


class Plan(msgspec.Struct):
    """All that a run needs to start, or to start again. Paths are absolute, or relative to the run's folder."""

    recipe: Recipe
    store: str
    games: int  # the store may grow later; the run keeps to these
    validation_store: str | None
    init: str | None
    teacher: str | None = None
    format: int = FORMAT_VERSION


def build_network(shape: Architecture) -> Network:
    return _ARCHITECTURES[type(shape)](shape)


def architecture_of(model: Model) -> Architecture:
    return model.file.network_as(Architecture)


def load_network(name: str | Path) -> Network:
    """A shipped or exported model as a PyTorch module."""
    model = Model(name)
    network = build_network(architecture_of(model))
    load_weights(network, model.path)
    return network.eval()


def traced(network: torch.nn.Module, sample: Observation) -> Traced:
    longest = int(sample["length"].argmax()) if "length" in sample else 0
    example = {name: array[[longest] * 3] for name, array in sample.items()}
    free_axes = {name: (0, 1) if name.startswith("sequence") else (0,) for name in example}
    return Traced(network, as_tensors(example), free_axes)


def description_of(shape: Architecture) -> dict[str, Any]:
    return {"game": "mahjong", "features": shape.features, "network": msgspec.to_builtins(shape)}


def export_network(
    network: Network, shape: Architecture, sample: Observation, details: dict[str, Any], path: Path
) -> None:
    write_atomically(path, traced(network, sample).content(network, description_of(shape) | details))


def packed(paths: Sequence[Path], folder: Path, name: str, workers: int) -> str:
    """The store that holds these games, packed into the run's folder unless they are one store already."""
    if len(paths) == 1 and is_store(paths[0]):
        return str(paths[0].resolve())
    findings, _ = pack(paths, folder / name, workers)
    for failure in findings.failed:
        stderr().print(printable(f"{failure['source']}: {failure['error']}"))
    if not findings.games:
        raise MalformedError(f"no valid games in {', '.join(map(str, paths))}")
    stderr().print(
        f"packed {findings.games:,} games; {len(findings.failed):,} failed, {len(findings.skipped):,} skipped"
    )
    return name


def _fit_to_teach(teacher: Model, student: Architecture) -> str:
    if isinstance(student, NagaShape):
        raise UsageError("a naga network learns its confidence from logged moves, so it can have no teacher")
    if (features := architecture_of(teacher).features) != student.features:
        raise UsageError(
            f"{teacher.path} reads `{features}` and cannot teach a network that reads `{student.features}`"
        )
    return str(teacher.path.resolve())


def _prepare(
    data: Sequence[Path],
    recipe: Recipe,
    folder: Path,
    validation: Sequence[Path],
    init: str | Path | None,
    teacher: str | Path | None,
    workers: int,
) -> None:
    refuse_used_folder(folder)
    pick_device(recipe.training.device)
    if init is not None:
        model = Model(init)
        shape = msgspec.structs.replace(architecture_of(model), dropout=recipe.network.dropout)
        recipe, init = msgspec.structs.replace(recipe, network=shape), str(model.path.resolve())
    teacher = None if teacher is None else _fit_to_teach(Model(teacher), recipe.network)
    try:
        store = packed(data, folder, "games", workers)
        validation_store = packed(validation, folder, "validation", workers) if validation else None
        with Store(folder / store) as games:
            plan = Plan(recipe, store, len(games), validation_store, init, teacher)
    except BaseException:  # leave the folder empty again, so that the command can be repeated
        for name in ("games", "validation"):
            shutil.rmtree(folder / name, ignore_errors=True)
        raise
    write_json(folder / PLAN_NAME, plan)


@team.joined()
def train(
    data: Sequence[Path],
    recipe: Recipe,
    folder: Path,
    *,
    validation: Sequence[Path] = (),
    init: str | Path | None = None,
    teacher: str | Path | None = None,
    workers: int = 1,
) -> dict[str, Any]:
    """Start a run in a new folder. With `init`, that model's network and weights replace the recipe's.

    With a `teacher`, the network learns that model's probabilities in the logged situations.
    """
    if team.leads():
        _prepare(data, recipe, folder, validation, init, teacher, workers)
    team.wait_for_all()
    return resume(folder)


def read_plan(folder: Path) -> Plan:
    path = folder / PLAN_NAME
    if not path.is_file():
        raise UsageError(f"{folder} holds no run to resume")
    return read_versioned(path, Plan, FORMAT_VERSION)


def _sources(store: Store, plan: Plan, splits: range) -> list[Batches]:
    """The named players' seats for their share of a batch, and the games without them for the rest."""
    shape, settings, data = plan.recipe.network, plan.recipe.training, plan.recipe.data
    theirs, hindsight = round(data.players_share * settings.batch_size), isinstance(shape, ChooserShape)
    parts = (theirs, {"players": data.players}), (settings.batch_size - theirs, {"without": data.players})
    return [
        Batches(store, shape.features, size, settings.seed, splits, plan.games, hindsight=hindsight, **whose)
        for size, whose in parts
        if size
    ]


@team.joined()
def resume(folder: Path, expected: Recipe | None = None) -> dict[str, Any]:
    """Carry a run on from its checkpoint to the end of its budget, and export the model."""
    plan = read_plan(folder)
    if expected and (expected.training != plan.recipe.training or not (plan.init or expected == plan.recipe)):
        raise UsageError(f"{folder} was started with other settings; resume it without any, or start a run with --init")
    recipe, settings = plan.recipe, plan.recipe.training
    torch.manual_seed(settings.seed)
    network, features = build_network(recipe.network), recipe.network.features
    with Store(folder / plan.store) as store, Store(folder / (plan.validation_store or plan.store)) as other:
        held_out = range(0 if plan.validation_store else math.ceil(recipe.data.held_out * SPLITS))
        splits = range(held_out.stop, SPLITS)
        games = range(len(other) if plan.validation_store else plan.games if held_out else 0)
        records = filter(None, (other.read(index, held_out or splits) for index in games))
        validation = list(islice(records, recipe.data.validation_games))

        sample, _ = Batches(store, features, _CALIBRATION_ROWS, settings.seed, splits, plan.games)[0]
        if not (folder / CHECKPOINT_NAME).exists():
            load_weights(network, Path(plan.init)) if plan.init else network.calibrate(as_tensors(sample))
        sources = _sources(store, plan, splits)
        task = Imitation(
            sources, validation, settings.micro_batch, pick_device(settings.device), recipe.data.skip_steps
        )
        trainer = Trainer(network, task, settings, folder)
        task.teacher = trainer.frozen(load_network(plan.teacher)) if plan.teacher else None
        parameters = sum(weight.numel() for weight in network.parameters())
        if team.leads():
            decisions = sum(source.decisions for source in sources)
            stderr().print(f"{parameters:,} parameters, {decisions:,} decisions, on {trainer.describe_device()}")
        with closing(task):
            figures = trainer.run()
    outcome = {
        "parameters": parameters,
        "games": plan.games,
        "steps": trainer.position.step,
        "samples": trainer.position.step * settings.batch_size,
        "minutes": trainer.position.seconds / 60,
        "validation": figures,
    }
    details = {"training": msgspec.to_builtins(settings), "outcome": outcome}
    if team.leads():
        export_network(network, recipe.network, sample, details, folder / "model.onnx")
    return outcome | {"model": str(folder / "model.onnx")}
