"""From a policy to a move: the decision flow that every model follows."""

import numpy as np

from sakiyomi.kernels import copy_record, has, kernel
from sakiyomi.mahjong.rules.actions import Move, describe_action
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


def choose(policy: Array) -> Array:
    """An action for each row.

    After a draw: win, nine terminals, kan, riichi, discard, each taken if it is likelier than all that come after it.
    After another's tile: win, else the likeliest of the calls that are likelier than passing.
    """
    discards, kans = policy[:, : Move.RIICHI], policy[:, Move.KAN :]
    discarding, riichi = discards.sum(1), policy[:, Move.RIICHI]
    calls = policy[:, Move.CHI : Move.WIN]
    steps = [
        (policy[:, Move.WIN] > 0.5, Move.WIN),
        (policy[:, Move.NINE_TERMINALS] > 0.5, Move.NINE_TERMINALS),
        (kans.max(1) > discarding + riichi, Move.KAN + kans.argmax(1)),
        (riichi > discarding, Move.RIICHI),
        (discarding > 0, discards.argmax(1)),
        (calls.max(1) > policy[:, Move.PASS], Move.CHI + calls.argmax(1)),
    ]
    actions = np.full(len(policy), Move.PASS)
    for is_taken, action in reversed(steps):
        np.copyto(actions, action, where=is_taken)
    return actions
