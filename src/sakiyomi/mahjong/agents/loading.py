"""Finding an agent by its name, and asking any agent about many tables."""

import importlib
import os
import re
import runpy
import sys
from pathlib import Path

import numpy as np

from sakiyomi.errors import UsageError
from sakiyomi.mahjong.agents.agent import Agent, BatchAgent
from sakiyomi.mahjong.agents.model import Model, shipped_models
from sakiyomi.mahjong.agents.simple import ShantenAgent, TsumogiriAgent
from sakiyomi.mahjong.play.seat import Seat
from sakiyomi.mahjong.rules.settings import Rules
from sakiyomi.structs import Array

_RULE_BASED: dict[str, type[BatchAgent]] = {"tsumogiri": TsumogiriAgent, "shanten": ShantenAgent}
_is_file = os.path.isfile  # unlike Path.is_file, it takes a command that is too long to be a name
_PYTHON_AGENT = re.compile(r"(.+\.py|[\w.]+):([^\W\d]\w*)")


def built_in_agents() -> list[str]:
    return [*shipped_models(), *_RULE_BASED]


def names_agent(name: str) -> bool:
    """Whether this is meant as an agent of ours, rather than as an outside command."""
    if name.removeprefix("mjai-") in _RULE_BASED or name in shipped_models():
        return True
    python = _PYTHON_AGENT.fullmatch(name)
    if not python and not name.endswith(".onnx"):
        return _is_file(f"{name}/model.onnx")
    return " " not in name or _is_file(python[1] if python else name)


def _python_agent(place: str, attribute: str) -> Agent:
    if place.endswith(".py"):
        if not Path(place).is_file():
            raise UsageError(f"{place}: no such file")
        sys.path.append(str(Path(place).resolve().parent))
        found = runpy.run_path(place).get(attribute)
    else:
        try:
            found = getattr(importlib.import_module(place), attribute, None)
        except ModuleNotFoundError as error:
            raise UsageError(f"{place}:{attribute}: {error}") from None
    agent = found() if isinstance(found, type) else found
    if not callable(getattr(agent, "act", None)):
        raise UsageError(f"{place} has no agent called {attribute}: a class or an object with a method act(seat)")
    return agent  # type: ignore[return-value]


def load_agent(name: str) -> Agent:
    """`tsumogiri`, `shanten`, a model, or a user's `FILE.py:NAME` or `MODULE:NAME`."""
    if rule_based := _RULE_BASED.get(name.removeprefix("mjai-")):
        return rule_based()
    if python := _PYTHON_AGENT.fullmatch(name):
        return _python_agent(*python.groups())
    if not names_agent(name) and not _is_file(name):
        known = ", ".join(built_in_agents())
        raise UsageError(f"{name}: no such agent; give a model file, FILE.py:NAME or one of: {known}")
    return Model(name)


def display_name(name: str) -> str:
    python = _PYTHON_AGENT.fullmatch(name)
    return python[2] if python else Path(name.removeprefix("mjai-")).stem


def act_on(agent: Agent, tables: Array, hands: Array, rules: Rules) -> Array:
    """An action's index for each row: in one call if the agent takes batches, else seat by seat."""
    if isinstance(agent, BatchAgent):
        return agent.act_on(tables, hands)
    seats = (Seat.from_state(tables, hands, row, rules) for row in range(len(hands)))
    return np.array([seat.match(agent.act(seat)).index for seat in seats], np.int64)


def warm_up(agent: Agent) -> None:
    """Load or compile the kernels now, so that no host's clock pays for it. A user's agent is not called."""
    seat, tiles = Seat(0), [f"{rank}{suit}" for suit in "mp" for rank in range(1, 8)]
    seat.update({"type": "start_kyoku", "bakaze": "E", "kyoku": 1, "dora_marker": "E", "tehais": [tiles[1:]] * 4})
    seat.update({"type": "tsumo", "actor": 0, "pai": tiles[0]})
    (agent if isinstance(agent, BatchAgent) else TsumogiriAgent()).act(seat).to_mjai()
    seat.match({"type": "dahai", "pai": tiles[0]})
