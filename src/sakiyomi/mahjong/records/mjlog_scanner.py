"""The kernel that turns the tags of an mjlog into hand logs.

An mjlog is a flat list of empty XML elements whose attributes are lists of numbers. Tiles are numbered 0-135.
"""

from enum import IntEnum
from typing import Annotated

from sakiyomi.kernels import copy_record, has, kernel
from sakiyomi.mahjong.rules.events import (
    MAX_EVENTS,
    MAX_INDICATORS,
    NOBODY,
    YAKU_COUNT,
    Event,
    HandLog,
    Kind,
    Result,
    set_event,
)
from sakiyomi.mahjong.rules.settlement import clear_result
from sakiyomi.mahjong.rules.tiles import FIRST_RED, HIDDEN
from sakiyomi.mahjong.rules.wall import WALL_SIZE, tile_of_copy
from sakiyomi.mahjong.rules.yaku import YAKUMAN_HAN
from sakiyomi.structs import Bool, Int8, Int32, Int64, Rows, Struct

_MAX_NUMBERS = 48
_MAX_ATTRIBUTES = 24
_OPEN, _CLOSE, _EQUALS, _MINUS, _COMMA, _POINT, _ZERO, _SPACE, _QUOTE, _APOSTROPHE = b"<>=-,.0 \"'"
_FIRST_DRAW_TAG, _FIRST_DISCARD_TAG = b"TD"  # T U V W and D E F G, by seat


def _word(name: str) -> int:
    """A name as the scanner holds it: its last seven bytes."""
    return int.from_bytes(name.encode()[-7:])


_INIT, _N, _REACH, _DORA = map(_word, ["INIT", "N", "REACH", "DORA"])
_AGARI, _RYUUKYOKU, _BYE, _UN = map(_word, ["AGARI", "RYUUKYOKU", "BYE", "UN"])
_SEED, _TEN, _OYA, _HAI, _HAI0, _WHO, _M, _STEP = map(_word, ["seed", "ten", "oya", "hai", "hai0", "who", "m", "step"])
_FROM_WHO, _PAO_WHO, _MACHI, _SC, _OWARI, _N0 = map(_word, ["fromWho", "paoWho", "machi", "sc", "owari", "n0"])
_YAKU, _YAKUMAN, _DORA_HAI, _URA, _TYPE = map(_word, ["yaku", "yakuman", "doraHai", "doraHaiUra", "type"])
_DRAW_TYPES = tuple(map(_word, ["nm", "yao9", "kaze4", "reach4", "kan4", "ron3"]))  # in the order of their Kinds


class Flaw(IntEnum):
    NONE = 0
    BAD_TAG = 1
    TILE_SEEN_TWICE = 2
    TILE_NOT_HELD = 3


class Scanner(Struct):
    red_fives: Bool
    flaw: Int8
    tag_start: Int64
    hand_count: Int32
    finished: Bool
    final_scores: Annotated[list[Int32], 4]
    absent: Int8
    last_seat: Int8
    drawn: Int32  # the copy just drawn, until it is played or kept
    holder: Annotated[list[Int8], WALL_SIZE]  # for each copy: 0 while unseen, 1 + the seat that holds it, or -1
    attribute_count: Int32
    names: Annotated[list[Int64], _MAX_ATTRIBUTES]
    value_starts: Annotated[list[Int64], _MAX_ATTRIBUTES]
    numbers: Annotated[list[Int32], _MAX_NUMBERS]  # of the attribute read last


@kernel
def _is_quote(byte: int) -> bool:
    return byte == _QUOTE or byte == _APOSTROPHE


@kernel
def _append_byte(word: int, byte: int) -> int:
    return (word << 8 | byte) & (1 << 56) - 1


@kernel
def _require(scanner: Scanner, condition: bool) -> bool:
    if not condition:
        scanner.flaw = Flaw.BAD_TAG
    return condition


@kernel
def _find_attributes(scanner: Scanner, text: Rows[int], at: int) -> int:
    """Note where each of a tag's values starts. Returns where the tag ends."""
    scanner.attribute_count = name = 0
    while at < len(text) and text[at] != _CLOSE:
        if _is_quote(text[at]):
            if scanner.attribute_count < _MAX_ATTRIBUTES:
                scanner.names[scanner.attribute_count], scanner.value_starts[scanner.attribute_count] = name, at + 1
                scanner.attribute_count += 1
            name, quote, at = 0, text[at], at + 1
            while at < len(text) and text[at] != quote:
                at += 1
        elif text[at] > _SPACE and text[at] != _EQUALS:
            name = _append_byte(name, text[at])
        at += 1
    return at


