"""Playing a block of a match's seeds, each from all four seats."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import msgspec
import numpy as np

from sakiyomi.files import write_atomically
from sakiyomi.mahjong.agents.loading import act_on, load_agent, names_agent
from sakiyomi.mahjong.arena.statistics import tally_game
from sakiyomi.mahjong.mjai.commands import launched
from sakiyomi.mahjong.mjai.lobby import Lobby
from sakiyomi.mahjong.mjai.table import BuiltIn, Player, Table, Timeouts
from sakiyomi.mahjong.play.dealing import nth_seed
from sakiyomi.mahjong.play.vector import VectorGame
from sakiyomi.mahjong.records.mjai_writer import encode_lines, write_mjai
from sakiyomi.mahjong.records.record import Record
from sakiyomi.mahjong.rules.settings import Rules
from sakiyomi.structs import Array

SIDES = ("challenger", "champion")

cached_agent = lru_cache(maxsize=2)(load_agent)  # once in each worker


@dataclass(frozen=True)
class Match:
    """Each side is an agent's name or an outside command."""

    challenger: str
    champion: str
    seed: int
    rules: Rules = Rules()
    timeouts: Timeouts = Timeouts()

    @property
    def is_batched(self) -> bool:
        return names_agent(self.challenger) and names_agent(self.champion)


class Block(msgspec.Struct):
    """The games run by seed, and then by the challenger's seat."""

    tallies: list[list[list[int]]] = []  # [game, seat, field]
    faults: list[int] = msgspec.field(default_factory=lambda: [0, 0])  # seats dropped, for each side


def _names(challenger_seat: int) -> tuple[str, ...]:
    return tuple(SIDES[seat != challenger_seat] for seat in range(4))


def play_sides(tables: VectorGame, is_first: Array, act: Callable[[bool, Array], Array]) -> None:
    """Finish every table. `is_first` marks one side's seats, [tables, 4]; `act` moves for a side at some tables."""
    while len(playing := np.flatnonzero(~tables.over)):
        waits_for_first = is_first[playing, tables.seats[playing]]
        # The side that more tables wait for moves, so that batches stay large.
        first_moves = bool(2 * waits_for_first.sum() >= len(playing))
        rows = playing[waits_for_first == first_moves]
        tables.step(act(first_moves, rows), rows)


def _play_batched(match: Match, seeds: list[int]) -> Iterator[Record]:
    tables = VectorGame(4 * len(seeds), np.repeat(seeds, 4), match.rules, restart=False)

    def act(is_challenger: bool, rows: Array) -> Array:
        agent = cached_agent(match.challenger if is_challenger else match.champion)
        return act_on(agent, *tables.state(rows), match.rules)

    is_challenger = np.tile(np.eye(4, dtype=np.bool_), (len(seeds), 1))
    play_sides(tables, is_challenger | (match.challenger == match.champion), act)
    return (replace(tables.record(table), names=_names(table % 4)) for table in range(len(tables)))


async def _play_hosted(match: Match, seed: int, challenger_seat: int) -> Table:
    async with AsyncExitStack() as stack:
        sides: list[list[Player]] = []
        for side, name, seats in zip(SIDES, (match.challenger, match.champion), (1, 3), strict=True):
            if names_agent(name):
                sides.append([BuiltIn(side, cached_agent(name))] * seats)
            else:
                lobby = await stack.enter_async_context(Lobby("127.0.0.1", 0, "default", match.timeouts.startup))
                commands = launched([name] * seats, lobby, match.timeouts.startup, quiet=True)
                sides.append([*await stack.enter_async_context(commands)])
        players = sides[1]
        players.insert(challenger_seat, sides[0][0])
        table = Table(players, seed, match.rules, match.timeouts, _names(challenger_seat))
        await table.play()
    return table


def play_block(match: Match, log_folder: Path | None, numbers: range) -> Block:
    """Play the match's seeds with these numbers."""
    seeds, block = [nth_seed(match.seed, number) for number in numbers], Block()
    records = _play_batched(match, seeds) if match.is_batched else None
    for number, seed in zip(numbers, seeds, strict=True):
        for seat in range(4):
            if records:
                record = next(records)
                log = write_mjai(record) if log_folder else b""
            else:
                table = asyncio.run(_play_hosted(match, seed, seat))
                record, log = table.game.record(), encode_lines(table.log)
                for dropped in table.faults:
                    block.faults[dropped != seat] += 1
            block.tallies.append(tally_game(record).tolist())
            if log_folder:
                write_atomically(log_folder / f"{number:06}-{seat}.mjson", log)
    return block
