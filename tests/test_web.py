import gzip
import http.client
import json
import signal
import subprocess
import sys
from urllib.parse import quote

import pytest
from helpers import lively_game, page_data

from sakiyomi.mahjong import Game, Rules
from sakiyomi.mahjong.records.scenes import tile_names
from sakiyomi.mahjong.records.tenhou6_writer import write_tenhou6
from sakiyomi.web.guard import MAX_UPLOAD_BYTES


def ask(port, path, body=None, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    try:
        body = json.dumps(body).encode() if isinstance(body, dict) else body
        connection.request("GET" if body is None else "POST", path, body, headers)
        reply = connection.getresponse()
        content = reply.read()
        return reply.status, page_data(content) if content.startswith(b"<") else json.loads(content)
    finally:
        connection.close()


def test_the_command_prints_a_loopback_address_and_stops_on_ctrl_c():
    command = [sys.executable, "-m", "sakiyomi", "web", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            opening, _, port = server.stdout.readline().strip("/\n").rpartition(":")
            assert opening == "Open http://127.0.0.1"
            assert ask(int(port), "/")[1]["page"] == "home"
        finally:
            server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.communicate()[1]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.example", "Origin": "http://localhost.example"}, 403),
        ({"Host": "["}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_a_foreign_host_or_origin_is_refused(site, headers, status):
    assert ask(site.port, "/", **headers)[0] == status
    assert ask(site.port, "/api/games", {"opponent": "shanten"}, **headers)[0] == status


def test_an_upload_or_a_link_leads_to_a_review(site, logs, tenhou):
    upload = ask(site.port, "/api/logs?name=x%26tw%3D3.mjlog", gzip.compress((logs / "00.mjlog").read_bytes()))[1]
    link = ask(site.port, "/api/links", {"link": " tenhou.net/0/?log=2000010100gm-00a9-0000-00000000&tw=1\n"})[1]
    addresses = upload["address"], upload["address"] + "?seat=0", link["address"]
    assert [ask(site.port, address)[1]["summary"]["name"] for address in addresses] == ["Di", "Ann", "Bo"]
    assert "live" not in ask(site.port, upload["address"] + "?save=1")[1]
    assert "no longer has this log" in ask(site.port, "/review/gone")[1]["error"]


@pytest.mark.parametrize(
    ("path", "body", "status", "reason"),
    [
        ("/api/logs?name=a.txt", b"hello", 400, "a.txt: not a game log"),
        ("/api/logs", b"", 400, "is empty"),
        ("/api/logs", gzip.compress(b" " * (MAX_UPLOAD_BYTES + 1)), 400, "more than 8 MB"),
        ("/api/logs", [b" " * 2**20] * 8 + [b" "], 413, "8 MB at most"),
        ("/api/links", {"link": "https://other.example/"}, 400, "not a Tenhou replay link"),
        ("/api/games", {"opponent": "os:getcwd"}, 400, "the opponent is one of"),
        ("/api/games", b"[" * 100_000, 400, "bad request"),
        ("/api/games/gone/moves", {"number": 0, "action": 0}, 404, "no longer has this game"),
        ("/api/hand", {"tiles": "123x"}, 400, "cannot read '123x'"),
        ("/api/hand", {"tiles": "123m456p789s12z"}, 400, "name them"),
        ("/api/hand", {"tiles": "123m", "turn": 99}, 400, "$.turn"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_a_clear_message(site, path, body, status, reason):
    found, answer = ask(site.port, path, body)
    assert found == status
    assert reason in answer["detail"]


def shows_hand(result, seat):
    if result["kind"] in ("win", "nine_terminals"):
        return result["seat"] == seat
    return result["tenpai"][seat] or result["kind"] in ("four_riichi", "triple_ron")


def test_a_whole_game_shows_no_hidden_tile(site):
    site.deals.append(game := Game(8, Rules("east")))
    path = "/api/games/" + ask(site.port, "/api/games", {"opponent": "default", "seat": 2})[1]["key"]
    state, scenes = ask(site.port, path)[1], []
    assert "finish a hand first" in ask(site.port, f"{path}/review", b"")[1]["detail"]
    assert "cannot" in ask(site.port, f"{path}/moves", {"number": 0, "action": 84})[1]["detail"]
    while state["moves"]:
        indicators = game.state(2)[0]["indicators"][0, : game.state(2)[0]["indicator_count"][0]]
        assert state["scenes"][-1]["indicators"] == tile_names(indicators)
        hint = ask(site.port, f"{path}/hint")[1]
        move = {"number": state["number"], "action": hint["options"][hint["preferred_option"]]["move"]["index"]}
        state = ask(site.port, f"{path}/moves", move)[1]
        scenes += state["scenes"]
        assert ask(site.port, f"{path}/moves", move)[1] == state  # a second click changes nothing
    assert state.keys() == {"number", "seat", "names", "scenes", "moves", "final_scores"}
    assert sum("results" in scene for scene in scenes) == len(game.record().hands)
    for scene in scenes:
        for number, seat in enumerate(scene["seats"]):
            is_shown = any(shows_hand(result, number) for result in scene.get("results", []))
            assert number == 2 or is_shown or {*seat["tiles"], seat["drawn"]} <= {"?", None}
    review = ask(site.port, ask(site.port, f"{path}/review", b"")[1]["address"])[1]
    assert review["summary"]["agreement"] > 0.98
    assert (review["seat"], review["final_scores"]) == (2, state["final_scores"])


def test_questions_about_a_hand(site):
    def answer(tiles, **more):
        return ask(site.port, "/api/hand", {"tiles": tiles, **more})[1]

    advice = answer("23467m2278p456s3z9s", indicators="1p")["advice"]
    assert advice["preferred"]["pai"] in ("W", "9s")
    assert (advice["options"][0]["shanten"], advice["options"][0]["dora"]) == (1, 2)
    assert answer("234678m34p34099s")["accepts"] == ["2p", "5p"]
    assert answer("345m456p22678s", melds="678m")["ron"]["yaku"] == {"8": 1}


def test_pasted_text_and_one_of_several_games_can_be_reviewed(site):
    texts = [write_tenhou6(lively_game(seed).record()) for seed in (0, 1)]
    for text in (texts[0].decode(), f"https://tenhou.net/6/#json={quote(texts[0])}&tw=1"):
        page = ask(site.port, ask(site.port, "/api/links", {"link": text})[1]["address"])[1]
        assert (page["final_scores"], page["seat"]) == (lively_game(0).scores, "tw=" in text)
    assert ask(site.port, "/api/logs", b"".join(texts)) == (200, {"several": True})
    assert (
        ask(site.port, ask(site.port, "/api/logs?game=2", b"".join(texts))[1]["address"])[1]["final_scores"]
        == lively_game(1).scores
    )
    assert "no game 3" in ask(site.port, "/api/logs?game=3", b"".join(texts))[1]["detail"]
