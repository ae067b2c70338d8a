"""Value rules in words: a line for each."""

from __future__ import annotations

from cogarch.common.text import printable
from cogarch.listing.sentences import ALWAYS, condition
from cogarch.rules.values import ValueRules
from cogarch.tables import Table

HOW = {
    True: "Add these up for the steps from a state to the goal. They steer a long search.",
    False: "Add these up for how many steps farther from the goal an option leads. "
    "They steer a long search.",
}


class ValueTable(Table):
    """Value rules in words, a row for each. It is empty until a search has been long."""

    def __init__(self, values: ValueRules | None) -> None:
        self._of_states, rows = bool(values and values.of_states), []
        for steps, tests, per in values.rules if values else ():
            assert values is not None
            said = "; and ".join(condition(test, values.percepts) for test in tests)
            rows.append(
                (f"{steps:+g}", f"times {per}" if per else f"if {said}" if said else ALWAYS)
            )
        super().__init__(["steps", "when"], rows)

    def text(self, most: int | None = None) -> str:
        """Return a line for each of the first `most` rules, and how to read them."""
        if not (rows := self.rows[:most]):
            return "There are no value rules."
        width = max(len(steps) for steps, _ in rows)
        lines = (f"{steps:>{width}}  {when}" for steps, when in rows)
        return printable("\n".join([HOW[self._of_states], "", *lines]))
