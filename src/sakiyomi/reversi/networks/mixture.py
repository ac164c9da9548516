"""A mixture of experts whose router looks at the whole board, and weighs attention against feed-forward layers."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from sakiyomi.learning.layers import Attention, Hidden, in_working_precision
from sakiyomi.reversi.networks.parts import Heads, Judge, Tokens
from sakiyomi.reversi.networks.shapes import MixtureShape
from sakiyomi.reversi.rules.bits import MAX_DISCS_PLAYED
from sakiyomi.reversi.search.planes import EMPTY


class Experts(Hidden):
    """The weighted sum of all experts. They lie side by side in three matrices, and are weighed before the last."""

    def __init__(self, shape: MixtureShape) -> None:
        super().__init__()
        self.counts = [shape.attention_experts, shape.feed_experts]
        attention_width, feed_width = shape.attention_experts * shape.width, shape.feed_experts * shape.hidden
        self.attention_in = nn.Linear(shape.width, 3 * attention_width)
        self.attention = Attention(shape.attention_experts * shape.heads)
        self.feed_in = nn.Linear(shape.width, feed_width)
        self.out = nn.Linear(attention_width + feed_width, shape.width, bias=False)

    def forward(self, x: Tensor, weights: Tensor) -> Tensor:  # [B, 64, width], [B, experts]
        inner = self.attention.mix(self.attention_in(x)), functional.gelu(self.feed_in(x))
        weighed = [
            (part.unflatten(2, (shares.shape[1], -1)) * shares[:, None, :, None]).flatten(2)
            for part, shares in zip(inner, weights.to(x.dtype).split(self.counts, 1), strict=True)
        ]
        return self.out(torch.cat(weighed, 2))


class RoutedBlock(nn.Module):
    def __init__(self, shape: MixtureShape) -> None:
        super().__init__()
        self.step_embeddings = nn.Parameter(0.4 * torch.randn(shape.steps, shape.width))
        self.norm, self.dropout = nn.LayerNorm(shape.width), nn.Dropout(shape.dropout)
        self.router = nn.Linear(shape.width, shape.attention_experts + shape.feed_experts)
        self.experts = Experts(shape)

    def forward(self, x: Tensor) -> tuple[Tensor, list[Tensor]]:
        routes = []
        for step in self.step_embeddings:
            normed = self.norm(x)
            routes.append(self.router(normed.mean(1) + step).float().softmax(1))
            x = x + self.dropout(self.experts(normed, routes[-1]))
        return x, routes


class Mixture(nn.Module):
    def __init__(self, shape: MixtureShape) -> None:
        super().__init__()
        self.tokens = Tokens(shape.width)
        self.move_embeddings = nn.Parameter(torch.zeros(MAX_DISCS_PLAYED + 1, shape.width))
        self.blocks = nn.ModuleList(RoutedBlock(shape) for _ in range(shape.layers))
        self.norm, self.judge = nn.LayerNorm(shape.width), Judge(shape.width, shape.policy_width)

    def forward(self, planes: Tensor) -> Heads:
        """`router` is [B, blocks * steps, experts], with the attention experts first."""
        played = (MAX_DISCS_PLAYED - planes[:, :, EMPTY].sum(1)).clamp(min=0).long()
        x = in_working_precision(self.tokens(planes) + functional.embedding(played, self.move_embeddings)[:, None])
        routes = []
        for block in self.blocks:
            x, more = block(x)
            routes += more
        return self.judge(self.norm(x)) | {"router": torch.stack(routes, 1)}
