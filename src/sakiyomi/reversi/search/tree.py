"""The kernels of the tree search. Each wave descends every tree, has the new leaves evaluated at once, and backs up.

A node's figures are for the side to move there. A forced pass is a node with one child, and needs no evaluation.
"""

import math
from enum import IntEnum
from typing import Annotated

import numba

from sakiyomi.kernels import copy_record, count_bits, inlined_kernel, kernel, lowest_bit
from sakiyomi.reversi.rules.bits import (
    MAX_MOVES,
    PASS,
    SQUARES,
    after,
    count_empties,
    final_margin,
    legal_moves,
    must_pass,
)
from sakiyomi.reversi.rules.solver import search_shallow
from sakiyomi.structs import Array, Bool, Float, Int8, Int32, Int64, Rows, Struct

SOLVED_EMPTIES = 8  # such a leaf is solved sooner than a network could guess at it

# What the search maximises. When the win is safe the value is flat, and the margin decides.
_VALUE_WEIGHT, _DISC_WEIGHT = 0.4, 1 / 32
_UNTRIED_PENALTY = 0.15  # an untried move counts as this much worse than its parent, times the root of the tried priors
_VIRTUAL_LOSS = 0.5
_GUMBEL_VISITS, _GUMBEL_SCALE = 50, 0.15  # a logit gains (these + the most visits) * scale * utility
_NO_NODE = 0  # the root is nobody's child


class State(IntEnum):
    WAITING = 0  # for its evaluation
    OPEN = 1
    EXACT = 2


class Node(Struct):
    own: Int64
    other: Int64
    parent: Int32
    visits: Int32
    pending: Int32  # descents through here that are not backed up yet
    value: Float  # the mean, from -1 for a loss to 1 for a win
    margin: Float  # the mean, in discs
    first_utility: Float  # the network's own
    state: Int8
    count: Int8  # of moves
    moves: Annotated[list[Int8], MAX_MOVES]
    priors: Annotated[list[Float], MAX_MOVES]
    children: Annotated[list[Int32], MAX_MOVES]


class Tree(Struct):
    """What a tree needs beside its nodes, of which the first is the root. Lists follow the root's moves."""

    size: Int32
    simulations: Int32  # begun in this search
    is_active: Bool
    noise: Annotated[list[Float], MAX_MOVES]  # gamma variates for PUCT, and Gumbel ones for the Gumbel search
    priors: Annotated[list[Float], MAX_MOVES]  # with PUCT's noise
    tries: Annotated[list[Int32], MAX_MOVES]  # in this search


class Plan(Struct):
    simulations: Int32
    leaves_per_wave: Int32  # from one tree
    is_gumbel: Bool
    exploration: Float
    noise_share: Float  # of PUCT's root priors


class Leaf(Struct):
    tree: Int32
    node: Int32


class Result(Struct):
    """Arrays are by move, with the pass last."""

    move: Int8
    value: Float
    margin: Float
    is_exact: Bool
    policy: Annotated[list[Float], PASS + 1]
    visits: Annotated[list[Int32], PASS + 1]
    margins: Annotated[list[Float], PASS + 1]  # of the moves with visits


@inlined_kernel
def _utility(value: float, margin: float) -> float:
    return _VALUE_WEIGHT * value + _DISC_WEIGHT * margin


@inlined_kernel
def _worth(child: Node) -> float:
    """A visited child's utility to its parent."""
    return -_utility(child.value, child.margin)


@kernel
def _start_node(node: Node, own: int, other: int, parent: int, is_root: bool) -> None:
    node.own, node.other, node.parent, node.visits, node.pending = own, other, parent, 0, 0
    node.value, node.margin, node.first_utility, node.count = 0, 0, 0, 0
    moves = legal_moves(own, other)
    is_over = not moves and must_pass(other, own)
    if is_over or (count_empties(own, other) <= SOLVED_EMPTIES and not is_root):
        margin = final_margin(own, other) if is_over else search_shallow(own, other, -SQUARES, SQUARES)
        node.state, node.value, node.margin = State.EXACT, (margin > 0) - (margin < 0), margin
        return
    node.state, node.count = State.WAITING.value if moves else State.OPEN.value, max(1, count_bits(moves))
    for slot in range(node.count):
        node.moves[slot], node.priors[slot], node.children[slot] = lowest_bit(moves), 1, _NO_NODE  # 64 is the pass
        moves &= moves - 1


@kernel
def _find(nodes: Rows[Node], index: int, own: int, other: int, depth: int) -> int:
    """A searched node with this position, within so many plies; or -1."""
    node = nodes[index]
    if node.own == own and node.other == other and node.state == State.OPEN:
        return index
    for slot in range(node.count if depth and (node.own | node.other) & ~(own | other) == 0 else 0):
        if node.children[slot] != _NO_NODE:
            found = _find(nodes, numba.int64(node.children[slot]), own, other, depth - 1)
            if found >= 0:
                return found
    return -1


