"""Choosing among indifferent operators."""

from __future__ import annotations

import math
import zlib
from random import Random

from cogarch.engine.decision import is_numeric
from cogarch.engine.settings import Settings
from memories.slots import Preference
from memories.symbols import Identifier, Real, Symbol, as_float


def numeric_values(
    candidates: list[Symbol], preferences: list[Preference], mode: str
) -> list[float]:
    """Return the sum or the average of each candidate's numeric preferences; 0 if it has none."""
    totals: dict[Symbol, float] = {}
    counts: dict[Symbol, int] = {}
    for preference in preferences:
        referent, operator = preference.referent, preference.value
        if isinstance(referent, (int, Real)) and is_numeric(preference):
            totals[operator] = totals.get(operator, 0.0) + as_float(referent)
            counts[operator] = 1 if mode == "sum" else counts.get(operator, 0) + 1
    if not totals:
        return [0.0 for _ in candidates]
    return [totals[each] / counts[each] if each in totals else 0.0 for each in candidates]


def draw(weights: list[float], generator: Random) -> int:
    """Draw an index in proportion to its weight, or uniformly if all weights are 0."""
    total = 0.0
    for weight in weights:
        total += weight
    chance: float = generator.random()
    if total <= 0:
        return int(chance * len(weights))
    remaining, last = chance * total, 0
    for index, weight in enumerate(weights):
        if weight > 0:
            remaining, last = remaining - weight, index
            if remaining < 0:
                break
    return last


def choose_by_policy(
    candidates: list[Symbol], preferences: list[Preference], settings: Settings, generator: Random
) -> Symbol:
    """Choose as Soar does, by the exploration policy and the numeric preferences."""
    policy = settings.policy
    if policy == "first" or policy == "last":
        return candidates[0 if policy == "first" else -1]
    values = numeric_values(candidates, preferences, settings.numeric_mode)
    explore = policy == "epsilon-greedy" and generator.random() < settings.epsilon
    return candidates[draw([1.0] * len(values) if explore else weigh(values, settings), generator)]


def weigh(values: list[float], settings: Settings) -> list[float]:
    """Return the odds of each candidate, but for epsilon."""
    if settings.policy == "softmax":
        return [value if value > 0 else 0.0 for value in values]
    top = max(values)
    if settings.policy == "boltzmann" and settings.temperature > 0:
        return [math.exp((value - top) / settings.temperature) for value in values]
    return [1.0 if value == top else 0.0 for value in values]


def probabilities(values: list[float], settings: Settings) -> list[float]:
    """Return the chance that the exploration policy gives each of the candidates' values.

    >>> probabilities([1.0, 2.0], Settings(policy="epsilon-greedy", epsilon=0.5))
    [0.25, 0.75]
    """
    count, policy = len(values), settings.policy
    if policy == "first" or policy == "last":
        return [float(at == (0 if policy == "first" else count - 1)) for at in range(count)]
    weights = weigh(values, settings)
    total = math.fsum(weights)
    if total <= 0:
        return [1 / count] * count
    uniform = settings.epsilon if policy == "epsilon-greedy" else 0.0
    return [uniform / count + (1 - uniform) * weight / total for weight in weights]


def reduce_exploration(settings: Settings) -> None:
    settings.epsilon = reduced(settings.epsilon, "epsilon", settings)
    settings.temperature = reduced(settings.temperature, "temperature", settings)


def reduced(value: float, name: str, settings: Settings) -> float:
    policy = settings.reduction_policies[name]
    rate = settings.reduction_rates[name][policy]
    return value * rate if policy == "exponential" else max(value - rate, 0.0)


def describe(symbol: Symbol, depth: int) -> str:
    """Write out a symbol's structure, with no identifier's name in it."""
    if isinstance(symbol, Identifier):
        if depth == 0 or symbol.operator_slot is not None:
            return "*"
        parts = [
            f"^{describe(element.attribute, 0)} {describe(element.value, depth - 1)}"
            for element in symbol.elements
        ]
        return f"({' '.join(sorted(parts))})"
    if isinstance(symbol, Real):
        return f"{symbol.value:.6f}"
    return f"|{symbol}|" if isinstance(symbol, str) else str(symbol)


def choose_portably(candidates: list[Symbol], decision: int) -> tuple[Symbol, bool]:
    """Choose by a rule that any Soar can follow. Also say whether two candidates looked alike."""
    texts = [describe(candidate, 3) for candidate in candidates]
    ranking = sorted([(text, index) for index, text in enumerate(texts)])
    _, index = ranking[zlib.crc32(str(decision).encode()) % len(candidates)]
    return candidates[index], len(set(texts)) < len(texts)
