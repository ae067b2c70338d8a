"""Soar-RL and the two long-term memories, beside real Soar. Use a compiled install.

    python -m benchmarks.modules [AGENTS_REPOSITORY] [--only smem epmem recording kills rl distil]

A query is timed as an agent makes it: the CPU time of a decision that asks, less that of a decision
that makes the same cue and does not ask. So it includes putting the result in working memory.
"""

import argparse
import gc
import os
import random
import signal
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import soar_sml

from benchmarks.commands import table
from cogarch.engine import Engine
from cogarch.language import execute
from cogarch.modules import databases
from cogarch.modules.epmem import episodic
from cogarch.modules.smem import semantic

CLOCK = """
sp {start (state <s> ^superstate nil -^t) --> (<s> ^operator <o> +) (<o> ^to 1)}
sp {step (state <s> ^superstate nil ^t <t>) --> (<s> ^operator <o> +) (<o> ^at <t> ^to (+ <t> 1))}
sp {set (state <s> ^operator.to <t>) --> (<s> ^t <t>)}
sp {unset (state <s> ^operator.at <t>) --> (<s> ^t <t> -)}
"""
SEMANTIC_CUES = {  # each with how many times it is asked
    "One memory has it": ("(<c> ^query.key (mod (* <t> 7919) 200000))", 3000),
    "A tenth of them have it": ("(<c> ^query.colour (mod <t> 10))", 3000),
    "Two values, which 1 in 10,000 share": (
        "(<c> ^query <q>) (<q> ^size (mod <t> 100) ^weight (mod (* <t> 7) 97))",
        1000,
    ),
    "The greatest among 2,000": ("(<c> ^query.size (mod <t> 100) ^math-query.key.max yes)", 100),
    "None, of 20,000, fits": (
        "(<c> ^query.colour (mod <t> 10) ^neg-query.weight <any>)",
        20,
    ),
}
# Eight things, each of which changes at its own pace.
SCENE = """
sp {things (state <s> ^superstate nil) --> (<s> ^thing <a> <b> <c> <d> <e> <f> <g> <h>)
    (<a> ^pace 1) (<b> ^pace 3) (<c> ^pace 7) (<d> ^pace 19) (<e> ^pace 53) (<f> ^pace 211)
    (<g> ^pace 997) (<h> ^pace 9973)}
sp {place (state <s> ^t <t> ^thing <x>) (<x> ^pace <p>) --> (<x> ^at (mod (div <t> <p>) 11))}
"""
THING = "(<q> ^thing <x{0}>) (<x{0}> ^pace {0} ^at (mod (* <t> {0}) 11))"
EPISODIC_CUES = {
    "A recent episode matches": ("(<c> ^query.thing.at (mod <t> 11))", 500),
    "One old episode matches": ("(<c> ^query.t (mod (* <t> 7919) 100000))", 500),
    "Three things, as a graph": (
        f"(<c> ^query <q>) {' '.join(map(THING.format, (3, 19, 211)))}",
        20,
    ),
    "None matches wholly": (f"(<c> ^query <q>) (<q> ^absent yes) {THING.format(7)}", 3),
}
RL_AGENTS = {"water-jug-rl": 300, "BW-RL": 30, "BW-Op-Subgoal-RL": 200, "rl-unit": 200}  # runs


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


class RealSoar:
    """An agent in Soar, without its trace or its timers."""

    def __init__(self) -> None:
        self.kernel = soar_sml.Kernel.CreateKernelInCurrentThread(True, 0)
        self.agent = self.kernel.CreateAgent("peer")
        for command in ("trace 0", "soar timers off", "output agent-writes off", "srand 1"):
            self.do(command)

    def do(self, command: str) -> str:
        answer = self.agent.ExecuteCommandLine(command)
        assert self.agent.GetLastCommandLineResult(), answer
        return answer

    def run(self, decisions: int) -> int:
        self.agent.RunSelf(decisions)
        return self.agent.GetDecisionCycleCounter()

    def close(self) -> None:
        self.kernel.Shutdown()


