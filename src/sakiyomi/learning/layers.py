"""Layers that several networks use."""

import torch
from torch import Tensor, nn
from torch.nn import functional

MASKED = -1e4  # a logit that softmax turns into exactly zero, in every precision
_SHORT = 24  # tokens


class Hidden(nn.Module):
    """A layer between a network's input and output layers. Muon trains the matrices of these."""


class Dense(Hidden):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear = nn.Linear(inputs, outputs)

    def forward(self, x: Tensor) -> Tensor:
        return functional.gelu(self.linear(x))


class Attention(nn.Module):
    """Mixes the tokens' values. As a module it is the softmax, so that a hook sees the weights."""

    def __init__(self, heads: int) -> None:
        super().__init__()
        self.heads = heads

    def forward(self, scores: Tensor) -> Tensor:  # [B, heads, queries, keys]
        if self.training and scores.shape[3] < _SHORT:  # too few keys to fill a CPU's vectors, so go across the rows
            return scores.movedim(3, 0).softmax(0).movedim(0, 3)
        return scores.softmax(3)

    def mix(self, projected: Tensor, bias: Tensor | None = None) -> Tensor:  # [B, N, 3 * width] -> [B, N, width]
        query, key, value = projected.unflatten(2, (3 * self.heads, -1)).transpose(1, 2).split([self.heads] * 3, 1)
        scale = query.shape[3] ** -0.5
        if query.is_cuda:
            mixed = functional.scaled_dot_product_attention(query, key, value, bias if bias is None else bias.to(key))
        else:  # the fused CPU kernel is far slower on sequences this short
            mixed = self((query * scale) @ key.mT if bias is None else bias.add(query @ key.mT, alpha=scale)) @ value
        return mixed.transpose(1, 2).flatten(2)


class Block(Hidden):
    """A pre-norm Transformer layer."""

    def __init__(self, width: int, heads: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.attention_norm, self.feed_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.attention_in, self.attention_out = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.feed_in, self.feed_out = nn.Linear(width, hidden), nn.Linear(hidden, width)
        self.attention_weights, self.dropout = Attention(heads), nn.Dropout(dropout)

    def forward(self, x: Tensor, bias: Tensor | None = None) -> Tensor:  # [B, N, width], [B, 1, 1, N]
        mixed = self.attention_weights.mix(self.attention_in(self.attention_norm(x)), bias)
        x = x + self.dropout(self.attention_out(mixed))
        return x + self.dropout(self.feed_out(functional.gelu(self.feed_in(self.feed_norm(x)))))


def in_working_precision(x: Tensor) -> Tensor:
    """On a CPU, halving what passes between the layers is worth more than a residual stream in float32."""
    return x.to(torch.get_autocast_dtype("cpu")) if x.is_cpu and torch.is_autocast_enabled("cpu") else x


class Encoder(nn.Module):
    """A stack of blocks over sequences that are padded at the end."""

    def __init__(self, width: int, layers: int, heads: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(Block(width, heads, hidden, dropout) for _ in range(layers))
        self.norm = nn.LayerNorm(width)

    def forward(self, x: Tensor, length: Tensor | None = None) -> Tensor:  # [B, N, width], [B]
        x, bias = in_working_precision(x), None
        if length is not None:
            padding = torch.arange(x.shape[1], device=x.device) >= length[:, None]
            bias = (padding * MASKED).to(x.dtype)[:, None, None]
        for block in self.blocks:
            x = block(x, bias)
        return self.norm(x)


class Standardize(nn.Module):
    """Centres and scales raw counts, by statistics that `calibrate` takes once before training."""

    mean: Tensor
    scale: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("scale", torch.ones(size))

    def calibrate(self, samples: Tensor) -> None:  # [samples, size]
        self.mean.copy_(samples.float().mean(0))
        self.scale.copy_(1 / samples.float().std(0).clamp(min=0.3))  # the floor keeps rare flags from exploding

    def forward(self, x: Tensor) -> Tensor:
        return (x.float() - self.mean) * self.scale
