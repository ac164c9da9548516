import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from sakiyomi.errors import IllegalError
from sakiyomi.mahjong import Move, Rules
from sakiyomi.mahjong.play.environment import MahjongEnv


@pytest.mark.filterwarnings("ignore::UserWarning")  # its advice against dicts as observations
@pytest.mark.parametrize("features", ["v3", "choices", "planes"])
def test_it_passes_pettingzoos_tests(features):
    api_test(MahjongEnv(Rules("east"), features), num_cycles=200)
    seed_test(lambda: MahjongEnv(Rules("hand"), features), num_cycles=50)


@pytest.mark.parametrize("points", [None, (90, 45, 0, -135)])
def test_rewards_add_up_to_the_result(points):
    env, random, totals = MahjongEnv(Rules("east"), points=points), np.random.default_rng(0), {}
    env.reset(seed=1)
    with pytest.raises(IllegalError):
        env.step(Move.PASS)
    for agent in env.agent_iter():
        observation, reward, is_over, _, info = env.last()
        totals[agent] = totals.get(agent, 0) + reward
        if is_over:
            assert totals.pop(agent) == (points[info["rank"] - 1] if points else info["score"] - 25000)
        env.step(None if is_over else random.choice(np.flatnonzero(observation["action_mask"])))
    assert not totals
