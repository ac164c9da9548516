"""Where a model errs: its agreement on discards, by the seat's situation."""

from typing import Any

import numpy as np

from sakiyomi.intervals import Averages
from sakiyomi.kernels import kernel
from sakiyomi.mahjong.records.decisions import Decisions
from sakiyomi.mahjong.rules.actions import Move
from sakiyomi.mahjong.rules.shanten import shanten
from sakiyomi.structs import Array

NAMES = (
    *("turns 1-6", "turns 7-12", "turns 13+", "tenpai", "1-shanten", "2-shanten", "3-shanten+"),
    *("facing a riichi", "open hand", "last hand"),
)


@kernel
def _fill_shanten(tables: Array, hands: Array, found: Array) -> None:
    for row in range(len(hands)):
        found[row] = shanten(hands[row].tiles, tables[row].players[hands[row].seat].meld_count)


def tally_situations(decisions: Decisions, actions: Array, policy: Array) -> Array:
    """One game's agreements and discards, in each situation."""
    tables, steps = decisions.tables, np.zeros(len(decisions), np.int64)
    _fill_shanten(tables, decisions.hands, steps)
    own = tables["players"][np.arange(len(decisions)), decisions.hands["seat"]]
    applies = np.vstack(
        [
            np.minimum(own["discard_count"] // 6, 2) == np.arange(3)[:, None],
            steps.clip(0, 3) == np.arange(4)[:, None],
            tables["players"]["riichi"].any(1),
            own["is_open"],
            tables["round"] >= tables["options"]["rounds"] - 1,
        ]
    )
    applies &= (actions <= Move.TSUMOGIRI) & ~own["riichi"]
    return np.stack([(applies & (policy[:, : Move.RIICHI].argmax(1) == actions)).sum(1), applies.sum(1)])


def report_situations(averages: Averages) -> dict[str, dict[str, Any]]:
    return {
        name: {"n": averages.count(index), "top1": averages.mean(index), "interval": averages.interval(index, 0, 1)}
        for index, name in enumerate(NAMES)
    }
