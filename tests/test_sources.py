import bz2
import gzip
import io
import json
import lzma
import random
import sqlite3
import tarfile
import zipfile
from compression import zstd
from contextlib import closing

import pytest
from helpers import lively_game
from mjlog_writer import write_mjlog

from sakiyomi.mahjong import Rules
from sakiyomi.mahjong.records.decisions import decisions_of
from sakiyomi.mahjong.records.mjai_writer import game_messages, write_mjai
from sakiyomi.mahjong.records.sources import Findings, check_games, load_game, map_games, only_game
from sakiyomi.mahjong.records.store import Store
from sakiyomi.mahjong.records.tenhou6_writer import write_tenhou6

WRITERS = write_mjlog, write_mjai, write_tenhou6
COMPRESSORS = gzip.compress, bz2.compress, zstd.compress, lzma.compress


def text_of(seed, write=write_mjlog):
    return write(lively_game(seed).record())


def zipped(members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def tarred(members):
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return stream.getvalue()


def read_all(path):
    findings = Findings()
    return dict(map_games(lambda game, name: (name, game.record), [path], findings)), findings


@pytest.mark.parametrize("in_folder", [False, True])
@pytest.mark.parametrize(
    "wrap",
    [
        zipped,
        tarred,
        lambda members: zstd.compress(tarred(members)),
        lambda members: gzip.compress(zipped(members)),
    ],
)
def test_archives_hold_any_format_under_any_name(tmp_path, wrap, in_folder):
    members = {f"牌譜/{seed}&tw={seed}.BIN": COMPRESSORS[seed](text_of(seed, WRITERS[seed % 3])) for seed in range(4)}
    members |= {"inner.zip": zipped({"4": text_of(4)}), "notes.txt": b"hello", "__MACOSX/._0": b"\0", "bad.mjlog": b""}
    (tmp_path / "ログ.DAT").write_bytes(wrap(members))
    games, findings = read_all(tmp_path if in_folder else tmp_path / "ログ.DAT")
    assert [list(game_messages(game)) for game in games.values()] == [lively_game(seed).events() for seed in range(5)]
    assert [game.owner for game in games.values()] == [0, 1, 2, 3, None]
    assert list(games)[4] == f"{tmp_path}/ログ.DAT/inner.zip/4"
    assert [one["source"].rpartition("/")[2] for one in findings.skipped + findings.failed] == [
        "notes.txt",
        "bad.mjlog",
    ]


@pytest.mark.parametrize(
    ("columns", "row"),
    [
        (
            "id, date, num_players, is_tonpu, is_processed, was_error, log",
            lambda name, three, log: (name, "", 4 - three, 0, 1, 0, log),
        ),
        (
            "log_id, date, is_tonpusen, is_sanma, is_processed, was_error, log_content",
            lambda name, three, log: (name, "", 0, three, 1, 0, log or ""),
        ),
    ],
)
def test_a_downloaders_database_is_read_and_left_alone(run, tmp_path, columns, row):
    path, logs = tmp_path / "2024.db", [gzip.compress(text_of(0)), bz2.compress(text_of(1)), None, None, b"x"]
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE TABLE logs({columns})")
        rows = [
            row(f"202{number}010100gm-00a9-0000-0000000{number}", number == 4, log) for number, log in enumerate(logs)
        ]
        database.executemany("INSERT INTO logs VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
    before = path.read_bytes()
    for place in (path, tmp_path):
        games, findings = read_all(place)
        assert [game.year for game in games.values()] == [2020, 2021]
        assert [one["reason"][:14] for one in findings.skipped] == ["2 rows: their ", "1 rows: three-"]
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])
    assert "--game N" in run("review", path).stderr
    assert load_game(path, 2).final_scores == tuple(lively_game(1).scores)


@pytest.mark.parametrize(
    "spell",
    [
        json.dumps,
        lambda events: json.dumps(events, indent=1),
        lambda events: "\n".join(json.dumps(event, indent=1) for event in events),
        lambda events: "\r\n".join(json.dumps(events[at : at + 7]) for at in range(0, len(events), 7)),
        lambda events: "\r".join(map(json.dumps, events)),
        lambda events: "\n".join(map(json.dumps, [{"type": "hello"}, *events[:9], events[9:]])),
    ],
)
def test_mjai_may_be_laid_out_in_any_way(spell):
    events = lively_game(0).events()
    assert list(game_messages(only_game(spell(events).encode(), "log"))) == events


def test_one_seats_stream_serves_every_command(run, tmp_path):
    game, log = lively_game(0), tmp_path / "seen.mjson"
    log.write_text("\n".join(map(json.dumps, game.events(2))))
    seen, whole = decisions_of(load_game(log)), decisions_of(game.record(), 1 << 2)
    assert (seen.choices.tobytes(), seen.hands.tobytes()) == (whole.choices.tobytes(), whole.hands.tobytes())
    assert (
        run("pack", log, "-o", tmp_path / "store").returncode
        == run("convert", tmp_path / "store", tmp_path / "back.mjson").returncode
        == 0
    )
    assert write_mjai(load_game(log)) == (tmp_path / "back.mjson").read_bytes()
    (tmp_path / "whole.mjson").write_bytes(write_mjai(game.record()))

    def report(*arguments):
        return json.loads(run(*arguments, "--json").stdout)

    assert report("review", log)["decisions"] == report("review", tmp_path / "whole.mjson", "--seat", 2)["decisions"]
    assert report("stats", tmp_path / "store") == report("stats", tmp_path / "whole.mjson") | {"decisions": len(seen)}
    assert (
        report("eval", log)["discard"] == report("eval", tmp_path / "whole.mjson", "--player", game.names[2])["discard"]
    )
    assert "seat 2's view" in run("review", log, "--seat", 0).stderr


