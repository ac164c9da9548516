"""The architectures and their sizes, as recipes and model files give them. Needs no PyTorch."""

from typing import Annotated, Literal

import msgspec

from sakiyomi.learning import recipes
from sakiyomi.learning.recipes import Shape, Size

Few = Annotated[int, msgspec.Meta(ge=1, le=16)]


class ResNetShape(Shape, tag="resnet", kw_only=True):
    pass


class TransformerShape(recipes.TransformerShape, tag="transformer", kw_only=True):
    pass


class MixtureShape(recipes.TransformerShape, tag="mixture", kw_only=True):
    """`heads` and `hidden` are each expert's. The two kinds have the same size if `hidden` is twice the width."""

    steps: Few = 2  # passes through each block
    attention_experts: Few = 2
    feed_experts: Few = 2
    policy_width: Size = 128


class DiffusionShape(recipes.TransformerShape, tag="diffusion", kw_only=True):
    noise: Literal["continuous", "masked"] = "masked"
    near: Few = 2  # the boards to imagine, in discs from now
    far: Few = 4
    steps: Few = 4  # of denoising


Architecture = ResNetShape | TransformerShape | MixtureShape | DiffusionShape
