"""Which actions a seat may take, and why not the others. Sees the table and one hand only."""

from enum import IntEnum

from sakiyomi.kernels import count_bits, has, kernel, lowest_bit
from sakiyomi.mahjong.rules.actions import ACTIONS, CALLS, Move, call_base
from sakiyomi.mahjong.rules.events import Kind
from sakiyomi.mahjong.rules.scoring import circumstances, score_tiles
from sakiyomi.mahjong.rules.shanten import add_tile, count_of, distinct_tiles, remove_tile, shanten, waits_of
from sakiyomi.mahjong.rules.state import RIICHI_STICK, Hand, Phase, Table, is_first_turn, pon_index
from sakiyomi.mahjong.rules.tiles import EAST, HIDDEN, ORPHANS, kind_of, red_five


class Why(IntEnum):
    ALLOWED = 0
    NO_SUCH_ACTION = 1
    NOT_NOW = 2
    NOT_HELD = 3
    IN_RIICHI = 4
    SWAP_CALL = 5
    NOT_TENPAI = 6
    OPEN_HAND = 7
    TOO_POOR = 8
    WALL_TOO_SHORT = 9
    FOUR_KANS = 10
    KAN_CHANGES_WAIT = 11
    NOT_FROM_LEFT = 12
    NO_DISCARD_LEFT = 13
    INCOMPLETE = 14
    FURITEN = 15
    NO_YAKU = 16
    NOT_NINE_TERMINALS = 17
    OTHER_TILES = 18


REASONS = {
    Why.NO_SUCH_ACTION: f"actions are numbered 0 to {ACTIONS - 1}",
    Why.NOT_NOW: "it is not the moment for that",
    Why.NOT_HELD: "the hand lacks the tiles",
    Why.IN_RIICHI: "the hand is in riichi",
    Why.SWAP_CALL: "that tile would have completed the meld just called (swap-calling)",
    Why.NOT_TENPAI: "riichi needs a discard that leaves the hand tenpai",
    Why.OPEN_HAND: "riichi needs a closed hand",
    Why.TOO_POOR: "riichi needs 1000 points",
    Why.WALL_TOO_SHORT: "too few tiles are left in the wall",
    Why.FOUR_KANS: "four kans have been made",
    Why.KAN_CHANGES_WAIT: "a kan in riichi must use the drawn tile and keep the waits",
    Why.NOT_FROM_LEFT: "chi takes only the discard of the seat on the left",
    Why.NO_DISCARD_LEFT: "every discard after that call would be a swap-call",
    Why.INCOMPLETE: "that tile does not complete the hand",
    Why.FURITEN: "the hand is furiten",
    Why.NO_YAKU: "the hand has no yaku",
    Why.NOT_NINE_TERMINALS: "that needs nine different terminals and honours on an uninterrupted first turn",
    Why.OTHER_TILES: "the tiles or seats that it names are not the ones in play",
}


@kernel
def swap_kinds(base: int, called: int, is_chi: bool) -> int:
    """The kinds that may not be discarded right after a call."""
    kinds = 1 << called
    if is_chi and called == base and base % 9 < 6:
        kinds |= 1 << (base + 3)
    if is_chi and called == base + 2 and base % 9 > 0:
        kinds |= 1 << (base - 1)
    return kinds


@kernel
def _with_red_fives(kinds: int) -> int:
    for five in (4, 13, 22):
        kinds |= (kinds >> five & 1) << red_five(five)
    return kinds


@kernel
def _held_discards(hand: Hand) -> int:
    moves = distinct_tiles(hand.tiles)
    if hand.drawn != HIDDEN:
        moves &= ~(int(count_of(hand.tiles, hand.drawn) == 1) << hand.drawn)
        moves |= 1 << Move.TSUMOGIRI
    return moves


@kernel
def _discards_keeping_tenpai(hand: Hand, melds: int) -> int:
    moves, candidates = 0, _held_discards(hand)
    while candidates:
        action = lowest_bit(candidates)
        candidates &= candidates - 1
        tile = hand.drawn if action == Move.TSUMOGIRI else action
        remove_tile(hand.tiles, tile)
        moves |= int(shanten(hand.tiles, melds) == 0) << action
        add_tile(hand.tiles, tile)
    return moves


