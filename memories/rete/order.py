"""The order in which conditions are matched. It does not depend on the order they were written in.

Conditions that only narrow a match come as early as they can. Of those that bind a variable,
the choice goes deep before it goes wide, so that one object is checked before it is paired
with others. Conditions whose variable nothing else tests come last.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from memories.productions import Condition, Field, Negation, OneOf, Variable
from memories.rules import Rule, bound_by, constant_of, fields_of
from memories.slots import OPERATOR
from memories.symbols import same

LINKS: Final = ("io", "input-link", "output-link")
BRANCHING: Final = 8  # the matches expected of a variable attribute, or of proposed operators

# Costs. Each outweighs any sum of those after it.
UNCONNECTED: Final = 1 << 56
NOT_A_ROOT: Final = 1 << 54
NOT_A_STATE: Final = 1 << 53
UNUSED: Final = 1 << 52
PER_MATCH: Final = 1 << 24
PER_STEP_BACK: Final = 3
MOST_MATCHES: Final = 1 << 20


def variables_in(condition: Condition | Negation) -> list[str]:
    """Return every variable that the condition mentions."""
    if isinstance(condition, Negation):
        return [name for inner in condition.conditions for name in variables_in(inner)]
    return [
        test.operand.name
        for field in fields_of(condition)
        for test in field
        if not isinstance(test, OneOf) and isinstance(test.operand, Variable)
    ]


def field_text(field: Field) -> str:
    text = ""
    for test in field:
        if isinstance(test, OneOf):
            text += repr(test.constants)
        elif isinstance(test.operand, Variable):
            text += test.relation
        else:
            text += test.relation + str(test.operand)
    return text


def text_of(condition: Condition | Negation) -> str:
    """Describe a condition without its variables' names, to settle ties."""
    if isinstance(condition, Negation):
        return " ".join(sorted([text_of(inner) for inner in condition.conditions]))
    return f"{field_text(condition.attribute)} {field_text(condition.value)}"


class Part:
    """One field of a positive condition."""

    def __init__(self, field: Field) -> None:
        self.constant: Final = constant_of(field)
        self.variables: Final = bound_by(field)
        self.tested: Final = len(field) > len(self.variables)
        # Few values fail `<>`, so that does not narrow them.
        self.narrowed: Final = any(
            isinstance(test, OneOf) or test.relation not in ("=", "<>") for test in field
        )
        self.choices = BRANCHING  # as an attribute, how many it is expected to match
        for test in field:
            if isinstance(test, OneOf):
                self.choices = min(self.choices, len(test.constants))

    def bound_at(self, bound: dict[str, int]) -> int:
        """Return the step at which the field became known, or -1."""
        if self.constant is not None:
            return 0
        for name in self.variables:
            step = bound.get(name)
            if step is not None:
                return step
        return -1


class Candidate:
    """A positive condition that has yet to be placed."""

    def __init__(self, condition: Condition) -> None:
        self.condition: Final = condition
        self.identifier: Final = Part(condition.identifier)
        self.attribute: Final = Part(condition.attribute)
        self.value: Final = Part(condition.value)
        self.binds: Final = (
            self.identifier.variables + self.attribute.variables + self.value.variables
        )
        self.followers: list[Candidate] = []  # the conditions on its value
        self.matches = 1  # expected, when its value is unknown
        self.used = False  # its value is tested here or elsewhere
        self.root_cost = 0
        self.picks_a_class = False  # with a constant, among many objects; a variable leaves fewer

    def cost(self, bound: dict[str, int], step: int) -> int:
        since = self.identifier.bound_at(bound)
        cost = UNCONNECTED + self.root_cost if since < 0 else 0
        attributes = 1 if self.attribute.bound_at(bound) >= 0 else self.attribute.choices
        if self.value.bound_at(bound) >= 0:
            return cost + PER_MATCH * (attributes - 1) + int(self.picks_a_class)
        if since < 0 and self.attribute.constant is None and self.attribute.bound_at(bound) >= 0:
            return cost  # it can be looked up by its attribute, where others would all be tried
        if same(self.attribute.constant, OPERATOR) and not self.condition.acceptable:
            return cost + 1  # there is one at most, and usually its name ends the match
        matches, unchecked = self.matches * attributes, self.looseness(bound)
        if matches > 1:
            matches *= 1 + unchecked  # all that nothing weeds out go on
        cost += PER_MATCH * matches + PER_STEP_BACK * (step - since) + unchecked
        return cost if self.used else cost + UNUSED

    def leads_to_a_constant(self) -> bool:
        return self.matches == 1 and any(each.value.constant is not None for each in self.followers)

    def looseness(self, bound: dict[str, int]) -> int:
        """Return 0 if a condition can at once pick out its value, 1 if compare it, or else 2."""
        looseness = 1 if self.value.narrowed else 2
        for follower in self.followers:
            if follower.value.bound_at(bound) >= 0:
                return 0
            if self.matches > 1 and follower.leads_to_a_constant():  # as in ^on.top.name A
                return 0
            if follower.value.narrowed:
                looseness = 1
        return looseness


