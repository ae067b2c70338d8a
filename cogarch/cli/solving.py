"""What every `solve` command does: play problems in order, print the results, and save."""

from __future__ import annotations

import json
import os
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from cogarch.blame import blaming
from cogarch.cli.console import progress, say, warn
from cogarch.cli.keeping import keeping, say_what_is_kept
from cogarch.cli.options import SolveOptions
from cogarch.errors import CogarchError

if TYPE_CHECKING:
    from cogarch import Agent, Episode
    from cogarch.workbench import Scene
    from cogarch.workbench.page.replay import Replay
    from cogarch.workbench.page.report import Report

AnyProblem = TypeVar("AnyProblem")
FEW_ACTIONS = 20  # up to so many are spelled out


class Attempt(NamedTuple):
    """What became of one problem. Unlike an episode, it can be sent between processes."""

    fields: dict[str, Any]  # what --json prints: `solved`, `expanded` and `impasses` at least
    line: str  # what people are shown, if anything
    extra: Any = None  # for the command's own files
    file: str = ""  # that the problem came from, if its title does not say
    replay: Replay | None = None  # for --report; `solve_all` adds it

    @classmethod
    def of(cls, episode: Episode, **answer: object) -> Attempt:
        """Describe `episode`. `answer` adds the world's own fields, such as `plan=[...]`."""
        fields = {
            "problem": episode.title,
            "solved": episode.solved,
            **answer,
            "expanded": episode.expanded,
            "impasses": len(episode.impasses),
            "seconds": round(episode.seconds, 6),
            "reason": episode.reason,
            **({"inner": episode.inner} if episode.inner else {}),
        }
        if not episode.solved:
            return cls(fields, f"{episode.title}: {episode.reason}: {episode.note}")
        steps = len(episode.steps)
        effort = f"steps: {steps:,}, impasses: {len(episode.impasses):,}"
        spelled = f": {', '.join(map(str, episode.actions))}" if 0 < steps <= FEW_ACTIONS else ""
        return cls(fields, f"{episode.title}: solved ({effort}){spelled}")


def solve_all(
    problems: Sequence[AnyProblem],
    options: SolveOptions,
    start: Callable[[], Agent],
    play: Callable[[Agent, AnyProblem], Attempt],
    record: Callable[[AnyProblem, Attempt], object] | None = None,
    noun: str | None = "problem",
    scene: Scene | None = None,
) -> int:
    """Play `problems` in order, as `options` say. Return the exit status: 1 if any is unsolved.

    start   makes the agent. With `--jobs` it runs in each process, as `play` does
    play    has the agent play one problem. The reason "invalid" marks one that was malformed
    record  is given each result, in order and in this process, to write the command's own files
    noun    is what the closing summary calls a problem; with None there is no summary
    scene   draws the world for `--report`, in place of its picture, facts or text
    """
    if options.jobs > 1 and not options.frozen:
        raise CogarchError("--jobs needs --frozen: an agent that learns plays one at a time")
    if options.jobs > 1 and options.trace:
        raise CogarchError("--trace follows one agent, so it cannot be used with --jobs")
    saver, agent = options.saver(), start()
    if options.trace:
        show = warn if options.as_json else say
        agent.listen("after_problem", lambda episode: show(episode.trace()))
    play, report = _reporting(play, scene, noun) if options.report else (play, None)
    if options.jobs > 1:
        attempts = _in_processes(problems, options.jobs, agent.plugins, start, play)
    else:
        attempts = (play(agent, problem) for problem in problems)
    results: list[dict[str, Any]] = []
    began = time.perf_counter()
    with ExitStack() as stack, keeping(agent, saver) as save_if_due:
        if report and (page := options.report):
            stack.callback(report.write, page)
        bars = stack.enter_context(progress())
        task = bars.add_task("Solving", total=len(problems))
        agent.listen("on_progress", lambda episode: bars.update(task, description=_doing(episode)))
        for attempt, problem in zip(attempts, problems, strict=True):
            bars.update(task, description="Solving", advance=1)
            results.append(attempt.fields)
            if record:
                record(problem, attempt)
            if report:
                report.add(_outcome(attempt), attempt.replay)
            _print(attempt, options.as_json)
            save_if_due()
        agent.settle()
    if not options.as_json:
        if noun:
            _summarise(results, time.perf_counter() - began, noun)
        say_what_is_kept(agent, saver)
    return 0 if all(result["solved"] for result in results) else 1


