"""A policy in words: a line for each rule."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cogarch.common.text import printable
from cogarch.engine.functions import text_of
from cogarch.learning.symmetry import with_images
from cogarch.rules.learned import LearnedRule
from cogarch.tables import Table
from cogarch.world.sight import NAME, TRUTHS
from learners.relational.wording import GLOSSARY, in_words
from memories.option_rules import PerceptTest
from memories.percepts import Percept, Percepts
from memories.productions import OneOf, Test, Variable

HOW = """\
Add up the numbers of the rules that fit each option, and take the option with the most.
One that no rule fits has 0, and the most may be below 0. Among equals, any will do."""
ALWAYS, MIRRORED = "always", " (mirrored too)"
ANY_OPTION = "an option"
OPPOSITES = {"=": "<>", "<>": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
VERBS = {"=": "is", "<>": "is not"}
MOST_LISTED = 3  # values, before it is shorter to say which a percept does not have


class Sentence(NamedTuple):
    """What a rule says, of which options, and when."""

    says: str
    option: str
    conditions: tuple[str, ...]


def sentence(rule: LearnedRule, percepts: Percepts) -> Sentence:
    """Return `rule` in words."""
    if (shape := rule.shape) is None:
        return Sentence("compares", "two options", (f"the production {rule.name} matches",))
    numbers = [] if shape.number is None else [f"{shape.number:+g}"]
    named = [test for test in shape.conditions if test.percepts == (NAME,) and percepts.arguments]
    operators = [each for each in percepts.arguments if all(t.passes(each.name) for t in named)]
    option, arguments = ANY_OPTION, None
    if named and operators:
        arguments = percepts.arguments[operators[0]]
        option = " or ".join(sorted(each.name for each in operators))
        option += f"({', '.join(arguments)})" if arguments else ""
    tests = (test for test in shape.conditions if arguments is None or test not in named)
    conditions = tuple(condition(test, percepts, arguments) for test in tests)
    return Sentence(" ".join([*shape.preferences, *numbers]), option, conditions)


def in_a_sentence(rule: LearnedRule, percepts: Percepts) -> str:
    """Return when `rule` fits, and what, if that is an operator."""
    _, option, tests = sentence(rule, percepts)
    when = f"if {'; and '.join(tests)}" if tests else ALWAYS
    return when if option == ANY_OPTION else f"{option} {when}"


class PolicyTable(Table):
    """Learned rules in words, a row for each. As text, it also says how to play by them."""

    def __init__(self, rules: Sequence[LearnedRule], percepts: Percepts) -> None:
        if percepts.definitions:  # few enough to be read as a ranking
            rules = sorted(rules, key=lambda rule: -((rule.shape and rule.shape.number) or 0))
        marked = zip(rules, with_images((rule.shape for rule in rules), percepts), strict=True)
        told = [(rule, mirrored) for rule, mirrored in marked if mirrored is not None]
        said = ((*sentence(rule, percepts), MIRRORED * mirrored) for rule, mirrored in told)
        rows = ((says, of, ("; and ".join(tests) or ALWAYS) + too) for says, of, tests, too in said)
        super().__init__(["says", "of", "if"], rows)
        self._rules, self._percepts = [rule for rule, _ in told], percepts

    def text(self, most: int | None = None) -> str:
        """Return a line for each of the first `most` rules, and what their words mean."""
        if not (rows := self.rows[:most]):
            return "There are no learned rules."
        says, options = (max(len(row[column]) for row in rows) for column in (0, 1))
        lines = [f"{a:>{says}}  {b:{options}}  {'if ' * (c != ALWAYS)}{c}" for a, b, c in rows]
        glossary = [*_glossary(self._rules[:most], self._percepts, " ".join(lines))]
        lines += [f"... and {len(self) - len(rows):,} more"] * (len(rows) < len(self))
        return printable("\n\n".join(filter(None, [HOW, "\n".join(lines), "\n".join(glossary)])))


def _glossary(rules: Sequence[LearnedRule], percepts: Percepts, text: str) -> Iterator[str]:
    if MIRRORED in text:
        yield "mirrored too: each mirror image of the rule is a rule, and counts as well"
    if percepts.definitions:
        used = set(re.findall(r"[\w-]+", text))
        yield from (f"{word}: {meaning}" for word, meaning in GLOSSARY.items() if word in used)
    tested = (name for rule in rules if rule.shape for name in rule.shape.percepts)
    for name in dict.fromkeys(tested):
        given = name in percepts.columns and name not in {NAME, *percepts.definitions}
        if given and (meaning := percepts[percepts.columns[name]].meaning):
            yield f"{name}: {meaning}"


def condition(test: PerceptTest, percepts: Percepts, arguments: Sequence[str] | None = None) -> str:
    """Return `test` in words. An invented percept's are about an operator's `arguments`."""
    name = test.percept
    if compared := test.comparison:
        relation = OPPOSITES[compared[0]] if test.negated else compared[0]
        said = f"{name} {'differs from' if relation == '<>' else relation} {compared[1]}"
        return said + " or either is absent" * test.negated
    if (definition := percepts.definitions.get(name)) and test.passes(TRUTHS[0]) != test.passes(
        TRUTHS[1]
    ):
        arguments = arguments or percepts.arguments[definition.operators[0]]
        return in_words(definition, arguments, test.passes(TRUTHS[True]))
    percept = percepts[percepts.columns[name]] if name in percepts.columns else Percept(name)
    if percepts.declared and not percept.ordered:
        return _among(name, {word: test.passes(word) for word in map(str, percept.values)})
    parts = [_comparison(part, test.negated) for part in test.tests]
    if test.negated:
        return f"{name} {' or '.join([*parts, 'is absent'])}"
    return f"{name} {' and '.join(parts) or 'is present'}"


def _among(name: str, passes: dict[str, bool]) -> str:
    inside, outside = ([w for w, passed in passes.items() if passed == side] for side in (1, 0))
    if len(inside) > MOST_LISTED and len(outside) == 1:
        return f"{name} is not {outside[0]}"
    return f"{name} is {' or '.join(inside) or 'nothing'}"


def _comparison(test: Test | OneOf, negated: bool) -> str:
    if isinstance(test, OneOf):
        words = [*map(text_of, test.constants)]
        return f"is none of {', '.join(words)}" if negated else f"is {' or '.join(words)}"
    relation = OPPOSITES.get(test.relation, test.relation) if negated else test.relation
    operand = test.operand.name if isinstance(test.operand, Variable) else text_of(test.operand)
    return f"{VERBS.get(relation, relation)} {operand}"
