"""The paper's experiments, and two on Taxi. Each returns a plain table: a list of rows.

A figure measured over several seeds is their median.
"""

from collections.abc import Iterable, Iterator
from itertools import product
from statistics import median

import numpy as np

from learners.rgoal import Hierarchy, Method, Program, RGoal, Settings, Training
from scenarios.rooms.planning import GOAL, R1, R2, planning_program
from scenarios.rooms.taxi import TASK, Taxi, large_taxi, small_taxi
from scenarios.rooms.two_tasks import TASKS, two_tasks_program

Row = dict[str, str | int | float]
Table = list[Row]

METHODS: tuple[Method, ...] = ("monte-carlo", "sarsa")
SHORTEST_PLAN = 18
WINDOW, SLACK, MOST_STEPS = 20, 1.25, 2_000_000
ALPHAS, TRACE_DECAYS, TEMPERATURES = (0.3, 0.5, 0.7, 1.0), (0.3, 0.6, 0.8, 0.9), (0.0, 1.0)


def shared_subroutine() -> Table:
    """Two tasks share a subroutine, and its Base is the same in both (figure 2).

    The old Base, all the reward from the return on, is shown beside it.

    >>> [(row["Base(call U4)"], row["old Base(call U4)"]) for row in shared_subroutine()[:2]]
    [(-2.0, -7.0), (-2.0, -5.0)]
    """
    table: Table = []
    for method in METHODS:
        learner = RGoal(two_tasks_program(), Settings.paper(method))
        for _, (start, goal) in product(range(200), TASKS):
            learner.train(goal, 1, start)
        for number, (start, goal) in enumerate(TASKS, 1):
            steps = learner.episode(goal, start, learn=True).steps
            first_return = [step.kind for step in steps].index("return")
            row: Row = {"method": method, "task": number, "steps": len(steps)}
            row["Q(first rule)"] = round(learner.value(steps[0].rule).q, 3)
            row["Base(call T1)"] = round(learner.value(steps[1].rule).base, 3)
            row["Base(call U4)"] = round(learner.value("U1 for T1").base, 3)
            row["old Base(call U4)"] = sum(step.reward for step in steps[first_return:])
            table.append(row)
    return table


def planning() -> Table:
    """The planner finds a way from R1 to R4 and follows it (figures 4, 5 and 7)."""
    steps = RGoal(planning_program()).episode(GOAL).steps
    return [
        {
            "rule": step.rule or "",
            "state": str(step.state),
            "goal": str(step.goal),
            "action": "  " * step.depth + step.action,
        }
        for step in steps
    ]


def blocked_door(seeds: int = 30) -> Table:
    """With R1 to R2 blocked, rules 5.1, 5.6 and 5.7 lose value, though 5.7 is true."""
    table: Table = []
    for method in METHODS:
        runs = list(_runs(planning_program(blocked=[(R1, R2)]), method, seeds))
        row: Row = {"method": method}
        for name in ("5.1", "5.6", "5.7", "5.8"):
            row[f"Q({name})"] = round(median(learner.value(name).q for learner, _ in runs), 1)
        row["timeouts"] = _median((~training.reached).sum() for _, training in runs)
        row["R3 in last 100"] = _median(training.reached[-100:].sum() for _, training in runs)
        table.append(row)
    return table


def missing_rule(seeds: int = 30) -> Table:
    """Without rule 5.7, a plan through R2 exits and is made again, until R2 is given up."""
    table: Table = []
    for method in METHODS:
        runs = _runs(planning_program(without=["5.7"]), method, seeds)
        direct = np.array([training.steps == SHORTEST_PLAN for _, training in runs])
        row: Row = {"method": method}
        row["no exit, of the first 10"] = _median(direct[:, :10].sum(axis=1))
        row["no exit, of the last 100"] = _median(direct[:, -100:].sum(axis=1))
        row["the same, worst seed"] = int(direct[:, -100:].sum(axis=1).min())
        table.append(row)
    return table


def small_taxi_deliveries(seeds: int = 5) -> Table:
    """On the 5x5 Taxi, Sarsa(lambda) learns to deliver and Monte Carlo does not."""
    taxi = small_taxi()
    hierarchy, starts = taxi.hierarchy(), taxi.world.starts
    table: Table = []
    for method, episodes in product(METHODS, (1_000, 10_000)):
        tests = []
        for seed in range(seeds):
            learner = RGoal(hierarchy, Settings.paper(method), seed)
            learner.train(TASK, episodes)
            tests.append(learner.test(TASK, len(starts), starts))
        row: Row = {"method": method, "episodes": episodes}
        row["delivered, of 300"] = _median(test.reached.sum() for test in tests)
        row["mean reward"] = round(median(float(test.reward.mean()) for test in tests), 1)
        table.append(row)
    return table


def large_taxi_effort(seeds: int = 10) -> Table:
    """On a 200-cell Taxi, shared subroutines pay if the top level sees little.

    RGoal has its default settings. Each flat learner has the best of a grid.
    """
    taxi = large_taxi()
    grid = list(product(ALPHAS, TEMPERATURES))
    sarsa = [
        Settings("sarsa", alpha, decay, heat) for alpha, heat in grid for decay in TRACE_DECAYS
    ]
    q_learning = [Settings("q-learning", alpha, 0.0, heat) for alpha, heat in grid]
    learners = {
        "RGoal, restricted top level": (taxi.hierarchy(restricted=True), [Settings()]),
        "RGoal, top level sees all and moves": (taxi.hierarchy(may_move=True), [Settings()]),
        "flat Sarsa(lambda)": (taxi.flat(), sarsa),
        "flat Q-learning": (taxi.flat(), q_learning),
    }
    table: Table = []
    for name, (hierarchy, candidates) in learners.items():
        efforts = {each: steps_to_learn(taxi, hierarchy, each, seeds) for each in candidates}
        best = min(efforts, key=efforts.__getitem__)
        row: Row = {"learner": name, "alpha": best.alpha, "lambda": best.trace_decay}
        table.append(row | {"temperature": best.temperature, "steps": efforts[best]})
    return table


def steps_to_learn(taxi: Taxi, hierarchy: Hierarchy, settings: Settings, seeds: int) -> int:
    """Count all steps until the last 20 episodes use at most 1.25 times the fewest primitives.

    A run that has not got there is counted as 2,000,000 steps.
    """
    fewest = taxi.fewest_primitives()

    def one_run(learner: RGoal) -> int:
        steps, excess = np.zeros(0, int), np.zeros(0)
        while steps.sum() < MOST_STEPS:
            training = learner.train(TASK, 250)
            used = np.where(training.reached, training.primitives, MOST_STEPS)
            steps = np.append(steps, training.steps)
            excess = np.append(excess, used - SLACK * fewest[training.start])
            good = np.convolve(excess, np.ones(WINDOW), "valid") <= 0
            if good.any():
                return min(int(steps[: good.argmax() + WINDOW].sum()), MOST_STEPS)
        return MOST_STEPS

    return _median(one_run(RGoal(hierarchy, settings, seed)) for seed in range(seeds))


def _runs(program: Program, method: Method, seeds: int) -> Iterator[tuple[RGoal, Training]]:
    for seed in range(seeds):
        learner = RGoal(program, Settings.paper(method), seed)
        yield learner, learner.train(GOAL, 500)


def _median(counts: Iterable[int | np.integer]) -> int:
    return round(median(map(int, counts)))
