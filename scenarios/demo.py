"""`cogarch demo`."""

import time

from cogarch.cli.console import say, track
from scenarios.sokoban.demo import learn_sokoban


def demo(*, seed: int = 0) -> None:
    """Watch an agent learn Sokoban, and then a planning domain for which it invents the percepts.

    Parameters
    ----------
    seed
        Another seed gives other problems.
    """
    learn_sokoban(seed)
    learn_to_deliver(seed)


def learn_to_deliver(seed: int) -> None:
    """Learn the courier's domain from tiny problems, and solve a large one."""
    from cogarch import Agent
    from scenarios.pddl.courier import LARGE, TINY, courier

    houses, parcels = max(TINY)
    say("\nNow nobody writes the percepts. A courier with one bag must deliver parcels, and the")
    say("agent gets only facts, such as street(h0, h1) and at(p0, h2). It teaches itself on")
    say(f"{len(TINY)} problems of up to {houses} houses and {parcels} parcels.\n")
    agent = Agent(seed=seed)
    for number, size in enumerate(track(TINY, "Learning")):
        agent.solve(courier(f"{seed}/{number}", *size))
    agent.settle()
    say(str(agent.policy))

    agent.learning.frozen, began = True, time.perf_counter()
    episode = agent.solve(courier(seed, *LARGE))
    ending = f"solved in {len(episode.steps):,} steps" if episode.solved else episode.note
    effort = f"{len(episode.impasses)} impasses, {time.perf_counter() - began:.1f} s"
    say(f"\n{LARGE[0]} houses and {LARGE[1]} parcels: {ending} ({effort}).")
