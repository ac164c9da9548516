"""A self-play actor beside its network alone on ready batches: python benchmarks/selfplay.py [MODEL]"""

import sys
from functools import partial

from common import describe_machine, rates, report  # isort: skip
from arena import network_alone

from sakiyomi.mahjong import Rules
from sakiyomi.mahjong.agents.model import Model
from sakiyomi.mahjong.selfplay.actor import Job, play
from sakiyomi.mahjong.selfplay.settings import SelfPlay

if __name__ == "__main__":
    describe_machine()
    model = Model(sys.argv[1] if len(sys.argv) > 1 else "default")

    def actor(tables, round_):
        """Only the decisions that reach the network count. Round 0 is the warm-up."""
        return len(play(Job(model.path, model.path, round_, Rules(), tables if round_ else 1, 0, None)).keys)

    actors = {f"an actor, {tables} tables": partial(actor, tables) for tables in (SelfPlay().tables, 256)}
    report("Model decisions", "decisions", rates(network_alone(model) | actors, 1))
