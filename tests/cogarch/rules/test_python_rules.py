import pickle
import warnings
from pathlib import Path

import numpy as np
import pytest

from cogarch import (
    Add,
    Agent,
    CogarchError,
    LearningWarning,
    Prefer,
    Remove,
    SourceError,
    function,
    production,
    to_soar,
)
from cogarch.engine import Engine
from cogarch.language import load, read_text, show
from cogarch.plugins import load_plugin
from scenarios.sokoban import Sokoban
from tests.worlds import Roads, rule

pytestmark = pytest.mark.filterwarnings("ignore::cogarch.LearningWarning")
FORK = "ab bc cz ad de ef fz"  # a short way through c, and a long one


def engine_with(*code, text=""):
    written = []
    engine = Engine(write=written.append)
    for each in code:
        load_plugin(each).install(engine)
    load(engine, read_text(text, functions=engine.functions))
    return engine, written


def facts(engine, identifier=None):
    return {
        (e.attribute, e.value) for e in engine.working.elements_of(identifier or engine.top_state)
    }


def avoiding_on_arrays(answer):
    return production(name="avoid")(lambda to: answer if to == "c" else None)


def avoiding_in_the_rete(answer):
    conditions = "(state <s> ^io ^operator <o> +) (<o> ^to <to>)"
    return production(conditions, name="avoid")(lambda to: answer if to == "c" else None)


@pytest.mark.parametrize("avoiding", [avoiding_on_arrays, avoiding_in_the_rete])
class TestBothMatchers:
    @pytest.mark.parametrize("word", ["reject", "prohibit"])
    def test_a_preference_holds_deep_inside_a_problem_space(self, avoiding, word):
        assert Agent().solve(Roads(FORK)).actions == ("ab", "bc", "cz")
        episode = Agent(plugins=[avoiding(word)]).solve(Roads(FORK))
        assert episode.actions == ("ad", "de", "ef", "fz")

    @pytest.mark.parametrize(
        ("answer", "soar"),
        [
            ("best", ">"),
            ("worst", "<"),
            ("require", "!"),
            (np.float32(-2), "= -2.0"),
            (["worst", 3], "< = 3.0"),
        ],
    )
    def test_it_decides_as_the_same_rule_in_soar_text_does(self, avoiding, answer, soar):
        twin = Agent()
        twin.add_rules(rule("avoid", "^to c", soar))
        roads = "ab ac bd bc cz dz"
        mine, theirs = (
            Agent(plugins=[avoiding(answer)]).solve(Roads(roads)),
            twin.solve(Roads(roads)),
        )
        assert (mine.actions, mine.expanded) == (theirs.actions, theirs.expanded)
        said = [
            [sorted((p.kind, p.source.name) for p in s.written) for s in e.steps]
            for e in (mine, theirs)
        ]
        assert said[0] == said[1]

    @pytest.mark.parametrize(
        ("answer", "message"),
        [("rejet", "did you mean reject"), (True, "no preference"), (float("nan"), "finite")],
    )
    def test_a_wrong_answer_is_refused_and_names_the_rule(self, avoiding, answer, message):
        with pytest.raises(CogarchError, match=message) as caught:
            Agent(plugins=[avoiding(answer)]).solve(Roads(FORK))
        assert caught.value.__notes__ == ["in the rule avoid"]

    def test_it_can_be_added_replaced_and_excised_while_running(self, avoiding):
        agent = Agent()
        agent.attach(Roads("ab bc bd cz de ez"))
        agent.run(1)
        agent.add_rules(avoiding("best"))
        agent.add_rules(avoiding("reject"))
        assert agent.run().actions == ("ab", "bd", "de", "ez")
        agent.excise("avoid")
        assert agent.knowledge.plugins == []
        assert agent.solve(Roads("ac cz")).solved


@pytest.mark.parametrize("conditions", ["", "(state <s> ^io ^operator <o> +) (<o> ^to <to>)"])
def test_a_production_that_failed_is_asked_again_until_it_is_excised(conditions):
    verdicts = {"z": None, "c": None}
    agent = Agent(plugins=[production(conditions, name="ask")(lambda to: verdicts[to])])
    agent.attach(Roads("ab ac bz cd dz"))
    for _ in range(2):
        with pytest.raises(KeyError, match="b"):
            agent.run()
    verdicts["b"] = "reject"
    with pytest.raises(KeyError, match="d"):
        agent.run()
    agent.excise("ask")
    assert agent.run().actions == ("ac", "cd", "dz")


def test_a_rule_about_one_option_needs_no_scratch_working_memory():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert Agent(plugins=[avoiding_on_arrays("reject")]).solve(Roads(FORK)).solved


@pytest.mark.parametrize("spelling", ["leads_to", "leads-to"])
@pytest.mark.parametrize("others", ["", "sp {in-the-rete (state <s> ^io) --> (<s> ^ready yes)}"])
def test_a_parameter_finds_its_percept_and_one_with_a_default_needs_none(spelling, others):
    class Signposted(Roads):
        def options(self, place):
            return {road: {spelling: road[1]} for road in super().options(place)}

    @production
    def avoid(leads_to, place="c"):
        return "reject" if leads_to == place else None

    agent = Agent(plugins=[avoid])
    agent.add_rules(others)
    assert agent.solve(Signposted(FORK)).actions[0] == "ad"


def test_a_parameter_that_is_no_percept_is_reported():
    agent = Agent(plugins=[production(name="typo")(lambda pushed_lst: None)])
    with pytest.raises(SourceError, match="pushed-lst, which is not a percept"):
        agent.solve(Sokoban("#@$.#"))


