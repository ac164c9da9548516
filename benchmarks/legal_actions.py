"""Compare legal actions with riichienv's, as it referees: python benchmarks/legal_actions.py [DECISIONS]

A replay shows that what was played is legal, but not that what is offered is. Here four Seats follow each game,
and at every moment all four must offer what riichienv does. The play reaches riichi and wins, makes most kans,
and now and then calls or declines a win at random.
"""

import json
import random
import sys
from collections import Counter

import riichienv

from sakiyomi.mahjong import Move, Seat
from sakiyomi.mahjong.agents.simple import ShantenAgent


def key(action):
    """riichienv does not tell tsumogiri apart, and names only some actions' tiles."""
    kind = action["type"]
    return (
        kind,
        action["pai"] if kind in ("dahai", "kakan") else "",
        *sorted(action.get("consumed", ()) if kind != "kakan" else ()),
    )


def pick(seat, common, dice):
    legal = [action for action in seat.legal_actions() if key(action.to_mjai()) in common]
    rare = [
        action for action in legal if action.index >= Move.KAN or action.index in (Move.OPEN_KAN, Move.NINE_TERMINALS)
    ]
    if rare and dice.random() < 0.8:
        return dice.choice(rare)
    wanted = ShantenAgent().act(seat)
    eagerness = 0.25 if wanted.index in (Move.PASS, Move.WIN) and seat.seat % 2 else 0.03
    return wanted if wanted in legal and dice.random() > eagerness else dice.choice(legal)


def explain(seat, events, ours, theirs):
    """Name the kind of a difference."""
    extra, missing = ({action[0] for action in actions} for actions in (ours - theirs, theirs - ours))
    return f"only sakiyomi offers {sorted(extra)}, only riichienv {sorted(missing)}"


def play(seed, counts, differences):
    env = riichienv.RiichiEnv("4p-red-half", seed=seed, rule=riichienv.GameRule.default_tenhou())
    seats, dice, asked, events = (
        [Seat(seat) for seat in range(4)],
        random.Random(seed),
        env.reset(),
        [[] for _ in range(4)],
    )
    while not env.done():
        views, replies = env.get_observations([seat for seat in range(4) if seat not in asked]) | asked, {}
        for number, seat in enumerate(seats):
            for event in map(json.loads, views[number].new_events()):
                seat.update(event)
                events[number].append(event)
                counts[event["type"]] += number == 0
            offered = (
                {key(json.loads(one.to_mjai())): one for one in views[number].legal_actions()}
                if number in asked
                else {}
            )
            ours = {key(action.to_mjai()) for action in seat.legal_actions()}
            if ours != offered.keys():
                kind = explain(seat, events[number], ours, set(offered))
                differences.setdefault(kind, []).append(
                    f"seed {seed}, {seat}, after {events[number][-1]}: {ours ^ offered.keys()}"
                )
            if offered:
                counts["decisions"] += 1
                common = ours & offered.keys()
                replies[number] = offered[key(pick(seat, common, dice).to_mjai()) if common else ("none", "")]
        asked = env.step(replies)


def main(wanted):
    counts, differences = Counter(), {}
    while counts["decisions"] < wanted:
        play(counts["games"], counts, differences)
        counts["games"] += 1
    print(", ".join(f"{count:,} {name}" for name, count in counts.most_common()))
    for kind, cases in differences.items():
        print(f"{len(cases):,} times: {kind}", *cases[:3], sep="\n    ")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
