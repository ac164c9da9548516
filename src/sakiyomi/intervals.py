"""Averages with 95% intervals, where observations come in groups that are independent only of each other."""

import numpy as np

from sakiyomi.structs import Array

_Z = 1.959964
_SMALL_T = (12.706, 4.303, 3.182, 2.776, 2.571)


def _t_quantile(freedom: int) -> float:
    if freedom <= len(_SMALL_T):
        return _SMALL_T[freedom - 1]
    return _Z + (_Z**3 + _Z) / (4 * freedom) + (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / (96 * freedom**2)


class Averages:
    """Several averages at once, each the sum of its totals over the sum of its counts."""

    def __init__(self, size: int) -> None:
        self.groups = 0
        self._sums = np.zeros((5, size))

    def add(self, totals: Array, counts: Array | float) -> None:
        """Take one group."""
        totals, counts = np.broadcast_arrays(np.asarray(totals, np.float64), counts)
        self.groups += 1
        self._sums += (totals, counts, totals * totals, totals * counts, counts * counts)

    def count(self, index: int) -> int:
        return int(self._sums[1, index])

    def mean(self, index: int) -> float | None:
        total, count = self._sums[:2, index].tolist()
        return total / count if count else None

    def interval(self, index: int, lowest: float = -np.inf, highest: float = np.inf) -> list[float] | None:
        """Student's interval for a ratio, cut to the values that are possible; None with fewer than two groups."""
        total, count, total_squares, products, count_squares = self._sums[:, index].tolist()
        if not count or self.groups < 2:
            return None
        mean = total / count
        scatter = max(0.0, total_squares - 2 * mean * products + mean**2 * count_squares)
        margin = _t_quantile(self.groups - 1) * (scatter * self.groups / (self.groups - 1)) ** 0.5 / count
        return [max(lowest, mean - margin), min(highest, mean + margin)]


def share_interval(successes: float, trials: int) -> list[float]:
    """Wilson's interval, which stays honest where every trial ended alike."""
    centre, share = successes + _Z**2 / 2, successes / trials
    spread = _Z * (trials * share * (1 - share) + _Z**2 / 4) ** 0.5
    return [max(0.0, (centre - spread) / (trials + _Z**2)), min(1.0, (centre + spread) / (trials + _Z**2))]
