"""The Learning Track of the 2023 planning competition: `cogarch pddl solve` beside LAMA.

    python -m benchmarks.planning FOLDER [--lama fast-downward.py] [--seeds 0 1 2] [--only NAME ...]

FOLDER has a folder for each domain, with `domain.pddl`, `training/easy` and `testing/TIER`. Results
are added to a file as they come, so a run can be stopped and resumed, or shared among processes.
"""

import argparse
import json
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import psutil

from benchmarks.commands import table
from tests.replay import valid

SECONDS, PATIENCE = 20, 3  # a tier ends after so many failures in a row
ONE_SEED = ("rovers", "sokoban")  # each further one would take ten minutes
TIERS = ("easy", "medium", "hard")
Result = dict[str, Any]


def in_order(folder: Path) -> list[Path]:
    """Return a folder's problems, by the numbers in their names."""
    return sorted(folder.glob("*.pddl"), key=lambda p: [*map(int, re.findall(r"\d+", p.name))])


def ours(command: list[Any]) -> Iterator[Result]:
    """Yield what `pddl solve` prints for each problem, with its CPU time and the peak memory."""
    program = shutil.which("cogarch", path=Path(sys.executable).parent)
    arguments = [program, "pddl", "solve", *map(str, command), "--json"]
    with psutil.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        before = peak = 0.0
        try:
            for line in process.stdout:
                used = sum(process.cpu_times()[:2])
                status = Path(f"/proc/{process.pid}/status").read_text()
                peak = max([peak, *(int(n) / 1e6 for n in re.findall(r"VmHWM:\s*(\d+)", status))])
                yield {**json.loads(line), "cpu": used - before, "gb": peak}
                before = used
        except GeneratorExit:
            process.kill()


def lama(driver: Path, domain: Path, problems: Iterable[Path]) -> Iterator[Result]:
    """Yield LAMA's first plan for each problem."""
    for problem in problems:
        limits = ["--overall-time-limit", str(SECONDS), "--overall-memory-limit", "8G"]
        command = [sys.executable, driver, "--alias", "lama-first", *limits, domain, problem]
        with tempfile.TemporaryDirectory() as folder:
            before = children().ru_utime + children().ru_stime
            subprocess.run(command, cwd=folder, capture_output=True, check=False)
            found = Path(folder, "sas_plan")
            plan = re.findall(r"(?m)^\(.*\)", found.read_text()) if found.exists() else None
        yield {"plan": plan, "cpu": children().ru_utime + children().ru_stime - before}


def children() -> resource.struct_rusage:
    """Return what the finished subprocesses have used."""
    return resource.getrusage(resource.RUSAGE_CHILDREN)


def checked(domain: Path, problems: list[Path], results: Iterator[Result]) -> Iterator[Result]:
    """Replay each plan. One that took longer than the limit, reading included, does not count."""
    failures = 0
    with closing(results):
        for problem, result in zip(problems, results, strict=False):
            plan = result.pop("plan")
            if plan is not None and not valid(domain, problem, plan):
                raise AssertionError(f"the plan for {problem} is wrong")
            steps = len(plan) if plan is not None and result["cpu"] <= SECONDS else None
            yield {**result, "problem": problem.name, "steps": steps}
            failures = failures + 1 if steps is None else 0
            if failures == PATIENCE:
                return


def measure(folder: Path, who: str, driver: Path | None, known: Path) -> Result:
    """Train, unless `who` is LAMA, and then play each tier. `who` is otherwise a seed."""
    domain, record = folder / "domain.pddl", {"domain": folder.name, "who": who}
    if who != "lama":
        before, known = children(), known / f"{folder.name}-{who}.zip"
        options = ["--save", known, "--overwrite", "--seed", who]
        training = [*ours([domain, *in_order(folder / "training/easy"), *options])]
        record["training"] = sum(children()[:2]) - sum(before[:2])
        record["gb"] = max(each["gb"] for each in training)
        from cogarch import Knowledge

        record["rules"] = len(Knowledge.read(known).rules)
    for tier in TIERS:
        problems = in_order(folder / "testing" / tier)
        if who == "lama":
            results = lama(driver, domain, problems)
        else:
            results = ours([domain, *problems, "--load", known, "--frozen", "--seconds", SECONDS])
        record[tier] = [*checked(domain, problems, results)] if problems else []
    return record


