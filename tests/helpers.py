"""Rigged walls and scripted play."""

import base64
import gzip
import json
import random
import re
from collections import Counter
from functools import cache

from sakiyomi.mahjong import Game, Move, Position, Rules
from sakiyomi.mahjong.agents.simple import ShantenAgent
from sakiyomi.mahjong.records.finding import games_in_bytes
from sakiyomi.mahjong.rules.tiles import SHORT_NAMES, TILES, copies_of, parse_tiles


def _slots(text, size):
    """Tiles for a part of the wall; `_` and whatever is missing are left open."""
    tiles = [tile for word in text.split() for tile in ([None] if word == "_" else parse_tiles(word))]
    assert len(tiles) <= size
    return tiles + [None] * (size - len(tiles))


def rig(hands, draws="", *, kan_draws="", indicators="", ura="", last_draws="", rules=Rules(), shuffle=0, **start):
    """A game whose first hand has these tiles. `draws` start with the dealer's; `last_draws` count from the end."""
    live = _slots(draws, 70)
    for place, tile in enumerate(_slots(last_draws, 70)):
        live[69 - place] = live[69 - place] if tile is None else tile
    wall = [tile for seat in range(4) for tile in _slots(hands.get(seat, ""), 13)]
    wall += live + _slots(kan_draws, 4) + _slots(indicators, 5) + _slots(ura, 5)
    used = Counter(wall)
    rest = [tile for tile in range(TILES) for _ in range(copies_of(tile, rules.red_fives) - used[tile])]
    random.Random(shuffle).shuffle(rest)
    text = "".join(SHORT_NAMES[rest.pop() if tile is None else tile] for tile in wall)
    return Game(0, rules, start=Position(**start), wall=text)


def offers(game, seat):
    return [str(action).removesuffix(" (tsumogiri)") for action in game.legal_actions().get(seat, [])]


def idle(game):
    """A pass or a tsumogiri for each waiting seat."""
    quiet = (Move.PASS, Move.TSUMOGIRI)
    return {seat: next(a for a in actions if a.index in quiet) for seat, actions in game.legal_actions().items()}


def until(game, condition):
    """Idle until the condition holds, which must be within this hand."""
    hands = len(game.record().hands)
    while not condition():
        game.step(idle(game))
        assert condition() or len(game.record().hands) == hands, "the hand ended first"
    return game


def play(game, *moves):
    """Make each move, such as `1 pon` or `2 ron, 3 ron`, at its first chance. Everyone idles in between."""
    for move in moves:
        wanted = {int(part[0]): part[2:] for part in move.split(", ")}

        def found(wanted=wanted):
            legal = game.legal_actions()
            return {seat: [a for a in legal.get(seat, []) if str(a).startswith(text)] for seat, text in wanted.items()}

        until(game, lambda found=found: all(found().values()))
        passes = dict.fromkeys(game.legal_actions(), Move.PASS)
        game.step(passes | {seat: actions[0] for seat, actions in found().items()})
    return game


def turn_of(game, seat):
    """Idle until the seat has drawn."""
    return until(game, lambda: any(a.index == Move.TSUMOGIRI for a in game.legal_actions().get(seat, [])))


def play_out(game):
    """Idle to the end of the first hand."""
    return until(game, lambda: len(game.record().hands))


def of_type(game, kind):
    return [event for event in game.events() if event["type"] == kind]


def types(game):
    return [event["type"] for event in game.events()]


def page_data(page):
    return json.loads(gzip.decompress(base64.b64decode(re.search(rb'data-packed="([^"]*)"', page)[1])))


def lively_actions(game, dice):
    """Moves that reach riichi and wins, with calls, kans and declined wins among them."""
    actions = {}
    for seat, legal in game.legal_actions().items():
        kans = [action for action in legal if "kan" in str(action) or action.index == Move.NINE_TERMINALS]
        if kans and dice.random() < 0.6:
            actions[seat] = dice.choice(kans)
        elif dice.random() < 0.06:
            actions[seat] = dice.choice(legal)
        else:
            actions[seat] = game.match(seat, ShantenAgent().act_on(*game.state(seat))[0])
    return actions


@cache
def lively_game(seed, rules=Rules()):
    game, dice = Game(seed, rules, names=("Ann", "Bo", "東風", "Di")), random.Random(seed)
    while not game.over:
        game.step(lively_actions(game, dice))
    return game


def read_games(content, name="log", **limits):
    """Each unchecked game, until the first fault, which is raised."""
    for _, game in games_in_bytes(content, name, **limits):
        if isinstance(game, Exception):
            raise game
        yield game
