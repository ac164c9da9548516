"""The packed store: checked games in one SQLite file, about 2 KB each."""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import msgspec
import numpy as np

from sakiyomi.errors import MalformedError, SakiyomiError, UnsupportedError
from sakiyomi.files import replacing
from sakiyomi.mahjong.records.check import Checked
from sakiyomi.mahjong.records.game_ids import described_by
from sakiyomi.mahjong.records.record import Record
from sakiyomi.mahjong.rules.events import MAX_EVENTS, UNSTATED, Event, HandLog, Kind, Result
from sakiyomi.mahjong.rules.settings import MAX_HANDS, Rules
from sakiyomi.mahjong.rules.tiles import HIDDEN
from sakiyomi.structs import Array

FORMAT_VERSION = 2
FILE_NAME = "games.sqlite"
SPLITS = 1000

_read_names = msgspec.json.Decoder(tuple[str, str, str, str]).decode
_APPLICATION_ID = int.from_bytes(b"saki")
_SCHEMA = f"""
PRAGMA page_size = 16384;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = 1;
CREATE TABLE games (
    id INTEGER PRIMARY KEY, fingerprint BLOB NOT NULL UNIQUE, split INTEGER NOT NULL, decisions INTEGER NOT NULL,
    source TEXT NOT NULL, names TEXT NOT NULL, length TEXT NOT NULL, red_fives INTEGER NOT NULL,
    open_tanyao INTEGER NOT NULL, hands INTEGER NOT NULL, body BLOB NOT NULL
);
"""
_TO_FORMAT_2 = (
    "ALTER TABLE games ADD COLUMN details TEXT NOT NULL DEFAULT '{}'",
    "ALTER TABLE games ADD COLUMN results BLOB",
    "PRAGMA user_version = 2",
)
# A body is zlib over one header for each hand, and then all events, field by field.
_HEADER = np.dtype([("start", "<i4", 7), ("dealt", "i1", (4, 13)), ("ura", "i1", 5), ("event_count", "u1")])
_EVENT_BYTES = Event.dtype.itemsize
_MAX_BODY = MAX_HANDS * (_HEADER.itemsize + MAX_EVENTS * _EVENT_BYTES)
_SLOTS = np.arange(MAX_EVENTS)


class Row(NamedTuple):
    fingerprint: bytes  # equal for two copies of a game, whatever their format and names
    split: int  # below SPLITS; equal for games with the same first deal
    decisions: int
    source: str
    names: str
    length: str
    red_fives: bool
    open_tanyao: bool
    hands: int
    body: bytes
    details: str = "{}"
    results: bytes | None = None  # of a followed game, which no replay can compute: zlib over two Results a hand


class _Details(msgspec.Struct, omit_defaults=True):
    """Fields of a Record. The final scores are only a followed game's."""

    is_excerpt: bool = False
    other_rules: bool = False
    level: Literal["ippan", "joukyuu", "tokujou", "houou"] | None = None
    year: int | None = None
    final_scores: tuple[int, int, int, int] | None = None


def to_row(checked: Checked, source: str) -> Row:
    record, hands, rules = checked.record, checked.record.hands, checked.record.rules
    headers = np.empty(len(hands), _HEADER)
    headers["start"] = hands.view(np.int32).reshape(len(hands), -1)[:, :7]
    headers["dealt"] = np.sort(hands["dealt"])
    ura = hands["results"]["ura"]
    headers["ura"] = np.where(hands["result_count"][:, None] == 2, ura.min(1), ura[:, 0])
    headers["event_count"] = hands["event_count"]
    events = hands["events"].view(np.int64)[hands["event_count"][:, None] > _SLOTS]
    body = headers.tobytes() + events.view(np.uint8).reshape(-1, _EVENT_BYTES).T.tobytes()
    fingerprint = hashlib.sha256(body[: -len(events)]).digest()[:12]  # without `absent`, the last field
    split = zlib.crc32(headers["dealt"][0].tobytes()) % SPLITS
    details = (json.dumps(record.names, ensure_ascii=False), rules.length, rules.red_fives, rules.open_tanyao)
    source = source.encode(errors="replace").decode()  # a file name need not be text
    is_followed = record.is_followed
    scores: Any = record.final_scores if is_followed else None
    more = _Details(record.is_excerpt, record.other_rules, record.level, record.year, scores)  # type: ignore[arg-type]
    results = zlib.compress(hands["results"].tobytes(), 1) if is_followed else None
    packed = zlib.compress(body, 1), msgspec.json.encode(more).decode(), results
    return Row(fingerprint, split, checked.decisions, source, *details, len(hands), *packed)


def _blank_log() -> Array:
    log = HandLog.zeros()
    log["results"].view(np.int32)[:] = UNSTATED
    return log.view(np.uint8)


_BLANK_LOG = _blank_log()


def _give_ura_to_riichi(log: Array) -> None:
    """Of two winners, the first may have no riichi, and then no ura."""
    events, ura = log["events"][: log["event_count"]], log["results"]["ura"]
    if events["seat"][-2] not in events["seat"][events["kind"] == Kind.RIICHI]:
        ura[:], log["result_count"] = ura[::-1].copy(), 2


