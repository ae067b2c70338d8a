"""Search for long problems: by subgoals, with values, in rounds between which the agent learns."""

from __future__ import annotations

import itertools
from dataclasses import replace

import numpy as np

from cogarch.impasses.backwards import BackwardSearch, while_it_progresses
from cogarch.impasses.episode import Basis, Impasse
from cogarch.impasses.resolver import Planned, Stop, Workspace
from cogarch.impasses.search import Search, Way
from cogarch.impasses.unfolding import allowed, unfold
from cogarch.learning.cases import Array, Cases
from cogarch.learning.from_search import dead_end_cases, step_cases
from cogarch.learning.loop import PARTS
from cogarch.rules.ruled_world import RuledWorld
from cogarch.world import OPEN, Abstraction, Options, States
from cogarch.world.batch import Unfit
from learners.guide import PATIENCE, Guide
from learners.space import ProblemSpace, Values
from learners.sweep import Sweep

FIRST_ROUND, GROWTH = 2_000, 1.5  # states
BACKWARDS = 2  # states for other orders, to each of the main search
NOVICE = 6_000  # cases, beyond which easier versions teach ever less, and get ever fewer states
LEAST_ATTEMPT = 500  # states that an attempt counts for, or those that end at once would abound
PRACTICE_UNTIL = 0.3  # of the bound on states; the rest is kept for one search that goes deep


