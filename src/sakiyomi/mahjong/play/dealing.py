"""What one game and many games share: starting a game from a seed, and dealing its hands."""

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


@kernel
def deal_shuffled(referee: Referee) -> None:
    start = referee.upcoming
    shuffle_wall(referee.wall, referee.seed, start.round, start.honba, referee.table.options.red_fives)
    deal(referee)
