"""Checking an mjlog's tiles against its shuffle seed.

A replay cannot notice an altered tile that is never played. Tenhou publishes how it shuffles, and logs the seed.
"""

import base64
import hashlib

import numpy as np

from sakiyomi.errors import IllegalError, MalformedError
from sakiyomi.kernels import kernel
from sakiyomi.mahjong.records.record import Record
from sakiyomi.mahjong.rules.events import HandLog, Kind, is_kan
from sakiyomi.mahjong.rules.settings import hand_name
from sakiyomi.mahjong.rules.tiles import HIDDEN
from sakiyomi.mahjong.rules.wall import WALL_SIZE, tile_of_copy
from sakiyomi.structs import Array, Rows

_SEED_BYTES = 4 * 624
_BLOCKS = 9  # of 128 bytes from the Mersenne Twister for each hand, each hashed into 16 random numbers
_twister = np.random.RandomState()


def random_numbers(seed: str, hands: int) -> Array:
    """The 144 numbers that shuffle each hand's wall."""
    try:
        key = np.frombuffer(base64.b64decode(seed), "<u4", _SEED_BYTES // 4)
    except ValueError:
        raise MalformedError("the shuffle seed is damaged") from None
    _twister.seed(key)
    stream = _twister.bytes(128 * _BLOCKS * hands)
    hashed = b"".join(hashlib.sha512(stream[at : at + 128]).digest() for at in range(0, len(stream), 128))
    return np.frombuffer(hashed, "<u4").reshape(hands, -1).astype(np.int64)


@kernel
def shuffle_like_tenhou(wall: Rows[int], numbers: Rows[int], red_fives: bool) -> None:
    """Tiles are dealt and drawn from the far end; the dead wall is the near one."""
    for place in range(WALL_SIZE):
        wall[place] = tile_of_copy(place, red_fives)
    for place in range(WALL_SIZE - 1):
        other = place + numbers[place] % (WALL_SIZE - place)
        wall[place], wall[other] = wall[other], wall[place]


@kernel
def _follows_wall(log: HandLog, wall: Rows[int]) -> bool:
    for turn in range(4):  # from the dealer: four tiles three times, and then one
        seat, unmatched = (log.start.round + turn) % 4, (1 << 13) - 1
        for index in range(13):
            tile = wall[WALL_SIZE - 1 - (16 * (index // 4) + 4 * turn + index % 4 if index < 12 else 48 + turn)]
            for slot in range(13):
                if unmatched >> slot & 1 and log.dealt[seat][slot] == tile:
                    unmatched ^= 1 << slot
                    break
        if unmatched:
            return False
    live, kans, indicators, after_kan = WALL_SIZE - 1 - 52, 0, 0, False
    for index in range(log.event_count):
        event, place = log.events[index], -1
        if event.kind == Kind.DRAW and after_kan:
            place, kans, after_kan = kans ^ 1, kans + 1, False
        elif event.kind == Kind.DRAW:
            place, live = live, live - 1
        elif event.kind == Kind.INDICATOR:
            place, indicators = 5 + 2 * indicators, indicators + 1
        after_kan |= is_kan(event.kind)
        if place >= 0 and wall[place] != event.tile:
            return False
    for index in range(log.result_count):
        for depth in range(indicators):
            if log.results[index].ura[depth] not in (HIDDEN, wall[4 + 2 * depth]):
                return False
    return True


@kernel
def _first_stray_hand(logs: Rows[HandLog], numbers: Array, wall: Array, red_fives: bool) -> int:
    for index in range(len(logs)):
        shuffle_like_tenhou(wall, numbers[index], red_fives)
        if not _follows_wall(logs[index], wall):
            return index
    return -1


def check_shuffle(record: Record) -> None:
    """For a checked game. One without a seed passes."""
    if record.shuffle_seed:
        numbers, wall = random_numbers(record.shuffle_seed, len(record.hands)), np.empty(WALL_SIZE, np.int64)
        if (index := _first_stray_hand(record.hands, numbers, wall, record.rules.red_fives)) >= 0:
            start = record.hands["start"][index]
            raise IllegalError(
                f"{hand_name(start['round'], start['honba'])}: the tiles do not match the log's shuffle seed"
            )
