"""The public table and a seat's private hand. Only applying an event changes either."""

from enum import IntEnum
from typing import Annotated

from sakiyomi.kernels import clear_record, copy_record, has, kernel
from sakiyomi.mahjong.rules.events import (
    MAX_EVENTS,
    MAX_INDICATORS,
    NOBODY,
    Event,
    Kind,
    Start,
    is_call,
    is_kan,
    is_meld,
    played_tile,
)
from sakiyomi.mahjong.rules.shanten import Concealed, add_tile, remove_tile, waits_of
from sakiyomi.mahjong.rules.tiles import DRAGONS, EAST, HIDDEN, TILES, WINDS, is_five, kind_of, red_five
from sakiyomi.structs import Bool, Int8, Int16, Int32, Int64, Rows, Struct

LIVE_TILES = 70  # draws in a hand, replacement draws included
RIICHI_STICK = 1000


class Phase(IntEnum):
    IDLE = 0  # nobody has a choice
    TURN = 1  # the last event's seat has drawn
    AFTER_RIICHI = 2  # it has declared riichi, and must discard
    AFTER_CALL = 3  # it has called chi or pon, and must discard
    DISCARDED = 4  # the others may answer its discard
    ADDED_KAN = 5  # the others may rob its kan


class Options(Struct):
    rounds: Int8  # 1, 4 or 8
    red_fives: Bool
    open_tanyao: Bool


class Player(Struct):
    """What everyone knows of a seat."""

    score: Int32
    river: Int64  # the kinds discarded, called ones included
    discard_count: Int8
    was_called: Bool  # whether one of the discards was
    declared: Bool  # riichi, accepted or not
    riichi: Bool  # accepted
    double_riichi: Bool
    ippatsu: Bool
    is_open: Bool
    kan_count: Int8
    liable: Int8  # the seat that fed the last dragon or wind meld, or NOBODY
    meld_count: Int8
    triplets: Int64  # the kinds of the pons and kans
    melds: Annotated[list[Event], 4]  # an added kan takes its pon's place, and keeps its source


class Table(Struct):
    options: Options
    round: Int8
    dealer: Int8
    honba: Int16
    sticks: Int16
    phase: Int8
    last: Event  # the latest draw (its tile HIDDEN), discard or meld
    replacement: Bool  # whether the latest draw followed a kan
    tiles_left: Int8
    kan_count: Int8
    interrupted: Bool  # whether anyone has made a meld
    indicator_count: Int8
    indicators: Annotated[list[Int8], MAX_INDICATORS]
    visible: Annotated[list[Int8], TILES]  # in rivers, melds and indicators
    players: Annotated[list[Player], 4]
    event_count: Int16
    events: Annotated[list[Event], MAX_EVENTS]  # of this hand, drawn tiles HIDDEN


class Hand(Struct):
    """What only one seat knows."""

    seat: Int8
    drawn: Int8  # HIDDEN unless the seat holds a fresh draw
    passing: Bool  # whether the latest tile from another seat is one of the waits
    missed: Bool  # whether an earlier one was, since the seat's discard or riichi
    tiles: Concealed
    waits: Int64  # as of the deal or the seat's latest discard or kan
    moves: Int64  # the legal actions below Move.KAN, as `offer_actions` found them
    kans: Int64  # the kinds for a legal closed or added kan, likewise
    draw_count: Int8
    draws: Annotated[list[Int8], LIVE_TILES]


@kernel
def reset_table(table: Table, start: Start) -> None:
    rounds, red_fives, open_tanyao = table.options.rounds, table.options.red_fives, table.options.open_tanyao
    clear_record(table)
    table.options.rounds, table.options.red_fives, table.options.open_tanyao = rounds, red_fives, open_tanyao
    table.round, table.dealer = start.round, start.round % 4
    table.honba, table.sticks = start.honba, start.sticks
    table.tiles_left = LIVE_TILES
    for seat in range(4):
        table.players[seat].score = start.scores[seat]
        table.players[seat].liable = NOBODY


@kernel
def reset_hand(hand: Hand, seat: int, dealt: Rows[int]) -> None:
    clear_record(hand)
    hand.seat, hand.drawn = seat, HIDDEN
    for index in range(13):
        add_tile(hand.tiles, dealt[index])
    hand.waits = waits_of(hand.tiles, 0)


@kernel
def seat_wind(table: Table, seat: int) -> int:
    return EAST + ((seat - table.dealer) & 3)


