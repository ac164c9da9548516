import json
from collections import Counter
from dataclasses import replace
from html import unescape

import pytest
from helpers import lively_game, page_data, play, play_out, rig, turn_of

from sakiyomi.mahjong import Rules, Seat
from sakiyomi.mahjong.agents.model import Model
from sakiyomi.mahjong.records.scenes import hand_scenes, present_scene, viewer_data
from sakiyomi.mahjong.review.advice import Danger, Opponent, advise
from sakiyomi.mahjong.review.game import review_game
from sakiyomi.mahjong.review.reasons import categorise, explain

LINK = "https://tenhou.net/3/?log=2000010100gm-00a9-0000-0000000"
PLAIN = Rules("hand", red_fives=False)


def options(game, seat):
    (advice,) = advise(*game.state(seat), Model())
    return {str(option.action).removesuffix(" (tsumogiri)"): option for option in advice.options}


def test_each_option_has_its_shanten_ukeire_and_value():
    found = options(rig({0: "123567m345p2267s"}, "4z", indicators="8s", rules=PLAIN), 0)
    quiet, riichi, back = found["discard N"], found["riichi"], found["discard 6s"]
    assert (quiet.shanten, quiet.accepts, quiet.value) == (0, {"5s": 4, "8s": 3}, 1500)  # the dealer's pinfu
    assert (riichi.discard, riichi.accepts, riichi.value) == ("4z", quiet.accepts, 2900)
    assert (back.shanten, len(back.dangers)) == (1, 3)
    assert sum(option.probability for option in found.values()) == pytest.approx(1, abs=1e-4)


def test_calls_passes_and_wins_have_theirs():
    game = play(rig({0: "7z", 1: "123567m34p229s77z"}, "1z", indicators="1z", rules=PLAIN), "0 discard C")
    pon, passing = options(game, 1)["pon C with C C"], options(game, 1)["pass"]
    assert (pon.discard, pon.shanten, pon.accepts, pon.value) == ("9s", 0, {"2p": 4, "5p": 4}, 1000)
    assert (passing.shanten, passing.dangers) == (1, [])
    game = play(rig({0: "8s", 1: "123567m345p2267s"}, "1z", indicators="1z", rules=PLAIN), "0 discard 8s")
    assert (options(game, 1)["ron 8s"].value, options(game, 1)["ron 8s"].probability) == (1000, 1)


def facing_riichi(waiting_hand):
    hands = {0: "147m258p369s1234z", 1: waiting_hand, 2: "258m369p1478s566z", 3: "369m147p258s5677z"}
    game = rig(hands, "9m 4m 9p 9s 1m", indicators="7z", rules=PLAIN)
    return turn_of(play(game, "1 riichi", "1 discard 4m"), 0)


def test_risks_have_grounds_and_no_hidden_tile_changes_a_word():
    one, other = (options(facing_riichi(hand), 0) for hand in ("123567m345p2267s", "567m123789p1134s"))
    assert one == other
    genbutsu, suji, middle = (one[f"discard {tile}"].dangers[0] for tile in ("4m", "1m", "5p"))
    assert [danger.ground for danger in (genbutsu, suji, middle)] == ["genbutsu", "suji", "no_suji"]
    assert 0 == genbutsu.risk < suji.risk < middle.risk


def dangers(ground, risk):
    return [Danger(ground, risk, 5000), *[Danger("genbutsu", risk and 0.0, 0)] * 2]


@pytest.mark.parametrize(
    ("played", "preferred", "words", "category"),
    [
        ({}, {}, "but these numbers do not explain why.", "efficiency"),
        ({"accepts": {"1m": 8}}, {}, "do not explain why: [1m] accepts more tiles (8 vs 4).", "efficiency"),
        ({"shanten": 2}, {}, ": it is faster (1-shanten vs 2-shanten).", "efficiency"),
        ({}, {"value": 7700}, ": it is worth more (about 7,700 vs 2,000).", "efficiency"),
        ({"value_is_exact": False}, {"value": 7700}, "do not explain why.", "efficiency"),
        ({"value": 0}, {}, ": it has a yaku in reach.", "efficiency"),
        (
            {"dangers": dangers("no_suji", 0.12)},
            {"dangers": dangers("suji", 0.02), "shanten": 2},
            "(deal-in risk 2.0% vs 12.0%; suji against the right), though [1m] is faster (1-shanten vs 2-shanten).",
            "defence",
        ),
        (
            {"dangers": dangers("suji", None)},
            {"dangers": dangers("genbutsu", None)},
            ": it is genbutsu against the riichi of the right.",
            "defence",
        ),
    ],
)
def test_the_sentence_follows_from_the_numbers(played, preferred, words, category):
    found = options(rig({0: "147m258p369s1234z"}, "5z"), 0)
    equal = {"shanten": 1, "accepts": {"1m": 4}, "value": 2000, "value_is_exact": True, "dora": 0}
    equal["dangers"] = dangers("no_suji", 0.001)
    pair = replace(found["discard 1m"], **equal | played), replace(found["discard 9s"], **equal | preferred)
    opponents = [Opponent(True, 1), Opponent(False, 0), Opponent(False, 0)]
    sentence = explain(*pair, opponents)
    assert sentence.en.startswith("The model prefers [9s] to [1m]")
    assert sentence.en.endswith(words)
    assert "[9s]切り" in sentence.ja
    assert categorise(*pair, opponents) == category


