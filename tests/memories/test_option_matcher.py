"""The array matcher and the Rete give the same preferences, and ranks follow Soar's order."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cogarch.engine import Engine
from cogarch.engine.decision import decide
from cogarch.language import parse, show
from cogarch.rules.precedence import rank_options
from cogarch.world import OPEN, RULES
from cogarch.world.link import OptionLink
from learners.graph import CANDIDATE
from memories.option_matcher import FLAGS, OptionMatcher
from memories.option_rules import option_rule
from memories.percepts import Percepts
from memories.preference import Preference

words = st.sampled_from(["red", "green", "blue"])
numbers = st.sampled_from([-2, 0, 0.5, 1, 2.25, 3])
options = st.fixed_dictionaries(
    {}, optional={"colour": words, "trim": words, "size": numbers, "mass": numbers}
)
constants = st.one_of(words, numbers, st.sampled_from([1.0, 0.75, "pink"])).map(str)
relations = st.sampled_from(["", "<>", "<", "<=", ">", ">="])
tests = st.one_of(
    st.builds("{} {}".format, relations, constants),
    st.lists(constants, min_size=1, max_size=3).map(lambda some: f"<< {' '.join(some)} >>"),
    st.builds("{{ > {} <= {} }}".format, numbers, numbers),
    st.just(""),
)
attributes = st.sampled_from(["colour", "trim", "size", "mass", "smell"])
conditions = st.builds("{}^{} {}".format, st.sampled_from(["", "", "-"]), attributes, tests)
bodies = st.lists(st.lists(conditions, min_size=1, max_size=3).map(" ".join), max_size=8)
forms = st.sampled_from(
    [
        "(<o> ^{0} <V> ^{1} {2} <V>)",
        "(<o> ^{1} {2} <V> ^{0} {{ <V> <> 1 }})",
        "(<o> ^{0} <V> ^{1} {{ <> red {2} <V> }})",
        "(<o> ^{0} <V> -^{1} {2} <V>)",
        "(<o> ^{0} <V> ^{1} {2} <V> ^size >= <V>)",
        "-{{(<o> ^{0} <V> ^{1} {2} <V>)}}",
    ]
)
comparisons = st.lists(st.builds(str.format, forms, attributes, attributes, relations), max_size=2)
comparing = comparisons.map(lambda c: " ".join(t.replace("V", f"v{n}") for n, t in enumerate(c)))


@given(bodies, st.lists(options, min_size=1, max_size=5))
def test_both_matchers_match_the_same(bodies, offered):
    shapes = shapes_matched_alike([f"(<o> {body})" for body in bodies], offered)
    assert [option_rule(*parse(show(shape.production()))) for shape in shapes] == shapes


@given(st.lists(comparing, max_size=8), st.lists(options, min_size=1, max_size=5))
def test_both_matchers_compare_two_percepts_alike(bodies, offered):
    for shape in shapes_matched_alike(bodies, offered):
        again = option_rule(*parse(show(shape.production())))
        assert set(again.conditions) == set(shape.conditions)


def shapes_matched_alike(bodies, offered):
    texts = (
        f"sp {{rule-{i} (state <s> ^operator <o> +) {body} --> (<s> ^operator <o> = {2**i})}}"
        for i, body in enumerate(bodies)
    )
    rules, percepts, engine = parse("\n".join(texts)), Percepts(), Engine()
    engine.recognition.rete.chunk_stop = False
    shapes = [option_rule(rule) for rule in rules]
    percepts.encode(offered[:1])
    matcher = OptionMatcher(shapes, percepts)  # which must keep up with the other options
    rows = percepts.encode(offered)
    for rule in (*parse(RULES), *rules):
        engine.add(rule)
    link = OptionLink(engine, percepts)
    link.offer(len(rows), OPEN)
    link.show(rows, link.wanted())
    engine.step()
    engine.step()
    expected = [0] * len(rows)
    for preference in engine.preferences.operator_preferences(engine.top_state):
        expected[link.numbers[preference.value]] += preference.referent or 0
    starts, matched = matcher.matches(rows)
    assert matcher.tally(rows)[0].tolist() == expected
    assert [int((2**some).sum()) for some in np.split(matched, starts[1:-1])] == expected
    return shapes


kinds = st.sets(st.sampled_from(["best", "worst", "reject", "prohibit", "require"]), max_size=2)


@given(st.lists(kinds, min_size=1, max_size=5))
def test_ranks_are_those_of_soars_procedure(unary):
    preferences = [
        Preference(kind, i) for i, some in enumerate(unary) for kind in ("acceptable", *some)
    ]
    written = np.array([sum(FLAGS[kind] for kind in some) for some in unary], np.uint8)
    nothing = np.zeros(len(unary))
    starts = np.array([0, len(unary)], np.int32)
    ranks, _ = rank_options(starts, written, nothing, np.zeros_like(written), nothing)
    assert np.flatnonzero(ranks >= CANDIDATE).tolist() == decide(preferences).candidates


def test_rules_of_other_shapes_are_left_to_the_rete():
    for conditions, action in [
        ("(<o> ^a <x> ^b <=> <x>)", "<o> >"),
        ("(<o> ^a <x> -^b { > 1 < <x> })", "<o> >"),
        ("(<o> ^a <x>) -{(<o> ^b <x> ^c <x>)}", "<o> >"),
        ("-{(<o> ^a 1 ^b 2)}", "<o> >"),
        ("(<o> ^a <s>)", "<o> >"),
        ("(<s> ^flag on)", "<o> >"),
        ("(<o> ^a.b 1)", "<o> >"),
        ("(<o> ^a <x>)", "<o> = <x>"),
        ("(<s> ^operator <p> +)", "<o> > <p>"),
    ]:
        text = f"sp {{rule (state <s> ^operator <o> +) {conditions} --> (<s> ^operator {action})}}"
        assert option_rule(*parse(text)) is None
