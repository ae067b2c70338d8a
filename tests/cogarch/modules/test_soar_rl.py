import json
from pathlib import Path

import pytest

from cogarch import SoarAgent
from cogarch.cli.main import main
from cogarch.errors import CogarchError, SourceWarning
from cogarch.workbench.rl_values import RLValues
from tests.oracle import random_modules

# From anywhere on a line, the way is towards 4.
LINE = """
rl --set learning on; rl --set learning-policy q-learning; rl --set learning-rate 1
indifferent-selection --epsilon-greedy
sp {start (state <s> ^superstate nil -^at) --> (<s> ^operator <o> +) (<o> ^to (rand-int 8))}
sp {left (state <s> ^at {<x> > 0}) --> (<s> ^operator <o> +) (<o> ^name left ^to (- <x> 1))}
sp {right (state <s> ^at {<x> < 8}) --> (<s> ^operator <o> +) (<o> ^name right ^to (+ <x> 1))}
sp {arrive (state <s> ^operator.to <x>) --> (<s> ^at <x>)}
sp {leave (state <s> ^operator.to <x> ^at {<old> <> <x>}) --> (<s> ^at <old> -)}
sp {cost (state <s> ^reward-link <r>) --> (<r> ^reward.value -1)}
sp {goal (state <s> ^at 4) --> (write (dc)) (halt)}
sp {value :template (state <s> ^at <x> ^operator <o> +) (<o> ^name <n>) --> (<s> ^operator <o> = 0)}
"""
# The world says where the goal is, and pays.
COUPLED = """
rl --set learning on; rl --set learning-rate 1; indifferent-selection --epsilon-greedy
sp {guess (state <s> ^io.input-link.x) --> (<s> ^operator <a> + <b> +)
    (<a> ^name up) (<b> ^name down)}
sp {act (state <s> ^operator.name <n> ^io.output-link <out>) --> (<out> ^go.way <n>)}
sp {paid (state <s> ^io.input-link.pay <p> ^reward-link <r>) --> (<r> ^reward.value <p>) (halt)}
sp {value :template (state <s> ^io.input-link <i> ^operator <o> +) (<i> ^x <x> ^goal <g>)
    (<o> ^name <n>) --> (<s> ^operator <o> = 0)}
"""


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def trained(program, runs, decisions=100):
    agent = SoarAgent(program, write=None)
    for _ in range(runs):
        agent.reset()
        agent.run(decisions)
    return agent


def known(agent):
    rules = agent.engine.recognition.rl_rules()
    return {r.production.name: (r.number_now(), r.estimate.documentation()) for r in rules}


@pytest.mark.filterwarnings("ignore:.*same as an earlier rule")
@pytest.mark.parametrize("seed", range(6))
def test_saved_values_come_back_and_templates_do_not_repeat_them(seed):
    program = random_modules.rl_program(seed)
    first, second = trained(program, 1, 20), SoarAgent(program, write=None)
    RLValues(first).save("values.soar")
    RLValues(second).load("values.soar")
    assert known(second) == known(first)
    for agent in (first, second):
        agent.reset()
        agent.engine.seed(5)
        agent.engine.decider.portable = True
        agent.run(10)
    assert len(known(second)) == len(known(first))


def test_a_value_follows_the_conditions_and_not_the_name():
    rule = "sp {%s (state <s> ^operator <o> + ^a %d) --> (<s> ^operator <o> = %d)}\n"
    RLValues(SoarAgent(rule % ("one", 1, 10) + rule % ("two", 2, 20))).save("values.soar")
    values = RLValues(SoarAgent(rule % ("renamed", 1, 0) + rule % ("two", 3, 0)))
    with pytest.warns(SourceWarning, match="no rule like two"):
        values.load("values.soar")
    assert (len(values), values["renamed"], values["two"]) == (2, 10, 0)
    values.save("values.soar")
    assert "= 20" in Path("values.soar").read_text()


def test_exploration_decays_at_each_decision():
    agent = SoarAgent(
        "inds -e 0.5; inds -t 10; inds --auto-reduce on; inds -r epsilon exponential 0.5\n"
        "inds --reduction-policy temperature linear; inds -r temperature linear 4"
    )
    agent.run(3)
    assert agent.execute("inds -e; inds -t") == "0.0625\n0"


def test_the_command_line_trains_keeps_and_distils(capsys):
    Path("line.soar").write_text(LINE)
    for _ in range(2):
        assert main(["run", "line.soar", "--runs", "20", "--values", "values.soar", "--json"]) == 0
        assert min(json.loads(capsys.readouterr().out)["rl"]) < -3
    values = RLValues(SoarAgent(LINE))
    values.load("values.soar")
    assert values.to_pandas()["updates"].sum() > 100
    assert main(["distil", "line.soar", "--values", "values.soar", "-o", "policy.soar"]) == 0
    assert capsys.readouterr().err.startswith("3 rules in place of")
    for option in (["run", "line.soar", "--values"], ["distil", "line.soar", "-o"]):
        Path("mine.soar").write_text("# my own")
        assert main([*option, "mine.soar"]) == 2
        assert Path("mine.soar").read_text() == "# my own"


def test_distilled_rules_hold_where_no_value_was_learned_and_in_soar():
    policy = RLValues(trained(LINE, 40)).distil(runs=10)
    assert policy.by_rules == policy.by_values
    wider = LINE.replace("(rand-int 8)", "40").replace("< 8", "< 50")
    Path("both.soar").write_text(wider + policy.text)
    agent = SoarAgent("both.soar", write=None)
    assert (agent.run(100), agent.decisions) == ("halt", 37)
    soars = pytest.importorskip("soar_sml").Kernel.CreateKernelInCurrentThread(True, 0)
    peer = soars.CreateAgent("peer")
    peer.ExecuteCommandLine(f'source "{Path("both.soar").absolute()}"')
    peer.RunSelf(100)
    decisions = peer.GetDecisionCycleCounter()
    soars.Shutdown()
    assert decisions == 37


def test_a_coupled_agent_is_distilled_to_a_comparison_of_its_inputs():
    def episode(agent, x=None, goal=None):
        if x is None:
            x, goal = agent.engine.control.generator.sample(range(5), 2)
        [command] = agent.run_until_output({"x": x, "goal": goal})
        right = command["way"] == ("up" if x < goal else "down")
        agent.run_until_output({"pay": 1 if right else -1})
        return right

    agent = SoarAgent(COUPLED)
    for _ in range(100):
        agent.reset()
        episode(agent)
    agent.add_rules(RLValues(agent).distil(play=episode).text)
    for x, goal in [(70, 90), (90, 70), (-5, -9), (-9, -5)]:
        agent.reset()
        assert episode(agent, x, goal)


def test_an_update_is_explained_by_its_own_numbers():
    values = RLValues(trained(LINE, 2))
    [row] = values.why().rows
    assert row["new"] == values[row["rule"]] == -1
    assert [run["run"] for run in values.runs()] == [1, 2]
    with pytest.raises(CogarchError, match="no RL rule"):
        values.why("goal")
    with pytest.raises(CogarchError, match="train the agent first"):
        RLValues(SoarAgent(LINE, write=None)).distil(runs=1, decisions=5)


def test_the_values_list_their_rules():
    values = RLValues(SoarAgent("sp {go (state <s> ^operator <o> +) --> (<s> ^operator <o> = 2)}"))
    assert {name: values[name] for name in values} == {"go": 2}
