"""Named percepts, and the rows of numbers that stand for them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum
from numbers import Real as Number
from os import PathLike, fspath
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from memories.symbols import Constant, Real

# One row per option, one column per percept: uint8 if declared, else float64 with NaN for absent.
Rows: TypeAlias = NDArray[Any]
Reading: TypeAlias = str | int | float
LEAST = -1e300  # stands for minus infinity, which a rule's threshold cannot spell


class Percept(NamedTuple):
    """One attribute of an option.

    `values` lists the words, or the rising integers, that it can take, and a row holds an index
    into them. With no `values` it is any number, and a row holds the number itself. Written rules
    may test every percept; only `general` ones are learned from.
    """

    name: str
    values: tuple[str, ...] | tuple[int, ...] = ()
    meaning: str = ""
    general: bool = True

    @property
    def ordered(self) -> bool:
        """Whether `<` and `>` mean something for it."""
        return not (self.values and isinstance(self.values[0], str))

    def symbol(self, entry: float) -> Constant:
        """Return what working memory holds for an entry of a row. Whole numbers are integers."""
        if self.values:
            return self.values[int(entry)]
        whole = float(entry).is_integer() and abs(entry) < 2**63
        return int(entry) if whole else Real(float(entry))


class Percepts:
    """The columns of a world's rows. If not `declared`, they are collected as options show them.

    >>> percepts = Percepts()
    >>> rows = percepts.encode([{"colour": "red", "size": 2}, {"colour": "blue"}])
    >>> [percepts.decode(row) for row in rows]
    [{'colour': 'red', 'size': 2}, {'colour': 'blue'}]
    """

    def __init__(self, percepts: Iterable[Percept] = (), name: str = "", declared: bool = False):
        self.name, self.declared = name, declared
        self._percepts = list(percepts)
        self.columns = {percept.name: i for i, percept in enumerate(self._percepts)}
        self._codes = [{value: i for i, value in enumerate(p.values)} for p in self._percepts]
        self._listed: list[list[Any]] = [[*percept.values] for percept in self._percepts]
        self._grown: set[int] = set()  # columns whose `values` lack their latest words
        # In a world that gives facts: what each invented percept tests, and the names of each
        # operator's arguments, both in the terms of `learners.relational`.
        self.definitions: dict[str, Any] = {}
        self.arguments: dict[Any, tuple[str, ...]] = {}
        self.symmetries: list[dict[str, str]] = []  # each renames percepts and words, one to one
        self.version = 0  # rises with each new column or word

    def __len__(self) -> int:
        return len(self._percepts)

    def __iter__(self) -> Iterator[Percept]:
        return map(self.__getitem__, range(len(self))) if self._grown else iter(self._percepts)

    def __getitem__(self, column: int) -> Percept:
        if column in self._grown:  # only now, or a world of many words would copy them for each
            self._grown.remove(column)
            words = tuple(self._listed[column])
            self._percepts[column] = self._percepts[column]._replace(values=words)
        return self._percepts[column]

    def code(self, name: str, word: str) -> int | None:
        """Return the entry that stands for a percept's `word`, if that has been met."""
        return self._codes[self.columns[name]].get(word)

    def general(self) -> list[int]:
        """Return the columns that rules may be learned about."""
        return [column for column, percept in enumerate(self) if percept.general]

    def encode(self, options: Sequence[Mapping[str, object]]) -> Rows:
        """Return a row for each option. Raise TypeError for a value that no rule could test."""
        try:
            entries = [
                [self._entry(name, value) for name, value in option.items() if value is not None]
                for option in options
            ]
        except OverflowError:
            sizes = ((abs(v), n) for o in options for n, v in o.items() if isinstance(v, int))
            name = max(sizes, default=(0, "?"))[1]
            raise TypeError(f"percept {name!r} is too large: a number must fit a float") from None
        rows = [[math.nan] * len(self) for _ in options]
        for row, found in zip(rows, entries, strict=True):
            for column, entry in found:
                row[column] = entry
        return np.array(rows, dtype=np.float64).reshape(len(options), len(self))

    def decode(self, row: Rows) -> dict[str, Reading]:
        """Return the percepts in `row` by name."""
        symbols = (
            (percept.name, percept.symbol(entry))
            for percept, entry in zip(self, row.tolist(), strict=False)
            if not math.isnan(entry)
        )
        return {name: s.value if isinstance(s, Real) else s for name, s in symbols}

    def signs(self, rows: Rows, name: str, other: str) -> NDArray[np.float64]:
        """Return -1, 0 or 1 for each row, as Soar compares two percepts; NaN if either is absent.

        >>> percepts = Percepts()
        >>> rows = percepts.encode([{"at": "a", "to": "b"}, {"at": "b", "to": "b"}, {"at": "c"}])
        >>> percepts.signs(rows, "at", "to").tolist()
        [-1.0, 0.0, nan]
        """
        signs = np.full(len(rows), np.nan)
        columns = [self.columns.get(each, len(self)) for each in (name, other)]
        if max(columns) < rows.shape[1]:
            both = ~(np.isnan(rows[:, columns[0]]) | np.isnan(rows[:, columns[1]]))
            first, second = (self._readings(column, rows[both, column]) for column in columns)
            alike = first.dtype == second.dtype
            signs[both] = 1.0 * (first > second) - (first < second) if alike else -1
        return signs

    def _readings(self, column: int, entries: Rows) -> Rows:
        if not (values := self._listed[column]):
            return entries
        kind = np.float64 if self._percepts[column].ordered else object
        return np.array([values[entry] for entry in entries.astype(int).tolist()], kind)

    def widen(self, rows: Rows) -> Rows:
        """Return `rows` with the columns that were met since they were made."""
        missing = len(self) - rows.shape[1]
        return np.pad(rows, ((0, 0), (0, missing)), constant_values=np.nan) if missing else rows

    def add(self, percept: Percept) -> None:
        """Give `percept` the next column."""
        self.columns[percept.name] = len(self._percepts)
        self._percepts.append(percept)
        self._codes.append({value: i for i, value in enumerate(percept.values)})
        self._listed.append([*percept.values])
        self.version += 1

    def _entry(self, name: str, value: object) -> tuple[int, float]:
        numeric = name in self.columns and not self._codes[self.columns[name]]
        if numeric and (type(value) is float or type(value) is int) and value > -math.inf:
            return self.columns[name], float(value)  # the usual case, which needs no more checks
        if isinstance(value, bool | np.bool_):
            value = "true" if value else "false"
        elif isinstance(value, str) and "\r" in value:  # rule text has only one kind of line end
            value = value.replace("\r\n", "\n").replace("\r", "\n")
        elif not isinstance(value, str | int | float) and isinstance(value, Enum | PathLike):
            value = value.name if isinstance(value, Enum) else fspath(value)
        if not isinstance(name, str) or not isinstance(value, str | int | float | Number):
            raise TypeError(
                f"percept {name!r} is {value!r}: a percept has a text name, "
                "and its value is text, a number, a bool or None"
            )
        if name not in self.columns:
            self.add(Percept(name, (str(value),) if isinstance(value, str) else ()))
        column = self.columns[name]
        codes = self._codes[column]
        if isinstance(value, str) != bool(codes):
            was = "text" if codes else "a number"
            raise TypeError(f"percept {name!r} is {value!r}, but it was {was} before")
        if not isinstance(value, str):
            return column, LEAST if value == -math.inf else float(value)
        if value not in codes:
            codes[str(value)] = len(codes)
            self._listed[column].append(str(value))
            self._grown.add(column)
            self.version += 1
        return column, codes[value]
