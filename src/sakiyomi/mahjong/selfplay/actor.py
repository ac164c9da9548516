"""An actor's job: play games with a frozen model that draws its moves at random. Needs no PyTorch."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sakiyomi.mahjong.agents.flow import settled_actions
from sakiyomi.mahjong.agents.model import Model
from sakiyomi.mahjong.arena.blocks import play_sides
from sakiyomi.mahjong.play.vector import VectorGame
from sakiyomi.mahjong.records.record import Record
from sakiyomi.mahjong.rules.events import MAX_EVENTS
from sakiyomi.mahjong.rules.settings import MAX_HANDS, Rules
from sakiyomi.mahjong.selfplay.hidden import glimpses
from sakiyomi.structs import Array, select

_ROUNDS = 16


@dataclass(frozen=True)
class Job:
    model: Path
    past_self: Path
    seed: int
    rules: Rules
    tables: int
    shared_tables: int  # at which the past self has two seats
    oracle: float | None  # the chance that a hidden number is shown; None if the model takes none


@dataclass(frozen=True)
class Played:
    """Games travel as records, which the learner replays. The arrays have a row for each of the model's choices."""

    job: Job
    records: list[Record]
    keys: Array  # in order
    log_chances: Array  # of the action taken
    glimpses: Array | None


def decision_keys(games: Array | int, tables: Array, hands: Array) -> Array:
    """Numbers that tell decisions apart, and sort them by game, hand, seat and time."""
    place = games, tables["round"], tables["honba"], hands["seat"], tables["event_count"]
    return np.ravel_multi_index(place, (2**16, _ROUNDS, MAX_HANDS, 4, MAX_EVENTS))


def _draw(policy: Array, random: np.random.Generator) -> Array:
    totals = policy.cumsum(1)
    return (totals > totals[:, -1:] * random.random((len(policy), 1))).argmax(1)


def play(job: Job) -> Played:
    model, past_self = Model(job.model), Model(job.past_self) if job.shared_tables else None
    games, random = VectorGame(job.tables, job.seed, job.rules, restart=False), np.random.default_rng([job.seed, 1])
    keys, chances, shown = [], [], []

    def act(is_learner: bool, rows: Array) -> Array:
        tables, hands = games.state(rows)
        if past_self and not is_learner:
            return past_self.act_on(tables, hands)
        actions = settled_actions(tables, hands)
        if len(free := np.flatnonzero(actions < 0)):
            tables, hands = select(tables, free), select(hands, free)
            observation = model.observe(tables, hands)
            if job.oracle is not None:
                shown.append(glimpses(games.hindsight(rows[free]), job.oracle, random))
                observation["hidden"] = shown[-1]
            policy = model.network_policy(observation)
            actions[free] = _draw(policy, random)
            keys.append(decision_keys(rows[free], tables, hands))
            chances.append(policy[np.arange(len(free)), actions[free]])
        return actions

    numbers = np.arange(job.tables)[:, None]
    play_sides(games, (numbers >= job.shared_tables) | ((numbers + np.arange(4)) % 4 < 2), act)
    order = np.argsort(all_keys := np.concatenate(keys))
    records = [games.record(table) for table in range(job.tables)]
    hidden = np.concatenate(shown)[order] if shown else None
    return Played(job, records, all_keys[order], np.log(np.concatenate(chances)[order]), hidden)
