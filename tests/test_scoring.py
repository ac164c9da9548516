from collections import Counter
from functools import cache
from itertools import combinations, combinations_with_replacement, product

import pytest
from helpers import of_type, play, rig
from hypothesis import given, settings
from hypothesis import strategies as st

from sakiyomi.errors import MalformedError
from sakiyomi.mahjong.review.hand import Setting, analyse_hand
from sakiyomi.mahjong.rules.tiles import SHORT_NAMES, dora_after, format_tiles, parse_tiles


@pytest.mark.parametrize(
    ("tiles", "setting", "yaku", "fu", "points"),
    [
        ("234678m345p678s33z", {"riichi": True}, "riichi 1", 40, 1300),  # a pair wait is never pinfu
        ("345m456p22678s", {"melds": ["678m"]}, "tanyao 1", 30, 1000),
        ("234567m345p22678s", {}, "pinfu 1, tanyao 1", 30, 2000),
        ("234567m345p22678s", {"seat_wind": 0, "indicators": "1s"}, "pinfu 1, tanyao 1, dora 2", 30, 11600),
        ("112233m406p99s789s", {}, "pinfu 1, iipeikou 1, red five 1", 30, 3900),
        ("112233m77889p55z9p", {}, "ryanpeikou 3, chanta 2", 40, 8000),
        ("1133m5577p22s3344z", {}, "chiitoitsu 2", 25, 1600),
        ("123456789m11p234s", {}, "pinfu 1, ittsu 2", 30, 3900),
        ("123m123p99p123s", {"melds": ["789s"]}, "sanshoku 1, junchan 2", 30, 3900),
        ("222m222p55s222s", {"melds": ["777z"]}, "chun 1, sanshoku doukou 2, toitoi 2", 40, 8000),
        ("111222333m456p99s", {"riichi": True}, "riichi 1, sanankou 2", 50, 6400),
        (
            "11m999p55566z6z",
            {"melds": ["111z"], "seat_wind": 0},
            "seat east 1, round east 1, haku 1, hatsu 1, toitoi 2, honroutou 2",
            50,
            24000,
        ),
        ("123m55566677z", {"melds": ["789m"]}, "haku 1, hatsu 1, chanta 1, shousangen 2, honitsu 2", 40, 12000),
        ("11234p", {"closed_kans": ["1111m", "9999m"], "melds": ["2222s"]}, "sankantsu 2", 100, 6400),
        ("11223344556677p", {"riichi": True}, "riichi 1, pinfu 1, ryanpeikou 3, chinitsu 6", 30, 24000),
        (
            "22334455667788p",
            {"riichi": True, "indicators": "1p"},
            "riichi 1, pinfu 1, tanyao 1, ryanpeikou 3, chinitsu 6, dora 2",
            30,
            32000,
        ),
        ("11223344556677z", {"riichi": True, "indicators": "1z"}, "tsuuiisou 13", 25, 32000),
        ("11123456789995m", {}, "junsei chuuren 13", 50, 32000),
        ("11123456788999m", {}, "chuuren 13", 50, 32000),
        ("19m19p19s12345677z", {}, "kokushi 13 13", 0, 32000),
        ("223344666888s66z", {}, "ryuuiisou 13", 50, 32000),
        ("111999m111p99p", {"melds": ["111s"]}, "chinroutou 13", 50, 32000),
        ("111222333444z55z", {}, "suuankou tanki 13, tsuuiisou 13, daisuushii 13", 70, 96000),
        ("111222333z44z123m", {}, "shousuushii 13", 60, 32000),
        ("55z", {"melds": ["1111m", "2222p", "3333s", "4444s"]}, "suukantsu 13", 70, 32000),
    ],
)
def test_ron(tiles, setting, yaku, fu, points):
    score = analyse_hand(tiles, Setting(**setting)).ron
    assert {f"{name} {han}" for name, han in score.yaku.items()} == set(yaku.split(", "))
    assert (score.fu, score.points) == (fu, points)


def test_a_self_draw_differs_from_a_ron():
    no_yaku = analyse_hand("234678m345p34099s")
    assert no_yaku.ron is None
    assert (no_yaku.tsumo.yaku, no_yaku.tsumo.payments) == ({"menzen tsumo": 1, "red five": 1}, [1000, 500, 500])
    triplets = analyse_hand("111m444p777s22999s")
    assert (triplets.tsumo.yaku, triplets.ron.yaku) == ({"suuankou": 13}, {"toitoi": 2, "sanankou": 2})


