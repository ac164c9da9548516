"""Riichi, calls and furiten, and what an illegal action does."""

import pytest
from helpers import of_type, offers, play, rig, turn_of, types

from sakiyomi.errors import IllegalError, MalformedError
from sakiyomi.mahjong import Game, Move, Rules

TENPAI = "234567m34p55678s"  # waits on 2p and 5p


def test_passing_another_call_does_not_lift_furiten():
    game = rig({0: "5p", 1: TENPAI, 2: "2p", 3: "5s"}, "1z 1z 2z 2z 3z 3z 5p")
    play(game, "2 discard 2p", "1 pass", "3 discard 5s", "1 pass", "0 discard 5p")
    assert offers(game, 1) == ["chi 5p with 3p 4p", "pass"]
    with pytest.raises(IllegalError, match="furiten"):
        game.step({1: Move.WIN})
    assert "ron 5p" in offers(play(game, "2 discard 5p"), 1)


def test_a_wait_in_the_own_river_is_furiten():
    game = play(rig({1: TENPAI, 2: "5p"}, "1z 2p 1z 1z 2z 5p"), "1 discard 2p", "2 discard 5p")
    assert "ron 5p" not in offers(game, 1)
    assert "tsumo 5p" in offers(turn_of(game, 1), 1)


def test_after_riichi_only_discards_that_keep_tenpai_are_legal():
    game = play(rig({0: "123m456p2245789s"}, "7z"), "0 riichi")
    assert offers(game, 0) == ["discard C"]
    with pytest.raises(IllegalError, match="tenpai"):
        game.step({0: {"type": "dahai", "actor": 0, "pai": "1m", "tsumogiri": False}})


@pytest.mark.parametrize(("score", "allowed"), [(900, False), (1000, True)])
def test_riichi_costs_1000(score, allowed):
    game = rig({0: TENPAI}, "1z", scores=(score, 25000, 25000, 25000))
    assert ("riichi" in offers(game, 0)) == allowed


def test_a_ron_on_the_riichi_tile_voids_the_riichi():
    game = play(rig({0: "123m456p2245789s", 1: TENPAI}, "2p"), "0 riichi", "0 discard 2p", "1 ron")
    assert "reach_accepted" not in types(game)


@pytest.mark.parametrize(
    ("hand", "call", "forbidden", "allowed"),
    [
        ("1234m", "chi 4m with 2m 3m", ["1m", "4m"], []),
        ("34567m", "chi 4m with 5m 6m", ["4m", "7m"], ["3m"]),
        ("23456m", "chi 4m with 3m 5m", ["4m"], ["2m", "6m"]),
        ("4441m", "pon 4m", ["4m"], ["1m"]),
    ],
)
def test_swap_calling(hand, call, forbidden, allowed):
    game = play(rig({0: "4m", 1: hand}), "0 discard 4m", f"1 {call}")
    assert [tile for tile in forbidden + allowed if f"discard {tile}" in offers(game, 1)] == allowed


def test_red_and_plain_fives_are_separate_choices():
    game = play(rig({0: "5p", 1: "46p", 2: "550p"}), "0 discard 5p")
    assert offers(game, 2) == ["pon 5p with 5p 5p", "pon 5p with 5p 5pr", "open kan 5p", "pass"]
    game.step({1: Move.CHI + 2, 2: Move.PON})
    assert "chi" not in types(game)  # pon outranks it

    game = play(rig({0: "05p"}, "1z"), "0 discard 5p")
    assert of_type(game, "dahai")[0]["pai"] == "5p"


def test_the_drawn_tile_and_an_equal_one_are_separate_choices():
    assert {13, Move.TSUMOGIRI} <= {action.index for action in rig({0: "5p"}, "5p").legal_actions()[0]}


def test_tsumogiri_flags():
    game = rig({0: "7z", 1: "77z1z", 2: TENPAI}, "2z 1z 2z 2z 3z 3z")
    play(game, "0 discard C", "1 pon", "1 discard E", "2 riichi", "2 discard E", "2 discard W")
    flags = {
        seat: [event["tsumogiri"] for event in of_type(game, "dahai") if event["actor"] == seat] for seat in (1, 2)
    }
    assert flags == {1: [False, True], 2: [True, True]}


@pytest.mark.parametrize("open_tanyao", [True, False])
def test_open_tanyao_can_be_turned_off(open_tanyao):
    game = rig({0: "8m", 1: "67m345m456p2267s1z", 2: "8s"}, rules=Rules(open_tanyao=open_tanyao))
    play(game, "0 discard 8m", "1 chi 8m with 6m 7m", "1 discard E", "2 discard 8s")
    assert ("ron 8s" in offers(game, 1)) == open_tanyao


def test_red_fives_can_be_turned_off():
    def reds(rules):
        return sum(
            tile.endswith("r") for seed in range(9) for hand in Game(seed, rules).events()[1]["tehais"] for tile in hand
        )

    assert reds(Rules(red_fives=False)) == 0 < reds(Rules())


@pytest.mark.parametrize(
    ("actions", "error", "reason"),
    [
        ({0: 33}, IllegalError, "seat 0 cannot discard C: the hand lacks"),
        ({0: 27}, IllegalError, "just drawn"),
        ({0: Move.RIICHI}, IllegalError, "tenpai"),
        ({0: Move.WIN}, IllegalError, "does not complete"),
        ({0: Move.PASS}, IllegalError, "not the moment"),
        ({0: Move.NINE_TERMINALS}, IllegalError, "nine different"),
        ({0: 85}, IllegalError, "numbered 0 to 84"),
        ({0: -(10**30)}, IllegalError, "numbered 0 to 84"),
        ({0: {"type": "dahai", "pai": "1m", "tsumogiri": True}}, IllegalError, "not just drawn"),
        ({0: {"type": "dahai", "actor": 2, "pai": "1m"}}, IllegalError, "not the ones in play"),
        ({0: {"type": "dahai", "pai": "10m"}}, MalformedError, "pai"),
        ({0: "1m"}, MalformedError, "an action is"),
        ({0: 0, 1: Move.PASS}, IllegalError, "not seat 1's move"),
        ({}, IllegalError, "seat 0 must act"),
    ],
)
def test_an_illegal_action_says_why_and_changes_nothing(actions, error, reason):
    game = rig({0: "147m258p369s2345z"}, "1z")
    before = [array.tobytes() for array in game.state(0)], game.events(), game.legal_actions()
    with pytest.raises(error, match=reason):
        game.step(actions)
    assert ([array.tobytes() for array in game.state(0)], game.events(), game.legal_actions()) == before