@kernel
def _legal_discards(table: Table, hand: Hand) -> int:
    player, last = table.players[hand.seat], table.last
    if player.riichi:
        return 1 << Move.TSUMOGIRI
    if table.phase == Phase.AFTER_RIICHI:
        return _discards_keeping_tenpai(hand, player.meld_count)
    if table.phase == Phase.AFTER_CALL:
        return _held_discards(hand) & ~_with_red_fives(swap_kinds(last.base, kind_of(last.tile), last.kind == Kind.CHI))
    return _held_discards(hand)


@kernel
def _riichi_objection(table: Table, hand: Hand) -> Why:
    player = table.players[hand.seat]
    if player.declared:
        return Why.IN_RIICHI
    if player.is_open:
        return Why.OPEN_HAND
    if player.score < RIICHI_STICK:
        return Why.TOO_POOR
    if table.tiles_left < 4:
        return Why.WALL_TOO_SHORT
    if shanten(hand.tiles, player.meld_count) > 0 or not _discards_keeping_tenpai(hand, player.meld_count):
        return Why.NOT_TENPAI
    return Why.ALLOWED


@kernel
def _kan_objection(table: Table, hand: Hand, kind: int) -> Why:
    player, tiles = table.players[hand.seat], hand.tiles
    if tiles.counts[kind] != 4 and (tiles.counts[kind] == 0 or pon_index(player, kind) < 0):
        return Why.NOT_HELD
    if table.tiles_left == 0:
        return Why.WALL_TOO_SHORT
    if table.kan_count == 4:
        return Why.FOUR_KANS
    if player.riichi:
        if kind != kind_of(hand.drawn):
            return Why.KAN_CHANGES_WAIT
        for _ in range(4):
            remove_tile(tiles, kind)
        waits = waits_of(tiles, player.meld_count + 1)
        for _ in range(4):
            add_tile(tiles, kind)
        if waits != hand.waits:
            return Why.KAN_CHANGES_WAIT
    return Why.ALLOWED


@kernel
def is_furiten(table: Table, hand: Hand) -> bool:
    return hand.missed or hand.waits & table.players[hand.seat].river != 0


@kernel
def _win_objection(table: Table, hand: Hand) -> Why:
    self_draw = table.phase == Phase.TURN
    winning = kind_of(hand.drawn if self_draw else table.last.tile)
    if not has(hand.waits, winning):
        return Why.INCOMPLETE
    if not self_draw:
        if is_furiten(table, hand):
            return Why.FURITEN
        add_tile(hand.tiles, winning)
    yaku, _ = score_tiles(table, hand.seat, hand.tiles, winning, self_draw, circumstances(table, hand.seat, self_draw))
    if not self_draw:
        remove_tile(hand.tiles, winning)
    return Why.ALLOWED if yaku else Why.NO_YAKU


@kernel
def four_kans_abort(table: Table) -> bool:
    """Whether the hand ends unless the discard is won on. One player may hold all four."""
    return table.kan_count == 4 and table.players[table.last.seat].kan_count < 4 and table.replacement


@kernel
def _held_calls(hand: Hand, called: int) -> int:
    """The calls for which the hand has the tiles."""
    tiles, moves = hand.tiles, 0
    if tiles.counts[called] >= 2:
        plain = count_of(tiles, called)
        moves |= int(plain >= 2) << Move.PON | int(plain < tiles.counts[called]) << (Move.PON + 1)
        moves |= int(tiles.counts[called] == 3) << Move.OPEN_KAN
    if called < EAST:
        five = called // 9 * 9 + 4
        for place in range(max(0, called % 9 - 6), min(2, called % 9) + 1):
            needed = 7 << (called - place) & ~(1 << called)
            if tiles.held & needed == needed:
                action = Move.CHI + 2 * place
                moves |= int(not has(needed, five) or count_of(tiles, five) > 0) << action
                moves |= int(has(needed, five) and has(tiles.reds, red_five(five))) << (action + 1)
    return moves


