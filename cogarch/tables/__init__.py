"""Tables that print in a terminal, draw themselves in a notebook, and turn into data frames."""

from __future__ import annotations

import csv
import html
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from cogarch.common.text import printable
from cogarch.errors import CogarchError, nearest
from cogarch.extras import require
from cogarch.files import AnyPath, write_atomically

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
        text = io.StringIO()
        csv.writer(text).writerows([self.columns, *self.rows])
        with write_atomically(path) as file:
            file.write(text.getvalue().encode(errors="replace"))

    def text(self, most: int | None = None) -> str:
        """Return the rows in aligned columns: all of them, or the first and last of `most`."""
        lines = [list(self.columns), *self._cells(most)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        pads = [str.rjust if numeric else str.ljust for numeric in self._numeric()]
        padded = (zip(pads, line, widths, strict=True) for line in lines)
        texts = ("  ".join(pad(cell, width) for pad, cell, width in line) for line in padded)
        return "\n".join([*(text.rstrip() for text in texts), *self._footnote(most)])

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
        sides = ["right" if numeric else "left" for numeric in self._numeric()]

        def row(tag: str, cells: Sequence[str]) -> str:
            tagged = (
                f'<{tag} style="text-align:{side}">{html.escape(cell)}</{tag}>'
                for side, cell in zip(sides, cells, strict=True)
            )
            return f"<tr>{''.join(tagged)}</tr>"

        body = "".join(row("td", cells) for cells in self._cells(self.shown))
        footnote = "".join(f"<p>{line}</p>" for line in self._footnote(self.shown))
        # The classes keep a notebook from reading what lies between two $ as a formula.
        return (
            f'<table class="tex2jax_ignore mathjax_ignore"><thead>{row("th", self.columns)}</thead>'
            f"<tbody>{body}</tbody></table>{footnote}"
        )

    def _place(self, column: str) -> int:
        if column not in self.columns:
            raise CogarchError(f"no column is called {column!r}; {nearest(column, self.columns)}")
        return self.columns.index(column)

    def _numeric(self) -> list[bool]:
        return [
            all(isinstance(row[place], int | float | None) for row in self.rows)
            for place in range(len(self.columns))
        ]

    def _cells(self, most: int | None) -> list[list[str]]:
        rows = self.rows
        if most is not None and len(rows) > most:
            half = most // 2
            rows = [*rows[:half], ("...",) * len(self.columns), *rows[len(rows) - half :]]
        return [[_cell(value) for value in row] for row in rows]

    def _footnote(self, most: int | None) -> list[str]:
        return [f"({len(self):,} rows)"] if most is not None and len(self) > most else []


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    return "" if value is None else printable(" ".join(str(value).splitlines()))
