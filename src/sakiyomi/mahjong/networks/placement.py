"""Suphx's global reward predictor: a GRU that reads a game hand by hand. The same weights serve each seat."""

from itertools import permutations

import torch
from torch import Tensor, nn
from torch.nn import functional

from sakiyomi.mahjong.agents.placement import MEMORY_SIZE, STANDING_SIZE


class Placement(nn.Module):
    orders: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.standing_in = nn.Linear(STANDING_SIZE, MEMORY_SIZE)
        self.cell = nn.GRUCell(MEMORY_SIZE, MEMORY_SIZE)
        self.places_out = nn.Sequential(nn.Linear(2 * MEMORY_SIZE, MEMORY_SIZE), nn.GELU(), nn.Linear(MEMORY_SIZE, 4))
        orders = functional.one_hot(torch.tensor([*permutations(range(4))])).flatten(1).float()  # [24, seats x places]
        self.register_buffer("orders", orders, persistent=False)

    def forward(self, standing: Tensor, memory: Tensor) -> dict[str, Tensor]:  # [B, 4, _] each
        """One hand. The chances come from one distribution over the 24 orders, so they add up by seat and by place."""
        seen = functional.gelu(self.standing_in(standing))
        memory = self.cell(seen.flatten(0, 1), memory.flatten(0, 1)).unflatten(0, (-1, 4))
        by_order = (self.places_out(torch.cat([seen, memory], 2)).flatten(1) @ self.orders.T).softmax(1)
        return {"chances": (by_order @ self.orders).unflatten(1, (4, 4)), "remembered": memory}
