"""v3: a Transformer over a round token, 37 tile tokens and the hand's events."""

from itertools import accumulate

import torch
from torch import Tensor, nn

from sakiyomi.learning.layers import Encoder
from sakiyomi.mahjong.features.tokens import EVENT_VOCABULARY, ROUND_SIZE, TILE_SIZE
from sakiyomi.mahjong.networks.policy import Network, log_policy
from sakiyomi.mahjong.rules.tiles import KINDS, TILES


class V3(Network):
    features = "v3"
    field_starts: Tensor

    def __init__(self, width: int, layers: int, heads: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.round_in, self.tile_in = nn.Linear(ROUND_SIZE, width), nn.Linear(TILE_SIZE, width)
        self.tile_identity = nn.Parameter(0.2 * torch.randn(TILES, width))
        self.event_fields = nn.Parameter(0.1 * torch.randn(sum(EVENT_VOCABULARY), width))  # six tables in one
        self.register_buffer("field_starts", torch.tensor([0, *accumulate(EVENT_VOCABULARY)][:-1]), persistent=False)
        self.token_types = nn.Parameter(0.1 * torch.randn(3, width))
        self.encoder = Encoder(width, layers, heads, hidden, dropout)
        self.tile_head = nn.Linear(width, 2)  # discard; kan
        self.round_head = nn.Linear(width, 11)  # riichi; nine terminals; six chi, two pon and the open kan

    def forward(
        self, round: Tensor, tiles: Tensor, sequence: Tensor, length: Tensor, legal: Tensor, drawn: Tensor
    ) -> Tensor:
        round_token = self.round_in(round)[:, None] + self.token_types[0]  # [B, 1, width]
        tile_tokens = self.tile_in(tiles.float()) + self.tile_identity + self.token_types[1]  # [B, 37, width]
        fields = nn.functional.embedding(sequence.long() + self.field_starts, self.event_fields)  # [B, L, 6, width]
        x = self.encoder(
            torch.cat([round_token, tile_tokens, fields.sum(2) + self.token_types[2]], 1), 1 + TILES + length
        )
        by_tile, overall = self.tile_head(x[:, 1 : 1 + TILES]), self.round_head(x[:, 0])
        return log_policy(
            discard=by_tile[:, :, 0],
            kan=by_tile[:, :KINDS, 1],
            riichi=overall[:, :1],
            nine_terminals=overall[:, 1:2],
            call=overall[:, 2:],
            legal=legal,
            drawn=drawn,
        )
