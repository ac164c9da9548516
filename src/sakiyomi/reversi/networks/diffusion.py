"""A Transformer that imagines two later boards by denoising them, and then chooses the move that leads there.

A square of a later board is one of three classes, in the order of the first planes: own, other, empty.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from sakiyomi.reversi.networks.parts import Heads
from sakiyomi.reversi.networks.shapes import DiffusionShape
from sakiyomi.reversi.networks.transformer import Transformer
from sakiyomi.reversi.rules.bits import SQUARES

_BOARDS, _CLASSES = 2, 3
_CLEAN_SHARE = 0.15  # of the training rows; the pass that chooses the move sees no noise


class Diffusion(Transformer):
    """Continuous noise is Gaussian, on ±1 for each class, and is removed by DDIM. Masked noise hides squares."""

    start: Tensor

    def __init__(self, shape: DiffusionShape) -> None:
        super().__init__(shape)
        self.steps, self.is_masked = shape.steps, shape.noise == "masked"
        self.futures_in = nn.Linear(_BOARDS * _CLASSES + 1, shape.width, bias=False)  # and the level of noise
        self.futures_out = nn.Linear(shape.width, _BOARDS * _CLASSES)
        nn.init.zeros_(self.futures_in.weight)  # it starts as the Transformer that it is built on
        # One fixed draw of pure noise, so that a position always gets the same answer.
        self.register_buffer("start", torch.randn(SQUARES, _BOARDS, _CLASSES) * (not self.is_masked))

    def _denoise(self, tokens: Tensor, noisy: Tensor, level: Tensor) -> tuple[Tensor, Tensor]:
        """The encoded squares, and the later boards' logits [B, 64, boards, classes]."""
        given = torch.cat([noisy.flatten(2), level.expand_as(noisy)[:, :, 0, :1]], 2)
        x = self.encoder(tokens + self.futures_in(given))
        return x, self.futures_out(x).float().unflatten(2, (_BOARDS, _CLASSES))

    def _learn(self, tokens: Tensor, futures: Tensor) -> Heads:
        clean = functional.one_hot(futures, _CLASSES).float()
        level = (torch.rand_like(clean[:, :1, :1, :1]) * (1 + 2 * _CLEAN_SHARE) - _CLEAN_SHARE).clamp(0, 1)
        if self.is_masked:
            noisy = clean * (torch.rand_like(clean[..., :1]) >= level)
        else:
            angle = level * math.pi / 2
            noisy = angle.cos() * (2 * clean - 1) + angle.sin() * torch.randn_like(clean)
        x, logits = self._denoise(tokens, noisy, level)
        return self.judge(x) | {"futures": logits}

    def _unmask(self, noisy: Tensor, logits: Tensor, step: int) -> Tensor:
        """Settle the surest of the hidden squares. Most squares are plain, so each step leaves a quarter as many."""
        chances, is_hidden = logits.softmax(3), 1 - noisy.sum(3, keepdim=True)
        sureness, likeliest = chances.max(3, keepdim=True)
        doubt = ((1.001 - sureness) * is_hidden).flatten(1)
        left = _BOARDS * SQUARES // 4 ** (step + 1) if step + 1 < self.steps else 0
        is_settled = doubt <= doubt.topk(left + 1).values[:, -1:]
        guess = likeliest == torch.arange(_CLASSES, device=noisy.device)
        return noisy + is_hidden * guess * is_settled.reshape(is_hidden.shape)

    def _lessen_noise(self, noisy: Tensor, logits: Tensor, step: int) -> Tensor:
        now, then = ((1 - done / self.steps) * math.pi / 2 for done in (step, step + 1))
        clean = 2 * logits.softmax(3) - 1
        return math.cos(then) * clean + math.sin(then) / math.sin(now) * (noisy - math.cos(now) * clean)

    def forward(self, planes: Tensor, futures: Tensor | None = None) -> Heads:
        """Given the true `futures` [B, 64, boards], it learns from a noisy copy. Otherwise it draws them."""
        tokens = self.tokens(planes)
        if futures is not None:
            return self._learn(tokens, futures)
        level = torch.ones_like(planes[:, :1, :1, None])
        noisy = self.start * level
        for step in range(self.steps):
            _, logits = self._denoise(tokens, noisy, level)
            if self.is_masked:
                noisy = self._unmask(noisy, logits, step)
                level = 1 - _CLASSES * noisy.mean((1, 2, 3), keepdim=True)
            else:
                noisy, level = self._lessen_noise(noisy, logits, step), level - 1 / self.steps
        return self.judge(self._denoise(tokens, noisy, level)[0]) | {"futures": noisy.argmax(3)}
