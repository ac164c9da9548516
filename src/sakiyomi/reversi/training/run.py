"""A run of generations, and the folder that holds it."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch

from sakiyomi.errors import MalformedError, UsageError
from sakiyomi.files import read_versioned, refuse_used_folder, write_atomically, write_json
from sakiyomi.learning import team
from sakiyomi.learning.loop import CHECKPOINT_NAME, Trainer, pick_device
from sakiyomi.reversi.networks.building import Exporter, architecture_of, build_network, load_network
from sakiyomi.reversi.networks.shapes import Architecture, DiffusionShape, TransformerShape
from sakiyomi.reversi.play.arena import Entrant, play_match
from sakiyomi.reversi.records.sources import game_files, read_games
from sakiyomi.reversi.search.forest import Search
from sakiyomi.reversi.search.model import Model
from sakiyomi.reversi.training.lessons import Course, Lesson, SearchedLesson, lessons_from, load_lessons, save_lessons
from sakiyomi.reversi.training.recipe import Recipe
from sakiyomi.reversi.training.selfplay import GAMES_PER_JOB, Job, play_job
from sakiyomi.reversi.training.teaching import Teaching
from sakiyomi.terminal import counting, stderr
from sakiyomi.workers import Workers, in_chunks, map_jobs, started

FORMAT_VERSION = 1
PLAN_NAME = "reversi.json"
_RECORDS_NAME, _START_NAME, _BEST_NAME = "records.npy", "start.onnx", "model.onnx"
_RECORDS_PER_JOB = 4096


class Generation(msgspec.Struct):
    step: int  # at its end
    minutes: float
    games: int  # of self-play; none in a first generation on records alone
    score: float | None  # against the best before it
    promoted: bool


class Plan(msgspec.Struct):
    recipe: Recipe
    generations: list[Generation] = []  # those that are over
    format: int = FORMAT_VERSION


def _starting_shape(wanted: Architecture, start: Architecture) -> Architecture:
    """The starting model's network; a diffusion recipe builds on a Transformer."""
    if isinstance(wanted, DiffusionShape) and isinstance(start, TransformerShape):
        return msgspec.structs.replace(wanted, **msgspec.structs.asdict(start) | {"dropout": wanted.dropout})
    if isinstance(wanted, DiffusionShape) and not isinstance(start, DiffusionShape):
        raise UsageError("a diffusion network starts from a Transformer model, or from another diffusion model")
    return msgspec.structs.replace(start, dropout=wanted.dropout)


def label_records(paths: Sequence[Path], exact_empties: int, workers: int) -> np.ndarray:
    """In a fixed random order, since the first are held out."""
    records = (record for path in game_files(paths) for record in read_games(path))
    parts = [Lesson.zeros(0)]
    with counting("games labelled") as advance:
        for part in map_jobs(
            partial(lessons_from, exact_empties=exact_empties), in_chunks(records, _RECORDS_PER_JOB), workers
        ):
            parts.append(part)
            advance(len(part))
    lessons = np.concatenate(parts, dtype=Lesson.dtype)
    if not len(lessons):
        raise MalformedError(f"no finished games from the usual start in {', '.join(map(str, paths))}")
    return lessons[np.random.default_rng(0).permutation(len(lessons))]


def train(
    recipe: Recipe, folder: Path, records: Sequence[Path] = (), init: str | Path | None = None, workers: int = 1
) -> dict[str, Any]:
    """Start a run in a new folder. `records` are files of games, or another run, whose labelled games are reused."""
    refuse_used_folder(folder)
    pick_device(recipe.training.device)
    start = None if init is None else Model(init)
    if start:
        recipe = msgspec.structs.replace(recipe, network=_starting_shape(recipe.network, architecture_of(start)))
    if len(records) == 1 and (records[0] / _RECORDS_NAME).is_file():
        save_lessons(folder / _RECORDS_NAME, load_lessons(records[0] / _RECORDS_NAME, Lesson))
    elif records:
        save_lessons(folder / _RECORDS_NAME, label_records(records, recipe.selfplay.exact_empties, workers))
    if start:
        write_atomically(folder / _START_NAME, start.file.path.read_bytes())
    write_json(folder / PLAN_NAME, Plan(recipe))
    return resume(folder, workers)


