"""Following a game from one seat: taking events from outside, after making sure that they can be true."""

from enum import IntEnum

from sakiyomi.kernels import kernel
from sakiyomi.mahjong.rules.events import (
    MAX_EVENTS,
    MAX_INDICATORS,
    Event,
    Kind,
    Start,
    is_call,
    is_kan,
    is_meld,
    played_tile,
)
from sakiyomi.mahjong.rules.legality import offer_actions
from sakiyomi.mahjong.rules.shanten import count_of
from sakiyomi.mahjong.rules.state import (
    Hand,
    Table,
    apply_to_hand,
    apply_to_table,
    pon_index,
    reset_hand,
    reset_table,
    visible_copies,
)
from sakiyomi.mahjong.rules.tiles import HIDDEN, TILES, kind_of
from sakiyomi.structs import Array, Rows


class Doubt(IntEnum):
    NONE = 0
    OUT_OF_TURN = 1
    NOT_THE_DISCARD = 2
    NO_PON = 3
    NOT_HELD = 4
    FIFTH_COPY = 5
    TOO_MANY = 6
    OWN_DRAW_HIDDEN = 7


DOUBTS = {
    Doubt.OUT_OF_TURN: "it is out of turn",
    Doubt.NOT_THE_DISCARD: "that is not the latest discard",
    Doubt.NO_PON: "that seat has no such pon",
    Doubt.NOT_HELD: "the hand lacks the tiles",
    Doubt.FIFTH_COPY: "the set does not have so many of that tile",
    Doubt.TOO_MANY: "a hand cannot have so many draws, melds, kans, indicators or events",
    Doubt.OWN_DRAW_HIDDEN: "the seat's own draw is hidden",
}


@kernel
def _is_in_turn(table: Table, event: Event) -> bool:
    last, player = table.last, table.players[event.seat]
    if event.kind == Kind.DRAW:
        if is_kan(last.kind):
            return event.seat == last.seat
        if last.kind == Kind.NONE:
            return event.seat == table.dealer
        return last.kind == Kind.DISCARD and event.seat == (last.seat + 1) & 3
    if is_call(event.kind):
        return last.kind == Kind.DISCARD and event.seat != last.seat
    if event.kind == Kind.RIICHI_ACCEPTED:
        return player.declared and not player.riichi and last.kind != Kind.DRAW
    if event.kind == Kind.DISCARD and (last.kind == Kind.CHI or last.kind == Kind.PON):
        return event.seat == last.seat
    return event.kind >= Kind.INDICATOR or (last.kind == Kind.DRAW and event.seat == last.seat)


@kernel
def _copies_played(event: Event, tile: int) -> int:
    copies = 0
    for index in range(4):
        copies += int(played_tile(event, index) == tile)
    return copies


@kernel
def _tile_doubt(table: Table, hand: Hand, event: Event) -> Doubt:
    is_own = event.seat == hand.seat
    for tile in range(TILES):
        played = _copies_played(event, tile)
        if is_own and played > count_of(hand.tiles, tile):
            return Doubt.NOT_HELD
        arrives = tile == event.tile and (event.kind == Kind.INDICATOR or (is_own and event.kind == Kind.DRAW))
        if arrives or (played and not is_own):
            kind = kind_of(tile)
            known = hand.tiles.counts[kind] + visible_copies(table, kind)
            if known + max(1, played) > 4 or (tile != kind and table.visible[tile] + count_of(hand.tiles, tile) > 0):
                return Doubt.FIFTH_COPY
    return Doubt.NONE


@kernel
def doubt_about(table: Table, hand: Hand, event: Event) -> Doubt:
    """Only what would corrupt the state is refused: other hosts' rules may allow more than Tenhou's."""
    player, kind = table.players[event.seat], event.kind
    if not _is_in_turn(table, event):
        return Doubt.OUT_OF_TURN
    if is_call(kind) and (event.tile != table.last.tile or event.source != table.last.seat):
        return Doubt.NOT_THE_DISCARD
    if kind == Kind.ADDED_KAN and pon_index(player, event.base) < 0:
        return Doubt.NO_PON
    if kind == Kind.DRAW and event.seat == hand.seat and event.tile == HIDDEN:
        return Doubt.OWN_DRAW_HIDDEN
    if (
        table.event_count == MAX_EVENTS
        or (kind == Kind.DRAW and table.tiles_left == 0)
        or (kind == Kind.INDICATOR and table.indicator_count == MAX_INDICATORS)
        or (is_kan(kind) and table.kan_count == 4)
        or (is_meld(kind) and kind != Kind.ADDED_KAN and player.meld_count == 4)
    ):
        return Doubt.TOO_MANY
    return _tile_doubt(table, hand, event)


@kernel
def mend_tsumogiri(hand: Hand, event: Event) -> None:
    """The waits rely on this flag."""
    if event.kind == Kind.DISCARD and event.seat == hand.seat:
        event.tsumogiri = event.tile == hand.drawn and (event.tsumogiri or count_of(hand.tiles, event.tile) == 1)


@kernel
def follow(tables: Rows[Table], hands: Rows[Hand], events: Rows[Event]) -> int:
    """Apply the event and work out the legal actions, unless there is a Doubt, which is returned."""
    table, hand, event = tables[0], hands[0], events[0]
    doubt = doubt_about(table, hand, event)
    if doubt == Doubt.NONE:
        mend_tsumogiri(hand, event)
        apply_to_table(table, event)
        apply_to_hand(table, hand, event)
        offer_actions(table, hand)
    return doubt.value


@kernel
def follow_deal(tables: Rows[Table], hands: Rows[Hand], starts: Rows[Start], seat: int, dealt: Array) -> None:
    reset_table(tables[0], starts[0])
    reset_hand(hands[0], seat, dealt)
