"""Building hand logs from what a text format states."""

from collections.abc import Sequence

import numpy as np

from sakiyomi.errors import MalformedError
from sakiyomi.mahjong.rules.events import MAX_EVENTS, UNSTATED, EventTuple, HandLog, Kind, Result
from sakiyomi.mahjong.rules.tiles import FIRST_RED, HIDDEN
from sakiyomi.structs import Array


def unstated_result() -> Array:
    return np.full(Result.dtype.itemsize // 4, UNSTATED, np.int32).view(Result.dtype)[0]


def padded(tiles: list[int], size: int) -> list[int]:
    return tiles + [HIDDEN] * (size - len(tiles))


def hand_log(start: tuple[object, ...], dealt: list[list[int]], events: list[bytes], results: Sequence[Array]) -> bytes:
    """`events` are each laid out as an Event. Three wins, which some hosts pay, become one triple ron that pays."""
    if len(results) == 3 and all(event[0] == Kind.WIN for event in events[-3:]):
        merged = unstated_result()
        merged["scores"] = results[-1]["scores"]
        if all(result["deltas"][0] != UNSTATED for result in results):
            merged["deltas"] = sum(result["deltas"] for result in results)
        events, results = [*events[:-3], bytes(EventTuple(Kind.TRIPLE_RON, 0, HIDDEN, 0))], [merged]
    if len(results) > 2 or len(events) > MAX_EVENTS:
        raise MalformedError(f"a hand has more than {MAX_EVENTS} events, or more than two results")
    logs = HandLog.zeros()
    log = logs[0]
    logs["start"] = start
    log["dealt"], log["event_count"], log["result_count"] = dealt, len(events), len(results)
    log["events"].view(np.int64)[: len(events)] = np.frombuffer(b"".join(events), np.int64)
    log["results"]["ura"] = HIDDEN
    for index, result in enumerate(results):
        log["results"][index] = result
    return logs.tobytes()


def joined(logs: Sequence[bytes]) -> Array:
    return np.frombuffer(bytearray().join(logs), HandLog.dtype)


def has_red_fives(logs: Array) -> bool:
    """A short game can have red fives and show none; a longer one practically never does."""
    tiles = np.hstack([logs["dealt"].reshape(len(logs), 52), logs["events"]["tile"]])
    return len(logs) < 3 or bool(((tiles >= FIRST_RED) & (tiles < HIDDEN)).any())
