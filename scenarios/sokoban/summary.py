"""What `cogarch sokoban solve` prints: a line for a level, and the sum of a run."""

import json
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import TYPE_CHECKING

from cogarch.cli.console import say, warn

if TYPE_CHECKING:
    from scenarios.sokoban.setup import Result


def say_result(result: "Result", as_json: bool, in_full: bool) -> None:
    """Print what became of a level. People are shown a solution only if `in_full`."""
    if as_json:
        fields = result._asdict()
        del fields["note"], fields["replay"]
        if result.solved:
            del fields["reason"]
        print(json.dumps(fields), flush=True)
        if result.reason == "invalid":
            warn(result.note)
    elif not result.solved:
        say(f"{result.level}: {result.reason}: {result.note}")
    elif in_full:
        say(f"{result.level}: {result.solution or 'solved already'}")


def say_summary(results: Sequence["Result"], seconds: float) -> None:
    """Print how many levels were solved, and whether the effort fell as the agent learned."""
    reasons = Counter(result.reason for result in results if not result.solved)
    unsolved = ", ".join(f"{count:,} {reason}" for reason, count in reasons.items())
    solved = f"Solved {len(results) - reasons.total():,} of {len(results):,} in {seconds:.1f} s"
    say(f"{solved} ({unsolved})." if unsolved else f"{solved}.")

    expanded = [result.expanded for result in results]
    effort = f"{fmean(expanded):,.0f} states expanded a level"
    if (fifth := len(results) // 5) > 1:
        first, last = fmean(expanded[:fifth]), fmean(expanded[-fifth:])
        effort += f" (first {fifth:,}: {first:,.0f}; last {fifth:,}: {last:,.0f})"
    alone = sum(result.solved and not result.impasses for result in results)
    say(f"{effort}; {alone:,} solved with no impasse.")
