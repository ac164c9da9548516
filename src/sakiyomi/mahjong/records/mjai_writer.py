"""Writing mjai: the original server's events, with the fields that Mortal's dialect needs added."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import lru_cache
from typing import Any

import msgspec

from sakiyomi.mahjong.records.mjai_schema import DRAW_REASONS, TYPES, YAKU_NAMES, YAKUMAN_FAN
from sakiyomi.mahjong.records.record import Record
from sakiyomi.mahjong.rules.events import NOBODY, EventTuple, Kind
from sakiyomi.mahjong.rules.settings import Rules
from sakiyomi.mahjong.rules.state import RIICHI_STICK
from sakiyomi.mahjong.rules.tiles import HIDDEN, MJAI_NAMES, sort_tiles
from sakiyomi.mahjong.rules.wording import consumed_tiles
from sakiyomi.mahjong.rules.yaku import YAKUMAN
from sakiyomi.structs import Array

Json = dict[str, Any]


def _names(tiles: Iterable[int]) -> list[str]:
    return [MJAI_NAMES[tile] for tile in tiles if tile != HIDDEN]


@lru_cache(maxsize=8192)
def _fields(values: tuple[Any, ...]) -> Json:
    event = EventTuple(*values)
    kind = Kind(event.kind)
    message: Json = {"type": TYPES.get(kind, "ryukyoku")}
    if kind == Kind.INDICATOR:
        message["dora_marker"] = MJAI_NAMES[event.tile]
    elif Kind.NONE < kind <= Kind.WIN or kind == Kind.NINE_TERMINALS:
        message["actor"] = event.seat
    if kind in (Kind.CHI, Kind.PON, Kind.OPEN_KAN, Kind.WIN):
        message["target"] = event.source
    if Kind.DRAW <= kind <= Kind.ADDED_KAN or kind == Kind.WIN:
        message["pai"] = MJAI_NAMES[event.tile]
    if kind == Kind.DISCARD:
        message["tsumogiri"] = event.tsumogiri
    if Kind.CHI <= kind <= Kind.CLOSED_KAN:
        message["consumed"] = _names(consumed_tiles(event))
    if kind in DRAW_REASONS:
        message["reason"] = DRAW_REASONS[kind][0]
    if event.absent:
        message["absent"] = [seat for seat in range(4) if event.absent >> seat & 1]
    return message


def event_message(event: tuple[Any, ...]) -> Json:
    """An event without the details of its result, which is also how a client names an action."""
    message = _fields(event).copy()
    if event[0] > Kind.DISCARD or event[-1]:
        message.update({key: value.copy() for key, value in message.items() if isinstance(value, list)})
    return message


def start_game(rules: Rules, names: Sequence[str]) -> Json:
    first = 0 if rules.length == "hanchan" else 4
    return {
        "type": "start_game",
        "names": list(names),
        "kyoku_first": first,
        "aka_flag": rules.red_fives,
        "rules": asdict(rules),
    }


def _start_kyoku(log: Array) -> Json:
    round_, honba, sticks, scores = log["start"].tolist()
    return {
        "type": "start_kyoku",
        "bakaze": "ESWN"[round_ // 4],
        "kyoku": round_ % 4 + 1,
        "honba": honba,
        "kyotaku": sticks,
        "oya": round_ % 4,
        "dora_marker": MJAI_NAMES[log["events"]["tile"][0]],
        "scores": scores.tolist(),
        "tehais": [_names(sort_tiles(tiles)) or ["?"] * 13 for tiles in log["dealt"].tolist()],
    }


def _win_details(result: Array, winner: int) -> Json:
    yakus: Counter[str] = Counter()
    for yaku, han in enumerate(result["yaku"].tolist()):
        if han:
            yakus[YAKU_NAMES[yaku]] += YAKUMAN_FAN if YAKUMAN >> yaku & 1 else han
    tiles = {
        "hora_tehais": _names(sort_tiles(result["hands"][winner].tolist())),
        "uradora_markers": _names(result["ura"]),
    }
    if not yakus:  # in a followed game whose log did not say
        return tiles
    return {
        **tiles,
        "yakus": [list(item) for item in yakus.items()],
        "fu": int(result["fu"]),
        "fan": yakus.total(),
        "hora_points": int(result["points"]),
    } | ({} if result["liable"] == NOBODY else {"pao": int(result["liable"])})


def _draw_details(result: Array, events: Array) -> Json:
    melded = events["seat"][
        (events["kind"] >= Kind.CHI) & (events["kind"] <= Kind.CLOSED_KAN) & (events["kind"] != Kind.ADDED_KAN)
    ]
    shown = [_names(sort_tiles(tiles)) for tiles in result["hands"].tolist()]
    return {
        "tehais": [shown[seat] or ["?"] * (13 - 3 * melded.tolist().count(seat)) for seat in range(4)],
        "tenpais": [bool(tiles) and events["kind"][-1].item() != Kind.NINE_TERMINALS for tiles in shown],
    }


def _message_at(log: Array, events: Array, index: int) -> Json:
    event = events[index].tolist()
    message = event_message(event) if index else _start_kyoku(log)
    kind, seat = event[:2]
    if kind == Kind.RIICHI_ACCEPTED:
        paid = events["seat"][: index + 1][events["kind"][: index + 1] == kind].tolist()
        message["deltas"] = [-RIICHI_STICK * (other == seat) for other in range(4)]
        message["scores"] = [int(log["start"]["scores"][other]) - RIICHI_STICK * (other in paid) for other in range(4)]
    elif kind >= Kind.WIN:
        result = log["results"][index - len(events) + log["result_count"]]
        message |= _win_details(result, seat) if kind == Kind.WIN else _draw_details(result, events)
        message |= {"deltas": result["deltas"].tolist(), "scores": result["scores"].tolist()}
    return message


def _hand_in[Form](
    form: Callable[[Json], Form], plain: Callable[[tuple[Any, ...]], Form], log: Array, first: int
) -> Iterator[Form]:
    """`plain` is a quick way to the form of an event whose message needs nothing but the event."""
    events, last_plain = log["events"][: log["event_count"]], Kind.RIICHI.value
    for index, event in enumerate(events[first:].tolist(), first):
        yield plain(event) if event[0] <= last_plain else form(_message_at(log, events, index))
    if log["result_count"]:
        yield form({"type": "end_kyoku"})


def hand_messages(log: Array, first: int = 0) -> Iterator[Json]:
    """One message for each event of a checked hand from `first` on, then end_kyoku if the hand is over."""
    return _hand_in(dict, event_message, log, first)


def end_game(scores: Sequence[int]) -> Json:
    return {"type": "end_game", "scores": list(scores)}


def _game_in[Form](
    form: Callable[[Json], Form], plain: Callable[[tuple[Any, ...]], Form], record: Record
) -> list[Form]:
    messages = [form(start_game(record.rules, record.names) | ({"other_rules": True} if record.other_rules else {}))]
    for log in record.hands:
        messages += _hand_in(form, plain, log, 0)
    if record.final_scores:
        messages.append(form(end_game(record.final_scores)))
    elif record.is_excerpt or (len(record.hands) and record.is_followed):
        messages.append(form({"type": "end_game", "unfinished": True}))
    return messages


def game_messages(record: Record) -> list[Json]:
    """A checked or engine-played game; one in progress has no end_game."""
    return _game_in(dict, event_message, record)


def seen_by(seat: int, message: Json) -> Json:
    """A message with the tiles that this seat cannot see hidden."""
    kind = message["type"]
    if kind == "tsumo" and message["actor"] != seat:
        return message | {"pai": "?"}
    if kind == "start_kyoku":
        return message | {
            "tehais": [tiles if other == seat else ["?"] * 13 for other, tiles in enumerate(message["tehais"])]
        }
    return message | {"id": seat} if kind == "start_game" else message


encode_lines = msgspec.json.Encoder().encode_lines


@lru_cache(maxsize=8192)
def _event_line(event: tuple[Any, ...]) -> bytes:
    return msgspec.json.encode(_fields(event))


def write_mjai(record: Record) -> bytes:
    return b"\n".join(_game_in(msgspec.json.encode, _event_line, record)) + b"\n"
