"""Which constants are in use, in working memory or in a rule: what Soar's table of symbols tells.

`make-constant-symbol` must avoid them. And the table has room for one zero, so while 0.0 is in
use, no calculation gives -0.0.
"""

from __future__ import annotations

from math import copysign
from typing import Final

from memories.productions import Call, Negation, Variable
from memories.recognition import RecognitionMemory
from memories.symbols import Real
from memories.working import WorkingMemory

ZERO: Final = "the float 0.0"


class Names:
    """The strings that end in a digit. Each look takes in only what is new since the last."""

    def __init__(self) -> None:
        self.in_rules: set[str] = set()
        self.in_elements: set[str] = set()  # some of which may have gone
        self.version = self.timetag = self.size = 0

    def __reduce__(self) -> tuple[type[Names], tuple[()]]:
        return Names, ()

    def next_free(
        self, prefix: str, number: int, working: WorkingMemory, rules: RecognitionMemory
    ) -> int:
        """Return the first number, from `number` on, that makes a new string after `prefix`."""
        self.take_in_rules(rules)
        self.take_in_elements(working)
        if f"{prefix}{number}" in self.in_elements or len(self.in_elements) > 2 * self.size + 1000:
            self.in_elements, self.timetag = set(), 0
            self.size = self.take_in_elements(working)
        while (name := f"{prefix}{number}") in self.in_elements or name in self.in_rules:
            number += 1
        return number

    def has_zero(self, working: WorkingMemory, rules: RecognitionMemory) -> bool:
        self.take_in_rules(rules)
        self.take_in_elements(working)
        return ZERO in self.in_rules or ZERO in self.in_elements

    def take_in_rules(self, rules: RecognitionMemory) -> None:
        for terminal in reversed(rules.terminals.values()):
            if terminal.rule.number <= self.version:
                break
            rule = terminal.rule.production
            collect((rule.name, rule.conditions, rule.actions), self.in_rules)
        self.version = rules.version

    def take_in_elements(self, working: WorkingMemory) -> int:
        element, count = working.newest, 0
        while element is not None and element.timetag > self.timetag:
            collect(element.attribute, self.in_elements)
            collect(element.value, self.in_elements)
            element, count = element.older, count + 1
        self.timetag = working.last_timetag
        return count


def collect(part: object, found: set[str]) -> None:
    """Add the strings in `part` that end in a digit, and `ZERO` if it holds 0.0."""
    if isinstance(part, str):
        if part[-1:].isdigit():
            found.add(part)
    elif isinstance(part, Real):
        if part.value == 0 and copysign(1, part.value) > 0:
            found.add(ZERO)
    elif isinstance(part, Negation):
        collect(part.conditions, found)
    elif isinstance(part, Call):
        collect(part.arguments, found)
    elif isinstance(part, tuple) and type(part) is not Variable:
        for each in part:
            collect(each, found)
