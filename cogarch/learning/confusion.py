"""Why no rule can be formed: cases that the percepts cannot tell apart."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from cogarch.learning.cases import BEST, VERDICTS, WORSE, WORST, Array, Cases
from memories.percepts import Percepts

SHOWN = 3


class Confusion:
    """States whose options look alike to a rule, and the one look that does best in all of them.

    `share` is how much of the decisions, by weight, even that choice gets wrong.
    """

    def __init__(self, cases: Cases, percepts: Percepts) -> None:
        self.cases, self.percepts = cases.only(cases.having(cases.verdicts == BEST)), percepts
        self.general = percepts.general()
        self.pairs: list[tuple[int, int]] = []  # a best option, and a poorer one that looks alike
        cases, seen = self.cases, np.nan_to_num(self.cases.rows[:, self.general], nan=np.inf)
        self._looks = np.unique(seen, axis=0, return_inverse=True)[1].ravel()
        alike: dict[frozenset[int], list[Array]] = defaultdict(list)
        for options in np.split(np.arange(len(cases)), cases.starts[1:]) if len(cases) else ():
            alike[frozenset(self._looks[options].tolist())].append(options)
        wrong = sum(self._least_wrong(np.concatenate(states)) for states in alike.values())
        self.share = wrong / float(cases.weights.sum()) if wrong else 0.0

    def __str__(self) -> str:
        if not self.general:
            return "The options have no percepts to test: give each some in the world's `options`."
        cause = f"In {self.share:.0%} of the decisions, the percepts do not show what is best:"
        return "\n".join([cause, *list(dict.fromkeys(self._lines()))[:SHOWN]])

    def _least_wrong(self, options: Array) -> float:
        cases, looks = self.cases, self._looks[options]
        best, poorer = (np.isin(cases.verdicts[options], v) for v in (BEST, (WORSE, WORST)))
        costs = {
            look: cases.weights[np.unique(cases.states[options[poorer & (looks == look)]])].sum()
            for look in np.unique(looks[best]).tolist()
        }
        look = min(costs, key=costs.__getitem__)
        if costs[look]:
            same = looks == look
            self.pairs.append((options[same & best][0], options[same & poorer][0]))
        return float(costs[look])

    def _lines(self) -> Iterator[str]:
        cases, general = self.cases, {self.percepts[column].name for column in self.general}
        for pair in self.pairs:
            sides, rows = [], [self.percepts.decode(cases.rows[option]) for option in pair]
            for option, row in zip(pair, rows, strict=True):
                where = "".join(f" in {title}" for title in cases.origins(np.array([option])))
                verdict = VERDICTS[cases.verdicts[option]]
                sides.append(f"{row.get('name', 'an option')} was {verdict}{where}")
            shared = {name: value for name, value in rows[0].items() if name in general}
            yield f"  {' and '.join(sides)}, both with {shared}"
