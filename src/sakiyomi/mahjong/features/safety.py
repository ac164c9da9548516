"""The plain grounds on which players judge a tile safe against an opponent."""

from enum import IntEnum

import numpy as np

from sakiyomi.kernels import clear_record, has, kernel
from sakiyomi.mahjong.features.prospects import Outlook, set_outlook
from sakiyomi.mahjong.features.reading import Reading, read_seat
from sakiyomi.mahjong.rules.state import visible_copies
from sakiyomi.mahjong.rules.tiles import EAST, KINDS
from sakiyomi.structs import Array


class Ground(IntEnum):
    GENBUTSU = 0  # in its river, or passed after its riichi
    SUJI = 1  # every two-sided wait on it would be furiten
    WALL = 2  # every other one needs a kind whose four copies are in sight
    HALF_SUJI = 3  # one of its two two-sided waits is ruled out
    NO_SUJI = 4
    LAST_HONOUR = 5  # no other copy is unseen
    SEEN_HONOUR = 6
    LIVE_HONOUR = 7  # no copy is on the table


@kernel
def _ground(outlook: Outlook, safe: int, kind: int) -> Ground:
    if has(safe, kind):
        return Ground.GENBUTSU
    if kind >= EAST:
        if outlook.unseen[kind] == 0:
            return Ground.LAST_HONOUR
        return Ground.SEEN_HONOUR if visible_copies(outlook.table, kind) else Ground.LIVE_HONOUR
    sides = furiten = walled = 0
    for step in (-1, 1):
        if 0 <= kind % 9 + 3 * step <= 8:
            sides += 1
            if has(safe, kind + 3 * step):
                furiten += 1
            elif outlook.unseen[kind + step] == 0 or outlook.unseen[kind + 2 * step] == 0:
                walled += 1
    if furiten + walled == sides:
        return Ground.WALL if walled else Ground.SUJI
    return Ground.HALF_SUJI if furiten else Ground.NO_SUJI


@kernel
def _find_grounds(tables: Array, hands: Array, outlooks: Array, readings: Array, found: Array) -> None:
    outlook, reading = outlooks[0], readings[0]
    for row in range(len(tables)):
        set_outlook(outlook, tables[row], hands[row])
        for index in range(3):
            clear_record(reading)
            read_seat(tables[row], (hands[row].seat + 1 + index) & 3, outlook.unseen, reading)
            for kind in range(KINDS):
                found[row, index, kind] = _ground(outlook, reading.safe, kind)


def grounds(tables: Array, hands: Array) -> Array:
    """A Ground for each row, opponent in turn order, and kind."""
    found = np.zeros((len(tables), 3, KINDS), np.int8)
    _find_grounds(tables, hands, Outlook.zeros(), Reading.zeros(), found)
    return found