@kernel
def _keep_subtree(nodes: Rows[Node], size: int, root: int, room: int, renumbered: Array) -> int:
    """Move a subtree's oldest nodes to the front, and count them. A child always stands after its parent."""
    kept = 0
    for index in range(root, size):
        parent = nodes[index].parent
        is_kept = index == root or (kept < room and parent >= root and renumbered[parent] >= 0)
        renumbered[index] = kept if is_kept else -1
        kept += is_kept
    for index in range(root, size):
        if renumbered[index] >= 0:
            node = nodes[renumbered[index]]
            if renumbered[index] != index:
                copy_record(node, nodes[index])
            node.parent = renumbered[node.parent] if index != root else -1
            for slot in range(node.count):
                if node.children[slot] != _NO_NODE:
                    node.children[slot] = max(renumbered[node.children[slot]], _NO_NODE)
    return kept


@kernel
def plant(trees: Rows[Tree], forest: Array, positions: Array, room: int, renumbered: Array) -> None:
    """Root each active tree at its position, with up to `room` nodes of what it knows about it."""
    for number in range(len(positions)):
        tree, nodes, own, other = trees[number], forest[number], positions[number, 0], positions[number, 1]
        if not tree.is_active:
            continue
        root = _find(nodes, 0, own, other, 4) if tree.size and room else -1
        if root >= 0:
            tree.size = _keep_subtree(nodes, tree.size, root, room, renumbered)
        else:
            tree.size = 1
            _start_node(nodes[0], own, other, -1, True)
        tree.simulations = 0
        for slot in range(nodes[0].count):
            tree.tries[slot] = 0


@inlined_kernel
def _pick_by_puct(nodes: Rows[Node], node: Node, priors: list[float], exploration: float) -> int:
    tried = 0.0
    for slot in range(node.count):
        tried += node.priors[slot] if node.children[slot] != _NO_NODE else 0
    untried = _utility(node.value, node.margin) - _UNTRIED_PENALTY * math.sqrt(tried)
    urge = exploration * math.sqrt(node.visits + node.pending)
    best, best_score = 0, -math.inf
    for slot in range(node.count):
        worth, tries = untried, 0
        if node.children[slot] != _NO_NODE:
            child = nodes[node.children[slot]]
            tries = child.visits + child.pending
            worth = (_worth(child) if child.visits else untried) - _VIRTUAL_LOSS * child.pending / tries
        score = worth + urge * priors[slot] / (1 + tries)
        if score > best_score:
            best, best_score = slot, score
    return best


@inlined_kernel
def _visits(nodes: Rows[Node], slot: int) -> int:
    child = nodes[0].children[slot]
    return nodes[child].visits if child != _NO_NODE else 0


@kernel
def _improve_logits(nodes: Rows[Node], logits: list[float]) -> None:
    """The root's logits, moved by what the search found. An untried move gets a blend of the others' worth."""
    root, tried, weighted, total, most = nodes[0], 1e-12, 0.0, 0, 0
    for slot in range(root.count):
        visits = _visits(nodes, slot)
        if visits:
            tried += root.priors[slot]
            weighted += root.priors[slot] * _worth(nodes[root.children[slot]])
            total, most = total + visits, max(most, visits)
    untried = (root.first_utility + total * weighted / tried) / (1 + total)
    for slot in range(root.count):
        worth = _worth(nodes[root.children[slot]]) if _visits(nodes, slot) else untried
        logits[slot] = math.log(root.priors[slot]) + (_GUMBEL_VISITS + most) * _GUMBEL_SCALE * worth


@kernel
def _pick_by_gumbel(tree: Tree, nodes: Rows[Node], tries: int) -> int:
    """Sequential halving: the best move among those that have been tried this often."""
    _improve_logits(nodes, tree.priors)
    best, best_score = 0, -math.inf
    for slot in range(nodes[0].count):
        if tree.tries[slot] == tries and tree.priors[slot] + tree.noise[slot] > best_score:
            best, best_score = slot, tree.priors[slot] + tree.noise[slot]
    return best


@inlined_kernel
def _pick_at_root(tree: Tree, nodes: Rows[Node], plan: Plan, halving: Array) -> int:
    root = nodes[0]
    if plan.is_gumbel:
        return _pick_by_gumbel(tree, nodes, halving[min(root.count, len(halving) - 1), tree.simulations])
    if not tree.simulations:
        noise = 1e-30
        for slot in range(root.count):
            noise += tree.noise[slot]
        for slot in range(root.count):
            tree.priors[slot] = root.priors[slot] + plan.noise_share * (tree.noise[slot] / noise - root.priors[slot])
    return _pick_by_puct(nodes, root, tree.priors, plan.exploration)


