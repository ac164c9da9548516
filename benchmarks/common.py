"""Timing and reporting for the benchmarks. Every figure is taken beside its peer's, in one run, on one thread."""

import os
import platform
import statistics
import time
from pathlib import Path

for _variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"):
    os.environ[_variable] = "1"

ROUNDS = 5


def rates(contenders, rounds=ROUNDS):
    """The median rate of each function, run in turns after one warm-up.

    A function returns how much it did, or that and the seconds to count.
    """
    samples = {name: [] for name in contenders}
    for round_ in range(rounds + 1):
        for name, work in contenders.items():
            started = time.perf_counter()
            done = work(round_)
            amount, seconds = done if isinstance(done, tuple) else (done, time.perf_counter() - started)
            samples[name].append(amount / seconds)
    return {name: statistics.median(values[1:]) for name, values in samples.items()}


def report(title, unit, measured):
    """Print rates as ratios to the first."""
    peer = next(iter(measured.values()))
    print(f"\n{title}")
    for name, rate in measured.items():
        print(f"  {name:52}{rate:14,.{0 if rate > 100 else 2}f} {unit}/s {rate / peer:8.2f}x", flush=True)


def use_one_core():
    """For this process and all that it starts. JAX has no other switch."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def describe_machine():
    cpuinfo = Path("/proc/cpuinfo")
    models = (
        [line.split(": ")[1] for line in cpuinfo.read_text().splitlines() if "model name" in line]
        if cpuinfo.exists()
        else []
    )
    print(
        f"{models[0] if models else platform.processor()}, {os.cpu_count()} cores, Python {platform.python_version()}"
    )
