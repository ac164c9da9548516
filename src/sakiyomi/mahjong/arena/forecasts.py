"""How well a placement predictor foretells the final points, beside guesses from the current place."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sakiyomi.intervals import Averages
from sakiyomi.mahjong.agents.placement import Predictor
from sakiyomi.mahjong.arena.statistics import PLACEMENT_POINTS
from sakiyomi.mahjong.records.check import Checked
from sakiyomi.mahjong.records.sources import Findings, map_games
from sakiyomi.mahjong.rules.settings import ROUNDS
from sakiyomi.mahjong.rules.settlement import places
from sakiyomi.workers import Advance, ignore

_MOST_HANDS_LEFT = max(ROUNDS.values())


def score_predictor(
    paths: Iterable[Path],
    name: str | Path = "default",
    points: Sequence[float] = PLACEMENT_POINTS,
    advance: Advance = ignore,
) -> tuple[dict[str, Any], Findings]:
    """Mean squared errors in points, over each seat before each hand but the first.

    `table` guesses the mean for the seat's place and the hands left. Being fitted to these very games flatters it.
    """
    predictor, findings, worth = Predictor(name), Findings(), np.array(points)

    def forecast(game: Checked, source: str) -> tuple[Any, ...]:
        record, starts = game.record, game.record.hands["start"][1:]
        place, left = places(starts["scores"]), np.maximum(0, ROUNDS[record.rules.length] - starts["round"])
        final = np.broadcast_to(worth[record.final_places], place.shape)
        return final, predictor.chances(record)[1:-1] @ worth, place, left[:, None] * 4 + place

    games = list(map_games(forecast, paths, findings, advance=advance))
    totals, counts = np.zeros((2, 4 * (_MOST_HANDS_LEFT + 1)))
    for final, _, _, cells in games:
        np.add.at(totals, cells, final)
        np.add.at(counts, cells, 1)
    errors = Averages(4)
    for final, predicted, place, cells in games:
        own, current, table = (
            ((guess - final) ** 2).sum() for guess in (predicted, worth[place], totals[cells] / counts[cells])
        )
        errors.add(np.array([own, current, table, table - own]), final.size)
    names = ("predictor", "current_place", "table", "gain_over_table")
    report = {
        name: {"error": errors.mean(index), "interval": errors.interval(index)} for index, name in enumerate(names)
    }
    return {"n": errors.count(0), **report}, findings
