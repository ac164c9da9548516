import numpy as np
import pytest

from sakiyomi.errors import IllegalError
from sakiyomi.mahjong import Game, Move, Rules, VectorGame
from sakiyomi.mahjong.agents.simple import ShantenAgent
from sakiyomi.mahjong.records.check import check


def mixed_actions(tables, random):
    at_random = (tables.legal_mask() * random.random((len(tables), 85))).argmax(1)
    return np.where(random.random(len(tables)) < 0.1, at_random, ShantenAgent().act_on(*tables.state()))


def test_tables_play_as_single_games_do():
    rules, random = Rules("east"), np.random.default_rng(0)
    tables = VectorGame(6, seed=range(6), rules=rules, restart=False)
    games, answers, totals = [Game(seed, rules) for seed in range(6)], [{} for _ in range(6)], np.zeros((6, 4))
    while not tables.over.all():
        actions, mask, seen = mixed_actions(tables, random), tables.legal_mask(), tables.observe()
        for row, (game, seat) in enumerate(zip(games, tables.seats.tolist(), strict=True)):
            legal = game.legal_actions()
            assert np.flatnonzero(mask[row]).tolist() == [action.index for action in legal.get(seat, [])]
            if legal:
                # The game has heard no earlier answer to this discard, so none shows in the table's view.
                assert all((seen[name][row] == array[0]).all() for name, array in game.observe(seat).items())
                answers[row][seat] = actions[row]
                if answers[row].keys() == legal.keys():
                    game.step(answers[row])
                    answers[row] = {}
        outcome = tables.step(actions)
        totals += outcome.deltas
        for row in np.flatnonzero(outcome.game_over):
            assert (outcome.scores[row].tolist(), outcome.ranks[row].tolist()) == (games[row].scores, games[row].ranks)
            assert np.count_nonzero(25000 + totals[row] - outcome.scores[row]) <= 1  # the leader's leftover sticks
    assert [tables.events(row) for row in range(6)] == [game.events() for game in games]


def test_a_finished_table_starts_a_new_game_with_a_new_seed():
    tables, random = VectorGame(4, seed=1, rules=Rules("hand")), np.random.default_rng(0)
    first, finished = tables.seeds, np.zeros(4, bool)
    while not finished.all():
        finished |= tables.step(mixed_actions(tables, random)).game_over
    assert len({*first.tolist(), *tables.seeds.tolist()}) == 8
    for row, seed in enumerate(tables.seeds):
        assert check(tables.record(row)).decisions > 0
        assert tables.events(row)[:3] == Game(seed, Rules("hand")).events()


@pytest.mark.parametrize(
    ("actions", "reason"),
    [
        ([37, 37, Move.PASS], "table 2: seat 0 cannot .* not the moment"),
        ([37, -1, 37], "table 1"),
        ([37], "3 integers"),
        ([37.0] * 3, "3 integers"),
    ],
)
def test_one_illegal_action_changes_no_table(actions, reason):
    tables = VectorGame(3, seed=1)
    with pytest.raises(IllegalError, match=reason):
        tables.step(actions)
    assert [len(tables.events(row)) for row in range(3)] == [3, 3, 3]
