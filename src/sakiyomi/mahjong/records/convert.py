"""Converting logs to mjai files, or one game to a page that shows it."""

import gzip
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from sakiyomi.errors import UsageError
from sakiyomi.files import replacing
from sakiyomi.mahjong.records.check import Checked, check
from sakiyomi.mahjong.records.mjai_writer import write_mjai
from sakiyomi.mahjong.records.scenes import viewer_data
from sakiyomi.mahjong.records.sources import Findings, is_link, load_game, map_games
from sakiyomi.pages.page import render_page
from sakiyomi.workers import Advance, ignore

_SUFFIXES = (".mjson", ".mjai", ".jsonl", ".json")
_PAGE_SUFFIXES = (".html", ".htm")


def _is_mjai_file(target: Path) -> bool:
    return target.name.lower().removesuffix(".gz").endswith(_SUFFIXES) and not target.is_dir()


def _as_mjai(game: Checked, source: str) -> tuple[str, bytes]:
    return source, write_mjai(game.record)


def _write(path: Path, games: Iterable[bytes]) -> None:
    with replacing(path) as scratch, (gzip.open if path.suffix.lower() == ".gz" else open)(scratch, "wb") as stream:
        stream.writelines(games)


def _mirrored(game: str, source: Path, target: Path) -> Path:
    """Where a game goes in a folder that mirrors the source. Later games of a file or store keep their `#number`."""
    path = Path(game)
    name, _, number = path.name.rpartition("#") if not path.exists() else (path.name, "", "")
    folder = target / path.parent.relative_to(source) if source.is_dir() else target
    return folder / f"{Path(name.removesuffix('.gz')).stem}{f'-{number}' if number else ''}.mjson"


def _check_replacing(source: Path, target: Path, force: bool) -> None:
    if target.exists() and (not force or (source.exists() and target.samefile(source))):
        raise UsageError(f"{target} is the source" if force else f"{target} exists; add --force to replace it")


def _convert_one(source: str | Path, target: Path, force: bool) -> Findings:
    as_page = target.suffix.lower() in _PAGE_SUFFIXES
    if not (as_page or _is_mjai_file(target)):
        raise UsageError(f"{target}: name a file ending in .html, {', '.join(_SUFFIXES)}")
    if Path(source).is_dir():
        raise UsageError(f"{source} is a folder, and a page shows one game")
    _check_replacing(Path(source), target, force)
    game = check(load_game(source))
    _write(target, [render_page(viewer_data(game.record)) if as_page else write_mjai(game.record)])
    return Findings(1, game.decisions)


def convert_games(
    source: str | Path,
    target: Path,
    force: bool = False,
    workers: int = 1,
    advance: Advance = ignore,
) -> tuple[Findings, int]:
    """Write the valid games into one file, or one file each in a folder. Returns the findings and the games written."""
    if is_link(source) or target.suffix.lower() in _PAGE_SUFFIXES:
        return _convert_one(source, target, force), 1
    source, findings, written = Path(source), Findings(), 0
    games = map_games(_as_mjai, [source], findings, workers, advance)
    if _is_mjai_file(target):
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
        path = _mirrored(name, source, target)
        if path in taken or (path.exists() and not force):
            remedy = "another log of that name went there" if path in taken else "add --force to replace it"
            findings.failed.append({"source": name, "error": f"{path} exists; {remedy}"})
        else:
            _write(path, [text])
            taken.add(path)
            written += 1
    return findings, written
