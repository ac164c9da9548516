"""Riichi mahjong under Tenhou's four-player rules."""

from sakiyomi.mahjong.play.action import Action
from sakiyomi.mahjong.play.game import Game
from sakiyomi.mahjong.play.seat import Seat
from sakiyomi.mahjong.play.vector import VectorGame
from sakiyomi.mahjong.rules.actions import Move
from sakiyomi.mahjong.rules.settings import Position, Rules

__all__ = ["Action", "Game", "Move", "Position", "Rules", "Seat", "VectorGame"]
