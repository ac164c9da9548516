"""v3: a Transformer over a round token, 37 tile tokens and the hand's events."""

from itertools import accumulate

import torch
from torch import Tensor, nn

from sakiyomi.learning.layers import Encoder
from sakiyomi.mahjong.features.hints import HINT_SIZE
from sakiyomi.mahjong.features.tokens import EVENT_VOCABULARY, ROUND_SIZE, TILE_SIZE
from sakiyomi.mahjong.networks.policy import Heads, Network, log_policy
from sakiyomi.mahjong.networks.shapes import V3Shape
from sakiyomi.mahjong.rules.tiles import KINDS, TILES


class V3(Network):
    field_starts: Tensor

    def __init__(self, shape: V3Shape) -> None:
        super().__init__()
        width = shape.width
        self.round_in, self.tile_in = (
            nn.Linear(ROUND_SIZE, width),
            nn.Linear(TILE_SIZE + HINT_SIZE * (shape.features == "v3+hints"), width),
        )
        self.tile_identity = nn.Parameter(0.2 * torch.randn(TILES, width))
        self.event_fields = nn.Parameter(0.1 * torch.randn(sum(EVENT_VOCABULARY), width))  # six tables in one
        self.register_buffer("field_starts", torch.tensor([0, *accumulate(EVENT_VOCABULARY)][:-1]), persistent=False)
        self.token_types = nn.Parameter(0.1 * torch.randn(3, width))
        self.encoder = Encoder(width, shape.layers, shape.heads, shape.hidden, shape.dropout)
        self.tile_head = nn.Linear(width, 2)  # discard; kan
        self.round_head = nn.Linear(width, 11)  # riichi; nine terminals; six chi, two pon and the open kan

    def forward(
        self,
        round: Tensor,
        tiles: Tensor,
        sequence: Tensor,
        length: Tensor,
        legal: Tensor,
        drawn: Tensor,
        hints: Tensor | None = None,
    ) -> Heads:
        round_token = self.round_in(round)[:, None] + self.token_types[0]  # [B, 1, width]
        tiles = tiles.float() if hints is None else torch.cat([tiles.float(), hints], 2)
        tile_tokens = self.tile_in(tiles) + self.tile_identity + self.token_types[1]  # [B, 37, width]
        fields = nn.functional.embedding(sequence.long() + self.field_starts, self.event_fields)  # [B, L, 6, width]
        tokens = torch.cat([round_token, tile_tokens, fields.sum(2) + self.token_types[2]], 1)
        x = self.encoder(tokens, 1 + TILES + length)
        by_tile, overall = self.tile_head(x[:, 1 : 1 + TILES]), self.round_head(x[:, 0])
        policy = log_policy(
            discard=by_tile[:, :, 0],
            kan=by_tile[:, :KINDS, 1],
            riichi=overall[:, :1],
            nine_terminals=overall[:, 1:2],
            call=overall[:, 2:],
            legal=legal,
            drawn=drawn,
        )
        return {"policy": policy}
