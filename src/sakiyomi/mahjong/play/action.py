"""Actions as Python objects, and matching what a caller gives against the legal ones."""

import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np

from sakiyomi.errors import IllegalError, MalformedError
from sakiyomi.kernels import kernel, lowest_bit
from sakiyomi.mahjong.records.mjai_schema import parse_message
from sakiyomi.mahjong.records.mjai_writer import event_message
from sakiyomi.mahjong.rules.actions import ACTIONS, Move, action_of, describe_action
from sakiyomi.mahjong.rules.events import Event, EventTuple, Kind
from sakiyomi.mahjong.rules.legality import REASONS, Why, objection
from sakiyomi.mahjong.rules.state import Hand, Table
from sakiyomi.mahjong.rules.tiles import HIDDEN, MJAI_NAMES
from sakiyomi.mahjong.rules.wording import describe
from sakiyomi.structs import Array, Rows

MAX_OFFERS = 32  # at one moment, over all seats


class Action:
    """Something a seat may do. Equal actions are one object; get them from `legal_actions`."""

    __slots__ = ("_code", "event", "index")

    def __init__(self, code: int) -> None:
        record = np.array([code], np.int64).view(Event.dtype)[0]
        self._code = code
        self.event = EventTuple(*record.tolist())
        self.index = action_of(record)  # in the action table

    @property
    def seat(self) -> int:
        return self.event.seat

    def to_mjai(self) -> dict[str, Any]:
        return event_message(self.event)

    def __index__(self) -> int:
        return self.index

    def __str__(self) -> str:
        return describe(self.event) + " (tsumogiri)" * self.event.tsumogiri

    def __repr__(self) -> str:
        return f"<Action of seat {self.seat}: {self}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _interned, (self._code,)


class _Actions(dict[int, Action]):
    def __missing__(self, code: int) -> Action:
        return self.setdefault(code, Action(code))


action_by_code = _Actions().__getitem__  # a code is an Event's eight bytes
ActionLike = Action | SupportsIndex | dict[str, Any]


def _interned(code: int) -> Action:
    return action_by_code(code)


@kernel
def list_actions(table: Table, hand: Hand, events: list[Event], count: int) -> int:
    """Append the hand's legal actions to the first `count` events. Returns the new count."""
    for first, legal in ((0, hand.moves), (Move.KAN.value, hand.kans)):
        while legal:
            describe_action(table, hand, first + lowest_bit(legal), events[count])
            legal &= legal - 1
            count += 1
    return count


@kernel
def _list_row(tables: Rows[Table], hands: Rows[Hand], row: int, events: Rows[Event]) -> int:
    return list_actions(tables[row], hands[row], events, 0)


def actions_at(tables: Array, hands: Array, row: int = 0) -> list[Action]:
    """The legal actions of one row's hand."""
    events = Event.zeros(MAX_OFFERS)
    count = _list_row(tables, hands, row, events)
    return list(map(action_by_code, events.view(np.int64)[:count].tolist()))


def refusal(table: Any, hand: Any, index: int, wanted: str | None = None) -> IllegalError:
    """The error for an action that is not on offer."""
    why = Why(objection(table, hand, max(-1, min(index, ACTIONS))))
    if wanted is None:
        wanted = f"discard {MJAI_NAMES[index]}" if 0 <= index < Move.TSUMOGIRI else f"take action {index}"
    reason = REASONS[why or Why.OTHER_TILES]
    if why == Why.NOT_HELD and index == hand["drawn"] != HIDDEN:
        reason = "its only copy is the one just drawn, which leaves as tsumogiri"
    return IllegalError(f"seat {hand['seat']} cannot {wanted}: {reason}")


def event_in(reply: dict[str, Any], seat: int, legal: Sequence[Action]) -> EventTuple:
    """The event that an mjai reply asks for. What it leaves out is taken from the action on offer."""
    message = parse_message(reply)
    if message.type == "none":
        return EventTuple(Kind.NONE, seat, HIDDEN, seat)
    win = next((action.event for action in legal if action.index == Move.WIN), None)
    if message.actor is None:
        message.actor = seat
    if message.type == "hora" and message.target is None:
        message.target = win.source if win else seat
    if not (event := message.event()):
        raise MalformedError(f"{message.type!r} is no mjai action")
    if event.kind == Kind.SOME_DRAW:
        return EventTuple(Kind.NINE_TERMINALS, message.actor, HIDDEN, message.actor)
    if event.kind == Kind.WIN and win and event.tile == HIDDEN:
        return event._replace(tile=win.tile)
    if event.kind == Kind.DISCARD and message.tsumogiri is None:
        drawn = event._replace(tsumogiri=True)
        return drawn if any(action.event == drawn for action in legal) else event
    return event


def match_action(given: ActionLike, legal: Sequence[Action], table: Any, hand: Any) -> Action:
    """The legal action that an Action, an index or an mjai dict stands for; else an error that says why not."""
    if isinstance(given, Action | dict):
        event = given.event if isinstance(given, Action) else event_in(given, int(hand["seat"]), legal)
        for action in legal:
            if action.event == event:
                return action
        index = action_of(np.array([event], Event.dtype)[0])
        if event.tsumogiri and hand["drawn"] != event.tile:
            raise IllegalError(f"seat {hand['seat']} cannot {describe(event)} as tsumogiri: it has not just drawn it")
        raise refusal(table, hand, index, describe(event))
    try:
        index = operator.index(given)
    except TypeError:
        raise MalformedError(f"an action is an Action, its index or an mjai dict, not {given!r}") from None
    for action in legal:
        if action.index == index:
            return action
    raise refusal(table, hand, index)