class LongSearch(Search):
    """Adds the `parts` that the agent does not do without. Other learners get only failure."""

    inner = 3  # real steps for each choice on a way, up to which they become cases

    def __init__(self, workspace: Workspace, rehearses: bool = True) -> None:
        """Rules that will act unrehearsed must be learned for real steps, not for subgoals."""
        super().__init__(workspace)
        world, judge = workspace.world, workspace.judge
        self.parts = {*(PARTS if self.learner == Sweep() else ["failure"])} - self.learning.without
        if self.learning.frozen:
            self.parts.discard("failure")
        # A horizon counts real steps, and only working memory can say what general rules allow.
        if not rehearses or world.horizon or judge.needs_rete:
            self.parts.discard("subgoals")
        if "subgoals" in self.parts:
            self.steps = world.abstraction() or world
        self._practised = self._attempts = 0  # easier versions, and searches backwards
        self._real: list[tuple[States, int]] = []  # the latest plan's steps, if it had subgoals
        self._studies = True  # in easier versions, until one is too large for that

    def rehearse(self, here: States, items: list[int]) -> None:
        try:
            super().rehearse(here, items)
        except Unfit:
            self._step_by_step()
            super().rehearse(here, items)

    def resolve(self, here: States, items: list[int] | None, impasse: Impasse) -> Stop | None:
        try:
            stop = super().resolve(here, items, impasse)
            if not (stop and stop.reason == "deadlock" and isinstance(self.steps, Abstraction)):
                return stop
        except Unfit:
            pass
        self._step_by_step()
        return super().resolve(here, items, impasse)

    def _step_by_step(self) -> None:
        self.steps, self._rehearsed, self._real = self.workspace.world, None, []

    def _model(self, items: list[int] | None) -> RuledWorld:
        world, distances = self.workspace.world, self.learning.experience.distances
        values = distances.values_for(world) if "values" in self.parts else None
        items = items if self.steps is world else None  # the written rules will judge again
        return RuledWorld(world, self.workspace.judge, items, self.steps, values)

    def _open(self, here: States, items: list[int] | None) -> ProblemSpace:
        space, world = super()._open(here, items), self.workspace.world
        assert isinstance(space.model, RuledWorld)
        trust = self.learning.experience.distances.trust if space.model.values else 0.0
        measured = "progress" in self.parts and world.has_progress
        if trust or measured:
            shapes = (rule.shape for rule in self.learning.rulebook.learned.values())
            favours = any(shape is None or (shape.number or 0) > 0 for shape in shapes)
            eager = not (favours or self.workspace.judge.steers)
            space.guide = Guide(space, trust, self._progress if measured else None, eager)
        return space

    def _progress(self, states: States) -> Array:
        return self.workspace.world.progress_measures(self.workspace.judge.outer(states))

    # Rounds

    def _learn(self, here: States, items: list[int] | None, impasse: Impasse) -> Values:
        """Search in rounds, and learn between them. New rules make the search begin afresh."""
        workspace, rulebook = self.workspace, self.learning.rulebook
        in_rounds = self.learner == Sweep() and self.parts & {"failure", "practice"}
        states = FIRST_ROUND if in_rounds else workspace.bound.states
        while True:
            values, advisers = self._round(here, items, impasse, states), rulebook.advisers()
            if self._settled(values):
                return values
            self._learn_from_failure()
            if not (in_rounds and self._can_go_on):
                return values
            if workspace.episode.expanded > PRACTICE_UNTIL * workspace.bound.states:
                states = workspace.bound.states
                continue
            if "practice" in self.parts:
                seen = self.learning.experience.tally.seen
                self._work_up(states // 2 * NOVICE // max(seen, NOVICE))
                if found := self._try_backwards(here, items, impasse, BACKWARDS * states):
                    return found
            if rulebook.advisers() is not advisers and self._can_go_on:
                self._open(here, items)
                impasse.rounds += 1
            states = int(states * GROWTH)

    def _try_backwards(
        self, here: States, items: list[int] | None, impasse: Impasse, states: int
    ) -> Values | None:
        """For about so many states: search backwards, and then by the percepts which that gives."""
        workspace, world = self.workspace, self.workspace.world
        until, main, guide = workspace.episode.expanded + states, self._space, self._space.guide
        for _ in range(states // LEAST_ATTEMPT):
            if workspace.episode.expanded >= until or not self._can_go_on:
                break
            if (version := world.backwards(attempt := self._attempts)) is None:
                break
            self._attempts += 1
            self._keep_percepts()
            backward = BackwardSearch(workspace, version, attempt)
            held = main.nbytes + backward.space.nbytes
            for way in backward.ways(lambda: self._space):
                if world.came_back(way) and self._can_go_on:
                    self._open(here, items).beside = held
                    if found := self._while_it_progresses(here, items, impasse, attempt):
                        return found
            world.came_back(None)
            workspace.keep(main, None)
            main.guide = guide
        return None

    def _keep_percepts(self) -> None:
        """The steps so far are to be explained by what was perceived then."""
        world, steps = self.workspace.world, self.workspace.episode.steps
        for index, step in enumerate(steps):
            if step.rows is None:
                rows = world.perceive(step.state, Options.of(step.actions))
                steps[index] = step._replace(rows=rows)

    def _while_it_progresses(
        self, here: States, items: list[int] | None, impasse: Impasse, attempt: int
    ) -> Values | None:
        impasse.rounds += 1
        for more in while_it_progresses(self._space, attempt):
            if self._settled(values := self._round(here, items, impasse, more)):
                return values
            if not self._can_go_on:
                break
        return None

    def _settled(self, values: Values) -> bool:
        return values.ending != "bound" or self._space.reached_goal

    def _round(
        self, here: States, items: list[int] | None, impasse: Impasse, states: int
    ) -> Values:
        space = self._space
        space.bound = replace(space.bound, states=space.expanded + min(states, self._states_left))
        try:
            return super()._learn(here, items, impasse)
        finally:
            space.bound = replace(space.bound, states=space.expanded + self._states_left)

    @property
    def _states_left(self) -> int:
        return max(self.workspace.bound.states - self.workspace.episode.expanded, 0)

    @property
    def _can_go_on(self) -> bool:
        return self._states_left > 0 and not self._space.spent

    def _learn_from_failure(self) -> None:
        workspace = self.workspace
        if "failure" not in self.parts:
            return
        with workspace.exploring():
            cases = dead_end_cases(self.steps, workspace.judge, self._space, workspace.random)
        if cases is not None:
            title, seconds = workspace.episode.title, workspace.seconds_left
            self.learning.take(cases, title, False, True, workspace.random, seconds)

    def _work_up(self, states: int) -> None:
        """Solve easier versions, and learn. The first that is too hard waits for the next round."""
        workspace, episode = self.workspace, self.workspace.episode
        if self.learning.frozen:
            return
        until = episode.expanded + states
        for version in itertools.islice(workspace.world.easier_versions(), self._practised, None):
            with workspace.practising(version, until - episode.expanded) as own:
                search = Practice(own, self._studies, self.steps is not workspace.world)
                stop = search.solve() if version.kind == OPEN else None
            self._studies = search.studies
            if stop and stop.reason == "budget":
                return
            self._practised += 1

    # What a way leaves behind

    def _remember(
        self, here: States, space: ProblemSpace, values: Values, way: Way, basis: Basis
    ) -> None:
        workspace, abstraction = self.workspace, self.steps
        if not isinstance(abstraction, Abstraction):
            super()._remember(here, space, values, way, basis)
            return
        with workspace.exploring():
            steps = unfold(workspace.world, abstraction, space, values.q, way)
            if workspace.judge.steers and not allowed(workspace.world, workspace.judge, steps):
                raise Unfit
        advisers = self.learning.rulebook.advisers()
        for state, option, goals, choice in steps:
            own = None if goals else choice.values[: choice.own]
            workspace.trace.remember(state, Planned(option, basis, own, advisers, goals, choice))
        self._real = [(step.state, step.option) for step in steps]

    def _generalise(self, space: ProblemSpace, values: Values, way: Way, surprised: bool) -> None:
        workspace, distances = self.workspace, self.learning.experience.distances
        guide, space.guide, path = space.guide, None, [node for node, _ in way]
        long = space.expanded > PATIENCE
        super()._generalise(space, values, way, surprised)
        if long and "values" in self.parts and not self.learning.frozen:
            if guide and (share := guide.credit(np.array(path))) is not None:
                distances.credit(share)
            with workspace.exploring():
                seen = workspace.world, self.steps, workspace.judge
                distances.measure(*seen, space, path, workspace.random)

    def _cases(self, space: ProblemSpace, values: Values, way: Way) -> list[Cases]:
        """Where subgoals are short, the real steps are cases too, to play without subgoals.

        Those of long ones would drown the choices, and teach little but to go on as before.
        """
        cases = super()._cases(space, values, way)
        if 0 < len(self._real) <= self.inner * len(way):
            states, options = zip(*self._real, strict=True)
            cases.append(step_cases(self.workspace.world, np.concatenate(states), options))
        return cases


class Practice(LongSearch):
    """Solves an easier version in a problem space alone, for what that teaches."""

    inner = 0

    def __init__(self, workspace: Workspace, studies: bool, by_subgoals: bool) -> None:
        super().__init__(workspace, by_subgoals)
        self.parts, self.studies = self.parts - {"practice", "failure"}, studies

    def solve(self) -> Stop | None:
        """Return why no way was found, if none was."""
        start = self.workspace.judge.situation(self.workspace.world.state)
        return self.resolve(start, None, Impasse(0, "tie", ()))

    def _study(self, space: ProblemSpace, values: Values) -> Values:
        if not self.studies:
            return values
        values = super()._study(space, values)
        self.studies = values.ending == "converged"
        return values

    def _let_the_rules_decide(self, here: States, items: list[int] | None, steps: int) -> None:
        """No step of it is really taken."""

    @property
    def _seconds_to_compile(self) -> float:
        return self.workspace.seconds_left
