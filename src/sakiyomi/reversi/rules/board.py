"""A position, with text notation in and out."""

import re
import secrets
import unicodedata
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from sakiyomi.errors import IllegalError, MalformedError, UsageError
from sakiyomi.reversi.rules import bits
from sakiyomi.reversi.rules.bits import PASS, SQUARES
from sakiyomi.reversi.rules.playouts import count_leaves, play_out
from sakiyomi.structs import Array

Colour = Literal["black", "white"]
OPPONENT: dict[Colour, Colour] = {"black": "white", "white": "black"}
MOVE_NAMES = (*(f"{column}{row}" for row in range(1, 9) for column in "abcdefgh"), "pass")
MAX_PERFT_DEPTH = 20  # the count still fits 64 bits

_MOVES = {name: move for move, name in enumerate(MOVE_NAMES)} | dict.fromkeys(("pa", "ps", "--"), PASS)
_TOKEN = re.compile(r"[\s,;]+|\d+[.):]|(pass|--|\w\w?|.)")  # separators and move numbers give an empty group
_BLACK, _WHITE, _EMPTY = "X*B", "OW0", "-._"


def move_number(name: str) -> int:
    """0 to 63 for a1, b1 ... h8, and 64 for a pass."""
    try:
        return _MOVES[name.lower()]
    except KeyError:
        raise MalformedError(f"{name[:20]!r} is no move; write a square from a1 to h8, or pass") from None


def split_moves(transcript: str) -> list[str]:
    return list(filter(None, _TOKEN.findall(unicodedata.normalize("NFKC", transcript).lower())))


def square_names(squares: int) -> list[str]:
    return [MOVE_NAMES[square] for square in range(SQUARES) if squares >> square & 1]


