"""Looking for chance that an environment settles before it shows.

Twin episodes differ in one seed, of the reset or of a step. If that makes no difference at once,
but does later, something was hidden.
"""

from collections.abc import Callable, Hashable

import numpy as np

MOST_RESETS, FIRST_RESETS = 2_000, 300  # in all, and before giving up if no two start alike
TWINS, STEPS = 60, 50

# Given the seeds of a reset and of each step, and lots that choose the actions: what each shows.
Trace = Callable[[list[int], list[float]], list[Hashable]]


def may_hide_chance(trace: Trace) -> bool:
    """Return False only if enough episodes start alike, and all twins stay alike."""
    random = np.random.default_rng(0)
    starts: dict[Hashable, int] = {}
    twins: list[tuple[int, int]] = []
    for seed in range(MOST_RESETS):
        if (first := starts.setdefault(trace([seed], [])[0], seed)) != seed:
            twins.append((first, seed))
        if len(twins) == TWINS or (seed == FIRST_RESETS and not twins):
            break
    for first, second in twins:
        seeds, lots = (
            [first, *random.integers(2**31, size=STEPS).tolist()],
            random.random(STEPS).tolist(),
        )
        usual = trace(seeds, lots)
        for place in (0, int(random.integers(len(usual)))):
            other = trace([*seeds[:place], second, *seeds[place + 1 :]], lots)
            if other[: place + 1] == usual[: place + 1] and other != usual:
                return True
    return len(twins) < TWINS
