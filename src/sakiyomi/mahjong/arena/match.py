"""A duplicate match: one challenger against three champions, in blocks that can be shared out and resumed."""

import hashlib
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from sakiyomi.errors import MalformedError, UsageError
from sakiyomi.files import read_versioned, write_atomically, write_json
from sakiyomi.mahjong.agents.loading import names_agent, warm_up
from sakiyomi.mahjong.agents.model import Model
from sakiyomi.mahjong.arena.blocks import SIDES, Block, Match, cached_agent, play_block
from sakiyomi.mahjong.arena.statistics import PLACEMENT_POINTS, Standing, Tally
from sakiyomi.mahjong.mjai.table import Timeouts
from sakiyomi.mahjong.play.dealing import checked_seed
from sakiyomi.mahjong.rules.settings import Rules
from sakiyomi.workers import Advance, Workers, ignore, map_jobs

FORMAT_VERSION = 1
_PLAN_NAME = "match.json"
# Fixed, because a network's rounding depends on what shares its batch, and results must not depend on the workers.
_SEEDS_PER_BATCH = 64


class _Plan(msgspec.Struct):
    """What must be the same for a match to be resumed."""

    sides: list[str]
    seed: int
    rules: Rules
    keeps_logs: bool
    format: int = FORMAT_VERSION


def _identity(name: str) -> str:
    """A side's name, with a hash if it is a model. Loading it here also finds a wrong name before any worker does."""
    if not names_agent(name):
        return name
    warm_up(agent := cached_agent(name))
    return f"{name} {hashlib.sha256(agent.path.read_bytes()).hexdigest()[:12]}" if isinstance(agent, Model) else name


def _settled_plan(plan: _Plan, folder: Path, seed_is_given: bool) -> _Plan:
    path = folder / _PLAN_NAME
    if not path.exists():
        if folder.exists() and any(folder.iterdir()):
            raise UsageError(f"{folder} is not empty, and holds no match")
        write_json(path, plan)
        return plan
    stored = read_versioned(path, _Plan, FORMAT_VERSION)
    if stored != msgspec.structs.replace(plan, seed=plan.seed if seed_is_given else stored.seed):
        raise UsageError(f"{folder} holds a match with other players, models or settings; see its {_PLAN_NAME}")
    return stored


def _block_path(folder: Path, numbers: range) -> Path:
    return folder / "blocks" / f"{numbers.start:06}-{numbers.stop:06}.json"


def _stored_block(path: Path, numbers: range) -> Block:
    block = read_versioned(path, Block, FORMAT_VERSION)
    if [[len(tally) for tally in game] for game in block.tallies] != [[Tally.dtype.itemsize // 8] * 4] * (
        4 * len(numbers)
    ):
        raise MalformedError(f"{path}: damaged; delete it to play those games again")
    return block


def _play_and_store(match: Match, folder: Path | None, keep_logs: bool, numbers: range) -> Block:
    block = play_block(match, folder / "logs" if folder and keep_logs else None, numbers)
    if folder:
        write_atomically(_block_path(folder, numbers), msgspec.json.encode(block))
    return block


def play_match(
    challenger: str,
    champion: str,
    games: int,
    seed: int | None = None,
    *,
    rules: Rules = Rules(),
    points: Sequence[float] = PLACEMENT_POINTS,
    timeouts: Timeouts = Timeouts(),
    folder: Path | None = None,
    keep_logs: bool = False,
    workers: Workers = 1,
    advance: Advance = ignore,
) -> dict[str, Any]:
    """Play at least so many games, four for each seed. With a `folder`, blocks that it holds are not played again."""
    if keep_logs and not folder:
        raise UsageError("keeping logs needs a folder for the match: give -o DIR")
    cached_agent.cache_clear()
    plan = _Plan([_identity(challenger), _identity(champion)], checked_seed(seed), rules, keep_logs)
    if folder:
        plan = _settled_plan(plan, folder, seed is not None)
    match, seeds = Match(challenger, champion, plan.seed, rules, timeouts), -(-games // 4)
    size = _SEEDS_PER_BATCH if match.is_batched else 1
    blocks = [range(first, min(first + size, seeds)) for first in range(0, seeds, size)]
    stored = {numbers: path for numbers in blocks if folder and (path := _block_path(folder, numbers)).exists()}
    missing = [numbers for numbers in blocks if numbers not in stored]
    workers = min(workers, len(missing) or 1) if isinstance(workers, int) else workers
    played = map_jobs(partial(_play_and_store, match, folder, keep_logs), missing, workers, local=0)

    standings, faults = [Standing(points), Standing(points)], np.zeros(2, np.int64)
    is_challenger = np.eye(4, dtype=np.bool_)  # [game of a seed, seat]
    with closing(played):
        for numbers in blocks:
            block = _stored_block(stored[numbers], numbers) if numbers in stored else next(played)
            faults += block.faults
            for tallies in np.array(block.tallies).reshape(len(numbers), 4, 4, -1):
                standings[0].add(tallies[is_challenger])
                standings[1].add(tallies[~is_challenger])
            advance(4 * len(numbers))
    return {"games": 4 * seeds, "seed": plan.seed} | {
        side: {"name": name, **standing.report(), "faults": int(count)}
        for side, name, standing, count in zip(SIDES, (challenger, champion), standings, faults, strict=True)
    }
