"""The Rete against the slow, obvious way to match."""

from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from memories import productions
from memories.productions import Call, Condition, Negation, OneOf, Production, Variable, holds
from memories.recognition import RecognitionMemory
from memories.rete.order import reorder
from memories.slots import OperatorSlot
from memories.symbols import Real
from memories.working import WorkingMemory

Compare = productions.Test
ATTRIBUTES, CONSTANTS = ["a", "b"], [1, 2, Real(1.0), "a"]


def fields(condition):
    return condition.identifier, condition.attribute, condition.value


def is_positive(condition):
    return isinstance(condition, Condition) and not condition.negated


def binds(test):
    return isinstance(test, Compare) and test.relation == "=" and isinstance(test.operand, Variable)


def passes(test, symbol, bindings):
    if isinstance(test, OneOf):
        return symbol in test.constants
    operand = bindings[test.operand] if isinstance(test.operand, Variable) else test.operand
    return holds(test.relation, symbol, operand)


def pairs(condition, element):
    symbols = element.identifier, element.attribute, element.value
    return [(test, symbol) for field, symbol in zip(fields(condition), symbols) for test in field]  # noqa: B905


def match_by_brute_force(conditions, elements, outside):
    positives = [condition for condition in conditions if is_positive(condition)]
    partial = [([], outside)]
    for condition in positives:
        extended = []
        for chosen, bindings in partial:
            for element in elements:
                equal = [pair for pair in pairs(condition, element) if binds(pair[0])]
                trial = {test.operand: symbol for test, symbol in equal} | bindings
                if all(passes(test, symbol, trial) for test, symbol in equal):
                    extended.append(([*chosen, element], trial))
        partial = extended
    for chosen, bindings in partial:
        matched = list(zip(positives, chosen, strict=True))
        tested = all(
            element.acceptable == condition.acceptable
            and (element.identifier.operator_slot is not None or not condition.state)
            and all(passes(test, symbol, bindings) for test, symbol in pairs(condition, element))
            for condition, element in matched
        )
        absent = [
            each.conditions if isinstance(each, Negation) else [each._replace(negated=False)]
            for each in conditions
            if not is_positive(each)
        ]
        if tested and not any(list(match_by_brute_force(a, elements, bindings)) for a in absent):
            yield matched


@st.composite
def field(draw, known, constants, fresh):
    """Return tests on one field. A variable that it binds is added to `known`."""
    kind = draw(st.sampled_from(["constant", "constant", "new", "new", "old", "choice", "compare"]))
    if kind == "constant":
        return (Compare("=", draw(st.sampled_from(constants))),)
    if kind == "old":
        return (Compare("=", draw(st.sampled_from(known))),)
    extra = ()
    if kind == "choice":
        extra = (OneOf(tuple(draw(st.lists(st.sampled_from(constants), min_size=1, max_size=2)))),)
    if kind == "compare":
        relation = draw(st.sampled_from(["<>", "<>", "<", ">=", "<=>"]))
        extra = (Compare(relation, draw(st.sampled_from(known + constants))),)
    known.append(Variable(f"v{next(fresh)}"))
    return (Compare("=", known[-1]), *extra)


@st.composite
def conjunction(draw, known, fresh, depth):
    known, conditions = list(known), []
    for _ in range(draw(st.integers(1, 3))):
        kind = draw(st.sampled_from(["positive"] * 3 + ["negated"] + ["conjunction"] * depth))
        if kind == "conjunction":
            conditions.append(Negation(tuple(draw(conjunction(known, fresh, depth - 1)))))
            continue
        scope = known if kind == "positive" else list(known)
        subject = (Compare("=", draw(st.sampled_from(scope))),)
        if draw(st.integers(0, 4)) == 4:  # unconnected, so it is looked up by another field
            subject = (Compare("=", Variable(f"v{next(fresh)}")),)
        attribute = draw(field(scope, ATTRIBUTES, fresh))
        value = draw(field(scope, CONSTANTS, fresh))
        acceptable = draw(st.integers(0, 9)) == 9
        conditions.append(Condition(subject, attribute, value, acceptable, kind == "negated"))
    return conditions


@st.composite
def rules(draw):
    state, first = Variable("s"), Variable("first")
    tests = [(Compare("=", each),) for each in (state, draw(st.sampled_from(ATTRIBUTES)), first)]
    rest = draw(conjunction([state, first], iter(range(1000)), 2))
    return tuple(draw(st.permutations([Condition(*tests, state=True), *rest])))


TRIPLES = st.tuples(
    st.integers(0, 2), st.sampled_from(ATTRIBUTES), st.integers(0, 6), st.integers(0, 9)
)
STEPS = st.tuples(st.lists(TRIPLES, max_size=6), st.lists(st.integers(0, 50), max_size=3))


def build():
    working = WorkingMemory()
    identifiers = [working.new_identifier("S") for _ in range(3)]
    identifiers[0].operator_slot = identifiers[1].operator_slot = OperatorSlot()
    return working, RecognitionMemory(working), identifiers


