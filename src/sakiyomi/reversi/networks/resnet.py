"""A residual tower of 3x3 convolutions. It has no batch norm: each block starts as the identity."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from sakiyomi.learning.layers import Hidden
from sakiyomi.reversi.networks.parts import Heads, Judge
from sakiyomi.reversi.networks.shapes import ResNetShape
from sakiyomi.reversi.search.planes import PLANES


class Convolution(nn.Module):
    """The filters are held as a matrix, for Muon, in the order that makes them channels-last."""

    def __init__(self, inputs: int, outputs: int, gain: float = 2**0.5) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(outputs, 9 * inputs) * gain / (9 * inputs) ** 0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, x: Tensor) -> Tensor:  # [B, channels, 8, 8]
        return functional.conv2d(x, self.weight.unflatten(1, (3, 3, -1)).permute(0, 3, 1, 2), self.bias, padding=1)


class Residual(Hidden):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.first, self.second = Convolution(width, width), Convolution(width, width, gain=0)
        self.dropout = nn.Dropout2d(dropout) if dropout else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        return (self.second(self.dropout(self.first(x).relu_())) + x).relu_()


class ResNet(nn.Module):
    def __init__(self, shape: ResNetShape) -> None:
        super().__init__()
        self.stem = Convolution(PLANES, shape.width)
        self.blocks = nn.Sequential(*(Residual(shape.width, shape.dropout) for _ in range(shape.layers)))
        self.judge = Judge(shape.width)

    def forward(self, planes: Tensor) -> Heads:  # [B, 64, planes]
        x = self.blocks(self.stem(planes.unflatten(1, (8, 8)).permute(0, 3, 1, 2)).relu_())
        return self.judge(x.permute(0, 2, 3, 1).flatten(1, 2))
