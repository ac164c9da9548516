"""The sections of a Reversi recipe. Needs no PyTorch."""

from pathlib import Path
from typing import Annotated, ClassVar, Literal

import msgspec

from sakiyomi.learning.recipes import BaseRecipe
from sakiyomi.learning.settings import Count, Share
from sakiyomi.reversi.networks.shapes import Architecture
from sakiyomi.reversi.search.forest import MAX_SIMULATIONS

Simulations = Annotated[int, msgspec.Meta(ge=0, le=MAX_SIMULATIONS)]


class SelfPlay(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    games: Count = 256  # a generation
    simulations: Annotated[int, msgspec.Meta(ge=2, le=20_000)] = 16
    method: Literal["puct", "gumbel"] = "gumbel"
    exact_empties: Annotated[int, msgspec.Meta(ge=0, le=20)] = 12  # from here, moves and labels are exact; records' too
    lopsided: Share = 0.25  # of the games, in which one side begins with a run of random moves
    trace_decay: Share = 0.85  # a label is the search's estimate at 0, and the game's result at 1
    steps: Count = 200  # of training, a generation
    window: Count = 8  # generations whose games are trained on
    gate_games: Annotated[int, msgspec.Meta(ge=0, le=100_000)] = 64  # 0 promotes every generation
    gate_simulations: Simulations = 4
    gate_score: Share = 0.45  # against the best so far


class Records(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """What to do with recorded games, where the run is given some."""

    alone: Share = 0.5  # of the budget, before self-play begins
    share: Share = 0.5  # of each later batch


class Recipe(BaseRecipe):
    named_in: ClassVar[Path] = Path(__file__).parent / "recipes"

    network: Architecture
    selfplay: SelfPlay = msgspec.field(default_factory=SelfPlay)
    records: Records = msgspec.field(default_factory=Records)
