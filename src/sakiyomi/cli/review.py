"""demo and review."""

import re
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sakiyomi.cli.common import AsJson, GameNumber, ModelName, Seed, Workers, finish, print_json
from sakiyomi.cores import CORES
from sakiyomi.errors import SakiyomiError, UsageError
from sakiyomi.terminal import counting, printable

if TYPE_CHECKING:
    from sakiyomi.mahjong.review.advice import Option
    from sakiyomi.mahjong.review.game import Decision, Review
    from sakiyomi.mahjong.review.trend import Trend

app = typer.Typer()

Report = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE.html", help="Write the report here.")]

_WORST_SHOWN = 10
_OPTIONS_SHOWN = 4


def _short(option: Option) -> str:
    """In the notation of the hand beside it. A pon's other tiles go without saying, unless one is red."""
    from sakiyomi.mahjong.rules.tiles import SHORT_NAMES
    from sakiyomi.mahjong.rules.wording import describe

    return re.sub(r" with (..) \1$", "", describe(option.action.event, SHORT_NAMES).removeprefix("discard "))


def _tiles(concealed: str, melds: list[str]) -> str:
    return " ".join([concealed, *(f"[{meld}]" for meld in melds)])


def _decision_line(decision: Decision) -> str:
    options = ", ".join(
        f"{_short(option)} {option.probability:.0%}"
        for place, option in enumerate(decision.advice.options)
        if (place < _OPTIONS_SHOWN and option.probability >= 0.005)
        or option in (decision.played, decision.advice.preferred)
    )
    mark = " " if decision.agrees else "*"
    moment = f"{decision.turn:2}  {_tiles(decision.tiles, decision.melds):30}  {decision.prompt:20}"
    return f"{mark} {moment}  {_short(decision.played):8}  | {options}"


def _print_decisions(review: Review) -> None:
    hand = None
    for decision in review.decisions:
        if decision.hand != hand:
            hand = decision.hand
            print(f"\n{hand:60}played    | the model's options")
        print(_decision_line(decision))
    print()


def _mistake_lines(mistakes: list[dict[str, Any]]) -> list[str]:
    lines = ["The widest disagreements:"] * bool(mistakes)
    for one in mistakes:
        place = f"{printable(one['source'])}, " if "source" in one else ""
        tiles, size = _tiles(one["tiles"], one["melds"]), f"{one['category']}, gap {one['gap']:.0%}"
        lines += [f"  {place}{one['hand']}, turn {one['turn']}: {tiles} ({size})"]
        lines += ["    " + re.sub(r"[][]", "", one["reason"]["en"])]
    return lines


def _print_summary(review: Review) -> None:
    wrong, total = review.disagreements, len(review.decisions)
    who = f"Seat {review.seat}" + f" ({printable(review.name)})" * (review.name != f"seat {review.seat}")
    share = f"{total - len(wrong)} of {total} decisions ({review.agreement or 0:.0%})"
    print(f"{who} agrees with the model on {share}. Rating: {review.rating or 0:.1f}.")
    print(*_mistake_lines([one.to_json() for one in wrong[:_WORST_SHOWN]]), sep="\n")


def _trend_text(trend: Trend) -> str:
    summary = trend.summary()
    lines = [f"rank  decisions  agreement  rating  {'  '.join(summary['categories'])}  game"]
    for game in [*trend.games, summary]:
        mistakes = "  ".join(f"{number:{len(name)}}" for name, number in game["categories"].items())
        figures = f"{game.get('rank') or '':4}  {game['count']:9,}  {game['agreement']:9.1%}  {game['rating']:6.1f}"
        lines.append(f"{figures}  {mistakes}  {printable(game.get('source', 'all'))}")
    return "\n".join([*lines, *_mistake_lines(trend.to_json()["decisions"][:_WORST_SHOWN])])


