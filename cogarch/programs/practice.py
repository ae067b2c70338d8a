"""Search control that carries over to larger programs: they are worlds that give facts."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from functools import partial
from itertools import islice

import networkx as nx
import numpy as np

from cogarch.engine import Engine
from cogarch.engine.scratch import Persistent, restore
from cogarch.knowledge.translation import computable
from cogarch.language import load, read_text
from cogarch.programs.enlarging import side_by_side, wandering
from cogarch.programs.graphs import Explorer
from cogarch.programs.relations import Fact, NotRelational, Relations
from cogarch.programs.saving import as_soar
from cogarch.programs.world import Move, ProgramWorld, Unsolved
from cogarch.world import World
from cogarch.world.plain_facts import PlainProblem
from learners.graph import GOAL, LOST
from learners.relational.playing import Policy, Scorer
from learners.relational.selecting import numbers_of, size_of
from learners.relational.training import Trainer
from learners.relational.universe import Ragged, Signature
from memories.productions import ACCEPTABLE, INDIFFERENT, Make

FEW_STATES = 600  # that a program is searched for, once its goal is evident
SAMPLE = 200  # states of each program, that the relations are read from
ATTEMPTS = 3, 6  # at least, and at most
TRIALS, COPIES = 9, 8  # larger problems, and the small ones in each
TOLL = 0.002  # on their decisions, for each unit of a policy's size
SLACK = 3  # times the steps of the small problems, before a large one counts as failed
STEPS_AN_ELEMENT = 5  # of a program's memory, before a rehearsal is taken to go round for ever


class ProgramFacts(World):
    """A state is its number in `explorer`."""

    def __init__(self, explorer: Explorer, relations: Relations) -> None:
        self.explorer, self.relations, self.start = explorer, relations, explorer.start
        self.goal = set(relations.facts(explorer.graphs[self.start], goal=True))
        self._facts: dict[int, frozenset[Fact]] = {}
        self._offers: dict[int, dict[Fact, int]] = {}

    def facts(self, state: int) -> frozenset[Fact]:
        if state not in self._facts:
            self._facts[state] = frozenset(self.relations.facts(self.explorer.graphs[state]))
        return self._facts[state]

    def options(self, state: int) -> list[Fact]:
        return [*self._offer(state)]

    def successor(self, state: int, action: Fact) -> int:
        return self.explorer.successor(Move(state, self._offer(state)[action]))

    def solved(self, state: int) -> bool:
        return self.explorer.graphs[state].kind == GOAL

    def lost(self, state: int) -> bool:
        return self.explorer.graphs[state].kind == LOST

    def _offer(self, state: int) -> dict[Fact, int]:
        if state not in self._offers:
            graph, action = self.explorer.graphs[state], self.relations.action
            self._offers[state] = {action(graph, o): n for n, o in enumerate(graph.options)}
        return self._offers[state]


class ProgramProblem(PlainProblem):
    """The learner's view of a `ProgramFacts`."""

    slowness = 30


