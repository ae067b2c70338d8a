"""The record of one problem: each step, each impasse, and how it ended."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from cogarch.common.views import html_of

if TYPE_CHECKING:
    from collections.abc import Sequence

    import numpy as np
    from numpy.typing import NDArray

    from cogarch.rules.rulebook import Advisers
    from cogarch.world import Abstraction, BatchWorld, Rows, States, Subgoal
    from memories.preference import Preference
    from memories.symbols import Identifier

# Who made a choice: Soar's procedure alone, the learned rules, values that a learner found,
# trace memory overruling a circle, the user's `at_impasse`, or the wish to see what it does.
Basis: TypeAlias = Literal["written", "advice", "values", "circle", "handler", "trial"]
Reason: TypeAlias = Literal["budget", "unsolvable", "deadlock", "ended"]


class Choice(NamedTuple):
    """A step of a problem space that had subgoals too, as one of its real steps sees it."""

    abstraction: Abstraction
    actions: Sequence[int]  # the world's own, then the subgoals
    chosen: int
    values: NDArray[np.float64]
    steps: int  # the real ones that it takes
    done: int = 0  # of those, before this one

    @property
    def own(self) -> int:
        """How many of the actions are the world's own."""
        return sum(self.abstraction.subgoal(action) is None for action in self.actions)


class Step(NamedTuple):
    """One real action, with all that is needed to say why it was chosen."""

    decision: int
    state: States
    operators: Sequence[Identifier]  # one for each option, in the world's order
    actions: Sequence[int]
    chosen: int
    basis: Basis
    written: Sequence[Preference]  # those with no source are trace memory's
    advice: Sequence[Preference]  # from learned rules in the Rete
    advisers: Advisers  # the other learned rules, as they were when it was planned
    goals: tuple[Subgoal, ...] = ()  # the subgoals that were open, outermost first
    values: NDArray[np.float64] | None = None  # of the options, if a plan covers this state
    choice: Choice | None = None
    rows: Rows | None = None  # the options' percepts, if the world's may have changed since


@dataclass
class Impasse:
    """An impasse that the learner took, before step number `step` (from 0)."""

    step: int
    kind: str  # tie, conflict, constraint-failure, no-change or circle
    actions: tuple[object, ...]  # its items
    withdrawn: str = ""  # how its rehearsal ended: dead-end, repeat, tie, limit or outdone
    rehearsed: tuple[object, ...] = ()  # the actions that the advice took until then
    expanded: int = 0
    ending: str = ""  # converged, first-solution, bound, or trial (of an option, for real)
    rounds: int = 1  # how often the search began, each time with what had been learned
    steps: int = 0  # actions that RGoal's episodes took in the problem space
    note: str = ""  # if the learner did not work in its usual way


@dataclass
class Episode:
    """One problem. `expanded` counts each state whose successors were generated."""

    title: str
    world: BatchWorld = field(repr=False)
    solved: bool = False
    reason: Reason | None = None
    note: str = ""  # the reason in words
    expanded: int = 0
    studied: int = 0  # those of them that came after the way was found, to learn more
    practised: int = 0  # those of them that were in easier versions of the problem
    inner: int = 0  # beside them, the steps that were tried to find where subgoals lead
    seconds: float = 0.0
    reward: float = 0.0  # the sum over its steps, in a world with chance or rewards of its own
    steps: list[Step] = field(default_factory=list, repr=False)
    impasses: list[Impasse] = field(default_factory=list, repr=False)

    @property
    def over(self) -> bool:
        """Whether the problem has been solved or given up."""
        return self.solved or self.reason is not None

    @property
    def actions(self) -> tuple[object, ...]:
        """What the agent really did, as the world names it."""
        return tuple(self.world.action(step.actions[step.chosen]) for step in self.steps)

    def _repr_html_(self) -> str:
        return html_of("episode", self)

    def trace(self) -> str:
        """Return a line for each impasse and action, and for each call of a subgoal and return."""
        lines: list[str] = []
        stack: list[Subgoal] = []

        def note(text: str) -> None:
            lines.append("  " * len(stack) + text)

        def enter(goals: tuple[Subgoal, ...]) -> None:
            while tuple(stack) != goals[: len(stack)]:
                note("return")
                stack.pop()
            for goal in goals[len(stack) :]:
                note(f"call {goal}")
                stack.append(goal)

        impasses = self.impasses[::-1]
        for number, step in enumerate([*self.steps, None]):
            while impasses and impasses[-1].step <= number:
                impasse = impasses.pop()
                note(f"impasse: {impasse.kind}; {impasse.expanded:,} states, {impasse.ending}")
                if impasse.note:
                    note(impasse.note)
            if step is not None or self.solved:
                enter(step.goals if step else ())
            if step is not None:
                note(str(self.world.action(step.actions[step.chosen])))
        return "\n".join(lines)
