import json
import signal
from pathlib import Path

import pytest

from cogarch.cli.main import main
from cogarch.engine import Engine
from cogarch.language import load, read_program, read_text
from cogarch.programs.control import SearchControl
from cogarch.workbench.tracer import trace_file
from tests.cogarch.programs import worlds

EXAMPLES = Path(__file__).parents[3] / "examples"
# Each example's options, and the fewest decisions that solve it, the one that sets it up included.
PROBLEMS = {
    "water-jugs": ([], 1 + 4),
    "missionaries": (["--failure", "eaten"], 1 + 11),
    "blocks": ([], 1 + 4),
}
START = """
sp {start (state <s> ^superstate nil -^n) --> (<s> ^operator <o> +) (<o> ^name start)}
sp {apply*start (state <s> ^operator.name start) --> (<s> ^n 0)}
sp {propose (state <s> ^n <n> ^step <k>) --> (<s> ^operator <o> +) (<o> ^name add ^k <k> ^n <n>)}
sp {steps (state <s> ^superstate nil) --> (<s> ^step 2 5)}
"""
ADD = """
sp {add (state <s> ^operator <o> ^n <n>) (<o> ^k <k> ^n <n>)
    --> (<s> ^n <n> - (+ <n> <k>)) (write <k>)}
"""
GOAL = "sp {goal (state <s> ^n 12) --> (halt)}\n"


@pytest.fixture
def learn(tmp_path, monkeypatch, capsys):
    """Learn and save. Give the status, the record and the messages; both.soar has the rules too."""
    monkeypatch.chdir(tmp_path)
    Path("both.soar").write_text("source program.soar\nsource rules.soar\n")

    def learn(text, *options):
        Path("program.soar").write_text(text)
        status = main(
            ["run", "program.soar", "--learn", "--json", "--save", "rules.soar", *options]
        )
        out, err = capsys.readouterr()
        return status, json.loads(out or "null"), err

    return learn


def impasses(record):
    return [line for line in record["trace"] if " S " in line]


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "name"), list(enumerate(PROBLEMS, 1)))
def test_examples_are_solved_soonest_and_their_rules_leave_no_impasse(learn, name, seed):
    options, fewest = PROBLEMS[name]
    text = (EXAMPLES / f"{name}.soar").read_text()
    status, learning, _ = learn(text, "--seed", str(seed), *options)
    assert (status, learning["stop"], learning["decisions"]) == (0, "halt", fewest)
    assert impasses(trace_file("program.soar", 3))

    here = trace_file("both.soar", seed=seed)
    soars = pytest.importorskip("tests.oracle.soar_trace").run(Path("both.soar"), 100)
    for record in (here, soars):
        assert (record["stop"], record["decisions"], impasses(record)) == ("halt", fewest, [])
        assert record["output"].splitlines()[-1] == learning["output"].splitlines()[-1]


def test_nothing_is_written_while_exploring(learn):
    _, record, _ = learn(START + ADD + GOAL)
    assert sorted(record["output"]) == ["2", "5", "5"]


def test_indifferent_operators_are_learned_too(learn):
    _, record, _ = learn(
        START + ADD + GOAL + "sp {any (state <s> ^operator <o> +) --> (<s> ^operator <o> =)}"
    )
    assert record["decisions"] == trace_file("both.soar")["decisions"] == 4


@pytest.mark.parametrize("preference", ["-", "<"])
def test_the_programs_own_preferences_hold(learn, preference):
    own = f"""sp {{own (state <s> ^operator <o> + ^n > 4) (<o> ^k 5)
              --> (<s> ^operator <o> {preference})}}"""
    _, record, _ = learn(START + ADD + GOAL.replace("12", "11") + own)
    assert sorted(record["output"]) == sorted(trace_file("both.soar")["output"]) == [*"2225"]


def test_an_operator_applied_in_a_substate_is_left_to_finish(learn):
    slowly = """
    sp {begin (state <s> ^operator <o> -^busy) (<o> ^name add) --> (<s> ^busy <o>)}
    sp {below (state <s> ^attribute operator ^choices none) --> (<s> ^operator <o> +) (<o> ^a b)}
    sp {end (state <s> ^operator.a b ^superstate <t>) (<t> ^operator <o> ^busy <o> ^n <n>)
        (<o> ^k <k>) --> (<t> ^busy <o> - ^n <n> - (+ <n> <k>))}
    """
    _, record, _ = learn(START + GOAL + slowly)
    assert record["decisions"] == trace_file("both.soar")["decisions"] == 1 + 3 * 3


