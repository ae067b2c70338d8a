"""`cogarch gym`: learn rules for a Gymnasium environment, then play by them alone."""

import ast
import json
import time
from typing import TYPE_CHECKING, Any

from cogarch.cli.console import say, track, warn
from cogarch.cli.keeping import keeping
from cogarch.cli.options import Count, JsonFlag, Repeated, SaveOptions
from cogarch.errors import CogarchError

if TYPE_CHECKING:
    from cogarch import Agent
    from scenarios.gym import GymWorld


FIRST_EPISODES, MOST_EPISODES, STEPS = 100, 10_000, 50_000  # to evaluate on, by default


def gym(
    env_id: str,
    /,
    *,
    episodes: Count | None = None,
    samples: Count | None = None,
    real_episodes: Count | None = None,
    setting: Repeated[str] = (),
    options: SaveOptions = SaveOptions(),
    as_json: JsonFlag = False,
) -> None:
    """Learn rules for a Gymnasium environment from samples, then evaluate the rules alone.

    Parameters
    ----------
    env_id
        A registered environment with discrete actions, such as FrozenLake-v1 or module:Name-v0.
    episodes
        To evaluate on. By default as many as take about 50,000 steps: from 100 to 10,000.
    samples
        The most steps that learning may try. By default 400,000.
    real_episodes
        Never put the environment back, and learn across so many real episodes.
    setting
        NAME=VALUE for gymnasium.make, such as is_slippery=False. May be repeated.
    as_json
        Print an object for the learning, then one for the evaluation.
    """
    from cogarch import Sampling
    from scenarios.gym import GymWorld

    saver = options.saver()
    world = GymWorld(env_id, reversible=real_episodes is None, **dict(map(_parsed, setting)))
    try:
        agent = options.agent(sampling=Sampling() if samples is None else Sampling(samples))
        if foreign := {percept.name for percept in agent.percepts} - {"name", *world.names}:
            raise CogarchError(
                f"{options.load} is about ^{min(foreign)}, which {env_id} does not show"
            )
        with keeping(agent, saver):
            if not options.frozen:
                _report(_learn(agent, world, real_episodes or 1), LEARNED, as_json)
            if not agent.rules:
                warn("No rule has been learned, so every choice is drawn by lot.")
        _report(_evaluate(agent, world, episodes, options.seed), EVALUATED, as_json)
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
    played = agent.evaluate(world, episodes or FIRST_EPISODES, seed)
    enough = min(FIRST_EPISODES * STEPS // max(played.steps, 1), MOST_EPISODES)
    if episodes is None and enough > 2 * FIRST_EPISODES:
        played = agent.evaluate(world, enough, seed)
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
