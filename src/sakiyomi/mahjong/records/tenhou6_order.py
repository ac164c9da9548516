"""Putting a tenhou.net/6 hand's eight lists back in the order of play.

A call names its tile and whose it was, but not which of two equal discards, so the order is searched for.
"""

import re
from functools import lru_cache

from sakiyomi.errors import MalformedError
from sakiyomi.mahjong.records.tenhou6_schema import CODES, LETTERS, NO_DISCARD, TSUMOGIRI
from sakiyomi.mahjong.rules.events import EventTuple, Kind
from sakiyomi.mahjong.rules.tiles import HIDDEN
from sakiyomi.mahjong.rules.wording import consumed_tiles, meld_of

TILES_BY_CODE = {code: tile for tile, code in enumerate(CODES)}
_KINDS = {letter: kind for kind, letter in LETTERS.items()}
_MELD = re.compile(r"((?:[0-9]{2}){0,3})([cpmka])((?:[0-9]{2}){1,4})")
_MAX_CALLS = 16
_DRAWS = [{code: EventTuple(Kind.DRAW, seat, tile, seat) for code, tile in TILES_BY_CODE.items()} for seat in range(4)]
_DISCARDS = [
    [[EventTuple(Kind.DISCARD, seat, tile, seat, tsumogiri=flag) for tile in range(HIDDEN)] for flag in (False, True)]
    for seat in range(4)
]

Turn = list[EventTuple]  # a draw or a call, and what the seat then did


def tile_of(code: int | str) -> int:
    try:
        return TILES_BY_CODE[int(code)]
    except KeyError, ValueError:
        raise MalformedError(f"{str(code)[:20]} is no tile") from None


@lru_cache(maxsize=4096)
def _meld(text: str, seat: int, kinds: str) -> EventTuple:
    match = _MELD.fullmatch(text)
    if not match or match[2] not in kinds:
        raise MalformedError(f"seat {seat} has {text[:20]!r}, which is no tile or meld that can stand there")
    kind, place, digits = _KINDS[match[2]], len(match[1]) // 2, match[1] + match[3]
    tiles = [tile_of(digits[at : at + 2]) for at in range(0, len(digits), 2)]
    source = (seat + 3 - min(place, 2)) % 4 if kind <= Kind.OPEN_KAN else seat
    return meld_of(kind, seat, HIDDEN if kind == Kind.CLOSED_KAN else tiles.pop(place), source, tiles)


def _copies_held(tile: int, dealt: list[int], turns: list[Turn]) -> int:
    held = dealt.count(tile)
    for event in (event for turn in turns for event in turn):
        if event.kind in (Kind.DRAW, Kind.DISCARD, Kind.ADDED_KAN):
            held += (event.tile == tile) * (1 if event.kind == Kind.DRAW else -1)
        elif event.kind <= Kind.CLOSED_KAN:
            held -= consumed_tiles(event).count(tile)
    return held


def turns_of(seat: int, dealt: list[int], takes: list[int | str], gives: list[int | str]) -> list[Turn]:
    if not 0 <= len(takes) - len(gives) <= 1:
        raise MalformedError(f"seat {seat} takes {len(takes)} tiles and gives up {len(gives)}")
    draws, discards, turns = _DRAWS[seat], _DISCARDS[seat], list[Turn]()
    for take, give in zip(takes, [*gives, NO_DISCARD], strict=False):
        taken = _meld(take, seat, "cpm") if isinstance(take, str) else draws.get(take) or draws[CODES[tile_of(take)]]
        turns.append(turn := [taken])
        if isinstance(give, str):
            if not give.startswith("r"):
                turn.append(_meld(give, seat, "ka"))
                continue
            turn.append(EventTuple(Kind.RIICHI, seat, HIDDEN, seat))
            give = TSUMOGIRI if give == f"r{TSUMOGIRI}" else CODES[tile_of(give[1:])]
        if give == TSUMOGIRI:
            turn.append(discards[True][taken.tile])
        elif give != NO_DISCARD:  # editors may name a drawn tile, where Tenhou would write 60
            tile = tile_of(give)
            turn.append(discards[give == take and _copies_held(tile, dealt, turns) == 1][tile])
    return turns


class _Search:
    def __init__(self, turns: list[list[Turn]]) -> None:
        self.turns, self.total = turns, sum(map(len, turns))
        self.order: list[Turn] = []
        self.dead_ends: set[tuple[int, ...]] = set()

    def go_on(self, seat: int, done: list[int]) -> bool:
        """From a turn of this seat, with so many of each seat's turns done."""
        turns, order, state, mark = self.turns, self.order, (seat, *done), len(self.order)
        while state not in self.dead_ends:
            order.append(turn := turns[seat][done[seat]])
            done[seat] += 1
            if len(order) == self.total:
                return True
            last = turn[-1]
            if last.kind == Kind.DISCARD:
                for caller in ((seat + 2) % 4, (seat + 3) % 4, (seat + 1) % 4):  # a chi comes last
                    if done[caller] < len(turns[caller]):
                        call = turns[caller][done[caller]][0]
                        if call.source == seat and call.tile == last.tile and self.go_on(caller, done.copy()):
                            return True
                seat = (seat + 1) % 4
            elif not Kind.OPEN_KAN <= last.kind <= Kind.CLOSED_KAN:
                break
            if done[seat] == len(turns[seat]) or turns[seat][done[seat]][0].kind != Kind.DRAW:
                break
        self.dead_ends.add(state)
        del order[mark:]
        return False


def in_order(turns: list[list[Turn]], dealer: int) -> list[Turn]:
    """Where the lists fit more than one order, a call takes the earlier discard."""
    search = _Search(turns)
    calls = sum(turn[0].kind != Kind.DRAW for own in turns for turn in own)
    if search.total and not (calls <= _MAX_CALLS and turns[dealer] and search.go_on(dealer, [0] * 4)):
        raise MalformedError("its draws, calls and discards fit no order of play")
    return search.order
