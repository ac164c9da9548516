"""The `selfplay` section of a recipe. Needs no PyTorch."""

from typing import Annotated

import msgspec

from sakiyomi.learning.settings import Amount, Share
from sakiyomi.mahjong.arena.statistics import PLACEMENT_POINTS
from sakiyomi.mahjong.rules.settings import Length
from sakiyomi.mahjong.training.recipe import Recipe


class SelfPlay(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    length: Length = "hanchan"
    tables: Annotated[int, msgspec.Meta(ge=1, le=4096)] = 64  # games in one actor's job
    past_selves: Share = 0.25  # of the tables, at which an earlier model has two seats
    clip: Annotated[float, msgspec.Meta(gt=0, le=1)] = 0.2  # how far an importance weight may move from 1
    trace_decay: Share = 0.6  # GAE's lambda
    pull: Amount = 0.0  # toward the starting policy, for each nat of divergence

    adapt_entropy: bool = True
    entropy_target: Amount = 0.5  # nats a decision
    entropy_weight: Amount = 0.02  # at the start

    predict_rewards: bool = True  # else a hand's reward is its change of score
    predictor: str = "default"
    points: tuple[float, ...] = PLACEMENT_POINTS

    oracle: Share = 0.0  # the part of the run over which the hidden tiles fade out

    match_games: Annotated[int, msgspec.Meta(ge=8)] = 512  # against the best so far, at each checkpoint
    yardstick: str = "shanten"  # an agent that it also plays then, for the curve; "" for none

    def __post_init__(self) -> None:
        if len(self.points) != 4 or not all(abs(one) <= 1e9 for one in self.points) or len(set(self.points)) == 1:
            raise ValueError("points are four numbers that are not all equal")


class SelfPlayRecipe(Recipe):
    selfplay: SelfPlay = msgspec.field(default_factory=SelfPlay)
