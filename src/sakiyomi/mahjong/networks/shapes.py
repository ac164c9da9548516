"""The architectures and their sizes, as recipes and model files give them. Needs no PyTorch."""

from typing import Literal

from sakiyomi.learning.recipes import Shape, Size, TransformerShape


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
