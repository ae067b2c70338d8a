import gc
import signal

import pytest

from cogarch.engine.decision import Outcome
from cogarch.engine.functions import Function
from cogarch.errors import CogarchError
from cogarch.language import parse
from memories.productions import LEARNED
from memories.symbols import Real
from tests.cogarch.engine.programs import ADD, ADD_BELOW, COUNTER, TIE, engine_for, history, values


def test_a_cycle_is_five_phases_with_events_around_each():
    engine, heard = engine_for(COUNTER + ADD), []
    for event in ("before_propose", "after_propose", "after_apply"):
        engine.listen(event, lambda event=event: heard.append(event))
    engine.listen("after_firing", lambda firing: heard.append(firing.production.name))
    phases = []
    for _ in range(5):
        phases.append(engine.phase)
        engine.step()
    assert phases == ["input", "propose", "decide", "apply", "output"]
    assert heard == [
        "before_propose",
        "start",
        "after_propose",
        "start*apply",
        "add",
        "after_apply",
    ]


def test_unlisten_and_unknown_events():
    engine, heard = engine_for(COUNTER + ADD), []
    engine.listen("after_decision", heard.append)
    engine.run(2)
    engine.unlisten("after_decision", heard.append)
    engine.run(2)
    assert [decision.name for decision in heard] == ["start", "add"]
    with pytest.raises(CogarchError, match="did you mean after_decision"):
        engine.listen("after_decison", heard.append)


def test_reset_gives_the_run_of_a_new_engine():
    used, fresh = engine_for(COUNTER + ADD_BELOW), engine_for(COUNTER + ADD_BELOW)
    used.add_input(used.new_identifier("loose"), "a", 1)
    used.run(6)
    used.step()
    used.reset()
    for engine in (used, fresh):
        engine.run(7)
    assert repr(list(used.working)) == repr(list(fresh.working))
    assert history(used) == history(fresh)


def test_rules_can_be_added_replaced_and_excised_while_running():
    engine = engine_for(COUNTER + ADD)
    engine.run(3)
    for colour in ("red", "blue"):
        engine.add(*parse(f"sp {{paint (state <s> ^count) --> (<s> ^colour {colour})}}"))
        engine.cycle()
        assert values(engine.top_state, "colour") == [colour]
    engine.excise("paint")
    engine.cycle()
    assert values(engine.top_state, "colour") == []
    with pytest.raises(CogarchError, match="no rule paint"):
        engine.excise("paint")


def test_input_comes_and_goes_with_all_that_hangs_from_it():
    engine = engine_for("sp {see (state <s> ^io.input-link.ball.size <n>) --> (<s> ^size <n>)}")
    ball = engine.new_identifier("ball")
    size = engine.add_input(ball, "size", 0.5)
    link = engine.add_input(engine.input_link, "ball", ball)
    engine.cycle()
    assert values(engine.top_state, "size") == [Real(0.5)]
    engine.remove_input(link)
    engine.cycle()
    assert values(engine.top_state, "size") == []
    assert size not in list(engine.working)
    with pytest.raises(TypeError, match="cannot be a symbol"):
        engine.add_input(ball, "size", None)


def test_reconsider_forces_a_fresh_decision():
    text = "sp {only (state <s> ^superstate nil) --> (<s> ^operator <o> +) (<o> ^name a)}"
    plain = engine_for(text)
    again = engine_for(text + "sp {again (state <s> ^operator <o>) --> (<s> ^operator <o> @)}")
    plain.run(3)
    again.run(3)
    assert history(plain) == ["a", "no-change", "no-change"]
    assert history(again) == ["a", "a", "a"]


def test_parallel_is_stored_and_changes_nothing():
    engine = engine_for(TIE + "sp {p (state <s> ^operator <o> +) --> (<s> ^operator <o> &)}")
    engine.cycle()
    kinds = [each.kind for each in engine.preferences.operator_preferences(engine.top_state)]
    assert sorted(kinds) == ["acceptable", "acceptable", "parallel", "parallel"]
    assert history(engine) == ["tie"]


def test_advice_is_kept_from_the_decision_procedure():
    engine = engine_for(TIE)
    [rule] = parse("sp {a (state <s> ^operator <o> +) (<o> ^name a) --> (<s> ^operator <o> >)}")
    engine.add(rule._replace(origin=LEARNED))
    engine.cycle()
    [advice] = engine.preferences.advice(engine.top_state)
    assert history(engine) == ["tie"]
    added = engine.add_preference(engine.top_state, "worst", advice.value, None, rule)
    engine.cycle()
    assert history(engine) == ["tie", "b"]
    engine.remove_preference(added)
    engine.cycle()
    assert history(engine) == ["tie", "b", "tie"]


