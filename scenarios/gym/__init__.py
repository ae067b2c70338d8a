"""Gymnasium both ways: its environments as worlds, and Sokoban as one of its environments.

`gymnasium.make("scenarios.gym.environment:cogarch/Sokoban-v0")` needs no import beforehand.
"""

from cogarch.extras import require
from cogarch.lazy import attach_stub

_find, __dir__, __all__ = attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    if name in __all__:  # only now, so that `cogarch --help` needs no Gymnasium
        require("gymnasium", "gym")
    return _find(name)
