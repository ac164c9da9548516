import io
import json
import subprocess
import sys

import pytest
from helpers import play, rig
from test_records import in_mortals_dialect

from sakiyomi.errors import SakiyomiError
from sakiyomi.mahjong import Game, Move, Rules, VectorGame
from sakiyomi.mahjong.agents.loading import load_agent
from sakiyomi.mahjong.mjai.bot import Bot, play_streams
from sakiyomi.mahjong.review.hand import analyse_hand
from sakiyomi.mahjong.rules.shanten import tile_list
from sakiyomi.mahjong.rules.tiles import SHORT_NAMES, format_tiles

TENPAI = "234567m34p55678s"


def replies(bot, *lines):
    sink = io.BytesIO()
    text = b"".join((line if isinstance(line, bytes) else json.dumps(line).encode()) + b"\r\n" for line in lines)
    play_streams(bot, io.BytesIO(text), sink)
    return [json.loads(line) for line in sink.getvalue().splitlines()]


def an_event_a_line(events):
    return [{key: value for key, value in event.items() if key != "id"} for event in in_mortals_dialect(events)]


def an_array_a_line(events):
    return [[event for event in in_mortals_dialect(events) if event["type"] not in ("hora", "ryukyoku")]]


@pytest.mark.parametrize("framing", [an_event_a_line, an_array_a_line])
def test_bots_play_a_game_as_their_agent_does_with_one_reply_a_decision(framing):
    agent, game, told = load_agent("default"), Game(4, Rules("east")), [0] * 4
    bots = [Bot(agent, rules=game.rules) for _ in range(4)]
    while not game.over:
        actions = {}
        for seat in game.legal_actions():
            if framing is an_array_a_line and "start_kyoku" in [
                event["type"] for event in game.events(seat, told[seat])
            ]:
                bots[seat] = Bot(agent, rules=game.rules)  # restarted mid-game
                told[seat] = max(at for at, event in enumerate(game.events()) if event["type"] == "start_kyoku")
            (actions[seat],) = replies(bots[seat], *framing(game.events(seat, told[seat])))
            told[seat] = len(game.events())
            assert actions[seat] == agent.act(game.seat(seat)).to_mjai()
        game.step(actions)
    assert not any(bot.problems for bot in bots)


@pytest.mark.parametrize(
    ("hint", "expected"),
    [
        ({}, ["reach"]),
        ({"possible_actions": []}, ["dahai"]),
        ({"possible_actions": [{"type": "reach", "actor": 0}]}, ["reach"]),
        ({"can_act": False}, []),
    ],
)
def test_a_hosts_hints_bind_the_bot(hint, expected):
    *events, draw = rig({0: TENPAI}, "1z").events(0)
    assert [reply["type"] for reply in replies(Bot(load_agent("shanten")), *events, draw | hint)] == expected


def test_cannot_dahai_binds_the_bot():
    *events, riichi = play(rig({0: "234567m345p678s1z"}, "2z"), "0 riichi").events(0)
    for forbidden, other in ("ES", "SE"):
        assert replies(Bot(load_agent("shanten")), [*events, riichi | {"cannot_dahai": [forbidden]}])[0]["pai"] == other


def test_a_bot_that_loses_the_thread_discards_its_draws_until_the_next_hand(caplog):
    bot, start = Bot(load_agent("shanten"), seat=0), rig({0: TENPAI}, "1z").events(0)[1:]
    draw = {"type": "tsumo", "actor": 0, "pai": "3p"}
    answers = replies(bot, [draw], start[:1], b"[oops", [draw], start)
    assert [(answer["type"], answer.get("pai")) for answer in answers] == [
        ("dahai", "3p"),
        ("none", None),
        ("none", None),
        ("dahai", "3p"),
        ("reach", None),
    ]
    assert (bot.problems, caplog.messages[-1][:7]) == (1, "line 3:")


def test_a_hosts_error_ends_the_bot():
    with pytest.raises(SakiyomiError, match="the host says: full"):
        replies(Bot(load_agent("shanten")), {"type": "error", "message": "full"})


def test_a_users_agent_plays_over_standard_input_and_output(tmp_path):
    (tmp_path / "mine.py").write_text(
        "class First:\n    def act(self, seat):\n        print('thinking')\n        return seat.legal_actions()[0]\n"
    )
    events = "".join(json.dumps(event) + "\n" for event in rig({0: "1m"}, "1z").events())
    command = [sys.executable, "-m", "sakiyomi", "bot", f"{tmp_path / 'mine.py'}:First", "--stdio", "--seat", "0"]
    done = subprocess.run(command, input=events, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout) == {"type": "dahai", "actor": 0, "pai": "1m", "tsumogiri": False}


def test_shanten_keeps_the_least_shanten_and_never_calls():
    tables, agent, taken = VectorGame(4, seed=1), load_agent("shanten"), set()
    for _ in range(300):
        actions, mask = agent.act_on(*tables.state()), tables.legal_mask()
        for action, legal, hand in zip(actions, mask, tables.state()[1], strict=True):
            assert action == (Move.WIN if legal[Move.WIN] else Move.RIICHI) or not legal[[Move.WIN, Move.RIICHI]].any()
            if action < Move.TSUMOGIRI:
                lines = analyse_hand(format_tiles(tile_list(hand["tiles"]))).lines
                assert {line.discard: line.shanten for line in lines}[SHORT_NAMES[action]] == lines[0].shanten
        taken |= set(actions.tolist())
        tables.step(actions)
    assert {action for action in taken if action > Move.TSUMOGIRI} == {Move.RIICHI, Move.WIN, Move.PASS}
