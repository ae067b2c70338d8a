"""One self-contained page that replays solutions, with the rules behind each step."""

from __future__ import annotations

import base64
import functools
import hashlib
import json
import re
from collections.abc import Hashable, Iterable
from importlib import resources
from string import Template
from typing import TYPE_CHECKING, Any, NamedTuple

from cogarch import Agent, LearnedRule
from cogarch.files import AnyPath, write_atomically
from cogarch.workbench import Picture, Why, explain_present, explain_step, rule_text, tag
from scenarios.sokoban.board import Board
from scenarios.sokoban.diagram import demands
from scenarios.sokoban.pictures import TILE, ground, piece
from scenarios.sokoban.world import Sokoban

if TYPE_CHECKING:
    from scenarios.sokoban.setup import Result

Data = dict[str, Any]  # as JSON holds it


class Replay(NamedTuple):
    """A level for the page. A preference names its rule by its place in `rules`."""

    level: Data
    rules: list[str]  # as JSON


def replay(agent: Agent) -> Replay:
    """Return the episode that `agent` has just played."""
    episode, world = agent.episode, agent.episode.world
    assert isinstance(world, Sokoban)
    rules: dict[Hashable, int] = {}
    moves = re.findall("." if world.moves else "[a-z]*[A-Z]", world.solution)
    impasses = {impasse.step for impasse in episode.impasses}
    frames = []
    for index, step in enumerate(episode.steps):
        why = explain_step(episode, index + 1, agent.engine.decide)
        frame = _frame(why, world, step.actions, rules)
        frames.append({**frame, "moves": moves[index], "impasse": index in impasses})
    last: Data = {"summary": "Solved.", "options": []}
    if not episode.solved:
        last = _frame(
            explain_present(agent), world, world.options(world.state).actions.tolist(), rules
        )
    frames.append({**last, "moves": "", "impasse": len(frames) in impasses})
    return Replay({**_start(world.maze.board), "frames": frames}, [*map(_rule, rules)])


class Report:
    """Gathers levels as they are played, and writes the page."""

    def __init__(self) -> None:
        self._levels: list[str] = []
        self._rules: dict[str, int] = {}  # each is on the page once

    def add(self, result: Result) -> None:
        """Add a level that was played with `Setup.replay` set."""
        level, rules = result.replay or ({"frames": []}, [])
        places = [self._rules.setdefault(rule, len(self._rules)) for rule in rules]
        outcome = {"title": result.level, "reason": result.reason, "note": result.note}
        effort = {"expanded": result.expanded, "impasses": result.impasses}
        self._levels.append(_json({**level, **outcome, **effort, "rules": places}))

    def write(self, path: AnyPath) -> None:
        """Write the page, atomically."""
        page, style, script = (
            resources.files(__package__).joinpath(f"report.{kind}").read_text(encoding="utf-8")
            for kind in ("html", "css", "js")
        )
        pieces = (tag("g", piece(name), id=name) for name in ("box", "box-on-goal", "player"))
        levels, rules = ",".join(self._levels), ",".join(self._rules)
        filled = Template(page).substitute(
            style=style,
            script=script,
            digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            pieces="".join(pieces),
            data=f'{{"tile":{TILE},"levels":[{levels}],"rules":[{rules}]}}',
        )
        with write_atomically(path) as file:
            file.write(filled.encode())


def _start(board: Board) -> Data:
    still = Picture(board.width * TILE, board.height * TILE, ground(board), "walls and goals")
    return {
        "size": (board.width, board.height),
        "ground": still.address,
        "goals": sorted(board.goals),
        "boxes": sorted(board.boxes),
        "player": board.player,
    }


def _frame(why: Why, world: Sokoban, actions: Iterable[int], rules: dict[Hashable, int]) -> Data:
    """Return a step. The rules that it names are added to `rules`, which numbers them."""
    known = {str(action): action for action in map(world.action, actions)}
    options = []
    for candidate in why.ranked:
        says = []
        for say in candidate.chief_says():
            rule = why.rules.get(say.rule)
            says.append((say.rule, say.words, rule and rules.setdefault(rule, len(rules))))
        numbers = (None if n is None else round(n, 3) for n in (candidate.advice, candidate.value))
        action, hidden = known.get(candidate.name), len(candidate.says) - len(says)
        options.append([candidate.name, action, candidate.fate, *numbers, says, hidden])
    return {"summary": why.summary, "options": options}


@functools.lru_cache(maxsize=2048)  # level after level is decided by the same rules
def _rule(rule: Any) -> str:
    shape = rule.shape if isinstance(rule, LearnedRule) else None
    return _json({"text": rule_text(rule), "cells": list(demands(shape)) if shape else []})


def _json(data: Data) -> str:
    """With no `<` in it, no title can end the script element that it lies in."""
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
