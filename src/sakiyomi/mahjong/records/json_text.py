"""Finding the JSON objects in a text, however they are laid out: one a line, in arrays, or pretty-printed."""

import io
import json
import re
from collections.abc import Iterable, Iterator

from sakiyomi.errors import MalformedError
from sakiyomi.mahjong.records.record import CutOffError

MAX_OBJECT_BYTES = 2**20  # a whole pretty-printed game has a tenth of this
_BETWEEN = re.compile(r"[\s,\[\]\ufeff\x1a]*")
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_ONE_A_LINE = re.compile(rb"\{[^\r\n]*\}[ \t]*\r?\n\s*\{")
_decode = json.JSONDecoder().raw_decode


class CutObjectError(CutOffError):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = text


def _object_at(text: str, at: int) -> str:
    for size in (512, 2**15, MAX_OBJECT_BYTES):
        window = text[at : at + size]
        try:
            return window[: _decode(window)[1]]
        except RecursionError:
            raise MalformedError("the JSON is nested too deeply") from None
        except ValueError as error:
            problem = getattr(error, "msg", "a number is too long")
            rest = window[getattr(error, "pos", 0) :].strip()
            if not (problem.startswith("Unterminated") or re.fullmatch(r"[\w\\.+-]{0,6}", rest)):
                raise MalformedError(f"not valid JSON: {problem}") from None
    if at + MAX_OBJECT_BYTES < len(text):
        raise MalformedError(f"one JSON object has more than {MAX_OBJECT_BYTES >> 20} MB")
    raise CutObjectError(window)


def objects_anywhere(content: bytes, line: int = 1) -> Iterator[tuple[int, bytes]]:
    """Each with the number of the line on which it starts."""
    text, at, counted = content.decode(errors="replace"), 0, 0
    while (at := _BETWEEN.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, at), at
        try:
            found = _object_at(text, at)
        except CutObjectError:
            raise
        except MalformedError as error:
            raise error.at(f"line {line}") from None
        yield line, found.encode()
        at += len(found)


def _objects_by_line(content: bytes) -> Iterator[tuple[int, bytes]]:
    lines = io.BytesIO(content)
    for number, line in enumerate(lines, 1):
        if line.endswith((b"}\n", b"}\r\n")) and line.startswith(b"{") and len(line) <= MAX_OBJECT_BYTES:
            yield number, line
        elif not line.isspace():
            yield from objects_anywhere(line + lines.read(), number)


def objects(content: bytes) -> Iterable[tuple[int, bytes]]:
    """Text as programs write it needs no look at each line."""
    if not _ONE_A_LINE.match(content, 0, MAX_OBJECT_BYTES):
        return objects_anywhere(content)
    is_regular = content.endswith(b"}\n") and content.count(b"\n") == content.count(b"}\n{") + 1
    if is_regular and (len(content) <= MAX_OBJECT_BYTES or max(map(len, io.BytesIO(content))) <= MAX_OBJECT_BYTES):
        return enumerate(io.BytesIO(content), 1)
    return _objects_by_line(content)


def leading_values(text: str) -> Iterator[object]:
    """The items that are whole at the start of an array's text, given without its opening bracket."""
    at = 0
    while True:
        try:
            value, at = _decode(text, _BETWEEN_ITEMS.match(text, at).end())  # type: ignore[union-attr]
        except ValueError, RecursionError:
            return
        yield value
