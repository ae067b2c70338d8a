"""Domains of earlier planning competitions, measured as `benchmarks.planning` measures.

    python -m benchmarks.classical FOLDER [--lama fast-downward.py] [--results FILE]

FOLDER is a checkout of aibasel/downward-benchmarks.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from benchmarks.planning import compare, in_order

DOMAINS = "depot", "driverlog", "gripper", "logistics00", "zenotravel"


def problems(folder: Path) -> list[Path]:
    return [each for each in in_order(folder) if each.stem != "domain"]


def lay_out(folder: Path, training: list[Path], testing: list[Path]) -> None:
    """Put a domain's files where the Learning Track has them."""
    for part, files in (("training/easy", training), ("testing/medium", testing)):
        (folder / part).mkdir(parents=True)
        for file in files:
            shutil.copy(file, folder / part)
    domain = training[0].with_name("domain.pddl").read_text()
    (folder / "domain.pddl").write_text(domain.replace("(aircraft?", "(aircraft ?"))  # for `valid`


def main() -> None:
    """Learn from the smallest third of each domain, and test on the rest."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--lama", type=Path, help="the driver of the package up-fast-downward")
    parser.add_argument("--results", type=Path, default=Path("planning-results/classical.jsonl"))
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in DOMAINS:
            found = problems(given.folder / name)
            lay_out(Path(folder, name), found[: len(found) // 3], found[len(found) // 3 :])
        small, large = (problems(given.folder / f"visitall-{k}11-strips") for k in ("opt", "sat"))
        lay_out(Path(folder, "visitall"), small[:10], large)
        compare(Path(folder), ["0"], given.lama, given.results)


if __name__ == "__main__":
    main()
