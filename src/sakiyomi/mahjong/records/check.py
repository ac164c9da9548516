"""Checking a record against the rules: every action, result, payment and next hand."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sakiyomi.errors import IllegalError
from sakiyomi.mahjong.records.as_stated import settle_as_stated
from sakiyomi.mahjong.records.decisions import Replayer
from sakiyomi.mahjong.records.record import Record
from sakiyomi.mahjong.records.replay import Fault
from sakiyomi.mahjong.rules.actions import action_of
from sakiyomi.mahjong.rules.events import UNSTATED, EventTuple, HandLog, Kind, Result, Start
from sakiyomi.mahjong.rules.following import DOUBTS, Doubt
from sakiyomi.mahjong.rules.legality import REASONS, Why, objection
from sakiyomi.mahjong.rules.settings import ROUNDS, Position, hand_name
from sakiyomi.mahjong.rules.settlement import Ending, final_scores
from sakiyomi.mahjong.rules.tiles import HIDDEN, MJAI_NAMES, TILES, format_tiles
from sakiyomi.mahjong.rules.wording import describe, yaku_name
from sakiyomi.structs import Array

_START_WORDS = Start.dtype.itemsize // 4
_RESULT_WORDS = Result.dtype.itemsize // 4


@dataclass(frozen=True)
class Checked:
    record: Record  # as the referee logged it, so with every detail that the source left out
    decisions: int


def _event_text(log: Array, index: int) -> str:
    if index >= log["event_count"]:
        return "the hand's end"
    event = EventTuple(*log["events"][index].tolist())
    has_seat = Kind.DRAW <= event.kind <= Kind.WIN and event.kind != Kind.INDICATOR
    source = f" from seat {event.source}" * (event.source != event.seat)
    return f"seat {event.seat}'s " * has_seat + describe(event) + source + " (tsumogiri)" * event.tsumogiri


def _name_of(record: Record, hand: int) -> str:
    start = record.hands["start"][hand]
    return hand_name(start["round"], start["honba"])


def _explain(fault: Fault, state: Any, log: Array) -> str:
    referee, index = state["referee"], int(state["event"])
    if fault == Fault.TOO_MANY_COPIES:
        tile = state["tile"]
        return f"the set does not have so many {MJAI_NAMES[tile]}" if 0 <= tile < TILES else "a tile is not shown"
    if fault == Fault.GAME_WAS_OVER:
        return "the game was over before this hand"
    if fault == Fault.GAME_NOT_OVER:
        return "the log ends here, but the game goes on"
    if fault == Fault.IMPOSSIBLE_EVENT:
        return f"event {index} is {_event_text(log, index)}, but {DOUBTS[Doubt(state['doubt'])]}"
    if fault == Fault.OTHER_EVENT:
        return f"event {index} is {_event_text(log, index)}, but the rules give {_event_text(referee['log'], index)}"
    seat, reason = state["seat"], f"seat {state['seat']} has to move"
    if index < log["event_count"] and log["events"][index]["seat"] == seat:
        reason = REASONS.get(
            Why(objection(referee["table"], referee["hands"][seat], action_of(log["events"][index]))), reason
        )
    return f"event {index} is {_event_text(log, index)}, but {reason}"


def _value_text(field: str, value: Array) -> str:
    if field == "yaku":
        return ", ".join(f"{yaku_name(yaku)} {han}" for yaku, han in enumerate(value.tolist()) if han > 0)
    if field in ("hands", "indicators", "ura"):
        groups = [[tile for tile in row if 0 <= tile < HIDDEN] for row in np.atleast_2d(value).tolist()]
        return " ".join(format_tiles(tiles) for tiles in groups if tiles) or "none"
    return str(value.tolist())


def _difference(stated: Array, computed: Array) -> str | None:
    for field in stated.dtype.names or ():
        if ((stated[field] != computed[field]) & (stated[field] != UNSTATED)).any():
            logged, ruled = _value_text(field, stated[field]), _value_text(field, computed[field])
            return f"the log has {field} {logged}, but the rules give {ruled}"
    return None


def _numbers(logs: Array) -> Array:
    """Each hand's start and results as one row of numbers."""
    words = logs.view(np.int32).reshape(len(logs), HandLog.dtype.itemsize // 4)
    return np.hstack([words[:, :_START_WORDS], words[:, -2 * _RESULT_WORDS :]])


def _first_misstatement(stated: Array, computed: Array) -> tuple[int, str] | None:
    claims = _numbers(stated)
    wrong = (claims != _numbers(computed)) & (claims != UNSTATED)
    wrong[computed["result_count"] < 2, -_RESULT_WORDS:] = False
    for index in np.flatnonzero(wrong.any(1)):
        pairs = zip(
            [stated[index]["start"], *stated[index]["results"]],
            [computed[index]["start"], *computed[index]["results"]],
            strict=True,
        )
        return int(index), next(filter(None, (_difference(*pair) for pair in pairs)))
    return None


def _refereed(record: Record) -> Checked:
    replayer, computed = Replayer(), HandLog.zeros(len(record.hands))
    fault = replayer.run(record, computed)
    if record.is_excerpt and fault == Fault.GAME_NOT_OVER:
        fault = Fault.NONE
    if record.length_is_guess:
        for length in ("east", "hand"):
            if fault in (Fault.GAME_NOT_OVER, Fault.GAME_WAS_OVER):
                guess = replace(record, rules=replace(record.rules, length=length))
                if Replayer().run(guess) == Fault.NONE:
                    return _refereed(replace(guess, length_is_guess=False))

    state = replayer.state
    replayed = len(computed) if fault in (Fault.NONE, Fault.GAME_NOT_OVER) else state["hand"]
    problem = _first_misstatement(record.hands[:replayed], computed[:replayed])
    if fault and not problem:
        problem = int(state["hand"]), _explain(fault, state, record.hands[state["hand"]])
    if problem:
        raise IllegalError(f"{_name_of(record, problem[0])}: {problem[1]}")

    if record.is_excerpt and (record.length_is_guess or state["referee"]["ending"] == Ending.PLAY_ON):
        return Checked(replace(record, hands=computed, length_is_guess=False), int(state["decisions"]))
    scores = tuple(final_scores(np.atleast_1d(state["referee"]["upcoming"]))[0].tolist())
    if record.final_scores not in (None, scores):
        raise IllegalError(
            f"the log has final scores {list(record.final_scores or ())}, but the rules give {list(scores)}"
        )
    whole = replace(record, hands=computed, final_scores=scores, length_is_guess=False, is_excerpt=False)
    return Checked(whole, int(state["decisions"]))


def _settled_hands(record: Record) -> tuple[Array, tuple[int, ...] | None]:
    """Each hand as the referee logs it if the two agree, and else as stated; and the scores after the last."""
    hands, scores, sticks = record.hands.copy(), np.array(Position().scores), 0
    alone = Record(replace(record.rules, length="hand"), hands)
    for index, log in enumerate(hands):
        for field, carried in (("scores", scores), ("sticks", sticks)):
            if (log["start"][field] == UNSTATED).any():
                log["start"][field] = carried
        if len(record.shown_seats) == 4:
            with suppress(IllegalError):
                hands[index] = _refereed(replace(alone, hands=hands[index : index + 1])).record.hands[0]
        scores, sticks = settle_as_stated(log)
    ending = np.array([(0, 0, sticks, scores)], Start.dtype)
    return hands, tuple(final_scores(ending)[0].tolist()) if hands["result_count"][-1] else None


def _followed(record: Record, difference: str | None) -> Checked:
    hands, scores = _settled_hands(record)
    ends_early = (
        scores and min(scores) >= 0 and not record.is_excerpt and hands["start"]["round"][-1] < ROUNDS["hanchan"] - 1
    )
    record = replace(
        record,
        rules=replace(record.rules, length="east") if record.length_is_guess and ends_early else record.rules,
        hands=hands,
        final_scores=record.final_scores or (None if record.is_excerpt else scores),
        length_is_guess=False,
    )
    replayer = Replayer()
    fault, state = replayer.run(record), replayer.state
    if fault:
        log = hands[state["hand"]]
        raise IllegalError(f"{_name_of(record, state['hand'])}: {_explain(fault, state, log)}")
    if (hand := state["illegal"]["hand"]) >= 0 and not difference:
        event = state["illegal"]["event"]
        difference = (
            f"{_name_of(record, hand)}: event {event} is {_event_text(hands[hand], event)}, which is not allowed"
        )
    note = difference and f"the log is taken as it stands where Tenhou's rules differ, first in {difference}"
    return Checked(replace(record, note=note), int(state["decisions"]))


def check(record: Record) -> Checked:
    """Replay a game, or raise IllegalError with the place and the reason.

    A log that hides tiles, or may follow other rules and does, need only be possible: see `Record.is_followed`.
    """
    if len(record.shown_seats) < 4:
        return _followed(record, None)
    try:
        return _refereed(replace(record, other_rules=False) if record.other_rules else record)
    except IllegalError as error:
        if not record.other_rules:
            raise
        return _followed(record, str(error))
