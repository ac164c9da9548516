import numpy as np
import pytest
from helpers import offers, play, rig, turn_of

from sakiyomi.mahjong import Move, Rules
from sakiyomi.mahjong.agents.flow import choose
from sakiyomi.mahjong.agents.model import Model
from sakiyomi.mahjong.features.safety import Ground, grounds
from sakiyomi.mahjong.records.decisions import decisions_of
from sakiyomi.mahjong.records.hindsight import Outcome
from sakiyomi.mahjong.rules.tiles import parse_tiles


@pytest.mark.parametrize(
    ("chances", "expected"),
    [
        ({0: 0.25, 1: 0.35, Move.RIICHI: 0.4}, 1),
        ({0: 0.2, 1: 0.2, Move.RIICHI: 0.6}, Move.RIICHI),
        ({0: 0.25, Move.RIICHI: 0.3, Move.KAN + 3: 0.45}, Move.RIICHI),
        ({0: 0.2, Move.RIICHI: 0.2, Move.KAN + 3: 0.6}, Move.KAN + 3),
        ({0: 0.45, Move.NINE_TERMINALS: 0.55}, Move.NINE_TERMINALS),
        ({Move.CHI: 0.3, Move.PON: 0.3, Move.PASS: 0.4}, Move.PASS),
        ({Move.CHI: 0.35, Move.PON: 0.45, Move.PASS: 0.2}, Move.PON),
        ({Move.WIN: 1}, Move.WIN),
    ],
)
def test_the_decision_flow(chances, expected):
    policy = np.zeros((1, 85))
    policy[0, [*chances]] = [*chances.values()]
    assert choose(policy).tolist() == [expected]


@pytest.mark.parametrize(
    ("round_", "winner", "scores", "wins"),
    [
        (7, 1, (35000, 10000, 30000, 25000), False),  # still last
        (7, 1, (40000, 14000, 15500, 30500), True),  # passes the seat that deals in
        (7, 1, (40000, 14000, 16000, 30000), True),  # a tie goes to the earlier seat
        (7, 1, (40000, 13900, 16000, 30100), False),
        (6, 1, (35000, 10000, 30000, 25000), True),  # not the last hand
        (7, 3, (35000, 25000, 30000, 10000), True),  # the dealer plays on
        (7, 1, (29000, 15000, 28000, 28000), True),  # nobody has 30,000, so the game goes on
    ],
)
def test_a_model_declines_only_a_win_that_ends_the_game_in_last_place(round_, winner, scores, wins):
    hands, rules = {winner: "123567m345p2267s", 2: "8s"}, Rules(red_fives=False)  # pinfu alone
    game = rig(hands, "1z 2z 3z 4z", indicators="1z", rules=rules, round=round_, scores=scores)
    play(game, "2 discard 8s")
    (table, hand), model = game.state(winner), Model()
    assert "ron 8s" in offers(game, winner)
    assert (model.act_on(table, hand)[0] == Move.WIN) == wins
    assert model.policy(table, hand)[0, Move.WIN] == wins


def test_grounds_for_safety():
    game = rig({0: "3333p57z", 1: "4m1s5z"}, "6z", indicators="9m")
    turn_of(play(game, "1 discard 4m", "1 discard 1s", "1 discard P"), 0)
    found = grounds(*game.state(0))[0, 0]
    expected = {
        "4m1s5z": Ground.GENBUTSU,
        "17m": Ground.SUJI,
        "12p": Ground.WALL,
        "4s": Ground.HALF_SUJI,
    }
    for tiles, ground in expected.items():
        assert set(found[parse_tiles(tiles)]) == {ground}, tiles


def test_hindsight_knows_the_waits_their_cost_and_the_outcome():
    hands = {0: "8s", 1: "234567m345p2267s", 2: "123m789p111s789s1z"}
    game = play(rig(hands, "7z", indicators="9m", rules=Rules("hand", red_fives=False)), "0 discard 8s", "1 ron")
    first, *_, last = decisions_of(game.record(), hindsight=True).hindsight
    assert first["waits"][:2].tolist() == [sum(1 << kind for kind in parse_tiles(text)) for text in ("58s", "1z")]
    assert first["cost"][0, parse_tiles("58s")].tolist() == [20, 20]  # pinfu tanyao
    assert first["cost"][1, 27] == 64  # chanta and a dora, 50 fu
    assert np.count_nonzero(first["cost"]) == 3
    assert (first["outcome"], first["gain"]) == (Outcome.DEAL_IN, -2000)
    assert (last["outcome"], last["gain"]) == (Outcome.WIN, 2000)
