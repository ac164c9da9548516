"""The look-up tables behind exact shanten.

The *shape* of some tiles lists how many more they need to hold 0-4 melds, without and with a pair.
Few distinct shapes exist, so each gets a one-byte number, and joining two groups of tiles is one look-up.
"""

from contextlib import suppress
from itertools import combinations_with_replacement, product
from zipfile import BadZipFile

import numpy as np

from sakiyomi.files import replacing
from sakiyomi.kernels import cache_folder
from sakiyomi.structs import Array

SUIT_KEYS = 5**9  # a key has a base-5 digit for each rank; the honours' keys follow the suits'
MAX_SHAPES = 256
_GOALS = list(product(range(2), range(5)))  # (pairs, melds)


def _missing_tiles(ranks: int, runs: bool) -> Array:
    """For each goal and each key of one suit, how many tiles are missing."""
    single = np.eye(ranks, dtype=np.int64)
    melds = [*(3 * single), *(single[low : low + 3].sum(0) for low in range(ranks - 2) if runs)]
    missing = np.full((len(_GOALS), *[5] * ranks), 14, np.int8)
    for goal, (pairs, meld_count) in enumerate(_GOALS):
        for chosen in combinations_with_replacement(melds, meld_count):
            complete = sum(chosen, 2 * pairs * single)
            missing[goal][tuple(complete[complete.max(1) <= 4].T)] = 0
    for axis in range(1, ranks + 1):
        by_count = np.moveaxis(missing, axis, 0)
        for count in range(1, 5):  # a spare tile is free
            np.minimum(by_count[count], by_count[count - 1], out=by_count[count])
        for count in range(3, -1, -1):  # a missing one costs one
            np.minimum(by_count[count], by_count[count + 1] + 1, out=by_count[count])
    return missing.reshape(len(_GOALS), -1)


def _encode(missing: Array) -> Array:
    return np.asarray(sum(row.astype(np.int64) << 4 * goal for goal, row in enumerate(missing)))


def _decode(shapes: Array) -> Array:
    return np.stack([shapes >> 4 * goal & 15 for goal in range(len(_GOALS))])


def _join_all(shapes: Array) -> Array:
    """The shape of each two shapes together: the cheapest way to share each goal between them."""
    missing = _decode(shapes)
    joined = np.full((len(_GOALS), len(shapes), len(shapes)), 14)
    for (first, left), (second, right) in product(enumerate(_GOALS), repeat=2):
        if (total := (left[0] + right[0], left[1] + right[1])) in _GOALS:
            best = joined[_GOALS.index(total)]
            np.minimum(best, missing[first, :, None] + missing[second], out=best)
    return _encode(joined)


def _build() -> dict[str, Array]:
    by_key = _encode(np.hstack([_missing_tiles(9, runs=True), _missing_tiles(7, runs=False)]))
    shapes = np.unique(by_key)
    while len(grown := np.union1d(shapes, _join_all(shapes))) > len(shapes):
        shapes = grown
    joined = np.zeros((MAX_SHAPES, MAX_SHAPES), np.uint8)
    joined[: len(shapes), : len(shapes)] = np.searchsorted(shapes, _join_all(shapes))
    return {
        "shape": np.searchsorted(shapes, by_key).astype(np.uint8),  # [key]
        "joined": joined.ravel(),  # [shape, shape]
        "shanten": (_decode(shapes)[:4:-1].T - 1).astype(np.int8).ravel(),  # [shape, melds already made]
        "missing": _decode(shapes).T.astype(np.int8).ravel(),  # [shape, pairs, melds]
    }


def load_tables() -> dict[str, Array]:
    path = cache_folder(__name__) / "shanten.npz"
    with suppress(OSError, ValueError, EOFError, BadZipFile), np.load(path) as stored:
        return dict(stored)
    tables = _build()
    with suppress(OSError), replacing(path) as scratch:
        np.savez(scratch, allow_pickle=False, **tables)
    return tables
