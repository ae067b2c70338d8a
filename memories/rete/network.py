"""Builds the Rete, sharing nodes between rules, and passes working memory's changes to it."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Final

from memories.productions import LEARNED, Condition, Negation
from memories.rete.alpha import AlphaNetwork, Branch
from memories.rete.nodes import (
    Changes,
    Gate,
    Join,
    Memory,
    Node,
    Outlet,
    Passage,
    Seed,
    Terminal,
    Watcher,
    announce_element,
)
from memories.rete.plan import Step, plan
from memories.rete.tokens import discard, extend
from memories.rules import CALL, CONSTANT, Expression, Rule
from memories.symbols import same
from memories.trace import Instantiation
from memories.working import Element, WorkingMemory

if TYPE_CHECKING:
    from mypy_extensions import i64

FRAMES_PER_CONDITION: Final = 6


class Rete:
    """Matches rules against `working`. What it finds collects in `changes`."""

    def __init__(self, working: WorkingMemory) -> None:
        self.working: Final = working
        self.changes: Final = Changes()
        self.top: Final = Seed()
        self.ordinary: Final = AlphaNetwork(False)
        self.acceptable: Final = AlphaNetwork(True)
        self.watcher: Final = Watcher()
        self.nodes: dict[object, Node] = {}  # by their outlet and signature, for sharing
        self.joins: dict[object, Join] = {}  # by their memory and signature
        self.arrivals: i64 = 0
        self.chunk_stop = True  # RL rules that differ only in their numbers are duplicates

    def update(self) -> None:
        """Take in working memory's changes. Removals go first, which spares doomed matches."""
        working = self.working
        while working.last_removed is not None:
            gone = working.last_removed
            working.last_removed = gone.removed_before
            if gone.removed_before is not None:
                gone.removed_before = None
            if gone.arrival:
                self.remove_element(gone)
        self.changes.earlier_arrivals = self.arrivals
        element = working.newest  # the newest first, as in Soar, where it orders the firings
        while element is not None and element.arrival == 0:
            self.arrivals += 1
            element.arrival = self.arrivals
            self.add_element(element)
            element = element.older
        working.changed = False
        self.arrivals += 1
        self.changes.last_arrival = self.arrivals

    def add_element(self, element: Element) -> None:
        network = self.acceptable if element.acceptable else self.ordinary
        branch = network.branches.get(element.attribute)
        if branch is not None:
            self.add_to_branch(branch, element)
        if network.any_attribute is not None:
            self.add_to_branch(network.any_attribute, element)

    def add_to_branch(self, branch: Branch, element: Element) -> None:
        if branch.any_value is not None:
            announce_element(branch.any_value, element, self.changes)
        if branch.by_value:
            memory = branch.by_value.get(element.value)
            if memory is not None:
                announce_element(memory, element, self.changes)
        if branch.by_field:
            for index in branch.by_field.values():
                announce_element(index, element, self.changes)

    def remove_element(self, element: Element) -> None:
        while element.first_item is not None:
            item = element.first_item
            element.first_item = item.next_of_element
            item.memory.remove(item)
        while element.first_token is not None:
            discard(element.first_token)

    def add_rule(self, rule: Rule, whatever_it_does: bool = False) -> Terminal:
        """Return the rule's terminal, or that of an earlier rule that does just the same."""
        make_room_for(rule.production.conditions)
        outlet = self.build(self.top, plan(rule.ordered))
        node = outlet.first_node if whatever_it_does else None
        while node is not None:
            if isinstance(node, Terminal) and not node.rule.template:
                return node
            node = node.next
        signature: object = outlet, action_signature(rule)
        terminal = self.nodes.get(signature)
        numbered = rule.estimate is not None and not self.chunk_stop
        if numbered and isinstance(terminal, Terminal):
            signature = signature, rule.number_now()
            if not same(terminal.rule.number_now(), rule.number_now()):
                terminal = self.nodes.get(signature)
        if not isinstance(terminal, Terminal):
            terminal = Terminal(rule, self.changes)
            self.attach(outlet, terminal, signature)
        return terminal

    def matches(self, ordered: list[Condition | Negation]) -> list[list[Element]]:
        """Return the present matches of some conditions, and leave the network as it was."""
        end = Node()
        self.attach(self.build(self.top, plan(ordered)), end, None)
        count = sum([1 for each in ordered if isinstance(each, Condition) and not each.negated])
        found = [token.elements(count) for token in end.tokens()]
        self.remove(end)
        return found

    def watch(self, justification: Instantiation, negations: list[Step]) -> Terminal:
        """Match while the justification's own elements last and its negations hold."""
        make_room_for(justification.rule.negations)
        seed = Seed()
        for element in justification.elements:
            extend(self.watcher, seed.token, element)
        terminal = Terminal(justification.rule, self.changes)
        terminal.justified = justification
        self.attach(self.build(seed, negations), terminal, None)
        return terminal

    def build(self, outlet: Outlet, steps: list[Step]) -> Outlet:
        for step in steps:
            if step.inner:
                outlet = self.gate(outlet, step).onward
            else:
                outlet = self.join(self.memory(outlet, step), step)
        return outlet

    def memory(self, outlet: Outlet, step: Step) -> Memory:
        signature = outlet, step.key_signature()
        memory = self.nodes.get(signature)
        if not isinstance(memory, Memory):
            memory = Memory(step.key, self.changes)
            self.attach(outlet, memory, signature)
        return memory

    def join(self, memory: Memory, step: Step) -> Join:
        signature = memory, step.signature()
        join = self.joins.get(signature)
        if join is None:
            network = self.acceptable if step.acceptable else self.ordinary
            alpha = network.acquire(step.attribute, step.value, step.field, self.working)
            join = self.joins[signature] = Join(memory, alpha, step.checks, signature)
            memory.joins += 1
            join.listen_to_tokens()
            if memory.buckets.size > 0:
                join.listen_to_elements()
        return join

    def gate(self, outlet: Outlet, step: Step) -> Gate:
        signature = outlet, step.signature()
        gate = self.nodes.get(signature)
        if not isinstance(gate, Gate):
            first = step.inner[0]
            gate = Gate(first.key, self.changes)
            if first.inner:
                end = self.build(gate.inside, step.inner)
            else:
                end = self.build(self.join(gate, first), step.inner[1:])
            self.attach(end, gate.blocker, None)
            self.attach(outlet, gate, signature)
        return gate

    def attach(self, outlet: Outlet, node: Node, signature: object) -> None:
        node.outlet, node.signature = outlet, signature
        outlet.catch_up(node)
        outlet.add(node)
        if signature is not None:
            self.nodes[signature] = node

    def remove(self, last: Node) -> None:
        """Remove a node with its tokens, and then the nodes above that only it used."""
        node: Node | None = last
        while node is not None:
            outlet = node.outlet
            assert outlet is not None
            for token in node.tokens():
                discard(token)
            outlet.remove(node)
            self.nodes.pop(node.signature, None)
            node.outlet = node.signature = None  # or a gate or a spare token keeps all above it
            if isinstance(node, Gate):
                self.remove(node.blocker)
            node = self.retire(outlet) if outlet.first_node is None else None

    def retire(self, outlet: Outlet) -> Node | None:
        """Dismantle an unused outlet. Return the node above it, if that is now unused too."""
        if isinstance(outlet, Join):
            memory, alpha = outlet.memory, outlet.alpha
            del self.joins[outlet.signature]
            memory.joins -= 1
            if outlet.hears_tokens:
                outlet.ignore_tokens(None)
            if outlet.hears_elements:
                outlet.ignore_elements(None)
            (self.acceptable if alpha.acceptable else self.ordinary).release(alpha)
            return None if memory.joins or isinstance(memory, Gate) else memory
        if isinstance(outlet, Passage):
            return outlet.gate if outlet.unblocked_only else None
        if isinstance(outlet, Seed) and outlet is not self.top and outlet.token.alive:
            discard(outlet.token)
        return None


