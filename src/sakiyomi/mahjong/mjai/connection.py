"""The server's end of one client's socket."""

import asyncio
from contextlib import suppress
from typing import Any

import msgspec

from sakiyomi.errors import MalformedError, SakiyomiError

MAX_LINE_BYTES = 2**20
_PARTING_SECONDS = 1.0
_NONE = b'{"type":"none"}\n'


class SilenceError(SakiyomiError):
    """The client has stalled or left."""


class Connection:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self.name = ""

    @property
    def is_open(self) -> bool:
        return not (self._reader.at_eof() or self._writer.is_closing())

    def send(self, message: dict[str, Any]) -> None:
        """Lockstep bounds what can pile up, so this never waits."""
        if not self._writer.is_closing():
            self._writer.write(msgspec.json.encode(message) + b"\n")

    async def receive(self, asked_at: float, seconds: float) -> dict[str, Any]:
        """The next reply, which is due so many seconds after `asked_at` on the loop's clock."""
        try:
            async with asyncio.timeout_at(asked_at + seconds):
                while (line := await self._reader.readuntil()).isspace():
                    await asyncio.sleep(0)  # a flood of blank lines must not hold up other tables
        except TimeoutError:
            raise SilenceError(f"no reply in {seconds:g} s") from None
        except asyncio.IncompleteReadError, OSError:
            raise SilenceError("the client left") from None
        except asyncio.LimitOverrunError:
            raise MalformedError(f"a line is longer than {MAX_LINE_BYTES:,} bytes") from None
        try:
            return {"type": "none"} if line == _NONE else msgspec.json.decode(line, type=dict)
        except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError) as error:
            raise MalformedError(f"a reply must be one JSON object on one line: {error}") from None

    async def close(self, error: str | None = None) -> None:
        """Let the client read to the end first: closing on unread input would reset the connection instead."""
        if error is not None:
            self.send({"type": "error", "message": error})
        try:
            with suppress(OSError):  # TimeoutError is one
                self._writer.write_eof()
                async with asyncio.timeout(_PARTING_SECONDS):
                    while await self._reader.read(MAX_LINE_BYTES):
                        await asyncio.sleep(0)
        finally:
            self.abort()

    def abort(self) -> None:
        self._writer.transport.abort()
