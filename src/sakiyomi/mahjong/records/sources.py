"""Finding games in files, folders and stores, whatever their names."""

import codecs
import gzip
import io
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from sakiyomi.errors import MalformedError, SakiyomiError, UnsupportedError
from sakiyomi.mahjong.records.check import Checked, check
from sakiyomi.mahjong.records.mjai_reader import read_mjai
from sakiyomi.mahjong.records.mjlog import read_mjlog
from sakiyomi.mahjong.records.record import Record
from sakiyomi.mahjong.records.shuffle import check_shuffle
from sakiyomi.mahjong.records.store import FILE_NAME, Store
from sakiyomi.pages.page import PAGE_START
from sakiyomi.workers import Advance, Workers, ignore, in_chunks, map_jobs

MAX_FILE_BYTES = 256 * 2**20  # before and after gunzipping; some 3,000 games as mjai
_LOG_SUFFIXES = {".mjlog", ".xml", ".mjson", ".mjai", ".json", ".jsonl", ".gz"}
_OWNER = re.compile(r"&tw=([0-3])")
_LINK = re.compile(r"\s*(https?://|(www\.)?tenhou\.net/.*\?)", re.IGNORECASE)

Value = TypeVar("Value")


class _NotALogError(MalformedError):
    pass


@dataclass(frozen=True)
class Source:
    """A file, or one game of a store."""

    path: Path
    game: int | None = None
    found: bool = False  # in a folder, rather than named by the user


@dataclass
class Findings:
    """What became of the games met. Their order is that of the paths."""

    games: int = 0
    decisions: int = 0
    failed: list[dict[str, str]] = field(default_factory=list)  # source, error
    skipped: list[dict[str, str]] = field(default_factory=list)  # source, reason


def _sources_in(path: Path, above: tuple[Path, ...]) -> Iterator[Source]:
    """`above` are the real places of the folders that led here, so that a link back to one is not followed."""
    try:
        if path.is_dir():
            if (place := path.resolve()) not in above:
                for name in sorted(os.listdir(path)):  # noqa: PTH208, as names sort far faster than paths
                    if not name.startswith("."):
                        yield from _sources_in(path / name, (*above, place))
        elif path.name == FILE_NAME:
            with Store(path) as store:
                games = len(store)
            yield from (Source(path, game) for game in range(games))
        elif not above or path.is_file() or not path.exists():  # a pipe in a folder would block
            yield Source(path, found=bool(above))
    except (SakiyomiError, OSError):
        yield Source(path, 0 if path.name == FILE_NAME else None)  # reading it will fail, and name the cause


def find_sources(paths: Iterable[Path]) -> Iterator[Source]:
    for path in paths:
        yield from _sources_in(path, ())


def _read_limited(stream: io.BufferedIOBase, limit: int = MAX_FILE_BYTES) -> bytes:
    data = stream.read(2**16)
    if len(data) == 2**16:
        data += stream.read(limit + 1 - len(data))
    if len(data) > limit:
        raise MalformedError(f"the file holds more than {limit >> 20} MB; split it")
    return data


def read_games(data: bytes, limit: int = MAX_FILE_BYTES) -> Iterator[Record]:
    """The unchecked games in a file's bytes: mjlog or mjai lines, plain or gzipped."""
    if data.startswith(b"\x1f\x8b"):
        try:
            data = _read_limited(gzip.GzipFile(fileobj=io.BytesIO(data)), limit)
        except (OSError, EOFError, zlib.error) as error:
            raise MalformedError(f"the gzip data is damaged or cut off ({error})") from None
    data = data.removeprefix(codecs.BOM_UTF8).lstrip()
    if not data:
        raise MalformedError("the file is empty")
    if data.startswith(b"<") and b"<mjloggm" in data[:1000]:
        yield read_mjlog(data)
    elif data.startswith(b"{"):
        records = read_mjai(data)
        if not (first := next(records, None)):
            raise MalformedError("the file holds no mjai game")
        yield first
        yield from records
    else:
        raise _NotALogError("not a game log: expected Tenhou's mjlog or mjai lines, in UTF-8")


