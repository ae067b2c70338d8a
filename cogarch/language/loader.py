"""Giving a program to an engine, all or nothing."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from cogarch.errors import SourceError
from cogarch.language.collector import collector_paused
from cogarch.language.commands import Activation, MultiAttribute, Seed, Setting, Singleton
from cogarch.language.program import Excision, Program
from cogarch.language.source import warn
from cogarch.modules.forgetting import Decay, Forgetting
from memories.productions import CHUNK, WRITTEN, Production

if TYPE_CHECKING:
    from cogarch.engine import Engine


@collector_paused()
def load(engine: Engine, program: Program) -> None:
    """Apply the program's steps in order. If one would fail, raise before anything changes."""
    _check_excisions(engine, program)
    settings = engine.settings
    for step in program.steps:
        if isinstance(step, Production):
            if not engine.add(step):
                _report_duplicate(step)
        elif isinstance(step, Excision):
            for name in _excised(step, _rules_of(engine)):
                engine.excise(name)
        elif isinstance(step, Setting):
            setattr(settings, step.name, step.value)
        elif isinstance(step, Singleton):
            others = [pattern for pattern in settings.singletons if pattern != step.pattern]
            settings.singletons = others if step.removed else [*others, step.pattern]
        elif isinstance(step, MultiAttribute):
            settings.multi_attributes[step.attribute] = step.values
        elif isinstance(step, Seed):
            engine.seed(step.seed)
        elif callable(step):
            step(engine)
    chosen: dict[str, Any] = dict(step for step in program.steps if isinstance(step, Activation))
    decay = Decay(**chosen)
    if decay.activation and decay.forgetting:
        engine.attach("wma", Forgetting(engine, decay))


def _rules_of(engine: Engine) -> dict[str, Production]:
    return {rule.name: rule for rule in engine.recognition}


def _check_excisions(engine: Engine, program: Program) -> None:
    rules = _rules_of(engine)
    for step in program.steps:
        if isinstance(step, Production):
            rules[step.name] = step
        elif isinstance(step, Excision):
            if not step.group and step.name not in rules:
                raise step.if_absent
            for name in _excised(step, rules):
                del rules[name]


def _excised(excision: Excision, rules: dict[str, Production]) -> list[str]:
    if not excision.group:
        return [excision.name] if excision.name in rules else []
    return [name for name, rule in rules.items() if excision.name in _groups_of(rule)]


def _groups_of(rule: Production) -> tuple[str, ...]:
    if "default" in rule.flags:
        return ("all", "default")
    if rule.origin == CHUNK:
        return ("all", "task", "chunks")
    return ("all", "task", "user") if rule.origin == WRITTEN else ("all", "task")


def _report_duplicate(rule: Production) -> None:
    cause = f"{rule.name} is the same as an earlier rule, and is dropped as in Soar"
    warn(SourceError(cause, *(rule.place or ("<text>", 0, 0))))
