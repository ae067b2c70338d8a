"""Gymnasium both ways: its environments as worlds, and Sokoban as one of its environments.

`gymnasium.make("scenarios.gym.environment:cogarch/Sokoban-v0")` needs no import beforehand.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from cogarch.extras import require

if TYPE_CHECKING:
    from scenarios.gym.environment import SokobanEnv
    from scenarios.gym.world import GymWorld

__all__ = ["GymWorld", "SokobanEnv"]

# Each is imported on first use, so that `cogarch --help` needs no Gymnasium.
_MODULES = {"GymWorld": "world", "SokobanEnv": "environment"}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require("gymnasium", "gym")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
