"""Finding games in files, folders, archives, databases and stores, whatever their names."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from sakiyomi.errors import MalformedError, SakiyomiError, UnsupportedError
from sakiyomi.mahjong.records.containers import MAX_FILE_BYTES, Allowance, Member, archive_members, buffered, unpack
from sakiyomi.mahjong.records.databases import SQLITE_START, database_members
from sakiyomi.mahjong.records.formats import NotALogError, read_log
from sakiyomi.mahjong.records.game_ids import described_by
from sakiyomi.mahjong.records.record import CutOffError, Record
from sakiyomi.mahjong.records.store import FILE_NAME, Store, starts_like_store
from sakiyomi.pages.page import PAGE_START

_LOG_SUFFIXES = {".mjlog", ".xml", ".mjson", ".mjai", ".json", ".jsonl", ".gz", ".bz2", ".zst", ".xz", ".zip", ".tar"}
_SMALL_BYTES = 2**15  # an archive of this size is one job


@dataclass(frozen=True)
class Source:
    """A file, one member of it, or one game of a store: what a worker can read by itself."""

    path: Path
    found: bool = False  # in a folder, rather than named by the user
    member: Member | None = None
    game: int | None = None


class Found(NamedTuple):
    name: str
    game: Record | SakiyomiError


def _as_error(error: SakiyomiError | OSError, path: Path) -> SakiyomiError:
    if isinstance(error, OSError):
        return SakiyomiError(error.strerror or str(error))
    return type(error)(text.removeprefix(f"{path}: ")) if (text := str(error)).startswith(f"{path}: ") else error


def _parts(path: Path, found: bool) -> Iterator[Source]:
    """A file's games or members, so that workers can share them; or else the file."""
    with path.open("rb") as stream:
        head = stream.peek()
        if path.name == FILE_NAME or starts_like_store(head):
            with Store(path) as store:
                games = len(store)
            yield from (Source(path, game=game) for game in range(games))
            return
        allowance = Allowance(path.stat().st_size)
        members = database_members(path) if head.startswith(SQLITE_START) else archive_members(stream, allowance)
        yield from [Source(path, found)] if members is None else (Source(path, True, member) for member in members)


def _sources_in(path: Path, above: tuple[Path, ...]) -> Iterator[Source]:
    """`above` are the real places of the folders that led here, so that a link back to one is not followed."""
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            if (place := path.resolve()) not in above:
                for name in sorted(os.listdir(path)):  # noqa: PTH208, as names sort far faster than paths
                    if not name.startswith("."):
                        yield from _sources_in(path / name, (*above, place))
        elif not stat.S_ISREG(status.st_mode):
            yield from [] if above else [Source(path)]  # a pipe in a folder would block
        elif status.st_size > _SMALL_BYTES or not above or path.name == FILE_NAME:
            yield from _parts(path, bool(above))
        else:
            yield Source(path, True)
    except (SakiyomiError, OSError) as error:
        yield Source(path, bool(above), Member("", b"", _as_error(error, path)))


def find_sources(paths: Iterable[Path]) -> Iterator[Source]:
    for path in paths:
        yield from _sources_in(path, ())


def _games_of(member: Member, name: str, may_be_stray: bool) -> Iterator[Found]:
    """Later games of one text have their `#number`."""
    last_part = name.rpartition("/")[2]
    try:
        if member.error and not member.content:
            raise member.error
        if not (may_be_stray and member.content.startswith(PAGE_START)):  # a viewer beside its log
            for count, game in enumerate(read_log(member.content), 1):
                described = described_by(game, last_part) if isinstance(game, Record) else game
                yield Found(f"{name}#{count}" if count > 1 else name, described)
        if member.error:
            raise member.error
    except SakiyomiError as error:
        if isinstance(error, CutOffError) and error.record:
            error = CutOffError(str(member.error or error), described_by(error.record, last_part))
        elif isinstance(error, NotALogError) and may_be_stray and Path(last_part).suffix.lower() not in _LOG_SUFFIXES:
            error = UnsupportedError(str(error))
        elif member.error and member.content:  # the cut is the cause
            error = member.error
        yield Found(name, error)


def games_in_stream(stream: Any, name: str, allowance: Allowance, found: bool = False) -> Iterator[Found]:
    try:
        for member in unpack(stream, allowance):
            if member.content.startswith(SQLITE_START):
                raise MalformedError("a database can be read only as a file of its own; unpack it, and give its path")
            yield from _games_of(member, name + member.name, found or bool(member.name))
    except SakiyomiError as error:
        yield Found(name, error)


def games_in_bytes(content: bytes, name: str, limit: int = MAX_FILE_BYTES, found: bool = False) -> Iterator[Found]:
    return games_in_stream(buffered(content), name, Allowance(len(content), limit), found)


def _games_in(source: Source, opened: Callable[[Path], Store]) -> Iterator[Found]:
    path, member = source.path, source.member
    try:
        if source.game is not None:
            if record := opened(path).read(source.game):
                yield Found(f"{path}#{source.game + 1}", record)
        elif member and member.error:
            yield from _games_of(member, f"{path}{member.name}", source.found)
        elif member:
            yield from games_in_bytes(member.content, f"{path}{member.name}", found=True)
        else:
            with path.open("rb") as stream:
                if stream.peek().startswith(SQLITE_START) and path.is_file():
                    yield from games_in(_parts(path, source.found))
                else:
                    size = os.fstat(stream.fileno()).st_size if stream.seekable() else MAX_FILE_BYTES
                    yield from games_in_stream(stream, str(path), Allowance(size), source.found)
    except (SakiyomiError, OSError) as error:
        yield from _games_of(Member("", b"", _as_error(error, path)), str(path), source.found)


def games_in(sources: Iterable[Source]) -> Iterator[Found]:
    """The unchecked games, each of them or of the files that cannot be read with its place."""
    for _, parts in groupby(sources, attrgetter("path")):
        with ExitStack() as stack:
            opened = cache(lambda path: stack.enter_context(Store(path)))
            for source in parts:
                yield from _games_in(source, opened)
