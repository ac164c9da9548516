"""One typed hand: its shanten and ukeire, or its score."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sakiyomi.errors import MalformedError
from sakiyomi.mahjong.rules.events import Event, EventTuple, Kind, Result
from sakiyomi.mahjong.rules.settings import Position, Rules
from sakiyomi.mahjong.rules.settlement import settle_win
from sakiyomi.mahjong.rules.shanten import accepts, add_tile, remove_tile, shanten
from sakiyomi.mahjong.rules.state import LIVE_TILES, Hand, Table, add_meld
from sakiyomi.mahjong.rules.tiles import (
    EAST,
    FIRST_RED,
    HIDDEN,
    KIND_OF,
    SHORT_NAMES,
    TILES,
    format_tiles,
    parse_tiles,
    sort_tiles,
    tiles_in,
)
from sakiyomi.mahjong.rules.wording import yaku_name
from sakiyomi.mahjong.rules.yaku import Yaku
from sakiyomi.structs import Array


@dataclass(frozen=True)
class Setting:
    """What a hand's score depends on besides its concealed tiles. Tiles are in the usual notation."""

    melds: Sequence[str] = ()  # open ones, such as "340m" or "7777z"
    closed_kans: Sequence[str] = ()
    indicators: str = ""
    riichi: bool = False
    seat_wind: int = 1  # 0 is East, the dealer
    round_wind: int = 0


@dataclass(frozen=True)
class Score:
    yaku: dict[str, int]
    han: int
    fu: int
    points: int
    payments: list[int]  # by each seat that pays, largest first


@dataclass(frozen=True)
class Line:
    """A hand about to draw."""

    discard: str | None
    shanten: int
    ukeire: int  # the unseen copies of the accepted tiles
    accepts: str


@dataclass(frozen=True)
class Analysis:
    tiles: str
    shanten: int
    lines: list[Line] = field(default_factory=list)  # best first
    winning_tile: str | None = None
    ron: Score | None = None  # None without a yaku
    tsumo: Score | None = None


def _meld(text: str, closed: bool) -> EventTuple:
    tiles = parse_tiles(text)
    kinds = sorted(KIND_OF[tile] for tile in tiles)
    if len(set(kinds)) == 1 and len(kinds) in (3 + closed, 4):
        kind = Kind.CLOSED_KAN if closed else Kind.PON if len(kinds) == 3 else Kind.OPEN_KAN
    elif kinds and not closed and kinds[0] < EAST and kinds[0] % 9 <= 6 and kinds == [*range(kinds[0], kinds[0] + 3)]:
        kind = Kind.CHI
    else:
        raise MalformedError(f"{text!r} is not a {'kan' if closed else 'chi, pon or kan'}")
    return EventTuple(kind, 0, kinds[0], 0, kinds[0], max(tiles) >= FIRST_RED)


def _set_table(table: Any, setting: Setting) -> None:
    seat = setting.seat_wind
    table["options"], table["round"], table["tiles_left"] = Rules().options, 4 * setting.round_wind, LIVE_TILES
    table["players"]["score"], table["players"]["discard_count"] = Position().scores, 1
    melds = [_meld(text, False) for text in setting.melds] + [_meld(text, True) for text in setting.closed_kans]
    for meld in melds:
        add_meld(table, np.array([meld._replace(seat=seat)], Event.dtype)[0])
    player, indicators = table["players"][seat], parse_tiles(setting.indicators)
    if setting.riichi and player["is_open"]:
        raise MalformedError("a hand with open melds cannot be in riichi")
    if len(indicators) > 5:
        raise MalformedError("there are at most five dora indicators")
    player["riichi"], player["liable"] = setting.riichi, -1
    table["indicator_count"], table["indicators"][: len(indicators)] = len(indicators), indicators


def _score(table: Any, hand: Any, tile: int, self_draw: bool) -> Score | None:
    """`hand` holds the winning tile only for a self-draw."""
    seat, result = int(hand["seat"]), Result.zeros()[0]
    win = np.array([EventTuple(Kind.WIN, seat, tile, seat if self_draw else (seat + 1) % 4)], Event.dtype)[0]
    settle_win(table, hand, win, np.full(5, HIDDEN, np.int8), True, result)
    if not result["yaku"][: Yaku.DORA].any():
        return None
    yaku = {yaku_name(yaku): han for yaku, han in enumerate(result["yaku"].tolist()) if han}
    payments = [-delta for delta in sorted(result["deltas"].tolist()) if delta < 0]
    return Score(yaku, int(result["han"]), int(result["fu"]), int(result["points"]), payments)


def set_position(text: str, setting: Setting) -> tuple[Array, Array]:
    """A Table and a Hand, as batches of one."""
    tiles, declared = parse_tiles(text), [*setting.melds, *setting.closed_kans]
    if len(tiles) % 3 == 0 or len(tiles) + 3 * len(declared) > 14:
        raise MalformedError(f"a hand has 13 or 14 tiles, less three for each meld; {text!r} has {len(tiles)}")
    seen = tiles + parse_tiles("".join([*declared, setting.indicators]))
    copies = Counter(KIND_OF[tile] for tile in seen)
    for tile, count in (copies + Counter(tile for tile in seen if tile >= FIRST_RED)).items():
        if count > (4 if tile < FIRST_RED else 1):
            raise MalformedError(f"a set does not have {count} of {SHORT_NAMES[tile]}")
    tables, hands = Table.zeros(), Hand.zeros()
    _set_table(tables[0], setting)
    tables["visible"], hands["seat"] = np.bincount(seen[len(tiles) :], minlength=TILES), setting.seat_wind
    for tile in tiles:
        add_tile(hands[0]["tiles"], tile)
    return tables, hands


def analyse_hand(text: str, setting: Setting = Setting()) -> Analysis:
    """Analyse tiles such as `234678m345p34099s`. A complete hand wins on the tile written last."""
    (table,), (hand,) = set_position(text, setting)
    tiles, held = parse_tiles(text), hand["tiles"]
    melds, copies = 4 - len(tiles) // 3, held["counts"] + np.bincount(KIND_OF, table["visible"]).astype(int)

    def line(discard: int | None) -> Line:
        if discard is not None:
            remove_tile(held, discard)
        accepted, now = tiles_in(accepts(held, melds)), shanten(held, melds)
        if discard is not None:
            add_tile(held, discard)
        name = None if discard is None else SHORT_NAMES[discard]
        return Line(name, now, int((4 - copies[accepted]).sum()), format_tiles(accepted))

    if shanten(held, melds) >= 0:
        lines = [line(discard) for discard in sort_tiles(set(tiles))] if len(tiles) % 3 == 2 else [line(None)]
        lines.sort(key=lambda one: (one.shanten, -one.ukeire))
        return Analysis(format_tiles(tiles), lines[0].shanten, lines)
    if table["players"][setting.seat_wind]["meld_count"] < melds:
        raise MalformedError(f"{text!r} is complete, but its score depends on its {melds} meld(s): name them")
    tsumo = _score(table, hand, tiles[-1], True)
    remove_tile(held, tiles[-1])
    return Analysis(format_tiles(tiles), -1, [], SHORT_NAMES[tiles[-1]], _score(table, hand, tiles[-1], False), tsumo)
