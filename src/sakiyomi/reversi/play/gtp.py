"""The Go Text Protocol, version 2, as Othello programs speak it. A forced pass may be sent or left out."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import BinaryIO

from sakiyomi import __version__
from sakiyomi.errors import IllegalError, MalformedError, SakiyomiError
from sakiyomi.files import as_text
from sakiyomi.reversi.play.players import Player
from sakiyomi.reversi.rules.board import Board, Colour

MAX_LINE_BYTES = 4096
_COLOURS: dict[str, Colour] = {"b": "black", "black": "black", "w": "white", "white": "white"}
_CONTROLS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]|#.*", re.DOTALL)


def _colour(word: str) -> Colour:
    if word.lower() not in _COLOURS:
        raise MalformedError(f"syntax error: {word[:20]!r} is no colour")
    return _COLOURS[word.lower()]


class Engine:
    def __init__(self, player: Player) -> None:
        self._player, self.has_quit = player, False
        self._boards = [Board()]  # after each command that `undo` can take back
        self._commands: dict[str, tuple[int, Callable[..., str | None]]] = {  # with the number of arguments
            "protocol_version": (0, lambda: "2"),
            "name": (0, lambda: "sakiyomi"),
            "version": (0, lambda: __version__),
            "known_command": (1, lambda name: str(name in self._commands).lower()),
            "list_commands": (0, lambda: "\n".join(self._commands)),
            "quit": (0, self._quit),
            "list_games": (0, lambda: "Othello"),
            "set_game": (1, partial(self._start_if, "othello", "unsupported game")),
            "boardsize": (1, partial(self._start_if, "8", "unacceptable size")),
            "clear_board": (0, self._clear),
            "komi": (1, lambda points: None),
            "play": (2, self._play),
            "genmove": (1, self._generate),
            "reg_genmove": (1, self._suggest),
            "undo": (0, self._undo),
            "showboard": (0, lambda: f"\n{self._boards[-1]}"),
            "final_score": (0, self._score),
        }

    def _quit(self) -> None:
        self.has_quit = True

    def _clear(self) -> None:
        del self._boards[1:]

    def _start_if(self, expected: str, refusal: str, given: str) -> None:
        if given.lower() != expected:
            raise MalformedError(refusal)
        self._clear()

    def _play(self, colour: str, move: str) -> None:
        try:
            board = self._boards[-1].follow(move, _colour(colour))
        except IllegalError as error:
            raise IllegalError(f"illegal move: {error}") from None
        if board is not self._boards[-1]:
            self._boards.append(board)

    def _suggest(self, colour: str) -> str:
        board, mover = self._boards[-1], _colour(colour)
        if board.over or (board.must_pass and mover == board.turn):
            return "pass"
        if (board := board.skip_pass()).turn != mover:
            raise IllegalError(f"it is {board.turn}'s turn")
        return self._player.choose({0: board})[0].upper()

    def _generate(self, colour: str) -> str:
        self._play(colour, move := self._suggest(colour))
        return move

    def _undo(self) -> None:
        if len(self._boards) == 1:
            raise IllegalError("cannot undo")
        self._boards.pop()

    def _score(self) -> str:
        board = self._boards[-1]
        if not board.over:
            raise IllegalError("cannot score: the game is not over")
        return f"{'BW'[board.margin < 0]}+{abs(board.margin)}" if board.margin else "0"

    def answer(self, line: str) -> str | None:
        """None for a line without a command."""
        words = _CONTROLS.sub("", line).split()
        if not words:
            return None
        number = words.pop(0) if words[0].isascii() and words[0].isdigit() else ""
        name, *arguments = words or [""]
        try:
            if name not in self._commands:
                raise MalformedError("unknown command")
            count, command = self._commands[name]
            if len(arguments) != count:
                raise MalformedError(f"syntax error: {name} takes {count} arguments")
            return f"={number} {command(*arguments) or ''}\n\n"
        except SakiyomiError as error:
            return f"?{number} {error}\n\n"


def _lines(commands: BinaryIO) -> Iterator[bytes | None]:
    """None in place of a line that is too long."""
    is_long = False
    for piece in iter(partial(commands.readline, MAX_LINE_BYTES), b""):
        if len(piece) == MAX_LINE_BYTES and not piece.endswith(b"\n"):
            is_long = True
        else:
            yield None if is_long else piece
            is_long = False


def serve(player: Player, commands: BinaryIO, answers: BinaryIO) -> None:
    engine = Engine(player)
    for line in _lines(commands):
        answer = "? the line is too long\n\n" if line is None else engine.answer(as_text(line))
        if answer:
            answers.write(answer.encode())
            answers.flush()
        if engine.has_quit:
            return
