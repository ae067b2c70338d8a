"""The Soar engine: the decision cycle, impasses, substates and chunking."""

from cogarch.engine.control import Body
from cogarch.engine.engine import Engine
from cogarch.engine.settings import Settings

__all__ = ["Body", "Engine", "Settings"]
