"""Telling a log's format by its content."""

import codecs
import io
import re
from collections.abc import Iterator
from urllib.parse import unquote_to_bytes

from sakiyomi.errors import MalformedError, SakiyomiError
from sakiyomi.mahjong.records.game_ids import described_by
from sakiyomi.mahjong.records.json_text import MAX_OBJECT_BYTES, objects, objects_anywhere
from sakiyomi.mahjong.records.mjai_reader import read_mjai
from sakiyomi.mahjong.records.mjlog import read_mjlog
from sakiyomi.mahjong.records.record import Record

_HEAD = 2**14
_JSON_LINK = re.compile(rb"[^\s#{]*#(?:[^{}]*?&)?json=")
_AFTER_JSON = re.compile(rb"(?<=\})\s*&[^{}]*$")
_TENHOU6_KEY, _MJAI_KEY = re.compile(rb'"(log"\s*:\s*\[|rule"|ratingc")'), re.compile(rb'"type"\s*:')
_WEB_PAGE = re.compile(rb"<(!doctype html|html|head|body)", re.IGNORECASE)


class NotALogError(MalformedError):
    pass


def _linked_objects(content: bytes) -> Iterator[tuple[int, bytes]]:
    for number, line in enumerate(io.BytesIO(content), 1):
        if len(line) > 3 * MAX_OBJECT_BYTES:
            raise MalformedError(f"line {number}: a link has more than {3 * MAX_OBJECT_BYTES >> 20} MB")
        start = _JSON_LINK.match(line := line.strip(), 0, _HEAD)
        yield from objects_anywhere(
            _AFTER_JSON.sub(b"", unquote_to_bytes(line[start.end() :])) if start else line, number
        )


def _why_no_log(head: bytes) -> str:
    if _WEB_PAGE.search(head):
        return "it is a web page, such as an error page saved in a log's place"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "it is UTF-16 text; save it as UTF-8"
    if re.match(rb"\S*[?&]log=", head):
        return "it holds a replay link; give `review` or `convert` the link itself"
    return "expected Tenhou's mjlog, tenhou.net/6 JSON or mjai events, in UTF-8"


def read_log(content: bytes) -> Iterator[Record | SakiyomiError]:
    """The unchecked games in a text. A fault that spoils only one of several games stands in that game's place."""
    content = content.removeprefix(codecs.BOM_UTF8)
    head = content[:_HEAD].lstrip() or content.lstrip()[:_HEAD]
    is_json, is_link = head.startswith((b"{", b"[")), _JSON_LINK.match(head)
    if not head:
        raise MalformedError("the file is empty")
    if head.startswith(b"<") and b"<mjloggm" in head[:1000]:
        yield read_mjlog(content)
    elif is_link or (is_json and _TENHOU6_KEY.search(head) and not _MJAI_KEY.search(head[:200])):
        from sakiyomi.mahjong.records.tenhou6_reader import read_tenhou6  # its tables take some milliseconds

        link = io.BytesIO(content.lstrip()).readline().decode(errors="replace") if is_link else ""
        options = f"{link[:_HEAD].partition('json=')[0]} {link[-40:]}"  # where `tw=` may stand
        for game in read_tenhou6(_linked_objects(content) if is_link else objects(content)):
            yield described_by(game, options) if isinstance(game, Record) else game
    elif is_json and _MJAI_KEY.search(head):
        yield from read_mjai(objects(content))
    else:
        raise NotALogError(f"not a game log: {_why_no_log(head)}")
