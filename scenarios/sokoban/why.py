"""`cogarch sokoban why` and `cogarch sokoban debug`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from cogarch.cli.console import say
from cogarch.cli.options import Count
from cogarch.errors import CogarchError
from scenarios.sokoban.levels import pick, read_levels

if TYPE_CHECKING:
    from cogarch import Agent


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Play:
    """Which level is played, and by what agent. The agent is frozen, and no file is changed.

    Parameters
    ----------
    level
        A title or a number. It is needed if the file has several levels.
    load
        Start from this knowledge file.
    rules
        A file of your own productions. May be repeated.
    plugin
        A .py file or a module, with productions, percepts or other parts. May be repeated.
    learner
        `sweep` (the default), `q-learning`, `rgoal`, or a plug-in's.
    percepts
        `informed` (the default), `local`, `coordinates`, or a plug-in's.
    moves
        Operators are single moves, instead of pushes.
    preset
        As in the paper: single moves, `coordinates` and `q-learning`.
    rehearse
        Check advice in a problem space before acting on it.
    budget
        The most states to expand.
    seed
        The same seed gives the same run.
    """

    level: str | None = None
    load: Path | None = None
    rules: tuple[Path, ...] = ()
    plugin: tuple[str, ...] = ()
    learner: str | None = None
    percepts: str | None = None
    moves: Annotated[bool | None, Parameter(negative="--pushes")] = None
    preset: Literal["paper"] | None = None
    rehearse: bool = True
    budget: Count = 1_000_000
    seed: int = 0

    def begin(self, file: str) -> "Agent":
        """Return an agent that stands at the start of the level."""
        from cogarch.plugins import load_plugin
        from scenarios.sokoban.setup import Setup

        level, *others = pick(read_levels(file), [self.level] if self.level else ())
        if others:
            raise CogarchError(f"that is {len(others) + 1:,} levels: choose one with --level")
        if level.board is None:
            raise CogarchError(str(level.error))
        same = dict(vars(self))  # the other settings are called as Setup calls them
        del same["level"], same["plugin"]
        plugins = tuple(map(load_plugin, self.plugin))
        agent, setup = Setup(**same, plugins=plugins, frozen=True).start()
        agent.attach(setup.world(level.board), f"{Path(level.file).name} {level.title}")
        return agent


def why(
    file: str, /, *, step: Count | None = None, rule: str | None = None, play: Play | None = None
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

    agent = (play or Play()).begin(file)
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


def debug(file: str, /, *, play: Play | None = None) -> int:
    """Step through one level at a prompt, with breakpoints, the memories, and why.

    Parameters
    ----------
    file
        A level file.
    """
    from cogarch.workbench import Shell, Workbench

    return Shell(Workbench((play or Play()).begin(file))).run()
