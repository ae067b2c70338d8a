"""Listening to a run: what fired, what was decided and on what grounds, and the breakpoints met."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from cogarch.engine import Engine
from cogarch.engine.decision import NO_CHANGE
from cogarch.engine.functions import text_of
from cogarch.impasses.episode import Step
from cogarch.workbench.agents import present_step, sees
from cogarch.workbench.decisions import PastDecision, operator_name
from cogarch.workbench.steps import UNDECIDED, option_names, percepts_at
from cogarch.workbench.subject import Inspectable
from memories.symbols import Symbol
from memories.trace import Decision, Instantiation


class Heard(NamedTuple):
    """A decision. If it was among a world's options, `step` is that, after so many `steps`."""

    past: PastDecision
    step: Step | None
    steps: int


class Watch:
    """`fired` and `hits` gather from the start of `listening`. `heard` is as long as the trace."""

    def __init__(self, engine: Engine, agent: Inspectable | None) -> None:
        self.engine, self.agent = engine, agent
        self.rule_breaks: set[str] = set()
        self.operator_breaks: set[str] = set()
        self.heard: OrderedDict[Decision, Heard] = OrderedDict()
        self.fired: dict[str, None] = {}
        self.hits: dict[str, None] = {}  # the reasons to stop, in words
        self.decisions = self.impasses = 0
        self._matched: object = None  # the options that the array matchers were last asked about

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Hear the engine for as long as the block lasts."""
        self.fired, self.hits = {}, {}
        listeners: dict[str, Callable[..., None]] = {
            "after_firing": self._note_firing,
            "after_propose": self._note_option_rules,
            "after_decision": self._note_decision,
        }
        for event, listener in listeners.items():
            self.engine.listen(event, listener)
        try:
            yield
        finally:
            for event, listener in listeners.items():
                self.engine.unlisten(event, listener)

    def present(self) -> Step | None:
        """Return the step that is being decided, if there is a world and it has been perceived."""
        return present_step(self.agent) if self.agent and sees(self.agent) else None

    def option_names(self, step: Step | None) -> dict[Symbol, str]:
        """Return the world's names for the operators of `step`."""
        return option_names(self.agent.episode.world, step) if self.agent and step else {}

    def _note_firing(self, instantiation: Instantiation) -> None:
        self._note_rule(instantiation.production.name)

    def _note_rule(self, name: str) -> None:
        self.fired[name] = None
        if name in self.rule_breaks:
            self.hits[f"{name} fired"] = None

    def _note_option_rules(self) -> None:
        """Rules that arrays match make no event, so ask their matchers about each new state."""
        agent, step = self.agent, self.present()
        if agent and step and step.operators and step.operators is not self._matched:
            self._matched, rulebook = step.operators, agent.rulebook
            rows = percepts_at(agent.episode.world, step)
            for matcher in filter(None, (rulebook.routes.written, rulebook.advisers().matcher)):
                for index in sorted(set(matcher.matches(rows)[1].tolist())):
                    self._note_rule(matcher.rules[index].name)

    def _note_decision(self, made: Decision) -> None:
        engine, step = self.engine, self.present()
        state = engine.states[made.depth - (2 if made.impasse else 1)]
        preferences = engine.preferences.operator_preferences(state)
        names = {p.value: operator_name(p.value) for p in preferences} | self.option_names(step)
        past = PastDecision(made, state, preferences, names, engine.operator(state))
        chose_otherwise = step and step.chosen == UNDECIDED and not made.impasse
        if state is not engine.top_state or made.impasse == NO_CHANGE or chose_otherwise:
            step = None
        self.heard[made] = Heard(past, step, len(self.agent.episode.steps) if self.agent else 0)
        while len(self.heard) > max(len(engine.trace), 1):
            self.heard.popitem(last=False)
        self.decisions += 1
        self.impasses += made.impasse is not None
        if made.operator is not None and self.operator_breaks:
            self._note_operator({names[made.operator], text_of(made.name or made.operator)}, step)

    def _note_operator(self, names: set[str], step: Step | None) -> None:
        if self.agent and step:
            row = percepts_at(self.agent.episode.world, step)[step.chosen]
            names.add(str(self.agent.rulebook.percepts.decode(row).get("name")))
        for name in sorted(names & self.operator_breaks):
            self.hits[f"{name} was selected"] = None
