"""Where commands print: `out` for results, `err` for messages and progress.

Titles, symbols and file names come from users' files, so strings are never read as rich
markup, and control characters never reach the terminal. Style text with `rich.text.Text`.

>>> out.print("[bold]a title[/bold] :smile:")
[bold]a title[/bold] :smile:
"""

import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

from rich.console import Console, ConsoleOptions, RenderableType
from rich.segment import Segment

from cogarch.common.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress

Item = TypeVar("Item")


class _TextConsole(Console):
    def __init__(self, *, stderr: bool) -> None:
        super().__init__(stderr=stderr, markup=False, emoji=False, highlight=False)

    def render(
        self, renderable: RenderableType, options: ConsoleOptions | None = None
    ) -> Iterable[Segment]:
        for segment in super().render(renderable, options):
            yield segment if segment.control else Segment(printable(segment.text), segment.style)

    def on_broken_pipe(self) -> None:
        self.quiet = True
        raise BrokenPipeError  # rich would exit with status 1, which here means "not solved"


out: Console = _TextConsole(stderr=False)
err: Console = _TextConsole(stderr=True)


def say(text: str) -> None:
    """Print a result line by line as it is, however narrow the terminal.

    >>> say("#@$.#")
    #@$.#
    """
    print(printable(text))


def warn(message: str) -> None:
    """Print a message on standard error, unwrapped, above any progress bar."""
    err.print(message, soft_wrap=True)


def warn_written(text: str) -> None:
    """Print what a rule writes on standard error, where it cannot mix with results."""
    warn(text.rstrip("\n"))


def progress() -> "Progress":
    """Return a rich progress display on standard error. It shows only on a terminal.

    >>> with progress() as bars:
    ...     bars.advance(bars.add_task("Solving", total=3))
    """
    from rich import progress as bars

    return bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
        console=err if err.is_terminal else Console(quiet=True),  # rich 14.0 prints a blank line
        transient=True,
        disable=not err.is_terminal,
        redirect_stdout=sys.stdout.isatty(),  # results that go to a pipe must stay there
    )


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Yield `items` under a progress bar.

    >>> list(track("ab", "Reading"))
    ['a', 'b']
    """
    with progress() as bars:
        yield from bars.track(items, total=total, description=description)
