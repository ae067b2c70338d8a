"""Run every benchmark, and print the tables of docs/benchmarks.md.

Install the compiled build with the dev extra, and run `python -m benchmarks` in the checkout. A
benchmark whose data or peer is not given is skipped, and named.
"""

import argparse
import compileall
import subprocess
import sys
import sysconfig
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

CHECKOUT = Path(__file__).parent.parent
# The checkout goes last on the path, so that the installed build is what is measured.
LAUNCH = """
import runpy, sys
sys.path.append(sys.argv.pop(1))
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""
PYTHON = (sys.executable, "-Pu", "-c", LAUNCH)
IN_TURN = ("transfer", "export", "distil")  # the first learns what the others read
ALONE = ("doors", "levels", "workbench", "experiments")  # timed by the clock, on idle cores


def plan(given: argparse.Namespace, kept: Path) -> dict[str, list[object] | None]:
    """Return each benchmark's arguments, or None if some are missing. The longest are first."""
    levels, agents = given.levels, given.soar and given.agents and [given.soar, given.agents]
    festival = ["--festival", given.festival] if given.festival else []
    lama = ["--lama", given.lama] if given.lama else []
    microban = ["--levels", levels / "collections/Microban.txt"] if levels else []
    learned, plot = [kept / "local.zip", kept / "informed.zip"], kept / "distil.svg"
    return {
        "long_levels": levels and [levels, *festival],
        "planning": given.planning
        and [given.planning, "--seeds", 0, 1, 2, *lama, "--results", kept / "planning.jsonl"],
        "transfer": levels and [levels, "--keep", kept, *festival],
        "export": levels and [kept / "informed.zip", levels / "boxoban/hard"],
        "distil": levels and [levels / "boxoban/hard/000.txt", *learned, "--plot", plot],
        "classical": given.classical
        and [given.classical, *lama, "--results", kept / "classical.jsonl"],
        "programs": [],
        "soar": agents,
        "gym": [],
        "facts": [],
        "rgoal": ["speed", "taxi", "one-box", *microban],
        "repair": [],
        "puzzle": [],
        "modules": [given.agents] if given.agents else [],
        "c45": [],
        "faults": [],
        "manifest": agents and given.manifest and [given.manifest, *agents],
        "games": given.games and [given.games, "--games", 2],
        "soar_rl": [],
        "cellars": [],
        "doors": [],
        "levels": levels and [levels / "boxoban/unfiltered/train"],
        "workbench": [],
        "experiments": [],
    }


def passes(benchmarks: dict[str, list[object] | None], kept: Path, names: list[str]) -> bool:
    """Run these in turn. Each is printed whole, since another job may be printing too."""
    passed = True
    for name in names:
        if (arguments := benchmarks[name]) is None:
            print(f"## {name}\n\nSkipped: its data was not given.\n", flush=True)
            continue
        if (section := kept / f"{name}.md").exists():
            print(f"{section.read_text()}(From {section}.)\n", flush=True)
            continue
        command, began = [*PYTHON, CHECKOUT, f"benchmarks.{name}", *arguments], time.monotonic()
        done = subprocess.run([*map(str, command)], stdout=subprocess.PIPE, text=True, check=False)
        text = f"## {name} ({time.monotonic() - began:,.0f} s)\n\n{done.stdout}"
        print(text, flush=True)
        if done.returncode == 0:
            section.write_text(text)
        passed &= done.returncode == 0
    return passed


def main() -> int:
    """Return 1 if a benchmark failed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these benchmarks")
    parser.add_argument("--levels", type=Path, help="a folder with boxoban/ and collections/")
    parser.add_argument("--festival", type=Path, help="a Festival binary")
    parser.add_argument("--soar", type=Path, help="a checkout of SoarGroup/Soar")
    parser.add_argument("--agents", type=Path, help="a checkout of SoarGroup/Agents")
    parser.add_argument("--manifest", type=Path, help="a list of their agents")
    parser.add_argument("--games", type=Path, help="a checkout of Domains-Eaters-TankSoar")
    parser.add_argument("--planning", type=Path, help="a checkout of ipc2023-learning/benchmarks")
    parser.add_argument("--classical", type=Path, help="a checkout of aibasel/downward-benchmarks")
    parser.add_argument("--lama", type=Path, help="Fast Downward's fast-downward.py")
    parser.add_argument("--keep", type=Path, help="a folder for results; a stopped run goes on")
    parser.add_argument("--jobs", type=int, default=1, help="how many to run at once, a core each")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        (kept := given.keep or Path(folder)).mkdir(exist_ok=True)
        benchmarks = plan(given, kept)
        if unknown := set(given.names) - benchmarks.keys():
            parser.error(f"no benchmark {min(unknown)}: choose among {', '.join(benchmarks)}")
        names, run = given.names or [*benchmarks], partial(passes, benchmarks, kept)
        jobs = [[name] for name in names if name not in IN_TURN + ALONE]
        if in_turn := [name for name in IN_TURN if name in names]:
            jobs.insert(names.index(in_turn[0]), in_turn)
        compileall.compile_dir(sysconfig.get_path("purelib"), quiet=2)  # as pip does, but not uv
        passed = [run([name for name in names if name in ALONE])]
        with ThreadPoolExecutor(given.jobs) as pool:
            passed += pool.map(run, jobs)
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
