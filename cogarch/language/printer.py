"""Rules as Soar text that reads back to the same rule, here and in Soar."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Final

from cogarch.language.actions import BINARY, UNARY
from cogarch.language.lexer import LETTER, LIKE_AN_IDENTIFIER, NUMBER, PUNCTUATION
from memories.option_rules import sole
from memories.productions import (
    ACCEPTABLE,
    CHUNK,
    PARALLEL,
    UNARY_LINK_TESTS,
    Call,
    Condition,
    Field,
    Make,
    Negation,
    OneOf,
    Production,
    Test,
    Value,
    Variable,
)
from memories.symbols import Real, Symbol

SIGNS: Final = {kind: sign for sign, kind in [*UNARY.items(), *BINARY.items()]}
BARE: Final = re.compile(rf"(?![<@]){LETTER}+(?<!>)", re.ASCII)
INDENT: Final = "    "
WIDTH: Final = 96


def show_symbol(symbol: Symbol) -> str:
    """Return a symbol as a rule would hold it.

    >>> print(*map(show_symbol, ["wall", "two words", "1", 1, Real(1e-7)]))
    wall |two words| |1| 1 1.0e-07
    """
    if isinstance(symbol, Real):
        digits, mark, exponent = repr(float(symbol.value)).partition("e")
        whole = "." not in digits and math.isfinite(symbol.value)
        return digits + (".0" if whole else "") + mark + exponent
    if not isinstance(symbol, str):
        return str(symbol)
    misread = symbol in PUNCTUATION or NUMBER.fullmatch(symbol)
    if BARE.fullmatch(symbol) and not misread and not LIKE_AN_IDENTIFIER.fullmatch(symbol):
        return symbol
    return "|" + symbol.replace("\\", "\\\\").replace("|", "\\|") + "|"


def show(production: Production) -> str:
    """Return a rule as Soar text, with the conditions on each identifier together.

    >>> from cogarch.language import parse
    >>> [rule] = parse("sp {stop (state <s> ^box.at goal) (<s> -^done) --> (<s> ^done yes)}")
    >>> print(show(rule))
    sp {stop
        (state <s> ^box.at goal -^done)
        -->
        (<s> ^done yes)}
    """
    printer = Printer(production)
    lines = []
    if production.documentation:
        # Soar looks for the rule's end without regard to quotes.
        lines.append('"' + re.sub(r'["\\{}|#]', r"\\\g<0>", production.documentation) + '"')
    flags = list(production.flags)
    if production.origin == CHUNK and "chunk" not in flags:
        flags.append("chunk")
    lines += [f":{flag}" for flag in flags]
    lines += [*printer.conditions(production.conditions), "-->"]
    lines += printer.actions(production.actions)
    return f"\n{INDENT}".join([f"sp {{{show_symbol(production.name)}", *lines]) + "}"


class Printer:
    """Prints the parts of one rule, and names the variables that it was not given names for."""

    def __init__(self, production: Production) -> None:
        self.uses: Final = Counter(_variables_in([*production.conditions, *production.actions]))
        self.names: Final[dict[str, str]] = {}
        self.numbers: Final[Counter[str]] = Counter()

    def variable(self, variable: Variable, attribute: object = None) -> str:
        name = variable.name
        if name.startswith("#") and name not in self.names:
            letter = attribute[:1] if isinstance(attribute, str) else ""
            letter = letter if letter.isascii() and letter.isalpha() else "v"
            while name not in self.names:
                self.numbers[letter] += 1
                if (fresh := f"{letter}{self.numbers[letter]}") not in self.uses:
                    self.names[name] = fresh
        return f"<{self.names.get(name, name)}>"

    def value(self, value: Value, attribute: object = None) -> str:
        if isinstance(value, Variable):
            return self.variable(value, attribute)
        if isinstance(value, Call):
            name = value.function if value.function in "+-@" else show_symbol(value.function)
            return f"({' '.join([name, *map(self.value, value.arguments)])})"
        return show_symbol(value)

    def test(self, test: Test | OneOf, attribute: object) -> str:
        if isinstance(test, OneOf):
            return " ".join(["<<", *map(show_symbol, test.constants), ">>"])
        if test.relation in UNARY_LINK_TESTS:
            return test.relation
        operand = self.value(test.operand, attribute)
        return operand if test.relation == "=" else f"{test.relation} {operand}"

    def field(self, field: Field, attribute: object = None) -> str:
        needed = [test for test in field if self.unnamed_uses((test,)) != 1] or list(field)
        tests = [self.test(test, attribute) for test in needed]
        return tests[0] if len(tests) == 1 else " ".join(["{", *tests, "}"])

    def unnamed_uses(self, field: Field) -> int:
        """How often the rule uses the unnamed variable that is the whole field; else 0."""
        operand = sole(field)
        unnamed = isinstance(operand, Variable) and operand.name.startswith("#")
        return self.uses[operand.name] if isinstance(operand, Variable) and unnamed else 0

    def conditions(self, conditions: Sequence[Condition | Negation]) -> list[str]:
        steps = self.path_steps(conditions)
        groups: dict[object, list[Condition]] = {}
        for index, condition in enumerate(conditions):
            if isinstance(condition, Negation):
                groups[index] = []
            elif condition.negated and condition.state:  # its state test is negated too
                groups[index] = [condition]
            elif condition.identifier not in steps:
                groups.setdefault(condition.identifier, []).append(condition)
        lines = []
        for key, group in groups.items():
            negation = conditions[key] if isinstance(key, int) else None
            if isinstance(negation, Negation):
                first, *rest = self.conditions(negation.conditions)
                lines += [f"-{{{first}", *[f"  {line}" for line in rest]]
                lines[-1] += "}"
            else:
                state = "state " if any(condition.state for condition in group) else ""
                subject = state + self.field(group[0].identifier)
                lines += _folded(subject, [self.path(condition, steps) for condition in group])
        return lines

    def path_steps(self, conditions: Sequence[Condition | Negation]) -> dict[Field, Condition]:
        """The conditions that can be printed as the next step of a dot path, by identifier."""
        steps = {}
        links: set[Field] = set()
        for condition in conditions:
            if isinstance(condition, Condition) and not condition.negated:
                plain = _is_word(condition.attribute)
                if condition.identifier in links and plain and not condition.state:
                    steps[condition.identifier] = condition
                if plain and not condition.acceptable and self.unnamed_uses(condition.value) == 2:
                    links.add(condition.value)
        return steps

    def path(self, condition: Condition, steps: dict[Field, Condition]) -> str:
        text = f"{'-' if condition.negated else ''}^{self.field(condition.attribute)}"
        while condition.value in steps:
            condition = steps[condition.value]
            text += f".{self.field(condition.attribute)}"
        if condition.acceptable or (condition.value and self.unnamed_uses(condition.value) != 1):
            text += f" {self.field(condition.value, sole(condition.attribute))}"
        return f"{text} +" if condition.acceptable else text

    def actions(self, actions: Sequence[Make | Call]) -> list[str]:
        """Only neighbours are put together, since the order of actions can matter."""
        groups: list[tuple[str, list[str]]] = []
        last: Make | Call | None = None
        for action in actions:
            if isinstance(action, Call):
                groups.append((self.value(action)[1:-1], []))
            elif isinstance(last, Make) and _shares_value(last, action):
                groups[-1][1][-1] += self.preference(action)
            elif isinstance(last, Make) and last.identifier == action.identifier:
                groups[-1][1].append(self.make(action))
            else:
                groups.append((self.variable(action.identifier), [self.make(action)]))
            last = action
        return [line for subject, parts in groups for line in _folded(subject, parts)]

    def make(self, make: Make) -> str:
        text = f"^{self.value(make.attribute)} {self.value(make.value, make.attribute)}"
        understood = make.preference == ACCEPTABLE and make.attribute != "operator"
        return text if understood else text + self.preference(make)

    def preference(self, make: Make) -> str:
        sign = f" {SIGNS[make.preference]}"
        return sign if make.referent is None else f"{sign} {self.value(make.referent)}"


def _shares_value(first: Make, second: Make) -> bool:
    """Whether the second can be written as one more preference after the first."""
    return first[:3] == second[:3] and (
        second.attribute == "operator" or second.preference == PARALLEL
    )


def _folded(subject: str, parts: list[str]) -> list[str]:
    """One parenthesis, on as many lines as it needs."""
    lines = [f"({subject}"]
    for index, part in enumerate(parts):
        if index and len(lines[-1]) + len(part) > WIDTH - len(INDENT):
            lines.append(" " * (len(subject) + 1))
        lines[-1] += f" {part}"
    lines[-1] += ")"
    return lines


def _is_word(field: Field) -> bool:
    """Whether a period beside the field is sure not to be read as part of a number."""
    return isinstance(sole(field), (str, Variable))


def _variables_in(part: object) -> Iterator[str]:
    if isinstance(part, Variable):
        yield part.name
    elif isinstance(part, Negation):
        yield from _variables_in(part.conditions)
    elif isinstance(part, Call):
        yield from _variables_in(part.arguments)
    elif isinstance(part, (tuple, list)):
        for each in part:
            yield from _variables_in(each)
