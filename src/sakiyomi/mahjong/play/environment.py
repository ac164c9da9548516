"""A PettingZoo environment. It needs the `pettingzoo` extra."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from sakiyomi.errors import UsageError
from sakiyomi.mahjong.features.observe import observe
from sakiyomi.mahjong.play.dealing import checked_seed, nth_seed
from sakiyomi.mahjong.play.vector import VectorGame
from sakiyomi.mahjong.rules.actions import ACTIONS
from sakiyomi.mahjong.rules.settings import Rules
from sakiyomi.structs import Array


def _box(example: Array) -> spaces.Box:
    limits: Any = np.finfo(example.dtype) if example.dtype.kind == "f" else np.iinfo(example.dtype)
    return spaces.Box(limits.min, limits.max, example.shape, example.dtype.type)


class MahjongEnv(AECEnv):  # type: ignore[misc]
    """One game. Seats that may answer a discard are asked in turn, and no answer shows until all have replied.

    A seat is rewarded with its change of score after each hand or, given `points`, with those of its final place.
    """

    metadata: ClassVar[dict[str, Any]] = {"name": "sakiyomi_v0", "render_modes": [], "is_parallelizable": False}

    def __init__(self, rules: Rules = Rules(), features: str = "v3", points: Sequence[float] | None = None) -> None:
        super().__init__()
        if points is not None and len(points) != 4:
            raise UsageError(f"points are four numbers, for first to fourth, not {len(points)}")
        self.rules, self.features, self.points = rules, features, points
        self.possible_agents = [f"seat_{seat}" for seat in range(4)]
        self.reset()
        example = self.observe(self.agent_selection)
        by_name: dict[str, spaces.Space[Any]] = {name: _box(array) for name, array in example["observation"].items()}
        self.action_spaces = {agent: spaces.Discrete(ACTIONS) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(observation=spaces.Dict(by_name), action_mask=spaces.Box(0, 1, (ACTIONS,), np.int8))
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """`Game(seed)` has the same walls. Without a seed, the next one follows from the last."""
        following = nth_seed(self._seed, 0) if hasattr(self, "_seed") else None
        self._seed: int = checked_seed(following if seed is None else seed)
        self._table = VectorGame(1, [self._seed], self.rules, restart=False)
        self.agents = self.possible_agents[:]
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0.0), dict.fromkeys(self.agents, 0.0)
        self.terminations, self.truncations = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, int]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.possible_agents[self._table.seats[0]]

    def observe(self, agent: str) -> dict[str, Any]:
        seat = self.possible_agents.index(agent)
        arrays = {name: rows[0, ...] for name, rows in observe(self.features, *self._table.seat_state(seat)).items()}
        mask = arrays.pop("legal") & (agent == self.agent_selection)
        return {"observation": arrays, "action_mask": mask.astype(np.int8)}

    def step(self, action: int | None) -> None:
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        outcome = self._table.step(np.array([action]))
        rewards = outcome.deltas[0] * (self.points is None)
        if outcome.game_over[0]:
            ranks, scores = outcome.ranks[0].tolist(), outcome.scores[0].tolist()
            rewards = rewards if self.points is None else np.take(self.points, outcome.ranks[0] - 1)
            self.terminations = dict.fromkeys(self.agents, True)
            self.infos = {agent: {"rank": ranks[seat], "score": scores[seat]} for seat, agent in enumerate(self.agents)}
        self._cumulative_rewards[self.agent_selection] = 0.0
        self.rewards = dict(zip(self.agents, map(float, rewards), strict=True))
        self._accumulate_rewards()
        self.agent_selection = self.possible_agents[self._table.seats[0]]

    def render(self) -> None:
        """There is no picture; `Game` draws itself in a notebook."""

    def close(self) -> None:
        """Nothing is held open."""
