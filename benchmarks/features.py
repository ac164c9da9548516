"""The cost of each encoder over real games' decisions: python benchmarks/features.py FOLDER_OF_LOGS"""

import sys
import time
from collections import Counter
from itertools import islice
from pathlib import Path

from common import describe_machine

from sakiyomi.mahjong.features.observe import ENCODERS
from sakiyomi.mahjong.features.planes import lookahead_planes
from sakiyomi.mahjong.records.decisions import decisions_of
from sakiyomi.mahjong.records.sources import Findings, map_games

GAMES = 100

if __name__ == "__main__":
    describe_machine()
    encoders, seconds, decisions = ENCODERS | {"the look-ahead alone": lookahead_planes}, Counter(), 0
    games = map_games(lambda game, _: decisions_of(game.record), [Path(sys.argv[1])], Findings(), chunk=1)
    for number, found in enumerate(islice(games, GAMES + 1)):  # the first warms up
        decisions += len(found) * bool(number)
        for name, encode in encoders.items():
            started = time.perf_counter()
            encode(found.tables, found.hands)
            seconds[name] += (time.perf_counter() - started) * bool(number)
    for name, spent in seconds.items():
        print(f"  {name:24}{1e6 * spent / decisions:8.1f} µs a decision, over {decisions:,}")
