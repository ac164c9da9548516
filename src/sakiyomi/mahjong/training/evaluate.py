"""Measuring a model against logs."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from sakiyomi.intervals import Averages
from sakiyomi.mahjong.agents.flow import as_modelled
from sakiyomi.mahjong.agents.model import shared_model
from sakiyomi.mahjong.records.check import Checked
from sakiyomi.mahjong.records.decisions import decisions_of
from sakiyomi.mahjong.records.record import seats_of
from sakiyomi.mahjong.records.sources import Findings, map_games
from sakiyomi.mahjong.rules.actions import legal_mask
from sakiyomi.mahjong.training.agreement import Agreement, tally
from sakiyomi.mahjong.training.calibration import Calibration, tally_calibration
from sakiyomi.mahjong.training.situations import NAMES, report_situations, tally_situations
from sakiyomi.structs import Array
from sakiyomi.workers import Advance, ignore


def _tally_game(
    path: Path, player: str | None, game: Checked, source: str
) -> tuple[Array, dict[str, Array], Array] | None:
    seats = seats_of([] if player is None else [player], game.record.names)
    if not seats or not len(decisions := decisions_of(game.record, seats, hindsight=True)):
        return None
    actions = as_modelled(decisions.choices["action"].astype(int), decisions.hands["drawn"])
    found = shared_model(path).predict(decisions.tables, decisions.hands)
    agreement = tally(decisions, legal_mask(decisions.hands), actions, found["policy"])
    return (
        agreement,
        tally_calibration(decisions, actions, found),
        tally_situations(decisions, actions, found["policy"]),
    )


def evaluate(
    paths: Iterable[Path],
    model: str | Path = "default",
    player: str | None = None,
    workers: int = 1,
    advance: Advance = ignore,
) -> tuple[dict[str, Any], Findings]:
    """A model's agreement with every seat of these games, or with one player's, and its calibration."""
    shared_model.cache_clear()
    agreement, calibration, findings = Agreement(), Calibration(), Findings()
    by_situation = Averages(len(NAMES))
    tally_game = partial(_tally_game, shared_model(model).path, player)
    for game in map_games(tally_game, paths, findings, workers, advance, chunk=8, local=2):
        if game is not None:
            agreement.add(game[0])
            calibration.add(game[1])
            by_situation.add(*game[2])
    details = {"situations": report_situations(by_situation), "calibration": calibration.report()}
    return {"games": agreement.games, **agreement.report(), **details}, findings
