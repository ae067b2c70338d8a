"""A digest of values and of the code behind them, which is the same in any process.

Pickle alone will not do: it names a function without saying what the function does, and its bytes
depend on the order of sets. Here the user's own code counts by what it does, with all that it
refers to. An installed package counts by its source, and the versions of the packages it needs.
"""

from __future__ import annotations

import dataclasses
import dis
import functools
import hashlib
import importlib
import os
import pickle
import platform
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

from joblib.hashing import Hasher

from cogarch import IMPORTED_AT
from cogarch.blame import OURS, library_folders

# Python fills these in, some of them only once a class has been used.
_BOOKKEEPING = {
    "__annotations__",
    "__annotations_cache__",
    "__annotate_func__",
    "__dict__",
    "__doc__",
    "__firstlineno__",
    "__slotnames__",
    "__weakref__",
    "_abc_impl",
}


class OpaqueError(Exception):
    """A value whose contents cannot be seen, such as an open file."""


def fingerprint(value: object) -> str:
    """Return a digest that changes whenever `value` might behave otherwise.

    >>> fingerprint(lambda x: x + 1) == fingerprint(lambda x: x + 1) != fingerprint(lambda x: x + 2)
    True
    """
    try:
        return str(_CodeHasher("sha256").hash(value))
    except RecursionError:
        raise OpaqueError("it is nested too deeply") from None


def fingerprint_made(make: Callable[[], object]) -> str:
    """Return a digest of what `make` gives, as far as it can be seen into.

    If that differs from call to call, as an unseeded generator does, only its code counts.
    """
    hashers = _TolerantHasher(), _TolerantHasher()
    first, second = (hasher.hash(make()) for hasher in hashers)
    return str(first if first == second else _TolerantHasher().hash(hashers[0].code))


def look_again() -> None:
    """Have the next fingerprints read the source of packages anew."""
    _source_of.cache_clear()


def versions(distribution: str = "cogarch") -> dict[str, str]:
    """Return the versions of Python, of a distribution, and of all that it needs."""
    found, waiting = {"python": f"{platform.python_version()} {platform.machine()}"}, [distribution]
    while waiting:
        name = waiting.pop().lower()
        if name not in found:
            with suppress(metadata.PackageNotFoundError):
                installed = metadata.distribution(name)
                found[name] = installed.version
                needs = (need for need in installed.requires or () if "extra ==" not in need)
                waiting += (re.split(r"[^\w.-]", need)[0] for need in needs)
    return dict(sorted(found.items()))


class _CodeHasher(Hasher):  # type: ignore[misc]
    """joblib's hashing pickler, which is shown the contents of what pickle would only name."""

    # joblib sorts a dict, but the order of a world's options can change a run.
    _batch_setitems = pickle._Pickler._batch_setitems  # type: ignore[attr-defined]

    def reducer_override(self, value: Any) -> Any:
        contents = None if value is tuple else _contents(value)
        return NotImplemented if contents is None else (tuple, (), contents)

    def save(self, value: object) -> None:
        if callable(value):  # a compiled function is pickled by its name
            super().save(_installed(getattr(value, "__module__", None)))
        try:
            super().save(value)
        except (OpaqueError, RecursionError):
            raise
        except Exception as error:  # each class refuses in a way of its own
            raise OpaqueError(f"it holds a {type(value).__name__}") from error


class _TolerantHasher(_CodeHasher):
    """Passes over what cannot be seen into, and lists the `code` that it meets."""

    def __init__(self) -> None:
        super().__init__("sha256")
        self.code: list[object] = []

    def save(self, value: object) -> None:
        if isinstance(value, type | FunctionType) and id(value) not in self.memo:
            self.code.append(value)
        with suppress(OpaqueError, RecursionError):
            super().save(value)


