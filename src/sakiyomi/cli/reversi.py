"""reversi perft, solve, check, review, gtp, arena, train and compare."""

import secrets
import signal
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from sakiyomi.cli.common import AsJson, GameNumber, ModelName, Seed, Workers, needing_extra, print_json
from sakiyomi.cli.training import Changes, Init, Minutes, Resume, RunFolder, Steps, telling_how_to_resume
from sakiyomi.cores import CORES
from sakiyomi.errors import SakiyomiError, UsageError
from sakiyomi.terminal import counting, printable

if TYPE_CHECKING:
    from sakiyomi.reversi.records.record import Record

app = typer.Typer(name="reversi", no_args_is_help=True, help="Play, solve, review and train Reversi.")

Simulations = Annotated[int, typer.Option(min=0, max=200_000, help="Of the search, a move; 0 is the network alone.")]
Exact = Annotated[int, typer.Option(min=0, max=26, metavar="EMPTIES", help="Solve from so many empty squares.")]
Method = Annotated[Literal["puct", "gumbel"], typer.Option(help="The search; gumbel is for a few simulations.")]
Records = Annotated[list[Path], typer.Argument(metavar="PATH...", help="Transcripts, WTHOR or GGF files, or folders.")]


def _end_at_once_on_interrupt() -> None:
    """Python would wait for the kernel to return, and these commands have nothing to save."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)


@app.command()
def perft(depth: Annotated[int, typer.Argument(min=0)], as_json: AsJson = False) -> None:
    """Count the leaves of the game tree."""
    from sakiyomi.reversi import Board

    _end_at_once_on_interrupt()
    leaves = Board().perft(depth)
    print_json({"depth": depth, "leaves": leaves}) if as_json else print(leaves)


@app.command()
def solve(
    path: Annotated[Path, typer.Argument(metavar="FILE.obf", help="A position a line.")],
    each: Annotated[bool, typer.Option("--each", help="Score every legal move.")] = False,
    as_json: AsJson = False,
) -> None:
    """Solve endgames exactly."""
    from sakiyomi.reversi.play.analysis import Solver, check_solvable
    from sakiyomi.reversi.records.sources import read_positions

    positions, solver, rows = read_positions(path), Solver(), list[dict[str, Any]]()
    for place, board in positions:
        try:
            check_solvable(board)
        except SakiyomiError as error:
            raise error.at(place) from None
    _end_at_once_on_interrupt()
    for number, (_, board) in enumerate(positions, 1):
        started = time.perf_counter()
        (score, move), moves = solver.solve(board), solver.margins(board) if each else {}
        seconds = time.perf_counter() - started
        rows.append({"score": score, "move": move, "empties": board.empties, "seconds": seconds})
        rows[-1] |= {"moves": moves} if each else {}
        if not as_json:
            others = "".join(f"  {name} {margin:+}" for name, margin in moves.items())
            print(
                f"{number:3}  {board.empties:2} empty  {move or '-':4} {score:+3}  {seconds:7.3f} s{others}", flush=True
            )
    if as_json:
        print_json({"positions": rows})


@app.command()
def check(paths: Records, as_json: AsJson = False) -> None:
    """Replay recorded games."""
    from sakiyomi.reversi.records.check import check_files

    report = check_files(paths)
    if as_json:
        print_json(report)
    else:
        for failure in report["failed"]:
            print(printable(failure), file=sys.stderr)
        games, unfinished, failed = report["games"], report["unfinished"], len(report["failed"])
        print(f"{games:,} legal games, {unfinished:,} of them unfinished; {failed:,} failed")
    raise typer.Exit(bool(report["failed"]))


def _chosen_game(source: str, number: int | None) -> Record:
    from sakiyomi.reversi.records.sources import is_transcript, read_games, read_transcript

    records = [read_transcript(source, "the transcript")] if is_transcript(source) else read_games(Path(source))
    if (number or len(records)) > (len(records) if number else 1):
        raise UsageError(f"{source} holds {len(records):,} games; choose one with --game 1 to {len(records)}")
    return records[(number or 1) - 1]


@app.command()
def review(
    source: Annotated[str, typer.Argument(metavar="GAME", help="Moves such as f5d6c3, or a file of games.")],
    game: GameNumber = None,
    model: ModelName = "default",
    simulations: Simulations = 100,
    exact: Exact = 16,
    as_json: AsJson = False,
) -> None:
    """Show what each move of a game gave away."""
    from sakiyomi.reversi import Model, Search
    from sakiyomi.reversi.play.review import review_game

    search = Search(simulations=simulations, exact_empties=exact, reuse=False)
    report = review_game(_chosen_game(source, game), Model(model), search)
    if as_json:
        print_json(report)
        return
    print("move  side   played  engine   loss  Black's margin")
    for move in report["moves"]:
        best, loss = ("", "") if move["best"] == move["played"] else (move["best"], f"{move['loss']:.1f}")
        margin = f"{move['margin']:+6.0f} exact" if move["exact"] else f"{move['margin']:+8.1f}"
        print(f"{move['number']:4}  {move['colour']}  {move['played']:6}  {best:6}{loss:>7}  {margin}")
    for side in (report["black"], report["white"]):
        print(printable(f"{side['name']}: {side['discs']} discs, and gave away {side['loss']:.0f} in all"))


@app.command()
def gtp(
    model: ModelName = "default", simulations: Simulations = 800, exact: Exact = 16, method: Method = "puct"
) -> None:
    """Play over the Go Text Protocol, on standard input and output."""
    from sakiyomi.reversi import Model, Search
    from sakiyomi.reversi.play.gtp import serve
    from sakiyomi.reversi.play.players import SearchPlayer

    player = SearchPlayer(Model(model), 1, Search(simulations=simulations, exact_empties=exact, method=method))
    _end_at_once_on_interrupt()
    serve(player, sys.stdin.buffer, sys.stdout.buffer)


def _score(figures: dict[str, Any]) -> str:
    return "{:.1%} ({:.1%} to {:.1%})".format(figures["score"], *figures["interval"])


@app.command()
def arena(
    challenger: Annotated[str, typer.Argument(help="default, random, a model, or a GTP program's command.")],
    champion: Annotated[str, typer.Argument(help="The same.")],
    games: Annotated[int, typer.Option(help="Two for each opening.")] = 100,
    seed: Seed = None,
    simulations: Simulations = 800,
    champion_simulations: Annotated[int | None, typer.Option(min=0, show_default="the same")] = None,
    exact: Exact = 16,
    method: Method = "puct",
    workers: Workers = CORES,
    as_json: AsJson = False,
) -> None:
    """Play a match over paired openings."""
    from sakiyomi.reversi import Search
    from sakiyomi.reversi.play.arena import Entrant, play_match

    one, other = (
        Entrant(name, Search(simulations=simulations if count is None else count, exact_empties=exact, method=method))
        for name, count in ((challenger, None), (champion, champion_simulations))
    )
    with counting("games", games + games % 2) as advance:
        report = play_match(one, other, games, secrets.randbits(31) if seed is None else seed, workers, advance)
    if as_json:
        print_json(report)
        return
    own = report["challenger"]
    spread = " ({:.1f} to {:.1f})".format(*own["discs_interval"]) if own["discs_interval"] else ""
    print(
        printable(f"{challenger} against {champion}: {report['games']:,} games, seed {report['seed']}; 95% intervals")
    )
    print(f"score  {_score(own)}: {own['wins']} won, {own['draws']} drawn, {own['losses']} lost")
    print(f"discs  {own['discs']:.1f}{spread} with empty squares to the winner; {own['plain_discs']:.1f} on the board")
    for side in (own, report["champion"]):
        print(
            printable(
                f"time   {side['name']}: {side['seconds_a_move']:.3f} s a move, at most {side['slowest_move']:.3f}"
            )
        )


@app.command()
def train(
    output: RunFolder,
    records: Annotated[list[Path] | None, typer.Argument(metavar="[GAMES]...", help="Records to start from.")] = None,
    recipe: Annotated[
        str, typer.Option(metavar="NAME", help="cpu, resnet, mixture and others, or a TOML file.")
    ] = "cpu",
    minutes: Minutes = None,
    steps: Steps = None,
    changes: Changes = None,
    init: Init = None,
    resume: Resume = False,
    workers: Workers = CORES,
    as_json: AsJson = False,
) -> None:
    """Train by self-play, from nothing or from recorded games."""
    from sakiyomi.learning.recipes import load_recipe_as
    from sakiyomi.reversi.training.recipe import Recipe

    if resume and (records or changes or init or steps or minutes or recipe != "cpu"):
        raise UsageError("--resume takes the run's own settings; to change them, start a run with --init")
    plan = load_recipe_as(Recipe, recipe, changes or (), steps, minutes)
    with needing_extra("train"):
        from sakiyomi.reversi.training import run
    with telling_how_to_resume("reversi train", output / run.PLAN_NAME):
        outcome = run.resume(output, workers) if resume else run.train(plan, output, records or (), init, workers)
    text = f"Played {outcome['games']:,} games and trained on {outcome['samples']:,} samples"
    print_json(outcome) if as_json else print(
        printable(f"{text} in {outcome['minutes']:.1f} minutes: {outcome['model']}")
    )


@app.command()
def compare(
    records: Records,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="For the runs and the results.")],
    minutes: Annotated[float, typer.Option(min=0.001, help="CPU time for each design.")] = 3,
    games: Annotated[int, typer.Option(help="In each match against the ResNet.")] = 200,
    design: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only these.", show_default="all")] = None,
    workers: Workers = CORES,
    as_json: AsJson = False,
) -> None:
    """Train each network for the same CPU time, and match them. Run again, it carries on."""
    with needing_extra("train"):
        from sakiyomi.reversi.training.compare import compare as compare_designs

    rows = compare_designs(records, output, minutes, games, design or (), workers)
    if as_json:
        print_json({"designs": rows})
        return
    print(f"{'design':22}{'parameters':>11}{'samples':>11}{'positions/s':>13}  {'network alone':26}with search")
    for row in rows:
        size = f"{row['design']:22}{row['parameters']:11,}{row['samples']:11,}{row['evaluations_a_second']:13,.0f}"
        print(f"{size}  {_score(row['alone']):26}{_score(row['searching'])}")
