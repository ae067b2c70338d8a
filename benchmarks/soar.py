"""Our engine beside real Soar, in one run: time, loading, the order of conditions, and memory.

    python -m benchmarks.soar SOAR AGENTS

SOAR and AGENTS are checkouts of SoarGroup/Soar and SoarGroup/Agents. Times are CPU times, the
least of several rounds. The two engines choose differently among indifferent operators, so an
agent runs under several seeds and is compared by its time per decision.
"""

import argparse
import gc
import random
import re
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import soar_sml as sml

import cogarch.sml
from benchmarks import commands, grid_world
from cogarch import SoarAgent
from cogarch.engine import Engine
from cogarch.engine.cycle import INTERPRETED
from cogarch.language import load, read_program

ROUNDS = 3
GRID_STEPS = 2000
COUNTER = """
sp {start (state <s> ^superstate nil -^count) --> (<s> ^operator <o> +) (<o> ^name start)}
sp {start*apply (state <s> ^operator.name start) --> (<s> ^count 0)}
sp {add (state <s> ^count <n>) --> (<s> ^operator <o> +) (<o> ^name add ^from <n>)}
sp {add*apply (state <s> ^operator.from <n>) --> (<s> ^count <n> - (+ <n> 1))}
"""
COUNTER_IN_SUBSTATE = COUNTER.replace("^superstate nil", "^superstate.superstate nil")
COUNTER_BY_RESULTS = (
    COUNTER.partition("sp {add*apply")[0]
    + """sp {add*below (state <s> ^superstate <t>) (<t> ^operator.from <n>)
    --> (<t> ^count <n> - (+ <n> 1))}"""
)

# The fast suite of Soar's do_performance_test.sh: each agent's `run`, and how often it is repeated
# after init-soar.
PERFORMANCE_TESTS = {
    "wait": ("run 1000000", 0),
    "wait_learning": ("run 1000000", 0),
    "arithmetic": ("run", 0),
    "arithmetic_learning": ("run", 3),
    "Teach_Soar_90_Games": ("run 10000", 0),
    "FactorizationStressTest": ("run", 0),
    "FactorizationStressTest_learning": ("run", 0),
    "fifteen": ("run 5000", 0),
    "fifteen_learning": ("run 500", 0),
    "count-test-5000": ("run", 0),
    "count-test-5000_learning": ("run", 0),
    "mac-planning": ("run 300", 3),
    "mac-planning_learning": ("run 165", 32),
    "water-jug-lookahead": ("run 10000", 0),
    "water-jug-lookahead_learning": ("run 102", 100),
}
# We cannot read a saved network, so both engines get its source, which lies beside it.
SAVED_NETWORK = "rete-net -l count-test-5000.soarx"
ITS_SOURCE = "count-test-files/count-test/count-test_source.soar"
RETIRED_SETTINGS = re.compile(r"^chunk [lr]hs-repair on$", re.MULTILINE)  # Soar 9.6.5 refuses them
QUIET = ["trace 0", "output agent-writes off", "srand 3"]
AFRESH = ["init-soar", "excise -c", "srand 3"]
SOAR_COMMAND = """
import sys, soar_sml
kernel = soar_sml.Kernel.CreateKernelInCurrentThread(True, 0)
agent = kernel.CreateAgent("peer")
agent.SetOutputLinkChangeTracking(False)
for line in ("output enabled off", "soar timers off", f'source "{sys.argv[1]}"'):
    agent.ExecuteCommandLine(line)
    assert agent.GetLastCommandLineResult(), line
print(f"after {agent.GetDecisionCycleCounter():,} decisions")
kernel.Shutdown()
"""


class Workload(NamedTuple):
    """An agent, run from a fresh start under each of `seeds` seeds."""

    title: str
    file: Path
    decisions: int
    seeds: int
    target: float | None
    chunking: str | None = None  # in place of the file's own setting


def workloads(soar: Path, agents: Path) -> list[Workload]:
    """Return the public agents that we time."""
    tests, timed = soar / "UnitTests/SoarTestAgents", soar / "PerformanceTests/TestAgents"
    look_ahead = {
        "blocks world": agents / "BW-LA/BW-LA.soar",
        "eight puzzle": agents / "eight-puzzle/eight-puzzle.soar",
        "missionaries": agents / "mac-planning/mac-planning.soar",
        "water jugs": timed / "water-jug-lookahead.soar",
    }
    return [
        Workload("Towers of Hanoi", tests / "FunctionalTests_testTowersOfHanoi.soar", 3000, 3, 2.5),
        Workload("arithmetic", timed / "arithmetic.soar", 10_000, 1, 2.5),
        Workload("factorization", timed / "FactorizationStressTest.soar", 10_000, 1, None),
        *[
            Workload(f"look-ahead, {title}{note}", file, 300, 8, 4, chunking)
            for title, file in look_ahead.items()
            for note, chunking in (("", "never"), (", chunking", "always"))
        ],
    ]


