"""Rules learned on Boxoban's training levels, frozen and tried on levels that they never saw.

Run `python -m benchmarks.transfer LEVELS [--festival BINARY] [--keep FOLDER] [--only PART ...]`.
LEVELS holds `boxoban/` and `collections/`. With `--keep`, knowledge that is there is used again.
"""

import argparse
import re
import tempfile
from itertools import product
from pathlib import Path
from statistics import fmean, median
from typing import Any

import numpy as np

from benchmarks.commands import COGARCH, Run, run, solve, table
from cogarch import Agent, Bound, Sweep
from cogarch.rules.judge import Judge
from cogarch.rules.ruled_world import RuledWorld
from learners.space import ProblemSpace
from memories.option_matcher import OptionMatcher
from scenarios.sokoban import Setup, Sokoban, read_levels
from tests.scenarios.sokoban.checker import solves

PERCEPTS = ("local", "informed")
HARD, UNFILTERED = "boxoban/hard/000.txt", "boxoban/unfiltered/valid/000.txt"
OTHERS = {"unfiltered": UNFILTERED, "medium": "boxoban/medium/valid/000.txt"}
OTHERS |= {"Microban": "collections/Microban.txt"}
STEP_BY_STEP = [f"--without={part}" for part in ("subgoals", "progress", "practice")]
# What a player might write in a minute, given the `informed` percepts. Learning with those
# percepts is credited only with what it adds to this. None of the numbers was tuned.
BY_HAND = {
    "push": ("^name push", "= 2"),
    "deadlock": ("^deadlock <> none", "<, <o> = -20"),
    "nearer": ("^matching-change < 0", "= 3"),
    "same-box": ("^same-box yes", "= 1"),
    "pen": ("^pen elsewhere", "= -10"),
}
HAND = "informed, five written rules"


def replayed(file: Path, timed: Run) -> list[dict[str, Any]]:
    """Return the results for the levels in `file`. A checker replays each."""
    for level, result in zip(read_levels(file), results := timed.objects(), strict=True):
        if result["solved"] and not solves(level.board, result["solution"]):
            raise AssertionError(f"the solution of {level.title} is wrong")
    return results


def checked(file: Path, *options: object) -> list[dict[str, Any]]:
    """Solve the levels in `file`, and have each solution replayed."""
    return replayed(file, solve(file, *options))


def mean(results: list[dict[str, Any]], key: str = "expanded") -> float:
    return fmean(result.get(key, 0) for result in results)


def pushes(result: dict[str, Any]) -> int:
    return sum(map(str.isupper, result["solution"]))


def by_hand(folder: Path, rules: dict[str, tuple[str, str]] = BY_HAND) -> Path:
    """Return a knowledge file that holds `rules` as advice, and nothing learned."""
    agent, _ = Setup().start()
    for name, (test, preference) in rules.items():
        conditions = f"(state <s> ^operator <o> +) (<o> {test})"
        agent.add_rules(
            f"sp {{{name} {conditions} --> (<s> ^operator <o> {preference})}}", advice=True
        )
    (folder / "hand.zip").unlink(missing_ok=True)
    agent.save(folder / "hand.zip")
    return folder / "hand.zip"


def knowledge_files(folder: Path) -> dict[str, Path]:
    """Return the knowledge to compare, by its name in the tables. `train` learns two of them."""
    files = {
        "local": folder / "local.zip",
        HAND: by_hand(folder),
        "informed": folder / "informed.zip",
    }
    return {name: file for name, file in files.items() if file.exists()}


def from_nothing(levels: Path, folder: Path) -> None:
    file, rows = levels / UNFILTERED, []
    ways = {f"{p}, no rules": ("--frozen", "--percepts", p) for p in PERCEPTS}
    ways |= {HAND: ("--frozen", "--load", by_hand(folder))}
    ways |= {f"{p}, learning": ("--percepts", p) for p in PERCEPTS}
    for name, options in ways.items():
        results = replayed(file, timed := solve(file, *options))
        solved, last = sum(r["solved"] for r in results), [r["expanded"] for r in results[-200:]]
        effort = f"{fmean(last):,.0f}", f"{median(last):,.0f}"
        rows.append([name, solved, f"{timed.seconds:.0f} s", *effort])
    table(["Percepts", "Solved", "Time", "Mean expanded, last 200", "Median"], rows)


def train(levels: Path, folder: Path) -> None:
    folders, rows = [levels / f"boxoban/{kind}/train" for kind in ("unfiltered", "medium")], []
    for percepts in PERCEPTS:
        knowledge = folder / f"{percepts}.zip"
        if not knowledge.exists():
            timed = solve(*folders, "--percepts", percepts, "--save", knowledge)
            rules = len(run(*COGARCH, "rules", knowledge, "--json").objects())
            cost = f"{timed.seconds:.0f} s", f"{timed.megabytes:,.0f} MB"
            size = f"{knowledge.stat().st_size / 1e6:.0f} MB"
            rows.append([percepts, f"{len(timed.objects()):,}", *cost, f"{rules:,}", size])
    table(["Percepts", "Levels", "Time", "Memory", "Rules", "File"], rows)


