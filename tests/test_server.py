import asyncio
import json
import random
import re
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from clients import LEAVE, STALL, client, trivial_reply
from helpers import page_data

from sakiyomi.mahjong import Rules
from sakiyomi.mahjong.agents.loading import load_agent
from sakiyomi.mahjong.mjai.bot import Bot, play_tcp
from sakiyomi.mahjong.mjai.server import Server, Settings
from sakiyomi.mahjong.mjai.table import Timeouts
from sakiyomi.mahjong.records.sources import check_games

CLIENT = shlex.join([sys.executable, str(Path(__file__).parent / "clients.py")])
SHANTEN = ["shanten"] * 3
FAULTS = [
    (b"{oops\n", "one JSON object"),
    (b"\xff\xfe\n", "one JSON object"),
    (b"[]\n", "one JSON object"),
    (b'{"a":' + b"[" * 100_000 + b"\n", "one JSON object"),
    (b'{"type":"reach","actor":0}\n', "seat . (cannot|has no move)"),
    (b"x" * 3_000_000, "longer than"),
    (STALL, "no reply in"),
    (LEAVE, "left"),
]


def serve(visit, **settings):
    """Run a server on a free port beside `visit(port)`. Returns the finished tables and what the visit returns."""

    async def both():
        tables = []
        server = Server(Settings(port=0, **{"games": 1, "seed": 1} | settings), tables.append)
        async with asyncio.timeout(120):
            serving = asyncio.create_task(server.run())
            await server.listening.wait()
            visited = await visit(server.lobby.port)
            await serving
        return tables, visited

    return asyncio.run(both())


def test_the_server_outlives_replies_made_at_random(tmp_path):
    dice = random.Random(0)
    values = [
        0,
        3,
        -1,
        4,
        2**70,
        None,
        True,
        "?",
        "5mr",
        "E",
        "1m",
        ["1m", "2m"],
        ["5mr"] * 4,
        ["?"] * 3,
        [],
        {},
        "\ud800",
    ]
    types = ["dahai", "chi", "pon", "daiminkan", "kakan", "ankan", "reach", "hora", "ryukyoku", "tsumo", "dora", "none"]

    def reply(event, seat):
        if dice.random() < 0.9:
            return trivial_reply(event, seat)
        fields = dice.sample(["actor", "target", "pai", "consumed", "tsumogiri", "reason", "log"], dice.randrange(4))
        likely = {"type": dice.choice(types), "actor": seat, "target": event.get("actor"), "pai": event.get("pai")}
        return likely | {field: dice.choice(values) for field in fields}

    async def visit(port):
        for _ in range(30):
            await asyncio.gather(*(client(port, reply=reply) for _ in range(4)))

    serve(visit, games=30, rules=Rules("hand"), log_dir=tmp_path)
    assert sum("errors" in event for log in logs_in(tmp_path, 30) for event in log) > 60


def logs_in(folder, games):
    findings = check_games([folder])
    assert (findings.games, findings.failed) == (games, [])
    paths = sorted(folder.glob("*.mjson"))
    assert all(page_data(Path(f"{path}.html").read_bytes())["scenes"] for path in paths)
    return [[json.loads(line) for line in path.read_bytes().splitlines()] for path in paths]


def test_a_client_sees_its_own_tiles_the_hints_and_our_added_fields(tmp_path):
    def with_note(event, seat):
        return trivial_reply(event, seat) | {"log": event["type"]}

    settings = {
        "players": ["mjai-shanten", "mjai-tsumogiri", "shanten --name=Bo"],
        "rules": Rules("east"),
        "log_dir": tmp_path,
    }
    _, (hello, start, *events) = serve(lambda port: client(port, reply=with_note), **settings)
    (log,), seat = logs_in(tmp_path, 1), start["id"]
    assert hello == {"type": "hello", "protocol": "mjsonp", "protocol_version": 3}
    assert (sorted(start["names"]), start["kyoku_first"]) == (["Bo", "plain", "shanten", "tsumogiri"], 4)
    assert "seed" in log[0].keys() - start.keys()
    assert events[0]["scores"] == [25000] * 4
    for seen, logged in zip(events, log[1:], strict=True):
        kind, is_own = seen["type"], seen.get("actor") == seat
        assert ("possible_actions" in seen) == (kind == "tsumo" if is_own else kind in ("dahai", "kakan"))
        assert kind == "end_game" or logged["logs"][seat] == kind
        if kind == "tsumo":
            assert seen["pai"] == (logged["pai"] if is_own else "?")
        if kind == "start_kyoku":
            assert [set(tiles) == {"?"} for tiles in seen["tehais"]] == [other != seat for other in range(4)]


def test_a_client_can_play_by_the_hints_alone():
    hand, hinted = [], set()

    def eager(event, seat):
        kind, is_own = event["type"], event.get("actor") == seat
        if kind == "start_kyoku":
            hand[:] = event["tehais"][seat]
        if is_own:
            hand.extend([event["pai"]] if kind == "tsumo" else [])
            for tile in [event["pai"]] if kind in ("dahai", "kakan") else event.get("consumed", []):
                hand.remove(tile)
        if "cannot_dahai" in event:
            hinted.update(event["cannot_dahai"])
            return {
                "type": "dahai",
                "actor": seat,
                "pai": next(tile for tile in hand if tile not in event["cannot_dahai"]),
            }
        return (event.get("possible_actions") or [trivial_reply(event, seat)])[0]

    (table,), _ = serve(lambda port: client(port, reply=eager), players=["tsumogiri"] * 3, rules=Rules())
    assert not table.faults
    assert hinted