def candidates_for(
    conditions: list[Condition | Negation], multi_attributes: dict[str, int]
) -> list[Candidate]:
    """Describe each positive condition, and how it stands to the others."""
    mentions: dict[str, int] = {}
    candidates = []
    for condition in conditions:
        for name in variables_in(condition):
            mentions[name] = mentions.get(name, 0) + 1
        if not isinstance(condition, Negation) and not condition.negated:
            candidates.append(Candidate(condition))
    subjects: dict[str, list[Candidate]] = {}
    values, states, operators = set(), set(), set()
    for candidate in candidates:
        values.update(candidate.value.variables)
        if same(candidate.attribute.constant, OPERATOR):
            operators.update(candidate.value.variables)
        for name in candidate.identifier.variables:
            subjects.setdefault(name, []).append(candidate)
            if candidate.condition.state:
                states.add(name)
    for candidate in candidates:
        opened = candidate.attribute.variables + candidate.value.variables
        candidate.used = candidate.value.tested or any(mentions[name] > 1 for name in opened)
        for name in candidate.value.variables:
            candidate.followers += subjects.get(name, [])
        candidate.root_cost = NOT_A_STATE
        for name in candidate.identifier.variables:
            candidate.root_cost = 0 if name in states else NOT_A_STATE
            candidate.root_cost += NOT_A_ROOT if name in values else 0
        attribute = candidate.attribute.constant
        if candidate.condition.acceptable:
            candidate.matches = BRANCHING
        elif isinstance(attribute, str):
            # A rule that asks one object for several values expects it to have them.
            siblings = [each for name in candidate.identifier.variables for each in subjects[name]]
            asked = sum([1 for each in siblings if same(each.attribute.constant, attribute)])
            on_operator = not operators.isdisjoint(candidate.identifier.variables)
            declared = 1 if on_operator else multi_attributes.get(attribute, 1)
            candidate.matches = min(max(declared, asked), MOST_MATCHES)
            for follower in candidate.followers if candidate.matches > 1 else []:
                follower.picks_a_class = follower.value.constant is not None
    return candidates


def cheapest(candidates: list[Candidate], bound: dict[str, int], step: int) -> int:
    best, least = 0, -1
    for index, candidate in enumerate(candidates):
        cost = candidate.cost(bound, step)
        if cost == 0:
            return index
        if least < 0 or cost < least:
            best, least = index, cost
    return best


def all_bound(names: list[str], bound: dict[str, int]) -> bool:
    return all(name in bound for name in names)


def reorder(
    conditions: Sequence[Condition | Negation],
    multi_attributes: dict[str, int],
    outside: Sequence[str] = (),
) -> list[Condition | Negation]:
    """Return the conditions in matching order, given that the variables `outside` are bound."""
    everything = sorted(conditions, key=text_of)
    candidates = candidates_for(everything, multi_attributes)
    bindable = {name for candidate in candidates for name in candidate.binds}
    waiting = [
        (condition, [name for name in variables_in(condition) if name in bindable])
        for condition in everything
        if isinstance(condition, Negation) or condition.negated
    ]
    bound = dict.fromkeys(outside, 0)
    ordered: list[Condition | Negation] = []
    while candidates or waiting:
        step = len(ordered) + 1
        index = cheapest(candidates, bound, step)
        if waiting and (not candidates or (ordered and candidates[index].cost(bound, step) > 1)):
            ready = [negation for negation, needs in waiting if all_bound(needs, bound)]
            waiting = [pair for pair in waiting if not all_bound(pair[1], bound)]
            ordered += [reorder_inside(negation, multi_attributes, bound) for negation in ready]
        if candidates:
            chosen = candidates.pop(index)
            ordered.append(chosen.condition)
            for name in chosen.binds:
                bound.setdefault(name, step)
    return ordered


def reorder_inside(
    negation: Condition | Negation, multi_attributes: dict[str, int], bound: dict[str, int]
) -> Condition | Negation:
    if not isinstance(negation, Negation):
        return negation
    return Negation(tuple(reorder(negation.conditions, multi_attributes, list(bound))))


def soar_precedence(rule: Rule, multi_attributes: dict[str, int]) -> list[int]:
    """Return the rule's conditions in about Soar's order, by which it sorts one rule's matches.

    The fewest expected matches go first. Unknown attributes go last, the last written first.
    """
    ranks: list[int] = []
    for index, condition in enumerate(rule.conditions):
        attribute, written = constant_of(condition.attribute), rule.production.conditions
        if attribute is None:
            rank = BRANCHING * BRANCHING + len(written) - written.index(condition)
        elif condition.acceptable:
            rank = BRANCHING
        else:
            rank = multi_attributes.get(attribute, 1) if isinstance(attribute, str) else 1
        for subject in rule.bound[3 * index]:
            if subject.index < index:
                rank = max(rank, ranks[subject.index])
        ranks.append(rank)
    # Among equals, Soar takes the links to the world before what lies on them.
    later = [constant_of(each.attribute) not in LINKS for each in rule.conditions]
    return [key[2] for key in sorted([(rank, later[n], n) for n, rank in enumerate(ranks)])]
