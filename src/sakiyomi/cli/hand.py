"""hand."""

from dataclasses import asdict
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from sakiyomi.cli.common import AsJson, print_json

if TYPE_CHECKING:
    from sakiyomi.mahjong.review.hand import Score

app = typer.Typer()


class Wind(StrEnum):
    EAST = "E"
    SOUTH = "S"
    WEST = "W"
    NORTH = "N"


def _score_line(score: Score | None) -> str:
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
