"""`cogarch rgoal`: the experiments of the RGoal paper."""

import json
from collections.abc import Mapping, Sequence
from typing import Literal

from rich import box
from rich.table import Table
from rich.text import Text

from cogarch.cli.console import out, say, track
from cogarch.cli.options import JsonFlag

Name = Literal["shared", "planning", "blocked", "exit", "taxi", "large-taxi"]


def rgoal(*names: Name, as_json: JsonFlag = False) -> None:
    """Run the experiments of the RGoal paper and print their results.

    Parameters
    ----------
    names
        The experiments to run; all of them if none is named.
    as_json
        Print an object for each experiment, with its name and its rows.
    """
    from scenarios.rooms import experiments

    known = {
        "shared": experiments.shared_subroutine,
        "planning": experiments.planning,
        "blocked": experiments.blocked_door,
        "exit": experiments.missing_rule,
        "taxi": experiments.small_taxi_deliveries,
        "large-taxi": experiments.large_taxi_effort,
    }
    for name in track(names or list(known), "Experiments"):
        rows = known[name]()
        if as_json:
            say(json.dumps({"experiment": name, "rows": rows}))
        else:
            summary = (known[name].__doc__ or "").partition("\n")[0]
            out.print(Text.assemble((name, "bold"), f": {summary}"), _drawn(rows))


def _drawn(rows: Sequence[Mapping[str, str | float]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, collapse_padding=True, pad_edge=False)
    for heading, value in rows[0].items():
        if isinstance(value, str):
            table.add_column(heading, no_wrap=True)
        else:
            table.add_column(heading, justify="right", overflow="fold")
    for row in rows:
        table.add_row(*(cell if isinstance(cell, str) else f"{cell:,}" for cell in row.values()))
    return table
