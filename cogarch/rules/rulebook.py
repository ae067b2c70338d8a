"""All of an agent's productions, each sent to the matcher that suits its shape."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from cogarch.engine import Engine
from cogarch.engine.decision import decide
from cogarch.errors import CogarchError, nearest
from cogarch.language import Program, load, parse
from cogarch.rules.learned import LearnedRule
from cogarch.rules.vocabulary import check_percepts, reads_selection, steers
from cogarch.rules.written import WrittenMatcher, shape_of
from cogarch.world import RULES
from memories.option_matcher import OptionMatcher
from memories.option_rules import OptionRule
from memories.percepts import Percepts
from memories.productions import LEARNED, WRITTEN, Production


class Advisers(NamedTuple):
    """The learned option rules at one time. Rule i of `matcher` is `rules[i]`."""

    matcher: OptionMatcher
    rules: tuple[LearnedRule, ...]

    def __repr__(self) -> str:
        return f"<Advisers: {len(self.rules):,} rules>"


class Routes(NamedTuple):
    """Where the written rules are matched, and what that asks of a problem space."""

    written: WrittenMatcher | None = None  # the written option rules, if the Rete needs none
    general: tuple[str, ...] = ()  # rules that steer, and need the Rete
    remembers: bool = False  # some of those may make o-supported structure


class Rulebook:
    """Recognition memory as a whole: the engine's Rete, and arrays for option rules."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.percepts = Percepts()
        self.learned: dict[str, LearnedRule] = {}
        self.version = 0  # rises when a written rule comes or goes
        self._shapes: dict[str, OptionRule] = {}  # the learned rules that arrays can match
        self._on_arrays: dict[str, Production] = {}  # written rules taken out of the Rete
        self.world_text = ""
        self._world_rules: dict[str, Production] = {}
        self.routes = Routes()  # as `route` last left them
        self._routed: object = None
        self._watched: tuple[object, bool] = None, False
        self._advisers: Advisers | None = None

    def written(self) -> list[Production]:
        """Return the rules that people wrote, the world's own among them, and chunks."""
        in_rete = (rule for rule in self.engine.recognition if rule.origin != LEARNED)
        return [*in_rete, *self._on_arrays.values()]

    def adopt(self, text: str) -> None:
        """Make the productions in `text` the world's own, in place of the last world's."""
        if text != self.world_text:
            rules = parse(text, "<world>", self.engine.functions)
            for rule in self.own():
                self.engine.excise(rule.name)
            given = {rule.name for rule in self.written()}  # the user's version of a rule wins
            for rule in rules:
                if rule.name not in given:
                    self.engine.add(rule)
            self.world_text, self._world_rules = text, {rule.name: rule for rule in rules}
            self.version += 1

    def load(self, program: Program) -> None:
        """Add written rules, all or nothing."""
        if self.percepts.declared:
            check_percepts(program.rules, self.written(), self.percepts)
        for rule in program.rules:
            if rule.name in self.learned:
                raise CogarchError(f"{rule.name} is a learned rule's name: excise that one first")
        self._return_to_rete()
        load(self.engine, program)
        self.version += 1

    def plant(self, rules: Sequence[Production]) -> None:
        """Add the user's `rules` as advice."""
        written = self.written()
        if self.percepts.declared:
            check_percepts(rules, written, self.percepts)
        for name in {rule.name for rule in rules} & {rule.name for rule in written}:
            raise CogarchError(f"{name} is a written rule's name: excise that one first")
        self.advise(LearnedRule(rule, planted=True) for rule in rules)

    def advise(self, rules: Iterable[LearnedRule], instead_of: Iterable[str] = ()) -> None:
        """Drop the learned rules named `instead_of`, and add `rules` or put them in their place."""
        held = (replace(rule, percepts=self.percepts) for rule in rules)
        shapes = [(rule, rule.shape) for rule in held]
        gone = list(instead_of)
        same_conditions = not gone and all(
            shape
            and rule.name in self._shapes
            and shape.conditions == self._shapes[rule.name].conditions
            for rule, shape in shapes
        )
        for name in gone:
            if self._shapes.pop(name, None) is None:
                self.engine.excise(name)
            del self.learned[name]
        for rule, shape in shapes:
            if rule.name in self.learned and rule.name not in self._shapes:
                self.engine.excise(rule.name)
            self.learned[rule.name] = rule
            if shape is not None:
                self._shapes[rule.name] = shape
                continue
            self._shapes.pop(rule.name, None)
            if not self.engine.add(rule.production):
                del self.learned[rule.name]  # it says just what another rule says
        if same_conditions and self._advisers is not None:
            matcher = self._advisers.matcher.with_actions([*self._shapes.values()])
            self._advisers = self._with(matcher)
        else:
            self._advisers = None

    def excise(self, name: str) -> None:
        """Remove a written or learned rule. Raise CogarchError if there is none of that name."""
        if name in self.learned:
            self.advise((), [name])
            return
        names = [rule.name for rule in self.written()]
        if name not in names:
            hint = nearest(name, [*names, *self.learned])
            raise CogarchError(f"no rule is called {name}: {hint}")
        self._return_to_rete()
        self.engine.excise(name)
        self.version += 1

    def advisers(self) -> Advisers:
        """Return the learned rules that arrays match."""
        if self._advisers is None or self._advisers.matcher.percepts is not self.percepts:
            self._advisers = self._with(OptionMatcher([*self._shapes.values()], self.percepts))
        return self._advisers

    @property
    def advises_in_rete(self) -> bool:
        """Whether some learned rule, such as a pairwise one, needs the Rete."""
        return len(self._shapes) < len(self.learned)

    @property
    def decides_otherwise(self) -> bool:
        """Whether the user has replaced Soar's decision procedure, which arrays cannot follow."""
        return self.engine.decide is not decide

    def route(self) -> None:
        """Move the written rules to their matchers, if they or the percepts have changed.

        Option rules leave the Rete only if no other rule steers: else they might be meant for
        operators that are no options, or for substates.
        """
        stamp = self.percepts, len(self.percepts), self.version
        if self._routed == stamp:
            return
        self._return_to_rete()
        own = self.own()
        given = (rule for rule in self.written() if rule.origin == WRITTEN and rule not in own)
        rules = [rule for rule in given if steers(rule)]
        known = self.percepts, self.engine.functions
        general = tuple(rule.name for rule in rules if shape_of(rule, *known) is None)
        if general or not rules or self.decides_otherwise:
            self.routes = Routes(None, general, any(map(reads_selection, rules)))
        else:
            for rule in rules:
                self._on_arrays[rule.name] = rule
                self.engine.excise(rule.name)
            self.routes = Routes(WrittenMatcher(rules, *known))
        self._routed = stamp

    def _with(self, matcher: OptionMatcher) -> Advisers:
        return Advisers(matcher, tuple(map(self.learned.__getitem__, self._shapes)))

    def has_users_rules(self) -> bool:
        """Return whether any rule but the usual ones of a world, and compiled ones, is there."""
        if self._watched[0] != (stamp := (self.version, self.engine.recognition.version)):
            self._watched = stamp, self.world_text != RULES or len(self.written()) > len(self.own())
        return self._watched[1] or any(rule.planted for rule in self.learned.values())

    def own(self) -> list[Production]:
        """Return the world's own rules."""
        return [rule for rule in self.written() if self._world_rules.get(rule.name) == rule]

    def _return_to_rete(self) -> None:
        for rule in self._on_arrays.values():
            self.engine.add(rule)
        self._on_arrays, self.routes, self._routed = {}, Routes(), None
