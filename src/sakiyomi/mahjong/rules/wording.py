"""Events and yaku in plain words, for messages and reports."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from sakiyomi.mahjong.rules.events import Event, EventTuple, Kind, consumed_tile
from sakiyomi.mahjong.rules.tiles import HIDDEN, MJAI_NAMES
from sakiyomi.mahjong.rules.yaku import Yaku


@cache
def consumed_tiles(meld: EventTuple) -> tuple[int, ...]:
    """A meld's tiles other than the called or added one."""
    record = np.array([meld], Event.dtype)[0]
    return tuple(tile for index in range(4) if (tile := consumed_tile(record, index)) != HIDDEN)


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
