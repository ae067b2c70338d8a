"""Stepping, breakpoints, and the views of the memories."""

import io

import pytest

from cogarch import Agent, CogarchError, Workbench
from cogarch.cli.main import main
from scenarios.sokoban import Sokoban, generate
from tests.worlds import Roads, rule

COUNTER = """
sp {start (state <s> ^superstate nil -^count) --> (<s> ^operator <o> +) (<o> ^name start)}
sp {apply*start (state <s> ^operator.name start) --> (<s> ^count 0)}
sp {propose (state <s> ^count {<n> < 3}) --> (<s> ^operator <o> + <p> +)
    (<o> ^name add) (<p> ^name idle)}
sp {busy (state <s> ^count < 2 ^operator <o> +) (<o> ^name idle) --> (<s> ^operator <o> <)}
sp {apply*add (state <s> ^operator.name add ^count <n>) --> (<s> ^count <n> - (+ <n> 1))}
"""


@pytest.fixture
def bench():
    return Workbench(COUNTER)


def test_stepping_by_phase_decision_and_impasse(bench):
    bench.step("phase", 2)
    assert (bench.engine.decisions, bench.engine.phase) == (0, "decide")
    bench.step("decision", 2)
    assert (bench.engine.decisions, bench.engine.phase) == (2, "apply")
    assert "Decision 4: operator tie impasse" in repr(bench.step("impasse"))


def test_breakpoints_on_a_rule_and_an_operator(bench):
    bench.break_on(operator="add")
    assert "add was selected" in repr(bench.run())
    assert bench.engine.decisions == 2
    bench.clear_breakpoints()
    bench.break_on(rule="apply*add")
    assert "apply*add fired" in repr(bench.run())
    assert (bench.engine.decisions, bench.engine.phase) == (2, "output")


@pytest.mark.parametrize("advice", [False, True])
def test_a_breakpoint_on_a_rule_that_arrays_match(advice):
    agent = Agent(frozen=True)
    agent.add_rules(rule("home", "^to z", ">"), advice=advice)
    bench = Workbench(agent, Roads("ab bc cz"))
    bench.break_on(rule="home")
    bench.run()
    assert agent.episode.actions == ("ab", "bc")
    assert "Solved in 3 steps" in repr(bench.run())


@pytest.mark.parametrize("name", ["right at 3,0", "push"])
def test_a_breakpoint_on_an_option(name):
    bench = Workbench(Agent(), Sokoban("#@ $ .#", moves=True))
    bench.break_on(operator=name)
    bench.run()
    assert bench.why().chosen.name == "right at 3,0"
    assert not bench.agent.episode.over


def test_a_past_decision_is_explained_after_its_operators_have_gone(bench):
    bench.run(4)
    assert [each.fate for each in bench.why(2).ranked] == ["chosen", "worst (busy)"]
    assert {each.outcome for each in bench.why().candidates} == {"in the tie"}
    assert bench.why_not("busy").failed == "(state <s> ^count < 2)"
    assert "(S1 ^count 2)" in repr(bench.why_not("busy"))
    assert bench.why_not("propose").failed is None


def test_an_operator_that_changes_nothing(bench):
    bench.excise("apply*start")
    bench.step("impasse")
    assert "O1 start was selected before" in bench.why().summary


def test_the_four_memories(bench):
    bench.run(2)
    assert "(O2 ^name add)" in repr(bench.working())
    count = bench.working("s1").to_pandas().set_index("attribute").loc["count"]
    assert (count["value"], count["support"], count["rule"]) == ("0", "o", "apply*start")
    said = {(row["preference"], row["rule"]) for row in bench.preferences().rows}
    assert said >= {("worst", "busy"), ("acceptable", "propose"), ("acceptable", "apply*start")}
    assert [row["rule"] for row in bench.recognition("apply*").rows] == ["apply*start", "apply*add"]
    assert [row["operator"].split()[1] for row in bench.trace().rows] == ["start", "add"]
    assert bench.working_picture().graph.number_of_edges() == len(bench.engine.working)


def test_looking_changes_nothing_and_leaves_no_listener():
    def world(seed):
        return Sokoban(generate(seed, width=7, height=7, boxes=2), "local")

    watched, alone = Agent(), Agent()
    for seed in range(3):
        bench = Workbench(watched, world(seed))
        while not bench.engine.halted:
            bench.step("phase")
            for view in (bench.working, bench.preferences, bench.trace):
                repr(view())
            if bench.engine.decisions:
                repr(bench.why())
        episode = alone.solve(world(seed))
        assert (watched.episode.actions, watched.episode.expanded) == (
            episode.actions,
            episode.expanded,
        )
    assert list(map(str, watched.rules)) == list(map(str, alone.rules))
    assert not watched.engine.control.heard


def test_after_acting_working_memory_still_has_the_percepts_that_were_acted_on():
    bench = Workbench(Agent(), Sokoban("#@$ .#", "local"))
    bench.step("phase", 5)
    seen = {row["attribute"]: row["value"] for row in bench.working("O1").rows}
    assert (len(bench.agent.episode.steps), seen["behind1"], seen["target"]) == (1, "box", "floor")


def test_large_memories_are_summed_up():
    rules = (
        f"sp {{rule-{n} (state <s> ^superstate nil) --> (<s> ^operator <o> =, +) (<o> ^n {n})}}"
        for n in range(500)
    )
    bench = Workbench("\n".join(rules))
    bench.step()
    for view in (bench.working(), bench.preferences(), bench.recognition(), bench.why()):
        assert len(view.rows) >= 500
        assert len(repr(view).splitlines()) < 40
        assert len(view._repr_html_()) < 12_000
    assert "30 of 504 nodes" in bench.working_picture().svg


def test_mistakes_are_refused(bench):
    with pytest.raises(CogarchError, match="did you mean impasse"):
        bench.step("impase")
    with pytest.raises(CogarchError, match="did you mean busy"):
        bench.break_on(rule="buzy")
    with pytest.raises(CogarchError, match="no decision 7"):
        bench.why(7)
    with pytest.raises(CogarchError, match="has no Q9"):
        bench.working("Q9")
    bench.engine.run(1)
    with pytest.raises(CogarchError, match="did not listen"):
        bench.why(1)


@pytest.fixture
def program(tmp_path):
    path = tmp_path / "count.soar"
    path.write_text(COUNTER)
    return str(path)


def test_the_why_command(program, capsys, tmp_path):
    assert main(["why", program, "--decision", "2", "--picture", str(tmp_path / "a.svg")]) == 0
    assert "worst (busy)" in capsys.readouterr().out
    assert "^count 0" in (tmp_path / "a.svg").read_text()
    main(["why", program, "--decision", "3", "--rule", "busy"])
    assert "busy matches before decision 3" in capsys.readouterr().out
    main(["why", program, "--decision", "4", "--rule", "busy"])
    assert "busy does not match before decision 4" in capsys.readouterr().out
    assert main(["why", program, "--decision", "900"]) == 2


def test_the_debug_command(program, capsys, monkeypatch):
    script = "break rule busy\nrun\nclear\nstep impasse\nwhy 2\nwhy not busy\nstpe\nstep 2x\nhelp\n"
    monkeypatch.setattr("sys.stdin", io.StringIO(script))
    assert main(["debug", program]) == 2
    printed = capsys.readouterr()
    for words in ("busy fired", "operator tie", "worst (busy)", "busy does not match", "quit:"):
        assert words in printed.out
    assert "did you mean step?" in printed.err
    assert "2x is not a count" in printed.err
