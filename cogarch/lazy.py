"""Names that a package imports on first use, because numba and the like take long to load."""

import sys
from functools import cache
from importlib import import_module


def exported(package: str, name: str) -> object:
    """Import `name` as the package's `if TYPE_CHECKING:` block does. It serves as `__getattr__`.

    So each name is listed once, and type checkers see just what is there.
    """
    if name not in sys.modules[package].__all__:
        raise AttributeError(f"module {package!r} has no attribute {name!r}")
    import_module("learners")  # first, as it finds numba a folder for compiled kernels
    return getattr(import_module(_homes(package)[name]), name)


@cache
def _homes(package: str) -> dict[str, str]:
    import ast
    import inspect

    source = ast.parse(inspect.getsource(sys.modules[package]))
    imports = (node for node in ast.walk(source) if isinstance(node, ast.ImportFrom))
    return {alias.name: str(node.module) for node in imports for alias in node.names}
