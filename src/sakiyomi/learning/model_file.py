"""Running an exported model. One ONNX file holds the graph, the weights and a description."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import onnxruntime

from sakiyomi.errors import MalformedError, UnsupportedError, UsageError
from sakiyomi.structs import Array

FORMAT_VERSION = 1
METADATA_KEY = "sakiyomi"
MAX_MODEL_BYTES = 2**31 - 1  # ONNX's own limit for one file


def find_model(name: str | Path, shipped: Mapping[str, Path]) -> Path:
    """The file of a shipped model's name, a model file or a training run's folder.

    A run goes before a shipped model of its name, but for `default`, which commands use unasked.
    """
    run = Path(name, "model.onnx")
    path = run if str(name) != "default" and run.is_file() else shipped.get(str(name), Path(name))
    if not path.is_file():
        raise UsageError(f"{name}: no such model; give a model file or one of: {', '.join(shipped)}")
    return path


class ModelFile:
    def __init__(self, path: Path, threads: int = 1, *, game: str | None = None) -> None:
        self.path, self.name = path, path.resolve().parent.name if path.name == "model.onnx" else path.stem
        if path.stat().st_size > MAX_MODEL_BYTES:
            raise MalformedError(f"{path}: too large to be a model file")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, 4
        content = path.read_bytes()
        try:
            self._session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
            self.description: dict[str, Any] = json.loads(
                self._session.get_modelmeta().custom_metadata_map[METADATA_KEY]
            )
            is_newer = self.description["format"] > FORMAT_VERSION
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise MalformedError(f"{path}: not a sakiyomi model file, or a damaged one") from error
        self._inputs = [one.name for one in self._session.get_inputs()]
        if is_newer:
            raise UnsupportedError(f"{path}: the model has format {self.description['format']}; upgrade sakiyomi")
        if game not in (None, self.description.get("game")):
            raise MalformedError(f"{path}: not a {game} model")

    def network_as(self, shapes: Any) -> Any:
        """Which of these architectures the network is, with its sizes."""
        try:
            return msgspec.convert(self.description.get("network"), shapes)
        except msgspec.ValidationError as error:
            raise UnsupportedError(f"{self.path}: cannot rebuild its network: {error}") from None

    def run(self, inputs: dict[str, Array], heads: list[str]) -> list[Array]:
        return self._session.run(heads, {name: inputs[name] for name in self._inputs})
