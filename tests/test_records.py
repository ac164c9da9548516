import base64
import gzip
import json
import random
import re
from contextlib import suppress

import numpy as np
import pytest
from helpers import lively_game, play, play_out, read_games, rig
from hypothesis import given, settings
from hypothesis import strategies as st
from mjlog_writer import write_mjlog

from sakiyomi.errors import IllegalError, MalformedError, SakiyomiError, UnsupportedError
from sakiyomi.mahjong import Move, Rules
from sakiyomi.mahjong.records.check import check
from sakiyomi.mahjong.records.decisions import decisions_of
from sakiyomi.mahjong.records.mjai_writer import game_messages, write_mjai
from sakiyomi.mahjong.records.scenes import viewer_data
from sakiyomi.mahjong.records.shuffle import check_shuffle, random_numbers, shuffle_like_tenhou
from sakiyomi.mahjong.records.tenhou6_writer import write_tenhou6
from sakiyomi.mahjong.rules.tiles import SHORT_NAMES

TENPAI = "234567m34p55678s"


def checked(data):
    (record,) = read_games(data)
    return check(record)


def events_in(data):
    return list(game_messages(checked(data).record))


def lines(events):
    return "\n".join(map(json.dumps, events)).encode()


@pytest.fixture(scope="module")
def game():
    return lively_game(0)


@pytest.fixture(scope="module")
def mjlog(game):
    return write_mjlog(game.record())


@pytest.mark.parametrize("write", [write_mjlog, write_mjai, write_tenhou6])
@pytest.mark.parametrize("rules", [Rules(), Rules("east", red_fives=False, open_tanyao=False)])
def test_games_survive_writing_and_reading(write, rules):
    games = [lively_game(seed, rules) for seed in range(12)]
    assert {"chi", "pon", "daiminkan", "kakan", "ankan", "hora"} <= {e["type"] for game in games for e in game.events()}
    for game in games:
        assert events_in(write(game.record())) == game.events()


@pytest.mark.parametrize(
    "change",
    [
        gzip.compress,
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: b'<?xml version="1.0"?>\r\n' + text.replace(b"/>", b" />\r\n  ").replace(b'" ', b'"\r\n\t'),
        lambda text: text.replace(b'"', b"'"),
        lambda text: re.sub(rb'( owari="[^"]*")', rb"\1\1", text),
        lambda text: text.replace(b"<INIT", b'<BYE who="2"/><UN n2="x"/><INIT', 1),
        lambda text: re.sub(rb'(<REACH who="." step="1"/>)(<[D-G]\d+/>)', rb"\2\1", text),
    ],
)
def test_an_mjlog_may_be_saved_in_other_ways(game, mjlog, change):
    assert change(mjlog) != mjlog
    assert events_in(change(mjlog)) == game.events()


def bump(match):
    return match[1] + str(int(match[2]) + 10).encode()


@pytest.mark.parametrize(
    ("pattern", "replacement", "reason"),
    [
        (rb'( ten=")(\d+)(?=,\d+,0")', bump, "the log has fu"),
        (rb'( ten="\d+,)(\d+)(?=,0")', bump, "the log has points"),
        (rb'(sc="\d+,)(-?\d+)', bump, "the log has deltas"),
        (rb'(sc=")(\d+)', bump, "the log has scores"),
        (rb'(yaku="\d+,)(\d+)', bump, "the log has yaku"),
        (rb'(owari=")(-?\d+)', bump, "final scores"),
        (rb'(seed="1,)(\d+)', bump, "the log has honba"),
        (rb'(hai0=")(\d+),(\d+)', rb"\1\3,\3", "byte .* already in play"),
        (rb"(<E)(\d\d)(?=/)", bump, "byte .* does not have"),
        (rb'(<AGARI [^>]* hai=")(\d+)', bump, "does not have"),
        (rb'<REACH who="." step="2"/>', b"", "the rules give seat .'s riichi accepted"),
        (rb'type="9"', b'type="1"', "the game was over"),
    ],
)
def test_an_altered_mjlog_fails(mjlog, pattern, replacement, reason):
    with pytest.raises(IllegalError, match=reason):
        checked(re.sub(pattern, replacement, mjlog, count=1))


