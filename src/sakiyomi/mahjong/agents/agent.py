"""What an agent is."""

from abc import ABC, abstractmethod
from typing import Protocol

from sakiyomi.mahjong.play.action import Action, ActionLike
from sakiyomi.mahjong.play.seat import Seat
from sakiyomi.structs import Array


class Agent(Protocol):
    """Anything with this method can play over mjai and enter the arena. One agent may serve many seats."""

    def act(self, seat: Seat) -> ActionLike:
        """Pick one of `seat.legal_actions()`, which is not empty."""


class BatchAgent(ABC):
    """An agent that decides at many tables in one call."""

    @abstractmethod
    def act_on(self, tables: Array, hands: Array) -> Array:
        """An index into the action table for each row of `VectorGame.state()`."""

    def act(self, seat: Seat) -> Action:
        return seat.match(self.act_on(*seat.state())[0])
