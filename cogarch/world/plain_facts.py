"""A plain Python world that gives facts, as a problem that percepts can be invented for."""

from __future__ import annotations

import copy
import difflib
from collections.abc import Collection, Hashable, Iterable, Mapping, Set
from typing import Any

import numpy as np

from cogarch.world.batch import Options
from cogarch.world.batched import Batched
from cogarch.world.checks import checked_offer
from cogarch.world.facts import FactWorld
from cogarch.world.plain import World, WorldError
from cogarch.world.simulator import Simulator
from learners.graph import GOAL, OPEN
from learners.relational.given import Readings
from learners.relational.universe import END, Array, AtomTable, Ragged, Signature, Universe
from learners.space import States
from memories.percepts import Percepts

MOST_ARGUMENTS = 32
_NONE = np.empty(0, np.int32)


def gives_facts(world: World) -> bool:
    """Return whether `world` describes its states by facts, and its options by their objects."""
    if not callable(getattr(world, "facts", None)):
        return False
    options, goal = world.options(world.begin()), getattr(world, "goal", None)
    of_facts = isinstance(goal, Set | list) and all(isinstance(fact, tuple) for fact in goal)
    return not isinstance(options, Mapping) or (
        of_facts and all(isinstance(o, tuple) for o in options)
    )


class _States(Batched):
    """Numbers a world's states and actions. Its options may be a list, and have no percepts."""

    def __init__(self, world: World) -> None:
        super().__init__(world, Percepts())

    def enter(self, state: Any) -> tuple[States, int]:
        *row, kind = self._row(state)
        return np.array([row], np.uint32), kind

    def offer(self, number: int) -> Mapping[Any, Mapping[str, object]]:
        offer: Any = self.world.options(self._snapshots[number])
        if isinstance(offer, Mapping) or not isinstance(offer, Iterable):
            return checked_offer(offer, f"{self._name}.options")
        return dict.fromkeys(_hashable(offer, f"{self._name}.options"), _NO_PERCEPTS)

    def number_actions(self, actions: Iterable[Hashable]) -> None:
        for action in actions:
            self._code(action)


