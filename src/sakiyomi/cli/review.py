"""demo, review and hand."""

import re
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sakiyomi.cli.common import AsJson, ModelName, Seed, print_json
from sakiyomi.errors import UsageError
from sakiyomi.terminal import printable

if TYPE_CHECKING:
    from sakiyomi.mahjong.play.action import Action
    from sakiyomi.mahjong.review.game import Decision, Review
    from sakiyomi.mahjong.review.hand import Score

app = typer.Typer()

_WORST_SHOWN = 10
_OPTIONS_SHOWN = 4


class Wind(StrEnum):
    EAST = "E"
    SOUTH = "S"
    WEST = "W"
    NORTH = "N"


def _short(action: "Action") -> str:
    """In the notation of the hand beside it. A pon's other tiles go without saying, unless one is red."""
    from sakiyomi.mahjong.rules.tiles import SHORT_NAMES
    from sakiyomi.mahjong.rules.wording import describe

    return re.sub(r" with (..) \1$", "", describe(action.event, SHORT_NAMES).removeprefix("discard "))


def _tiles(decision: "Decision") -> str:
    return " ".join([decision.tiles, *(f"[{meld}]" for meld in decision.melds)])


def _decision_line(decision: "Decision") -> str:
    options = ", ".join(
        f"{_short(action)} {chance:.0%}"
        for place, (action, chance) in enumerate(decision.options.items())
        if (place < _OPTIONS_SHOWN and chance >= 0.005) or action in (decision.played, decision.preferred)
    )
    mark = " " if decision.agrees else "*"
    moment = f"{decision.turn:2}  {_tiles(decision):30}  {decision.prompt:20}"
    return f"{mark} {moment}  {_short(decision.played):8}  | {options}"


def _print_decisions(review: "Review") -> None:
    hand = None
    for decision in review.decisions:
        if decision.hand != hand:
            hand = decision.hand
            print(f"\n{hand:60}played    | the model's options")
        print(_decision_line(decision))
    print()


def _print_summary(review: "Review") -> None:
    wrong, count = review.disagreements, len(review.decisions)
    who = f"Seat {review.seat}" + f" ({printable(review.name)})" * (review.name != f"seat {review.seat}")
    print(f"{who} agrees with the model on {count - len(wrong)} of {count} decisions ({review.agreement or 0:.0%}).")
    if wrong:
        print("The widest disagreements:")
    for decision in wrong[:_WORST_SHOWN]:
        played, preferred = (
            f"{_short(one)} ({decision.options[one]:.0%})" for one in (decision.played, decision.preferred)
        )
        moment = f"{decision.hand}, turn {decision.turn}: {_tiles(decision)}, {decision.prompt}"
        print(f"  {moment}. Played {played}; the model prefers {preferred}.")


@app.command()
def demo(seed: Seed = None, model: ModelName = "default", as_json: AsJson = False) -> None:
    """Let the model play a game, then review one seat."""
    from sakiyomi.mahjong.agents.model import Model
    from sakiyomi.mahjong.review.demo import play_demo
    from sakiyomi.mahjong.review.game import review_game

    loaded = Model(model)
    game = play_demo(loaded, seed)
    findings = review_game(game.record(), 0, loaded)
    if as_json:
        print_json({"seed": game.seed, "scores": game.scores} | findings.to_json())
        return
    print(f"The model played a hanchan against itself (seed {game.seed}). Final scores by seat: {game.scores}")
    print("Seat 0 drew its moves at random from the model's probabilities, so that there is something to find.\n")
    _print_summary(findings)
    print("\nReview a game of your own with: sakiyomi review LOG --seat N")


@app.command()
def review(
    log: Annotated[Path, typer.Argument(metavar="LOG", help="An mjlog or mjai file.")],
    seat: Annotated[
        int | None, typer.Option(min=0, max=3, help="0 deals first.", show_default="tw= in the name, or 0")
    ] = None,
    player: Annotated[str | None, typer.Option(metavar="NAME", help="Pick the seat by its player's name.")] = None,
    model: ModelName = "default",
    as_json: AsJson = False,
) -> None:
    """Set each of a seat's decisions beside the model's options."""
    from sakiyomi.mahjong.agents.model import Model
    from sakiyomi.mahjong.records.sources import load_game
    from sakiyomi.mahjong.review.game import review_game

    record = load_game(log)
    if player is not None:
        if record.names.count(player) != 1 or seat is not None:
            raise UsageError(f"give --seat, or else a name that one seat of {log} has: {', '.join(record.names)}")
        seat = record.names.index(player)
    findings = review_game(record, record.owner or 0 if seat is None else seat, Model(model))
    if as_json:
        print_json(findings.to_json())
    else:
        _print_decisions(findings)
        _print_summary(findings)


def _score_line(score: "Score | None") -> str:
    if not score:
        return "no yaku"
    payments = f" ({'/'.join(map(str, score.payments))})" * (len(score.payments) > 1)
    yaku = ", ".join(f"{name} {han}" for name, han in score.yaku.items())
    return f"{score.points} points{payments}, {score.han} han {score.fu} fu: {yaku}"


@app.command()
def hand(
    tiles: Annotated[list[str], typer.Argument(metavar="TILES", help="Such as 234678m345p34099s; 0 is a red five.")],
    meld: Annotated[list[str] | None, typer.Option(metavar="TILES", help="An open meld; repeat for more.")] = None,
    closed_kan: Annotated[list[str] | None, typer.Option(metavar="TILES", help="A closed kan.")] = None,
    indicators: Annotated[str, typer.Option(metavar="TILES", help="The dora indicators.")] = "",
    riichi: Annotated[bool, typer.Option("--riichi")] = False,
    seat_wind: Annotated[Wind, typer.Option(case_sensitive=False)] = Wind.SOUTH,
    round_wind: Annotated[Wind, typer.Option(case_sensitive=False)] = Wind.EAST,
    as_json: AsJson = False,
) -> None:
    """Show a hand's shanten and ukeire, or its score.

    A complete hand wins on the tile written last.
    """
    from sakiyomi.mahjong.review.hand import Setting, analyse_hand

    winds = [list(Wind).index(wind) for wind in (seat_wind, round_wind)]
    found = analyse_hand("".join(tiles), Setting(meld or (), closed_kan or (), indicators, riichi, *winds))
    if as_json:
        print_json(asdict(found))
    elif found.winning_tile:
        print(f"{found.tiles} is complete. Winning on {found.winning_tile}:")
        print(f"  ron    {_score_line(found.ron)}\n  tsumo  {_score_line(found.tsumo)}")
    else:
        print(f"{found.tiles} is {f'{found.shanten}-shanten' if found.shanten else 'tenpai'}.")
        print("  discard  shanten  ukeire  accepts")
        for line in found.lines:
            print(f"  {line.discard or '-':7}  {line.shanten:7}  {line.ukeire:6}  {line.accepts}")
