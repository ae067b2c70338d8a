"""Users' tables, read a column at a time into the codes and numbers that the kernels take."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from numbers import Number
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from learners.c45.arrays import MISSING, Codes, Floats

_LARGEST_EXACT = 2**53  # beyond this, neighbouring integers become the same float
_UNKNOWN = "?"  # how C4.5's and Weka's files write a missing value
_NUMERAL = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?")


class Categories(NamedTuple):
    """A column as indices into its distinct values. A data frame may declare those itself."""

    codes: Codes
    values: list[Any]
    declared: bool = False


Column: TypeAlias = NDArray[Any] | Categories


@dataclass(frozen=True, eq=False)
class Attribute:
    """What was learned of a column: code `i` stands for `values[i]`.

    values  rising numbers, or else objects, such as text
    """

    name: str
    nominal: bool
    values: NDArray[Any]

    @property
    def scale(self) -> Floats:
        """The number that stands for each code in the result of `numbers`."""
        if self.values.dtype == object:
            return np.arange(len(self.values), dtype=float)
        return self.values.astype(float)

    def numbers(self, column: Column) -> NDArray[Any]:
        """Return a column as numbers: NaN if a value is missing, -inf for an unknown object."""
        if self.values.dtype != object and not (self.nominal and isinstance(column, Categories)):
            return _as_numbers(self.name, column)
        codes, values, _ = column if isinstance(column, Categories) else _distinct(column)
        exact = dict(zip(self.values.tolist(), self.scale, strict=True))
        alike = {_whatever_its_type(value): number for value, number in exact.items()}
        alike.setdefault(_UNKNOWN, np.nan)
        found = (exact.get(v, alike.get(_whatever_its_type(v), -np.inf)) for v in values)
        return np.array([*found, np.nan])[codes]


def is_frame(table: object) -> bool:
    """Say whether this is a pandas data frame, without needing pandas to be installed."""
    return hasattr(table, "iloc") and hasattr(table, "columns")


def read_columns(table: Any, names: Mapping[int, str]) -> Iterator[Column]:
    """Yield the columns of a data frame or of an array that are at the keys of `names`."""
    columns: Any = table if is_frame(table) else _transposed(table)
    for index, name in names.items():
        column = columns.iloc[:, index] if is_frame(table) else columns[index]
        if column.dtype.kind in "cmM":
            raise ValueError(f"column {name!r} holds {column.dtype}: convert it to numbers or text")
        try:
            yield _read_series(column) if is_frame(table) else _read_array(column)
        except TypeError as error:
            raise TypeError(
                f"column {name!r}: each cell of the argument must be a string or a number: {error}"
            ) from error


def encode(name: str, column: Column, nominal: bool) -> tuple[Attribute, Codes]:
    """Return a training column's attribute and codes. Only numbers need declaring `nominal`."""
    if isinstance(column, Categories):
        if nominal or column.declared or not _holds_numbers(column):
            codes, values, _ = column if column.declared else _sorted(column)
            return Attribute(name, True, np.fromiter(values, object, len(values))), codes
        column = _as_numbers(name, column)
    codes, distinct = _rank(column)
    if np.isinf(distinct).any():
        raise ValueError(f"column {name!r} contains infinity; use NaN for a missing value")
    numbers = distinct.astype(float)
    if nominal and ((np.abs(numbers) >= _LARGEST_EXACT) | (numbers % 1 != 0)).any():
        distinct = np.fromiter(distinct, object)  # to be looked up, since == on floats would miss
    return Attribute(name, nominal or column.dtype == bool, distinct), codes


def side_by_side(columns: Sequence[Codes], dtype: type) -> Codes:
    """Return the columns as one table, stored row by row."""
    table: Codes = np.empty((len(columns[0]), len(columns)), dtype)
    for start in range(0, len(table), 2000):  # blocks that fit the cache are several times faster
        rows = slice(start, start + 2000)
        table[rows] = np.array([column[rows].astype(dtype) for column in columns]).T
    return table


def _transposed(table: NDArray[Any]) -> NDArray[Any]:
    """Return the table stored column by column, in bytes if it holds only small integers."""
    small = table.dtype.kind in "iu" and table.min() >= 0 and table.max() <= 255
    columns = np.empty(table.shape[::-1], np.uint8 if small else table.dtype)
    for start in range(0, len(table), 1000):
        columns[:, start : start + 1000] = table[start : start + 1000].T
    return columns


