"""Values as cases: where an option is best, worse than another, or worst (section 2.6)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learners.policies.softmax import Choices
from learners.sampling import marks
from memories.percepts import Percepts, Rows

Array = NDArray[Any]

# WORST loses a problem that could be won. UNKNOWN is not the best that was found, but no more is
# known of it, because states beyond it were not expanded.
BEST, WORSE, WORST, UNKNOWN = range(4)
VERDICTS = ("best", "worse", "worst", "unknown")


@dataclass(frozen=True)
class Cases:
    """Options with their verdicts, grouped by state. If none is BEST, no way on was found there.

    rows      [options, percepts]
    verdicts  uint8[options]
    counts    int32[states]    how many options each state has; never 0
    weights   float32[states]  how much it matters to choose well there; as a rule 1
    problems  int32[states]    the problem that it came from, as an index into `titles`
    """

    BEST, WORSE, WORST, UNKNOWN = BEST, WORSE, WORST, UNKNOWN  # for a plug-in's compiler

    rows: Rows
    verdicts: Array
    counts: Array
    weights: Array
    problems: Array
    titles: Sequence[str] = ()

    @classmethod
    def of(cls, rows: Rows, counts: Array, values: Array, floor: float = 0.0) -> Cases:
        """Judge options by their `values`: NaN is unknown, and one at or below `floor` loses.

        >>> Cases.of(np.zeros((4, 1)), np.array([4]), np.array([0.5, 0.9, 0.0, np.nan])).verdicts
        array([1, 0, 2, 3], dtype=uint8)
        """
        counts = counts[counts > 0].astype(np.int32)
        top = np.fmax.reduceat(values, counts.cumsum() - counts).repeat(counts)
        verdicts = np.full(len(values), UNKNOWN, np.uint8)
        verdicts[values < top] = WORSE
        verdicts[values >= top - 1e-9 * np.abs(top)] = BEST
        verdicts[values <= floor] = WORST
        states = len(counts)
        return cls(rows, verdicts, counts, np.ones(states, np.float32), np.zeros(states, np.int32))

    @classmethod
    def joined(
        cls, parts: Sequence[Cases], percepts: Percepts, titles: Sequence[str] = ()
    ) -> Cases:
        """Return all of `parts` as one."""
        rows = np.concatenate([percepts.widen(part.rows) for part in parts])
        others = ((part.verdicts, part.counts, part.weights, part.problems) for part in parts)
        verdicts, counts, weights, problems = map(np.concatenate, zip(*others, strict=True))
        return cls(rows, verdicts, counts, weights, problems, titles)

    def __len__(self) -> int:
        return len(self.verdicts)

    @cached_property
    def starts(self) -> Array:
        """Where each state's options begin."""
        starts: Array = self.counts.cumsum() - self.counts
        return starts

    @cached_property
    def states(self) -> Array:
        """The state of each option."""
        return np.arange(len(self.counts), dtype=np.int32).repeat(self.counts)

    @cached_property
    def unsure(self) -> Array:
        """Which states have no known way on, though one may be there."""
        unsure: Array = self.having(self.verdicts == UNKNOWN) & ~self.having(self.verdicts == BEST)
        return unsure

    def decided(self) -> Cases:
        """Return the cases that say what to favour, which those of `unsure` states do not.

        An option that gets nowhere is the last to be proven a dead end, so it would look best.
        """
        return self.only(~self.unsure) if self.unsure.any() else self

    def having(self, options: Array) -> Array:
        """Return for each state whether any of its options is marked in `options`."""
        return np.logical_or.reduceat(options, self.starts)

    def only(self, states: Array) -> Cases:
        """Return the cases of the states that are marked in `states`."""
        options = states.repeat(self.counts)
        kept = self.counts[states], self.weights[states], self.problems[states]
        return Cases(self.rows[options], self.verdicts[options], *kept, self.titles)

    def choices(self, best: Array) -> Choices:
        """Return the states as the loss of learned numbers sees them, with these `best` options."""
        starts = np.append(self.starts, len(self)).astype(np.int64)
        return Choices(starts, best, np.zeros(len(self)), self.weights.astype(float), abstain=True)

    def marks(self) -> Array:
        """Return for each state a number that only those with the same percepts share."""
        return marks(self.rows, np.append(self.starts, len(self)))

    def from_problem(self, problem: int) -> Cases:
        """Return the cases, marked as coming from that problem."""
        return replace(self, problems=np.full(len(self.counts), problem, np.int32))

    def origins(self, options: Array, most: int = 3) -> tuple[str, ...]:
        """Return the titles of the first few problems that the options numbered so came from."""
        problems = (
            dict.fromkeys(self.problems[self.states[options]].tolist()) if self.titles else {}
        )
        return tuple(dict.fromkeys(self.titles[problem] for problem in problems))[:most]
