"""Recognition memory: the productions, and their matches (solver paper, section 2.1)."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from memories.productions import Condition, Negation, Production
from memories.rete.network import Rete
from memories.rete.nodes import Terminal
from memories.rete.order import reorder, soar_precedence, variables_in
from memories.rules import Rule, bound_by, fields_of
from memories.symbols import Symbol
from memories.working import WorkingMemory


class RecognitionMemory:
    """The productions that the Rete matches, by name, in the order in which they were added."""

    def __init__(self, working: WorkingMemory) -> None:
        self.rete: Final = Rete(working)
        self.terminals: dict[str, Terminal] = {}
        self.version = 0  # rises at each change

    def __iter__(self) -> Iterator[Production]:
        return iter([terminal.rule.current() for terminal in self.terminals.values()])

    def __len__(self) -> int:
        return len(self.terminals)

    def __contains__(self, name: object) -> bool:
        return name in self.terminals

    def __getitem__(self, name: str) -> Production:
        return self.terminals[name].rule.current()

    def add(self, production: Production, multi_attributes: dict[str, int]) -> Rule | None:
        """Add a production, in place of any with its name. Return None if it is a duplicate."""
        rule = self.prepare(production, multi_attributes)
        if production.name in self.terminals:
            self.excise(production.name)
        return rule if self.install(rule) else None

    def prepare(self, production: Production, multi_attributes: dict[str, int]) -> Rule:
        rule = Rule(production, reorder(production.conditions, multi_attributes), self.version + 1)
        rule.precedence = soar_precedence(rule, multi_attributes)
        return rule

    def install(self, rule: Rule) -> bool:
        """Add a rule whose conditions are in order, unless it is a duplicate."""
        return self.admit(rule, False) is rule

    def admit(self, rule: Rule, whatever_it_does: bool) -> Rule:
        """Add the rule and return it, or return the one that it repeats."""
        terminal = self.rete.add_rule(rule, whatever_it_does)
        if terminal.rule is rule:
            self.terminals[rule.production.name] = terminal
            self.version += 1
        return terminal.rule

    def rl_rules(self) -> list[Rule]:
        """Return the rules that Soar-RL may tune."""
        return [each.rule for each in self.terminals.values() if each.rule.estimate is not None]

    def excise(self, name: str) -> None:
        """Remove a production. Raise KeyError if none has that name."""
        terminal = self.terminals.pop(name)
        terminal.rule.estimate = None
        self.rete.remove(terminal)
        self.version += 1

    def first_failure(self, production: Production) -> Condition | Negation | None:
        """Return the first condition that cannot match along with those before it, if any."""
        conditions = checking_order(list(production.conditions))
        for count, condition in enumerate(conditions, 1):
            if not self.rete.matches(reorder(conditions[:count], {})):
                return condition
        return None

    def tests_attribute(self, attribute: Symbol) -> bool:
        """Say whether some condition could match an ordinary element with this attribute."""
        network = self.rete.ordinary
        return network.any_attribute is not None or attribute in network.branches


def checking_order(conditions: list[Condition | Negation]) -> list[Condition | Negation]:
    """Keep the written order, but let a negation wait until its variables are bound."""
    first_bound: dict[str, int] = {}
    for index, condition in enumerate(conditions):
        if not isinstance(condition, Negation) and not condition.negated:
            for name in [name for field in fields_of(condition) for name in bound_by(field)]:
                first_bound.setdefault(name, index)
    places = []
    for index, condition in enumerate(conditions):
        negated = isinstance(condition, Negation) or condition.negated
        needs = [first_bound.get(name, 0) for name in variables_in(condition)] if negated else []
        places.append((max([index, *needs]), negated, index))
    return [conditions[index] for _, _, index in sorted(places)]