def matches_of(terminal):
    rule = terminal.rule
    chosen = [token.elements(len(rule.conditions)) for token in terminal.tokens()]
    return Counter(frozenset(zip(rule.conditions, each, strict=True)) for each in chosen)


@settings(max_examples=80, deadline=None, derandomize=True)
@given(
    st.lists(rules(), min_size=1, max_size=3), st.lists(STEPS, min_size=3, max_size=8), st.data()
)
def test_matches_agree_with_brute_force_while_elements_and_rules_come_and_go(sets, steps, data):
    working, recognition, identifiers = build()
    everything = [Production(f"r{n}", each, (Call(f"f{n}", ()),)) for n, each in enumerate(sets)]
    for subject in identifiers:  # a dense start, so that most rules have matches to lose
        for offset, attribute in enumerate(ATTRIBUTES):
            for symbol in (identifiers[(subject.number + offset) % 3], CONSTANTS[offset]):
                working.show(subject, attribute, symbol, False)
    for additions, removals in steps:
        for subject, attribute, value, chance in additions:
            symbol = [*identifiers, *CONSTANTS][value]
            working.show(identifiers[subject], attribute, symbol, chance == 9)
        for index in removals if len(working) > 3 else []:
            working.remove(list(working)[index % len(working)])
        recognition.rete.update()
        rule = data.draw(st.sampled_from(everything))
        if rule.name in recognition and data.draw(st.booleans()):
            recognition.excise(rule.name)
        elif rule.name not in recognition:
            recognition.add(rule, {})
        for rule in recognition:
            expected = match_by_brute_force(rule.conditions, list(working), {})
            found = matches_of(recognition.terminals[rule.name])
            assert found == Counter(map(frozenset, expected))
    for rule in recognition:
        recognition.excise(rule.name)
    assert not recognition.tests_attribute("a")
    assert all(element.first_token is None for element in working)


def equals(*operands):
    return [(Compare("=", Variable(o[1:]) if str(o)[0] == "?" else o),) for o in operands]


@given(st.permutations(range(5)))
def test_the_matching_order_does_not_depend_on_the_written_order(order):
    conditions = [
        Condition(*equals("?s", "block", "?b"), state=True),
        Condition(*equals("?b", "colour", "red")),
        Condition(*equals("?b", "on", "?c")),
        Condition(*equals("?c", "size", 3)),
        Condition(*equals("?s", "name", "?n")),
    ]
    assert reorder([conditions[index] for index in order], {}) == conditions


@given(st.permutations(range(4)))
def test_one_of_many_objects_is_checked_by_a_variable_before_a_constant(order):
    conditions = [
        Condition(*equals("?s", "digit", "?d"), state=True),
        Condition(*equals("?s", "fact", "?f")),
        Condition(*equals("?f", "digit", "?d")),
        Condition(*equals("?f", "carry", 0)),
    ]
    assert reorder([conditions[index] for index in order], {"fact": 100}) == conditions


def test_an_unconnected_condition_is_looked_up_by_its_attribute_or_value():
    working, recognition, (state, first, second) = build()
    conditions = [("?s", "ask", "?a"), ("?x", "?a", "?v"), ("?y", "b", "?v")]
    tests = tuple(Condition(*equals(*each), state=each[0] == "?s") for each in conditions)
    recognition.add(Production("loose", tests, ()), {})
    terminal = recognition.terminals["loose"]
    assert terminal.outlet.keyed
    assert terminal.outlet.memory.outlet.keyed
    working.show(state, "ask", "a", False)
    for number in range(600):  # so many that constants share keys
        working.show(first, "a", number, False)
        working.show(second, "b", 2 * number, False)
    recognition.rete.update()
    assert len(terminal.tokens()) == 300
    recognition.excise("loose")
    assert not recognition.tests_attribute("b")


def test_a_rule_that_differs_only_in_names_and_order_is_a_duplicate():
    _, recognition, _ = build()

    def rule(name, variable, step):
        tests = [equals("?s", "a", variable), equals(variable, "b", 1)][::step]
        write = Call("write", (Variable(variable[1:]),))
        return Production(name, tuple(Condition(*each) for each in tests), (write,))

    assert recognition.add(rule("one", "?x", 1), {})
    assert not recognition.add(rule("two", "?y", -1), {})
    assert [production.name for production in recognition] == ["one"]
    assert recognition.tests_attribute("b")
    assert not recognition.tests_attribute("c")


def test_rules_whose_calls_are_nested_differently_are_no_duplicates():
    _, recognition, _ = build()
    tests = (Condition(*equals("?s", "a", 1)),)
    for name, arguments in {"in": (Call("+", (1, 2)),), "out": (Call("+", (1,)), 2)}.items():
        assert recognition.add(Production(name, tests, (Call("write", arguments),)), {})
