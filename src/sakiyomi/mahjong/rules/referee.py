"""The referee: holds the wall and all four hands, asks the seats, and turns their answers into events."""

from typing import Annotated

from sakiyomi.kernels import copy_record, count_bits, has, kernel, lowest_bit
from sakiyomi.mahjong.rules.actions import Move, describe_action
from sakiyomi.mahjong.rules.events import Event, HandLog, Kind, Result, Start, is_kan, set_event
from sakiyomi.mahjong.rules.legality import four_kans_abort, offer_actions
from sakiyomi.mahjong.rules.settlement import clear_result, plan_next_hand, settle_exhausted_wall, settle_win, show_hand
from sakiyomi.mahjong.rules.state import (
    LIVE_TILES,
    Hand,
    Phase,
    Table,
    apply_to_hand,
    apply_to_table,
    reset_hand,
    reset_table,
)
from sakiyomi.mahjong.rules.tiles import HIDDEN, WINDS
from sakiyomi.mahjong.rules.wall import INDICATORS_AT, LIVE_AT, REPLACEMENTS_AT, URA_AT, WALL_SIZE
from sakiyomi.structs import Int8, Int64, Struct


class Referee(Struct):
    seed: Int64
    waiting: Int8  # the mask of seats that have yet to answer; empty once the hand is over
    answers: Annotated[list[Int8], 4]
    ending: Int8  # of the hand that is over
    upcoming: Start  # of the next hand to deal
    wall: Annotated[list[Int8], WALL_SIZE]
    hands: Annotated[list[Hand], 4]
    table: Table
    log: HandLog


@kernel
def _next_event(referee: Referee) -> Event:
    return referee.log.events[referee.log.event_count]


@kernel
def _apply_next_event(referee: Referee) -> None:
    event = _next_event(referee)
    referee.log.event_count += 1
    apply_to_table(referee.table, event)
    for seat in range(4):
        apply_to_hand(referee.table, referee.hands[seat], event)


@kernel
def _announce(referee: Referee, kind: int, seat: int, tile: int) -> None:
    set_event(_next_event(referee), kind, seat, tile)
    _apply_next_event(referee)


@kernel
def _turn_indicators(referee: Referee, count: int) -> None:
    """Bring the number of face-up indicators to `count`."""
    for index in range(referee.table.indicator_count, count):
        _announce(referee, Kind.INDICATOR, 0, referee.wall[INDICATORS_AT + index])


@kernel
def _draw(referee: Referee, seat: int) -> None:
    table = referee.table
    if is_kan(table.last.kind):
        # A closed kan's indicator shows at once; an open kan's waits for the discard or the next kan.
        _turn_indicators(referee, table.kan_count + int(table.last.kind == Kind.CLOSED_KAN))
        place = REPLACEMENTS_AT + table.kan_count - 1
    else:
        place = LIVE_AT + LIVE_TILES - table.tiles_left - table.kan_count
    _announce(referee, Kind.DRAW, seat, referee.wall[place])


@kernel
def _new_result(referee: Referee) -> Result:
    result = referee.log.results[referee.log.result_count]
    referee.log.result_count += 1
    clear_result(result)
    return result


@kernel
def _close_hand(referee: Referee, dealer_repeats: bool) -> None:
    log, players = referee.log, referee.table.players
    for index in range(log.result_count):
        for seat in range(4):
            players[seat].score += log.results[index].deltas[seat]
            log.results[index].scores[seat] = players[seat].score
    outcome = log.events[log.event_count - 1].kind
    referee.ending = plan_next_hand(referee.table, outcome, dealer_repeats, referee.upcoming)


@kernel
def _abort(referee: Referee, kind: int, seat: int, showing: int) -> None:
    result = _new_result(referee)
    for other in range(4):
        if has(showing, other):
            show_hand(referee.hands[other], result)
    _announce(referee, kind, seat, HIDDEN)
    _close_hand(referee, True)


@kernel
def _award(referee: Referee, winners: int) -> None:
    """End the hand with one or two wins, in turn order from the seat that gave the tile."""
    table, log = referee.table, referee.log
    for offset in range(4):
        hand = referee.hands[(table.last.seat + offset) & 3]
        if has(winners, hand.seat):
            win, is_first = log.events[log.event_count + log.result_count], log.result_count == 0
            describe_action(table, hand, Move.WIN, win)
            settle_win(table, hand, win, referee.wall[URA_AT:], is_first, _new_result(referee))
    for _ in range(log.result_count):
        _apply_next_event(referee)
    _close_hand(referee, has(winners, table.dealer))


