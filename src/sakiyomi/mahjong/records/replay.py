"""Replaying logged games through the referee, which checks them and finds each seat's decisions."""

from enum import IntEnum
from typing import Annotated

from sakiyomi.kernels import copy_record, count_bits, has, kernel, scramble, threaded_kernel
from sakiyomi.mahjong.records.hindsight import Hindsight, look_at_opponents, note_outcome
from sakiyomi.mahjong.rules.actions import DISCARDS, Move, action_of, is_legal
from sakiyomi.mahjong.rules.events import MAX_EVENTS, MAX_INDICATORS, Event, HandLog, Kind, is_kan, same_event
from sakiyomi.mahjong.rules.referee import Referee, acting_seat, answer, deal
from sakiyomi.mahjong.rules.settlement import Ending
from sakiyomi.mahjong.rules.state import Hand, Phase, Table
from sakiyomi.mahjong.rules.tiles import HIDDEN, TILES, copies_of
from sakiyomi.mahjong.rules.wall import INDICATORS_AT, LIVE_AT, REPLACEMENTS_AT, URA_AT, WALL_SIZE
from sakiyomi.structs import Int8, Int16, Int32, Int64, Rows, Struct


class Fault(IntEnum):
    NONE = 0
    TOO_MANY_COPIES = 1  # of `tile`
    OTHER_EVENT = 2  # the referee's differs from the log's
    ILLEGAL_ACTION = 3  # `seat` may not do what the log shows next
    GAME_WAS_OVER = 4
    GAME_NOT_OVER = 5
    IMPOSSIBLE_EVENT = 6  # in a followed game, for the `doubt`


class Choice(Struct):
    """What a seat did at a decision, and where."""

    hand: Int16
    event: Int16  # how many of the hand's events came before
    action: Int8


class Replay(Struct):
    """A replay's settings and findings."""

    seats: Int8  # whose decisions to keep, as a mask
    stride: Int32  # keep one decision in so many: those whose hash leaves this `remainder`
    remainder: Int32
    salt: Int64
    kept: Int64  # rows filled in the output arrays; a replay adds to them until they are full
    decisions: Int32  # in the game, kept or not
    hand: Int32  # where a fault is
    event: Int32
    seat: Int8
    tile: Int8
    doubt: Int8
    illegal: Choice
    unused: Annotated[list[Int8], TILES]
    referee: Referee


@kernel
def _place(replay: Replay, place: int, tile: int) -> bool:
    replay.tile = tile
    if not 0 <= tile < TILES or replay.unused[tile] == 0:
        return False
    replay.unused[tile] -= 1
    replay.referee.wall[place] = tile
    return True


