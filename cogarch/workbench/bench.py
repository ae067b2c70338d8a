"""Stepping through an agent or a plain Soar program, and looking into its memories."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from cogarch.engine import Engine
from cogarch.episode import Step
from cogarch.errors import CogarchError, nearest
from cogarch.functions import text_of
from cogarch.language import load, read_rules
from cogarch.workbench import agents, graphs, memories
from cogarch.workbench.decisions import Ballot, explain_decision, operator_name
from cogarch.workbench.matches import WhyNot, in_working_memory, moment
from cogarch.workbench.picture import Picture
from cogarch.workbench.rules import explain_rule
from cogarch.workbench.steps import UNDECIDED, explain_choice, option_names, percepts_at, scene
from cogarch.workbench.view import Code, Part, View, counted, listed
from memories.symbols import Symbol
from memories.trace import Decision, Instantiation

if TYPE_CHECKING:
    from cogarch.agent import Agent
    from cogarch.learning.rules import LearnedRule
    from cogarch.world import BatchWorld, World
    from memories.productions import Production

Unit = Literal["phase", "decision", "impasse"]
STOPS = {"halt": "it has halted", "interrupt": "a rule interrupted", "goal-depth": "max-goal-depth"}


class Workbench:
    """Runs an agent in a `world`, an engine, or a Soar program: a .soar file, or its text.

    It listens only while it is running its subject, so it costs nothing at other times.

    >>> bench = Workbench("sp {greet (state <s> ^superstate nil) --> (<s> ^operator hello +)}")
    >>> bench.step()
    Decision 1: hello. Next is the apply phase.
    Fired: greet.
    >>> bench.why().summary
    'It is the only candidate.'
    """

    def __init__(
        self, subject: Agent | Engine | str | Path, world: World | BatchWorld | None = None
    ) -> None:
        self.agent: Agent | None = None
        if isinstance(subject, str | Path):
            self.engine = Engine(write=lambda text: print(text, end=""))
            load(self.engine, read_rules(subject))
        elif isinstance(subject, Engine):
            self.engine = subject
        else:
            self.agent, self.engine = subject, subject.engine
        if world is not None:
            if self.agent is None:
                raise CogarchError("only an Agent can be put in a world")
            self.agent.attach(world)
        self._rule_breaks: set[str] = set()
        self._operator_breaks: set[str] = set()
        self._ballots: OrderedDict[Decision, tuple[Ballot, Step | None, int]] = OrderedDict()
        self._fired: dict[str, None] = {}
        self._reached: dict[str, None] = {}  # units that have ended, since the last phase began
        self._hits: dict[str, None] = {}
        self._offer: object = None  # the options that were last held against the breakpoints

    # Running

    def step(self, unit: Unit = "decision", count: int = 1) -> View:
        """Run `count` phases, decisions or impasses, or up to a breakpoint. Say where it is."""
        if unit not in get_args(Unit):
            hint = nearest(str(unit), get_args(Unit))
            raise CogarchError(f"a step is a phase, a decision or an impasse, not {unit!r}: {hint}")
        return self._advance(unit, count)

    def run(self, decisions: int | None = None) -> View:
        """Run up to a breakpoint or the end, or for at most so many decisions."""
        return self._advance("decision", decisions)

    def break_on(self, *, rule: str | None = None, operator: str | None = None) -> None:
        """Stop after the phase in which `rule` fires, or in which `operator` is selected.

        An operator is given by its `^name`, or by its action as the world prints it.
        """
        if rule is None and operator is None:
            raise CogarchError("a breakpoint needs a rule or an operator")
        if rule is not None:
            self._rule_breaks.add(self._rule(rule).name)
        if operator is not None:
            self._operator_breaks.add(str(operator))

    def clear_breakpoints(self) -> None:
        """Remove all breakpoints."""
        self._rule_breaks, self._operator_breaks = set(), set()

    def excise(self, name: str) -> None:
        """Remove a rule."""
        (self.agent or self.engine).excise(name)

    # The four memories

    def working(self, identifier: str | None = None) -> View:
        """Show working memory; or one object in it, such as "S1", with the rules behind it."""
        return memories.working_view(self._revealed(), identifier)

    def preferences(self) -> View:
        """Show the preferences for the operator of each state, learned rules' advice among them."""
        step = self._present()
        if self.agent is None or step is None:
            return memories.preference_view(self.engine, {})
        advice = [
            (candidate.name, say)
            for candidate in agents.explain_present(self.agent).candidates
            for say in candidate.says
            if say.source in ("learned", "planted")
        ]
        return memories.preference_view(self.engine, self._option_names(step), advice)

    def recognition(self, pattern: str = "*") -> View:
        """List the rules whose names fit `pattern`, in which `*` stands for anything."""
        rules: list[LearnedRule | Production] = [*self.engine.recognition]
        if self.agent:
            rules = [*self.agent.rulebook.written(), *self.agent.rules]
        return memories.recognition_view(rules, pattern)

    def trace(self) -> View:
        """List the past decisions."""
        names = {
            made.number: self._ballots[made][0].names[made.operator]
            for made in self.engine.trace
            if made in self._ballots and made.operator is not None
        }
        if self.agent and self.agent.body:
            episode = self.agent.episode
            names |= {
                s.decision: str(a) for s, a in zip(episode.steps, episode.actions, strict=True)
            }
        return memories.trace_view(self.engine, names)

    def working_picture(self, most: int = 30) -> Picture:
        """Draw the `most` objects of working memory that are nearest to the lowest state."""
        return graphs.working_picture(self._revealed(), most)

    # Why and why not

    def why(self, subject: int | str | None = None) -> View:
        """Explain a decision by its number, a rule by its name, or else the latest decision."""
        agent, procedure = self.agent, self.engine.decide
        if isinstance(subject, str):
            return explain_rule(self._rule(subject))
        trace = {made.number: made for made in self.engine.trace}
        made = trace.get(self.engine.decisions if subject is None else subject)
        if (
            agent
            and subject is None
            and (agents.gave_up(agent.episode) or made not in self._ballots)
        ):
            return agents.why(agent)
        if made is None:
            span = f"has decisions {min(trace)} to {max(trace)}" if trace else "is empty"
            raise CogarchError(f"there is no decision {subject or 'yet'}: trace memory {span}")
        if made not in self._ballots:
            raise CogarchError(
                f"decision {made.number} was made while this workbench did not listen"
            )
        ballot, step, index = self._ballots[made]
        if agent and step:
            return explain_choice(agent.episode, step, index, procedure)
        return explain_decision(ballot, procedure)

    def why_not(self, rule: str) -> WhyNot:
        """Show the first condition of `rule` that fails now."""
        if self.agent:
            return agents.why_not(self.agent, rule)
        return in_working_memory(self.engine, rule, moment(self.engine))

    def __repr__(self) -> str:
        return repr(self._status())

    def _repr_html_(self) -> str:
        return self._status()._repr_html_()

    def _advance(self, unit: Unit, count: int | None) -> View:
        if count is not None and count < 0:
            raise CogarchError(f"cannot run {count} {unit}s")
        self._fired, self._hits, done = {}, {}, 0
        with self._listening():
            while done != count and not self._hits and not self.engine.halted:
                self._reached = {"phase": None}
                (self.agent or self.engine).step()
                done += unit in self._reached
                if self.engine.stop in STOPS:
                    self._hits[STOPS[self.engine.stop]] = None
        return self._status()

    @contextmanager
    def _listening(self) -> Iterator[None]:
        listeners: dict[str, Callable[..., None]] = {
            "after_firing": self._note_firing,
            "after_propose": self._note_option_rules,
            "after_decision": self._note_decision,
        }
        for event, listener in listeners.items():
            self.engine.listen(event, listener)
        try:
            yield
        finally:
            for event, listener in listeners.items():
                self.engine.unlisten(event, listener)

    def _note_firing(self, instantiation: Instantiation) -> None:
        self._note_rule(instantiation.production.name)

    def _note_rule(self, name: str) -> None:
        self._fired[name] = None
        if name in self._rule_breaks:
            self._hits[f"{name} fired"] = None

    def _note_option_rules(self) -> None:
        """Rules that arrays match make no event, so ask their matchers about each new state."""
        step = self._present()
        if (
            self.agent is None
            or step is None
            or not step.operators
            or step.operators is self._offer
        ):
            return
        self._offer, rulebook = step.operators, self.agent.rulebook
        rows = percepts_at(self.agent.episode.world, step)
        for matcher in filter(None, (rulebook.routes().written, rulebook.advisers().matcher)):
            for index in sorted(set(matcher.matches(rows)[1].tolist())):
                self._note_rule(matcher.rules[index].name)

    def _note_decision(self, made: Decision) -> None:
        engine = self.engine
        state = engine.states[made.depth - (2 if made.impasse else 1)]
        preferences, step = engine.preferences.operator_preferences(state), self._present()
        names = {p.value: operator_name(p.value) for p in preferences}
        names |= self._option_names(step)
        ballot = Ballot(made, state, preferences, names, engine.operator(state))
        about_options = step is not None and step.chosen != UNDECIDED and made.depth == 1
        index = len(self.agent.episode.steps) if self.agent else 0
        self._ballots[made] = ballot, step if about_options else None, index
        if len(self._ballots) > engine.settings.trace_bound:
            self._ballots.popitem(last=False)
        self._reached["decision"] = None
        if made.impasse:
            self._reached["impasse"] = None
        if made.operator is not None and self._operator_breaks:
            known = {names[made.operator], text_of(made.name or made.operator)}
            if self.agent and step and about_options:
                row = percepts_at(self.agent.episode.world, step)[step.chosen]
                known.add(str(self.agent.percepts.decode(row).get("name")))
            for name in sorted(known & self._operator_breaks):
                self._hits[f"{name} was selected"] = None

    def _status(self) -> View:
        engine = self.engine
        made = engine.trace.decisions[-1] if len(engine.trace) else None
        title = "No decision yet."
        if made is not None:
            result = f"{made.attribute} {made.impasse} impasse" if made.impasse else "wait"
            if made.operator is not None:
                names = self._ballots[made][0].names if made in self._ballots else {}
                result = names.get(made.operator) or operator_name(made.operator)
            title = f"Decision {made.number}: {result}."
        lines = [f"Stopped: {listed(self._hits)}."] if self._hits and not engine.halted else []
        lines += [f"Fired: {listed(self._fired, 6)}."] if self._fired else []
        parts: list[Part] = [" ".join(lines)]
        onward = "Halted." if engine.halted else f"Next is the {engine.phase} phase."
        if self.agent and self.agent.body and (episode := self.agent.episode).over:
            steps = counted(len(episode.steps), "step")
            onward = f"Solved in {steps}." if episode.solved else f"Over: {episode.note}."
        if self.agent and self.agent.body:
            parts.append(self._scene(self.agent.episode.world))
        return View(f"{title} {onward}", parts)

    def _scene(self, world: BatchWorld) -> Code:
        step = self._present()
        if step is None or step.state is not world.state:
            return scene(world, world.state)
        return scene(world, step.state, step.actions, step.chosen)

    def _present(self) -> Step | None:
        return agents.present_step(self.agent) if self.agent and agents.sees(self.agent) else None

    def _option_names(self, step: Step | None) -> dict[Symbol, str]:
        return option_names(self.agent.episode.world, step) if self.agent and step else {}

    def _rule(self, name: str) -> LearnedRule | Production:
        if self.agent:
            return agents.rule_named(self.agent, name)
        return self.engine.recognition[self.engine.known_rule(name)]

    def _revealed(self) -> Engine:
        if self.agent:
            _ = self.agent.working  # puts in the percepts that no rule tests
        return self.engine
