"""The grounds of the latest decisions, kept so cheaply that a coupled agent can always say why."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from cogarch.engine.engine import Engine
from memories.slots import Preference
from memories.symbols import Identifier, Symbol
from memories.trace import Decision
from memories.working import Element


class Grounds:
    """A decision, the preferences at its state, and the elements of the proposed operators."""

    def __init__(self, decision: Decision, state: Identifier, selected: Symbol | None) -> None:
        self.decision: Final = decision
        self.state: Final = state
        self.selected: Final = selected
        self.preferences: list[Preference] = []
        self.elements: list[Element] = []


class RecentDecisions:
    """A module. `grounds` has each of the last `kept` decisions at its number modulo that.

    What they hold on to is freed late, from outside the processor's cache, so few are quicker.
    """

    def __init__(self, engine: Engine, kept: int) -> None:
        self.engine: Final = engine
        self.kept: Final = kept
        self.grounds: list[Grounds | None] = [None] * kept

    def hooks(self) -> dict[str, Callable[..., object]]:
        return {"decision": self.note, "reset": self.forget} if self.kept else {}

    def note(self) -> None:
        decisions, states = self.engine.memories.trace.decisions, self.engine.stack.states
        if not decisions:
            return
        made = decisions[-1]
        state = states[min(made.depth - (1 if made.impasse is None else 2), len(states) - 1)]
        selected = None if state.selected is None else state.selected.value
        grounds = self.grounds[made.number % self.kept] = Grounds(made, state.identifier, selected)
        grounds.preferences = state.slot.preferences
        for operator in state.proposals:
            element = operator.first_element if isinstance(operator, Identifier) else None
            while element is not None:
                grounds.elements.append(element)
                element = element.next

    def find(self, number: int) -> Grounds | None:
        grounds = self.grounds[number % self.kept] if self.kept else None
        return grounds if grounds is not None and grounds.decision.number == number else None

    def forget(self) -> None:
        self.grounds = [None] * self.kept

    def save(self) -> object:
        return None

    def load(self, saved: object) -> None:
        """A copy starts with none."""
