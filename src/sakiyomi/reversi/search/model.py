"""Trained models, run without PyTorch."""

from pathlib import Path

import numpy as np

from sakiyomi.errors import UnsupportedError
from sakiyomi.learning.model_file import ModelFile, find_model
from sakiyomi.reversi.search.planes import FEATURES, encode
from sakiyomi.structs import Array

_SHIPPED = {"default": Path(__file__).parent.parent / "models" / "default.onnx"}
_ROWS_PER_RUN = 16  # small enough to stay in the CPU's cache


class Model:
    """Called with positions, it evaluates them for a search."""

    def __init__(self, name: str | Path = "default", threads: int = 1) -> None:
        self.file = ModelFile(find_model(name, _SHIPPED), threads, game="reversi")
        self.name, self.heads = self.file.name, self.file.description.get("heads", [])
        if (features := self.file.description.get("features")) != FEATURES:
            raise UnsupportedError(f"{self.file.path}: the model needs the features {features!r}; upgrade sakiyomi")

    def outputs(self, positions: Array, heads: list[str]) -> list[Array]:
        """What these heads give for at least one position."""
        starts = range(0, len(positions), _ROWS_PER_RUN)
        runs = [self.file.run({"planes": encode(positions[row : row + _ROWS_PER_RUN])}, heads) for row in starts]
        return runs[0] if len(runs) == 1 else [np.concatenate(parts) for parts in zip(*runs, strict=True)]

    def __call__(self, positions: Array) -> tuple[Array, Array, Array]:
        logits, values, margins = self.outputs(positions, ["policy", "value", "margin"])
        return logits, values, margins
