"""A self-play actor beside its network alone on ready batches: python benchmarks/selfplay.py [MODEL]"""

import sys

from common import describe_machine, rates, report  # isort: skip
from arena import network_alone

from sakiyomi.mahjong import Rules
from sakiyomi.mahjong.agents.model import Model
from sakiyomi.mahjong.selfplay.actor import Job, play
from sakiyomi.mahjong.selfplay.settings import SelfPlay

if __name__ == "__main__":
    describe_machine()
    model, tables = Model(sys.argv[1] if len(sys.argv) > 1 else "default"), SelfPlay().tables

    def actor(round_):
        """Only the decisions that reach the network count."""
        return len(play(Job(model.path, model.path, round_, Rules(), tables, 0, None)).keys)

    report("Model decisions", "decisions", rates(network_alone(model) | {f"an actor, {tables} tables": actor}, 3))
