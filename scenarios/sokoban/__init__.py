"""Sokoban."""

from importlib import import_module
from typing import TYPE_CHECKING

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

# These need numba, which takes long to load, so each is imported on first use.
_MODULES = {"generate": "generator", "PAPER_BOARDS": "setup", "Setup": "setup", "Sokoban": "world"}
_MODULES |= {"board_picture": "pictures", "value_map": "pictures"}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES.get(name, 'percepts')}"), name)
