"""Each right-hand-side function gives what Soar's gives."""

import pytest

from cogarch.workbench.tracer import trace_file

soar_trace = pytest.importorskip("tests.oracle.soar_trace")

NUMBERS = ["0", "7", "-2", "2.5", "-0.75", "365", "9223372036854775807"]
SMALL = NUMBERS[:-1]
OF_ONE = ["-", "/", "abs", "int", "float", "sin", "cos", "strlen", "concat", "string"]
OF_TWO = ["+", "-", "*", "min", "max", "atan2"]
STATISTICS = ["count", "sum", "multiply", "min", "max", "range", "mean", "stdev"]
CALLS = {
    "one": [f"{name} {x}" for name in OF_ONE for x in NUMBERS[1:]],
    "two": [f"{name} {x} {y}" for name in OF_TWO for x in NUMBERS for y in NUMBERS],
    "division": [
        f"{name} {x} {y}" for name in ("/", "div", "mod") for x in (7, -7) for y in (2, -2)
    ],
    "rounding": [
        f"{name} {x} {step}"
        for name in ("round-off", "round-off-heading")
        for x in [*SMALL, "-185", "184.6"]
        for step in ("5", "0.5", "10")
    ],
    "headings": [
        f"{name} 1 2 {x} {y}"
        for name in ("compute-heading", "compute-range")
        for x in (-9, 1, 4, 30)
        for y in (-5, 2, 5)
    ],
    "navigation": [
        *[f"haversine {x} {y} 30 -40.5" for x in (0, 10, -89.5) for y in (0, 139.5)],
        *[f"extrapolate-{a}-position 1 {turn} 10 3" for a in "xy" for turn in (0, 30, 135, -100)],
        *[f"select-point-closest-to-vector 1 1 {turn} <q>" for turn in range(0, 360, 40)],
    ],
    "dice": [
        f"compute-dice-probability 5 6 {count} {relation}"
        for count in (-1, 0, 2, 5, 6)
        for relation in ("eq", "ne", "lt", "le", "gt", "ge")
    ],
    "edges": [
        *("int 1.0e30", "int -1.0e30", "int (sqrt -1)", "sqrt -1", "* -1 0.0", "- 0.0"),
        *("float |inf|", "float |-nan|", "float |0x1A|", "float |-0.0|"),
        *("round-off 5 0.05", "round-off 2.7612 0.25", "round-off 0.49 0.1", "round-off 2.7 1"),
        *("capitalize-symbol |éa|", "int |007|", "size <s>", "size <io>", "product <big>"),
        *("set-count <io> input-link", "set-count <s> io input-link", "set-count <s> type"),
    ],
    "text": [
        *("int |12ab|", "int none", "float |1e2x|", "trim | a b |", "capitalize-symbol box"),
        *("ifeq 1 1.0 yes no", "ifeq a a yes no", "concat a 1 2.0", "sqrt 2", "+", "*", "dc"),
    ],
    "sets": [
        *[f"set-{name} <s> {path}" for name in STATISTICS for path in ("n", "p v", "none")],
        *("size <p>", "sum <p>", "product <p>"),
    ],
}


@pytest.mark.parametrize("topic", CALLS)
def test_functions(topic, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    writes = "".join(f"(write |{n}: | ({call}) (crlf))" for n, call in enumerate(CALLS[topic]))
    file = tmp_path / "calls.soar"
    file.write_text(
        "sp {make (state <s> ^superstate nil) --> (<s> ^n 1 2.5 x ^p <p> ^q <q> ^big <big>)"
        " (<p> ^v 3 4) (<big> ^v 100000 300001) (<q> ^point <a> <b> <c>)"
        " (<a> ^x 0 ^y 10 ^id a) (<b> ^x 10 ^y -1 ^id b) (<c> ^x -7 ^y -3 ^id c)}\n"
        f"sp {{call (state <s> ^p <p> ^q <q> ^big <big> ^io <io>) --> {writes} (halt)}}",
        encoding="utf-8",
    )
    ours = trace_file(file, 1)["output"].splitlines()
    assert len(ours) == len(CALLS[topic])
    assert ours == soar_trace.run(file, 1)["output"].splitlines()
