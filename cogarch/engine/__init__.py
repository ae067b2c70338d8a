"""The Soar engine: the decision cycle, impasses, substates and chunking."""

from cogarch.engine.engine import Engine
from cogarch.engine.module import Arbiter, Module
from cogarch.engine.settings import Settings

__all__ = ["Arbiter", "Engine", "Module", "Settings"]
