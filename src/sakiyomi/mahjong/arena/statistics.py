"""What each seat did in a game, and the averages over many games."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from sakiyomi.intervals import Averages
from sakiyomi.kernels import kernel
from sakiyomi.mahjong.records.check import Checked
from sakiyomi.mahjong.records.record import Record
from sakiyomi.mahjong.records.sources import Findings, map_games
from sakiyomi.mahjong.rules.events import YAKU_COUNT, HandLog, Kind, is_call
from sakiyomi.mahjong.rules.wording import yaku_name
from sakiyomi.mahjong.rules.yaku import Yaku
from sakiyomi.structs import Array, Int64, Rows, Struct, flatten
from sakiyomi.workers import Advance, ignore

PLACEMENT_POINTS = (90.0, 45.0, 0.0, -135.0)  # Tenhou's Houou table at seventh dan


class Tally(Struct):
    """One seat's game. Tallies add up field by field."""

    places: Annotated[list[Int64], 4]
    score: Int64
    hands: Int64
    wins: Int64
    deal_ins: Int64  # a double ron counts once
    riichis: Int64  # declared, accepted or not
    called_hands: Int64  # with a chi, a pon or an open kan
    win_points: Int64
    yaku: Annotated[list[Int64], YAKU_COUNT]  # wins with each; for dora, the number of tiles


@kernel
def _tally_hands(logs: Rows[HandLog], tallies: Rows[Tally]) -> None:
    for hand in range(len(logs)):
        log, callers = logs[hand], 0
        for index in range(log.event_count):
            event = log.events[index]
            tally, number = tallies[event.seat], index - log.event_count + log.result_count
            tally.riichis += int(event.kind == Kind.RIICHI)
            callers |= int(is_call(event.kind)) << event.seat
            if event.kind == Kind.WIN:
                result = log.results[number]
                tally.wins += 1
                tally.win_points += result.points
                tallies[event.source].deal_ins += int(event.source != event.seat and number == 0)
                for yaku in range(YAKU_COUNT):
                    tally.yaku[yaku] += result.yaku[yaku] if yaku >= Yaku.DORA else int(result.yaku[yaku] > 0)
        for seat in range(4):
            tallies[seat].hands += 1
            tallies[seat].called_hands += callers >> seat & 1


def tally_game(record: Record) -> Array:
    """A finished game's Tally for each seat, as rows of integers."""
    tallies = Tally.zeros(4)
    _tally_hands(record.hands, tallies)
    tallies["places"], tallies["score"] = np.eye(4)[record.final_places], record.final_scores
    return flatten(tallies, np.int64)


class Standing:
    """One player's results."""

    def __init__(self, points: Sequence[float] = PLACEMENT_POINTS) -> None:
        self._points, self._averages = np.array(points), Averages(3)
        self._sum = np.zeros(Tally.dtype.itemsize // 8, np.int64)

    @property
    def games(self) -> int:
        return self._averages.count(0)

    def add(self, tallies: Array) -> None:
        """Take the player's seats in one independent trial: a game, or all the games of one seed."""
        total = tallies.sum(0)
        self._sum += total
        self._averages.add(np.array([total[:4] @ (1, 2, 3, 4), total[:4] @ self._points, total[4]]), len(tallies))

    def report(self) -> dict[str, Any]:
        averages, total = self._averages, self._sum.view(Tally.dtype)[0]
        hands, yaku = int(total["hands"]), total["yaku"].tolist()
        return {
            "games": self.games,
            "hands": hands,
            "average_rank": averages.mean(0),
            "interval": averages.interval(0, 1, 4),
            "points": averages.mean(1),
            "points_interval": averages.interval(1, float(self._points.min()), float(self._points.max())),
            "score": averages.mean(2),
            "score_interval": averages.interval(2),
            "ranks": total["places"].tolist(),
            "win_rate": int(total["wins"]) / hands,
            "deal_in_rate": int(total["deal_ins"]) / hands,
            "riichi_rate": int(total["riichis"]) / hands,
            "call_rate": int(total["called_hands"]) / hands,
            "average_win": int(total["win_points"]) / int(total["wins"]) if total["wins"] else None,
            "yaku": {
                yaku_name(one): yaku[one] for one in sorted(range(YAKU_COUNT), key=lambda one: -yaku[one]) if yaku[one]
            },
        }


class Standings:
    """Results by name, and for all seats together."""

    def __init__(self, points: Sequence[float] = PLACEMENT_POINTS) -> None:
        self.everyone = Standing(points)
        self.players: dict[str, Standing] = defaultdict(lambda: Standing(points))

    def add(self, names: Sequence[str], tallies: Array) -> None:
        self.everyone.add(tallies)
        for name in dict.fromkeys(names):
            self.players[name].add(tallies[[seat for seat in range(4) if names[seat] == name]])


def _named_tallies(game: Checked, source: str) -> tuple[Sequence[str], Array]:
    return game.record.names, tally_game(game.record)


def standings_of(
    paths: Iterable[Path], points: Sequence[float] = PLACEMENT_POINTS, workers: int = 1, advance: Advance = ignore
) -> tuple[Standings, Findings]:
    standings, findings = Standings(points), Findings()
    for names, tallies in map_games(_named_tallies, paths, findings, workers, advance):
        standings.add(names, tallies)
    return standings, findings
