"""Whether a model's probabilities can be taken at their word: those of its moves, and its deal-in risks."""

from typing import Any

import numpy as np

from sakiyomi.mahjong.features.safety import Ground, grounds
from sakiyomi.mahjong.records.decisions import Decisions
from sakiyomi.mahjong.rules.actions import Move
from sakiyomi.mahjong.rules.tiles import EAST, KIND_OF
from sakiyomi.structs import Array

_EDGES = {
    "moves": np.linspace(0, 1, 16)[1:-1],
    "risk": np.array([0.005, 0.01, 0.02, 0.035, 0.05, 0.07, 0.09, 0.12, 0.15, 0.2, 0.3]),  # most risks are small
    "tenpai": np.linspace(0, 1, 11)[1:-1],
}
_TILE_CLASSES = np.array([min(kind % 9, 8 - kind % 9) if kind < EAST else 5 for kind in KIND_OF])
_TABLE_CELLS = 6 * len(Ground)


def _binned(name: str, chances: Array, happened: Array) -> Array:
    """For each bin: the count, the sum of the chances, how many came true, and the summed log loss."""
    bins, chances = np.digitize(chances, _EDGES[name]), chances.astype(np.float64)
    loss = -np.log(np.maximum(np.where(happened, chances, 1 - chances), 1e-7))
    return np.stack([np.bincount(bins, sums, len(_EDGES[name]) + 1) for sums in (None, chances, happened, loss)])


def tally_calibration(decisions: Decisions, actions: Array, found: dict[str, Array]) -> dict[str, Array]:
    """One game's sums, from decisions with hindsight and the model's predictions."""
    rows = (actions != Move.WIN) & ((found["policy"] > 0).sum(1) > 1)
    policy = found["policy"][rows]
    sums = {"moves": _binned("moves", policy.max(1), policy.argmax(1) == actions[rows])}
    if "risk" not in found or decisions.hindsight["is_unknown"].any():
        return sums
    seats = (decisions.hands["seat"][:, None] + np.arange(1, 4)) % 4
    in_riichi = np.take_along_axis(decisions.tables["players"]["declared"], seats, 1)
    sums["tenpai"] = _binned("tenpai", found["tenpai"][~in_riichi], decisions.hindsight["waits"][~in_riichi] != 0)
    rows, opponents = np.nonzero(in_riichi & (actions <= Move.TSUMOGIRI)[:, None])
    tiles = np.where(actions == Move.TSUMOGIRI, decisions.hands["drawn"], actions)[rows]
    at = rows, opponents, np.array(KIND_OF)[tiles]
    dealt_in = decisions.hindsight["cost"][at] > 0
    cells = _TILE_CLASSES[tiles] * len(Ground) + grounds(decisions.tables, decisions.hands)[at]
    table = np.stack([np.bincount(cells, weights, _TABLE_CELLS) for weights in (None, dealt_in)])
    return sums | {"risk": _binned("risk", found["risk"][at], dealt_in), "table": table}


def _table_loss(counts: Array, hits: Array) -> float:
    """The log loss of each cell's own rate. Fitted to the very games that it is scored on, which flatters it."""
    outcomes = np.stack([hits, counts - hits])
    return float(-(outcomes * np.log(np.maximum(outcomes, 1) / np.maximum(counts, 1))).sum() / counts.sum())


class Calibration:
    def __init__(self) -> None:
        self._sums: dict[str, Array] = {}

    def add(self, game: dict[str, Array]) -> None:
        self._sums = self._sums | {name: self._sums.get(name, 0) + sums for name, sums in game.items()}

    def report(self) -> dict[str, dict[str, Any]]:
        """For each kind of probability that occurred: the expected calibration `error`, and the `bins` behind it."""
        report = {}
        for name in _EDGES:
            if name in self._sums and (total := self._sums[name][0].sum()):
                counts, chances, hits, loss = self._sums[name][:, self._sums[name][0] > 0]
                bins = zip(counts.tolist(), (chances / counts).tolist(), (hits / counts).tolist(), strict=True)
                report[name] = {
                    "n": int(total),
                    "error": float(np.abs(chances - hits).sum() / total),
                    "loss": float(loss.sum() / total),
                    "bins": [{"n": int(n), "predicted": said, "observed": seen} for n, said, seen in bins],
                }
        if "risk" in report:
            report["risk"]["table_loss"] = _table_loss(*self._sums["table"])
        return report
