"""Playing an agent on any mjai host: over TCP, or over standard input and output."""

import codecs
import logging
import socket
from collections.abc import Iterator
from typing import BinaryIO
from urllib.parse import urlsplit

import msgspec

from sakiyomi.errors import IllegalError, MalformedError, SakiyomiError, UsageError
from sakiyomi.mahjong.agents.agent import Agent
from sakiyomi.mahjong.agents.loading import warm_up
from sakiyomi.mahjong.mjai.connection import MAX_LINE_BYTES
from sakiyomi.mahjong.play.action import Action, event_in
from sakiyomi.mahjong.play.seat import Seat
from sakiyomi.mahjong.records.mjai_schema import Message, parse_message
from sakiyomi.mahjong.records.mjai_writer import Json
from sakiyomi.mahjong.rules.actions import Move
from sakiyomi.mahjong.rules.settings import Rules
from sakiyomi.mahjong.rules.tiles import MJAI_NAMES
from sakiyomi.terminal import printable

_NONE = {"type": "none"}
_ANSWERABLE = {"tsumo", "dahai", "chi", "pon", "kakan", "reach"}
_CONNECT_SECONDS = 30

_log = logging.getLogger("sakiyomi")


def _allowed(legal: list[Action], message: Message) -> list[Action]:
    """The legal actions that the host's hints allow too."""
    offered = (
        None
        if message.possible_actions is None
        else [event_in(one, legal[0].seat, legal) for one in message.possible_actions]
    )

    def is_allowed(action: Action) -> bool:
        if action.index <= Move.TSUMOGIRI:
            return MJAI_NAMES[action.event.tile] not in (message.cannot_dahai or ())
        return action.index == Move.PASS or offered is None or action.event in offered

    return list(filter(is_allowed, legal)) or legal


class Bot:
    """Turns a host's lines into replies.

    A host that says hello, or sends arrays, gets a reply to every line; any other, only when a move is due.
    After an event that cannot be followed, the bot discards what it draws until the next hand.
    """

    def __init__(self, agent: Agent, name: str = "sakiyomi", seat: int | None = None, rules: Rules = Rules()) -> None:
        self.agent, self.name, self.room = agent, name, "default"
        self.over = False  # whether the latest game has ended
        self.problems = 0
        self._number, self._rules, self._seat = seat, rules, Seat(seat or 0, rules)
        self._lines, self._lockstep, self._following = 0, False, False
        warm_up(agent)

    def _take_seat(self, message: Message) -> None:
        """A host may name the seat in start_game, or only show by which hand it deals face up."""
        if message.type == "start_game" and message.id in range(4):
            self._number = int(message.id)
        elif message.type == "start_kyoku":
            shown = [seat for seat, tiles in enumerate(message.tehais or ()) if tiles and "?" not in tiles]
            self._number = shown[0] if len(shown) == 1 else self._number
            if self._number is None:
                raise UsageError("the host does not say which seat to play; give --seat")
        self._seat.seat = self._number or 0

    def _follow(self, message: Message) -> None:
        if message.type in ("start_game", "start_kyoku"):
            self._take_seat(message)
            self._following = message.type == "start_kyoku"
        elif message.type == "error":
            raise SakiyomiError(f"the host says: {message.message}")
        elif not self._following and message.type not in ("hora", "ryukyoku"):
            return
        self._seat.update(message)

    def _move(self, message: Message) -> Json | None:
        if message.can_act is False:
            return None
        if not self._following:
            is_own_draw = message.type == "tsumo" and message.actor == self._number and message.pai not in (None, "?")
            return (
                {"type": "dahai", "actor": message.actor, "pai": message.pai, "tsumogiri": True}
                if is_own_draw
                else None
            )
        if message.type not in _ANSWERABLE or not (legal := self._seat.legal_actions()):
            return None
        if (allowed := _allowed(legal, message)) != legal:
            self._seat.narrow(allowed)
        return self._seat.match(self.agent.act(self._seat)).to_mjai()

    def _complain(self, error: Exception) -> None:
        self.problems += 1
        self._following = False
        _log.warning("line %d: %s", self._lines, printable(error))

    def answer(self, line: bytes) -> Json | None:
        self._lines += 1
        is_array, message = line.lstrip().startswith(b"["), None
        try:
            events = msgspec.json.decode(line, type=list[msgspec.Raw]) if is_array else [line]
        except (msgspec.MsgspecError, RecursionError) as error:
            self._complain(error)
            events = []
        for event in events:
            try:
                message = None  # stays so if the event cannot be read
                message = parse_message(bytes(event))
                self._follow(message)
            except (MalformedError, IllegalError) as error:
                self._complain(error)
        if message and message.type == "hello":
            self._lockstep = True
            return {"type": "join", "name": self.name, "room": self.room}
        self.over = bool(message and message.type == "end_game")
        return (message and self._move(message)) or (_NONE if self._lockstep or is_array else None)


def _lines(stream: BinaryIO) -> Iterator[bytes]:
    while line := stream.readline(MAX_LINE_BYTES + 1):
        if len(line) > MAX_LINE_BYTES:
            raise MalformedError(f"the host sent a line longer than {MAX_LINE_BYTES:,} bytes")
        if line := line.removeprefix(codecs.BOM_UTF8).strip():
            yield line


def _encoded(reply: Json) -> bytes:
    return msgspec.json.encode(reply) + b"\n"


def play_streams(bot: Bot, source: BinaryIO, sink: BinaryIO) -> None:
    """Play until the input ends: any number of games."""
    for line in _lines(source):
        if reply := bot.answer(line):
            sink.write(_encoded(reply))
            sink.flush()


def play_tcp(bot: Bot, url: str) -> None:
    """Play one game at `mjsonp://HOST:PORT/ROOM`."""
    try:
        parts = urlsplit(url)
        if parts.scheme != "mjsonp" or not parts.hostname or not parts.port:
            raise ValueError
    except ValueError:
        raise UsageError(f"{url}: expected a URL such as mjsonp://localhost:11600/default") from None
    bot.room = parts.path[1:] or "default"
    try:
        with (
            socket.create_connection((parts.hostname, parts.port), _CONNECT_SECONDS) as host,
            host.makefile("rb") as source,
        ):
            host.settimeout(None)  # a table may take any time to fill
            host.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for line in _lines(source):
                reply = bot.answer(line)
                if bot.over:
                    return
                host.sendall(_encoded(reply or _NONE))
    except OSError as error:
        raise SakiyomiError(f"{url}: {error.strerror or error}") from None
    raise SakiyomiError(f"{url}: the host closed the connection before the game's end")
