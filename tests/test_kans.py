import pytest
from helpers import of_type, offers, play, play_out, rig, turn_of, types, until

from sakiyomi.errors import IllegalError
from sakiyomi.mahjong import Move, Seat
from sakiyomi.mahjong.records.decisions import decisions_of
from sakiyomi.mahjong.rules.events import Kind


def added_kan(replacements, hand="234678m99p45s277z"):
    game = rig({0: "7z", 1: hand}, "_ _ _ _ 7z", kan_draws=replacements, indicators="1z 8p 3z")
    return play(game, "0 discard C", "1 pon", "1 discard S", "1 added kan")


def indicators_seen(observation):
    return int((observation["sequence"][0, :, 0] == Kind.INDICATOR).sum())


def test_a_win_on_the_replacement_tile_leaves_the_new_indicator_face_down():
    game = play(added_kan("6s"), "1 tsumo")
    (win,) = of_type(game, "hora")
    assert (win["yakus"], win["fu"]) == ([["rinshankaiho", 1], ["sangenpai", 1]], 40)
    assert win["deltas"] == [-1300, 2700, -700, -700]
    assert not of_type(game, "dora")


def test_an_open_kans_indicator_shows_once_the_discard_is_fixed():
    game = turn_of(added_kan("2z"), 1)
    assert indicators_seen(game.observe(1)) == 1
    kan = types(game).index("kakan")
    play_out(play(game, "1 discard S"))
    assert types(game)[kan : kan + 4] == ["kakan", "tsumo", "dora", "dahai"]
    replayed = decisions_of(game.record(), 1 << 1)
    assert replayed.tables["indicator_count"][replayed.tables["replacement"]][0] == 1


def test_a_seat_is_offered_nothing_on_the_indicator_before_its_discard():
    seat, asked = Seat(1), []
    for event in play(added_kan("2z"), "1 discard S").events(1):
        seat.update(event)
        asked.append((event["type"], bool(seat.legal_actions())))
    assert asked[asked.index(("dora", False)) - 1] == ("tsumo", True)


def test_the_new_indicator_counts_for_whoever_wins_on_that_discard():
    hands = {0: "7z", 1: "234678m11p45s277z", 2: "123345m999p666z4z"}
    game = rig(hands, "1s 1s 1s 1s 7z", kan_draws="4z", indicators="1z 8p")
    play(game, "0 discard C", "1 pon", "1 discard S", "1 added kan", "1 discard N", "2 ron")
    assert ["dora", 3] in of_type(game, "hora")[0]["yakus"]


def test_a_closed_kan_after_an_open_one_turns_both_indicators_before_the_draw():
    game = play(added_kan("9p", "234678m999p4s277z"), "1 closed kan 9p", "1 discard")
    kan = types(game).index("kakan")
    assert types(game)[kan : kan + 7] == ["kakan", "tsumo", "ankan", "dora", "dora", "tsumo", "dahai"]


@pytest.mark.parametrize("robbed", [False, True])
def test_an_added_kan_after_an_open_one(robbed):
    hands = {0: "5p1z", 1: "55p111z2z", 3: "234678m46p34599s"}
    game = rig(hands, "1s 1s 1s 1s", kan_draws="0p 3z", indicators="4z 8s 8s")
    play(game, "0 discard 5p", "1 pon", "1 discard S", "0 discard E", "1 open kan", "1 added kan")
    kan = types(game).index("daiminkan")
    if robbed:
        (win,) = of_type(play(game, "3 ron"), "hora")
        assert (win["yakus"], win["fu"], win["hora_points"]) == ([["chankan", 1], ["akadora", 1]], 40, 2600)
    else:
        expected = ["daiminkan", "tsumo", "kakan", "dora", "tsumo", "dora", "dahai"]
        assert types(play(game, "1 discard W"))[kan : kan + 7] == expected


def four_kans_in_one_hand():
    game = rig({0: "1111m9999p2222s3z", 1: "234567m234p777z6z"}, "3z 8s _ _ _ 7z", kan_draws="3z 3z 5z 1z")
    return play(game, "0 closed kan 1m", "0 closed kan 9p", "0 closed kan 2s", "0 closed kan W", "0 discard E")


def test_one_player_may_hold_four_kans():
    game = turn_of(four_kans_in_one_hand(), 2)
    assert not of_type(game, "ryukyoku")
    assert [indicators_seen(game.observe(seat)) for seat in range(4)] == [5] * 4


