"""Looking inside: stepping, views of the memories, why and why not, and pictures.

docs/workbench.md is the guide. `Picture`, `tag` and `shapes` are for worlds that draw themselves.
"""

from cogarch.lazy import attach_stub

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
