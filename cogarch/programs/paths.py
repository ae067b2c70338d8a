"""A program's given percepts: paths from the state and the operator, as Soar can write them.

Only the attributes that rules test are followed, since nothing depends on the others.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple, TypeAlias

from cogarch.language import show_symbol
from learners.policies.decision_list import Choices, ListLearner
from memories.productions import Condition, Negation, Production, holds
from memories.rules import constant_of
from memories.symbols import Constant, Identifier, Real, Symbol, as_float

LONGEST_PATH = 3  # not counting io and input-link
LONGEST_PAIR = 5  # attributes in two paths that are compared
MOST_PATHS = 200  # from one operator and its state
MOST_KIN = 12  # values of one attribute that are told apart
MOST_COMPARED = 20  # numeric paths that are compared with one another
MOST_THRESHOLDS = 16
COST_OF_A_STEP = 0.3  # in a rule's paths, counted in choices; it keeps the rules readable
FREE_STEPS = ("io", "input-link")
HIDDEN = ("reward-link", "smem", "epmem")


class Hop(NamedTuple):
    """An attribute. Of several objects it may take those whose `key` has the given `value`."""

    attribute: str | int
    key: str | int = ""
    value: Constant | Route = 0


class Route(NamedTuple):
    """A path from the state, s, or the operator, o."""

    root: str
    hops: tuple[Hop, ...] = ()

    def length(self) -> int:
        return sum(1 + bool(hop.key) for hop in self.hops if hop.attribute not in FREE_STEPS)


Ends: TypeAlias = dict[Route, list[Symbol]]  # a symbol for each way along the route


class Trait(NamedTuple):
    """The end of `route` stands in `relation` to a constant or another end; or it just exists."""

    route: Route
    relation: str = ""
    operand: Constant | Route = 0
    negated: bool = False

    def matches(self, ends: Ends) -> int:
        """Return in how many ways Soar would match it."""
        operands = ends.get(self.operand, []) if isinstance(self.operand, Route) else [self.operand]
        count = sum(
            not self.relation or holds(self.relation, end, operand)
            for end in ends.get(self.route, [])
            for operand in operands
        )
        return int(count == 0) if self.negated else count

    def intricacy(self) -> tuple[int, bool, int, str]:
        other = self.operand.length() if isinstance(self.operand, Route) else 0
        order = ["", "=", "<=", ">=", "<", ">"].index(self.relation)
        return self.route.length() + other + 2 * self.negated, self.negated, order, repr(self)


class Example(NamedTuple):
    """A choice among operators, of which some are best."""

    options: list[Ends]
    best: list[bool]
    usual: bool  # the best choices lead to it


def attributes_tested(rules: Iterable[Production]) -> set[Symbol | None]:
    """Return the attributes that the rules test; None stands for any."""
    conditions: list[Condition | Negation] = [each for rule in rules for each in rule.conditions]
    found: set[Symbol | None] = {"name", "superstate"}
    for condition in conditions:
        if isinstance(condition, Negation):
            conditions += condition.conditions
        else:
            found.add(constant_of(condition.attribute))
    return found


def perceive(state: Identifier, operator: Symbol, tested: set[Symbol | None]) -> Ends:
    """Return where each route leads, the shortest first."""
    ends: Ends = {Route("o"): [operator], Route("s"): [state]}
    routes = list(ends)
    for route in routes:
        if route.length() < LONGEST_PATH + any(hop.key for hop in route.hops):
            for hop, values in hops_from(route, ends, tested).items():
                if len(routes) < MOST_PATHS:
                    routes.append(Route(route.root, (*route.hops, hop)))
                    ends[routes[-1]] = values
    del ends[Route("s")]
    return ends


def hops_from(route: Route, ends: Ends, tested: set[Symbol | None]) -> dict[Hop, list[Symbol]]:
    found: dict[Hop, list[Symbol]] = {}
    for end in ends[route]:
        for attribute, value in slots_of(end, tested):
            found.setdefault(Hop(attribute), []).append(value)
    if route.root == "o" or any(hop.key for hop in route.hops):
        return found
    arguments = [(each, ends[each]) for each in ends if each.root == "o" and len(each.hops) == 1]
    for hop, kin in list(found.items()):
        for one in kin if 1 < len(kin) <= MOST_KIN else []:
            for key, value in slots_of(one, tested):
                names: list[Constant | Route] = [each for each, at in arguments if at == [value]]
                for name in names if isinstance(value, Identifier) else [*names, value]:
                    found.setdefault(Hop(hop.attribute, key, name), []).append(one)
    return found


def slots_of(symbol: Symbol, tested: set[Symbol | None]) -> Iterator[tuple[str | int, Symbol]]:
    for element in symbol.elements if isinstance(symbol, Identifier) else []:
        attribute = element.attribute
        of_a_state = element.identifier.operator_slot is not None
        hidden = element.acceptable or (of_a_state and attribute in HIDDEN)
        wanted = attribute in tested or None in tested
        if isinstance(attribute, str | int) and wanted and not hidden:
            yield attribute, element.value


def equalities(ends: Ends) -> set[Trait]:
    """Return which routes exist, which lead to a constant, and which meet."""
    found = {Trait(route) for route in ends if route.hops}
    ways: dict[Symbol, list[Route]] = {}
    for route, values in ends.items():
        for value in values:
            ways.setdefault(value, []).append(route)
            if not isinstance(value, Identifier):
                found.add(Trait(route, "=", value))
    for routes in ways.values():
        found.update(Trait(one, "=", other) for one, other in short_pairs(routes))
    return found


def traits_of(options: dict[int, Ends]) -> dict[Trait, int]:
    """Return each trait with the options that have it, as bits. An option's key is its bit."""
    masks: dict[Trait, int] = {}
    numbers: dict[Route, set[int | Real]] = {}
    mixed: set[Route] = set()
    for bit, ends in options.items():
        for trait in equalities(ends):
            masks[trait] = masks.get(trait, 0) | bit
        for route, values in ends.items():
            for value in values:
                if isinstance(value, (int, Real)):
                    numbers.setdefault(route, set()).add(value)
                else:
                    mixed.add(route)
    numbers = {route: values for route, values in numbers.items() if route not in mixed}
    for route, seen in numbers.items():
        masks |= thresholds(route, sorted(seen, key=as_float), masks)
    shortest = sorted(numbers, key=lambda route: (route.length(), repr(route)))[:MOST_COMPARED]
    for one, other in short_pairs(shortest):
        for trait in (Trait(one, "<", other), Trait(one, ">", other)):
            masks[trait] = sum(bit for bit, ends in options.items() if trait.matches(ends))
    return masks


