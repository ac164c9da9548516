"""What the critic and the oracle are told of the hidden tiles. Seats are relative: 0 is the one that decides."""

from typing import Annotated

import numpy as np

from sakiyomi.kernels import count_bits, has, kernel, lowest_bit
from sakiyomi.mahjong.features.prospects import value_honours
from sakiyomi.mahjong.records.hindsight import Hindsight
from sakiyomi.mahjong.rules.actions import Move
from sakiyomi.mahjong.rules.legality import is_furiten
from sakiyomi.mahjong.rules.scoring import known_dora, melded_kinds
from sakiyomi.mahjong.rules.settlement import STARTING_SCORE
from sakiyomi.mahjong.rules.shanten import Concealed, after_discard, shanten, spare_kinds
from sakiyomi.mahjong.rules.state import LIVE_TILES, Hand, Phase, Table, place_of, visible_copies
from sakiyomi.mahjong.rules.tiles import HIDDEN, KINDS, ORPHANS
from sakiyomi.structs import Array, Float, Struct, flatten

ORACLE_SIZE = 6  # for each kind: the copies that each opponent holds, and whether it waits on it


class Strength(Struct):
    shanten_at_most: Annotated[list[Float], 5]
    ukeire: Annotated[list[Float], 4]  # tiles that no one holds, under the hand's shanten
    dora: Float
    pairs: Float
    orphans: Float
    has_value_triplet: Float
    has_value_pair: Float
    riichi: Float
    is_open: Float
    is_dealer: Float
    is_last_to_act: Float
    score: Float
    place: Annotated[list[Float], 4]
    cost: Float  # of its dearest ron
    winning_tiles_held: Float  # kinds that the deciding seat holds and it can ron


class Overview(Struct):
    tiles_left: Float
    is_late: Float
    hands_left: Float
    is_last_hand: Float
    sticks: Float
    phase: Annotated[list[Float], 5]
    can_win: Float
    furiten: Float
    seats: Annotated[list[Strength], 4]


OVERVIEW_SIZE = Overview.dtype.itemsize // 4


@kernel
def _live_tiles(table: Table, hand: Hand, hindsight: Hindsight, kinds: int) -> int:
    live = 0
    while kinds:
        kind = lowest_bit(kinds)
        kinds &= kinds - 1
        live += 4 - visible_copies(table, kind) - hand.tiles.counts[kind]
        for index in range(3):
            live -= hindsight.hands[index].counts[kind]
    return live


@kernel
def _fill_strength(table: Table, hand: Hand, hindsight: Hindsight, seat: int, tiles: Concealed, out: Strength) -> None:
    player, values = table.players[seat], value_honours(table, seat)
    distance, widest = max(0, shanten(tiles, player.meld_count)), 0
    discards = spare_kinds(tiles, player.meld_count) if tiles.size % 3 == 2 else 1 << HIDDEN
    while discards:
        accepted = after_discard(tiles, lowest_bit(discards), player.meld_count)[1]
        widest, discards = max(widest, _live_tiles(table, hand, hindsight, accepted)), discards & discards - 1
    for level in range(5):
        out.shanten_at_most[level] = distance <= level
    out.ukeire[min(distance, 3)] = (widest / (4 + 8 * min(distance, 3))) ** 0.5
    out.dora, out.pairs = known_dora(table, seat, tiles) / 2, count_bits(tiles.paired) / 3
    out.orphans = min(3, count_bits((tiles.held | melded_kinds(player)) & ORPHANS)) / 3
    out.has_value_triplet, out.has_value_pair = player.triplets & values != 0, tiles.paired & values != 0
    for kind in range(KINDS):
        if has(values, kind) and tiles.counts[kind] >= 3:
            out.has_value_triplet = 1
    out.riichi, out.is_open, out.is_dealer = player.declared, player.is_open, seat == table.dealer
    out.is_last_to_act, out.score = seat == table.last.seat, player.score / STARTING_SCORE - 1
    out.place[place_of(table, seat)] = 1


@kernel
def _fill_overviews(tables: Array, hands: Array, hindsights: Array, overviews: Array) -> None:
    for row in range(len(hands)):
        table, hand, hindsight, overview = tables[row], hands[row], hindsights[row], overviews[row]
        left = max(1, table.options.rounds - table.round)
        overview.tiles_left, overview.is_late = 2 * table.tiles_left / LIVE_TILES - 1, table.tiles_left < 12
        overview.hands_left, overview.is_last_hand, overview.sticks = left / 8, left == 1, table.sticks / 2
        overview.phase[table.phase - Phase.TURN] = 1
        overview.can_win, overview.furiten = has(hand.moves, Move.WIN), is_furiten(table, hand)
        _fill_strength(table, hand, hindsight, hand.seat, hand.tiles, overview.seats[0])
        for index in range(3):
            other = overview.seats[1 + index]
            _fill_strength(table, hand, hindsight, (hand.seat + 1 + index) & 3, hindsight.hands[index], other)
            for kind in range(KINDS):
                other.cost = max(other.cost, hindsight.cost[index][kind] / 80)
                other.winning_tiles_held += hindsight.cost[index][kind] > 0 and hand.tiles.counts[kind] > 0


def overviews(tables: Array, hands: Array, hindsight: Array) -> Array:
    """The critic's input: [rows, OVERVIEW_SIZE]. It reads no field of `hindsight` that tells the future."""
    found = Overview.zeros(len(hands))
    _fill_overviews(tables, hands, hindsight, found)
    return flatten(found, np.float32)


def glimpses(hindsight: Array, kept: float, random: np.random.Generator) -> Array:
    """The oracle's input, [rows, 34, ORACLE_SIZE], with each number kept by this chance and else zero."""
    waits = hindsight["waits"][:, :, None] >> np.arange(KINDS) & 1
    hidden = np.concatenate([hindsight["hands"]["counts"], waits.astype(np.int8)], 1).transpose(0, 2, 1)
    return hidden * (random.random(hidden.shape, np.float32) < kept)
