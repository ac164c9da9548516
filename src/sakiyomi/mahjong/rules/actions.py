"""The action table, and the events that actions stand for."""

from enum import IntEnum

import numpy as np

from sakiyomi.kernels import has, kernel, lowest_bit
from sakiyomi.mahjong.rules.events import Event, Kind, set_event
from sakiyomi.mahjong.rules.state import Hand, Phase, Table, pon_index
from sakiyomi.mahjong.rules.tiles import HIDDEN, KINDS, is_five, kind_of, red_five
from sakiyomi.structs import Array


class Move(IntEnum):
    """Indices into the action table. 0-36 discard that tile from the hand, leaving any fresh draw in it."""

    TSUMOGIRI = 37
    RIICHI = 38
    CHI = 39  # + 2 * (the called tile's place in the run, 0-2) + (1 to use a red five from the hand)
    PON = 45  # + (1 to use a red five from the hand)
    OPEN_KAN = 47
    WIN = 48
    NINE_TERMINALS = 49
    PASS = 50
    KAN = 51  # + kind: a closed kan, or an added one where the seat has the pon


ACTIONS = Move.KAN + KINDS
DISCARDS = (1 << Move.RIICHI) - 1
CALLS = (1 << Move.WIN) - (1 << Move.CHI)


@kernel
def is_legal(hand: Hand, action: int) -> bool:
    """Reads what `offer_actions` found."""
    if not 0 <= action < ACTIONS:
        return False
    return has(hand.moves, action) if action < Move.KAN else has(hand.kans, action - Move.KAN)


@kernel
def _mark_legal(hands: Array, mask: Array) -> None:
    for row in range(len(hands)):
        for first, legal in ((0, hands[row].moves), (Move.KAN.value, hands[row].kans)):
            while legal:
                mask[row, first + lowest_bit(legal)] = True
                legal &= legal - 1


def legal_mask(hands: Array) -> Array:
    mask = np.zeros((len(hands), ACTIONS), np.bool_)
    _mark_legal(hands, mask)
    return mask


@kernel
def call_base(action: int, called: int) -> int:
    """The lowest kind of the meld that a call makes."""
    return called - (action - Move.CHI) // 2 if action < Move.PON else called


@kernel
def describe_action(table: Table, hand: Hand, action: int, event: Event) -> None:
    """Fill in the event that a legal action stands for."""
    seat, last = hand.seat, table.last
    if action <= Move.TSUMOGIRI:
        set_event(event, Kind.DISCARD, seat, hand.drawn if action == Move.TSUMOGIRI else action)
        event.tsumogiri = action == Move.TSUMOGIRI
    elif action >= Move.KAN:
        kind = action - Move.KAN
        holds_red = is_five(kind) and has(hand.tiles.reds, red_five(kind))
        if hand.tiles.counts[kind] == 4:
            set_event(event, Kind.CLOSED_KAN, seat, kind)
            event.red = holds_red
        else:
            set_event(event, Kind.ADDED_KAN, seat, red_five(kind) if holds_red else kind)
            pon = table.players[seat].melds[pon_index(table.players[seat], kind)]
            event.red = pon.red or pon.tile != kind
        event.base = kind
    elif has(CALLS, action):
        kind = kind_of(last.tile)
        call = Kind.CHI if action < Move.PON else Kind.PON if action < Move.OPEN_KAN else Kind.OPEN_KAN
        set_event(event, call, seat, last.tile)
        event.source, event.base = last.seat, call_base(action, kind)
        event.red = (action - Move.CHI) % 2 == 1
        if action == Move.OPEN_KAN:
            event.red = is_five(kind) and has(hand.tiles.reds, red_five(kind))
    elif action == Move.WIN:
        set_event(event, Kind.WIN, seat, hand.drawn if table.phase == Phase.TURN else last.tile)
        event.source = last.seat
    elif action == Move.PASS:
        set_event(event, Kind.NONE, seat, HIDDEN)
    else:
        set_event(event, Kind.RIICHI if action == Move.RIICHI else Kind.NINE_TERMINALS, seat, HIDDEN)


@kernel
def action_of(event: Event) -> int:
    """The action that leads to an event; a pass if no seat chooses such an event."""
    if event.kind == Kind.DISCARD:
        return Move.TSUMOGIRI.value if event.tsumogiri else event.tile
    if event.kind == Kind.CHI:
        return Move.CHI + 2 * (kind_of(event.tile) - event.base) + int(event.red)
    if event.kind == Kind.PON:
        return Move.PON + int(event.red)
    if event.kind == Kind.ADDED_KAN or event.kind == Kind.CLOSED_KAN:
        return Move.KAN + event.base
    if event.kind == Kind.OPEN_KAN:
        return Move.OPEN_KAN.value
    if event.kind == Kind.RIICHI:
        return Move.RIICHI.value
    if event.kind == Kind.NINE_TERMINALS:
        return Move.NINE_TERMINALS.value
    return Move.WIN.value if event.kind == Kind.WIN else Move.PASS.value
