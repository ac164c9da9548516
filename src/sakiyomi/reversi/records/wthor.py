"""The WTHOR database's .wtb files: a header of 16 bytes, and 68 bytes a game."""

import struct

from sakiyomi.errors import MalformedError, UnsupportedError
from sakiyomi.reversi.records.record import Record
from sakiyomi.reversi.rules.bits import SQUARES

_HEADER = struct.Struct("<4xI4xB?Bx")  # games, the board's size, whether they are puzzles, the solved depth
_GAME = struct.Struct("<2xHHBB60s")  # the players' numbers, Black's discs as played and with perfect play, the moves
_USUAL_DEPTH = 22  # where the header has 0
_NO_SQUARE = 255
_SQUARES = bytes(
    (code // 10 - 1) * 8 + code % 10 - 1 if 1 <= code // 10 <= 8 and 1 <= code % 10 <= 8 else _NO_SQUARE
    for code in range(256)
)


def is_wthor(content: bytes) -> bool:
    """It begins with the century in which it was written, which is no character of a text."""
    return len(content) >= _HEADER.size and content[0] in (19, 20, 21)


def read_wthor(content: bytes, source: str) -> list[Record]:
    count, size, are_puzzles, depth = _HEADER.unpack_from(content)
    if size not in (0, 8) or are_puzzles or (not count and len(content) > _HEADER.size):
        raise UnsupportedError(f"{source}: this WTHOR file holds no 8x8 games; give a .wtb file")
    if len(content) != _HEADER.size + count * _GAME.size:
        found = (len(content) - _HEADER.size) / _GAME.size
        raise MalformedError(f"{source}: cut off or damaged: its header announces {count:,} games, not {found:,.1f}")
    records = []
    for number, (black, white, discs, best_discs, codes) in enumerate(_GAME.iter_unpack(content[_HEADER.size :]), 1):
        moves, place = codes.rstrip(b"\0").translate(_SQUARES), f"{source}, game {number}"
        if _NO_SQUARE in moves:
            raise MalformedError(f"{place}: move {moves.index(_NO_SQUARE) + 1} is no square")
        names, solved = (f"player {black}", f"player {white}"), (depth or _USUAL_DEPTH, 2 * best_discs - SQUARES)
        records.append(Record(place, moves, names=names, margin=2 * discs - SQUARES, solved=solved))
    return records
