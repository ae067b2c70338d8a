import json
from pathlib import Path

import pytest

from cogarch.cli.main import main

COIN = """
sp {toss (state <s> ^superstate nil) --> (<s> ^operator <a> + = 0.0 <b> + = 1.0)
    (<a> ^name heads) (<b> ^name tails)}
sp {say (state <s> ^operator.name <n>) --> (write <n> (rand-int 1000000))}
sp {end (state <s> ^impasse no-change) --> (halt)}
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(text, *options):
        Path("a.soar").write_text(text)
        return main(["run", "a.soar", *options]), *capsys.readouterr()

    return run


def test_people_see_a_trace_like_soars(run):
    status, out, err = run(COIN.replace(" (rand-int 1000000)", ""))
    assert (status, err) == (0, "")
    assert out.splitlines() == [
        "     0: ==>S: S1",
        "     1:    O: B1 (tails)",
        "tails",
        "     2:    ==>S: S2 (operator no-change)",
        "Halted after 2 decisions.",
    ]


def test_the_default_choice_follows_numeric_preferences(run):
    traces = {json.loads(run(COIN, "--json", "--seed", str(n))[1])["trace"][0] for n in range(9)}
    assert traces == {"1 O tails"}


def test_a_seed_overrides_srand(run):
    assert run("srand 5" + COIN) == run("srand 6" + COIN, "--seed", "5") != run("srand 6" + COIN)


def test_decisions_bound_the_run(run):
    record = json.loads(run("waitsnc --on", "--json", "--decisions", "3")[1])
    assert (record["stop"], record["trace"]) == ("limit", ["1 W"] * 3)


def test_a_mistake_gives_status_2_and_its_place(run):
    status, out, err = run("\nsp {r (state <s> ^a) --> (wrte)}", "--json")
    assert (status, json.loads(out)["stop"]) == (2, "load-error")
    assert err.startswith("a.soar:2:27: there is no function 'wrte'")


def test_warnings_go_to_standard_error_once(run):
    text = "sp {r (state <s> ^type state) (<t> ^superstate nil) --> (<s> ^a (/ 1 0))}"
    _, out, err = run(text, "--json", "--decisions", "5")
    assert json.loads(out)["decisions"] == 5
    assert (err.count("not connected"), err.count("division by zero")) == (1, 1)


def test_what_rules_write_cannot_drive_the_terminal(run):
    text = "sp {r (state <s> ^io) --> (write |\x1b[2J\x9b|) (halt)}"
    assert "?[2J?" in run(text)[1]
    assert json.loads(run(text, "--json")[1])["output"] == "\x1b[2J\x9b"


@pytest.mark.parametrize(
    "options", [["--save", "b.soar"], ["--decisions", "-1"], ["--choice", "x"]]
)
def test_misuse_gives_status_2(run, options):
    status, out, _ = run(COIN, *options)
    assert (status, out) == (2, "")