@kernel
def _call_objection(table: Table, hand: Hand, action: int) -> Why:
    """For a call whose tiles the hand has."""
    if action < Move.PON and hand.seat != (table.last.seat + 1) & 3:
        return Why.NOT_FROM_LEFT
    if table.players[hand.seat].riichi:
        return Why.IN_RIICHI
    if table.tiles_left == 0:
        return Why.WALL_TOO_SHORT
    if four_kans_abort(table) or (action == Move.OPEN_KAN and table.kan_count == 4):
        return Why.FOUR_KANS
    if action < Move.PON:
        called = kind_of(table.last.tile)
        forbidden, spare = swap_kinds(call_base(action, called), called, True), hand.tiles.size - 2
        while forbidden:
            spare -= hand.tiles.counts[lowest_bit(forbidden)]
            forbidden &= forbidden - 1
        if spare == 0:
            return Why.NO_DISCARD_LEFT
    return Why.ALLOWED


@kernel
def _has_nine_terminals(table: Table, hand: Hand) -> bool:
    return is_first_turn(table, hand.seat) and count_bits(hand.tiles.held & ORPHANS) >= 9


@kernel
def _must_discard(table: Table, hand: Hand) -> bool:
    return hand.seat == table.last.seat and Phase.TURN <= table.phase <= Phase.AFTER_CALL


@kernel
def _may_answer(table: Table, hand: Hand) -> bool:
    return hand.seat != table.last.seat and table.phase >= Phase.DISCARDED


@kernel
def offer_actions(table: Table, hand: Hand) -> bool:
    """Set the hand's legal `moves` and `kans`, and say whether there are any."""
    moves = kans = 0
    if _must_discard(table, hand):
        moves = _legal_discards(table, hand)
        if table.phase == Phase.TURN:
            moves |= int(_riichi_objection(table, hand) == Why.ALLOWED) << Move.RIICHI
            moves |= int(hand.waits != 0 and _win_objection(table, hand) == Why.ALLOWED) << Move.WIN
            moves |= int(_has_nine_terminals(table, hand)) << Move.NINE_TERMINALS
            candidates = hand.tiles.paired | hand.tiles.held & table.players[hand.seat].triplets
            while candidates:
                kind = lowest_bit(candidates)
                candidates &= candidates - 1
                kans |= int(_kan_objection(table, hand, kind) == Why.ALLOWED) << kind
    elif _may_answer(table, hand):
        moves = int(hand.passing and _win_objection(table, hand) == Why.ALLOWED) << Move.WIN
        candidates = _held_calls(hand, kind_of(table.last.tile)) if table.phase == Phase.DISCARDED else 0
        while candidates:
            action = lowest_bit(candidates)
            candidates &= candidates - 1
            moves |= int(_call_objection(table, hand, action) == Why.ALLOWED) << action
        moves |= int(moves != 0) << Move.PASS
    hand.moves, hand.kans = moves, kans
    return moves != 0


@kernel
def objection(table: Table, hand: Hand, action: int) -> Why:
    """Why `offer_actions` leaves an action out."""
    on_turn = _must_discard(table, hand) and table.phase == Phase.TURN
    if not 0 <= action < ACTIONS:
        return Why.NO_SUCH_ACTION
    if action <= Move.TSUMOGIRI and _must_discard(table, hand):
        if has(_legal_discards(table, hand), action):
            return Why.ALLOWED
        if not has(_held_discards(hand), action):
            return Why.NOT_HELD
        return Why.IN_RIICHI if on_turn else Why.SWAP_CALL if table.phase == Phase.AFTER_CALL else Why.NOT_TENPAI
    if action == Move.WIN and (on_turn or _may_answer(table, hand)):
        return _win_objection(table, hand)
    if on_turn and action >= Move.KAN:
        return _kan_objection(table, hand, action - Move.KAN)
    if on_turn and action == Move.RIICHI:
        return _riichi_objection(table, hand)
    if on_turn and action == Move.NINE_TERMINALS:
        return Why.ALLOWED if _has_nine_terminals(table, hand) else Why.NOT_NINE_TERMINALS
    if action < Move.KAN and has(CALLS, action) and _may_answer(table, hand) and table.phase == Phase.DISCARDED:
        held = has(_held_calls(hand, kind_of(table.last.tile)), action)
        return _call_objection(table, hand, action) if held else Why.NOT_HELD
    return Why.ALLOWED if action == Move.PASS and has(hand.moves, action) else Why.NOT_NOW
