import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cogarch.errors import SourceError, SourceWarning
from cogarch.language import parse, read_text, show
from memories import productions
from memories.productions import Make, Negation, Place, Variable
from memories.symbols import Real


def rule(conditions="(state <s> ^a b)", actions=""):
    [production] = parse(f"sp {{r {conditions} --> {actions}}}")
    return production


def failure(text):
    with pytest.raises(SourceError) as caught:
        parse(text, "a.soar")
    return caught.value


@pytest.mark.parametrize(
    ("word", "symbol"),
    [
        ("12", 12),
        ("+3", 3),
        ("-9223372036854775808", -(2**63)),
        ("1.", Real(1.0)),
        (".5", Real(0.5)),
        ("-1.5e-3", Real(-0.0015)),
        ("1e3", "1e3"),
        ("a1", "A1"),
        ("a007", "A7"),
        ("a1b", "a1b"),
        ("|1|", "1"),
        (r"|a \| {b # \\|", "a | {b # \\"),
        ("-a*b/c", "-a*b/c"),
        ("café", "café"),
        ("<x>", Variable("x")),
    ],
)
def test_words(word, symbol):
    value = rule(actions=f"(<s> ^a {word})").actions[0].value
    assert (type(value), value) == (type(symbol), symbol)


@pytest.mark.parametrize(
    ("short", "long"),
    [
        ("(state <s> ^a 1 2)", "(state <s> ^a 1) (<s> ^a 2)"),
        ("(state <s> ^a (<x> ^b 1) ^c 2)", "(state <s> ^a <x>) (<x> ^b 1) (<s> ^c 2)"),
        ("(state <s> ^t -^a 1 2)", "(state <s> ^t) -{(<s> ^a 1) (<s> ^a 2)}"),
        ("(state <s> ^t) -(<s> ^a 1)", "(state <s> ^t -^a 1)"),
        ("(state <s> ^t) -{-(<s> ^a 1)}", "(state <s> ^t ^a 1)"),
        ("{(state <s> ^a = 1)}", "(state <s> ^a 1)"),
        ("(state <s> ^a.5 x)", "(state <s> ^a . 5 x)"),
        ("(state <s> ^1.a x)", "(state <s> ^1 . a x)"),
        ("(state <s> # note }\n ^a 1;\\\n)", "(state <s> ^a 1)"),
    ],
)
def test_forms_that_mean_the_same(short, long):
    assert rule(short).conditions == rule(long).conditions


def test_values_after_one_path_share_its_middle():
    link, first, second = rule("(state <s> ^p.v 1 2)").conditions
    assert link.value == first.identifier == second.identifier
    one, _, other, _ = rule("(state <s> ^p.v 1 ^p.v 2)").conditions
    assert one.value != other.value


def test_values_after_one_attribute_test_share_the_attribute():
    first, second = rule("(state <s> ^<< a b >> 1 2)").conditions
    assert second.attribute == first.attribute[1:]


def test_a_negated_path_is_a_negated_conjunction():
    assert isinstance(rule("(state <s> ^t -^p.b 1)").conditions[1], Negation)


def test_the_state_test_goes_to_a_positive_condition():
    assert [each.state for each in rule("(state <s> -^a ^b ^c)").conditions] == [False, True, False]


def test_every_preference():
    made = rule(actions="(<s> ^operator <o> + - ! ~ @ > < = & > <p>, < <p> = <p> = 0.5)").actions
    assert [(make.preference, make.referent) for make in made] == [
        *[(kind, None) for kind in ("acceptable", "reject", "require", "prohibit", "reconsider")],
        *[(kind, None) for kind in ("best", "worst", "indifferent", "parallel")],
        *[(kind, Variable("p")) for kind in ("better", "worse", "indifferent")],
        ("indifferent", Real(0.5)),
    ]


def test_a_comma_keeps_a_preference_unary():
    made = rule(actions="(<s> ^operator <o> >, <p>)").actions
    assert [make.preference for make in made] == [productions.BEST, productions.ACCEPTABLE]


def test_an_action_waits_for_its_identifier():
    made = rule(actions="(<x> ^b 1) (write <x>) (<s> ^c 2) (<s> ^a <x>)").actions
    assert [make.attribute for make in made if isinstance(make, Make)] == ["c", "a", "b"]


def test_heading_and_place():
    [parsed] = parse('\n  sp {r "why" :i-support :default :o-support (state <s> ^a) -->}', "f")
    assert parsed.documentation == "why"
    assert parsed.flags == ("default", "o-support")
    assert parsed.place == Place("f", 2, 3)


def test_a_rule_in_quotes():
    [parsed] = parse(r'sp "r (state <s> ^a |x\ny\"|) -->"')
    assert parsed.conditions == rule('(state <s> ^a |x\ny"|)').conditions


def test_gp_varies_its_first_bracket_fastest():
    rules = parse(r"gp {g (state <s> ^a [1 |x ]|] ^b [y <\ 3]) --> (write |[|)}")
    assert [each.name for each in rules] == ["g*1", "g*2", "g*3", "g*4"]
    assert rules[1].conditions == rule("(state <s> ^a |x ]| ^b y)").conditions
    assert rules[2].conditions == rule("(state <s> ^a 1 ^b < 3)").conditions


def test_an_error_shows_place_text_and_hint():
    error = failure("sp {r\n\t(state <s> ^box <box>)\n\t-->\n\t(<bx> ^moved yes)}")
    assert str(error).splitlines() == [
        "a.soar:4:3: <bx> is not bound by any positive condition, nor made by an action",
        "     (<bx> ^moved yes)}",
        "      ^^^^  hint: did you mean <box>?",
    ]


