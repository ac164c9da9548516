"""The rules, on two signed 64-bit boards: the discs of the side to move, and the other's.

Square 0 is a1, at the top left; 7 is h1 and 63 is h8.
"""

from collections.abc import Callable

import numpy as np

from sakiyomi.kernels import count_bits, inlined_kernel, kernel, lowest_bit
from sakiyomi.reversi.rules.lanes import ByAxis, Lanes, on_any_axis

SQUARES = 64
PASS = 64  # a move, after the squares
MAX_MOVES = 34  # the most that any position offers
MAX_DISCS_PLAYED = 60


def squares_where(condition: Callable[[int, int], bool]) -> int:
    """The bitboard of the squares whose row and column meet the condition."""
    board = sum(1 << square for square in range(SQUARES) if condition(*divmod(square, 8)))
    return board - (board >> 63 << 64)


def _leading_on(steps: int) -> ByAxis:
    """The squares from which so many steps along each axis stay on the board."""

    def on_axis(down: int, right: int) -> int:
        return squares_where(lambda row, column: 0 <= row + steps * down < 8 and 0 <= column + steps * right < 8)

    return tuple(on_axis(*axis) for axis in ((0, 1), (1, 0), (1, 1), (1, -1)))


_STEPS = {count: tuple(count * step for step in (1, 8, 9, 7)) for count in (1, 2, 4)}
_ON = {steps: _leading_on(steps) for steps in (1, 2, 4, -1, -2, -4)}
_INNER = tuple(ahead & behind for ahead, behind in zip(_ON[1], _ON[-1], strict=True))
_Shift = Callable[[Lanes, ByAxis], Lanes]

CORNERS = squares_where(lambda row, column: row in (0, 7) and column in (0, 7))
BLACK_START = squares_where(lambda row, column: (row, column) in ((3, 4), (4, 3)))
WHITE_START = squares_where(lambda row, column: (row, column) in ((3, 3), (4, 4)))

# [symmetry, move] -> move. Bit 0 of a symmetry mirrors left and right, bit 1 top and bottom, and bit 2 then transposes.
_MIRRORED = [np.arange(SQUARES) ^ mirror for mirror in (0, 7, 56, 63)]
SYMMETRIES = np.array([[*moves, PASS] for moves in _MIRRORED + [m % 8 * 8 + m // 8 for m in _MIRRORED]], np.int8)


def _run(origins: Lanes, discs: Lanes, shift: _Shift) -> Lanes:
    """The unbroken lines of discs that start next to the origins. An edge disc is never inside a line."""
    inner = discs & _INNER
    pairs = inner & shift(inner, _STEPS[1])
    run = inner & shift(origins, _STEPS[1])
    run |= inner & shift(run, _STEPS[1])
    run |= pairs & shift(run, _STEPS[2])
    return run | pairs & shift(run, _STEPS[2])


@on_any_axis
def _line_ends(origins: Lanes, discs: Lanes, free: Lanes) -> Lanes:
    forward, backward = _run(origins, discs, Lanes.__lshift__), _run(origins, discs, Lanes.__rshift__)
    return (forward << _STEPS[1] | backward >> _STEPS[1]) & free


@on_any_axis
def flipped(own: Lanes, other: Lanes, placed: Lanes) -> Lanes:
    """The discs that turn when one is placed on this empty square; none if the move is illegal."""
    forward, backward = _run(placed, other, Lanes.__lshift__), _run(placed, other, Lanes.__rshift__)
    return forward.only_if(forward << _STEPS[1] & own) | backward.only_if(backward >> _STEPS[1] & own)


@on_any_axis
def _touching(origins: Lanes, within: Lanes, including: Lanes) -> Lanes:
    return ((origins & _ON[1]) << _STEPS[1] | (origins & _ON[-1]) >> _STEPS[1]) & within | including


@on_any_axis
def _exposed(discs: Lanes, stable: Lanes, empty: Lanes) -> Lanes:
    """The discs on a line with an empty square, and with neither the edge nor a stable disc on either side."""
    for steps in (1, 2, 4):
        empty |= (empty & _ON[steps]) << _STEPS[steps] | (empty & _ON[-steps]) >> _STEPS[steps]
    return discs & empty & _INNER & ~(stable << _STEPS[1] | stable >> _STEPS[1])


@inlined_kernel
def legal_moves(own: int, other: int) -> int:
    return _line_ends(own, other, ~(own | other))


@inlined_kernel
def neighbours(origins: int, within: int) -> int:
    return _touching(origins, within, 0)


@inlined_kernel
def after(own: int, other: int, square: int) -> tuple[int, int]:
    """The position after a legal placing, as the other side sees it."""
    flips = flipped(own, other, 1 << square)
    return other ^ flips, own | flips | 1 << square


@inlined_kernel
def must_pass(own: int, other: int) -> bool:
    """True at the game's end, too."""
    return legal_moves(own, other) == 0


@inlined_kernel
def count_empties(own: int, other: int) -> int:
    return SQUARES - count_bits(own | other)


@inlined_kernel
def final_margin(own: int, other: int) -> int:
    """Empty squares go to the winner."""
    margin, empties = count_bits(own) - count_bits(other), count_empties(own, other)
    return margin + empties if margin > 0 else margin - empties if margin < 0 else 0


@inlined_kernel
def stable_discs(discs: int, empty: int) -> int:
    """Discs of one colour that can never turn. It misses some that only a search would show."""
    stable = 0
    while True:
        more = discs & ~_exposed(discs, stable, empty)
        if more == stable:
            return stable
        stable = more


@kernel
def odd_regions(empty: int) -> int:
    """The empty squares in connected groups of an odd size."""
    odd = 0
    while empty:
        region, grown = 0, empty & -empty
        while grown != region:
            region, grown = grown, _touching(grown, empty, grown)
        odd |= region if count_bits(region) & 1 else 0
        empty ^= region
    return odd


@inlined_kernel
def nth_square(squares: int, index: int) -> int:
    for _ in range(index):
        squares &= squares - 1
    return lowest_bit(squares)


@kernel
def transformed(discs: int, symmetry: int) -> int:
    moved = 0
    while discs:
        moved |= 1 << SYMMETRIES[symmetry, lowest_bit(discs)]
        discs &= discs - 1
    return moved
