"""What an agent's listeners can hear, beyond the engine's phases, firings and decisions."""

from __future__ import annotations

from collections.abc import Callable

EVENTS = (
    "after_step",  # (Step), once the world has moved
    "after_learning",  # (Impasse), once its problem space has been explored
    "after_rule_learned",  # (LearnedRule), for each rule that compiling has just added
    "after_repair",  # (Repair)
    "on_progress",  # (Episode), about once a second while it is under way
    "after_problem",  # (Episode)
)


class Events:
    """Listeners by event. A copy of an agent starts with none."""

    def __init__(self) -> None:
        self.listeners: dict[str, list[Callable[..., object]]] = {}

    def __reduce__(self) -> tuple[type[Events], tuple[()]]:
        return Events, ()

    def announce(self, event: str, subject: object) -> None:
        """Call the listeners of `event`."""
        for listener in self.listeners.get(event, ()):
            listener(subject)
