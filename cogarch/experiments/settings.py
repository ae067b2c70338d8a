"""One variant's settings, shared out between the agent and its worlds."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from cogarch.agent.agent import Agent
from cogarch.errors import nearest
from cogarch.experiments.checking import (
    ScenarioError,
    build,
    check_complete,
    checked,
    parameters,
    under,
)
from cogarch.experiments.problems import Domain
from cogarch.experiments.stage import Rules, add_rules
from cogarch.plugins import Plugin, find, load_plugin, names

PARTS = {"learner": "learners", "compiler": "compilers"}
OF_THE_AGENT: dict[str, Any] = {
    **{key: hint for key, hint in parameters(Agent).items() if key not in ("seed", "frozen")},
    **dict.fromkeys(PARTS, object),
}
OF_THE_START: dict[str, Any] = {
    "preset": str,
    "plugins": list[object],
    "load": str | Path,
    "rules": list[Rules],
    "advice": list[str | Path],
}


def resolve(given: Mapping[str, Any], domain: Domain, plugins: Sequence[Plugin]) -> dict[str, Any]:
    """Return `given` checked, with each part that it names made. Its plug-ins follow `plugins`."""
    settings = checked(given, {**parameters(domain.world, 1), **OF_THE_AGENT, **OF_THE_START})
    if "preset" in settings and settings["preset"] not in domain.presets:
        hint = nearest(settings["preset"], domain.presets)
        raise ScenarioError("this world has no such preset", ("preset",), hint)
    with under("plugins"):
        settings["plugins"] = [*plugins, *map(load_plugin, settings.get("plugins", ()))]
    for key in PARTS:
        if key in settings:
            with under(key):
                settings[key] = _part(key, settings[key], settings["plugins"])
    return settings


def _part(key: str, given: Any, plugins: Sequence[Plugin]) -> Any:
    """Make a part from its name, or from a table of its `name` and parameters."""
    if key == "compiler" and (given is None or given is False):
        return None
    if isinstance(given, str):
        given = {"name": given}
    if isinstance(given, dict) and isinstance(given.get("name"), str):
        kind = find(PARTS[key], given["name"], plugins)
        values = {name: value for name, value in given.items() if name != "name"}
        return build(kind, values)
    if isinstance(given, type) or not hasattr(given, "learn" if key == "learner" else "compile"):
        known = ", ".join(names(PARTS[key], plugins))
        cause = f"expected a {key}, its name, or a table with its name, not {given!r:.60}"
        raise ScenarioError(cause, hint=f"the names are {known}")
    return given


@dataclass(frozen=True)
class Variant:
    """Resolved settings, over those of the preset that they name."""

    make_world: Callable[..., Any]
    settings: Mapping[str, Any]

    @classmethod
    def of(cls, settings: Mapping[str, Any], domain: Domain) -> Variant:
        """Return the variant with these resolved `settings`."""
        preset = domain.presets[settings["preset"]] if "preset" in settings else {}
        settings = {**resolve(preset, domain, ()), **settings}
        check_complete(domain.world, settings, 1)
        return cls(domain.world, dict(sorted(settings.items())))

    @property
    def rules(self) -> list[Rules]:
        """The written rules and the advice that the agent starts with."""
        return [*self.settings.get("rules", ()), *self.settings.get("advice", ())]

    def agent(self, seed: int) -> Agent:
        """Return a new agent. What its rules write is dropped, unless `write` is set."""
        settings = self.settings
        own = {key: settings[key] for key in OF_THE_AGENT if key in settings}
        own.setdefault("write", lambda text: None)
        if "load" in settings:
            with under("load"):
                agent = Agent.load(settings["load"], seed=seed, **own)
        else:
            agent = Agent(seed=seed, **own)
        add_rules(agent, settings.get("rules", ()), settings.get("advice", ()))
        return agent

    def world(self, problem: object, plugins: Sequence[Plugin]) -> Any:
        """Return the world of `problem`. Its maker gets the agent's `plugins`, if it takes any."""
        settings = {**self.settings, "plugins": plugins}
        wanted = {key: settings[key] for key in self._world_keys if key in settings}
        return self.make_world(problem, **wanted)

    @cached_property
    def _world_keys(self) -> list[str]:
        taken = (OF_THE_AGENT.keys() | OF_THE_START.keys()) - {"plugins"}
        return [key for key in parameters(self.make_world, 1) if key not in taken]