class _Run:
    def __init__(self, folder: Path, plan: Plan, workers: Workers) -> None:
        self.folder, self.plan, self.workers, self.recipe = folder, plan, workers, plan.recipe
        self.best = folder / _BEST_NAME
        torch.manual_seed(self.recipe.training.seed)
        self.network = build_network(self.recipe.network)
        if (folder / _START_NAME).exists() and not (folder / CHECKPOINT_NAME).exists():
            self.network.load_state_dict(self.network.state_dict() | load_network(folder / _START_NAME).state_dict())
        has_records = (folder / _RECORDS_NAME).exists()
        self.task = Teaching(self.recipe, Course(load_lessons(folder / _RECORDS_NAME, Lesson)) if has_records else None)
        self.exporter = Exporter(self.network, self.recipe.network)
        self.trainer = Trainer(self.network, self.task, self.recipe.training, folder)
        if not self.best.exists():
            write_atomically(self.best, self.exporter.content())

    def outcome(self) -> dict[str, Any]:
        position, records = self.trainer.position, self.task.records
        return {
            "parameters": sum(weight.numel() for weight in self.network.parameters()),
            "records": len(records.lessons) if records else 0,
            "games": sum(generation.games for generation in self.plan.generations),
            "steps": position.step,
            "samples": position.step * self.recipe.training.batch_size,
            "minutes": position.seconds / 60,
        }

    def _games_paths(self, generation: int) -> list[Path]:
        firsts = range(0, self.recipe.selfplay.games, GAMES_PER_JOB)
        return [self.folder / "games" / f"{generation:04}-{first:06}.npy" for first in firsts]

    def _play(self, generation: int) -> None:
        """Those of the generation's games that are not stored yet; then load the window."""
        settings, seed = self.recipe.selfplay, self.recipe.training.seed
        jobs = {
            path: Job(
                self.best, settings, min(GAMES_PER_JOB, settings.games - first), hash((seed, generation, first)) % 2**62
            )
            for path, first in zip(self._games_paths(generation), range(0, settings.games, GAMES_PER_JOB), strict=True)
            if not path.exists()
        }
        with counting("games", sum(job.games for job in jobs.values())) as advance:
            for path, lessons in zip(jobs, map_jobs(play_job, jobs.values(), self.workers), strict=True):
                save_lessons(path, lessons)
                advance(len(lessons))
        recent = range(max(0, generation + 1 - settings.window), generation + 1)
        paths = [path for number in recent for path in self._games_paths(number) if path.exists()]
        searched = [load_lessons(path, SearchedLesson) for path in paths]
        self.task.window = Course.of(np.concatenate(searched, dtype=SearchedLesson.dtype))

    def _score_against_best(self, candidate: bytes, generation: int) -> float:
        settings = self.recipe.selfplay
        search = Search(simulations=settings.gate_simulations, method="gumbel", exact_empties=settings.exact_empties)
        path = self.folder / "candidate.onnx"
        write_atomically(path, candidate)
        entrants = Entrant(str(path), search), Entrant(str(self.best), search)
        report = play_match(*entrants, settings.gate_games, self.recipe.training.seed + generation, self.workers)
        path.unlink()
        return report["challenger"]["score"]

    def _generation(self) -> dict[str, float]:
        trainer, settings, done = self.trainer, self.recipe.selfplay, self.plan.generations
        number, last_step = len(done), (done[-1].step if done else 0) + settings.steps
        on_records = not done and self.task.records is not None and self.recipe.records.alone > 0
        if on_records:
            figures = trainer.run(lambda: trainer.progress >= self.recipe.records.alone)
        else:
            with trainer.counting_time():
                self._play(number)
            figures = trainer.run(lambda: trainer.position.step >= last_step)
        games, score = 0 if on_records else settings.games, None
        outcome = self.outcome()
        outcome |= {"games": outcome["games"] + games, "validation": figures}
        candidate = self.exporter.content(recipe=self.recipe, outcome=outcome)
        if settings.gate_games and not on_records:
            with trainer.counting_time():
                score = self._score_against_best(candidate, number)
        promoted = score is None or score >= settings.gate_score
        if promoted:
            write_atomically(self.best, candidate)
        done.append(Generation(trainer.position.step, trainer.position.seconds / 60, games, score, promoted))
        trainer.save()
        write_json(self.folder / PLAN_NAME, self.plan)
        verdict = "" if score is None else f" scored {score:.0%} against the best, and"
        stderr().print(f"generation {number}{verdict} {'is the new best' if promoted else 'is set aside'}")
        return figures

    def finish(self) -> dict[str, float]:
        done, figures = self.plan.generations, {}
        while self.trainer.progress < 1 or not done or done[-1].step < self.trainer.position.step:
            figures = self._generation()
        return figures


def read_plan(folder: Path) -> Plan:
    if not (folder / PLAN_NAME).is_file():
        raise UsageError(f"{folder} holds no Reversi run to resume")
    return read_versioned(folder / PLAN_NAME, Plan, FORMAT_VERSION)


def resume(folder: Path, workers: int = 1) -> dict[str, Any]:
    """Carry a run on from its checkpoint to the end of its budget."""
    if team.size() > 1:
        raise UsageError("a Reversi run has one learner: give it more players with --workers, not torchrun")
    with started(workers) as pool:
        run = _Run(folder, read_plan(folder), pool)
        stderr().print(f"{run.outcome()['parameters']:,} parameters, on {run.trainer.describe_device()}")
        figures = run.finish()
    generations = msgspec.to_builtins(run.plan.generations)
    return run.outcome() | {"validation": figures, "generations": generations, "model": str(run.best)}