def length_of(conditions: Sequence[Condition | Negation]) -> int:
    inner = [length_of(each.conditions) for each in conditions if isinstance(each, Negation)]
    return len(conditions) + sum(inner)


def make_room_for(conditions: Sequence[Condition | Negation]) -> None:
    """A match recurses at each condition, so a very long rule needs a deeper stack than usual."""
    frames = FRAMES_PER_CONDITION * length_of(conditions)
    if 2 * frames > sys.getrecursionlimit():
        sys.setrecursionlimit(2 * frames)


def describe(expression: Expression | None, parts: list[object]) -> None:
    """Add to a signature. It is flat, which spares each action four tuples."""
    if expression is None:
        parts.append(None)
        return
    parts.append(expression.kind)
    if expression.kind == CONSTANT:
        parts.append(expression.symbol)
    elif expression.kind == CALL:
        parts += [expression.name, len(expression.arguments)]
        for argument in expression.arguments:
            describe(argument, parts)
    else:
        parts += [expression.index, expression.field]


def action_signature(rule: Rule) -> object:
    """Describe a rule's actions, whatever its variables are called."""
    parts: list[object] = ["do", rule.production.origin == LEARNED, rule.template]
    for action in rule.actions:
        parts.append(action.kind)
        referent = action.referent if rule.estimate is None else Expression(CONSTANT)
        for expression in (action.identifier, action.attribute, action.value, referent):
            describe(expression, parts)
    return tuple(parts)
