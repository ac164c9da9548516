"""One player's reviews across many games."""

import heapq
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sakiyomi.intervals import Averages
from sakiyomi.mahjong.agents.model import shared_model
from sakiyomi.mahjong.records.check import Checked
from sakiyomi.mahjong.records.scenes import hand_scenes
from sakiyomi.mahjong.records.sources import Findings, map_games
from sakiyomi.mahjong.review.game import review_game
from sakiyomi.workers import Advance, ignore

MAX_MISTAKES = 300  # the widest are kept
_Json = dict[str, Any]


@dataclass
class Trend:
    name: str
    games: list[_Json] = field(default_factory=list)  # each one's summary, in the order of the paths
    mistakes: list[_Json] = field(default_factory=list)  # the widest first

    def summary(self) -> _Json:
        averages, categories = Averages(2), Counter[str]()
        for game in self.games:
            averages.add(np.array([game["agreement"], game["rating"]]) * game["count"], game["count"])
            categories.update(game["categories"])
        return {
            "name": self.name,
            "count": averages.count(0),
            "agreement": averages.mean(0),
            "rating": averages.mean(1),
            "rating_interval": averages.interval(1, 0, 100),
            "categories": dict(categories),
            "trend": self.games,
        }

    def to_json(self) -> _Json:
        return self.summary() | {"decisions": [mistake["decision"] for mistake in self.mistakes]}

    def page_data(self) -> _Json:
        """For the viewer, whose scenes are then the mistakes."""
        return {
            "page": "viewer",
            "summary": self.summary(),
            "scenes": [mistake["scene"] for mistake in self.mistakes],
            "decisions": [mistake["decision"] | {"scene": index} for index, mistake in enumerate(self.mistakes)],
        }


def _review(model: Path, player: str, game: Checked, source: str) -> tuple[_Json, list[_Json]] | None:
    record = game.record
    if player not in (record.names[seat] for seat in record.shown_seats):
        return None
    review = review_game(record, record.names.index(player), shared_model(model))
    if not review.decisions:
        return None
    scenes, seen_from = [[*hand_scenes(log)] for log in record.hands], {"seat": review.seat, "names": record.names}
    mistakes = [
        {
            "decision": one.to_json() | {"source": Path(source).name},
            "scene": scenes[one.hand_number][one.event - 1] | seen_from,
        }
        for one in review.disagreements
    ]
    rank = int(record.final_places[review.seat]) + 1 if record.final_scores else None
    return review.summary() | {"source": Path(source).name, "rank": rank}, mistakes


def review_player(
    paths: Iterable[Path], player: str, model: str | Path = "default", workers: int = 1, advance: Advance = ignore
) -> tuple[Trend, Findings]:
    shared_model.cache_clear()
    trend, findings = Trend(player), Findings()
    review = partial(_review, shared_model(model).path, player)
    for summary, mistakes in filter(None, map_games(review, paths, findings, workers, advance, chunk=8, local=2)):
        trend.games.append(summary)
        trend.mistakes = heapq.nlargest(MAX_MISTAKES, trend.mistakes + mistakes, lambda one: one["decision"]["gap"])
    return trend, findings
