"""Reading logs and making training batches beside riichienv: python benchmarks/records.py FOLDER_OF_MJLOGS"""

import sys
import tempfile
from functools import partial
from pathlib import Path

from common import describe_machine, rates, report  # isort: skip
import riichienv

from sakiyomi.mahjong.records.convert import convert_games
from sakiyomi.mahjong.records.pack import pack
from sakiyomi.mahjong.records.sources import check_games
from sakiyomi.mahjong.records.store import Store
from sakiyomi.mahjong.training.batches import Batches

PEER_GAMES = 100


def peer_steps(path):
    for hand in riichienv.MjaiReplay.from_jsonl(str(path), rule="tenhou").take_kyokus():
        yield from hand.steps()


def peer_replay(files, round_):
    for path in files:
        for _ in peer_steps(path):
            pass
    return len(files)


def peer_samples(files, round_):
    return sum(bool(observation.encode()) for path in files for _, observation, _ in peer_steps(path))


def our_samples(store, features, size, count, round_):
    batches = Batches(store, features, size, seed=round_)
    return sum(len(batches[step][1]) for step in range(count // size))


def main(logs, scratch):
    describe_machine()
    convert_games(logs, scratch / "mjai")
    files = sorted((scratch / "mjai").rglob("*.mjson"))[:PEER_GAMES]
    reading = {
        "riichienv, replaying mjai": partial(peer_replay, files),
        "pack, from mjlog": lambda round_: pack([logs], scratch / f"store{round_}")[0].games,
        "check, from mjlog, with the shuffle seed": lambda _: check_games([logs]).games,
        "check, from mjai": lambda _: check_games([scratch / "mjai"]).games,
    }
    report("Logs", "games", rates(reading))
    with Store(scratch / "store0") as store:
        print(f"  a packed game takes {store.path.stat().st_size / len(store):,.0f} bytes")
        sampling = {
            "riichienv, in order": partial(peer_samples, files),
            "v3 batches of 2048, shuffled": partial(our_samples, store, "v3", 2048, 2**19),
            "v3 batches of 256, shuffled": partial(our_samples, store, "v3", 256, 2**19),
            "choices batches of 512 (with look-ahead), shuffled": partial(our_samples, store, "choices", 512, 2**15),
        }
        report("Training samples", "samples", rates(sampling))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