@kernel
def _value_start(scanner: Scanner, name: int) -> int:
    for index in range(scanner.attribute_count):
        if scanner.names[index] == name:
            return scanner.value_starts[index]
    return -1


@kernel
def _read(scanner: Scanner, text: Rows[int], name: int) -> int:
    """Read an attribute into `numbers`, dropping decimals. Returns how many there are: 0 if it is missing."""
    at, count = _value_start(scanner, name), 0
    while at >= 0 and not _is_quote(text[at]) and _require(scanner, count < _MAX_NUMBERS):
        sign, number, whole = 1, 0, True
        while not _is_quote(text[at]) and text[at] != _COMMA:
            if text[at] == _MINUS:
                sign = -1
            elif text[at] == _POINT:
                whole = False
            elif whole and _require(scanner, _ZERO <= text[at] < _ZERO + 10 and number < 10**6):
                number = number * 10 + text[at] - _ZERO
            at += 1
        scanner.numbers[count] = sign * number
        count += 1
        at += int(text[at] == _COMMA)
    return count


@kernel
def _read_below(scanner: Scanner, text: Rows[int], name: int, limit: int) -> int:
    valid = _read(scanner, text, name) == 1 and 0 <= scanner.numbers[0] < limit
    return scanner.numbers[0] if _require(scanner, valid) else 0


@kernel
def _tile(scanner: Scanner, copy: int) -> int:
    return tile_of_copy(copy, scanner.red_fives) if _require(scanner, 0 <= copy < WALL_SIZE) else 0


@kernel
def _move(scanner: Scanner, copy: int, holder: int, new_holder: int) -> int:
    """Follow one copy from the wall to a hand, or from either to the table. Returns its tile."""
    if _require(scanner, 0 <= copy < WALL_SIZE):
        if scanner.holder[copy] != holder:
            scanner.flaw = Flaw.TILE_NOT_HELD if holder else Flaw.TILE_SEEN_TWICE
        scanner.holder[copy] = new_holder
    return _tile(scanner, copy)


@kernel
def _add_event(scanner: Scanner, log: HandLog, kind: int, seat: int, tile: int) -> Event:
    event = log.events[min(log.event_count, MAX_EVENTS - 1)]
    log.event_count += int(_require(scanner, log.event_count < MAX_EVENTS))
    set_event(event, kind, seat, tile)
    event.absent = scanner.absent
    return event


@kernel
def _start_hand(scanner: Scanner, text: Rows[int], log: HandLog) -> None:
    numbers = scanner.numbers
    for copy in range(WALL_SIZE):
        scanner.holder[copy] = 0
    _require(scanner, _read(scanner, text, _SEED) == 6)
    log.start.round, log.start.honba, log.start.sticks = numbers[0], numbers[1], numbers[2]
    _add_event(scanner, log, Kind.INDICATOR, 0, _move(scanner, numbers[5], 0, -1))
    _require(scanner, _read_below(scanner, text, _OYA, 4) == log.start.round % 4 and _read(scanner, text, _TEN) == 4)
    for seat in range(4):
        log.start.scores[seat] = 100 * numbers[seat]
    for seat in range(4):
        _require(scanner, _read(scanner, text, _HAI0 + seat) == 13)
        for index in range(13):
            log.dealt[seat][index] = _move(scanner, numbers[index], 0, 1 + seat)
    clear_result(log.results[0])
    clear_result(log.results[1])