def _owned(record: Record, name: str) -> Record:
    owner = _OWNER.search(name)
    return replace(record, owner=int(owner[1])) if owner else record


def _records(source: Source) -> Iterator[tuple[str, Record]]:
    if source.game is not None:
        with Store(source.path) as store:
            if record := store.read(source.game):
                yield f"{source.path}#{source.game + 1}", record
        return
    with source.path.open("rb") as stream:
        data = _read_limited(stream)
    if source.found and data.startswith(PAGE_START):  # a viewer beside its log
        return
    for index, record in enumerate(read_games(data)):
        yield f"{source.path}#{index + 1}" if index else str(source.path), _owned(record, source.path.name)


def _the_one(records: Iterator[Record], name: str) -> Record:
    try:
        record = next(records)
        if next(records, None):
            raise UnsupportedError("the file holds several games; give one at a time")
        return check(record).record
    except SakiyomiError as error:
        raise type(error)(f"{name}: {error}") from None


def only_game(data: bytes, name: str, limit: int = MAX_FILE_BYTES) -> Record:
    """The one game in a named file's bytes, checked."""
    return _owned(_the_one(read_games(data, limit), name), name)


def is_link(place: str | Path) -> bool:
    return isinstance(place, str) and bool(_LINK.match(place))


def linked_game(text: str) -> Record:
    """The game of a Tenhou replay link, fetched and checked."""
    from sakiyomi.mahjong.records import links  # urllib takes long to import

    link = links.parse_link(text)
    return replace(only_game(links.fetch_log(link.game), link.game), owner=link.seat)


def load_game(place: str | Path) -> Record:
    """The one game in a file or at a Tenhou link, checked."""
    if is_link(place):
        return linked_game(str(place))
    return _the_one((record for _, record in _records(Source(Path(place)))), str(place))


def _harvest(use: Callable[[Checked, str], Value], sources: list[Source]) -> tuple[Findings, list[Value]]:
    findings, values = Findings(), []
    for source in sources:
        try:
            for name, record in _records(source):
                try:
                    checked = check(record)
                    values.append(use(checked, name))
                except SakiyomiError as error:
                    findings.failed.append({"source": name, "error": str(error)})
                    continue
                findings.games += 1
                findings.decisions += checked.decisions
        except (SakiyomiError, OSError) as error:
            reason = getattr(error, "strerror", None) or str(error).removeprefix(f"{source.path}: ")
            is_stray = (
                source.found and source.path.suffix.lower() not in _LOG_SUFFIXES and isinstance(error, _NotALogError)
            )
            if is_stray or isinstance(error, UnsupportedError):
                findings.skipped.append({"source": str(source.path), "reason": reason})
            else:
                findings.failed.append({"source": str(source.path), "error": reason})
    return findings, values


def map_games(
    use: Callable[[Checked, str], Value],
    paths: Iterable[Path],
    findings: Findings,
    workers: Workers = 1,
    advance: Advance = ignore,
    chunk: int = 64,
    local: int = 16,
) -> Iterator[Value]:
    """Yield `use(game, source)` for each valid game. Bad ones are noted in `findings`, and the rest go on.

    A job is a `chunk` of files, and workers start once `local` jobs are done.
    """
    for found, values in map_jobs(partial(_harvest, use), in_chunks(find_sources(paths), chunk), workers, local):
        findings.games += found.games
        findings.decisions += found.decisions
        findings.failed += found.failed
        findings.skipped += found.skipped
        advance(found.games)
        yield from values


def _check_shuffle(game: Checked, source: str) -> None:
    check_shuffle(game.record)


def check_games(paths: Iterable[Path], workers: int = 1, advance: Advance = ignore) -> Findings:
    findings = Findings()
    for _ in map_games(_check_shuffle, paths, findings, workers, advance):
        pass
    return findings
