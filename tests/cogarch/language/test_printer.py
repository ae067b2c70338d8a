import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cogarch.language import parse, show, show_symbol
from memories.symbols import Real
from tests.oracle.rule_texts import AWKWARD_RULES

CONSTANTS = (
    st.text(st.characters(exclude_characters="\r", exclude_categories=["Cs"]))
    | st.text('a1e.-+<>=|\\{}#"@&: ', max_size=5)
    | st.integers(-(2**63), 2**63 - 1)
    | st.floats(allow_nan=False, allow_infinity=False).map(Real)
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(CONSTANTS)
def test_any_constant_reads_back(constant):
    text = show_symbol(constant)
    [rule] = parse(f"sp {{r (state <s> ^x.y {text} ^{text} << {text} >>) --> (<s> ^a {text})}}")
    assert type(rule.actions[0].value) is type(constant)
    assert rule.actions[0].value == constant
    assert parse(show(rule)) == [rule]


@settings(derandomize=True, deadline=None)
@given(st.text('a1 |\\{}#"\n;[', min_size=1))
def test_any_name_and_documentation_read_back(text):
    [rule] = parse("sp {r (state <s> ^a b) --> (halt)}")
    rule = rule._replace(name=text, documentation=text)
    assert parse(show(rule)) == [rule]


@pytest.mark.parametrize("text", AWKWARD_RULES)
def test_printing_is_stable(text):
    printed = show(*parse(text))
    assert show(*parse(printed)) == printed


def test_conditions_are_regrouped_and_unnamed_variables_named():
    [rule] = parse(
        """sp {r :o-support (state <s> ^operator <o>) (<o> ^name go) (<s> ^p.v 1 2 ^any)
           (<o> -^q.r <p1>) --> (<s> ^operator <n> + ^operator <n> = 0.1) (<n> ^a.b c)}"""
    )
    assert show(rule).split("\n    ") == [
        "sp {r",
        ":o-support",
        "(state <s> ^operator <o> ^p <p2> ^any)",
        "(<o> ^name go)",
        "(<p2> ^v 1 ^v 2)",
        "-{(<o> ^q.r <p1>)}",
        "-->",
        "(<s> ^operator <n> + = 0.1)",
        "(<n> ^a <a1>)",
        "(<a1> ^b c)}",
    ]


def test_reconsider_and_parallel_read_back():
    [rule] = parse("sp {r (state <s> ^operator <o>) --> (<s> ^operator <o> @ ^a b + &, c & b)}")
    assert parse(show(rule)) == [rule]
