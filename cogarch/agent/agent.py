"""The agent: the decision cycle, a world, and the learning that joins them."""

from __future__ import annotations

import time
import warnings
from collections.abc import Callable, Iterable
from operator import index
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from cogarch.agent.fit import PerceptFit
from cogarch.agent.parts import as_compiler, as_learner
from cogarch.agent.suspects import Suspects
from cogarch.engine import Engine, control, decision
from cogarch.errors import CogarchError, LearningWarning, SourceWarning, nearest
from cogarch.files import AnyPath
from cogarch.impasses.arbiter import Body, ImpasseHandler
from cogarch.impasses.episode import Episode
from cogarch.impasses.evaluation import Evaluation
from cogarch.impasses.online import Living
from cogarch.impasses.rollouts import Imagining
from cogarch.impasses.sampler import StepPlanner
from cogarch.impasses.search import Planner
from cogarch.knowledge.archive import KnowledgeError
from cogarch.knowledge.contents import Knowledge
from cogarch.language import read_rules
from cogarch.learning import events
from cogarch.learning.boosting import Boosted
from cogarch.learning.loop import Learning
from cogarch.plugins import Plugin, PluginSource, load_plugin, missing
from cogarch.rules.learned import LearnedRule, RuleCompiler, ranked
from cogarch.rules.python_rules import Declared, as_function, declared
from cogarch.rules.rulebook import Rulebook
from cogarch.world import BatchWorld, Percepts, World
from cogarch.world.batched import Batched
from cogarch.world.sampled import Sampled, is_sampled
from learners.sampling import Sampling
from learners.space import Bound, Learner, Rewards
from learners.sweep import Sweep
from memories.productions import LEARNED
from memories.working import WorkingMemory

if TYPE_CHECKING:
    from cogarch.workbench import View, WhyNot

Planning = TypeVar("Planning", bound=Planner)

# The ways in which the engine stops for good, in words for an episode that was not over.
_STOPS = {"halt": "a rule halted the agent", "goal-depth": "substates piled up to the limit"}


