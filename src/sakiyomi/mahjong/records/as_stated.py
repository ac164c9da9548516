"""Filling in a followed game's results from what its log states, where no referee can."""

import numpy as np

from sakiyomi.mahjong.rules.events import NOBODY, UNSTATED, Kind
from sakiyomi.mahjong.rules.state import RIICHI_STICK
from sakiyomi.mahjong.rules.tiles import HIDDEN
from sakiyomi.structs import Array

_HONBA = 300


def _fill_result(result: Array, before: Array, kind: int, bonus: int) -> None:
    for field in ("hands", "indicators", "ura"):
        result[field] = np.where((result[field] < 0) | (result[field] > HIDDEN), HIDDEN, result[field])
    if result["deltas"][0] == UNSTATED:
        result["deltas"] = 0 if result["scores"][0] == UNSTATED else result["scores"] - before
    result["scores"] = before + result["deltas"]
    if result["tenpai"][0] == UNSTATED:
        result["tenpai"] = (result["deltas"] > 0) & (kind != Kind.WIN)
    if result["points"] == UNSTATED and kind == Kind.WIN:
        result["points"] = max(0, -result["deltas"].clip(max=0).sum() - bonus)
    if not 0 <= result["liable"] < 4:
        result["liable"] = NOBODY
    for field in ("yaku", "han", "fu", "points"):
        result[field] = np.maximum(result[field], 0)


def settle_as_stated(log: Array) -> tuple[Array, int]:
    """Leave nothing unstated in a hand's results, and give the scores and sticks after it."""
    events = log["events"][: log["event_count"]]
    paid = np.bincount(events["seat"][events["kind"] == Kind.RIICHI_ACCEPTED], minlength=4)
    scores, sticks = log["start"]["scores"] - RIICHI_STICK * paid, int(log["start"]["sticks"] + paid.sum())
    for index, kind in enumerate(events["kind"][len(events) - log["result_count"] :].tolist()):
        result = log["results"][index]
        _fill_result(result, scores, kind, _HONBA * int(log["start"]["honba"]) * (index == 0))
        scores, sticks = result["scores"], 0 if kind == Kind.WIN or result["deltas"].sum() > 0 else sticks
    return scores, sticks
