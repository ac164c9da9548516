"""Training several designs on the same games for the same CPU time, and scoring them on the same others."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sakiyomi.errors import MalformedError, UsageError
from sakiyomi.files import write_json
from sakiyomi.mahjong.agents.model import Model
from sakiyomi.mahjong.play.vector import VectorGame
from sakiyomi.mahjong.records.store import Store
from sakiyomi.mahjong.training import plots, run
from sakiyomi.mahjong.training.evaluate import evaluate
from sakiyomi.mahjong.training.recipe import Recipe, load_recipe
from sakiyomi.terminal import stderr

DESIGNS = {
    "flat": ("flat",),
    "v3": ("v3-small",),
    "v3+hints": ("v3-small", "network.features=v3+hints"),
    "suphx": ("suphx-small", "network.features=planes"),
    "suphx+lookahead": ("suphx-small",),
    "naga": ("naga-small",),
    "chooser": ("small",),
}
_TERMS = ["training.clock=cpu", "training.threads=1", "training.device=cpu", "data.validation_games=5"]
_TIMED_DECISIONS = 1000


def _decision_milliseconds(model: Model) -> float:
    """The mean CPU time of single decisions in the model's own games, features included."""
    table, seconds = VectorGame(1, seed=0), []
    for _ in range(_TIMED_DECISIONS + 1):
        started = time.process_time()
        actions = model.act_on(*table.state())
        seconds.append(time.process_time() - started)
        table.step(actions)
    return 1000 * sum(seconds[1:]) / _TIMED_DECISIONS


def _train(store: Path, recipe: Recipe, folder: Path) -> None:
    with Store(store) as games:
        terms = recipe, str(store), len(games)
    if not (folder / run.PLAN_NAME).exists():
        run.train([store], recipe, folder)
    elif ((plan := run.read_plan(folder)).recipe, plan.store, plan.games) != terms:
        raise UsageError(f"{folder} was started with other games or settings; choose another folder")
    elif not (folder / "model.onnx").exists():
        run.resume(folder)


def compare(
    data: Sequence[Path],
    scoring: Sequence[Path],
    folder: Path,
    minutes: float,
    designs: Sequence[str] = (),
    workers: int = 1,
) -> list[dict[str, Any]]:
    """Write a run for each design, `results.json` and `results.svg`. Called again, it goes on where it stopped."""
    if unknown := set(designs) - DESIGNS.keys():
        raise UsageError(f"no design is called {min(unknown)!r}; choose from {', '.join(DESIGNS)}")
    if missing := [path for path in scoring if not path.exists()]:
        raise UsageError(f"{missing[0]}: no such file or folder")
    recipes = {
        name: load_recipe(DESIGNS[name][0], [*DESIGNS[name][1:], *_TERMS], minutes=minutes)
        for name in designs or DESIGNS
    }
    store = (folder / run.packed(data, folder, "games", workers)).resolve()
    results = []
    for name, recipe in recipes.items():
        stderr().print(f"{name}:")
        _train(store, recipe, folder / name)
        model = Model(folder / name)
        report, findings = evaluate(scoring, model.path, workers=workers)
        if not findings.games:
            raise MalformedError(f"no valid games in {', '.join(map(str, scoring))}")
        outcome = {key: model.description["outcome"][key] for key in ("parameters", "samples", "minutes")}
        results.append({"design": name, **outcome, "decision_ms": _decision_milliseconds(model), **report})
        write_json(folder / "results.json", results)
    plots.comparison(results, folder / "results.svg")
    return results
