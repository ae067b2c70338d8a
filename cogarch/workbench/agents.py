"""What an agent with a world says of itself: `Agent.why`, `Agent.why_not`, and its summaries."""

from __future__ import annotations

from collections import Counter

from cogarch.engine import Engine
from cogarch.engine.decision import Procedure, decide
from cogarch.engine.scratch import scratch
from cogarch.errors import CogarchError, nearest
from cogarch.impasses.episode import Episode, Step
from cogarch.rules.learned import LearnedRule
from cogarch.rules.written import shape_of
from cogarch.workbench.decisions import Why, weigh
from cogarch.workbench.matches import WhyNot, in_working_memory, moment, on_options
from cogarch.workbench.proposing import with_subgoals
from cogarch.workbench.rule_views import explain_rule, rule_row, rule_table
from cogarch.workbench.steps import (
    UNDECIDED,
    explain_choice,
    explain_step,
    option_names,
    percepts_at,
    scene,
    step_numbered,
)
from cogarch.workbench.subject import Inspectable
from cogarch.workbench.view import Part, Row, View, brief, counted, listed
from cogarch.world import OPEN
from cogarch.world.link import OptionLink
from memories.preference import Preference
from memories.productions import ACCEPTABLE, Production

BASES = {
    "advice": "advice of learned rules",
    "values": "values from an impasse",
    "circle": "trace memory, after a circle",
    "handler": "at_impasse",
    "trial": "a trial",
}


def why(agent: Inspectable, subject: int | str | None = None) -> View:
    """Explain a step, a rule by its name, or else the latest step or the reason for giving up."""
    if isinstance(subject, str):
        return explain_rule(rule_named(agent, subject))
    episode = agent.episode
    if _is_next(episode, subject) or (subject is None and (gave_up(episode) or not episode.steps)):
        return explain_present(agent)
    return explain_step(episode, -1 if subject is None else subject, agent.engine.decide)


def why_not(agent: Inspectable, name: str, number: int | None = None) -> WhyNot:
    """Hold a rule against a step; by default the present state or, once solved, the last step."""
    rule, episode = rule_named(agent, name), agent.episode
    remembers = agent.rulebook.routes.remembers
    if isinstance(rule, LearnedRule):
        shape = rule.shape
    else:
        shape = shape_of(rule, agent.rulebook.percepts, agent.engine.functions)
    in_rete = name in agent.engine.recognition
    now = number is None and (not _finished(episode) or (in_rete and remembers))
    if now or _is_next(episode, number):
        step, when = present_step(agent), moment(agent.engine)
        if in_rete:
            return in_working_memory(agent.engine, name, when)
    else:
        step = step_numbered(episode, -1 if number is None else number)
        when = "at the last step" if number in (None, -1) else f"at step {number}"
    if shape is not None:
        step = with_subgoals(step)
        rows = percepts_at(episode.world, step, agent.rulebook.percepts) if step.operators else ()
        names = option_names(episode.world, step).values()
        return on_options(
            shape, dict(zip(names, map(agent.rulebook.percepts.decode, rows), strict=True)), when
        )
    if remembers:
        raise CogarchError(
            f"{name} may test what operators had put in working memory by then, which is gone: "
            "go to that step with a Workbench, and ask there"
        )
    return in_working_memory(_rebuilt(agent, step), name, when)


def rule_named(agent: Inspectable, name: str) -> LearnedRule | Production:
    """Return a learned or written rule. Raise CogarchError if there is none of that name."""
    written = {rule.name: rule for rule in agent.rulebook.written()}
    if rule := agent.rulebook.learned.get(name) or written.get(name):
        return rule
    if repairs := [why for repaired, why in agent.learning.repairs if repaired == name]:
        raise CogarchError(f"{name} is no longer a rule. Its last repair was: {repairs[-1]}")
    hint = nearest(name, [*written, *agent.rulebook.learned])
    raise CogarchError(f"no rule is called {name}: {hint}")


def gave_up(episode: Episode) -> bool:
    """Return whether the agent stopped short, rather than the world ending the episode."""
    return episode.reason not in (None, "ended")


def sees(agent: Inspectable) -> bool:
    """Return whether a world has been perceived."""
    return agent.arbiter is not None and bool(agent.engine.input_link.elements)


def present_step(agent: Inspectable) -> Step:
    """Return the step that the agent is about to take, or is still deciding on."""
    arbiter, engine = agent.arbiter, agent.engine
    if arbiter is None or not sees(agent):
        raise CogarchError("the agent has not perceived a world yet: solve one, or take a step")
    selected = engine.operator(engine.top_state)
    chosen = UNDECIDED if selected is None else arbiter.link.numbers.get(selected, UNDECIDED)
    steps = arbiter.episode.steps
    if steps and steps[-1].operators is arbiter.link.operators:  # taken, and not yet perceived
        return steps[-1]
    step = arbiter.step_for(chosen)
    stale = [each for each in step.written if steps and each.value in steps[-1].operators]
    if stale:  # it stopped on arrival, before any rule had fired
        proposals = [Preference(ACCEPTABLE, each, None, stale[0].source) for each in step.operators]
        return step._replace(written=proposals, advice=())
    return step


