"""An episode as data for the page: each step, its candidates, and all that the rules said."""

from __future__ import annotations

import json
from collections.abc import Callable, Hashable
from functools import lru_cache, partial
from typing import NamedTuple

from cogarch.impasses.episode import Step
from cogarch.listing.sentences import in_a_sentence
from cogarch.rules.learned import LearnedRule
from cogarch.workbench.agents import explain_present, present_step
from cogarch.workbench.decisions import TRACE_MEMORY, Candidate, Why
from cogarch.workbench.page.scenes import Data, Scene
from cogarch.workbench.reasons import subgoal_began
from cogarch.workbench.rule_views import rule_text
from cogarch.workbench.steps import explain_step, search_behind
from cogarch.workbench.subject import Inspectable
from cogarch.world import BatchWorld
from cogarch.world.sampled import Sampled
from learners.space import Rewards
from memories.productions import Production

MOST_SHOWN = 40  # candidates of a step
MOST_WEIGHED = 100_000  # candidates in a problem; the steps after them are only played
PLAINLY = {
    "value unknown": "not explored to the end",
    "no better": "just as short",
    "advice: lower sum": "lower advice",
    "advice: no better": "equal advice",
}


class Replay(NamedTuple):
    """A problem for the page. A candidate names what rules say by their places in `says`."""

    problem: Data
    says: list[str]  # as JSON


def replay(agent: Inspectable, rewards: Rewards, scene: Scene) -> Replay:
    """Return the episode that `agent` has just played."""
    episode, world = agent.episode, agent.episode.world
    says: dict[Hashable, int] = {}

    def explained(why: Why, step: Step) -> Data:
        ways, options = _ways(world, step), []
        for each in why.ranked[:MOST_SHOWN]:
            said = ((s.rule, s.words, s.number, why.rules.get(s.rule)) for s in each.says)
            places = [says.setdefault(say, len(says)) for say in said]
            drawn = scene.option(world, ways[each.name]()) if each.name in ways else None
            value = each.value if isinstance(world, Sampled) else _steps(each.value, rewards)
            numbers = (None if n is None else round(n, 3) for n in (each.advice, value))
            fate = each.fate if isinstance(world, Sampled) else _plainly(each)
            options.append([each.name, drawn, fate, *numbers, places])
        more = len(why.candidates) - len(options)
        words = {"reason": why.reason, "pursuit": why.pursuit, "background": why.background}
        return {**words, "grounds": why.grounds, "options": options, "more": more}

    frames, weighed = [], 0
    for index, (step, action) in enumerate(zip(episode.steps, episode.actions, strict=True)):
        frame: Data = {"reason": "The page is too long to explain this step.", "options": []}
        if weighed < MOST_WEIGHED:
            why = explain_step(episode, index + 1, agent.engine.decide)
            frame, weighed = explained(why, step), weighed + len(why.candidates)
        search = search_behind(episode, index)
        frame |= {"search": search and search.step, "began": subgoal_began(episode.steps, index)}
        frames.append({**frame, "action": str(action)})
    frames.append({"reason": "Solved.", "options": []})
    if not episode.solved:
        frames[-1] = explained(explain_present(agent), present_step(agent))
    whole, views = scene.whole(episode)
    impasses = {impasse.step for impasse in episode.impasses}
    for index, (frame, view) in enumerate(zip(frames, views, strict=True)):
        frame |= {"view": view, "impasse": index in impasses}
    problem = {"scene": whole, "frames": frames, "studied": episode.studied}
    problem |= {"practised": episode.practised, "rewarded": isinstance(world, Sampled)}
    problem["subgoals"] = any(step.choice for step in episode.steps)
    return Replay(problem, [_say(scene, *say) for say in says])  # type: ignore[misc]


def as_json(data: object) -> str:
    """With no `<` in it, no title can end the script element that it lies in."""
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")


def _ways(world: BatchWorld, step: Step) -> dict[str, Callable[[], list[int]]]:
    """Return, by a candidate's name, what gives its real actions: a subgoal has several."""
    if (choice := step.choice) is None:
        return {str(world.action(each)): partial(list, [each]) for each in step.actions}
    named, steps = choice.abstraction.action, choice.abstraction.steps
    actions = step.actions if choice.done else choice.actions
    return {str(named(each)): partial(steps, step.state, each) for each in actions}


def _plainly(candidate: Candidate) -> str:
    """The page gives steps to the goal in place of values, so its outcomes speak of those."""
    if candidate.outcome == "lower value":
        return "a longer way" if (candidate.value or 0) > 0 else "does not get there"
    if candidate.rules == (TRACE_MEMORY,):
        return "not on the way found"
    return PLAINLY.get(candidate.outcome, candidate.fate)


def _steps(value: float | None, rewards: Rewards) -> float | None:
    """Return the steps to the goal that a value stands for: 0 if it loses, -1 if it goes back."""
    if value is None or value <= 0:
        return value and -1
    return max(int(rewards.steps(value)), 1)


@lru_cache(maxsize=16_384)  # problem after problem is decided by the same rules
def _say(
    scene: Scene, name: str, words: str, number: float | None, rule: LearnedRule | Production | None
) -> str:
    said: Data = {"rule": name, "words": words, "number": number, "text": rule and rule_text(rule)}
    if isinstance(rule, LearnedRule) and rule.shape and rule.percepts is not None:
        said |= {"if": in_a_sentence(rule, rule.percepts), "tests": scene.rule(rule.shape)}
    return as_json(said)
