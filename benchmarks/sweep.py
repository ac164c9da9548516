"""Every feature through each interface, start-up included: python benchmarks/sweep.py FOLDER_OF_MJLOGS

Prints a Markdown table of seconds on one core. A small job's time is the median of three, after a warm-up.
"""

import argparse
import json
import os
import random
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
import zipfile
from itertools import count
from pathlib import Path

from common import describe_machine, use_one_core  # isort: skip
import server

from sakiyomi.reversi import Board

OURS = [sys.executable, "-m", "sakiyomi"]
MANY = 2000  # games
PEER_REPLAY = """import pathlib, sys, riichienv
for path in sorted(pathlib.Path(sys.argv[1]).iterdir())[: int(sys.argv[2])]:
    for hand in riichienv.MjaiReplay.from_jsonl(str(path), rule="tenhou").take_kyokus():
        for _ in hand.steps(): pass"""
PEER_GAMES = """import random, sys, riichienv
for seed in range(int(sys.argv[1])):
    env = riichienv.RiichiEnv("4p-red-half", seed=seed)
    asked = env.reset()
    while not env.done():
        asked = env.step({seat: random.choice(view.legal_actions()) for seat, view in asked.items()})"""
OUR_GAMES = """import random, sys
from sakiyomi.mahjong import Game
for seed in range(int(sys.argv[1])):
    game = Game(seed)
    while not game.over: game.step({seat: random.choice(actions) for seat, actions in game.legal_actions().items()})"""
PEER_HAND = "import riichienv; riichienv.calculate_shanten(riichienv.parse_hand('234678m34p34599s1z')[0])"
PEER_PERFT = """import sys, rust_reversi
def leaves(board, depth):
    if depth == 1 or board.is_game_over(): return max(1, board.get_legal_moves().bit_count())
    if board.is_pass(): return board.do_pass() or leaves(board, depth - 1)
    return sum(leaves(child, depth - 1) for child in board.get_child_boards())
leaves(rust_reversi.Board(), int(sys.argv[1]))"""


def process(*words, given=""):
    """A job. `{}` in a word becomes a new name for each run."""
    runs = count()

    def run():
        name = f"{id(runs)}-{next(runs)}"
        command = [word if "\n" in word else word.replace("{}", name) for word in map(str, words)]
        subprocess.run(command, input=given, text=True, capture_output=True, check=True)

    return run


def command(line, given=""):
    return process(*OURS, *shlex.split(line), given=given)


def python(script, *arguments):
    return process(sys.executable, "-c", script, *arguments)


def seconds(job, is_small):
    times = []
    for _ in range(4 if is_small else 1):
        started = time.perf_counter()
        job()
        times.append(time.perf_counter() - started)
    return statistics.median(times[is_small:])


def random_reversi(chance, empties):
    board = Board()
    while board.empties > empties and not board.over:
        board = board.play(chance.choice(board.legal_moves()))
    return board.skip_pass()


def prepare(logs, chance):
    """Inputs in the current folder, drawn afresh for each run."""
    for name in ("mjlog", "few"):
        Path(name).mkdir()
    for number, path in enumerate(chance.sample(sorted(logs.iterdir()), MANY)):
        shutil.copy(path, f"mjlog/{number:04}.mjlog")
    for number in range(20):
        shutil.copy(f"mjlog/{number:04}.mjlog", "few")
    for line in ("convert mjlog mjai", "convert mjlog tenhou6 --format tenhou6", "pack mjlog -o store"):
        command(line)()
    with zipfile.ZipFile("logs.zip", "w") as archive:
        for path in Path("mjlog").iterdir():
            archive.write(path)
    Path("games.txt").write_text("\n".join(random_reversi(chance, 0).transcript for _ in range(MANY)))


def mahjong_rows(mjai):
    """Feature, interface, whether it is small, our job, and the peer's name and job."""
    one, replay = "mjlog/0000.mjlog", ("riichienv", python(PEER_REPLAY, "mjai", MANY))
    events = Path("mjai/0000.mjson").read_text()
    yield "`--help`", "Command", True, command("--help")
    yield "`hand`", "Command", True, command("hand 234678m34p34599s1z"), "riichienv", python(PEER_HAND)
    yield "`check`, 1 game", "Command", True, command(f"check {one}"), "riichienv", python(PEER_REPLAY, "mjai", 1)
    for form in ("mjlog", "mjai", "tenhou6"):
        yield f"`check`, {MANY:,} games as {form}", "Command", False, command(f"check {form}"), *replay
    yield f"`pack`, {MANY:,} games in a zip", "Command", False, command("pack logs.zip -o {}"), *replay
    yield f"`stats`, {MANY:,} packed games", "Command", False, command("stats store")
    yield "`convert`, 1 game", "Command", True, command(f"convert {one} {{}}.mjson")
    yield f"`convert`, {MANY:,} games to mjai", "Command", False, command("convert mjlog {}.mjson")
    yield f"`convert`, {MANY:,} games to tenhou6", "Command", False, command("convert mjlog {}.tenhou.json")
    yield "`review -o`, 1 game", "Command", True, command(f"review {one} -o {{}}.html")
    yield "`demo`", "Command", True, command("demo")
    yield "`eval`, 20 games", "Command", False, command("eval few")
    yield "`bot --stdio`, 1 game", "Command", True, command("bot default --stdio --seat 0", events)
    yield "`arena`, 4 games", "Command", True, command("arena default shanten --games 4")
    yield "`arena`, 100 games", "Command", False, command("arena default shanten --games 100")
    yield "`train --recipe small`, 1 step", "Command", False, command("train store --recipe small --steps 1 -o {}")
    tiny = "--set selfplay.match_games=8 --set selfplay.tables=8"
    yield "`selfplay`, 1 step", "Command", False, command(f"selfplay --init selfplay --steps 1 {tiny} -o {{}}")
    for games in (1, 500):
        peer = "riichienv", python(PEER_GAMES, games)
        yield f"`Game`, {games} random", "Python", games == 1, python(OUR_GAMES, games), *peer
    peer = ("mjai server", lambda: server.serve(mjai, 0)) if mjai else ()
    yield f"`server`, {server.GAMES} games", "TCP", False, lambda: server.serve(OURS, 0), *peer


