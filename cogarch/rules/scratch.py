"""Rules that need the Rete, run on imagined states in a scratch working memory."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from cogarch.engine import Engine
from cogarch.engine.decision import Ballot, decide, dominated, is_numeric
from cogarch.engine.scratch import Persistent, persistent, restore, scratch
from cogarch.rules.precedence import CUTTING, DOMINATED, Array
from cogarch.world import OPEN, Percepts, Rows, States
from cogarch.world.link import OptionLink
from memories.option_matcher import FLAGS
from memories.preference import Preference
from memories.productions import (
    ACCEPTABLE,
    BEST,
    REJECT,
)
from memories.symbols import Real, Symbol

# Operators that are no options, in a row, before a state counts as a dead end.
MOST_THOUGHTS = 1_000


class Said(NamedTuple):
    """For each option: flags and numbers as `rank_options` takes them, and the memory after it."""

    written: Array
    order: Array
    advice: Array
    sums: Array
    memories: Array


class Structures:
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

    def __init__(self, engine: Engine, percepts: Percepts, memories: Structures | None) -> None:
        self.real, self.engine, self.memories = engine, scratch(engine), memories
        self.link = OptionLink(self.engine, percepts)

    def consult(self, states: States, starts: Array, rows: Rows, involved: set[str]) -> Said:
        """Return what the rules say of the options, and add the names of those that spoke."""
        said = Said(*(np.zeros(len(rows), kind) for kind in ("u1", "f8", "u1", "f8", "u4")))
        try:
            for i, memory in enumerate(states[:, 0].tolist()):
                mine = slice(starts[i], starts[i + 1])
                self._consult(memory, rows[mine], Said(*(array[mine] for array in said)), involved)
        except BaseException:  # Ctrl-C is not held back here, so it may have left the Rete torn
            self.engine = scratch(self.real)
            self.link = OptionLink(self.engine, self.link.percepts)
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
        # A procedure of the user's need not give reasons, so what is cut is for Soar's to say.
        losers = decide(preferences).losers()
        proposed = Ballot(preferences).values(ACCEPTABLE)
        allowed = (o for o in proposed if o in link.numbers and losers.get(o) not in CUTTING)
        said.written[[link.numbers[operator] for operator in allowed]] = 0
        said.written[survivors] = FLAGS[BEST]
        said.order[:] = _tally(preferences, link, survivors)[0]
        advice = engine.preferences.advice(engine.top_state)
        said.sums[:], said.advice[:] = _tally(advice, link, survivors)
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
                if operator in Ballot(preferences).values(REJECT):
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


def _tally(
    preferences: list[Preference], link: OptionLink, survivors: list[int]
) -> tuple[Array, Array]:
    """Return sums and flags, as the array matcher does, for preferences that the Rete made."""
    sums, flags = np.zeros(len(link.numbers)), np.zeros(len(link.numbers), np.uint8)
    for preference in preferences:
        option, referent = link.numbers.get(preference.value), preference.referent
        if option is not None and is_numeric(preference):
            sums[option] += referent.value if isinstance(referent, Real) else referent
        elif option is not None and referent is None:
            flags[option] |= FLAGS.get(preference.kind, 0)
    losers = dominated([link.operators[option] for option in survivors], Ballot(preferences))
    flags[[link.numbers[loser] for loser in losers if loser in link.numbers]] |= DOMINATED
    return sums, flags
