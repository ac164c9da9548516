"""Tile numbers, sets of tiles as bit masks, and the two text notations.

A *kind* is 0-33: 1m-9m, 1p-9p, 1s-9s, the four winds, the three dragons.
A *tile* is a kind, or 34-36 for the red five of each suit.
"""

import re
from collections.abc import Iterable

import numpy as np

from sakiyomi.errors import MalformedError
from sakiyomi.kernels import kernel

KINDS = 34
TILES = 37
HIDDEN = 37  # a tile that is face down, or none at all
EAST = 27
WHITE = 31
FIRST_RED = 34

MJAI_NAMES = (*(f"{rank}{suit}" for suit in "mps" for rank in range(1, 10)), *"ESWNPFC", "5mr", "5pr", "5sr", "?")
SHORT_NAMES = (*MJAI_NAMES[:EAST], *(f"{rank}z" for rank in range(1, 8)), "0m", "0p", "0s", "?")
KIND_OF = (*range(KINDS), 4, 13, 22)  # by tile
_KIND_TABLE = np.array([*KIND_OF, HIDDEN])
_BY_SHORT_NAME = {name: tile for tile, name in enumerate(SHORT_NAMES)}


def parse_tiles(text: str) -> list[int]:
    """Read notation such as `234m055p77z`, where 0 is a red five. Spaces are ignored."""
    text = "".join(text.split())
    if not re.fullmatch(r"([0-9]+[mpsz])*", text):
        raise MalformedError(f"cannot read {text!r} as tiles: write digits and then m, p, s or z, as in 234m055p77z")
    names = [rank + suit for ranks, suit in re.findall(r"(\d+)(\w)", text) for rank in ranks]
    for name in names:
        if name not in _BY_SHORT_NAME:
            raise MalformedError(f"there is no tile {name}: the honours are 1z to 7z")
    return [_BY_SHORT_NAME[name] for name in names]


def sort_tiles(tiles: Iterable[int]) -> list[int]:
    """Order tiles as players do, a red five after the plain ones."""
    return sorted(tiles, key=lambda tile: KIND_OF[tile] + 0.5 if FIRST_RED <= tile < TILES else tile)


def format_tiles(tiles: Iterable[int]) -> str:
    """Write tiles, sorted, in the notation that `parse_tiles` reads."""
    return re.sub(r"([mpsz])(?=\d\1)", "", "".join(SHORT_NAMES[tile] for tile in sort_tiles(tiles)))


def tiles_in(mask: int) -> list[int]:
    return [tile for tile in range(TILES) if mask >> tile & 1]


def _mask(text: str) -> int:
    return sum(1 << kind for kind in parse_tiles(text))


SUIT = _mask("123456789m")  # shift by 9 for each later suit
WINDS = _mask("1234z")
DRAGONS = _mask("567z")
HONOURS = WINDS | DRAGONS
TERMINALS = _mask("19m19p19s")
ORPHANS = TERMINALS | HONOURS
GREENS = _mask("23468s6z")
RANK_ONE = _mask("1m1p1s")  # shift by one for each later rank


@kernel
def kind_of(tile: int) -> int:
    return _KIND_TABLE[tile]


@kernel
def is_five(kind: int) -> bool:
    return kind == 4 or kind == 13 or kind == 22


@kernel
def red_five(kind: int) -> int:
    """The red five of this kind's suit."""
    return FIRST_RED + kind // 9


@kernel
def copies_of(tile: int, red_fives: bool) -> int:
    """How many of this tile a full set has."""
    if tile >= FIRST_RED:
        return int(red_fives)
    return 3 if red_fives and is_five(tile) else 4


@kernel
def dora_after(indicator: int) -> int:
    kind = kind_of(indicator)
    if kind < EAST:
        return kind - 8 if kind % 9 == 8 else kind + 1
    if kind < WHITE:
        return EAST + (kind - EAST + 1) % 4
    return WHITE + (kind - WHITE + 1) % 3
