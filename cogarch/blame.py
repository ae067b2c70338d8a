"""An exception in a user's own Python, as an error that gives the line in place of a traceback."""

import site
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType

from cogarch.errors import CogarchError, SourceError

OURS = ("cogarch", "learners", "memories", "scenarios")


@contextmanager
def blaming() -> Iterator[None]:
    """Raise a SourceError for what comes from code that is neither ours nor a library's."""
    try:
        yield
    except (CogarchError, OSError):
        raise
    except Exception as error:
        cause = type(error).__name__
        if isinstance(error, SyntaxError) and error.filename:
            place = error.filename, error.lineno or 0, error.offset or 0
            text = (error.text or "").rstrip()
            raise SourceError(f"{cause}: {error.msg}", *place, text) from error
        frames = [each for each in traceback.walk_tb(error.__traceback__) if _is_users(each[0])]
        if not frames:
            raise
        [last] = traceback.StackSummary.extract(iter(frames[-1:]))
        place = last.filename, last.lineno or 0, 0
        blamed = SourceError(f"{cause}: {error}", *place, last.line or "")
        for note in getattr(error, "__notes__", ()):
            blamed.add_note(note)
        raise blamed from error


def _is_users(frame: FrameType) -> bool:
    file, module = Path(frame.f_code.co_filename), str(frame.f_globals.get("__name__"))
    ours = module.partition(".")[0] in OURS
    return not ours and file.is_file() and not any(map(file.is_relative_to, library_folders()))


def library_folders() -> list[str]:
    """Return the folders that hold Python's own modules and installed ones."""
    return [sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()]
