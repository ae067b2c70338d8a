"""Replacing users' files without ever leaving half of one."""

import errno
import os
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from cogarch.errors import CogarchError, SourceError
from cogarch.files.text import AnyPath, read_text


def check_writable(path: AnyPath) -> None:
    """Raise OSError now if `write_atomically(path)` could not succeed later.

    >>> check_writable("no/such/folder/rules.zip")
    Traceback (most recent call last):
    FileNotFoundError: [Errno 2] No such file or directory: 'no/such/folder/rules.zip'
    """
    target = Path(os.path.realpath(path))
    with _blaming(path):
        if _is_stream(path):
            return
        if target.is_dir() or os.fspath(path).endswith(("/", os.sep)):
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
        if target.exists() and not os.access(target, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        tempfile.TemporaryFile(dir=target.parent).close()


def check_text_output(path: AnyPath, replaceable: Callable[[str], bool] | None = None) -> None:
    """As `check_writable`, and refuse to put text in place of a zip, such as a knowledge file.

    With `replaceable`, refuse any other file too, unless it is empty or its text passes that test.
    """
    check_writable(path)
    if not (Path(path).is_file() and Path(path).stat().st_size):
        return
    if zipfile.is_zipfile(path):
        cause = "this is a knowledge file or another zip, and would be lost"
        raise SourceError(cause, os.fspath(path), hint="write to another name")
    with suppress(CogarchError):
        if replaceable is None or replaceable(read_text(path)):
            return
    cause = "this holds something that the command did not write, and would be lost"
    raise SourceError(cause, os.fspath(path), hint="write to another name, or add --overwrite")


def check_apart(outputs: dict[str, AnyPath | None], inputs: Iterable[AnyPath | None]) -> None:
    """Refuse an output, named by its option, that is one of `inputs` or an earlier output.

    >>> check_apart({"--report": "./levels.txt"}, ["levels.txt"])
    Traceback (most recent call last):
    cogarch.errors.CogarchError: --report would replace ./levels.txt, which this run uses
    """
    used = {_identity(path) for path in inputs if path}
    for option, path in outputs.items():
        if path and not _is_stream(path):
            if _identity(path) in used:
                raise CogarchError(f"{option} would replace {path}, which this run uses")
            used.add(_identity(path))


@contextmanager
def write_atomically(path: AnyPath) -> Iterator[BinaryIO]:
    """Give a binary file that replaces `path` when the block ends, and only if it ends well.

    A symbolic link is written through, and an existing file keeps its permissions.

    >>> with tempfile.TemporaryDirectory() as folder:
    ...     with write_atomically(Path(folder, "note.txt")) as file:
    ...         _ = file.write(b"whole")
    ...     os.listdir(folder)
    ['note.txt']
    """
    check_writable(path)
    if _is_stream(path):
        with Path(path).open("wb") as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.tmp")
    try:
        with _blaming(path), temporary.open("xb") as file:
            if target.exists():
                shutil.copymode(target, temporary)
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def _identity(path: AnyPath) -> object:
    """A file has many names: through links, and in any letter case on some systems."""
    try:
        status = Path(path).stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino


def _is_stream(path: AnyPath) -> bool:
    """A rename would destroy a pipe or a device such as /dev/null, so these are just written."""
    return Path(path).is_fifo() or Path(path).is_char_device()


@contextmanager
def _blaming(path: AnyPath) -> Iterator[None]:
    """Make an OSError name the user's file, not our temporary one."""
    try:
        yield
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error