def _read_series(series: Any) -> Column:
    if series.dtype == "category":
        return Categories(series.cat.codes.to_numpy(), series.cat.categories.tolist(), True)
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "biuf":
        return np.asarray(series)
    codes, values = series.factorize()
    return Categories(codes.astype(np.int32), values.tolist())


def _read_array(column: NDArray[Any]) -> Column:
    if column.dtype.kind in "biuf":
        return column
    cells = column.tolist()
    values = [value for value in dict.fromkeys(cells) if not is_missing(value)]
    code_of = {value: code for code, value in enumerate(values)}
    return Categories(np.array([code_of.get(cell, MISSING) for cell in cells], np.int32), values)


def is_missing(value: Hashable) -> bool:
    """Say whether a value is None, NaN or pandas' NA."""
    # pandas' NA has no truth value, so it cannot be found by comparing it with itself.
    return value is None or type(value).__name__ == "NAType" or value != value


def _is_number(value: object) -> bool:
    return isinstance(value, Number) and not isinstance(value, bool)


def _is_unknown(value: object) -> bool:
    return isinstance(value, str) and value.strip() == _UNKNOWN


def _holds_numbers(column: Categories) -> bool:
    """Say whether a column of objects is numeric.

    Numerals count if a `?` is what made them text, or if they are too many to be names of kinds.
    """
    texts = [value for value in column.values if not _is_number(value)]
    numerals = [text for text in texts if not _is_unknown(text)]
    if not all(isinstance(text, str) and _NUMERAL.fullmatch(text.strip()) for text in numerals):
        return False
    many = len(numerals) > max(10, min(0.3 * len(column.codes), 100))
    return not numerals or len(numerals) < len(texts) or many


def _whatever_its_type(value: Any) -> object:
    """Return what a value has in common with itself as another file or table would give it.

    >>> len({_whatever_its_type(each) for each in (0.1, np.float32(0.1), " 0.10")})
    1
    """
    if isinstance(value, str):
        value = {"true": True, "false": False}.get(value.strip().lower(), value.strip())
    with suppress(TypeError, ValueError, ArithmeticError):
        number = float(value)
        if number % 1 > 0:
            return float(np.float32(number))
        return number if abs(number) < _LARGEST_EXACT else int(value)
    return value


def _sorted(column: Categories) -> Categories:
    """Put the values in order, numbers first, so that the order of the rows does not matter."""
    keys = [(0, value) if _is_number(value) else (1, str(value)) for value in column.values]
    known = (code for code, value in enumerate(column.values) if not _is_unknown(value))
    order = sorted(known, key=keys.__getitem__)
    new_code = np.full(len(keys) + 1, MISSING, np.int32)
    new_code[order] = np.arange(len(order))
    return Categories(new_code[column.codes], [column.values[code] for code in order])


def _as_numbers(name: str, column: Column) -> NDArray[Any]:
    if not isinstance(column, Categories):
        return column
    try:
        numbers = (np.nan if _is_unknown(value) else float(value) for value in column.values)
        return np.array([*numbers, np.nan])[column.codes]
    except (TypeError, ValueError) as error:
        raise ValueError(f"column {name!r} held numbers in training, but: {error}") from error


def _distinct(column: NDArray[Any]) -> Categories:
    codes, values = _rank(column)
    return Categories(codes, values.tolist())


def _rank(column: NDArray[Any]) -> tuple[Codes, NDArray[Any]]:
    """Return each number's place among the distinct ones (NaN is MISSING), and those numbers."""
    with np.errstate(invalid="ignore"):
        small = column.astype(np.uint8)
    if (small == column).all():  # the usual nominal column, which needs no sorting
        present = np.flatnonzero(np.bincount(small))
        if len(present) < 256:
            place = np.zeros(256, np.uint8)
            place[present] = np.arange(len(present))
            gapless = present[-1] == len(present) - 1
            return small if gapless else place.take(small), present.astype(column.dtype)
    known = ~np.isnan(column)
    codes = np.full(len(column), MISSING, np.int32)
    values, codes[known] = np.unique(column[known], return_inverse=True)
    return codes, values
