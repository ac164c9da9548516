"""Running jobs on a Ray cluster whose nodes see the same files at the same paths."""

import logging
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import dataclass
from typing import Any

from sakiyomi.errors import SakiyomiError, UsageError

_RETRIES = 3  # of a job whose worker or node dies


def _work_in[Job, Outcome](folder: str, work: Callable[[Job], Outcome], job: Job) -> Outcome:
    os.chdir(folder)
    return work(job)


@dataclass(frozen=True)
class Cluster:
    address: str  # the head's HOST:PORT, or "auto"

    @contextmanager
    def _joined(self) -> Iterator[Any]:
        """Ray, connected. It reports on standard output from a thread of its own, which would spoil `--json`."""
        try:
            import ray
        except ModuleNotFoundError:
            raise SakiyomiError(
                'this needs ray: install sakiyomi with its extra, as in pip install ".[cluster]"'
            ) from None
        with redirect_stdout(sys.stderr), ExitStack() as stack:
            if not ray.is_initialized():
                try:
                    stack.enter_context(ray.init(self.address, logging_level=logging.ERROR))
                except (ConnectionError, ValueError, RuntimeError) as error:
                    raise UsageError(f"cannot join a Ray cluster at {self.address}: {error}") from None
            try:
                yield ray
            except ray.exceptions.RayTaskError as error:
                raise error.cause from None
            except ray.exceptions.RayError as error:
                raise SakiyomiError(f"the Ray cluster failed: {str(error).splitlines()[0]}") from None

    def map[Job, Outcome](self, work: Callable[[Job], Outcome], jobs: Iterable[Job]) -> Iterator[Outcome]:
        """Yield the outcomes in order, with two jobs under way for each of the cluster's cores."""
        with self._joined() as ray:
            task, shared = ray.remote(max_retries=_RETRIES)(_work_in), (os.getcwd(), ray.put(work))  # noqa: PTH109
            pending = deque[Any]()
            for job in jobs:
                pending.append(task.remote(*shared, job))
                while len(pending) > 2 * ray.cluster_resources().get("CPU", 1):
                    yield ray.get(pending.popleft())
            while pending:
                yield ray.get(pending.popleft())
