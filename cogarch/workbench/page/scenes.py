"""How the page shows a world: by its own drawing, by its facts, or as text."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from typing import Any

from cogarch.errors import CogarchError
from cogarch.impasses.episode import Episode
from cogarch.workbench.picture import Picture, shortened
from cogarch.workbench.states import state_text
from cogarch.workbench.steps import Pictured
from cogarch.world import BatchWorld, States
from cogarch.world.facts import FactWorld
from memories.option_rules import OptionRule

Data = dict[str, Any]  # as JSON holds it
LONGEST_TEXT = 4_000  # of a state


class Scene:
    """Gives the data for one of the `scenes` in page.js. A subclass may add one, in `script`."""

    script = ""

    def whole(self, episode: Episode) -> tuple[Data, Sequence[object]]:
        """Return what holds throughout, with the scene's `kind`; and a view of each state."""
        world, steps = episode.world, episode.steps
        moments = [*((s.state, s.actions, s.chosen) for s in steps), (world.state, (), -1)]
        if isinstance(world, Pictured):
            return {"kind": "picture"}, [world.picture(*moment).address for moment in moments]
        states = [state for state, _, _ in moments]
        if callable(draw := getattr(getattr(world, "world", None), "picture", None)):
            return {"kind": "picture"}, [_address(draw(world.snapshot(each))) for each in states]
        if isinstance(world, FactWorld):
            return _facts(world, states)
        texts = (state_text(world.snapshot(state))[:LONGEST_TEXT] for state in states)
        return {"kind": "text"}, [*texts]

    def option(self, world: BatchWorld, actions: Sequence[int]) -> object:
        """Return what the script needs to draw a candidate: one action, or a subgoal's several."""
        return None

    def rule(self, shape: OptionRule) -> object:
        """Return what the script needs to show what a rule tests."""
        return None


def _address(drawn: object) -> str:
    if isinstance(drawn, Picture):
        return drawn.address
    if not (isinstance(drawn, str) and "<svg" in drawn):
        raise CogarchError(f"picture must give a Picture or SVG text, not {drawn!r:.60}")
    return "data:image/svg+xml;base64," + base64.b64encode(drawn.encode()).decode()


def _facts(world: FactWorld, states: list[States]) -> tuple[Data, Sequence[object]]:
    """Facts go by their place in one list. A state's view is those that came, and that went."""
    problem, universe = world.problem, world.problem.universe
    places: dict[int, int] = {}
    views, before = [], set[int]()
    for state in states:
        atoms = [*universe.static.tolist(), *problem.facts(state).items.tolist()]
        now = {places.setdefault(atom, len(places)) for atom in atoms}
        views.append((sorted(now - before), sorted(before - now)))
        before = now
    goal = [places.setdefault(atom, len(places)) for atom in universe.goal.tolist()]
    facts = map(universe.fact, places)
    texts = [shortened(f"{name}({', '.join(map(str, rest))})", 200) for name, *rest in facts]
    return {"kind": "facts", "facts": texts, "goal": goal}, views
