"""A Soar-style cognitive architecture that turns its own impasses into knowledge.

Each folder imports only those after it: cli, experiments and sml, agent, workbench, programs,
knowledge, impasses, listing, learning, plugins, rules, world, language, modules, engine, tables,
common, files, and the loose modules.
"""

import time

from cogarch.lazy import attach_stub

IMPORTED_AT = time.time()  # source that is edited later is not the code that runs
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
