"""For an export: Soar computes the invented percepts from facts on its input link."""

from __future__ import annotations

from collections.abc import Sequence

from cogarch.knowledge.translation import PROPOSED, Translation, computable
from cogarch.language import parse, show_symbol
from learners.relational.universe import Signature
from memories.percepts import Percepts
from memories.productions import Production

ABOUT_FACTS = """\
# The percept*... rules compute the invented percepts. For on(a, b), put on the input link
# (<input-link> ^fact <f>) (<f> ^name on ^1 a ^2 b), and for one in the goal, ^goal in place of
# ^fact. An option has ^name, ^1, ^2 likewise, and must be a new object at each step.
#
"""


class InputFacts:
    """The `Spelling` that ABOUT_FACTS describes."""

    def option(self, operator: Signature, arguments: Sequence[str]) -> str:
        return _described("<o>", operator, arguments)

    def fact(self, relation: Signature, goal: bool, arguments: Sequence[str], fresh: str) -> str:
        link = f"(<s> ^io.input-link.{'goal' if goal else 'fact'} {fresh})"
        return f"{link} {_described(fresh, relation, arguments)}"


def percept_rules(percepts: Percepts) -> tuple[list[Production], set[str]]:
    """Return rules that say true or false for the invented percepts, and the names left over."""
    translation, beyond = Translation(InputFacts(), fleeting=True), set()
    for name, definition in percepts.definitions.items():
        if not computable(definition):
            beyond.add(name)
            continue
        translation.add(name, definition, percepts[percepts.columns[name]].meaning)
        operators = " ".join(show_symbol(operator.name) for operator in definition.operators)
        title, attribute = show_symbol(f"percept*{name}*else"), show_symbol(name)
        unmarked = f"{PROPOSED} (<o> ^name << {operators} >> -^{attribute} true)"
        translation.rules.append(f"sp {{{title} {unmarked} --> (<o> ^{attribute} false)}}")
    return parse("\n".join(translation.rules), "<percepts>"), beyond


def _described(subject: str, head: Signature, arguments: Sequence[str]) -> str:
    places = "".join(f" ^{place} {argument}" for place, argument in enumerate(arguments, 1))
    return f"({subject} ^name {show_symbol(head.name)}{places})"
