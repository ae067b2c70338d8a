"""Sokoban."""

from typing import TYPE_CHECKING

from cogarch.lazy import exported
from scenarios.sokoban.board import Board, LevelError, parse_level
from scenarios.sokoban.levels import Level, read_levels

if TYPE_CHECKING:
    from scenarios.sokoban.generator import generate
    from scenarios.sokoban.percepts import COORDINATES, INFORMED, LOCAL, PlainSense, Sense
    from scenarios.sokoban.pictures import board_picture, value_map
    from scenarios.sokoban.setup import PAPER_BOARDS, Setup
    from scenarios.sokoban.world import Sokoban

__all__ = [
    "COORDINATES",
    "INFORMED",
    "LOCAL",
    "PAPER_BOARDS",
    "Board",
    "Level",
    "LevelError",
    "PlainSense",
    "Sense",
    "Setup",
    "Sokoban",
    "board_picture",
    "generate",
    "parse_level",
    "read_levels",
    "value_map",
]


def __getattr__(name: str) -> object:
    return exported(__name__, name)
