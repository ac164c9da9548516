"""`sakiyomi review` as a whole process, first with an empty cache: python benchmarks/review.py LOG..."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import describe_machine


def run(log, cache, *options):
    """Seconds, and the peak of resident memory in MB."""
    started, environment = time.perf_counter(), os.environ | {"SAKIYOMI_CACHE": cache}
    process = subprocess.Popen(
        [sys.executable, "-m", "sakiyomi", "review", log, *options], stdout=subprocess.DEVNULL, env=environment
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


if __name__ == "__main__":
    describe_machine()
    with tempfile.TemporaryDirectory() as folder:
        print("first run: {:.1f} s, {:.0f} MB".format(*run(sys.argv[1], folder)))
        reports = {log: Path(folder, f"{number}.html") for number, log in enumerate(sys.argv[1:])}
        for name, runs in {
            "as text": [run(log, folder) for log in reports],
            "as a report": [run(log, folder, "-o", report) for log, report in reports.items()],
        }.items():
            seconds, megabytes = zip(*runs, strict=True)
            print(
                f"{len(runs)} logs {name}: median {statistics.median(seconds):.2f} s,",
                f"at most {max(seconds):.2f} s and {max(megabytes):.0f} MB",
            )
        print(f"the largest report has {max(report.stat().st_size for report in reports.values()) / 1e6:.2f} MB")
