"""Running `cogarch` and its peers as users do, in a process of their own."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

# -P keeps the checkout off the path, so that the installed build is what is measured.
COGARCH = (sys.executable, "-P", "-m", "cogarch")


class Run(NamedTuple):
    """What a command printed, and what it cost."""

    output: str
    seconds: float
    cpu: float
    megabytes: float

    def objects(self) -> list[dict[str, Any]]:
        """Return the JSON objects that it printed."""
        return [json.loads(line) for line in self.output.splitlines()]


def run(*words: object, folder: Path | None = None, env: dict[str, str] | None = None) -> Run:
    """Run a command, which may end with status 1: "not all solved"."""
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        began = time.perf_counter()
        command = [str(word) for word in words]
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            cwd=folder,
            env=os.environ | (env or {}),
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 1):
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        return Run(output.read(), seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def solve(*words: object) -> Run:
    """Run `cogarch sokoban solve --json`."""
    return run(*COGARCH, "sokoban", "solve", "--json", *words)


def table(heading: list[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is ready."""
    for row in chain([heading, ["---"] * len(heading)], rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
