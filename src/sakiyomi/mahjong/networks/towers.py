"""What the convolutional networks share: towers over the 34 columns, each run only on the rows that need it."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from sakiyomi.learning.layers import Dense, Hidden
from sakiyomi.mahjong.rules.actions import Move
from sakiyomi.mahjong.rules.tiles import FIRST_RED, KINDS

_TSUMOGIRI = int(Move.TSUMOGIRI)
_RED_RELUCTANCE = 7.0  # in logits
_SQUEEZED = 32  # channels, before the columns are flattened


class Convolution(nn.Linear):
    """3x1 over the columns, as one matrix product, which Muon and empty batches take as it is."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(3 * inputs, outputs)

    def forward(self, x: Tensor) -> Tensor:  # [B, 34, inputs] -> [B, 34, outputs]
        padded = functional.pad(x, (0, 0, 1, 1))
        return super().forward(torch.cat([padded[:, :-2], x, padded[:, 2:]], 2))


class Residual(Hidden):
    """It starts as the identity, so that a deep stack trains without a norm."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = Convolution(width, width), Convolution(width, width)
        for weight in self.second.parameters():
            nn.init.zeros_(weight)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.second(functional.gelu(self.first(x)))


class Tower(nn.Module):
    """Residual blocks without pooling."""

    def __init__(self, planes: int, width: int, blocks: int) -> None:
        super().__init__()
        self.planes_in = Convolution(planes, width)
        self.blocks = nn.Sequential(*(Residual(width) for _ in range(blocks)))

    def forward(self, planes: Tensor) -> Tensor:  # [B, 34, planes] -> [B, 34, width]
        device = planes.device.type
        precision = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else torch.float32
        return self.blocks(self.planes_in(planes.to(precision)))


def by_column(planes: int, width: int, blocks: int, outputs: int) -> nn.Module:
    """[B, 34, planes] -> [B, 34, outputs]"""
    return nn.Sequential(Tower(planes, width, blocks), nn.Linear(width, outputs))


def overall(planes: int, width: int, blocks: int, outputs: int) -> nn.Module:
    """[B, 34, planes] -> [B, outputs]"""
    return nn.Sequential(
        Tower(planes, width, blocks),
        Dense(width, _SQUEEZED),
        nn.Flatten(),
        Dense(KINDS * _SQUEEZED, 4 * width),
        Dense(4 * width, width),
        nn.Linear(width, outputs),
    )


def where_needed(model: nn.Module, planes: Tensor, needed: Tensor) -> Tensor:
    """The model's outputs for the rows that need them, and zeros for the others."""
    (rows,) = needed.nonzero(as_tuple=True)
    outputs = model(planes[rows]).float()
    return outputs.new_zeros((planes.shape[0], *outputs.shape[1:])).index_put((rows,), outputs)


def with_red_fives(by_kind: Tensor, legal: Tensor, drawn: Tensor) -> Tensor:
    """From 34 discard logits to 37. A red five stands for its kind only where no plain one can go."""
    fives = torch.arange(4, 27, 9, device=legal.device)
    has_plain = legal[:, 4:27:9] | ((drawn[:, None] == fives) & legal[:, _TSUMOGIRI, None])
    return torch.cat([by_kind[:, :FIRST_RED], by_kind[:, 4:27:9] - _RED_RELUCTANCE * has_plain], 1)