def test_a_rule_can_compare_two_operators():
    @production("(state <s> ^operator <o> + <p> +) (<o> ^to <mine>) (<p> ^to <theirs>)")
    def later_letters_first(o, p, mine, theirs):
        if mine > theirs:
            yield Prefer(o, "better", p)

    episode = Agent(plugins=[later_letters_first]).solve(Roads(FORK))
    assert (episode.actions[0], episode.impasses) == ("ad", [])


def test_what_it_makes_is_retracted_with_its_match():
    @production("(state <s> ^io.input-link.size <size>)")
    def measure(s, size):
        return Add(s, "report", {"double": 2 * size, "large": size > 1})

    engine, _ = engine_with(measure, text="soar wait-snc on")
    size = engine.add_input(engine.input_link, "size", 1.5)
    engine.run(1)
    report = dict(facts(engine))["report"]
    assert {(a, getattr(v, "value", v)) for a, v in facts(engine, report)} == {
        ("double", 3.0),
        ("large", "true"),
    }
    engine.remove_input(size)
    engine.run(1)
    assert "report" not in dict(facts(engine))


def test_it_can_propose_and_apply_operators():
    @production("(state <s> ^superstate nil -^count)")
    def propose_start(s):
        return Add(s, "operator", {"to": 0})

    @production("(state <s> ^count <count>)")
    def propose_next(s, count):
        return Add(s, "operator", {"to": count + 1, "from": count})

    @production("(state <s> ^operator.to <to>)")
    def count(s, to):
        return Add(s, "count", to), Remove(s, "count", to - 1)

    stop = "sp {stop (state <s> ^count 5) --> (halt)}"
    engine, _ = engine_with(propose_start, propose_next, count, text=stop)
    assert (engine.run(20), engine.decisions) == ("halt", 6)
    assert [value for name, value in facts(engine) if name == "count"] == [5]


def test_a_chunk_holds_only_for_the_values_that_python_saw():
    @production("(state <s> ^superstate <top>) (<top> ^io.input-link.n <n>)")
    def square(top, n):
        return Add(top, "square", n * n)

    engine, _ = engine_with(square, text="chunk always")
    chunks = []
    engine.listen("after_chunk", chunks.append)
    for n in (3, 4):
        engine.reset()
        engine.add_input(engine.input_link, "n", n)
        engine.run(2)
        assert [value for name, value in facts(engine) if name == "square"] == [n * n]
    assert "^n 3" in show(chunks[0])


def reject():
    return "reject"


def test_one_function_can_be_the_action_of_several_productions_and_so_can_a_method():
    rules = [production(f"^to {to}", name=f"not-{to}")(reject) for to in "bc"]
    rules.append(production("^to d", name="not-d")("REJECT".lower))
    agent = pickle.loads(pickle.dumps(Agent(plugins=rules)))
    assert agent.solve(Roads("ab ac ad ae bz cz dz ef fz")).actions == ("ae", "ef", "fz")


def test_mistakes_in_a_declaration_show_at_once_with_their_place():
    with pytest.raises(SourceError, match=r"takes boks.*\n.*did you mean box") as caught:
        production("(state <s> ^box <box>)", name="typo")(lambda boks: None)
    assert Path(caught.value.file) == Path(__file__)
    with pytest.raises(SourceError, match="conditions of open"):
        production("(state <s> ^box", name="open")(lambda: None)
    with pytest.raises(CogarchError, match="has no name"):
        production(lambda to: None)
    with pytest.raises(SourceError, match="name each variable"):
        production(name="all")(lambda **percepts: None)
    with pytest.raises(CogarchError, match="Soar has a function write"):
        Agent().add_function(print, name="write")


def test_rules_call_python_functions_with_plain_values():
    @function
    def scaled_by(number, factor=2):
        return np.float64(number * factor)

    rules = "sp {r (state <s> ^io) --> (write (scaled-by 1.5) | | (scaled-by 2 3)) (halt)}"
    engine, written = engine_with(scaled_by, text=rules)
    engine.run(1)
    assert written == ["3.000000 6.000000"]
    with pytest.raises(SourceError, match="has 3 arguments, but takes 1 to 2"):
        engine_with(scaled_by, text="sp {r (state <s> ^io) --> (write (scaled-by 1 2 3))}")


def test_side_effects_are_muted_while_exploring_and_other_functions_are_not():
    noted, watched, asked = [], [], []
    agent = Agent(
        plugins=[production(name="watch", side_effect=True)(lambda to: watched.extend([to]))]
    )
    agent.add_function(noted.append, name="note", side_effect=True)
    agent.add_function(lambda to: asked.append(to) or -1, name="cost")
    agent.add_rules(
        "sp {r (state <s> ^operator <o> +) (<o> ^to <to>) --> (note <to>) (<o> ^cost (cost <to>))}"
    )
    assert agent.solve(Roads(FORK)).actions == ("ab", "bc", "cz")
    assert sorted(noted) == sorted(watched) == ["b", "c", "d", "z"]
    assert "e" in asked


def test_an_export_names_what_soar_cannot_load(tmp_path):
    agent = Agent(plugins=[avoiding_on_arrays("reject")])
    agent.add_function(len)
    agent.add_rules(
        "sp {long (state <s> ^operator <o> +) (<o> ^name <n>) --> (<s> ^operator <o> = (len <n>))}",
        advice=True,
    )
    agent.save(tmp_path / "k.zip")
    with pytest.warns(LearningWarning) as caught:
        text = to_soar(type(agent.knowledge).read(tmp_path / "k.zip"))
    assert "# 'avoid' is left out: it is written in Python" in text
    assert "# 'long' is left out: Soar does not have the Python function 'len'" in text
    assert len(caught) == 2
