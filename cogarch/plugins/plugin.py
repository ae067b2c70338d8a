"""What one plug-in offers, and loading it."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

from cogarch.engine import Engine
from cogarch.engine.functions import Function
from cogarch.language import Program, load, read_program, read_text
from cogarch.plugins.importing import import_file, import_name
from cogarch.plugins.parts import PluginError
from cogarch.rules.python_rules import Declared, declared

KINDS = ("worlds", "percepts", "learners", "compilers", "diagrams")


@dataclass(frozen=True)
class Plugin:
    """What one module, or one decorated function, offers. A knowledge file knows it by `name`."""

    name: str
    source: str = ""  # the file or the name by which another process can load it
    file: str = ""
    code: tuple[Declared, ...] = field(default=(), compare=False, repr=False)
    rules: str | Path = field(default="", compare=False, repr=False)
    parts: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, compare=False, repr=False)

    @property
    def functions(self) -> dict[str, Function]:
        """Its right-hand-side functions, and the actions of its Python productions."""
        return {each.function.name: each.function for each in self.code}

    def program(self, functions: Mapping[str, Function]) -> Program:
        """Return its productions. Those in Soar text may call its own functions and `functions`."""
        known = {**functions, **self.functions}
        if isinstance(self.rules, str):
            written = read_text(self.rules, f"<RULES of {self.name}>", known)
        else:
            written = read_program(self.rules, known)
        return Program([*written.steps, *(e.production for e in self.code if e.production)])

    def needed(self, called: Container[str]) -> bool:
        """Return whether knowledge depends on it, if these functions are `called` by its rules."""
        return bool(self.rules or "percepts" in self.parts) or any(
            name in called for name in self.functions
        )

    def install(self, engine: Engine) -> None:
        """Give its productions and functions to an engine that has no agent."""
        load(engine, self.program(engine.functions))
        engine.functions.update(self.functions)

    def __reduce__(self) -> tuple[Any, ...]:
        if self.source:
            return load_plugin, (self.source,)
        return Plugin, (self.name, "", self.file, self.code, self.rules, self.parts)


PluginSource: TypeAlias = Plugin | str | os.PathLike[str] | ModuleType | Callable[..., object]


def load_plugin(source: PluginSource) -> Plugin:
    """Load a file ending in .py, an installed plug-in, a module, or a decorated function.

    >>> from cogarch.plugins import find
    >>> _ = Path("mine.py").write_text("from cogarch import Sweep; LEARNERS = {'all': Sweep}")
    >>> find("learners", "all", [load_plugin("mine.py")])
    <class 'learners.sweep.Sweep'>
    """
    if isinstance(source, Plugin):
        return source
    if isinstance(source, ModuleType):
        return _plugin(source, source.__name__, "")
    if not isinstance(source, str | os.PathLike):
        return _plugin(source, "", "")
    name = os.fspath(source)
    if name.endswith(".py"):
        path = Path(name).resolve()
        return _plugin(import_file(path, name), path.stem, str(path))
    offer = import_name(name)
    return _plugin(offer, offer.__name__ if isinstance(offer, ModuleType) else "", name)


def missing(needed: Iterable[str], plugins: Sequence[Plugin]) -> list[str]:
    """Return the names that are neither of one of `plugins`, nor of a function or rule in one."""
    at_hand = {name for p in plugins for name in (p.name, *(each.name for each in p.code))}
    return [name for name in needed if name not in at_hand]


def _plugin(offer: Any, name: str, source: str) -> Plugin:
    if one := declared(offer):
        return Plugin(one.name, source, getattr(inspect.getmodule(offer), "__file__", ""), (one,))
    if not isinstance(offer, ModuleType):
        raise PluginError(f"{offer!r:.80} is no module, nor marked with @production or @function")
    code = tuple(filter(None, map(declared, vars(offer).values())))
    parts = {kind: getattr(offer, kind.upper()) for kind in KINDS if hasattr(offer, kind.upper())}
    rules = getattr(offer, "RULES", "")
    for kind, listed in parts.items():
        if not isinstance(listed, Mapping):
            raise PluginError(f"{name}.{kind.upper()} must be a dict, from names to {kind}")
    if not isinstance(rules, str | Path):
        raise PluginError(f"{name}.RULES must be Soar text, or the Path of a file")
    if not (code or parts or rules):
        wanted = ", ".join(kind.upper() for kind in KINDS)
        raise PluginError(f"{name} offers nothing: no @production, @function, RULES, {wanted}")
    return Plugin(name, source, getattr(offer, "__file__", None) or "", code, rules, parts)
