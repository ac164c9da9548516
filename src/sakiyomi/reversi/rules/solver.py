"""Solving endgames exactly: null-window searches over a table of bounds, and plain alpha-beta near the end."""

from typing import Annotated

from sakiyomi.kernels import count_bits, inlined_kernel, kernel, lowest_bit, scramble
from sakiyomi.reversi.rules.bits import (
    CORNERS,
    MAX_MOVES,
    PASS,
    SQUARES,
    after,
    count_empties,
    final_margin,
    flipped,
    legal_moves,
    must_pass,
    neighbours,
    squares_where,
    stable_discs,
)
from sakiyomi.structs import Array, Int8, Int64, Rows, Struct

_SHALLOW = 6  # with no more empty squares than this, ordering moves well costs more than it saves
_TABLED = 9  # nor does the table pay with fewer than this
_LOOK_FURTHER = 14  # from here, moves are ordered by the replies to them
_WORST = -SQUARES - 1
_BESIDE_CORNERS = squares_where(lambda row, column: row in (1, 6) and column in (1, 6))
_QUADRANTS = tuple(squares_where(lambda row, column: row // 4 * 2 + column // 4 == index) for index in range(4))  # noqa: B023


class Bounds(Struct):
    """What is known of a position. It stays true, so a table is never cleared."""

    own: Int64
    other: Int64
    lowest: Int8
    highest: Int8
    move: Int8


class Scratch(Struct):
    ranked: Annotated[list[Annotated[list[Int64], MAX_MOVES]], SQUARES + 1]  # by empties: priority << 6 | square


def new_workspace(table_bits: int = 18) -> tuple[Array, Array]:
    return Bounds.zeros(1 << table_bits), Scratch.zeros()


@inlined_kernel
def _odd_quadrants(empty: int) -> int:
    odd = 0
    for quadrant in _QUADRANTS:
        odd |= quadrant & -(count_bits(empty & quadrant) & 1)
    return odd


@inlined_kernel
def _last_square(own: int, other: int) -> int:
    square, margin = ~(own | other), 2 * count_bits(own) - (SQUARES - 1)
    gained, lost = count_bits(flipped(own, other, square)), count_bits(flipped(other, own, square))
    if_passing = margin - 2 * lost - 1 if lost or margin < 0 else margin + 1
    return margin + 2 * gained + 1 if gained else if_passing


@inlined_kernel
def _best_of_two(own: int, other: int, beta: int) -> int:
    """With two empty squares; _WORST if neither is legal."""
    empty, best = ~(own | other), _WORST
    for square in (empty & -empty, empty & (empty - 1)):
        flips = flipped(own, other, square)
        if flips:
            best = max(best, -_last_square(other ^ flips, own | flips | square))
            if best >= beta:
                break
    return best


@inlined_kernel
def _last_two_squares(own: int, other: int, alpha: int, beta: int) -> int:
    best = _best_of_two(own, other, beta)
    if best != _WORST:
        return best
    best = _best_of_two(other, own, -alpha)
    return final_margin(own, other) if best == _WORST else -best


@kernel
def search_shallow(own: int, other: int, alpha: int, beta: int) -> int:
    """The margin if it lies between alpha and beta, or else a bound. Quadrants with odd empties go first."""
    moves, empty = legal_moves(own, other), ~(own | other)
    if not moves:
        return final_margin(own, other) if must_pass(other, own) else -search_shallow(other, own, -beta, -alpha)
    best, odd = _WORST, _odd_quadrants(empty)
    while moves:
        square = lowest_bit(moves & odd if moves & odd else moves)
        moves ^= 1 << square
        next_own, next_other = after(own, other, square)
        if count_bits(empty) == 3:
            margin = -_last_two_squares(next_own, next_other, -beta, -alpha)
        else:
            margin = -search_shallow(next_own, next_other, -beta, -alpha)
        if margin >= beta:
            return margin
        best, alpha = max(best, margin), max(alpha, margin)
    return best


@inlined_kernel
def _freedom(own: int, other: int) -> int:
    """How well off the side to move looks: its moves, with corners counted twice, and the room for later ones."""
    moves = legal_moves(own, other)
    return 8 * (count_bits(moves) + count_bits(moves & CORNERS)) + count_bits(neighbours(other, ~(own | other)))


@inlined_kernel
def _standing(own: int, other: int) -> int:
    empty = ~(own | other)
    stability = count_bits(stable_discs(own, empty)) - count_bits(stable_discs(other, empty))
    risky = neighbours(empty & CORNERS, _BESIDE_CORNERS)
    corners = count_bits(own & CORNERS | other & risky) - count_bits(other & CORNERS | own & risky)
    return _freedom(own, other) - _freedom(other, own) + 4 * stability + 12 * corners


@kernel
def _best_standing(own: int, other: int) -> int:
    """The standing after the best-looking move."""
    moves = legal_moves(own, other)
    best = -(1 << 20) if moves else -_standing(other, own)
    while moves:
        next_own, next_other = after(own, other, lowest_bit(moves))
        best = max(best, -_standing(next_own, next_other))
        moves &= moves - 1
    return best


@inlined_kernel
def _rank_moves(own: int, other: int, moves: int, favourite: int, ranked: list[int]) -> None:
    """Those that leave the other side least choice come first: they are often best, and always quickest to search."""
    empty = ~(own | other)
    odd = _odd_quadrants(empty)
    for index in range(count_bits(moves)):
        square = lowest_bit(moves)
        moves &= moves - 1
        next_own, next_other = after(own, other, square)
        priority = -_freedom(next_own, next_other)
        priority += 6 * (CORNERS >> square & 1) - 4 * (_BESIDE_CORNERS >> square & 1) + 3 * (odd >> square & 1)
        if count_bits(empty) >= _LOOK_FURTHER:
            priority -= _best_standing(next_own, next_other)
        ranked[index] = (1 << 30 if square == favourite else priority) << 6 | square


@inlined_kernel
def _take_best(ranked: list[int], count: int) -> int:
    """Remove the first-ranked move from the first `count`."""
    best = ranked[count - 1]
    for index in range(count - 1):
        ranked[index], best = min(ranked[index], best), max(ranked[index], best)
    return best & 63


@inlined_kernel
def _slot(table: Rows[Bounds], own: int, other: int) -> int:
    """The position's place, or the less valuable of the two that it may take."""
    first = scramble(own ^ other * 0x2545F4914F6CDD1D) & (len(table) - 1)
    one, two = table[first], table[first ^ 1]
    if one.own == own and one.other == other:
        return first
    is_shallower = count_bits(two.own | two.other) > count_bits(one.own | one.other) and (one.own | one.other) != 0
    return first ^ 1 if (two.own == own and two.other == other) or is_shallower or not two.own | two.other else first


@kernel
def _search(own: int, other: int, alpha: int, table: Rows[Bounds], scratch: Scratch) -> int:
    """A bound on the margin: a lower one if it is above alpha, and otherwise an upper one."""
    empties = count_empties(own, other)
    if empties <= _SHALLOW:
        return search_shallow(own, other, alpha, alpha + 1)
    if SQUARES - 2 * count_bits(other) <= alpha and alpha >= 2 * empties - 8:
        highest = SQUARES - 2 * count_bits(stable_discs(other, ~(own | other)))
        if highest <= alpha:
            return highest
    moves = legal_moves(own, other)
    if not moves:
        return final_margin(own, other) if must_pass(other, own) else -_search(other, own, -alpha - 1, table, scratch)

    lowest, highest, best_move, slot = -SQUARES, SQUARES, PASS, 0
    if empties >= _TABLED:
        slot = _slot(table, own, other)
        known = table[slot]
        if known.own == own and known.other == other:
            lowest, highest, best_move = known.lowest, known.highest, known.move
            if lowest > alpha or highest <= alpha:
                return lowest if lowest > alpha else highest

    best, ranked = _WORST, scratch.ranked[empties]
    _rank_moves(own, other, moves, best_move, ranked)
    for left in range(count_bits(moves), 0, -1):
        square = _take_best(ranked, left)
        next_own, next_other = after(own, other, square)
        best = max(best, -_search(next_own, next_other, -alpha - 1, table, scratch))
        if best > alpha:
            best_move = square
            break
    if empties >= _TABLED:
        entry = table[slot]
        entry.own, entry.other, entry.move = own, other, best_move
        entry.lowest, entry.highest = (best, highest) if best > alpha else (lowest, best)
    return best


@kernel
def exact_margin(own: int, other: int, guess: int, table: Rows[Bounds], scratch: Rows[Scratch]) -> int:
    """The final margin under perfect play, for the side to move. A good guess saves time."""
    if count_empties(own, other) <= _SHALLOW + 1:
        return search_shallow(own, other, -SQUARES, SQUARES)
    lowest, highest = -SQUARES, SQUARES
    while lowest < highest:
        alpha = min(max(guess - 1, lowest), highest - 1)
        guess = _search(own, other, alpha, table, scratch[0])
        lowest, highest = (guess, highest) if guess > alpha else (lowest, guess)
    return lowest


@kernel
def move_reaching(own: int, other: int, margin: int, table: Rows[Bounds], scratch: Rows[Scratch]) -> int:
    """A move that keeps this exact margin; PASS if there is none to make."""
    moves, ranked = legal_moves(own, other), scratch[0].ranked[count_empties(own, other)]
    known = table[_slot(table, own, other)]
    _rank_moves(own, other, moves, known.move if known.own == own and known.other == other else PASS, ranked)
    for left in range(count_bits(moves), 0, -1):
        square = _take_best(ranked, left)
        next_own, next_other = after(own, other, square)
        if left == 1 or _search(next_own, next_other, -margin, table, scratch[0]) <= -margin:
            return square
    return PASS
