"""What the modules' Python faces take: an engine or an agent, and data to remember."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from cogarch.engine import Engine
from cogarch.errors import CogarchError
from memories.symbols import Constant, as_constant


def engine_of(subject: object) -> Engine:
    """Return the engine itself, or that of an agent or a workbench."""
    engine = getattr(subject, "engine", subject)
    if not isinstance(engine, Engine):
        raise CogarchError(f"expected an engine or an agent, not {type(subject).__name__}")
    return engine


def without_gaps(table: Any) -> Any:
    """Return a data frame or a series of Python's own values, with None for each missing one."""
    return table.astype(object).where(table.notna(), None)


def records_in(data: object) -> list[Mapping[object, object]]:
    """Return the rows of a data frame, the members of an iterable, or the one mapping."""
    if hasattr(data, "to_dict") and hasattr(data, "columns"):
        frame: Any = data
        # An index that has a name is data, unless a column repeats it.
        named = [each for each in frame.index.names if each is not None and each not in frame]
        data = without_gaps(frame.reset_index(named) if named else frame).to_dict("records")
    records: list[Any] = (
        [data] if isinstance(data, Mapping) or not isinstance(data, Iterable) else list(data)
    )
    for number, record in enumerate(records, 1):
        if not isinstance(record, Mapping):
            raise CogarchError(f"record {number} is a {type(record).__name__}, and not a dict")
    return records


def pairs_in(record: Mapping[object, object]) -> Iterator[tuple[Constant, object]]:
    """Yield each attribute with each of its values. A list is several, and None or NaN is none."""
    for name, held in record.items():
        attribute = constant(name, name)
        held = held.tolist() if hasattr(held, "tolist") else held  # numpy's
        if isinstance(held, (set, frozenset)):
            held = sorted(held, key=repr)
        for value in held if isinstance(held, (list, tuple)) else [held]:
            if value is not None and not (isinstance(value, float) and math.isnan(value)):
                yield attribute, value


def constant(value: object, attribute: object) -> Constant:
    try:
        return as_constant(value)
    except TypeError:
        kinds = "give a string, a number, a dict, or a list of those"
        raise CogarchError(f"^{attribute} has a {type(value).__name__}; {kinds}") from None