def test_the_dealers_opening_thirteen_orphans_are_two_yakuman():
    game = play(rig({0: "119m19p19s123456z"}, "7z"), "0 tsumo")
    assert of_type(game, "hora")[0]["deltas"] == [96000, -32000, -32000, -32000]


@pytest.mark.parametrize(
    ("draws", "last_draws", "moves", "yaku"),
    [
        ("1z 2p", "", ["1 tsumo"], "chiho"),
        ("1z 1z 2p", "", ["1 riichi", "1 discard E", "1 ron"], "double_reach"),
        ("", "2p", ["1 tsumo 2p"], "haiteiraoyue"),
    ],
)
def test_yaku_of_the_moment(draws, last_draws, moves, yaku):
    game = play(rig({1: "234567m13p55678s", 2: "222p" * bool(last_draws)}, draws, last_draws=last_draws), *moves)
    assert yaku in dict(of_type(game, "hora")[0]["yakus"])


def test_houtei():
    game = play(rig({0: "234567m13p55678s", 2: "222p"}, last_draws="2p"), "0 ron")
    assert "hoteiraoyui" in dict(of_type(game, "hora")[0]["yakus"])


@pytest.mark.parametrize(("indicator", "dora"), [("7z", "5z"), ("4z", "1z"), ("9p", "1p"), ("0s", "6s")])
def test_dora_order(indicator, dora):
    assert SHORT_NAMES[dora_after(*parse_tiles(indicator))] == dora


@pytest.mark.parametrize(
    ("tiles", "shanten"),
    [
        ("888m9999p234567s", 1),
        ("888m9p234567s", 0),
        ("2255m3388p444466s", 1),
        ("19m19p19s1234z", 6),
        ("19m19p19s1234567z", 0),
    ],
)
def test_shanten(tiles, shanten):
    assert analyse_hand(tiles).shanten == shanten


@cache
def is_complete(tiles, has_pair=False):
    if not tiles:
        return has_pair
    low, counts = tiles[0], Counter(tiles)
    groups = [(low,) * 3, *[(low, low + 1, low + 2)] * (low < 27 and low % 9 < 7), *[(low, low)] * (not has_pair)]
    return any(
        is_complete(tuple(sorted((counts - Counter(group)).elements())), has_pair or len(group) == 2)
        for group in groups
        if Counter(group) <= counts
    )


def brute_force_shanten(tiles):
    """For up to seven tiles: the fewest draws after which some of the tiles are a complete hand."""
    kinds = [*range(9), 27, 28, 29]
    for draws in range(1, 5):
        for kept, drawn in product(
            set(combinations(tiles, len(tiles) + 1 - draws)), combinations_with_replacement(kinds, draws)
        ):
            hand = tuple(sorted(kept + drawn))
            if max(Counter(hand).values()) <= 4 and is_complete(hand):
                return draws - 1
    return 4


@settings(max_examples=60)
@given(st.permutations([*range(9), 27, 28] * 4), st.sampled_from([1, 4, 7]))
def test_shanten_and_ukeire_match_brute_force(wall, size):
    tiles = tuple(sorted(wall[:size]))
    (line,) = analyse_hand(format_tiles(tiles)).lines
    assert line.shanten == brute_force_shanten(tiles)
    if line.shanten == 0:
        waits = [kind for kind in range(34) if tiles.count(kind) < 4 and is_complete(tuple(sorted((*tiles, kind))))]
        assert parse_tiles(line.accepts) == waits


def test_discards_are_ranked_by_shanten_and_ukeire():
    best = analyse_hand("234678m34p34099s1z").lines[0]
    assert (best.discard, best.shanten, best.ukeire, best.accepts) == ("1z", 0, 8, "25p")


@pytest.mark.parametrize(
    ("tiles", "setting", "reason"),
    [
        ("123", {}, "cannot read"),
        ("8z", {}, "no tile 8z"),
        ("123m", {}, "13 or 14 tiles"),
        ("11111m", {}, "5 of 1m"),
        ("00m", {}, "2 of 0m"),
        ("11m", {}, "depends on its 4 meld"),
        ("1m", {"melds": ["124p"]}, "not a chi"),
        ("1m", {"melds": ["123p"], "riichi": True}, "cannot be in riichi"),
    ],
)
def test_impossible_hands_are_named(tiles, setting, reason):
    with pytest.raises(MalformedError, match=reason):
        analyse_hand(tiles, Setting(**setting))
