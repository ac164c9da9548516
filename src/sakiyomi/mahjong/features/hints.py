"""v3's input with what its author left for the network to work out: shanten, ukeire and suji."""

from typing import Annotated

import numpy as np

from sakiyomi.kernels import has, kernel, threaded_kernel
from sakiyomi.mahjong.features.prospects import Outlook, live_tiles, set_outlook
from sakiyomi.mahjong.features.safety import Ground, grounds
from sakiyomi.mahjong.features.tokens import encode_tokens
from sakiyomi.mahjong.rules.shanten import after_discard, shanten
from sakiyomi.mahjong.rules.tiles import HIDDEN, KIND_OF, KINDS
from sakiyomi.structs import Array, Float, Struct, flatten


class Hint(Struct):
    """Of the hand after discarding a kind. With nothing to discard, of the hand as it is, on the kinds it accepts."""

    shanten_at_most: Annotated[list[Float], 4]
    keeps_shanten: Float
    ukeire: Float  # over 32, if it keeps the shanten
    share_of_widest: Float


HINT_SIZE = Hint.dtype.itemsize // 4 + 3 * 2  # and for each opponent: suji or wall; half suji


@kernel
def _fill_hints(outlook: Outlook, hints: list[Hint]) -> None:
    tiles, melds = outlook.tiles, outlook.table.players[outlook.seat].meld_count
    discarding, least, widest = tiles.size % 3 == 2, max(0, shanten(tiles, melds)), 1 / 32
    for kind in range(KINDS):
        if not discarding or has(tiles.held, kind):
            left, accepted = after_discard(tiles, kind if discarding else HIDDEN, melds)
            if discarding or has(accepted, kind):
                for level in range(4):
                    hints[kind].shanten_at_most[level] = left <= level
                hints[kind].keeps_shanten = left == least
                hints[kind].ukeire = live_tiles(outlook, accepted) / 32 * (left == least)
                widest = max(widest, hints[kind].ukeire)
    for kind in range(KINDS):
        hints[kind].share_of_widest = hints[kind].ukeire / widest


@threaded_kernel
def _encode_all(tables: Array, hands: Array, outlooks: Array, hints: Array) -> None:
    for row in range(len(tables)):
        set_outlook(outlooks[0], tables[row], hands[row])
        _fill_hints(outlooks[0], hints[row])


def encode_hinted_tokens(tables: Array, hands: Array) -> dict[str, Array]:
    hints, found = Hint.zeros((len(tables), KINDS)), grounds(tables, hands).transpose(0, 2, 1)
    _encode_all(tables, hands, Outlook.zeros(), hints)
    parts = [flatten(hints, np.float32), (found == Ground.SUJI) | (found == Ground.WALL), found == Ground.HALF_SUJI]
    return encode_tokens(tables, hands) | {"hints": np.concatenate(parts, 2)[:, KIND_OF]}
