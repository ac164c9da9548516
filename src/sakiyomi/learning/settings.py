"""The settings of a training run that do not depend on the game."""

from typing import Annotated, Literal

import msgspec

Count = Annotated[int, msgspec.Meta(ge=1)]
Amount = Annotated[float, msgspec.Meta(ge=0, le=1e9)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Training(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """A run ends when either budget is spent, and its schedule follows whichever is further along."""

    steps: Count | None = None
    minutes: Annotated[float, msgspec.Meta(gt=0, le=1e9)] | None = None
    clock: Literal["wall", "cpu"] = "wall"  # what `minutes` counts
    batch_size: Count = 512
    micro_batch: Count = 128  # rows in one pass; it changes memory and speed, not the gradient
    optimizer: Literal["adamw", "muon"] = "adamw"
    learning_rate: Amount = 3e-4
    final_learning_rate: Amount = 0.0
    schedule: Literal["cosine", "linear"] = "cosine"
    warmup_steps: Count = 100  # or a twentieth of the budget, if that is sooner
    weight_decay: Amount = 0.01
    clip_norm: Amount = 1.0
    seed: Annotated[int, msgspec.Meta(ge=0, le=2**62)] = 0
    device: str = "auto"  # CUDA where there is one
    precision: Literal["auto", "float32", "bfloat16"] = "auto"  # bfloat16 where the device has it
    threads: Count | None = None
    compile: bool = False  # torch.compile, which needs a C++ compiler
    checkpoint_minutes: Amount = 5.0  # also how often the network is validated
