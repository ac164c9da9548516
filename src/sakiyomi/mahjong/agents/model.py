"""Trained models, run without PyTorch."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import numpy as np

from sakiyomi.errors import UnsupportedError
from sakiyomi.learning.model_file import ModelFile, find_model
from sakiyomi.mahjong.agents.agent import BatchAgent
from sakiyomi.mahjong.agents.flow import choose, settled_actions, with_win_rule
from sakiyomi.mahjong.features.observe import ENCODERS, Observation, by_length, observe
from sakiyomi.mahjong.features.safety import Ground, grounds
from sakiyomi.mahjong.rules.actions import ACTIONS
from sakiyomi.structs import Array, select

_SHIPPED = Path(__file__).parent.parent / "models"
_ROWS_PER_RUN = 32  # small enough to stay in the CPU's cache


def _sigmoid(logits: Array) -> Array:
    return np.exp(-np.logaddexp(0, -logits))


_LINKS: dict[str, Callable[[Array], Array]] = {
    "policy": np.exp,
    "tenpai": _sigmoid,
    "waits": _sigmoid,
    "risk": _sigmoid,
    "cost": lambda values: 1000 * np.exp(values),
    "outcome": lambda logits: np.exp(logits - np.logaddexp.reduce(logits, 1, keepdims=True)),
    "gain": lambda values: 1000 * values,
    "confidence": _sigmoid,
}


def shipped_models() -> dict[str, Path]:
    """In a package without the log-trained weights, `default` is `selfplay`."""
    return {"default": _SHIPPED / "selfplay.onnx"} | {path.stem: path for path in sorted(_SHIPPED.glob("*.onnx"))}


class Model(BatchAgent):
    def __init__(self, name: str | Path = "default", threads: int = 1) -> None:
        self.file = ModelFile(find_model(name, shipped_models()), threads, game="mahjong")
        self.path, self.name, self.description = self.file.path, self.file.name, self.file.description
        self.features = str(self.description.get("features"))
        self.heads = [head for head in _LINKS if head in self.description.get("heads", ())]
        if self.features not in ENCODERS:
            raise UnsupportedError(f"{self.path}: the model needs the features {self.features!r}; upgrade sakiyomi")

    def observe(self, tables: Array, hands: Array) -> Observation:
        return observe(self.features, tables, hands)

    def outputs(self, observation: Observation, heads: list[str]) -> dict[str, Array]:
        """What the network's heads give for at least one row."""
        outputs: dict[str, Array] = {}
        for rows, group in by_length(observation, _ROWS_PER_RUN):
            for head, values in zip(heads, self.file.run(group, heads), strict=True):
                if head not in outputs:
                    outputs[head] = np.empty((len(observation["legal"]), *values.shape[1:]), np.float32)
                outputs[head][rows] = values
        return outputs

    def network_policy(self, observation: Observation) -> Array:
        """The network's probability for each action [rows, 85], given that the seat does not win."""
        return np.exp(self.outputs(observation, ["policy"]).get("policy", np.empty((0, ACTIONS))))

    def policy(self, tables: Array, hands: Array) -> Array:
        """The probability of each action [rows, 85]. A win is taken or left by rule."""
        return with_win_rule(self.network_policy(self.observe(tables, hands)), tables, hands)

    def predict(self, tables: Array, hands: Array) -> dict[str, Array]:
        """All that the model's heads say, as probabilities and points. `policy` is the network's, with no win."""
        outputs = self.outputs(self.observe(tables, hands), self.heads)
        found = {head: _LINKS[head](values) for head, values in outputs.items()}
        if "risk" in found:
            found["risk"][grounds(tables, hands) == Ground.GENBUTSU] = 0
        return found

    def act_on(self, tables: Array, hands: Array) -> Array:
        actions = settled_actions(tables, hands)
        if len(rows := np.flatnonzero(actions < 0)):
            actions[rows] = choose(self.network_policy(self.observe(select(tables, rows), select(hands, rows))))
        return actions


shared_model = lru_cache(maxsize=1)(Model)  # for jobs, so that each worker loads a model once
