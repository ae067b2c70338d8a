"""What Soar-RL knows of one rule, besides the number that the rule gives."""

from __future__ import annotations

import re
from typing import Final

NOTE: Final = re.compile(r"([a-z-]+)=(-?[0-9]+\.?[0-9]*(?:e[-+]?[0-9]{1,3})?);")
FIRST_LOG_RATE: Final = -3.0


class Estimate:
    """An RL rule's number is the sum of the reward that it expects and the value that follows.

    A saved rule carries the rest in its documentation, in the form of Soar's `rl --set meta on`.

    >>> Estimate(5.0, "rl-updates=2;rl-reward=1.5;").future
    3.5
    """

    def __init__(self, value: float = 0.0, documentation: str = "") -> None:
        self.reward = 0.0
        self.updates = 0
        self.correction = 0.0  # the second weight of GQ(lambda)
        self.log_rate = FIRST_LOG_RATE  # delta-bar-delta's beta
        self.memory = 0.0  # and its h
        if documentation:
            self.read(documentation)
        self.future = value - self.reward

    def read(self, documentation: str) -> None:
        noted = {name: float(number) for name, number in NOTE.findall(documentation)}
        self.reward = noted.get("rl-reward", 0.0)
        self.updates = int(min(max(noted.get("rl-updates", 0.0), 0.0), 1e18))
        self.correction = noted.get("gq-weight", 0.0)
        self.log_rate = noted.get("delta-bar-delta-beta", FIRST_LOG_RATE)
        self.memory = noted.get("delta-bar-delta-h", 0.0)

    def documentation(self) -> str:
        """Return the text that `read` takes."""
        text = f"rl-updates={self.updates};rl-reward={self.reward!r};"
        if self.correction:
            text += f"gq-weight={self.correction!r};"
        if self.memory or self.log_rate != FIRST_LOG_RATE:
            text += f"delta-bar-delta-beta={self.log_rate!r};delta-bar-delta-h={self.memory!r};"
        return text
