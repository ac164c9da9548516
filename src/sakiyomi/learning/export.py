"""Writing a network as a model file, and reading its weights back."""

import json
import logging
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxscript.optimizer
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from sakiyomi import __version__
from sakiyomi.errors import MalformedError
from sakiyomi.learning.model_file import FORMAT_VERSION, METADATA_KEY

_STORED = "half/"  # before a weight's PyTorch name


class _WithNamedInputs(nn.Module):
    """The exporter cannot trace a `forward(**inputs)` with free axes."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        return self.network(**inputs)


def _trace(
    network: nn.Module, example: dict[str, Tensor], free_axes: Mapping[str, tuple[int, ...]], heads: list[str]
) -> onnx.ModelProto:
    shapes = {name: dict.fromkeys(axes, torch.export.Dim.DYNAMIC) for name, axes in free_axes.items()}
    for name in ("torch.onnx", "onnx_ir", "onnxscript"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            _WithNamedInputs(network).eval(),
            kwargs={"inputs": example},
            input_names=list(example),
            output_names=heads,
            dynamic_shapes={"inputs": shapes},
            optimize=False,  # that would fold weights away from their names
            verbose=False,
        )
    assert program is not None
    return program.model_proto


def _store_in_half(graph: onnx.GraphProto, names: set[str]) -> None:
    casts = []
    for weight in graph.initializer:
        if (name := weight.name.removeprefix("network.")) in names:
            casts.append(onnx.helper.make_node("Cast", [_STORED + name], [weight.name], to=onnx.TensorProto.FLOAT))
            weight.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weight).astype(np.float16), _STORED + name))
    nodes = [*casts, *graph.node]
    del graph.node[:]
    graph.node.extend(nodes)


def _simplified(model: onnx.ModelProto) -> onnx.ModelProto:
    """Small nodes take much of a lone position's time. The weights pose as inputs, and so stay as they are."""
    graph, inputs = model.graph, len(model.graph.input)
    weights = (weight for weight in graph.initializer if weight.name.startswith(_STORED))
    graph.input.extend(onnx.helper.make_tensor_value_info(one.name, one.data_type, one.dims) for one in weights)
    model = onnxscript.optimizer.optimize(model)
    del model.graph.input[inputs:]
    return model


class Traced:
    """A network's graph. Tracing takes seconds; filling it with the weights of the moment, milliseconds."""

    def __init__(
        self, network: nn.Module, example: dict[str, Tensor], free_axes: Mapping[str, tuple[int, ...]]
    ) -> None:
        with torch.no_grad():
            self._heads = list(network.cpu().eval()(**example))
        model = _trace(network, example, free_axes, self._heads)
        _store_in_half(model.graph, set(network.state_dict()))
        self._model = _simplified(model)
        graph = self._model.graph
        for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
            del part.metadata_props[:]  # stack traces, with the trainer's file paths
        del graph.value_info[:]

    def content(self, network: nn.Module, description: dict[str, Any]) -> bytes:
        """A model file. Weights are stored in half precision, and computed with in single."""
        weights = network.state_dict()
        for stored in self._model.graph.initializer:
            if stored.name.startswith(_STORED):
                weight = weights[stored.name.removeprefix(_STORED)]
                stored.CopyFrom(numpy_helper.from_array(weight.half().cpu().numpy(), stored.name))
        described = {"format": FORMAT_VERSION, "sakiyomi": __version__, "heads": self._heads} | description
        onnx.helper.set_model_props(self._model, {METADATA_KEY: json.dumps(described)})
        return self._model.SerializeToString()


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