def _hand_logs(count: int, compressed: bytes) -> Array:
    inflater = zlib.decompressobj()
    body = inflater.decompress(compressed, _MAX_BODY)
    if not inflater.eof or not 0 < count <= MAX_HANDS:
        raise ValueError("a game is cut off")
    headers = np.frombuffer(body, _HEADER, count)
    events = np.frombuffer(body, np.uint8, offset=headers.nbytes).reshape(_EVENT_BYTES, -1).T.copy()
    hands = np.tile(_BLANK_LOG, count).view(HandLog.dtype)
    hands.view(np.int32).reshape(count, -1)[:, :7] = headers["start"]
    hands["dealt"] = headers["dealt"]
    hands["results"]["ura"][:, 0] = np.where(headers["ura"] < HIDDEN, headers["ura"], np.int32(UNSTATED))
    hands["event_count"] = np.minimum(headers["event_count"], MAX_EVENTS)
    hands["events"].view(np.int64)[hands["event_count"][:, None] > _SLOTS] = events.view(np.int64).ravel()
    for index in np.flatnonzero(hands["events"]["kind"][np.arange(count), hands["event_count"] - 2] == Kind.WIN):
        _give_ura_to_riichi(hands[index])
    return hands


def _restore_results(hands: Array, compressed: bytes) -> None:
    results = zlib.decompressobj().decompress(compressed, hands["results"].nbytes)
    hands["results"] = np.frombuffer(results, Result.dtype).reshape(len(hands), 2)
    hands["result_count"] = np.minimum((hands["events"]["kind"] >= Kind.WIN).sum(1), 2)


def starts_like_store(head: bytes) -> bool:
    return head.startswith(b"SQLite") and head[68:72] == _APPLICATION_ID.to_bytes(4)


def is_store(path: Path) -> bool:
    """Whether this is a store's file, or a folder with a store and nothing else."""
    if not (path / FILE_NAME).is_file():
        return path.name == FILE_NAME and path.is_file()
    return all(entry.name.startswith((".", FILE_NAME)) for entry in path.iterdir())


class Store:
    """Games numbered from 0. Opening one changes nothing unless it is opened for writing."""

    def __init__(self, path: Path, *, writing: bool = False) -> None:
        self.path = path if path.name == FILE_NAME or (path.is_file() and not writing) else path / FILE_NAME
        with self._naming_errors():
            if writing and not self.path.exists():
                with replacing(self.path) as scratch:
                    created = sqlite3.connect(scratch)
                    created.executescript(_SCHEMA)
                    created.close()
            # Read-write where the file allows it, so that SQLite can undo a write that was killed.
            address = f"{self.path.resolve().as_uri()}?mode=rw"
            self._db = sqlite3.connect(address, uri=True, timeout=60, check_same_thread=False)
            application, version = self._db.execute(
                "SELECT * FROM pragma_application_id, pragma_user_version"
            ).fetchone()
        if application != _APPLICATION_ID:
            raise MalformedError(f"{self.path}: not a sakiyomi store")
        if version > FORMAT_VERSION:
            raise UnsupportedError(f"{self.path}: the store has format {version}; upgrade sakiyomi to read it")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise SakiyomiError(f"{self.path}: {error}") from None
        except (sqlite3.Error, zlib.error, msgspec.MsgspecError, ValueError, TypeError, IndexError) as error:
            raise MalformedError(f"{self.path}: the store is damaged ({error})") from None

    def __len__(self) -> int:
        with self._naming_errors():
            return int(self._db.execute("SELECT coalesce(max(id), 0) FROM games").fetchone()[0])

    def add(self, rows: Iterable[Row]) -> int:
        """Add all of these games that are new, or none. Returns how many were new."""
        with self._naming_errors(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            for step in _TO_FORMAT_2 if self._db.execute("PRAGMA user_version").fetchone()[0] == 1 else ():
                self._db.execute(step)
            return self._db.executemany(
                f"INSERT OR IGNORE INTO games VALUES (NULL{', ?' * len(Row._fields)})", rows
            ).rowcount

    def count_decisions(self, splits: range, games: int, seats: Callable[[tuple[str, ...]], int]) -> int:
        """In the games of these splits, among the first `games`.

        `seats` turns a game's names into a mask, and each seat in that counts for a quarter of the game's decisions.
        """
        query = "SELECT names, decisions FROM games WHERE id <= ? AND split >= ? AND split < ?"
        with self._naming_errors():
            rows = self._db.execute(query, (games, splits.start, splits.stop))
            return sum(count * seats(_read_names(names)).bit_count() for names, count in rows) // 4

    def read(self, index: int, splits: range = range(SPLITS)) -> Record | None:
        """A game without its results, which a replay recomputes; None if it belongs to another split."""
        with self._naming_errors():
            row = Row(*self._db.execute("SELECT * FROM games WHERE id = ?", (index + 1,)).fetchone()[1:])
            if row.split not in splits:
                return None
            rules = Rules(row.length, bool(row.red_fives), bool(row.open_tanyao))  # type: ignore[arg-type]
            hands, details = _hand_logs(row.hands, row.body), msgspec.json.decode(row.details, type=_Details)
            record = Record(rules, hands, _read_names(row.names), **msgspec.structs.asdict(details))
            if record.is_followed:
                _restore_results(hands, row.results or b"")
                record = replace(record, owner=record.shown_seats[0])
            return record if record.year else described_by(record, row.source.rpartition("/")[2])
