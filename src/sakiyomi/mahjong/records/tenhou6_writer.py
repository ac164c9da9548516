"""Writing tenhou.net/6 JSON, with the result strings that Tenhou's viewer shows."""

from collections.abc import Iterator
from typing import Any

import msgspec

from sakiyomi.errors import UnsupportedError
from sakiyomi.mahjong.records import tenhou6_schema as words
from sakiyomi.mahjong.records.record import LEVELS, Record
from sakiyomi.mahjong.records.tenhou6_schema import CODES, Connection, Document, Rule
from sakiyomi.mahjong.rules.events import NOBODY, EventTuple, Kind
from sakiyomi.mahjong.rules.scoring import MANGAN, base_points, round_up
from sakiyomi.mahjong.rules.settlement import WINNING_SCORE
from sakiyomi.mahjong.rules.tiles import HIDDEN, sort_tiles
from sakiyomi.mahjong.rules.wording import consumed_tiles
from sakiyomi.mahjong.rules.yaku import YAKUMAN, Yaku
from sakiyomi.structs import Array

_LIMITS = {MANGAN: "満貫", MANGAN * 3 // 2: "跳満", 2 * MANGAN: "倍満", 3 * MANGAN: "三倍満"}
_UMA = (20, 10, -10, -20)


def _codes(tiles: list[int]) -> list[int]:
    return [CODES[tile] for tile in tiles if tile != HIDDEN]


def _meld_text(meld: EventTuple, pons: dict[int, str]) -> str:
    """`pons` are the hand's so far, by kind: an added kan is its pon with one more tile."""
    tiles, letter = [str(CODES[tile]) for tile in consumed_tiles(meld)], words.LETTERS[Kind(meld.kind)]
    if meld.kind == Kind.ADDED_KAN:
        return pons[meld.base].replace("p", f"k{CODES[meld.tile]}")
    marked = tiles.pop() if meld.kind == Kind.CLOSED_KAN else CODES[meld.tile]
    tiles.insert({3: 0, 2: 1}.get((meld.source - meld.seat) % 4, len(tiles)), f"{letter}{marked}")
    if meld.kind == Kind.PON:
        pons[meld.base] = "".join(tiles)
    return "".join(tiles)


def _value_texts(win: EventTuple, result: Array, dealer: int) -> list[str]:
    """The points, and each yaku. There are none where the log that this came from did not state them."""
    yaku = {one: han for one, han in enumerate(result["yaku"].tolist()) if han}
    if not yaku:
        return []
    han, fu = int(result["han"]), int(result["fu"])
    base = base_points(sum(1 << one for one in yaku), han, fu)
    size = f"{fu}符{han}飜" if base < MANGAN else _LIMITS.get(base, "役満")
    if win.seat != win.source:
        points = f"{result['points']}点"
    else:
        points = f"{round_up(2 * base)}点∀" if win.seat == dealer else f"{round_up(base)}-{round_up(2 * base)}点"
    order = sorted(yaku, key=lambda one: one == Yaku.URA_DORA)
    return [
        size + points,
        *(f"{words.YAKU_NAMES[one]}({'役満' if YAKUMAN >> one & 1 else f'{yaku[one]}飜'})" for one in order),
    ]


def _result(endings: list[EventTuple], results: Array, dealer: int) -> list[Any]:
    if not endings:
        return [words.UNKNOWN]
    if endings[0].kind == Kind.WIN:
        described: list[Any] = [words.WIN]
        for win, result in zip(endings, results, strict=False):
            liable = win.seat if result["liable"] == NOBODY else int(result["liable"])
            described += result["deltas"].tolist(), [win.seat, win.source, liable, *_value_texts(win, result, dealer)]
        return described
    kind, deltas = Kind(endings[0].kind), results[0]["deltas"].tolist()
    if any(deltas):
        return [words.DRAWS.get(kind, words.DRAWS[Kind.EXHAUSTIVE_DRAW]), deltas]
    return [
        words.DRAWS[kind]
        if Kind.EXHAUSTIVE_DRAW < kind < Kind.SOME_DRAW
        else words.ALL_TENPAI
        if results[0]["tenpai"].all()
        else words.ALL_NOTEN
    ]


def _hand(log: Array, events: list[EventTuple]) -> list[Any]:
    round_, honba, sticks, scores = log["start"].tolist()
    seats: list[list[list[Any]]] = [[_codes(sort_tiles(tiles)), [], []] for tiles in log["dealt"].tolist()]
    pons, declaring = dict[int, str](), False
    for event in events:
        _, takes, gives = seats[event.seat]
        if event.kind == Kind.DRAW:
            takes.append(CODES[event.tile])
        elif event.kind == Kind.DISCARD:
            code = words.TSUMOGIRI if event.tsumogiri else CODES[event.tile]
            gives.append(f"r{code}" if declaring else code)
        elif event.kind <= Kind.CLOSED_KAN:
            (takes if event.kind <= Kind.OPEN_KAN else gives).append(_meld_text(event, pons))
            gives += [words.NO_DISCARD] * (event.kind == Kind.OPEN_KAN)
        declaring = event.kind == Kind.RIICHI or (declaring and event.kind == Kind.INDICATOR)
    results = log["results"][: log["result_count"]]
    indicators = _codes([event.tile for event in events if event.kind == Kind.INDICATOR])
    ura = _codes(results["ura"].min(0, initial=HIDDEN).tolist())
    result = _result([event for event in events if event.kind >= Kind.WIN], results, round_ % 4)
    return [
        [round_, honba, sticks],
        scores.tolist(),
        indicators,
        ura,
        *(part for seat in seats for part in seat),
        result,
    ]


def _connections(hands: list[list[EventTuple]]) -> Iterator[Connection]:
    absent = 0
    for number, events in enumerate(hands):
        step = 0
        for index, event in enumerate(events):
            for seat in range(4) if event.absent != absent else ():
                if (event.absent ^ absent) >> seat & 1:
                    between_hands = (number - 1, len(hands[number - 1]) * bool(number))
                    hand, place = (number, step) if index else between_hands
                    yield Connection(absent >> seat & 1, hand, seat, place)
            absent, step = event.absent, step + (event.kind <= Kind.CLOSED_KAN)


def _final_results(record: Record) -> list[float]:
    """With Tenhou's usual uma. The winner gets what the others lose."""
    if record.final_scores is None:
        return []
    places = record.final_places.tolist()
    results = [
        (score - WINNING_SCORE) / 1000 + _UMA[place] for score, place in zip(record.final_scores, places, strict=True)
    ]
    results[places.index(0)] -= sum(results)
    return [
        number
        for score, result in zip(record.final_scores, results, strict=True)
        for number in (score, round(result, 1))
    ]


def write_tenhou6(record: Record) -> bytes:
    """A checked or engine-played game, as one line."""
    if len(record.shown_seats) < 4:
        raise UnsupportedError("tenhou.net/6 shows every tile, and this log has one seat's view")
    rules, reds = record.rules, int(record.rules.red_fives)
    level = "他" if record.other_rules else words.LEVEL_LETTERS[LEVELS.index(record.level)] if record.level else ""
    shown = level + {"hanchan": "南", "east": "東", "hand": ""}[rules.length] + "喰" * rules.open_tanyao + "赤" * reds
    events = [[*map(EventTuple._make, log["events"][: log["event_count"]].tolist())] for log in record.hands]
    document = Document(
        ver=2.3,
        title=["", ""],
        name=[*record.names],
        rule=Rule(shown, aka51=reds, aka52=reds, aka53=reds),
        log=[*map(_hand, record.hands, events, strict=True)],
        connection=[*_connections(events)],
        sc=_final_results(record),
    )
    return msgspec.json.encode(document) + b"\n"