def short_pairs(routes: list[Route]) -> Iterator[tuple[Route, Route]]:
    ordered = sorted({(route.length(), repr(route), route) for route in routes}, reverse=True)
    for (long, _, one), (short, _, other) in combinations(ordered, 2):
        if long + short <= LONGEST_PAIR:
            yield one, other


def thresholds(route: Route, values: list[int | Real], masks: dict[Trait, int]) -> dict[Trait, int]:
    found = {}
    for relation, ordered in (("<=", values), (">=", values[::-1])):
        mask = 0
        for index, value in enumerate(ordered[:-1]):
            mask |= masks[Trait(route, "=", value)]
            if index % -(-len(values) // MOST_THRESHOLDS) == 0:
                found[Trait(route, relation, value)] = mask
    return found


def distinct(examples: list[Example]) -> list[Example]:
    """Of examples whose options look alike, keep the first. The usual ones come first."""
    found: dict[frozenset[object], Example] = {}
    for example in examples:
        looks = [frozenset(equalities(ends)) for ends in example.options]
        found.setdefault(frozenset(zip(looks, example.best, strict=True)), example)
    return list(found.values())


class TraitTable:
    """The options of `examples`, with the simplest of the traits that hold of the same ones."""

    def __init__(self, examples: list[Example]) -> None:
        self.choices = Choices([(example.best, example.usual) for example in examples])
        self.options = [ends for example in examples for ends in example.options]
        bits, every = (bit for each in self.choices.bits for bit in each), self.choices.options
        masks = traits_of(dict(zip(bits, self.options, strict=True)))
        masks |= {trait._replace(negated=True): every ^ mask for trait, mask in masks.items()}
        self.traits: dict[int, Trait] = {}
        for trait in sorted(masks, key=Trait.intricacy):
            if masks[trait] not in (0, every):
                self.traits.setdefault(masks[trait], trait)

    def learn(self, most: int, strictness: float) -> tuple[list[list[Trait]], int]:
        """Return a decision list, and the choices that it makes rightly."""
        traits = list(self.traits.values())
        costs = [COST_OF_A_STEP * trait.intricacy()[0] for trait in traits]
        rules, right = ListLearner(self.choices, list(self.traits), costs, strictness).learn(most)
        return [[traits[test] for test in rule] for rule in rules], right


def conditions_of(traits: list[Trait]) -> tuple[str, str]:
    """Return the name that they ask of the operator, if any, and their conditions."""
    writer, name = ConditionWriter(), Route("o", (Hop("name"),))
    named = [t.operand for t in traits if t[:2] == (name, "=") and not t.negated]
    conditions = " ".join(writer.write(trait) for trait in sorted(traits, key=Trait.intricacy))
    return named[0] if named and isinstance(named[0], str) else "", conditions


class ConditionWriter:
    """Writes the traits of one rule as Soar's conditions, each with variables of its own."""

    def __init__(self) -> None:
        self.variables = 0

    def variable(self, letter: str) -> str:
        self.variables += 1
        return f"<{letter}{self.variables}>"

    def write(self, trait: Trait) -> str:
        parts: list[str] = []
        operand = self.operand(trait.operand, parts) if trait.relation else ""
        test = operand if trait.relation in ("", "=") else f"{trait.relation} {operand}"
        self.follow(trait.route, test, parts)
        return f"-{{{' '.join(parts)}}}" if trait.negated else " ".join(parts)

    def operand(self, operand: Constant | Route, parts: list[str]) -> str:
        if not isinstance(operand, Route):
            return show_symbol(operand)
        if not operand.hops:
            return f"<{operand.root}>"
        variable = self.variable("v")
        self.follow(operand, variable, parts)
        return variable

    def follow(self, route: Route, test: str, parts: list[str]) -> None:
        subject, path = f"<{route.root}>", []
        for index, hop in enumerate(route.hops):
            path.append(show_symbol(hop.attribute))
            if hop.key:  # it leads to an object, so a test of it can only be a variable
                one = test if test and index == len(route.hops) - 1 else self.variable("x")
                parts.append(f"({subject} ^{' . '.join(path)} {one})")
                parts.append(f"({one} ^{show_symbol(hop.key)} {self.operand(hop.value, parts)})")
                subject, path = one, []
        if path:
            parts.append(f"({subject} ^{' . '.join(path)} {test})")
        elif not route.hops:  # an operator that is a constant
            parts.append(
                f"(<s> ^operator {{ <o> {test if ' ' in test[:3] else f'<< {test} >>'} }} +)"
            )