class Practice:
    """Learns one policy from small programs that differ only in their first states."""

    def __init__(
        self, failures: Collection[str], budget: int, seed: int, tick: Callable[[], object] = bool
    ) -> None:
        self.failures, self.budget, self.tick = failures, budget, tick
        self.random = np.random.default_rng(seed % 2**64)
        self.solved: list[tuple[Explorer, list[int]]] = []  # each with a shortest way
        self.larger: list[Explorer] = []  # whose goal is evident, and which are only played
        self.relations = Relations([])
        self.policy: Policy = {}
        self.scales = False  # the policy has solved the larger problems that were made for it
        self._opinionated = False  # a program has preferences of its own

    @property
    def expanded(self) -> int:
        """The states that the programs have been in."""
        return sum(len(explorer.graphs) for explorer in self._explorers())

    def add(self, engine: Engine) -> None:
        """Solve the program in `engine`, on a copy. Raise Unsolved or NotRelational."""
        explorer, evident = Explorer(engine, self.failures, self.tick), bool(self.relations.goals)
        actions = (action for rule in engine.recognition for action in rule.actions)
        made = (a for a in actions if isinstance(a, Make) and a.attribute == "operator")
        self._opinionated |= any(a.preference not in (ACCEPTABLE, INDIFFERENT) for a in made)
        first = explorer.graphs[explorer.start]
        for option in first.options:  # what cannot be told as facts is refused before the search
            Relations([]).action(first, option)
        try:
            way = explorer.shortest_way(min(self.budget, FEW_STATES) if evident else self.budget)
        except Unsolved:
            if not evident or len(explorer.graphs) <= FEW_STATES:
                raise
            self.larger.append(explorer)
            return
        if len(way) > 1:
            self.solved.append((explorer, way))
            samples = ([*[*each.graphs][:SAMPLE], *way] for each, way in self.solved)
            graphs = zip(self.solved, samples, strict=True)
            self.relations = Relations([[each.graphs[n] for n in s] for (each, _), s in graphs])

    def learn(self, once: bool = False) -> None:
        """Find some policies, and more while all go round in circles in larger problems.

        Only percepts that Soar can compute are tried.
        """
        trainer = Trainer(admits=partial(computable, cyclic=self._cyclic()), memoryless=True)
        for number, (explorer, way) in enumerate(self.solved):
            problem = self._problem(explorer)
            rows = np.concatenate([problem.states.enter(state)[0] for state in way[:-1]])
            trainer.observe(problem, rows, True, str(number), self.random)
        for explorer in self.larger:
            trainer.observe(self._problem(explorer), None, True, "", self.random)
        if not trainer.lessons:
            raise NotRelational("the programs are too large, or have no choice that matters")
        starts, tried = self._larger_starts(), list[tuple[float, Policy]]()
        for attempt in range(1 if once else ATTEMPTS[1]):
            trainer.policy, trainer.wary = {}, attempt % 3 > 0
            trainer.settle(self.random)
            self.policy = trainer.policy
            toll = 1 + TOLL * size_of(self.policy)
            tried.append((toll * self._steps_from(starts), self.policy))
            if attempt + 1 >= ATTEMPTS[0] and any(math.isfinite(steps) for steps, _ in tried):
                break
        steps, self.policy = min(tried, key=lambda pair: pair[0])
        self.scales = math.isfinite(steps)

    def is_exact(self) -> bool:
        """Return whether the policy takes the fewest steps in each program, however ties fall."""
        clauses, numbers = numbers_of([self.policy])
        for explorer, way in self.solved:
            problem = self._problem(explorer)
            scorer, states = Scorer(clauses, problem), problem.start
            for _ in way[1:]:
                options = problem.options(states)
                counts = np.diff(options.starts)
                if not counts.all():
                    return False
                sums = scorer.sums(states, options, numbers.repeat(len(states), axis=0))
                firsts = options.starts[:-1]
                tops = sums >= np.maximum.reduceat(sums, firsts).repeat(counts) - 1e-9
                starts = np.append(0, tops.cumsum())[options.starts].astype(np.int32)
                states, kinds = problem.successors(states, Ragged(starts, options.items[tops]))
                states = np.unique(states, axis=0)
            if (kinds != GOAL).any():
                return False
        return True

    def rules(self) -> str:
        """Return the policy as a file for Soar."""
        nested = any(explorer.nested for explorer in self._explorers())
        return as_soar(self.policy, self.relations, self._opinionated, nested)

    def _larger_starts(self) -> list[Persistent]:
        explorers = [explorer for explorer, _ in self.solved]
        firsts = [explorers[-1 - copy % len(explorers)].first for copy in range(COPIES)]
        whole = side_by_side(firsts, self.relations.naming, explorers[0].words)
        world = ProgramWorld(explorers[0].copy.engine, self.failures)
        return [*islice(wandering(world, whole, self.relations.wishes(), self.random), TRIALS)]

    def _steps_from(self, starts: list[Persistent]) -> float:
        """Return the decisions that the saved rules take in all; infinite if they fail."""
        world, decisions = ProgramWorld(self.solved[0][0].copy.engine, self.failures), 0
        load(world.engine, read_text(self.rules(), "<learned>"))
        longest = SLACK * COPIES * max(len(way) for _, way in self.solved)
        for start in starts:
            restore(world.engine, start)
            if world.play(longest) != GOAL:
                return math.inf
            decisions += world.engine.decisions
        return decisions

    def _explorers(self) -> list[Explorer]:
        return [*(explorer for explorer, _ in self.solved), *self.larger]

    def _problem(self, explorer: Explorer) -> ProgramProblem:
        return ProgramProblem(ProgramFacts(explorer, self.relations), explorer.start)

    def _cyclic(self) -> set[Signature]:
        """Return the relations whose facts have formed a cycle in some state."""
        patterns = [*self.relations.patterns.items(), *self.relations.goals.items()]
        links = {
            (r, p.matches(g)) for r, p in patterns if r.arity == 2 for g in self.relations.graphs
        }
        return {r for r, pairs in links if not nx.is_directed_acyclic_graph(nx.DiGraph([*pairs]))}


def rehearse(engine: Engine, rules: str, failures: Collection[str], seed: int) -> bool:
    """Return whether `rules` lead the program to its goal, on a silent copy with this seed."""
    world = ProgramWorld(engine, failures)
    world.begin(1)  # its first operator may set it up
    steps = STEPS_AN_ELEMENT * len(world.engine.working)
    load(world.engine, read_text(rules, "<learned>"))
    world.engine.seed(seed)
    return world.begin(steps) == GOAL
