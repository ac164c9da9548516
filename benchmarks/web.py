"""The browser's side, in Chromium: python benchmarks/web.py LOG

Times an upload until its review is drawn, every step through that review with its layout, and the moves of a game.
"""

import json
import shutil
import statistics
import subprocess
import sys
import time
import urllib.request

from common import describe_machine
from playwright.sync_api import sync_playwright

STEP_THROUGH = """async () => {
    const [next, times] = [document.querySelector("[data-unit=event][data-way='1']"), []];
    while (next.ariaDisabled !== "true") {
        await new Promise(requestAnimationFrame);
        const started = performance.now();
        next.click();
        await new Promise((done) => setTimeout(done));  // after this frame's layout and paint
        times.push(performance.now() - started);
    }
    return times;
}"""


def spread(milliseconds):
    median, slow = statistics.quantiles(milliseconds, n=100, method="inclusive")[49::49]
    return f"median {median:.1f} ms, 99th percentile {slow:.1f} ms, at most {max(milliseconds):.1f} ms"


def ask(url, body=None):
    with urllib.request.urlopen(url, body and json.dumps(body).encode()) as reply:
        return json.load(reply)


def play(url):
    game = f"{url}api/games/" + ask(f"{url}api/games", {"opponent": "default"})["key"]
    state, times = ask(game), []
    while state["moves"]:
        started = time.perf_counter()
        state = ask(f"{game}/moves", {"number": state["number"], "action": state["moves"][-1]["index"]})
        times.append(1000 * (time.perf_counter() - started))
    return times


def main(url, log):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(url)
        started = time.perf_counter()
        page.set_input_files("[type=file]", log)
        page.wait_for_selector(".summary")
        print(f"from the upload to the review: {time.perf_counter() - started:.2f} s")
        steps = page.evaluate(STEP_THROUGH)
        print(f"{len(steps):,} steps: {spread(steps)}")
    print(f"a move, and the agents' answers: {spread(play(url))}")


if __name__ == "__main__":
    describe_machine()
    command = [sys.executable, "-m", "sakiyomi", "web", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            main(server.stdout.readline().split()[1], sys.argv[1])
        finally:
            server.terminate()