def _contents(value: Any) -> tuple[object, ...] | None:
    """Return what stands for `value`, or None if its pickle will do."""
    if type(value) in (set, frozenset):
        return "set", *sorted(map(fingerprint, value))
    if value is os.environ:  # the variables that count are taken from the code that reads them
        return ("environ",)
    if isinstance(value, MappingProxyType):
        return (dict(value),)
    if isinstance(value, CodeType):
        names = value.co_names, value.co_varnames, value.co_freevars, value.co_argcount
        return "code", value.co_code, value.co_exceptiontable, value.co_consts, *names
    if isinstance(value, ModuleType):
        members = {name: part for name, part in vars(value).items() if not name.startswith("__")}
        return "module", value.__name__, _installed(value.__name__) or members
    if isinstance(value, type | FunctionType):
        return _definition(value)
    if isinstance(value, property | functools.cached_property):
        return "property", *(getattr(value, part, None) for part in ("fget", "fset", "func"))
    if isinstance(value, staticmethod | classmethod) or "__wrapped__" in _attributes(value):
        return "wrapped", type(value), value.__wrapped__  # by a cache, or by numba
    if dataclasses.is_dataclass(value):  # some, such as plug-ins, are pickled by name alone
        fields = {each.name: getattr(value, each.name, None) for each in dataclasses.fields(value)}
        return type(value), {**fields, **_attributes(value)}
    return None


def _attributes(value: object) -> Any:
    return getattr(value, "__dict__", {})


def _definition(value: type | FunctionType) -> tuple[object, ...]:
    package = _installed(value.__module__)
    if package and "<" not in value.__qualname__:
        return value.__module__, value.__qualname__, package
    if isinstance(value, type):
        members = {name: part for name, part in vars(value).items() if name not in _BOOKKEEPING}
        return "class", value.__name__, value.__bases__, members, _file_of(value.__module__)
    cells = []
    for cell in value.__closure__ or ():
        with suppress(ValueError):  # not yet bound
            cells.append(cell.cell_contents)
    surroundings = value.__defaults__, value.__kwdefaults__, cells, _file_of(value.__module__)
    return "function", value.__code__, *surroundings, *_referred_to(value, value.__code__)


def _file_of(module: str) -> bytes:
    """Return the file that a worker would import, which may be newer than the code at hand."""
    file = _attributes(sys.modules.get(module)).get("__file__")
    readable = file and module != "__main__" and Path(file).is_file()
    return Path(str(file)).read_bytes() if readable else b""


def _referred_to(function: FunctionType, code: CodeType) -> Iterator[object]:
    """Yield the globals and environment variables that `code` reads, and what it imports."""
    if {"environ", "getenv"} & {*code.co_names}:
        yield [os.environ.get(text) for text in code.co_consts if isinstance(text, str)]
    for instruction in dis.get_instructions(code):
        operand = instruction.argval
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield function.__globals__.get(operand)
        elif instruction.opname == "IMPORT_NAME":
            yield _imported(operand, function.__globals__.get("__package__"))
        elif isinstance(operand, CodeType):
            yield from _referred_to(function, operand)


def _imported(name: str, package: str | None) -> list[ModuleType]:
    """Return what an import of `name` may mean, as an absolute one or a relative one."""
    modules = []
    for full in filter(None, (name, package and f".{name}")):
        with suppress(ImportError):
            modules.append(importlib.import_module(full, package))
    return modules


def _installed(module: str | None) -> str:
    """Return a digest of the package that `module` belongs to; nothing if it is the user's own."""
    package = (module or "builtins").partition(".")[0]
    places, libraries = _places(package), library_folders()
    installed = any(place.is_relative_to(folder) for place in places for folder in libraries)
    if package in sys.stdlib_module_names and (installed or not places):
        return "python"
    return _source_of(package) if package in OURS or (installed and package != "__main__") else ""


def _places(package: str) -> list[Path]:
    members = _attributes(sys.modules.get(package))
    return [Path(place) for place in members.get("__path__") or [members.get("__file__")] if place]


@functools.cache
def _source_of(package: str) -> str:
    if package in OURS:
        packages, owners = [importlib.import_module(name).__name__ for name in OURS], ["cogarch"]
    else:
        packages, owners = [package], sorted(_owners().get(package, ()))
    digest = hashlib.sha256(repr([versions(owner) for owner in owners]).encode())
    for place in (place for name in packages for place in _places(name)):
        for file in sorted([*place.rglob("*.py"), *place.rglob("*.soar")]) or [place]:
            if file.is_file():
                digest.update(hashlib.sha256(file.read_bytes()).digest())
                if IMPORTED_AT < file.stat().st_mtime <= time.time():
                    digest.update(repr(IMPORTED_AT).encode())  # this process may run the old text
    return digest.hexdigest()


_owners = functools.cache(metadata.packages_distributions)
