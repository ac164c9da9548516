"""The default model's input: one token for the situation, and one for each held tile and each possible call.

A token says what its choice leads to and how it stands against each opponent. Opponents are ordered by
threat rather than by seat, so that what is learnt about one serves for all three.
"""

from typing import Annotated

import numpy as np

from sakiyomi.kernels import clear_record, copy_record, count_bits, has, kernel, lowest_bit, threaded_kernel
from sakiyomi.mahjong.features.prospects import Outlook, Prospect, appraise, make_meld, set_outlook, value_honours
from sakiyomi.mahjong.features.reading import Reading, read_seat, two_sided_shapes
from sakiyomi.mahjong.features.rivers import RiverSuit, fill_river
from sakiyomi.mahjong.features.situation import Situation, fill_situation, order_by_threat
from sakiyomi.mahjong.rules.actions import CALLS, DISCARDS, Move
from sakiyomi.mahjong.rules.events import Event
from sakiyomi.mahjong.rules.scoring import melded_kinds
from sakiyomi.mahjong.rules.shanten import add_tile, distinct_tiles, remove_tile, shanten
from sakiyomi.mahjong.rules.state import Hand, Table, round_wind, seat_wind
from sakiyomi.mahjong.rules.tiles import (
    EAST,
    FIRST_RED,
    HIDDEN,
    HONOURS,
    KINDS,
    SUIT,
    TILES,
    WHITE,
    dora_after,
    kind_of,
)
from sakiyomi.structs import Array, Int8, Struct, flatten

MAX_CHOICES = 22  # 13 tiles, five chi, two pon, a kan and the pass


class Neighbour(Struct):
    """A kind near the token's own in its suit; all zero past the suit's end."""

    held_at_least: Annotated[list[Int8], 3]
    unseen: Int8
    dora: Int8
    discarded: Int8  # by this seat
    just_discarded: Int8  # from its hand, on its last turn


class Danger(Struct):
    """The token's kind against one opponent."""

    safe: Int8
    passed: Int8
    risk: Int8  # its share of the possible waits, in 500ths
    riichi_risk: Int8  # the same if the opponent is in riichi
    open_risk: Int8  # the same if it has two melds or more
    is_suji: Int8  # no two-sided wait is possible
    two_sided: Int8
    earliness: Annotated[list[Int8], 4]  # of its discards one and two ranks outward, then inward
    near_riichi_tile: Int8
    near_latest_from_hand: Int8
    suit_discards: Int8
    in_flush: Int8  # its melds, if they and this kind fit one flush
    is_value: Int8


class ChoiceToken(Struct):
    is_tile: Int8  # else a call or the pass, which describe the tile on offer
    is_playable: Int8
    call: Annotated[list[Int8], 6]  # chi with the tile low, middle or high; pon; kan; pass
    is_red: Int8
    is_drawn: Int8
    turns_held: Int8
    can_kan: Int8
    suit: Annotated[list[Int8], 3]
    suit_size: Int8
    edge_distance: Annotated[list[Int8], 5]
    is_upper: Int8  # 6-9; `neighbours` are then mirrored
    honour: Annotated[list[Int8], 7]
    wind_of: Annotated[list[Int8], 4]  # by relative seat
    is_round_wind: Int8
    value_han: Int8
    is_last_copy: Int8
    is_live: Int8  # no copy is on the table
    safe_against: Int8  # how many opponents
    neighbours: Annotated[list[Neighbour], 7]  # from three ranks outward to three inward
    far_inward: Annotated[list[Int8], 2]  # copies held four and five ranks inward
    other_suits: Int8  # held kinds of this rank or next to it there
    dangers: Annotated[list[Danger], 3]
    prospect: Prospect
    # How far the prospect falls short of the best one with the least shanten:
    shanten_lost: Int8
    is_widest: Int8
    ukeire_ratio: Int8  # of 32
    next_ukeire_ratio: Int8
    speed_ratio: Int8
    improvement_lost: Int8
    value_lost: Int8
    dora_lost: Int8
    honitsu_lost: Int8
    tanyao_lost: Int8
    seven_pairs_lost: Int8
    regular_lost: Int8
    sanshoku_lost: Int8
    ittsu_lost: Int8


class _Scratch(Struct):
    outlook: Outlook
    call: Event
    dora: Annotated[list[Int8], KINDS]
    opponents: Annotated[list[Int8], 3]
    readings: Annotated[list[Reading], 4]