def test_an_impossible_stream_is_refused():
    events = lively_game(0).events(2)
    del events[3]
    with pytest.raises(ValueError, match=r"East 1: event 2 .* out of turn"):
        only_game(json.dumps(events).encode(), "log")


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
@pytest.mark.parametrize("write", WRITERS)
def test_a_cut_off_games_finished_hands_can_be_reviewed(run, tmp_path, write, compress):
    content = compress(text_of(0, write))
    (tmp_path / "cut").write_bytes(content[: len(content) * 2 // 3])
    record, whole = load_game(tmp_path / "cut"), lively_game(0).record()
    assert 2 < len(record.hands) < len(whole.hands)
    assert list(game_messages(record))[1:-1] == lively_game(0).events()[1 : len(list(game_messages(record))) - 1]
    assert "cut off" in record.note
    assert "cut off" in check_games([tmp_path / "cut"]).failed[0]["error"]


def nested(content, times):
    return nested(gzip.compress(content, 1), times - 1) if times else content


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lambda: b"<!DOCTYPE html><html><body>404</body></html>", "a web page"),
        (lambda: text_of(0, write_mjai).decode().encode("utf-16"), "UTF-16"),
        (lambda: b"https://tenhou.net/0/?log=2024010100gm-00a9-0000-00000000", "the link itself"),
        (lambda: zipped({"a": text_of(0)})[:-30], "zip archive is damaged or cut off"),
        (lambda: tarred({"a": b"", "b": b""})[:600], "tar archive is damaged or cut off"),
        (lambda: nested(text_of(0), 7), "more than 6 times"),
        (lambda: zstd.compress(bytes(2**27)), "200 times its size"),
        (lambda: b'{"type":"start_game","x":"' + b"a" * 2**21 + b'"}', "more than 1 MB"),
    ],
)
def test_the_cause_is_named(tmp_path, content, words):
    (tmp_path / "log").write_bytes(content())
    assert words in check_games([tmp_path / "log"]).failed[-1]["error"]


def test_damaged_archives_and_streams_give_findings(tmp_path):
    dice, short = random.Random(0), lively_game(2, Rules("hand"))
    members = {"a": write_mjlog(short.record()), "b": gzip.compress(write_tenhou6(short.record()))}
    forms = [
        zipped(members),
        tarred(members)[:6000],
        json.dumps(short.events(1)).encode(),
        *(pack(members["a"]) for pack in COMPRESSORS),
    ]
    for number in range(700):
        content = bytearray(forms[number % len(forms)])
        at, other = dice.randrange(len(content)), dice.randrange(len(content))
        content[at : at + dice.randrange(3)] = content[other : other + dice.randrange(3)]
        (tmp_path / f"{number}.gz").write_bytes(content)
    findings = check_games([tmp_path])
    assert findings.games > 100
    assert len(findings.failed) > 300


def test_convert_keeps_an_archives_members_inside_the_target(run, tmp_path):
    (tmp_path / "logs.zip").write_bytes(zipped({"../../out.mjlog": text_of(0), "/a/b.mjai.json.zst": text_of(1)}))
    assert run("convert", tmp_path / "logs.zip", tmp_path / "deep" / "er").returncode == 0
    assert {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*.mjson")} == {
        "deep/er/out.mjson",
        "deep/er/a/b.mjson",
    }


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        (["--level", "Houou"], [0, 2]),
        (["--length", "east"], [2]),
        (["--year", "2019-2023", "--year", "2030"], [0, 1]),
        (["--player", "Ann", "--level", "tokujou,houou", "--year", "2023"], [1]),
        (["--player", "Nobody"], []),
    ],
)
def test_pack_filters_logs_and_stores(run, tmp_path, options, kept):
    games = [lively_game(0), lively_game(1), lively_game(2, Rules("east"))]
    ids = ["2019010100gm-00a9", "2023010100gm-0029", "2024010100gm-00e1"]
    members = {f"{name}-0000-0123abcd.mjson": write_mjai(game.record()) for name, game in zip(ids, games, strict=True)}
    (tmp_path / "logs.tar").write_bytes(tarred(members))
    run("pack", tmp_path / "logs.tar", "-o", tmp_path / "all")
    for source in ("logs.tar", "all"):
        report = json.loads(run("pack", tmp_path / source, "-o", tmp_path / "some", *options, "--json").stdout)
        assert (report["games"], report["filtered"]) == (len(kept), 3 - len(kept))
    if kept:
        with Store(tmp_path / "some") as store:
            assert [store.read(index).year for index in range(len(store))] == [int(ids[one][:4]) for one in kept]


def test_a_filter_says_what_it_cannot_tell(run, logs, tmp_path):
    assert "its year is unknown" in run("pack", logs / "00.mjlog", "-o", tmp_path, "--year", 2024).stderr
    assert run("pack", logs, "-o", tmp_path, "--level", "top").returncode == 2
