"""A game between a person and three agents. What it tells the browser comes from the person's seat alone."""

import threading
from typing import Any

from sakiyomi.errors import IllegalError
from sakiyomi.mahjong.agents.agent import Agent
from sakiyomi.mahjong.agents.model import Model
from sakiyomi.mahjong.play.action import ActionLike
from sakiyomi.mahjong.play.game import Game
from sakiyomi.mahjong.records.record import Record
from sakiyomi.mahjong.records.scenes import hand_scenes
from sakiyomi.mahjong.review.advice import advise, describe_move
from sakiyomi.mahjong.rules.actions import Move


class Match:
    def __init__(self, game: Game, seat: int, opponent: Agent) -> None:
        self.seat, self._game, self._opponent = seat, game, opponent
        self._lock = threading.Lock()
        self._moves, self._resigned = 0, False  # moves by the person
        self._news = (0, 0)  # the hand and the scene at which the latest of them was made
        self._play_others()

    @property
    def _is_over(self) -> bool:
        return self._resigned or self._game.over

    def _step(self, action: ActionLike | None) -> None:
        game = self._game
        moves = {seat: self._opponent.act(game.seat(seat)) for seat in game.legal_actions() if seat != self.seat}
        game.step(moves if action is None else moves | {self.seat: action})

    def _play_others(self) -> None:
        """Up to the person's next choice. A lone tsumogiri, as in riichi, is none."""
        while not self._game.over:
            own = [action.index for action in self._game.legal_actions().get(self.seat, [])]
            if own and own != [Move.TSUMOGIRI]:
                return
            self._step(Move.TSUMOGIRI if own else None)

    def move(self, number: int, action: int) -> None:
        """`number` is that of the state which the person saw. A repeated or stale request does nothing."""
        with self._lock:
            if number == self._moves and not self._is_over:
                legal, logs = self._game.match(self.seat, action), self._game.hand_logs()
                self._moves, self._news = self._moves + 1, (len(logs) - 1, int(logs["event_count"][-1]))
                self._step(legal)
                self._play_others()

    def state(self) -> dict[str, Any]:
        """The scenes since the person's latest move, and the moves open now."""
        with self._lock:
            game, (hand, first) = self._game, self._news
            scenes = [scene for log in game.hand_logs()[hand:] for scene in hand_scenes(log, [self.seat])]
            actions = [] if self._is_over else game.legal_actions()[self.seat]
            return {
                "number": self._moves,
                "seat": self.seat,
                "names": game.names,
                "scenes": scenes[min(first, len(scenes) - 1) :],
                "moves": [describe_move(action) for action in actions],
                "final_scores": game.scores if self._is_over else None,
            }

    def hint(self, model: Model) -> dict[str, Any]:
        with self._lock:
            if self._is_over:
                raise IllegalError("the game is over")
            return advise(*self._game.state(self.seat), model)[0].to_json()

    def finish(self) -> Record:
        """End the game here, if it is not over, and give the hands that were played out."""
        with self._lock:
            record = self._game.record()
            if not len(record.hands):
                raise IllegalError("finish a hand first: there is nothing to review yet")
            self._resigned = True
            return record
