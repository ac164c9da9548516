import gzip
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from helpers import lively_game, play, rig

from sakiyomi.errors import MalformedError, UnsupportedError
from sakiyomi.mahjong import Rules
from sakiyomi.mahjong.records.check import check
from sakiyomi.mahjong.records.mjai_writer import game_messages, write_mjai
from sakiyomi.mahjong.records.pack import pack
from sakiyomi.mahjong.records.sources import Findings, check_games, map_games
from sakiyomi.mahjong.records.store import Store, is_store, to_row
from sakiyomi.mahjong.training.batches import Batches

STORED = Path(__file__).parent / "stored"


@pytest.fixture
def store(logs, tmp_path):
    pack([logs], tmp_path / "store")
    return tmp_path / "store"


def alter(store, statement):
    with closing(sqlite3.connect(store / "games.sqlite")) as database, database:
        database.execute(statement)


def test_a_store_gives_back_whole_games(store):
    with Store(store) as opened:
        for seed in range(12):
            assert list(game_messages(check(opened.read(seed)).record)) == lively_game(seed).events()


@pytest.mark.parametrize("declaring", [1, 2])
def test_a_double_ron_keeps_its_ura_with_the_winner_in_riichi(tmp_path, declaring):
    game = rig({1: "234m234p22s678s67m", 2: "345m345p33s678p67m"}, "1z 2z 3z 4z 8m", rules=Rules("hand"))
    play(game, f"{declaring} riichi", f"{declaring} discard", "1 ron, 2 ron")
    with Store(tmp_path, writing=True) as opened:
        opened.add([to_row(check(game.record()), "")])
        assert list(game_messages(check(opened.read(0)).record)) == game.events()


def test_a_store_of_format_1_opens(tmp_path):
    shutil.copytree(STORED / "store-1", tmp_path / "store")
    with Store(tmp_path / "store") as opened:
        assert write_mjai(check(opened.read(0)).record) == gzip.decompress((STORED / "store-1.mjson.gz").read_bytes())


def test_pack_drops_duplicates_names_bad_files_and_goes_on(run, logs, tmp_path):
    messy = tmp_path / "牌譜"
    shutil.copytree(logs, messy / "inner")
    (messy / "again.MJSON").write_bytes(gzip.compress(write_mjai(lively_game(0).record())))
    (messy / "cut.mjlog").write_bytes((logs / "00.mjlog").read_bytes()[:999])
    (messy / "sanma.mjlog").write_text('<mjloggm><GO type="185"/>')
    (messy / "notes.txt").write_text("my games")
    done = run("pack", messy, messy / "missing", "-o", tmp_path / "store", "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["games"], report["added"], report["duplicates"]) == (1, 13, 12, 1)
    assert [Path(row["source"]).name for row in report["failed"]] == ["cut.mjlog", "missing"]
    assert [Path(row["source"]).name for row in report["skipped"]] == ["notes.txt", "sanma.mjlog"]
    assert json.loads(run("pack", logs, "-o", tmp_path / "store", "--json").stdout)["added"] == 0


def test_workers_give_the_same_rows_in_the_same_order(logs):
    alone, shared = Findings(), Findings()
    assert list(map_games(to_row, [logs], shared, 2, chunk=2, local=1)) == list(map_games(to_row, [logs], alone))
    assert alone == shared


@pytest.mark.parametrize(
    ("statement", "error", "reason"),
    [
        ("PRAGMA user_version = 3", UnsupportedError, "format 3"),
        ("PRAGMA application_id = 0", MalformedError, "not a sakiyomi store"),
        ("UPDATE games SET body = substr(body, 1, 500)", MalformedError, "damaged"),
        ("UPDATE games SET hands = hands - 1", MalformedError, "damaged"),
        ("UPDATE games SET red_fives = 0", MalformedError, "damaged"),
    ],
)
def test_a_damaged_or_newer_store_is_named(store, statement, error, reason):
    alter(store, statement)
    with pytest.raises(error, match=reason), Store(store) as opened:
        Batches(opened, "v3", 64)[0]


def rows(batches, steps):
    for step in steps:
        seen, actions = batches[step]
        for row, action in enumerate(actions):
            assert seen["legal"][row, action]
            yield b"".join(array[row].tobytes() for array in seen.values())


def test_batches_follow_from_seed_and_step(store):
    with Store(store) as opened:
        in_order = list(rows(Batches(opened, "v3", 1024, seed=1), range(30)))
        assert list(rows(Batches(opened, "v3", 1024, seed=1), [29])) == in_order[-1024:]
        assert list(rows(Batches(opened, "v3", 1024, seed=2), [0])) != in_order[:1024]


def test_an_epoch_shows_each_decision_once_and_no_held_out_game(store):
    with Store(store) as opened:
        low, high = (Batches(opened, "v3", 16, splits=splits) for splits in (range(500), range(500, 1000)))
        first, second = (list(rows(batches, range(batches.decisions // 16))) for batches in (low, high))
        assert (len(set(first)), len(set(second))) == (len(first), len(second))
        assert not set(first) & set(second)


def test_a_folder_may_hold_logs_links_and_stores_together(logs, store):
    (store / "linked").symlink_to(logs)
    (store / "loop").symlink_to(store)
    (store / "broken").mkdir()
    (store / "broken" / "games.sqlite").write_bytes(b"not a database" * 99)
    findings = check_games([store])
    assert (findings.games, [row["error"][:20] for row in findings.failed]) == (24, ["the store is damaged"])
    assert not is_store(store)


def test_a_format_1_store_takes_new_games_and_keeps_its_own(logs, tmp_path):
    store = shutil.copytree(STORED / "store-1", tmp_path / "store")
    before = stored_texts(store)
    assert pack([logs / "00.mjlog"], store)[1] == 1
    assert stored_texts(store) == [*before, write_mjai(lively_game(0).record())]


def test_a_format_2_store_opens_with_its_followed_game():
    assert b"".join(stored_texts(STORED / "store-2")) == gzip.decompress((STORED / "store-2.mjson.gz").read_bytes())


def stored_texts(store):
    return list(map_games(lambda game, _: write_mjai(game.record), [store], Findings()))


def test_batches_may_hold_only_some_players_seats(store):
    with Store(store) as opened:
        everyone, two = Batches(opened, "v3", 512), Batches(opened, "v3", 512, players=["Bo", "東風"])
        assert set(two.decisions_at(0).hands["seat"].tolist()) == {1, 2}
        assert two.decisions == everyone.decisions // 2
        with pytest.raises(ValueError, match="no games of those players"):
            Batches(opened, "v3", 512, players=["Nobody"])
        with pytest.raises(ValueError, match="no games without those players"):
            Batches(opened, "v3", 512, without=["Bo"])
