"""A position's options, each with the model's probability and the numbers that a player would weigh.

Everything here comes from the public table and one seat's hand.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from sakiyomi.mahjong.agents.flow import choose, with_win_rule
from sakiyomi.mahjong.agents.model import Model
from sakiyomi.mahjong.features.safety import Ground, grounds
from sakiyomi.mahjong.play.action import Action, actions_at
from sakiyomi.mahjong.review.facts import UNKNOWN, facts_of
from sakiyomi.mahjong.rules.actions import Move
from sakiyomi.mahjong.rules.events import Kind
from sakiyomi.mahjong.rules.shanten import spare_kinds
from sakiyomi.mahjong.rules.tiles import HIDDEN, KIND_OF, SHORT_NAMES
from sakiyomi.mahjong.rules.wording import consumed_tiles
from sakiyomi.structs import Array

_GROUND_NAMES = [ground.name.lower() for ground in Ground]


class Danger(NamedTuple):
    """A tile against one opponent. The numbers are None if the model has no heads for them."""

    ground: str
    risk: float | None  # that it could ron
    cost: int | None  # if it did, before ura dora


class Played(NamedTuple):
    action: int
    then: int  # the discard that completed a riichi, chi or pon; else HIDDEN


class Opponent(NamedTuple):
    riichi: bool
    tenpai: float | None


def describe_move(action: Action) -> dict[str, Any]:
    """What the front end needs to name an action: its kind, its tile, and a call's tiles from the hand."""
    event = action.event
    kind = "pass" if event.kind == Kind.NONE else Kind(event.kind).name.lower()
    return {
        "index": action.index,
        "kind": ("tsumo" if event.source == event.seat else "ron") if event.kind == Kind.WIN else kind,
        "tile": None if event.tile == HIDDEN else SHORT_NAMES[event.tile],
        "using": [SHORT_NAMES[tile] for tile in consumed_tiles(event)] if event.kind in (Kind.CHI, Kind.PON) else [],
    }


@dataclass(frozen=True)
class Option:
    action: Action
    probability: float
    discard: str | None  # the one played if known; else after riichi the likeliest, and after a call the widest
    shanten: int | None  # None where the hand ends
    accepts: dict[str, int]  # with their unseen copies
    furiten: bool
    dora: int
    value: int | None  # 0 without a yaku
    value_is_exact: bool
    dangers: list[Danger]  # by opponent in turn order; empty if no tile is let go

    @property
    def ukeire(self) -> int:
        return sum(self.accepts.values())

    @property
    def risk(self) -> float:
        """Against anyone."""
        return 1 - math.prod(1 - (danger.risk or 0) for danger in self.dangers)

    @property
    def is_discard(self) -> bool:
        return self.action.index <= Move.TSUMOGIRI

    def to_json(self) -> dict[str, Any]:
        named = {"action": self.action.to_mjai(), "move": describe_move(self.action), "ukeire": self.ukeire}
        return vars(self) | named | {"dangers": [danger._asdict() for danger in self.dangers]}


@dataclass(frozen=True)
class Advice:
    options: list[Option]  # likeliest first
    preferred: Option
    opponents: list[Opponent]  # in turn order

    def to_json(self) -> dict[str, Any]:
        return {
            "options": [option.to_json() for option in self.options],
            "preferred": self.preferred.action.to_mjai(),
            "preferred_option": self.options.index(self.preferred),
            "opponents": [opponent._asdict() for opponent in self.opponents],
        }


def _modelled_actions(tables: Array, hands: Array, row: int, played: int | None) -> dict[int, Action]:
    """By the model's numbering. Of the drawn tile and an equal one in the hand, only the one played or else drawn."""
    drawn = int(hands["drawn"][row])
    actions = {action.index: action for action in actions_at(tables, hands, row)}
    if drawn != HIDDEN and drawn in actions:
        twin = actions.pop(drawn)
        if played == drawn:
            actions[Move.TSUMOGIRI] = twin
    return actions


