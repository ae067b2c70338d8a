"""The agent: the decision cycle, a world, and the learning that joins them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import replace
from operator import index
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from cogarch.agent.parts import as_compiler, as_learner, as_parts
from cogarch.agent.runner import Runner
from cogarch.engine import Engine, control, decision
from cogarch.errors import CogarchError, nearest
from cogarch.files import AnyPath
from cogarch.impasses.arbiter import ImpasseHandler, WorldArbiter
from cogarch.impasses.episode import Episode
from cogarch.impasses.evaluation import Evaluation
from cogarch.knowledge.archive import KnowledgeError
from cogarch.knowledge.contents import Knowledge
from cogarch.knowledge.settings import restored
from cogarch.language import read_rules
from cogarch.learning import events
from cogarch.learning.boosting import Boosted
from cogarch.learning.compiler import RuleCompiler
from cogarch.learning.loop import Learning
from cogarch.listing import PolicyTable, ValueTable
from cogarch.plugins import Plugin, PluginSource, load_plugin, missing
from cogarch.rules.learned import LearnedRule, ranked
from cogarch.rules.python_rules import Declared, as_function, declared
from cogarch.rules.rulebook import Rulebook
from cogarch.workbench import View, WhyNot, agents
from cogarch.world import BatchWorld, Percepts, World
from learners.sampling import Sampling
from learners.space import Bound, Learner, Rewards
from learners.sweep import Sweep
from memories.productions import LEARNED
from memories.working import WorkingMemory

if TYPE_CHECKING:
    from cogarch.learning.distilling import Distillation


class Agent:
    """Solves problems by its productions, and learns new ones where those cannot decide.

    learner     runs in the problem space of an impasse: an instance, or a registered name
    sampling    learns in its place where a world has chance, rewards of its own, or no way back
    compiler    turns cases into rules, likewise; None never compiles anew
    rewards     of a problem space's terminal states
    bound       on the states, memory, steps and seconds that one problem may take
    decide      the decision procedure for written preferences
    at_impasse  gets an impasse's kind and {action: percepts}; returns an action, or None to learn
    rehearse    checks advice in a problem space before acting on it
    repair      mends learned rules that mislead
    frozen      still resolves impasses, but changes no rule
    without     parts to do without: values, progress, failure, practice, subgoals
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
        without: Sequence[str] | Set[str] | str = (),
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
        given = _loaded(plugins)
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
            as_parts(without),
        )
        self.runner = Runner(self)
        self._marks: set[bytes] = set()  # of the knowledge files that it has loaded or saved
        for plugin in given:
            self.add_plugin(plugin)

    def __getstate__(self) -> tuple[dict[str, Any], object]:
        return vars(self), self.engine.write

    def __setstate__(self, state: tuple[dict[str, Any], Any]) -> None:
        vars(self).update(state[0])
        self.engine.write = state[1]
        self.runner.connect()

    # Running

    def solve(self, world: World | BatchWorld, title: str = "") -> Episode:
        """Play `world` from its start until it is solved or given up."""
        self.attach(world, title)
        return self.run()

    def attach(self, world: World | BatchWorld, title: str = "") -> None:
        """Begin a new episode in `world`, without taking a step."""
        self.runner.attach(world, title)

    def evaluate(self, world: World, episodes: int = 100, seed: int | None = None) -> Evaluation:
        """Play `world` by the rules alone, without learning. Any episode under way is dropped."""
        if not isinstance(world, World) or episodes < 1:
            raise CogarchError("evaluate needs a plain World or Simulator, and 1 episode or more")
        return self.runner.evaluate(world, episodes, seed)

    def run(self, decisions: int | None = None) -> Episode:
        """Go on for so many decisions, or to the end. It can go on after an exception too."""
        limit = None if decisions is None else index(decisions)
        return self.runner.advance(lambda: self.engine.run(limit))

    def step(self) -> Episode:
        """Run one phase of the decision cycle."""
        return self.runner.advance(self.engine.step)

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
        self.runner.rules_changed()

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
        self.runner.rules_changed()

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
        self.runner.rules_changed()

    @property
    def rules(self) -> list[LearnedRule]:
        """The learned rules, the most useful first. Planted ones come before them."""
        return ranked(self.rulebook.learned.values())

    @property
    def policy(self) -> PolicyTable:
        """The learned rules in words."""
        return PolicyTable(self.rules, self.percepts)

    @property
    def values(self) -> ValueTable:
        """The learned rules for how far the goal is, in words."""
        return ValueTable(self.learning.experience.distances.values)

    def compile(self) -> None:
        """Compile all experience now, rather than when it is next due."""
        learning = self.learning
        self.settle()
        if learning.experience.titles:
            random = np.random.default_rng([self.seed % 2**64, learning.experience.tally.seen])
            learning.compile(learning.compiler or Boosted(), random)

    def settle(self) -> None:
        """In a world that gives facts, improve the rules for as long as that helps.

        `save` does so, and so does `solve` before a problem that is far larger than any so far.
        """
        self.runner.settle()

    def distil(self, rules: int | None = None) -> Distillation:
        """Replace the compiled rules by at most so many, refitted, and say what that gives up.

        By default, take the fewest that choose about as well. `compile` brings the others back.
        """
        from cogarch.learning.distilling import distil

        self.settle()
        most, random = (
            None if rules is None else index(rules),
            np.random.default_rng(self.seed % 2**64),
        )
        distillation = distil(self.learning, most, random)
        self.runner.rules_changed()
        return distillation

    def suspects(self) -> dict[str, tuple[int, int]]:
        """Return written rules that keep leading to failure: how often, in how many problems."""
        return self.runner.suspects.found()

    # Looking inside

    @property
    def episode(self) -> Episode:
        """The present or latest problem."""
        return self.runner.present.episode

    @property
    def arbiter(self) -> WorldArbiter | None:
        """What takes that problem's impasses; None before the first."""
        return self.runner.arbiter

    @property
    def percepts(self) -> Percepts:
        """The percepts that the agent's rules and cases are about."""
        return self.rulebook.percepts

    @property
    def working(self) -> WorkingMemory:
        """Working memory, with every percept in it, whether or not a rule tests it."""
        if self.arbiter is not None and self.arbiter.link.operators:
            self.arbiter.link.show(self.arbiter.io.rows, range(len(self.percepts)))
        return self.engine.working

    def why(self, subject: int | str | None = None) -> View:
        """Explain step number `subject` (from 1), or the rule of that name.

        By default, explain the latest step, or why the agent gave up.
        """
        return agents.why(self, subject)

    def why_not(self, rule: str, step: int | None = None) -> WhyNot:
        """Show the first condition of `rule` that failed at a step, by default the latest."""
        return agents.why_not(self, rule, step)

    def __repr__(self) -> str:
        problems, rules = self.learning.experience.tally.problems, len(self.rulebook.learned)
        return f"<Agent: problems={problems}, learned rules={rules}>"

    def _repr_html_(self) -> str:
        return agents.agent_view(self)._repr_html_()

    # Knowledge

    def save(self, path: AnyPath, overwrite: bool = False) -> None:
        """Write the learned rules and the experience behind them, as `Knowledge.write` does."""
        self.settle()
        self.knowledge.write(path, overwrite)

    @property
    def knowledge(self) -> Knowledge:
        """What `save` writes."""
        return replace(Knowledge.of(self.learning, self.plugins), marks=self._marks)

    @classmethod
    def load(cls, path: AnyPath, **settings: Any) -> Agent:
        """Return an agent with the knowledge in a file, and the `settings` that `Agent` takes.

        By default, the learner, compiler, rewards and repair are those that it was saved with.
        """
        knowledge = Knowledge.read(path)
        plugins = settings["plugins"] = _loaded(settings.get("plugins", ()))
        if absent := missing(knowledge.plugins, plugins):
            raise KnowledgeError(
                f"{path} needs plug-ins that are missing: {', '.join(absent)}. "
                "Give each with --plugin, or in plugins=[...]"
            )
        agent = cls(**settings, **restored(knowledge.settings, settings, plugins))
        knowledge.restore(agent.learning)
        agent._marks = knowledge.marks
        agent.runner.fit.file = path
        return agent


def _loaded(plugins: Iterable[PluginSource] | PluginSource) -> list[Plugin]:
    if isinstance(plugins, str) or not isinstance(plugins, Iterable):
        return [load_plugin(plugins)]
    return list(map(load_plugin, plugins))


def _write(text: str) -> None:
    print(text, end="")
