from collections import Counter
from itertools import combinations, combinations_with_replacement

import numpy as np
import pytest
from helpers import lively_game, rig

from sakiyomi.mahjong.features.lookahead import MAX_DEPTH, Search, look_ahead
from sakiyomi.mahjong.features.planes import POINT_LEVELS, lookahead_planes
from sakiyomi.mahjong.features.prospects import Outlook, set_outlook
from sakiyomi.mahjong.records.decisions import decisions_of
from sakiyomi.mahjong.rules.scoring import ron_points
from sakiyomi.mahjong.rules.shanten import Concealed, add_tile, shanten, tile_list
from sakiyomi.mahjong.rules.tiles import KIND_OF, parse_tiles
from sakiyomi.mahjong.rules.yaku import Yaku

UNLIMITED = 10**9


def search(table, hand, detours, work):
    outlook, found = Outlook.zeros()[0], Search.zeros()[0]
    set_outlook(outlook, table, hand)
    look_ahead(outlook, detours, work, found)
    return outlook, found


def concealed(tiles):
    held = Concealed.zeros()[0]
    for tile in tiles:
        add_tile(held, tile)
    return held


def brute_force(table, hand, unseen, depth):
    """The most points by kind discarded, with riichi and without, over every way to swap so many tiles."""
    tiles, seat, best = tile_list(hand["tiles"]), int(hand["seat"]), np.zeros((2, 34), int)
    melds, is_open = int(table["players"][seat]["meld_count"]), table["players"][seat]["is_open"]
    for gone in set(combinations(sorted(tiles), depth)):
        kept, dropped = list((Counter(tiles) - Counter(gone)).elements()), {KIND_OF[tile] for tile in gone}
        if shanten(concealed(kept), melds) >= depth:
            continue
        for drawn in combinations_with_replacement(set(range(34)) - dropped, depth):
            target = concealed([*kept, *drawn]) if all(drawn.count(kind) <= unseen[kind] for kind in drawn) else None
            if target is not None and shanten(target, melds) < 0:
                for row, given in enumerate([0 if is_open else 1 << Yaku.RIICHI, 0]):
                    points = max(ron_points(table, seat, target, kind, given) for kind in drawn)
                    best[row, [*dropped]] = np.maximum(best[row, [*dropped]], points)
    return best


def positions():
    found = decisions_of(lively_game(1).record())
    for row in range(0, len(found), 5):
        table, hand = found.tables[row], found.hands[row]
        if hand["tiles"]["size"] % 3 == 2 and shanten(hand["tiles"], table["players"][hand["seat"]]["meld_count"]) <= 1:
            yield table, hand
    for tiles, draw in [("1133m5577p2299s1z", "2z"), ("19m19p19s123456z5m", "4p"), ("1112345678999m", "1z")]:
        tables, hands = rig({0: tiles}, draw).state(0)
        yield tables[0], hands[0]


def test_the_search_finds_what_brute_force_does():
    compared = 0
    for table, hand in positions():
        outlook, found = search(table, hand, 1, UNLIMITED)
        for depth in (1, 2):
            expected = brute_force(table, hand, outlook["unseen"], depth)
            assert [found[name][depth - 1].tolist() for name in ("points", "quiet_points")] == expected.tolist()
            compared += expected.any()
    assert compared > 20


@pytest.mark.parametrize("work", [50, 1000])
def test_a_search_that_runs_out_of_work_claims_nothing_false(work):
    cut_short = 0
    for table, hand in positions():
        part, whole = (search(table, hand, 2, budget)[1]["points"] for budget in (work, UNLIMITED))
        assert (part <= whole).all()
        cut_short += (part < whole).any()
    assert cut_short


def test_the_planes_say_which_discard_reaches_which_points():
    game = rig({0: "234m234p23s66789s"}, "1z", indicators="7z")
    planes = lookahead_planes(*game.state(0))[0].reshape(34, 2, MAX_DEPTH, len(POINT_LEVELS))
    east, six = parse_tiles("1z6s")
    assert planes[east, :, 0].sum(1).tolist() == [5, 4]  # the dealer's pinfu sanshoku: 11,600 with riichi, else 5,800
    assert not planes[six, :, 0].any()
    assert planes[six, 0, 1, 0]
    assert planes.reshape(34, -1).shape[1] >= 100
