"""A PDDL problem as a world."""

from __future__ import annotations

import hashlib

from cogarch.files import AnyPath, name_of, read_text
from cogarch.world import States
from cogarch.world.facts import FactWorld
from scenarios.pddl.domain import PddlDomain
from scenarios.pddl.problem import PddlProblem


class Pddl(FactWorld):
    """The problem in a file, of a domain that is in another or has been read.

    Actions are text such as `(stack a b)`. Raise SourceError for what cannot be read.
    """

    def __init__(self, domain: PddlDomain | AnyPath, problem: PddlProblem | AnyPath) -> None:
        if not isinstance(domain, PddlDomain):
            domain = PddlDomain.read(domain)
        if not isinstance(problem, PddlProblem):
            problem = PddlProblem(domain, read_text(problem), name_of(problem))
        self.cost = problem.cost
        # Many files call their domain by the same name.
        vocabulary = repr([sorted(domain.relations), sorted(domain.operators)])
        digest = hashlib.sha256(vocabulary.encode()).hexdigest()[:6]
        super().__init__(problem.strips, f"pddl/{domain.name}/{digest}", domain.parameters)

    def action(self, action: int) -> str:
        return f"({' '.join(map(str, self.problem.universe.action(action)))})"

    def snapshot(self, state: States) -> str:
        facts = map(self.problem.universe.fact, self.problem.facts(state).items.tolist())
        return " ".join(sorted(f"({' '.join(map(str, fact))})" for fact in facts))
