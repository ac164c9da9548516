"""Packing logs into a store."""

from collections.abc import Iterable
from pathlib import Path

from sakiyomi.mahjong.records.selection import Selection
from sakiyomi.mahjong.records.sources import Findings, map_games
from sakiyomi.mahjong.records.store import Store, to_row
from sakiyomi.workers import Advance, Workers, ignore, in_chunks

_GAMES_PER_COMMIT = 1000


def pack(
    paths: Iterable[Path],
    folder: Path,
    workers: Workers = 1,
    advance: Advance = ignore,
    selection: Selection = Selection(),
) -> tuple[Findings, int]:
    """Add each valid game that the store in `folder` lacks. Returns the findings, and how many were added."""
    findings, added = Findings(), 0
    for rows in in_chunks(map_games(to_row, paths, findings, workers, advance, selection=selection), _GAMES_PER_COMMIT):
        with Store(folder, writing=True) as store:
            added += store.add(rows)
    return findings, added
