"""How often a policy agrees with logged decisions, by kind of decision."""

from typing import Any

import numpy as np

from sakiyomi.intervals import Averages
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


class Agreement:
    """Adds up games' tallies. Intervals treat games, not decisions, as independent."""

    def __init__(self) -> None:
        self.games = 0
        self._kinds = {kind: Averages(len(names)) for kind, names in _FIGURES.items()}

    def add(self, game: Array) -> None:
        self.games += 1
        for averages, sums in zip(self._kinds.values(), game, strict=True):
            averages.add(sums[1:], sums[0])

    def report(self) -> dict[str, dict[str, Any]]:
        """For each kind: `n`, its figures (None if n is 0), and the first figure's 95% `interval`."""
        return {
            kind: {"n": averages.count(0)}
            | {name: averages.mean(index) for index, name in enumerate(_FIGURES[kind])}
            | {"interval": averages.interval(0, 0, 1)}
            for kind, averages in self._kinds.items()
        }
