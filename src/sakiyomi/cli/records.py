"""check, convert and pack."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from sakiyomi.cli.common import AsJson, GameNumber, Logs, Ray, Workers, counted, finish, pool
from sakiyomi.cores import CORES
from sakiyomi.terminal import counting

app = typer.Typer()


@app.command()
def check(paths: Logs, workers: Workers = CORES, as_json: AsJson = False) -> None:
    """Replay logs through the rules, and compare every result."""
    from sakiyomi.mahjong.records.sources import check_games

    with counting("games") as advance:
        findings = check_games(paths, workers, advance)
    finish(findings, as_json, {}, counted(findings))


@app.command()
def convert(
    source: Annotated[str, typer.Argument(metavar="SRC", help="A log, link, folder, archive or store.")],
    target: Annotated[Path, typer.Argument(metavar="DST", help="A .mjson, .json or .html file, or a folder.")],
    force: Annotated[bool, typer.Option("--force", help="Replace files that exist.")] = False,
    form: Annotated[
        Literal["mjai", "tenhou6"] | None, typer.Option("--format", show_default="mjai; tenhou6 for .tenhou.json")
    ] = None,
    game: GameNumber = None,
    workers: Workers = CORES,
    as_json: AsJson = False,
) -> None:
    """Write logs as mjai or tenhou.net/6, or a game as a page."""
    from sakiyomi.mahjong.records.convert import convert_games

    with counting("games") as advance:
        findings, written = convert_games(source, target, force, workers, advance, form, game)
    finish(findings, as_json, {"written": written}, f"{counted(findings)}; {written:,} written")
    if not written:
        raise typer.Exit(1)


@app.command()
def pack(
    paths: Logs,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="A new store, or one to add to.")],
    level: Annotated[list[str] | None, typer.Option(help="Only ippan, joukyuu, tokujou or houou games.")] = None,
    length: Annotated[list[str] | None, typer.Option(help="Only hanchan, or east.")] = None,
    year: Annotated[list[str] | None, typer.Option(help="Only 2024, or 2019-2024.")] = None,
    player: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this player's games.")] = None,
    workers: Workers = CORES,
    ray: Ray = None,
    as_json: AsJson = False,
) -> None:
    """Check logs and store them for training, without duplicates."""
    from sakiyomi.mahjong.records.pack import pack as pack_games
    from sakiyomi.mahjong.records.selection import Selection, years_in

    levels, lengths = (
        [word.strip() for words in given or () for word in words.lower().split(",")] for given in (level, length)
    )
    years = {one for text in year or () for part in text.split(",") for one in years_in(part)}
    selection = Selection(levels, lengths, years, player or ())
    with counting("games") as advance:
        findings, added = pack_games(paths, output, pool(workers, ray), advance, selection)
    report = {"added": added, "duplicates": findings.games - added}
    finish(findings, as_json, report, f"{counted(findings)}; {added:,} added, {report['duplicates']:,} duplicates")
    if not findings.games:
        raise typer.Exit(1)
