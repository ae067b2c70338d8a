"""Do the tests catch planted faults? Each is planted alone in a copy of the source.

Run `python -m benchmarks.faults` in a checkout. The exit status is 1 if one goes unnoticed.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.commands import table

CHECKOUT = Path(__file__).parent.parent
# What is broken: the file, its text, the faulty text, and the tests to run.
FAULTS = {
    "the preference order": (
        "cogarch/engine/decision.py",
        "for step in FILTERS:",
        "for step in FILTERS[::-1]:",
        "tests/cogarch/engine",
    ),
    "a terminal reward": (
        "learners/space.py",
        "rewards[VISITED] = self.visited",
        "rewards[VISITED] = self.goal",
        "tests/learners/test_space.py",
    ),
    "the gain ratio": (
        "learners/c45/criterion.py",
        "merit /= scores[",
        "merit *= scores[",
        "tests/learners/c45",
    ),
    "the Base update": (
        "learners/rgoal/updates.py",
        "error = step.reward + next_value - caller.baseline",
        "error = total - caller.baseline",
        "tests/learners/rgoal",
    ),
    "putting the world back": (
        "cogarch/impasses/resolver.py",
        "self.world.put_back()",
        "pass",
        "tests/cogarch/impasses/test_impasses.py",
    ),
}


def first_failure(file: str, text: str, fault: str, tests: str) -> str:
    """Return the first test that fails with the fault in place, or "" if none does."""
    with tempfile.TemporaryDirectory() as folder:
        hidden = shutil.ignore_patterns(".*", "__pycache__", "build")
        copy = shutil.copytree(CHECKOUT, Path(folder, "copy"), ignore=hidden)
        source = (copy / file).read_text()
        if text not in source:
            raise ValueError(f"{file} no longer holds {text!r}")
        (copy / file).write_text(source.replace(text, fault))
        command = [sys.executable, "-m", "pytest", "-x", "-q", "--tb=no", tests]
        output = subprocess.run(
            command, cwd=copy, capture_output=True, text=True, check=False
        ).stdout
    return output.partition("FAILED ")[2].partition(" - ")[0].partition("\n")[0]


def main() -> int:
    """Print the test that caught each fault."""
    caught = {name: first_failure(*fault) for name, fault in FAULTS.items()}
    table(["Broken", "Caught by"], [[name, test or "nothing"] for name, test in caught.items()])
    return 0 if all(caught.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
