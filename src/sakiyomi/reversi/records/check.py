"""Replaying files of games."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sakiyomi.errors import IllegalError, MalformedError, SakiyomiError
from sakiyomi.reversi.records.record import ILLEGAL, UNFINISHED, final_margins
from sakiyomi.reversi.records.sources import game_files, read_games


def check_files(paths: Sequence[Path]) -> dict[str, Any]:
    """`other_results` counts the finished games whose recorded result is not that of their moves."""
    games, unfinished, other_results, failed = 0, 0, 0, []
    for path in game_files(paths):
        try:
            records = read_games(path)
        except SakiyomiError as error:
            failed.append(str(error))
            continue
        for record, margin in zip(records, final_margins(records).tolist(), strict=True):
            try:
                if margin == ILLEGAL or record.colours:
                    record.replay()
            except IllegalError as error:
                failed.append(str(error))
                continue
            games, unfinished = games + 1, unfinished + (margin == UNFINISHED)
            other_results += margin != UNFINISHED and record.margin not in (None, margin)
    if not (games or failed):
        raise MalformedError(f"no .wtb, .ggf or .txt files in {', '.join(map(str, paths))}")
    return {"games": games, "unfinished": unfinished, "other_results": other_results, "failed": failed}
