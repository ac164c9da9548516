"""Spreading independent jobs over processes or a cluster."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from itertools import chain, islice
from multiprocessing.connection import Connection, wait

from sakiyomi.cluster import Cluster
from sakiyomi.errors import SakiyomiError

Advance = Callable[[int], None]  # told how much more is done, for a progress bar


def ignore(done: int) -> None:
    pass


def in_chunks[Job](items: Iterable[Job], size: int) -> Iterator[list[Job]]:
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


class Pool:
    """Processes that serve one `map_jobs` after another. They start when they are first needed."""

    def __init__(self, executor: ProcessPoolExecutor, size: int) -> None:
        self._executor, self._size = executor, size

    def map[Job, Outcome](self, work: Callable[[Job], Outcome], jobs: Iterable[Job]) -> Iterator[Outcome]:
        pending: deque[Future[Outcome]] = deque()
        try:
            for job in jobs:
                pending.append(self._executor.submit(work, job))
                if len(pending) > 2 * self._size:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except BrokenExecutor:
            raise SakiyomiError("a worker process died; it may have run out of memory") from None


Workers = int | Pool | Cluster  # so many new processes, those that are started, or a cluster


@contextmanager
def started(workers: int) -> Iterator[Workers]:
    context = multiprocessing.get_context("spawn")
    lifeline, held_end = context.Pipe(duplex=False)
    with lifeline, ProcessPoolExecutor(workers, context, _start_worker, (lifeline,)) as executor, held_end:
        yield Pool(executor, workers) if workers > 1 else 1


def map_jobs[Job, Outcome](
    work: Callable[[Job], Outcome], jobs: Iterable[Job], workers: Workers, local: int = 1
) -> Generator[Outcome]:
    """Yield the outcomes in order, holding only a few at a time.

    Before new processes start, the first `local` jobs run here: small tasks start no worker, and kernels compile once.
    """
    remaining = iter(jobs)
    if not isinstance(workers, int):
        yield from workers.map(work, remaining)
        return
    yield from map(work, islice(remaining, local) if workers > 1 else remaining)
    if following := list(islice(remaining, 1)):
        with started(workers) as pool:
            yield from map_jobs(work, chain(following, remaining), pool)
