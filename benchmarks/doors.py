"""What a user waits for: start-up at each door, the same work through each, and ten times the work.

Run `python -m benchmarks.doors`. All inputs are generated. It needs nbclient and ipykernel.
"""

import sys
import tempfile
from pathlib import Path

import nbformat

from benchmarks.commands import COGARCH, Run, run, table

COUNTER = """
sp {{start (state <s> ^superstate nil -^n) --> (<s> ^operator <o> +) (<o> ^name start)}}
sp {{start*apply (state <s> ^operator.name start) --> (<s> ^n 0)}}
sp {{add (state <s> ^n <n>) --> (<s> ^operator <o> +) (<o> ^name add ^from <n>)}}
sp {{add*apply (state <s> ^operator.from <n>) --> (<s> ^n <n> - (+ <n> 1)){keep}}}
sp {{done (state <s> ^n {last}) --> (halt)}}
"""
SOLVE = """
from cogarch import Agent
from scenarios.sokoban import Sokoban, read_levels
agent = Agent()
assert all(agent.solve(Sokoban(level.board)).solved for level in read_levels("levels{0}.txt"))
"""
RUN = """
from cogarch.engine import Engine
from cogarch.language import load, read_program
engine = Engine()
load(engine, read_program("count{0}.soar"))
assert engine.run() == "halt"
"""
EXECUTE = "import nbclient, nbformat, sys; nbclient.execute(nbformat.read(sys.argv[1], 4))"


def make_inputs(folder: Path) -> None:
    for count in (1, 1_000, 10_000):
        generate = "sokoban", "generate", "--seed", count, "--count", count
        run(*COGARCH, *generate, "-o", f"levels{count}.txt", folder=folder)
    for last in (10, 100_000):
        (folder / f"count{last}.soar").write_text(COUNTER.format(last=last, keep=""))
    for size in (10_000, 100_000):
        (folder / f"memory{size}.soar").write_text(
            COUNTER.format(last=size, keep=" (<s> ^was <n>)")
        )
        rules = (f"sp {{is*{n} (state <s> ^n {n}) --> (<s> ^seen {n})}}\n" for n in range(size))
        (folder / f"rules{size}.soar").write_text(
            "".join(rules) + COUNTER.format(last=size, keep="")
        )


def best(folder: Path, *words: object, times: int = 3) -> Run:
    return min((run(*words, folder=folder) for _ in range(times)), key=lambda one: one.seconds)


def doors(folder: Path, command: tuple[object, ...], code: str, times: int) -> list[str]:
    """Time the same work as a command, as a script and as a notebook."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    nbformat.write(notebook, folder / "door.ipynb")
    ways = (
        (*COGARCH, *command),
        (sys.executable, "-c", code),
        (sys.executable, "-c", EXECUTE, "door.ipynb"),
    )
    return [f"{best(folder, *way, times=times).seconds:.2f} s" for way in ways]


def main() -> None:
    """Print three tables."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        make_inputs(folder)
        one = *COGARCH, "sokoban", "solve", "levels1.txt"
        cold = run(*one, folder=folder, env={"NUMBA_CACHE_DIR": str(folder / "kernels")})
        first = [
            ["`--help`", f"{best(folder, *COGARCH, '--help').seconds:.2f} s"],
            ["the very first level, with the compiling of kernels", f"{cold.seconds:.1f} s"],
            ["`demo`", f"{best(folder, *COGARCH, 'demo', times=2).seconds:.1f} s"],
        ]
        table(["Command", "Time"], first)

        rows: list[list[object]] = [["nothing", "", *doors(folder, ("--version",), "pass", 3)[1:]]]
        for last, times in ((10, 3), (100_000, 2)):
            command = "run", f"count{last}.soar", "--json", "--decisions", last + 2
            rows.append(
                [
                    f"a Soar program, {last:,} decisions",
                    *doors(folder, command, RUN.format(last), times),
                ]
            )
        for count, times in ((1, 3), (1_000, 1)):
            command = "sokoban", "solve", f"levels{count}.txt"
            rows.append(
                [
                    f"Sokoban from no rules, {count:,} levels",
                    *doors(folder, command, SOLVE.format(count), times),
                ]
            )
        table(["Work", "Command line", "Python", "Notebook"], rows)

        rows = []
        for what, small, command in (
            ("levels, learning", 1_000, "sokoban solve levels{}.txt"),
            ("rules, and as many decisions", 10_000, "run rules{0}.soar --json --decisions 200000"),
            (
                "elements, and as many decisions",
                10_000,
                "run memory{0}.soar --json --decisions 200000",
            ),
        ):
            runs = [
                run(*COGARCH, *command.format(n).split(), folder=folder)
                for n in (small, 10 * small)
            ]
            rows.append(
                [f"{small:,} {what}", *(f"{r.cpu:.1f} s, {r.megabytes:,.0f} MB" for r in runs)]
            )
        table(["Input", "As given", "Ten times as much"], rows)


if __name__ == "__main__":
    main()
