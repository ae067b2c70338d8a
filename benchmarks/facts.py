"""Plain Python worlds that give facts: learned on at most 8 objects, and played on 200."""

import time
from collections.abc import Iterator

from benchmarks.commands import table
from cogarch import Agent, Bound
from tests.fact_worlds import Blocks, Delivery, Gripper

# The sizes to learn from, and to solve. Gripper has two rooms and two hands beside its balls.
SMALL = (3, 4, 4, 5, 5, 6, 6, 7, 7, 8, 8, 8)
WORLDS = {Blocks: (SMALL, 200), Gripper: ((1, 2, 2, 3, 3, 4, 4, 4), 196), Delivery: (SMALL, 200)}
SEEDS, PROBLEMS = range(100, 105), 3  # the method was developed on seeds 0 to 9


def from_facts() -> Iterator[list[object]]:
    """Yield a row for each world."""
    for world, (small, large) in WORLDS.items():
        seconds, rules, episodes = [], [], []
        for seed in SEEDS:
            agent, began = Agent(seed=seed), time.process_time()
            for number, size in enumerate(small):
                agent.solve(world(size, f"{seed}/{number}"))
            agent.settle()
            seconds.append(time.process_time() - began)
            rules.append(len(agent.rules))
            agent.learning.frozen, agent.learning.bound = True, Bound(states=20_000)
            episodes += [agent.solve(world(large, f"{seed}/large/{n}")) for n in range(PROBLEMS)]
        alone = sum(episode.solved and not episode.impasses for episode in episodes)
        figures = f"{max(seconds):.0f}", f"{min(rules)} to {max(rules)}"
        yield [world.__name__, *figures, f"{alone} of {len(episodes)}"]


if __name__ == "__main__":
    table(["World", "Longest training, s", "Rules", "Solved with no impasse"], from_facts())