SITUATION_SIZE = Situation.dtype.itemsize
CHOICE_SIZE = ChoiceToken.dtype.itemsize


@kernel
def _shifted(kind: int, inward: int) -> int:
    """The kind so many ranks toward the middle of the suit, or -1."""
    step = inward if kind % 9 <= 4 else -inward
    return kind + step if inward == 0 or (kind < EAST and 0 <= kind % 9 + step <= 8) else -1


@kernel
def _closeness(kind: int, other: int) -> int:
    return max(0, 3 - abs(kind - other)) if other < EAST and kind // 9 == other // 9 else 0


@kernel
def _fill_danger(table: Table, seat: int, scratch: _Scratch, kind: int, danger: Danger) -> None:
    reading, player, unseen = scratch.readings[seat], table.players[seat], scratch.outlook.unseen
    danger.safe, danger.passed = int(has(reading.safe, kind)), int(has(reading.passed, kind))
    danger.risk = min(127, 500 * reading.weights[kind] // max(1, reading.total_weight))
    danger.riichi_risk = danger.risk * int(player.declared)
    danger.open_risk = danger.risk * int(player.meld_count >= 2 and not danger.passed)
    if not danger.safe:
        danger.two_sided = two_sided_shapes(reading.safe, unseen, kind, 1) + two_sided_shapes(
            reading.safe, unseen, kind, -1
        )
        danger.is_suji = int(danger.two_sided == 0 and kind < EAST)
    for index, inward in enumerate((-1, -2, 1, 2)):
        other = _shifted(kind, inward)
        if other >= 0 and reading.first_turn[other]:
            danger.earliness[index] = max(1, 12 - reading.first_turn[other])
    danger.near_riichi_tile = _closeness(kind, reading.riichi_kind)
    danger.near_latest_from_hand = _closeness(kind, reading.latest_from_hand[0])
    danger.suit_discards = reading.by_suit[kind // 9]
    melded = melded_kinds(player) & ~HONOURS
    suit = lowest_bit(melded) // 9 if melded and kind >= EAST else kind // 9
    danger.in_flush = player.meld_count * int(melded & ~(SUIT << 9 * suit) == 0)
    danger.is_value = int(has(value_honours(table, seat), kind))


@kernel
def _fill_neighbours(hand: Hand, scratch: _Scratch, kind: int, token: ChoiceToken) -> None:
    own = scratch.readings[hand.seat]
    for inward in range(-3, 6):
        other = _shifted(kind, inward)
        if other >= 0 and inward > 3:
            token.far_inward[inward - 4] = hand.tiles.counts[other]
        elif other >= 0:
            neighbour = token.neighbours[inward + 3]
            for count in range(3):
                neighbour.held_at_least[count] = int(hand.tiles.counts[other] > count)
            neighbour.unseen, neighbour.dora = scratch.outlook.unseen[other], scratch.dora[other]
            neighbour.discarded = int(own.first_turn[other] > 0)
            neighbour.just_discarded = int(own.tsumogiri_run == 0 and own.latest == other)


@kernel
def _fill_tile(table: Table, hand: Hand, scratch: _Scratch, tile: int, token: ChoiceToken) -> None:
    kind, unseen = kind_of(tile), scratch.outlook.unseen[kind_of(tile)]
    rank, suit = kind % 9, kind // 9
    token.is_red, token.is_drawn, token.can_kan = (
        int(tile >= FIRST_RED),
        int(tile == hand.drawn),
        int(has(hand.kans, kind)),
    )
    token.turns_held = hand.draw_count
    for index in range(hand.draw_count):
        if hand.draws[index] == tile:
            token.turns_held = hand.draw_count - 1 - index
    for other in range(9 * suit, min(9 * suit + 9, KINDS)):
        token.suit_size += hand.tiles.counts[other]
    if kind < EAST:
        token.suit[suit] = token.edge_distance[min(rank, 8 - rank)] = 1
        token.is_upper = int(rank > 4)
        for other in range(3):
            token.other_suits += count_bits(hand.tiles.held >> 9 * other & SUIT & 7 << rank >> 1) * int(other != suit)
    else:
        token.honour[kind - EAST] = 1
        for offset in range(4):
            token.wind_of[offset] = int(kind == seat_wind(table, hand.seat + offset))
        token.is_round_wind = int(kind == round_wind(table))
        token.value_han = int(kind >= WHITE) + token.wind_of[0] + token.is_round_wind
    token.is_last_copy, token.is_live = int(unseen == 0), int(unseen + hand.tiles.counts[kind] == 4)
    _fill_neighbours(hand, scratch, kind, token)
    for index in range(3):
        _fill_danger(table, scratch.opponents[index], scratch, kind, token.dangers[index])
        token.safe_against += token.dangers[index].safe


@kernel
def _appraise_call(table: Table, hand: Hand, scratch: _Scratch, action: int, prospect: Prospect) -> None:
    """The prospect after a call and the widest discard."""
    outlook = scratch.outlook
    goal, _ = make_meld(outlook, table, hand, action, scratch.call)
    appraise(outlook, goal, prospect)
    copy_record(outlook.tiles, hand.tiles)
    copy_record(outlook.table, table)


@kernel
def _shanten_of(prospect: Prospect) -> int:
    return min(prospect.regular_shanten, prospect.seven_pairs_shanten, prospect.orphans_shanten)


@kernel
def _compare(tokens: list[ChoiceToken], count: int, best: Prospect) -> None:
    """Set each playable token against the best, which is gathered field by field."""
    least = best.regular_shanten = best.seven_pairs_shanten = best.honitsu_shanten = best.tanyao_shanten = 9
    best.orphans_shanten = best.chinitsu_shanten = best.toitoi_shanten = best.chanta_strays = 14
    for index in range(count):
        if tokens[index].is_playable:
            least = min(least, _shanten_of(tokens[index].prospect))
    speed = 1
    for index in range(count):
        one = tokens[index].prospect
        if not tokens[index].is_playable:
            continue
        if _shanten_of(one) == least:
            for level in range(5):
                best.shanten_at_most[level] = one.shanten_at_most[level]
            best.ukeire, best.next_ukeire = max(best.ukeire, one.ukeire), max(best.next_ukeire, one.next_ukeire)
            best.improvement, best.value = max(best.improvement, one.improvement), max(best.value, one.value)
            best.good_waits, best.quiet_value = (
                max(best.good_waits, one.good_waits),
                max(best.quiet_value, one.quiet_value),
            )
            best.waits_with_yaku = max(best.waits_with_yaku, one.waits_with_yaku)
            speed = max(speed, one.ukeire * max(1, one.next_ukeire))
        best.regular_shanten = min(best.regular_shanten, one.regular_shanten)
        best.seven_pairs_shanten = min(best.seven_pairs_shanten, one.seven_pairs_shanten)
        best.orphans_shanten = min(best.orphans_shanten, one.orphans_shanten)
        best.tanyao_shanten = min(best.tanyao_shanten, one.tanyao_shanten)
        best.honitsu_shanten = min(best.honitsu_shanten, one.honitsu_shanten)
        best.chinitsu_shanten = min(best.chinitsu_shanten, one.chinitsu_shanten)
        best.toitoi_shanten = min(best.toitoi_shanten, one.toitoi_shanten)
        best.chanta_strays = min(best.chanta_strays, one.chanta_strays)
        best.sanshoku_tiles, best.ittsu_tiles = (
            max(best.sanshoku_tiles, one.sanshoku_tiles),
            max(best.ittsu_tiles, one.ittsu_tiles),
        )
        best.dora, best.pairs = max(best.dora, one.dora), max(best.pairs, one.pairs)
        best.value_pairs, best.value_triplets = (
            max(best.value_pairs, one.value_pairs),
            max(best.value_triplets, one.value_triplets),
        )
    for index in range(count):
        token, one = tokens[index], tokens[index].prospect
        if not token.is_playable:
            continue
        token.shanten_lost = _shanten_of(one) - least
        if token.shanten_lost == 0:
            token.is_widest = int(one.ukeire == best.ukeire)
            token.ukeire_ratio = 32 * one.ukeire // max(1, best.ukeire)
            token.next_ukeire_ratio = 32 * one.next_ukeire // max(1, best.next_ukeire)
            token.speed_ratio = 32 * one.ukeire * max(1, one.next_ukeire) // speed
            token.improvement_lost, token.value_lost = best.improvement - one.improvement, best.value - one.value
        token.dora_lost = best.dora - one.dora
        token.honitsu_lost = one.honitsu_shanten - best.honitsu_shanten
        token.tanyao_lost = one.tanyao_shanten - best.tanyao_shanten
        token.seven_pairs_lost = one.seven_pairs_shanten - best.seven_pairs_shanten
        token.regular_lost = one.regular_shanten - best.regular_shanten
        token.sanshoku_lost, token.ittsu_lost = (
            best.sanshoku_tiles - one.sanshoku_tiles,
            best.ittsu_tiles - one.ittsu_tiles,
        )


@kernel
def _prepare(table: Table, hand: Hand, scratch: _Scratch) -> None:
    clear_record(scratch)
    outlook = scratch.outlook
    set_outlook(outlook, table, hand)
    for index in range(table.indicator_count):
        scratch.dora[dora_after(table.indicators[index])] += 1
    for seat in range(4):
        read_seat(table, seat, outlook.unseen, scratch.readings[seat])
    order_by_threat(table, hand.seat, scratch.readings, scratch.opponents)


@kernel
def _encode(
    table: Table, hand: Hand, scratch: _Scratch, situation: Situation, tokens: list[ChoiceToken], actions: list[int]
) -> int:
    _prepare(table, hand, scratch)
    outlook, count = scratch.outlook, 0
    least = max(0, shanten(hand.tiles, table.players[hand.seat].meld_count))
    playable = hand.moves & DISCARDS | int(has(hand.moves, Move.TSUMOGIRI)) << hand.drawn
    choices = distinct_tiles(hand.tiles) | hand.moves & (CALLS | 1 << Move.PASS)
    while choices:
        action, token = lowest_bit(choices), tokens[count]
        choices &= choices - 1
        actions[count], count = action, count + 1
        token.is_tile, token.is_playable = int(action < TILES), int(action >= TILES or has(playable, action))
        _fill_tile(table, hand, scratch, action if action < TILES else table.last.tile, token)
        if action == Move.PASS:
            token.call[5] = 1
            appraise(outlook, least, token.prospect)
        elif action >= TILES:
            token.call[(action - Move.CHI) // 2] = 1
            token.is_red |= (action - Move.CHI) % 2
            _appraise_call(table, hand, scratch, action, token.prospect)
        elif token.is_playable:
            river = table.players[hand.seat].river
            outlook.table.players[hand.seat].river = river | 1 << kind_of(action)
            remove_tile(outlook.tiles, action)
            appraise(outlook, least, token.prospect)
            add_tile(outlook.tiles, action)
            outlook.table.players[hand.seat].river = river
    _compare(tokens, count, situation.best)
    fill_situation(table, hand, scratch.readings, scratch.opponents, situation)
    return count


@threaded_kernel
def _encode_all(
    tables: Array,
    hands: Array,
    scratches: Array,
    situations: Array,
    tokens: Array,
    actions: Array,
    kinds: Array,
    lengths: Array,
    rivers: Array,
    ranks: Array,
) -> None:
    scratch = scratches[0]
    for row in range(len(tables)):
        table, hand = tables[row], hands[row]
        lengths[row] = _encode(table, hand, scratch, situations[row], tokens[row], actions[row])
        for index in range(lengths[row]):
            kinds[row, index] = kind_of(actions[row, index] if actions[row, index] < TILES else table.last.tile)
        for rank in range(3):
            seat = scratch.opponents[rank]
            ranks[row, (seat - hand.seat - 1) & 3] = rank
            fill_river(
                table, hand, seat, scratch.readings[seat], scratch.outlook.unseen, scratch.dora, rivers[row, rank]
            )


def encode_choices(tables: Array, hands: Array) -> dict[str, Array]:
    rows = len(tables)
    situations, tokens = Situation.zeros(rows), ChoiceToken.zeros((rows, MAX_CHOICES))
    actions, lengths = np.full((rows, MAX_CHOICES), Move.WIN, np.int64), np.zeros(rows, np.int64)
    kinds, rivers, ranks = np.full_like(actions, HIDDEN), RiverSuit.zeros((rows, 3, 4)), np.zeros((rows, 3), np.int64)
    _encode_all(tables, hands, _Scratch.zeros(), situations, tokens, actions, kinds, lengths, rivers, ranks)
    return {
        "situation": flatten(situations, np.int8),
        "rivers": flatten(rivers, np.int8),
        "threat_rank": ranks,  # of each opponent in turn order
        "sequence": flatten(tokens, np.int8),
        "sequence_actions": actions,
        "sequence_kinds": kinds,
        "length": lengths,
    }
