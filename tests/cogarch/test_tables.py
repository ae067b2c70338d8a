import csv

import pytest

from cogarch.tables import Table


@pytest.mark.parametrize("text", ['=HYPERLINK("a","b")', "+A1", "-2+3", "@SUM(1)", "\t=1", " =1"])
def test_a_text_never_reaches_csv_as_a_formula(tmp_path, text):
    Table([text, "n"], [(text, -1.5e-9), ("-3", None)]).to_csv(tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [[f"'{text}", "n"], [f"'{text}", "-1.5e-09"], ["-3", ""]]


def test_columns_line_up_with_wide_letters():
    assert Table(["title", "n"], [("倉庫番", 1)]).text() == "title   n\n倉庫番  1"


def test_a_notebook_shows_text_as_text():
    assert "<b>" not in Table(["<b>"], [("<b>",)])._repr_html_()


def test_markdown_and_latex_show_text_as_text():
    table = Table(["if", "n"], [("[a]|<b>\n\\input{x}_$%", 1200)])
    assert table.to_markdown().splitlines() == [
        "| if | n |",
        "| --- | --: |",
        r"| \[a\]\|\<b\> \\input{x}\_\$% | 1,200 |",
    ]
    assert table.to_latex().splitlines()[4] == (
        r"{[}a]\textbar{}\textless{}b\textgreater{} \textbackslash{}input\{x\}\_\$\% & 1,200 \\"
    )
