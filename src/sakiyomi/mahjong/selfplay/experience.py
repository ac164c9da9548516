"""From an actor's games to decisions with rewards and advantages."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from sakiyomi.kernels import kernel
from sakiyomi.mahjong.agents.placement import Predictor
from sakiyomi.mahjong.records.decisions import Decisions, Replayer, most_decisions
from sakiyomi.mahjong.records.record import Record
from sakiyomi.mahjong.rules.events import MAX_EVENTS
from sakiyomi.mahjong.selfplay.actor import Played, decision_keys
from sakiyomi.structs import Array

# Either kind of reward then has a spread near 1.
_SCORE_UNIT = 5000
_SHARE_OF_PLACEMENT = 0.3


@dataclass(frozen=True)
class Experience:
    """Parallel arrays. A seat's decisions in one hand are an episode, and lie together in order."""

    decisions: Decisions  # with hindsight
    is_last: Array  # of its episode
    rewards: Array  # of the episode
    log_chances: Array  # NaN where the model had no say: a win, an only move, a past self's seat
    glimpses: Array | None


def hand_rewards(record: Record, predictor: Predictor | None, points: tuple[float, ...]) -> Array:
    """[hands, seats]: the change in the predicted placement points, or without a predictor in the score."""
    if predictor:
        return np.diff(predictor.chances(record) @ points, axis=0) / (_SHARE_OF_PLACEMENT * np.std(points))
    return np.diff(np.vstack([record.hands["start"]["scores"], np.array(record.final_scores)]), axis=0) / _SCORE_UNIT


def replay(played: Played, predictor: Predictor | None, points: tuple[float, ...]) -> Experience:
    replayer, ends = Replayer(sum(map(most_decisions, played.records)), hindsight=True), []
    for record in played.records:
        replayer.run(record)
        ends.append(int(replayer.state["kept"]))
    found = replayer.take()
    games = np.searchsorted(ends, np.arange(len(found)), "right")
    first_hands = np.array([0, *accumulate(len(record.hands) for record in played.records)])
    by_hand = np.concatenate([hand_rewards(record, predictor, points) for record in played.records])
    rewards = by_hand[first_hands[games] + found.choices["hand"], found.hands["seat"]].astype(np.float32)

    keys = decision_keys(games, found.tables, found.hands)
    order = np.argsort(keys)
    keys = keys[order]
    rows = np.searchsorted(played.keys, keys).clip(max=len(played.keys) - 1)
    return Experience(
        decisions=found[order],
        is_last=np.diff(keys // MAX_EVENTS, append=-1) != 0,
        rewards=rewards[order],
        log_chances=np.where(played.keys[rows] == keys, played.log_chances[rows], np.nan),
        glimpses=None if played.glimpses is None else played.glimpses[rows],
    )


@kernel
def _trace_back(values: Array, rewards: Array, is_last: Array, decay: float, returns: Array) -> None:
    for row in range(len(values) - 1, -1, -1):
        returns[row] = rewards[row] if is_last[row] else (1 - decay) * values[row + 1] + decay * returns[row + 1]


def lambda_returns(values: Array, rewards: Array, is_last: Array, decay: float) -> Array:
    """Each decision's worth: a blend of the critic's values at the seat's later decisions, and the reward."""
    returns = np.empty_like(values)
    _trace_back(values, rewards, is_last, decay, returns)
    return returns
