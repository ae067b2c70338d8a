"""Commands and calls that are easily misread: each does as in Soar, and warns if that is odd."""

import warnings

import pytest

from cogarch.engine import Engine
from cogarch.errors import SourceWarning
from cogarch.language import load, read_text
from cogarch.workbench.tracer import trace_file

soar_trace = pytest.importorskip("tests.oracle.soar_trace")

CHUNKING = """
sp {propose*work (state <s> ^superstate nil ^n <n>)
--> (<s> ^operator <o> +) (<o> ^name work ^n <n>)}
sp {propose*init (state <s> ^superstate nil -^n) --> (<s> ^operator <o> +) (<o> ^name init)}
sp {apply*init (state <s> ^operator.name init) --> (<s> ^n 0) (write w) (log 2 two) (log 3 three)}
sp {work (state <s> ^superstate <t>) (<t> ^operator.n <n> ^n <n>) --> (<t> ^n <n> - (+ <n> 1))}
sp {end (state <s> ^n 3) --> (halt)}
"""


@pytest.fixture
def beside_soar(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def compare(text):
        file = tmp_path / "program.soar"
        file.write_text(text, encoding="utf-8")
        with warnings.catch_warnings(record=True, action="always", category=SourceWarning) as given:
            ours = trace_file(file, 20, choice="portable")
        assert ours == soar_trace.run(file, 20)
        return ours, [str(each.message) for each in given]

    yield compare
    compare("output agent-writes on")  # in Soar, it holds for the whole process


@pytest.mark.parametrize(
    ("commands", "chunks", "warning"),
    [
        ("chunk on", 0, "short for chunk only"),
        ("chunk --on", 0, "changes nothing"),
        ("chunk -e", 0, "changes nothing"),
        ("chunk always\nchunk --off", 1, "changes nothing"),
        ("chunk always\nchunk off", 0, ""),
        ("chunk learn on", 1, ""),
        ("chunk enabled", 1, ""),
        ("chunk alw", 1, ""),
        ("learn --on --bottom-up", 1, ""),
        ("learn -ed", 0, ""),
        ("learn -e -N", 1, "changes nothing"),
        ("chunk always; chunk naming-style numbered", 1, "no effect"),
        ("soar tcl off; output enabled on; excise -du", 0, ""),
        ("output agent-writes off", 0, ""),
        ("output agent-logs 2 off", 0, ""),
    ],
)
def test_settings_mean_what_they_do_in_soar(beside_soar, commands, chunks, warning):
    ours, given = beside_soar(f"{commands}\n{CHUNKING}")
    assert ours["learned"] == chunks
    assert [warning in each for each in given] == [True] * bool(warning)


@pytest.mark.parametrize(
    ("recorded", "stop"),
    [("all on", "interrupt"), ("record work", "interrupt"), ("all off", "halt")],
)
def test_explain_interrupt(beside_soar, recorded, stop):
    ours, _ = beside_soar(f"{CHUNKING}chunk always; chunk explain-interrupt on; explain {recorded}")
    assert ours["stop"] == stop


def test_a_new_constant_is_in_no_rule_and_no_element(beside_soar):
    ours, _ = beside_soar(
        "sp {old (state <s> ^superstate nil) --> (<s> ^old foo1 (concat foo 2) ^go yes)}\n"
        "sp {new (state <s> ^go yes) --> (write (make-constant-symbol foo)) (halt)}\n"
        "sp {unfired (state <s> ^never foo3) --> (halt)}"
    )
    assert ours["output"] == "foo4"


def test_deep_copy_leaves_out_what_an_impasse_put_on_a_state(beside_soar):
    ours, _ = beside_soar(
        "sp {copy (state <s> ^superstate nil) --> (<s> ^copy (deep-copy <s>))}\n"
        "sp {count (state <s> ^copy <c>) --> (write (size <c>)) (halt)}"
    )
    assert ours["output"] == "4"


def test_a_rule_gives_commands(beside_soar):
    ours, _ = beside_soar(
        "sp {ask (state <s> ^superstate nil ^io <io>)"
        " --> (write (cmd print <io>) (cmd echo a b)) (cmd excise end) (cmd chunk always)}"
        + CHUNKING
    )
    assert ours["output"].startswith("(I1 ^input-link I2 ^output-link I3)\na b\n")
    assert (ours["stop"], ours["learned"]) == ("limit", 1)


@pytest.mark.parametrize(
    ("call", "warning"),
    [
        ("round-off 2.7612 0.25", "nearest to 2.7612 is 2.75"),
        ("round-off 0.49 0.1", "is 0.5"),
        ("round-off 2.7 1", "is 3"),
        ("round-off-heading 2.7 1", "is 3"),
        ("round-off 5 0.05", "less than a tenth"),
        ("int 1.0e30", "64 bits"),
        ("int none", "no number"),
        ("size <io>", "leaves out input"),
        ("set-count <io> input-link", "leaves out input"),
        ("round-off 2.74 0.5", ""),
        ("round-off 365 10", ""),
        ("round-off 0.3 0.1", ""),
    ],
)
def test_an_odd_value_comes_with_a_warning(call, warning):
    engine, given = Engine(), []
    engine.listen("on_warning", given.append)
    load(engine, read_text(f"sp {{r (state <s> ^io <io>) --> (<s> ^x ({call})) (halt)}}"))
    engine.run()
    assert [warning in each for each in given] == [True] * bool(warning)
