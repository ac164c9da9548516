import json
from urllib.parse import quote

import pytest
from helpers import lively_game, play, play_out, read_games, rig

from sakiyomi.errors import IllegalError, MalformedError, UnsupportedError
from sakiyomi.mahjong import Move, Rules
from sakiyomi.mahjong.records.check import check
from sakiyomi.mahjong.records.decisions import decisions_of
from sakiyomi.mahjong.records.mjai_writer import game_messages, write_mjai
from sakiyomi.mahjong.records.sources import load_game, only_game
from sakiyomi.mahjong.records.tenhou6_writer import write_tenhou6

TENPAI = "234567m34p55678s"
ONE_HAND = Rules("hand")
MAHJONG_SOUL = {"disp": "玉の間南喰", "aka51": 1, "aka52": 1, "aka53": 1}


def document(game):
    return json.loads(write_tenhou6(game.record()))


def events_of(text):
    return list(game_messages(only_game(text.encode(), "log")))


def by_hand(whole):
    return [json.dumps({"name": whole["name"], "rule": whole["rule"], "log": [hand]}) for hand in whole["log"]]


@pytest.mark.parametrize(
    "spell",
    [
        lambda whole: json.dumps(whole, indent=2, ensure_ascii=False).replace("\n", "\r\n"),
        lambda whole: "\ufeff" + json.dumps(dict(reversed(whole.items()))),
        lambda whole: "\n\n".join(by_hand(whole)),
        lambda whole: f"[{','.join(by_hand(whole))}]",
        lambda whole: f"https://tenhou.net/6/#json={quote(json.dumps(whole))}&ts=0",
        lambda whole: "\r\n".join(f"https://tenhou.net/5/#json={hand}" for hand in by_hand(whole)),
    ],
)
def test_every_layout_gives_the_same_game(spell):
    assert events_of(spell(document(lively_game(0)))) == lively_game(0).events()


def test_a_link_holds_its_game_and_seat():
    text = quote(json.dumps(document(lively_game(0))))
    assert load_game(f"https://tenhou.net/6/#json={text}&tw=2").owner == 2
    assert load_game(f"https://tenhou.net/6/?tw=3#json={text}").final_scores == tuple(lively_game(0).scores)


def test_one_hand_is_an_excerpt_and_hands_of_two_games_part():
    first, second = by_hand(document(lively_game(0))), by_hand(document(lively_game(1)))
    excerpt = only_game(first[2].encode(), "log")
    assert (excerpt.final_scores, excerpt.note, len(excerpt.hands)) == (None, None, 1)
    assert write_mjai(only_game(write_mjai(excerpt), "log")) == write_mjai(excerpt)
    assert [len(game.hands) for game in read_games("\n".join(first + second).encode())] == [len(first), len(second)]


def test_a_call_takes_the_later_of_two_equal_discards():
    game = rig({0: "55m", 1: "9s", 2: "55m9s1z", 3: "99s2z"}, "3z 3z 3z 4z 4z", rules=Rules("hand", red_fives=False))
    play(game, "0 discard 5m", "2 pass", "1 discard 9s", "3 pon", "3 discard S", "0 discard 5m", "2 pon", "2 discard E")
    written = document(play_out(game))
    assert written["log"][0][11][0] == "15p1515"  # the first thing that seat 2 takes
    assert events_of(json.dumps(written)) == game.events()


@pytest.mark.parametrize(
    ("hands", "draws", "moves", "result"),
    [
        (
            {0: "5p", 1: TENPAI},
            "1z",
            ["0 discard 5p", "1 ron"],
            ["和了", [-2000, 2000, 0, 0], [1, 0, 1, "30符2飜2000点", "平和(1飜)", "断幺九(1飜)"]],
        ),
        (
            {1: TENPAI},
            "1z 2z 3z 5z 6z 2p",
            ["1 tsumo"],
            [
                "和了",
                [-1300, 2700, -700, -700],
                [1, 1, 1, "20符3飜700-1300点", "門前清自摸和(1飜)", "平和(1飜)", "断幺九(1飜)"],
            ],
        ),
        (
            {0: TENPAI},
            "2p",
            ["0 tsumo"],
            ["和了", [48000, -16000, -16000, -16000], [0, 0, 0, "役満16000点∀", "天和(役満)"]],
        ),
        ({0: "19m19p19s123z"}, "4z", ["0 nine"], ["九種九牌"]),
    ],
)
def test_result_strings(hands, draws, moves, result):
    game = rig(hands, draws, indicators="4z", rules=Rules("hand", red_fives=False))
    if moves == ["1 tsumo"]:
        play(game, "0 discard E", "1 discard S", "2 discard W", "3 discard P", "0 discard F")
    assert document(play(game, *moves))["log"][0][-1] == result


