"""Time `cogarch experiment` with one job and with two, start-up and plotting included.

This one needs the wall clock, so it means something only on a machine with two idle cores.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from statistics import median

from benchmarks.commands import table


def timed(scenario: str, seeds: int, jobs: int) -> tuple[float, str]:
    """Run a scenario into an empty store. Return the seconds, and the comparison that it prints."""
    with tempfile.TemporaryDirectory() as folder:
        options = [f"--seeds={seeds}", f"--jobs={jobs}", f"--output={folder}"]
        command = [sys.executable, "-m", "cogarch", "experiment", scenario, *options]
        began = time.perf_counter()
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        return time.perf_counter() - began, printed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario", nargs="?", default="transfer")
    parser.add_argument("--seeds", type=int, default=8)
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    timed(given.scenario, 1, 1)  # compiles the kernels, if need be
    load = os.getloadavg()[0]
    pairs = [
        [timed(given.scenario, given.seeds, jobs) for jobs in (1, 2)] for _ in range(given.repeats)
    ]
    one, two = (median(seconds for seconds, _ in runs) for runs in zip(*pairs, strict=True))
    same = len({printed for pair in pairs for _, printed in pair}) == 1
    row = {
        "Scenario": f"{given.scenario}, {given.seeds} seeds",
        "One job": f"{one:.1f} s",
        "Two jobs": f"{two:.1f} s",
        "Speed-up": f"{one / two:.2f}",
        "Same table": "yes" if same else "NO",
        "Load average before, after": f"{load:.1f}, {os.getloadavg()[0]:.1f}",
    }
    table(list(row), [list(row.values())])


if __name__ == "__main__":
    main()
