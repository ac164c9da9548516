"""Commands in processes of their own, with a disk that fills up or a cache that cannot be used."""

import json
import os
import resource
import subprocess
import sys

import pytest

from sakiyomi.mahjong.records.pack import pack
from sakiyomi.mahjong.records.sources import check_games


def run_apart(*arguments, most_bytes=resource.RLIM_INFINITY, **environment):
    return subprocess.run(
        [sys.executable, "-m", "sakiyomi", *map(str, arguments)],
        capture_output=True,
        text=True,
        env=os.environ | environment,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes)),
        check=False,
    )


def test_a_store_that_cannot_grow_keeps_its_games(logs, tmp_path):
    pack([logs / "00.mjlog"], tmp_path)
    done = run_apart("pack", logs, "-o", tmp_path, most_bytes=(tmp_path / "games.sqlite").stat().st_size)
    assert (done.returncode, done.stderr.splitlines()[-1][:9], "Traceback" in done.stderr) == (1, "sakiyomi:", False)
    assert check_games([tmp_path]).games == 1
    assert pack([logs], tmp_path)[1] == 11


def test_a_match_that_cannot_write_goes_on_later(run, tmp_path):
    match = "arena", "shanten", "tsumogiri", "--games", 4, "--seed", 1, "--json"
    done = run_apart(*match, "-o", tmp_path, "--logs", most_bytes=1000)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert str(tmp_path) in done.stderr
    assert json.loads(run(*match, "-o", tmp_path, "--logs").stdout) == json.loads(run(*match).stdout)
    assert check_games([tmp_path / "logs"]).games == 4


@pytest.mark.parametrize("is_damaged", [False, True])
def test_a_cache_that_cannot_be_used_costs_only_time(tmp_path, is_damaged):
    cache = tmp_path / "cache"
    if is_damaged:
        run_apart("reversi", "perft", 1, SAKIYOMI_CACHE=str(cache))
    for path in list(cache.rglob("*.nb?")) if is_damaged else [cache]:
        path.write_bytes(b"")
    assert run_apart("reversi", "perft", 3, SAKIYOMI_CACHE=str(cache)).stdout == "56\n"
