"""Rows under named columns."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from cogarch.errors import CogarchError, nearest
from cogarch.extras import require
from cogarch.files import AnyPath
from cogarch.tables import formats

SHOWN = 40  # rows; of a longer table, only the first and the last ones are shown


class Table:
    """Rows under named columns. `table[name]` is a column, and iterating gives a dict a row.

    >>> table = Table(["level", "pushes"], [("easy", 3), ("hard", 1200)])
    >>> table
    level  pushes
    easy        3
    hard    1,200
    >>> table.where(level="hard")["pushes"]
    [1200]
    """

    def __init__(
        self, columns: Iterable[str], rows: Iterable[Iterable[Any]], shown: int = SHOWN
    ) -> None:
        self.columns, self.shown = tuple(columns), shown
        self.rows = [tuple(row) for row in rows]

    @classmethod
    def of(cls, rows: Sequence[Mapping[str, Any]], shown: int = SHOWN) -> Table:
        """Return the table of rows that name their cells. A missing cell is None."""
        columns = list(dict.fromkeys(column for row in rows for column in row))
        return cls(columns, (map(row.get, columns) for row in rows), shown)

    def where(self, **values: object) -> Table:
        """Return the rows that have these values."""
        tests = [(self._place(name), value) for name, value in values.items()]
        kept = (row for row in self.rows if all(row[place] == value for place, value in tests))
        return Table(self.columns, kept)

    def to_pandas(self) -> Any:
        """Return the table as a pandas DataFrame."""
        return require("pandas", "notebook").DataFrame(self.rows, columns=list(self.columns))

    def to_csv(self, path: AnyPath) -> None:
        """Write every row to a CSV file, in UTF-8."""
        formats.write_csv(path, [self.columns, *self.rows])

    def to_markdown(self) -> str:
        """Return every row as a Markdown table."""
        return formats.as_markdown(self.columns, self.rows)

    def to_latex(self) -> str:
        """Return every row as a LaTeX `tabular`."""
        return formats.as_latex(self.columns, self.rows)

    def text(self, most: int | None = None) -> str:
        """Return the rows in aligned columns: all of them, or the first and last of `most`."""
        return formats.as_text(self.columns, self.rows, most)

    def __getitem__(self, column: str) -> list[Any]:
        place = self._place(column)
        return [row[place] for row in self.rows]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.columns, row, strict=True)) for row in self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    __hash__ = None  # type: ignore[assignment]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and (self.columns, self.rows) == (other.columns, other.rows)

    def __repr__(self) -> str:
        return self.text(self.shown)

    def _repr_html_(self) -> str:
        return formats.as_html(self.columns, self.rows, self.shown)

    def _place(self, column: str) -> int:
        if column not in self.columns:
            raise CogarchError(f"no column is called {column!r}; {nearest(column, self.columns)}")
        return self.columns.index(column)
