"""Our server beside the original, with the same trivial clients: python benchmarks/server.py "COMMAND FOR mjai"

Both play hanchan on one table and keep no logs. The clock runs from the first hello to the last end_game.
"""

import json
import shlex
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from common import describe_machine, rates, report

GAMES = 3


def play_one(port):
    """Discard every draw. Returns when hello came, or None if the server has no seat yet."""
    with socket.create_connection(("127.0.0.1", port)) as host, host.makefile("rb") as lines:
        host.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        greeted = seat = None
        for event in map(json.loads, lines):
            reply, seat = {"type": "none"}, event.get("id", seat)
            if event["type"] == "hello":
                reply, greeted = {"type": "join", "name": "trivial", "room": "default"}, time.perf_counter()
            elif event["type"] == "tsumo" and event["actor"] == seat:
                reply = {"type": "dahai", "actor": seat, "pai": event["pai"], "tsumogiri": True}
            elif event["type"] == "end_game":
                return greeted
            host.sendall(json.dumps(reply).encode() + b"\n")
    return None


def client(port):
    greetings, deadline = [], time.monotonic() + 600
    while len(greetings) < GAMES and time.monotonic() < deadline:
        try:
            greetings += filter(None, [play_one(port)])
        except ConnectionError:
            time.sleep(0.01)
    return greetings[0]


def serve(command, round_):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["server", f"--port={port}", "--game_type=tonnan", f"--games={GAMES}"]
    with (
        subprocess.Popen([*command, *options], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL),
        ThreadPoolExecutor(4) as pool,
    ):
        started = min(pool.map(client, [port] * 4))
        return GAMES, time.perf_counter() - started


if __name__ == "__main__":
    describe_machine()
    servers = {"mjai server": shlex.split(sys.argv[1]), "sakiyomi server": [sys.executable, "-m", "sakiyomi"]}
    report("Hanchan over TCP", "games", rates({name: partial(serve, command) for name, command in servers.items()}, 3))
