"""Walking the game tree without judgement: counting it, and playing at random."""

from sakiyomi.kernels import count_bits, inlined_kernel, kernel, lowest_bit, scramble
from sakiyomi.reversi.rules.bits import after, final_margin, legal_moves, must_pass, nth_square
from sakiyomi.structs import Array


@kernel
def count_leaves(own: int, other: int, depth: int) -> int:
    """Perft, for a depth of at least 1. A pass is a ply, and a finished game is a leaf."""
    moves = legal_moves(own, other)
    if depth == 1:
        return max(1, count_bits(moves))
    if not moves:
        return 1 if must_pass(other, own) else count_leaves(other, own, depth - 1)
    leaves = 0
    while moves:
        next_own, next_other = after(own, other, lowest_bit(moves))
        leaves += count_leaves(next_own, next_other, depth - 1)
        moves &= moves - 1
    return leaves


@inlined_kernel
def random_square(squares: int, seed: int) -> int:
    return nth_square(squares, (scramble(seed) >> 31) * count_bits(squares) >> 32)


@kernel
def play_out(own: int, other: int, seed: int, margins: Array) -> None:
    """Fill `margins` with the results of random games, for the side to move."""
    seed = scramble(seed)
    for game in range(len(margins)):
        mover, waiter, sign = own, other, 1
        while True:
            moves, seed = legal_moves(mover, waiter), seed + 1
            if moves:
                mover, waiter = after(mover, waiter, random_square(moves, seed))
            elif must_pass(waiter, mover):
                break
            else:
                mover, waiter = waiter, mover
            sign = -sign
        margins[game] = sign * final_margin(mover, waiter)