@pytest.mark.parametrize(
    ("kind", "change", "reason"),
    [
        ("hora", {"fu": 120}, "the log has fu 120"),
        ("hora", {"deltas": [0, 0, 0, 0]}, "deltas"),
        ("hora", {"yakus": [["chiniso", 6]]}, "yaku"),
        ("hora", {"hora_tehais": ["E"]}, "hands"),
        ("ryukyoku", {"reason": "sukaikan"}, "four kans, but the rules give exhaustive draw"),
        ("start_kyoku", {"tehais": [["E"] * 13] * 4}, "East 1: the set does not have so many E"),
        ("dahai", {"pai": "5mr", "tsumogiri": False}, "event 2 is seat 0's discard 5mr, but the hand lacks"),
        ("end_game", {"scores": [1, 2, 3, 4]}, "final scores"),
    ],
)
def test_altered_mjai_fails(game, kind, change, reason):
    events = game.events()
    index = [event["type"] for event in events].index(kind)
    events[index] = events[index] | change
    with pytest.raises(IllegalError, match=reason):
        checked(lines(events))


def without(events, **fields):
    return [
        {key: value for key, value in event.items() if key not in fields.get(event["type"], ())} for event in events
    ]


def in_mortals_dialect(events):
    events = [
        event | {"ura_markers": event["uradora_markers"]} if event["type"] == "hora" else event for event in events
    ]
    details = ["pai", "uradora_markers", "hora_tehais", "yakus", "fu", "fan", "hora_points", "scores"]
    draw = ["reason", "actor", "tehais", "tenpais", "scores"]
    return without(
        events, start_game=["rules", "kyoku_first", "aka_flag"], hora=details, ryukyoku=draw, end_game=["scores"]
    )


def triple_ron():
    hands = {0: "5p", 1: TENPAI, 2: "234678m46p23466s", 3: "345678m67p23488s"}
    return play(rig(hands, "1z", rules=Rules("hand")), "0 discard 5p", "1 ron, 2 ron, 3 ron")


@pytest.mark.parametrize("dialect", [in_mortals_dialect, lambda events: without(events, start_kyoku=["scores"])])
@pytest.mark.parametrize(
    "make",
    [
        lambda: lively_game(1),
        lambda: lively_game(2, Rules("east", red_fives=False)),
        triple_ron,
        lambda: play(rig({0: "19m19p19s123z"}, rules=Rules("hand")), "0 nine"),
    ],
)
def test_what_a_dialect_leaves_out_is_worked_out(dialect, make):
    game = make()
    assert events_in(lines(dialect(game.events()))) == game.events()


def test_an_indicator_may_follow_the_discard():
    game = rig({0: "7z", 1: "777z"}, rules=Rules("hand"))
    events = play_out(play(game, "0 discard C", "1 open kan")).events()
    at = [event["type"] for event in events].index("dora")
    events[at : at + 2] = events[at + 1], events[at]
    assert events_in(lines(events)) == game.events()


def test_an_old_log_may_play_on_where_todays_rules_end():
    first = play_out(rig({3: TENPAI}, round=7, scores=(20000, 20000, 20000, 40000)))
    second = play_out(rig({}, round=7, honba=1, scores=first.scores))
    assert first.over
    assert len(checked(lines(first.events()[:-1] + second.events()[1:])).record.hands) == 2


def test_a_disconnected_seat_makes_no_decisions_and_conversion_keeps_that(mjlog):
    away = checked(mjlog.replace(b"<INIT", b'<BYE who="2"/><INIT', 1))
    present = decisions_of(checked(mjlog).record).hands["seat"].tolist()
    assert decisions_of(away.record).hands["seat"].tolist() == [seat for seat in present if seat != 2]
    assert checked(write_mjai(away.record)).decisions == away.decisions < len(present)
    assert write_mjai(checked(write_tenhou6(away.record)).record) == write_mjai(away.record)


