"""The training task: match the policies and results of labelled games."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from sakiyomi.kernels import count_bits, kernel, lowest_bit
from sakiyomi.learning.layers import MASKED
from sakiyomi.learning.loop import Forward
from sakiyomi.reversi.networks.parts import MARGIN_UNIT, Heads
from sakiyomi.reversi.networks.shapes import DiffusionShape
from sakiyomi.reversi.rules.bits import SQUARES, after, legal_moves, must_pass
from sakiyomi.reversi.search.planes import EMPTY, OWN_MOVES, encode
from sakiyomi.reversi.training.lessons import Course
from sakiyomi.reversi.training.recipe import Recipe
from sakiyomi.structs import Array

_VALUE_WEIGHT, _MARGIN_WEIGHT, _FUTURES_WEIGHT = 0.5, 1.5, 0.1  # the last is for each square
_HELD_OUT = 50  # one game in so many
_VALIDATION_ROWS = 1024


@kernel
def leads_to(own: int, other: int, later_own: int, later_other: int, discs: int) -> bool:
    """Whether so many more discs, or fewer that end the game, can give the later board."""
    placed, moves = (later_own | later_other) & ~(own | other), legal_moves(own, other)
    if not discs or (not moves and must_pass(other, own)):
        return own == later_own and other == later_other
    if not moves:
        return leads_to(other, own, later_other, later_own, discs)
    moves &= placed if count_bits(placed) <= discs else 0
    while moves:
        next_own, next_other = after(own, other, lowest_bit(moves))
        if leads_to(next_own, next_other, later_other, later_own, discs - 1):
            return True
        moves &= moves - 1
    return False


def _impossible_share(positions: Array, classes: Array, discs: int) -> float:
    """Of these imagined boards [n, 64]."""
    later = np.packbits(classes[:, None] == np.arange(2)[:, None], axis=2, bitorder="little").view("<i8")[:, :, 0]
    return 1 - float(
        np.mean([leads_to(now[0], now[1], then[0], then[1], discs) for now, then in zip(positions, later, strict=True)])
    )


def _tensor(array: Array, device: torch.device) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(array)).to(device, non_blocking=True)


def _legal_logits(heads: Heads, planes: Tensor) -> Tensor:
    return heads["policy"].masked_fill(planes[:, :, OWN_MOVES] == 0, MASKED)


class Teaching:
    """Batches follow from the seed, the step and the games. Those of self-play change with each generation."""

    def __init__(self, recipe: Recipe, records: Course | None) -> None:
        self._recipe, self.records = recipe, records
        self.window: Course | None = None
        shape = recipe.network
        self._imagines = isinstance(shape, DiffusionShape)
        self._ahead = (shape.near, shape.far) if isinstance(shape, DiffusionShape) else (0, 0)

    def _draw(self, course: Course | None, count: int, seed: list[int], held_out: bool) -> list[Array]:
        if course is None or not count:
            return []
        games = len(course.lessons)
        rows = range(games // _HELD_OUT) if held_out else range(games // _HELD_OUT, games)
        return [course.draw(rows, count, np.random.default_rng(seed), self._ahead)] if rows else []

    def losses(self, forward: Forward, step: int, device: torch.device) -> Iterator[Tensor]:
        settings, seed = self._recipe.training, [self._recipe.training.seed, step]
        share = 0 if self.records is None else 1 if self.window is None else self._recipe.records.share
        recorded = round(share * settings.batch_size)
        parts = self._draw(self.records, recorded, [*seed, 1], False)
        batch = np.concatenate(parts + self._draw(self.window, settings.batch_size - recorded, [*seed, 2], False))
        for first in range(0, len(batch), settings.micro_batch):
            samples = batch[first : first + settings.micro_batch]
            inputs = {"planes": _tensor(encode(samples["position"]), device)}
            if self._imagines:
                classes = encode(samples["futures"].reshape(-1, 2))[:, :, : EMPTY + 1].argmax(2)
                inputs["futures"] = _tensor(classes.reshape(-1, 2, SQUARES).mT, device)
            heads = forward(**inputs)
            policy, value, margin = (_tensor(samples[name], device) for name in ("policy", "value", "margin"))
            loss = functional.cross_entropy(_legal_logits(heads, inputs["planes"]), policy, reduction="sum")
            loss = loss + _VALUE_WEIGHT * functional.mse_loss(heads["value"], value, reduction="sum")
            error = (heads["margin"] - margin) / MARGIN_UNIT
            loss = loss + _MARGIN_WEIGHT * error.square().sum()
            if self._imagines:
                logits, futures = heads["futures"].flatten(0, 2), inputs["futures"].flatten()
                loss = loss + _FUTURES_WEIGHT * functional.cross_entropy(logits, futures, reduction="sum")
            yield loss

    def validate(self, forward: Forward, device: torch.device) -> dict[str, float]:
        """On held-out records, or without any on the oldest games of the window, which were trained on before."""
        drawn = self._draw(self.records or self.window, _VALIDATION_ROWS, [0], True)
        if not drawn:
            return {}
        samples, planes = drawn[0], _tensor(encode(drawn[0]["position"]), device)
        parts = [forward(planes=part) for part in planes.split(self._recipe.training.micro_batch)]
        heads = {name: torch.cat([part[name] for part in parts]).cpu() for name in parts[0]}
        moves = _legal_logits(heads, planes.cpu()).argmax(1).numpy()
        figures = {
            "move_agreement": float((moves == samples["policy"].argmax(1)).mean()),
            "margin_error": float(np.abs(heads["margin"].numpy() - samples["margin"]).mean()),
        }
        for index, name in enumerate(("near", "far") if self._imagines else ()):
            imagined = heads["futures"][:, :, index].numpy()
            figures[f"impossible_{name}"] = _impossible_share(samples["position"], imagined, self._ahead[index])
        return figures
