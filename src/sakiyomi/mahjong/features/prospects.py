"""Looking ahead from a hand that is about to draw: its speed, its shape and its likely value."""

from typing import Annotated

from sakiyomi.kernels import copy_record, count_bits, has, kernel, lowest_bit
from sakiyomi.mahjong.rules.actions import describe_action
from sakiyomi.mahjong.rules.events import Event, Kind, is_kan, played_tile
from sakiyomi.mahjong.rules.legality import swap_kinds
from sakiyomi.mahjong.rules.scoring import base_points, known_dora, melded_kinds, score_tiles
from sakiyomi.mahjong.rules.shanten import (
    Concealed,
    accepts,
    add_tile,
    after_discard,
    count_of,
    orphans_shanten,
    regular_shanten,
    remove_tile,
    seven_pairs_shanten,
    shanten,
    shanten_of_keys,
    spare_kinds,
)
from sakiyomi.mahjong.rules.state import Hand, Table, add_meld, round_wind, seat_wind, visible_copies
from sakiyomi.mahjong.rules.tiles import DRAGONS, HIDDEN, HONOURS, KINDS, ORPHANS, SUIT, kind_of, red_five
from sakiyomi.mahjong.rules.yaku import han_of
from sakiyomi.structs import Int8, Int64, Struct

_FAR = 7  # the shanten given to a yaku that the melds rule out
_GOOD_WAIT = 5  # live tiles
_NINE = 5**8  # the key digit of rank 9


class Prospect(Struct):
    """Counts are of unseen tiles. Values are in units of 250 points, for a non-dealer's ron."""

    shanten_at_most: Annotated[list[Int8], 5]
    regular_shanten: Int8
    seven_pairs_shanten: Int8
    orphans_shanten: Int8
    ukeire: Int8
    ukeire_kinds: Int8
    next_ukeire: Int8  # twice the mean ukeire after an accepted draw and the best discard
    improving: Int8  # draws that keep the shanten and widen the ukeire
    improvement: Int8  # by how much in all, over 4
    # Of the tenpai that the hand is in, or reaches with one draw:
    good_waits: Int8  # the share of 32 with five live tiles or more
    waits_with_yaku: Int8  # the share of 32 that can ron without riichi
    furiten: Int8  # the share of 32
    value: Int8  # with riichi if the hand is closed
    quiet_value: Int8  # without
    dora: Int8
    pairs: Int8
    value_pairs: Int8  # of dragons and own winds that can still become triplets
    value_triplets: Int8
    tanyao_shanten: Int8
    honitsu_shanten: Int8
    chinitsu_shanten: Int8
    toitoi_shanten: Int8
    sanshoku_tiles: Int8  # the most held of any one's nine, beyond four
    ittsu_tiles: Int8
    chanta_strays: Int8  # tiles that no outside group can use


class Outlook(Struct):
    """A seat's situation, as the look-ahead changes it and changes it back."""

    seat: Int8
    unseen: Annotated[list[Int8], KINDS]
    unseen_bits: Annotated[list[Int64], 3]  # the same, as a mask of kinds for each binary digit
    tiles: Concealed
    table: Table


@kernel
def live_tiles(outlook: Outlook, kinds: int) -> int:
    ones, twos, fours = outlook.unseen_bits[0], outlook.unseen_bits[1], outlook.unseen_bits[2]
    return count_bits(kinds & ones) + 2 * count_bits(kinds & twos) + 4 * count_bits(kinds & fours)


@kernel
def set_unseen(outlook: Outlook, kind: int, copies: int) -> None:
    for digit in range(3):
        outlook.unseen_bits[digit] ^= ((outlook.unseen[kind] ^ copies) >> digit & 1) << kind
    outlook.unseen[kind] = copies


@kernel
def set_outlook(outlook: Outlook, table: Table, hand: Hand) -> None:
    outlook.seat = hand.seat
    copy_record(outlook.table, table)
    copy_record(outlook.tiles, hand.tiles)
    for kind in range(KINDS):
        set_unseen(outlook, kind, 4 - hand.tiles.counts[kind] - visible_copies(table, kind))


@kernel
def best_discard(outlook: Outlook, kinds: int, goal: int) -> tuple[int, int]:
    """Among these kinds, the discard with the widest ukeire at `goal` shanten, and that ukeire; -1 if none."""
    tiles, melds = outlook.tiles, outlook.table.players[outlook.seat].meld_count
    best = widest = -1
    while kinds:
        kind = lowest_bit(kinds)
        kinds &= kinds - 1
        left, accepted = after_discard(tiles, kind, melds)
        ukeire = live_tiles(outlook, accepted) if left == goal else -1
        best, widest = kind if ukeire > widest else best, max(ukeire, widest)
    return best, widest