@pytest.mark.parametrize(("move", "decisions"), [("2 pon", {2: Move.PON}), ("1 chi", {1: Move.CHI + 2, 2: Move.PASS})])
def test_a_preempted_call_is_no_decision(move, decisions):
    game = play_out(play(rig({0: "8p", 1: "79p1z", 2: "88p1z"}), "0 discard 8p", move, f"{move[0]} discard E"))
    found = decisions_of(game.record())
    answers = found[found.choices["event"] == 3]
    assert dict(zip(answers.hands["seat"].tolist(), answers.choices["action"].tolist(), strict=True)) == decisions


@pytest.mark.parametrize(
    ("change", "error", "reason"),
    [
        (lambda text: b"", MalformedError, "empty"),
        (lambda text: b"<html>404</html>", MalformedError, "not a game log"),
        (lambda text: text[:3000], MalformedError, "cut off"),
        (lambda text: gzip.compress(text)[:300], MalformedError, "gzip"),
        (lambda text: text.replace(b'type="9"', b'type="25"'), UnsupportedError, "three-player"),
        (lambda text: text.replace(b"<T", b"<T9999", 1), MalformedError, r"byte \d+: the tag <T9999"),
        (lambda text: b'{"type":"start_game"}\n\n{"type":}\n', MalformedError, "line 3"),
        (lambda text: b'{"type":"start_game","names":["a","b","c"]}', UnsupportedError, "three-player"),
        (
            lambda text: write_mjai(lively_game(0).record()).replace(b"tsumo", b"Tsumo"),
            MalformedError,
            "line 3: .*Tsumo",
        ),
        (lambda text: b'{"type":' + b"[" * 100_000, MalformedError, "line 1: .* nested"),
        (
            lambda text: lines(lively_game(0).events(0)).replace(b'"?"', b'"E"', 1),
            MalformedError,
            "13 tiles for seat 1",
        ),
        (lambda text: lines(lively_game(0).events()[:-1]), MalformedError, "cut off"),
    ],
)
def test_unreadable_files_are_named_for_what_they_are(mjlog, change, error, reason):
    with pytest.raises(error, match=reason):
        checked(change(mjlog))


def test_a_gzip_bomb_is_refused():
    with pytest.raises(SakiyomiError, match="more than 1 MB"):
        next(read_games(gzip.compress(b" " * 2**21), limit=2**20))


@settings(max_examples=300)
@given(st.integers(0, 2**32), st.sampled_from([write_mjlog, write_mjai, write_tenhou6]))
def test_damage_gives_a_clean_error_or_a_valid_game(seed, write):
    dice, data = random.Random(seed), bytearray(write(lively_game(2, Rules("east", red_fives=False)).record()))
    for _ in range(dice.randint(1, 3)):
        at, other = dice.randrange(len(data)), dice.randrange(len(data))
        data[at : at + dice.choice([0, 1, 1, 9])] = dice.choice(
            [data[other : other + 9], b"%d" % dice.randrange(10), b"-", b""]
        )
    with suppress(SakiyomiError):
        for record in read_games(bytes(data)):
            valid = check(record).record
            assert valid.other_rules or valid.is_excerpt or sum(valid.final_scores) == 100_000
            assert viewer_data(valid)["scenes"]


def test_the_shuffle_seed_exposes_a_tile_that_is_never_played():
    seed, wall = base64.b64encode(random.Random(0).randbytes(2496)), np.empty(136, np.int64)
    shuffle_like_tenhou(wall, random_numbers(seed.decode(), 1)[0], True)
    names = [SHORT_NAMES[tile] for tile in wall[::-1]]
    deals = [[names[16 * (n // 4) + 4 * seat + n % 4] for n in range(12)] + [names[48 + seat]] for seat in range(4)]

    def log(deals, draws):
        hands = {seat: "".join(deal) for seat, deal in enumerate(deals)}
        game = play_out(rig(hands, " ".join(draws), indicators=names[-6], round=7, rules=Rules("east")))
        (record,) = read_games(
            write_mjlog(game.record()).replace(b"<GO", b'<SHUFFLE seed="mt19937ar-sha512-n288-base64,%s"/><GO' % seed)
        )
        return check(record).record

    deals = deals[1:] + deals[:1]  # seat 3 deals
    check_shuffle(log(deals, names[52:122]))
    deals[0][0] = names[-1]
    with pytest.raises(IllegalError, match="shuffle seed"):
        check_shuffle(log(deals, names[52:122]))