@inlined_kernel
def _back_up(nodes: Rows[Node], index: int, value: float, margin: float) -> None:
    while index >= 0:
        node = nodes[index]
        node.visits, node.pending = node.visits + 1, node.pending - 1
        node.value += (value - node.value) / node.visits
        node.margin += (margin - node.margin) / node.visits
        index, value, margin = node.parent, -value, -margin


@inlined_kernel
def _mark_pending(nodes: Rows[Node], index: int) -> None:
    while index >= 0:
        nodes[index].pending += 1
        index = nodes[index].parent


@kernel
def _descend(tree: Tree, nodes: Rows[Node], plan: Plan, halving: Array) -> int:
    """Begin a simulation, and give its leaf; -1 if that is waiting for its evaluation already."""
    index, first_slot = 0, _pick_at_root(tree, nodes, plan, halving)
    while nodes[index].state == State.OPEN:
        node = nodes[index]
        slot = first_slot if index == 0 else _pick_by_puct(nodes, node, node.priors, plan.exploration)
        if node.children[slot] == _NO_NODE:
            square = node.moves[slot]
            own, other = (node.other, node.own) if square == PASS else after(node.own, node.other, square)
            node.children[slot], tree.size = tree.size, tree.size + 1
            _start_node(nodes[node.children[slot]], own, other, index, False)
        index = node.children[slot]
    if nodes[index].pending:
        return -1
    tree.simulations += 1
    tree.tries[first_slot] += 1
    return index


@kernel
def gather(
    trees: Rows[Tree], forest: Array, plans: Rows[Plan], halving: Array, leaves: Rows[Leaf], positions: Array
) -> int:
    """Fill `leaves` and `positions` with what needs evaluating, and count them. None means that the search is done."""
    plan, count = plans[0], 0
    for number in range(len(trees)):
        tree, nodes, last = trees[number], forest[number], count + plan.leaves_per_wave
        while tree.is_active and count < last and nodes[0].state != State.EXACT:
            if nodes[0].state == State.WAITING:
                index = -1 if nodes[0].pending else 0
            else:  # a forced move needs only its evaluation
                budget = plan.simulations if nodes[0].count > 1 else 1
                index = _descend(tree, nodes, plan, halving) if tree.simulations < budget else -1
            if index < 0:
                break
            leaf = nodes[index]
            _mark_pending(nodes, index)
            if leaf.state == State.EXACT:
                _back_up(nodes, index, leaf.value, leaf.margin)
            else:
                leaves[count].tree, leaves[count].node = number, index
                positions[count, 0], positions[count, 1] = leaf.own, leaf.other
                count += 1
    return count


@kernel
def expand(forest: Array, leaves: Rows[Leaf], logits: Array, values: Array, margins: Array) -> None:
    for row in range(len(leaves)):
        nodes = forest[leaves[row].tree]
        node, highest, total = nodes[leaves[row].node], -math.inf, 0.0
        for slot in range(node.count):
            highest = max(highest, logits[row, node.moves[slot]])
        for slot in range(node.count):
            node.priors[slot] = math.exp(max(logits[row, node.moves[slot]] - highest, -30))
            total += node.priors[slot]
        for slot in range(node.count):
            node.priors[slot] /= total
        node.state, node.first_utility = State.OPEN, _utility(values[row], margins[row])
        _back_up(nodes, leaves[row].node, values[row], margins[row])


@kernel
def conclude(trees: Rows[Tree], forest: Array, plans: Rows[Plan], results: Rows[Result]) -> None:
    """The policy is the visits' shares after PUCT, and the improved logits' softmax after a Gumbel search."""
    for number in range(len(results)):
        tree, nodes, result = trees[number], forest[number], results[number]
        if not tree.is_active:
            continue
        root, best, most_tries, total = nodes[0], 0, 0, 0.0
        _improve_logits(nodes, tree.priors)
        highest = -math.inf
        for slot in range(root.count):
            highest, most_tries = max(highest, tree.priors[slot]), max(most_tries, tree.tries[slot])
        for slot in range(root.count):
            move, visits, improved = root.moves[slot], _visits(nodes, slot), math.exp(tree.priors[slot] - highest)
            result.visits[move], result.margins[move] = visits, -nodes[root.children[slot]].margin if visits else 0
            result.policy[move] = improved if plans[0].is_gumbel or not most_tries else visits + 1e-3 * improved
            total += result.policy[move]
            best = slot if result.policy[move] > result.policy[root.moves[best]] else best
        for slot in range(root.count):
            result.policy[root.moves[slot]] /= total
        if plans[0].is_gumbel:
            best = _pick_by_gumbel(tree, nodes, most_tries)
        result.move, result.value, result.margin = root.moves[best], root.value, root.margin
        if _visits(nodes, best):  # the root's own mean also holds the bad moves that were tried
            result.value, result.margin = -nodes[root.children[best]].value, -nodes[root.children[best]].margin
