import random

import pytest
from helpers import lively_game
from hypothesis import given, settings
from hypothesis import strategies as st

from sakiyomi.errors import IllegalError, MalformedError, SakiyomiError
from sakiyomi.mahjong import Rules, Seat

TILES = ["2m", "3m", "4m", "5m", "6m", "7m", "3p", "4p", "5s", "5s", "6s", "7s", "8s"]
HIDDEN = ["?"] * 13


def seated(*events, **start):
    seat = Seat(1)
    deal = {"bakaze": "E", "kyoku": 1, "honba": 0, "kyotaku": 0, "oya": 0, "dora_marker": "E"} | start
    for event in [{"type": "start_kyoku", "tehais": [HIDDEN, TILES, HIDDEN, HIDDEN]} | deal, *events]:
        seat.update(event)
    return seat


def turn(actor, tile, drawn="?"):
    discard = {"type": "dahai", "actor": actor, "pai": tile, "tsumogiri": drawn == tile}
    return {"type": "tsumo", "actor": actor, "pai": drawn}, discard


def test_answers_are_mjai_and_a_pass_is_inferred():
    seat = seated(*turn(0, "2p"))
    assert [action.to_mjai() for action in seat.legal_actions()] == [
        {"type": "chi", "actor": 1, "target": 0, "pai": "2p", "consumed": ["3p", "4p"]},
        {"type": "hora", "actor": 1, "target": 0, "pai": "2p"},
        {"type": "none"},
    ]
    assert (seat.tiles, seat.shanten, seat.waits) == (TILES, 0, ["2p", "5p"])
    for event in (*turn(1, "N", "N"), *turn(2, "2p"), *turn(3, "5p")):
        seat.update(event)
    assert seat.legal_actions() == []


def test_opponents_keep_13_tiles_in_a_masked_stream():
    laps = [
        (*turn(0, lap), *turn(1, own, own), *turn(2, "9" + lap[1]), *turn(3, other))
        for lap, own, other in zip(["1m", "1m", "1m", "1m", "1p"], "SSSWW", "NNNPP", strict=True)
    ]
    seat = seated(*(event for lap in laps for event in lap))
    table = seat.state()[0][0]
    draws = (table["events"]["kind"] == 1) & (table["events"]["seat"] == 0)
    assert 13 + draws.sum() - table["players"]["discard_count"][0] == 13
    assert seat.tiles == TILES


@pytest.mark.parametrize(
    ("ending", "scores"),
    [
        ({"type": "hora", "actor": 2, "target": 0, "deltas": [-1000, 0, 1000, 0]}, [24000, 25000, 26000, 25000]),
        ({"type": "ryukyoku", "scores": [1, 2, 3, 4]}, [1, 2, 3, 4]),
        ({"type": "end_kyoku"}, [25000] * 4),
    ],
)
def test_scores_carry_over_where_start_kyoku_has_none(ending, scores):
    seat = seated(*turn(0, "2p"), ending)
    assert seat.legal_actions() == []
    seat.update(
        {
            "type": "start_kyoku",
            "bakaze": "E",
            "kyoku": 2,
            "dora_marker": "E",
            "tehais": [HIDDEN, TILES, HIDDEN, HIDDEN],
        }
    )
    assert seat.scores == scores


@pytest.mark.parametrize(
    ("start", "length"), [({}, "hanchan"), ({"kyoku_first": 4}, "east"), ({"rules": {"length": "hand"}}, "hand")]
)
def test_start_game_gives_the_length(start, length):
    seat = Seat(0)
    seat.update({"type": "start_game"} | start)
    assert seat.rules == Rules(length)


@pytest.mark.parametrize(
    ("event", "error", "reason"),
    [
        ({"type": "tsumo", "actor": 2, "pai": "?"}, IllegalError, "out of turn"),
        ({"type": "tsumo", "actor": 1, "pai": "?"}, IllegalError, "own draw is hidden"),
        ({"type": "pon", "actor": 1, "target": 0, "pai": "2p", "consumed": ["2p", "2p"]}, IllegalError, "lacks"),
        (
            {"type": "pon", "actor": 2, "target": 0, "pai": "9p", "consumed": ["9p", "9p"]},
            IllegalError,
            "latest discard",
        ),
        ({"type": "chi", "actor": 1, "target": 0, "pai": "2p", "consumed": ["4p", "5p"]}, MalformedError, "is no chi"),
        ({"type": "chi", "actor": 1, "target": 0, "pai": "8m", "consumed": ["9m", "1p"]}, MalformedError, "is no chi"),
        ({"type": "tsumo", "actor": 4, "pai": "?"}, MalformedError, "actor"),
        ({"type": "dahai", "actor": 1}, MalformedError, "no pai"),
        ({"actor": 1}, MalformedError, "type"),
    ],
)
def test_an_impossible_event_is_refused_and_changes_nothing(event, error, reason):
    seat = seated(*turn(0, "2p"))
    before = [array.tobytes() for array in seat.state()]
    with pytest.raises(error, match=reason):
        seat.update(event)
    assert [array.tobytes() for array in seat.state()] == before


@settings(max_examples=40)
@given(st.integers(0, 2**32))
def test_a_garbled_stream_never_corrupts_the_hand(seed):
    dice, seat, events = random.Random(seed), Seat(0), lively_game(1, Rules("east")).events(0)
    for event in events:
        for offered in [dice.choice(events) | {"actor": dice.randrange(4)}] * (dice.random() < 0.02) + [event]:
            try:
                seat.update(offered)
            except SakiyomiError:
                continue
            counts = seat.state()[1]["tiles"]["counts"]
            assert 0 <= counts.min() <= counts.max() <= 4
            assert counts.sum() <= 14
            if seat.legal_actions():
                seat.observe("choices")
