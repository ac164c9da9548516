"""`sakiyomi review` as a whole process, first with an empty cache: python benchmarks/review.py LOG..."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from common import describe_machine


def run(log, cache):
    """Seconds, and the peak of resident memory in MB."""
    started, environment = time.perf_counter(), os.environ | {"SAKIYOMI_CACHE": cache}
    process = subprocess.Popen(
        [sys.executable, "-m", "sakiyomi", "review", log], stdout=subprocess.DEVNULL, env=environment
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


if __name__ == "__main__":
    describe_machine()
    with tempfile.TemporaryDirectory() as folder:
        print("first run: {:.1f} s, {:.0f} MB".format(*run(sys.argv[1], folder)))
        seconds, megabytes = zip(*(run(log, folder) for log in sys.argv[1:]), strict=True)
    print(
        f"later, over {len(seconds)} logs: median {statistics.median(seconds):.2f} s,",
        f"at most {max(seconds):.2f} s and {max(megabytes):.0f} MB",
    )
