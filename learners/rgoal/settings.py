"""How RGoal learns and chooses, and where an episode is cut."""

import math
from dataclasses import dataclass
from typing import Literal

Method = Literal["sarsa", "monte-carlo", "q-learning"]
METHODS: tuple[Method, ...] = ("sarsa", "monte-carlo", "q-learning")
LONGEST_TIMEOUT = 100_000


@dataclass(frozen=True)
class Settings:
    """The settings of a learner. A value out of range raises ValueError.

    >>> Settings(alpha=2)
    Traceback (most recent call last):
    ValueError: alpha must be from 0 to 1, not 2
    """

    method: Method = "sarsa"
    """Sarsa(lambda), the paper's Monte Carlo update, or one-step Q-learning."""
    alpha: float = 0.7
    """The learning rate. At 0 nothing is learned."""
    trace_decay: float = 0.4
    """Sarsa's lambda: how far back an error is blamed."""
    temperature: float = 0.0
    """Of the softmax over values. At 0 the choice is greedy, with ties broken at random."""
    timeout: int = 1000
    """The most steps in an episode. Calls, returns and exits are steps too."""
    max_depth: int = 100
    """The most routines that may be open at once."""
    call_reward: float = -1.0
    return_reward: float = -1.0
    exit_reward: float = -1.0
    failure_value: float = -1000.0
    """The value of a state with no rule, and of a call past `max_depth`."""

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise ValueError(f"method must be one of {', '.join(METHODS)}, not {self.method!r}")
        ranges = {
            "alpha": (0, 1),
            "trace_decay": (0, 1),
            "temperature": (0, math.inf),
            "timeout": (1, LONGEST_TIMEOUT),
            "max_depth": (1, LONGEST_TIMEOUT),
        }
        for name, (lowest, highest) in ranges.items():
            if not lowest <= (value := getattr(self, name)) <= highest:
                raise ValueError(f"{name} must be from {lowest} to {highest}, not {value}")
        for name in ("call_reward", "return_reward", "exit_reward", "failure_value"):
            if not math.isfinite(value := getattr(self, name)):
                raise ValueError(f"{name} must be finite, not {value}")

    @classmethod
    def paper(cls, method: Method = "sarsa") -> "Settings":
        """Return the settings of the paper's experiments. They suit small worlds only.

        >>> Settings.paper("monte-carlo").alpha
        0.1
        """
        return cls(method, alpha=0.1, trace_decay=0.9, temperature=1.0, timeout=100)
