"""Optional dependencies."""

from importlib import import_module
from types import ModuleType

from cogarch.errors import CogarchError


class MissingExtraError(CogarchError, ImportError):
    """A feature needs a package that was not installed."""


def require(module: str, extra: str) -> ModuleType:
    """Import and return `module`, or say how to install the `extra` that brings it.

    >>> require("not_installed", "gym")
    Traceback (most recent call last):
    cogarch.extras.MissingExtraError: this needs not_installed; ... pip install ".[gym]"
    """
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f'this needs {error.name}; in your clone of cogarch, run: pip install ".[{extra}]"'
        ) from error
