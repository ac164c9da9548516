"""Measuring a model against logs."""

from collections.abc import Iterable
from functools import lru_cache, partial
from pathlib import Path

from sakiyomi.mahjong.agents.model import Model
from sakiyomi.mahjong.records.check import Checked
from sakiyomi.mahjong.records.decisions import decisions_of
from sakiyomi.mahjong.records.sources import Findings, map_games
from sakiyomi.mahjong.training.agreement import Agreement, tally
from sakiyomi.mahjong.training.batches import labelled
from sakiyomi.structs import Array
from sakiyomi.workers import Advance, ignore

_load_model = lru_cache(maxsize=1)(Model)  # once in each worker


def _tally_game(path: Path, player: str | None, game: Checked, source: str) -> Array | None:
    seats = sum(1 << seat for seat, name in enumerate(game.record.names) if player in (None, name))
    if not seats:
        return None
    model, decisions = _load_model(path), decisions_of(game.record, seats)
    observation, actions = labelled(model.features, decisions)
    return tally(decisions, observation["legal"], actions, model.network_policy(observation))


def evaluate(
    paths: Iterable[Path],
    model: str | Path = "default",
    player: str | None = None,
    workers: int = 1,
    advance: Advance = ignore,
) -> tuple[Agreement, Findings]:
    """A model's agreement with every seat of these games, or with one player's."""
    _load_model.cache_clear()
    agreement, findings = Agreement(), Findings()
    tally_game = partial(_tally_game, _load_model(model).path, player)
    for game in map_games(tally_game, paths, findings, workers, advance, chunk=8, local=2):
        if game is not None:
            agreement.add(game)
    return agreement, findings
