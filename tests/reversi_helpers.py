import random

import numpy as np

from sakiyomi.reversi import Board

PASSING = "e6f6c4c5c6d6g7f4g4g6e7h8h6g5g8f8"  # Black has no move after these
ENDGAME = "XOOOOOOXXOOXOOOXOOOOOXOXOOXOXXOX-OOXXOXXOOOXOXOX-OXXXOXXOOOOOOOX Black"


def random_board(seed, empties):
    chance, board = random.Random(seed), Board()
    while board.empties > empties and not board.over:
        board = board.play(chance.choice(board.legal_moves()))
    return board


class Indifferent:
    """An evaluator without opinions, which notes what it is asked."""

    def __init__(self):
        self.batches = []

    def __call__(self, positions):
        self.batches.append([tuple(position) for position in positions.tolist()])
        zeros = np.zeros(len(positions), np.float32)
        return np.zeros((len(positions), 64), np.float32), zeros, zeros

    @property
    def asked(self):
        return [position for batch in self.batches for position in batch]
