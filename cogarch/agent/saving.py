"""Saving knowledge as a long run goes, without ever replacing what the run did not load."""

from __future__ import annotations

import os
import signal
import tempfile
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from cogarch.errors import CogarchError, LearningWarning
from cogarch.files import AnyPath, check_writable

if TYPE_CHECKING:
    from cogarch.agent.agent import Agent

INTERVAL = 60.0  # seconds between saves


class Saver:
    """Checks at once that `path` can be written, and that it is new or else the file `loaded`.

    >>> from cogarch import Agent
    >>> Saver("known.zip").save(Agent())
    >>> Saver("known.zip")
    Traceback (most recent call last):
    cogarch.errors.CogarchError: known.zip holds something that this run did not load: ...
    """

    def __init__(
        self, path: AnyPath, loaded: AnyPath | None = None, overwrite: bool = False
    ) -> None:
        self.path = Path(path)
        check_writable(path)
        self._stamp, self._due = self._stamp_now(), time.monotonic() + INTERVAL
        if self._stamp and not overwrite and not (loaded and self.path.samefile(loaded)):
            raise CogarchError(
                f"{path} holds something that this run did not load: "
                f"add --load {path} to go on learning from it, or --overwrite to replace it"
            )

    def save(self, agent: Agent) -> None:
        """Save now. If that fails, leave a copy among the temporary files, and say where."""
        try:
            self._write(agent)
        except OSError:
            with suppress(OSError), _undisturbed():
                rescue = Path(tempfile.mkdtemp(prefix="cogarch-"), self.path.name)
                agent.knowledge.write(rescue)
                _warn(f"{self.path} could not be saved, so the knowledge is in {rescue}")
            raise

    def save_if_due(self, agent: Agent) -> None:
        """Save if a minute has passed. A failure only warns: the disk may have room by the end."""
        if time.monotonic() > self._due:
            try:
                self._write(agent)
            except OSError as error:
                _warn(f"{self.path} could not be saved, and will be tried again: {error.strerror}")

    def _write(self, agent: Agent) -> None:
        """If another process has written the file meanwhile, go beside it and say so."""
        if self._stamp_now() not in (self._stamp, None):
            meant, self.path = self.path, self.path.with_stem(f"{self.path.stem}-{os.getpid()}")
            _warn(f"{meant} was changed by someone else, so this run saves to {self.path}")
        self._due = time.monotonic() + INTERVAL
        with _undisturbed():
            agent.knowledge.write(self.path, overwrite=True)
            self._stamp = self._stamp_now()

    def _stamp_now(self) -> tuple[int, int, int] | None:
        status = self.path.stat() if self.path.is_file() else None
        if status is None or not status.st_size:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size


def _warn(text: str) -> None:
    warnings.warn(text, LearningWarning, stacklevel=3)


@contextmanager
def _undisturbed() -> Iterator[None]:
    """Make Ctrl-C wait for the block, or it would cost all that was learned since the last save."""
    usual, pressed = signal.getsignal(signal.SIGINT), []
    if threading.current_thread() is not threading.main_thread() or usual is None:
        yield
        return
    signal.signal(signal.SIGINT, lambda number, _: pressed.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if pressed:
        signal.raise_signal(pressed[0])  # a command passes SIGTERM to this handler too
