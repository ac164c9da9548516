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

from sakiyomi.mahjong import Move, Rules, Seat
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


def compare(seat, event, theirs, differences, seed):
    ours = {key(action.to_mjai()) for action in seat.legal_actions()}
    if ours != theirs:
        extra, missing = (sorted({action[0] for action in actions}) for actions in (ours - theirs, theirs - ours))
        kind = f"on {event['type']}, only sakiyomi offers {extra}, only riichienv {missing}"
        differences.setdefault(kind, []).append(f"seed {seed}, {seat}, {event}: {sorted(ours ^ theirs)}")
    return ours & theirs


def play(seed, rules, counts, differences):
    env = riichienv.RiichiEnv("4p-red-half", seed=seed, rule=riichienv.GameRule.default_tenhou())
    seats, dice, asked = [Seat(seat, rules) for seat in range(4)], random.Random(seed), env.reset()
    while not env.done():
        views, replies = env.get_observations([seat for seat in range(4) if seat not in asked]) | asked, {}
        for number, seat in enumerate(seats):
            legal = views[number].legal_actions() if number in asked else []
            offered = {key(json.loads(one.to_mjai())): one for one in legal}
            events = [json.loads(event) for event in views[number].new_events()]
            for event in events:
                seat.update(event)
                counts[event["type"]] += number == 0
                # The referee asked nobody about an earlier event of the batch.
                common = compare(seat, event, set(offered) if event is events[-1] else set(), differences, seed)
            if offered:
                counts["decisions"] += 1
                replies[number] = offered[key(pick(seat, common, dice).to_mjai()) if common else ("none", "")]
        asked = env.step(replies)


def report(title, rules, wanted):
    counts, differences = Counter(), {}
    while counts["decisions"] < wanted:
        play(counts["games"], rules, counts, differences)
        counts["games"] += 1
    print(f"{title}: {', '.join(f'{count:,} {name}' for name, count in counts.most_common())}")
    print(f"  {sum(map(len, differences.values())):,} differences")
    for kind, cases in differences.items():
        print(f"  {len(cases):,} times {kind}", *cases[:3], sep="\n      ", flush=True)


if __name__ == "__main__":
    report("A control that must differ, with our open tanyao off", Rules(open_tanyao=False), 50_000)
    report("Tenhou's rules", Rules(), int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
