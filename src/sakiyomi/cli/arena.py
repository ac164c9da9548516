"""arena and stats."""

import math
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from sakiyomi.cli.common import AsJson, Logs, Ray, Seed, Workers, counted, finish, pool, print_json
from sakiyomi.cli.play import GameType, Length, Startup, Timeout
from sakiyomi.cores import CORES
from sakiyomi.errors import SakiyomiError, UsageError
from sakiyomi.terminal import counting, printable

app = typer.Typer()

Points = Annotated[str, typer.Option(metavar="P1,P2,P3,P4", help="Placement points for first to fourth.")]
_SIDE_HELP = "An agent, or a command to run with an mjsonp:// URL appended."


def parse_points(text: str) -> list[float]:
    try:
        points = [float(part) for part in text.replace("/", ",").replace("\N{MINUS SIGN}", "-").split(",")]
    except ValueError:
        points = []
    if len(points) != 4 or not all(map(math.isfinite, points)):
        raise UsageError(f"--points takes four numbers, such as 90,45,0,-135, not {text!r}")
    return points


def _estimate(mean: float, interval: list[float] | None, style: str) -> str:
    return f"{mean:{style}}" + (f" [{interval[0]:{style}}, {interval[1]:{style}}]" if interval else "")


def _table(reports: list[tuple[str, dict[str, Any]]]) -> str:
    """Names go last, where their width cannot upset the columns."""
    rows = [
        [
            "games",
            "rank [95%]",
            "points [95%]",
            "score [95%]",
            "1st/2nd/3rd/4th %",
            "win",
            "deal-in",
            "riichi",
            "call",
            "",
        ]
    ]
    for name, one in reports:
        rows.append(
            [
                f"{one['games']:,}",
                _estimate(one["average_rank"], one["interval"], ".3f"),
                _estimate(one["points"], one["points_interval"], "+.1f"),
                _estimate(one["score"], one["score_interval"], ".0f"),
                "/".join(f"{100 * count / one['games']:.1f}" for count in one["ranks"]),
                *(f"{one[f'{kind}_rate']:.1%}" for kind in ("win", "deal_in", "riichi", "call")),
                printable(name),
            ]
        )
    widths = [max(len(row[column]) for row in rows) for column in range(len(rows[0]) - 1)]
    return "\n".join("  ".join([*map(str.rjust, row[:-1], widths, strict=True), row[-1]]).rstrip() for row in rows)


@app.command()
def arena(
    challenger: Annotated[str, typer.Argument(metavar="CHALLENGER", help=_SIDE_HELP)],
    champion: Annotated[str, typer.Argument(metavar="CHAMPION", help="The same, for the other three seats.")],
    games: Annotated[int, typer.Option(min=1, max=10**8, help="Rounded up to four for each seed.")] = 1000,
    seed: Seed = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="Keep the match here, to resume or extend it.")
    ] = None,
    logs: Annotated[bool, typer.Option("--logs", help="Keep each game's mjai log in DIR/logs.")] = False,
    points: Points = "90,45,0,-135",
    game_type: Length = GameType.TONNAN,
    timeout: Timeout = 60,
    startup_timeout: Startup = 180,
    workers: Workers = CORES,
    ray: Ray = None,
    as_json: AsJson = False,
) -> None:
    """Play a duplicate match: one challenger, three champions."""
    from sakiyomi.mahjong.arena.match import play_match
    from sakiyomi.mahjong.mjai.table import Timeouts

    with counting("games", games) as advance:
        report = play_match(
            challenger,
            champion,
            games,
            seed,
            rules=game_type.rules(),
            points=parse_points(points),
            timeouts=Timeouts(timeout, startup_timeout),
            folder=output,
            keep_logs=logs,
            workers=pool(workers, ray),
            advance=advance,
        )
    sides = [(f"{side}: {report[side]['name']}", report[side]) for side in ("challenger", "champion")]
    if as_json:
        print_json(report)
    else:
        print(f"{report['games']:,} games, seed {report['seed']}. Intervals are over seeds.\n{_table(sides)}")
    for name, side in sides:
        if side["faults"]:
            print(
                printable(f"sakiyomi: {name} was dropped {side['faults']} times, which counts against it"),
                file=sys.stderr,
            )
    if any(side["faults"] for _, side in sides):
        raise typer.Exit(1)


@app.command()
def stats(
    paths: Logs,
    player: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Show only this player; repeat for more.")
    ] = None,
    top: Annotated[int, typer.Option(min=0, help="How many players to list, by games played. JSON has all.")] = 10,
    points: Points = "90,45,0,-135",
    workers: Workers = CORES,
    as_json: AsJson = False,
) -> None:
    """Show ranks, rates and yaku counts by player."""
    from sakiyomi.mahjong.arena.statistics import standings_of

    with counting("games") as advance:
        standings, findings = standings_of(paths, parse_points(points), workers, advance)
    if not findings.games:
        return finish(findings, as_json, {"everyone": None, "players": {}}, counted(findings))
    for name in player or ():
        if name not in standings.players:
            raise SakiyomiError(f"no seat of these {findings.games:,} games is named {name}")
    names = (
        player
        or sorted(standings.players, key=lambda name: (-standings.players[name].games, name))[
            : None if as_json else top
        ]
    )
    players, everyone = {name: standings.players[name].report() for name in names}, standings.everyone.report()
    rows = [*players.items(), (f"all {len(standings.players):,} players", everyone)]
    yaku = (
        f"{printable(name)}: {', '.join(f'{yaku} {count}' for yaku, count in one['yaku'].items()) or 'no wins'}"
        for name, one in rows
    )
    return finish(
        findings,
        as_json,
        {"everyone": everyone, "players": players},
        "\n\n".join([counted(findings), _table(rows), *yaku]),
    )
