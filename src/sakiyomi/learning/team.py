"""The processes that `torchrun` starts to train one network together. Without it, a team of one."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta

import torch
from torch import Tensor, distributed

_PATIENCE = timedelta(days=1)  # the others wait while the leader packs or validates


def rank() -> int:
    return int(os.environ["RANK"]) if size() > 1 else 0


def size() -> int:
    return int(os.environ["WORLD_SIZE"]) if distributed.is_torchelastic_launched() else 1


def size_here() -> int:
    """How many of the team share this machine."""
    return int(os.environ["LOCAL_WORLD_SIZE"]) if size() > 1 else 1


def leads() -> bool:
    """The leader alone writes files and reports."""
    return rank() == 0


def own_gpu() -> int:
    return int(os.environ["LOCAL_RANK"]) if size() > 1 else 0


@contextmanager
def joined() -> Iterator[None]:
    if size() == 1 or distributed.is_initialized():
        yield
        return
    backend = "cpu:gloo,cuda:nccl" if torch.cuda.is_available() else "gloo"
    distributed.init_process_group(backend, timeout=_PATIENCE)
    try:
        yield
    finally:
        distributed.destroy_process_group()


def add_up(tensors: Iterable[Tensor]) -> None:
    """Replace each tensor with its sum over the team, in one exchange."""
    if size() > 1:
        parts = list(tensors)
        flat = torch.cat([part.flatten() for part in parts])
        distributed.all_reduce(flat)
        for part, total in zip(parts, flat.split([part.numel() for part in parts]), strict=True):
            part.copy_(total.view_as(part))


def wait_for_all() -> None:
    add_up([torch.zeros(1)])
