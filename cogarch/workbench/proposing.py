"""A step with the options that a problem space had, though working memory never held them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from cogarch.impasses.episode import Step
from memories.preference import Preference
from memories.productions import ACCEPTABLE
from memories.symbols import Identifier


def with_proposed(step: Step, others: Sequence[int]) -> Step:
    """Return `step` as if these actions had been proposed too."""
    operators = [Identifier("O", -number) for number in range(1, len(others) + 1)]
    source = next((each.source for each in step.written if each.kind == ACCEPTABLE), None)
    proposals = [Preference(ACCEPTABLE, operator, None, source) for operator in operators]
    return step._replace(
        operators=[*step.operators, *operators],
        actions=[*step.actions, *others],
        written=[*step.written, *proposals],
        values=None if step.values is None else np.append(step.values, [np.nan] * len(others)),
    )


def with_subgoals(step: Step) -> Step:
    """Return the first step of a choice as that choice was made, among subgoals too.

    If written rules have narrowed the real options down to one, they are the reason, and it stays.
    """
    if (choice := step.choice) is None or choice.done or step.basis not in ("values", "advice"):
        return step
    step = with_proposed(step, choice.actions[len(step.actions) :])
    return step._replace(chosen=choice.chosen, values=choice.values, goals=())
