"""Making batches on other cores while the network trains."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

import torch
from torch import Tensor

from sakiyomi.cores import CORES
from sakiyomi.learning import team
from sakiyomi.structs import Array

_MOST_THREADS = 16


def staged(arrays: dict[str, Array], device: torch.device) -> dict[str, Tensor]:
    """As tensors that `moved` can send to the device without waiting for it."""
    tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
    return {name: tensor.pin_memory() for name, tensor in tensors.items()} if device.type == "cuda" else tensors


def moved(tensors: dict[str, Tensor], device: torch.device) -> dict[str, Tensor]:
    return {name: tensor.to(device, non_blocking=True) for name, tensor in tensors.items()}


def _start_thread(device: torch.device) -> None:
    if device.type == "cuda":
        torch.cuda.set_device(team.own_gpu() if device.index is None else device)
        torch.set_num_threads(1)  # or each thread would copy to pinned memory with all cores


class Feeder[Rows, Batch]:
    """`feeder[step]` is `encode(pick(step))`, made ahead of time. One thread picks, in order; several encode.

    A GPU takes batches several times as fast as a core encodes them. On a CPU, one thread keeps up.
    """

    def __init__(self, pick: Callable[[int], Rows], encode: Callable[[Rows], Batch], device: torch.device) -> None:
        self._pick, self._encode = pick, encode
        threads = 1 if device.type == "cpu" else max(1, min(_MOST_THREADS, CORES // team.size_here() - 2))
        self._picker = ThreadPoolExecutor(1)
        self._encoders = ThreadPoolExecutor(threads, initializer=_start_thread, initargs=(device,))
        self._ahead, self._coming = 2 * threads, dict[int, Future[Batch]]()

    def _order(self, step: int) -> Future[Batch]:
        rows = self._picker.submit(self._pick, step)
        return self._encoders.submit(lambda: self._encode(rows.result()))

    def __getitem__(self, step: int) -> Batch:
        self._coming = {one: self._coming.get(one) or self._order(one) for one in range(step, step + self._ahead)}
        return self._coming.pop(step).result()

    def close(self) -> None:
        self._encoders.shutdown(cancel_futures=True)
        self._picker.shutdown(cancel_futures=True)
