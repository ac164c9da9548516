"""What one game and many games share: starting a game from a seed, and dealing its hands."""

import hashlib
import operator
import secrets

from sakiyomi.errors import UsageError
from sakiyomi.kernels import kernel
from sakiyomi.mahjong.rules.referee import Referee, deal
from sakiyomi.mahjong.rules.wall import shuffle_wall


def checked_seed(seed: int | None) -> int:
    """The seed, or a random one."""
    if seed is None:
        return secrets.randbits(63)
    if not 0 <= operator.index(seed) < 2**63:
        raise UsageError(f"a seed is a whole number from 0 to 2**63 - 1, not {seed}")
    return int(seed)


def nth_seed(seed: int, number: int) -> int:
    """The seed of one game in a series. Neither it nor the series' seed can be told from another game's."""
    return int.from_bytes(hashlib.sha256(f"{seed} {number}".encode()).digest()[:8]) >> 1


@kernel
def deal_shuffled(referee: Referee) -> None:
    start = referee.upcoming
    shuffle_wall(referee.wall, referee.seed, start.round, start.honba, referee.table.options.red_fives)
    deal(referee)
