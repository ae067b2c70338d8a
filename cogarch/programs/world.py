"""A Soar program as a world: a state is its working memory, and the options are its operators."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cogarch.engine import Engine
from cogarch.engine.decision import NO_CHANGE
from cogarch.engine.scratch import Fact, Persistent, persistent, restore, scratch
from cogarch.errors import CogarchError
from cogarch.programs.choices import Choice, canonical, open_choice
from learners.graph import CANDIDATE, GOAL, LOST, OPEN
from learners.space import Expansion, States
from memories.trace import Instantiation

LONGEST_OPERATOR = 1000  # decisions with no choice, before it is taken never to end
LONGEST_IDLING = 3  # state no-changes in a row, likewise
DRAWS = 32  # of an operator that has chance in it
TERMINALS = {GOAL: 0, LOST: 1}  # the numbers of the two states that end a problem


class Unsolved(CogarchError):
    """No choice of operators was found that leads the program to its goal."""


class Move(NamedTuple):
    """A state and one of its options, both by number; and which draw, if there is chance in it."""

    state: int
    option: int
    draw: int = 0


class Outcome(NamedTuple):
    """The state that a move leads to, and the decisions that it takes to get there."""

    state: int
    decisions: int


@dataclass(slots=True)
class Snapshot:
    """Two ways back to a state: restoring `facts` is quick, and repeating moves is exact."""

    key: bytes
    facts: Persistent | None  # None in a substate, or once they have failed to give the same graph
    entered_by: Move | None  # None at the start


class ProgramWorld:
    """The model of a problem space, run on a muted copy of `engine`. A state's row is its number.

    An operator that may end in several ways leads to a chance node, whose options are its draws.
    Halting is the goal, unless it is by `(failed)`, or one of the rules in `failures` fires.
    `tick` is called for each new state.
    """

    key_size = 1

    def __init__(
        self, engine: Engine, failures: Collection[str] = (), tick: Callable[[], object] = bool
    ) -> None:
        self.engine, self._tick = scratch(engine), tick
        self._control = engine.control  # the real engine's, which holds Ctrl-C back as it runs
        self._snapshots = [Snapshot(b"", None, None) for _ in TERMINALS]
        self._numbers: dict[bytes, int] = {}
        self.outcomes: dict[int, list[Outcome]] = {}  # of each expanded state's options
        self.chance_nodes: set[int] = set()
        self._facts: dict[Fact, Fact] = {}  # states differ in few facts, and share the rest
        self._failures, self._failed, self._drew = failures, False, False
        if failures:
            self.engine.listen("after_firing", self._note_failure)

    def meet(self, engine: Engine, choice: Choice, entered_by: Move | None) -> tuple[int, Choice]:
        """Return the number of the state that `engine` is to make `choice` in, and its options."""
        key, choice = canonical(engine, choice)
        if key not in self._numbers:
            self._numbers[key], facts = len(self._snapshots), None
            if choice.state is engine.top_state:
                facts = tuple(self._facts.setdefault(fact, fact) for fact in persistent(engine))
            self._snapshots.append(Snapshot(key, facts, entered_by))
            self._tick()
        return self._numbers[key], choice

    def enter(self, state: int) -> Choice:
        """Bring the copy to the decision that is due in a state, and return the options."""
        moves: list[Move] = []
        snapshot = self._snapshots[state]
        while (choice := self._restore(snapshot)) is None:
            if snapshot.entered_by is None:
                raise Unsolved("the program does not start the same way twice")
            moves.append(snapshot.entered_by)
            snapshot = self._snapshots[snapshot.entered_by.state]
        ends = [state, *(move.state for move in moves)]
        for move, end in reversed(list(zip(moves, ends, strict=False))):
            self._apply(move, choice)
            if (choice := self._choice_if_at(self._snapshots[end])) is None:
                raise Unsolved("the same operators do not lead to the same state twice")
        return choice

    def begin(self, steps: int = 0) -> Choice | int:
        """Start the copy afresh, and let it take so many `steps`. Return its choice, or its end."""
        self.engine.reset()
        self._failed = False
        return self.play(steps)

    def play(self, steps: int) -> Choice | int:
        """Let the copy's own rules make so many choices. Return the next, or GOAL or LOST."""
        reached = self._run_to_a_choice()
        while steps and isinstance(reached, Choice):
            self.engine.step()
            reached, steps = self._run_to_a_choice(), steps - 1
        return reached

    def take(self, move: Move) -> Choice | int:
        """Bring the copy to where `move` leads. Raise Unsolved if that is a matter of chance."""
        reached = self._apply(move, self.enter(move.state))
        if self._drew:
            raise Unsolved("its operators have chance in them")
        return reached

    def expand(self, states: States, advised: bool) -> Expansion:
        """Apply each option of each state."""
        starts, successors = [0], []
        for state in states[:, 0].tolist():
            if state not in self.outcomes:
                self.outcomes[state] = self._outcomes(state)
            successors += [outcome.state for outcome in self.outcomes[state]]
            starts.append(len(successors))
        ends = {number: kind for kind, number in TERMINALS.items()}
        kinds = [ends.get(successor, OPEN) for successor in successors]
        return Expansion(
            np.array(starts, np.int32),
            np.array(successors, np.uint32).reshape(-1, 1),
            np.array(kinds, np.uint8),
            np.full(len(kinds), CANDIDATE, np.uint8),
            np.ones(len(kinds)),
        )

    def _outcomes(self, state: int) -> list[Outcome]:
        outcomes, choice = [], self.enter(state)
        for option in range(len(choice.operators)):
            draws = [self._outcome(Move(state, option), None if option else choice)]
            if self._drew:
                draws += [self._outcome(Move(state, option, draw)) for draw in range(1, DRAWS)]
            if len(set(draws)) == 1:
                outcomes.append(draws[0])
            else:
                outcomes.append(Outcome(node := len(self._snapshots), 0))
                self.outcomes[node] = draws
                self.chance_nodes.add(node)
                self._snapshots.append(Snapshot(b"", None, None))
        return outcomes

    def _outcome(self, move: Move, entered: Choice | None = None) -> Outcome:
        choice, before = entered or self.enter(move.state), self.engine.decisions
        reached = self._apply(move, choice)
        if isinstance(reached, Choice):
            return Outcome(self.meet(self.engine, reached, move)[0], self.engine.decisions - before)
        return Outcome(TERMINALS[reached], self.engine.decisions - before)

    def _restore(self, snapshot: Snapshot) -> Choice | None:
        """Restoring can miss, where operators remove what an elaboration made."""
        if snapshot.facts is not None:
            restore(self.engine, snapshot.facts)
            self._run_to_a_choice()
            if (choice := self._choice_if_at(snapshot)) is not None:
                return choice
            snapshot.facts = None
        if snapshot.entered_by is not None:
            return None
        self.begin()
        return self._choice_if_at(snapshot)

    def _choice_if_at(self, snapshot: Snapshot) -> Choice | None:
        if self.engine.halted or (choice := open_choice(self.engine)) is None:
            return None
        key, choice = canonical(self.engine, choice)
        return choice if key == snapshot.key else None

    def _apply(self, move: Move, choice: Choice) -> Choice | int:
        self._failed = False
        self.engine.seed(move.state * DRAWS + move.draw)
        unused = self.engine.control.generator.getstate()
        self.engine.select(choice.state, choice.operators[move.option])
        self.engine.step()
        reached = self._run_to_a_choice()
        self._drew = self.engine.control.generator.getstate() != unused
        return reached

    def _run_to_a_choice(self) -> Choice | int:
        engine, last = self.engine, self.engine.decisions + LONGEST_OPERATOR
        while not engine.halted:
            self._control.safe_point()
            if engine.phase == "decide":
                if choice := open_choice(engine):
                    return LOST if self._failed else choice
                if engine.decisions >= last or self._idles():
                    return LOST
            engine.step()
        return LOST if self._failed or engine.called == "failed" else GOAL

    def _idles(self) -> bool:
        lowest = self.engine.stack.states[-LONGEST_IDLING:]
        return all(each.impasse == NO_CHANGE and each.attribute == "state" for each in lowest)

    def _note_failure(self, firing: Instantiation) -> None:
        self._failed |= firing.production.name in self._failures
