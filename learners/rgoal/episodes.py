"""The one episode loop (figure 3), for every update and every source of rules.

The loop keeps its whole position in arrays, so it can stop at any step and go on later.
It stops when it needs Python, and after a slice of steps, so that Ctrl-C is heard.

episodes  one record for each episode to run, with its start and goal filled in
position  one record: the episode under way, and the next unused draw
draws     random numbers from [0, 1), taken only where there is a choice or a chance
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learners.rgoal.settings import METHODS
from learners.rgoal.table import (
    CALL,
    EXTERNAL,
    PRIMITIVE,
    RETURN,
    VACANT,
    Records,
    find,
    kernel,
    record,
)
from learners.rgoal.updates import monte_carlo, sarsa

Stream = tuple[NDArray[np.float64], Any]  # the draws, and the position

EPISODE = record(
    start=np.int32,
    goal=np.int32,
    outcome=np.int32,
    steps=np.int64,
    primitives=np.int64,
    reward=np.float64,
    largest_error=np.float64,
)
POSITION = record(episode=np.int64, draw=np.int64)
SETTINGS = record(
    method=np.int64,
    alpha=np.float64,
    trace_decay=np.float64,
    temperature=np.float64,
    timeout=np.int64,
    max_depth=np.int64,
    call_reward=np.float64,
    return_reward=np.float64,
    exit_reward=np.float64,
    failure_value=np.float64,
    tolerance=np.float64,
)

SARSA, MONTE_CARLO, Q_LEARNING = range(len(METHODS))
RUNNING, REACHED, EXITED, TIMEOUT, TOO_DEEP, NO_RULE = range(6)
FINISHED, CONVERGED, PAUSED, NEEDS_DRAWS, NEEDS_RULES, NEEDS_ACTION = range(6)

STEPS_IN_A_SLICE = 4096
MOST_DRAWS_IN_A_STEP = 3
NEGLIGIBLE_EXPONENT = -30.0


@kernel
def run(
    situations: Records,
    choices: Records,
    effects: Records,
    values: Records,
    history: Records,
    episodes: Records,
    draws: NDArray[np.float64],
    positions: Records,
    all_settings: Records,
) -> int:
    """Run episodes from the position reached, and return why the loop stopped."""
    position, settings = positions[0], all_settings[0]
    stream = draws, position
    for _ in range(STEPS_IN_A_SLICE):
        if position.episode == len(episodes):
            return FINISHED
        if position.draw + MOST_DRAWS_IN_A_STEP > len(draws):
            return NEEDS_DRAWS
        episode = episodes[position.episode]
        now = episode.steps + 1
        step = history[now]
        if now == 1:
            step.state, step.goal, step.frame, step.depth = episode.start, episode.goal, 0, 1

        situation = situations[find(situations, step.state, step.goal)]
        if situation.state == VACANT and 0 < step.depth <= settings.max_depth:
            return NEEDS_RULES
        episode.outcome = outcome(history[now - 1], step, situation, now, settings)

        chosen, next_value = 0, 0.0
        if episode.outcome in (TOO_DEEP, NO_RULE):
            next_value = settings.failure_value
        elif step.depth > 0:
            chosen, best = choose(choices, values, situation, settings.temperature, stream)
            next_value = best if settings.method == Q_LEARNING else values[choices[chosen].rule].q
        learn(values, history, episode, next_value, settings)

        if episode.outcome != RUNNING:
            position.episode += 1
            if episode.outcome == REACHED and episode.largest_error < settings.tolerance:
                return CONVERGED
            continue
        # Q-learning does not repeat a rule on the strength of a value that it has just changed.
        if settings.method == Q_LEARNING and choices[chosen].rule == history[now - 1].rule:
            chosen, _ = choose(choices, values, situation, settings.temperature, stream)
        take(choices[chosen], effects, history, now, settings, stream)
        episode.steps = now
        episode.primitives += step.kind <= EXTERNAL
        if step.kind == EXTERNAL:
            return NEEDS_ACTION
    return PAUSED


@kernel
def uniform(stream: Stream) -> float:
    """Return the next draw."""
    draws, position = stream
    position.draw += 1
    return float(draws[position.draw - 1])


@kernel
def outcome(previous: Any, step: Any, situation: Any, now: int, settings: Any) -> int:
    """Say whether the episode ends before `step`, and how."""
    if step.depth == 0:
        return REACHED if previous.kind == RETURN else EXITED
    if step.depth > settings.max_depth:
        return TOO_DEEP
    if situation.count == 0:
        return NO_RULE
    return TIMEOUT if now > settings.timeout else RUNNING


@kernel
def learn(
    values: Records, history: Records, episode: Any, next_value: float, settings: Any
) -> None:
    """Count the reward of the last step taken, and learn from it."""
    last = episode.steps
    if last == 0:
        return
    if history[last].kind <= EXTERNAL:
        episode.reward += history[last].reward
    error = 0.0
    if settings.method != MONTE_CARLO:
        decay = settings.trace_decay if settings.method == SARSA else 0.0
        error = sarsa(values, history, last, next_value, settings.alpha, decay)
        if settings.method == Q_LEARNING and history[last].kind == RETURN:
            # Q of a call includes its Base, and one step has no trace to pass the change on.
            values[history[history[last].frame].rule].q += settings.alpha * error
    elif episode.outcome != RUNNING:
        final_value = 0.0 if episode.outcome == TIMEOUT else next_value
        error = monte_carlo(values, history, last, final_value, settings.alpha)
    episode.largest_error = max(episode.largest_error, abs(error))


@kernel
def weight(gap: float, temperature: float) -> float:
    """Return the softmax weight of a rule whose Q is `gap` above the best, so at most 0."""
    if gap == 0:
        return 1.0
    return math.exp(gap / temperature) if gap > NEGLIGIBLE_EXPONENT * temperature else 0.0


@kernel
def choose(
    choices: Records, values: Records, situation: Any, temperature: float, stream: Stream
) -> tuple[int, float]:
    """Return the place of a choice drawn by softmax over Q, and the highest Q."""
    first: int = situation.first
    last: int = first + situation.count - 1
    best, leader, equals = -math.inf, first, 0
    for place in range(first, last + 1):
        q = values[choices[place].rule].q
        leader, equals = (place, 1) if q > best else (leader, equals + (q == best))
        best = max(best, q)
    if temperature == 0 and equals == 1:
        return leader, best

    total = 0.0
    for place in range(first, last + 1):
        total += weight(values[choices[place].rule].q - best, temperature)
    remaining = uniform(stream) * total
    for place in range(first, last):
        remaining -= weight(values[choices[place].rule].q - best, temperature)
        if remaining < 0:
            return place, best
    return last, best


@kernel
def take(
    choice: Any, effects: Records, history: Records, now: int, settings: Any, stream: Stream
) -> None:
    """Take a step, and write down the state, goal and frame of the next (lines 9 to 17)."""
    step, after = history[now], history[now + 1]
    step.kind, step.rule, step.argument = choice.kind, choice.rule, choice.argument
    after.state, after.goal = step.state, step.goal
    after.frame, after.depth = step.frame, step.depth
    if step.kind == PRIMITIVE:
        place = step.argument
        draw = uniform(stream) if effects[place].threshold < 1 else 0.0
        while effects[place].threshold <= draw:
            place += 1
        after.state, step.reward = effects[place].state, effects[place].reward
    elif step.kind == CALL:
        after.goal, after.frame, after.depth = step.argument, now, step.depth + 1
        step.reward = settings.call_reward
    elif step.kind != EXTERNAL:
        call = history[step.frame]
        after.goal, after.frame, after.depth = call.goal, call.frame, call.depth
        if step.kind == RETURN:
            step.reward = settings.return_reward
        else:
            after.state, step.reward = step.argument, settings.exit_reward
