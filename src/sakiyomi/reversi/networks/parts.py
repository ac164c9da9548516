"""What the networks share: squares as tokens, and the heads."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from sakiyomi.learning.layers import Dense
from sakiyomi.reversi.rules.bits import SQUARES
from sakiyomi.reversi.search.planes import PLANES

Heads = dict[str, Tensor]
MARGIN_UNIT = 16.0  # discs
_NOTES = 8  # numbers that each square gives toward the result


class Tokens(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.planes_in = nn.Linear(PLANES, width)
        self.rows, self.columns = (nn.Parameter(0.4 * torch.randn(8, width)) for _ in range(2))

    def forward(self, planes: Tensor) -> Tensor:  # [B, 64, planes] -> [B, 64, width]
        x = self.planes_in(planes)
        return x + (self.rows[:, None] + self.columns).flatten(0, 1).to(x.dtype)


class Judge(nn.Module):
    """A logit for each square, and the expected result and final margin of the side to move."""

    def __init__(self, width: int, policy_width: int | None = None) -> None:
        super().__init__()
        self.policy_in = Dense(width, policy_width) if policy_width else nn.Identity()
        self.policy_out, self.notes = nn.Linear(policy_width or width, 1), nn.Linear(width, _NOTES)
        self.result_in, self.result_out = Dense(SQUARES * _NOTES, 64), nn.Linear(64, 2)

    def forward(self, x: Tensor) -> Heads:  # [B, 64, width]
        result = self.result_out(self.result_in(functional.relu(self.notes(x)).flatten(1))).float()
        return {
            "policy": self.policy_out(self.policy_in(x))[:, :, 0].float(),
            "value": result[:, 0].tanh(),
            "margin": result[:, 1] * MARGIN_UNIT,
        }
