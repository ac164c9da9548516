"""Games that the model plays for show."""

import random

from sakiyomi.mahjong.agents.flow import choose
from sakiyomi.mahjong.agents.model import Model
from sakiyomi.mahjong.play.game import Game
from sakiyomi.mahjong.records.check import check
from sakiyomi.mahjong.review.game import review_game
from sakiyomi.mahjong.rules.settings import Rules


def play_demo(model: Model, seed: int | None, rules: Rules = Rules()) -> Game:
    """The model plays all seats. Seat 0 samples its moves instead of taking the likeliest."""
    game = Game(seed, rules)
    dice = random.Random(game.seed)
    while not game.over:
        actions = {}
        for seat in game.legal_actions():
            policy = model.policy(*game.state(seat))
            actions[seat] = choose(policy)[0] if seat else dice.choices(range(policy.shape[1]), policy[0])[0]
        game.step(actions)
    return game


def warm_up_review(model: Model) -> None:
    """Load or compile the kernels of play and review now, so that no request waits for them."""
    review_game(check(play_demo(model, 0, Rules("hand")).record()).record, 0, model).page_data()
