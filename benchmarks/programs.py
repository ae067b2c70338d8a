"""Soar programs: how fast they load, and how well `cogarch run --learn` solves and generalises.

python -m benchmarks.programs
"""

import contextlib
import gc
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from benchmarks.commands import COGARCH, run, table
from cogarch.engine import Engine
from cogarch.language import load, read_text
from cogarch.workbench.tracer import trace_file
from tests.cogarch.programs import worlds
from tests.oracle import soar_trace

EXAMPLES = Path(__file__).parents[1] / "examples"
# Each example's options, and its fewest decisions: one to set it up, then the known optimum.
PROBLEMS = {
    "water-jugs": ([], 1 + 4),
    "missionaries": (["--failure", "eaten"], 1 + 11),
    "blocks": ([], 1 + 4),
}
SEEDS = range(1, 4)
PRACTICE = {"blocks": (3, 4, 5, 5), "ferry": (2, 3, 3)}  # blocks and cars


def option_rules(count: int) -> str:
    """Rules of the shape that a tree's leaves have."""
    random = Random(1)

    def rule(number: int) -> str:
        a, b, c, d = (f"cell{cell}" for cell in random.sample(range(49), 4))
        tests = f"^{a} wall ^{b} {{ <> box <> wall }} ^{c} {{ > 2 <= 5 }} ^{d} << x y >>"
        actions = f"(<s> ^operator <o> = {random.uniform(-1, 1):.4f} <)"
        return f"sp {{rule*{number} (state <s> ^operator <o> +) (<o> {tests}) --> {actions}}}"

    return "\n".join(map(rule, range(count)))


def loading(count: int) -> list[str]:
    gc.collect()
    text, began = option_rules(count), time.process_time()
    program = read_text(text)
    read = time.process_time()
    load(Engine(), program)
    return [f"{count:,}", f"{read - began:.2f}", f"{time.process_time() - began:.2f}"]


def learning(name: str) -> list[object]:
    options, fewest = PROBLEMS[name]
    program, both = EXAMPLES / f"{name}.soar", Path("both.soar").resolve()
    both.write_text(f'source "{program.as_posix()}"\nsource rules.soar\n')
    command = [sys.executable, "-m", "cogarch", "run", str(program), *options, "--json"]
    runs = []
    for seed in SEEDS:
        learn = [*command, "--learn", "--save", "rules.soar", "--seed", str(seed)]
        learned = json.loads(subprocess.run(learn, capture_output=True, check=True).stdout)
        runs.append([learned, trace_file(both, seed=seed), soar_trace.run(both, 1000, seed)])
    cells = [name, fewest]
    for records in zip(*runs, strict=True):
        impasses = sum(" S " in line for record in records for line in record["trace"])
        cells.append(f"{max(record['decisions'] for record in records)}; {impasses}")
    return cells


def practised(name: str, seed: int) -> list[object]:
    """Learn from small programs, and have Soar solve some ten times as large."""
    make, sizes = getattr(worlds, name), PRACTICE[name]
    for number, size in enumerate(sizes):
        Path(f"{number}.soar").write_text(make(size, f"{seed}/{number}"))
    practice = [word for n in range(len(sizes)) for word in ("--practice", f"{n}.soar")]
    learn = "--learn", *practice, "--save", "rules.soar", "--seed", seed
    seconds = run(*COGARCH, "run", f"{len(sizes) - 1}.soar", *learn).cpu
    decisions, impasses = [], 0
    for control in (Path("rules.soar").read_text(), worlds.BY_HAND[name]):
        decisions.append([])
        for number in range(3):
            Path("large.soar").write_text(make(10 * max(sizes), f"{seed}/large/{number}") + control)
            record = soar_trace.run(Path("large.soar"), 300)
            decisions[-1].append(record["decisions"])
            impasses += sum(" S " in line for line in record["trace"])
    ratios = " ".join(f"{ours / hand:.2f}" for ours, hand in zip(*decisions, strict=True))
    return [name, seed, f"{seconds:.0f}", sum(decisions[0]), sum(decisions[1]), ratios, impasses]


def main() -> None:
    table(["Rules", "CPU seconds to parse", "With the Rete"], map(loading, [1_000, 5_000, 10_000]))
    print(f"Most decisions; impasses, over {len(SEEDS)} seeds:\n")
    heading = ["Program", "Fewest", "With --learn", "Saved rules, here", "In Soar"]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        table(heading, map(learning, PROBLEMS))
        heading = ["Program", "Seed", "Seconds", "Decisions", "By hand", "Ratios", "Impasses"]
        table(heading, (practised(name, seed) for name in PRACTICE for seed in (11, 12, 13)))


if __name__ == "__main__":
    main()
