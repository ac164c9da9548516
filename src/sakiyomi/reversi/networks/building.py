"""From a shape or a model file to a network, and back."""

from pathlib import Path
from typing import Any

import msgspec
import torch
from torch import nn

from sakiyomi.learning.export import Traced, load_weights
from sakiyomi.reversi.networks.diffusion import Diffusion
from sakiyomi.reversi.networks.mixture import Mixture
from sakiyomi.reversi.networks.resnet import ResNet
from sakiyomi.reversi.networks.shapes import Architecture, DiffusionShape, MixtureShape, ResNetShape, TransformerShape
from sakiyomi.reversi.networks.transformer import Transformer
from sakiyomi.reversi.rules.board import Board, positions_of
from sakiyomi.reversi.search.model import Model
from sakiyomi.reversi.search.planes import FEATURES, encode

_NETWORKS: dict[type, type[nn.Module]] = {
    ResNetShape: ResNet,
    TransformerShape: Transformer,
    MixtureShape: Mixture,
    DiffusionShape: Diffusion,
}


def build_network(shape: Architecture) -> nn.Module:
    return _NETWORKS[type(shape)](shape)


def architecture_of(model: Model) -> Architecture:
    return model.file.network_as(Architecture)


def load_network(name: str | Path) -> nn.Module:
    """A shipped or exported model as a PyTorch module."""
    model = Model(name)
    network = build_network(architecture_of(model))
    load_weights(network, model.file.path)
    return network.eval()


class Exporter:
    """Writes a network's weights of the moment as a model file's content. Make it before the network moves to a GPU."""

    def __init__(self, network: nn.Module, shape: Architecture) -> None:
        example = {"planes": torch.from_numpy(encode(positions_of([Board()] * 3)))}
        self._network, self._shape, self._graph = network, shape, Traced(network, example, {"planes": (0,)})

    def content(self, **details: Any) -> bytes:
        description = {"game": "reversi", "features": FEATURES, "network": self._shape} | details
        return self._graph.content(self._network, msgspec.to_builtins(description))
