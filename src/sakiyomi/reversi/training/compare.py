"""Training each design on the same records for the same CPU time, and matching it against the ResNet."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sakiyomi.errors import UsageError
from sakiyomi.files import write_json
from sakiyomi.learning.recipes import load_recipe_as
from sakiyomi.reversi.play.arena import Entrant, openings, play_match
from sakiyomi.reversi.rules.board import Board, positions_of
from sakiyomi.reversi.search.forest import Search
from sakiyomi.reversi.search.model import Model
from sakiyomi.reversi.training import run
from sakiyomi.reversi.training.recipe import Recipe
from sakiyomi.terminal import stderr

# Each design's recipe, and its changes.
DESIGNS = {
    "resnet": ("cpu", []),
    "transformer": ("transformer-small", []),
    "mixture": ("mixture-small", []),
    "mixture-3:1": ("mixture-small", ["network.attention_experts=3", "network.feed_experts=1"]),
    "mixture-1:3": ("mixture-small", ["network.attention_experts=1", "network.feed_experts=3"]),
    "diffusion-continuous": ("diffusion-small", ["network.noise=continuous"]),
    "diffusion-masked": ("diffusion-small", ["network.noise=masked"]),
}
_SEARCHES = {
    "alone": Search(simulations=0, exact_empties=8),
    "searching": Search(simulations=8, method="gumbel", exact_empties=8),
}
_MATCH_SEED = 1


def _evaluations_a_second(model: Model) -> float:
    positions = np.tile(positions_of([Board.from_moves(moves) for moves in openings(32, 0)]), (8, 1))
    model(positions[:32])
    started = time.process_time()
    model(positions)
    return len(positions) / max(1e-6, time.process_time() - started)


class _Comparison:
    def __init__(self, records: Sequence[Path], folder: Path, workers: int) -> None:
        self.records, self.folder, self.workers = records, folder, workers

    def train(self, name: str, design: str, minutes: float, init: Path | None = None) -> Path:
        folder, (recipe_name, changes) = self.folder / name.replace(":", "-"), DESIGNS[design]
        settings = [*changes, "training.threads=1", "training.clock=cpu", "records.alone=1"]
        recipe = load_recipe_as(Recipe, recipe_name, settings, None, minutes)
        stderr().print(f"{name}:")
        if not (folder / run.PLAN_NAME).exists():
            run.train(recipe, folder, self.records, init, self.workers)
        elif run.read_plan(folder).recipe != recipe:
            raise UsageError(f"{folder} was started with other settings; choose another folder")
        elif not run.read_plan(folder).generations:
            run.resume(folder)
        self.records = [folder]  # labelled once
        return folder

    def model_of(self, design: str, minutes: float) -> Path:
        """A diffusion design spends the first half of its time as a Transformer."""
        if not design.startswith("diffusion"):
            return self.train(design, design, minutes)
        return self.train(design, design, minutes / 2, self.train("half-transformer", "transformer", minutes / 2))


def compare(
    records: Sequence[Path], folder: Path, minutes: float, games: int, designs: Sequence[str] = (), workers: int = 1
) -> list[dict[str, Any]]:
    if unknown := set(designs) - set(DESIGNS):
        raise UsageError(f"no design is called {min(unknown)}; there are {', '.join(DESIGNS)}")
    comparison, rows = _Comparison(records, folder, workers), []
    yardstick = comparison.model_of("resnet", minutes)
    for design in designs or DESIGNS:
        path = comparison.model_of(design, minutes)
        model = Model(path)
        row = {"design": design, "evaluations_a_second": _evaluations_a_second(model)}
        for name, search in _SEARCHES.items():
            entrants = Entrant(str(path), search), Entrant(str(yardstick), search)
            row[name] = play_match(*entrants, games, _MATCH_SEED, workers)["challenger"]
        rows.append(row | model.file.description["outcome"])
        write_json(folder / "results.json", rows)
    return rows
