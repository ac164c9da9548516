"""One game, stepped from Python."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sakiyomi.errors import IllegalError, MalformedError, UsageError
from sakiyomi.kernels import has, kernel
from sakiyomi.mahjong.features.observe import Observation, observe
from sakiyomi.mahjong.play.action import MAX_OFFERS, Action, ActionLike, action_by_code, list_actions, match_action
from sakiyomi.mahjong.play.dealing import checked_seed, deal_shuffled
from sakiyomi.mahjong.play.seat import Seat
from sakiyomi.mahjong.records import mjai_writer
from sakiyomi.mahjong.records.mjai_writer import Json
from sakiyomi.mahjong.records.record import DEFAULT_NAMES, Record
from sakiyomi.mahjong.records.scenes import hand_scenes
from sakiyomi.mahjong.rules.events import Event, HandLog
from sakiyomi.mahjong.rules.referee import Referee, answer, deal
from sakiyomi.mahjong.rules.settings import Position, Rules, hand_name
from sakiyomi.mahjong.rules.settlement import Ending, final_scores, places
from sakiyomi.mahjong.rules.tiles import MJAI_NAMES, TILES, copies_of, parse_tiles
from sakiyomi.mahjong.rules.wall import WALL_SIZE
from sakiyomi.pages.page import notebook_frame
from sakiyomi.structs import Array, Rows

_DEAL_SHUFFLED, _DEAL_AS_LAID = -1, -2


@kernel
def _advance(referees: Rows[Referee], answers: int, offers: Rows[Event]) -> int:
    """Deal, or take one answer a byte from the waiting seats. Lists the new legal actions, and counts them."""
    referee = referees[0]
    if answers == _DEAL_SHUFFLED:
        deal_shuffled(referee)
    elif answers == _DEAL_AS_LAID:
        deal(referee)
    else:
        waiting = referee.waiting
        for seat in range(4):
            if has(waiting, seat):
                answer(referee, seat, answers >> 8 * seat & 0xFF)
    count = 0
    for seat in range(4):
        count = list_actions(referee.table, referee.hands[seat], offers, count)
    return count


def _laid_wall(text: str, red_fives: bool) -> list[int]:
    tiles = parse_tiles(text)
    counts = Counter(tiles)
    for tile in range(TILES):
        if counts[tile] != (copies := copies_of(tile, red_fives)):
            raise MalformedError(
                f"a wall has {WALL_SIZE} tiles, {copies} of them {MJAI_NAMES[tile]}, not {counts[tile]}"
            )
    return tiles


class Game:
    """A game with all its hidden tiles.

    `start` sets the first hand's round and scores, and `wall` lays out its tiles instead of shuffling them.
    """

    def __init__(
        self,
        seed: int | None = None,
        rules: Rules = Rules(),
        *,
        names: Sequence[str] = DEFAULT_NAMES,
        start: Position = Position(),
        wall: str | None = None,
    ) -> None:
        self.seed, self.rules, self.names = checked_seed(seed), rules, tuple(names)
        if len(self.names) != 4:
            raise UsageError(f"a game needs four names, not {len(self.names)}")
        self.over = False
        self._referees = Referee.zeros()
        self._finished: list[bytes] = []  # the logs of the hands that are over
        self._messages = [mjai_writer.start_game(rules, self.names)]
        self._described = (0, 0)  # the hand and the event that `_messages` have reached
        self._make_views()
        self._referee["seed"] = self.seed
        self._referee["table"]["options"] = rules.options
        self._referee["upcoming"] = start.start
        if wall is not None:
            self._referee["wall"] = _laid_wall(wall, rules.red_fives)
        self._advance(_DEAL_SHUFFLED if wall is None else _DEAL_AS_LAID)

    def _make_views(self) -> None:
        self._referee = self._referees[0]
        self._offers = Event.zeros(MAX_OFFERS)
        self._codes = self._offers.view(np.int64).data

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_referee", "_offers", "_codes")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(
            state, _referees=state["_referees"].copy(), _finished=[*state["_finished"]], _messages=[*state["_messages"]]
        )
        self._make_views()

    def _advance(self, answers: int) -> None:
        count = _advance(self._referees, answers, self._offers)
        actions = list(map(action_by_code, self._codes[:count]))
        self._legal: dict[int, list[Action]] = {}
        if not actions:
            self._finished.append(self._referee["log"].tobytes())
            self.over = bool(self._referee["ending"] != Ending.PLAY_ON)
            if not self.over:
                self._advance(_DEAL_SHUFFLED)
        elif (seat := actions[0].event.seat) == actions[-1].event.seat:
            self._legal[seat] = actions
        else:
            for action in actions:
                self._legal.setdefault(action.event.seat, []).append(action)

    def legal_actions(self) -> dict[int, list[Action]]:
        """The seats that must act now, each with its choices. Several may answer one discard."""
        return {seat: actions[:] for seat, actions in self._legal.items()}

    def match(self, seat: int, action: ActionLike) -> Action:
        """The legal action that an Action, an index or an mjai dict stands for. Raises an error if there is none."""
        if seat not in self._legal:
            raise IllegalError("the game is over" if self.over else f"it is not seat {seat}'s move")
        return match_action(action, self._legal[seat], self._referee["table"], self._referee["hands"][seat])

    def seat(self, seat: int) -> Seat:
        """A copy of what one seat knows now, as an agent takes it."""
        return Seat.from_state(*self.state(seat), 0, self.rules)

    def step(self, actions: Mapping[int, ActionLike]) -> None:
        """Play one action for each seat in `legal_actions`. If any is illegal, nothing changes."""
        legal, answers = self._legal, 0
        for seat, action in actions.items():
            if type(action) is not Action or action not in legal.get(seat, ()):
                action = self.match(seat, action)
            answers |= action.index << 8 * action.event.seat
        if len(actions) < len(legal) or not legal:
            missing = sorted(legal.keys() - actions.keys())
            raise IllegalError(f"seat {missing[0]} must act too" if missing else "the game is over")
        self._advance(answers)

    def observe(self, seat: int, features: str = "v3") -> Observation:
        """A network's input for one seat, as a batch of one."""
        return observe(features, *self.state(seat))

    def state(self, seat: int) -> tuple[Array, Array]:
        """The Table record and one seat's Hand record, as batches of one: all that features and agents read."""
        return self._referees["table"], self._referees["hands"][:, seat]

    @property
    def scores(self) -> list[int]:
        """By seat. At the end the leader has taken any sticks left on the table."""
        if self.over:
            return final_scores(self._referees["upcoming"])[0].tolist()
        return self._referee["table"]["players"]["score"].tolist()

    @property
    def ranks(self) -> list[int]:
        """By seat, from 1. A tie goes to the lower seat."""
        return (places(np.array([self.scores]))[0] + 1).tolist()

    def record(self) -> Record:
        """The hands that are over."""
        hands = np.frombuffer(bytearray().join(self._finished), HandLog.dtype)
        return Record(self.rules, hands, self.names, tuple(self.scores) if self.over else None)

    def hand_logs(self) -> Array:
        """A HandLog for each hand, the one in progress included."""
        current = [] if self.over else [self._referee["log"].tobytes()]
        return np.frombuffer(bytearray().join([*self._finished, *current]), HandLog.dtype)

    def events(self, seat: int | None = None, start: int = 0) -> list[Json]:
        """The mjai events from number `start` on: all of them, or as one seat sees them."""
        hand, event = self._described
        for finished in self._finished[hand:]:
            self._messages += mjai_writer.hand_messages(np.frombuffer(finished, HandLog.dtype)[0], event)
            event = 0
        if not self.over:
            self._messages += mjai_writer.hand_messages(self._referee["log"], event)
            event = int(self._referee["log"]["event_count"])
        elif self._messages[-1]["type"] != "end_game":
            self._messages.append(mjai_writer.end_game(self.scores))
        self._described = len(self._finished), event
        messages = self._messages[start:]
        return messages if seat is None else [mjai_writer.seen_by(seat, message) for message in messages]

    def _repr_html_(self) -> str:
        *_, scene = hand_scenes(self.hand_logs()[-1])
        return notebook_frame({"page": "table", "scene": scene, "names": self.names, "seat": 0})

    def __repr__(self) -> str:
        table = self._referee["table"]
        return f"<Game: {'over' if self.over else hand_name(table['round'], table['honba'])}, scores {self.scores}>"
