"""The `cogarch` command: find the sub-command, run it, and turn its end into an exit status.

A sub-command is a function or a cyclopts `App`, named in the entry-point group
`cogarch.commands`. It returns its exit status, or None for success.
"""

import io
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import metadata
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from types import FrameType

from cyclopts import App, Parameter

from cogarch.blame import blaming
from cogarch.cli.compiling import announce_compiling
from cogarch.cli.console import warn
from cogarch.errors import CogarchError

BAD_INPUT = 2
SIGNALLED = 128  # shells add the signal's number to this
CLOSED_PIPE = 141


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line on `arguments`, by default the process's own, and give its status.

    >>> main(["--version"])
    cogarch ...
    0
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for titles on an ASCII terminal
    stops = [signal.SIGINT]
    try:
        with ending_gently(stops):
            status = run(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
    except KeyboardInterrupt:
        return SIGNALLED + stops[-1]
    except BrokenPipeError:
        # Python flushes standard output again as it exits, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CLOSED_PIPE
    except (CogarchError, OSError) as error:
        warn(describe(error))
        return BAD_INPUT
    return status


@contextmanager
def ending_gently(stops: list[signal.Signals]) -> Iterator[None]:
    """Take `kill` and a closed terminal as Ctrl-C, so that work is saved. Note them in `stops`."""

    def as_ctrl_c(number: int, frame: FrameType | None) -> None:
        stops.append(signal.Signals(number))
        handler = signal.getsignal(signal.SIGINT)  # the engine's, or a save's, makes it wait
        (handler if callable(handler) else signal.default_int_handler)(number, frame)

    named = (getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name))
    taken = [each for each in named if signal.getsignal(each) == signal.SIG_DFL]  # not under nohup
    taken = taken if threading.current_thread() is threading.main_thread() else []
    for each in taken:
        signal.signal(each, as_ctrl_c)
    try:
        yield
    finally:
        for each in taken:
            signal.signal(each, signal.SIG_DFL)


def run(arguments: list[str]) -> int:
    """Parse `arguments` and call the sub-command that they name."""
    app = build_app(arguments[0] if arguments else "--help")
    try:
        with blaming(), announce_compiling(), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: warn(f"warning: {message}")
            status = app(arguments, result_action="return_value")
    except SystemExit as stop:  # how cyclopts ends after a usage error
        if isinstance(stop.code, str):
            raise
        status = stop.code
    return status if isinstance(status, int) else 0


def build_app(first_word: str) -> App:
    """Load the sub-command called `first_word`, or all of them if they are to be listed."""
    app = App(
        name="cogarch",
        help="A Soar-style cognitive architecture that learns its own rules.",
        version=version,
        suppress_keyboard_interrupt=False,
        default_parameter=Parameter(negative_iterable=()),
    )
    commands = metadata.entry_points(group="cogarch.commands")
    if first_word in commands.names:
        app.command(load(commands[first_word]), name=first_word)
    elif first_word != "--version":
        for name in sorted(commands.names):
            try:
                app.command(load(commands[name]), name=name)
            except CogarchError as error:  # one broken plug-in must not hide the other commands
                warn(str(error))
    return app


def load(command: metadata.EntryPoint) -> App:
    """Import a sub-command, as an `App`."""
    try:
        found = command.load()
    except (ImportError, AttributeError) as error:
        raise CogarchError(f"the command {command.name} cannot be loaded: {error}") from error
    return found if isinstance(found, App) else App(default_command=found, version_flags=())


def version() -> str:
    """Name the release, and say whether its engine was compiled, or what prevented that."""
    installed = metadata.distribution("cogarch")
    compiled = any(file.name.endswith(tuple(EXTENSION_SUFFIXES)) for file in installed.files or ())
    text = f"cogarch {installed.version} (engine: {'compiled' if compiled else 'plain Python'})"
    note = Path(__file__).parents[1] / "not-compiled.txt"  # setup.py leaves it
    if note.exists():
        text += (
            f"\n\nThe engine is slower, because it could not be compiled: {note.read_text('utf-8')}"
        )
    return text


def describe(error: CogarchError | OSError) -> str:
    """Word an error for the user, without Python's `[Errno 2]`."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return "\n".join((str(error), *getattr(error, "__notes__", ())))
