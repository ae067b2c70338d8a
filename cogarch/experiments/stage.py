"""A stage: problems that the agent plays in turn, after some changes to its rules."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

from cogarch.errors import nearest
from cogarch.experiments.checking import ScenarioError, under
from cogarch.experiments.problems import Generated, Problem
from cogarch.plugins import PluginSource, load_plugin

if TYPE_CHECKING:
    from cogarch.agent.agent import Agent

Rules = str | Path | Callable[..., object]  # as `Agent.add_rules` takes them


@dataclass(frozen=True)
class Stage:
    """Problems to play, which are worlds, or what the scenario's `world` makes worlds of.

    frozen       the agent changes no rule
    shuffle      each seed plays the problems in an order of its own
    checkpoints  a copy of the agent also plays the stage when it has learned from so many problems
    excise       rules to remove first: a name, or the start of some names and then `*`
    unplug       plug-ins to remove, with their productions
    plugins      plug-ins to add
    rules        written rules to add; they stay for the later stages
    advice       likewise, but they rank with the learned rules

    >>> [problem.title for problem in Stage("test", ["a", Problem("hard", "b")]).drawn(seed=0)]
    ['1', 'hard']
    """

    name: str
    problems: Sequence[Any] | Generated
    _: KW_ONLY
    frozen: bool = False
    shuffle: bool = False
    checkpoints: Sequence[int] = ()
    excise: Sequence[str] = ()
    unplug: Sequence[PluginSource] = ()
    plugins: Sequence[PluginSource] = ()
    rules: Sequence[Rules] = ()
    advice: Sequence[Rules] = ()

    def __post_init__(self) -> None:
        for key in ("problems", "checkpoints", "excise", "unplug", "plugins", "rules", "advice"):
            given = getattr(self, key)
            if isinstance(given, str) or not isinstance(given, Sequence | Generated):
                raise ScenarioError(f"expected a list, not {given!r:.60}", (key,))
        if not len(self.problems):
            raise ScenarioError(f"the stage {self.name} has no problem to play")
        if self.checkpoints and not self.frozen:
            raise ScenarioError("only a frozen stage can have checkpoints", ("checkpoints",))
        if self.shuffle and isinstance(self.problems, Generated):
            raise ScenarioError("generated problems already differ by seed", ("shuffle",))

    def loaded(self) -> Stage:
        """Return this stage with each plug-in that it names loaded."""
        with under("unplug"):
            unplug = [load_plugin(source) for source in self.unplug]
        with under("plugins"):
            return replace(self, unplug=unplug, plugins=[*map(load_plugin, self.plugins)])

    def drawn(self, seed: int) -> Iterator[Problem]:
        """Yield the problems as they come under `seed`."""
        series = f"{seed}/{self.name}"
        if isinstance(self.problems, Generated):
            return self.problems.problems(series)
        problems = [
            each if isinstance(each, Problem) else Problem(str(number), each)
            for number, each in enumerate(self.problems, 1)
        ]
        if self.shuffle:
            Random(series).shuffle(problems)
        return iter(problems)

    def prepare(self, agent: Agent, early: bool = False) -> None:
        """Change the agent's rules. If it is `early`, what is to go need not be there yet."""
        agent.learning.frozen = self.frozen
        for pattern in self.excise:
            names = [*agent.rulebook.learned, *(rule.name for rule in agent.rulebook.written())]
            meant = [name for name in names if _matches(name, pattern)]
            if not (meant or early):
                cause = f"no rule is called {pattern}"
                raise ScenarioError(cause, ("excise",), nearest(pattern, names))
            for name in meant:
                agent.excise(name)
        with under("unplug"):
            for plugin in self.unplug:
                if early and plugin not in agent.plugins:
                    continue
                agent.remove_plugin(plugin)
        with under("plugins"):
            for plugin in self.plugins:
                agent.add_plugin(plugin)
        add_rules(agent, self.rules, self.advice)


def add_rules(agent: Agent, rules: Iterable[Rules], advice: Iterable[Rules]) -> None:
    """Give the agent written `rules` and `advice`."""
    for key, sources in (("rules", rules), ("advice", advice)):
        with under(key):
            for source in sources:
                agent.add_rules(source, advice=key == "advice")


def _matches(name: str, pattern: str) -> bool:
    return name.startswith(pattern[:-1]) if pattern.endswith("*") else name == pattern
