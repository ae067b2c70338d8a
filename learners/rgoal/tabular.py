"""Worlds given as tables, and the routines that RGoal learns on them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from learners.rgoal.table import (
    CALL,
    CHOICE,
    EFFECT,
    EXIT,
    PRIMITIVE,
    RETURN,
    SITUATION,
    RuleTable,
)
from learners.rgoal.trainer import RuleSource

Transitions = Mapping[int, Mapping[int, Sequence[tuple[float, int, float, bool]]]]


class TabularWorld:
    """A world of numbered states and actions. Tables that do not fit raise ValueError.

    `next_state` and `reward` are indexed by state and action. In a world with chance they
    have a third index, for the result, and `chance` gives the probability of each.
    Episodes begin in one of `starts`. Nothing can be done in a `terminal` state.

    >>> corridor = TabularWorld([[0, 1], [0, 2], [1, 2]], reward=-1, starts=[0])
    >>> corridor.states, corridor.actions
    (3, ('0', '1'))
    """

    def __init__(
        self,
        next_state: ArrayLike,
        reward: ArrayLike,
        starts: ArrayLike,
        chance: ArrayLike = 1.0,
        terminal: ArrayLike = (),
        actions: Sequence[str] | None = None,
    ) -> None:
        given = np.asarray(next_state)
        if given.ndim not in (2, 3) or not given.size:
            raise ValueError("next_state must be a table of states by actions")
        shape = (*given.shape[:2], -1)
        self.states: int = len(given)
        self.next_state = self.numbers(given, "next_state").reshape(shape)
        self.reward = np.broadcast_to(np.asarray(reward, float), given.shape).reshape(shape)
        self.chance = np.broadcast_to(np.asarray(chance, float), given.shape).reshape(shape)
        self.starts = self.subset(starts, "starts").nonzero()[0]
        self.terminal = self.subset(terminal, "terminal")
        self.actions = tuple(actions or map(str, range(given.shape[1])))
        if len(set(self.actions)) != given.shape[1]:
            raise ValueError(f"actions must be {given.shape[1]} different names")
        if not np.isfinite(self.reward).all():
            raise ValueError("every reward must be finite")
        if (self.chance < 0).any() or not np.allclose(self.chance.sum(axis=2), 1):
            raise ValueError("the chances of each state and action must add up to 1")
        if not len(self.starts):
            raise ValueError("starts must hold at least one state")

    @classmethod
    def from_transitions(
        cls, transitions: Transitions, starts: ArrayLike, actions: Sequence[str] | None = None
    ) -> "TabularWorld":
        """Read a table like `P` of Gymnasium's text worlds.

        It lists (chance, next state, reward, terminated) by state and action.

        >>> coin = {0: {0: [(0.5, 0, -1, False), (0.5, 1, 0, True)]}, 1: {0: [(1, 1, 0, True)]}}
        >>> TabularWorld.from_transitions(coin, starts=[0]).terminal.tolist()
        [False, True]
        """
        widest = max(len(results) for row in transitions.values() for results in row.values())
        table = np.zeros((len(transitions), len(transitions[0]), widest, 4))
        for state, row in transitions.items():
            for action, results in row.items():
                table[state, action, : len(results)] = results
        chance, next_state, reward, terminated = np.moveaxis(table, 3, 0)
        following = next_state.astype(int)
        return cls(following, reward, starts, chance, following[terminated > 0], actions)

    def numbers(self, states: ArrayLike, name: str) -> NDArray[np.int64]:
        """Return `states` as an array of state numbers, which they must be."""
        given = np.asarray(states)
        if given.size and (given.dtype.kind not in "iu" or not self._holds(given)):
            raise ValueError(f"{name} must hold states, numbered from 0 to {self.states - 1}")
        return given.astype(np.int64)

    def subset(self, states: ArrayLike, name: str) -> NDArray[np.bool_]:
        """Return a set of states as a mask. It is given as a mask or by number."""
        given = np.asarray(states)
        if given.dtype == bool and given.shape == (self.states,):
            return given
        mask = np.zeros(self.states, bool)
        mask[self.numbers(given, name)] = True
        return mask

    def _holds(self, states: NDArray[np.int64]) -> bool:
        return bool(states.min() >= 0 and states.max() < self.states)


@dataclass(frozen=True)
class Routine:
    """A goal, and what may be done to reach it. A task is a routine like any other."""

    name: str
    goal: ArrayLike
    """The states in which it returns: their numbers, or a mask."""
    actions: Sequence[str] | None = None
    """The primitives that it may take; all of them if None."""
    calls: Sequence[str] = ()
    """The routines that it may call, wherever their goal does not hold already."""
    view: ArrayLike | None = None
    """What it sees of each state. States that look the same share their values."""
    may_exit: bool = False
    """Whether it may give up, leaving the state as it is."""


class Hierarchy(RuleSource):
    """Routines on a tabular world, for `RGoal`. A single routine makes it a flat learner.

    A goal is a routine's name. A rule is (routine, state, option), where the option is an
    action, the name of a routine to call, or "exit".

    >>> from learners.rgoal import RGoal
    >>> corridor = TabularWorld([[0, 1], [0, 2], [1, 2]], -1, [0], actions=["left", "right"])
    >>> learner = RGoal(Hierarchy(corridor, [Routine("end", goal=[2])]))
    >>> learner.train("end", episodes=50).primitives[-1].item()
    2
    >>> round(learner.value(("end", 0, "right")).q)
    -2
    """

    def __init__(self, world: TabularWorld, routines: Sequence[Routine]) -> None:
        self.world, self.routines = world, tuple(routines)
        self.table = RuleTable()
        self._names = [routine.name for routine in routines]
        if len({*self._names, *world.actions, "exit"}) != len(routines) + len(world.actions) + 1:
            raise ValueError("routines, actions and 'exit' must all have different names")
        self._goals = [world.subset(each.goal, f"the goal of {each.name}") for each in routines]
        self._options = [self._options_of(routine) for routine in routines]
        self._add_effects()
        self._first_rules = [self._add_routine(goal) for goal in range(len(routines))]

    def goal_number(self, goal: str) -> int:
        """Return the number of the routine with this name."""
        return _index(goal, self._names, "routine")

    def rule_number(self, rule: tuple[str, int, str]) -> int:
        """Return the number of the rule (routine, state, option)."""
        name, state, option = rule
        goal = self.goal_number(name)
        first = self._first_rules[goal][self.world.numbers(state, "a rule")]
        return int(first) + _index(option, self._options[goal], f"option of {name}")

    def begin(self, start: Any, most: int, random: np.random.Generator) -> NDArray[np.int64]:
        """Draw starts from the world's. Given a state or several, take those in turn."""
        if start is None:
            return random.choice(self.world.starts, most)
        if not np.size(start):
            raise ValueError("start must hold at least one state")
        return np.resize(self.world.numbers(start, "start"), most)

    def describe(self, step: Any) -> tuple[int, str, tuple[str, int, str] | None, str]:
        """Return the state, routine, rule and action of a step."""
        state, name = int(step.state), self._names[step.goal]
        if step.kind == RETURN:
            return state, name, None, "return"
        option = self._options[step.goal][step.rule - self._first_rules[step.goal][state]]
        return state, name, (name, state, option), f"call {option}" if step.kind == CALL else option

    def _options_of(self, routine: Routine) -> list[str]:
        actions = self.world.actions if routine.actions is None else routine.actions
        for action in actions:
            _index(action, self.world.actions, "action")
        for callee in routine.calls:
            self.goal_number(callee)
        exits = ["exit"] if routine.may_exit else []
        return [*actions, *routine.calls, *exits]

    def _add_effects(self) -> None:
        world = self.world
        effects = np.zeros(world.next_state.shape, EFFECT)
        cumulative = world.chance.cumsum(axis=2)
        effects["threshold"] = cumulative / cumulative[..., -1:]
        effects["state"], effects["reward"] = world.next_state, world.reward
        self.table.add_effects(effects.ravel())

    def _add_routine(self, goal: int) -> NDArray[np.int64]:
        """Enter a routine's situations; return the number of each state's first rule."""
        options, states = self._options[goal], np.arange(self.world.states)
        views = self._views(self.routines[goal])
        first_rules = self.table.add_rules((int(views.max()) + 1) * len(options))
        rules: NDArray[np.int64] = first_rules + views * len(options)

        choices = np.zeros((len(states), len(options)), CHOICE)
        choices["rule"] = rules[:, None] + np.arange(len(options))
        offered = np.ones(choices.shape, bool)
        offered[self._goals[goal] | self.world.terminal] = False
        for column, option in enumerate(options):
            choices["kind"][:, column], choices["argument"][:, column] = self._meaning(option)
            if option in self._names:
                offered[self._goals[self.goal_number(option)], column] = False

        situations = np.zeros(len(states), SITUATION)
        counts = offered.sum(axis=1)
        situations["state"], situations["goal"], situations["count"] = states, goal, counts
        situations["first"] = self.table.add_choices(choices[offered]) + counts.cumsum() - counts
        for field, forced in zip(("first", "count"), RuleTable.AT_GOAL, strict=True):
            situations[field][self._goals[goal]] = forced
        self.table.add_situations(situations)
        return rules

    def _views(self, routine: Routine) -> NDArray[np.int64]:
        """Return the number of what the routine sees in each state."""
        if routine.view is None:
            return np.arange(self.world.states)
        seen = np.asarray(routine.view)
        if seen.shape[:1] != (self.world.states,):
            raise ValueError(f"the view of {routine.name} must have an entry for each state")
        return np.unique(seen, axis=0, return_inverse=True)[1].ravel()

    def _meaning(self, option: str) -> tuple[int, ArrayLike]:
        """Return the kind of an option, and its argument in each state."""
        states = np.arange(self.world.states)
        if option == "exit":
            return EXIT, states
        if option in self._names:
            return CALL, self.goal_number(option)
        _, actions, results = self.world.next_state.shape
        return PRIMITIVE, (states * actions + self.world.actions.index(option)) * results


def _index(name: str, known: Sequence[str], what: str) -> int:
    if name not in known:
        raise ValueError(f"there is no {what} named {name!r}; there are: {', '.join(known)}")
    return known.index(name)