@pytest.mark.parametrize(("fault", "reason"), FAULTS, ids=[reason for _, reason in FAULTS])
def test_a_faulty_client_is_told_why_and_the_others_finish(tmp_path, fault, reason):
    def visit(port):
        return asyncio.gather(client(port, "faulty", fault), client(port))

    settings = {"players": ["tsumogiri"] * 2, "log_dir": tmp_path, "timeouts": Timeouts(0.5 if fault == STALL else 60)}
    _, (faulty, plain) = serve(visit, **settings)
    (log,), seat = logs_in(tmp_path, 1), faulty[1]["id"]
    (at,) = (index for index, event in enumerate(log) if "errors" in event)
    assert re.search(reason, log[at]["errors"][seat])
    assert fault == LEAVE or faulty[-1] == {"type": "error", "message": log[at]["errors"][seat]}
    assert plain[-1]["type"] == "end_game"
    later = [event for event in log[at + 1 :] if event["type"] == "dahai" and event["actor"] == seat]
    assert {(event["tsumogiri"], *event["absent"]) for event in later} == {(True, seat)}


def test_start_up_has_its_own_limit():
    async def slow_starter(port):
        def reply(event, seat):
            time.sleep(0.6 * (event["type"] == "start_game"))
            return trivial_reply(event, seat)

        return await asyncio.to_thread(asyncio.run, client(port, reply=reply))

    (table,), _ = serve(slow_starter, players=SHANTEN, timeouts=Timeouts(0.5, 30))
    assert not table.faults


def test_fifty_tables_at_once_with_faulty_clients(tmp_path):
    def visit(port):
        faults = [FAULTS[number // 5 % len(FAULTS)][0] if number % 5 == 0 else None for number in range(200)]
        return asyncio.gather(*(client(port, f"client {number}", fault, at=3) for number, fault in enumerate(faults)))

    tables, seen = serve(visit, games=50, tables=50, log_dir=tmp_path, timeouts=Timeouts(5, 8))
    assert len(logs_in(tmp_path, 50)) == 50
    assert sum(len(table.faults) for table in tables) == 40
    assert sum(events[-1]["type"] == "end_game" for events in seen) == 160


def test_bad_joins_and_a_full_room_are_refused():
    async def visit(port):
        bad = [await client(port, room="other"), await client(port, fault=b"{}\n", at=0), await client(port, "x" * 101)]
        return bad + await asyncio.gather(client(port), client(port))

    _, seen = serve(visit, players=SHANTEN)
    endings = [events[-1].get("message", "played")[:12] for events in seen]
    assert endings == ["No such room", "Expected e.g", "A name has a", "played", "The room is "]


def test_our_bot_plays_over_tcp(tmp_path):
    bot = Bot(load_agent("default"))
    settings = {"players": SHANTEN, "rules": Rules("east"), "log_dir": tmp_path}
    (table,), _ = serve(lambda port: asyncio.to_thread(play_tcp, bot, f"mjsonp://127.0.0.1:{port}/default"), **settings)
    assert (table.faults, bot.problems, len(logs_in(tmp_path, 1))) == ({}, 0, 1)


@pytest.mark.parametrize("tables", [1, 3])
def test_commands_are_started_for_each_game_and_a_seed_repeats(run, tmp_path, tables):
    players = [f"{CLIENT} first", f"{CLIENT} second", "mjai-shanten", "mjai-shanten"]
    for folder in ("once", "again"):
        done = run(
            "server",
            "--port=0",
            "--games=3",
            "--seed=7",
            f"--tables={tables}",
            f"--log_dir={tmp_path / folder}",
            *players,
        )
    assert re.search(r"game 3: .*\nAverage rank: first:\d.\d{3} \[.*\nAverage score: first:\d+ second", done.stdout)
    once, again = (sorted(logs_in(tmp_path / folder, 3), key=str) for folder in ("once", "again"))
    assert once == again
    assert all(sorted(log[0]["names"]) == ["first", "second", "shanten", "shanten"] for log in once)


@pytest.mark.parametrize(
    ("command", "reason"), [("false", "exited with status 1"), ("sleep 60 #", "did not join in 0.3 s")]
)
def test_a_command_that_never_joins_is_dropped(run, tmp_path, command, reason):
    assert (
        run("server", "--port=0", "--startup_timeout=0.3", f"--log_dir={tmp_path}", command, *SHANTEN).returncode == 0
    )
    assert reason in str(logs_in(tmp_path, 1)[0][0]["errors"])


def test_a_mistyped_player_stops_the_server(run):
    done = run("server", "--port=0", "shantne", *SHANTEN)
    assert (done.returncode, done.stderr) == (2, "sakiyomi: shantne: neither an agent nor a command that can be run\n")


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True, check=False).stdout
    return state.strip()[:1] not in ("", "Z")


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_no_child_outlives_the_server(tmp_path, ending):
    players = [f"{CLIENT} stubborn {shlex.quote(str(tmp_path))}"] * 2
    with subprocess.Popen(
        [sys.executable, "-m", "sakiyomi", "server", "--port=0", *players], stdout=subprocess.DEVNULL
    ) as server:
        try:
            wait_for(lambda: len(list(tmp_path.iterdir())) == 2)
            assert all(is_running(path.name) for path in tmp_path.iterdir())
        finally:
            server.send_signal(ending)
    wait_for(lambda: not any(is_running(path.name) for path in tmp_path.iterdir()))
