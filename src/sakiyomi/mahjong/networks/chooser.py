"""The default network: a small Transformer over the situation and the seat's choices, about a dozen tokens.

A separate reader goes through each opponent's river, suit by suit, and tells every token how its tile stands.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from sakiyomi.learning.layers import Dense, Encoder, Standardize
from sakiyomi.mahjong.features.choices import CHOICE_SIZE, SITUATION_SIZE
from sakiyomi.mahjong.features.rivers import RIVER_SIZE
from sakiyomi.mahjong.networks.policy import Heads, Network, log_policy
from sakiyomi.mahjong.networks.shapes import ChooserShape
from sakiyomi.mahjong.records.hindsight import Outcome
from sakiyomi.mahjong.rules.actions import Move
from sakiyomi.mahjong.rules.tiles import KINDS, TILES

_CHI, _WIN, _PASS = int(Move.CHI), int(Move.WIN), int(Move.PASS)
_NOTES = 6  # numbers that the reader gives for an opponent and a kind; the first two feed the waits and the cost
_GIST = 16  # and for the opponent as a whole


class RiverReader(nn.Module):
    """The same weights read every suit of every opponent."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.scale, self.suit_in = Standardize(RIVER_SIZE), nn.Linear(RIVER_SIZE, width)
        self.across, self.within = Dense(width, width), Dense(width, width)
        self.notes_out, self.gist_out = nn.Linear(width, 9 * _NOTES), nn.Linear(width, _GIST)

    def forward(self, rivers: Tensor) -> tuple[Tensor, Tensor]:  # [B, 3, 4, _] -> [B, 3, 34, notes], [B, 3, gist]
        suits = functional.gelu(self.suit_in(self.scale(rivers)))
        whole = self.across(suits.mean(2))
        notes = self.notes_out(self.within(suits + whole[:, :, None]))
        return notes.flatten(2).unflatten(2, (36, _NOTES))[:, :, :KINDS], self.gist_out(whole)


class Chooser(Network):
    def __init__(self, shape: ChooserShape) -> None:
        super().__init__()
        width, hidden = shape.width, shape.hidden
        self.situation_scale, self.choice_scale = Standardize(SITUATION_SIZE), Standardize(CHOICE_SIZE)
        self.reader = RiverReader(shape.reader)
        self.situation_in = nn.Sequential(
            nn.Linear(SITUATION_SIZE + 3 * _GIST, hidden), nn.GELU(), nn.Linear(hidden, 2 * width)
        )
        self.choice_in = nn.Linear(CHOICE_SIZE + 3 * _NOTES, width)
        self.encoder = Encoder(width, shape.layers, shape.heads, hidden, shape.dropout)
        self.choice_head = nn.Linear(width, 2)  # take this choice; make a kan of its tile
        self.situation_head = nn.Linear(width, 3)  # riichi; nine terminals; any kan (a lone red five has no token)
        self.risk_head = nn.Linear(width, 3)
        self.table_head = nn.Linear(width, 3 + 3 + len(Outcome) + 1)  # tenpai; cost; outcome; gain

    def calibrate(self, observation: dict[str, Tensor]) -> None:
        self.situation_scale.calibrate(observation["situation"])
        self.choice_scale.calibrate(observation["sequence"][observation["sequence_actions"] != _WIN])
        self.reader.scale.calibrate(observation["rivers"].flatten(0, 2))

    def forward(
        self,
        situation: Tensor,
        rivers: Tensor,
        threat_rank: Tensor,
        sequence: Tensor,
        sequence_actions: Tensor,
        sequence_kinds: Tensor,
        length: Tensor,
        legal: Tensor,
        drawn: Tensor,
    ) -> Heads:
        notes, gist = self.reader(rivers)
        is_kind = (sequence_kinds[:, :, None] == torch.arange(KINDS, device=legal.device)).to(notes.dtype)  # [B, L, 34]
        own_notes = is_kind @ notes.transpose(1, 2).flatten(2)
        overview = torch.cat([self.situation_scale(situation).to(gist.dtype), gist.flatten(1)], 1)
        own_token, context = self.situation_in(overview)[:, None].chunk(2, 2)  # [B, 1, width]
        choices = self.choice_in(torch.cat([self.choice_scale(sequence).to(notes.dtype), own_notes], 2)) + context
        x = self.encoder(torch.cat([own_token, choices], 1), 1 + length)
        own_token, choices = x[:, 0], x[:, 1:]

        belongs = sequence_actions[:, None] == torch.arange(_PASS + 1, device=x.device)[:, None]  # [B, actions, L]
        by_action, overall = belongs.to(x.dtype) @ self.choice_head(choices), self.situation_head(own_token)
        policy = log_policy(
            discard=by_action[:, :TILES, 0],
            call=by_action[:, _CHI:_WIN, 0] - by_action[:, _PASS:, 0],
            kan=by_action[:, :KINDS, 1] + overall[:, 2:],
            riichi=overall[:, :1],
            nine_terminals=overall[:, 1:2],
            legal=legal,
            drawn=drawn,
        )
        tenpai, cost, outcome, gain = self.table_head(own_token).float().split([3, 3, len(Outcome), 1], 1)
        by_kind = (self.risk_head(choices).mT @ is_kind) / is_kind.sum(1, keepdim=True).clamp(min=1)  # [B, 3, 34]
        waits = notes[..., 0].float() - 3  # about 2 kinds of 34
        by_threat = {
            "tenpai": tenpai[:, :, None],
            "waits": waits,
            "risk": waits + functional.logsigmoid(tenpai)[:, :, None] + by_kind,
            "cost": notes[..., 1] + cost[:, :, None] + 1.5,
        }
        to_seats = (threat_rank[:, :, None, None] == torch.arange(3, device=x.device)[:, None]).float()  # [B, 3, 3, 1]
        by_seat = {name: (to_seats * logits[:, None]).sum(2) for name, logits in by_threat.items()}
        return {
            "policy": policy,
            **by_seat,
            "tenpai": by_seat["tenpai"][:, :, 0],
            "outcome": outcome,
            "gain": gain[:, 0],
        }
