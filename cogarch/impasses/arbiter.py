"""What joins a world and the learning loop to the decision cycle, for one episode."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import TypeAlias

import numpy as np

from cogarch.engine.decision import NO_CHANGE, TIE
from cogarch.errors import CogarchError
from cogarch.impasses.episode import Basis, Reason, Step
from cogarch.impasses.search import Planner
from cogarch.world import GOAL, OPEN, Options, Rows
from cogarch.world.link import Link
from memories.preference import Preference
from memories.productions import ACCEPTABLE, REJECT, Production
from memories.symbols import Identifier, Real, Symbol

# Given an impasse's kind and its items with their percepts: an action, or None for the learner.
ImpasseHandler: TypeAlias = Callable[[str, dict[Hashable, dict[str, object]]], object]

_NO_OPTIONS = Options(np.zeros(2, np.int32), np.zeros(0, np.int32))
_CYCLES_PER_STEP = 100  # on average, before an agent that only thinks is stopped


class Body:
    """The engine calls `perceive`, `arbitrate`, `learn` and `act`."""

    def __init__(self, planner: Planner, rehearse: bool, at_impasse: ImpasseHandler | None) -> None:
        self.planner, self.rehearse, self.at_impasse = planner, rehearse, at_impasse
        self.episode, self.world, self.rulebook = planner.episode, planner.world, planner.rulebook
        self.engine = self.rulebook.engine
        self.link = Link(self.engine, self.rulebook.percepts)
        self.options, self.here = _NO_OPTIONS, self.world.state
        self._seen = self.world.state  # whose options those are; the world may have moved on
        self._rows: Rows | None = None
        self._moved, self._circled, self._forced = True, False, True
        self._done: int | None = None  # an option that was done here and changed nothing
        self._handled: int | None = None
        self._basis: Basis = "written"
        self._made: list[Preference] = []  # by the array matcher and by trace memory
        self._aside: list[Symbol] = []
        self._thoughts: list[bytes] = []

    def hooks(self) -> dict[str, Callable[..., object]]:
        return {"input": self.perceive, "output": self.act}

    def save(self) -> None:
        """A world is its agent's, which attaches it to the copy."""

    def load(self, saved: object) -> None:
        pass

    @property
    def rows(self) -> Rows:
        """The percepts of the present options."""
        if self._rows is None and (goals := self.planner.goals(self.here)):
            self._rows = self.world.perceive_under(goals[-1], self._seen, self.options)
        elif self._rows is None:
            self._rows = self.world.perceive(self._seen, self.options)
        return self._rows

    def perceive(self) -> None:
        """Show the world's options, once it has moved."""
        if self._moved:
            self._arrive()
        elif self.rulebook.routes().remembers:
            self._think_on()
        if columns := self.link.wanted():
            self.link.show(self.rows, columns)
        if self.engine.decisions > _CYCLES_PER_STEP * self.planner.learning.bound.steps:
            self._give_up("budget", "the rules took too many decisions")

    def arbitrate(self, state: Identifier, kind: str, items: list[Symbol]) -> Symbol | None:
        """Ask the exact values in trace memory, then the advice of learned rules."""
        among, planner = self._among(items), self.planner
        if state is not self.engine.top_state or not among:
            return None
        choice, self._basis = self._handled, "handler"
        if choice is None:
            advised = kind == TIE and bool(self.rulebook.learned)
            if advised and self.rehearse and self._planned() not in among:
                planner.rehearse(self.here, among)
            choice, self._basis = self._planned(), planner.basis
            if advised and not self.rehearse and choice not in among:
                choice, self._basis = planner.first_choice(self.options, among), "advice"
        return self.link.operators[choice] if choice in among and choice is not None else None

    def learn(self, kind: str, attribute: str, state: Identifier, items: list[Symbol]) -> bool:
        """Take an impasse that no rule in its substate has anything to say about."""
        engine = self.engine
        if state is not engine.top_state:
            return False
        if kind == NO_CHANGE and attribute == "state":
            self._involve(engine.preferences.operator_preferences(state))
            self._dead_end("no option is proposed, or all are rejected", self.world.kind != OPEN)
        elif kind == NO_CHANGE:
            self._set_aside()
        elif not (among := self._among(items)):
            return False
        elif not self._handle(kind, among):
            self._resolve(kind, among)
        return True

    def act(self) -> None:
        """Do what the output link asks for."""
        choice = self.link.command()
        if choice is None or choice == self._done or self._moved:
            return
        episode, planner = self.episode, self.planner
        bound, unplanned = planner.learning.bound, self._planned() is None
        if len(episode.steps) >= bound.steps or episode.expanded + unplanned > bound.states:
            self._give_up("budget", "the bound on steps or states was reached")
            return
        step = self.step_for(choice)
        actions, written = step.actions, step.written
        self.world.act(actions[choice])
        episode.steps.append(step)
        episode.expanded += unplanned
        episode.reward += self.world.reward
        episode.solved = self.world.kind == GOAL
        if len(written) > len(actions):
            self._involve(written)
        self._forced &= len(actions) == 1
        self._moved = planner.values.key(planner.situation()) != planner.values.key(self.here)
        self._done = choice
        planner.learning.events.announce("after_step", step)

    def step_for(self, choice: int) -> Step:
        """Return the record of taking option `choice` in the present state."""
        engine, planner = self.engine, self.planner
        plan = planner.values.recall(self.here)
        return Step(
            engine.decisions,
            self.world.state,
            self.link.operators,
            self.options.actions.tolist(),
            choice,
            self._basis,
            engine.preferences.operator_preferences(engine.top_state),
            engine.preferences.advice(engine.top_state),
            (plan and planner.advisers) or self.rulebook.advisers(),
            planner.goals(self.here),
            plan[0] if plan else None,
        )

    def rules_changed(self) -> None:
        """Think again about the present state, because the user has added or removed a rule."""
        self.planner.start_afresh()
        if not self._moved:
            self.here = self.planner.situation()
            self._prefer()
            self.link.show(self.rows, self.link.wanted())

    def _involve(self, written: Sequence[Preference]) -> None:
        self.planner.involved.update(
            p.source.name for p in written if p.source and p.kind != ACCEPTABLE
        )

    def _arrive(self) -> None:
        world, planner = self.world, self.planner
        self._seen = world.state
        self.options = world.options(world.state) if world.kind == OPEN else _NO_OPTIONS
        self._rows = None if world.percepts.declared else world.perceive(world.state, self.options)
        self._done = self._handled = None
        self._basis, self._aside, self._thoughts = "written", [], []
        self.link.offer(len(self.options.actions), world.kind)
        planner.move_on()
        self.here = planner.situation()
        self._rows = None if planner.goals(self.here) else self._rows
        self._prefer()
        self._circled |= planner.values.visit(self.here)
        if world.kind == GOAL:
            self.episode.solved = True
        elif ending := planner.ending():
            self._give_up(*ending)
        elif not len(self.options.actions):
            self._dead_end("there are no options", self._forced)
        elif self._circled and (self._planned() is not None or self._resolve("circle", None)):
            self._prefer()
        self._moved = False

    def _prefer(self) -> None:
        """Make the preferences that do not come from the Rete."""
        for preference in self._made:
            self.engine.remove_preference(preference)
        self._made, operators = [], self.link.operators
        if operators and (matcher := self.rulebook.routes().written):
            for option, source, kind, number in matcher.preferences(self.rows):
                self._make(kind, operators[option], number, source)
        rejected = list(self._aside)
        # Rules that have gone round in a circle would do so again, so the plan overrules them.
        if self._circled and (planned := self._planned()) is not None:
            rejected += [operator for i, operator in enumerate(operators) if i != planned]
            self._basis = "circle"
        for other in rejected:
            self._make(REJECT, other, None, None)

    def _make(
        self, kind: str, operator: Symbol, referent: Real | None, source: Production | None
    ) -> None:
        engine = self.engine
        self._made.append(engine.add_preference(engine.top_state, kind, operator, referent, source))

    def _think_on(self) -> None:
        """Stop operators that are no options from taking working memory round in a circle."""
        key = self.planner.values.key(self.planner.situation())
        if key in self._thoughts[:-1]:
            self._give_up("deadlock", "the rules go round in a circle without acting")
        elif key not in self._thoughts:
            self._thoughts.append(key)

    def _set_aside(self) -> None:
        """Reject the selected operator in this state, since it changes nothing, and plan anew."""
        engine = self.engine
        operator = engine.operator(engine.top_state)
        if operator is None or operator in self._aside:
            self._give_up("deadlock", "a required operator changes nothing")
            return
        self._aside.append(operator)
        self._make(REJECT, operator, None, None)
        engine.deselect(engine.top_state)
        outcome = engine.decide(engine.preferences.operator_preferences(engine.top_state))
        among = self._among(outcome.candidates)
        if among and operator not in outcome.candidates and self._planned() not in among:
            self._resolve(NO_CHANGE, among)

    def _handle(self, kind: str, among: list[int]) -> bool:
        if self.at_impasse is None:
            return False
        actions = [self.world.action(action) for action in self.options.actions[among].tolist()]
        percepts = (dict[str, object](self.world.percepts.decode(row)) for row in self.rows[among])
        action = self.at_impasse(kind, dict(zip(actions, percepts, strict=True)))
        if action is not None and action not in actions:
            raise CogarchError(f"at_impasse chose {action!r}, which is not one of {actions}")
        self._handled = None if action is None else among[actions.index(action)]
        return action is not None

    def _resolve(self, kind: str, among: list[int] | None) -> bool:
        planner = self.planner
        if planner.resolve(self.here, kind, among):
            return True
        if ending := planner.ending():
            self._give_up(*ending)
        elif self.episode.impasses[-1].ending == "converged" and planner.space is not None:
            self._dead_end("no way leads to the goal", self._forced and not planner.space.cut)
        else:
            self._give_up("budget", "the problem space reached its bound")
        return False

    def _dead_end(self, note: str, from_start: bool) -> None:
        if from_start:
            self._give_up("unsolvable", note)
        else:
            self._give_up("deadlock", f"from where the rules led, and as far as they allow, {note}")

    def _give_up(self, reason: Reason, note: str) -> None:
        if not self.episode.solved:
            self.episode.reason, self.episode.note = reason, note
        self.engine.halt()

    def _planned(self) -> int | None:
        known = self.planner.values.recall(self.here)
        return None if known is None else known[1]

    def _among(self, items: Sequence[Symbol]) -> list[int]:
        numbers = self.link.numbers
        return sorted(numbers[item] for item in items if item in numbers)
