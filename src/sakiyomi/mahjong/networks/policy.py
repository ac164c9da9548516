"""What every network shares: turning the heads' logits into one distribution over the legal actions."""

import torch
from torch import Tensor, nn

from sakiyomi.learning.layers import MASKED
from sakiyomi.mahjong.rules.actions import Move
from sakiyomi.mahjong.rules.tiles import TILES

_TSUMOGIRI, _RIICHI, _CHI, _WIN, _NINE, _PASS, _KAN = (
    int(Move[name]) for name in ("TSUMOGIRI", "RIICHI", "CHI", "WIN", "NINE_TERMINALS", "PASS", "KAN")
)

Heads = dict[str, Tensor]  # `policy` is log-probabilities; the others are described in docs/models.md


class Network(nn.Module):
    def calibrate(self, observation: dict[str, Tensor]) -> None:
        """Take what a new network needs from a sample of its inputs."""


def _among(logits: Tensor, legal: Tensor) -> Tensor:
    return logits.float().masked_fill(~legal, MASKED).log_softmax(1)


def _optional(logits: Tensor, legal: Tensor) -> tuple[Tensor, Tensor]:
    """The log-probabilities of taking none of some options, and of taking each."""
    masked = logits.float().masked_fill(~legal, MASKED)
    choice = torch.cat([torch.zeros_like(masked[:, :1]), masked], 1).log_softmax(1)
    return choice[:, :1], choice[:, 1:]


def log_policy(
    *, discard: Tensor, riichi: Tensor, call: Tensor, kan: Tensor, nine_terminals: Tensor, legal: Tensor, drawn: Tensor
) -> Tensor:
    """On its turn a seat weighs nine terminals, then a kan, then riichi, then discards; otherwise, calls.

    The logits are [B, 37], [B, 1], [B, 9], [B, 34] and [B, 1]; all but the discards' are against declining.
    The drawn tile's class means tsumogiri. Winning is left to a rule, and gets no probability here.
    """
    is_drawn = torch.arange(TILES, device=drawn.device) == drawn[:, None]
    no_abort, abort = _optional(nine_terminals, legal[:, _NINE:_PASS])
    no_kan, kans = _optional(kan, legal[:, _KAN:])
    no_riichi, declare = _optional(riichi, legal[:, _RIICHI:_CHI])
    no_call, calls = _optional(call, legal[:, _CHI:_WIN])
    discards = (
        _among(discard, legal[:, :TILES] | (is_drawn & legal[:, _TSUMOGIRI:_RIICHI])) + no_abort + no_kan + no_riichi
    )
    tsumogiri = (discards * is_drawn).sum(1, keepdim=True)
    parts = [discards.masked_fill(is_drawn, MASKED), tsumogiri, declare + no_abort + no_kan, calls]
    parts += [torch.full_like(abort, MASKED), abort, no_call, kans + no_abort]
    return torch.cat(parts, 1).masked_fill(~legal, MASKED)
