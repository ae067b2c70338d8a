"""Large Sokoban levels from no knowledge, beside Festival, written rules, and each part left out.

Run `python -m benchmarks.long_levels LEVELS [--festival BINARY] [--only PART ...]`. LEVELS holds
`collections/`. Each run has one core.
"""

import argparse
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage

from benchmarks.commands import solve, table
from benchmarks.transfer import BY_HAND, by_hand, festival_results, pushes, replayed
from cogarch.learning.loop import PARTS
from scenarios.sokoban import read_levels

COLLECTIONS = ("Original.xsb", "Sasquatch.txt", "Microban.txt")
SECONDS, SHORT = 60, 3
# Beside the five for small levels. These were chosen on other collections.
FOR_LARGE = BY_HAND | {
    "packs": ("^packed-change > 0", "= 3"),
    "unpacks": ("^packed-change < 0", "= -2"),
    "joins": ("^rooms-change < 0", "= 2"),
    "divides": ("^rooms-change > 0", "= -1"),
    "early": ("^early-change > 0", "= -1"),
}


def solved(file: Path, *options: object) -> list[object]:
    """Return the levels solved, the time of the run, its memory, and the mean pushes."""
    timed = solve(file, *options)
    lengths = [pushes(result) for result in replayed(file, timed) if result["solved"]]
    cost = f"{timed.seconds:,.0f} s", f"{timed.megabytes:,.0f} MB"
    return [len(lengths), *cost, f"{sum(lengths) / max(len(lengths), 1):.0f}"]


def festival(binary: Path, file: Path) -> list[object]:
    """Return the levels that it solves in `SECONDS` each and in `SHORT`, and its time."""
    times, before = [], getrusage(RUSAGE_CHILDREN).ru_utime
    for level in range(1, len(read_levels(file)) + 1):
        began = getrusage(RUSAGE_CHILDREN).ru_utime
        with tempfile.TemporaryDirectory() as folder, suppress(subprocess.TimeoutExpired):
            words = [binary, file.resolve(), "-cores", 1, "-level", level, "-out_dir", folder]
            subprocess.run(
                [*map(str, words)],
                cwd=folder,
                input=b"",
                capture_output=True,
                check=False,
                timeout=SECONDS,
            )
            if any(festival_results(Path(folder))):
                times.append(getrusage(RUSAGE_CHILDREN).ru_utime - began)
    spent = getrusage(RUSAGE_CHILDREN).ru_utime - before
    return [len(times), sum(each < SHORT for each in times), f"{spent:,.0f} s"]


def baselines(file: Path) -> list[object]:
    """Return the levels solved in `SHORT`: learning, by written rules, and with no rules."""
    with tempfile.TemporaryDirectory() as folder:
        written = "--frozen", "--load", by_hand(Path(folder), FOR_LARGE)
        return [solved(file, "--seconds", SHORT, *o)[0] for o in ((), written, ("--frozen",))]


def main() -> None:
    """Print a table for each part."""
    parts = "learning", "festival", "baselines", "ablation"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("levels", type=Path)
    parser.add_argument("--festival", type=Path, help="a Festival binary")
    parser.add_argument("--only", nargs="*", choices=parts, default=parts)
    parser.add_argument("--collections", nargs="*", default=COLLECTIONS)
    given = parser.parse_args()
    files = [given.levels / "collections" / name for name in given.collections]
    if "learning" in given.only:
        rows = ([file.stem, *solved(file, "--seconds", SECONDS)] for file in files)
        table(["Levels", f"Solved in {SECONDS} s", "Time", "Memory", "Pushes"], rows)
    if "festival" in given.only and given.festival:
        rows = ([file.stem, *festival(given.festival.resolve(), file)] for file in files)
        table(["Levels", f"Festival, in {SECONDS} s", f"in {SHORT} s", "Time"], rows)
    if "baselines" in given.only:
        rows = ([file.stem, *baselines(file)] for file in files)
        table([f"Solved in {SHORT} s", "Learning", "Ten written rules", "No rules"], rows)
    if "ablation" in given.only:
        rows = ([p, solved(files[0], "--seconds", SHORT, "--without", p)[0]] for p in PARTS)
        table(["Without", f"Solved in {SHORT} s, of {files[0].stem}"], rows)


if __name__ == "__main__":
    main()
