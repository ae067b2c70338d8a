"""`cogarch gym`: learn rules for a Gymnasium environment, then play by them alone."""

import ast
import json
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cogarch.cli.console import say, track
from cogarch.cli.keeping import keeping
from cogarch.cli.options import Count, Flag, JsonFlag
from cogarch.errors import CogarchError

if TYPE_CHECKING:
    from cogarch import Agent
    from scenarios.gym import GymWorld


EPISODES, LONG_EPISODES = 10_000, 100
LONG = 200  # steps on average, from which the fewer episodes will do


def gym(
    env_id: str,
    /,
    *,
    seed: int = 0,
    episodes: Count | None = None,
    samples: Count | None = None,
    real_episodes: Count | None = None,
    setting: tuple[str, ...] = (),
    rules: tuple[Path, ...] = (),
    load: Path | None = None,
    save: Path | None = None,
    overwrite: Flag = False,
    frozen: Flag = False,
    as_json: JsonFlag = False,
) -> None:
    """Learn rules for a Gymnasium environment from samples, then evaluate the rules alone.

    Parameters
    ----------
    env_id
        A registered environment with discrete actions, such as FrozenLake-v1 or module:Name-v0.
    seed
        For learning and for evaluating, whose episodes differ.
    episodes
        To evaluate on. By default 10,000, or 100 for long episodes and Box observations.
    samples
        The most steps that learning may try. By default 400,000.
    real_episodes
        Never put the environment back, and learn across so many real episodes.
    setting
        NAME=VALUE for gymnasium.make, such as is_slippery=False. May be repeated.
    rules
        Soar files of written rules.
    load
        A knowledge file to start from.
    save
        Where to write the knowledge.
    overwrite
        Let --save replace a file that was not loaded.
    frozen
        Learn nothing, only evaluate.
    as_json
        Print an object for the learning, then one for the evaluation.
    """
    from cogarch import Agent, Sampling, Saver
    from scenarios.gym import GymWorld

    saver = None if save is None else Saver(save, load, overwrite)
    world = GymWorld(env_id, reversible=real_episodes is None, **dict(map(_parsed, setting)))
    try:
        sampling = Sampling() if samples is None else Sampling(samples)
        settings: dict[str, Any] = {"seed": seed, "sampling": sampling, "frozen": frozen}
        agent = Agent(**settings) if load is None else Agent.load(load, **settings)
        if foreign := {percept.name for percept in agent.percepts} - {"name", *world.names}:
            raise CogarchError(f"{load} is about ^{min(foreign)}, which {env_id} does not show")
        for file in rules:
            agent.add_rules(file)
        with keeping(agent, saver):
            if not frozen:
                _report(_learn(agent, world, real_episodes or 1), LEARNED, as_json)
        _report(_evaluate(agent, world, episodes, seed), EVALUATED, as_json)
    finally:
        world.env.close()


LEARNED = "{env}: rules {rules:,}, from {samples:,} samples in {seconds:.1f} s"
EVALUATED = (
    "mean return {mean_return:.4g} ± {standard_error:.2g} over {episodes:,} episodes, "
    "by the rules alone ({ties:,} ties in {steps:,} steps)"
)


def _learn(agent: "Agent", world: "GymWorld", episodes: int) -> dict[str, Any]:
    began, samples, impasses = time.perf_counter(), 0, 0
    for _ in track(range(episodes), "Learning"):
        episode = agent.solve(world, world.title)
        samples += episode.expanded if world.reversible else len(episode.steps)
        impasses += len(episode.impasses)
    effort = {"samples": samples, "impasses": impasses, "seconds": time.perf_counter() - began}
    return {"env": world.title, "rules": len(agent.rules), **effort}


def _evaluate(agent: "Agent", world: "GymWorld", episodes: int | None, seed: int) -> dict[str, Any]:
    from gymnasium.spaces import Box

    played = agent.evaluate(world, episodes or LONG_EPISODES, seed)
    short = played.steps <= LONG * LONG_EPISODES
    if episodes is None and short and not isinstance(world.env.observation_space, Box):
        played = agent.evaluate(world, EPISODES, seed)
    counts = {"episodes": len(played.returns), "steps": played.steps, "ties": played.ties}
    means = {"mean_return": played.mean_return, "standard_error": played.standard_error}
    return {"env": world.title, "seed": seed, "rules": len(agent.rules), **counts, **means}


def _report(facts: dict[str, Any], words: str, as_json: bool) -> None:
    say(json.dumps(facts) if as_json else words.format(**facts))


def _parsed(setting: str) -> tuple[str, Any]:
    name, equals, text = setting.partition("=")
    if not equals or name in ("env", "names", "reversible"):
        raise CogarchError(f"--setting {setting}: give NAME=VALUE, as gymnasium.make takes them")
    try:
        return name, ast.literal_eval({"true": "True", "false": "False"}.get(text, text))
    except (ValueError, SyntaxError):
        return name, text