def reversi_rows(rhino, chance):
    for depth in (5, 10):
        peer = "rust-reversi", python(PEER_PERFT, depth)
        yield f"`reversi perft {depth}`", "Command", depth == 5, command(f"reversi perft {depth}"), *peer
    for positions, empties in ((1, 14), (10, 16)):
        boards = [random_reversi(chance, empties) for _ in range(positions)]
        Path("ends.obf").write_text("\n".join(board.text() for board in boards))
        script = "".join(f"grhino-setup_board {board.text()}\ngenmove {board.turn}\n" for board in boards)
        peer = ("gtp-rhino", process(rhino, "-b", 0, "-e", 20, "-w", 20, given=script)) if rhino else ()
        job = command("reversi solve ends.obf")
        yield f"`reversi solve`, {positions} of {empties} empties", "Command", positions == 1, job, *peer
    script = "genmove black\ngenmove white\n" * 20
    peer = ("gtp-rhino, level 4", process(rhino, "-b", 0, "-l", 4, given=script)) if rhino else ()
    yield "`reversi gtp`, 40 moves", "Command", False, command("reversi gtp", script), *peer
    yield "`reversi review`", "Command", True, command("reversi review games.txt --game 1")
    yield f"`reversi check`, {MANY:,} games", "Command", True, command("reversi check games.txt")
    yield "`reversi arena`, 2 games", "Command", False, command("reversi arena default random --games 2")
    yield "`reversi train`, 1 step", "Command", False, command("reversi train games.txt --steps 1 -o {}")


def web_rows(chance):
    def start():
        site = subprocess.Popen([*OURS, "web", "--port", "0"], stdout=subprocess.PIPE, text=True)
        return site, site.stdout.readline().split()[1].rstrip("/")

    def ask(path, body=None):
        with urllib.request.urlopen(url + path, json.dumps(body).encode() if isinstance(body, dict) else body) as reply:
            return reply.read()

    def review():
        ask(json.loads(ask("/api/logs", Path("mjlog/0001.mjlog").read_bytes()))["address"])

    def start_and_stop():
        with (other := start()[0]):
            other.terminate()

    yield "`web`, until it listens", "Web", True, start_and_stop
    site, url = start()
    game = {"moves": random_reversi(chance, 40).transcript, "level": 4}
    try:
        yield "An upload and its review", "Web", True, review
        yield "A new game", "Web", True, lambda: ask("/api/games", {"opponent": "default", "seat": 3})
        yield "A hand's answer", "Web", True, lambda: ask("/api/hand", {"tiles": "23467m2278p456s39s"})
        yield "A Reversi move at the top level", "Web", True, lambda: ask("/api/reversi/move", game)
        yield "A Reversi hint", "Web", True, lambda: ask("/api/reversi/hint", game)
    finally:
        site.terminate()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=lambda name: Path(name).resolve(), help=f"at least {MANY} four-player mjlogs")
    parser.add_argument("--mjai", type=shlex.split, help="the command of gimite's mjai")
    parser.add_argument("--rhino", help="the path of gtp-rhino")
    parser.add_argument("--only", default="", help="only the rows with this in their job or interface")
    options, chance, peer_times = parser.parse_args(), random.Random(), {}
    use_one_core()
    describe_machine()
    print("| Job | Interface | Seconds | Peer | Its seconds | Ratio |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        prepare(options.logs, chance)
        for rows in (mahjong_rows(options.mjai), reversi_rows(options.rhino, chance), web_rows(chance)):
            for name, interface, is_small, job, *peer in (row for row in rows if options.only in row[0] + row[1]):
                ours, beside = seconds(job, is_small), "| |"
                if peer:
                    theirs = peer_times[peer[1]] = peer_times.get(peer[1]) or seconds(peer[1], is_small)
                    beside = f"{peer[0]} | {theirs:.3g} | {theirs / ours:.2g}x"
                print(f"| {name} | {interface} | {ours:.3g} | {beside} |", flush=True)


if __name__ == "__main__":
    main()
