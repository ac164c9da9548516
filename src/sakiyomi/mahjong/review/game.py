"""Setting one seat's decisions beside a model's."""

from dataclasses import dataclass
from typing import Any

from sakiyomi.mahjong.agents.flow import as_modelled, choose
from sakiyomi.mahjong.agents.model import Model
from sakiyomi.mahjong.play.action import Action, actions_at
from sakiyomi.mahjong.records.decisions import Decisions, decisions_of
from sakiyomi.mahjong.records.record import Record
from sakiyomi.mahjong.rules.actions import Move
from sakiyomi.mahjong.rules.events import EventTuple, Kind
from sakiyomi.mahjong.rules.settings import hand_name
from sakiyomi.mahjong.rules.shanten import tile_list
from sakiyomi.mahjong.rules.tiles import HIDDEN, SHORT_NAMES, format_tiles
from sakiyomi.mahjong.rules.wording import consumed_tiles, describe
from sakiyomi.structs import Array


@dataclass(frozen=True)
class Decision:
    hand: str  # such as "East 2, 1 honba"
    turn: int  # the seat's, from 1
    tiles: str  # concealed, a fresh draw included
    melds: list[str]
    prompt: str  # what the seat is answering
    played: Action
    preferred: Action
    options: dict[Action, float]  # likeliest first

    @property
    def agrees(self) -> bool:
        return self.played is self.preferred

    @property
    def gap(self) -> float:
        """How much more probability the model gives its own choice than the one played."""
        return max(0.0, self.options[self.preferred] - self.options[self.played])

    def to_json(self) -> dict[str, Any]:
        return {
            "hand": self.hand,
            "turn": self.turn,
            "tiles": self.tiles,
            "melds": self.melds,
            "played": self.played.to_mjai(),
            "preferred": self.preferred.to_mjai(),
            "agrees": self.agrees,
            "gap": self.gap,
            "options": [{"action": action.to_mjai(), "probability": chance} for action, chance in self.options.items()],
        }


@dataclass(frozen=True)
class Review:
    seat: int
    name: str
    decisions: list[Decision]

    @property
    def disagreements(self) -> list[Decision]:
        """The widest gap first."""
        return sorted((decision for decision in self.decisions if not decision.agrees), key=lambda one: -one.gap)

    @property
    def agreement(self) -> float | None:
        return 1 - len(self.disagreements) / len(self.decisions) if self.decisions else None

    def to_json(self) -> dict[str, Any]:
        numbers = {id(decision): number for number, decision in enumerate(self.decisions)}
        return {
            "seat": self.seat,
            "name": self.name,
            "agreement": self.agreement,
            "disagreements": [numbers[id(decision)] for decision in self.disagreements],
            "decisions": [decision.to_json() for decision in self.decisions],
        }


def _prompt(table: Any, hand: Any) -> str:
    last = EventTuple(*table["events"][table["event_count"] - 1].tolist())
    if hand["drawn"] != HIDDEN:
        return "after riichi" if last.kind == Kind.RIICHI else f"drew {SHORT_NAMES[hand['drawn']]}"
    if last.seat == hand["seat"]:
        return f"after {Kind(last.kind).name.lower()}"
    return f"seat {last.seat}: {describe(last, SHORT_NAMES)}"


def _meld_text(meld: EventTuple) -> str:
    return format_tiles([*consumed_tiles(meld), *[meld.tile] * (meld.kind != Kind.CLOSED_KAN)])


def _decision(found: Decisions, row: int, policy: Array, preferred: int) -> Decision:
    table, hand, played = found.tables[row], found.hands[row], found.choices[row]["action"]
    # Of the drawn tile and an equal one in the hand, list only the one played, or else the drawn one.
    twin = Move.TSUMOGIRI if played == hand["drawn"] != HIDDEN else hand["drawn"] if hand["drawn"] != HIDDEN else -1
    actions = {
        int(as_modelled(action.index, hand["drawn"])): action
        for action in actions_at(found.tables, found.hands, row)
        if action.index != twin
    }
    player = table["players"][hand["seat"]]
    return Decision(
        hand=hand_name(table["round"], table["honba"]),
        turn=int(player["discard_count"]) + 1,
        tiles=format_tiles(tile_list(hand["tiles"])),
        melds=[_meld_text(EventTuple(*meld)) for meld in player["melds"][: player["meld_count"]].tolist()],
        prompt=_prompt(table, hand),
        played=actions[int(as_modelled(played, hand["drawn"]))],
        preferred=actions[preferred],
        options={actions[index]: float(policy[index]) for index in sorted(actions, key=lambda index: -policy[index])},
    )


def review_game(record: Record, seat: int, model: Model) -> Review:
    """Review one seat of a checked or engine-played game."""
    found = decisions_of(record, 1 << seat)
    policy = model.policy(found.tables, found.hands)
    decisions = [_decision(found, row, policy[row], preferred) for row, preferred in enumerate(choose(policy).tolist())]
    return Review(seat, record.names[seat], decisions)