class Ours:
    """The same calls, on our engine."""

    def __init__(self) -> None:
        self.engine = Engine()

    def do(self, command: str) -> str:
        return execute(self.engine, command)

    def run(self, decisions: int) -> int:
        self.engine.run(decisions)
        return self.engine.decisions

    def close(self) -> None:
        del self.engine


def query_times(agent: RealSoar | Ours, memory: str, cues: dict) -> list[tuple[float, float]]:
    """Return, for each cue, the time of the query and that of its whole decision."""
    found = []
    gc.collect()
    for actions, count in cues.values():
        times = []
        for link in ("reward-link", f"{memory}.command"):
            agent.do(f"sp {{ask (state <s> ^superstate nil ^t <t> ^{link} <c>) --> {actions}}}")
            times.append(min(seconds(agent.run, count) for _ in range(3)) / count)
        found.append((times[1] - times[0], times[1]))
    return found


def compare(title: str, cues: dict, soars: list, ours: list) -> None:
    rows = [
        [
            name,
            f"{theirs[0] * 1e6:,.0f}",
            f"{own[0] * 1e6:,.0f}",
            f"{own[0] / theirs[0]:.3f}",
            f"{own[1] / theirs[1]:.3f}",
        ]
        for name, theirs, own in zip(cues, soars, ours, strict=True)
    ]
    table([title, "Soar, µs", "Ours, µs", "Ratio", "Of whole decisions"], rows)


def semantic_additions(memories: int) -> list[str]:
    chance = random.Random(1)
    clauses = [
        f"(@{key + 1} ^key {key} ^colour {chance.randrange(10)} ^size {chance.randrange(100)}"
        f" ^weight {chance.randrange(97)} ^next @{chance.randrange(key + 1) + 1})"
        for key in range(memories)
    ]
    return [
        f"smem --add {{{' '.join(clauses[at : at + 1000])}}}" for at in range(0, memories, 1000)
    ]


def time_semantic(_: Path | None) -> None:
    additions, times = semantic_additions(200_000), []
    for kind in (RealSoar, Ours):
        agent = kind()
        agent.do(f"smem --enable{CLOCK}")
        took = sum(seconds(agent.do, addition) for addition in additions)
        print(f"{kind.__name__}: adding 1,000,000 elements takes {took:.1f} s.")
        times.append(query_times(agent, "smem", SEMANTIC_CUES))
        if isinstance(agent, Ours):
            time_file(semantic(agent.engine).store, "smem")
        agent.close()
    compare("Cue, among 1,000,000 elements", SEMANTIC_CUES, *times)


def time_episodic(_: Path | None) -> None:
    times = []
    for kind in (RealSoar, Ours):
        agent = kind()
        agent.do(f"epmem --enable{CLOCK}{SCENE}")
        print(
            f"{kind.__name__}: 100,000 recorded decisions take {seconds(agent.run, 100_000):.1f} s."
        )
        agent.do("epmem --set trigger none")
        times.append(query_times(agent, "epmem", EPISODIC_CUES))
        if isinstance(agent, Ours):
            time_file(episodic(agent.engine).store, "epmem")
        agent.close()
    compare("Cue, among 100,000 episodes", EPISODIC_CUES, *times)


def time_file(store: databases.Store, kind: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "store.db")
        saving, reading = (
            seconds(databases.write_store, store, path),
            seconds(databases.read_store, path, kind),
        )
        size = path.stat().st_size / 1e6
    print(
        f"Its file has {size:.0f} MB, is saved in {saving:.1f} s, and is read in {reading:.1f} s."
    )


def time_recording(_: Path | None) -> None:
    """A counter changes, beside elements that do not."""
    rows = []
    for still, episodes in ((10, 10_000), (10_000, 10_000), (10, 100_000)):
        costs = []
        for setting in ("off", "on"):
            agent = Ours()
            agent.do(f"epmem --set learning {setting}{CLOCK}")
            for number in range(still):
                agent.engine.add_input(agent.engine.input_link, "still", number)
            agent.run(2)
            took = min(seconds(agent.run, 2000) for _ in range(3)) / 2000
            tracemalloc.start()
            agent.run(episodes)
            costs.append((took, tracemalloc.get_traced_memory()[0]))
            tracemalloc.stop()
        took, size = (on - off for off, on in zip(*costs, strict=True))
        rows.append([f"{still:,}", f"{episodes:,}", f"{took * 1e6:.1f}", f"{size / 1e6:.2f}"])
    table(["Unchanging elements", "Episodes", "µs an episode", "MB in all"], rows)