def unseen(levels: Path, folder: Path) -> None:
    file, rows = levels / HARD, []
    shortest = checked(file, "--frozen", "--percepts", "local", *STEP_BY_STEP)  # breadth first
    runs = {"no rules, push by push": shortest}
    for percepts in PERCEPTS:
        runs[f"{percepts}, no rules"] = checked(file, "--frozen", "--percepts", percepts)
    for percepts, knowledge in knowledge_files(folder).items():
        runs[percepts] = checked(file, "--frozen", "--load", knowledge)
    for percepts, results in runs.items():
        solved = sum(result["solved"] for result in results)
        effort = f"{mean(results):,.0f}", f"{mean(results, 'inner'):,.0f}"
        alone = fmean(result["impasses"] == 0 for result in results)
        length = fmean(map(pushes, results))
        rows.append([percepts, solved, *effort, f"{alone:.0%}", f"{length:.1f}"])
    table(["Percepts", "Solved", "Expanded", "Inner steps", "By rules alone", "Pushes"], rows)


def other_levels(levels: Path, folder: Path) -> None:
    rows = []
    for (name, file), percepts in product(OTHERS.items(), PERCEPTS):
        options = "--frozen", "--load", folder / f"{percepts}.zip", "--budget", 1_000_000
        results = checked(levels / file, *options)
        solved, alone = sum(r["solved"] for r in results), fmean(not r["impasses"] for r in results)
        rows.append([name, percepts, solved, f"{mean(results):,.0f}", f"{alone:.0%}"])
    table(["Levels", "Percepts", "Solved", "Expanded", "By rules alone"], rows)


def losing_pushes(levels: Path, folder: Path) -> None:
    """Judge the first 20 rules by every push from the states on the agent's solutions."""
    agent = Agent.load(folder / "local.zip", frozen=True)
    first = [rule.shape for rule in agent.rules if "worst" in rule.shape.preferences][:20]
    matcher = OptionMatcher(first, agent.percepts)
    losing, covered = [], []
    for level in read_levels(levels / HARD)[:200]:
        world = Sokoban(level.board, "local")
        states = np.concatenate([step.state for step in agent.solve(world).steps])
        model = RuledWorld(world, Judge(Agent().rulebook))
        space = ProblemSpace(model, states[:1], bound=Bound(states=10**7))
        q = Sweep(converge=True).learn(space, np.random.default_rng(0)).q
        keys = space.states[:, : world.key_size]
        for state in states:
            node = int((keys == state[: world.key_size]).all(axis=1).argmax())
            losing += (q[space.edges_of(node)] == 0).tolist()
        covered += (matcher.tally(world.perceive(states, world.options(states)))[1] > 0).tolist()
    right = np.logical_and(losing, covered).sum()
    longest = max(len(rule.conditions) for rule in first)
    shares = f"{right / sum(losing):.1%}", f"{right / sum(covered):.2%}"
    row = [len(first), longest, f"{sum(losing):,}", *shares]
    table(["Rules", "Most conditions", "Losing pushes", "Covered", "Right"], [row])


def festival_results(folder: Path) -> list[bool]:
    """Return for each level of Festival's last run in `folder` whether it was solved."""
    listed = re.findall(
        r"^ +\d+ +\S+ Festival \S+ +(\S+)", (folder / "times.txt").read_text(), re.MULTILINE
    )
    return [result == "OK" for result in listed]


def festival(binary: Path, file: Path, folder: Path) -> tuple[int, list[Run]]:
    """Return how many levels Festival solves. Where it gives up with an error, it is run on."""
    count, first, solved, runs = len(read_levels(file)), 1, 0, []
    while first <= count:
        options = "-cores", 1, "-from", first, "-out_dir", folder
        runs.append(run(binary, file.resolve(), *options, folder=folder))
        done = festival_results(folder)
        solved, first = solved + sum(done), first + len(done) + 1
    return solved, runs


def against_festival(levels: Path, folder: Path, binary: Path) -> None:
    file = levels / HARD
    solved, runs = festival(binary, file, folder)
    theirs = sum(one.cpu for one in runs)
    rows = [[f"Festival, started {len(runs)} times", solved, f"{theirs:.1f} s", ""]]
    for percepts, knowledge in knowledge_files(folder).items():
        ours = solve(file, "--frozen", "--load", knowledge)
        solved = sum(result["solved"] for result in ours.objects())
        rows.append([percepts, solved, f"{ours.cpu:.1f} s", f"{ours.cpu / theirs:.2f}"])
    table(["1,000 hard levels", "Solved", "CPU time", "Share of Festival's"], rows)


PARTS = {p.__name__: p for p in (from_nothing, train, unseen, other_levels, losing_pushes)}


def main() -> None:
    """Print a table for each part."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("levels", type=Path)
    parser.add_argument("--festival", type=Path, help="a Festival binary")
    parser.add_argument("--keep", type=Path, help="a folder for the knowledge files")
    parser.add_argument("--only", nargs="*", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (arguments.keep or Path(temporary)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        for name in arguments.only:
            PARTS[name](arguments.levels, folder)
        if arguments.festival:
            against_festival(arguments.levels, folder, arguments.festival.resolve())


if __name__ == "__main__":
    main()
