"""The game that `sakiyomi demo` plays."""

import random

from sakiyomi.mahjong.agents.flow import choose
from sakiyomi.mahjong.agents.model import Model
from sakiyomi.mahjong.play.game import Game


def play_demo(model: Model, seed: int | None) -> Game:
    """The model plays all seats. Seat 0 samples its moves instead of taking the likeliest."""
    game = Game(seed)
    dice = random.Random(game.seed)
    while not game.over:
        actions = {}
        for seat in game.legal_actions():
            policy = model.policy(*game.state(seat))
            actions[seat] = choose(policy)[0] if seat else dice.choices(range(policy.shape[1]), policy[0])[0]
        game.step(actions)
    return game
