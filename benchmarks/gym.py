"""Learn five Gymnasium environments from samples, then play them by the compiled rules alone."""

import argparse
import time

from benchmarks.commands import table
from cogarch import Agent
from scenarios.gym import GymWorld

# The episodes to evaluate on, and the mean return to reach.
ENVIRONMENTS = {
    "Taxi-v4": (2_000, 7.5),
    "CliffWalking-v1": (2_000, -13),
    "FrozenLake-v1": (2_000, 0.71),
    "FrozenLake8x8-v1": (2_000, 0.85),
    "CartPole-v1": (100, 475),
}


def measure(name, seed):
    """Return the mean return, the rules, the samples and the CPU seconds of learning."""
    agent, world = Agent(seed=seed), GymWorld(name)
    began = time.process_time()
    episode = agent.solve(world)
    seconds = time.process_time() - began
    played = agent.evaluate(world, ENVIRONMENTS[name][0], seed)
    return played.mean_return, len(agent.rules), episode.expanded, round(seconds, 1)


def row(name, seeds):
    returns, *costs = zip(*(measure(name, seed) for seed in seeds), strict=True)
    ranges = [f"{min(cost):,} to {max(cost):,}" for cost in costs]
    means = ", ".join(f"{mean:.4g}" for mean in returns)
    return [name, ENVIRONMENTS[name][1], means, *ranges]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(ENVIRONMENTS), metavar="ENV_ID")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2, 3, 4])
    arguments = parser.parse_args()
    table(
        ["Environment", "Target", "Mean return, by seed", "Rules", "Samples", "Seconds to learn"],
        (row(name, arguments.seeds) for name in arguments.names),
    )
    agent = Agent()
    samples = agent.solve(GymWorld("Acrobot-v1")).expanded
    print(f"Acrobot gives {len(agent.rules)} rules in {samples:,} samples.")


if __name__ == "__main__":
    main()
