"""Optimisers and the learning-rate schedule."""

import math
from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor, nn

from sakiyomi.learning.layers import Hidden
from sakiyomi.learning.settings import Training

_MOMENTUM = 0.95
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


def _orthogonalize(matrices: Tensor) -> Tensor:  # [count, rows, columns]
    is_tall = matrices.shape[1] > matrices.shape[2]
    x = matrices.mT if is_tall else matrices
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-7)
    a, b, c = _NEWTON_SCHULZ
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x.mT if is_tall else x


class Muon(torch.optim.Optimizer):
    """Orthogonalised momentum, scaled to share AdamW's learning rate.

    PyTorch's own always computes in bfloat16, which is twenty times slower than float32 on many CPUs.
    """

    def __init__(self, matrices: Iterable[Tensor], weight_decay: float, precision: torch.dtype) -> None:
        self.precision = precision
        by_shape = defaultdict(list)
        for matrix in matrices:
            by_shape[matrix.shape].append(matrix)
        super().__init__([{"params": group} for group in by_shape.values()], {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            matrices, gradients = group["params"], [matrix.grad for matrix in group["params"]]
            for matrix in matrices:
                if not self.state[matrix]:
                    self.state[matrix]["momentum"] = torch.zeros_like(matrix)
            momenta = [self.state[matrix]["momentum"] for matrix in matrices]
            # A call for each matrix would keep a GPU waiting.
            torch._foreach_lerp_(momenta, gradients, 1 - _MOMENTUM)
            directions = torch.stack(torch._foreach_lerp(gradients, momenta, _MOMENTUM))
            updates = _orthogonalize(directions.to(self.precision)).float().contiguous()
            torch._foreach_mul_(matrices, 1 - group["lr"] * group["weight_decay"])
            torch._foreach_add_(matrices, updates.unbind(), alpha=-group["lr"] * 0.2 * max(updates.shape[1:]) ** 0.5)


def make_optimizers(
    network: nn.Module, settings: Training, precision: torch.dtype = torch.float32
) -> list[torch.optim.Optimizer]:
    """Muon, where asked for, takes the matrices of the hidden layers; AdamW takes the rest."""
    blocks = [module for module in network.modules() if isinstance(module, Hidden) and settings.optimizer == "muon"]
    matrices = [weight for block in blocks for weight in block.parameters() if weight.ndim == 2]
    rest = [weight for weight in network.parameters() if all(weight is not matrix for matrix in matrices)]
    adamw = torch.optim.AdamW(rest, weight_decay=settings.weight_decay, fused=True)
    return [adamw, Muon(matrices, settings.weight_decay, precision)] if matrices else [adamw]


def learning_rate(settings: Training, step: int, progress: float) -> float:
    warmup = min(1.0, max((step + 1) / settings.warmup_steps, 20 * progress))
    remaining = 1 - progress if settings.schedule == "linear" else (1 + math.cos(math.pi * progress)) / 2
    return warmup * (settings.final_learning_rate + (settings.learning_rate - settings.final_learning_rate) * remaining)