@pytest.mark.parametrize(
    ("text", "marked", "cause"),
    [
        ("sp {r (state <s> ^a b) --> (wrte x)}", "wrte", "no function"),
        ("sp {r (state <s> ^a b) --> (exec ls)}", "exec", "outside code"),
        ("sp {r (state <s> ^a b) --> (<s> ^a (mod 1))}", "mod", "takes 2"),
        ("sp {r (state <s> ^a b) --> (<s> ^a (halt))}", "halt", "gives no value"),
        ("sp {r (state <s> ^a b) --> (+ 1 2)}", "+", "no action"),
        ("sp {r (state <s> ^a b) --> (<s> ^a b > c)}", ">", "binary preference"),
        ("sp {r (state <s> ^a b) --> (write <x>)}", "<x>", "not bound"),
        ('sp {r (state <s> ^a b) --> (write "hi")}', '"hi"', "expected a constant"),
        ("sp {r (state <s> ^a b -^c > <x>) -->}", "<x>", "not bound"),
        ("sp {r (state <s> ^a b -->}", "-->", "expected )"),
        ("sp {r (state <s> ^a << <x> >>) -->}", "<x>", "only constants"),
        ("sp {r (state <s> ^a 9223372036854775808) -->}", "9223372036854775808", "64 bits"),
        ("sp {r (state <s> ^a 1.0e999) -->}", "1.0e999", "too large"),
        ("sp {r (state <s>) -->}", ")", "attribute of the state"),
        ("sp {r (state <s> -^a) -->}", "r", "no positive condition"),
        ("sp {r (box ^a b) -->}", "box", "a constant"),
        ("sp {r :o-suport (state <s> ^a) -->}", ":o-suport", "no such flag"),
        ("sp {e1 (state <s> ^a) -->}", "e1", "identifier"),
        ("sp {r (state <s> ^a |b) -->}", "|", "never closed"),
        ("sp {r (state <s> ^a b) -->", "{", "never closed"),
        ("sp {r (state <s> ^a b) -->} }", "}", "new line"),
        ('sp "r (state <s> ^a \\"b\\" ^c) --> (wrte)"', '\\"b', "expected a constant"),
        ("gp {r (state <s> ^a [b c]) --> ([write wrte])}", "wrte", "no function"),
        ("gp {r (state <s> ^a [b c) -->}", "[", "no partner"),
        ("gp {r (state <s> ^a []) -->}", "[", "no alternative"),
        ("source other.soar", "source", "expected a rule"),
    ],
)
def test_errors_point_at_their_cause(text, marked, cause):
    error = failure(text)
    assert cause in error.cause
    assert text[error.column - 1 :][: error.width] == marked


@pytest.mark.parametrize(
    ("written", "loaded", "message"),
    [
        ("(state <s> ^a {<x> 1}) -->", "(state <s> ^a 1) -->", "only one is kept"),
        ("(state <s> ^a {1 > <x>}) -->", "(state <s> ^a 1) -->", "comparison is dropped"),
        ("(state <s> ^a 'b) -->", "(state <s> ^a b) -->", "skipped"),
        ("(state <s> ^a) --> (<s> ^b c >)", "(state <s> ^a) --> (<s> ^b c)", "ignored"),
        ("(state <s> ^a) --> (<s> ^b c + -)", "(state <s> ^a) --> (<s> ^b c -)", "only - counts"),
    ],
)
def test_a_rule_is_never_changed_in_silence(written, loaded, message):
    with pytest.warns(SourceWarning, match=message):
        [changed] = parse(f"sp {{r {written}}}")
    assert [changed] == parse(f"sp {{r {loaded}}}")


def test_an_unconnected_condition_is_reported():
    with pytest.warns(SourceWarning, match="1:25: <t> is not connected"):
        rule("(state <s> ^a b) (<t> ^c d)")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sp {r " + "{" * 9999 + "(state <s> ^a)" + "}" * 9999 + " -->}", "nested"),
        ("sp {r (state <s> " + "^a (" * 9999 + ")" * 10000 + " -->}", "nested"),
        ("sp {r (state <s> ^a) --> (write " + "(+ " * 9999 + ")" * 10000 + "}", "nested"),
        ("sp {r (state <s> ^a" + ".b" * 9999 + ") -->}", "conditions"),
        ("gp {r (state <s> " + "^a [1 2] " * 200 + ") -->}", "20,000 rules"),
        ("gp {r (state <s> " + "^a [1 2] " * 14 + " " * 9999 + ") -->}", "characters"),
        ("sp {r (state <s> ^a " + "9" * 9999 + ") -->}", "64 bits"),
    ],
    ids=range(7),
)
def test_limits(text, cause):
    assert cause in failure(text).cause


PIECES = [*'(){}^|"#;\\.,+-=<>&@![] \n', "state", "<s>", "<x>", "a", "1", "-->", "<<", "write"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8), st.integers(0, 70), st.integers(0, 5))
def test_a_damaged_rule_loads_or_gives_our_error(pieces, start, length):
    text = "gp {r (state <s> ^a {<x> > 1} -^b.c [d e]) --> (<s> ^operator <o> + =)}"
    text = text[:start] + "".join(pieces) + text[start + length :]
    with warnings.catch_warnings(action="ignore", category=SourceWarning):
        try:
            rules = read_text(text).rules
        except SourceError as error:
            located = error.line >= 1 and error.column >= 1
        else:
            located = all(parse(show(each)) for each in rules)
    assert located