def explain_present(agent: Inspectable) -> Why:
    """Explain the state that the agent is in, and which rules to suspect if it has given up."""
    step, episode, procedure = present_step(agent), agent.episode, agent.engine.decide
    taken = bool(episode.steps) and step is episode.steps[-1]
    preface = "The problem is solved." if episode.solved else ""
    if gave_up(episode) and agent.arbiter:
        preface = f"The agent gave up ({episode.reason}): {episode.note}."
        steps: dict[str, list[str]] = {
            name: [] for name in sorted(agent.arbiter.workspace.judge.involved)
        }
        for number, each in enumerate(episode.steps, 1):
            for name in _deciding_rules(each, procedure):
                steps.setdefault(name, []).append(str(number))
        suspects = (
            f"{name} (removed a candidate at step {listed(numbers)})" if numbers else name
            for name, numbers in sorted(steps.items(), key=lambda pair: not pair[1])
        )
        if steps:
            preface += f" Written rules that had a say: {listed(suspects, 8)}."
    return explain_choice(episode, step, len(episode.steps) - taken, procedure, preface)


def episode_view(episode: Episode, procedure: Procedure = decide, shown: int = 16) -> View:
    """Show an episode's steps, with who decided each and where the impasses were."""
    impasses: dict[int, list[str]] = {}
    for each in episode.impasses:
        words = f"{each.kind}: {counted(each.expanded, 'state')}, {each.ending}"
        impasses.setdefault(each.step, []).append(words)
    rows: list[Row] = []
    for index, (step, action) in enumerate(zip(episode.steps, episode.actions, strict=True)):
        written = step.basis != "circle" and not procedure(step.written).impasse
        rules = listed(_deciding_rules(step, procedure), 2) if written else ""
        alone = "the only option" if len(step.actions) == 1 else "written rules"
        rows.append(
            {
                "step": index + 1,
                "action": str(action),
                "decided by": rules or (alone if written else BASES.get(step.basis, alone)),
                "subgoal": str(step.goals[-1]) if step.goals else None,
                "impasse": "; ".join(impasses.pop(index, ())),
            }
        )
    rows += [{"step": index + 1, "impasse": "; ".join(words)} for index, words in impasses.items()]
    ending = "solved" if episode.solved else episode.reason or "under way"
    effort = counted(len(episode.steps), "step"), counted(len(episode.impasses), "impasse")
    summary = f"{', '.join(effort)}, {counted(episode.expanded, 'state')} expanded."
    note = f" It stopped: {episode.note}." if episode.note else ""
    parts: list[Part] = [summary + note, brief(rows, shown)]
    if episode.steps:
        first = episode.steps[0]
        parts.insert(1, scene(episode.world, first.state, [first.actions[first.chosen]], 0))
    return View(f"{episode.title}: {ending}", parts, rows)


def agent_view(agent: Inspectable) -> View:
    """Sum up an agent: its parts, its experience, and its most useful rules."""
    learning, rules = agent.learning, agent.rules
    origins = Counter(rule.origin for rule in agent.rulebook.written())
    origins.update("planted" if rule.planted else "learned" for rule in rules)
    held = ", ".join(f"{count:,} {origin}" for origin, count in origins.items())
    facts = {
        "problems": learning.experience.tally.problems,
        "rules": held or "none",
        "learner": type(learning.learner).__name__,
        "compiler": type(learning.compiler).__name__ if learning.compiler else "none",
        "percepts": agent.rulebook.percepts.name
        or listed(percept.name for percept in agent.rulebook.percepts),
        "frozen": learning.frozen or None,
    }
    parts: list[Part] = [brief([facts])]
    if rules:
        parts += ["Its most useful rules:", rule_table([rule_row(rule) for rule in rules[:5]])]
    return View("Agent", parts, [facts])


def _deciding_rules(step: Step, procedure: Procedure) -> list[str]:
    candidates, _ = weigh(step.written, {p.value: "" for p in step.written}, procedure)
    return list(dict.fromkeys(rule for each in candidates.values() for rule in each.rules))


def _is_next(episode: Episode, number: int | None) -> bool:
    """Whether this is the step that the agent has yet to take, or gave up at."""
    return number == len(episode.steps) + 1 and not _finished(episode)


def _finished(episode: Episode) -> bool:
    return bool(episode.steps) and episode.over and not gave_up(episode)


def _rebuilt(agent: Inspectable, step: Step) -> Engine:
    """Return a scratch engine whose working memory is as it was when `step` was to be decided."""
    engine = scratch(agent.engine)
    link = OptionLink(engine, agent.rulebook.percepts)
    link.offer(len(step.operators), OPEN)
    link.show(
        percepts_at(agent.episode.world, step, agent.rulebook.percepts),
        range(len(agent.rulebook.percepts)),
    )
    while engine.phase != "decide" and not engine.halted:
        engine.step()
    return engine
