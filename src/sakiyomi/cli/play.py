"""server and bot."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sakiyomi.cli.common import AsJson, Seed, print_json
from sakiyomi.errors import UsageError
from sakiyomi.terminal import printable

if TYPE_CHECKING:
    from sakiyomi.mahjong.arena.statistics import Standings
    from sakiyomi.mahjong.mjai.server import Server
    from sakiyomi.mahjong.mjai.table import Table
    from sakiyomi.mahjong.rules.settings import Rules

app = typer.Typer()

_OPEN_TABLES = 64


class GameType(StrEnum):
    ONE_KYOKU = "one_kyoku"
    TONPU = "tonpu"
    TONNAN = "tonnan"

    def rules(self) -> Rules:
        from sakiyomi.mahjong.rules.settings import ROUNDS, Rules

        return Rules(list(ROUNDS)[list(GameType).index(self)])


Length = Annotated[GameType, typer.Option("--game_type", "--game-type", help="One hand, East-only or hanchan.")]
Timeout = Annotated[float, typer.Option(min=0.001, metavar="SECONDS", help="For each reply of a client.")]
Startup = Annotated[
    float,
    typer.Option(
        "--startup_timeout",
        "--startup-timeout",
        min=0.001,
        metavar="SECONDS",
        help="To join, and for the first decision.",
    ),
]


def _game_count(games: str, players: int) -> int | None:
    if games.isascii() and games.isdigit() and len(games) < 19 and int(games):
        return int(games)
    if games not in ("auto", "infinite"):
        raise UsageError(f"--games takes a number from 1, infinite or auto, not {games!r}")
    return 1 if games == "auto" and players == 4 else None


def _print_ranks(table: Table, standings: Standings) -> None:
    game = table.game
    finish = " ".join(
        f"{name}:{score}" for _, name, score in sorted(zip(game.ranks, game.names, game.scores, strict=True))
    )
    reports = {name: standings.players[name].report() for name in sorted(set(game.names))}
    ranks = (
        "{}:{:.3f} [{:.3f}, {:.3f}]".format(name, one["average_rank"], *one["interval"] or (1, 4))
        for name, one in reports.items()
    )
    scores = (f"{name}:{one['score']:.0f}" for name, one in reports.items())
    lines = (
        f"game {standings.everyone.games // 4}: {finish}",
        f"Average rank: {' '.join(ranks)}",
        f"Average score: {' '.join(scores)}",
    )
    print(*map(printable, lines), sep="\n", flush=True)


async def _serve(server: Server, as_json: bool) -> None:
    import asyncio

    serving = asyncio.create_task(server.run())
    await asyncio.wait([serving, asyncio.create_task(server.listening.wait())], return_when=asyncio.FIRST_COMPLETED)
    if server.listening.is_set():
        lobby = server.lobby
        print(
            f"Listening on host {lobby.host}, port {lobby.port}\nURL: {lobby.url}",
            file=sys.stderr if as_json else sys.stdout,
            flush=True,
        )
    await serving


@app.command()
def server(
    players: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PLAYER]...", help="Agents, or commands to run with the URL appended."),
    ] = None,
    host: str = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 11600,
    room: str = "default",
    game_type: Length = GameType.ONE_KYOKU,
    games: Annotated[str, typer.Option(help="A number, infinite, or auto: one game with four players.")] = "auto",
    log_dir: Annotated[
        Path | None, typer.Option("--log_dir", "--log-dir", help="For each game's log and viewer.")
    ] = None,
    tables: Annotated[
        int | None,
        typer.Option(
            min=1, max=200, help="Games at once.", show_default=f"{_OPEN_TABLES}; 1 with commands or four players"
        ),
    ] = None,
    seed: Seed = None,
    timeout: Timeout = 60,
    startup_timeout: Startup = 180,
    as_json: AsJson = False,
) -> None:
    """Host mjai games over TCP, as the original `mjai server` does."""
    import asyncio

    from sakiyomi.mahjong.agents.loading import names_agent
    from sakiyomi.mahjong.arena.statistics import Standings, tally_game
    from sakiyomi.mahjong.mjai.server import Server, Settings
    from sakiyomi.mahjong.mjai.table import Timeouts

    players, standings = players or [], Standings()

    def on_game(table: Table) -> None:
        standings.add(table.game.names, tally_game(table.game.record()))
        if not as_json:
            _print_ranks(table, standings)

    tables = tables or (_OPEN_TABLES if len(players) < 4 and all(map(names_agent, players)) else 1)
    count, timeouts = _game_count(games, len(players)), Timeouts(timeout, startup_timeout)
    hosting = Server(
        Settings(players, host, port, room, game_type.rules(), count, tables, seed, log_dir, timeouts), on_game
    )
    try:
        asyncio.run(_serve(hosting, as_json))
    except KeyboardInterrupt:
        if count is not None:  # otherwise this is how an endless server ends
            raise
    if as_json:
        reports = {name: standing.report() for name, standing in standings.players.items()}
        print_json({"games": standings.everyone.games // 4, "seed": hosting.seed, "players": reports})


@app.command()
def bot(
    agent: Annotated[str, typer.Argument(metavar="AGENT", help="tsumogiri, shanten, a model, or FILE.py:NAME.")],
    url: Annotated[str | None, typer.Argument(metavar="[URL]", help="mjsonp://HOST:PORT/ROOM")] = None,
    stdio: Annotated[bool, typer.Option("--stdio", help="Play over standard input and output.")] = False,
    seat: Annotated[int | None, typer.Option(min=0, max=3, help="Where the host does not say.")] = None,
    name: Annotated[str | None, typer.Option(show_default="the agent's")] = None,
    game_type: Length = GameType.TONNAN,
) -> None:
    """Play an agent on an mjai host."""
    if stdio == bool(url):
        raise UsageError("give either a URL or --stdio")
    from contextlib import redirect_stdout

    from sakiyomi.mahjong.agents.loading import display_name, load_agent
    from sakiyomi.mahjong.mjai.bot import Bot, play_streams, play_tcp

    replies = sys.stdout.buffer
    with redirect_stdout(sys.stderr):  # an agent's own prints must not reach the host
        player = Bot(load_agent(agent), name or display_name(agent), seat, game_type.rules())
        if url:
            play_tcp(player, url)
        else:
            play_streams(player, sys.stdin.buffer, replies)
    if player.problems:
        raise typer.Exit(1)
