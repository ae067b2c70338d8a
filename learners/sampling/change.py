"""Noticing that a world has changed, by the test of ADWIN (Bifet and Gavalda, 2007)."""

import numpy as np

from learners.sampling.estimate import EQUAL, Estimate

FALSE_ALARMS = 1e-3  # the most that the chance of one may be, each time that it looks


def changed_at(estimate: Estimate) -> int:
    """Return the first step since which some option has turned out differently; or 0.

    For each option and each cut through its tries, the mean returns before and after the cut must
    lie within Hoeffding's bound of each other.
    """
    model = estimate.model
    steps = np.argsort(model.taken, kind="stable")
    returns = (model.earned + estimate.task.discount * estimate.values[model.reached])[steps]
    tries = model.tries[model.tries > 0]
    firsts = tries.cumsum() - tries
    low, high = (f.reduceat(returns, firsts).repeat(tries) for f in (np.minimum, np.maximum))
    varied = high - low > EQUAL * np.abs(returns).max()
    scaled = np.divide(returns - low, high - low, out=np.zeros(len(steps)), where=varied)
    earlier = np.arange(len(steps)) - firsts.repeat(tries)  # tries of its option before each step
    later, sums = tries.repeat(tries) - earlier, scaled.cumsum() - scaled
    sums -= sums[firsts].repeat(tries)
    rest = np.add.reduceat(scaled, firsts).repeat(tries) - sums
    gaps = sums / np.maximum(earlier, 1) - rest / later
    surprise = 2 * gaps**2 * earlier * later / (earlier + later)
    cut = surprise.argmax()
    return int(steps[cut]) if surprise[cut] > np.log(2 * len(steps) / FALSE_ALARMS) else 0
