"""Policy improvement: try several options of a state, and let the policy play on from each."""

from __future__ import annotations

import numpy as np

from learners.graph import GOAL, OPEN
from learners.relational.lessons import ROLLOUTS, Lesson
from learners.relational.playing import Policy, Scorer, play
from learners.relational.problem import RelationalProblem
from learners.relational.selecting import DETOUR, numbers_of
from learners.relational.universe import Ragged
from learners.space import States

TRIED = 10  # options of a state: half of them the policy's favourites, and the rest at random
REPEATS = 2
STUCK = 10  # steps


def trail_of(policy: Policy, problem: RelationalProblem, random: np.random.Generator) -> States:
    """Return the states that the policy passes through, up to a little after its last progress."""
    clauses, numbers = numbers_of([policy])
    plays = play(Scorer(clauses, problem), problem.start, numbers, random)
    trail = np.concatenate(plays.trail)
    return trail[: problem.unmet(trail).argmin() + STUCK] if plays.unmet.item() else trail


def roll_out(
    policy: Policy, problem: RelationalProblem, states: States, random: np.random.Generator
) -> tuple[Lesson | None, int]:
    """Return the lesson of those `states` whose options end differently, and the steps played."""
    clauses, numbers = numbers_of([policy])
    scorer, options = Scorer(clauses, problem), problem.options(states)
    sums = scorer.sums(states, options, numbers.repeat(len(states), axis=0))
    tried = []
    for first, last in zip(options.starts.tolist(), options.starts[1:].tolist(), strict=False):
        ranked = first + np.lexsort((random.random(last - first), -sums[first:last]))
        others = random.permutation(ranked[TRIED // 2 :])[: TRIED // 2]
        tried.append(np.concatenate([ranked[: TRIED // 2], others]))
    chosen, starts = np.concatenate(tried), np.cumsum([0, *map(len, tried)], dtype=np.int32)
    after, kinds = problem.successors(states, Ragged(starts, options.items[chosen]))
    players = after[kinds == OPEN].repeat(REPEATS, axis=0)
    plays = play(scorer, players, numbers.repeat(len(players), axis=0), random)
    lengths = np.full(len(sums), np.nan)
    lengths[chosen] = np.where(kinds == GOAL, 0, np.inf)
    played = np.where(plays.unmet, np.inf, plays.steps + DETOUR * plays.detours)
    lengths[chosen[kinds == OPEN]] = played.reshape(-1, REPEATS).min(axis=1)
    telling, gaps = [], []
    for state, mine in enumerate(np.split(lengths, options.starts[1:-1])):
        if np.isfinite(mine).any() and np.nanmax(mine) > np.nanmin(mine):
            telling.append(state)
            gaps.append(mine - np.nanmin(mine))
    lesson = Lesson.of(problem, states[telling], np.concatenate(gaps), ROLLOUTS) if gaps else None
    return lesson, int(plays.steps.sum())
