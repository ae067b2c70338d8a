"""Model selection: policies play practice problems, and the simplest that plays best is kept."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from learners.relational.fitting import Fitting
from learners.relational.playing import Clause, Policy, Scorer, patience, play
from learners.relational.problem import RelationalProblem
from learners.relational.universe import Array

TOLL = 0.0008  # on the mean log length of plans, for each unit of a policy's size
MANY = 30
DETOUR = 4  # steps that passing over an option counts as
CIRCLING = 0.1  # for needing that at all: in a large problem, such rules may go round for ever
HEATS = (2, 4, 8)  # problems after which those that trail are dropped
FINALISTS = 4
SURE = 2.0  # standard errors


def size_of(policy: Policy) -> int:
    """Return how intricate a policy is."""
    return sum(clause.size for clause in policy)


def numbers_of(policies: Sequence[Policy]) -> tuple[list[Clause], Array]:
    """Return all the clauses, and a row of their numbers for each policy."""
    clauses = list(dict.fromkeys(clause for policy in policies for clause in policy))
    rows = [[policy.get(clause, 0.0) for clause in clauses] for policy in policies]
    return clauses, np.array(rows, np.float64).reshape(len(policies), len(clauses))


class Tournament:
    """Holds races between policies on `problems`, which were made from so many `originals`."""

    def __init__(
        self,
        problems: Sequence[RelationalProblem],
        originals: int,
        random: np.random.Generator,
        memoryless: bool = False,
    ) -> None:
        self.problems, self.random = problems, random
        self.toll = TOLL * max(MANY / originals, 1) ** 0.5  # a few are soon learned by heart
        self.circling = 10 * CIRCLING if memoryless else CIRCLING
        self.risks: Callable[[Sequence[Policy]], Array] | None = None  # that play does not show
        self.steps = 0  # that have been played

    def losses(self, policies: Sequence[Policy], problem: RelationalProblem) -> Array:
        """Return the log length of each policy's plan. A failure counts as a very long one."""
        problem = problem.variant(problem.start)
        clauses, numbers = numbers_of(policies)
        starts = problem.start.repeat(len(policies), axis=0)
        plays = play(Scorer(clauses, problem), starts, numbers, self.random)
        self.steps += int(plays.steps.sum())
        goals = max(problem.unmet(problem.start).item(), 1)
        failure = np.log(patience(problem) + 10 * goals) + 1 + plays.unmet / goals
        lengths = np.log(plays.steps + DETOUR * plays.detours) + self.circling * (plays.detours > 0)
        losses: Array = np.where(plays.unmet, failure, np.minimum(lengths, failure))
        return losses

    def race(self, policies: Sequence[Policy]) -> list[tuple[float, Policy]]:
        """Return those that last, the best first, each after its score. The first always lasts."""
        running, tolls = np.arange(len(policies)), self._tolls(policies)
        losses = np.empty((len(policies), 0))
        for done, number in enumerate(self.random.permutation(len(self.problems)).tolist(), 1):
            latest = self.losses(
                [policies[each] for each in running.tolist()], self.problems[number]
            )
            losses = np.column_stack([losses, latest + tolls[running]])
            if done in HEATS:
                behind = losses - losses[losses.sum(axis=1).argmin()]
                doubt = SURE * (behind.std(axis=1) + 0.05) / np.sqrt(done) + 0.5 / done**2
                lasting = (behind.mean(axis=1) <= doubt) | (running == 0)
                running, losses = running[lasting], losses[lasting]
        scores = losses.mean(axis=1)
        return [
            (scores[each], policies[running[each]]) for each in np.argsort(scores, kind="stable")
        ]

    def best(self, policies: Sequence[Policy]) -> Policy:
        """Return the winner of a race, run again among its leaders, since one of them was lucky."""
        ranked = self.race([*{frozenset(each.items()): each for each in policies}.values()])
        scores, leaders = [s for s, _ in ranked[:FINALISTS]], [p for _, p in ranked[:FINALISTS]]
        if len(leaders) == 1:
            return leaders[0]
        again = self._scores([*leaders, *leaders]).reshape(2, -1).sum(axis=0)
        return leaders[int((again + scores).argmin())]

    def lead(self, policy: Policy, other: Policy) -> float:
        """Return by how much `policy` scores better than `other`."""
        return 0.0 if policy == other else float(np.diff(self._scores([policy, other])).item())

    def _tolls(self, policies: Sequence[Policy]) -> Array:
        tolls = np.array([self.toll * size_of(each) for each in policies])
        return tolls if self.risks is None else tolls + self.risks(policies)

    def _scores(self, policies: Sequence[Policy]) -> Array:
        losses = np.mean([self.losses(policies, each) for each in self.problems], axis=0)
        scores: Array = losses + self._tolls(policies)
        return scores

    def tuned(self, policy: Policy) -> Policy:
        """Return the best of some policies that each differ from `policy` in one number."""
        changes = [(clause, factor) for clause in policy for factor in (0.4, 2)]
        return self.best(
            [policy, *({**policy, c: round(policy[c] * f, 1) or policy[c]} for c, f in changes)]
        )

    def simplified(self, policy: Policy, fitting: Fitting) -> Policy:
        """Drop each rule and each condition that play does not miss."""
        edits = list(_edits(policy, fitting))
        while edits:
            variants = [_edited(policy, [edit]) for edit in edits]
            scores = {id(each): score for score, each in self.race([policy, *variants])}
            ranked = sorted((scores.get(id(each), np.inf), n) for n, each in enumerate(variants))
            harmless = [edits[n] for score, n in ranked if score < scores[id(policy)] + 0.01]
            together = [_edited(policy, harmless[:count]) for count in range(1, len(harmless) + 1)]
            rivals = list({frozenset(each.items()): each for each in together}.values())
            winner = (
                self.race([policy, *rivals, *map(fitting.refitted, rivals[::2])])[0][1]
                if rivals
                else policy
            )
            if winner is policy:
                break
            missed = set(edits) - set(harmless)
            policy, edits = winner, [edit for edit in _edits(winner, fitting) if edit not in missed]
        return policy


def _edits(policy: Policy, fitting: Fitting) -> Iterator[tuple[Clause, Clause | None]]:
    """Yield each rule with None, with itself less one condition, and with simpler ones."""
    for clause in policy:
        yield clause, None
        yield from ((clause, other) for other in fitting.simpler(clause))
        for dropped in clause.conditions:
            yield (
                clause,
                clause._replace(conditions=tuple(c for c in clause.conditions if c != dropped)),
            )


def _edited(policy: Policy, edits: Sequence[tuple[Clause, Clause | None]]) -> Policy:
    edited = dict(policy)
    for clause, instead in edits:
        number = edited.pop(clause, 0.0)
        if instead is not None and number:
            edited[instead] = round(edited.get(instead, 0.0) + number, 1)
    return {clause: number for clause, number in edited.items() if number}