def seconds(work: Callable[[], object]) -> float:
    """Return the CPU time that `work` takes."""
    gc.collect()
    start = time.process_time()
    work()
    return time.process_time() - start


@contextmanager
def through_sml(file: Path, module: Any = sml) -> Iterator[tuple[Any, Any]]:
    """Give a kernel and an agent with `file` loaded, and all tracing and timing off."""
    kernel = module.Kernel.CreateKernelInCurrentThread(True, 0)  # 0: no listener
    agent = kernel.CreateAgent("peer")
    try:
        report = agent.ExecuteCommandLine(f'source "{file.resolve()}"')
        if not agent.GetLastCommandLineResult():
            raise RuntimeError(report)
        for command in ("trace 0", "output enabled off", "soar timers off"):
            agent.ExecuteCommandLine(command)
        yield kernel, agent
    finally:
        kernel.Shutdown()


def engine_with(file: Path) -> Engine:
    """Return an engine with `file` loaded."""
    engine = Engine()
    load(engine, read_program(file))
    return engine


def soar_on(workload: Workload) -> float:
    """Return real Soar's time per decision."""
    total, decisions = 0.0, 0
    for seed in range(1, workload.seeds + 1):
        with through_sml(workload.file) as (_, agent):
            agent.ExecuteCommandLine(f"srand {seed}")
            if workload.chunking:
                agent.ExecuteCommandLine(f"chunk {workload.chunking}")
            total += seconds(partial(agent.RunSelf, workload.decisions))
            decisions += agent.GetDecisionCycleCounter()
    return total / decisions


def ours_on(workload: Workload, shuffle: int = 0) -> float:
    """Return our time per decision. `shuffle` seeds a random order of each rule's conditions."""
    total, decisions = 0.0, 0
    for seed in range(1, workload.seeds + 1):
        engine, generator = engine_with(workload.file), random.Random(shuffle)
        for rule in engine.recognition if shuffle else []:
            conditions = generator.sample(rule.conditions, len(rule.conditions))
            engine.add(rule._replace(conditions=tuple(conditions)))
        engine.seed(seed)
        engine.settings.chunking = workload.chunking or engine.settings.chunking
        total += seconds(partial(engine.run, workload.decisions))
        decisions += engine.decisions
    return total / decisions


def sml_on_grid(module: Any, file: Path, moves: int, loop: bool) -> float:
    """Return the time per move of an SML script in the grid world."""
    grid = grid_world.Grid(moves)
    with through_sml(file, module) as (kernel, agent):
        script = partial(grid_world.drive_by_sml, module, kernel, agent, grid, GRID_STEPS, loop)
        return seconds(script) / grid.steps


def ours_on_grid(file: Path, moves: int) -> float:
    """Return our time per move in the grid world, through `SoarAgent`."""
    grid, agent = grid_world.Grid(moves), SoarAgent(file)
    return seconds(partial(grid_world.drive, agent, grid, GRID_STEPS)) / grid.steps


def least(*measures: Callable[[], float]) -> list[float]:
    """Take the measures in turn, so that each meets the same load, and keep the least of each."""
    rounds = [[measure() for measure in measures] for _ in range(ROUNDS)]
    return [min(times) for times in zip(*rounds, strict=True)]


def time_agents(agents: list[Workload]) -> None:
    """Print the time per decision of the public agents."""
    print("| Agent | Soar, µs a decision | cogarch | Ratio | Target |\n|---|--:|--:|--:|--:|")
    for workload in agents:
        soar, ours = least(partial(soar_on, workload), partial(ours_on, workload))
        times = f"{soar * 1e6:.0f} | {ours * 1e6:.0f} | {ours / soar:.2f}"
        print(f"| {workload.title} | {times} | {workload.target or ''} |", flush=True)


def performance_test(folder: Path, name: str) -> str:
    """Return a program that loads one of Soar's performance tests and runs it as Soar's do."""
    text = RETIRED_SETTINGS.sub("", (folder / f"{name}.soar").read_text(encoding="utf-8"))
    text = text.replace(SAVED_NETWORK, f'source "{(folder / ITS_SOURCE).resolve()}"')
    run, repeats = PERFORMANCE_TESTS[name]
    return "\n".join([text, *QUIET, run, *[*AFRESH, run] * repeats])


