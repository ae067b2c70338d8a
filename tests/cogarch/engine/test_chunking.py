import pytest

from cogarch.language import parse, show
from tests.cogarch.engine.programs import ADD, ADD_BELOW, COUNTER, engine_for, history, values

FACTS = "sp {facts (state <s> ^superstate nil) --> (<s> ^x 5 ^y 2 ^box <b>) (<b> ^colour red)}"


def assert_learns(text, expected):
    engine = engine_for("chunk always\n" + FACTS + text)
    engine.run(3)
    [chunk] = [rule for rule in engine.recognition if rule.origin == "chunk"]
    # Only a rule that does just the same is refused as a duplicate.
    assert not engine_for(expected).add(*parse(show(chunk))), show(chunk)


def test_a_chunk_saves_the_next_impasse():
    slow, quick = (
        engine_for(COUNTER + ADD_BELOW),
        engine_for("chunk always\n" + COUNTER + ADD_BELOW),
    )
    slow.run(7)
    quick.run(7)
    assert history(slow) == ["start", *["add", "no-change"] * 3]
    assert history(quick) == ["start", "add", "no-change", *["add"] * 4]
    assert (slow.chunks_learned, quick.chunks_learned) == (0, 1)
    assert values(quick.top_state, "count") == [5]


COPY = "sp {copy (state <s> ^superstate <t>) (<t> ^superstate nil ^x <x>) --> (<s> ^z <x>)}"


@pytest.mark.parametrize(
    ("tests", "result", "chunk"),
    [
        ("^z <z>", "<z>", "^x <x>) --> (<s> ^answer <x>)"),
        ("^z 5", "yes", "^x 5) --> (<s> ^answer yes)"),
        ("^z {<z> > 3}", "<z>", "^x {<x> > 3}) --> (<s> ^answer <x>)"),
        ("^z <z>", "(* <z> 2)", "^x <x>) --> (<s> ^answer (* <x> 2))"),
        ("^z <z> -^w", "<z>", "^x <x>) --> (<s> ^answer <x>)"),
        ("^z <z>) (<t> -^y <z>", "<z>", "^x <x> -^y <x>) --> (<s> ^answer <x>)"),
    ],
    ids=["variable", "constant", "constraint", "function", "local negation", "negation"],
)
def test_a_chunk_is_as_general_as_its_explanation(tests, result, chunk):
    answer = f"sp {{answer (state <s> ^superstate <t> {tests}) --> (<t> ^answer {result})}}"
    assert_learns(COPY + answer, f"sp {{expected (state <s> ^superstate nil {chunk}}}")


def test_a_tested_calculation_fixes_its_arguments():
    assert_learns(
        COPY.replace("^z <x>", "^z (+ <x> 1)")
        + "sp {answer (state <s> ^superstate <t> ^z <z>) --> (<t> ^answer <z>)}",
        "sp {expected (state <s> ^superstate nil ^x 5) --> (<s> ^answer 6)}",
    )


def test_structure_that_hangs_from_a_result_is_returned_with_it():
    assert_learns(
        COPY.replace("^z <x>", "^z <n>) (<n> ^size <x>")
        + "sp {answer (state <s> ^superstate <t> ^z <z>) --> (<t> ^answer <z>)}",
        "sp {expected (state <s> ^superstate nil ^x <x>) --> (<s> ^answer <n>) (<n> ^size <x>)}",
    )


def test_a_chunk_on_an_object_returned_earlier_is_connected_to_a_state():
    engine = engine_for(
        "chunk always\n"
        + FACTS
        + COPY.replace("^z <x>", "^z <n>")
        + "sp {one (state <s> ^superstate <t> ^z <z>) --> (<t> ^answer <z>) (<s> ^sent yes)}"
        + "sp {two (state <s> ^superstate.y <y> ^z <z> ^sent yes) --> (<z> ^late <y>)}"
    )
    engine.run(2)
    assert engine.chunks_learned == 2
    for rule in engine.recognition:
        parse(show(rule))
    assert "^answer" in show(list(engine.recognition)[-1]).partition("-->")[0]


@pytest.mark.parametrize(
    ("command", "condition", "action", "learned"),
    [
        ("chunk only", "", "", 0),
        ("chunk only", "", "(force-learn <s>)", 1),
        ("chunk except", "", "", 1),
        ("chunk except", "", "(dont-learn <s>)", 0),
        ("chunk always", "^quiescence t", "", 0),
        ("chunk always\nchunk allow-local-negations off", "-^w", "", 0),
    ],
)
def test_when_to_learn(command, condition, action, learned):
    answer = f"sp {{a (state <s> ^superstate <t> ^z {condition}) --> {action} (<t> ^answer 1)}}"
    engine = engine_for(f"{command}\n{FACTS}{COPY}{answer}")
    engine.run(2)
    assert (engine.chunks_learned, values(engine.top_state, "answer")) == (learned, [1])


def test_a_justification_holds_its_result_until_a_negation_fails():
    answer = "sp {a (state <s> ^superstate <t> ^z) (<t> -^veto) --> (<t> ^operator <o> +)}"
    engine = engine_for(FACTS + COPY + answer)
    engine.run(2)
    assert engine.states == [engine.top_state]
    assert engine.operator(engine.top_state) is not None
    engine.add_input(engine.top_state, "veto", "yes")
    engine.cycle()
    assert engine.operator(engine.top_state) is None


@pytest.mark.parametrize(("bound", "learned"), [(1000, 1), (10, 0)])
def test_a_result_beyond_the_explanation_bound_is_justified_and_not_chunked(bound, learned):
    counter = COUNTER.replace("^superstate nil", "^superstate.x 5") + ADD
    done = "sp {done (state <s> ^count 30 ^superstate <t>) --> (<t> ^answer 1)}"
    engine = engine_for("chunk always\n" + FACTS + counter + done)
    engine.settings.explanation_bound = bound
    engine.run(35)
    assert (engine.chunks_learned, values(engine.top_state, "answer")) == (learned, [1])
    engine.excise("facts")
    engine.cycle()
    assert values(engine.top_state, "answer") == []
