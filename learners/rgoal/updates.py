"""How an episode changes Q and Base.

Q is relative: the reward to the end of the episode, less the Base of every open call.
Base(call) is the reward of its return plus Q of the rule fired next (equation 1).

values   one for each rule: Q, Base (as `baseline`), and the step at which the rule last fired
history  the steps of this episode, from 1. Step 0 is the dummy call, Start. A step's
         `frame` is the step that called its routine, so the history is the call stack too.
"""

import numpy as np

from learners.rgoal.table import CALL, EXIT, RETURN, Records, kernel, record

VALUE = record(q=np.float64, baseline=np.float64, fired_at=np.int64)
STEP = record(
    state=np.int32,
    goal=np.int32,
    frame=np.int32,
    depth=np.int32,
    kind=np.int32,
    rule=np.int32,
    argument=np.int32,
    reward=np.float64,
)

SMALLEST_TRACE = 1e-4


@kernel
def sarsa(
    values: Records, history: Records, now: int, next_value: float, alpha: float, decay: float
) -> float:
    """Learn from step `now`, given the value of what follows it. Return the error.

    Traces replace, and live on across calls, returns and exits: that is how a wrong
    belief is blamed for a later failure.
    """
    step = history[now]
    caller = values[history[step.frame].rule]
    error: float = step.reward + next_value - values[step.rule].q
    if step.kind == CALL:
        error += values[step.rule].baseline
    elif step.kind == RETURN:
        error -= caller.baseline
        caller.baseline += alpha * error
    elif step.kind == EXIT:
        error -= caller.baseline
    values[step.rule].fired_at = now

    trace = 1.0
    while now > 0 and trace >= SMALLEST_TRACE and error != 0:
        value = values[history[now].rule]
        if history[now].kind != RETURN and value.fired_at == now:
            value.q += alpha * error * trace
        trace *= decay
        now -= 1
    return error


@kernel
def monte_carlo(
    values: Records, history: Records, last: int, final_value: float, alpha: float
) -> float:
    """Learn from a whole episode (figure 3, Update). Return the largest error.

    Exits are left out of Base (section 4).
    """
    total = next_value = final_value
    largest = 0.0
    for now in range(last, 0, -1):
        step = history[now]
        total += step.reward
        if step.kind == RETURN:
            caller = values[history[step.frame].rule]
            error = step.reward + next_value - caller.baseline
            caller.baseline += alpha * error
        else:
            error = total - open_bases(values, history, now) - values[step.rule].q
            values[step.rule].q += alpha * error
        next_value = values[step.rule].q
        largest = max(largest, abs(error))
    return largest


@kernel
def open_bases(values: Records, history: Records, now: int) -> float:
    """Return the sum of Base over the calls that are open at step `now`."""
    total = 0.0
    while now > 0:
        now = history[now].frame
        total += values[history[now].rule].baseline
    return total
