"""A problem space as rules for RGoal. States are its nodes, and goals are the world's subgoals."""

import json
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners import graph
from learners.rgoal.numbering import Numbering
from learners.rgoal.settings import Settings
from learners.rgoal.table import CALL, PRIMITIVE, RuleTable, with_room
from learners.rgoal.trainer import RuleSource, Trainer
from learners.space import ProblemSpace
from learners.subgoals import Offer, Subgoal

TASK = 0  # the number of the goal None
STEP_REWARD = -1.0
PAIR = np.dtype(("<f4", 2))  # Q and Base, as they are kept
MOST_DOUBT = 10.0  # steps that advice may count against a rule: it orders, and never cuts


class OutOfRoom(Exception):
    """An episode came to a state or a situation past the bound."""


class Shared(NamedTuple):
    """The rules of all situations with one subgoal, view and set of options."""

    first: int
    size: int


class Exploration(RuleSource):
    """Grows `space` as episodes reach new states, and shares values between equal views.

    The effect of a primitive has the same number as its edge in the space.
    """

    def __init__(
        self, space: ProblemSpace, settings: Settings, most_situations: int, seed: int
    ) -> None:
        self.space, self.most_situations, self.table = space, most_situations, RuleTable()
        self.goals: Numbering[Subgoal | None] = Numbering()
        self.goals.number(None)
        self.trainer = Trainer(self, settings, seed)
        self._shared: dict[bytes, Shared] = {}
        self._visited = set(np.flatnonzero(space.nodes["kind"] == graph.VISITED).tolist())
        self._hemmed_in = False

    def goal_number(self, goal: Subgoal | None) -> int:
        """Return the number of a subgoal."""
        return self.goals.number(goal)

    def begin(self, start: Any, most: int, random: np.random.Generator) -> NDArray[np.int64]:
        """Start every episode at the impasse."""
        return np.zeros(most, np.int64)

    def match(self, state: int, goal: int) -> None:
        """Enter what the routine for `goal` may do at node `state`."""
        if self.table.situation_count >= self.most_situations:
            raise OutOfRoom
        offer = self._offer(state, goal)
        run = RuleTable.AT_GOAL if offer is None else self._choices(state, goal, offer)
        self.table.add_situations([(state, goal, *run)])

    def keep_values(self) -> None:
        """Hand the subroutines' values over for later problems, if they hold there too.

        They do not if written rules closed a way.
        """
        if self.space.subroutines is not None and not self._hemmed_in:
            values = self.trainer.values
            pairs = np.column_stack([values["q"], values["baseline"]]).astype(PAIR.base)
            for key, (first, size) in self._shared.items():
                self.space.subroutines.values[key] = pairs[first : first + size].tobytes()

    def _offer(self, node: int, goal: int) -> Offer | None:
        """Return None if the goal holds. At a +R terminal state every routine returns."""
        space = self.space
        kind = space.nodes[node].item()[-1]
        if kind in (graph.GOAL, graph.SETTLED):
            return None
        # A subroutine serves every episode, so where this one has been is the task's affair.
        if kind == graph.LOST or (goal == TASK and node in self._visited):
            return Offer()
        if kind in (graph.OPEN, graph.VISITED):
            if not space.allowance:
                raise OutOfRoom
            space.nodes["kind"][node] = graph.OPEN
            space.expand(np.array([node]), advised=False)
        if space.subroutines is not None:
            return space.subroutines.offer(self.goals.items[goal], space.states[node : node + 1])
        edges = space.edges_of(node)
        return Offer([(place, "") for place in range(edges.stop - edges.start)])

    def _choices(self, node: int, goal: int, offer: Offer) -> tuple[int, int]:
        """Enter the choices that an offer leaves once written rules have had their say."""
        if new := self.space.edges["target"][self.table.effect_count :].tolist():
            self.table.add_effects([(1.0, target, STEP_REWARD) for target in new])
        edges = self.space.edges_of(node)
        ranks = self.space.edges["rank"][edges].tolist()
        actions = [each for each in offer.actions if ranks[each[0]] > graph.PASSED_OVER]
        self._hemmed_in |= len(actions) < len(offer.actions)
        options = [(PRIMITIVE, edges.start + place) for place, _ in actions]
        options += [(CALL, self.goals.number(subgoal)) for subgoal in offer.calls]
        subgoal = self.goals.items[goal]
        if subgoal is None or not options:
            first = self.table.add_rules(len(options))
        else:
            first = self._subroutine_rules(node, subgoal, Offer(actions, offer.calls, offer.view))
        choices = [(kind, rule, argument) for rule, (kind, argument) in enumerate(options, first)]
        return self.table.add_choices(choices), len(choices)

    def _subroutine_rules(self, node: int, goal: Subgoal, offer: Offer) -> int:
        """Return the first of the rules for an offer. New ones start from what is known."""
        key = None if offer.view is None else _key(goal, offer)
        if key in self._shared:
            return self._shared[key].first
        size, subroutines = len(offer.actions) + len(offer.calls), self.space.subroutines
        assert subroutines is not None
        first = self.table.add_rules(size)
        self.trainer.values = with_room(self.trainer.values, first + size)
        values = self.trainer.values[first : first + size]
        kept = b""
        if key is not None:
            self._shared[key], kept = Shared(first, size), subroutines.values.get(key, b"")
        if len(kept) == size * PAIR.itemsize:
            values[:] = [(q, base, 0) for q, base in np.frombuffer(kept, PAIR).tolist()]
        elif offer.actions and not offer.calls:
            costs = subroutines.costs(goal, self.space.states[node : node + 1])
            if costs is not None:
                values["q"] = -costs[[place for place, _ in offer.actions]].clip(0, MOST_DOUBT)
        return first


def _key(goal: Subgoal, offer: Offer) -> bytes:
    """Return a digest of all that a routine's values depend on. It is the same in any process."""
    try:
        seen = json.dumps((goal, offer.view, [name for _, name in offer.actions], offer.calls))
    except TypeError as error:
        raise TypeError(
            f"{goal}: subgoals and views hold text, numbers and tuples: {error}"
        ) from None
    return blake2b(seen.encode(), digest_size=12).digest()
