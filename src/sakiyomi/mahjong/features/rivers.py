"""Each opponent's river, laid out by suit and rank, for a network to read waits from."""

from typing import Annotated

from sakiyomi.kernels import has, kernel
from sakiyomi.mahjong.features.prospects import value_honours
from sakiyomi.mahjong.features.reading import Reading
from sakiyomi.mahjong.features.situation import SeatSummary, summarise
from sakiyomi.mahjong.rules.scoring import melded_kinds
from sakiyomi.mahjong.rules.state import Hand, Table
from sakiyomi.mahjong.rules.tiles import KINDS
from sakiyomi.structs import Int8, Struct


class RiverRank(Struct):
    safe: Int8
    passed: Int8
    discarded: Int8
    earliness: Int8  # of the first such discard
    from_hand: Int8
    lateness: Int8  # 3 for the latest discard from the hand, 1 for the one before
    is_riichi_tile: Int8
    melded: Int8
    unseen: Int8
    dora: Int8
    risk: Int8  # the kind's share of the possible waits, in 500ths


class RiverSuit(Struct):
    ranks: Annotated[list[RiverRank], 9]  # the honours leave two empty
    is_honours: Int8
    is_value: Annotated[list[Int8], 4]  # of the winds
    discards: Int8
    early_discards: Int8
    turn: Int8
    tiles_left: Int8
    is_last_hand: Int8
    seat: SeatSummary


RIVER_SIZE = RiverSuit.dtype.itemsize


@kernel
def fill_river(
    table: Table, hand: Hand, seat: int, reading: Reading, unseen: list[int], dora: list[int], suits: list[RiverSuit]
) -> None:
    player, melded = table.players[seat], melded_kinds(table.players[seat])
    for kind in range(KINDS):
        rank, first_turn = suits[kind // 9].ranks[kind % 9], reading.first_turn[kind]
        rank.safe, rank.passed = int(has(reading.safe, kind)), int(has(reading.passed, kind))
        rank.discarded, rank.earliness = int(first_turn > 0), max(0, 12 - first_turn) * int(first_turn > 0)
        rank.from_hand, rank.is_riichi_tile = int(has(reading.from_hand, kind)), int(kind == reading.riichi_kind)
        rank.lateness = 3 * int(kind == reading.latest_from_hand[0]) + int(kind == reading.latest_from_hand[1])
        rank.melded, rank.unseen, rank.dora = int(has(melded, kind)), unseen[kind], dora[kind]
        rank.risk = min(127, 500 * reading.weights[kind] // max(1, reading.total_weight))
    for index in range(4):
        suit = suits[index]
        suit.is_honours = int(index == 3)
        suits[3].is_value[index] = int(has(value_honours(table, seat), 27 + index))
        suit.discards, suit.early_discards = reading.by_suit[index], reading.early_by_suit[index]
        suit.turn, suit.tiles_left = player.discard_count, table.tiles_left
        suit.is_last_hand = int(table.round >= table.options.rounds - 1)
        summarise(table, hand, seat, reading, suit.seat)
