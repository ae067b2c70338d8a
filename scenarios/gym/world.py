"""A Gymnasium environment as a world."""

from __future__ import annotations

import re
import traceback
import warnings
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import gymnasium
import numpy as np

from cogarch import Moment, Rewards, Simulator, WorldError
from scenarios.gym.hidden import may_hide_chance
from scenarios.gym.spaces import actions_of, names_of, numbers_in, unmasked

Move = tuple[int | None, int | str]  # the seed that np_random was given first, if any; the action

MASK = "action_mask"
RESET = "reset(*, seed=None, options=None) -> (observation, info)"
STEP = "step(action) -> (observation, reward, terminated, truncated, info)"
_CALLERS = "gymnasium.wrappers", "gymnasium.utils", __name__  # where a broken contract shows
_UNCHECKED = nullcontext()


@dataclass(frozen=True, eq=False)
class Replayable:
    """What is seen, and the way there: `reset(seed)`, then the first `count` of `moves`."""

    seen: tuple[Any, ...]
    allowed: tuple[int | str, ...]
    seed: int
    moves: list[Move] = field(repr=False)  # shared with the rest of its episode, and only added to
    count: int


class GymWorld(Simulator):
    """`env`, or the environment registered under that name and made with `settings`.

    It is used through `reset` and `step` alone, so it is put back by playing its episode again from
    the same seed. If it would not repeat itself, say that it is not `reversible`. `names` are those
    of the percepts, one for each number in an observation.

    >>> from cogarch import Agent
    >>> agent, lake = Agent(), GymWorld("FrozenLake-v1", is_slippery=False)
    >>> agent.solve(lake).reward, agent.evaluate(lake, episodes=10).mean_return
    (1.0, 1.0)
    """

    chance = True  # an environment does not say whether it has any

    def __init__(
        self,
        env: gymnasium.Env[Any, Any] | str,
        *,
        names: Sequence[str] | None = None,
        reversible: bool = True,
        **settings: Any,
    ) -> None:
        if settings and not isinstance(env, str):
            raise WorldError(f"settings such as {min(settings)} need an environment's name")
        self.env = env = _made(env, settings) if isinstance(env, str) else env
        spec, self._checked = env.spec, set[str]()
        self.title = spec.id if spec else type(env.unwrapped).__name__
        try:
            self._space, self._actions = env.observation_space, actions_of(env.action_space)
            self.names, self._every = names_of(self._space), tuple(self._actions)
        except WorldError as error:
            raise WorldError(f"{self.title}: {error}") from None
        if names is not None and not len(set(names) - {"name"}) == len(names) == len(self.names):
            raise WorldError(f"{self.title} needs {len(self.names)} different names, none `name`")
        self.names = self.names if names is None else list(names)
        self.reversible = reversible and not (spec and spec.nondeterministic)
        self.horizon = spec.max_episode_steps if spec else None
        if self.horizon and 1 - 1 / self.horizon > Rewards().discount:
            self.discount = 1 - 1 / self.horizon  # so that the whole episode counts

    @cached_property
    def hides_chance(self) -> bool:
        """Whether chance may be settled before it shows, as with a card that is dealt face down."""
        self._at = None  # so that it is put back before it goes on
        return may_hide_chance(self._trace)

    def _trace(self, seeds: list[int], lots: list[float]) -> list[Hashable]:
        """Return what shows at the reset and at each step, given their seeds. `lots` choose."""
        self._start(seeds[0])
        shown: list[Hashable] = [self._seen]
        for seed, lot in zip(seeds[1:], lots, strict=True):
            if self.status() == "playing" and self._allowed:
                self._play(seed, self._allowed[int(lot * len(self._allowed))])
                shown.append((self._seen, self._reward, self._terminated))
        return shown

    def reset(self) -> None:
        self._start(self._new_seed())

    def offer(self) -> Mapping[Any, Mapping[str, object]]:
        percepts = dict(zip(self.names, self._seen, strict=True))
        return dict.fromkeys(self._allowed, percepts)

    def step(self, action: int | str) -> None:
        self._play(self._new_seed() if self._replayed else None, action)

    def status(self) -> Literal["playing", "solved", "lost", "cut-off"]:
        """Gymnasium does not say if an end is a success, unless `info["is_success"]` does."""
        if self._terminated:
            return "solved" if self._success else "lost"
        return "cut-off" if self._truncated else "playing"

    def earned(self) -> float:
        return self._reward

    def save(self) -> Replayable:
        return Replayable(self._seen, self._allowed, self._seed, self._moves, len(self._moves))

    def restore(self, saved: Replayable) -> None:
        self._start(saved.seed)
        for seed, action in saved.moves[: saved.count]:
            self._play(seed, action)
        if self._seen != saved.seen and not np.array_equal(self._seen, saved.seen, equal_nan=True):
            raise WorldError(
                f"{self.title} did not repeat itself from the same seed, so it cannot be put back: "
                "give GymWorld reversible=False, or `cogarch gym` --real-episodes"
            )
        self._replayed = True  # the same seed again would make a slippery world look certain

    def key(self, state: Moment) -> Hashable:
        return state.saved.seen, state.saved.allowed

    def _new_seed(self) -> int:
        return int(self.np_random.integers(2**31))

    def _start(self, seed: int) -> None:
        self._seed = seed
        self._moves: list[Move] = []
        with self._first(RESET):
            observation, info = self.env.reset(seed=seed)
        self._see(observation, 0.0, False, False, info)

    def _play(self, seed: int | None, action: int | str) -> None:
        if seed is not None:
            self.env.np_random = np.random.default_rng(seed)
        self._moves.append((seed, action))
        with self._first(STEP):
            observation, reward, terminated, truncated, info = self.env.step(self._actions[action])
        self._see(observation, reward, terminated, truncated, info)

    def _see(
        self, observation: Any, reward: Any, terminated: bool, truncated: bool, info: dict[str, Any]
    ) -> None:
        self._seen, self._reward = tuple(numbers_in(self._space, observation)), float(reward)
        self._terminated, self._truncated = terminated, truncated
        self._success, self._replayed = info.get("is_success", False), False
        mask = info.get(MASK, observation.get(MASK) if isinstance(observation, dict) else None)
        if mask is not None and not terminated:
            self._allowed = unmasked(self.env.action_space, self._every, mask)
        else:
            self._allowed = self._every

    def _first(self, signature: str) -> AbstractContextManager[None]:
        """Gymnasium checks only the first reset and the first step, and so do we."""
        return _UNCHECKED if signature in self._checked else self._checking(signature)

    @contextmanager
    def _checking(self, signature: str) -> Iterator[None]:
        try:
            with _plain_warnings():
                yield
        except (TypeError, ValueError, AssertionError) as error:
            *_, (frame, _) = traceback.walk_tb(error.__traceback__)
            if not frame.f_globals["__name__"].startswith(_CALLERS):
                raise
            raise WorldError(f"{self.title} needs Gymnasium's {signature}: {error}") from None
        self._checked.add(signature)


@contextmanager
def _plain_warnings() -> Iterator[None]:
    """Pass warnings on without Gymnasium's colour codes, unless an error says it all."""
    with warnings.catch_warnings(record=True) as caught:
        yield
    for warning in caught:
        text = re.sub(r"\x1b\[[\d;]*m", "", str(warning.message))
        warnings.warn(text, warning.category, stacklevel=1)


def _made(name: str, settings: dict[str, Any]) -> gymnasium.Env[Any, Any]:
    if name.startswith("cogarch/"):
        name = f"scenarios.gym.environment:{name}"
    try:
        with _plain_warnings():
            return gymnasium.make(name, **settings)
    except (gymnasium.error.Error, ImportError, TypeError, ValueError, KeyError) as error:
        raise WorldError(f"{name} cannot be made: {error}") from error