def test_operators_may_remove_what_an_elaboration_made(learn):
    pile = """
    sp {pile (state <s> ^superstate nil) --> (<s> ^card <a> <b> <c> <d>)
        (<a> ^n 1) (<b> ^n 2) (<c> ^n 3) (<d> ^n 4)}
    sp {propose (state <s> ^card <c>) --> (<s> ^operator <o> +) (<o> ^name take ^card <c>)}
    sp {take (state <s> ^operator.card <c>) (<c> ^n <n>) --> (<s> ^card <c> -) (write <n>)}
    sp {goal (state <s> ^card.n 1 ^card.n 3 -^card.n 2 -^card.n 4) --> (halt)}
    """
    _, record, messages = learn(pile)
    assert sorted(record["output"]) == sorted(trace_file("both.soar")["output"]) == ["2", "4"]
    assert "from 14 states" in messages  # the subsets of four cards, but for the goal and none


def test_failed_is_no_goal(learn):
    _, record, _ = learn(START + ADD + GOAL + "sp {lose (state <s> ^n 5) --> (failed)}")
    assert (record["called"], record["output"]) == (None, "255")


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("", "no way to a halt was found in 30 states"),
        ("sp {lose (state <s> ^n > 6) --> (failed)}", "none of the 5 states"),
    ],
)
def test_no_solution_is_reported(learn, ending, message):
    status, record, messages = learn(START + ADD + ending, "--budget", "30")
    assert (status, record["halted"], message in messages) == (1, False, True)
    assert not Path("rules.soar").exists()


def test_operators_that_percepts_cannot_tell_apart_are_shown(learn):
    hidden = """
    sp {doors (state <s> ^superstate nil) --> (<s> ^operator <a> + <b> +)
        (<a> ^a.b.c.d.e exit) (<b> ^a.b.c.d.e wall)}
    sp {leave (state <s> ^operator.a.b.c.d.e exit) --> (halt)}
    """
    status, record, messages = learn(hidden)
    assert (status, record["halted"], "no rules can be formed" in messages) == (1, True, True)


def test_saving_replaces_only_saved_rules(learn):
    assert learn(START + ADD + GOAL)[0] == learn(START + ADD + GOAL)[0] == 0
    assert read_program("rules.soar").rules
    Path("rules.soar").write_text("# mine")
    status, _, messages = learn(START + ADD + GOAL)
    assert (status, "choose another name" in messages) == (2, True)
    assert Path("rules.soar").read_text() == "# mine"


def test_an_unknown_failure_rule_is_named(learn):
    status, _, messages = learn(START + ADD + GOAL, "--failure", "gaol")
    assert (status, "did you mean goal?" in messages) == (2, True)


def test_ctrl_c_is_heard_while_it_explores_and_the_run_can_go_on():
    engine, firings = Engine(write=len), []
    load(engine, read_text(START + ADD + GOAL.replace("12", "60")))
    control = SearchControl(engine)

    def press(firing):
        firings.append(firing)
        if len(firings) == 50:
            signal.raise_signal(signal.SIGINT)

    control.world.engine.listen("after_firing", press)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            engine.run()
    finally:
        signal.signal(signal.SIGINT, before)
    assert len(firings) < 70
    assert engine.run() == "halt"


