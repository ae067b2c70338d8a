"""Keeping the two stores between runs, in files that the user names."""

from __future__ import annotations

import os
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import Any

from cogarch import files
from cogarch.engine import Engine
from cogarch.errors import CogarchError, SourceError
from cogarch.modules import databases
from cogarch.modules.epmem import Episodic
from cogarch.modules.smem import Semantic

LongTermMemory = Semantic | Episodic


def load_store(module: LongTermMemory, path: files.AnyPath) -> None:
    """Go on from the store in a file, ours or Soar's, in place of the present one."""
    store: Any = databases.read_store(path, module.home.kind)
    module.adopt(store)


def must_read(module: LongTermMemory, path: files.AnyPath) -> bool:
    """Say whether the file has a store that the present one does not go on from."""
    home, version = module.home, version_of(path)
    return version is not None and (version != home.version or module.store is not home.contents)


def open_store(module: LongTermMemory, path: files.AnyPath) -> bool:
    """Make a file the store's home, and read it if it exists. It then outlasts `init-soar`.

    Return False if the file is Soar's. That is only read, and the store has no home.
    """
    ours, version = databases.is_ours(path, module.home.kind), version_of(path)
    if ours:
        files.check_writable(path)
    if must_read(module, path):
        load_store(module, path)
    module.settings.append, module.settings.database = True, "file"
    module.home.path, module.home.version = Path(path).absolute() if ours else None, version
    module.home.contents, module.home.opened = module.store, True
    module.configure()
    return ours


def save_store(module: LongTermMemory, path: files.AnyPath | None = None) -> None:
    """Write the store to `path`, or else to its home."""
    home = module.home
    if path is not None and Path(path).absolute() != home.path:
        databases.write_store(module.store, path)
        return
    if home.path is None:
        raise CogarchError(f"{databases.NAMES[home.kind]} has no file of its own; name one")
    if version_of(home.path) not in (home.version, None):
        names = (home.path.with_name(f"{home.path.name}.{number}") for number in count(1))
        beside = next(name for name in names if not name.exists())
        databases.write_store(module.store, beside)
        cause = f"another run has changed this file, so this run's store is in {beside}"
        raise SourceError(cause, os.fspath(home.path))
    databases.write_store(module.store, home.path)
    home.version, home.contents = version_of(home.path), module.store


def close_store(module: LongTermMemory) -> None:
    """Save the store to its home, if it has one, and leave a `--set path` file to others."""
    home = module.home
    if home.path is not None:
        save_store(module)
        home.path = home.path if home.opened else None


def close_stores(engine: Engine) -> None:
    """A store that cannot be saved does not keep the other from it."""
    with ExitStack() as closing:
        for module in engine.modules.values():
            if isinstance(module, (Semantic, Episodic)):
                closing.callback(close_store, module)


def version_of(path: files.AnyPath) -> tuple[int, int, int] | None:
    if not Path(path).is_file():
        return None
    status = Path(path).stat()
    return status.st_ino, status.st_size, status.st_mtime_ns