def _doing(episode: Episode) -> str:
    practised = f", {episode.practised:,} in practice" * bool(episode.practised)
    return f"{episode.title[-40:]}: {episode.expanded:,} states{practised}"


def _reporting(
    play: Callable[[Agent, AnyProblem], Attempt], scene: Scene | None, noun: str | None
) -> tuple[Callable[[Agent, AnyProblem], Attempt], Report]:
    from cogarch.workbench import Scene
    from cogarch.workbench.page.replay import replay
    from cogarch.workbench.page.report import Report

    shown = scene or Scene()

    def play_and_explain(agent: Agent, problem: AnyProblem) -> Attempt:
        if (attempt := play(agent, problem)).fields.get("reason") == "invalid":
            return attempt
        return attempt._replace(replay=replay(agent, agent.learning.rewards, shown))

    return play_and_explain, Report(shown, noun or "problem")


def _outcome(attempt: Attempt) -> dict[str, Any]:
    """The first of an attempt's fields is its title."""
    fields = attempt.fields
    effort = {key: fields.get(key) for key in ("reason", "expanded", "impasses")}
    note = attempt.line if effort["reason"] == "invalid" else ""
    return {"title": next(iter(fields.values())), "file": attempt.file, "note": note, **effort}


def _print(attempt: Attempt, as_json: bool) -> None:
    if as_json:
        print(json.dumps(attempt.fields))
        if attempt.fields.get("reason") == "invalid":
            warn(attempt.line)
    elif attempt.line:
        say(attempt.line)
    sys.stdout.flush()


def _summarise(results: Sequence[dict[str, Any]], seconds: float, noun: str) -> None:
    """Print how many problems were solved, and whether the effort fell as the agent learned."""
    from statistics import fmean

    reasons = Counter(result["reason"] for result in results if not result["solved"])
    unsolved = ", ".join(f"{count:,} {reason}" for reason, count in reasons.items())
    solved = f"Solved {len(results) - reasons.total():,} of {len(results):,} in {seconds:.1f} s"
    say(f"{solved} ({unsolved})." if unsolved else f"{solved}.")

    expanded = [result["expanded"] for result in results]
    effort = f"{fmean(expanded):,.0f} states expanded a {noun}"
    if (fifth := len(results) // 5) > 1:
        first, last = fmean(expanded[:fifth]), fmean(expanded[-fifth:])
        effort += f" (first {fifth:,}: {first:,.0f}; last {fifth:,}: {last:,.0f})"
    if inner := fmean(result.get("inner", 0) for result in results):
        effort += f", and {inner:,.0f} steps tried inside subgoals"
    alone = sum(result["solved"] and not result["impasses"] for result in results)
    say(f"{effort}; {alone:,} solved with no impasse.")


def _in_processes(problems: Sequence[Any], jobs: int, *work: Any) -> Iterator[Attempt]:
    from pickle import PicklingError

    from joblib import Parallel, delayed

    call = Path.cwd(), time.time_ns()
    tasks = (delayed(_play_here)(call, *work, problem) for problem in problems)
    try:
        yield from Parallel(min(jobs, len(problems)), return_as="generator")(tasks)
    except PicklingError as error:
        raise CogarchError("--jobs needs problems that can be pickled; leave it out") from error


# joblib keeps its processes between calls, when the folder and the files may have changed.
_agent_of_call: dict[tuple[Path, int], Agent] = {}


def _play_here(
    call: tuple[Path, int],
    plugins: object,  # unpickled first, which imports the files that the rest may come from
    start: Callable[[], Agent],
    play: Callable[[Agent, AnyProblem], Attempt],
    problem: AnyProblem,
) -> Attempt:
    with blaming():  # here, since a traceback does not leave its process
        if call not in _agent_of_call:
            os.chdir(call[0])
            _agent_of_call.clear()
            _agent_of_call[call] = start()
        return play(_agent_of_call[call], problem)
