"""The design that v3 replaced: all features in one vector, mixed by fully connected layers."""

import torch
from torch import Tensor, nn

from sakiyomi.learning.layers import Dense
from sakiyomi.mahjong.features.tokens import ROUND_SIZE, TILE_SIZE
from sakiyomi.mahjong.networks.policy import Heads, Network, log_policy
from sakiyomi.mahjong.networks.shapes import FlatShape
from sakiyomi.mahjong.rules.tiles import KINDS, TILES

_TILE_FIELD = 2  # of an event token


class Flat(Network):
    def __init__(self, shape: FlatShape) -> None:
        super().__init__()
        self.vector_in = nn.Linear(ROUND_SIZE + TILES * (TILE_SIZE + 1), shape.width)
        self.layers = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(shape.width), Dense(shape.width, shape.width), nn.Dropout(shape.dropout))
            for _ in range(shape.layers)
        )
        self.heads = nn.Sequential(nn.LayerNorm(shape.width), nn.Linear(shape.width, TILES + KINDS + 11))

    def forward(
        self, round: Tensor, tiles: Tensor, sequence: Tensor, length: Tensor, legal: Tensor, drawn: Tensor
    ) -> Heads:
        latest = sequence[:, :, _TILE_FIELD].long().gather(1, length[:, None] - 1)  # drawn, or on offer
        is_latest = latest == torch.arange(TILES, device=legal.device)
        x = self.vector_in(torch.cat([round, tiles.flatten(1).float(), is_latest.float()], 1))
        for layer in self.layers:
            x = x + layer(x)
        discard, kan, riichi, abort, call = self.heads(x).split([TILES, KINDS, 1, 1, 9], 1)
        policy = log_policy(
            discard=discard, riichi=riichi, call=call, kan=kan, nine_terminals=abort, legal=legal, drawn=drawn
        )
        return {"policy": policy}
