"""A Soar program as a world: a state is its top state, and the options are its operators."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cogarch.engine import Engine
from cogarch.engine.decision import NO_CHANGE
from cogarch.engine.scratch import Fact, Persistent, persistent, restore, scratch
from cogarch.errors import CogarchError
from cogarch.programs.choices import candidates, choice_in
from learners.graph import CANDIDATE, GOAL, LOST, OPEN
from learners.space import Expansion, States
from memories.symbols import Symbol
from memories.trace import Instantiation

LONGEST_OPERATOR = 1000  # decisions in substates, before it is taken never to end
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


@dataclass(slots=True)
class Snapshot:
    """Two ways back to a state: restoring `facts` is quick, and repeating moves is exact."""

    key: bytes
    facts: Persistent | None  # None once they have failed to give the same graph
    entered_by: Move | None  # None at the start


class ProgramWorld:
    """The model of a problem space, run on a muted copy of `engine`. A state's row is its number.

    An operator that may end in several ways leads to a chance node, whose options are its draws.
    Halting is the goal, unless it is by `(failed)`, or one of the rules in `failures` fires.
    """

    key_size = 1

    def __init__(self, engine: Engine, failures: Collection[str] = ()) -> None:
        self.engine = scratch(engine)
        self._control = engine.control  # the real engine's, which holds Ctrl-C back as it runs
        self._snapshots = [Snapshot(b"", None, None) for _ in TERMINALS]
        self._numbers: dict[bytes, int] = {}
        self.draws: dict[int, list[int]] = {}  # of each chance node: the states that they gave
        self._facts: dict[Fact, Fact] = {}  # states differ in few facts, and share the rest
        self._failures, self._failed, self._drew = failures, False, False
        if failures:
            self.engine.listen("after_firing", self._note_failure)

    def meet(self, engine: Engine, entered_by: Move | None) -> tuple[int, list[Symbol]]:
        """Return the number of the state that `engine` is about to decide in, and its options."""
        key, operators = choice_in(engine)
        if key not in self._numbers:
            self._numbers[key] = len(self._snapshots)
            facts = tuple(self._facts.setdefault(fact, fact) for fact in persistent(engine))
            self._snapshots.append(Snapshot(key, facts, entered_by))
        return self._numbers[key], operators

    def enter(self, state: int) -> list[Symbol]:
        """Bring the copy to the decision that is due in a state, and return the options."""
        moves: list[Move] = []
        snapshot = self._snapshots[state]
        while (operators := self._restore(snapshot)) is None:
            if snapshot.entered_by is None:
                raise Unsolved("the program does not start the same way twice")
            moves.append(snapshot.entered_by)
            snapshot = self._snapshots[snapshot.entered_by.state]
        ends = [state, *(move.state for move in moves)]
        for move, end in reversed(list(zip(moves, ends, strict=False))):
            self._apply(move, operators[move.option])
            operators = self._options_if_at(self._snapshots[end])
            if operators is None:
                raise Unsolved("the same operators do not lead to the same state twice")
        return operators

    def expand(self, states: States, advised: bool) -> Expansion:
        """Apply each option of each state."""
        starts, successors = [0], []
        for state in states[:, 0].tolist():
            successors += self.draws.get(state) or self._successors(state)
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

    def _successors(self, state: int) -> list[int]:
        successors, operators = [], self.enter(state)
        for option in range(len(operators)):
            draws = [self._outcome(Move(state, option), None if option else operators)]
            if self._drew:
                draws += [self._outcome(Move(state, option, draw)) for draw in range(1, DRAWS)]
            if len(set(draws)) == 1:
                successors.append(draws[0])
            else:
                successors.append(len(self._snapshots))
                self.draws[len(self._snapshots)] = draws
                self._snapshots.append(Snapshot(b"", None, None))
        return successors

    def _outcome(self, move: Move, entered: list[Symbol] | None = None) -> int:
        kind = self._apply(move, (entered or self.enter(move.state))[move.option])
        return self.meet(self.engine, move)[0] if kind == OPEN else TERMINALS[kind]

    def _restore(self, snapshot: Snapshot) -> list[Symbol] | None:
        """Restoring can miss, where operators remove what an elaboration made."""
        if snapshot.facts is not None:
            restore(self.engine, snapshot.facts)
            self._run_to_a_choice()
            if (operators := self._options_if_at(snapshot)) is not None:
                return operators
            snapshot.facts = None
        if snapshot.entered_by is not None:
            return None
        self.engine.reset()
        self._run_to_a_choice()
        return self._options_if_at(snapshot)

    def _options_if_at(self, snapshot: Snapshot) -> list[Symbol] | None:
        key, operators = choice_in(self.engine)
        return operators if key == snapshot.key and not self.engine.halted else None

    def _apply(self, move: Move, operator: Symbol) -> int:
        self._failed = False
        self.engine.seed(move.state * DRAWS + move.draw)
        unused = self.engine.control.generator.getstate()
        self.engine.select(self.engine.top_state, operator)
        self.engine.step()
        kind = self._run_to_a_choice()
        self._drew = self.engine.control.generator.getstate() != unused
        return LOST if self._failed else kind

    def _run_to_a_choice(self) -> int:
        engine, last = self.engine, self.engine.decisions + LONGEST_OPERATOR
        while not engine.halted:
            self._control.safe_point()
            if engine.phase == "decide":
                if candidates(engine):
                    return OPEN
                if engine.decisions >= last or self._idles():
                    return LOST
            engine.step()
        return LOST if engine.called == "failed" else GOAL

    def _idles(self) -> bool:
        lowest = self.engine.stack.states[-LONGEST_IDLING:]
        return all(each.impasse == NO_CHANGE and each.attribute == "state" for each in lowest)

    def _note_failure(self, firing: Instantiation) -> None:
        self._failed |= firing.production.name in self._failures
