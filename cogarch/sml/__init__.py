"""Soar's SML interface, over cogarch's engine: `import cogarch.sml as sml`. See docs/soar.md.

It opens no socket and starts no thread. Whatever it lacks raises `Unsupported`.
"""

# ruff: noqa: F401

from cogarch.sml.agent import ClientAgent
from cogarch.sml.base import Unsupported
from cogarch.sml.constants import *  # noqa: F403
from cogarch.sml.elements import (
    ClientIdentifier,
    FloatElement,
    IntElement,
    StringElement,
    WMElement,
)
from cogarch.sml.kernel import Kernel

Agent, Identifier = ClientAgent, ClientIdentifier


def __getattr__(name: str) -> object:
    raise Unsupported(f"cogarch.sml lacks {name}")