@pytest.mark.parametrize(("risky", "choice"), [(1, "walk"), (0, "gamble")])
def test_an_operator_with_chance_in_it_is_judged_by_all_its_outcomes(risky, choice):
    """A gamble goes to 9, or else to 8; or, if it is `risky`, to -1, which loses."""
    program = f"""
    sp {{start (state <s> ^superstate nil -^n) --> (<s> ^operator <o> +) (<o> ^name start)}}
    sp {{apply*start (state <s> ^operator.name start) --> (<s> ^n 0)}}
    sp {{propose (state <s> ^n {{ < 4 >= 0 }}) --> (<s> ^operator <w> + =, <g> + =)
        (<w> ^name walk) (<g> ^name gamble)}}
    sp {{walk (state <s> ^operator.name walk ^n <n>) --> (<s> ^n <n> - (+ <n> 1)) (write walk)}}
    sp {{gamble (state <s> ^operator.name gamble ^n <n>)
        --> (<s> ^n <n> - (- 9 (* {1 + 9 * risky} (rand-int 1)))) (write gamble)}}
    sp {{win (state <s> ^n >= 4) --> (halt)}}
    sp {{lose (state <s> ^n < 0) --> (failed)}}"""
    for seed in range(4):
        engine = Engine(seed=seed, write=(said := []).append)
        load(engine, read_text(program))
        SearchControl(engine, seed=seed)
        engine.run()
        assert (set(said), engine.called) == ({choice}, None)


@pytest.fixture
def one_attempt(monkeypatch):
    monkeypatch.setattr("cogarch.programs.practice.ATTEMPTS", (1, 2))


def in_soar(text, decisions=200):
    Path("whole.soar").write_text(text)
    return pytest.importorskip("tests.oracle.soar_trace").run(Path("whole.soar"), decisions)


@pytest.mark.slow
@pytest.mark.parametrize(("make", "nested"), [(worlds.ferry, 0), (worlds.ferry_in_a_substate, 1)])
def test_practice_solves_a_ferry_ten_times_as_large(learn, one_attempt, make, nested):
    practice = []
    for seed, cars in enumerate((2, 3, 3)):
        Path(f"{seed}.soar").write_text(make(cars, seed))
        practice += ["--practice", f"{seed}.soar"]
    status, record, messages = learn(make(8, 3), *practice)
    assert (status, len(impasses(record)), "warning" in messages) == (0, nested, False)

    learned = in_soar(make(30, 4) + Path("rules.soar").read_text())
    by_hand = in_soar(worlds.ferry(30, 4) + worlds.BY_HAND["ferry"])
    assert (learned["stop"], by_hand["stop"], len(impasses(learned))) == ("halt", "halt", nested)
    assert learned["decisions"] <= 1.3 * by_hand["decisions"]


@pytest.mark.slow
def test_one_program_with_an_evident_goal_gives_general_rules(learn):
    learn(worlds.two_banks(4, 0))
    record = in_soar(worlds.two_banks(40, 0) + Path("rules.soar").read_text())
    assert (record["stop"], record["decisions"], impasses(record)) == ("halt", 20 * 6, [])


def test_a_tie_in_a_substate_is_learned_and_the_fewest_decisions_win(learn):
    """Both ways have two choices, but the short one has three decisions fewer."""
    program = """
    sp {go (state <s> ^superstate nil) --> (<s> ^operator <o> +) (<o> ^name go)}
    sp {ways (state <s> ^superstate.operator.name go -^left) --> (<s> ^operator <a> + <b> +)
        (<a> ^name long ^steps 5) (<b> ^name short ^steps 2)}
    sp {begin (state <s> ^operator.steps <n>) --> (<s> ^left <n>)}
    sp {step (state <s> ^left { <n> > 0 }) --> (<s> ^operator <o> +) (<o> ^name step ^n <n>)}
    sp {back (state <s> ^left 2) --> (<s> ^operator <o> +) (<o> ^name back ^n 4)}
    sp {apply (state <s> ^operator.n <n> ^left { <m> <= <n> })
        --> (<s> ^left <m> - (- <n> 1))}
    sp {done (state <s> ^left 0) --> (halt)}
    """
    _, record, _ = learn(program)
    for each in (record, trace_file("both.soar"), in_soar("source both.soar")):
        assert (each["stop"], each["decisions"], len(impasses(each))) == ("halt", 5, 1)


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ("sp {a (state <s> ^io) --> (<s> ^operator left + right +)}", "has no attributes"),
        (START + ADD + "sp {lose (state <s> ^n > 6) --> (failed)}", "no way to a halt"),
    ],
)
def test_practice_that_teaches_nothing_is_refused_by_name(learn, program, message):
    Path("small.soar").write_text(program)
    status, _, messages = learn(START + ADD + GOAL, "--practice", "small.soar")
    assert (status, "--practice small.soar" in messages, message in messages) == (2, True, True)
