"""Trained models, run without PyTorch."""

from pathlib import Path

import numpy as np

from sakiyomi.errors import MalformedError, UnsupportedError, UsageError
from sakiyomi.learning.model_file import ModelFile
from sakiyomi.mahjong.agents.agent import BatchAgent
from sakiyomi.mahjong.agents.flow import always_winning, choose, settled_actions
from sakiyomi.mahjong.features.observe import ENCODERS, Observation, by_length, observe
from sakiyomi.mahjong.rules.actions import ACTIONS
from sakiyomi.structs import Array, select

_SHIPPED = Path(__file__).parent.parent / "models"
_ROWS_PER_RUN = 32  # small enough to stay in the CPU's cache


def shipped_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_SHIPPED.glob("*.onnx"))}


def model_path(name: str | Path) -> Path:
    """The file of a shipped model's name, a model file or a training run's folder."""
    shipped = shipped_models()
    path = shipped.get(str(name)) or (Path(name, "model.onnx") if Path(name).is_dir() else Path(name))
    if not path.is_file():
        raise UsageError(f"{name}: no such model; give a model file or one of: {', '.join(shipped)}")
    return path


class Model(BatchAgent):
    def __init__(self, name: str | Path = "default", threads: int = 1) -> None:
        self.path = model_path(name)
        self._file = ModelFile(self.path, threads)
        self.description = self._file.description
        if self.description.get("game") != "mahjong":
            raise MalformedError(f"{self.path}: not a mahjong model")
        self.features = str(self.description.get("features"))
        if self.features not in ENCODERS:
            raise UnsupportedError(f"{self.path}: the model needs the features {self.features!r}; upgrade sakiyomi")

    def observe(self, tables: Array, hands: Array) -> Observation:
        return observe(self.features, tables, hands)

    def network_policy(self, observation: Observation) -> Array:
        """The network's probability for each action [rows, 85], given that the seat does not win."""
        policy = np.zeros((len(observation["legal"]), ACTIONS), np.float32)
        for rows, group in by_length(observation, _ROWS_PER_RUN):
            policy[rows] = np.exp(self._file.run(group))
        return policy

    def policy(self, observation: Observation) -> Array:
        """The probability of each action [rows, 85]. A model always wins when it can."""
        return always_winning(self.network_policy(observation), observation["legal"])

    def act_on(self, tables: Array, hands: Array) -> Array:
        actions = settled_actions(hands)
        if len(open_rows := np.flatnonzero(actions < 0)):
            actions[open_rows] = choose(
                self.network_policy(self.observe(select(tables, open_rows), select(hands, open_rows)))
            )
        return actions