class Agent:
    """Solves problems by its productions, and learns new ones where those cannot decide.

    learner     runs in the problem space of an impasse: an instance, or a registered name
    sampling    learns in its place where a world has chance, rewards of its own, or no way back
    compiler    turns cases into rules, likewise; None never compiles anew
    rewards     of a problem space's terminal states
    bound       on the states, memory and steps that one problem may take
    decide      the decision procedure for written preferences
    at_impasse  gets an impasse's kind and {action: percepts}; returns an action, or None to learn
    rehearse    checks advice in a problem space before acting on it
    repair      mends learned rules that mislead
    frozen      still resolves impasses, but changes no rule
    write       receives what rules write
    plugins     .py files, modules or their names, and functions marked @production or @function

    >>> from scenarios.sokoban import Sokoban
    >>> agent = Agent()
    >>> episode = agent.solve(Sokoban("#######|#     #|# @$ .#|#     #|#######"))
    >>> episode.solved, len(episode.impasses), len(agent.rules) > 0
    (True, 1, True)
    """

    def __init__(
        self,
        *,
        seed: int = 0,
        learner: Learner | str = Sweep(),
        sampling: Sampling = Sampling(),
        compiler: RuleCompiler | str | None = Boosted(),
        rewards: Rewards = Rewards(),
        bound: Bound = Bound(),
        decide: decision.Procedure = decision.decide,
        at_impasse: ImpasseHandler | None = None,
        rehearse: bool = True,
        repair: bool = True,
        frozen: bool = False,
        write: Callable[[str], object] | None = None,
        plugins: Iterable[PluginSource] | PluginSource = (),
    ) -> None:
        # First, so that unpickling imports a plug-in's file before it meets the functions in it.
        self.plugins: list[Plugin] = []
        self.seed, self.rehearse, self.at_impasse = int(seed), rehearse, at_impasse
        self.engine = Engine(decide=decide, write=_write if write is None else write)
        self.rulebook, self.events = Rulebook(self.engine), events.Events()
        if not (isinstance(rewards, Rewards) and isinstance(bound, Bound)):
            raise CogarchError("give these as rewards=Rewards(goal=...), bound=Bound(states=...)")
        if isinstance(plugins, str) or not isinstance(plugins, Iterable):
            plugins = [plugins]
        given = list(map(load_plugin, plugins))
        self.learning = Learning(
            self.rulebook,
            self.events,
            as_learner(learner, given),
            as_compiler(compiler, given),
            rewards,
            bound,
            repair,
            frozen,
            sampling,
        )
        self.body: Body | None = None
        self._rolls = 0  # times that a world has been handed dice
        self._closed = True
        self._fit = PerceptFit(self.rulebook)
        self._suspects = Suspects()
        for plugin in given:
            self.add_plugin(plugin)

    def __getstate__(self) -> tuple[dict[str, Any], object]:
        return vars(self), self.engine.write

    def __setstate__(self, state: tuple[dict[str, Any], Any]) -> None:
        vars(self).update(state[0])
        self.engine.write, self.engine.arbiter = state[1], self.body
        if self.body is not None:
            self.engine.attach("world", self.body)

    # Running

    def solve(self, world: World | BatchWorld, title: str = "") -> Episode:
        """Play `world` from its start until it is solved or given up."""
        self.attach(world, title)
        return self.run()

    def attach(self, world: World | BatchWorld, title: str = "") -> None:
        """Begin a new episode in `world`, without taking a step."""
        if not isinstance(world, World | BatchWorld):
            raise CogarchError(f"{world!r:.80} is no instance of a subclass of World")
        if not isinstance(world, World):
            self._attach(world, Planner, title)
        elif is_sampled(world):
            self._attach(self._sampled(world), Imagining if world.reversible else Living, title)
        else:
            self._attach(Batched(world, self.percepts), Planner, title)

    def evaluate(self, world: World, episodes: int = 100, seed: int | None = None) -> Evaluation:
        """Play `world` by the rules alone, without learning. Any episode under way is dropped."""
        if not isinstance(world, World) or episodes < 1:
            raise CogarchError("evaluate needs a plain World or Simulator, and 1 episode or more")
        planner = self._attach(self._sampled(world, seed), StepPlanner, "evaluation")
        self._closed = True
        self.engine.halt()
        try:
            return planner.evaluate(episodes, world.horizon or self.learning.bound.steps)
        finally:
            world.put_back()

    def run(self, decisions: int | None = None) -> Episode:
        """Go on for so many decisions, or to the end. It can go on after an exception too."""
        limit = None if decisions is None else index(decisions)
        return self._advance(lambda: self.engine.run(limit))

    def step(self) -> Episode:
        """Run one phase of the decision cycle."""
        return self._advance(self.engine.step)

    def listen(self, event: str, listener: Callable[..., object]) -> None:
        """Call `listener` at each `event`. docs/plugins.md lists them, with what each is given."""
        if event not in (known := (*events.EVENTS, *control.EVENTS)):
            raise CogarchError(f"there is no event {event!r}; {nearest(event, known)}")
        if event in events.EVENTS:
            self.events.listeners.setdefault(event, []).append(listener)
        else:
            self.engine.listen(event, listener)

    # Rules

    def add_rules(self, rules: str | Path | Callable[..., object], *, advice: bool = False) -> None:
        """Add Soar text, a file (a Path, or a name ending in .soar), or a Python `production`.

        A rule replaces any of the same name. As `advice` they rank with the learned rules, and are
        repaired like them. Raise SourceError, and add nothing, if there is a mistake.
        """
        if callable(rules):
            if advice:
                raise CogarchError("a Python production cannot be advice, which must be saved")
            self.add_plugin(rules)
            return
        program = read_rules(rules, self.engine.functions)
        if advice:
            self.rulebook.plant([rule._replace(origin=LEARNED) for rule in program.rules])
        else:
            self.rulebook.load(program)
        self._rules_changed()

    def add_function(
        self, body: Callable[..., object], *, name: str = "", side_effect: bool = False
    ) -> None:
        """Let rules call `body`. One with a `side_effect` is not called in a problem space."""
        code = None if name or side_effect else declared(body)
        code = code or Declared(as_function(body, name, side_effect))
        self.add_plugin(Plugin(code.name, code=(code,)))

    def add_plugin(self, source: PluginSource) -> None:
        """Add the productions and functions of a plug-in, all or nothing."""
        plugin = load_plugin(source)
        self.rulebook.load(plugin.program(self.engine.functions))
        self.engine.functions.update(plugin.functions)
        self.plugins = [*(other for other in self.plugins if other != plugin), plugin]
        self._rules_changed()

    def remove_plugin(self, source: PluginSource) -> None:
        """Excise the productions of a plug-in, and forget it. Its functions stay."""
        plugin = load_plugin(source)
        if plugin not in self.plugins:
            raise CogarchError(f"the agent does not have the plug-in {plugin.name}")
        theirs = {rule.name for rule in plugin.program(self.engine.functions).rules}
        for rule in self.rulebook.written():
            if rule.name in theirs:
                self.excise(rule.name)
        self.plugins.remove(plugin)

    def excise(self, name: str) -> None:
        """Remove a written or learned rule."""
        self.rulebook.excise(name)
        self._rules_changed()

    @property
    def rules(self) -> list[LearnedRule]:
        """The learned rules, the most useful first. Planted ones come before them."""
        return ranked(self.rulebook.learned.values())

    def compile(self) -> None:
        """Compile all experience now, rather than when it is next due."""
        learning = self.learning
        if learning.experience.titles:
            random = np.random.default_rng([self.seed % 2**64, learning.experience.tally.seen])
            learning.compile(learning.compiler or Boosted(), random)

    def suspects(self) -> dict[str, tuple[int, int]]:
        """Return written rules that keep leading to failure: how often, in how many problems."""
        return self._suspects.found()

    # Looking inside

    @property
    def episode(self) -> Episode:
        """The present or latest problem."""
        return self._body.episode

    @property
    def percepts(self) -> Percepts:
        """The percepts that the agent's rules and cases are about."""
        return self.rulebook.percepts

    @property
    def working(self) -> WorkingMemory:
        """Working memory, with every percept in it, whether or not a rule tests it."""
        if self.body is not None and self.body.link.operators:
            self.body.link.show(self.body.rows, range(len(self.percepts)))
        return self.engine.working

    def why(self, subject: int | str | None = None) -> View:
        """Explain step number `subject` (from 1), or the rule of that name.

        By default, explain the latest step, or why the agent gave up.
        """
        from cogarch.workbench import agents

        return agents.why(self, subject)

    def why_not(self, rule: str, step: int | None = None) -> WhyNot:
        """Show the first condition of `rule` that failed at a step, by default the latest."""
        from cogarch.workbench import agents

        return agents.why_not(self, rule, step)

    def __repr__(self) -> str:
        problems, rules = self.learning.experience.tally.problems, len(self.rulebook.learned)
        return f"<Agent: problems={problems}, learned rules={rules}>"

    def _repr_html_(self) -> str:
        from cogarch.workbench import agents

        return agents.agent_view(self)._repr_html_()

    # Knowledge

    def save(self, path: AnyPath) -> None:
        """Write the learned rules and the experience behind them, atomically."""
        self.knowledge.write(path)

    @property
    def knowledge(self) -> Knowledge:
        """What `save` writes."""
        return Knowledge.of(self.learning, self.plugins)

    @classmethod
    def load(cls, path: AnyPath, **settings: Any) -> Agent:
        """Return an agent with the knowledge in a file, and the `settings` that `Agent` takes."""
        knowledge, agent = Knowledge.read(path), cls(**settings)
        if absent := missing(knowledge.plugins, agent.plugins):
            raise KnowledgeError(
                f"{path} needs plug-ins that are missing: {', '.join(absent)}. "
                "Give each with --plugin, or in plugins=[...]"
            )
        knowledge.restore(agent.learning)
        agent._fit.file = path
        return agent

    @property
    def _body(self) -> Body:
        if self.body is None:
            raise CogarchError("the agent has no world yet: call solve or attach")
        return self.body

    def _sampled(self, world: World, seed: int | None = None) -> Sampled:
        if world.chance:  # a frozen agent counts no problems, yet its episodes must differ
            self._rolls += seed is None
            own = [self.seed % 2**64, self.learning.experience.tally.problems, self._rolls]
            world.dice = np.random.default_rng(own if seed is None else int(seed) % 2**64)
        return Sampled(world, self.percepts, self.learning.rewards)

    def _attach(self, batched: BatchWorld, kind: type[Planning], title: str) -> Planning:
        rulebook, problems = self.rulebook, self.learning.experience.tally.problems
        self._fit.adopt(batched)
        batched.reset()
        self._fit.check_file(batched)
        rulebook.adopt(batched.rules)
        # Each problem has dice of its own, so that a frozen agent's do not depend on the order.
        random = np.random.default_rng([self.seed % 2**64, problems])
        self.engine.reset()
        self.engine.seed(int(random.integers(2**31)))
        episode = Episode(str(title) or f"problem {problems + 1}", batched)
        self.body = self.engine.arbiter = None
        self.engine.detach("world")
        planner = kind(episode, self.learning, random)
        self.body = self.engine.arbiter = Body(planner, self.rehearse, self.at_impasse)
        self.engine.attach("world", self.body)
        self._closed = False
        return planner

    def _advance(self, run: Callable[[], object]) -> Episode:
        episode, began = self.episode, time.perf_counter()
        try:
            run()
        finally:
            episode.seconds += time.perf_counter() - began
        if not self._closed and (stop := self.engine.stop) and stop in _STOPS:
            self._close(episode, stop)
        return episode

    def _close(self, episode: Episode, stop: str) -> None:
        self._closed = True
        if not episode.over:
            episode.reason, episode.note = "deadlock", _STOPS[stop]
        self.engine.halt()
        if not self.learning.frozen:  # the tally is saved, so the next dice follow from it alone
            self.learning.experience.tally.problems += 1
            self._rolls = 0
        involved, failed = self._body.planner.involved, episode.reason == "deadlock"
        for report in self._suspects.count(involved, failed):
            warnings.warn(report, LearningWarning, stacklevel=4)
        world = self._body.world
        if not episode.solved and type(world) is Batched and (cause := world.unrepeatable()):
            warnings.warn(cause, LearningWarning, stacklevel=4)
        if doubt := self._fit.doubt():
            warnings.warn(doubt, SourceWarning, stacklevel=4)
        self.events.announce("after_problem", episode)

    def _rules_changed(self) -> None:
        if self.body is not None and not self._closed:
            self.body.rules_changed()


def _write(text: str) -> None:
    print(text, end="")
