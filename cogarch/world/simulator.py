"""A world that is a mutable object, as most simulators are."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, get_args

from cogarch.world import World, WorldError
from cogarch.world.checks import check_definition, checked_offer

Status: TypeAlias = Literal["playing", "solved", "lost", "cut-off"]
_STATUSES = get_args(Status)
_METHODS = ("reset", "offer", "step", "status", "earned", "save", "restore")


@dataclass(unsafe_hash=True, slots=True)
class Moment:
    """A simulator's state: what it saved, and all that it said then."""

    saved: Any
    offer: Mapping[Any, Mapping[str, object]] = field(compare=False, repr=False)
    status: Status
    earned: float = field(compare=False)


class Simulator(World):
    """A world that changes in place. With `save` and `restore`, it is put back after exploring.

    Without them it cannot be, and the agent learns across real episodes.

    >>> class Counter(Simulator):
    ...     def reset(self):
    ...         self.count = 1
    ...     def offer(self):
    ...         return {"add": {"count": self.count}, "double": {"count": self.count}}
    ...     def step(self, action):
    ...         self.count += 1 if action == "add" else self.count
    ...     def status(self):
    ...         return "solved" if self.count == 10 else "lost" if self.count > 10 else "playing"
    ...     def save(self):
    ...         return self.count
    ...     def restore(self, count):
    ...         self.count = count
    >>> from cogarch import Agent
    >>> counter = Counter()
    >>> len(Agent().solve(counter).actions), counter.count
    (4, 10)
    """

    reversible = False  # until a subclass defines `save`
    _at: Moment | None = None  # where the simulator stands; None while it is between states

    @abstractmethod
    def reset(self) -> None:
        """Go to the start of an episode."""

    @abstractmethod
    def offer(self) -> Mapping[Any, Mapping[str, object]]:
        """Return each action that is open now, with its percepts by name."""

    @abstractmethod
    def step(self, action: Any) -> None:
        """Do `action`."""

    def status(self) -> Status:
        """Return whether the episode goes on, has ended in success or failure, or is cut off."""
        return "playing"

    def earned(self) -> float:
        """Return the reward of the last step. Define this to give the world its own rewards."""
        return 0.0

    def save(self) -> Hashable:
        """Return a value that `restore` can go back to. Leave the random generator out of it."""
        return None

    def restore(self, saved: Any) -> None:
        """Go back to where `save` gave `saved`."""
        raise WorldError(f"{type(self).__name__} has `save` but no `restore`")

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        declared = vars(cls)
        if "reversible" not in declared and ("save" in declared or "restore" in declared):
            cls.reversible = True
        if "restore" in declared and cls.save is Simulator.save:
            raise WorldError(f"{cls.__name__} has `restore` but no `save`")

    @property
    def rewarded(self) -> bool:
        return type(self).earned is not Simulator.earned

    def begin(self) -> Moment:
        self._at = None
        check_definition(self, _METHODS)
        self.reset()
        check_definition(self, _METHODS)
        return self._moment(0.0)

    def options(self, state: Moment) -> Mapping[Any, Mapping[str, object]]:
        return state.offer

    def successor(self, state: Moment, action: Any) -> Moment:
        try:
            self._go_to(state)
            self._at = None
            self.step(action)
            return self._moment(self.earned())
        except BaseException:
            self.put_back()
            raise

    def reward(self, state: Moment, action: Any, after: Moment) -> float:
        return after.earned

    def solved(self, state: Moment) -> bool:
        return state.status == "solved"

    def lost(self, state: Moment) -> bool:
        return state.status == "lost"

    def cut_off(self, state: Moment) -> bool:
        return state.status == "cut-off"

    def put_back(self) -> None:
        self._go_to(self.state)

    def _go_to(self, state: Moment) -> None:
        if self._at is not state and self.reversible:
            self._at = None
            self.restore(state.saved)
            self._at = state

    def _moment(self, earned: float) -> Moment:
        status, name = self.status(), type(self).__name__
        if status not in _STATUSES:
            raise WorldError(f"{name}.status gave {status!r:.80}, not one of {_STATUSES}")
        ended = status in ("solved", "lost")
        offer = {} if ended else checked_offer(self.offer(), f"{name}.offer")
        copied = {action: dict(percepts) for action, percepts in offer.items()}
        self._at = Moment(self.save(), copied, status, earned)
        return self._at