def kill_while_saving(_: Path | None, kills: int = 200) -> None:
    """A child saves a small store and a large one in turn. The file must always be one of them."""
    rows = []
    for kind in ("smem", "epmem"):
        stores = [filled(kind, size) for size in (500, 1500)]
        whole = midway = 0
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "store.db")
            period = sum(seconds(databases.write_store, store, path) for store in stores)
            for delay in [random.Random(seed).uniform(0, 2 * period) for seed in range(kills)]:
                if (child := os.fork()) == 0:
                    while True:
                        for store in stores:
                            databases.write_store(store, path)
                time.sleep(delay)
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
                whole += contents(databases.read_store(path, kind)) in map(contents, stores)
            midway = len(list(Path(folder).iterdir())) - 1
        rows.append([kind, kills, midway, whole])
    table(["Store", "Kills while saving", "With the new file half made", "Whole after"], rows)


def filled(kind: str, size: int) -> databases.Store:
    agent = Ours()
    if kind == "smem":
        agent.do("\n".join(semantic_additions(size)))
        return semantic(agent.engine).store
    agent.do(f"epmem --enable{CLOCK}{SCENE}")
    agent.run(size)
    return episodic(agent.engine).store


def contents(store: databases.Store) -> object:
    return {name: list(rows) for name, rows in databases.tables_of(store).items()}


def train(agent: RealSoar | Ours, runs: int) -> tuple[float, int]:
    took = decisions = 0
    for _ in range(runs):
        start = time.process_time()
        agent.do("init-soar")
        decisions += agent.run(1000)
        took += time.process_time() - start
    return took, decisions


def time_rl(agents: Path) -> None:
    rows = []
    for name, runs in RL_AGENTS.items():
        costs = []
        for kind in (RealSoar, Ours) * 3:
            agent = kind()
            agent.do(f'source "{agents / name / name}.soar"')
            agent.do("trace 0")
            gc.collect()  # of the last agent, and what loading left to do
            took, decisions = train(agent, runs)
            costs.append(took / decisions * 1e6)
            agent.close()
        theirs, own = min(costs[::2]), min(costs[1::2])
        rows.append([name, runs, f"{theirs:.0f}", f"{own:.0f}", f"{own / theirs:.2f}"])
    table(["Agent", "Runs", "Soar, µs a decision", "Ours", "Ratio"], rows)


def try_distilling(agents: Path) -> None:
    from cogarch.programs.distilling import distil  # late: it may bring numba, and slow the rest

    rows = []
    for name, seed in [*[("water-jug-rl", seed) for seed in range(1, 6)], ("BW-RL", 1)]:
        ours, soar = Ours(), RealSoar()
        for agent in (ours, soar):
            agent.do(f'source "{agents / name / name}.soar"')
        ours.engine.seed(seed)
        train(ours, 200)
        policy = distil(ours.engine, seed=seed)
        soar.do(policy.text)
        in_soar = train(soar, 20)[1] / 20
        soar.close()
        played = policy.by_values.decisions, policy.by_rules.decisions, in_soar
        rows.append([name, seed, policy.values, len(policy.rules), *[f"{n:g}" for n in played]])
    table(["Agent", "Seed", "Values", "Rules", "Decisions by values", "By rules", "In Soar"], rows)


def main() -> None:
    alone = {
        "smem": time_semantic,
        "epmem": time_episodic,
        "recording": time_recording,
        "kills": kill_while_saving,
    }
    parts = {**alone, "rl": time_rl, "distil": try_distilling}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("agents", type=Path, nargs="?", help="a checkout of SoarGroup/Agents")
    parser.add_argument("--only", nargs="+", choices=parts)
    given = parser.parse_args()
    for name in given.only or (parts if given.agents else alone):
        parts[name](given.agents and given.agents.absolute())


if __name__ == "__main__":
    main()
