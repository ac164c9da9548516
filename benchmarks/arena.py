"""An arena match beside its network alone on ready batches: python benchmarks/arena.py [MODEL]

The network is given observations that are already encoded, sorted by length and cut to the size it runs best at.
"""

import sys
import time

from common import describe_machine, rates, report  # isort: skip
import numpy as np

from sakiyomi.learning.model_file import ModelFile
from sakiyomi.mahjong import VectorGame
from sakiyomi.mahjong.agents.model import Model
from sakiyomi.mahjong.arena.match import play_match
from sakiyomi.mahjong.features.observe import by_length

GAMES = 256
asked = 0


def count_decisions(act_on):
    def counting(self, tables, hands):
        global asked
        asked += len(hands)
        return act_on(self, tables, hands)

    return counting


def ready_observations(model):
    tables, seen = VectorGame(64, seed=0), []
    for _ in range(256):
        seen.append(tables.observe(model.features))
        tables.step(model.act_on(*tables.state()))
    return {name: np.concatenate([one[name] for one in seen]) for name in seen[0]}


def network_alone(model):
    network, seen = ModelFile(model.path), ready_observations(model)

    def alone(size):
        batches, started = [batch for _, batch in by_length(seen, size)], time.perf_counter()
        for batch in batches:
            network.run(batch, ["policy"])
        return len(seen["legal"]), time.perf_counter() - started

    best = min((16, 32, 64, 128, 256), key=lambda size: alone(size)[1])
    return {f"the network alone, batches of {best}": lambda _: alone(best)}


def main(name):
    describe_machine()
    contenders = network_alone(Model(name))

    def match(champion, round_):
        before = asked
        play_match(name, champion, GAMES, seed=round_)
        return asked - before

    Model.act_on = count_decisions(Model.act_on)
    contenders |= {
        "arena against itself": lambda round_: match(name, round_),
        "arena against shanten (the model's decisions only)": lambda round_: match("shanten", round_),
    }
    report("Model decisions", "decisions", rates(contenders, 3))


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "default")
