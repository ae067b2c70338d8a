"""Running an agent's episodes: which resolver a world needs, its seeds, and how each is closed."""

from __future__ import annotations

import gc
import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Protocol

import numpy as np

from cogarch.agent import facts
from cogarch.agent.compatibility import PerceptFit
from cogarch.agent.suspects import Suspects
from cogarch.errors import CogarchError, LearningWarning, SourceWarning
from cogarch.impasses.arbiter import ImpasseHandler, WorldArbiter
from cogarch.impasses.episode import Episode
from cogarch.impasses.evaluation import Evaluation, RulesAlone
from cogarch.impasses.long_search import LongSearch
from cogarch.impasses.online import Online
from cogarch.impasses.relational import RelationalSearch
from cogarch.impasses.resolver import Resolver, Workspace
from cogarch.impasses.rollouts import Rollouts
from cogarch.learning.loop import Learning
from cogarch.rules.judge import Judge
from cogarch.world import BatchWorld, World
from cogarch.world.facts import FactWorld
from cogarch.world.guided import Guided
from cogarch.world.plain_facts import PlainFactWorld, gives_facts
from cogarch.world.sampled import Sampled, is_sampled

# The ways in which the engine stops for good, in words for an episode that was not over.
_STOPS = {"halt": "a rule halted the agent", "goal-depth": "substates piled up to the limit"}
_LONG = 2.0  # seconds, of an episode whose memory is worth taking back at once


class Owner(Protocol):
    """The agent, whose settings may be changed between episodes."""

    learning: Learning
    seed: int
    rehearse: bool
    at_impasse: ImpasseHandler | None


