import json
import shlex
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from helpers import lively_game

from sakiyomi.errors import UsageError
from sakiyomi.intervals import Averages
from sakiyomi.mahjong import Rules
from sakiyomi.mahjong.arena import match
from sakiyomi.mahjong.arena.match import play_match
from sakiyomi.mahjong.records.sources import load_game

CLIENT = shlex.join([sys.executable, str(Path(__file__).parent / "clients.py")])
ONE_HAND = Rules("hand")


def test_equal_players_tie_exactly_on_duplicate_walls():
    report = play_match("shanten", "shanten", 40, seed=1)
    assert (report["challenger"]["average_rank"], report["challenger"]["interval"]) == (2.5, [2.5, 2.5])
    assert report["challenger"]["ranks"] == [10] * 4
    assert (report["challenger"]["points"], report["champion"]["score"]) == (0, 25000)


@pytest.mark.parametrize("model", ["default", "strong"])
def test_a_shipped_model_beats_shanten(run, model):
    report = json.loads(run("arena", model, "shanten", "--games", 47, "--seed", 1, "--json").stdout)
    assert (report["games"], report["champion"]["games"]) == (48, 144)
    assert report["challenger"]["interval"][1] < 2.2


def test_any_number_of_workers_gives_the_same_result():
    alone, shared = (play_match("default", "shanten", 300, seed=2, rules=ONE_HAND, workers=count) for count in (1, 2))
    assert alone == shared != play_match("default", "shanten", 300, seed=3, rules=ONE_HAND)


def test_a_stopped_match_resumes_without_replaying(tmp_path, monkeypatch):
    def stop(games):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        play_match("shanten", "tsumogiri", 512, seed=5, folder=tmp_path, advance=stop)
    whole, played, play_block = play_match("shanten", "tsumogiri", 512, seed=5), [], match.play_block
    monkeypatch.setattr(match, "play_block", lambda *arguments: played.append(arguments[-1]) or play_block(*arguments))
    assert play_match("shanten", "tsumogiri", 512, folder=tmp_path) == whole
    assert played == [range(64, 128)]
    with pytest.raises(UsageError, match="other players"):
        play_match("shanten", "shanten", 512, folder=tmp_path)


def test_logs_pass_check_and_give_the_same_figures(run, tmp_path):
    report = json.loads(run("arena", "shanten", "tsumogiri", "--games", 12, "-o", tmp_path, "--logs", "--json").stdout)
    stats = json.loads(run("stats", tmp_path / "logs", "--json").stdout)
    assert (stats["games"], stats["failed"]) == (12, [])
    for side in ("challenger", "champion"):
        assert all(report[side][key] == value for key, value in stats["players"][side].items() if "interval" not in key)
    games = [load_game(tmp_path / "logs" / f"000001-{seat}.mjson") for seat in range(4)]
    assert [game.names.index("challenger") for game in games] == [0, 1, 2, 3]
    assert len({game.hands["dealt"][0].tobytes() for game in games}) == 1


def test_an_outside_command_and_a_python_agent_match_their_built_in_equal(tmp_path):
    (tmp_path / "idle.py").write_text(
        "class Idle:\n    def act(self, seat):\n        return max({37, 50} & set(map(int, seat.legal_actions())))\n"
    )

    def figures(challenger, champion):
        report = play_match(challenger, champion, 8, seed=1, rules=Rules("east"))
        return [report[side] | {"name": None} for side in ("challenger", "champion")]

    assert (
        figures(f"{CLIENT} x", "shanten")
        == figures(f"{tmp_path / 'idle.py'}:Idle", "shanten")
        == figures("tsumogiri", "shanten")
    )
    assert figures("shanten", f"{CLIENT} x") == figures("shanten", "tsumogiri")


def test_a_side_that_is_dropped_fails_the_match(run):
    done = run("arena", "false", "shanten", "--games", 4, "--game_type", "one_kyoku")
    assert done.returncode == 1
    assert "challenger: false was dropped 4 times" in done.stderr


def test_stats_count_what_the_events_show(run, logs):
    counts, yaku, ranks = Counter(), Counter(), [lively_game(seed).ranks[1] for seed in range(12)]
    for event in (event for seed in range(12) for event in lively_game(seed).events()):
        kind, is_own = event["type"], event.get("actor") == 1
        if kind == "start_kyoku":
            counts["hands"], once = counts["hands"] + 1, set()
        happened = {
            "win": kind == "hora" and is_own,
            "deal_in": kind == "hora" and event["target"] == 1 and not is_own,
            "riichi": kind == "reach" and is_own,
            "call": kind in ("chi", "pon", "daiminkan") and is_own,
        }
        for name in [name for name in happened if happened[name] and name not in once]:
            counts[name] += 1
            once.add(name)
        yaku.update(dict(event["yakus"]) if happened["win"] else {})
    report = json.loads(run("stats", logs, "--player", "Bo", "--points", "3,2,1,0", "--json").stdout)["players"]["Bo"]
    assert {name: report[f"{name}_rate"] for name in happened} == {
        name: counts[name] / counts["hands"] for name in happened
    }
    assert (report["average_rank"], report["points"]) == pytest.approx((np.mean(ranks), 4 - np.mean(ranks)))
    assert (report["yaku"]["riichi"], report["yaku"]["dora"]) == (yaku["reach"], yaku["dora"])
    assert "all 4 players" in run("stats", logs).stdout


@pytest.mark.parametrize("groups", [3, 12, 200])
def test_intervals_cover_the_truth_95_times_in_100(groups):
    random, averages = np.random.default_rng(groups), Averages(4000)
    for _ in range(groups):
        averages.add(4 * random.normal(size=4000), 4)
    covered = [low < 0 < high for low, high in map(averages.interval, range(4000))]
    assert np.mean(covered) == pytest.approx(0.95, abs=0.012)
