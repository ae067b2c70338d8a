"""Plug-ins: parts that installed packages list, and modules that a user names.

Nothing is registered anywhere. A plug-in acts only on the agent that is given it.
"""

from cogarch.plugins.parts import PluginError, find, names
from cogarch.plugins.plugin import KINDS, Plugin, PluginSource, load_plugin, missing

__all__ = [
    "KINDS",
    "Plugin",
    "PluginError",
    "PluginSource",
    "find",
    "load_plugin",
    "missing",
    "names",
]
