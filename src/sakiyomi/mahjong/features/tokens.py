"""v3's input: one round token, 37 tile tokens and up to 128 event tokens. Seats are relative: 0 is the viewer."""

from enum import IntEnum
from typing import Annotated

import numpy as np

from sakiyomi.kernels import has, kernel, threaded_kernel
from sakiyomi.mahjong.rules.actions import Move, action_of
from sakiyomi.mahjong.rules.events import Event, Kind, is_call, is_meld, played_tile
from sakiyomi.mahjong.rules.shanten import count_of
from sakiyomi.mahjong.rules.state import LIVE_TILES, Hand, Phase, Table, place_of, seat_wind
from sakiyomi.mahjong.rules.tiles import (
    EAST,
    FIRST_RED,
    HIDDEN,
    TILES,
    copies_of,
    dora_after,
    is_five,
    kind_of,
    red_five,
)
from sakiyomi.structs import Array, Float, Int8, Int64, Struct, flatten

MAX_EVENT_TOKENS = 128
MAX_TURN = 31


class Flag(IntEnum):
    TSUMOGIRI = 1
    RIICHI_TILE = 2
    AFTER_RIICHI = 4
    CALLED = 8
    CALL = 16  # + the call's place in the action table, from Move.CHI


class RoundToken(Struct):
    round_wind: Annotated[list[Float], 3]  # East, South, later
    seat_wind: Annotated[list[Float], 4]
    is_dealer: Float
    hand_number: Annotated[list[Float], 4]
    honba: Float
    sticks: Float
    turn: Float
    tiles_left: Float
    score: Float
    score_gaps: Annotated[list[Float], 3]
    place: Annotated[list[Float], 4]
    riichi: Annotated[list[Float], 4]
    riichi_turns: Annotated[list[Float], 3]
    melds: Annotated[list[Float], 4]
    is_last_hand: Float
    is_east_only: Float
    open_tanyao: Float
    indicators: Float
    is_answering: Float  # to another seat's tile
    has_just_called: Float


class OpponentTile(Struct):
    discarded: Int8
    from_hand: Int8  # of those discards
    genbutsu: Int8
    riichi_tile: Int8
    melded: Int8


class TileToken(Struct):
    held: Int8
    melded: Int8
    dora: Int8
    visible: Int8
    unseen: Int8
    opponents: Annotated[list[OpponentTile], 3]


class EventToken(Struct):
    kind: Int8  # 0 is padding
    seat: Int8
    tile: Int8
    turn: Int8  # how many discards that seat had made
    flags: Int8
    position: Int8


class _Progress(Struct):
    """Scratch: the state of each relative seat partway through the events."""

    turns: Annotated[list[Int8], 4]
    riichi_flag: Annotated[list[Int8], 4]  # of its next discard
    safe: Annotated[list[Int64], 4]  # kinds that it cannot ron


ROUND_SIZE = RoundToken.dtype.itemsize // 4
TILE_SIZE = TileToken.dtype.itemsize
EVENT_VOCABULARY = (Kind.WIN.value, 4, TILES + 1, MAX_TURN + 1, Flag.CALL + Move.WIN - Move.CHI, MAX_EVENT_TOKENS)


