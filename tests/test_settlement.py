"""Payments, draws and the end of a game."""

import pytest
from helpers import of_type, offers, play, play_out, rig, turn_of

from sakiyomi.mahjong import Game, Position, Rules

TENPAI = "234567m34p55678s"
OTHER_TENPAI = "111999m111999p7z"


def next_hand(game):
    """The second hand's name and honba, or None if the game is over."""
    if game.over:
        return None
    start = of_type(game, "start_kyoku")[1]
    return f"{start['bakaze']}{start['kyoku']}", start["honba"]


def three_dragon_pons(rest, draws, **start):
    """Seat 1 pons the dragons, the last from seat 2."""
    game = rig({0: "56z", 1: f"556677z123p{rest}", 2: "7z", 3: "9s"}, draws, **start)
    play(game, "0 discard P", "1 pon", "1 discard 1p", "0 discard F", "1 pon", "1 discard 2p")
    return play(game, "2 discard C", "1 pon", "1 discard 3p")


def test_the_liable_seat_shares_a_ron_and_bears_the_honba():
    game = play(three_dragon_pons("11m78s", "1z 1z 1z 2z 2z 2z", honba=1), "3 discard 9s", "1 ron")
    (win,) = of_type(game, "hora")
    assert (win["deltas"], win["pao"]) == ([0, 32300, -16300, -16000], 2)


def test_the_liable_seat_pays_every_yakuman_of_a_self_draw():
    game = play(three_dragon_pons("1122z", "1s 1s 1s 1s 2s 2s 2s 2s 1z"), "1 tsumo")
    assert of_type(game, "hora")[0]["deltas"] == [0, 64000, -64000, 0]


def test_the_first_of_two_winners_takes_the_honba_and_sticks():
    hands = {1: "8s", 2: "234567m345p2267s", 3: "12399m789p79s555z"}
    game = play(rig(hands, "1z 1z", indicators="2z", honba=2, sticks=1), "1 discard 8s", "2 ron, 3 ron")
    assert [win["deltas"] for win in of_type(game, "hora")] == [[0, -2600, 3600, 0], [0, -5200, 0, 5200]]


def test_the_dealer_repeats_as_the_second_winner():
    hands = {1: "8s", 2: "123567m345p2267s", 3: "234678m345p3367s"}
    game = rig(hands, "1z 1z 1z", indicators="2z", round=7, scores=(40000, 24000, 24000, 12000))
    play(game, "1 discard 8s", "2 ron, 3 ron")
    assert of_type(game, "hora")[1]["deltas"][3] == 2900
    assert next_hand(game) == ("S4", 1)


def test_two_riichi_winners_share_the_ura_indicators():
    game = rig({1: "234567m345p2267s", 2: "234678m678p3367s"}, "1z 1z 1z 8s", ura="1m")
    play(game, "1 riichi", "1 discard E", "2 riichi", "2 discard E", "1 ron, 2 ron")
    assert [(win["uradora_markers"], dict(win["yakus"])["uradora"]) for win in of_type(game, "hora")] == [
        (["1m"], 1)
    ] * 2


def triple_ron():
    hands = {0: "5p", 1: "234567m34p55678s", 2: "234678m46p23466s", 3: "345678m67p23488s"}
    return play(rig(hands, "1z", sticks=1), "0 discard 5p", "1 ron, 2 ron, 3 ron")


def four_riichi():
    game = rig({0: TENPAI, 1: OTHER_TENPAI, 2: "222888m222888p6z", 3: "111333999s777p5z"}, "1z 2z 3z 4z")
    return play(game, *(move for seat in range(4) for move in (f"{seat} riichi", f"{seat} discard {'ESWN'[seat]}")))


@pytest.mark.parametrize(
    ("make", "reason", "sticks"),
    [
        (triple_ron, "sanchaho", 1),
        (four_riichi, "suchareach", 4),
        (lambda: rig({}, "3z 3z 3z 3z"), "sufonrenta", 0),
        (lambda: play(rig({0: "19m19p19s123z"}), "0 nine terminals"), "kyushukyuhai", 0),
    ],
)
def test_abortive_draws(make, reason, sticks):
    game = play_out(make())
    (draw,) = of_type(game, "ryukyoku")
    assert (draw["reason"], draw["deltas"]) == (reason, [0, 0, 0, 0])
    assert (next_hand(game), of_type(game, "start_kyoku")[1]["kyotaku"]) == (("E1", 1), sticks)


def test_a_call_ends_the_right_to_nine_terminals():
    game = play(rig({0: "7z", 1: "77z4z", 2: "19m19p19s123z"}), "0 discard C", "1 pon", "1 discard N")
    assert "nine terminals" not in offers(turn_of(game, 2), 2)


def nagashi_draws(seat, last="1z 1z 1z"):
    """Terminals and honours for each of a seat's draws."""
    orphans = ["1s", "9s", "2z"] * 4 + ["3z"] * 3 + last.split()
    return "_ " * seat + " _ _ _ ".join(orphans)


