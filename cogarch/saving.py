"""Saving knowledge as a long run goes, without ever replacing what the run did not load."""

from __future__ import annotations

import os
import time
from pathlib import Path
from typing import TYPE_CHECKING

from cogarch.errors import CogarchError
from cogarch.files import AnyPath, check_writable

if TYPE_CHECKING:
    from cogarch.agent import Agent

INTERVAL = 60.0  # seconds between saves


class Saver:
    """Checks at once that `path` can be written, and that it is new or else the file `loaded`."""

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
        """Save now. If another process has written the file meanwhile, go beside it and say so."""
        meant = self.path
        if self._stamp_now() not in (self._stamp, None):
            self.path = meant.with_name(f"{meant.stem}-{os.getpid()}{meant.suffix}")
        agent.save(self.path)
        self._stamp, self._due = self._stamp_now(), time.monotonic() + INTERVAL
        if self.path != meant:
            raise CogarchError(
                f"{meant} was changed by someone else; this run saved to {self.path}"
            )

    def save_if_due(self, agent: Agent) -> None:
        """Save if a minute has passed since the last time."""
        if time.monotonic() > self._due:
            self.save(agent)

    def _stamp_now(self) -> tuple[int, int] | None:
        status = self.path.stat() if self.path.is_file() else None
        return (status.st_mtime_ns, status.st_size) if status and status.st_size else None