@kernel
def _fill_round(table: Table, seat: int, token: RoundToken) -> None:
    own = table.players[seat]
    token.round_wind[min(table.round // 4, 2)] = token.seat_wind[seat_wind(table, seat) - EAST] = 1
    token.hand_number[table.round % 4] = token.place[place_of(table, seat)] = 1
    token.is_dealer = seat == table.dealer
    token.honba, token.sticks = table.honba / 4, table.sticks / 4
    token.turn, token.tiles_left = own.discard_count / 18, table.tiles_left / LIVE_TILES
    token.score = own.score / 25000
    for offset in range(4):
        player = table.players[(seat + offset) & 3]
        token.riichi[offset], token.melds[offset] = player.declared, player.meld_count / 4
        if offset:
            token.score_gaps[offset - 1] = (own.score - player.score) / 25000
    token.is_last_hand, token.is_east_only = table.round >= table.options.rounds - 1, table.options.rounds == 4
    token.open_tanyao, token.indicators = table.options.open_tanyao, table.indicator_count / 5
    token.is_answering, token.has_just_called = table.phase >= Phase.DISCARDED, table.phase == Phase.AFTER_CALL


@kernel
def _has_token(event: Event, seat: int) -> bool:
    return (
        event.seat == seat if event.kind == Kind.DRAW else event.kind != Kind.RIICHI_ACCEPTED and event.kind < Kind.WIN
    )


@kernel
def _note_discard(event: Event, seat: int, progress: _Progress, tiles: list[TileToken]) -> int:
    """Count a discard by this relative seat, and return its flags."""
    flags = int(event.tsumogiri) | progress.riichi_flag[seat]
    progress.turns[seat] += 1
    for other in range(4):
        if other == seat or progress.riichi_flag[other]:
            progress.safe[other] |= 1 << kind_of(event.tile)
    if seat:
        counts = tiles[event.tile].opponents[seat - 1]
        counts.discarded += 1
        counts.from_hand += int(not event.tsumogiri)
        counts.riichi_tile |= int(progress.riichi_flag[seat] == Flag.RIICHI_TILE)
    if progress.riichi_flag[seat]:
        progress.riichi_flag[seat] = Flag.AFTER_RIICHI
    return flags


@kernel
def _note_meld(event: Event, seat: int, tiles: list[TileToken]) -> None:
    for index in range(-int(is_call(event.kind)), 4):
        tile = event.tile if index < 0 else played_tile(event, index)
        if tile != HIDDEN and seat:
            tiles[tile].opponents[seat - 1].melded += 1
        elif tile != HIDDEN:
            tiles[tile].melded += 1


@kernel
def _walk_events(
    table: Table, hand: Hand, progress: _Progress, round_: RoundToken, tiles: list[TileToken], events: list[EventToken]
) -> int:
    """Fill the event tokens, and whatever else depends on the order of events. Returns the number of tokens."""
    position = draws = discard = 0
    if table.event_count > MAX_EVENT_TOKENS:  # start below zero to keep the latest
        for index in range(table.event_count):
            position -= int(_has_token(table.events[index], hand.seat))
        position = min(0, position + MAX_EVENT_TOKENS)
    for index in range(table.event_count):
        event = table.events[index]
        if not _has_token(event, hand.seat):
            continue
        seat = 0 if event.kind == Kind.INDICATOR else (event.seat - hand.seat) & 3
        tile, turn, flags = event.tile, progress.turns[seat], 0
        if event.kind == Kind.DISCARD:
            flags, discard = _note_discard(event, seat, progress, tiles), position
        elif event.kind == Kind.DRAW:
            tile, draws = hand.draws[draws], draws + 1
        elif event.kind == Kind.RIICHI:
            progress.riichi_flag[seat] = Flag.RIICHI_TILE
            if seat:
                round_.riichi_turns[seat - 1] = (turn + 1) / 18
        elif is_meld(event.kind):
            _note_meld(event, seat, tiles)
            if is_call(event.kind):
                flags = Flag.CALL + action_of(event) - Move.CHI
                if discard >= 0:
                    events[discard].flags |= Flag.CALLED
        if position >= 0:
            token = events[position]
            token.kind, token.seat, token.tile = event.kind, seat, tile
            token.turn, token.flags, token.position = min(turn, MAX_TURN), flags, position
        position += 1
    return position


@kernel
def _fill_tiles(table: Table, hand: Hand, progress: _Progress, tiles: list[TileToken]) -> None:
    for tile in range(TILES):
        token, held = tiles[tile], count_of(hand.tiles, tile)
        token.held, token.visible, token.dora = held, table.visible[tile], int(tile >= FIRST_RED)
        token.unseen = copies_of(tile, table.options.red_fives) - held - table.visible[tile]
        for seat in range(1, 4):
            token.opponents[seat - 1].genbutsu = int(has(progress.safe[seat], kind_of(tile)))
    for index in range(table.indicator_count):
        dora = dora_after(table.indicators[index])
        tiles[dora].dora += 1
        if is_five(dora):
            tiles[red_five(dora)].dora += 1


@threaded_kernel
def _encode_all(
    tables: Array, hands: Array, progress: Array, rounds: Array, tiles: Array, events: Array, lengths: Array
) -> None:
    for row in range(len(tables)):
        _fill_round(tables[row], hands[row].seat, rounds[row])
        lengths[row] = _walk_events(tables[row], hands[row], progress[row], rounds[row], tiles[row], events[row])
        _fill_tiles(tables[row], hands[row], progress[row], tiles[row])


def encode_tokens(tables: Array, hands: Array) -> dict[str, Array]:
    rows = len(tables)
    rounds, tiles, events = (
        RoundToken.zeros(rows),
        TileToken.zeros((rows, TILES)),
        EventToken.zeros((rows, MAX_EVENT_TOKENS)),
    )
    lengths = np.zeros(rows, np.int64)
    _encode_all(tables, hands, _Progress.zeros(rows), rounds, tiles, events, lengths)
    return {
        "round": flatten(rounds, np.float32),
        "tiles": flatten(tiles, np.int8),
        "sequence": flatten(events, np.int8),
        "length": lengths,
    }
