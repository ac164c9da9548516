"""The rule-based agents."""

import numpy as np

from sakiyomi.kernels import count_bits, has, kernel, lowest_bit, scramble
from sakiyomi.mahjong.agents.agent import BatchAgent
from sakiyomi.mahjong.rules.actions import DISCARDS, Move
from sakiyomi.mahjong.rules.shanten import add_tile, remove_tile, shanten
from sakiyomi.mahjong.rules.state import Hand, Table
from sakiyomi.structs import Array, Rows


@kernel
def idle_action(moves: int) -> int:
    """Pass, or discard the drawn tile; where neither is legal, the first tile that is."""
    if has(moves, Move.PASS):
        return Move.PASS.value
    return Move.TSUMOGIRI.value if has(moves, Move.TSUMOGIRI) else lowest_bit(moves)


@kernel
def _idle_actions(hands: Rows[Hand], actions: Rows[int]) -> None:
    for row in range(len(hands)):
        actions[row] = idle_action(hands[row].moves)


class TsumogiriAgent(BatchAgent):
    """Discards what it draws, and never calls or wins."""

    def act_on(self, tables: Array, hands: Array) -> Array:
        actions = np.empty(len(hands), np.int64)
        _idle_actions(hands, actions)
        return actions


@kernel
def _least_shanten_discard(table: Table, hand: Hand) -> int:
    """The dice are a hash of what the seat sees, so the same position always gets the same move."""
    candidates, best, least = hand.moves & DISCARDS, 0, 99
    while candidates:
        action = lowest_bit(candidates)
        candidates &= candidates - 1
        tile = hand.drawn if action == Move.TSUMOGIRI else action
        remove_tile(hand.tiles, tile)
        left = shanten(hand.tiles, table.players[hand.seat].meld_count)
        add_tile(hand.tiles, tile)
        if left <= least:
            best, least = (best if left == least else 0) | 1 << action, left
    dice = table.event_count
    for suit in range(4):
        dice = scramble(dice + hand.tiles.keys[suit])
    for _ in range(dice % count_bits(best)):
        best &= best - 1
    return lowest_bit(best)


@kernel
def _shanten_actions(tables: Rows[Table], hands: Rows[Hand], actions: Rows[int]) -> None:
    for row in range(len(hands)):
        moves = hands[row].moves
        if has(moves, Move.WIN):
            actions[row] = Move.WIN
        elif has(moves, Move.RIICHI):
            actions[row] = Move.RIICHI
        elif moves & DISCARDS:
            actions[row] = _least_shanten_discard(tables[row], hands[row])
        else:
            actions[row] = Move.PASS


class ShantenAgent(BatchAgent):
    """Discards at random among the tiles that leave the least shanten. Declares riichi and wins; never calls."""

    def act_on(self, tables: Array, hands: Array) -> Array:
        actions = np.empty(len(hands), np.int64)
        _shanten_actions(tables, hands, actions)
        return actions
