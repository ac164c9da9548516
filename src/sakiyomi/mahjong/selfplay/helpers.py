"""The networks that only training needs: the oracle's input layer, and the critic."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from sakiyomi.mahjong.features.observe import Observation
from sakiyomi.mahjong.networks.policy import Heads, Network
from sakiyomi.mahjong.rules.tiles import HIDDEN, KIND_OF, KINDS
from sakiyomi.mahjong.selfplay.hidden import ORACLE_SIZE, OVERVIEW_SIZE

_CRITIC_WIDTH = 128
_CRITIC_BATCH = 512
_CRITIC_RATE = 1e-3


class Guided(nn.Module):
    """Adds a projection of the hidden tiles to each tile's features. Where all are dropped, it is the network alone."""

    def __init__(self, network: Network, sample: Observation) -> None:
        super().__init__()
        self.network, self.by_tile = network, next(name for name in ("planes", "tiles", "sequence") if name in sample)
        self.hidden_in = nn.Linear(ORACLE_SIZE, sample[self.by_tile].shape[2], bias=False)
        nn.init.zeros_(self.hidden_in.weight)

    def forward(self, **inputs: Tensor) -> Heads:
        if "hidden" in inputs:
            features, hidden = inputs[self.by_tile].float(), inputs.pop("hidden").float()
            kinds = inputs.get(
                "sequence_kinds", torch.tensor(KIND_OF[:HIDDEN], device=hidden.device)[: features.shape[1]]
            )
            is_kind = (kinds[..., None] == torch.arange(KINDS, device=hidden.device)).float()
            inputs[self.by_tile] = features + self.hidden_in(is_kind @ hidden)
        return self.network(**inputs)


class Critic(nn.Module):
    """A seat's expected reward for the hand, from a summary of all four hands."""

    def __init__(self) -> None:
        super().__init__()
        width = _CRITIC_WIDTH
        self.layers = nn.Sequential(
            nn.Linear(OVERVIEW_SIZE, width), nn.GELU(), nn.Linear(width, width), nn.GELU(), nn.Linear(width, 1)
        )

    def forward(self, overviews: Tensor) -> Tensor:
        return self.layers(overviews)[:, 0]

    def fit(self, overviews: Tensor, targets: Tensor) -> None:
        """One pass, apart from the policy's optimiser: it must learn far faster than the policy may."""
        batches = torch.randperm(len(targets), device=targets.device).split(_CRITIC_BATCH)
        optimizer = torch.optim.Adam(self.parameters(), fused=True)
        for number, rows in enumerate(batches):
            optimizer.param_groups[0]["lr"] = _CRITIC_RATE * min((number + 1) / 8, 1 - number / len(batches))
            functional.mse_loss(self(overviews[rows]), targets[rows]).backward()
            optimizer.step()
            optimizer.zero_grad()
