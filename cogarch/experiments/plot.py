"""Learning curves with bands over seeds."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING, Any

from cogarch.common.text import printable
from cogarch.extras import require
from cogarch.tables import Table

require("matplotlib", "plot")

import matplotlib  # noqa: E402
from matplotlib import ticker  # noqa: E402
from matplotlib.figure import Figure  # noqa: E402
from matplotlib.lines import Line2D  # noqa: E402

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LABELS = {
    "solved": "share solved",
    "expanded": "states expanded",
    "studied": "states studied",
    "rules": "learned rules",
}
MARKERS = "osD^vPX"
WIDE_RANGE = 12  # from this ratio of the largest value to the smallest, an axis is logarithmic


class _Picture(Figure):
    def _repr_png_(self) -> bytes:
        """Draw in a notebook, even where pyplot has never been imported."""
        file = io.BytesIO()
        self.savefig(file, format="png")
        return file.getvalue()


def draw(curves: Table, title: str, caption: str) -> Figure:
    """Return a figure of `Results.curves`. A stage with one point is drawn with error bars."""
    stages, measures, variants = (
        list(dict.fromkeys(curves[column])) for column in ("stage", "measure", "variant")
    )
    styles: dict[str, dict[str, Any]] = {
        name: {"color": f"C{index}", "marker": MARKERS[index % len(MARKERS)], "markersize": 4}
        for index, name in enumerate(variants)
    }
    size = max(6.4, 2 + 3.8 * len(stages)), 1.2 + 2.3 * len(measures)
    with matplotlib.rc_context({"text.parse_math": False}):  # names are users' text
        figure = _Picture(size, dpi=110, layout="constrained")
        grid = figure.subplots(
            len(measures), len(stages), sharex="col", sharey="row", squeeze=False
        )
        for measure, row in zip(measures, grid, strict=True):
            for stage, axes in zip(stages, row, strict=True):
                _panel(axes, curves.where(stage=stage, measure=measure), styles)
            _scale(row[0], curves.where(measure=measure), measure)
        for stage, axes in zip(stages, grid[0], strict=True):
            axes.set_title(printable(stage))
        if len(variants) > 1:
            handles = [Line2D([], [], **style) for style in styles.values()]
            labels = [printable(name) for name in variants]
            figure.legend(handles, labels, loc="outside right center", frameon=False)
        figure.suptitle(printable(title))
        figure.supxlabel(caption, fontsize="small", color="dimgray")
    return figure


def _panel(axes: Axes, points: Table, styles: dict[str, dict[str, Any]]) -> None:
    places = sorted(set(points["learned"]))
    for index, (variant, style) in enumerate(styles.items()):
        own = points.where(variant=variant)
        x = own["learned"] if len(places) > 1 else [index]
        axes.plot(x, own["mean"], **style)
        if None in own["low"]:
            continue
        if len(places) > 1:
            axes.fill_between(x, own["low"], own["high"], color=style["color"], alpha=0.18, lw=0)
        else:
            axes.vlines(x, own["low"], own["high"], color=style["color"])
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    if len(places) == 1:
        axes.set(xticks=[], xlim=(-0.7, len(styles) - 0.3))
        axes.set_xlabel(f"problems learned from: {places[0]:,.0f}")
    else:
        axes.set_xlabel("problems learned from")
        axes.xaxis.set_major_locator(ticker.MaxNLocator(6, integer=True))
        if places[-1] - places[-2] > 4 * (places[1] - places[0]):  # checkpoints that spread out
            axes.set_xscale("symlog", linthresh=max(places[0], 0) or places[1], linscale=0.5)
            axes.set_xticks(places, [f"{place:,.0f}" for place in places])
            axes.minorticks_off()
    axes.label_outer()


def _scale(axes: Axes, points: Table, measure: str) -> None:
    """Fit the axis to the values that a measure can have, which an interval may overshoot."""
    axes.set_ylabel(LABELS.get(measure, measure))
    least, most = min(points["mean"]), max(points["mean"])
    if measure == "solved":
        axes.set_ylim(-0.03, 1.03)
    elif measure not in ("impasses", "reward") and least > 0 and most > WIDE_RANGE * least:
        axes.set_yscale("log")
        axes.set_ylim(least / 3, most * 3)
        axes.yaxis.set_major_formatter("{x:,.10g}")
        axes.yaxis.set_minor_formatter(ticker.NullFormatter())
    elif measure != "reward":
        top = min(axes.get_ylim()[1], 3 * most) or 1
        axes.set_ylim(-0.03 * top, 1.03 * top)