@pytest.mark.parametrize(
    ("hands", "seat", "deltas", "following"),
    [
        ({0: TENPAI}, 1, [-4000, 8000, -2000, -2000], ("S1", 1)),
        ({1: TENPAI}, 0, [12000, -4000, -4000, -4000], ("S2", 1)),
    ],
)
def test_nagashi_mangan(hands, seat, deltas, following):
    game = play_out(rig(hands, nagashi_draws(seat), round=4, sticks=1))
    (draw,) = of_type(game, "ryukyoku")
    assert (draw["reason"], draw["deltas"], next_hand(game)) == ("nagashimangan", deltas, following)
    assert of_type(game, "start_kyoku")[1]["kyotaku"] == 1


def test_a_called_discard_spoils_nagashi():
    game = rig({0: TENPAI, 2: "44z7z"}, nagashi_draws(1, "1z 4z"), last_draws="_ 1z")
    play(game, "2 pon N", "2 discard C")  # on the last go-round, so that the river stays all terminals and honours
    (draw,) = of_type(play_out(game), "ryukyoku")
    assert (draw["reason"], draw["deltas"]) == ("fanpai", [3000, -1000, -1000, -1000])


def test_waiting_on_a_fifth_copy_is_tenpai_only_beside_a_meld():
    assert of_type(play_out(rig({1: "888m9999p234567s"})), "ryukyoku")[0]["tenpais"] == [False] * 4
    game = play(rig({0: "9p", 1: "888m999p234567s1z"}), "0 discard 9p", "1 pon", "1 discard E")
    assert of_type(play_out(game), "ryukyoku")[0]["tenpais"] == [False, True, False, False]


@pytest.mark.parametrize(
    ("round_", "tenpai", "scores", "following"),
    [
        (7, [3], (25000, 25000, 22000, 28000), None),  # the dealer leads with 31000
        (7, [3], (25000, 25000, 24000, 26000), ("S4", 1)),  # leads with 29000
        (7, [3], (34000, 19000, 19000, 28000), ("S4", 1)),  # second with 31000
        (7, [3], (32000, 20000, 20000, 28000), ("S4", 1)),  # tied for the lead, so second
        (11, [3], (25000, 25000, 25000, 25000), ("W4", 1)),
        (11, [], (25000, 25000, 25000, 25000), None),
        (7, [], (29900, 25000, 25000, 20100), ("W1", 1)),
        (7, [], (30000, 25000, 25000, 20000), None),
        (8, [0, 1], (21000, 29000, 25000, 25000), ("W1", 1)),  # a repeat outranks another seat's 30000
        (8, [1], (21000, 29000, 25000, 25000), None),
        (0, [1], (1000, 33000, 33000, 33000), ("E2", 1)),  # zero is not bust
        (0, [1], (900, 33100, 33000, 33000), None),
    ],
)
def test_what_follows_an_exhaustive_draw(round_, tenpai, scores, following):
    game = play_out(rig(dict(zip(tenpai, [TENPAI, OTHER_TENPAI], strict=False)), round=round_, scores=scores))
    assert next_hand(game) == following


@pytest.mark.parametrize(("before", "following"), [(28100, None), (26100, ("S4", 1))])
def test_a_leading_last_dealer_who_wins_ends_the_game_from_30000(before, following):
    game = rig({3: TENPAI}, "1z 2p", indicators="1z", round=7, scores=(24000, 24000, 52000 - before, before))
    assert next_hand(play(game, "3 ron")) == following


def test_an_abortive_draw_does_not_end_the_game():
    game = rig({0: "19m19p19s123z"}, round=7, scores=(20000, 20000, 20000, 40000))
    assert next_hand(play(game, "0 nine terminals")) == ("S4", 1)


@pytest.mark.parametrize(
    ("length", "round_", "following"), [("hand", 0, None), ("east", 3, ("S1", 1)), ("east", 7, None)]
)
def test_shorter_games(length, round_, following):
    assert next_hand(play_out(rig({}, rules=Rules(length), round=round_))) == following


def test_ties_go_to_the_earlier_starting_seat():
    assert play_out(rig({}, round=11, scores=(21000, 29000, 21000, 29000))).ranks == [3, 1, 4, 2]


def test_the_leader_takes_the_sticks_left_at_the_end():
    game = play_out(rig({}, round=7, sticks=2, scores=(35000, 28000, 20000, 15000)))
    assert game.scores == game.events()[-1]["scores"] == [37000, 28000, 20000, 15000]


def test_a_draw_after_a_win_pays_nothing_of_its_own():
    game = play(rig({1: TENPAI}, "2p"), "1 ron")
    while not of_type(game, "ryukyoku"):
        game.step(
            {
                seat: actions[-1] if str(actions[-1]) == "pass" else actions[0]
                for seat, actions in game.legal_actions().items()
            }
        )
    assert of_type(game, "ryukyoku")[0]["deltas"] == [0, 0, 0, 0]


def test_a_wall_depends_on_seed_round_and_honba_alone():
    def deal(seed, **start):
        return Game(seed, start=Position(**start)).events()[1]["tehais"]

    assert deal(1) == deal(1, sticks=2, scores=(1000, 2000, 3000, 92000))
    assert len({str(tiles) for tiles in (deal(1), deal(2), deal(1, honba=1), deal(1, round=1))}) == 4
    repeated = play_out(rig({}, "3z 3z 3z 3z"))
    assert of_type(repeated, "start_kyoku")[1]["tehais"] == deal(0, honba=1)
