"""From a policy to a move: the decision flow that every model follows."""

import numpy as np

from sakiyomi.kernels import copy_record, has, kernel
from sakiyomi.mahjong.rules.actions import ACTIONS, Move, describe_action
from sakiyomi.mahjong.rules.events import MAX_INDICATORS, Event, Kind, Result, Start
from sakiyomi.mahjong.rules.settlement import Ending, clear_result, plan_next_hand, settle_win
from sakiyomi.mahjong.rules.state import Hand, Table, place_of
from sakiyomi.mahjong.rules.tiles import HIDDEN
from sakiyomi.structs import Array, Struct

NO_URA = np.full(MAX_INDICATORS, HIDDEN, np.int8)


class Supposed(Struct):
    """Scratch: the table after a win."""

    win: Event
    result: Result
    table: Table
    start: Start


@kernel
def suppose_win(table: Table, hand: Hand, ura: Array, supposed: Supposed) -> None:
    describe_action(table, hand, Move.WIN, supposed.win)
    clear_result(supposed.result)
    settle_win(table, hand, supposed.win, ura, True, supposed.result)


@kernel
def _ends_in_last_place(table: Table, hand: Hand, ura: Array, supposed: Supposed) -> bool:
    suppose_win(table, hand, ura, supposed)
    copy_record(supposed.table, table)
    for seat in range(4):
        supposed.table.players[seat].score += supposed.result.deltas[seat]
    ending = plan_next_hand(supposed.table, Kind.WIN, hand.seat == table.dealer, supposed.start)
    return ending != Ending.PLAY_ON and place_of(supposed.table, hand.seat) == 3


@kernel
def _mark_wins(tables: Array, hands: Array, ura: Array, supposed: Array, wins: Array) -> None:
    for row in range(len(hands)):
        if has(hands[row].moves, Move.WIN):
            wins[row] = not _ends_in_last_place(tables[row], hands[row], ura, supposed[0])


def takes_win(tables: Array, hands: Array) -> Array:
    """The win rule: every win but one that, counted without ura dora, ends the game with the seat in last place."""
    wins = np.zeros(len(hands), np.bool_)
    _mark_wins(tables, hands, NO_URA, Supposed.zeros(), wins)
    return wins


def as_modelled(actions: Array | int, drawn: Array) -> Array:
    """Models do not tell the drawn tile from an equal one in the hand: both are tsumogiri."""
    return np.where(actions == drawn, Move.TSUMOGIRI, actions)


def with_win_rule(policy: Array, tables: Array, hands: Array) -> Array:
    """Put all the probability on winning wherever the rule takes a win."""
    return np.where(takes_win(tables, hands)[:, None], np.arange(policy.shape[1]) == Move.WIN, policy)


def settled_actions(tables: Array, hands: Array) -> Array:
    """For each hand, a win or its only legal action, which need no network; -1 where there is a choice."""
    moves = hands["moves"]
    is_only = (np.bitwise_count(moves) == 1) & (hands["kans"] == 0)
    only = np.where(is_only, np.bitwise_count(moves - 1).astype(np.int64), -1)
    return np.where(takes_win(tables, hands), Move.WIN, only)


@kernel
def _likeliest(policy: Array, first: int, stop: int) -> int:
    best = first
    for action in range(first + 1, stop):
        if policy[action] > policy[best]:
            best = action
    return best


@kernel
def _choice(policy: Array) -> int:
    discarding = 0.0
    for action in range(Move.RIICHI.value):
        discarding += policy[action]
    kan, call = _likeliest(policy, Move.KAN.value, ACTIONS), _likeliest(policy, Move.CHI.value, Move.WIN.value)
    if policy[Move.WIN.value] > 0.5:
        return Move.WIN.value
    if policy[Move.NINE_TERMINALS.value] > 0.5:
        return Move.NINE_TERMINALS.value
    if policy[kan] > discarding + policy[Move.RIICHI.value]:
        return kan
    if policy[Move.RIICHI.value] > discarding:
        return Move.RIICHI.value
    if discarding > 0:
        return _likeliest(policy, 0, Move.RIICHI.value)
    return call if policy[call] > policy[Move.PASS.value] else Move.PASS.value


@kernel
def _choose_all(policies: Array, actions: Array) -> None:
    for row in range(len(policies)):
        actions[row] = _choice(policies[row])


def choose(policy: Array) -> Array:
    """An action for each row.

    After a draw: win, nine terminals, kan, riichi, discard, each taken if it is likelier than all that come after it.
    After another's tile: win, else the likeliest of the calls that are likelier than passing.
    """
    actions = np.empty(len(policy), np.int64)
    _choose_all(np.ascontiguousarray(policy, np.float32), actions)
    return actions