@dataclass(frozen=True, slots=True)
class Board:
    """A position that never changes: `play` gives the next. `Board()` is the start."""

    own: int = bits.BLACK_START  # the bitboard of the side to move
    other: int = bits.WHITE_START
    turn: Colour = "black"
    previous: Board | None = field(default=None, compare=False)
    last_move: str | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if self.own & self.other or not all(-(2**63) <= discs < 2**63 for discs in (self.own, self.other)):
            raise MalformedError("a board is two signed 64-bit integers that share no bit")

    @classmethod
    def from_text(cls, text: str) -> Board:
        """64 squares from a1 to h8 (X, O and -), and then the side to move."""
        letters = "".join(text.split()).upper()
        squares, turn = letters[:SQUARES], letters[SQUARES:]
        if not set(squares) <= set(_BLACK + _WHITE + _EMPTY) or turn not in (*_BLACK, *_WHITE, "BLACK", "WHITE"):
            raise MalformedError("a position is 64 squares of X, O and -, and then X or O for the side to move")
        black = bits.squares_where(lambda row, column: squares[8 * row + column] in _BLACK)
        white = bits.squares_where(lambda row, column: squares[8 * row + column] in _WHITE)
        return cls(black, white, "black") if turn[0] in _BLACK else cls(white, black, "white")

    @classmethod
    def from_moves(cls, transcript: str) -> Board:
        """The position after moves such as "f5d6c3". Passes may be left out."""
        board = cls()
        for name in split_moves(transcript):
            board = board.follow(name)
        return board

    @property
    def black(self) -> int:
        return self.own if self.turn == "black" else self.other

    @property
    def white(self) -> int:
        return self.other if self.turn == "black" else self.own

    @property
    def discs(self) -> tuple[int, int]:
        """How many are black, and how many white."""
        return (self.black % 2**64).bit_count(), (self.white % 2**64).bit_count()

    @property
    def empties(self) -> int:
        return SQUARES - sum(self.discs)

    @property
    def must_pass(self) -> bool:
        return bits.must_pass(self.own, self.other) and not bits.must_pass(self.other, self.own)

    @property
    def over(self) -> bool:
        return bits.must_pass(self.own, self.other) and bits.must_pass(self.other, self.own)

    @property
    def margin(self) -> int:
        """Black's discs less White's, with the empty squares going to whoever has more."""
        return bits.final_margin(self.black, self.white)

    def legal_moves(self) -> list[str]:
        """["pass"] where that is forced, and [] at the end."""
        return square_names(bits.legal_moves(self.own, self.other)) or ["pass"] * self.must_pass

    def play(self, move: str) -> Board:
        square = move_number(move)
        if not (self.must_pass if square == PASS else bits.legal_moves(self.own, self.other) >> square & 1):
            reason = "the game is over" if self.over else f"{self.turn} can play {' '.join(self.legal_moves())}"
            raise IllegalError(f"move {len(self.transcript) // 2 + 1}, {MOVE_NAMES[square]}, is illegal: {reason}")
        own, other = (self.other, self.own) if square == PASS else bits.after(self.own, self.other, square)
        return Board(own, other, OPPONENT[self.turn], self, MOVE_NAMES[square])

    def follow(self, move: str, colour: Colour | None = None) -> Board:
        """Play a recorded move, after a forced pass if the record left that out. Passes after the end do nothing."""
        if move_number(move) == PASS and self.over:
            return self
        board = self.skip_pass() if move_number(move) != PASS else self
        if colour not in (None, board.turn) and not board.over:
            number = len(self.transcript) // 2 + 1
            raise IllegalError(f"move {number}, {move.lower()} by {colour}, is illegal: it is {board.turn}'s turn")
        return board.play(move)

    def skip_pass(self) -> Board:
        return self.play("pass") if self.must_pass else self

    def history(self) -> list[Board]:
        """Every position from the first to this one."""
        boards = [self]
        while previous := boards[-1].previous:
            boards.append(previous)
        return boards[::-1]

    @property
    def transcript(self) -> str:
        """The moves so far, without passes."""
        return "".join(board.last_move for board in self.history() if board.last_move not in (None, "pass"))

    def transformed(self, symmetry: int) -> Board:
        """One of eight: add 1 to mirror left and right, 2 for top and bottom, and 4 to transpose after that."""
        symmetry = range(8)[symmetry]
        return Board(bits.transformed(self.own, symmetry), bits.transformed(self.other, symmetry), self.turn)

    def canonical(self) -> tuple[int, int]:
        """Equal for positions that are the same but for a symmetry."""
        return min((bits.transformed(self.own, one), bits.transformed(self.other, one)) for one in range(8))

    def perft(self, depth: int) -> int:
        """The leaves of the game tree. A pass is a ply, and a finished game is a leaf."""
        if not 0 <= depth <= MAX_PERFT_DEPTH:
            raise UsageError(f"the depth is from 0 to {MAX_PERFT_DEPTH}")
        return count_leaves(self.own, self.other, depth) if depth else 1

    def playouts(self, games: int, seed: int | None = None) -> Array:
        """Black's final margin in each of so many random games from here."""
        margins = np.zeros(games, np.int8)
        play_out(self.own, self.other, secrets.randbits(63) if seed is None else seed % 2**63, margins)
        return margins if self.turn == "black" else -margins

    def text(self) -> str:
        black, white = self.black, self.white
        squares = "".join("-XO"[black >> square & 1 | (white >> square & 1) << 1] for square in range(SQUARES))
        return f"{squares} {'X' if self.turn == 'black' else 'O'}"

    def __repr__(self) -> str:
        return f"Board.from_text({self.text()!r})"

    def __str__(self) -> str:
        squares, (black, white) = self.text(), self.discs
        rows = [f"{row + 1} {' '.join(squares[8 * row : 8 * row + 8])}" for row in range(8)]
        status = "the game is over" if self.over else f"{self.turn} to move"
        return "\n".join(["  a b c d e f g h", *rows, f"X {black}, O {white}; {status}"])


def positions_of(boards: list[Board]) -> Array:
    """[boards, 2] bitboards, as kernels take them."""
    return np.array([(board.own, board.other) for board in boards], np.int64).reshape(-1, 2)
