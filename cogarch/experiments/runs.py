"""A run: one agent, with one variant's settings and one seed, taken through all the stages."""

from __future__ import annotations

import copy
import json
import warnings
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from cogarch.agent.agent import Agent
from cogarch.blame import blaming
from cogarch.experiments.checking import ScenarioError, under
from cogarch.experiments.inputs import note_named, watching
from cogarch.experiments.problems import Generated, Problem
from cogarch.experiments.settings import Variant
from cogarch.experiments.stage import Stage
from cogarch.impasses.episode import Episode
from cogarch.plugins import Plugin
from cogarch.world import BatchWorld, World

RULES_KEPT = 100  # the most useful ones, after each stage of learning
TRIED = 20  # of a stage's listed problems, those that are set up before any is played
MEASURES = ("solved", "expanded", "studied", "impasses", "steps", "reward", "rules", "seconds")
PLACE = ("stage", "learned", "number", "level")
COLUMNS = {
    "levels": (*PLACE, *MEASURES, "reason"),
    "decisions": (*PLACE, "step", "action", "options", "basis", "impasse", "withdrawn", "expanded"),
    "rules": ("stage", "rule", "covered", "right", "production"),
}
Row = tuple[object, ...]
Label = tuple[str, int]  # a run's variant and seed


class RunRecord(NamedTuple):
    """What a finished run leaves. Each field is JSON: rows, messages, and the files read."""

    levels: str
    decisions: str
    rules: str
    warnings: str
    inputs: str = "{}"


@dataclass(frozen=True)
class Run:
    """All that another process needs to play a run."""

    plugins: Sequence[Plugin]  # all that it uses, first: unpickling the rest needs their modules
    variant: Variant
    stages: Sequence[Stage]
    seed: int

    def record(self) -> RunRecord:
        """Play the run, and return its rows."""
        with warnings.catch_warnings(record=True) as caught, self._blaming_plugins():
            warnings.simplefilter("default", UserWarning)
            with watching() as inputs:
                log = self.play()[1]
        messages = list(dict.fromkeys(str(warning.message) for warning in caught))
        return RunRecord(*map(json.dumps, (log.levels, log.decisions, log.rules, messages, inputs)))

    def play(self) -> tuple[Agent, Log]:
        """Return the agent at the end of the last stage, and what it did."""
        agent, log, learned = self._agent(), Log(), 0
        for index, stage in enumerate(self.stages):
            with under("stages", index):
                stage.prepare(agent)
            if stage.frozen:
                self._test(agent, stage, learned, log)
                continue
            for number, problem in enumerate(stage.drawn(self.seed), 1):
                for later in self.stages[index + 1 :]:
                    if learned in later.checkpoints:
                        tested = copy.deepcopy(agent)  # so that a test leaves no mark on learning
                        tested.settle()
                        later.prepare(tested, early=True)
                        self._test(tested, later, learned, log)
                self._solve(agent, problem, (stage.name, learned, number), log)
                learned += 1
            agent.settle()
            log.add_rules(stage.name, agent)
        return agent, log

    def start_each_stage(self) -> None:
        """Set every stage up without playing it, so that a mistake shows before any work."""
        agent, learned = self._agent(), False
        for index, stage in enumerate(self.stages):
            with under("stages", index), self._blaming_plugins():
                stage.prepare(agent, early=learned)
                with under("problems"):
                    tried = 1 if isinstance(stage.problems, Generated) else TRIED
                    for problem in islice(stage.drawn(self.seed), tried):
                        agent.attach(self._world(agent, problem))
            learned |= not stage.frozen

    def named_worlds(self) -> list[object]:
        """Return the worlds of the first problems that are texts, which may name any code."""
        listed = (stage for stage in self.stages if not isinstance(stage.problems, Generated))
        values = (problem.value for stage in listed for problem in islice(stage.drawn(0), TRIED))
        with warnings.catch_warnings(action="ignore"), self._blaming_plugins():
            variant = copy.deepcopy(self.variant)
            return [variant.world(name, self.plugins) for name in values if isinstance(name, str)]

    def description(self) -> dict[str, object]:
        """Return the settings and the stages, for people who read the store."""
        stages = [{**vars(each), "problems": f"{each.problems!r:.500}"} for each in self.stages]
        return {"world": self.variant.make_world, **self.variant.settings, "stages": stages}

    def _blaming_plugins(self) -> AbstractContextManager[None]:
        # Done where the run is played, since a traceback does not come back from a worker.
        return blaming() if any(plugin.source for plugin in self.plugins) else nullcontext()

    def _agent(self) -> Agent:
        # Parts and worlds are copied, so that no run sees what another has left in them.
        return copy.deepcopy(self.variant).agent(self.seed)

    def _world(self, agent: Agent, problem: Problem) -> World | BatchWorld:
        note_named(problem.value, *self.variant.settings.values())
        world = self.variant.world(copy.deepcopy(problem.value), agent.plugins)
        if not isinstance(world, World | BatchWorld):
            hint = "give the scenario a `world` that makes one of each problem"
            raise ScenarioError(f"{world!r:.60} is not a world", hint=hint)
        return world

    def _test(self, agent: Agent, stage: Stage, learned: int, log: Log) -> None:
        for number, problem in enumerate(stage.drawn(self.seed), 1):
            self._solve(agent, problem, (stage.name, learned, number), log)

    def _solve(self, agent: Agent, problem: Problem, place: Row, log: Log) -> None:
        episode = agent.solve(self._world(agent, problem), f"{place[0]} {problem.title}")
        log.add_episode((*place, problem.title), episode, len(agent.rulebook.learned))


@dataclass
class Log:
    """The rows of a run so far, in the order of `COLUMNS`."""

    levels: list[Row] = field(default_factory=list)
    decisions: list[Row] = field(default_factory=list)
    rules: list[Row] = field(default_factory=list)

    def add_episode(self, place: Row, episode: Episode, rules: int) -> None:
        """Note a problem and each decision in it. The agent is left with so many `rules`."""
        effort = int(episode.expanded), int(episode.studied), len(episode.impasses)
        measures = bool(episode.solved), *effort, len(episode.steps), float(episode.reward), rules
        self.levels.append((*place, *measures, round(episode.seconds, 6), episode.reason))
        self.decisions += ((*place, *row) for row in _decisions(episode))

    def add_rules(self, stage: str, agent: Agent) -> None:
        """Note the agent's most useful learned rules."""
        for rule in agent.rules[:RULES_KEPT]:
            self.rules.append((stage, rule.name, int(rule.covered), int(rule.right), str(rule)))


def _decisions(episode: Episode) -> Iterator[tuple[Any, ...]]:
    impasses = {impasse.step: impasse for impasse in episode.impasses}
    for index, (step, action) in enumerate(zip(episode.steps, episode.actions, strict=True)):
        met = impasses.get(index)
        impasse = (met.kind, met.withdrawn or None, int(met.expanded)) if met else (None, None, 0)
        yield index + 1, str(action), len(step.actions), step.basis, *impasse