def test_there_is_no_fifth_kan():
    game = four_kans_in_one_hand()
    turn_of(play(game, "1 riichi", "1 discard 8s"), 1)
    assert offers(game, 1) == ["discard C"]
    with pytest.raises(IllegalError, match="four kans"):
        game.step({1: Move.KAN + 33})


def test_four_kans_by_two_players_abort_unless_the_discard_wins():
    hands = {0: "1111m9999p", 1: "2222s3333z5p", 2: "234678m46p34566s", 3: "50p"}
    game = rig(hands)
    play(game, "0 closed kan", "0 closed kan", "1 closed kan", "1 closed kan", "1 discard 5p")
    assert {seat: offers(game, seat) for seat in game.legal_actions()} == {2: ["ron 5p", "pass"]}
    assert of_type(play(game, "2 pass"), "ryukyoku")[0]["reason"] == "sukaikan"
    assert decisions_of(game.record(), 1 << 2).choices["action"][-1] == Move.PASS


@pytest.mark.parametrize(
    ("hand", "drawn", "kan"),
    [
        ("111123m456p7899s", "4m", False),  # not the drawn tile, although the waits would survive
        ("111m234456p7899s", "1m", True),
        ("1113m234456p789s", "1m", False),  # the 2m wait would be lost
    ],
)
def test_closed_kan_in_riichi(hand, drawn, kan):
    game = turn_of(play(rig({0: hand}, f"1z 2z 3z 4z {drawn}"), "0 riichi", "0 discard E"), 0)
    assert ("closed kan 1m" in offers(game, 0)) == kan


def test_no_kan_on_the_last_tile():
    game = play(rig({1: "234567m234p777z6z"}, "_ 8s", last_draws="7z"), "1 riichi", "1 discard 8s")
    until(game, lambda: "discard C" in offers(game, 1))
    assert offers(game, 1) == ["discard C"]


def test_a_kan_can_be_added_with_four_pons():
    game = rig({0: "28m3p6s", 1: "2288m33p669s1234z"}, "_ _ _ _ _ _ _ _ _ _ _ _ _ 3p")
    for tile, spare in zip(["2m", "8m", "3p", "6s"], "ESWN", strict=True):
        play(game, f"0 discard {tile}", f"1 pon {tile}", f"1 discard {spare}")
    assert "added kan 3p" in offers(turn_of(game, 1), 1)


def test_robbing_a_kan_keeps_ippatsu():
    game = rig({0: "5p", 1: "234678m46p34599s", 2: "50p1z"}, "1s 1s 1s 2z 5p", indicators="3z", ura="3z")
    play(game, "0 discard 5p", "2 pon", "2 discard E", "1 riichi", "1 discard S", "2 added kan", "1 ron")
    (win,) = of_type(game, "hora")
    assert (win["yakus"], win["fu"], win["hora_points"]) == ([["reach", 1], ["ippatsu", 1], ["chankan", 1]], 40, 5200)
    assert not of_type(game, "dora")


@pytest.mark.parametrize("riichi", [True, False])
def test_passing_on_an_added_kan_is_furiten(riichi):
    hands = {0: "5p", 1: "234678m34p34566s", 2: "50p1z", 3: "22p"}
    game = rig(hands, "1s 1s 1s 2z 5p 2z 2z 3z 3z 3z 3z 2p", kan_draws="4z")
    play(game, "0 discard 5p", "2 pon", "2 discard E", *["1 riichi"] * riichi, "1 discard S", "2 added kan", "1 pass")
    assert "ron 2p" not in offers(play(game, "3 discard 2p"), 1)
    assert ("ron 2p" in offers(play(game, "1 discard W", "3 discard 2p"), 1)) == (not riichi)
    assert "tsumo 2p" in offers(turn_of(game, 1), 1) or not riichi


def test_a_replacement_for_the_last_tile_is_not_haitei():
    game = rig({0: "234567m234p777z6z"}, last_draws="_ 7z", kan_draws="6z")
    (win,) = of_type(play(game, "0 closed kan C", "0 tsumo"), "hora")
    assert "rinshankaiho" in dict(win["yakus"])
    assert "haiteiraoyue" not in dict(win["yakus"])
    assert types(game).count("tsumo") == 70 + 1  # and the next hand's first
