"""Reading games from mjai lines."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sakiyomi.errors import MalformedError, SakiyomiError
from sakiyomi.mahjong.records.mjai_schema import TILE_NUMBERS, YAKU_NAMES, YAKUMAN_FAN, Message, parse_message
from sakiyomi.mahjong.records.record import DEFAULT_NAMES, Record
from sakiyomi.mahjong.rules.events import MAX_EVENTS, NOBODY, UNSTATED, EventTuple, HandLog, Kind, Result
from sakiyomi.mahjong.rules.settings import MAX_HANDS, Position
from sakiyomi.mahjong.rules.tiles import FIRST_RED, HIDDEN
from sakiyomi.mahjong.rules.yaku import YAKUMAN_HAN
from sakiyomi.structs import Array

# Nine lines in ten are draws and discards, of which a writer has only a few hundred: those are parsed once.
_plain_events: dict[bytes, bytes] = {}
_MAX_PLAIN_LINES, _MAX_PLAIN_LENGTH = 8192, 100
# Writers differ on where an open kan's indicator goes. Tenhou has it before a discard, and after a second kan.
_SWAPPED = {(Kind.DISCARD, Kind.INDICATOR), (Kind.INDICATOR, Kind.ADDED_KAN), (Kind.INDICATOR, Kind.CLOSED_KAN)}
_YAKU_BY_NAME = {name: [yaku for yaku, other in enumerate(YAKU_NAMES) if other == name] for name in YAKU_NAMES}


def _padded(tiles: list[int], size: int) -> list[int]:
    return tiles + [HIDDEN] * (size - len(tiles))


def _han(fan: int) -> int:
    return fan // YAKUMAN_FAN * YAKUMAN_HAN or fan


def _state_win(message: Message, win: EventTuple, result: Array) -> None:
    if message.hora_tehais:
        tiles = sorted(TILE_NUMBERS[name] for name in message.hora_tehais)
        if win.source != win.seat and len(tiles) % 3 == 2 and win.tile in tiles:
            tiles.remove(win.tile)
        result["hands"][win.seat] = _padded(tiles, 14)
    ura = [TILE_NUMBERS[name] for name in message.uradora_markers or message.ura_markers or ()]
    result["ura"][: len(ura)] = ura
    if message.yakus is not None:
        result["yaku"] = 0
        for name, fan in message.yakus:
            if name not in _YAKU_BY_NAME:
                raise MalformedError(f"there is no yaku called {name!r}")
            result["yaku"][_YAKU_BY_NAME[name]] = _han(fan) if len(_YAKU_BY_NAME[name]) == 1 else UNSTATED
        result["liable"] = NOBODY if message.pao is None else message.pao
    if message.fan is not None:
        result["han"] = _han(message.fan)
    if message.fu is not None and (message.fan or 0) < YAKUMAN_FAN:
        result["fu"] = message.fu
    if message.hora_points is not None:
        result["points"] = message.hora_points


def _stated_result(message: Message, event: EventTuple) -> Array:
    result: Array = np.full(Result.dtype.itemsize // 4, UNSTATED, np.int32).view(Result.dtype)[0]
    if message.deltas:
        result["deltas"] = message.deltas
    if message.scores:
        result["scores"] = message.scores
    if event.kind == Kind.WIN:
        _state_win(message, event, result)
    elif event.kind == Kind.EXHAUSTIVE_DRAW and message.tenpais:
        result["tenpai"] = message.tenpais
        for seat, names in enumerate(message.tehais or ()):
            if message.tenpais[seat] and names and "?" not in names:
                result["hands"][seat] = _padded(sorted(TILE_NUMBERS[name] for name in names), 14)
    return result


class _HandReader:
    def __init__(self, start: Message, is_first: bool) -> None:
        self.log: Array = HandLog.zeros()
        self.log["start"] = start.position(0, Position().scores).start
        for field, stated in (("sticks", start.kyotaku), ("scores", start.scores)):
            if stated is None and not is_first:
                self.log["start"][field] = UNSTATED
        self.log["dealt"] = [start.dealt(seat) for seat in range(4)]
        self.log["results"]["ura"] = HIDDEN
        indicator = EventTuple(Kind.INDICATOR, 0, start.shown_tile(start.dora_marker, "dora_marker"), 0)
        self.events = [bytes(indicator)]  # each laid out as an Event

    def _last_move(self) -> EventTuple:
        """The latest draw, discard or meld."""
        moves = (event for event in reversed(self.events[-MAX_EVENTS:]) if event[0] <= Kind.CLOSED_KAN)
        return EventTuple(*next(moves, self.events[0]))

    def add(self, line: bytes, message: Message, event: EventTuple) -> None:
        if event.kind >= Kind.WIN:
            event = self._add_result(message, event)
        elif event.kind == Kind.DRAW and event.tile == HIDDEN:
            raise MalformedError("the drawn tile is hidden; this is one seat's view, not a whole log")
        elif event.kind == Kind.DISCARD and message.tsumogiri is None:
            event = event._replace(tsumogiri=self._last_move()[:3] == (Kind.DRAW, event.seat, event.tile))
        elif event.kind <= Kind.DISCARD and len(line) < _MAX_PLAIN_LENGTH and len(_plain_events) < _MAX_PLAIN_LINES:
            _plain_events[line] = bytes(event)
        self.events.insert(len(self.events) - ((self.events[-1][0], event.kind) in _SWAPPED), bytes(event))

    def _add_result(self, message: Message, event: EventTuple) -> EventTuple:
        last = self._last_move()
        if event.kind == Kind.WIN and event.tile == HIDDEN:
            event = event._replace(tile=last.tile)
        elif event.kind in (Kind.NINE_TERMINALS, Kind.SOME_DRAW) and last.kind == Kind.DRAW:
            event = event._replace(kind=Kind.NINE_TERMINALS, seat=last.seat, source=last.seat)
        if (count := self.log["result_count"][0]) == 2:
            raise MalformedError("a hand has at most two results")
        self.log["results"][0, count] = _stated_result(message, event)
        self.log["result_count"] += 1
        return event

    def finish(self) -> bytes:
        if len(self.events) > MAX_EVENTS:
            raise MalformedError(f"a hand has more than {MAX_EVENTS} events")
        self.log["event_count"] = len(self.events)
        self.log["events"].view(np.int64)[0, : len(self.events)] = np.frombuffer(b"".join(self.events), np.int64)
        return self.log.tobytes()


def _assemble(start: Message, hands: list[_HandReader], end: Message) -> Record:
    if not hands:
        raise MalformedError("the game has no hands")
    logs = np.frombuffer(bytearray().join(hand.finish() for hand in hands), HandLog.dtype)
    rules = start.stated_rules()
    if not start.rules and start.aka_flag is None:
        tiles = np.hstack([logs["dealt"].reshape(len(logs), -1), logs["events"]["tile"]])
        # A short game can have red fives and show none; a longer one practically never does.
        rules = replace(rules, red_fives=len(logs) < 3 or bool(((tiles >= FIRST_RED) & (tiles < HIDDEN)).any()))
    is_guess = not start.rules and start.kyoku_first is None
    return Record(rules, logs, tuple(start.names or DEFAULT_NAMES), tuple(end.scores or ()) or None, is_guess)


def read_mjai(text: bytes) -> Iterator[Record]:
    """Each game in a file of mjai lines."""
    start: Message | None = None
    hands: list[_HandReader] = []
    for number, line in enumerate(text.splitlines(), 1):
        if (plain := _plain_events.get(line)) and hands:
            hands[-1].events.append(plain)
            continue
        if not line or line.isspace():
            continue
        try:
            message = parse_message(line)
            event = message.event()
            if event and hands:
                hands[-1].add(line, message, event)
            elif message.type == "start_game":
                if start:
                    raise MalformedError("a game starts before the last one has ended")
                start = message
            elif event or (not start and message.type in ("start_kyoku", "end_game")):
                raise MalformedError(f"{message.type} comes before {'start_kyoku' if start else 'start_game'}")
            elif message.type == "start_kyoku":
                if len(hands) == MAX_HANDS:
                    raise MalformedError(f"the game has more than {MAX_HANDS} hands")
                hands.append(_HandReader(message, is_first=not hands))
            elif message.type == "end_game" and start:
                yield _assemble(start, hands, message)
                start, hands = None, []
            elif message.pai or message.consumed:  # anything else that moves no tile is harmless
                raise MalformedError(f"there is no event called {message.type!r}")
        except SakiyomiError as error:
            raise type(error)(f"line {number}: {error}") from None
    if start:
        raise MalformedError("the log is cut off before the game's end")
