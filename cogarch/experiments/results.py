"""What an experiment found: tables per level and per decision, and estimates over seeds."""

from __future__ import annotations

import json
import math
import statistics
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from cogarch.errors import CogarchError, nearest
from cogarch.experiments.runs import COLUMNS, MEASURES, RunRecord
from cogarch.tables import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from cogarch.experiments.scenario import Scenario

CONFIDENCE = 0.95
FEWEST_POINTS, MOST_POINTS = 4, 12  # on the curve of a stage of learning
PROBLEMS_A_POINT = 8  # between those limits


class Interval(NamedTuple):
    """A mean over seeds, with Student's confidence interval. One seed gives no interval.

    >>> print(Interval.of([10, 12, 14]))
    12.0 [7.0, 17.0]
    >>> print(Interval.of([1, 2, 30, 4, 3], positive=True))
    8.00 [1.18, 54.39]
    """

    mean: float
    low: float | None
    high: float | None

    @classmethod
    def of(cls, values: Sequence[float], positive: bool = False) -> Interval:
        """Return the estimate from one value for each seed.

        Effort is `positive` and has a long tail, so its interval is for the log of the mean, by the
        delta method. A symmetric one would reach below zero, and fall short above.
        """
        from scipy.special import stdtrit

        mean, count = statistics.fmean(values), len(values)
        if count < 2:
            return cls(mean, None, None)
        error = statistics.stdev(values) / math.sqrt(count)
        margin = float(stdtrit(count - 1, (1 + CONFIDENCE) / 2)) * error
        if positive and mean > 0:
            return cls(mean, mean / math.exp(margin / mean), mean * math.exp(margin / mean))
        return cls(mean, mean - margin, mean + margin)

    def __str__(self) -> str:
        size = abs(self.mean or self.high or 0)
        places = max(0, 2 - math.floor(math.log10(size))) if size else 0  # three digits
        mean, *ends = (f"{each:,.{places}f}" for each in self if each is not None)
        return f"{mean} [{ends[0]}, {ends[1]}]" if self.low != self.high else mean


class Results:
    """The finished runs of a scenario. `reused` of them came from the store."""

    def __init__(
        self, scenario: Scenario, records: Mapping[tuple[str, int], RunRecord], reused: int
    ) -> None:
        self.scenario, self.reused, self._records = scenario, reused, records

    @cached_property
    def levels(self) -> Table:
        """A row for each problem that was played."""
        return self._table("levels")

    @cached_property
    def decisions(self) -> Table:
        """A row for each real action."""
        return self._table("decisions")

    @cached_property
    def rules(self) -> Table:
        """The most useful learned rules after each stage of learning."""
        return self._table("rules")

    def summary(self, *measures: str) -> Table:
        """Return each measure's mean per level, for each stage and variant, with its interval.

        `difference` is from the first variant, seed by seed. Checkpoints are left out.
        """
        rows = []
        for stage, learned in self.scenario.learned_before().items():
            last = [row for row in self.levels.where(stage=stage) if row["learned"] >= learned]
            for measure in self.measures(measures):
                means = _means(last, measure)
                first = next(iter(means.values()))
                for variant, values in means.items():
                    gaps = [value - base for value, base in zip(values, first, strict=True)]
                    gap = (None, None, None) if values is first else Interval.of(gaps)
                    rows.append((stage, variant, measure, *_estimate(values, measure), *gap))
        difference = "difference", "difference_low", "difference_high"
        return Table(("stage", "variant", "measure", *Interval._fields, *difference), rows)

    def comparison(self, *measures: str) -> Table:
        """Return the summary as people read it: a column a measure, and the first's difference."""
        names, summary = self.measures(measures), self.summary(*measures)
        baseline, *others = self.scenario.variants
        rows = []
        for stage, variant, *_, gap, low, high in summary.where(measure=names[0]).rows:
            means = (row[3:6] for row in summary.where(stage=stage, variant=variant).rows)
            cells = [str(Interval(*mean)) for mean in means]
            if others and gap is None:
                cells.append("")
            elif others:
                sign = "+" if gap > 0 else ""
                cells.append(f"{sign}{Interval(gap, low, high)}")
            rows.append((stage, variant, *cells))
        difference = [f"{names[0]} - {baseline}"] if others else []
        return Table(["stage", "variant", *names, *difference], rows)

    def curves(self, *measures: str) -> Table:
        """Return each measure against the number of problems learned from, with its interval.

        A frozen stage gives a point for each checkpoint. A stage of learning gives its problems in
        up to twelve even groups, each placed at its middle.
        """
        rows = []
        for stage in self.scenario.stages:
            groups: dict[int, list[dict[str, Any]]] = defaultdict(list)
            count = len(stage.problems)
            points = min(max(count // PROBLEMS_A_POINT, FEWEST_POINTS), MOST_POINTS)
            for row in self.levels.where(stage=stage.name):
                part = (row["number"] - 1) * points // count
                groups[row["learned"] if stage.frozen else part].append(row)
            for measure in self.measures(measures):
                for group in groups.values():
                    learned = statistics.fmean(row["learned"] for row in group)
                    for variant, values in _means(group, measure).items():
                        rows.append(
                            (stage.name, variant, measure, learned, *_estimate(values, measure))
                        )
        return Table(("stage", "variant", "measure", "learned", *Interval._fields), rows)

    def plot(self, *measures: str) -> Figure:
        """Return a matplotlib figure of the curves: a column a stage, and a row a measure."""
        from cogarch.experiments.plot import draw

        return draw(self.curves(*measures), self.scenario.title, self.caption)

    def measures(self, chosen: Sequence[str]) -> list[str]:
        """Return the `chosen` measures, or else the scenario's."""
        return check_measures(chosen or self.scenario.measures)

    @property
    def caption(self) -> str:
        """What the figures are."""
        seeds = len(self.scenario.each_seed)
        interval = f"{CONFIDENCE:.0%} confidence intervals over {seeds} seeds"
        return f"Means per level, with {interval}." if seeds > 1 else "Means per level, one seed."

    def __repr__(self) -> str:
        return f"{self.comparison().text()}\n{self.caption}"

    def _repr_html_(self) -> str:
        return f"{self.comparison()._repr_html_()}<p>{self.caption}</p>"

    def _table(self, name: str) -> Table:
        rows = (
            (*label, *row)
            for label, record in self._records.items()
            for row in json.loads(getattr(record, name))
        )
        return Table(("variant", "seed", *COLUMNS[name]), rows)


def check_measures(names: Sequence[str]) -> list[str]:
    """Return `names`, each once. Raise CogarchError unless they are measures."""
    if not names:
        raise CogarchError(f"name at least one of {', '.join(MEASURES)}")
    for name in names:
        if name not in MEASURES:
            raise CogarchError(f"{name!r} is not a measure; {nearest(name, MEASURES)}")
    return list(dict.fromkeys(names))


def _estimate(values: Sequence[float], measure: str) -> Interval:
    return Interval.of(values, positive=measure not in ("solved", "reward"))


def _means(rows: Iterable[Mapping[str, Any]], measure: str) -> dict[str, list[float]]:
    """Return each variant's mean under each seed. One run's levels are not independent."""
    values: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        values[row["variant"]][row["seed"]].append(row[measure])
    return {name: [*map(statistics.fmean, seeds.values())] for name, seeds in values.items()}
