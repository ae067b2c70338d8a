"""What a command prints with. None of it lets users' text control the terminal."""

from cogarch.common.console import err, out, progress, say, track, warn, warn_written
from cogarch.common.text import printable

__all__ = ["err", "out", "printable", "progress", "say", "track", "warn", "warn_written"]
