"""Self-teaching: study small problems, make easier ones, and keep the rules that play best."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from learners.graph import OPEN
from learners.relational.circling import WholeSpaces
from learners.relational.definitions import Definition
from learners.relational.fitting import Fitting
from learners.relational.inventing import invent
from learners.relational.lessons import EASIER, ROLLOUTS, WHOLE, Lesson
from learners.relational.playing import Policy
from learners.relational.practice import easier, shuffled
from learners.relational.problem import RelationalProblem
from learners.relational.rollouts import roll_out, trail_of
from learners.relational.selecting import Tournament
from learners.relational.study import probe, study
from learners.relational.universe import Array
from learners.space import States

# By the source of a lesson: the options that a study may record, at a slowness of 1; the states
# that are taken from it; and the states that are kept in all.
EDGES = {WHOLE: 250_000, EASIER: 30_000}
TAKEN = {WHOLE: 40, EASIER: 12, ROLLOUTS: 12}
KEPT = {WHOLE: 1_200, EASIER: 1_000, ROLLOUTS: 600}
PROBED, BLUNDERS = 500_000, 8  # options and states, where the policy's blunders are looked for
MOST_MISSES, STILL_TRIED = 5, 0.1  # after so many problems in a row were too large to study whole
MOST_WORK = 150_000  # steps times the facts and options of each, for a problem to be practised on
MOST_PROBLEMS = 50
PRACTICE, ROLLED_OUT, MADE_EASIER = 20, 12, 30
# How much each source of lessons counts, in each attempt to grow rules.
MIXTURES = np.array([[1, 1, 1], [1, 0.05, 0.3], [0.3, 1, 0.3], [0.2, 0.2, 2]])
THRIFTS = (0.02, 0.04, 0.07)
LEAST_THRIFT = 0.01  # in the last rounds, where the problems are few
THOROUGHNESS = 3  # times the play, for rules that must never go round in a circle
BLUNDER = 3.0  # on the mean log length, if every state had one
# The same, if the policy could go round from every state; and the root that is taken of a smaller
# share, since a long way comes to even a rare state.
UNSAFE, ROOT = 0.3, 4
WHOLE_TOLL = 2  # times the toll on size there, as intricate rules may be safe in small spaces only
LIKE_THE_LARGEST = 2 / 3  # of its objects, for whole spaces to speak for the problems at hand
GROWN, ADDED = 16, 4  # rules from none, and to the present ones
GROWTH, GROWTH_IF_SURPRISED = 1.0, 0.3  # of the problems met, before the policy is improved again
LAST_ROUNDS, LEAST_PROGRESS = (2, 5), 0.01


@dataclass
class Trainer:
    """Gathers problems and lessons, and improves its `policy` by them.

    met, fresh  the problems in all, and those since the last improvement
    largest     the most objects in any of them
    settled     whether the policy has been improved for as long as that helped, since the last
    expanded    the states that study and play have taken
    """

    policy: Policy = field(default_factory=dict)
    lessons: list[Lesson] = field(default_factory=list)
    met: int = 0
    fresh: int = 0
    largest: int = 0
    settled: bool = True
    expanded: int = 0
    admits: Callable[[Definition], bool] | None = None  # which percepts rules may test
    memoryless: bool = False  # the rules' player will not know an option that leads back
    wary: bool = False  # of harmful options, which a large problem has in crowds
    _problems: list[tuple[RelationalProblem, str]] = field(default_factory=list)
    _hard: list[str] = field(default_factory=list)  # the titles of the latest surprises
    _misses: int = 0
    _seen_through: int = 0  # the most objects in a problem that was studied whole
    _surprised: bool = False  # by one of the fresh problems

    def observe(
        self,
        problem: RelationalProblem,
        way: States | None,
        surprised: bool,
        title: str,
        random: np.random.Generator,
    ) -> bool:
        """Take in a problem, with the states of any `way` that solved it. Say if it is of use."""
        if problem.start_kind != OPEN:
            return False
        start = problem.start
        size = len(problem.facts(start).items) + len(problem.options(start).items) + 1
        affordable = MOST_WORK // (size * problem.slowness)
        if (4 * len(problem.universe.goal) if way is None else len(way)) > affordable:
            return False
        self.met, self.fresh, self.settled = self.met + 1, self.fresh + 1, False
        self.largest = max(self.largest, len(problem.universe.objects))
        self._surprised |= surprised
        self._hard = [*self._hard, *[title] * surprised][-PRACTICE // 4 :]
        self._problems.append((problem.variant(start), title))
        self._problems.sort(key=lambda pair: len(pair[0].universe.objects))
        del self._problems[:-MOST_PROBLEMS]
        if self._misses < MOST_MISSES or random.random() < STILL_TRIED:
            found = self._study(problem.variant(start), WHOLE, title, random)
            self._misses = 0 if found else self._misses + 1
            self._seen_through = max(self._seen_through, found * len(problem.universe.objects))
        if self._misses and way is not None:  # its end at least is near enough to the goal
            ends = (problem.variant(way[-steps:][:1]) for steps in (8, 4))
            any(self._study(end, EASIER, title, random) for end in ends)
        return True

    def due(self) -> bool:
        """Say whether enough is new to improve the policy, so that the cost stays linear."""
        growth = GROWTH_IF_SURPRISED if self._surprised else GROWTH
        return self.fresh > 0 and self.fresh >= growth * (self.met - self.fresh)

    def outgrown_by(self, problem: RelationalProblem) -> bool:
        """Say whether `problem` is far larger than any that has been practised on."""
        return len(problem.universe.objects) >= max(2 * self.largest, self.largest + 10)

    def settle(self, random: np.random.Generator) -> None:
        """Improve the policy until that no longer helps.

        A few small problems hardly show a rule that is nearly right, so those are looked at harder.
        """
        idle, thorough = 0, len(self._problems) < PRACTICE
        whole = WholeSpaces()
        for _ in range(LAST_ROUNDS[1] + self.memoryless):
            idle = 0 if self._round(random, thorough, whole) > LEAST_PROGRESS else idle + 1
            if idle == LAST_ROUNDS[0] + self.memoryless:
                break
        self.settled = True

    def improve(self, random: np.random.Generator) -> None:
        """Do one round of policy iteration."""
        self._round(random, False, WholeSpaces())

    def _round(self, random: np.random.Generator, thorough: bool, whole: WholeSpaces) -> float:
        """Return by how much the policy's score has fallen. A thorough round adds to `whole`."""
        # A policy from a file may have passed harder tests than these, which would wear it down.
        sizes = [len(problem.universe.objects) for problem, _ in self._problems]
        cautious = len(sizes) < min(self.met, PRACTICE // 2) or max(sizes, default=0) < self.largest
        surprised, before = self._surprised, self.policy
        self.fresh, self._surprised = 0, False
        if cautious and before and not surprised:
            return 0.0
        times = THOROUGHNESS if thorough and self.memoryless else 1
        practice = [pair for _ in range(times) for pair in self._practice(random)]
        self._practise(practice, random)
        probing = thorough and not self.memoryless  # for Soar, it made plans longer
        for problem, title in practice if probing else ():
            if len(problem.universe.objects) <= self._seen_through:
                self.expanded += whole.add(problem, title)
        # Where whole spaces show what a wasted step leads to, only a circle or a dead end counts.
        # To count every such step would breed rules that are shortest on small problems alone.
        shown = bool(whole.spaces) and whole.most_objects >= LIKE_THE_LARGEST * max(sizes)
        if shown and self.policy:
            for space in whole.spaces:
                self._keep(space.lesson(self.policy, BLUNDERS, random), 0, space.title, random)
        elif probing and self.policy:
            self._probe(practice[:PRACTICE], random)
        if not (self.lessons and practice):
            return 0.0
        percepts = invent(self.lessons, before, random)
        if (admits := self.admits) is not None:
            percepts = {g: {d: n for d, n in of.items() if admits(d)} for g, of in percepts.items()}
        fitting = Fitting(self.lessons, percepts, random)
        problems = [problem for problem, _ in practice]
        tournament = Tournament(problems, len(self._problems), random, self.memoryless)
        candidates = [*self._candidates(fitting, random)]
        if thorough:
            tournament.risks = partial(self._risks, whole, None if shown else fitting)
        if shown:
            tournament.toll *= WHOLE_TOLL
        for _ in range(times * thorough):
            leader = tournament.best(candidates)
            regrown = _regrown(leader, fitting.crowded(leader) if self.wary else fitting)
            candidates = [before, leader, *regrown]
        if cautious and before:
            self.policy = tournament.best(
                [each for each in candidates if before.items() <= each.items()]
            )
        else:
            policy = tournament.tuned(tournament.best(candidates))
            self.policy = tournament.simplified(policy, fitting)
        progress = tournament.lead(self.policy, before)
        self.expanded += tournament.steps
        return progress

    def _risks(
        self, whole: WholeSpaces, fitting: Fitting | None, policies: Sequence[Policy]
    ) -> Array:
        """Return what each policy pays for failing in `whole`, and for blunders in `fitting`."""
        risks: Array = UNSAFE * whole.unsafe(policies) ** (1 / ROOT)
        if fitting is not None:
            risks += [BLUNDER * fitting.blunders(each) for each in policies]
            risks += [fitting.threat(each) if self.wary else 0 for each in policies]
        return risks

    def _candidates(self, fitting: Fitting, random: np.random.Generator) -> Iterator[Policy]:
        yield self.policy
        known = {clause: number for clause, number in self.policy.items() if fitting.knows(clause)}
        for weights in MIXTURES:
            thrift = random.choice(THRIFTS)
            policies = [*fitting.policies({}, GROWN, thrift, weights)]
            yield from [*policies[2::2], policies[-1]]
            for grown in fitting.policies(known, ADDED, thrift, weights) if known else ():
                yield from (grown, {**grown, **self.policy})
            if known:  # one operator's rules are grown anew, the more likely the more it has
                ruined = {*[*known][random.integers(len(known))].operators}
                rest = {c: n for c, n in known.items() if ruined.isdisjoint(c.operators)}
                yield from [*fitting.policies(rest, ADDED, thrift, weights)][1:]

    def _practice(self, random: np.random.Generator) -> Iterator[tuple[RelationalProblem, str]]:
        """Yield the hardest and some of the larger problems, most of them in a new form."""
        order = random.permutation(len(self._problems)).tolist()
        order.sort(key=lambda number: self._problems[number][1] not in self._hard)
        for turn in range(min(PRACTICE, 8 * len(order))):
            problem, title = self._problems[order[turn % len(order)]]
            as_given = turn % 2 == 0 and turn < 2 * len(order)
            yield problem if as_given else shuffled(problem, turn >= len(order), random), title

    def _practise(
        self, practice: list[tuple[RelationalProblem, str]], random: np.random.Generator
    ) -> None:
        """Draw new lessons from the states that the policy itself comes to."""
        for turn in range(min(MADE_EASIER, 2 * len(practice))):
            problem, title = practice[turn % len(practice)]
            problem = problem.variant(problem.start)
            small = len(problem.universe.objects) <= self._seen_through
            if len(self._problems) <= turn < ROLLED_OUT and small:
                self._study(problem.variant(problem.start), WHOLE, title, random)
            trail = trail_of(self.policy, problem, random)
            if turn < ROLLED_OUT and self.policy:
                states = trail[np.sort(random.permutation(len(trail))[: TAKEN[ROLLOUTS]])]
                self._keep(*roll_out(self.policy, problem, states, random), title, random)
            parts = easier(problem, trail[[random.integers(len(trail))]], random)
            any(self._study(part, EASIER, title, random) for part in parts)

    def _probe(
        self, practice: list[tuple[RelationalProblem, str]], random: np.random.Generator
    ) -> None:
        """Draw lessons from the states in which the policy blunders, wherever in a space they are.

        A way through a small problem seldom comes to one, but a way through a large one will.
        """
        too_many = self._seen_through + 1
        for problem, title in practice:
            if (objects := len(problem.universe.objects)) < too_many and problem.start_kind == OPEN:
                edges, fresh = PROBED // problem.slowness, problem.variant(problem.start)
                lesson, expanded, whole = probe(self.policy, fresh, edges, BLUNDERS, random)
                self._keep(lesson, expanded, title, random)
                too_many = too_many if whole else objects

    def _study(
        self, problem: RelationalProblem, source: int, title: str, random: np.random.Generator
    ) -> bool:
        edges = EDGES[source] // problem.slowness
        lesson, expanded = study(problem, edges, TAKEN[source], source, random)
        self._keep(lesson, expanded, title, random)
        return lesson is not None

    def _keep(
        self, lesson: Lesson | None, expanded: int, title: str, random: np.random.Generator
    ) -> None:
        self.expanded += expanded
        if lesson is None:
            return
        self.lessons.append(replace(lesson, title=title))
        alike = [each for each in self.lessons if each.source == lesson.source]
        while sum(map(len, alike)) > KEPT[lesson.source]:  # an old policy's rollouts go first
            gone = alike.pop(0 if lesson.source == ROLLOUTS else random.integers(len(alike)))
            self.lessons = [each for each in self.lessons if each is not gone]


def _regrown(policy: Policy, fitting: Fitting) -> Iterator[Policy]:
    """Yield `policy` with more rules, and with each grown anew in the light of the others."""
    known = {clause: number for clause, number in policy.items() if fitting.knows(clause)}
    yield from fitting.policies({}, len(known) + 1, LEAST_THRIFT, MIXTURES[0])
    for dropped in (None, *known):
        rest = {clause: number for clause, number in known.items() if clause != dropped}
        yield from fitting.policies(rest, 2, LEAST_THRIFT, MIXTURES[0])
