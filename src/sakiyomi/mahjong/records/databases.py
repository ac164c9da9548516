"""The SQLite files of the houou-logs and phoenix-logs downloaders. They are only ever read."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from sakiyomi.errors import MalformedError, UnsupportedError
from sakiyomi.mahjong.records.containers import MAX_FILE_BYTES, Member
from sakiyomi.mahjong.records.formats import NotALogError
from sakiyomi.mahjong.records.record import THREE_PLAYERS

SQLITE_START = b"SQLite format 3\0"
_QUERIES = {  # by the column that holds the logs
    "log": "SELECT id, num_players = 3, CAST(log AS BLOB) FROM logs",
    "log_content": "SELECT log_id, is_sanma, CAST(log_content AS BLOB) FROM logs",
}
_COLUMNS = """SELECT field.name FROM sqlite_master AS listed, pragma_table_info(listed.name) AS field
WHERE listed.name = 'logs' AND listed.type = 'table'"""


def database_members(path: Path) -> Iterator[Member]:
    """The rows without a four-player log are counted, and come last as one member for each reason."""
    left_out = Counter[str]()
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True, timeout=60)) as database:
            database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_FILE_BYTES)
            queries = [_QUERIES[column] for (column,) in database.execute(_COLUMNS) if column in _QUERIES]
            if not queries:
                raise NotALogError("not a game log: this database is neither houou-logs' nor phoenix-logs'")
            for game, is_sanma, content in database.execute(queries[0]):
                if is_sanma or not content:
                    left_out[THREE_PLAYERS if is_sanma else "their logs are not downloaded"] += 1
                else:
                    yield Member("/" + re.sub(r"[^\w&=-]", "_", str(game)[:100]), content)
    except sqlite3.Error as error:
        raise MalformedError(f"the database is damaged, locked or of another layout ({error})") from None
    for reason, rows in left_out.items():
        yield Member("", b"", UnsupportedError(f"{rows:,} rows: {reason}"))
