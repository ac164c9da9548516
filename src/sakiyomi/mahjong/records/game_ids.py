"""What Tenhou's game ids, game types and `tw=` say about a game."""

import re
from dataclasses import replace

from sakiyomi.mahjong.records.record import LEVELS, Record

NO_RED_FIVES, NO_OPEN_TANYAO, HANCHAN, THREE_SEATS = 0x02, 0x04, 0x08, 0x10  # bits of a game's type
GAME_ID = re.compile(r"(?<![0-9])([0-9]{4})[0-9]{6}gm-([0-9a-f]{4})-[0-9]{4,5}-[0-9a-fx]{8,13}", re.IGNORECASE)
_OWNER = re.compile(r"(?<![a-z])tw=([0-3])(?![0-9])", re.IGNORECASE)


def level_of(game_type: int) -> str:
    return LEVELS[(game_type >> 7 & 1) + (game_type >> 4 & 2)]


def described_by(record: Record, name: str) -> Record:
    """With what a file's name, a link or an id adds to the log's own word."""
    if owner := _OWNER.search(name):
        record = replace(record, owner=int(owner[1])) if int(owner[1]) in record.shown_seats else record
    if game := GAME_ID.search(name):
        record = replace(record, year=record.year or int(game[1]), level=record.level or level_of(int(game[2], 16)))
    return record
