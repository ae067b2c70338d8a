"""Soar-RL's learning curves, and the course of some values."""

from __future__ import annotations

import io
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from cogarch.common.text import printable
from cogarch.extras import require
from cogarch.workbench.picture import shortened

require("matplotlib", "plot")

import matplotlib  # noqa: E402
from matplotlib.figure import Figure  # noqa: E402
from matplotlib.ticker import MaxNLocator  # noqa: E402

Rows = Sequence[Mapping[str, Any]]
RULES_DRAWN = 6


class ValueFigure(Figure):
    """It draws itself in a notebook, even where pyplot has never been imported."""

    def _repr_png_(self) -> bytes:
        file = io.BytesIO()
        self.savefig(file, format="png")
        return file.getvalue()


def draw(runs: Rows, updates: Rows, rules: list[str], label: Callable[[str], str]) -> Figure:
    """Return a panel for each measure that differs between runs, and one for the values."""
    measures = [name for name in ("decisions", "reward") if len({run[name] for run in runs}) > 1]
    rules = rules or [
        n for n, _ in Counter(row["rule"] for row in updates).most_common(RULES_DRAWN)
    ]
    with matplotlib.rc_context({"text.parse_math": False}):  # names are users' text
        figure = ValueFigure((7.5, 3.2 + 2.1 * len(measures)), layout="constrained")
        ratios = [1.0] * len(measures) + [1.4]
        *above, last = figure.subplots(len(ratios), squeeze=False, height_ratios=ratios)[:, 0]
        for axes, measure in zip(above, measures, strict=True):
            axes.plot([run["run"] for run in runs], [run[measure] for run in runs], linewidth=1)
            axes.set(xlabel="run", ylabel=f"{measure} in the run")
        lines = []
        for rule in rules:
            own = [(at, row) for at, row in enumerate(updates, 1) if row["rule"] == rule]
            values = [row["old"] for _, row in own[:1]] + [row["new"] for _, row in own]
            places = [0, *[at for at, _ in own], len(updates)] if own else []
            lines += last.step(places, values + values[-1:], where="post", linewidth=1.3)
        span = f"runs {updates[0]['run']} to {updates[-1]['run']}" if len(runs) > 1 else "this run"
        last.set(xlabel=f"changes to any value, in {span}", ylabel="value")
        names = [shortened(printable(label(rule)), 48) for rule in rules]
        figure.legend(lines, names, loc="outside lower center", ncols=2, frameon=False)
        for axes in figure.axes:
            axes.spines[["top", "right"]].set_visible(False)
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure
