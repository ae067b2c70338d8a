"""Finding a part by its name: a world, percepts, a learner, a compiler or a diagram."""

from __future__ import annotations

from collections.abc import Sequence
from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Any

from cogarch.errors import CogarchError, nearest

if TYPE_CHECKING:
    from cogarch.plugins.plugin import Plugin


class PluginError(CogarchError):
    """A plug-in that cannot be found or used."""


def find(kind: str, name: str, plugins: Sequence[Plugin] = ()) -> Any:
    """Return the part called `name`: of `plugins`, or of the entry-point group `cogarch.<kind>`.

    >>> find("learners", "sweep")
    <class 'learners.sweep.Sweep'>
    """
    for plugin in reversed(plugins):
        if name in plugin.parts.get(kind, ()):
            return plugin.parts[kind][name]
    listed = entry_points(group=f"cogarch.{kind}")
    if name not in listed.names:
        raise PluginError(
            f"{name!r} is not among the {kind}: {nearest(name, names(kind, plugins))}"
        )
    try:
        return listed[name].load()
    except (ImportError, AttributeError) as error:
        raise PluginError(f"{name!r} is installed, but cannot be loaded: {error}") from error


def names(kind: str, plugins: Sequence[Plugin] = ()) -> list[str]:
    """Return the names that `find` knows for `kind`."""
    given = (name for plugin in plugins for name in plugin.parts.get(kind, ()))
    return sorted({*entry_points(group=f"cogarch.{kind}").names, *given})
