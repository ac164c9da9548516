"""What a network sees of a position."""

import numpy as np

from sakiyomi.kernels import kernel
from sakiyomi.reversi.rules.bits import SQUARES, count_empties, legal_moves, odd_regions, stable_discs
from sakiyomi.structs import Array

FEATURES = "planes"  # the name in model files; these never change
PLANES = 8
OWN, OTHER, EMPTY, OWN_MOVES, OTHER_MOVES, STABLE, ODD_REGIONS, EMPTY_SHARE = range(PLANES)


@kernel
def _fill(positions: Array, planes: Array) -> None:
    for row in range(len(positions)):
        own, other = positions[row, 0], positions[row, 1]
        empty = ~(own | other)
        stable = stable_discs(own, empty) | stable_discs(other, empty)
        boards = own, other, empty, legal_moves(own, other), legal_moves(other, own), stable, odd_regions(empty)
        for square in range(SQUARES):
            for plane in range(len(boards)):
                planes[row, square, plane] = boards[plane] >> square & 1
            planes[row, square, EMPTY_SHARE] = count_empties(own, other) / SQUARES


def encode(positions: Array) -> Array:
    """[n, 2] -> [n, 64, planes]"""
    planes = np.empty((len(positions), SQUARES, PLANES), np.float32)
    _fill(positions, planes)
    return planes
