"""A listening port, where clients join and wait for a table."""

import asyncio
import logging
from collections import deque
from typing import Self

from sakiyomi.errors import MalformedError, SakiyomiError
from sakiyomi.mahjong.mjai.connection import MAX_LINE_BYTES, Connection
from sakiyomi.terminal import printable

MAX_NAME_LENGTH = 100
MAX_WAITING = 512  # clients that have connected but have no table yet
BUSY = "The room is busy. Retry after a while."

_log = logging.getLogger("sakiyomi")


class Lobby:
    """Port 0 takes any free one."""

    def __init__(self, host: str, port: int, room: str, join_seconds: float) -> None:
        self.host, self.port, self.room, self._join_seconds = host, port, room, join_seconds
        self.admitting = True
        self._waiting: deque[Connection] = deque()
        self._greetings: set[asyncio.Task[None]] = set()
        self._arrival = asyncio.Event()

    @property
    def url(self) -> str:
        host = "localhost" if self.host in ("127.0.0.1", "0.0.0.0", "::", "") else self.host
        return f"mjsonp://{f'[{host}]' if ':' in host else host}:{self.port}/{self.room}"

    async def __aenter__(self) -> Self:
        try:
            self._server = await asyncio.start_server(
                self._accept, self.host, self.port, limit=MAX_LINE_BYTES, backlog=MAX_WAITING
            )
        except OSError as error:
            raise SakiyomiError(f"cannot listen on {self.host}, port {self.port}: {error.strerror}") from None
        self.port = self._server.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()
        for greeting in self._greetings:
            greeting.cancel()
        await self.turn_away()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        greeting = asyncio.create_task(self._greet(Connection(reader, writer)))
        self._greetings.add(greeting)
        greeting.add_done_callback(self._greetings.discard)

    def _name_in(self, join: dict[str, object]) -> str:
        name = join.get("name")
        if join.get("type") != "join" or not isinstance(name, str) or "room" not in join:
            raise MalformedError(f'Expected e.g. {{"type":"join","name":"noname","room":"{self.room}"}}')
        if join["room"] != self.room:
            raise MalformedError(f"No such room. Available room: {self.room}")
        if len(name) > MAX_NAME_LENGTH:
            raise MalformedError(f"A name has at most {MAX_NAME_LENGTH} characters.")
        return name

    async def _greet(self, client: Connection) -> None:
        try:
            if self.count() + len(self._greetings) > MAX_WAITING:
                raise SakiyomiError(BUSY)
            client.send({"type": "hello", "protocol": "mjsonp", "protocol_version": 3})
            client.name = self._name_in(await client.receive(asyncio.get_running_loop().time(), self._join_seconds))
            if not self.admitting:
                raise SakiyomiError(BUSY)
        except SakiyomiError as error:
            _log.warning("a client was turned away: %s", printable(error))
            await client.close(str(error))
        except asyncio.CancelledError:
            client.abort()
            raise
        else:
            self._waiting.append(client)
            self._arrival.set()

    def count(self) -> int:
        """How many clients have joined and are still there."""
        for client in [client for client in self._waiting if not client.is_open]:
            self._waiting.remove(client)
            client.abort()
        return len(self._waiting)

    async def arrival(self) -> None:
        self._arrival.clear()
        await self._arrival.wait()

    async def take(self, count: int) -> list[Connection]:
        """The clients that have waited longest, as soon as there are so many."""
        while self.count() < count:
            await self.arrival()
        return [self._waiting.popleft() for _ in range(count)]

    async def turn_away(self) -> None:
        """Refuse those who wait, and any who come later."""
        self.admitting = False
        await asyncio.gather(*(client.close(BUSY) for client in await self.take(self.count())))
