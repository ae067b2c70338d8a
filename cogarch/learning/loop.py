"""The learning loop's second half: values, cases, productions (solver paper, section 2.6).

`Planner.resolve` is the first half: impasse, problem space, values.
"""

from __future__ import annotations

import warnings
from collections import deque
from dataclasses import dataclass, field, replace

import numpy as np

from cogarch.engine.interrupts import interruptible
from cogarch.errors import LearningWarning
from cogarch.learning.boosting import FEW
from cogarch.learning.cases import Cases
from cogarch.learning.confusion import Confusion
from cogarch.learning.events import Events
from cogarch.learning.experience import Experience
from cogarch.learning.from_search import lessons
from cogarch.learning.repair import review
from cogarch.learning.subroutines import compile_by_subgoal, subroutine_cases
from cogarch.rules.learned import RuleCompiler
from cogarch.rules.model import RuledWorld
from cogarch.rules.rulebook import Rulebook
from learners.sampling import Sampling
from learners.space import Bound, Learner, ProblemSpace, Rewards, Values
from learners.sweep import Sweep

REPAIRS_KEPT = 1_000
MOST_CONFUSED = 0.3  # of the decisions, before the user is told that the percepts fall short


@dataclass
class Learning:
    """The parts that turn impasses into rules, and the experience that they have gathered."""

    rulebook: Rulebook
    events: Events
    learner: Learner
    compiler: RuleCompiler | None
    rewards: Rewards
    bound: Bound
    repair: bool
    frozen: bool
    sampling: Sampling = Sampling()
    experience: Experience = field(default_factory=Experience)
    repairs: deque[tuple[str, str]] = field(default_factory=lambda: deque(maxlen=REPAIRS_KEPT))

    def absorb(
        self,
        model: RuledWorld,
        space: ProblemSpace,
        values: Values,
        path: list[int],
        title: str,
        surprised: bool,
        random: np.random.Generator,
    ) -> None:
        """Turn the values of a solved problem space into cases, and those in time into rules."""
        if self.frozen:
            return
        effort = space.expanded / len(path)
        with interruptible(self.rulebook.engine.control):
            if values.ending == "first-solution" and isinstance(self.learner, Sweep):
                values = self._study(model, space, values, random)
                path = [node for node, _ in space.plan(values.q) or ()] or path
            if values.ending != "converged" and not self.experience.wants(effort, random):
                return
            cases = lessons(model, space, values.q, path, random)
            if values.pursuits:
                parts = [cases, *subroutine_cases(model, space, values)]
                cases = Cases.joined(parts, self.rulebook.percepts)
        self.take(cases, title, values.ending == "converged", surprised, random)

    def take(
        self, cases: Cases, title: str, exact: bool, surprised: bool, random: np.random.Generator
    ) -> None:
        """Add cases to experience. Then compile it anew, or repair the rules, if that is due."""
        self.experience.add(cases, title, exact, self.rulebook.percepts, random)
        if self.compiler is not None and self.experience.compile_due(surprised):
            self.compile(self.compiler, random)
        elif self.repair and self.rulebook.learned and self.experience.review_due():
            self._review()

    def compile(self, compiler: RuleCompiler, random: np.random.Generator) -> None:
        """Replace the compiled rules by those that `compiler` finds in all experience."""
        rulebook, tally = self.rulebook, self.experience.tally
        with interruptible(rulebook.engine.control):
            cases = self.experience.cases(rulebook.percepts)
            rules = compile_by_subgoal(compiler, cases, rulebook.percepts, random)
        planted = {name for name, rule in rulebook.learned.items() if rule.planted}
        compiled = [name for name in rulebook.learned if name not in planted]
        taken = planted | {rule.name for rule in rulebook.written()}
        rules = [rule for rule in rules if rule.name not in taken]
        rulebook.advise(rules, instead_of=compiled)
        tally.compiled = tally.seen
        if len(cases) <= FEW and not (rules and rulebook.percepts.declared):
            _explain(Confusion(cases, rulebook.percepts), bool(rules))
        for rule in rules:
            self.events.announce("after_rule_learned", rule)
        if self.repair and planted:
            self._review()
        tally.reviewed = tally.seen

    def _study(
        self, model: RuledWorld, space: ProblemSpace, values: Values, random: np.random.Generator
    ) -> Values:
        """Now and then, see a space through to the end: only that proves which options lose."""
        self.experience.tally.searched += space.expanded
        allowance, before = min(self.experience.study_allowance(), space.allowance), space.expanded
        if not allowance:
            return values
        space.bound = replace(space.bound, states=before + allowance)
        try:
            return Sweep(converge=True).learn(space, random)
        finally:
            model.world.put_back()
            self.experience.tally.studied += space.expanded - before

    def _review(self) -> None:
        rulebook, experience = self.rulebook, self.experience
        with interruptible(rulebook.engine.control):
            advisers, recent = rulebook.advisers(), experience.recent(rulebook.percepts)
            repairs = review(advisers, recent, rulebook.percepts)
        if repairs:
            dropped = [repair.name for repair in repairs if repair.rule is None]
            rulebook.advise([repair.rule for repair in repairs if repair.rule], instead_of=dropped)
        experience.tally.reviewed = experience.tally.seen
        self.repairs.extend((repair.name, repair.why) for repair in repairs)
        for repair in repairs:
            self.events.announce("after_repair", repair)


def _explain(confusion: Confusion, some_rules: bool) -> None:
    if not confusion.general or confusion.share > (MOST_CONFUSED if some_rules else 0):
        rule = "no rule that holds" if some_rules else "no rule"
        warnings.warn(f"{rule} could be formed. {confusion}", LearningWarning, stacklevel=1)