@kernel
def _add_meld(scanner: Scanner, log: HandLog, seat: int, code: int) -> None:
    """Decode Tenhou's 16 bits: the source, then flags for the kind of meld, then its copies."""
    if has(code, 2):
        kind, pattern = Kind.CHI, (code >> 10) // 3
        base, called = pattern // 7 * 9 + pattern % 7, (code >> 10) % 3
        lowest, middle = 4 * base + (code >> 3 & 3), 4 * base + 4 + (code >> 5 & 3)
        copies = (lowest, middle, 4 * base + 8 + (code >> 7 & 3), -1)
    elif has(code, 3) or has(code, 4):
        kind, base, fourth = Kind.PON if has(code, 3) else Kind.ADDED_KAN, (code >> 9) // 3, code >> 5 & 3
        called, first = (code >> 9) % 3 if kind == Kind.PON else 3, 4 * base
        added = -1 if kind == Kind.PON else first + fourth
        copies = (first + int(fourth < 1), first + 1 + int(fourth < 2), first + 2 + int(fourth < 3), added)
    else:
        kind, base = Kind.OPEN_KAN if code & 3 else Kind.CLOSED_KAN, code >> 10
        called, copies = code >> 8 & 3 if code & 3 else -1, (4 * base, 4 * base + 1, 4 * base + 2, 4 * base + 3)
    event = _add_event(scanner, log, kind, seat, base if called < 0 else _tile(scanner, copies[called]))
    event.base, scanner.drawn = base, -1
    if kind != Kind.ADDED_KAN:
        event.source = (seat + code) & 3
    for index in range(4):
        if copies[index] >= 0:
            from_hand = (index == called) == (kind == Kind.ADDED_KAN)
            tile = _move(scanner, copies[index], 1 + seat if from_hand else -1, -1)
            event.red |= index != called and tile >= FIRST_RED


@kernel
def _show_hand(scanner: Scanner, text: Rows[int], name: int, seat: int, left_out: int, result: Result) -> None:
    """Copy a shown hand, sorted by tile number."""
    hand, count = result.hands[seat], _read(scanner, text, name)
    for index in range(count if _require(scanner, count <= 14) else 0):
        if scanner.numbers[index] != left_out:
            tile, place = _move(scanner, scanner.numbers[index], 1 + seat, 1 + seat), 13
            while place > 0 and hand[place - 1] > tile:
                hand[place] = hand[place - 1]
                place -= 1
            hand[place] = tile


@kernel
def _add_result(scanner: Scanner, text: Rows[int], log: HandLog) -> Result:
    result, numbers = log.results[min(log.result_count, 1)], scanner.numbers
    log.result_count += int(_require(scanner, log.result_count < 2))
    _require(scanner, _read(scanner, text, _SC) == 8)
    for seat in range(4):
        result.deltas[seat] = 100 * numbers[2 * seat + 1]
        result.scores[seat] = 100 * numbers[2 * seat] + result.deltas[seat]
    scanner.finished = _read(scanner, text, _OWARI) == 8
    for seat in range(4):
        scanner.final_scores[seat] = 100 * numbers[2 * seat]
    return result


@kernel
def _add_win(scanner: Scanner, text: Rows[int], log: HandLog) -> None:
    result, numbers = _add_result(scanner, text, log), scanner.numbers
    seat, copy = _read_below(scanner, text, _WHO, 4), _read_below(scanner, text, _MACHI, WALL_SIZE)
    event = _add_event(scanner, log, Kind.WIN, seat, _tile(scanner, copy))
    event.source = _read_below(scanner, text, _FROM_WHO, 4)
    _show_hand(scanner, text, _HAI, seat, -1 if event.source == seat else copy, result)
    _require(scanner, _read(scanner, text, _TEN) == 3)
    result.fu, result.points = numbers[0], numbers[1]
    result.liable = numbers[0] if _read(scanner, text, _PAO_WHO) else NOBODY
    for name, width in ((_YAKU, 2), (_YAKUMAN, 1)):
        for index in range(0, _read(scanner, text, name) - width + 1, width):
            if _require(scanner, 0 <= numbers[index] < YAKU_COUNT):
                result.yaku[numbers[index]] = numbers[index + 1] if name == _YAKU else YAKUMAN_HAN
                result.han += result.yaku[numbers[index]]
    for name, indicators in ((_DORA_HAI, result.indicators), (_URA, result.ura)):
        count = _read(scanner, text, name)
        for index in range(count if _require(scanner, count <= MAX_INDICATORS) else 0):
            indicators[index] = _tile(scanner, numbers[index])


