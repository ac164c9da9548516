"""Reading Tenhou's mjlog."""

import re
from dataclasses import replace
from urllib.parse import unquote

import numpy as np

from sakiyomi.errors import IllegalError, MalformedError, UnsupportedError
from sakiyomi.mahjong.records.game_ids import HANCHAN, NO_OPEN_TANYAO, NO_RED_FIVES, THREE_SEATS, level_of
from sakiyomi.mahjong.records.mjlog_scanner import Flaw, Scanner, scan
from sakiyomi.mahjong.records.record import DEFAULT_NAMES, THREE_PLAYERS, CutOffError, Record
from sakiyomi.mahjong.rules.events import HandLog
from sakiyomi.mahjong.rules.settings import MAX_HANDS, Rules

_GAME_TYPE = re.compile(rb"""<GO\s[^<>]*?\btype\s*=\s*["'](\d{1,9})["']""")
_SHUFFLE_SEED = re.compile(rb"mt19937ar-sha512-n288-base64,([A-Za-z0-9+/]+)")
_PLAYERS = re.compile(rb"<UN\s[^<>]*")
_NAME = re.compile(r"""\bn([0-3])\s*=\s*(["'])(.*?)\2""")
_FLAWS = {
    Flaw.BAD_TAG: (MalformedError, "cannot be read"),
    Flaw.TILE_SEEN_TWICE: (IllegalError, "brings in a tile that is already in play"),
    Flaw.TILE_NOT_HELD: (IllegalError, "uses a tile that its player does not have"),
}


def read_mjlog(text: bytes) -> Record:
    header = _GAME_TYPE.search(text)
    if not header:
        raise MalformedError("the mjlog has no GO tag, which gives the rules") if b"<INIT" in text else CutOffError()
    flags = int(header[1])
    if flags & THREE_SEATS:
        raise UnsupportedError(THREE_PLAYERS)
    rules = Rules("hanchan" if flags & HANCHAN else "east", not flags & NO_RED_FIVES, not flags & NO_OPEN_TANYAO)
    if (hand_count := text.count(b"<INIT")) > MAX_HANDS:
        raise MalformedError(f"the game has more than {MAX_HANDS} hands")

    scanners, hands = Scanner.zeros(), HandLog.zeros(hand_count)
    scanners["red_fives"] = rules.red_fives
    scan(scanners, np.frombuffer(text, np.uint8), hands)
    scanner = scanners[0]
    if scanner["flaw"]:
        error, problem = _FLAWS[scanner["flaw"]]
        start = scanner["tag_start"]
        tag = text[start : start + 40].partition(b">")[0].decode(errors="replace")
        raise error(f"byte {start}: the tag {tag}> {problem}")

    players = _PLAYERS.search(text)
    named = {
        seat: unquote(name) for seat, _, name in _NAME.findall(players[0].decode(errors="replace") if players else "")
    }
    names = tuple(named.get(str(seat)) or DEFAULT_NAMES[seat] for seat in range(4))
    seed, scores = _SHUFFLE_SEED.search(text, 0, header.start()), tuple(scanner["final_scores"].tolist())
    hands = hands[: scanner["hand_count"]]
    record = Record(rules, hands, names, scores, shuffle_seed=seed[1].decode() if seed else None, level=level_of(flags))
    if not scanner["finished"]:
        raise CutOffError(record=replace(record, hands=hands[hands["result_count"] > 0]))
    return record
