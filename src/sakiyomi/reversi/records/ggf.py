"""The Generic Game Format: (;GM[Othello]PB[name]BO[8 squares side]B[d3/evaluation/time]W[c5]...;)"""

import re

from sakiyomi.errors import MalformedError, UnsupportedError
from sakiyomi.reversi.records.record import MAX_PLIES, Record
from sakiyomi.reversi.rules.board import Board, Colour, move_number

_PROPERTY = re.compile(r"(?<![A-Z])([A-Z]{1,4})\s?\[([^\[\]]*)\]")
_USUAL_START = f"8 {Board().text()}"
_COLOURS: dict[str, Colour] = {"B": "black", "W": "white"}


def _read_game(text: str, source: str) -> Record:
    properties = _PROPERTY.findall(text)
    tags, moves = dict(properties), [(tag, value) for tag, value in properties if tag in _COLOURS]
    size, _, position = " ".join(tags.get("BO", _USUAL_START).split()).partition(" ")
    if (
        size != "8"
        or "a" in tags.get("TY", "").lower()
        or tags.get("GM", "othello").lower() not in ("othello", "reversi")
    ):
        raise UnsupportedError(f"{source}: only plain Othello on 8x8 squares is supported")
    try:
        if ";)" not in text:
            raise MalformedError("it is cut off")
        if len(moves) > MAX_PLIES:
            raise MalformedError(f"it has more than {MAX_PLIES} moves")
        squares = bytes(move_number(value.partition("/")[0].strip()) for _, value in moves)
        names = tags.get("PB", "Black"), tags.get("PW", "White")
        return Record(source, squares, Board.from_text(position), [_COLOURS[tag] for tag, _ in moves], names)
    except MalformedError as error:
        raise error.at(source) from None


def read_ggf(text: str, source: str) -> list[Record]:
    return [_read_game(game, f"{source}, game {number}") for number, game in enumerate(text.split("(;")[1:], 1)]
