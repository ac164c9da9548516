"""Suphx's five residual networks: discard, riichi, chi, pon and kan."""

import torch
from torch import Tensor, nn

from sakiyomi.mahjong.features.planes import PLANE_COUNTS
from sakiyomi.mahjong.networks.policy import Heads, Network, log_policy
from sakiyomi.mahjong.networks.shapes import SuphxShape
from sakiyomi.mahjong.networks.towers import by_column, overall, where_needed, with_red_fives
from sakiyomi.mahjong.rules.actions import Move
from sakiyomi.mahjong.rules.tiles import KINDS

_RIICHI, _CHI, _PON, _OPEN_KAN, _WIN, _KAN = (
    int(Move[name]) for name in ("RIICHI", "CHI", "PON", "OPEN_KAN", "WIN", "KAN")
)
_SHAPES = 10  # the nine calls of the action table, and a kan from the hand
_CALL_PLANES = 2 + _SHAPES


def _call_planes(kinds: Tensor, shapes: Tensor) -> Tensor:
    """A call's tile, the kinds of its meld, and its shape as constant planes: [N, 34, planes]."""
    distance = torch.arange(KINDS, device=kinds.device) - kinds[:, None]
    place_in_run = distance + shapes[:, None] // 2
    in_meld = (distance == 0) | ((shapes[:, None] < _PON - _CHI) & (place_in_run >= 0) & (place_in_run <= 2))
    is_shape = (shapes[:, None] == torch.arange(_SHAPES, device=kinds.device))[:, None].expand(-1, KINDS, -1)
    return torch.cat([(distance == 0)[:, :, None], in_meld[:, :, None], is_shape], 2).to(torch.int8)


def _weigh_calls(model: nn.Module, planes: Tensor, legal: Tensor, kinds: Tensor, shapes: Tensor) -> Tensor:
    """Ask the model about each legal call in turn. All but the planes are [B, calls]."""
    rows, calls = legal.nonzero(as_tuple=True)
    verdicts = model(torch.cat([planes[rows], _call_planes(kinds[rows, calls], shapes[rows, calls])], 2)).float()
    return torch.zeros_like(legal, dtype=torch.float32).index_put((rows, calls), verdicts[:, 1] - verdicts[:, 0])


class Suphx(Network):
    def __init__(self, shape: SuphxShape) -> None:
        super().__init__()
        planes, size = PLANE_COUNTS[shape.features], (shape.width, shape.layers)
        self.discard, self.riichi = by_column(planes, *size, 1), overall(planes, *size, 2)
        self.chi, self.pon, self.kan = (overall(planes + _CALL_PLANES, *size, 2) for _ in range(3))
        self.nine_terminals = nn.Parameter(torch.ones(1))  # Suphx has no model for it

    def forward(self, planes: Tensor, offered: Tensor, legal: Tensor, drawn: Tensor) -> Heads:
        # Each candidate: the nine calls on the offered tile, then a kan of each kind.
        rows, numbers = planes.shape[0], torch.arange(_WIN - _CHI + KINDS, device=legal.device)
        candidates = torch.cat([legal[:, _CHI:_WIN], legal[:, _KAN:]], 1)
        kinds = torch.where(numbers < _WIN - _CHI, offered[:, None], numbers - (_WIN - _CHI))
        shapes = numbers.clamp(max=_SHAPES - 1).expand(rows, -1)
        parts = slice(_PON - _CHI), slice(_PON - _CHI, _OPEN_KAN - _CHI), slice(_OPEN_KAN - _CHI, None)
        chi, pon, kan = (
            _weigh_calls(model, planes, candidates[:, part], kinds[:, part], shapes[:, part])
            for model, part in zip((self.chi, self.pon, self.kan), parts, strict=True)
        )
        discard = where_needed(self.discard, planes, offered >= KINDS)[:, :, 0]
        riichi = where_needed(self.riichi, planes, legal[:, _RIICHI])
        policy = log_policy(
            discard=with_red_fives(discard, legal, drawn),
            riichi=riichi[:, 1:] - riichi[:, :1],
            call=torch.cat([chi, pon, kan[:, :1]], 1),
            kan=kan[:, 1:],
            nine_terminals=self.nine_terminals.expand(rows, 1),
            legal=legal,
            drawn=drawn,
        )
        return {"policy": policy}
