"""What one player knows, kept up from mjai events."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from sakiyomi.errors import IllegalError, UsageError
from sakiyomi.mahjong.features.observe import Observation, observe
from sakiyomi.mahjong.play.action import Action, ActionLike, actions_at, match_action
from sakiyomi.mahjong.records.mjai_schema import Message, parse_message
from sakiyomi.mahjong.records.record import DEFAULT_NAMES
from sakiyomi.mahjong.records.scenes import present_scene
from sakiyomi.mahjong.rules.actions import Move
from sakiyomi.mahjong.rules.events import Event, EventTuple, Kind, Start
from sakiyomi.mahjong.rules.following import DOUBTS, Doubt, follow, follow_deal
from sakiyomi.mahjong.rules.settings import Position, Rules, hand_name
from sakiyomi.mahjong.rules.shanten import shanten, tile_list
from sakiyomi.mahjong.rules.state import Hand, Table
from sakiyomi.mahjong.rules.tiles import FIRST_RED, KIND_OF, MJAI_NAMES, format_tiles, sort_tiles, tiles_in
from sakiyomi.mahjong.rules.wording import describe
from sakiyomi.pages.page import notebook_frame
from sakiyomi.structs import Array, select


class Seat:
    """Follows a game from one seat. It can join at any start_kyoku, and need not be told how a hand ended.

    `rules` hold unless start_game states others.
    """

    def __init__(self, seat: int, rules: Rules = Rules()) -> None:
        if seat not in range(4):
            raise UsageError(f"a seat is 0, 1, 2 or 3, not {seat!r}")
        self.seat, self.rules, self._usual_rules = seat, rules, rules
        self._tables, self._hands, self._events = Table.zeros(), Hand.zeros(), Event.zeros()
        self._start_game()

    @classmethod
    def from_state(cls, tables: Array, hands: Array, row: int, rules: Rules) -> Self:
        """A copy of one row's view, for showing a batched game to an agent that works on seats."""
        seat = cls(int(hands["seat"][row]), rules)
        seat._tables, seat._hands, seat._in_hand = select(tables, [row]), select(hands, [row]), True
        return seat

    def state(self) -> tuple[Array, Array]:
        """The Table and Hand records, as batches of one."""
        return self._tables, self._hands

    def _start_game(self) -> None:
        self._in_hand = False
        self._tables["sticks"], self._tables["players"]["score"] = 0, Position().scores

    def update(self, event: dict[str, Any] | Message) -> None:
        """Take the next event. One that cannot be true raises an error, and changes nothing."""
        message = event if isinstance(event, Message) else parse_message(event)
        if happened := message.event():
            if happened.kind >= Kind.WIN:
                self._end_hand(message, happened)
            else:
                self._follow(happened)
        elif message.type == "start_kyoku":
            self._start_hand(message)
        elif message.type == "start_game":
            self.rules = message.stated_rules(self._usual_rules)
            self._start_game()
        elif message.type in ("end_kyoku", "end_game"):
            self._in_hand = False

    def _start_hand(self, message: Message) -> None:
        position, dealt = message.position(int(self._tables["sticks"][0]), tuple(self.scores)), message.dealt(self.seat)
        indicator = message.shown_tile(message.dora_marker, "dora_marker")
        known = [*dealt, indicator]
        kinds, reds = Counter(KIND_OF[tile] for tile in known), [tile for tile in known if tile >= FIRST_RED]
        if max(kinds.values()) > 4 or len(set(reds)) < len(reds):
            raise IllegalError(f"the set does not have the tiles {format_tiles(known)}")
        self._tables["options"] = self.rules.options
        starts = np.array([position.start], Start.dtype)
        follow_deal(self._tables, self._hands, starts, self.seat, np.array(dealt))
        self._in_hand = True
        self._follow(EventTuple(Kind.INDICATOR, 0, indicator, 0))

    def _follow(self, event: EventTuple) -> None:
        if not self._in_hand:
            raise IllegalError(f"{describe(event)} comes before start_kyoku")
        self._events[0] = event
        if doubt := follow(self._tables, self._hands, self._events):
            actor = f"seat {event.seat}'s " * (event.kind != Kind.INDICATOR)
            raise IllegalError(f"{actor}{describe(event)} cannot be: {DOUBTS[Doubt(doubt)]}")

    def _end_hand(self, message: Message, event: EventTuple) -> None:
        self._in_hand = False
        scores = self._tables["players"]["score"]
        scores[:] = message.scores or scores + (message.deltas or 0)
        if event.kind == Kind.WIN:
            self._tables["sticks"] = 0

    def legal_actions(self) -> list[Action]:
        """The answers to the latest event; empty when none is due."""
        return actions_at(self._tables, self._hands) if self._in_hand and self._hands[0]["moves"] else []

    def narrow(self, allowed: Iterable[Action]) -> None:
        """Keep only these of the legal actions until the next event, for a host whose rules are stricter."""
        bits = sum({1 << action.index for action in allowed})
        self._hands["moves"] &= bits & (1 << Move.KAN) - 1
        self._hands["kans"] &= bits >> Move.KAN

    def match(self, action: ActionLike) -> Action:
        """The legal action that an Action, an index or an mjai dict stands for. Raises an error if there is none."""
        if not (legal := self.legal_actions()):
            raise IllegalError(f"it is not seat {self.seat}'s move")
        return match_action(action, legal, self._tables[0], self._hands[0])

    def observe(self, features: str = "v3") -> Observation:
        """A network's input, as a batch of one."""
        return observe(features, self._tables, self._hands)

    @property
    def scores(self) -> list[int]:
        return self._tables["players"]["score"][0].tolist()

    @property
    def tiles(self) -> list[str]:
        """The concealed tiles, by their mjai names."""
        return [MJAI_NAMES[tile] for tile in sort_tiles(tile_list(self._hands[0]["tiles"]))]

    @property
    def shanten(self) -> int:
        """0 in tenpai. While the seat has a tile to discard, this is after the best discard, or -1 for a full hand."""
        return shanten(self._hands[0]["tiles"], int(self._tables[0]["players"][self.seat]["meld_count"]))

    @property
    def waits(self) -> list[str]:
        return [MJAI_NAMES[tile] for tile in tiles_in(int(self._hands[0]["waits"]))]

    def _repr_html_(self) -> str | None:
        if not self._in_hand:
            return None
        scene = present_scene(self._tables[0], [self._hands[0]])
        return notebook_frame({"page": "table", "scene": scene, "names": DEFAULT_NAMES, "seat": self.seat})

    def __repr__(self) -> str:
        table, tiles = self._tables[0], format_tiles(tile_list(self._hands[0]["tiles"]))
        return (
            f"<Seat {self.seat}: {hand_name(table['round'], table['honba'])}, {tiles}>"
            if self._in_hand
            else f"<Seat {self.seat}>"
        )
