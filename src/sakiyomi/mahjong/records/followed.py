"""Replaying without a referee, for logs that hide tiles or follow other rules. Each shown seat follows the events."""

from sakiyomi.kernels import clear_record, has, kernel
from sakiyomi.mahjong.records.hindsight import Hindsight
from sakiyomi.mahjong.records.replay import Choice, Fault, Replay, keep_decision, logged_action, next_choice
from sakiyomi.mahjong.rules.actions import Move, is_legal
from sakiyomi.mahjong.rules.events import MAX_EVENTS, Event, HandLog, Kind, is_meld
from sakiyomi.mahjong.rules.following import Doubt, doubt_about, mend_tsumogiri
from sakiyomi.mahjong.rules.legality import offer_actions
from sakiyomi.mahjong.rules.state import Hand, Table, apply_to_hand, apply_to_table, reset_hand, reset_table
from sakiyomi.mahjong.rules.tiles import EAST, HIDDEN, KINDS, TILES, copies_of, is_five, kind_of
from sakiyomi.structs import Rows


@kernel
def _is_well_formed(event: Event) -> bool:
    """A reader writes no other event, but a damaged store may hold one."""
    shows_tile = Kind.DISCARD <= event.kind <= Kind.CLOSED_KAN or event.kind == Kind.INDICATOR
    if not (Kind.NONE < event.kind <= Kind.SOME_DRAW and 0 <= event.tile <= HIDDEN - int(shows_tile)):
        return False
    if not (0 <= event.seat < 4 and 0 <= event.source < 4 and 0 <= event.base < KINDS):
        return False
    if event.kind == Kind.CHI:
        return event.base < EAST and event.base % 9 <= 6 and 0 <= kind_of(event.tile) - event.base <= 2
    return not is_meld(event.kind) or (kind_of(event.tile) == event.base and (is_five(event.base) or not event.red))


@kernel
def _deal(replay: Replay, log: HandLog, shown: int) -> bool:
    referee = replay.referee
    reset_table(referee.table, log.start)
    for tile in range(TILES):
        replay.unused[tile] = copies_of(tile, referee.table.options.red_fives)
    for seat in range(4):
        clear_record(referee.hands[seat])
        if has(shown, seat):
            for index in range(13):
                replay.tile = log.dealt[seat][index]
                if not 0 <= replay.tile < TILES or replay.unused[replay.tile] == 0:
                    return False
                replay.unused[replay.tile] -= 1
            reset_hand(referee.hands[seat], seat, log.dealt[seat])
    return True


@kernel
def _apply(replay: Replay, event: Event, shown: int) -> Doubt:
    table, hands = replay.referee.table, replay.referee.hands
    if not _is_well_formed(event) or (table.event_count == 0 and event.kind != Kind.INDICATOR):
        return Doubt.OUT_OF_TURN
    for seat in range(4):
        doubt = doubt_about(table, hands[seat], event) if has(shown, seat) else Doubt.NONE
        if doubt != Doubt.NONE:
            return doubt
    if has(shown, event.seat):
        mend_tsumogiri(hands[event.seat], event)
    apply_to_table(table, event)
    for seat in range(4):
        if has(shown, seat):
            apply_to_hand(table, hands[seat], event)
    return Doubt.NONE


@kernel
def follow_game(
    replays: Rows[Replay],
    logs: Rows[HandLog],
    shown: int,
    tables: Rows[Table],
    hands: Rows[Hand],
    choices: Rows[Choice],
    hindsight: Rows[Hindsight],
) -> int:
    """Returns a Fault. A move that our rules forbid is no decision, and `illegal` has the first one's place."""
    replay, referee = replays[0], replays[0].referee
    replay.decisions, replay.illegal.hand = 0, -1
    for number in range(len(logs)):
        log, replay.hand = logs[number], number
        if not _deal(replay, log, shown):
            return Fault.TOO_MANY_COPIES.value
        for index in range(min(log.event_count, MAX_EVENTS)):
            replay.event = index
            replay.doubt = _apply(replay, log.events[index], shown)
            if replay.doubt != Doubt.NONE:
                return Fault.IMPOSSIBLE_EVENT.value
            replay.event, waiting = index + 1, 0
            for seat in range(4):
                waiting |= int(has(shown, seat) and offer_actions(referee.table, referee.hands[seat])) << seat
            at = next_choice(log, index + 1)
            for seat in range(4 if at < log.event_count else 0):
                action, preempted = logged_action(referee, log, at, seat)
                if has(waiting, seat) and is_legal(referee.hands[seat], action):
                    row = (
                        -1 if preempted else keep_decision(replay, log.events[at], seat, action, tables, hands, choices)
                    )
                    if row >= 0 and len(hindsight):
                        clear_record(hindsight[row])
                        hindsight[row].is_unknown = True
                elif at == index + 1 or has(waiting, seat):
                    is_own = has(shown, seat) and log.events[at].seat == seat and action != Move.PASS
                    was_announced = log.events[index].kind >= Kind.RIICHI_ACCEPTED  # it was weighed before that
                    if is_own and not was_announced and replay.illegal.hand < 0:
                        replay.illegal.hand, replay.illegal.event = number, at
    return Fault.NONE.value
