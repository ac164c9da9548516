"""Checkpoints: the network, the optimisers and the run's position, in one safetensors file."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import safetensors
import safetensors.torch
import torch
from torch import Tensor, nn

from sakiyomi.errors import MalformedError, UnsupportedError
from sakiyomi.files import write_atomically

FORMAT_VERSION = 1


@dataclass
class Position:
    step: int = 0
    seconds: float = 0.0  # spent training, over all sittings


def save_checkpoint(
    path: Path, network: nn.Module, optimizers: list[torch.optim.Optimizer], position: Position
) -> None:
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    for number, optimizer in enumerate(optimizers):
        for index, state in optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer{number}/{index}/{name}": tensor for name, tensor in state.items()}
    metadata = {"format": str(FORMAT_VERSION), "step": str(position.step), "seconds": str(position.seconds)}
    write_atomically(path, safetensors.torch.save(tensors, metadata))


def load_checkpoint(path: Path, network: nn.Module, optimizers: list[torch.optim.Optimizer]) -> Position:
    try:
        with safetensors.safe_open(path, "pt") as stored:
            metadata = stored.metadata() or {}
            if int(metadata["format"]) > FORMAT_VERSION:
                raise UnsupportedError(f"{path}: the checkpoint has format {metadata['format']}; upgrade sakiyomi")
            parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
            for key in stored.keys():  # noqa: SIM118
                part, _, name = key.partition("/")
                parts[part][name] = stored.get_tensor(key).clone()
        network.load_state_dict(parts["network"])
        for number, optimizer in enumerate(optimizers):
            states: dict[int, dict[str, Tensor]] = defaultdict(dict)
            for key, tensor in parts[f"optimizer{number}"].items():
                index, _, name = key.partition("/")
                states[int(index)][name] = tensor
            optimizer.load_state_dict(optimizer.state_dict() | {"state": states})
        return Position(int(metadata["step"]), float(metadata["seconds"]))
    except (safetensors.SafetensorError, KeyError, ValueError, RuntimeError) as error:
        raise MalformedError(f"{path}: the checkpoint is damaged or belongs to another network") from error
