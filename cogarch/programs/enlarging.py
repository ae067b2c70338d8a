"""Larger problems for a program, made by setting the first states of small ones side by side."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence

import numpy as np

from cogarch.engine.scratch import Fact, Node, Persistent, persistent, restore
from cogarch.programs.choices import Choice
from cogarch.programs.world import ProgramWorld
from memories.symbols import Constant

WANDERING = 150  # steps
ROOTS = 4  # the top state and its links, which are numbered first


def side_by_side(
    starts: Sequence[Persistent], naming: str | None, words: Container[Constant]
) -> Persistent:
    """Return one state with the objects of all `starts`.

    What the state has just one of, such as a table or a ferry, is shared. Where objects go by
    their attribute `naming`, each start gets new names, but for the `words` that rules test.
    """
    counts = (Counter(fact[:2] for fact in start) for start in starts)
    plural = {attribute for count in counts for (_, attribute), n in count.items() if n > 1}
    size = max(map(len, starts)) + ROOTS
    whole: dict[Fact, None] = {}
    shared: dict[tuple[int, Node], Node] = {}
    for copy, start in enumerate(starts):
        numbers = {root: root for root in range(ROOTS)}  # of the shared identifiers
        for subject in (pending := [*numbers]):
            for _, attribute, value, _ in (fact for fact in start if fact[0] == subject):
                if attribute not in plural and isinstance(value, tuple) and value[0] not in numbers:
                    own = (value[0] + copy * size,)
                    first = shared.setdefault((numbers[subject], attribute), own)
                    numbers[value[0]] = (first if isinstance(first, tuple) else own)[0]
                    pending.append(value[0])
        names = {fact[2] for fact in start if fact[1] == naming and fact[2] not in words}
        for subject, attribute, value, origin in start:
            if isinstance(value, tuple):
                value = (numbers.get(value[0], value[0] + copy * size),)
            elif value in names:
                value = f"{value}-{copy}"
            if subject in numbers and attribute not in plural:
                value = shared.setdefault((numbers[subject], attribute), value)
            whole[numbers.get(subject, subject + copy * size), attribute, value, origin] = None
    return tuple(whole)


def wandering(
    world: ProgramWorld,
    start: Persistent,
    wishes: Mapping[Node, Node],
    random: np.random.Generator,
) -> Iterator[Persistent]:
    """Yield `start`, and then problems whose objects are mixed by steps at random.

    `wishes` gives an attribute the one that says what it should be. Where there is such, every
    other problem has for its goal what the first walk came to.
    """
    yield start
    others: dict[Node, Node] = {f"search-other-{wish}": wish for wish in wishes.values()}
    start = _walked(world, start, random)
    start += tuple((s, f"search-other-{wishes[a]}", v, by) for s, a, v, by in start if a in wishes)
    while start and (start := _walked(world, start, random)):
        yield start
        if others:
            kept = (fact for fact in start if fact[1] not in wishes.values())
            yield tuple((s, others.get(a, a), v, by) for s, a, v, by in kept)


def _walked(world: ProgramWorld, start: Persistent, random: np.random.Generator) -> Persistent:
    """Return where steps at random lead, or nothing if they end the problem."""
    restore(world.engine, start)
    for _ in range(WANDERING):
        if not isinstance(choice := world.play(0), Choice):
            return ()
        world.engine.select(choice.state, choice.operators[random.integers(len(choice.operators))])
        world.engine.step()
    return persistent(world.engine) if isinstance(world.play(0), Choice) else ()
