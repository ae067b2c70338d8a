"""Results: preferences that a substate makes on what belongs to a higher state.

A result is copied into a new instantiation, whose conditions are what the substate tested above
itself. So it outlives the substate, and takes its support from those conditions. If chunking is
on, that instantiation's rule is general and joins recognition memory. If not, it is a
justification, and goes when it stops matching.
"""

from __future__ import annotations

from typing import Final

from cogarch.engine.agenda import all_present, is_selection
from cogarch.engine.backtrace import Backtrace
from cogarch.engine.chunks import Draft
from cogarch.engine.control import Control
from cogarch.engine.explanations import add_selection, explain, summarise
from cogarch.engine.firing import adopt
from cogarch.engine.gathering import Gathering
from cogarch.engine.negations import keep_grounded_negations, specific_negations
from cogarch.engine.repair import repair
from cogarch.engine.states import State
from cogarch.engine.store import Memories
from memories.productions import (
    ACCEPTABLE,
    CHUNK,
    JUSTIFICATION,
    REJECT,
    Condition,
    Make,
    Negation,
    Production,
)
from memories.rete.order import reorder
from memories.rete.plan import plan
from memories.rules import Rule
from memories.slots import Preference, operator_slot_of
from memories.symbols import Identifier
from memories.trace import FIRED, OVER, Instantiation
from memories.working import Element


