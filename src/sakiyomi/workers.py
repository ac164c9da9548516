"""Spreading independent jobs over processes."""

import multiprocessing
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import islice
from typing import TypeVar

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")
Advance = Callable[[int], None]  # told how much more is done, for a progress bar


def ignore(done: int) -> None:
    pass


def in_chunks(items: Iterable[Job], size: int) -> Iterator[list[Job]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def map_jobs(work: Callable[[Job], Outcome], jobs: Iterable[Job], workers: int, local: int = 1) -> Iterator[Outcome]:
    """Yield the outcomes in order, holding only a few at a time.

    The first `local` jobs run in this process: small tasks then start no worker, and kernels compile only once.
    """
    remaining = iter(jobs)
    yield from map(work, islice(remaining, local) if workers > 1 else remaining)
    ignore_interrupts = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), **ignore_interrupts)  # type: ignore[call-overload]
    pending: deque[Future[Outcome]] = deque()
    try:
        for job in remaining:
            pending.append(pool.submit(work, job))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