@kernel
def _rebuild_wall(replay: Replay, log: HandLog) -> bool:
    """Lay out the tiles that the log shows, and the rest in any order. Fails if a set lacks the tiles."""
    wall = replay.referee.wall
    for tile in range(TILES):
        replay.unused[tile] = copies_of(tile, replay.referee.table.options.red_fives)
    for place in range(WALL_SIZE):
        wall[place] = HIDDEN
        if place < LIVE_AT and not _place(replay, place, log.dealt[place // 13][place % 13]):
            return False
    live, replacement, indicator, after_kan = LIVE_AT, REPLACEMENTS_AT, INDICATORS_AT, False
    for index in range(min(log.event_count, MAX_EVENTS)):
        event, place = log.events[index], -1
        if event.kind == Kind.DRAW and after_kan and replacement < INDICATORS_AT:
            place, replacement, after_kan = replacement, replacement + 1, False
        elif event.kind == Kind.DRAW and live < REPLACEMENTS_AT:
            place, live = live, live + 1
        elif event.kind == Kind.INDICATOR and indicator < URA_AT:
            place, indicator = indicator, indicator + 1
        after_kan |= is_kan(event.kind)
        if place >= 0 and not _place(replay, place, event.tile):
            return False
    for index in range(MAX_INDICATORS):
        ura = log.results[0].ura[index]
        ura = ura if 0 <= ura < TILES or log.result_count < 2 else log.results[1].ura[index]
        if 0 <= ura < TILES and not _place(replay, URA_AT + index, ura):
            return False
    tile = 0
    for place in range(LIVE_AT, WALL_SIZE):
        while wall[place] == HIDDEN and not _place(replay, place, tile):
            tile += 1
    return True


@kernel
def logged_action(referee: Referee, log: HandLog, at: int, seat: int) -> tuple[int, bool]:
    """What the events from `at` on say that a seat chose, and whether another seat's claim hides its true choice."""
    event = log.events[at]
    if event.kind == Kind.TRIPLE_RON:
        return (Move.WIN if is_legal(referee.hands[seat], Move.WIN) else Move.PASS).value, False
    if event.kind == Kind.SOME_DRAW:
        winners = 0
        for other in range(4):
            winners += int(is_legal(referee.hands[other], Move.WIN))
        return (Move.WIN if winners == 3 else Move.PASS).value, False
    if event.seat == seat:
        return action_of(event), False
    if event.kind == Kind.WIN and at + 1 < log.event_count and log.events[at + 1].seat == seat:
        return action_of(log.events[at + 1]), False
    return Move.PASS.value, event.kind == Kind.WIN or event.kind == Kind.PON or event.kind == Kind.OPEN_KAN


@kernel
def next_choice(log: HandLog, at: int) -> int:
    """Look past what the referee announces between an answer and its effect."""
    while at < log.event_count and Kind.RIICHI_ACCEPTED <= log.events[at].kind <= Kind.INDICATOR:
        at += 1
    return at


@kernel
def keep_decision(
    replay: Replay, effect: Event, seat: int, action: int, tables: list[Table], hands: list[Hand], choices: list[Choice]
) -> int:
    """Count a legal action if it was a decision, and give its row if it is kept; else -1."""
    table, hand = replay.referee.table, replay.referee.hands[seat]
    in_riichi = table.phase == Phase.TURN and table.players[seat].riichi
    if has(effect.absent, seat) or (in_riichi and hand.kans == 0 and count_bits(hand.moves & ~DISCARDS) == 0):
        return -1
    replay.decisions += 1
    chosen, row = scramble(replay.salt + replay.decisions) % replay.stride == replay.remainder, replay.kept
    if not (chosen and has(replay.seats, seat) and row < len(choices)):
        return -1
    copy_record(tables[row], table)
    copy_record(hands[row], hand)
    choices[row].hand, choices[row].event, choices[row].action = replay.hand, replay.event, action
    replay.kept += 1
    return row


@kernel
def _replay_hand(
    replay: Replay,
    log: HandLog,
    tables: list[Table],
    hands: list[Hand],
    choices: list[Choice],
    hindsight: list[Hindsight],
) -> Fault:
    referee = replay.referee
    if not _rebuild_wall(replay, log):
        return Fault.TOO_MANY_COPIES
    deal(referee)
    replay.event = 0
    while True:
        while replay.event < referee.log.event_count:
            if replay.event >= log.event_count:
                return Fault.OTHER_EVENT
            if not same_event(log.events[replay.event], referee.log.events[replay.event]):
                return Fault.OTHER_EVENT
            move = min(next_choice(log, replay.event), log.event_count - 1)  # formats differ on announcements
            referee.log.events[replay.event].absent = log.events[move].absent
            replay.event += 1
        if not referee.waiting:
            return Fault.NONE if replay.event == log.event_count else Fault.OTHER_EVENT

        at = next_choice(log, replay.event)
        seat = replay.seat = acting_seat(referee)
        hand = referee.hands[seat]
        action, preempted = logged_action(referee, log, at, seat) if at < log.event_count else (-1, False)
        if not is_legal(hand, action):
            replay.event = at
            return Fault.ILLEGAL_ACTION

        row = -1 if preempted else keep_decision(replay, log.events[at], seat, action, tables, hands, choices)
        if row >= 0 and len(hindsight):
            look_at_opponents(referee, seat, hindsight[row])
        answer(referee, seat, action)


@threaded_kernel
def replay_game(
    replays: Rows[Replay],
    logs: Rows[HandLog],
    recomputed: Rows[HandLog],
    tables: Rows[Table],
    hands: Rows[Hand],
    choices: Rows[Choice],
    hindsight: Rows[Hindsight],
) -> int:
    """Replay from `referee.upcoming`, writing the referee's own logs where `recomputed` has room. Returns a Fault."""
    replay = replays[0]
    replay.decisions = 0
    for index in range(len(logs)):
        replay.hand = index
        if index > 0 and replay.referee.ending == Ending.OVER:
            return Fault.GAME_WAS_OVER.value
        first_row = replay.kept
        fault = _replay_hand(replay, logs[index], tables, hands, choices, hindsight)
        if fault != Fault.NONE:
            return fault.value
        for row in range(first_row, min(replay.kept, len(hindsight))):
            note_outcome(replay.referee.log, hands[row].seat, hindsight[row])
        if index < len(recomputed):
            copy_record(recomputed[index], replay.referee.log)
    return (Fault.GAME_NOT_OVER if replay.referee.ending == Ending.PLAY_ON else Fault.NONE).value
