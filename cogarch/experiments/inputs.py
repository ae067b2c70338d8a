"""The files that a run reads as it goes, such as a world's data or a module that it imports.

Nobody can know them beforehand, so they are noted as Python opens them, and stored with the run.
"""

import functools
import hashlib
import os
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.util import source_from_cache
from pathlib import Path
from types import FrameType
from typing import Any

from cogarch.blame import OURS, library_folders

_READS = ("open", "os.listdir", "os.scandir", "sqlite3.connect")  # Python's audit events
_ASKS = ("socket.connect", "subprocess.Popen", "os.system")
Inputs = dict[str, str]  # the digest of each file or folder, by its path
_watchers: list[tuple[Inputs, set[str]]] = []  # each with the files that were written meanwhile


@contextmanager
def watching() -> Iterator[Inputs]:
    """Give the user's files that the block reads, and the folders that it lists, as they were.

    >>> _ = Path("top.txt").write_text("5")
    >>> with watching() as inputs:
    ...     top = Path("top.txt").read_text()
    >>> list(inputs), unchanged(inputs)
    (['top.txt'], True)
    """
    _listen()
    _watchers.append(({}, set()))
    try:
        yield _watchers[-1][0]
    finally:
        _watchers.pop()


def note_named(*values: object) -> None:
    """Count each value that names a file as read, since a C library would open it unseen."""
    for value in values:
        if isinstance(value, str | Path) and os.path.isfile(value):  # noqa: PTH113 (never raises)
            _note("open", (value, "r", os.O_RDONLY))


def unchanged(inputs: Mapping[str, str]) -> bool:
    """Return whether each of these files is still as it was."""
    return all(_digest(path) == digest for path, digest in inputs.items())


@functools.cache
def _listen() -> None:
    sys.addaudithook(_note)  # Python has no way to take it off again


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    if _watchers and event in _ASKS and _called_by_user():
        _watchers[-1][0][event] = "unknown"  # which no file's digest equals
    if not _watchers or event not in _READS or isinstance(arguments[0], int):
        return
    inputs, written = _watchers[-1]
    path = users_path(os.fsdecode(arguments[0] or "."))
    if path is None or path in inputs or path in written:
        return
    if event == "open" and arguments[2] & (os.O_WRONLY | os.O_CREAT):
        written.add(path)  # a log or a scratch file
    elif event == "open" or not _called_to_import():
        inputs[path] = ""  # first, since the digest opens it too
        inputs[path] = _digest(path)


def _called_by_user() -> bool:
    """Libraries that we call start programs too, to find out about the machine."""
    for frame, _ in traceback.walk_stack(sys._getframe(2)):
        file = Path(frame.f_code.co_filename)
        if not any(map(file.is_relative_to, library_folders())) or _is_ours(frame):
            return not _is_ours(frame) and not file.name.startswith("<frozen")
    return False


def _is_ours(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).partition(".")[0] in OURS


def _called_to_import() -> bool:
    """Any import lists the folders on Python's path, where results may be written too."""
    return str(sys._getframe(2).f_globals.get("__name__")).startswith(("importlib", "_frozen"))


def users_path(given: str) -> str | None:
    """Return the path from the working folder if it lies there; None if it is no user's file."""
    with suppress(ValueError):
        given = source_from_cache(given) if given.endswith(".pyc") else given
    path = Path(given).absolute()
    if "__pycache__" in path.parts or path.suffix in (".nbi", ".nbc"):  # Python's and numba's
        return None
    if any(map(path.is_relative_to, _foreign_folders())):
        return None
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


@functools.cache
def _foreign_folders() -> list[str]:
    ours = (str(Path(__file__).parents[2] / package) for package in OURS)
    return [*library_folders(), *ours, "/proc", "/sys"]


def _digest(path: str) -> str:
    try:
        if Path(path).is_dir():
            return hashlib.sha256(repr(sorted(os.listdir(path))).encode()).hexdigest()  # noqa: PTH208
        status = Path(path).stat()
        if not Path(path).is_file():  # to read a pipe would rob the run of it
            return "stream"
        return _of_file(path, status.st_ino, status.st_size, status.st_ctime_ns)
    except (OSError, ValueError):
        return "absent"


@functools.lru_cache(maxsize=4096)  # run after run reads the same files, which may be large
def _of_file(path: str, *_version: int) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