def _discard_of(action: Action, actions: dict[int, Action], hand: Any, policy: Array) -> int:
    if action.index != Move.RIICHI:
        return action.event.tile if action.index <= Move.TSUMOGIRI else HIDDEN
    # A complete hand stays tenpai whatever it discards, and then has no spare tile.
    spare = spare_kinds(hand["tiles"], 4 - int(hand["tiles"]["size"]) // 3) or -1
    keeping = (
        index for index in actions if index <= Move.TSUMOGIRI and spare >> KIND_OF[actions[index].event.tile] & 1
    )
    return actions[max(keeping, key=lambda index: policy[index])].event.tile


def _dangers(found: dict[str, Array], row: int, tile: int) -> list[Danger]:
    at = row, slice(None), KIND_OF[tile]
    names = [_GROUND_NAMES[ground] for ground in found["grounds"][at].tolist()]
    if "risk" not in found:
        return [Danger(name, None, None) for name in names]
    numbers = zip(names, found["risk"][at].tolist(), found["cost"][at].tolist(), strict=True)
    return [Danger(name, round(risk, 4), round(cost / 100) * 100) for name, risk, cost in numbers]


def _option(action: Action, probability: float, facts: tuple[Any, ...], found: dict[str, Array]) -> Option:
    row, _, discard, shanten, dora, furiten, value, is_exact, accepts = facts
    exposed = action.event.tile if action.event.kind == Kind.ADDED_KAN else discard
    return Option(
        action=action,
        probability=probability,
        discard=None if discard == HIDDEN else SHORT_NAMES[discard],
        shanten=None if action.index in (Move.WIN, Move.NINE_TERMINALS) else shanten,
        accepts={SHORT_NAMES[kind]: left for kind, left in enumerate(accepts.tolist()) if left != UNKNOWN},
        furiten=furiten,
        dora=dora,
        value=None if value == UNKNOWN else value,
        value_is_exact=is_exact,
        dangers=[] if exposed == HIDDEN else _dangers(found, row, exposed),
    )


def _opponents(table: Any, seat: int, tenpai: Sequence[float | None]) -> list[Opponent]:
    declared = np.roll(table["players"]["declared"], -seat)[1:].tolist()
    return [
        Opponent(riichi, 1.0 if riichi else chance and round(chance, 3))
        for riichi, chance in zip(declared, tenpai, strict=True)
    ]


def advise(tables: Array, hands: Array, model: Model, played: Sequence[Played] = ()) -> list[Advice]:
    """Advice for each row. Where the moves are known, each is described as it was `played`."""
    if not len(hands):
        return []
    found = model.predict(tables, hands) | {"grounds": grounds(tables, hands)}
    policy = with_win_rule(found["policy"], tables, hands)
    offers, asked = [], []
    for row, hand in enumerate(hands):
        actions = _modelled_actions(tables, hands, row, played[row].action if played else None)
        for index in sorted(actions, key=lambda index: -policy[row, index]):
            offers.append((row, index, actions[index]))
            discard = _discard_of(actions[index], actions, hand, found["policy"][row])
            if played and played[row].action == actions[index].index and played[row].then != HIDDEN:
                discard = played[row].then
            asked.append((row, actions[index].index, discard))
    advice, preferred = [], choose(policy).tolist()
    for row, group in groupby(zip(offers, facts_of(tables, hands, asked).tolist(), strict=True), lambda one: one[0][0]):
        options = {
            index: _option(action, float(policy[row, index]), facts, found) for (_, index, action), facts in group
        }
        tenpai = found["tenpai"][row].tolist() if "tenpai" in found else [None] * 3
        opponents = _opponents(tables[row], int(hands["seat"][row]), tenpai)
        advice.append(Advice([*options.values()], options[preferred[row]], opponents))
    return advice