class Runner:
    """Hangs one world after another on the cycle."""

    def __init__(self, agent: Owner) -> None:
        self.agent, self.learning = agent, agent.learning
        self.rulebook, self.engine = agent.learning.rulebook, agent.learning.rulebook.engine
        self.fit, self.suspects = PerceptFit(self.learning), Suspects()
        self.arbiter: WorldArbiter | None = None  # of the present or latest episode
        self._seedings = 0  # of worlds, since the count of problems last rose
        self._closed = True
        self._counts = True  # as a problem; an episode of an evaluation does not

    def attach(self, world: World | BatchWorld, title: str) -> None:
        """Begin an episode, with the resolver that suits `world`."""
        if not isinstance(world, World | BatchWorld):
            raise CogarchError(f"{world!r:.80} is no instance of a subclass of World")
        if isinstance(world, World) and gives_facts(world) and not is_sampled(world):
            world = PlainFactWorld(world)
        search = partial(LongSearch, rehearses=self.agent.rehearse)
        if isinstance(world, FactWorld):
            self._begin(
                facts.seen_by(self.learning, world, self.agent.seed), RelationalSearch, title
            )
        elif not isinstance(world, World):
            self._begin(world, search, title)
        elif is_sampled(world):
            self._begin(self._sampled(world), Rollouts if world.reversible else Online, title)
        else:
            self._begin(Guided(world, self.rulebook.percepts), search, title)

    def evaluate(self, world: World, episodes: int, seed: int | None) -> Evaluation:
        """Play `world` through the decision cycle, by the rules alone."""
        of_facts = gives_facts(world) and not is_sampled(world)
        seen: BatchWorld = self._sampled(world, seed)
        if of_facts:
            seen = facts.seen_by(self.learning, PlainFactWorld(world), self.agent.seed)
        random = self._random()
        longest = world.horizon or self.learning.bound.steps
        bound = replace(self.learning.bound, states=longest, steps=longest)
        judge, returns, steps, ties = Judge(self.rulebook), [], 0, 0
        for _ in range(episodes):
            episode = self._reset(seen, "evaluation", random)
            workspace = Workspace(episode, self.learning, random)
            workspace.judge, workspace.bound = judge, bound
            self._connect(WorldArbiter(workspace, RulesAlone, False, self.agent.at_impasse))
            self._counts = False
            self.advance(self._run_to_the_end)
            returns.append(
                episode.solved * self.learning.rewards.goal if of_facts else episode.reward
            )
            steps, ties = steps + len(episode.steps), ties + len(episode.impasses)
        return Evaluation(np.array(returns), steps, ties)

    def advance(self, run: Callable[[], object]) -> Episode:
        """Have `run` drive the engine, and close the episode if that was its end."""
        episode, began = self.present.episode, time.perf_counter()
        self.present.workspace.began = began - episode.seconds
        try:
            run()
        finally:
            episode.seconds += time.perf_counter() - began
        if not self._closed and (stop := self.engine.stop) and stop in _STOPS:
            self._close(episode, stop)
        return episode

    def settle(self) -> None:
        """Finish learning from the problems of a world of facts, unless one is under way."""
        if self.rulebook.percepts.arguments and self._closed:
            facts.settle(self.learning, self.agent.seed)

    def rules_changed(self) -> None:
        """Take in a rule that the user has added or removed."""
        self.rulebook.route()
        if not self._closed:
            self.present.rules_changed()

    def connect(self) -> None:
        """Give the engine the episode's arbiter, and its input and output."""
        self.engine.arbiter = self.arbiter
        if self.arbiter is None:
            self.engine.detach("world")
        else:
            self.engine.attach("world", self.arbiter.io)

    @property
    def present(self) -> WorldArbiter:
        """The arbiter. Raise CogarchError if there has been no episode."""
        if self.arbiter is None:
            raise CogarchError("the agent has no world yet: call solve or attach")
        return self.arbiter

    def _sampled(self, world: World, seed: int | None = None) -> Sampled:
        if world.chance:  # a frozen agent counts no problems, yet its episodes must differ
            self._seedings += seed is None
            own = [self.agent.seed % 2**64, self.learning.experience.tally.problems, self._seedings]
            world.np_random = np.random.default_rng(own if seed is None else int(seed) % 2**64)
        return Sampled(world, self.rulebook.percepts, self.learning.rewards)

    def _random(self) -> np.random.Generator:
        """Each problem has a seed of its own, so a frozen agent's do not depend on the order."""
        problems = self.learning.experience.tally.problems
        return np.random.default_rng([self.agent.seed % 2**64, problems])

    def _begin(
        self, world: BatchWorld, method: Callable[[Workspace], Resolver], title: str
    ) -> None:
        random, agent = self._random(), self.agent
        workspace = Workspace(self._reset(world, title, random), self.learning, random)
        self._connect(WorldArbiter(workspace, method, agent.rehearse, agent.at_impasse))

    def _reset(self, world: BatchWorld, title: str, random: np.random.Generator) -> Episode:
        self.fit.adopt(world)
        world.reset()
        self.fit.check_file(world)
        self.rulebook.adopt(world.rules)
        self.rulebook.route()
        self.engine.reset()
        self.engine.seed(int(random.integers(2**31)))
        return Episode(
            str(title) or f"problem {self.learning.experience.tally.problems + 1}", world
        )

    def _connect(self, arbiter: WorldArbiter) -> None:
        large = self.arbiter is not None and self.arbiter.episode.seconds > _LONG
        self.arbiter, self._closed, self._counts = arbiter, False, True
        self.connect()
        if large:  # its problem space is in a cycle of references, and may take a gigabyte
            gc.collect()

    def _run_to_the_end(self) -> None:
        while self.engine.run() not in _STOPS:  # a rule may interrupt
            pass

    def _close(self, episode: Episode, stop: str) -> None:
        self._closed = True
        if not episode.over:
            episode.reason, episode.note = "deadlock", _STOPS[stop]
        self.engine.halt()
        if self._counts and not self.learning.frozen:  # the next seeds follow from the saved tally
            self.learning.experience.tally.problems += 1
            self._seedings = 0
        world, involved = episode.world, self.present.workspace.judge.involved
        for report in self.suspects.count(
            involved if self._counts else (), episode.reason == "deadlock"
        ):
            warnings.warn(report, LearningWarning, stacklevel=4)
        if not episode.solved and not isinstance(world, Sampled) and (cause := world.slip()):
            warnings.warn(cause, LearningWarning, stacklevel=4)
        if unseen := self.fit.unseen_percept():
            warnings.warn(unseen, SourceWarning, stacklevel=4)
        if isinstance(world, FactWorld) and self._counts and not self.learning.frozen:
            facts.close(self.learning, episode, self.present.workspace.random)
        self.learning.events.announce("after_problem", episode)