def test_the_rating_is_the_mean_share_of_the_preferred_probability():
    review = review_game(lively_game(0).record(), 0, Model())
    discards = [one for one in review.disagreements if one.played.is_discard and one.advice.preferred.is_discard]
    for one in discards:
        assert one.credit == pytest.approx(one.played.probability / one.advice.preferred.probability)
    assert 100 * review.agreement < review.rating < 100
    assert sum(review.summary()["categories"].values()) == len(review.disagreements) > len(discards) > 0


@pytest.mark.parametrize("seed", range(4))
def test_scenes_hold_every_tile_once_and_each_decision_has_its_own(seed):
    record = lively_game(seed).record()
    data = review_game(record, seed, Model()).page_data()
    for decision in data["decisions"]:
        scene = data["scenes"][decision["scene"]]
        assert "results" not in scene
        own = scene["seats"][seed]
        discards = {one["move"]["tile"] for one in decision["options"] if one["move"]["kind"] == "discard"}
        assert discards <= {*own["tiles"], own["drawn"]}
    for scene in data["scenes"]:
        if "results" not in scene:
            tiles = Counter(scene["indicators"])
            for seat in scene["seats"]:
                tiles.update([*seat["tiles"], *filter(None, [seat["drawn"]])])
                tiles.update(one["tile"] for one in seat["river"] if not one.get("called"))
                for meld in seat["melds"]:
                    tiles.update([*meld["tiles"], *filter(None, [meld.get("added")])])
            assert tiles.total() == 52 + 70 - scene["left"] + len(scene["indicators"])
            assert sum(seat["score"] for seat in scene["seats"]) + 1000 * scene["sticks"] == 100_000
    assert len(viewer_data(record)["starts"]) == len(record.hands)


def test_a_game_and_a_seat_draw_themselves():
    game, seat = facing_riichi("123567m345p2267s"), Seat(0)
    assert seat._repr_html_() is None
    for event in game.events(0):
        seat.update(event)
    whole, part = (page_data(unescape(one._repr_html_()).encode())["scene"] for one in (game, seat))
    assert whole["seats"][1]["tiles"][:3] == ["1m", "2m", "3m"]
    assert part["seats"][1]["river"] == [{"tile": "4m", "tsumogiri": True, "riichi": True}]
    assert part == present_scene(*(array[0] for array in game.state(0)[:1]), game.state(0)[1])
    assert part == [*hand_scenes(game.hand_logs()[-1], [0])][-1]


def test_a_report_replaces_only_a_report(run, logs, tmp_path):
    for _ in range(2):
        assert run("review", logs / "00.mjlog", "-o", tmp_path / "game.html").returncode == 0
    assert page_data((tmp_path / "game.html").read_bytes())["summary"]["name"] == "Ann"
    (tmp_path / "mine.html").write_text("mine")
    assert run("review", logs / "00.mjlog", "-o", tmp_path / "mine.html").returncode == 2
    assert run("convert", logs / "00.mjlog", tmp_path / "mine.html").returncode == 2
    assert (tmp_path / "mine.html").read_text() == "mine"


def test_a_folder_gives_a_trend(run, logs):
    trend = json.loads(run("review", logs, "--player", "Bo", "--json", "--workers", 1).stdout)
    single = json.loads(run("review", logs / "03.mjson", "--player", "Bo", "--json").stdout)
    assert [game["rank"] for game in trend["trend"]] == [lively_game(seed).ranks[1] for seed in range(12)]
    assert trend["trend"][3]["rating"] == single["rating"]
    assert trend["rating_interval"][0] < trend["rating"] < trend["rating_interval"][1]
    assert trend["decisions"][0]["gap"] >= single["decisions"][single["disagreements"][0]]["gap"]
    assert "is named Nobody" in run("review", logs, "--player", "Nobody").stderr
    assert run("review", logs).returncode == 2


def test_a_link_fetches_that_game_and_picks_the_seat(run, tenhou, tmp_path):
    assert json.loads(run("review", f"{LINK}0&tw=2", "--json").stdout)["name"] == "東風"
    assert run("convert", f"{LINK}0", tmp_path / "game.mjson").returncode == 0
    assert json.loads(run("check", tmp_path, "--json").stdout)["games"] == 1
    assert tenhou == ["/0/log/?2000010100gm-00a9-0000-00000000"] * 2


@pytest.mark.parametrize(
    ("link", "reason", "requests"),
    [
        (f"{LINK}1", "HTTP 404", 1),
        (f"{LINK}2", "HTTP 302", 1),
        (f"{LINK}0".replace("tenhou.net", "tenhou.net.example"), "not a Tenhou replay link", 0),
        (f"{LINK}0".replace("tenhou.net", "tenhou.net@example"), "not a Tenhou replay link", 0),
        (f"{LINK}0/../0", "not a Tenhou replay link", 0),
    ],
)
def test_a_bad_link_is_named_and_leads_nowhere_else(run, tenhou, link, reason, requests):
    done = run("review", link)
    assert (done.returncode, len(tenhou)) == (1, requests)
    assert reason in done.stderr


def test_a_played_call_is_judged_with_the_discard_that_followed():
    game = rig({0: "7z", 1: "123567m34p229s77z"}, "1z", indicators="1z", rules=PLAIN)
    call = review_game(play_out(play(game, "0 discard C", "1 pon", "1 discard 1m")).record(), 1, Model()).decisions[0]
    assert (call.played.discard, call.played.shanten) == ("1m", 1)


def test_a_declined_win_is_a_mistake_with_its_points():
    game = play(rig({0: "8s", 1: "123567m345p2267s"}, "1z", indicators="1z", rules=PLAIN), "0 discard 8s", "1 pass")
    first = review_game(play_out(game).record(), 1, Model()).decisions[0]
    assert first.reason.en == "The model prefers ron to passing: it wins 1,000 points now."
