"""Concealed tiles, how far they are from a win, and which draws bring them closer."""

from typing import Annotated, Any

import numpy as np

from sakiyomi.kernels import count_bits, has, inlined_kernel, kernel, linked_array, lowest_bit
from sakiyomi.mahjong.rules.shanten_tables import MAX_SHAPES, SUIT_KEYS, load_tables
from sakiyomi.mahjong.rules.tiles import (
    FIRST_RED,
    HIDDEN,
    KIND_OF,
    KINDS,
    ORPHANS,
    SUIT,
    is_five,
    kind_of,
    red_five,
    tiles_in,
)
from sakiyomi.structs import Int8, Int32, Int64, Struct

_tables = load_tables()
_shape_by_key = linked_array("shape", _tables["shape"])
_joined_shape = linked_array("joined", _tables["joined"])
_shanten_by_shape = linked_array("shanten", _tables["shanten"])
_missing_by_shape = linked_array("missing", _tables["missing"])
_MEMO_BITS = 16
# A question, then its 18-bit answer. An entry is one word, so threads can share them.
_memo = linked_array("suit_memo", np.zeros(1 << _MEMO_BITS, np.int64))
KEY_DIGIT = np.array([5 ** (kind % 9) for kind in range(KINDS)])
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
    tiles.keys[kind // 9] += KEY_DIGIT[kind]
    tiles.paired |= tiles.held & (1 << kind)
    tiles.held |= 1 << kind
    tiles.reds |= int(tile >= FIRST_RED) << tile


@kernel
def remove_tile(tiles: Concealed, tile: int) -> None:
    kind = kind_of(tile)
    tiles.counts[kind] -= 1
    tiles.size -= 1
    tiles.keys[kind // 9] -= KEY_DIGIT[kind]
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
    return _shape_by_key()[key + SUIT_KEYS if suit == 3 else key]


@kernel
def join(shape: int, other: int) -> int:
    return _joined_shape()[shape * MAX_SHAPES + other]


@kernel
def shanten_of_keys(man: int, pin: int, sou: int, honours: int, melds: int) -> int:
    """Shanten toward four melds and a pair, when `melds` of them are already on the table."""
    shape = join(join(shape_of(0, man), shape_of(1, pin)), join(shape_of(2, sou), shape_of(3, honours)))
    return _shanten_by_shape()[shape * 5 + melds]


@inlined_kernel
def missing_tiles(keys: list[int], pairs: int, melds: int) -> int:
    """How many tiles these lack for so many melds, with or without a pair."""
    shape = join(join(shape_of(0, keys[0]), shape_of(1, keys[1])), join(shape_of(2, keys[2]), shape_of(3, keys[3])))
    return _missing_by_shape()[shape * 10 + pairs * 5 + melds]


@kernel
def regular_shanten(tiles: Concealed, melds: int) -> int:
    return shanten_of_keys(tiles.keys[0], tiles.keys[1], tiles.keys[2], tiles.keys[3], melds)


@kernel
def _closed_forms(held: int, paired: int, melds: int) -> tuple[int, int]:
    """The shanten toward seven pairs, and toward thirteen orphans."""
    if melds:
        return OUT_OF_REACH, OUT_OF_REACH
    seven_pairs = 6 - count_bits(paired) + max(0, 7 - count_bits(held))
    return seven_pairs, 13 - count_bits(held & ORPHANS) - int(paired & ORPHANS != 0)


@kernel
def seven_pairs_shanten(tiles: Concealed, melds: int) -> int:
    return _closed_forms(tiles.held, tiles.paired, melds)[0]


@kernel
def orphans_shanten(tiles: Concealed, melds: int) -> int:
    return _closed_forms(tiles.held, tiles.paired, melds)[1]


@kernel
def shanten(tiles: Concealed, melds: int) -> int:
    """Draws needed to reach tenpai: 0 is tenpai and -1 a complete hand."""
    return min(regular_shanten(tiles, melds), min(_closed_forms(tiles.held, tiles.paired, melds)))


@kernel
def _probe_suit(suit: int, key: int, others: int, melds: int) -> int:
    """Nine bits for the ranks that lower `regular_shanten`, and nine for those it can spare."""
    now, ranks = _shanten_by_shape()[join(others, shape_of(suit, key)) * 5 + melds], 0
    digits = key
    for rank in range(min(9, KINDS - 9 * suit)):
        digits, count = divmod(digits, 5)
        more = join(others, shape_of(suit, key + KEY_DIGIT[rank] * int(count < 4)))
        fewer = join(others, shape_of(suit, key - KEY_DIGIT[rank] * int(count > 0)))
        ranks |= int(_shanten_by_shape()[more * 5 + melds] < now) << rank
        ranks |= int(count > 0 and _shanten_by_shape()[fewer * 5 + melds] == now) << (9 + rank)
    return ranks


@inlined_kernel
def _suit_changes(suit: int, key: int, others: int, melds: int) -> int:
    """`_probe_suit`, remembered: a search changes one suit at a time, and asks the same of the others again."""
    question = ((key * MAX_SHAPES + others) * 5 + melds) * 2 + int(suit == 3) + 1
    slot = question * 0x3779B97F4A7C15 >> 40 & (1 << _MEMO_BITS) - 1
    entry = _memo()[slot]
    if entry >> 18 != question:
        entry = _memo()[slot] = question << 18 | _probe_suit(suit, key, others, melds)
    return entry


@inlined_kernel
def _regular_changes(keys: tuple[int, int, int, int], melds: int) -> tuple[int, int, int]:
    """The regular shanten, the kinds that lower it, and those that it can spare."""
    man, pin, sou, honours = shape_of(0, keys[0]), shape_of(1, keys[1]), shape_of(2, keys[2]), shape_of(3, keys[3])
    front, back = join(man, pin), join(sou, honours)
    entries = (
        _suit_changes(0, keys[0], join(pin, back), melds),
        _suit_changes(1, keys[1], join(man, back), melds),
        _suit_changes(2, keys[2], join(front, honours), melds),
        _suit_changes(3, keys[3], join(front, sou), melds),
    )
    useful = spare = 0
    for suit, entry in enumerate(entries):
        useful |= (entry & SUIT) << 9 * suit
        spare |= (entry >> 9 & SUIT) << 9 * suit
    return _shanten_by_shape()[join(front, back) * 5 + melds], useful, spare


@inlined_kernel
def _without(tiles: Concealed, kind: int) -> tuple[tuple[int, int, int, int], int, int]:
    """The keys and the held and paired kinds, were a tile of this kind gone; as they are for HIDDEN."""
    suit, digit, count = (-1, 0, 4) if kind == HIDDEN else (kind // 9, KEY_DIGIT[kind], tiles.counts[kind] + 0)
    man, pin = tiles.keys[0] - digit * int(suit == 0), tiles.keys[1] - digit * int(suit == 1)
    sou, honours = tiles.keys[2] - digit * int(suit == 2), tiles.keys[3] - digit * int(suit == 3)
    return (man, pin, sou, honours), tiles.held & ~(int(count == 1) << kind), tiles.paired & ~(int(count == 2) << kind)


@inlined_kernel
def after_discard(tiles: Concealed, kind: int, melds: int) -> tuple[int, int]:
    """The shanten without one tile of this kind, and the kinds that would then lower it."""
    keys, held, paired = _without(tiles, kind)
    regular, useful, _ = _regular_changes(keys, melds)
    seven_pairs, orphans = _closed_forms(held, paired, melds)
    now = min(regular, seven_pairs, orphans)
    mask = useful if regular == now else 0
    if seven_pairs == now:
        mask |= (held if count_bits(held) >= 7 else _ALL_KINDS) & ~paired
    if orphans == now:
        mask |= ORPHANS & ~held if paired & ORPHANS else ORPHANS
    return now, mask


@kernel
def accepts(tiles: Concealed, melds: int) -> int:
    """The kinds that lower the shanten of a hand about to draw. In tenpai these are its waits."""
    return after_discard(tiles, HIDDEN, melds)[1]


@kernel
def spare_kinds(tiles: Concealed, melds: int) -> int:
    """The kinds that can be discarded without raising the shanten."""
    regular, _, spare = _regular_changes(_without(tiles, HIDDEN)[0], melds)
    closed = min(_closed_forms(tiles.held, tiles.paired, melds))
    mask = spare if regular <= closed else 0
    others = tiles.held & ~mask if closed <= regular else 0
    while others:
        kind = lowest_bit(others)
        others &= others - 1
        _, held, paired = _without(tiles, kind)
        mask |= int(min(_closed_forms(held, paired, melds)) == closed) << kind
    return mask


@kernel
def waits_of(tiles: Concealed, melds: int) -> int:
    return accepts(tiles, melds) if shanten(tiles, melds) == 0 else 0
