"""Converting logs to mjai or tenhou.net/6 files, or one game to a page that shows it."""

import gzip
import re
from collections.abc import Iterable
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Literal

from sakiyomi.errors import UsageError
from sakiyomi.files import replacing
from sakiyomi.mahjong.records.check import Checked, check
from sakiyomi.mahjong.records.mjai_writer import write_mjai
from sakiyomi.mahjong.records.scenes import viewer_data
from sakiyomi.mahjong.records.sources import Findings, is_link, load_game, map_games
from sakiyomi.mahjong.records.tenhou6_writer import write_tenhou6
from sakiyomi.pages.page import render_page
from sakiyomi.workers import Advance, ignore

_SUFFIXES = (".mjson", ".mjai", ".jsonl", ".json")
Format = Literal["mjai", "tenhou6"]
_WRITERS, _OWN_SUFFIXES = {"mjai": write_mjai, "tenhou6": write_tenhou6}, {"mjai": ".mjson", "tenhou6": ".json"}
_PACKED = re.compile(r"(\.(gz|bz2|zst|xz))?(#\d+)?$", re.IGNORECASE)
_PAGE_SUFFIXES = (".html", ".htm")


def _is_log_file(target: Path) -> bool:
    return target.name.lower().removesuffix(".gz").endswith(_SUFFIXES) and not target.is_dir()


def _as_text(form: Format, game: Checked, source: str) -> tuple[str, bytes]:
    return source, _WRITERS[form](game.record)


def _write(path: Path, games: Iterable[bytes]) -> None:
    with replacing(path) as scratch, (gzip.open if path.suffix.lower() == ".gz" else open)(scratch, "wb") as stream:
        stream.writelines(games)


def _mirrored(game: str, source: Path, target: Path, suffix: str) -> Path:
    """Where a game goes in a folder that mirrors a folder or an archive. Later games of a file keep their `#number`."""
    path = Path(game)
    ending = _PACKED.search(path.name)
    assert ending is not None
    folder = target / path.parent.relative_to(source) if path.parent.is_relative_to(source) else target
    stem = Path(path.name[: ending.start()]).stem.removesuffix(".mjai")
    return folder / f"{stem}{(ending[3] or '').replace('#', '-')}{suffix}"


def _check_replacing(source: Path, target: Path, force: bool) -> None:
    if target.exists() and (not force or (source.exists() and target.samefile(source))):
        raise UsageError(f"{target} is the source" if force else f"{target} exists; add --force to replace it")


def _convert_one(source: str | Path, target: Path, force: bool, form: Format, number: int | None) -> Findings:
    as_page = target.suffix.lower() in _PAGE_SUFFIXES
    if not (as_page or _is_log_file(target)):
        raise UsageError(f"{target}: name a file ending in .html, {', '.join(_SUFFIXES)}")
    if not is_link(source) and Path(source).is_dir() and number is None:
        raise UsageError(f"{source} is a folder, and a page shows one game; choose it with --game N")
    _check_replacing(Path() if is_link(source) else Path(source), target, force)
    record = load_game(source, number)
    _write(target, [render_page(viewer_data(record)) if as_page else _WRITERS[form](record)])
    return Findings(
        1, check(record).decisions, notes=[{"source": str(source)[:200], "note": record.note}] if record.note else []
    )


def convert_games(
    source: str | Path,
    target: Path,
    force: bool = False,
    workers: int = 1,
    advance: Advance = ignore,
    form: Format | None = None,
    number: int | None = None,
) -> tuple[Findings, int]:
    """Write the valid games into one file, or one file each in a folder. Returns the findings and the games written."""
    form = form or ("tenhou6" if re.search(r"\.tenhou6?\.json", target.name.lower()) else "mjai")
    if is_link(source) or number or target.suffix.lower() in _PAGE_SUFFIXES:
        return _convert_one(source, target, force, form, number), 1
    source, findings, written = Path(source), Findings(), 0
    games = map_games(partial(_as_text, form), [source], findings, workers, advance)
    if _is_log_file(target):
        _check_replacing(source, target, force)
        if first := next(games, None):
            _write(target, (text for _, text in chain([first], games)))
        return findings, findings.games
    if target.suffix and not (target.is_dir() or source.is_dir()):
        raise UsageError(f"{target}: name a folder, or a file ending in .html, {', '.join(_SUFFIXES)}")
    if source.is_dir() and target.resolve().is_relative_to(source.resolve()):
        raise UsageError(f"{target} is inside {source}; choose a folder elsewhere")
    taken = set()
    for name, text in games:
        path = _mirrored(name, source, target, _OWN_SUFFIXES[form])
        if path in taken or (path.exists() and not force):
            remedy = "another log of that name went there" if path in taken else "add --force to replace it"
            findings.failed.append({"source": name, "error": f"{path} exists; {remedy}"})
        else:
            _write(path, [text])
            taken.add(path)
            written += 1
    return findings, written