def test_another_decision_procedure():
    def last_by_name(preferences):
        return Outcome(None, [max((p.value for p in preferences), key=lambda o: values(o, "name"))])

    engine = engine_for(TIE, decide=last_by_name)
    engine.cycle()
    assert history(engine) == ["b"]


class Learner:
    """A module and arbiter that can settle a tie once it has been asked to learn."""

    def __init__(self):
        self.calls, self.choice = [], None

    def hooks(self):
        return {"input": self.perceive, "output": self.act}

    def perceive(self):
        self.calls.append("perceive")

    def act(self):
        self.calls.append("act")

    def arbitrate(self, state, kind, items):
        return self.choice

    def take_impasse(self, kind, attribute, state, items):
        self.calls.append((kind, attribute, len(items)))
        self.choice = next((item for item in items if values(item, "name") == ["b"]), None)
        return self.choice is not None


def test_an_arbiter_takes_an_idle_impasse_and_its_choice_stays_selected():
    engine = engine_for(TIE + "sp {more (state <s> ^operator <o>) --> (<s> ^operator <o> &)}")
    learner = engine.arbiter = Learner()
    engine.attach("learner", learner)
    engine.run(4)
    assert history(engine) == ["tie", "b", "no-change", "no-change"]
    assert learner.calls[:5] == ["perceive", "act", "perceive", ("tie", "operator", 2), "act"]
    assert ("no-change", "operator", 0) in learner.calls


def test_an_arbiter_leaves_a_busy_substate_alone():
    think = "sp {think (state <s> ^impasse tie) --> (<s> ^operator <o> +) (<o> ^name think)}"
    engine = engine_for(TIE + think)
    engine.arbiter = Learner()
    engine.run(2)
    assert history(engine) == ["tie", "think"]


def test_select_and_deselect():
    engine = engine_for(TIE)
    engine.cycle()
    top, item = engine.top_state, values(engine.states[1], "item")[0]
    engine.select(top, item)
    engine.cycle()
    assert (engine.operator(top), engine.states) == (item, [top])
    engine.deselect(top)
    engine.cycle()
    assert engine.operator(top) is None
    assert history(engine)[-1] == "tie"


def trouble_at_two(action):
    def call(_context, arguments):
        if arguments == [2]:
            action()

    engine = engine_for(COUNTER + ADD)
    engine.functions["check"] = Function("check", call, 1, 1, gives_value=False)
    rule = "sp {watch (state <s> ^count <n>) --> (check <n>) (<s> ^seen <n>)}"
    engine.add(*parse(rule, functions=engine.functions))
    return engine


@pytest.mark.parametrize(
    ("action", "error"),
    [(lambda: 1 / 0, ZeroDivisionError), (lambda: signal.raise_signal(2), KeyboardInterrupt)],
)
def test_the_run_goes_on_after_an_exception_or_ctrl_c(action, error):
    engine = trouble_at_two(action)
    with pytest.raises(error) as caught:
        engine.run(10)
    assert error is KeyboardInterrupt or "watch" in caught.value.__notes__[0]
    assert values(engine.top_state, "seen") == [2]
    engine.run(3)
    assert values(engine.top_state, "count") == values(engine.top_state, "seen") == [4]
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_first_failure_follows_the_written_order():
    rule = "sp {why (state <s> ^superstate nil -^limit <n> ^count <n> ^zoo 1 ^ant 1) --> (halt)}"
    engine = engine_for(COUNTER + ADD + rule)
    conditions = engine.recognition["why"].conditions
    engine.add_input(engine.top_state, "limit", 1)
    failures = []
    for _ in range(3):
        failures.append(conditions.index(engine.first_failure("why")))
        engine.cycle()
    assert failures == [2, 3, 1]
    assert engine.first_failure("add") is None


def test_a_very_long_rule_matches():
    path = ".".join(["a"] * 900)
    loop = "sp {loop (state <s> ^superstate nil) --> (<s> ^a <s>)}"
    assert engine_for(f"{loop} sp {{long (state <s> ^{path}) --> (halt)}}").run(1) == "halt"


@pytest.mark.parametrize(
    "text",
    [
        COUNTER + ADD,
        COUNTER + ADD_BELOW,
        COUNTER.replace("^superstate nil", "^superstate.superstate nil") + ADD,
    ],
    ids=["at the top", "by results", "in one substate"],
)
def test_memory_stays_flat(text):
    engine = engine_for(text)
    engine.settings.trace_bound = engine.settings.explanation_bound = 10
    sizes = []
    for _ in range(2):
        engine.run(500)
        gc.collect()
        sizes.append(len(gc.get_objects()))
    assert sizes[1] - sizes[0] < 200
    assert len(engine.trace) == 10
