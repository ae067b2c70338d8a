"""Soar text that we save. Its first line says so, and only such a file is ever replaced."""

from __future__ import annotations

import os
from pathlib import Path

from cogarch import files
from cogarch.errors import SourceError


def check_replaceable(path: files.AnyPath, heading: str) -> None:
    """Raise unless the file is new, or empty, or was saved under this heading."""
    files.check_writable(path)
    text = files.read_text(path).lstrip() if Path(path).is_file() else ""
    if text and not text.startswith(heading):
        cause = "this file holds something else, which would be lost"
        raise SourceError(cause, os.fspath(path), hint="choose another name")


def save_text(path: files.AnyPath, heading: str, text: str) -> None:
    check_replaceable(path, heading)
    with files.write_atomically(path) as file:
        file.write(f"{heading}\n\n{text}\n".encode())
