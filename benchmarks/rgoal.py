"""RGoal beside flat learners: steps a second, and steps needed.

python -m benchmarks.rgoal [speed] [taxi] [one-box] [--levels Microban.txt]
"""

import argparse
import random
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from benchmarks.commands import table
from cogarch import Agent
from cogarch.world import BatchWorld
from learners import RGoalLearner
from learners.rgoal import Hierarchy, RGoal, Settings, TabularWorld
from scenarios.rooms import experiments
from scenarios.rooms.taxi import TASK, large_taxi
from scenarios.sokoban import Board, Sokoban
from scenarios.sokoban.levels import read_levels

Row = Mapping[str, object]
SPEED_EPISODES = 20_000
TASKS = 20
FLAT_TIMEOUTS = (20, 50, 100, 200)


def plain_q_learning(world: TabularWorld, episodes: int) -> int:
    """Run the same greedy Q-learning on lists and a dictionary; return the steps taken."""
    following, rewards = world.next_state[..., 0].tolist(), world.reward[..., 0].tolist()
    starts, terminal, settings = world.starts.tolist(), world.terminal.tolist(), Settings()
    q: dict[int, list[float]] = defaultdict(lambda: [0.0] * len(world.actions))
    dice, steps, alpha = random.Random(0), 0, settings.alpha
    for _ in range(episodes):
        state = dice.choice(starts)
        for _ in range(settings.timeout):
            values = q[state]
            best = max(values)
            action = values.index(best)
            if values.count(best) > 1:
                action = dice.choice([i for i, value in enumerate(values) if value == best])
            after = following[state][action]
            values[action] += alpha * (rewards[state][action] + max(q[after]) - values[action])
            state, steps = after, steps + 1
            if terminal[state]:
                break
    return steps


def speed() -> list[Row]:
    """Steps a second of CPU time on the 200-cell Taxi, the best of five runs."""
    taxi = large_taxi()

    def ours(hierarchy: Hierarchy, settings: Settings) -> Callable[[], int]:
        return lambda: int(RGoal(hierarchy, settings).train(TASK, SPEED_EPISODES).steps.sum())

    runs = {
        "Python dictionary Q-learning": lambda: plain_q_learning(taxi.world, SPEED_EPISODES),
        "Q-learning": ours(taxi.flat(), Settings("q-learning")),
        "RGoal": ours(taxi.hierarchy(restricted=True), Settings()),
    }
    rates = dict.fromkeys(runs, 0.0)
    for _ in range(5):
        for name, run in runs.items():
            began = time.process_time()
            rates[name] = max(rates[name], run() / (time.process_time() - began))
    plain = next(iter(rates.values()))
    return [
        {"learner": name, "steps a second": int(round(rate, -4)), "times": round(rate / plain, 1)}
        for name, rate in rates.items()
    ]


def one_box_tasks(count: int, seed: int) -> list[Board]:
    """Draw player, box and goal on the Taxi's 200 cells. Neither box nor goal touches a wall."""
    roads, dice = large_taxi().roads, random.Random(seed)
    floor = sorted((x + 1, y + 1) for x, y in roads)
    inner = sorted((x + 1, y + 1) for x, y in roads if roads.degree[x, y] == 4)
    walls = set(np.ndindex(17, 17)) - set(floor)
    tasks = []
    for _ in range(count):
        box, goal = dice.sample(inner, 2)
        player = dice.choice([cell for cell in floor if cell != box])
        tasks.append(Board.from_cells(walls, [goal], [box], player))
    return tasks


class FlatSokoban(Sokoban):
    """Sokoban that names no subgoals."""

    pursue = BatchWorld.pursue


def world_steps(agents: list[Agent], world: type[Sokoban], seed: int) -> int:
    """Count the moves tried in problem spaces, until the values of each task have converged."""
    steps = 0
    for agent, task in zip(agents, one_box_tasks(TASKS, seed), strict=True):
        episode = agent.solve(world(task, moves=True))
        assert all(impasse.ending == "converged" for impasse in episode.impasses)
        steps += sum(impasse.steps for impasse in episode.impasses)
    return steps


def one_box(seed: int = 0) -> list[Row]:
    """World steps over 20 tasks with one box. Clearing is a new agent for each task."""
    kept = {
        "RGoal": [Agent(learner="rgoal")] * TASKS,
        "RGoal, no rules compiled": [Agent(learner="rgoal", compiler=None)] * TASKS,
        "RGoal, cleared between tasks": [Agent(learner="rgoal") for _ in range(TASKS)],
    }
    steps = {name: world_steps(agents, Sokoban, seed) for name, agents in kept.items()}
    for timeout in FLAT_TIMEOUTS:
        flat = RGoalLearner(replace(RGoalLearner().settings, timeout=timeout))
        agents = [Agent(learner=flat, compiler=None)] * TASKS
        steps[f"flat Q-learning, timeout {timeout}"] = world_steps(agents, FlatSokoban, seed)
    return [
        {"learner": name, "world steps": count, "times": round(count / steps["RGoal"], 1)}
        for name, count in steps.items()
    ]


def levels(file: str) -> list[Row]:
    """The first 30 levels of a file, in order, by one agent."""
    agent, rows = Agent(learner="rgoal"), []
    for level in read_levels(file)[:30]:
        began = time.process_time()
        episode = agent.solve(Sokoban(level.board, moves=True))
        by = "RGoal" if any(step.goals for step in episode.steps) else "sweep"
        rows.append(
            {
                "level": level.title,
                "boxes": len(level.board.boxes),
                "solved by": (by if episode.impasses else "rules") if episode.solved else "none",
                "moves": len(episode.steps),
                "states": episode.expanded,
                "world steps": sum(impasse.steps for impasse in episode.impasses),
                "seconds": round(time.process_time() - began, 1),
            }
        )
    return rows


def show(rows: list[Row]) -> None:
    """Print rows that name their columns."""
    cells = ([c if isinstance(c, str) else f"{c:,}" for c in row.values()] for row in rows)
    table(list(rows[0]), cells)


def main() -> None:
    """Run the parts named on the command line, or all of them."""
    parts = {"speed": speed, "taxi": experiments.large_taxi_effort, "one-box": one_box}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts))
    parser.add_argument("--levels", help="a file of levels, to solve its first 30")
    arguments = parser.parse_args()
    for name in arguments.parts or ([] if arguments.levels else parts):
        show(parts[name]())
    if arguments.levels:
        show(levels(arguments.levels))


if __name__ == "__main__":
    main()
