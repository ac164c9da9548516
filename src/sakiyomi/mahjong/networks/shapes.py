"""The architectures and their sizes, as recipes and model files give them. Needs no PyTorch."""

from typing import Annotated, Literal

import msgspec

Size = Annotated[int, msgspec.Meta(ge=1, le=16384)]


class Shape(msgspec.Struct, forbid_unknown_fields=True, kw_only=True, tag_field="architecture"):
    width: Size
    layers: Size
    dropout: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0.0


class TransformerShape(Shape, kw_only=True):
    heads: Size
    hidden: Size  # of the feed-forward layers

    def __post_init__(self) -> None:
        if self.width % self.heads:
            raise ValueError("heads must divide width")


class ChooserShape(TransformerShape, tag="chooser", kw_only=True):
    reader: Size = 128  # the width of the layers that read the rivers
    features: Literal["choices"] = "choices"


class V3Shape(TransformerShape, tag="v3", kw_only=True):
    features: Literal["v3", "v3+hints"] = "v3"


class FlatShape(Shape, tag="flat", kw_only=True):
    features: Literal["v3"] = "v3"


class SuphxShape(Shape, tag="suphx", kw_only=True):
    features: Literal["planes", "planes+lookahead"] = "planes+lookahead"


class NagaShape(Shape, tag="naga", kw_only=True):
    features: Literal["planes", "planes+lookahead"] = "planes"


Architecture = ChooserShape | V3Shape | FlatShape | SuphxShape | NagaShape