def test_an_altered_game_fails_unless_its_rules_are_others():
    whole = document(lively_game(0))
    won = next(hand for hand in whole["log"] if hand[-1][0] == "和了")
    won[-1][1] = [2 * delta for delta in won[-1][1]]
    with pytest.raises(IllegalError, match="the log has deltas"):
        only_game(json.dumps(whole).encode(), "log")
    record = only_game(json.dumps(whole | {"rule": MAHJONG_SOUL}).encode(), "log")
    assert "the log has deltas" in record.note
    assert won[-1][1] in record.hands["results"]["deltas"][:, 0].tolist()
    assert sorted(decisions_of(record).choices.tolist()) == sorted(
        decisions_of(lively_game(0).record()).choices.tolist()
    )
    for write in (write_mjai, write_tenhou6):
        assert write_mjai(only_game(write(record), "log")) == write_mjai(record)


def test_mahjong_souls_three_winners_can_be_reviewed(run, tmp_path):
    hands = {0: "5p", 1: TENPAI, 2: "234678m46p23466s", 3: "345678m67p23488s"}
    whole = document(play(rig(hands, "1z", rules=ONE_HAND), "0 discard 5p", "1 ron, 2 ron, 3 ron"))
    wins = [([-1000, *(1000 * (seat == other) for other in (1, 2, 3))], [seat, 0, seat]) for seat in (1, 2, 3)]
    whole["log"][0][-1] = ["和了", *(part for win in wins for part in win)]
    (tmp_path / "game.json").write_text(json.dumps(whole | {"rule": MAHJONG_SOUL, "sc": []}))
    record = load_game(tmp_path / "game.json")
    assert record.hands["results"]["scores"][0, 0].tolist() == [22000, 26000, 26000, 26000]
    assert decisions_of(record, 0b1110).choices["action"].tolist() == [Move.WIN] * 3
    reviewed = run("review", tmp_path / "game.json", "--seat", 2, "-o", tmp_path / "game.html")
    assert (reviewed.returncode, reviewed.stderr[:6]) == (0, "Note: ")


def changed(place, value):
    whole = document(lively_game(0))
    whole["log"][1][place] = value
    return whole


@pytest.mark.parametrize(
    ("whole", "error", "words"),
    [
        (lambda: changed(4, [11]), MalformedError, "hand 2: .*length >= 13"),
        (lambda: changed(2, [99]), MalformedError, "hand 2: 99 is no tile"),
        (lambda: changed(6, []), MalformedError, "hand 2: seat 0 takes"),
        (lambda: changed(slice(5, 7), [["c111214"], [11]]), MalformedError, "hand 2: 1m 2m 4m is no chi"),
        (lambda: changed(slice(5, 7), [["p474747"], [11]]), MalformedError, "hand 2: .* fit no order"),
        (lambda: changed(slice(13, 16), [[], [], []]), UnsupportedError, "three-player"),
        (lambda: document(lively_game(0)) | {"rule": {"disp": "三鳳南喰赤"}}, UnsupportedError, "three-player"),
    ],
)
def test_a_bad_game_is_named(whole, error, words):
    with pytest.raises(error, match=words):
        check(next(read_games(json.dumps(whole()).encode())))


def test_convert_writes_it_by_name_or_option(run, logs, tmp_path):
    assert run("convert", logs / "00.mjlog", tmp_path / "a.tenhou.json").returncode == 0
    assert run("convert", logs, tmp_path / "all", "--format", "tenhou6").returncode == 0
    assert (tmp_path / "all" / "00.json").read_bytes() == (tmp_path / "a.tenhou.json").read_bytes()
    assert events_of((tmp_path / "all" / "03.json").read_text()) == lively_game(3).events()
