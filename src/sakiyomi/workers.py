"""Spreading independent jobs over processes or a cluster."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from itertools import chain, islice
from multiprocessing.connection import Connection, wait
from typing import TypeVar

from sakiyomi.cluster import Cluster
from sakiyomi.errors import SakiyomiError

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")
Workers = int | Cluster  # so many processes here, or a cluster
Advance = Callable[[int], None]  # told how much more is done, for a progress bar


def ignore(done: int) -> None:
    pass


def in_chunks(items: Iterable[Job], size: int) -> Iterator[list[Job]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def _start_worker(lifeline: Connection) -> None:
    """A worker leaves Ctrl-C to its parent, and ends when the parent drops the lifeline, however it does."""

    def watch() -> None:
        wait([lifeline])
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _map_in_pool(work: Callable[[Job], Outcome], jobs: Iterable[Job], workers: int) -> Iterator[Outcome]:
    context = multiprocessing.get_context("spawn")
    lifeline, held_end = context.Pipe(duplex=False)
    pending: deque[Future[Outcome]] = deque()
    with lifeline, ProcessPoolExecutor(workers, context, _start_worker, (lifeline,)) as pool, held_end:
        try:
            for job in jobs:
                pending.append(pool.submit(work, job))
                if len(pending) > 2 * workers:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except BrokenExecutor:
            raise SakiyomiError("a worker process died; it may have run out of memory") from None


def map_jobs(
    work: Callable[[Job], Outcome], jobs: Iterable[Job], workers: Workers, local: int = 1
) -> Generator[Outcome, None, None]:
    """Yield the outcomes in order, holding only a few at a time.

    Without a cluster, the first `local` jobs run here: small tasks start no worker, and kernels compile once.
    """
    remaining = iter(jobs)
    if isinstance(workers, Cluster):
        yield from workers.map(work, remaining)
        return
    yield from map(work, islice(remaining, local) if workers > 1 else remaining)
    if following := list(islice(remaining, 1)):
        yield from _map_in_pool(work, chain(following, remaining), workers)
