"""What `--save` does in each command that learns."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from cogarch.cli.console import say, warn

if TYPE_CHECKING:
    from cogarch import Agent, Saver


@contextmanager
def keeping(agent: "Agent", saver: "Saver | None") -> Iterator[Callable[[], None]]:
    """Save however the block ends. Between problems, call what this gives to save if it is due."""
    if saver is None:
        yield lambda: None
        return
    stopped = False
    agent.listen("on_progress", lambda _: saver.save_if_due(agent))  # within a long problem
    try:
        yield lambda: saver.save_if_due(agent)
    except KeyboardInterrupt:
        stopped = True
        raise
    finally:
        saver.save(agent)
        if stopped:
            with suppress(OSError):  # the terminal may have been closed
                warn(f"Stopped. What was learned is saved in {saver.path}.")


def say_what_is_kept(agent: "Agent", saver: "Saver | None") -> None:
    """Print how many rules the agent has learned, and where they are."""
    where = f", saved in {saver.path}" if saver else ""
    say(f"{len(agent.rules):,} learned rules{where}.")
