"""From a policy to a move: the decision flow that every model follows."""

import numpy as np

from sakiyomi.mahjong.rules.actions import Move
from sakiyomi.structs import Array


def as_modelled(actions: Array | int, drawn: Array) -> Array:
    """Models do not tell the drawn tile from an equal one in the hand: both are tsumogiri."""
    return np.where(actions == drawn, Move.TSUMOGIRI, actions)


def always_winning(policy: Array, legal: Array) -> Array:
    """Put all the probability on winning wherever that is legal."""
    return np.where(legal[:, Move.WIN, None], np.arange(policy.shape[1]) == Move.WIN, policy)


def settled_actions(hands: Array) -> Array:
    """For each hand, a win or its only legal action, which need no network; -1 where there is a choice."""
    moves = hands["moves"]
    is_only = (np.bitwise_count(moves) == 1) & (hands["kans"] == 0)
    only = np.where(is_only, np.bitwise_count(moves - 1).astype(np.int64), -1)
    return np.where(moves >> Move.WIN & 1, Move.WIN, only)


def choose(policy: Array) -> Array:
    """The likeliest action of each row, where discarding competes as a whole with riichi, a kan and the like."""
    discards, others = policy[:, : Move.RIICHI], policy[:, Move.RIICHI :]
    return np.where(discards.sum(1) >= others.max(1), discards.argmax(1), Move.RIICHI + others.argmax(1))
