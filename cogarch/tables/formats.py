"""A table's rows as text, HTML, Markdown, LaTeX and CSV. In each, users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from numbers import Real

from rich.cells import cell_len

from cogarch.common.markup import joined, tag
from cogarch.common.text import printable
from cogarch.files import AnyPath, write_atomically

Rows = Sequence[Sequence[object]]
_FORMULA = re.compile(r"(?![-+]?[0-9]+(?:\.[0-9]+)?\Z)\s*[-+=@\uff0b\uff0d\uff1d\uff20]")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$]")
_LATEX = str.maketrans(
    {sign: "\\" + sign for sign in "#$%&_{}"}
    | {sign: f"{{{sign}}}" for sign in "[*-`'"}  # or they would join what comes before them
    | {
        sign: rf"\text{name}{{}}"
        for sign, name in zip(
            "\\^~<>|",
            ("backslash", "asciicircum", "asciitilde", "less", "greater", "bar"),
            strict=True,
        )
    }
)


def as_text(columns: Sequence[str], rows: Rows, most: int | None) -> str:
    """Return the rows in aligned columns. rich's own tables take seconds over thousands of rows."""
    lines, numeric, footnotes = _laid_out(columns, rows, most)
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]

    def padded(cell: str, width: int, right: bool) -> str:
        space = " " * (width - cell_len(cell))
        return space + cell if right else cell + space

    texts = ("  ".join(map(padded, line, widths, numeric)).rstrip() for line in lines)
    return "\n".join([*texts, *footnotes])


def as_html(columns: Sequence[str], rows: Rows, most: int | None) -> str:
    """Return the rows as a table for a notebook."""
    (header, *lines), numeric, footnotes = _laid_out(columns, rows, most)
    styles = [f"text-align:{'right' if right else 'left'}" for right in numeric]

    def row(kind: str, cells: Sequence[str]) -> str:
        return tag("tr", *(tag(kind, c, style=s) for c, s in zip(cells, styles, strict=True)))

    parts = tag("thead", row("th", header)), tag("tbody", *(row("td", line) for line in lines))
    # The classes keep a notebook from reading what lies between two $ as a formula.
    table = tag("table", *parts, class_="tex2jax_ignore mathjax_ignore")
    return joined(table, *(tag("p", note) for note in footnotes))


def as_markdown(columns: Sequence[str], rows: Rows) -> str:
    """Return the rows as a table in GitHub's Markdown."""
    lines, numeric, _ = _laid_out(columns, rows, None)
    header, *body = ([_MARKDOWN.sub(r"\\\g<0>", cell) for cell in line] for line in lines)
    sides = ["--:" if right else "---" for right in numeric]
    return "\n".join(f"| {' | '.join(line)} |" for line in (header, sides, *body))


def as_latex(columns: Sequence[str], rows: Rows) -> str:
    """Return the rows as a table that needs no package. A last column of text wraps."""
    lines, numeric, _ = _laid_out(columns, rows, None)
    header, *body = (" & ".join(c.translate(_LATEX) for c in line) + r" \\" for line in lines)
    kinds = ["r" if right else "l" for right in numeric]
    kinds[-1:] = [kind.replace("l", r"p{0.55\linewidth}") for kind in kinds[-1:]]
    opening = rf"\begin{{tabular}}{{{''.join(kinds)}}}"
    return "\n".join([opening, r"\hline", header, r"\hline", *body, r"\hline", r"\end{tabular}"])


def write_csv(path: AnyPath, rows: Iterable[Iterable[object]]) -> None:
    """Write the rows in UTF-8. A text that a spreadsheet would run gets an apostrophe in front."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_defused, row) for row in rows)
    with write_atomically(path) as file:
        file.write(text.getvalue().encode(errors="replace"))


def _defused(value: object) -> object:
    return f"'{value}" if not isinstance(value, Real) and _FORMULA.match(str(value)) else value


def _laid_out(
    columns: Sequence[str], rows: Rows, most: int | None
) -> tuple[list[list[str]], list[bool], list[str]]:
    """Return the header and at most `most` rows, which columns hold numbers, and any footnote."""
    places, footnotes = range(len(columns)), []
    numeric = [all(isinstance(row[at], int | float | None) for row in rows) for at in places]
    if most is not None and len(rows) > most:
        footnotes.append(f"({len(rows):,} rows)")
        rows = [*rows[: most // 2], ["..."] * len(columns), *rows[len(rows) - most // 2 :]]
    return [[_cell(value) for value in row] for row in (columns, *rows)], numeric, footnotes


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    return "" if value is None else printable(" ".join(str(value).splitlines()))
