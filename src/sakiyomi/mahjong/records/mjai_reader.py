"""Reading games from mjai events: whole logs, and one seat's stream."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from sakiyomi.errors import MalformedError, SakiyomiError
from sakiyomi.mahjong.records.hand_logs import hand_log, has_red_fives, joined, padded, unstated_result
from sakiyomi.mahjong.records.json_text import CutObjectError
from sakiyomi.mahjong.records.mjai_schema import TILE_NUMBERS, YAKU_NAMES, YAKUMAN_FAN, Message, parse_message
from sakiyomi.mahjong.records.record import DEFAULT_NAMES, CutOffError, Record
from sakiyomi.mahjong.rules.events import MAX_EVENTS, NOBODY, UNSTATED, EventTuple, Kind
from sakiyomi.mahjong.rules.settings import MAX_HANDS, Position
from sakiyomi.mahjong.rules.tiles import HIDDEN
from sakiyomi.mahjong.rules.yaku import YAKUMAN_HAN
from sakiyomi.structs import Array

# Nine lines in ten are draws and discards, of which a writer has only a few hundred: those are parsed once.
_plain_events: dict[bytes, bytes] = {}
_MAX_PLAIN_LINES, _MAX_PLAIN_LENGTH = 8192, 100
# Writers differ on where an open kan's indicator goes. Tenhou has it before a discard, and after a second kan.
_SWAPPED = {(Kind.DISCARD, Kind.INDICATOR), (Kind.INDICATOR, Kind.ADDED_KAN), (Kind.INDICATOR, Kind.CLOSED_KAN)}
_YAKU_BY_NAME = {name: [yaku for yaku, other in enumerate(YAKU_NAMES) if other == name] for name in YAKU_NAMES}


def _han(fan: int) -> int:
    return fan // YAKUMAN_FAN * YAKUMAN_HAN or fan


def _state_win(message: Message, win: EventTuple, result: Array) -> None:
    if message.hora_tehais:
        tiles = sorted(TILE_NUMBERS[name] for name in message.hora_tehais)
        if win.source != win.seat and len(tiles) % 3 == 2 and win.tile in tiles:
            tiles.remove(win.tile)
        elif win.source == win.seat and len(tiles) % 3 == 1:
            tiles = sorted([*tiles, win.tile])
        result["hands"][win.seat] = padded(tiles, 14)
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
    result = unstated_result()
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
                result["hands"][seat] = padded(sorted(TILE_NUMBERS[name] for name in names), 14)
    return result


class _HandReader:
    def __init__(self, start: Message, is_first: bool) -> None:
        round_, honba, sticks, scores = start.position(0, Position().scores).start
        sticks = UNSTATED if start.kyotaku is None and not is_first else sticks
        self.start = round_, honba, sticks, (UNSTATED,) * 4 if start.scores is None and not is_first else scores
        self.shown = [seat for seat in range(4) if start.shows(seat)]
        if not self.shown:
            raise MalformedError("start_kyoku shows nobody's tiles")
        self.dealt = [start.dealt(seat) if seat in self.shown else [HIDDEN] * 13 for seat in range(4)]
        indicator = EventTuple(Kind.INDICATOR, 0, start.shown_tile(start.dora_marker, "dora_marker"), 0)
        self.events = [bytes(indicator)]  # each laid out as an Event
        self.results: list[Array] = []
        self.in_riichi: set[int] = set()
        self.lacks_ura = False  # whether a win in riichi does not say its ura dora

    def _last_move(self) -> EventTuple:
        """The latest draw, discard or meld."""
        moves = (event for event in reversed(self.events[-MAX_EVENTS:]) if event[0] <= Kind.CLOSED_KAN)
        return EventTuple(*next(moves, self.events[0]))

    def add(self, line: bytes, message: Message, event: EventTuple) -> None:
        if event.kind >= Kind.WIN:
            event = self._add_result(message, event)
        elif event.kind == Kind.RIICHI:
            self.in_riichi.add(event.seat)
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
        if len(self.results) == 3:
            raise MalformedError("a hand has at most three results")
        self.results.append(result := _stated_result(message, event))
        if event.kind == Kind.WIN and result["ura"][0] == UNSTATED:
            self.lacks_ura |= event.seat in self.in_riichi
        return event

    def finish(self) -> bytes:
        events = self.events
        while not self.results and events[-1][0] in (Kind.RIICHI, Kind.CHI, Kind.PON):  # half a move
            events.pop()
        return hand_log(self.start, self.dealt, events, self.results)


def _assemble(start: Message, hands: list[_HandReader], end: Message) -> Record:
    if not hands:
        raise MalformedError("the game has no hands")
    logs, rules, shown = joined([hand.finish() for hand in hands]), start.stated_rules(), hands[0].shown
    before = logs["events"]["kind"][:, :-1]
    logs["events"]["tsumogiri"][:, 1:] &= (before != Kind.CHI) & (
        before != Kind.PON
    )  # some writers say so after a call
    if any(hand.shown != shown for hand in hands):
        raise MalformedError("the game's hands show different seats' tiles")
    if not start.rules and start.aka_flag is None and len(shown) == 4:
        rules = replace(rules, red_fives=has_red_fives(logs))
    return Record(
        rules,
        logs,
        tuple(start.names or DEFAULT_NAMES),
        tuple(end.scores or ()) or None,
        length_is_guess=not start.rules and start.kyoku_first is None,
        owner=shown[0] if len(shown) < 4 else None,
        is_excerpt=end.unfinished,
        other_rules=start.other_rules or any(hand.lacks_ura for hand in hands),
    )


def _cut_off(start: Message | None, hands: list[_HandReader]) -> CutOffError:
    """It keeps the finished hands, or else the one in progress."""
    if not (start and hands):
        return CutOffError()
    kept = hands if hands[-1].results or len(hands) == 1 else hands[:-1]
    record = _assemble(start, kept, start)
    return CutOffError(record=record if kept[-1].results else replace(record, other_rules=True))


def read_mjai(objects: Iterable[tuple[int, bytes]]) -> Iterator[Record | SakiyomiError]:
    """Each game of these JSON objects, after their line numbers. A cut-off game need not be the last."""
    start: Message | None = None
    hands: list[_HandReader] = []
    games = 0
    try:
        for number, line in objects:
            if hands and line in _plain_events:
                hands[-1].events.append(_plain_events[line])
                continue
            try:
                message = parse_message(line)
                event = message.event()
                if event and hands:
                    hands[-1].add(line, message, event)
                elif message.type == "start_game":
                    if start:
                        yield _cut_off(start, hands).at(f"line {number}")
                    start, hands, games = message, [], games + 1
                elif event or (not start and message.type == "end_game"):
                    raise MalformedError(f"{message.type} comes before {'start_kyoku' if start else 'start_game'}")
                elif message.type == "start_kyoku":
                    if len(hands) == MAX_HANDS:
                        raise MalformedError(f"the game has more than {MAX_HANDS} hands")
                    start, games = start or Message("start_game"), games + (not start)  # a bot may join midway
                    hands.append(_HandReader(message, is_first=not hands))
                elif message.type == "end_game" and start:
                    yield _assemble(start, hands, message)
                    start, hands = None, []
                elif message.pai or message.consumed:  # anything else that moves no tile is harmless
                    raise MalformedError(f"there is no event called {message.type!r}")
            except SakiyomiError as error:
                raise error.at(f"line {number}") from None
    except CutObjectError:
        raise _cut_off(start, hands) from None
    if start:
        raise _cut_off(start, hands)
    if not games:
        raise MalformedError("the file holds no mjai game")
