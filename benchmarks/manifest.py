"""Run public Soar agents here and in real Soar, and count those that behave the same.

    python -m benchmarks.manifest MANIFEST.tsv SOAR_REPOSITORY AGENTS_REPOSITORY

The manifest has a row for each agent: repo, path, tier, halts, decisions, check, features.
Its `check` is `trace` (all that `cogarch run --json` prints must be equal), `outcome` (only
whether and how the agent halted) or `load`.
"""

import argparse
import csv
import hashlib
import json
import subprocess
import sys
import warnings
from collections import Counter
from pathlib import Path

from benchmarks.commands import table
from cogarch.errors import SourceError, SourceWarning
from cogarch.workbench.tracer import trace_file

ORACLE = Path(__file__).parents[1] / "tests" / "oracle" / "soar_trace.py"
TIERS = ["core", "chunking", "rl", "smem", "epmem"]
# Output that holds names of identifiers, or depends on the order of firing within a wave.
UNPORTABLE_OUTPUT = {"output-ids", "output-order", "cmd"}


def real_soar(file: Path, decisions: int, cache: Path | None) -> dict:
    """Soar's answer, from a process of its own."""
    key = hashlib.sha256(f"{file} {decisions}".encode()).hexdigest()
    kept = cache / f"{key}.json" if cache else None
    if kept and kept.exists():
        return json.loads(kept.read_text())
    command = [sys.executable, str(ORACLE), str(file), "--decisions", str(decisions)]
    answer = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()[-1]
    if kept:
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(answer)
    return json.loads(answer)


def difference(row: dict[str, str], ours: dict, soars: dict) -> str:
    """The first thing that the row's check finds different, or the empty string."""
    if row["check"] == "load":
        return ""
    if row["check"] == "trace":
        for number, (our, their) in enumerate(zip(ours["trace"], soars["trace"], strict=False), 1):
            if our != their:
                return f"decision {number}: `{our}`, Soar `{their}`"
    keys = ["halted", "called"] if row["check"] == "outcome" else list(soars)
    if UNPORTABLE_OUTPUT & set(row["features"].split(",")):
        keys = [key for key in keys if key != "output"]
    for key in keys:
        if key == "rl":
            pairs = zip(ours[key], soars[key], strict=False)
            if len(ours[key]) != len(soars[key]) or any(abs(a - b) > 2e-6 for a, b in pairs):
                return "the values of the RL rules"
        elif ours[key] != soars[key]:
            return "output" if key == "output" else f"{key}: {ours[key]}, Soar {soars[key]}"
    return ""


def judge(row: dict[str, str], file: Path, cache: Path | None) -> tuple[str, str]:
    """Whether the agent is the same, different or refused, and why."""
    decisions = int(row["decisions"])
    try:
        ours = trace_file(file, decisions, choice="portable")
    except SourceError as error:
        return "refused", error.cause
    found = difference(row, ours, real_soar(file, decisions, cache))
    return "different" if found else "same", found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("manifest", type=Path)
    parser.add_argument("soar", type=Path, help="a checkout of SoarGroup/Soar")
    parser.add_argument("agents", type=Path, help="a checkout of SoarGroup/Agents")
    parser.add_argument("--cache", type=Path, help="a folder that keeps real Soar's answers")
    parser.add_argument("--tiers", nargs="+", choices=TIERS, default=TIERS)
    arguments = parser.parse_args()
    folders = {"SoarGroup/Soar": arguments.soar, "SoarGroup/Agents": arguments.agents}
    warnings.simplefilter("ignore", SourceWarning)

    counts: Counter[tuple[str, str]] = Counter()
    misses = []
    with arguments.manifest.open(encoding="utf-8", newline="") as manifest:
        for row in csv.DictReader(manifest, delimiter="\t"):
            if row["tier"] not in arguments.tiers:
                continue
            verdict, why = judge(row, folders[row["repo"]] / row["path"], arguments.cache)
            counts[row["tier"], verdict] += 1
            if verdict != "same":
                misses.append([row["tier"], Path(row["path"]).stem, why])

    rows = []
    for tier in arguments.tiers:
        verdicts = [counts[tier, verdict] for verdict in ("same", "different", "refused")]
        rows.append([tier, sum(verdicts), *verdicts])
    table(["Tier", "Agents", "Meet their check", "Differ", "Refused by name"], rows)
    if misses:
        table(["Tier", "Agent", "First difference"], misses)


if __name__ == "__main__":
    main()