@kernel
def _abortive_draw(table: Table) -> Kind:
    """The abortive draw, if any, that follows a discard on which nobody won."""
    rivers = riichi = discards = 0
    for seat in range(4):
        rivers |= table.players[seat].river
        riichi += int(table.players[seat].riichi)
        discards += table.players[seat].discard_count
    if discards == 4 and not table.interrupted and count_bits(rivers) == 1 and rivers & WINDS:
        return Kind.FOUR_WINDS
    if riichi == 4:
        return Kind.FOUR_RIICHI
    return Kind.FOUR_KANS if four_kans_abort(table) else Kind.NONE


@kernel
def _play(referee: Referee, seat: int) -> None:
    """Carry out a seat's answer, other than a win or a pass."""
    action, table = referee.answers[seat], referee.table
    if action == Move.NINE_TERMINALS:
        _abort(referee, Kind.NINE_TERMINALS, seat, 1 << seat)
        return
    if action <= Move.TSUMOGIRI:
        _turn_indicators(referee, table.kan_count + 1)
    describe_action(table, referee.hands[seat], action, _next_event(referee))
    _apply_next_event(referee)
    if table.phase == Phase.IDLE:  # a kan that cannot be robbed
        _draw(referee, seat)


@kernel
def _resolve(referee: Referee) -> None:
    """Act on the answers: wins outrank pon and kan, which outrank chi."""
    table, source = referee.table, referee.table.last.seat
    winners, chosen = 0, -1
    for seat in range(4):
        answer = referee.answers[seat]
        if answer == Move.WIN:
            winners |= 1 << seat
        elif answer != Move.PASS and (chosen < 0 or answer > referee.answers[chosen]):
            chosen = seat
    if count_bits(winners) == 3:
        _abort(referee, Kind.TRIPLE_RON, 0, winners)
        return
    if winners:
        _award(referee, winners)
        return

    phase, abortive = table.phase, Kind.NONE
    if phase == Phase.DISCARDED:
        if table.players[source].declared and not table.players[source].riichi:
            _announce(referee, Kind.RIICHI_ACCEPTED, source, HIDDEN)
        abortive = _abortive_draw(table)
    if abortive != Kind.NONE:
        _abort(referee, abortive, 0, 0b1111 if abortive == Kind.FOUR_RIICHI else 0)
    elif chosen >= 0:
        _play(referee, chosen)
    elif table.tiles_left > 0:
        _draw(referee, (source + 1) & 3 if phase == Phase.DISCARDED else source)
    else:
        result = _new_result(referee)
        _announce(referee, settle_exhausted_wall(table, referee.hands, result), 0, HIDDEN)
        _close_hand(referee, result.tenpai[table.dealer] == 1)


@kernel
def _ask(referee: Referee) -> None:
    for seat in range(4):
        referee.answers[seat] = Move.PASS
        referee.waiting |= int(offer_actions(referee.table, referee.hands[seat])) << seat


@kernel
def deal(referee: Referee) -> None:
    """Start the `upcoming` hand from the tiles in `wall`, up to the dealer's first choice."""
    log = referee.log
    copy_record(log.start, referee.upcoming)
    log.event_count = log.result_count = referee.waiting = 0
    reset_table(referee.table, log.start)
    for seat in range(4):
        for index in range(13):
            log.dealt[seat][index] = referee.wall[13 * seat + index]
        reset_hand(referee.hands[seat], seat, log.dealt[seat])
    _turn_indicators(referee, 1)
    _draw(referee, referee.table.dealer)
    _ask(referee)


@kernel
def answer(referee: Referee, seat: int, action: int) -> None:
    """Take a waiting seat's legal action. After the last answer, play on to the next choice or the hand's end."""
    referee.answers[seat] = action
    referee.waiting &= ~(1 << seat)
    while not referee.waiting and referee.log.result_count == 0:
        _resolve(referee)
        _ask(referee)


@kernel
def acting_seat(referee: Referee) -> int:
    """The first waiting seat, in turn order from the last one to play."""
    first = referee.table.last.seat
    return (first + lowest_bit(referee.waiting * 0b10001 >> first)) & 3
