"""What Sokoban's rules give up when they are distilled.

Run `python -m benchmarks.distil LEVELS KNOWLEDGE... [--plot FILE.svg]`.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.commands import COGARCH, run, table
from benchmarks.transfer import checked, mean
from cogarch import Knowledge

LENGTHS = (10, 20, 40, 100)
RULES_ALONE = ("--frozen", "--without", "values")  # value rules are not distilled


def distilled(levels: Path, knowledge: Path) -> Iterator[tuple[int, float, float]]:
    """Yield the rules, the mean states on `levels`, and the seconds that distilling took."""
    with tempfile.TemporaryDirectory() as folder:
        for length in LENGTHS:
            file = Path(folder, f"{length}.zip")
            cost = run(*COGARCH, "distil", knowledge, "--rules", length, "-o", file).cpu
            yield length, mean(checked(levels, "--load", file, *RULES_ALONE)), cost
    whole = mean(checked(levels, "--load", knowledge, *RULES_ALONE))
    yield len(Knowledge.read(knowledge).rules), whole, 0.0


def plot(curves: dict[str, list[tuple[int, float, float]]], file: Path) -> None:
    """Draw states against rules."""
    from matplotlib import rc_context, ticker
    from matplotlib.figure import Figure

    axes = Figure(figsize=(5.5, 3.4), layout="constrained").subplots()
    for name, points in curves.items():
        axes.loglog(*[*zip(*points, strict=True)][:2], marker="o", label=name)
    axes.set(xlabel="rules", ylabel="states expanded, mean")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(ticker.StrMethodFormatter("{x:,.0f}"))
    axes.yaxis.set_minor_formatter(ticker.StrMethodFormatter("{x:,.0f}"))
    axes.yaxis.set_minor_locator(ticker.LogLocator(subs=(2, 3, 5)))
    axes.legend()
    with rc_context({"svg.fonttype": "none"}):
        axes.figure.savefig(file)


def main() -> None:
    """Print a row for each length."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("levels", type=Path)
    parser.add_argument("knowledge", nargs="+", type=Path)
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    curves = {file.stem: [*distilled(options.levels, file)] for file in options.knowledge}
    rows = (
        [name, f"{rules:,}", f"{states:,.0f}", f"{seconds:.0f}" if seconds else ""]
        for name, points in curves.items()
        for rules, states, seconds in points
    )
    table(["Percepts", "Rules", "Mean expanded", "Seconds to distil"], rows)
    if options.plot:
        plot(curves, options.plot)


if __name__ == "__main__":
    main()
