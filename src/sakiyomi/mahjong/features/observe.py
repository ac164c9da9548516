"""Observations: named arrays with one row for each decision.

Besides its encoder's arrays, each has `legal` (the mask of actions) and `drawn` (the fresh draw, or 37).
Arrays whose names start with `sequence` are padded along their second axis, and `length` says how much is used.
"""

from collections.abc import Callable, Iterator

import numpy as np

from sakiyomi.errors import UsageError
from sakiyomi.mahjong.features.choices import encode_choices
from sakiyomi.mahjong.features.hints import encode_hinted_tokens
from sakiyomi.mahjong.features.planes import encode_planes, encode_planes_ahead
from sakiyomi.mahjong.features.tokens import encode_tokens
from sakiyomi.mahjong.rules.actions import legal_mask
from sakiyomi.structs import Array

Observation = dict[str, Array]

# Model files name their features, so an encoder's output never changes: a new one gets a new name.
ENCODERS: dict[str, Callable[[Array, Array], Observation]] = {
    "v3": encode_tokens,
    "v3+hints": encode_hinted_tokens,
    "choices": encode_choices,
    "planes": encode_planes,
    "planes+lookahead": encode_planes_ahead,
}


def observe(features: str, tables: Array, hands: Array) -> Observation:
    if features not in ENCODERS:
        raise UsageError(f"there are no features called {features!r}; choose from {', '.join(ENCODERS)}")
    return ENCODERS[features](tables, hands) | {"legal": legal_mask(hands), "drawn": hands["drawn"].astype(np.int64)}


def by_length(observation: Observation, size: int) -> Iterator[tuple[Array, Observation]]:
    """Split into groups of rows with similar lengths, each without the padding that all its rows share."""
    lengths = observation.get("length", np.zeros(len(observation["legal"]), np.int64))
    order = np.argsort(lengths, kind="stable")
    for start in range(0, len(order), size):
        rows = order[start : start + size]
        longest = lengths[rows[-1]]
        yield (
            rows,
            {
                name: array[rows, :longest] if name.startswith("sequence") else array[rows]
                for name, array in observation.items()
            },
        )
