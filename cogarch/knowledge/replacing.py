"""Making way for a knowledge file, without losing what is in its place."""

from __future__ import annotations

import itertools
import warnings
from collections.abc import Container
from pathlib import Path

from cogarch.errors import LearningWarning
from cogarch.files import write_atomically
from cogarch.knowledge.archive import Archive, KnowledgeError
from cogarch.knowledge.reading import holds_knowledge


def make_way(path: Path, own: Container[bytes]) -> None:
    """Refuse a file that holds no knowledge. Copy other knowledge than the `own` to beside it."""
    if not (path.is_file() and path.stat().st_size):
        return
    try:
        old = Archive.read(path)
        known = holds_knowledge(old)
    except KnowledgeError:
        known = False
    if not known:
        raise KnowledgeError(
            f"{path} holds no knowledge, so it is not replaced: "
            "choose another name, or give overwrite=True"
        )
    if old.mark in own:
        return
    for number in itertools.count(1):
        beside = path.with_stem(f"{path.stem}.old-{number}")
        if not beside.exists():
            with write_atomically(beside) as file:
                file.write(old.data)
        elif not (beside.is_file() and beside.read_bytes() == old.data):
            continue
        note = f"{path} held knowledge that this agent did not load, which is kept in {beside}"
        warnings.warn(note, LearningWarning, stacklevel=4)
        return
