"""Properties that hold in every game."""

import copy
import pickle
import random
from collections import Counter

import numpy as np
import pytest
from helpers import lively_actions, lively_game, play, rig
from hypothesis import given, settings
from hypothesis import strategies as st

from sakiyomi.mahjong import Game, Move, Rules, Seat
from sakiyomi.mahjong.features.observe import ENCODERS, observe
from sakiyomi.mahjong.records.check import check
from sakiyomi.mahjong.records.decisions import decisions_of
from sakiyomi.mahjong.rules.actions import ACTIONS
from sakiyomi.mahjong.rules.events import Kind
from sakiyomi.mahjong.rules.legality import Why, objection
from sakiyomi.mahjong.rules.shanten import tile_list
from sakiyomi.mahjong.rules.tiles import MJAI_NAMES, SHORT_NAMES, TILES, copies_of
from sakiyomi.mahjong.rules.wall import INDICATORS_AT, LIVE_AT, REPLACEMENTS_AT

seeds = st.integers(0, 2**63 - 1)
rule_sets = st.builds(Rules, st.sampled_from(["hand", "east"]), st.booleans(), st.booleans())
FULL_SET = [tile for tile in range(TILES) for _ in range(copies_of(tile, True))]


def features(state):
    return [array.tobytes() for name in ENCODERS for array in observe(name, *state).values()]


def face_down(game):
    """The places in the wall that nobody has drawn or turned."""
    table = game.state(0)[0][0]
    kans, drawn = int(table["kan_count"]), 70 - int(table["tiles_left"])
    replaced = kans - (table["last"]["kind"] == Kind.ADDED_KAN)  # an added kan waits for its draw
    return [
        *range(LIVE_AT + drawn - replaced, REPLACEMENTS_AT),
        *range(REPLACEMENTS_AT + replaced, INDICATORS_AT),
        *range(INDICATORS_AT + int(table["indicator_count"]), 136),
    ]


@given(seeds, rule_sets)
def test_tiles_and_points_are_conserved(seed, rules):
    game, dice = Game(seed, rules), random.Random(seed)
    full_set = Counter({tile: copies_of(tile, rules.red_fives) for tile in range(TILES)})
    while not game.over:
        table = game.state(0)[0][0]
        tiles = Counter(dict(enumerate(table["visible"].tolist())))
        tiles.update(tile for seat in range(4) for tile in tile_list(game.state(seat)[1][0]["tiles"]))
        tiles.update(game._referee["wall"][face_down(game)].tolist())
        assert tiles == full_set
        assert sum(game.scores) + 1000 * int(table["sticks"]) == 100_000
        game.step(lively_actions(game, dice))
    assert sum(game.scores) == 100_000
    assert list(check(game.record()).record.final_scores) == game.scores


def play_hand(wall, replies, dice=None):
    """Play a hand, noting the replies; or, without dice, play the same replies again and pass on any new offer."""
    game = Game(0, Rules("hand"), wall="".join(SHORT_NAMES[tile] for tile in wall))
    while not game.over:
        yield game
        moment, legal = len(game.events()), game.legal_actions()
        if dice:
            replies[moment] = {seat: action.to_mjai() for seat, action in lively_actions(game, dice).items()}
        game.step({seat: replies.get(moment, {}).get(seat, Move.PASS) for seat in legal})


@settings(max_examples=60)
@given(seeds)
def test_hidden_tiles_and_later_events_change_no_feature(seed):
    dice = random.Random(seed)
    wall, replies = dice.sample(FULL_SET, 136), {}
    moments = [(copy.copy(game), dice.choice([*game.legal_actions()])) for game in play_hand(wall, replies, dice)]
    after_open_kans = [moment for moment in moments if moment[0].events()[-2]["type"] in ("kakan", "daiminkan")]
    game, viewer = dice.choice(after_open_kans or moments)
    events, hidden = game.events(), face_down(game)
    for seat in {0, 1, 2, 3} - {viewer} - {event["actor"] for event in events if event["type"] == "reach"}:
        own = [event for event in events if event.get("actor") == seat and event["type"] != "tsumo"]
        shown = {name for event in own for name in [event.get("pai"), *event.get("consumed", [])]}
        hidden += [place for place in range(13 * seat, 13 * seat + 13) if MJAI_NAMES[wall[place]] not in shown]
    other = wall[:]
    for place, source in zip(hidden, dice.sample(hidden, len(hidden)), strict=True):
        other[place] = wall[source]
    replies = {
        at: {seat: reply for seat, reply in given_.items() if reply["type"] == "none" or is_played(reply, events[at:])}
        for at, given_ in replies.items()
    }
    twin = next(twin for twin in play_hand(other, replies) if len(twin.events()) == len(events))
    assert other != wall
    assert twin.events(viewer) == game.events(viewer)
    assert features(twin.state(viewer)) == features(game.state(viewer))