def solved(record: Result) -> dict[str, Result]:
    """Return the results that have a plan, by the problem's path in the competition's tables."""
    return {
        f"{record['domain']}/testing/{tier}/{each['problem']}": each
        for tier in TIERS
        for each in record[tier]
        if each["steps"] is not None
    }


def report(records: dict[tuple[str, str], Result], best: dict[str, int]) -> None:
    """Print a row a domain. Figures for several seeds stand side by side."""
    rows, totals = [], defaultdict(float)
    for domain in sorted({domain for domain, _ in records}):
        seeds = [r for (d, who), r in sorted(records.items()) if d == domain and who != "lama"]
        if not seeds:
            continue
        mine = solved(seeds[0])
        theirs = solved(records[domain, "lama"]) if (domain, "lama") in records else {}
        both = [name for name in mine.keys() & theirs.keys() if "/easy/" not in name]
        known = best or {
            name: min(each[name]["steps"] for each in (mine, theirs) if name in each)
            for name in {*mine, *theirs}
        }
        figures = {}
        for side, results in (("", mine), ("LAMA ", theirs)):
            ratios = (known[name] / max(each["steps"], 1) for name, each in results.items())
            figures[f"{side}solved"] = len(results)
            figures[f"{side}quality"] = sum(min(ratio, 1) for ratio in ratios)
            figures[f"{side}CPU s"] = sum(results[name]["cpu"] for name in both)
        for name, figure in figures.items():
            totals[name] += figure
        peak = max(each["gb"] for r in seeds for part in TIERS for each in [r, *r[part]])
        rows.append(
            [
                domain,
                *(f"{figure:.0f}" for figure in figures.values()),
                " ".join(str(len(solved(each))) for each in seeds),
                " ".join(str(each["rules"]) for each in seeds),
                f"{max(each['training'] for each in seeds):.0f}",
                f"{peak:.1f}",
            ]
        )
    rows.append(["all", *(f"{figure:.0f}" for figure in totals.values()), "", "", "", ""])
    table(["Domain", *totals, "Solved, by seed", "Rules", "Training s", "GB"], rows)
    print("CPU s is for the medium and hard problems that both solve.")


def compare(
    root: Path, seeds: list[str], driver: Path | None, results: Path, only: Iterable[str] = ()
) -> None:
    """Measure what the results file lacks, and print the table."""
    results.parent.mkdir(exist_ok=True)
    results.touch()

    def records() -> dict[tuple[str, str], Result]:
        lines = map(json.loads, results.read_text().splitlines())
        return {(record["domain"], record["who"]): record for record in lines}

    for name in only or sorted(p.parent.name for p in root.glob("*/domain.pddl")):
        for who in [*(seeds[:1] if name in ONE_SEED else seeds), *["lama"] * bool(driver)]:
            if (name, who) not in records():
                record = measure(root / name, who, driver, results.parent)
                with results.open("a") as file:
                    file.write(json.dumps(record) + "\n")
    bounds = root / "solutions/upper_bounds.json"
    report(records(), json.loads(bounds.read_text()) if bounds.exists() else {})


def main() -> None:
    """Read the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--lama", type=Path, help="the driver of the package up-fast-downward")
    parser.add_argument("--seeds", nargs="*", default=["0"])
    parser.add_argument("--only", nargs="*", default=(), help="domains")
    parser.add_argument("--results", type=Path, default=Path("planning-results/results.jsonl"))
    given = parser.parse_args()
    compare(given.folder.resolve(), given.seeds, given.lama, given.results, given.only)


if __name__ == "__main__":
    main()
