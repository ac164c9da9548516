"""The mjai server: seats clients, commands and built-in agents at tables, and keeps the logs."""

import asyncio
import random
import re
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from sakiyomi.errors import UsageError
from sakiyomi.files import create_first_free, write_atomically
from sakiyomi.mahjong.agents.loading import display_name, load_agent, names_agent, warm_up
from sakiyomi.mahjong.agents.simple import TsumogiriAgent
from sakiyomi.mahjong.mjai.commands import launched
from sakiyomi.mahjong.mjai.lobby import Lobby
from sakiyomi.mahjong.mjai.table import BuiltIn, Player, Table, Timeouts
from sakiyomi.mahjong.play.dealing import checked_seed, nth_seed
from sakiyomi.mahjong.play.game import Game
from sakiyomi.mahjong.records.mjai_writer import encode_lines
from sakiyomi.mahjong.records.scenes import viewer_data
from sakiyomi.mahjong.rules.actions import Move
from sakiyomi.mahjong.rules.settings import Rules
from sakiyomi.pages.page import render_page

_RENAMED = re.compile(r"(\S+) --name[= ]([^\s'\"]+)")


@dataclass(frozen=True)
class Settings:
    players: Sequence[str] = ()  # agents and commands; clients that connect take the other seats
    host: str = "127.0.0.1"
    port: int = 11600
    room: str = "default"
    rules: Rules = Rules("hand")
    games: int | None = None  # None for no end
    tables: int = 1  # at once, at most
    seed: int | None = None
    log_dir: Path | None = None
    timeouts: Timeouts = Timeouts()


def _built_in(player: str) -> BuiltIn | None:
    renamed = _RENAMED.fullmatch(player)
    name = renamed[1] if renamed else player
    return BuiltIn(renamed[2] if renamed else display_name(name), load_agent(name)) if names_agent(name) else None


def _save_log(table: Table, folder: Path) -> None:
    """Named by the time, as the original server's are, with a number where games end in one second."""
    stamp = time.strftime("%Y-%m-%d-%H%M%S")
    paths = (folder / f"{stamp}{f'-{number}' * (number > 1)}.mjson" for number in count(1))
    path = create_first_free(paths, encode_lines(table.log))
    write_atomically(path.with_name(f"{path.name}.html"), render_page(viewer_data(table.game.record())))


class Server:
    """`on_game` is called with each finished table. `lobby.port` is known once `listening` is set."""

    def __init__(self, settings: Settings, on_game: Callable[[Table], None] = lambda table: None) -> None:
        if len(settings.players) > 4:
            raise UsageError(
                f"a table has four seats, not {len(settings.players)}; put a command with arguments in quotes"
            )
        self.settings, self.seed, self._on_game = settings, checked_seed(settings.seed), on_game
        found = [_built_in(player) for player in settings.players]
        self._built_ins = [player for player in found if player]
        self._commands = [command for command, player in zip(settings.players, found, strict=True) if not player]
        if settings.log_dir:
            settings.log_dir.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=settings.log_dir).close()  # fail now, not after a game
        for agent in (TsumogiriAgent(), *(player.agent for player in self._built_ins)):
            warm_up(agent)
        Game(0).step({0: Move.TSUMOGIRI})
        self.lobby = Lobby(settings.host, settings.port, settings.room, settings.timeouts.startup)
        self.listening = asyncio.Event()

    async def _host(self, number: int, seated: asyncio.Event) -> None:
        settings = self.settings
        async with AsyncExitStack() as stack:
            # Commands of tables that fill side by side each get a port, or they would take each other's seats.
            shares_port, players = settings.tables == 1, list[Player](self._built_ins)
            if not shares_port:
                players += await self.lobby.take(4 - len(settings.players))
                seated.set()
            if self._commands:
                private = Lobby("127.0.0.1", 0, settings.room, settings.timeouts.startup)
                lobby = self.lobby if shares_port else await stack.enter_async_context(private)
                players += await stack.enter_async_context(launched(self._commands, lobby, settings.timeouts.startup))
            players += await self.lobby.take(4 - len(players))
            seated.set()
            seed = nth_seed(self.seed, number)
            players.sort(key=lambda player: player.name)  # so that seats depend on the seed, not on who came first
            random.Random(seed).shuffle(players)
            table = Table(players, seed, settings.rules, settings.timeouts)
            await table.play()
            if settings.log_dir:
                _save_log(table, settings.log_dir)
            self._on_game(table)

    async def run(self) -> None:
        """Serve until the games are played, or until cancelled."""
        free_tables = asyncio.Semaphore(self.settings.tables)
        try:
            async with self.lobby, asyncio.TaskGroup() as tables:
                self.listening.set()
                for number in count() if self.settings.games is None else range(self.settings.games):
                    await free_tables.acquire()
                    seated = asyncio.Event()
                    tables.create_task(self._host(number, seated)).add_done_callback(lambda _: free_tables.release())
                    await seated.wait()
                await self.lobby.turn_away()
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
