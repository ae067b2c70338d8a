"""A PDDL domain: its types, predicates and operators, checked and numbered."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from plado import pddl
from plado.parser.parser import parse_domain

from cogarch.errors import nearest
from cogarch.files import AnyPath, name_of, read_text
from learners.relational import Literal, Schema, Signature
from scenarios.pddl.syntax import SUPPORTED, PddlText

ROOT, TOTAL_COST = "object", "total-cost"
MOST_ARGUMENTS = 32


class PddlDomain:
    """The domain in `text`. Raise SourceError if it is malformed, or needs more than we have.

    Its relations are the predicates, then one for each type, each constant, and equality.
    """

    def __init__(self, text: str, file: str = "<domain>") -> None:
        self.source = source = PddlText(text, file)
        parsed = source.parse(parse_domain, "domain")
        self.name: str = parsed.name
        self.relations: list[Signature] = []
        self.predicates = {each.name: self._declare(each) for each in parsed.predicates}
        self._parents: dict[str, list[str]] = {ROOT: []}
        for each in parsed.types:
            self._parents.setdefault(each.name, []).append(each.parent_type_name)
            self._parents.setdefault(each.parent_type_name, [])
        self.types = {name: self._add(name, "type") for name in self._parents if name != ROOT}
        self.constants = {each.name: each.type_name for each in parsed.constants}
        self.named = {name: self._add(name, "itself") for name in self.constants}
        self.equality: int | None = None
        self.functions = {each.name: len(each.parameters) for each in parsed.functions}
        self.operators: list[Signature] = []
        self.parameters: dict[Signature, tuple[str, ...]] = {}
        self.costs: dict[str, list[Any]] = {}
        self.schemas = [self._schema(action) for action in parsed.actions]
        for kind in self.constants.values():
            self.ancestors(kind, source)

    @classmethod
    def read(cls, path: AnyPath) -> PddlDomain:
        """Return the domain in a file."""
        return cls(read_text(path), name_of(path))

    def ancestors(self, kind: str, source: PddlText) -> list[int]:
        """Return the relations that hold of an object of this type, which `source` names."""
        if kind not in self._parents:
            at = source.find(["-", kind]) + 1
            raise source.error(f"there is no type {kind}", at, nearest(kind, self._parents))
        line = list(dict.fromkeys([kind, ROOT]))
        for each in line:
            line += [parent for parent in self._parents[each] if parent not in line]
        return [self.types[each] for each in line if each in self.types]

    def row(
        self, atom: Any, names: Mapping[str, int], source: PddlText, after: int = 0
    ) -> list[int]:
        """Return the number of the atom's relation, then those that `names` gives its arguments."""
        words = [argument.name for argument in atom.arguments]
        relation = self.predicates.get(atom.name)
        try:
            if relation is not None and self.relations[relation].arity == len(words):
                return [relation, *map(names.__getitem__, words)]
        except KeyError as error:
            [unknown] = error.args
            at = source.find([atom.name, *words], after) + 1 + words.index(unknown)
            raise source.error(f"{unknown} is not declared", at, nearest(unknown, names)) from None
        at = source.find([atom.name, *words, ")"], after)
        if relation is None:
            hint = nearest(atom.name, self.predicates)
            raise source.error(f"there is no predicate {atom.name}", at, hint)
        arity = self.relations[relation].arity
        raise source.error(f"{atom.name} takes {arity} argument{'s' * (arity != 1)}", at)

    def _declare(self, predicate: Any) -> int:
        signature = Signature(predicate.name, len(predicate.parameters))
        if any(other.name == predicate.name for other in self.relations):
            at = self.source.find(
                ["(", predicate.name], self.source.find(["(", predicate.name]) + 1
            )
            raise self.source.error(f"the predicate {predicate.name} is declared twice", at + 1)
        self._check_arity(signature, 0)
        self.relations.append(signature)
        return len(self.relations) - 1

    def _add(self, name: str, suffix: str, arity: int = 1) -> int:
        while Signature(name, arity) in self.relations:
            name = f"{name}-{suffix}"
        self.relations.append(Signature(name, arity))
        return len(self.relations) - 1

    def _check_arity(self, signature: Signature, after: int) -> None:
        if signature.arity > MOST_ARGUMENTS:
            cause = f"{signature.name} has more than {MOST_ARGUMENTS} arguments"
            raise self.source.error(cause, self.source.find([signature.name], after))

    def _schema(self, action: Any) -> Schema:
        source, names = self.source, [parameter.name for parameter in action.parameters]
        at, operator = source.find([":action", action.name]), Signature(action.name, len(names))
        if action.name in self.costs:
            again = source.find([":action", action.name], at + 1)
            raise source.error(f"the action {action.name} is defined twice", again + 1)
        if len(set(names)) < len(names):
            raise source.error(f"{action.name} has two parameters of one name", at + 1)
        self._check_arity(operator, at)
        self.operators.append(operator)
        self.parameters[operator] = tuple(names)
        self.costs[action.name] = []
        terms = {name: ~number for number, name in enumerate(self.constants)}
        terms |= {name: number for number, name in enumerate(names)}
        tests = [
            self._test(sign, atom, terms, at)
            for sign, atom in literals(action.precondition, source, at)
        ]
        bound = {term for test in tests if test.positive for term in test.terms}
        for number, parameter in enumerate(action.parameters):
            if parameter.type_name == ROOT and number not in bound and ROOT not in self.types:
                self.types[ROOT] = self._add(ROOT, "type")
            if parameter.type_name != ROOT or number not in bound:
                tests.append(
                    Literal(True, self.ancestors(parameter.type_name, source)[0], (number,))
                )
        return Schema(tests, list(self._effects(action, action.effect, terms, at)))

    def _test(self, sign: bool, atom: Any, terms: Mapping[str, int], at: int) -> Literal:
        if atom.name == "=" and self.equality is None:
            self.equality = self.predicates["="] = self._add("same", "object", 2)
        relation, *arguments = self.row(atom, terms, self.source, at)
        return Literal(sign, relation, tuple(arguments))

    def _effects(
        self, action: Any, effect: Any, terms: Mapping[str, int], at: int
    ) -> Iterator[Literal]:
        if isinstance(effect, pddl.ConjunctiveEffect):
            for part in effect.effects:
                yield from self._effects(action, part, terms, at)
        elif isinstance(effect, pddl.IncreaseEffect):
            amount = effect.expression
            looked_up = isinstance(amount, pddl.FunctionCall) and amount.name != TOTAL_COST
            if effect.variable.name != TOTAL_COST or not (
                looked_up or isinstance(amount, pddl.NumericConstant)
            ):
                cause = f"this increase of {effect.variable.name} needs numeric fluents"
                raise self.source.error(cause, self.source.find(["increase"], at), SUPPORTED)
            self.costs[action.name].append(amount)
        else:
            deleted = isinstance(effect, pddl.NegativeEffect)
            yield self._test(not deleted, effect.atom if deleted else effect, terms, at)


def literals(
    formula: Any, source: PddlText, at: int, sign: bool = True
) -> Sequence[tuple[bool, Any]]:
    """Return the atoms of a conjunction, each after whether it must hold."""
    if formula is None or isinstance(formula, pddl.Truth):
        return []
    if isinstance(formula, pddl.Atom):
        return [(sign, formula)]
    if isinstance(formula, pddl.Negation):
        return literals(formula.sub_formula, source, at, not sign)
    if not isinstance(formula, pddl.Conjunction):
        raise source.error(
            "(= ...) of numbers needs numeric fluents", source.find(["=", "("], at), SUPPORTED
        )
    if not sign and len(formula.sub_formulas) != 1:
        cause = "(not (and ...)) needs disjunctive preconditions"
        raise source.error(cause, source.find(["not", "(", "and"], at), SUPPORTED)
    return [each for part in formula.sub_formulas for each in literals(part, source, at, sign)]
