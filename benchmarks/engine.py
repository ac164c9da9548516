"""Random hanchan beside riichienv: python benchmarks/engine.py"""

import random
import time
from functools import partial

from common import describe_machine, rates, report  # isort: skip
import numpy as np
import riichienv

from sakiyomi.mahjong import Game, VectorGame

GAMES = 20


def peer(round_, observing=False):
    decisions = 0
    for seed in range(GAMES * round_, GAMES * (round_ + 1)):
        env = riichienv.RiichiEnv("4p-red-half", skip_mjai_logging=True, seed=seed)
        seen = env.reset()
        while not env.done():
            decisions += len(seen)
            for observation in seen.values() if observing else ():
                observation.encode()
            seen = env.step({seat: random.choice(one.legal_actions()) for seat, one in seen.items()})
    return decisions


def single(round_):
    decisions = 0
    for seed in range(GAMES * round_, GAMES * (round_ + 1)):
        game = Game(seed)
        while not game.over:
            legal = game.legal_actions()
            decisions += len(legal)
            game.step({seat: random.choice(actions) for seat, actions in legal.items()})
    return decisions


def random_actions(mask, generator):
    places = np.flatnonzero(mask)
    firsts = np.searchsorted(places, np.arange(len(mask) + 1) * mask.shape[1])
    return places[firsts[:-1] + (generator.random(len(mask)) * np.diff(firsts)).astype(int)] % mask.shape[1]


def vector(round_, count, observing=False):
    """Long enough for every table to finish a game. Without observations, choosing the actions is not timed."""
    generator, steps, choosing = np.random.default_rng(round_), 1200, 0.0
    started = time.perf_counter()
    tables = VectorGame(count, seed=round_)
    for _ in range(steps):
        mask = tables.observe()["legal"] if observing else tables.legal_mask()
        before = time.perf_counter()
        actions = random_actions(mask, generator)
        choosing += 0 if observing else time.perf_counter() - before
        tables.step(actions)
    return count * steps, time.perf_counter() - started - choosing


if __name__ == "__main__":
    describe_machine()
    sizes = (64, 1024)
    batched = {f"VectorGame({count})": partial(vector, count=count) for count in sizes}
    report("Random play", "decisions", rates({"riichienv": peer, "Game": single} | batched))
    observed = {name: partial(work, observing=True) for name, work in ({"riichienv": peer} | batched).items()}
    report("Random play with observations, all timed", "decisions", rates(observed))
