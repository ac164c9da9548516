"""Reading files of games or of positions. The format is told by the content."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from sakiyomi.errors import MalformedError, UnsupportedError
from sakiyomi.files import as_text
from sakiyomi.reversi.records.ggf import read_ggf
from sakiyomi.reversi.records.record import MAX_PLIES, Record
from sakiyomi.reversi.records.wthor import is_wthor, read_wthor
from sakiyomi.reversi.rules.bits import PASS
from sakiyomi.reversi.rules.board import Board, move_number, split_moves

MAX_FILE_BYTES = 256 * 2**20
MAX_LINE_LENGTH = 10_000
_SUFFIXES = (".wtb", ".ggf", ".txt")  # of the files to take from a folder
_FIRST_MOVES = frozenset(map(move_number, ("d3", "c4", "f5", "e6")))


def _content(path: Path) -> bytes:
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise UnsupportedError(f"{path}: larger than {MAX_FILE_BYTES >> 20} MB; split it")
    return content


def _lines(text: str, source: str) -> Iterator[tuple[str, str]]:
    """Each line that is not blank or a comment, after its place."""
    for number, line in enumerate(text.splitlines(), 1):
        if len(line) > MAX_LINE_LENGTH:
            raise MalformedError(f"{source}, line {number}: longer than {MAX_LINE_LENGTH:,} characters")
        if line.strip() and line.lstrip()[0] not in "#%":
            yield f"{source}, line {number}", line


def is_transcript(text: str) -> bool:
    """Whether what a user gave is moves, and not the name of a file."""
    looks_so = re.match(r"\s*(1\.\s*)?[a-h][1-8]", text, re.I) and not re.search(r"/|\.[a-z]{3}$", text, re.I)
    return bool(looks_so) and not os.path.exists(text)  # noqa: PTH110, as Path fails on a long name


def read_transcript(line: str, source: str) -> Record:
    try:
        moves = bytes(map(move_number, split_moves(line)))
    except MalformedError as error:
        raise error.at(source) from None
    if len(moves) > MAX_PLIES:
        raise MalformedError(f"{source}: it has more than {MAX_PLIES} moves")
    return Record(source, moves)


def _read_transcripts(text: str, source: str) -> list[Record]:
    """A game a line, or one game over several lines: a square is never played twice in a game."""
    records = [read_transcript(line, place) for place, line in _lines(text, source)]
    if 1 < len(records) <= MAX_PLIES and not all(_FIRST_MOVES.issuperset(record.moves[:1]) for record in records):
        moves = b"".join(record.moves for record in records)
        squares = moves.replace(bytes([PASS]), b"")
        if len(set(squares)) == len(squares):
            return [Record(source, moves)]
    return records


def read_games(path: Path) -> list[Record]:
    content = _content(path)
    if is_wthor(content):
        return read_wthor(content, str(path))
    text = as_text(content)
    records = read_ggf(text, str(path)) if "(;" in text else _read_transcripts(text, str(path))
    if not records:
        raise MalformedError(f"{path}: it holds no game")
    return records


def game_files(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        yield from (
            sorted(one for one in path.rglob("*") if one.suffix.lower() in _SUFFIXES) if path.is_dir() else [path]
        )


def read_positions(path: Path) -> list[tuple[str, Board]]:
    """An .obf file's positions, after their places: one a line, and anything after a semicolon is a note."""
    positions = []
    for place, line in _lines(as_text(_content(path)), str(path)):
        try:
            positions.append((place, Board.from_text(re.split("[;%]", line)[0])))
        except MalformedError as error:
            raise error.at(place) from None
    if not positions:
        raise MalformedError(f"{path}: it holds no position")
    return positions
