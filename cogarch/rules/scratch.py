"""Rules that need the Rete, run on imagined states in a scratch working memory."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cogarch.engine import Engine
from cogarch.engine.scratch import Persistent, persistent, restore, scratch
from cogarch.rules.precedence import DOMINATED, Array
from cogarch.world import OPEN, Options, Percepts, Rows, States
from cogarch.world.link import Link
from memories.option_matcher import FLAGS
from memories.preference import Preference
from memories.productions import (
    ACCEPTABLE,
    BEST,
    BETTER,
    PROHIBIT,
    REJECT,
    REQUIRE,
    WORSE,
    WORST,
)
from memories.symbols import Real, Symbol

# Operators that are no options, in a row, before a state counts as a dead end.
MOST_THOUGHTS = 1_000


class Said(NamedTuple):
    """For each option: flags and numbers as `stand` takes them, and the memory after it."""

    written: Array
    order: Array
    advice: Array
    sums: Array
    memories: Array


class Memories:
    """Numbers each o-supported structure that is met, so that it can be part of a state's row."""

    def __init__(self) -> None:
        self.structures: list[Persistent] = []
        self._numbers: dict[Persistent, int] = {}

    def number(self, engine: Engine) -> int:
        """Return the number of what `engine` holds now."""
        structure = persistent(engine)
        if structure not in self._numbers:
            self._numbers[structure] = len(self.structures)
            self.structures.append(structure)
        return self._numbers[structure]


class Scratch:
    """A muted copy of `engine`. With `memories`, a state's first word is one of their numbers."""

    def __init__(self, engine: Engine, percepts: Percepts, memories: Memories | None) -> None:
        self.real, self.engine, self.memories = engine, scratch(engine), memories
        self.link = Link(self.engine, percepts)

    def consult(self, states: States, options: Options, rows: Rows, involved: set[str]) -> Said:
        """Return what the rules say of `options`, and add the names of those that spoke."""
        said = Said(*(np.zeros(len(rows), kind) for kind in ("u1", "f8", "u1", "f8", "u4")))
        try:
            for i, memory in enumerate(states[:, 0].tolist()):
                mine = slice(options.starts[i], options.starts[i + 1])
                self._consult(memory, rows[mine], Said(*(array[mine] for array in said)), involved)
        except BaseException:  # Ctrl-C is not held back here, so it may have left the Rete torn
            self.engine = scratch(self.real)
            self.link = Link(self.engine, self.link.percepts)
            raise
        return said

    def _consult(self, memory: int, rows: Rows, said: Said, involved: set[str]) -> None:
        engine, link = self.engine, self.link
        survivors, memory = self._think(memory, rows)
        preferences = engine.preferences.operator_preferences(engine.top_state)
        involved.update(p.source.name for p in preferences if p.source and p.kind != ACCEPTABLE)
        said.written[:] = FLAGS[REJECT]
        if not survivors:
            return
        barred = _having(REJECT, preferences) | _having(PROHIBIT, preferences)
        required = _having(REQUIRE, preferences)
        allowed = set() if required else _having(ACCEPTABLE, preferences) - barred
        said.written[[link.numbers[o] for o in allowed if o in link.numbers]] = 0
        said.written[survivors] = FLAGS[BEST]
        said.order[:] = tally(preferences, link.numbers, survivors)[0]
        advice = engine.preferences.advice(engine.top_state)
        said.sums[:], said.advice[:] = tally(advice, link.numbers, survivors)
        if self.memories is not None:
            for option in np.flatnonzero(said.written != FLAGS[REJECT]).tolist():
                self._enter(memory, rows)
                said.memories[option] = self._apply(link.operators[option])

    def _think(self, memory: int, rows: Rows) -> tuple[list[int], int]:
        """Apply operators that are no options until options are up; return those and the memory."""
        engine, link = self.engine, self.link
        seen = {memory}
        self._enter(memory, rows)
        while len(seen) < MOST_THOUGHTS and not engine.halted:
            preferences = engine.preferences.operator_preferences(engine.top_state)
            outcome = engine.decide(preferences)
            survivors = [link.numbers[o] for o in outcome.candidates if o in link.numbers]
            if survivors or outcome.impasse or not outcome.candidates:
                return survivors, memory
            operator = outcome.candidates[0]
            before, memory = memory, self._apply(operator)
            if memory == before:  # it changes nothing, so it is set aside, as in the real cycle
                if operator in _having(REJECT, preferences):
                    break
                engine.add_preference(engine.top_state, REJECT, operator, None, None)
                engine.deselect(engine.top_state)
            elif memory in seen:
                break
            seen.add(memory)
            self._elaborate()
        return [], memory

    def _enter(self, memory: int, rows: Rows) -> None:
        if self.memories is None:
            self.engine.reset()
        else:
            restore(self.engine, self.memories.structures[memory])
        self.link.clear()
        self.link.offer(len(rows), OPEN)
        self.link.show(rows, self.link.wanted())
        self._elaborate()

    def _elaborate(self) -> None:
        while self.engine.phase != "decide" and not self.engine.halted:
            self.engine.step()

    def _apply(self, operator: Symbol) -> int:
        self.engine.select(self.engine.top_state, operator)
        self.engine.cycle()
        return 0 if self.memories is None else self.memories.number(self.engine)


def tally(
    preferences: Iterable[Preference], numbers: Mapping[Symbol, int], survivors: Sequence[int]
) -> tuple[Array, Array]:
    """Return sums and flags, as the array matcher does, for preferences that the Rete made."""
    sums, flags = np.zeros(len(numbers)), np.zeros(len(numbers), np.uint8)
    for preference in preferences:
        option, referent = numbers.get(preference.value), preference.referent
        if option is None:
            continue
        if preference.kind in (BETTER, WORSE):
            other = None if referent is None else numbers.get(referent)
            if other is not None and other != option and {option, other} <= set(survivors):
                flags[other if preference.kind == BETTER else option] |= DOMINATED
        elif isinstance(referent, int | Real):
            sums[option] += referent.value if isinstance(referent, Real) else referent
        elif preference.kind in (BEST, WORST):
            flags[option] |= FLAGS[preference.kind]
    return sums, flags


def _having(kind: str, preferences: Iterable[Preference]) -> set[Symbol]:
    return {preference.value for preference in preferences if preference.kind == kind}