@app.command()
def demo(seed: Seed = None, model: ModelName = "default", output: Report = None, as_json: AsJson = False) -> None:
    """Let the model play a game, then review one seat."""
    from sakiyomi.files import create_first_free
    from sakiyomi.mahjong.agents.model import Model
    from sakiyomi.mahjong.review.demo import play_demo
    from sakiyomi.mahjong.review.game import review_game
    from sakiyomi.pages.page import render_page, save_page

    loaded = Model(model)
    game = play_demo(loaded, seed)
    findings = review_game(game.record(), 0, loaded)
    if not as_json:
        print(f"The model played a hanchan against itself (seed {game.seed}). Final scores by seat: {game.scores}")
        print("Seat 0 drew its moves at random from the model's probabilities, so that there is something to find.\n")
        _print_summary(findings)
    if output:
        save_page(output, findings.page_data())
    else:
        names = (Path(f"sakiyomi-demo{f'-{number}' * (number > 1)}.html") for number in count(1))
        output = create_first_free(names, render_page(findings.page_data()))
    if as_json:
        print_json({"seed": game.seed, "scores": game.scores, "report": str(output.resolve())} | findings.to_json())
    else:
        print("\nReview a game of your own with `sakiyomi review LOG -o game.html`, or play with `sakiyomi web`.")
        print(printable(f"The report is {output.resolve()}"))


def _review_folder(folder: Path, player: str, model: str, output: Path | None, workers: int, as_json: bool) -> None:
    from sakiyomi.mahjong.review.trend import review_player
    from sakiyomi.pages.page import save_page

    with counting("games") as advance:
        trend, findings = review_player([folder], player, model, workers, advance)
    if not trend.games:
        unread = f", and {len(findings.failed):,} could not be read" * bool(findings.failed)
        raise SakiyomiError(f"{folder}: no seat of its {findings.games:,} games is named {player}{unread}")
    if output:
        save_page(output, trend.page_data())
    text = _trend_text(trend) + (f"\nThe report is {printable(output)}" if output else "")
    finish(findings, as_json, trend.to_json(), text)


@app.command()
def review(
    log: Annotated[str, typer.Argument(metavar="LOG", help="A log or a Tenhou link; or many games, with --player.")],
    seat: Annotated[
        int | None, typer.Option(min=0, max=3, help="0 deals first.", show_default="tw= in the name, or 0")
    ] = None,
    player: Annotated[str | None, typer.Option(metavar="NAME", help="Pick the seat by its player's name.")] = None,
    game: GameNumber = None,
    model: ModelName = "default",
    output: Report = None,
    workers: Workers = CORES,
    as_json: AsJson = False,
) -> None:
    """Set each of a seat's decisions beside the model's options."""
    from sakiyomi.mahjong.agents.model import Model
    from sakiyomi.mahjong.records.sources import SeveralGamesError, is_link, load_game
    from sakiyomi.mahjong.review.game import review_game
    from sakiyomi.pages.page import check_page_path, save_page

    if output:
        check_page_path(output)
    try:
        if not is_link(log) and Path(log).is_dir() and game is None:
            raise SeveralGamesError(f"{log} is a folder: choose one of its games with --game N")
        record = load_game(log, game)
    except SeveralGamesError as error:
        if is_link(log):
            raise
        if player is None or seat is not None:
            raise UsageError(f"{error}, or say whose games to review with --player NAME, and give no --seat") from None
        _review_folder(Path(log), player, model, output, workers, as_json)
        return
    if record.note:
        typer.echo(printable(f"Note: {record.note}."), err=True)
    if player is not None:
        if record.names.count(player) != 1 or seat is not None:
            raise UsageError(f"give --seat, or else a name that one seat of {log} has: {', '.join(record.names)}")
        seat = record.names.index(player)
    findings = review_game(record, record.owner or 0 if seat is None else seat, Model(model))
    if output:
        save_page(output, findings.page_data())
    if as_json:
        print_json(findings.to_json())
        return
    if not output:
        _print_decisions(findings)
    _print_summary(findings)
    if output:
        print(printable(f"The report is {output}"))
