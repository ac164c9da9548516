"""Predicting each seat's final place from the hands so far, with a small recurrent network."""

from pathlib import Path

import numpy as np

from sakiyomi.errors import UsageError
from sakiyomi.learning.model_file import ModelFile
from sakiyomi.mahjong.records.record import Record
from sakiyomi.mahjong.rules.settings import ROUNDS
from sakiyomi.mahjong.rules.settlement import WINNING_SCORE, places
from sakiyomi.structs import Array

KIND = "mahjong placement"
STANDING_SIZE = 31
MEMORY_SIZE = 48
_SHIPPED = Path(__file__).parent.parent / "models" / "predictors" / "placement.onnx"
_FROM_EACH_SEAT = (np.arange(4)[:, None] + np.arange(4)) % 4
_SWING = 8000  # the points that a gap is measured in


def standings(starts: Array, rounds: int) -> Array:
    """How each seat stands before each hand: [hands, 4, STANDING_SIZE]. Like an encoder's, its output never changes."""
    scores, round_ = starts["scores"], starts["round"][:, None, None]
    gaps = (scores[:, :, None] - scores[:, _FROM_EACH_SEAT[:, 1:]]) / _SWING
    left = np.maximum(1, rounds - round_)
    turns_to_deal = (np.arange(4)[:, None] - round_) % 4
    parts = [
        np.tanh(gaps / 2),
        np.tanh(np.sort(gaps) / np.sqrt(left)),
        np.tanh(np.sort(gaps) * 3),
        places(scores)[:, :, None] == np.arange(4),
        turns_to_deal == np.arange(4),
        (left - turns_to_deal + 3) // 4,  # deals to come
        np.minimum(left, 4) == np.arange(1, 5),
        left / 8,
        np.tanh(scores[:, :, None] / _SWING),
        np.tanh(scores.min(1)[:, None, None] / _SWING),
        np.tanh((scores.max(1)[:, None, None] - WINNING_SCORE) / _SWING * 3),
        round_ >= rounds,
        np.arange(4)[:, None] / 3,
        np.tanh(starts["honba"][:, None, None] / 3),
        np.tanh(starts["sticks"][:, None, None] / 2),
        np.full((1, 1, 1), rounds / 8),
    ]
    shape = len(starts), 4
    return np.concatenate([np.broadcast_to(part, (*shape, part.shape[-1])) for part in parts], -1, dtype=np.float32)


class Predictor:
    def __init__(self, name: str | Path = "default") -> None:
        self.path = _SHIPPED if name == "default" else Path(name)
        if not self.path.is_file():
            raise UsageError(f"{name}: no such predictor; give default, or a file from `sakiyomi placement train`")
        self._file = ModelFile(self.path, game=KIND)

    def chances(self, record: Record) -> Array:
        """Of each seat ending in each place, before each hand: [hands, seats, places]. A finished game adds its end."""
        memory, chances = np.zeros((1, 4, MEMORY_SIZE), np.float32), []
        for standing in standings(record.hands["start"], ROUNDS[record.rules.length]):
            found, memory = self._file.run({"standing": standing[None], "memory": memory}, ["chances", "remembered"])
            chances.append(found[0])
        if record.final_scores:
            chances.append(np.eye(4, dtype=np.float32)[record.final_places])
        return np.reshape(chances, (-1, 4, 4))
