"""The learning loop's second half: values, cases, productions (solver paper, section 2.6).

`cogarch.impasses` is the first half: impasse, problem space, values.
"""

from __future__ import annotations

import math
import warnings
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from cogarch.engine.interrupts import interruptible
from cogarch.errors import LearningWarning
from cogarch.learning.boosting import FEW
from cogarch.learning.cases import Cases
from cogarch.learning.compiler import RuleCompiler
from cogarch.learning.confusion import Confusion
from cogarch.learning.events import Events
from cogarch.learning.experience import Experience
from cogarch.learning.repair import review
from cogarch.learning.subroutines import compile_by_subgoal
from cogarch.rules.learned import LearnedRule
from cogarch.rules.rulebook import Rulebook
from learners.sampling import Sampling
from learners.space import Bound, Learner, Rewards

PARTS = ("values", "progress", "failure", "practice", "subgoals")  # that help with long problems
CASES_A_SECOND = 50_000  # that a slow machine compiles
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
    without: frozenset[str] = frozenset()  # of PARTS
    experience: Experience = field(default_factory=Experience)
    repairs: deque[tuple[str, str]] = field(default_factory=lambda: deque(maxlen=REPAIRS_KEPT))

    def take(
        self,
        cases: Cases,
        title: str,
        exact: bool,
        surprised: bool,
        random: np.random.Generator,
        seconds: float = math.inf,
    ) -> None:
        """Add cases to experience. Then compile or repair, if that is due and fits in `seconds`."""
        self.experience.add(cases, title, exact, self.rulebook.percepts, random)
        if sum(pool.size for pool in self.experience.pools.values()) > seconds * CASES_A_SECOND:
            return
        if self.compiler is not None and self.experience.compile_due(surprised):
            self.compile(self.compiler, random)
        elif self.repair and self.rulebook.learned and self.experience.review_due():
            self.review(self.experience.recent(self.rulebook.percepts))

    def supersede(self, cases: Cases, title: str, random: np.random.Generator) -> None:
        """Put `cases` in the place of those that they bring up to date, and compile."""
        rulebook, experience = self.rulebook, self.experience
        withdrawn = experience.withdraw(title, cases, rulebook.percepts)
        if len(cases):
            self.take(cases, title, exact=True, surprised=True, random=random)
        elif withdrawn and self.compiler is not None and experience.titles:
            self.compile(self.compiler, random)
        elif withdrawn and self.compiler is not None:  # no evidence is left for any rule
            rulebook.advise(
                (), [rule.name for rule in rulebook.learned.values() if not rule.planted]
            )

    def compile(self, compiler: RuleCompiler, random: np.random.Generator) -> None:
        """Replace the compiled rules by those that `compiler` finds in all experience."""
        rulebook, tally = self.rulebook, self.experience.tally
        with interruptible(rulebook.engine.control):
            cases = self.experience.cases(rulebook.percepts)
            rules = compile_by_subgoal(compiler, cases, rulebook.percepts, random)
        rules = self.install(rules)
        tally.compiled = tally.seen
        if len(cases) <= FEW and not (rules and rulebook.percepts.declared):
            _explain(Confusion(cases, rulebook.percepts), bool(rules))
        if self.repair and any(rule.planted for rule in rulebook.learned.values()):
            self.review(self.experience.recent(rulebook.percepts))
        tally.reviewed = tally.seen

    def install(self, rules: list[LearnedRule]) -> list[LearnedRule]:
        """Put `rules` in place of the compiled ones, and return those whose names were free."""
        rulebook = self.rulebook
        planted = [rule for rule in rulebook.learned.values() if rule.planted]
        compiled = [rule.name for rule in rulebook.learned.values() if not rule.planted]
        taken = {rule.name for rule in planted} | {rule.name for rule in rulebook.written()}
        rules = [rule for rule in rules if rule.name not in taken]
        stale = [rule for rule in planted if rule.percepts is not rulebook.percepts]
        rulebook.advise([*stale, *rules], instead_of=compiled)
        for rule in rules:
            self.events.announce("after_rule_learned", rule)
        return rules

    def review(self, cases: Cases, planted_only: bool = False) -> None:
        """Repair the rules that `cases` show to mislead."""
        rulebook, tally = self.rulebook, self.experience.tally
        with interruptible(rulebook.engine.control):
            repairs = review(rulebook.advisers(), cases, rulebook.percepts)
        repairs = [each for each in repairs if rulebook.learned[each.name].planted >= planted_only]
        if repairs:
            dropped = [repair.name for repair in repairs if repair.rule is None]
            rulebook.advise([repair.rule for repair in repairs if repair.rule], instead_of=dropped)
        tally.reviewed = tally.seen
        self.repairs.extend((repair.name, repair.why) for repair in repairs)
        for repair in repairs:
            self.events.announce("after_repair", repair)


def _explain(confusion: Confusion, some_rules: bool) -> None:
    if not confusion.general or confusion.share > (MOST_CONFUSED if some_rules else 0):
        rule = "no rule that holds" if some_rules else "no rule"
        warnings.warn(f"{rule} could be formed. {confusion}", LearningWarning, stacklevel=1)
