"""numba's `njit`, with a cache that is keyed on all the source that went into a kernel.

A compiled kernel holds copies of the constants and of the other kernels that it uses. numba renews
it only when its own file changes, so after an upgrade or an edit it would run the old copies.
"""

# mypy: allow-untyped-calls

import hashlib
import inspect
import logging
import pickle
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, ModuleType
from typing import TYPE_CHECKING, Any

import numba
import numpy as np
from numba.core import caching
from numba.core.runtime.nrt import rtsys

NOTICE = "Compiling numerical kernels. They are kept, so later runs start at once."
log = logging.getLogger(__name__)

if TYPE_CHECKING:
    from numba import njit as njit
else:

    def njit(function=None, /, *, cache=False, **options):
        """Compile `function` at its first call, as `numba.njit` does."""
        if function is None:
            return lambda function: njit(function, cache=cache, **options)
        # Only a kernel that is passed as a value needs that wrapper, which is slow to compile.
        kernel = numba.njit(no_cfunc_wrapper=True, **options)(function)
        if cache and kernel is not function:  # NUMBA_DISABLE_JIT leaves it as it is
            kernel._cache = KernelCache(function)
        return kernel


class KernelCache(caching.FunctionCache):
    """Keeps one kernel's machine code in files that are named for a digest of its sources."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self.function, self.digest = function, ""
        self.source = _file_of(function)  # now, since it may be edited before the first call

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if not self.digest:  # not sooner: a kernel may use one that is defined below it
            self._choose_files()
        with suppress(ImportError, AttributeError, EOFError, pickle.UnpicklingError):
            # numba's own method first imports its whole compiler, which takes most of a second.
            # Machine code needs only the runtime, and a compile imports the rest by itself.
            rtsys.initialize(target_context)
            with self._guard_against_spurious_io_errors():
                if (found := self._load_overload(sig, target_context)) is not None:
                    return found
            log.info(NOTICE)
            return None
        self.flush()  # it is damaged, or it names a class that has since moved
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        super().save_overload(sig, data)
        for file in Path(self.cache_path).glob(f"{self._impl.filename_base}.*"):
            if self.digest not in file.name:  # pip does not remove what an old release compiled
                file.unlink(missing_ok=True)

    def _choose_files(self) -> None:
        sources = b"\0".join(_sources(self.function, self.source, set()))
        self.digest = hashlib.sha256(sources).hexdigest()[:16]
        name = f"{self._impl.filename_base}.{self.digest}"
        self._cache_file = caching.IndexDataCacheFile(self.cache_path, name, self.digest)

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return super()._index_key(sig, codegen), tuple(map(_fields, sig))


def _sources(function: Any, source: bytes, seen: set[object]) -> Iterator[bytes]:
    """Yield a kernel's file, and the value or source of each global that it names, transitively."""
    yield source
    names, scopes = sorted(_names(function.__code__)), [function.__globals__]
    for name, value in ((n, scope[n]) for scope in scopes for n in names if n in scope):
        if isinstance(value, ModuleType):  # as in `kernel.WALL`
            if value not in (np, numba) and all(vars(value) is not scope for scope in scopes):
                scopes.append(vars(value))
        elif isinstance(value, np.ndarray):
            yield f"{name}{value.dtype}{value.shape}".encode() + value.tobytes()
        elif not callable(value):
            yield f"{name}={value!r}".encode()
        elif not (inner := getattr(value, "py_func", None)):
            yield _file_of(value)  # a named tuple, or a function that is overloaded for kernels
        elif inner not in seen:
            seen.add(inner)
            yield from _sources(inner, getattr(value._cache, "source", _file_of(inner)), seen)


def _names(code: CodeType) -> set[str]:
    inner = (_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)


def _file_of(definition: Any) -> bytes:
    try:
        return hashlib.sha256(Path(inspect.getfile(definition)).read_bytes()).digest()
    except (TypeError, OSError):  # it is built in
        return b""


def _fields(kind: Any) -> tuple[object, ...]:
    """numba takes two named tuples for the same though their fields have changed places."""
    parts = tuple(kind) if isinstance(kind, numba.types.BaseTuple) else ()  # type: ignore[arg-type]
    return (getattr(kind, "fields", ()), *map(_fields, parts)) if parts else ()
