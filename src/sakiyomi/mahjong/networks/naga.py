"""NAGA's published traits: four convolutional models, each with a confidence in its own answer."""

import torch
from torch import Tensor, nn

from sakiyomi.mahjong.features.planes import PLANE_COUNTS
from sakiyomi.mahjong.networks.policy import Heads, Network, log_policy
from sakiyomi.mahjong.networks.shapes import NagaShape
from sakiyomi.mahjong.networks.towers import by_column, overall, where_needed, with_red_fives
from sakiyomi.mahjong.rules.actions import Move
from sakiyomi.mahjong.rules.tiles import KINDS

_RIICHI, _CHI, _WIN, _KAN = (int(Move[name]) for name in ("RIICHI", "CHI", "WIN", "KAN"))


class Naga(Network):
    def __init__(self, shape: NagaShape) -> None:
        super().__init__()
        size = PLANE_COUNTS[shape.features], shape.width, shape.layers
        # Each model's last output is its confidence.
        self.discard, self.kan = by_column(*size, 2), by_column(*size, 2)
        self.riichi, self.call = overall(*size, 2), overall(*size, _WIN - _CHI + 1)
        self.nine_terminals = nn.Parameter(torch.ones(1))

    def forward(self, planes: Tensor, offered: Tensor, legal: Tensor, drawn: Tensor) -> Heads:
        discard = where_needed(self.discard, planes, offered >= KINDS)
        kan = where_needed(self.kan, planes, legal[:, _KAN:].any(1))
        riichi = where_needed(self.riichi, planes, legal[:, _RIICHI])
        call = where_needed(self.call, planes, offered < KINDS)
        policy = log_policy(
            discard=with_red_fives(discard[:, :, 0], legal, drawn),
            riichi=riichi[:, :1],
            call=call[:, :-1],
            kan=kan[:, :, 0],
            nine_terminals=self.nine_terminals.expand(planes.shape[0], 1),
            legal=legal,
            drawn=drawn,
        )
        confidence = [kan[:, :, 1].mean(1), riichi[:, 1], discard[:, :, 1].mean(1), call[:, -1]]
        return {"policy": policy, "confidence": torch.stack(confidence, 1)}