class Chunker:
    """Follows each firing in a substate, and makes the justifications and chunks."""

    def __init__(self, control: Control, memories: Memories) -> None:
        self.control: Final = control
        self.memories: Final = memories
        self.stack: Final = memories.stack
        self.chain: list[Instantiation] = []  # a firing, and the heirs to its results so far
        self.chunks_learned = 0
        self.justifications = 0
        self.chunks_this_cycle = 0
        self.duplicates_this_cycle: dict[Rule, int] = {}

    def begin_cycle(self) -> None:
        if self.chunks_this_cycle:
            self.chunks_this_cycle, self.duplicates_this_cycle = 0, {}

    def follow(self, instantiation: Instantiation, fired: list[Instantiation]) -> None:
        """Remember why a rule fired in a substate, and pass its results up, a state at a time."""
        settings, state = self.control.settings, self.stack.states[instantiation.state.level - 1]
        supports = [element.preference for element in instantiation.elements]
        explanation = explain(instantiation, supports, state, settings.chunking != "never")
        if state.selection or self.memories.preferences.prohibitions:
            add_selection(explanation, instantiation, state)
        if makes_result(instantiation):
            self.pass_all_the_way_up(instantiation, fired)
        if explanation.length > settings.explanation_bound:
            summarise(instantiation, state, settings)
            if settings.chunking != "never" and not state.warned:
                state.warned = True
                chain = f"a chain of over {settings.explanation_bound:,} firings"
                text = "is too long to learn from: its results get justifications, not chunks"
                self.control.announce("on_warning", f"{chain} in {state.identifier} {text}")

    def pass_all_the_way_up(self, instantiation: Instantiation, fired: list[Instantiation]) -> None:
        self.chain = [instantiation]
        for latest in self.chain:
            heir = self.pass_up(latest) if makes_result(latest) else None
            if heir is not None:
                self.chain.append(heir)
                fired.append(heir)
        # As in Soar, a reject that is o-supported at any level is used up at all of them.
        for result in instantiation.preferences:
            if result.kind == REJECT and any(each.o_supported for each in family(result)):
                self.withdraw([each for each in family(result) if not each.o_supported])
        self.chain = []

    def withdraw(self, preferences: list[Preference]) -> None:
        """Keep some of the preferences just made out of preference memory."""
        dropped = set(preferences)
        for member in self.chain:
            member.preferences = [each for each in member.preferences if each not in dropped]

    def pass_up(self, instantiation: Instantiation) -> Instantiation | None:
        """Return the instantiation that takes over this one's results, if one can be made."""
        settings, state = self.control.settings, self.stack.states[instantiation.state.level - 1]
        state.returned_result = True
        if self.chunks_this_cycle >= settings.max_chunks:
            return None
        if self.duplicates_this_cycle.get(instantiation.rule, 0) >= settings.max_duplicates:
            return None
        learning = self.may_learn(state)
        for above in self.stack.states[: state.level - 1]:
            above.received_result = True
        gathering = Gathering(instantiation, self.memories)
        results = list(gathering.results.values())
        trace = Backtrace(state, settings, gathering.unifier, settings.chunking != "never")
        trace.explain(results)
        if not trace.grounds:
            return None
        keep_grounded_negations(trace)
        doubtful = trace.tested_local_negation and not settings.allow_local_negations
        if learning and not trace.unlearnable and not doubtful:
            draft = Draft(trace)
            actions = [draft.action(result) for result in results]
            if repair(draft, actions, self.stack) and not names_identifier(draft.negations):
                return self.chunk(instantiation, results, draft, actions)
        return self.justify(instantiation, results, trace)

    def may_learn(self, state: State) -> bool:
        settings = self.control.settings
        if settings.chunking == "never" or (settings.bottom_only and state.received_result):
            return False
        if settings.chunking == "only":
            return state.learning_forced
        return settings.chunking == "always" or not state.learning_barred

    def chunk(
        self, base: Instantiation, results: list[Preference], draft: Draft, actions: list[Make]
    ) -> Instantiation | None:
        self.chunks_this_cycle += 1
        recognition, settings = self.memories.recognition, self.control.settings
        lines = {line.condition(): line for line in draft.lines.values()}
        ordered = reorder([*lines, *draft.negations], settings.multi_attributes)
        name = self.chunk_name(base)
        links = draft.links(actions, base.state.level) if settings.add_ltm_links else []
        production = Production(name, tuple(ordered), (*actions, *links), origin=CHUNK)
        rule = Rule(production, ordered, recognition.version + 1)
        if not recognition.install(rule):
            self.duplicates_this_cycle[base.rule] = self.duplicates_this_cycle.get(base.rule, 0) + 1
            dropped = set(results)  # the rule that we have already makes them
            made = [each for member in self.chain for each in member.preferences]
            self.withdraw([each for each in made if each.at_level(base.state.level) in dropped])
            return None
        elements = [lines[condition].element for condition in rule.conditions]
        supports = [lines[condition].support for condition in rule.conditions]
        chunk = self.take_over(base, results, rule, elements, supports, draft.trace)
        # The chunk's match for this very situation must not fire: its work is done.
        rule.suspended[tuple(elements)] = chunk
        self.memories.agenda.update()
        rule.suspended.clear()
        self.chunks_learned += 1
        self.control.announce("after_chunk", production)
        if settings.interrupt_on_chunk:
            self.control.interrupt()
        return chunk

    def chunk_name(self, base: Instantiation) -> str:
        source = base.production
        stem = source.name
        if source.origin == CHUNK or source.origin == JUSTIFICATION:
            stem = stem.partition("*")[2].rpartition("*")[0] or stem
        name = f"chunk*{stem}*t{self.control.cycles + 1}-{self.chunks_this_cycle}"
        while name in self.memories.recognition:
            name += "-again"
        return name

    def justify(
        self, base: Instantiation, results: list[Preference], trace: Backtrace
    ) -> Instantiation:
        self.justifications += 1
        name = f"justification*{base.production.name}*{self.justifications}"
        if base.production.origin == JUSTIFICATION:
            name = base.production.name
        negations = specific_negations(trace)
        conditions, actions = negations, []
        elements = list(trace.first_uses)
        supports = [use.support for use in trace.first_uses.values()]
        if trace.general and trace.state.level > 2:  # a chunk may yet be built on it
            draft = Draft(trace)
            actions = [draft.action(result) for result in results]
            conditions = [*[line.condition() for line in draft.lines.values()], *draft.negations]
            elements = [line.element for line in draft.lines.values()]
            supports = [line.support for line in draft.lines.values()]
        production = Production(name, tuple(conditions), tuple(actions), (), "", JUSTIFICATION)
        rule = Rule(production, conditions, -self.justifications)
        justification = self.take_over(base, results, rule, elements, supports, trace)
        if not justification.o_supported and all_present(elements):
            rete = self.memories.recognition.rete
            watch = justification.watch = rete.watch(justification, plan(negations))
            self.memories.agenda.update()
            if justification.status != FIRED:
                rete.remove(watch)
                justification.watch = None
        return justification

    def take_over(
        self,
        base: Instantiation,
        results: list[Preference],
        rule: Rule,
        elements: list[Element],
        supports: list[Preference | None],
        trace: Backtrace,
    ) -> Instantiation:
        """Make the instantiation of `rule`, with a clone of each result."""
        identifiers = [element.identifier for element in elements]
        levels = [each.level for each in identifiers if each.operator_slot is not None]
        level = max(levels or [each.level for each in identifiers])
        heir = Instantiation(rule, elements, self.stack.states[level - 1].identifier)
        heir.status = OVER  # until the Rete finds that it matches
        heir.o_supported = applies_operator(heir, base, results)
        for index, result in enumerate(results):
            fields = result.kind, result.value, result.referent, rule.production
            clone = result.clone = Preference(*fields, result.identifier, result.attribute)
            clone.action = rule.actions[index].make if rule.actions else None
            adopt(clone, heir)
        if level > 1:
            explanation = explain(heir, supports, self.stack.states[level - 1], trace.general)
            explanation.unlearnable = trace.unlearnable
            explanation.tested_local_negation = trace.tested_local_negation
        return heir


def makes_result(instantiation: Instantiation) -> bool:
    for preference in instantiation.preferences:
        if preference.identifier.level < instantiation.state.level:
            return True
    return False


def family(preference: Preference) -> list[Preference]:
    """Return a result and its clones."""
    return [preference] if preference.clone is None else [preference, *family(preference.clone)]


def applies_operator(heir: Instantiation, base: Instantiation, results: list[Preference]) -> bool:
    """Results are o-supported if they rest on an operator, and do not propose or elaborate one."""
    for preference in base.preferences:
        if preference.kind == ACCEPTABLE and operator_slot_of(preference) is not None:
            return False
    for element in heir.elements:
        if is_selection(element, heir.state):
            # Soar does not look for elaborations in a chunk's first instantiation.
            elaborates = any(result.identifier is element.value for result in results)
            return heir.production.origin == CHUNK or not elaborates
    return False


def names_identifier(conditions: list[Condition | Negation]) -> bool:
    """Say whether one of these names a particular identifier, as no rule may."""
    for condition in conditions:
        if isinstance(condition, Negation):
            if names_identifier(list(condition.conditions)):
                return True
        elif any(
            isinstance(test[-1], Identifier)
            for test in condition.identifier + condition.attribute + condition.value
        ):
            return True
    return False