@kernel
def make_meld(outlook: Outlook, table: Table, hand: Hand, action: int, meld: Event) -> tuple[int, int]:
    """Play a call or a kan in the outlook, and then the widest discard if one is due.

    Returns the shanten before that discard, and its tile or HIDDEN.
    """
    describe_action(table, hand, action, meld)
    add_meld(outlook.table, meld)
    for index in range(4):
        if played_tile(meld, index) != HIDDEN:
            remove_tile(outlook.tiles, played_tile(meld, index))
    goal = max(0, shanten(outlook.tiles, outlook.table.players[hand.seat].meld_count))
    if is_kan(meld.kind):
        return goal, HIDDEN
    allowed, kind = outlook.tiles.held & ~swap_kinds(meld.base, kind_of(meld.tile), meld.kind == Kind.CHI), -1
    for loss in range(3):
        if kind < 0:
            kind, _ = best_discard(outlook, allowed, goal + loss)
    kind = kind if kind >= 0 else lowest_bit(outlook.tiles.held)
    tile = kind if count_of(outlook.tiles, kind) else red_five(kind)
    remove_tile(outlook.tiles, tile)
    return goal, tile


@kernel
def ron_bases(table: Table, seat: int, tiles: Concealed, winning: int) -> tuple[int, int]:
    """The base points of a ron, with riichi if the hand is closed, and without; 0 where there is no yaku."""
    yaku, fu = score_tiles(table, seat, tiles, winning, False, 0)
    is_open = table.players[seat].is_open
    han = han_of(yaku, is_open) + known_dora(table, seat, tiles)
    quiet = base_points(yaku, han, fu) if yaku else 0
    return quiet if is_open else base_points(yaku, han + 1, fu), quiet


@kernel
def _appraise_tenpai(outlook: Outlook) -> tuple[float, float, float, float, float]:
    """Whether the wait is good, its share with a yaku, whether it is furiten, and its value with and without riichi."""
    player, tiles = outlook.table.players[outlook.seat], outlook.tiles
    waits = accepts(tiles, player.meld_count)
    live, furiten = live_tiles(outlook, waits), waits & player.river != 0
    with_yaku = value = quiet_value = 0.0
    while waits and live:
        kind = lowest_bit(waits)
        waits &= waits - 1
        share = outlook.unseen[kind] / live
        add_tile(tiles, kind)
        base, quiet_base = ron_bases(outlook.table, outlook.seat, tiles, kind)
        remove_tile(tiles, kind)
        with_yaku += share * (quiet_base != 0)
        quiet_value += share * quiet_base
        value += share * base
    return 1.0 * (live >= _GOOD_WAIT), with_yaku, 1.0 * furiten, value, quiet_value


@kernel
def _capped(value: float) -> int:
    return int(min(value + 0.5, 127.0))


@kernel
def _near(kinds: int) -> int:
    """The kinds that could join one of these in a group."""
    near = kinds & HONOURS
    for suit in range(3):
        ranks = kinds >> 9 * suit & SUIT
        near |= ((ranks | ranks << 1 | ranks << 2 | ranks >> 1 | ranks >> 2) & SUIT) << 9 * suit
    return near


@kernel
def _search_draws(outlook: Outlook, now: int, thorough: bool, prospect: Prospect) -> None:
    """Try each useful draw with its best discard. A `thorough` search also tries those that only widen the hand."""
    tiles, melds = outlook.tiles, outlook.table.players[outlook.seat].meld_count
    accepted = accepts(tiles, melds)
    ukeire = live_tiles(outlook, accepted)
    prospect.ukeire, prospect.ukeire_kinds = min(ukeire, 127), count_bits(accepted)
    good, with_yaku, furiten, value, quiet_value = _appraise_tenpai(outlook) if now == 0 else (0.0, 0.0, 0.0, 0.0, 0.0)
    next_ukeire, improving, improvement = 0.0, 0, 0
    draws = (_near(tiles.held) if thorough else 0) & ~accepted | (accepted if now > 0 else 0)
    while draws:
        kind = lowest_bit(draws)
        draws &= draws - 1
        copies = outlook.unseen[kind]
        if copies == 0:
            continue
        set_unseen(outlook, kind, copies - 1)
        add_tile(tiles, kind)
        spare = spare_kinds(tiles, melds)
        discard, widest = best_discard(outlook, spare & ~(1 << kind), now - int(has(accepted, kind)))
        if has(accepted, kind):
            share = copies / ukeire
            next_ukeire += share * widest
            if now == 1 and discard >= 0:
                remove_tile(tiles, discard)
                found = _appraise_tenpai(outlook)
                add_tile(tiles, discard)
                good, with_yaku, furiten = (
                    good + share * found[0],
                    with_yaku + share * found[1],
                    furiten + share * found[2],
                )
                value, quiet_value = value + share * found[3], quiet_value + share * found[4]
        elif widest > ukeire:
            improving += copies
            improvement += copies * (widest - ukeire)
        remove_tile(tiles, kind)
        set_unseen(outlook, kind, copies)
    prospect.next_ukeire = _capped(2 * next_ukeire)
    prospect.improving, prospect.improvement = min(improving, 127), _capped(improvement / 4)
    prospect.good_waits, prospect.waits_with_yaku = _capped(32 * good), _capped(32 * with_yaku)
    prospect.furiten = _capped(32 * furiten)
    prospect.value, prospect.quiet_value = _capped(value * 4 / 250), _capped(quiet_value * 4 / 250)