def time_commands(folder: Path) -> None:
    """Print the time of a whole process on each of Soar's performance tests."""
    print("\n| Agent | Runs | Last run's decisions: Soar; cogarch | Soar, s | cogarch, s | Ratio |")
    print("|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "agent.soar")
        for name, (_, repeats) in PERFORMANCE_TESTS.items():
            file.write_text(performance_test(folder, name), encoding="utf-8")
            print(f"| {name} | {1 + repeats} | {compare_commands(file)} |", flush=True)
        file.write_text("\n".join([*QUIET, "run 1"]), encoding="utf-8")
        print(f"| no rules: start-up, which is part of each row | 1 | {compare_commands(file)} |")


def compare_commands(file: Path) -> str:
    """Run a program in Soar and with `cogarch run`, in turn, and return the cells of a row."""
    both = (sys.executable, "-c", SOAR_COMMAND), (*commands.COGARCH, "run")
    rounds = [[commands.run(*command, file) for command in both] for _ in range(ROUNDS)]
    soar, ours = (min(run.cpu for run in runs) for runs in zip(*rounds, strict=True))
    made = [re.findall(r"after (\S+) decision", run.output)[-1] for run in rounds[0]]
    return f"{'; '.join(made)} | {soar:.2f} | {ours:.2f} | {ours / soar:.2f}"


def time_coupling() -> None:
    """Print the time per step of a coupled agent, by each way in which a user can write it."""
    print("\n| Rules | Moves | Script | Soar, µs | `cogarch.sml` | `SoarAgent` |")
    print("|--:|--:|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "grid.soar")
        for count, moves in ((10, 8), (1000, 8), (10_000, 8), (10, 1), (1000, 1)):
            file.write_text(grid_world.rules(count), encoding="utf-8")
            scripts = [
                partial(sml_on_grid, module, file, moves, loop)
                for loop in (True, False)
                for module in (sml, cogarch.sml)
            ]
            own, *times = least(partial(ours_on_grid, file, moves), *scripts)
            for title, soar, layer in (("loop", *times[:2]), ("update event", *times[2:])):
                ours = " | ".join(f"{each * 1e6:.0f} ({each / soar:.2f})" for each in (layer, own))
                print(f"| {count:,} | {moves} | {title} | {soar * 1e6:.0f} | {ours} |", flush=True)
        file.write_text(grid_world.rules(10_000), encoding="utf-8")
        [loading] = least(partial(seconds, partial(engine_with, file)))
    print(f"\nLoading the 10,000 rules takes {loading:.2f} s (target: 2 s).")


def time_orders(agents: list[Workload]) -> None:
    """Print how much the order in which conditions are written changes the time."""
    print("\n| Agent | Slowest over fastest, of 4 orders of its conditions |\n|---|--:|")
    for workload in agents:
        times = least(*[partial(ours_on, workload, shuffle) for shuffle in range(4)])
        print(f"| {workload.title} | {max(times) / min(times):.2f} |")


def measure_memory() -> None:
    """Print the most blocks of memory in use, early in a long run and through all of it."""
    print("\n| Agent | Most blocks in 100,000 decisions | In 1,000,000 |\n|---|--:|--:|")
    programs = {
        "counter": COUNTER,
        "counter in one long substate": COUNTER_IN_SUBSTATE,
        "counter, with a substate and a result for each step": COUNTER_BY_RESULTS,
        "Python grid world": grid_world.rules(10),
    }
    for title, text in programs.items():
        agent, grid, blocks = SoarAgent(text), grid_world.Grid(), []
        run = partial(grid_world.drive, agent, grid) if "input-link" in text else agent.run
        gc.collect()
        for _ in range(1000):
            run(1000)
            blocks.append(sys.getallocatedblocks())
        assert agent.decisions == 1_000_000
        print(f"| {title} | {max(blocks[:100]):,} | {max(blocks):,} |")


def main() -> None:
    """Run the parts that the command line asks for."""
    parts = ["time", "commands", "coupling", "order", "memory"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("soar", type=Path)
    parser.add_argument("agents", type=Path)
    parser.add_argument("--only", choices=parts, action="append")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # about the public agents' rules
    agents, wanted = workloads(arguments.soar, arguments.agents), arguments.only or parts
    print(f"The engine is {'not ' if INTERPRETED else ''}compiled.\n")
    if "time" in wanted:
        time_agents(agents)
    if "commands" in wanted:
        time_commands(arguments.soar / "PerformanceTests/TestAgents")
    if "coupling" in wanted:
        time_coupling()
    if "order" in wanted:
        time_orders([each for each in agents if each.chunking != "always" and each.target])
    if "memory" in wanted:
        measure_memory()


if __name__ == "__main__":
    main()