@kernel
def _add_draw(scanner: Scanner, text: Rows[int], log: HandLog) -> None:
    result, kind = _add_result(scanner, text, log), Kind.EXHAUSTIVE_DRAW.value
    at, name = _value_start(scanner, _TYPE), 0
    while at >= 0 and not _is_quote(text[at]):
        name, at = _append_byte(name, text[at]), at + 1
    for index in range(len(_DRAW_TYPES)):
        if name == _DRAW_TYPES[index]:
            kind = Kind.NAGASHI_MANGAN + index
    _require(scanner, name == 0 or kind != Kind.EXHAUSTIVE_DRAW)
    _add_event(scanner, log, kind, scanner.last_seat if kind == Kind.NINE_TERMINALS else 0, HIDDEN)
    for seat in range(4):
        _show_hand(scanner, text, _HAI0 + seat, seat, -1, result)
        result.tenpai[seat] = int(kind <= Kind.NAGASHI_MANGAN and result.hands[seat][0] != HIDDEN)


@kernel
def _add_tag(scanner: Scanner, text: Rows[int], log: HandLog, name: int, copy: int) -> None:
    """Take a tag of the hand in progress. `copy` is the number in its name, or -1."""
    if copy >= 0 and _FIRST_DRAW_TAG <= name < _FIRST_DRAW_TAG + 4:
        seat = scanner.last_seat = name - _FIRST_DRAW_TAG
        scanner.drawn = copy
        _add_event(scanner, log, Kind.DRAW, seat, _move(scanner, copy, 0, 1 + seat))
    elif copy >= 0 and _FIRST_DISCARD_TAG <= name < _FIRST_DISCARD_TAG + 4:
        seat = name - _FIRST_DISCARD_TAG
        _add_event(scanner, log, Kind.DISCARD, seat, _move(scanner, copy, 1 + seat, -1)).tsumogiri = (
            copy == scanner.drawn
        )
    elif name == _N:
        _add_meld(scanner, log, _read_below(scanner, text, _WHO, 4), _read_below(scanner, text, _M, 1 << 16))
    elif name == _REACH:
        kind = Kind.RIICHI if _read_below(scanner, text, _STEP, 3) == 1 else Kind.RIICHI_ACCEPTED
        seat, last = _read_below(scanner, text, _WHO, 4), log.events[log.event_count - 1]
        event = _add_event(scanner, log, kind, seat, HIDDEN)
        if kind == Kind.RIICHI and last.kind == Kind.DISCARD and last.seat == seat:  # Tenhou has logged them swapped
            copy_record(event, last)
            set_event(last, kind, seat, HIDDEN)
    elif name == _DORA:
        _add_event(scanner, log, Kind.INDICATOR, 0, _move(scanner, _read_below(scanner, text, _HAI, WALL_SIZE), 0, -1))
    elif name == _AGARI:
        _add_win(scanner, text, log)
    elif name == _RYUUKYOKU:
        _add_draw(scanner, text, log)


@kernel
def scan(scanners: Rows[Scanner], text: Rows[int], logs: Rows[HandLog]) -> None:
    """Fill zeroed `logs`, one for each INIT tag, stopping at the first flaw."""
    scanner, at = scanners[0], 0
    while scanner.flaw == Flaw.NONE:
        while at < len(text) and text[at] != _OPEN:
            at += 1
        scanner.tag_start, name, copy, at = at, 0, -1, at + 1
        while at < len(text) and text[at] > _CLOSE:  # letters
            name, at = _append_byte(name, text[at]), at + 1
        while at < len(text) and _ZERO <= text[at] < _ZERO + 10 and copy < WALL_SIZE:
            copy, at = max(copy, 0) * 10 + text[at] - _ZERO, at + 1
        at = _find_attributes(scanner, text, at)
        if at >= len(text):
            return
        if name == _BYE:
            scanner.absent |= 1 << _read_below(scanner, text, _WHO, 4)
        elif name == _UN:
            for seat in range(4):
                scanner.absent &= ~(int(_value_start(scanner, _N0 + seat) >= 0) << seat)
        elif name == _INIT and _require(scanner, scanner.hand_count < len(logs)):
            _start_hand(scanner, text, logs[scanner.hand_count])
            scanner.hand_count += 1
            scanner.finished = False
        elif scanner.hand_count > 0:
            _add_tag(scanner, text, logs[scanner.hand_count - 1], name, copy)