@kernel
def value_honours(table: Table, seat: int) -> int:
    return DRAGONS | 1 << seat_wind(table, seat) | 1 << round_wind(table)


@kernel
def _simples(key: int) -> int:
    return key % _NINE - key % 5


@kernel
def _measure_yaku(outlook: Outlook, prospect: Prospect) -> None:
    """How near the hand is to the yaku that players aim for."""
    tiles, player = outlook.tiles, outlook.table.players[outlook.seat]
    keys, melds, melded = tiles.keys, player.meld_count, melded_kinds(player)
    tanyao = shanten_of_keys(_simples(keys[0]), _simples(keys[1]), _simples(keys[2]), 0, melds)
    prospect.tanyao_shanten = _FAR if melded & ORPHANS else min(tanyao, _FAR)
    prospect.honitsu_shanten = prospect.chinitsu_shanten = _FAR
    kinds = tiles.held | melded
    for suit in range(3):
        if melded & ~HONOURS & ~(SUIT << 9 * suit) == 0:
            prospect.honitsu_shanten = min(prospect.honitsu_shanten, shanten_of_keys(keys[suit], 0, 0, keys[3], melds))
            if melded & HONOURS == 0:
                prospect.chinitsu_shanten = min(prospect.chinitsu_shanten, shanten_of_keys(keys[suit], 0, 0, 0, melds))
        prospect.ittsu_tiles = max(prospect.ittsu_tiles, count_bits(kinds >> 9 * suit & SUIT) - 4)
    for low in range(7):
        prospect.sanshoku_tiles = max(prospect.sanshoku_tiles, count_bits(kinds & (7 | 7 << 9 | 7 << 18) << low) - 4)
    triplets, valued, outside = count_bits(player.triplets), value_honours(outlook.table, outlook.seat), _near(ORPHANS)
    prospect.value_triplets = count_bits(player.triplets & valued)
    prospect.chanta_strays = 2 * count_bits(melded & ~outside)
    for kind in range(KINDS):
        count = tiles.counts[kind]
        triplets += int(count >= 3)
        prospect.pairs += int(count == 2)
        prospect.value_triplets += int(count >= 3 and has(valued, kind))
        prospect.value_pairs += int(count == 2 and has(valued, kind) and outlook.unseen[kind] > 0)
        prospect.chanta_strays += 0 if has(outside, kind) else count
    has_chi = count_bits(player.triplets) < melds
    prospect.toitoi_shanten = _FAR if has_chi else min(_FAR, 8 - 2 * triplets - min(prospect.pairs, 5 - triplets))


@kernel
def appraise(outlook: Outlook, best_shanten: int, prospect: Prospect) -> None:
    """Fill a zeroed prospect. `best_shanten` is the least that any of the seat's options leaves."""
    tiles, melds = outlook.tiles, outlook.table.players[outlook.seat].meld_count
    now = shanten(tiles, melds)
    for level in range(5):
        prospect.shanten_at_most[level] = int(now <= level)
    prospect.regular_shanten = regular_shanten(tiles, melds)
    prospect.seven_pairs_shanten = min(seven_pairs_shanten(tiles, melds), _FAR)
    prospect.orphans_shanten = min(orphans_shanten(tiles, melds), _FAR)
    prospect.dora = known_dora(outlook.table, outlook.seat, tiles)
    _measure_yaku(outlook, prospect)
    _search_draws(outlook, now, now == best_shanten and now <= 2, prospect)
