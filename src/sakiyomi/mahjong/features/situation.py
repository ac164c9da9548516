"""The token that sums up a seat's situation for the default model: the round, the scores and the opponents."""

from typing import Annotated

from sakiyomi.kernels import count_bits, has, kernel
from sakiyomi.mahjong.features.prospects import Prospect, value_honours
from sakiyomi.mahjong.features.reading import Reading
from sakiyomi.mahjong.rules.actions import Move
from sakiyomi.mahjong.rules.legality import is_furiten
from sakiyomi.mahjong.rules.scoring import melded_kinds
from sakiyomi.mahjong.rules.state import Hand, Phase, Table, place_of
from sakiyomi.mahjong.rules.tiles import KINDS, ORPHANS, SUIT
from sakiyomi.structs import Int8, Struct


class SeatSummary(Struct):
    relative_seat: Annotated[list[Int8], 3]
    is_dealer: Int8
    gave_tile: Int8  # the one on offer
    riichi: Int8
    riichi_turn: Int8
    ippatsu: Int8
    is_open: Int8
    melds_at_least: Annotated[list[Int8], 3]
    melded_dora: Int8
    melded_values: Int8
    melded_orphans: Int8
    melded_suits: Int8
    only_pons: Int8
    tsumogiri_run: Int8
    middle_from_hand: Int8
    fewest_of_a_suit: Int8  # discards
    honour_discards: Int8
    early_honours: Int8
    safe_tiles: Int8  # that the viewer holds against it
    lead: Int8  # over the viewer, in 500s


class Situation(Struct):
    phase: Annotated[list[Int8], 5]
    can_riichi: Int8
    can_kan: Int8
    can_abort: Int8
    furiten: Int8
    turn: Int8
    turn_at_most: Annotated[list[Int8], 6]  # 0, 2, 5, 8, 11, 14
    tiles_left: Int8
    tiles_left_below: Annotated[list[Int8], 4]  # 4, 8, 12, 16
    hands_left: Int8
    is_last_hand: Int8
    is_last_round: Int8
    honba: Int8
    sticks: Int8
    indicators: Int8
    no_open_tanyao: Int8
    score: Int8  # in 1000s
    place: Annotated[list[Int8], 4]
    final_place: Annotated[list[Int8], 4]  # the same, in the last two hands only
    gap_above: Int8  # to the next place, in 500s
    gap_below: Int8
    riichi_count: Int8
    orphan_kinds: Int8
    honour_tiles: Int8
    longest_suit: Int8
    own: SeatSummary
    opponents: Annotated[list[SeatSummary], 3]
    best: Prospect  # the best that any choice offers, field by field


@kernel
def _threat(table: Table, seat: int, reading: Reading) -> int:
    player = table.players[seat]
    shown = 4 * player.meld_count + 3 * reading.melded_dora + reading.middle_from_hand
    return 1000 * int(player.declared) + 2 * shown + 3 * int(seat == table.dealer)


@kernel
def order_by_threat(table: Table, viewer: int, readings: list[Reading], opponents: list[int]) -> None:
    for offset in range(3):
        seat, place = (viewer + 1 + offset) & 3, offset
        threat = _threat(table, seat, readings[seat])
        while place > 0 and _threat(table, opponents[place - 1], readings[opponents[place - 1]]) < threat:
            opponents[place] = opponents[place - 1]
            place -= 1
        opponents[place] = seat


@kernel
def _in_units(points: int, unit: int) -> int:
    return max(-64, min(64, points // unit))


@kernel
def summarise(table: Table, hand: Hand, seat: int, reading: Reading, summary: SeatSummary) -> None:
    player, melded = table.players[seat], melded_kinds(table.players[seat])
    for index in range(3):
        summary.relative_seat[index] = int(seat == (hand.seat + 1 + index) & 3)
        summary.melds_at_least[index] = int(player.meld_count > index)
        summary.melded_suits += int(melded >> 9 * index & SUIT != 0)
    summary.is_dealer, summary.gave_tile = int(seat == table.dealer), int(seat == table.last.seat)
    summary.riichi, summary.riichi_turn, summary.ippatsu = (
        int(player.declared),
        reading.riichi_turn,
        int(player.ippatsu),
    )
    summary.is_open, summary.melded_dora = int(player.is_open), reading.melded_dora
    summary.melded_values = count_bits(player.triplets & value_honours(table, seat))
    summary.melded_orphans = int(melded & ORPHANS != 0)
    summary.only_pons = player.meld_count * int(count_bits(player.triplets) == player.meld_count)
    summary.tsumogiri_run, summary.middle_from_hand = reading.tsumogiri_run, reading.middle_from_hand
    summary.fewest_of_a_suit = min(reading.by_suit[0], reading.by_suit[1], reading.by_suit[2])
    summary.honour_discards, summary.early_honours = reading.by_suit[3], reading.early_by_suit[3]
    for kind in range(KINDS):
        summary.safe_tiles += hand.tiles.counts[kind] * int(has(reading.safe, kind))
    summary.lead = _in_units(player.score - table.players[hand.seat].score, 500)


@kernel
def fill_situation(table: Table, hand: Hand, readings: list[Reading], opponents: list[int], token: Situation) -> None:
    own, place = table.players[hand.seat], place_of(table, hand.seat)
    for index in range(5):
        token.phase[index] = int(table.phase == Phase.TURN + index)
    token.can_riichi, token.can_kan = int(has(hand.moves, Move.RIICHI)), int(hand.kans != 0)
    token.can_abort, token.furiten = int(has(hand.moves, Move.NINE_TERMINALS)), int(is_furiten(table, hand))
    token.turn, token.tiles_left = own.discard_count, table.tiles_left
    for index in range(6):
        token.turn_at_most[index] = int(own.discard_count <= max(0, 3 * index - 1))
    for index in range(4):
        token.tiles_left_below[index] = int(table.tiles_left < 4 * index + 4)
    token.hands_left = max(0, table.options.rounds - 1 - table.round)
    token.is_last_hand, token.is_last_round = int(token.hands_left == 0), int(token.hands_left < 4)
    token.honba, token.sticks, token.indicators = min(table.honba, 8), min(table.sticks, 8), table.indicator_count
    token.no_open_tanyao, token.score = int(not table.options.open_tanyao), _in_units(own.score, 1000)
    token.place[place], token.final_place[place] = 1, int(token.hands_left <= 1)
    for seat in range(4):
        gap = _in_units(abs(table.players[seat].score - own.score), 500)
        token.gap_above += gap * int(place_of(table, seat) == place - 1)
        token.gap_below += gap * int(place_of(table, seat) == place + 1)
        token.riichi_count += int(seat != hand.seat and table.players[seat].declared)
    token.orphan_kinds = count_bits(hand.tiles.held & ORPHANS)
    for suit in range(4):
        size = 0
        for kind in range(9 * suit, min(9 * suit + 9, KINDS)):
            size += hand.tiles.counts[kind]
        if suit < 3:
            token.longest_suit = max(token.longest_suit, size)
        else:
            token.honour_tiles = size
    summarise(table, hand, hand.seat, readings[hand.seat], token.own)
    for index in range(3):
        summarise(table, hand, opponents[index], readings[opponents[index]], token.opponents[index])
