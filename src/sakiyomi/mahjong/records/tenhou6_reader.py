"""Reading tenhou.net/6 JSON: whole games, single hands, and a game's hands one after another."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from types import GenericAlias
from typing import Annotated, Any

import msgspec

from sakiyomi.errors import MalformedError, SakiyomiError, UnsupportedError
from sakiyomi.mahjong.records import tenhou6_schema as words
from sakiyomi.mahjong.records.game_ids import described_by
from sakiyomi.mahjong.records.hand_logs import hand_log, has_red_fives, joined, padded, unstated_result
from sakiyomi.mahjong.records.json_text import CutObjectError, leading_values
from sakiyomi.mahjong.records.mjai_schema import Points, SeatNumber
from sakiyomi.mahjong.records.record import DEFAULT_NAMES, LEVELS, THREE_PLAYERS, CutOffError, Record
from sakiyomi.mahjong.records.tenhou6_order import Turn, in_order, tile_of, turns_of
from sakiyomi.mahjong.records.tenhou6_schema import Connection, Document
from sakiyomi.mahjong.rules.events import MAX_INDICATORS, NOBODY, EventTuple, Kind
from sakiyomi.mahjong.rules.settings import MAX_HANDS, MAX_SCORE, Position, Rules
from sakiyomi.mahjong.rules.tiles import HIDDEN
from sakiyomi.mahjong.rules.yaku import YAKUMAN_HAN
from sakiyomi.structs import Array

_Four = tuple[Points, Points, Points, Points]
_Deal = Annotated[list[int], msgspec.Meta(min_length=13, max_length=13)]
_Moves = Annotated[list[int | str], msgspec.Meta(max_length=90)]
_Indicators = Annotated[list[int], msgspec.Meta(max_length=MAX_INDICATORS)]
_PARTS = (tuple[int, int, int], _Four, _Indicators, _Indicators, *(_Deal, _Moves, _Moves) * 4, list)
_Hand = GenericAlias(tuple, _PARTS)

_TENHOUS_RULE = re.compile(f"四?([{words.LEVEL_LETTERS}]?)[東南]?(喰?)赤?速?")
_VALUE = re.compile(r"(?:([0-9]{2,3})符)?.*?([0-9]{3,6})(?:-([0-9]{3,6}))?点(∀?)")
_YAKU = re.compile(r"(.*)\((?:([0-9]{1,2})飜|役満)\)")
_YAKU_NUMBERS = {name: yaku for yaku, name in enumerate(words.YAKU_NAMES)}
_DRAW_KINDS = {word: kind for kind, word in words.DRAWS.items()}
_DRAW_KINDS |= dict.fromkeys((words.ALL_TENPAI, words.ALL_NOTEN), Kind.EXHAUSTIVE_DRAW)
_decoder = msgspec.json.Decoder(Document)


def _events(order: list[Turn], indicators: list[int], is_ron: bool) -> list[EventTuple]:
    """With what the referee announces: indicators, and riichi that stand."""
    shown = [EventTuple(Kind.INDICATOR, 0, tile, 0) for tile in indicators]
    events, turned, kans, previous = shown[:1], 1, 0, Kind.NONE.value
    for turn in order:
        if Kind.OPEN_KAN <= previous <= Kind.CLOSED_KAN:  # an open kan's indicator waits for the discard
            kans += 1
            due = kans + (previous == Kind.CLOSED_KAN)
            events, turned = events + shown[turned:due], max(turned, due)
        previous = turn[-1].kind
        if previous == Kind.DISCARD and turned <= kans:
            events, turned = [*events, *turn[:-1], *shown[turned : kans + 1], turn[-1]], kans + 1
        else:
            events += turn
        if len(turn) == 3 and not (is_ron and turn is order[-1]):
            events.append(turn[1]._replace(kind=Kind.RIICHI_ACCEPTED))
    return events


def _state_value(texts: list[str], result: Array) -> None:
    if value := _VALUE.fullmatch(texts[0][:50]):
        fu, points, dealers_share, from_all = value.groups()
        result["points"] = (
            2 * int(points) + int(dealers_share) if dealers_share else int(points) * (3 if from_all else 1)
        )
        if fu:
            result["fu"] = int(fu)
    found = [_YAKU.fullmatch(text[:50]) for text in texts[1:]]
    if found and all(match and match[1] in _YAKU_NUMBERS for match in found):  # converters have other words
        result["yaku"] = 0
        for match in filter(None, found):
            result["yaku"][_YAKU_NUMBERS[match[1]]] = int(match[2] or YAKUMAN_HAN)
        result["han"] = result["yaku"].sum()


def _wins(details: list[Any], order: list[Turn], ura: list[int]) -> Iterator[tuple[EventTuple, Array]]:
    if len(details) not in (2, 4, 6) or not order:
        raise MalformedError("its result names no winner")
    in_riichi = {turn[0].seat for turn in order if len(turn) == 3}
    for deltas, described in zip(details[::2], details[1::2], strict=True):
        described = msgspec.convert(described, list)
        seat, source, liable = msgspec.convert(described[:3], tuple[SeatNumber, SeatNumber, SeatNumber])
        result = unstated_result()
        result["deltas"] = msgspec.convert(deltas, _Four)
        if texts := msgspec.convert(described[3:], list[str]):
            result["liable"] = NOBODY if liable in (seat, source) else liable
            _state_value(texts, result)
        if seat in in_riichi and ura:
            result["ura"] = padded(ura, MAX_INDICATORS)
        yield EventTuple(Kind.WIN, seat, order[-1][-1].tile, source), result


def _endings(stated: list[Any], order: list[Turn], ura: list[int]) -> list[tuple[EventTuple, Array]]:
    """None for a hand that an editor left unfinished."""
    word = msgspec.convert(stated[0], str) if stated else words.UNKNOWN
    if word == words.UNKNOWN:
        return []
    if word == words.WIN:
        wins = _wins(stated[1:], order, ura)
        return sorted(wins, key=lambda win: (win[0].seat - win[0].source) % 4)
    kind, seat, result = _DRAW_KINDS.get(word, Kind.SOME_DRAW), 0, unstated_result()
    if order and order[-1][-1].kind == Kind.DRAW and kind in (Kind.NINE_TERMINALS, Kind.SOME_DRAW):
        kind, seat = Kind.NINE_TERMINALS, order[-1][-1].seat
    result["deltas"] = msgspec.convert(stated[1], _Four) if len(stated) > 1 else 0
    if word in (words.ALL_TENPAI, words.ALL_NOTEN):
        result["tenpai"] = word == words.ALL_TENPAI
    return [(EventTuple(kind, seat, HIDDEN, seat), result)]


def _with_absences(events: list[EventTuple], absent: int, changes: list[Connection]) -> Iterator[EventTuple]:
    step, waiting = 0, changes[::-1]
    for event in events:
        while waiting and waiting[-1].step <= step and (step or event.kind != Kind.INDICATOR):
            absent = _after([waiting.pop()], absent)
        yield event._replace(absent=absent)
        step += event.kind <= Kind.CLOSED_KAN


def _after(changes: list[Connection], absent: int) -> int:
    for change in changes:
        absent = absent & ~(1 << change.who) | (change.what == 0) << change.who
    return absent


def _read_hand(stated: list[Any], absent: int, changes: list[Connection]) -> bytes:
    if len(stated) == 14 or stated[13:16] == [[], [], []]:
        raise UnsupportedError(THREE_PLAYERS)
    counters, scores, indicators, ura, *lists, result = msgspec.convert([*stated, []][: max(17, len(stated))], _Hand)
    if not indicators:
        raise MalformedError("it has no dora indicator")
    position, dealt = (
        Position(counters[0], counters[1], counters[2], scores),
        [[*map(tile_of, deal)] for deal in lists[::3]],
    )
    turns = [turns_of(seat, dealt[seat], *lists[3 * seat + 1 : 3 * seat + 3]) for seat in range(4)]
    order = in_order(turns, position.round % 4)
    endings = _endings(result, order, [*map(tile_of, ura)])
    is_ron = not endings or endings[0][0].kind in (Kind.WIN, Kind.TRIPLE_RON)
    events = _events(order, [*map(tile_of, indicators)], is_ron) + [event for event, _ in endings]
    marked = _with_absences(events, absent, changes) if absent or changes else events
    return hand_log(position.start, dealt, [*map(bytes, marked)], [result for _, result in endings])


def _read_hands(document: Document) -> Array:
    changes, logs = defaultdict[int, list[Connection]](list), []
    for change in document.connection:
        changes[change.log].append(change)
    absent = _after(changes[-1], 0)
    for number, stated in enumerate(document.log):
        try:
            logs.append(_read_hand(stated, absent, changes[number]))
        except (MalformedError, msgspec.ValidationError) as error:
            raise MalformedError(f"hand {number + 1}: {error}") from None
        absent = _after(changes[number], absent)
    return joined(logs)


def _read_game(document: Document) -> Record:
    rule, names = document.rule, document.name
    if rule.disp.startswith("三") or len(names) == 3:
        raise UnsupportedError(THREE_PLAYERS)
    if not document.log:
        raise MalformedError("the game has no hands")
    reds = {count for count in (rule.aka, rule.aka51, rule.aka52, rule.aka53) if count is not None}
    if max(reds, default=0) > 1:
        raise UnsupportedError("games with two red fives in a suit are not supported")
    if document.sc and not (len(document.sc) == 8 and all(abs(number) <= MAX_SCORE for number in document.sc)):
        raise MalformedError("sc is not four scores and their results")
    hands, tenhous = _read_hands(document), _TENHOUS_RULE.fullmatch(rule.disp) if rule.disp else None
    is_east, is_south = (bool(re.search(pattern, rule.disp)) for pattern in ("東|East", "南|South"))
    rules = Rules(
        "east" if is_east else "hanchan",
        max(reds) > 0 if reds else has_red_fives(hands),
        not tenhous or bool(tenhous[2]),
    )
    record = Record(
        rules,
        hands,
        tuple(name or default for name, default in zip([*names, *[""] * 4], DEFAULT_NAMES, strict=False)),
        tuple(map(int, document.sc[::2])) or None,
        length_is_guess=not (is_east or is_south),
        is_excerpt=not document.sc,
        other_rules=not (tenhous and document.sc),  # an editor may leave out hands, or make up their results
    )
    record = described_by(record, document.ref)
    return replace(record, level=LEVELS[words.LEVEL_LETTERS.index(tenhous[1])]) if tenhous and tenhous[1] else record


def _continues(game: Document, more: Document) -> bool:
    """Whether this is a later hand of the same game."""
    if game.sc or not (game.log and len(more.log) == 1) or (game.name, game.rule) != (more.name, more.rule):
        return False
    try:
        return len(game.log) < MAX_HANDS and bool(more.log[0][0][:2] > game.log[-1][0][:2])
    except TypeError, LookupError:
        return False


def _whole_hands(text: str) -> Record | None:
    """Of a document that is cut off."""
    before, _, hands = re.sub(r'"log"\s*:\s*\[', "\0", text, count=1).partition("\0")
    try:
        document = _decoder.decode(f'{before}"log":[]}}')
        document.log = msgspec.convert(list(leading_values(hands))[:MAX_HANDS], list[list[Any]])
        return _read_game(document)
    except msgspec.MsgspecError, RecursionError, SakiyomiError:
        return None


def _documents(objects: Iterable[tuple[int, bytes]]) -> Iterator[tuple[int, Document]]:
    game: tuple[int, Document] | None = None
    try:
        for line, text in objects:
            try:
                document = _decoder.decode(text)
            except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError) as error:
                raise MalformedError(f"line {line}: not a tenhou.net/6 game: {error}") from None
            if game and _continues(game[1], document):
                game[1].log, game[1].sc = game[1].log + document.log, document.sc
                continue
            if game:
                yield game
            game = line, document
    except CutObjectError as cut:
        if game and not game[1].sc:
            raise CutOffError(record=_read_game(game[1])) from None
        if game:
            yield game
        raise CutOffError(record=_whole_hands(cut.text)) from None
    if game:
        yield game


def read_tenhou6(objects: Iterable[tuple[int, bytes]]) -> Iterator[Record | SakiyomiError]:
    """Each game of these JSON objects, or what is wrong with it."""
    for line, document in _documents(objects):
        try:
            yield _read_game(document)
        except SakiyomiError as error:
            yield error.at(f"line {line}") if line > 1 else error
