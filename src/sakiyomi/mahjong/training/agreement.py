"""How often a policy agrees with logged decisions, by kind of decision."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sakiyomi.mahjong.agents.flow import choose
from sakiyomi.mahjong.records.decisions import Decisions
from sakiyomi.mahjong.rules.actions import ACTIONS, Move
from sakiyomi.structs import Array

_GROUPS = {
    "riichi": [Move.RIICHI],
    "chi": [*range(Move.CHI, Move.PON)],
    "pon": [*range(Move.PON, Move.OPEN_KAN)],
    "kan": [Move.OPEN_KAN, *range(Move.KAN, ACTIONS)],
    "nine_terminals": [Move.NINE_TERMINALS],
}
_FIGURES = {"discard": ("top1", "top3", "loss")} | dict.fromkeys(_GROUPS, ("accuracy", "exact", "always_pass"))


def tally(decisions: Decisions, legal: Array, actions: Array, policy: Array) -> Array:
    """One game's sums: a row for each kind of decision, with the count and then its figures."""
    in_riichi = decisions.tables["players"]["riichi"][np.arange(len(decisions)), decisions.hands["seat"]]
    rows = (actions <= Move.TSUMOGIRI) & ~in_riichi
    discards, played = policy[rows, : Move.RIICHI], actions[rows, None]
    chance = np.take_along_axis(discards, played, 1)
    ahead = ((discards > chance) | ((discards == chance) & (np.arange(Move.RIICHI) < played))).sum(1)
    loss = -np.log(np.maximum(chance[:, 0] / np.maximum(discards.sum(1), 1e-30), 1e-30))
    sums = [[rows.sum(), (ahead < 1).sum(), (ahead < 3).sum(), loss.sum()]]
    chosen = choose(policy)
    for group in _GROUPS.values():
        rows = legal[:, group].any(1) & (actions != Move.WIN)
        took, would = np.isin(actions[rows], group), np.isin(chosen[rows], group)
        sums.append(
            [
                rows.sum(),
                (took == would).sum(),
                np.where(took, actions[rows] == chosen[rows], ~would).sum(),
                (~took).sum(),
            ]
        )
    return np.array(sums, np.float64)


@dataclass
class Agreement:
    """Adds up games' tallies. Intervals treat games, not decisions, as independent."""

    games: int = 0
    sums: Array = field(default_factory=lambda: np.zeros((len(_FIGURES), 4)))
    products: Array = field(default_factory=lambda: np.zeros((len(_FIGURES), 2, 2)))  # of the count and first figure

    def add(self, game: Array) -> None:
        self.games += 1
        self.sums += game
        self.products += game[:, :2, None] * game[:, None, :2]

    def report(self) -> dict[str, dict[str, Any]]:
        """For each kind: `n`, its figures (None if n is 0), and the first figure's 95% `interval`."""
        report = {}
        for (kind, names), (count, *totals), products in zip(
            _FIGURES.items(), self.sums.tolist(), self.products, strict=True
        ):
            figures = {name: total / count if count else None for name, total in zip(names, totals, strict=True)}
            interval = None
            if count and self.games > 1:
                rate = totals[0] / count
                residual = np.array([-rate, 1.0])
                margin = (
                    1.96 * float(max(0, residual @ products @ residual) * self.games / (self.games - 1)) ** 0.5 / count
                )
                interval = [max(0.0, rate - margin), min(1.0, rate + margin)]
            report[kind] = {"n": int(count), **figures, "interval": interval}
        return report
