"""A game after Soar's Eaters: agents roam a maze for food, through their input and output links."""

from cogarch.lazy import attach_stub

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
