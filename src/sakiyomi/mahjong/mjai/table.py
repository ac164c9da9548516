"""Hosting one game: every event to every client in lockstep, and their replies to the referee."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass

from sakiyomi.errors import IllegalError, SakiyomiError
from sakiyomi.mahjong.agents.agent import Agent
from sakiyomi.mahjong.agents.loading import act_on
from sakiyomi.mahjong.agents.simple import TsumogiriAgent
from sakiyomi.mahjong.mjai.connection import Connection
from sakiyomi.mahjong.play.action import Action
from sakiyomi.mahjong.play.game import Game
from sakiyomi.mahjong.records.mjai_writer import Json, seen_by
from sakiyomi.mahjong.rules.actions import Move
from sakiyomi.mahjong.rules.settings import Rules
from sakiyomi.terminal import printable

MAX_NOTE_LENGTH = 16384  # of a reply's `log`, or a reason; the rest is cut

_log = logging.getLogger("sakiyomi")


@dataclass(frozen=True)
class Timeouts:
    reply: float = 60.0
    startup: float = 180.0  # to join, to answer start_game, and to make the first decision


@dataclass(frozen=True)
class BuiltIn:
    name: str
    agent: Agent


@dataclass(frozen=True)
class Absentee:
    """A player that never came."""

    name: str
    reason: str


Player = Connection | BuiltIn | Absentee


class Table:
    """After `play`, `game` is over, `log` holds its events, and `faults` says why any seat was dropped."""

    def __init__(
        self, players: Sequence[Player], seed: int, rules: Rules, timeouts: Timeouts, names: Sequence[str] = ()
    ) -> None:
        self.game = Game(seed, rules, names=names or [player.name for player in players])
        self.log: list[Json] = []
        self.faults: dict[int, str] = {}
        self._players, self._timeouts = players, timeouts
        self._clients = {seat: player for seat, player in enumerate(players) if isinstance(player, Connection)}
        self._started: set[int] = set()  # seats that have made a decision
        self._partings: list[asyncio.Task[None]] = []

    def _hinted(self, seat: int, event: Json, legal: Sequence[Action]) -> Json:
        """The event as the seat sees it, with the hints that the original server adds."""
        kind, is_own, seen = event["type"], event.get("actor") == seat, seen_by(seat, event)
        if kind == "tsumo" if is_own else kind in ("dahai", "kakan"):
            offers = [action.to_mjai() for action in legal if Move.TSUMOGIRI < action.index != Move.PASS]
            return seen | {"possible_actions": offers}
        if is_own and kind in ("chi", "pon", "reach"):
            allowed = {action.to_mjai()["pai"] for action in legal}
            return seen | {
                "cannot_dahai": [tile for tile in dict.fromkeys(self.game.seat(seat).tiles) if tile not in allowed]
            }
        return seen

    def _drop(self, seat: int, reason: str) -> None:
        """From now on the seat discards what it draws."""
        self.faults[seat] = reason = reason[:MAX_NOTE_LENGTH]
        self.log[-1].setdefault("errors", [None] * 4)[seat] = reason
        _log.warning("%s (seat %d) is dropped: %s", printable(self.game.names[seat]), seat, printable(reason))
        if client := self._clients.pop(seat, None):
            self._partings.append(asyncio.create_task(client.close(reason)))

    async def _reply(self, seat: int, asked_at: float, event: Json, is_due: bool) -> Action | None:
        is_starting = event["type"] == "start_game" or (is_due and seat not in self._started)
        reply = await self._clients[seat].receive(
            asked_at, self._timeouts.startup if is_starting else self._timeouts.reply
        )
        if isinstance(note := reply.get("log"), str):
            self.log[-1].setdefault("logs", [None] * 4)[seat] = note[:MAX_NOTE_LENGTH]
        if is_due:
            self._started.add(seat)
            return self.game.match(seat, reply)
        if reply.get("type") != "none":
            raise IllegalError(f"seat {seat} has no move on this {event['type']}, and must reply none")
        return None

    async def _announce(self, event: Json, legal: dict[int, list[Action]]) -> dict[int, Action]:
        """Tell the clients, and collect the actions of those that are due."""
        self.log.append(event | {"absent": sorted(self.faults)} if self.faults else event.copy())
        for seat, client in self._clients.items():
            client.send(self._hinted(seat, event, legal.get(seat, ())))
        asked_at, actions = asyncio.get_running_loop().time(), {}
        for seat in () if event["type"] == "end_game" else list(self._clients):
            try:
                if action := await self._reply(seat, asked_at, event, seat in legal):
                    actions[seat] = action
            except SakiyomiError as error:
                self._drop(seat, str(error))
        return actions

    def _own_action(self, seat: int) -> int:
        player = self._players[seat]
        if isinstance(player, BuiltIn) and seat not in self.faults:
            try:
                return int(act_on(player.agent, *self.game.state(seat), self.game.rules)[0])
            except Exception as error:  # a user's agent may raise anything, and the other tables must go on
                self._drop(seat, f"{type(error).__name__}: {error}")
        return int(TsumogiriAgent().act_on(*self.game.state(seat))[0])

    async def play(self) -> None:
        game, clients = self.game, list(self._clients.values())
        try:
            await self._announce(game.events()[0], {})
            self.log[0]["seed"] = game.seed  # which no client may see
            for seat, player in enumerate(self._players):
                if isinstance(player, Absentee):
                    self._drop(seat, player.reason)
            while True:
                *earlier, latest = game.events(start=len(self.log))
                for event in earlier:
                    await self._announce(event, {})
                actions = await self._announce(latest, legal := game.legal_actions())
                if game.over:
                    break
                game.step({seat: actions.get(seat) or self._own_action(seat) for seat in legal})
                if not self._clients:
                    await asyncio.sleep(0)  # nothing else here would let other tables or Ctrl-C in
            await asyncio.gather(*self._partings, *(client.close() for client in self._clients.values()))
        finally:
            for client in clients:
                client.abort()
