"""`cogarch solve`: run a world that a plug-in offers."""

import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cogarch.cli.console import say, track, warn, warn_written
from cogarch.cli.keeping import keeping, say_what_is_kept
from cogarch.cli.options import Count, Flag, JsonFlag
from cogarch.errors import CogarchError

if TYPE_CHECKING:
    from cogarch import BatchWorld, Episode, World

FEW_ACTIONS = 20  # up to so many are spelled out


def solve(
    world: str,
    /,
    *problems: str,
    plugin: list[str] | None = None,
    rules: list[Path] | None = None,
    load: Path | None = None,
    save: Path | None = None,
    overwrite: Flag = False,
    frozen: Flag = False,
    learner: str = "sweep",
    compiler: str = "boosted",
    budget: Count = 1_000_000,
    seed: int = 0,
    trace: Flag = False,
    as_json: JsonFlag = False,
) -> int:
    """Solve problems in a plug-in's world, and learn. The exit status is 1 if any is unsolved.

    Parameters
    ----------
    world
        The name of an installed world, or of one in the WORLDS of a `--plugin`.
    problems
        What to make each problem from: a number, other JSON, or a word.
    plugin
        A .py file, a module or an installed plug-in. May be repeated.
    rules
        A file of your own productions. May be repeated.
    load
        Start from this knowledge file.
    save
        Write the knowledge here: every minute, on Ctrl-C, and at the end.
    overwrite
        Let `--save` replace a file that was not loaded.
    frozen
        Still resolve impasses, but change no rule.
    learner
        `sweep`, `q-learning`, `rgoal`, or a plug-in's.
    compiler
        `boosted`, `paper`, or a plug-in's.
    budget
        The most states to expand for one problem.
    seed
        The same seed gives the same run.
    trace
        Show each impasse and action.
    as_json
        Print one object a problem, and nothing else.
    """
    from cogarch import Agent, Bound, Saver
    from cogarch.plugins import find, load_plugin

    plugins = [load_plugin(source) for source in plugin or ()]
    make = find("worlds", world, plugins)
    worlds = [(f"{world} {each}", _made(make, world, each)) for each in problems]
    worlds = worlds or [(world, _made(make, world))]
    saver = Saver(save, load, overwrite) if save else None
    settings: dict[str, Any] = {
        "learner": learner,
        "compiler": compiler,
        "plugins": plugins,
        "seed": seed,
        "frozen": frozen,
        "bound": Bound(states=budget),
        "write": warn_written,
    }
    agent = Agent.load(load, **settings) if load else Agent(**settings)
    agent.attach(worlds[0][1])  # so that a misfit shows before anything can be saved
    for file in rules or ():
        agent.add_rules(file)
    solved = 0
    with keeping(agent, saver) as save_if_due:
        for title, problem in track(worlds, "Solving"):
            episode = agent.solve(problem, title)
            solved += episode.solved
            if trace:
                (warn if as_json else say)(episode.trace())
            say(json.dumps(_result(episode)) if as_json else _line(episode))
            sys.stdout.flush()
            save_if_due()
    if not as_json:
        say_what_is_kept(agent, saver)
    return 0 if solved == len(worlds) else 1


def _made(make: Any, name: str, *problem: str) -> "World | BatchWorld":
    from cogarch import BatchWorld, World

    with suppress(ValueError):
        problem = tuple(map(json.loads, problem))
    try:
        world = make(*problem)
    except (TypeError, ValueError) as error:
        given = f"from {problem[0]!r}" if problem else "without a problem after its name"
        raise CogarchError(f"{name} cannot be made {given}: {error}") from error
    if not isinstance(world, World | BatchWorld):
        raise CogarchError(f"{name} gives {world!r:.80}, which is not a World")
    return world


def _result(episode: "Episode") -> dict[str, object]:
    return {
        "problem": episode.title,
        "solved": episode.solved,
        "actions": [str(action) for action in episode.actions],
        "expanded": episode.expanded,
        "impasses": len(episode.impasses),
        "seconds": round(episode.seconds, 6),
        "reason": episode.reason,
    }


def _line(episode: "Episode") -> str:
    if not episode.solved:
        return f"{episode.title}: {episode.reason}: {episode.note}"
    actions = episode.actions
    effort = f"steps: {len(actions):,}, impasses: {len(episode.impasses):,}"
    spelled = f": {', '.join(map(str, actions))}" if 0 < len(actions) <= FEW_ACTIONS else ""
    return f"{episode.title}: solved ({effort}){spelled}"
