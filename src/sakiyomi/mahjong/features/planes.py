"""Suphx's input: planes of zeros and ones, with a column for each kind.

A count takes four planes, the nth of which says "at least n". A category is a set of constant planes, and a number
is cut into buckets first. Seats are relative: 0 is the viewer.
"""

from typing import Annotated

import numpy as np

from sakiyomi.kernels import clear_record, copy_record, has, kernel, threaded_kernel
from sakiyomi.mahjong.features.lookahead import MAX_DEPTH, Search, look_ahead
from sakiyomi.mahjong.features.prospects import Outlook, set_outlook
from sakiyomi.mahjong.features.reading import Reading, read_seat
from sakiyomi.mahjong.rules.events import Kind, is_kan
from sakiyomi.mahjong.rules.scoring import melded_red_fives
from sakiyomi.mahjong.rules.state import Hand, Phase, Table, place_of, round_wind, seat_wind, visible_copies
from sakiyomi.mahjong.rules.tiles import EAST, HIDDEN, KINDS, dora_after, is_five, kind_of, red_five
from sakiyomi.structs import Array, Int8, Struct, flatten

RIVER_PLANES = 20  # the latest discards of a seat
POINT_LEVELS = (1000, 2000, 3900, 5200, 7700, 12000, 16000, 24000, 32000)
LOOKAHEAD_DETOURS = 1
LOOKAHEAD_WORK = 12_000

Count = Annotated[list[Int8], 4]


class SeatPlanes(Struct):
    melds: Annotated[list[Count], 4]  # in the order made
    river: Annotated[list[Int8], RIVER_PLANES]  # one discard a plane, the latest first
    discarded: Count
    from_hand: Int8
    riichi_tile: Int8
    genbutsu: Int8


class SeatConstants(Struct):
    riichi: Int8
    is_open: Int8
    melded_red: Int8
    is_dealer: Int8
    score_at_least: Annotated[list[Int8], 8]  # 6,000, 12,000...


class Constants(Struct):
    seats: Annotated[list[SeatConstants], 4]
    place: Annotated[list[Int8], 4]
    hands_left: Annotated[list[Int8], 8]
    honba: Count
    sticks: Count
    tiles_left_at_least: Annotated[list[Int8], 11]  # 6, 12...
    phase: Annotated[list[Int8], 5]


class Column(Struct):
    held: Count
    held_red: Int8
    drawn: Int8
    offered: Int8  # the tile that the seat is answering
    dora: Count
    visible: Count
    seat_wind: Int8
    round_wind: Int8
    rank: Annotated[list[Int8], 10]  # the last is for honours
    seats: Annotated[list[SeatPlanes], 4]
    constants: Constants


class Reach(Struct):
    """Whether discarding the kind can lead to a win of so many points by replacing at most so many tiles."""

    with_riichi: Annotated[list[Annotated[list[Int8], len(POINT_LEVELS)]], MAX_DEPTH]  # if the hand is closed
    without: Annotated[list[Annotated[list[Int8], len(POINT_LEVELS)]], MAX_DEPTH]


PLANE_COUNTS = {"planes": Column.dtype.itemsize, "planes+lookahead": Column.dtype.itemsize + Reach.dtype.itemsize}


@kernel
def _at_least(planes: list[int], count: int) -> None:
    for index in range(min(count, len(planes))):
        planes[index] = 1


@kernel
def _add_one(planes: list[int]) -> None:
    count = 1
    for plane in planes:
        count += plane
    _at_least(planes, count)


