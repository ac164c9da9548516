"""Writing a network as a model file, and reading its weights back."""

import json
import logging
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from sakiyomi import __version__
from sakiyomi.errors import MalformedError
from sakiyomi.files import write_atomically
from sakiyomi.learning.model_file import FORMAT_VERSION, METADATA_KEY

_STORED = "half/"  # before a weight's PyTorch name


def _trace(
    network: nn.Module, example: dict[str, Tensor], free_axes: Mapping[str, tuple[int, ...]], heads: list[str]
) -> onnx.ModelProto:
    shapes = {name: dict.fromkeys(axes, torch.export.Dim.DYNAMIC) for name, axes in free_axes.items()}
    for name in ("torch.onnx", "onnx_ir"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        # Not optimised: that would fold weights away from their names. ONNX Runtime optimises on loading.
        program = torch.onnx.export(
            network, kwargs=example, output_names=heads, dynamic_shapes=shapes, optimize=False, verbose=False
        )
    assert program is not None
    return program.model_proto


def _halve_weights(graph: onnx.GraphProto, names: set[str]) -> None:
    casts = []
    for weight in graph.initializer:
        if weight.name in names:
            casts.append(
                onnx.helper.make_node("Cast", [_STORED + weight.name], [weight.name], to=onnx.TensorProto.FLOAT)
            )
            weight.CopyFrom(
                numpy_helper.from_array(numpy_helper.to_array(weight).astype(np.float16), _STORED + weight.name)
            )
    nodes = [*casts, *graph.node]
    del graph.node[:]
    graph.node.extend(nodes)


def export(
    network: nn.Module,
    example: dict[str, Tensor],
    free_axes: Mapping[str, tuple[int, ...]],
    description: dict[str, Any],
    path: Path,
) -> None:
    """Weights are stored in half precision, and computed with in single."""
    with torch.no_grad():
        heads = list(network.cpu().eval()(**example))
    model = _trace(network, example, free_axes, heads)
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]  # stack traces, with the trainer's file paths
    del graph.value_info[:]
    _halve_weights(graph, set(network.state_dict()))
    described = {"format": FORMAT_VERSION, "sakiyomi": __version__, "heads": heads} | description
    onnx.helper.set_model_props(model, {METADATA_KEY: json.dumps(described)})
    write_atomically(path, model.SerializeToString())


def load_weights(network: nn.Module, path: Path) -> None:
    weights = {
        weight.name.removeprefix(_STORED): torch.from_numpy(numpy_helper.to_array(weight).astype(np.float32))
        for weight in onnx.load_from_string(path.read_bytes()).graph.initializer
        if weight.name.startswith(_STORED) and weight.data_location != onnx.TensorProto.EXTERNAL
    }
    try:
        network.load_state_dict(weights)
    except RuntimeError as error:
        raise MalformedError(f"{path}: its weights do not fit the network that it describes") from error
