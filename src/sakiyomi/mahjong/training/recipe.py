"""The sections of a mahjong recipe."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, ClassVar

import msgspec

from sakiyomi.learning.recipes import BaseRecipe, load_recipe_as
from sakiyomi.learning.settings import Share
from sakiyomi.mahjong.networks.shapes import Architecture


class Data(msgspec.Struct, forbid_unknown_fields=True):
    held_out: Annotated[float, msgspec.Meta(ge=0, le=0.9)] = 0.02  # the share of games, unless others are given
    validation_games: Annotated[int, msgspec.Meta(ge=0)] = 50  # at most
    players: tuple[str, ...] = ()  # train on these players' seats
    players_share: Share = 1.0  # of each batch; the rest comes from the games without them
    skip_steps: Annotated[int, msgspec.Meta(ge=0)] = 0  # pass over the batches that an earlier run of this seed read

    def __post_init__(self) -> None:
        if self.players_share < 1 and not self.players:
            raise ValueError("`players_share` needs `players`")


class Recipe(BaseRecipe):
    named_in: ClassVar[Path] = Path(__file__).parent / "recipes"

    network: Architecture
    data: Data = msgspec.field(default_factory=Data)


def load_recipe(
    name: str, changes: Iterable[str] = (), *, steps: int | None = None, minutes: float | None = None
) -> Recipe:
    return load_recipe_as(Recipe, name, changes, steps, minutes)
