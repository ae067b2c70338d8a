"""Names that a package imports on first use, because numba and the like take long to load.

List them in an `__init__.pyi`, where type checkers see them too, and put this in `__init__.py`:

    __getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
"""

import ast
import inspect
import sys
from importlib import import_module

from lazy_loader import attach_stub as attach_stub  # type: ignore[import-untyped]

import learners  # noqa: F401 (before any kernel, as it finds numba a folder to keep them in)


def exported(package: str, name: str) -> object:
    """Serve as `__getattr__` of a package that has no stub, but an `if TYPE_CHECKING:` block."""
    if name in sys.modules[package].__all__:
        for node in ast.walk(ast.parse(inspect.getsource(sys.modules[package]))):
            if isinstance(node, ast.ImportFrom) and name in (alias.name for alias in node.names):
                setattr(sys.modules[package], name, getattr(import_module(str(node.module)), name))
                return getattr(sys.modules[package], name)
    raise AttributeError(f"module {package!r} has no attribute {name!r}")
