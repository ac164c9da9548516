"""A pre-norm Transformer over the 64 squares. A board has no order, so there is no causal mask."""

from torch import Tensor, nn

from sakiyomi.learning.layers import Encoder
from sakiyomi.learning.recipes import TransformerShape
from sakiyomi.reversi.networks.parts import Heads, Judge, Tokens


class Transformer(nn.Module):
    def __init__(self, shape: TransformerShape) -> None:
        super().__init__()
        self.tokens = Tokens(shape.width)
        self.encoder = Encoder(shape.width, shape.layers, shape.heads, shape.hidden, shape.dropout)
        self.judge = Judge(shape.width)

    def forward(self, planes: Tensor) -> Heads:  # [B, 64, planes]
        return self.judge(self.encoder(self.tokens(planes)))
