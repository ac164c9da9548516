"""The default network: a small Transformer over the situation and the seat's choices, about a dozen tokens."""

import torch
from torch import Tensor, nn

from sakiyomi.learning.layers import Encoder, Standardize
from sakiyomi.mahjong.features.choices import CHOICE_SIZE, SITUATION_SIZE
from sakiyomi.mahjong.networks.policy import Network, log_policy
from sakiyomi.mahjong.rules.actions import Move
from sakiyomi.mahjong.rules.tiles import KINDS, TILES

_CHI, _WIN, _PASS = int(Move.CHI), int(Move.WIN), int(Move.PASS)


class Chooser(Network):
    features = "choices"

    def __init__(self, width: int, layers: int, heads: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.situation_scale, self.choice_scale = Standardize(SITUATION_SIZE), Standardize(CHOICE_SIZE)
        self.situation_in = nn.Sequential(nn.Linear(SITUATION_SIZE, hidden), nn.GELU(), nn.Linear(hidden, 2 * width))
        self.choice_in = nn.Linear(CHOICE_SIZE, width)
        self.encoder = Encoder(width, layers, heads, hidden, dropout)
        self.choice_head = nn.Linear(width, 2)  # take this choice; make a kan of its tile
        self.situation_head = nn.Linear(
            width, 3
        )  # riichi; nine terminals; any kan, which a lone red five has no token for

    def calibrate(self, observation: dict[str, Tensor]) -> None:
        self.situation_scale.calibrate(observation["situation"])
        self.choice_scale.calibrate(observation["sequence"][observation["sequence_actions"] != _WIN])

    def forward(
        self,
        situation: Tensor,
        sequence: Tensor,
        sequence_actions: Tensor,
        length: Tensor,
        legal: Tensor,
        drawn: Tensor,
    ) -> Tensor:
        own_token, context = self.situation_in(self.situation_scale(situation))[:, None].chunk(2, 2)  # [B, 1, width]
        choices = self.choice_in(self.choice_scale(sequence)) + context  # [B, L, width]
        x = self.encoder(torch.cat([own_token, choices], 1), 1 + length)
        belongs = sequence_actions[:, None] == torch.arange(_PASS + 1, device=x.device)[:, None]  # [B, actions, L]
        by_action, overall = belongs.to(x.dtype) @ self.choice_head(x[:, 1:]), self.situation_head(x[:, 0])
        return log_policy(
            discard=by_action[:, :TILES, 0],
            call=by_action[:, _CHI:_WIN, 0] - by_action[:, _PASS:, 0],
            kan=by_action[:, :KINDS, 1] + overall[:, 2:],
            riichi=overall[:, :1],
            nine_terminals=overall[:, 1:2],
            legal=legal,
            drawn=drawn,
        )
