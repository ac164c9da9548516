"""Events and yaku in plain words, for messages and reports."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from sakiyomi.errors import MalformedError
from sakiyomi.mahjong.rules.events import Event, EventTuple, Kind, consumed_tile
from sakiyomi.mahjong.rules.tiles import EAST, FIRST_RED, HIDDEN, KIND_OF, MJAI_NAMES
from sakiyomi.mahjong.rules.yaku import Yaku


@cache
def consumed_tiles(meld: EventTuple) -> tuple[int, ...]:
    """A meld's tiles other than the called or added one."""
    record = np.array([meld], Event.dtype)[0]
    return tuple(tile for index in range(4) if (tile := consumed_tile(record, index)) != HIDDEN)


def meld_of(kind: int, seat: int, tile: int, source: int, consumed: list[int]) -> EventTuple:
    """The event of a meld that outside input describes. A closed kan has all its tiles in `consumed`."""
    consumed = sorted(consumed)
    tile = KIND_OF[consumed[0]] if kind == Kind.CLOSED_KAN else tile
    kinds = {KIND_OF[member] for member in (tile, *consumed)}
    meld = EventTuple(kind, seat, tile, source, base := min(kinds), max(consumed, default=0) >= FIRST_RED)
    expected = {*range(base, base + 3)} if base < EAST and base % 9 <= 6 else set()
    if kinds != (expected if kind == Kind.CHI else {base}) or sorted(consumed_tiles(meld)) != consumed:
        names = " ".join(MJAI_NAMES[member] for member in (tile, *consumed))
        raise MalformedError(f"{names} is no {Kind(kind).name.lower().replace('_', ' ')}")
    return meld


def describe(event: EventTuple, names: Sequence[str] = MJAI_NAMES) -> str:
    """What happens, without the seat: `discard 5mr`, `chi 4p with 5p 6p`, `four winds`."""
    if not 0 <= event.kind < len(Kind) or not 0 <= event.tile <= HIDDEN:
        return "an unknown event"
    kind = Kind(event.kind)
    words = [kind.name.lower().replace("_", " ")]
    if kind == Kind.NONE:
        words = ["pass"]
    elif kind == Kind.WIN:
        words = ["tsumo" if event.source == event.seat else "ron"]
    if event.tile != HIDDEN:
        words.append(names[event.tile])
    if kind in (Kind.CHI, Kind.PON):
        words += ["with", *(names[tile] for tile in consumed_tiles(event) if 0 <= tile < HIDDEN)]
    return " ".join(words)


def yaku_name(yaku: int) -> str:
    return Yaku(yaku).name.lower().replace("_", " ")
