"""`cogarch solve`: run a world that a plug-in offers."""

import json
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from cogarch.cli.options import SolveOptions
from cogarch.cli.solving import Attempt, solve_all
from cogarch.errors import CogarchError

if TYPE_CHECKING:
    from cogarch import Agent, BatchWorld, World


def solve(world: str, /, *problems: str, options: SolveOptions = SolveOptions()) -> int:
    """Solve problems in a plug-in's world, and learn. The exit status is 1 if any is unsolved.

    Parameters
    ----------
    world
        The name of an installed world, or of one in the WORLDS of a `--plugin`.
    problems
        What to make each problem from: a number, other JSON, or a word.
    """
    from cogarch.plugins import find, load_plugin

    make = find("worlds", world, [load_plugin(source) for source in options.plugin])
    worlds = [(f"{world} {each}", _made(make, world, each)) for each in problems]
    worlds = worlds or [(world, _made(make, world))]
    first = worlds[0][1]
    if options.jobs > 1 and any(getattr(made, "chance", False) for _, made in worlds):
        raise CogarchError(f"{world} has chance, so its results would depend on --jobs")

    def start() -> "Agent":
        agent = options.agent()
        agent.attach(first)  # so that a misfit shows before anything can be saved
        return agent

    return solve_all(worlds, options, start, _play, noun=None)


def _play(agent: "Agent", problem: "tuple[str, World | BatchWorld]") -> Attempt:
    title, world = problem
    episode = agent.solve(world, title)
    return Attempt.of(episode, actions=[str(action) for action in episode.actions])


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
