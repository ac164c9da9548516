"""Concealed tiles, how far they are from a win, and which draws bring them closer."""

from typing import Annotated, Any

import numpy as np

from sakiyomi.kernels import count_bits, has, kernel, linked_table
from sakiyomi.mahjong.rules.shanten_tables import MAX_SHAPES, SUIT_KEYS, load_tables
from sakiyomi.mahjong.rules.tiles import FIRST_RED, KIND_OF, KINDS, ORPHANS, is_five, kind_of, red_five, tiles_in
from sakiyomi.structs import Int8, Int32, Int64, Struct

_tables = load_tables()
_shape_by_key = linked_table("shape", _tables["shape"])
_joined_shape = linked_table("joined", _tables["joined"])
_shanten_by_shape = linked_table("shanten", _tables["shanten"])
_KEY_DIGIT = np.array([5 ** (kind % 9) for kind in range(KINDS)])
_ALL_KINDS = (1 << KINDS) - 1
OUT_OF_REACH = 13  # the shanten of a closed-only form once there is a meld


class Concealed(Struct):
    """The tiles in a hand, with the summaries that shanten needs kept current."""

    counts: Annotated[list[Int8], KINDS]  # red fives included
    size: Int8
    keys: Annotated[list[Int32], 4]  # the counts of each suit and of the honours, in base 5
    held: Int64  # kinds with one copy or more
    paired: Int64  # kinds with two or more
    reds: Int64  # the red fives, as a mask of tiles


@kernel
def add_tile(tiles: Concealed, tile: int) -> None:
    kind = kind_of(tile)
    tiles.counts[kind] += 1
    tiles.size += 1
    tiles.keys[kind // 9] += _KEY_DIGIT[kind]
    tiles.paired |= tiles.held & (1 << kind)
    tiles.held |= 1 << kind
    tiles.reds |= int(tile >= FIRST_RED) << tile


@kernel
def remove_tile(tiles: Concealed, tile: int) -> None:
    kind = kind_of(tile)
    tiles.counts[kind] -= 1
    tiles.size -= 1
    tiles.keys[kind // 9] -= _KEY_DIGIT[kind]
    tiles.paired &= ~(int(tiles.counts[kind] < 2) << kind)
    tiles.held &= ~(int(tiles.counts[kind] < 1) << kind)
    tiles.reds &= ~(1 << tile)


@kernel
def count_of(tiles: Concealed, tile: int) -> int:
    """Copies of exactly this tile: red and plain fives are counted apart."""
    if tile >= FIRST_RED:
        return int(has(tiles.reds, tile))
    return tiles.counts[tile] - int(is_five(tile) and has(tiles.reds, red_five(tile)))


def tile_list(tiles: Any) -> list[int]:
    """The tiles of a Concealed record, for Python code."""
    held = [kind for kind, count in enumerate(tiles["counts"].tolist()) for _ in range(count)]
    for red in tiles_in(int(tiles["reds"])):
        held[held.index(KIND_OF[red])] = red
    return held


@kernel
def distinct_tiles(tiles: Concealed) -> int:
    """The mask of the tiles held, red and plain fives apart."""
    mask = tiles.held | tiles.reds
    for suit in range(3):
        five = suit * 9 + 4
        mask &= ~((tiles.reds >> (FIRST_RED + suit) & ~tiles.paired >> five & 1) << five)
    return mask


@kernel
def shape_of(suit: int, key: int) -> int:
    return _shape_by_key(key + SUIT_KEYS if suit == 3 else key)


@kernel
def join(shape: int, other: int) -> int:
    return _joined_shape(shape * MAX_SHAPES + other)


@kernel
def shanten_of_keys(man: int, pin: int, sou: int, honours: int, melds: int) -> int:
    """Shanten toward four melds and a pair, when `melds` of them are already on the table."""
    shape = join(join(shape_of(0, man), shape_of(1, pin)), join(shape_of(2, sou), shape_of(3, honours)))
    return _shanten_by_shape(shape * 5 + melds)


@kernel
def regular_shanten(tiles: Concealed, melds: int) -> int:
    return shanten_of_keys(tiles.keys[0], tiles.keys[1], tiles.keys[2], tiles.keys[3], melds)


@kernel
def seven_pairs_shanten(tiles: Concealed, melds: int) -> int:
    return OUT_OF_REACH if melds else 6 - count_bits(tiles.paired) + max(0, 7 - count_bits(tiles.held))


@kernel
def orphans_shanten(tiles: Concealed, melds: int) -> int:
    return OUT_OF_REACH if melds else 13 - count_bits(tiles.held & ORPHANS) - int(tiles.paired & ORPHANS != 0)


@kernel
def shanten(tiles: Concealed, melds: int) -> int:
    """Draws needed to reach tenpai: 0 is tenpai and -1 a complete hand."""
    return min(regular_shanten(tiles, melds), seven_pairs_shanten(tiles, melds), orphans_shanten(tiles, melds))


@kernel
def regular_accepts(tiles: Concealed, melds: int) -> int:
    """The kinds that lower `regular_shanten`."""
    man, pin = shape_of(0, tiles.keys[0]), shape_of(1, tiles.keys[1])
    sou, honours = shape_of(2, tiles.keys[2]), shape_of(3, tiles.keys[3])
    front, back = join(man, pin), join(sou, honours)
    others = (join(pin, back), join(man, back), join(front, honours), join(front, sou))
    now = _shanten_by_shape(join(front, back) * 5 + melds)
    mask = 0
    for suit in range(4):
        for kind in range(suit * 9, min(suit * 9 + 9, KINDS)):
            if tiles.counts[kind] < 4:
                shape = join(others[suit], shape_of(suit, tiles.keys[suit] + _KEY_DIGIT[kind]))
                mask |= int(_shanten_by_shape(shape * 5 + melds) < now) << kind
    return mask


@kernel
def accepts(tiles: Concealed, melds: int) -> int:
    """The kinds that lower the shanten of a hand about to draw. In tenpai these are its waits."""
    now = shanten(tiles, melds)
    mask = regular_accepts(tiles, melds) if regular_shanten(tiles, melds) == now else 0
    if seven_pairs_shanten(tiles, melds) == now:
        mask |= (tiles.held if count_bits(tiles.held) >= 7 else _ALL_KINDS) & ~tiles.paired
    if orphans_shanten(tiles, melds) == now:
        mask |= ORPHANS & ~tiles.held if tiles.paired & ORPHANS else ORPHANS
    return mask


@kernel
def waits_of(tiles: Concealed, melds: int) -> int:
    return accepts(tiles, melds) if shanten(tiles, melds) == 0 else 0
