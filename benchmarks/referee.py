"""Four `sakiyomi bot --stdio` processes play hanchan under riichienv: python benchmarks/referee.py [GAMES]

Reports the replies that the referee refuses, and how long a reply takes, pipes included.
"""

import json
import statistics
import subprocess
import sys
import time
from collections import Counter

from common import describe_machine  # isort: skip
import riichienv


def main(games):
    describe_machine()
    command = [sys.executable, "-m", "sakiyomi", "bot", "default", "--stdio", "--seat"]
    bots = [
        subprocess.Popen([*command, str(seat)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        for seat in range(4)
    ]
    replies, seconds = Counter(), []
    for seed in range(games):
        env = riichienv.RiichiEnv("4p-red-half", seed=seed, rule=riichienv.GameRule.default_tenhou())
        asked = env.reset()
        while not env.done():
            actions = {}
            for seat, view in asked.items():
                line, started = f"[{','.join(view.new_events())}]", time.perf_counter()
                print(line, file=bots[seat].stdin, flush=True)
                reply = json.loads(bots[seat].stdout.readline())
                seconds.append(time.perf_counter() - started)
                action = view.select_action_from_mjai(reply)
                replies[reply["type"] if action else f"REFUSED {reply['type']}"] += 1
                actions[seat] = action or view.legal_actions()[0]
            asked = env.step(actions)
    for bot in bots:
        bot.communicate()
    print(f"{games} hanchan; replies: {dict(replies.most_common())}; exit statuses {[bot.returncode for bot in bots]}")
    median, slow = (1000 * value for value in statistics.quantiles(seconds, n=100)[49::49])
    print(f"a reply takes {median:.2f} ms at the median, {slow:.2f} ms at the 99th percentile")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20)
