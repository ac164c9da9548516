"""Reversi: a board, an exact solver, and tree search with trained models."""

from sakiyomi.reversi.play.analysis import Analysis, Solver, analyse
from sakiyomi.reversi.records.sources import read_games
from sakiyomi.reversi.rules.board import Board
from sakiyomi.reversi.search.forest import Forest, Search
from sakiyomi.reversi.search.model import Model

__all__ = ["Analysis", "Board", "Forest", "Model", "Search", "Solver", "analyse", "read_games"]
