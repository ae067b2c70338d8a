"""Stepping through an agent or a plain Soar program, and looking into its memories."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from pathlib import Path
from typing import Literal, get_args

from cogarch.engine import Engine
from cogarch.errors import CogarchError, nearest
from cogarch.language import load, read_rules
from cogarch.rules.learned import LearnedRule
from cogarch.workbench import agents, graphs, memories
from cogarch.workbench.decisions import explain_decision, instead_of_operator, operator_name
from cogarch.workbench.matches import WhyNot, in_working_memory, moment
from cogarch.workbench.picture import Picture
from cogarch.workbench.rule_views import explain_rule
from cogarch.workbench.steps import explain_choice, scene
from cogarch.workbench.subject import Coupled, Inspectable
from cogarch.workbench.view import Code, Part, View, counted, listed
from cogarch.workbench.watch import Watch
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
        self,
        subject: Inspectable | Coupled | Engine | str | Path,
        world: World | BatchWorld | None = None,
    ) -> None:
        self.agent: Inspectable | None = None
        if isinstance(subject, str | Path):
            self.engine = Engine(write=lambda text: print(text, end=""))
            load(self.engine, read_rules(subject))
        elif isinstance(subject, Engine):
            self.engine = subject
        elif isinstance(subject, Coupled):
            self.engine = subject.engine
        else:
            self.agent, self.engine = subject, subject.engine
        if world is not None:
            if self.agent is None:
                raise CogarchError("only an Agent can be put in a world")
            self.agent.attach(world)
        self._watch = Watch(self.engine, self.agent)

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

    def run_until(self, done: Callable[[], bool]) -> View:
        """Run phases until `done()`, which is asked before each, or up to a breakpoint."""
        watch = self._watch
        with watch.listening():
            while not (watch.hits or self.engine.halted or done()):
                (self.agent or self.engine).step()
                if self.engine.stop in STOPS:
                    watch.hits[STOPS[self.engine.stop]] = None
        return self._status()

    def break_on(self, *, rule: str | None = None, operator: str | None = None) -> None:
        """Stop after the phase in which `rule` fires, or in which `operator` is selected.

        An operator is given by its `^name`, or by its action as the world prints it.
        """
        if rule is None and operator is None:
            raise CogarchError("a breakpoint needs a rule or an operator")
        if rule is not None:
            self._watch.rule_breaks.add(self._rule(rule).name)
        if operator is not None:
            self._watch.operator_breaks.add(str(operator))

    def clear_breakpoints(self) -> None:
        """Remove all breakpoints."""
        self._watch.rule_breaks, self._watch.operator_breaks = set(), set()

    def excise(self, name: str) -> None:
        """Remove a rule."""
        (self.agent or self.engine).excise(name)

    # The four memories

    def working(self, identifier: str | None = None) -> View:
        """Show working memory; or one object in it, such as "S1", with the rules behind it."""
        return memories.working_view(self._revealed(), identifier)

    def preferences(self) -> View:
        """Show the preferences for the operator of each state, learned rules' advice among them."""
        step = self._watch.present()
        if self.agent is None or step is None:
            return memories.preference_view(self.engine, {})
        advice = [
            (candidate.name, say)
            for candidate in agents.explain_present(self.agent).candidates
            for say in candidate.says
            if say.source in ("learned", "planted")
        ]
        return memories.preference_view(self.engine, self._watch.option_names(step), advice)

    def recognition(self, pattern: str = "*") -> View:
        """List the rules whose names fit `pattern`, in which `*` stands for anything."""
        rules: list[LearnedRule | Production] = [*self.engine.recognition]
        if self.agent:
            rules = [*self.agent.rulebook.written(), *self.agent.rules]
        return memories.recognition_view(rules, pattern)

    def trace(self) -> View:
        """List the past decisions."""
        names = {
            made.number: self._watch.heard[made].past.names[made.operator]
            for made in self.engine.trace
            if made in self._watch.heard and made.operator is not None
        }
        if self.agent and self.agent.arbiter:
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
        heard = self._watch.heard.get(made) if made else None
        if agent and subject is None and (heard is None or agents.gave_up(agent.episode)):
            return agents.why(agent)
        if made is None:
            span = f"has decisions {min(trace)} to {max(trace)}" if trace else "is empty"
            raise CogarchError(f"there is no decision {subject or 'yet'}: trace memory {span}")
        if heard is None:
            raise CogarchError(f"this workbench did not listen to decision {made.number}")
        if agent and heard.step:
            return explain_choice(agent.episode, heard.step, heard.steps, procedure)
        return explain_decision(heard.past, procedure)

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
        watch, phases = self._watch, itertools.count()
        watch.decisions = watch.impasses = 0

        def done() -> bool:
            run = {"phase": next(phases), "decision": watch.decisions, "impasse": watch.impasses}
            return count is not None and run[unit] >= count

        return self.run_until(done)

    def _status(self) -> View:
        engine, watch = self.engine, self._watch
        made = engine.trace.decisions[-1] if len(engine.trace) else None
        title = "No decision yet."
        if made is not None:
            result = instead_of_operator(made)
            if made.operator is not None:
                names = watch.heard[made].past.names if made in watch.heard else {}
                result = names.get(made.operator) or operator_name(made.operator)
            title = f"Decision {made.number}: {result}."
        lines = [f"Stopped: {listed(watch.hits)}."] if watch.hits and not engine.halted else []
        lines += [f"Fired: {listed(watch.fired, 6)}."] if watch.fired else []
        parts: list[Part] = [" ".join(lines)]
        onward = "Halted." if engine.halted else f"Next is the {engine.phase} phase."
        if self.agent and self.agent.arbiter and (episode := self.agent.episode).over:
            steps = counted(len(episode.steps), "step")
            onward = f"Solved in {steps}." if episode.solved else f"Over: {episode.note}."
        if self.agent and self.agent.arbiter:
            parts.append(self._scene(self.agent.episode.world))
        return View(f"{title} {onward}", parts)

    def _scene(self, world: BatchWorld) -> Code:
        step = self._watch.present()
        if step is None or step.state is not world.state:
            return scene(world, world.state)
        return scene(world, step.state, step.actions, step.chosen)

    def _rule(self, name: str) -> LearnedRule | Production:
        if self.agent:
            return agents.rule_named(self.agent, name)
        return self.engine.recognition[self.engine.known_rule(name)]

    def _revealed(self) -> Engine:
        if self.agent:
            _ = self.agent.working  # puts in the percepts that no rule tests
        return self.engine
