"""`cogarch sokoban why` and `cogarch sokoban debug`. The agent is frozen, and changes no file."""

from pathlib import Path
from typing import TYPE_CHECKING

from cogarch.cli.console import say
from cogarch.cli.options import Count, SearchOptions
from cogarch.errors import CogarchError
from scenarios.sokoban.levels import pick, read_levels
from scenarios.sokoban.options import SokobanOptions

if TYPE_CHECKING:
    from cogarch import Agent


def why(
    file: str,
    /,
    *,
    step: Count | None = None,
    rule: str | None = None,
    sokoban: SokobanOptions = SokobanOptions(),
    options: SearchOptions = SearchOptions(),
) -> None:
    """Play one level, and explain its steps, one of them, or why a rule did not fire.

    Parameters
    ----------
    file
        A level file; `-` is standard input.
    step
        Explain this step, from 1. By default all are listed, with the reason for giving up.
    rule
        Show which condition of this rule fails at that step, by default the last.
    """
    from cogarch.workbench import episode_view

    agent = _at_start(file, sokoban, options)
    if rule is not None:
        agent.why(rule)  # so that a wrong name shows before the work
    episode = agent.run()
    if rule is not None:
        say(repr(agent.why_not(rule, step)))
    elif step is not None:
        say(repr(agent.why(step)))
    else:
        say(repr(episode_view(episode, shown=len(episode.steps) + 1)))
        if episode.reason:
            say(f"\n{agent.why()!r}")


def debug(
    file: str,
    /,
    *,
    sokoban: SokobanOptions = SokobanOptions(),
    options: SearchOptions = SearchOptions(),
) -> int:
    """Step through one level at a prompt, with breakpoints, the memories, and why.

    Parameters
    ----------
    file
        A level file.
    """
    from cogarch.workbench import Shell, Workbench

    return Shell(Workbench(_at_start(file, sokoban, options))).run()


def _at_start(file: str, sokoban: SokobanOptions, options: SearchOptions) -> "Agent":
    level, *others = pick(read_levels(file), sokoban.level)
    if others:
        raise CogarchError(f"that is {len(others) + 1:,} levels: choose one with --level")
    if level.board is None:
        raise CogarchError(str(level.error))
    agent, setup = sokoban.setup(options, frozen=True).start()
    agent.attach(setup.world(level.board), f"{Path(level.file).name} {level.title}")
    return agent
