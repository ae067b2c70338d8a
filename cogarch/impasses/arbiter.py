"""The arbiter of an agent in a world: it takes the impasses, and keeps the episode's record.

Besides Soar's impasses there is `circle`: the agent has come back to a state, and would again.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import TypeAlias

from cogarch.engine.decision import NO_CHANGE, TIE
from cogarch.errors import CogarchError
from cogarch.impasses.episode import Basis, Impasse, Reason, Step
from cogarch.impasses.resolver import OUT_OF_TIME, Planned, Resolver, Workspace
from cogarch.rules.ruled_world import RuledWorld
from cogarch.world import GOAL, OPEN, States
from cogarch.world.io import WorldIO
from memories.preference import Preference
from memories.productions import ACCEPTABLE, REJECT, Production
from memories.symbols import Identifier, Real, Symbol

# Given an impasse's kind and its items with their percepts: an action, or None for the learner.
ImpasseHandler: TypeAlias = Callable[[str, dict[Hashable, dict[str, object]]], object]

_CYCLES_PER_STEP = 100  # on average, before an agent that only thinks is stopped


class WorldArbiter:
    """The engine calls `arbitrate` and `take_impasse`; its `io`, `arrive`, `stay` and `take`."""

    def __init__(
        self,
        workspace: Workspace,
        method: Callable[[Workspace], Resolver],
        rehearse: bool,
        at_impasse: ImpasseHandler | None,
    ) -> None:
        self.workspace, self.method, self.resolver = workspace, method, method(workspace)
        self.rehearse, self.at_impasse = rehearse, at_impasse
        self.episode, self.world, self.trace = workspace.episode, workspace.world, workspace.trace
        self.rulebook, self.engine = workspace.learning.rulebook, workspace.learning.rulebook.engine
        self.io = WorldIO(self.engine, self.world, self)
        self.link, self.here = self.io.link, self.world.state
        self._circled = False  # the agent has come back to a state
        self._forced = True  # no step so far had an alternative
        self._handled: int | None = None  # the choice of `at_impasse` in this state
        self._basis: Basis = "written"
        self._made: list[Preference] = []  # by the array matcher and by trace memory
        self._aside: list[Symbol] = []  # operators that changed nothing here
        self._thoughts: list[bytes] = []  # what working memory has been here

    # Impasses

    def arbitrate(self, state: Identifier, kind: str, items: list[Symbol]) -> Symbol | None:
        """Ask the exact values in trace memory, then the advice of learned rules."""
        among = self._among(items)
        if state is not self.engine.top_state or not among:
            return None
        choice, self._basis = self._handled, "handler"
        if (
            choice is None
            and kind == TIE
            and self.rulebook.learned
            and self._planned() not in among
        ):
            now, model = self._situation(), RuledWorld(self.world, self.workspace.judge, among)
            if not self.rehearse and len(favourites := model.favourites(now)) == 1:
                choice, self._basis = favourites[0], "advice"
            else:  # among equal tops there is no one choice to trust
                self.resolver.rehearse(now, among)
                self._carry_back(now)
        if choice is None and (planned := self.trace.recall(self.here)):
            choice, self._basis = planned.option, planned.basis
        return self.link.operators[choice] if choice is not None and choice in among else None

    def take_impasse(
        self, kind: str, attribute: str, state: Identifier, items: list[Symbol]
    ) -> bool:
        """Take an impasse that no rule in its substate has anything to say about."""
        engine = self.engine
        if state is not engine.top_state:
            return False
        if kind == NO_CHANGE and attribute == "state":
            self._involve(engine.preferences.operator_preferences(state))
            self._dead_end("no option is proposed, or all are rejected", self.world.kind != OPEN)
        elif kind == NO_CHANGE:
            self.link.check_command()
            self._set_aside()
        elif not (among := self._among(items)):
            return False
        elif not self._handle(kind, among):
            self._resolve(kind, among)
        return True

    def _handle(self, kind: str, among: list[int]) -> bool:
        if self.at_impasse is None:
            return False
        actions, rows = self._actions(among), self.io.rows[among]
        percepts = (dict[str, object](self.world.percepts.decode(row)) for row in rows)
        action = self.at_impasse(kind, dict(zip(actions, percepts, strict=True)))
        if action is not None and action not in actions:
            raise CogarchError(f"at_impasse chose {action!r}, which is not one of {actions}")
        self._handled = None if action is None else among[actions.index(action)]
        return action is not None

    def _resolve(self, kind: str, among: list[int] | None) -> bool:
        actions = self._actions(among or range(len(self.link.operators)))
        impasse = Impasse(len(self.episode.steps), kind, tuple(actions))
        try:
            stop = self.resolver.resolve(now := self._situation(), among, impasse)
            self._carry_back(now)
        finally:
            if impasse.ending:  # its values were found, even if compiling was then cut short
                self.episode.impasses.append(impasse)
        self.workspace.learning.events.announce("after_learning", impasse)
        if stop and stop.reason in ("unsolvable", "deadlock"):
            self._dead_end(stop.note, self._forced and stop.reason == "unsolvable")
        elif stop:
            self._give_up(*stop)
        return stop is None

    def _carry_back(self, now: States) -> None:
        """Plans know a state as it was on arrival, though operators may have changed it since."""
        if planned := self.trace.recall(now):
            self.trace.remember(self.here, planned)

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

    # Steps

    def arrive(self) -> None:
        """Take stock of a new state: the episode may end here, or have gone round in a circle."""
        self._basis, self._handled, self._aside, self._thoughts = "written", None, [], []
        self.rulebook.route()
        self.here = self._situation()
        stop = self.resolver.arrive(self.here)
        if (planned := self.trace.recall(self.here)) and planned.goals and not planned.choice:
            self.io.pursue(planned.goals[-1])
        self._prefer()
        self._circled |= self.trace.visit(self.here)
        if self.world.kind == GOAL:
            self.episode.solved = True
        elif note := self.world.ending(len(self.episode.steps)):
            self._give_up("ended", note)
        elif stop:
            self._give_up(*stop)
        elif not self.link.operators:
            self._dead_end("there are no options", self._forced)
        elif self._circled and (planned or self._resolve("circle", None)):
            self._prefer()

    def stay(self) -> None:
        """Stop rules that only think, and operators that take working memory round in a circle."""
        if self.engine.decisions > _CYCLES_PER_STEP * self.workspace.bound.steps:
            self._give_up("budget", "the rules took too many decisions")
        elif self.workspace.overdue() and self._planned() is None:
            self._give_up(*OUT_OF_TIME)
        elif self.workspace.judge.remembers:
            key = self.trace.key(self._situation())
            if key in self._thoughts[:-1]:
                self._give_up("deadlock", "the rules go round in a circle without acting")
            elif key not in self._thoughts:
                self._thoughts.append(key)

    def take(self, option: int) -> None:
        """Really take `option`, if the bound allows, and record the step."""
        episode, learning = self.episode, self.workspace.learning
        bound, unplanned = self.workspace.bound, self._planned() is None
        if len(episode.steps) >= bound.steps or episode.expanded + unplanned > bound.states:
            self._give_up("budget", "the bound on steps or states was reached")
            return
        if self.workspace.overdue() and unplanned:  # a way that was found in time is followed
            self._give_up(*OUT_OF_TIME)
            return
        step = self.step_for(option)
        self.io.take(option)
        episode.steps.append(step)
        episode.expanded += unplanned
        episode.reward += self.world.reward
        episode.solved = self.world.kind == GOAL
        if len(step.written) > len(step.actions):
            self._involve(step.written)
        self._forced &= len(step.actions) == 1
        self.io.moved = self.trace.key(self._situation()) != self.trace.key(self.here)
        learning.events.announce("after_step", step)

    def step_for(self, option: int) -> Step:
        """Return the record of taking `option` in the present state."""
        engine = self.engine
        planned = self.trace.recall(self.here) or Planned(option, self._basis)
        return Step(
            engine.decisions,
            self.world.state,
            self.link.operators,
            self.io.options.actions.tolist(),
            option,
            self._basis,
            engine.preferences.operator_preferences(engine.top_state),
            engine.preferences.advice(engine.top_state),
            planned.advisers or self.rulebook.advisers(),
            planned.goals,
            planned.values,
            planned.choice,
        )

    def rules_changed(self) -> None:
        """Think again about the present state, because the user has added or removed a rule."""
        self.trace.forget(self.world.key_size + self.workspace.judge.remembers)
        self.resolver = self.method(self.workspace)
        if not self.io.moved:
            self.io.refresh()
            self.here = self._situation()
            self.resolver.arrive(self.here)
            self._prefer()
            self.io.show()

    def _prefer(self) -> None:
        """Make the preferences that do not come from the Rete."""
        for preference in self._made:
            self.engine.remove_preference(preference)
        self._made, operators = [], self.link.operators
        if operators and (matcher := self.rulebook.routes.written):
            for option, source, kind, number in matcher.preferences(self.io.rows):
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

    def _involve(self, written: Sequence[Preference]) -> None:
        names = (p.source.name for p in written if p.source and p.kind != ACCEPTABLE)
        self.workspace.judge.involved.update(names)

    def _dead_end(self, note: str, from_start: bool) -> None:
        if from_start:
            self._give_up("unsolvable", note)
        else:
            self._give_up("deadlock", f"from where the rules led, and as far as they allow, {note}")

    def _give_up(self, reason: Reason, note: str) -> None:
        if not self.episode.solved:
            self.episode.reason, self.episode.note = reason, note
        self.engine.halt()

    def _situation(self) -> States:
        return self.workspace.judge.situation(self.world.state)

    def _planned(self) -> int | None:
        planned = self.trace.recall(self.here)
        return None if planned is None else planned.option

    def _among(self, items: Sequence[Symbol]) -> list[int]:
        numbers = self.link.numbers
        return sorted(numbers[item] for item in items if item in numbers)

    def _actions(self, among: Sequence[int]) -> list[object]:
        actions = self.io.options.actions.tolist()
        return [self.world.action(actions[option]) for option in among]
