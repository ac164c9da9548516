"""The wall: where each tile of a hand lies, and shuffling it."""

from sakiyomi.kernels import kernel, scramble
from sakiyomi.mahjong.rules.tiles import is_five, red_five

# A wall starts with 13 tiles for each seat in turn. Each later part is used from its start.
LIVE_AT = 52
REPLACEMENTS_AT = 122
INDICATORS_AT = 126
URA_AT = 131
WALL_SIZE = 136


@kernel
def tile_of_copy(copy: int, red_fives: bool) -> int:
    """The tile of one of the 136 copies, four to a kind. The first copy of each five is the red one."""
    kind = copy >> 2
    return red_five(kind) if red_fives and copy & 3 == 0 and is_five(kind) else kind


@kernel
def shuffle_wall(wall: list[int], seed: int, round_: int, honba: int, red_fives: bool) -> None:
    stream = scramble(scramble(scramble(seed) + round_) + honba)
    for index in range(WALL_SIZE):
        other = (scramble(stream + index) >> 8) * (index + 1) >> 55  # uniform on 0..index
        wall[index] = wall[other]
        wall[other] = tile_of_copy(index, red_fives)