@kernel
def _fill_constants(table: Table, seat: int, constants: Constants) -> None:
    for offset in range(4):
        player, planes = table.players[(seat + offset) & 3], constants.seats[offset]
        planes.riichi, planes.is_open = int(player.declared), int(player.is_open)
        planes.melded_red = int(melded_red_fives(player) > 0)
        planes.is_dealer = int((seat + offset) & 3 == table.dealer)
        _at_least(planes.score_at_least, player.score // 6000)
    constants.place[place_of(table, seat)] = constants.hands_left[max(0, table.options.rounds - 1 - table.round)] = 1
    _at_least(constants.honba, table.honba)
    _at_least(constants.sticks, table.sticks)
    _at_least(constants.tiles_left_at_least, table.tiles_left // 6)
    constants.phase[max(0, table.phase - Phase.TURN)] = 1


@kernel
def _fill_seat(table: Table, seat: int, offset: int, reading: Reading, columns: list[Column]) -> None:
    player, later = table.players[seat], 0
    for index in range(player.meld_count):
        meld = player.melds[index]
        for tile in range(3 + int(is_kan(meld.kind))):
            _add_one(columns[meld.base + tile * int(meld.kind == Kind.CHI)].seats[offset].melds[index])
    for index in range(table.event_count - 1, -1, -1):
        event = table.events[index]
        if event.kind == Kind.DISCARD and event.seat == seat:
            planes = columns[kind_of(event.tile)].seats[offset]
            _add_one(planes.discarded)
            if later < RIVER_PLANES:
                planes.river[later] = 1
            later += 1
    for kind in range(KINDS):
        planes = columns[kind].seats[offset]
        planes.from_hand, planes.genbutsu = int(has(reading.from_hand, kind)), int(has(reading.safe, kind))
        planes.riichi_tile = int(kind == reading.riichi_kind)


@kernel
def _fill_columns(table: Table, hand: Hand, outlook: Outlook, reading: Reading, columns: list[Column]) -> None:
    _fill_constants(table, hand.seat, columns[0].constants)
    for kind in range(KINDS):
        column = columns[kind]
        if kind:
            copy_record(column.constants, columns[0].constants)
        _at_least(column.held, hand.tiles.counts[kind])
        _at_least(column.visible, visible_copies(table, kind))
        column.held_red = int(is_five(kind) and has(hand.tiles.reds, red_five(kind)))
        column.drawn = int(kind == kind_of(hand.drawn))
        column.offered = int(table.phase >= Phase.DISCARDED and kind == kind_of(table.last.tile))
        column.rank[kind % 9 if kind < EAST else 9] = 1
    columns[seat_wind(table, hand.seat)].seat_wind = columns[round_wind(table)].round_wind = 1
    for index in range(table.indicator_count):
        _add_one(columns[dora_after(table.indicators[index])].dora)
    for offset in range(4):
        clear_record(reading)
        read_seat(table, (hand.seat + offset) & 3, outlook.unseen, reading)
        _fill_seat(table, (hand.seat + offset) & 3, offset, reading, columns)


@threaded_kernel
def _encode_columns(
    tables: Array, hands: Array, outlooks: Array, readings: Array, columns: Array, offered: Array
) -> None:
    for row in range(len(tables)):
        table = tables[row]
        set_outlook(outlooks[0], table, hands[row])
        _fill_columns(table, hands[row], outlooks[0], readings[0], columns[row])
        offered[row] = kind_of(table.last.tile) if table.phase >= Phase.DISCARDED else HIDDEN


@threaded_kernel
def _encode_reach(tables: Array, hands: Array, outlooks: Array, searches: Array, reach: Array) -> None:
    search = searches[0]
    for row in range(len(tables)):
        set_outlook(outlooks[0], tables[row], hands[row])
        look_ahead(outlooks[0], LOOKAHEAD_DETOURS, LOOKAHEAD_WORK, search)
        for kind in range(KINDS):
            points = quiet_points = 0
            for depth in range(MAX_DEPTH):
                points = max(points, search.points[depth][kind])
                quiet_points = max(quiet_points, search.quiet_points[depth][kind])
                for index in range(len(POINT_LEVELS) if points else 0):
                    reach[row, kind].with_riichi[depth][index] = points >= POINT_LEVELS[index]
                    reach[row, kind].without[depth][index] = quiet_points >= POINT_LEVELS[index]


def encode_planes(tables: Array, hands: Array) -> dict[str, Array]:
    """`planes` is [rows, 34, planes]. `offered` is the kind that a call would take, or 37."""
    columns, offered = Column.zeros((len(tables), KINDS)), np.zeros(len(tables), np.int64)
    _encode_columns(tables, hands, Outlook.zeros(), Reading.zeros(), columns, offered)
    return {"planes": flatten(columns, np.int8), "offered": offered}


def lookahead_planes(tables: Array, hands: Array) -> Array:
    reach = Reach.zeros((len(tables), KINDS))
    _encode_reach(tables, hands, Outlook.zeros(), Search.zeros(), reach)
    return flatten(reach, np.int8)


def encode_planes_ahead(tables: Array, hands: Array) -> dict[str, Array]:
    arrays = encode_planes(tables, hands)
    return arrays | {"planes": np.concatenate([arrays["planes"], lookahead_planes(tables, hands)], 2)}
