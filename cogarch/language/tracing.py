"""What a run shows as it goes: decisions, phases, firings, and changes to the memories."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Final

from cogarch.engine.control import PHASES
from cogarch.language import memory_text as text
from cogarch.language.printer import show
from cogarch.language.rule_groups import kind_of

if TYPE_CHECKING:
    from cogarch.engine import Engine
    from memories.productions import Production
    from memories.trace import Decision, Instantiation
    from memories.working import Element

FIRINGS: Final = {"default", "user", "chunks", "justifications", "template"}
LEVELS: Final = [set(), {"decisions"}, {"phases"}, FIRINGS, {"wmes"}, {"preferences"}]
TITLES: Final = {"decide": "Decision", "apply": "Application"}
KINDS: Final = {"justification": "justifications", "templates": "template"}


def retrace(engine: Engine) -> None:
    """Listen for just what `engine.session` asks for, so that the rest costs nothing."""
    engine.attach("trace", Tracer(engine))


class Tracer:
    """A module that gives lines to `session.say`."""

    def __init__(self, engine: Engine) -> None:
        self.engine, self.session = engine, engine.session
        self.traced = self.session.traced
        self.known: list[Element] = engine.working.elements() if "wmes" in self.traced else []

    def hooks(self) -> dict[str, Callable[..., object]]:
        session, traced = self.session, self.traced
        hooks: dict[str, Callable[..., object]] = {}
        if session.breaking_rules:
            hooks["before_firing"] = self.before_firing
        if session.write is None and session.show is None and not session.log_file:
            return hooks
        if traced & {"phases", "wmes"}:
            for phase in PHASES:
                hooks[f"before_{phase}"] = partial(self.phase, phase, "")
                hooks[f"after_{phase}"] = partial(self.phase, phase, "END ")
        if "wmes" in traced:
            hooks["wave"] = self.changes
        if traced & {"decisions", "wmes"}:
            hooks |= {"after_decision": self.decision, "reset": self.start}
        if traced & {*FIRINGS, "preferences"} or session.watched_rules:
            hooks["before_firing"] = self.before_firing
            hooks |= {"after_firing": self.after_firing, "after_retraction": self.retraction}
        if traced & {"learning", "full-learning"}:
            hooks["after_chunk"] = self.chunk
        return hooks

    def save(self) -> None:
        return None

    def load(self, saved: object) -> None:
        """A copy has no tracer."""

    def say(self, *lines: str) -> None:
        if not self.engine.control.muted:
            for line in lines:
                self.session.say(line)

    def start(self) -> None:
        self.known = []
        self.changes()
        if "decisions" in self.traced:
            self.say(text.state_line(self.engine.stack.states[0], 0))

    def phase(self, phase: str, end: str) -> None:
        self.changes()
        if "phases" in self.traced:
            self.say(f"--- {end}{TITLES.get(phase, phase.title())} Phase ---")

    def changes(self) -> None:
        """Show how working memory differs from when this was last called."""
        if "wmes" not in self.traced:
            return
        before, self.known = self.known, self.engine.working.elements()
        last = before[-1].timetag if before else 0
        self.say(*(f"=>WM: {text.element_text(e)}" for e in self.known if e.timetag > last))
        self.say(*(f"<=WM: {text.element_text(e)}" for e in before if not e.present))

    def decision(self, made: Decision) -> None:
        self.changes()
        if "decisions" not in self.traced:
            return
        if made.operator is None:
            self.say(text.state_line(self.engine.stack.states[-1], made.number))
        else:
            self.say(text.operator_line(made.depth, made.operator, made.number))

    def follows(self, rule: Production) -> bool:
        kind = kind_of(rule)
        return KINDS.get(kind, kind) in self.traced or rule.name in self.session.watched_rules

    def announce(self, verb: str, match: Instantiation) -> None:
        if self.follows(match.production):
            detail = "timetags" if "timetags" in self.traced else ""
            detail = "wmes" if "fullwmes" in self.traced else detail
            matched = [f" {line}" for line in text.match_lines(match.elements, detail)]
            self.say(f"{verb} {match.production.name}", *matched)

    def preferences(self, sign: str, match: Instantiation) -> None:
        name = match.production.name
        if "preferences" in self.traced or name in self.session.watched_rules:
            self.say(*(f"{sign} {text.preference_text(p)} ({name})" for p in match.preferences))

    def before_firing(self, match: Instantiation) -> None:
        self.announce("Firing", match)
        if match.production.name in self.session.breaking_rules:
            self.say(f"Interrupted by {match.production.name}")
            self.engine.control.interrupt()

    def after_firing(self, match: Instantiation) -> None:
        self.preferences("+", match)

    def retraction(self, match: Instantiation) -> None:
        if match.preferences:
            self.announce("Retracting", match)
            self.preferences("-", match)

    def chunk(self, rule: Production) -> None:
        self.say(f"Learning new rule {rule.name}")
        if "full-learning" in self.traced:
            self.say(show(rule))