def is_played(reply, following):
    """Whether a reply took effect, rather than losing to another seat's."""
    return reply in following[:3]


@settings(max_examples=8)
@given(seeds, rule_sets)
def test_the_referee_a_client_and_a_replay_see_the_same(seed, rules):
    game, dice, seats = Game(seed, rules), random.Random(seed), [Seat(seat) for seat in range(4)]
    told, live = 0, {}
    while not game.over:
        for seat in seats:
            for event in game.events(seat.seat, told):
                seat.update(event)
            assert seat.legal_actions() == game.legal_actions().get(seat.seat, [])
        told = len(game.events())
        for seat in game.legal_actions():
            key = len(game.record().hands), int(game.state(seat)[0]["event_count"][0]), seat
            live[key] = features(game.state(seat))
            assert features(seats[seat].state()) == live[key]
        game.step(lively_actions(game, dice))
    replayed = decisions_of(game.record())
    assert len(replayed) > len(live) / 2
    for row, (hand, event, _) in enumerate(replayed.choices.tolist()):
        one = replayed[row : row + 1]
        assert features((one.tables, one.hands)) == live[hand, event, int(one.hands["seat"][0])]


@settings(max_examples=5)
@given(seeds)
def test_every_action_is_either_offered_or_has_a_reason(seed):
    game, dice = Game(seed, Rules("hand")), random.Random(seed)
    while not game.over:
        for seat in range(4):
            table, hand = (array[0] for array in game.state(seat))
            allowed = [action for action in range(ACTIONS) if objection(table, hand, action) == Why.ALLOWED]
            assert allowed == [action.index for action in game.legal_actions().get(seat, [])]
        game.step(lively_actions(game, dice))


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))])
def test_a_copied_game_plays_on_alone(duplicate):
    original = Game(3, Rules("hand"))
    twin, dice = duplicate(original), random.Random(3)
    while not twin.over:
        twin.step(lively_actions(twin, dice))
    assert len(original.events()) == 3
    assert twin.events()[1:] == lively_game(3, Rules("hand")).events()[1:]


def test_v3_tokens_describe_the_position():
    game = rig({0: "7z1m", 1: "234678m99p40s277z", 2: "123456789p1122s"}, "1z 3z 4z", indicators="4s")
    play(game, "0 discard C", "1 pon", "1 discard S", "2 riichi", "2 discard W", "3 discard N")
    seen = {name: array[0] for name, array in game.observe(1).items()}
    assert [seen[name].shape for name in ("round", "tiles", "sequence")] == [(41,), (37, 20), (128, 6)]
    assert seen["sequence"][: seen["length"]].tolist() == [
        [10, 0, 21, 0, 0, 0],  # the indicator
        [2, 3, 33, 0, 8, 1],  # the left seat's first discard, called
        [4, 0, 33, 0, 22, 2],  # the pon
        [2, 0, 28, 0, 0, 3],
        [8, 1, 37, 0, 0, 4],  # riichi on the right
        [2, 1, 29, 0, 3, 5],  # its tile, a tsumogiri
        [2, 2, 30, 0, 1, 6],
    ]
    assert seen["tiles"][36, :5].tolist() == [1, 0, 2, 0, 0]  # the red 5s: held, and dora twice
    assert seen["tiles"][33, :5].tolist() == [0, 3, 0, 3, 1]  # the pon
    assert seen["tiles"][29, 5:10].tolist() == [1, 0, 1, 1, 0]  # the riichi tile
    assert np.flatnonzero(seen["tiles"][:, 7]).tolist() == [29, 30]  # genbutsu, with the tile that passed


def test_past_128_events_the_latest_are_kept():
    tables, hands = (array.copy() for array in Game(1).state(0))
    tables["event_count"] = 140
    tables["events"]["kind"][0, :140], tables["events"]["tile"][0, :140] = 2, np.arange(140) % 34
    seen = observe("v3", tables, hands)
    assert seen["length"] == 128
    assert seen["sequence"][0, :, 2].tolist() == (np.arange(12, 140) % 34).tolist()
