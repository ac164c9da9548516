"""Who can sit at a board: a model, `random`, or another program over GTP."""

import random
import shlex
import shutil
import subprocess
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from sakiyomi.errors import IllegalError, MalformedError, SakiyomiError, UsageError
from sakiyomi.reversi.rules.board import MOVE_NAMES, OPPONENT, Board
from sakiyomi.reversi.search.forest import Evaluate, Forest, Search
from sakiyomi.reversi.search.model import Model

RESIGN = "resign"
ANSWER_SECONDS = 600.0
_MAX_ANSWER_LENGTH = 65536


class Player(ABC):
    """Plays a fixed number of games at once."""

    @abstractmethod
    def choose(self, boards: dict[int, Board]) -> list[str]:
        """A move for each of these games, by their numbers. None of them has to pass."""

    def close(self) -> None:  # noqa: B027
        pass


class RandomPlayer(Player):
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)

    def choose(self, boards: dict[int, Board]) -> list[str]:
        return [self._random.choice(board.legal_moves()) for board in boards.values()]


class SearchPlayer(Player):
    def __init__(self, model: Evaluate, games: int = 1, search: Search = Search(), seed: int = 0) -> None:
        self._games, self._forest = games, Forest(model, games, search, seed)

    def choose(self, boards: dict[int, Board]) -> list[str]:
        positions = np.zeros((self._games, 2), np.int64)  # a board without discs is a finished game
        for number, board in boards.items():
            positions[number] = board.own, board.other
        moves = self._forest.search(positions)["move"]
        return [MOVE_NAMES[moves[number]] for number in boards]


class GtpPlayer(Player):
    """One game at a time. A pass is sent, and the program may refuse it."""

    def __init__(self, command: Sequence[str], seconds: float = ANSWER_SECONDS) -> None:
        self._name, self._seconds = shlex.join(command), seconds
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self._known: list[Board] = []

    def ask(self, command: str, may_fail: bool = False) -> str:
        process, answer = self._process, ""
        assert process.stdin is not None
        assert process.stdout is not None
        deadline, timer = time.monotonic() + self._seconds, threading.Timer(self._seconds, process.kill)
        timer.start()
        try:
            with suppress(BrokenPipeError):
                process.stdin.write(f"{command}\n".encode())
            for line in iter(partial(process.stdout.readline, _MAX_ANSWER_LENGTH), b""):
                if answer or line.startswith((b"=", b"?")):  # some programs greet first
                    answer += line.decode(errors="replace")
                if len(answer) > _MAX_ANSWER_LENGTH or (answer and not line.strip()):
                    break
            else:
                reason = f"took {self._seconds:g} s" if time.monotonic() >= deadline else "ended"
                raise SakiyomiError(f"{self._name}: it {reason} without answering {command!r}")
        finally:
            timer.cancel()
        if answer[0] == "?" and not may_fail:
            raise SakiyomiError(f"{self._name}: it refused {command!r}: {answer[1:200].strip()}")
        return answer[1:].strip()

    def _move(self, board: Board) -> str:
        history = board.history()
        if not self._known or history[: len(self._known)] != self._known:
            self.ask("boardsize 8")
            self.ask("clear_board")
            self._known = history[:1]
        for later in history[len(self._known) :]:
            self.ask(f"play {OPPONENT[later.turn]} {later.last_move}", may_fail=later.last_move == "pass")
        move = self.ask(f"genmove {board.turn}").lower()
        try:
            self._known = [] if move == RESIGN else [*history, board.play(move)]
        except (IllegalError, MalformedError) as error:
            raise IllegalError(f"{self._name}: after {board.transcript}, {error}") from None
        return move

    def choose(self, boards: dict[int, Board]) -> list[str]:
        return [self._move(board) for board in boards.values()]

    def close(self) -> None:
        with self._process, suppress(subprocess.TimeoutExpired):
            try:
                self._process.communicate(b"quit\n", timeout=2)
            finally:
                self._process.kill()


def gtp_command(name: str) -> list[str] | None:
    """The words of a program to run, if the name is not that of one of our players."""
    if name in ("random", "default") or name.endswith(".onnx") or Path(name[:250] or "?").is_dir():
        return None
    try:
        words = shlex.split(name)
    except ValueError as error:
        raise UsageError(f"{name}: {error}") from None
    if not (words and shutil.which(words[0])):
        raise UsageError(f"{name}: give default, random, a model file, a run's folder or a GTP program's command")
    return words


def load_player(name: str, games: int, search: Search, seed: int) -> Player:
    if command := gtp_command(name):
        return GtpPlayer(command)
    return RandomPlayer(seed) if name == "random" else SearchPlayer(Model(name), games, search, seed)
