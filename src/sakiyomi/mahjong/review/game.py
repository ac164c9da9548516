"""Setting one seat's decisions beside a model's."""

from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, get_args

from sakiyomi.errors import UsageError
from sakiyomi.mahjong.agents.model import Model
from sakiyomi.mahjong.agents.placement import Predictor
from sakiyomi.mahjong.records.decisions import Decisions, decisions_of
from sakiyomi.mahjong.records.record import Record
from sakiyomi.mahjong.records.scenes import viewer_data
from sakiyomi.mahjong.review.advice import Advice, Option, Played, advise
from sakiyomi.mahjong.review.reasons import Category, Words, categorise, explain
from sakiyomi.mahjong.rules.actions import Move
from sakiyomi.mahjong.rules.events import EventTuple, Kind
from sakiyomi.mahjong.rules.settings import hand_name
from sakiyomi.mahjong.rules.shanten import tile_list
from sakiyomi.mahjong.rules.tiles import HIDDEN, SHORT_NAMES, format_tiles
from sakiyomi.mahjong.rules.wording import consumed_tiles, describe

SIZES = {"large": 0.7, "medium": 0.4, "small": 0.0}  # the least gap of each
_predictor = cache(Predictor)


@dataclass(frozen=True)
class Decision:
    hand: str  # such as "East 2, 1 honba"
    hand_number: int  # in the game, from 0
    event: int  # how many of the hand's events came before
    turn: int  # the seat's, from 1
    tiles: str  # concealed, a fresh draw included
    melds: list[str]
    prompt: str  # what the seat is answering
    advice: Advice
    played: Option

    @property
    def agrees(self) -> bool:
        return self.played is self.advice.preferred

    @cached_property
    def _supports(self) -> tuple[float, ...]:
        """For the played and the preferred move. Against riichi or a kan, a discard stands for all discards."""
        pair = self.played, self.advice.preferred
        discarding = sum(option.probability for option in self.advice.options if option.is_discard)
        is_mixed = pair[0].is_discard != pair[1].is_discard
        return tuple(discarding if is_mixed and option.is_discard else option.probability for option in pair)

    @property
    def gap(self) -> float:
        """How much more probability the model gives its own choice than the one played."""
        return max(0.0, self._supports[1] - self._supports[0])

    @property
    def credit(self) -> float:
        """The played move's probability as a share of the preferred move's."""
        return min(1.0, self._supports[0] / self._supports[1])

    @property
    def size(self) -> str | None:
        return None if self.agrees else next(name for name, least in SIZES.items() if self.gap >= least)

    @property
    def category(self) -> Category | None:
        return None if self.agrees else categorise(self.played, self.advice.preferred, self.advice.opponents)

    @property
    def reason(self) -> Words:
        return explain(self.played, self.advice.preferred, self.advice.opponents)

    def to_json(self) -> dict[str, Any]:
        named = ("hand", "turn", "tiles", "melds", "agrees", "gap", "size", "category")
        return {
            **{name: getattr(self, name) for name in named},
            "played": self.played.action.to_mjai(),
            "played_option": self.advice.options.index(self.played),
            "reason": self.reason._asdict(),
            **self.advice.to_json(),
        }


@dataclass(frozen=True)
class Review:
    record: Record
    seat: int
    decisions: list[Decision]

    @property
    def name(self) -> str:
        return self.record.names[self.seat]

    @property
    def disagreements(self) -> list[Decision]:
        """The widest gap first."""
        return sorted((decision for decision in self.decisions if not decision.agrees), key=lambda one: -one.gap)

    @property
    def agreement(self) -> float | None:
        return 1 - len(self.disagreements) / len(self.decisions) if self.decisions else None

    @property
    def rating(self) -> float | None:
        """The mean credit, out of 100."""
        return 100 * sum(one.credit for one in self.decisions) / len(self.decisions) if self.decisions else None

    @cached_property
    def placement(self) -> list[list[float]]:
        """The seat's chance of each final place, before each hand and at the end."""
        return _predictor().chances(self.record)[:, self.seat].astype(float).round(3).tolist()

    def summary(self) -> dict[str, Any]:
        categories = Counter(decision.category for decision in self.disagreements)
        return {
            "seat": self.seat,
            "name": self.name,
            "count": len(self.decisions),
            "agreement": self.agreement,
            "rating": self.rating,
            "categories": {category: categories[category] for category in get_args(Category)},
        }

    def to_json(self) -> dict[str, Any]:
        numbers = {id(decision): number for number, decision in enumerate(self.decisions)}
        return self.summary() | {
            "note": self.record.note,
            "placement": self.placement,
            "disagreements": [numbers[id(decision)] for decision in self.disagreements],
            "decisions": [decision.to_json() for decision in self.decisions],
        }

    def page_data(self) -> dict[str, Any]:
        """The game for the viewer, with each decision at its scene."""
        data = viewer_data(self.record, self.seat)
        decisions = [
            one.to_json() | {"scene": data["starts"][one.hand_number] + one.event - 1} for one in self.decisions
        ]
        return data | {"summary": self.summary(), "placement": self.placement, "decisions": decisions}


def _prompt(table: Any, hand: Any) -> str:
    last = EventTuple(*table["events"][table["event_count"] - 1].tolist())
    if hand["drawn"] != HIDDEN:
        return "after riichi" if last.kind == Kind.RIICHI else f"drew {SHORT_NAMES[hand['drawn']]}"
    if last.seat == hand["seat"]:
        return f"after {Kind(last.kind).name.lower()}"
    return f"seat {last.seat}: {describe(last, SHORT_NAMES)}"


def _meld_text(meld: EventTuple) -> str:
    return format_tiles([*consumed_tiles(meld), *[meld.tile] * (meld.kind != Kind.CLOSED_KAN)])


def _decision(found: Decisions, row: int, advice: Advice) -> Decision:
    table, hand, (hand_number, event, played) = found.tables[row], found.hands[row], found.choices[row].tolist()
    player = table["players"][hand["seat"]]
    return Decision(
        hand=hand_name(table["round"], table["honba"]),
        hand_number=hand_number,
        event=event,
        turn=int(player["discard_count"]) + 1,
        tiles=format_tiles(tile_list(hand["tiles"])),
        melds=[_meld_text(EventTuple(*meld)) for meld in player["melds"][: player["meld_count"]].tolist()],
        prompt=_prompt(table, hand),
        advice=advice,
        played=next(option for option in advice.options if option.action.index == played),
    )


def _played(record: Record, found: Decisions) -> list[Played]:
    played = []
    for hand, event, action in found.choices.tolist():
        events, then = record.hands["events"][hand, event:], HIDDEN
        if Move.RIICHI <= action < Move.OPEN_KAN:
            then = int(events["tile"][events["kind"] == Kind.DISCARD][0])
        played.append(Played(action, then))
    return played


def review_game(record: Record, seat: int, model: Model) -> Review:
    """Review one seat of a checked or engine-played game."""
    if len(record.hands) and seat not in record.shown_seats:
        raise UsageError(f"this log hides seat {seat}'s tiles; it is seat {record.shown_seats[0]}'s view")
    found = decisions_of(record, 1 << seat)
    advice = advise(found.tables, found.hands, model, _played(record, found))
    return Review(record, seat, [_decision(found, row, one) for row, one in enumerate(advice)])
