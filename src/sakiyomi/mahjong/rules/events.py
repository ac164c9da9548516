"""Events, and the log of one hand: what the referee writes and what every reader produces."""

from enum import IntEnum
from typing import Annotated, NamedTuple

from sakiyomi.kernels import kernel
from sakiyomi.mahjong.rules.tiles import HIDDEN, is_five, kind_of, red_five
from sakiyomi.structs import Bool, Int8, Int32, Struct

MAX_EVENTS = 200  # a hand has at most 70 draws, 86 discards, 20 melds, 8 riichi events, 5 indicators and 2 results
MAX_INDICATORS = 5
YAKU_COUNT = 55
NOBODY = -1
UNSTATED = -(2**31)  # a number that a log leaves out


class Kind(IntEnum):
    """What an event is. Packed games store these numbers."""

    NONE = 0  # a pass; never logged
    DRAW = 1
    DISCARD = 2
    CHI = 3
    PON = 4
    OPEN_KAN = 5
    ADDED_KAN = 6
    CLOSED_KAN = 7
    RIICHI = 8
    RIICHI_ACCEPTED = 9
    INDICATOR = 10
    WIN = 11
    EXHAUSTIVE_DRAW = 12
    NAGASHI_MANGAN = 13
    NINE_TERMINALS = 14
    FOUR_WINDS = 15
    FOUR_RIICHI = 16
    FOUR_KANS = 17
    TRIPLE_RON = 18
    SOME_DRAW = 19  # in a log that does not say which


class Event(Struct):
    kind: Int8
    seat: Int8  # who acts, counted from the first dealer; 0 where nobody does
    tile: Int8  # drawn, discarded, called, added, turned over or won on; a closed kan's kind; else HIDDEN
    source: Int8  # whose tile a call or a win takes; else `seat`
    base: Int8  # a meld's lowest kind
    red: Bool  # whether a meld has a red five besides `tile`
    tsumogiri: Bool  # whether a discard is the tile just drawn
    absent: Int8  # the mask of seats that are disconnected


class EventTuple(NamedTuple):
    """An Event as Python code handles it."""

    kind: int
    seat: int
    tile: int
    source: int
    base: int = 0
    red: bool = False
    tsumogiri: bool = False
    absent: int = 0


class Start(Struct):
    """The state between two hands."""

    round: Int32  # 0 is East 1, 4 is South 1; the dealer is `round % 4`
    honba: Int32
    sticks: Int32
    scores: Annotated[list[Int32], 4]


class Result(Struct):
    """The details of an event that ends a hand. Every field is a 32-bit number, and may be UNSTATED in a log."""

    hands: Annotated[list[Annotated[list[Int32], 14]], 4]  # shown tiles by number, then HIDDEN; a ron tile is left out
    tenpai: Annotated[list[Int32], 4]  # at an exhaustive draw
    indicators: Annotated[list[Int32], MAX_INDICATORS]  # of a win, then HIDDEN
    ura: Annotated[list[Int32], MAX_INDICATORS]  # of a win in riichi, then HIDDEN
    yaku: Annotated[list[Int32], YAKU_COUNT]  # the han of each; 13 for a yakuman
    han: Int32
    fu: Int32
    points: Int32  # without honba and sticks
    liable: Int32  # a seat other than the discarder, or NOBODY
    deltas: Annotated[list[Int32], 4]
    scores: Annotated[list[Int32], 4]  # after the deltas


class HandLog(Struct):
    start: Start
    dealt: Annotated[list[Annotated[list[Int8], 13]], 4]
    event_count: Int32
    events: Annotated[list[Event], MAX_EVENTS]  # the first turns the dora indicator
    result_count: Int32
    results: Annotated[list[Result], 2]  # of the last events; two for a double ron


@kernel
def set_event(event: Event, kind: int, seat: int, tile: int) -> None:
    event.kind = kind
    event.seat = event.source = seat
    event.tile = tile
    event.base = event.absent = 0
    event.red = event.tsumogiri = False


@kernel
def same_event(one: Event, other: Event) -> bool:
    if one.kind == Kind.SOME_DRAW:
        return other.kind >= Kind.EXHAUSTIVE_DRAW
    return (
        one.kind == other.kind
        and one.seat == other.seat
        and one.tile == other.tile
        and one.source == other.source
        and one.base == other.base
        and one.red == other.red
        and one.tsumogiri == other.tsumogiri
    )


@kernel
def is_call(kind: int) -> bool:
    return Kind.CHI <= kind <= Kind.OPEN_KAN


@kernel
def is_kan(kind: int) -> bool:
    return Kind.OPEN_KAN <= kind <= Kind.CLOSED_KAN


@kernel
def is_meld(kind: int) -> bool:
    return Kind.CHI <= kind <= Kind.CLOSED_KAN


@kernel
def consumed_tile(meld: Event, index: int) -> int:
    """The tiles of a meld other than the called or added one, a red five last among equals; then HIDDEN."""
    count = 4 if meld.kind == Kind.CLOSED_KAN else 3 if is_kan(meld.kind) else 2
    if index >= count:
        return HIDDEN
    if meld.kind != Kind.CHI:
        return red_five(meld.base) if meld.red and index == count - 1 else meld.base
    kind = meld.base + index + int(meld.base + index >= kind_of(meld.tile))
    return red_five(kind) if meld.red and is_five(kind) else kind


@kernel
def played_tile(event: Event, index: int) -> int:
    """The tiles that an event moves out of its seat's hand; then HIDDEN."""
    if event.kind == Kind.DISCARD or event.kind == Kind.ADDED_KAN:
        return event.tile if index == 0 else HIDDEN
    return consumed_tile(event, index) if is_meld(event.kind) else HIDDEN
