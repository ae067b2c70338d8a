"""Parts that are found by name: those of installed packages, and those of `--plugin` modules."""

from importlib.metadata import entry_points
from typing import Any

from cogarch.errors import CogarchError, nearest


def find(kind: str, name: str) -> Any:
    """Return the part that the entry-point group `cogarch.<kind>` lists as `name`.

    >>> find("learners", "sweep")
    <class 'learners.sweep.Sweep'>
    """
    listed = entry_points(group=f"cogarch.{kind}")
    if name not in listed.names:
        raise CogarchError(f"{name!r} is not among the {kind}: {nearest(name, listed.names)}")
    return listed[name].load()


def names(kind: str) -> list[str]:
    """Return the names that `find` knows for `kind`."""
    return sorted(entry_points(group=f"cogarch.{kind}").names)