@kernel
def round_wind(table: Table) -> int:
    return EAST + (table.round // 4 & 3)


@kernel
def place_of(table: Table, seat: int) -> int:
    """0 for the leader. Ties go to the seat nearer the first dealer."""
    place, score = 0, table.players[seat].score
    for other in range(4):
        place += int(table.players[other].score + int(other < seat) > score)
    return place


@kernel
def visible_copies(table: Table, kind: int) -> int:
    return table.visible[kind] + (table.visible[red_five(kind)] if is_five(kind) else 0)


@kernel
def is_first_turn(table: Table, seat: int) -> bool:
    return table.players[seat].discard_count == 0 and not table.interrupted


@kernel
def pon_index(player: Player, kind: int) -> int:
    """Which of the player's melds is a pon of this kind; -1 if none is."""
    for index in range(player.meld_count):
        if player.melds[index].kind == Kind.PON and player.melds[index].base == kind:
            return index
    return -1


@kernel
def add_meld(table: Table, meld: Event) -> None:
    player = table.players[meld.seat]
    if meld.kind == Kind.ADDED_KAN:
        pon = player.melds[pon_index(player, meld.base)]
        pon.kind = Kind.ADDED_KAN
        pon.tile, pon.red = meld.tile, meld.red
    else:
        copy_record(player.melds[player.meld_count], meld)
        player.meld_count += 1
        player.triplets |= int(meld.kind != Kind.CHI) << meld.base
    if is_call(meld.kind):
        player.is_open = table.players[meld.source].was_called = True
        for honours in (DRAGONS, WINDS):
            if has(honours, meld.base) and player.triplets & honours == honours:
                player.liable = meld.source
    player.kan_count += int(is_kan(meld.kind))
    table.kan_count += int(is_kan(meld.kind))
    table.interrupted = True


@kernel
def _end_ippatsu(table: Table) -> None:
    for seat in range(4):
        table.players[seat].ippatsu = False


@kernel
def apply_to_table(table: Table, event: Event) -> None:
    player, seen = table.players[event.seat], table.events[table.event_count]
    copy_record(seen, event)
    seen.absent = 0
    table.event_count += 1
    table.phase = Phase.IDLE
    if event.kind == Kind.DRAW:
        seen.tile = HIDDEN
        table.phase = Phase.TURN
        table.tiles_left -= 1
        table.replacement = is_kan(table.last.kind)
        if table.replacement:  # only now does a kan stand
            _end_ippatsu(table)
    elif event.kind == Kind.DISCARD:
        table.phase = Phase.DISCARDED
        table.visible[event.tile] += 1
        player.river |= 1 << kind_of(event.tile)
        player.discard_count += 1
        player.ippatsu = False
    elif is_meld(event.kind):
        add_meld(table, event)
        for index in range(4):
            tile = played_tile(event, index)
            if tile != HIDDEN:
                table.visible[tile] += 1
        if event.kind == Kind.ADDED_KAN:
            table.phase = Phase.ADDED_KAN
        elif not is_kan(event.kind):
            table.phase = Phase.AFTER_CALL
            _end_ippatsu(table)
    elif event.kind == Kind.RIICHI:
        table.phase = Phase.AFTER_RIICHI
        player.declared, player.double_riichi = True, is_first_turn(table, event.seat)
    elif event.kind == Kind.RIICHI_ACCEPTED:
        player.riichi = player.ippatsu = True
        player.score -= RIICHI_STICK
        table.sticks += 1
    elif event.kind == Kind.INDICATOR:
        table.indicators[table.indicator_count] = event.tile
        table.indicator_count += 1
        table.visible[event.tile] += 1
    if event.kind <= Kind.CLOSED_KAN:
        copy_record(table.last, seen)


@kernel
def apply_to_hand(table: Table, hand: Hand, event: Event) -> None:
    """Follows `apply_to_table` of the same event."""
    if event.seat != hand.seat:
        if event.kind == Kind.DISCARD or event.kind == Kind.ADDED_KAN:
            hand.missed |= hand.passing
            hand.passing = has(hand.waits, kind_of(event.tile))
    elif event.kind == Kind.DRAW:
        add_tile(hand.tiles, event.tile)
        hand.drawn = hand.draws[hand.draw_count] = event.tile
        hand.draw_count += 1
    elif event.kind <= Kind.CLOSED_KAN:
        player = table.players[hand.seat]
        for index in range(4):
            tile = played_tile(event, index)
            if tile == HIDDEN:
                break
            remove_tile(hand.tiles, tile)
        hand.drawn = HIDDEN
        if event.kind == Kind.DISCARD and not player.riichi:
            hand.missed = hand.passing = False
        if (event.kind == Kind.DISCARD and not event.tsumogiri) or is_kan(event.kind):
            hand.waits = waits_of(hand.tiles, player.meld_count)
