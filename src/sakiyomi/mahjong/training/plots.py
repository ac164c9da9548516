"""The pictures of `compare` and `eval`."""

from pathlib import Path
from typing import Any

import numpy as np

from sakiyomi.learning.figures import picture

_FEWEST_IN_A_BIN = 30
_TITLES = {"moves": "The likeliest move", "risk": "Dealing into a riichi", "tenpai": "Tenpai without riichi"}


def comparison(results: list[dict[str, Any]], path: Path) -> None:
    names, discards = [row["design"] for row in results], [row["discard"] for row in results]
    top1 = 100 * np.array([figures["top1"] for figures in discards])
    intervals = 100 * np.array([figures["interval"] or [figures["top1"]] * 2 for figures in discards])
    with picture(path, 1, 3, (9, 2.8), sharey=True) as (accuracy, loss, time):
        accuracy.errorbar(top1, names, xerr=np.abs(intervals.T - top1), fmt="o", markersize=4, capsize=3)
        accuracy.set_title("Discard top-1, % (95% interval)")
        accuracy.invert_yaxis()
        loss.plot([figures["loss"] for figures in discards], names, "o", markersize=4)
        loss.set_title("Discard loss")
        time.barh(names, [row["decision_ms"] for row in results], height=0.5)
        time.set_title("One decision, ms")
        for axes in (accuracy, loss):
            axes.grid(alpha=0.3)


def reliability(calibration: dict[str, dict[str, Any]], path: Path) -> None:
    with picture(path, 1, len(calibration), (3.1 * len(calibration), 3.2)) as panels:
        for axes, (name, figures) in zip(panels, calibration.items(), strict=True):
            bins = [one for one in figures["bins"] if one["n"] >= _FEWEST_IN_A_BIN]
            counts, predicted, observed = (
                np.array([one[key] for one in bins]) for key in ("n", "predicted", "observed")
            )
            top = predicted.max(initial=0.1)
            axes.plot([0, top], [0, top], color="0.7", linewidth=1)
            axes.errorbar(
                predicted, observed, 1.96 * np.sqrt(observed * (1 - observed) / counts), fmt="o", markersize=3
            )
            axes.set(title=f"{_TITLES[name]}\ncalibration error {figures['error']:.4f}", xlabel="Predicted")
        panels[0].set_ylabel("Observed")
