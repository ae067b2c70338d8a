"""Gymnasium both ways: its environments as worlds, and Sokoban as one of its environments.

`gymnasium.make("scenarios.gym.environment:cogarch/Sokoban-v0")` needs no import beforehand.
"""

from typing import TYPE_CHECKING

from cogarch.extras import require
from cogarch.lazy import exported

if TYPE_CHECKING:
    from scenarios.gym.environment import SokobanEnv
    from scenarios.gym.world import GymWorld

__all__ = ["GymWorld", "SokobanEnv"]


def __getattr__(name: str) -> object:
    if name in __all__:  # only now, so that `cogarch --help` needs no Gymnasium
        require("gymnasium", "gym")
    return exported(__name__, name)