class PlainProblem:
    """A `RelationalProblem`: `world` from `start`, to its own goal or to the facts in `goal`."""

    key_size, slowness = 1, 12
    static: Collection[Signature] = ()

    def __init__(self, world: World, start: Any, goal: Iterable[Any] | None = None) -> None:
        self.world, self.states, self._goal = world, _States(world), goal
        self.universe, self._name = Universe([], [], []), type(world).__name__
        self._objects: dict[Hashable, int] = {}
        self._atoms: dict[Any, int] = {}
        self._actions: dict[Any, int] = {}
        self._facts: dict[int, Array] = {}
        self._options: dict[int, Array] = {}
        self._unmet: dict[int, int] = {}
        self._given: dict[int, dict[int, dict[str, Any]]] = {}
        self._held = 0
        wanted = getattr(world, "goal", ()) if goal is None else goal
        self.universe.goal = self._atoms_of(wanted, "goal")
        self._wanted = set(self.universe.goal.tolist())
        self._atoms_of(world.facts(start), "facts")  # type: ignore[attr-defined]  # slips show first
        self.start, kind = self.states.enter(start)
        self.start_kind = int(self._kinds(self.start, np.array([kind], np.uint8)).item())

    def variant(self, state: States, goal: Array | None = None) -> PlainProblem:
        facts = self._goal if goal is None else [*map(self.universe.fact, goal.tolist())]
        # The user may go on to give the same world another start or goal.
        world = self.world if isinstance(self.world, Simulator) else copy.copy(self.world)
        return type(self)(world, self.states.snapshot(state), facts)

    @property
    def nbytes(self) -> int:
        return self.states.nbytes + self._held

    def facts(self, states: States) -> Ragged:
        return _ragged([self._facts_of(number) for number in states[:, 1].tolist()])

    def options(self, states: States) -> Ragged:
        return _ragged([self._options_of(number) for number in states[:, 1].tolist()])

    def given(self, states: States, options: Ragged) -> Readings:
        if not self._given:
            return ()
        numbers = states[:, 1].repeat(np.diff(options.starts)).tolist()
        pairs = zip(numbers, options.items.tolist(), strict=True)
        return [self._given.get(number, {}).get(action, {}) for number, action in pairs]

    def successors(self, states: States, options: Ragged) -> tuple[States, Array]:
        after, kinds = self.states.successors(states, Options(*options))
        return after, self._kinds(after, kinds)

    def unmet(self, states: States) -> Array:
        numbers = states[:, 1].tolist()
        for number in numbers:
            if number not in self._unmet:
                self._unmet[number] = len(self._wanted.difference(self._facts_of(number).tolist()))
        return np.array([self._unmet[number] for number in numbers], np.int64)

    def misspelt_goal(self) -> str | None:
        """Name a relation of the goal that no state has shown, if one much like it has been."""
        shown, wanted = (
            {f"{name}/{len(rest)}" for name, *rest in map(self.universe.fact, atoms.tolist())}
            for atoms in (np.unique(np.hstack([*self._facts.values(), _NONE])), self.universe.goal)
        )
        for relation in sorted(wanted - shown):
            if like := difflib.get_close_matches(relation, sorted(shown), n=1):
                cause = f"{self._name}.goal asks for {relation}, which no state has had"
                return f"{cause}; did you mean {like[0]}? The number counts its objects"
        return None

    def _kinds(self, states: States, kinds: Array) -> Array:
        if self._goal is None:
            return kinds
        return np.where(self.unmet(states), np.where(kinds == GOAL, OPEN, kinds), GOAL).astype(
            np.uint8
        )

    def _facts_of(self, number: int) -> Array:
        if number not in self._facts:
            state = self.states.snapshot(np.array([[0, number]]))
            facts = self._facts[number] = self._atoms_of(self.world.facts(state), "facts")  # type: ignore[attr-defined]
            self._held += facts.nbytes + 200
        return self._facts[number]

    def _options_of(self, number: int) -> Array:
        if number not in self._options:
            offer, universe = self.states.offer(number), self.universe
            if new := [action for action in offer if action not in self._actions]:
                new = self._enter(
                    new, self._actions, universe.actions, universe.operators, "options"
                )
                self.states.number_actions(new)
            options = self._options[number] = np.array(
                sorted(map(self._actions.__getitem__, offer)), np.int32
            )
            self._held += options.nbytes + 200
            if any(offer.values()):
                self._given[number] = {self._actions[a]: _readings(p) for a, p in offer.items()}
                self._held += 400 * len(offer)
        return self._options[number]

    def _atoms_of(self, facts: Any, source: str) -> Array:
        facts, universe = _hashable(facts, f"{self._name}.{source}"), self.universe
        if new := facts.difference(self._atoms):
            self._enter(new, self._atoms, universe.atoms, universe.relations, source)
        return np.array(sorted(map(self._atoms.__getitem__, facts)), np.int32)

    def _enter(
        self,
        new: Iterable[Any],
        known: dict[Any, int],
        table: AtomTable,
        heads: list[Signature],
        source: str,
    ) -> list[Any]:
        """Number new tuples in the order of their text, since that of a set differs by process."""
        ordered, rows = sorted(new, key=repr), []
        for each in ordered:
            if not (
                isinstance(each, tuple)
                and 0 < len(each) <= MOST_ARGUMENTS
                and isinstance(each[0], str)
            ):
                shape = "(operator, *objects)" if source == "options" else "(relation, *objects)"
                raise WorldError(
                    f"{self._name}.{source} has {each!r:.80}, "
                    f"not a tuple {shape} that begins with text"
                )
            if (head := Signature(each[0], len(each) - 1)) not in heads:
                if source == "options" and any(other.name == head.name for other in heads):
                    raise WorldError(
                        f"{self._name}.options gives {head.name} with different numbers "
                        "of objects: give each a name of its own"
                    )
                heads.append(head)
            rows.append([heads.index(head), *map(self._object, each[1:])])
        width = max(map(len, rows))
        numbers = table.number(np.array([row + [END] * (width - len(row)) for row in rows]))
        known.update(zip(ordered, numbers.tolist(), strict=True))
        return ordered

    def _object(self, thing: Hashable) -> int:
        if thing not in self._objects:
            self._objects[thing] = len(self._objects)
            self.universe.objects.append(thing)
        return self._objects[thing]


class PlainFactWorld(FactWorld):
    """`world` as the decision cycle sees it."""

    problem: PlainProblem

    def __init__(self, world: World) -> None:
        super().__init__(PlainProblem(world, start := world.begin()))
        self.world, self.rules, self.horizon = world, world.rules, world.horizon
        world.state = start

    def act(self, action: int) -> None:
        super().act(action)
        self.world.state = self.snapshot(self.state)

    def slip(self) -> str | None:
        return self.problem.states.slip() or self.problem.misspelt_goal()

    def put_back(self) -> None:
        self.world.put_back()

    def snapshot(self, state: States) -> object:
        return self.problem.states.snapshot(state)


_NO_PERCEPTS: Mapping[str, object] = {}


def _hashable(tuples: Any, method: str) -> frozenset[Any]:
    try:
        iterator = iter(tuples)
    except TypeError:
        raise WorldError(f"{method} must give tuples, not {tuples!r:.80}") from None
    listed = tuples if isinstance(tuples, frozenset) else list(iterator)
    try:
        return frozenset(listed)
    except TypeError as error:
        raise WorldError(f"{method} must give tuples of hashable objects: {error}") from None


def _ragged(parts: list[Array]) -> Ragged:
    starts = np.cumsum([0, *map(len, parts)], dtype=np.int32)
    return Ragged(starts, np.concatenate(parts) if parts else np.zeros(0, np.int32))


def _readings(percepts: Mapping[str, object]) -> dict[str, Any]:
    """Return the percepts as words and numbers, just as rules see them."""
    coder = Percepts()
    try:
        return coder.decode(coder.encode([percepts])[0])
    except TypeError as error:
        raise WorldError(f"options: {error}") from None
