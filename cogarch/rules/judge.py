"""What all of an agent's rules say of imagined options, through whichever matcher holds them."""

from __future__ import annotations

import warnings
from collections.abc import Sequence

import numpy as np

from cogarch.errors import LearningWarning
from cogarch.rules.precedence import Array, rank_options
from cogarch.rules.rulebook import Rulebook
from cogarch.rules.scratch import Scratch, Structures
from cogarch.world import Rows, States
from memories.option_matcher import FLAGS
from memories.productions import REJECT


class Judge:
    """Written rules cut and order the options, and learned ones order what is left.

    If written rules keep o-supported structure, a state gains a first word that stands for it.
    """

    def __init__(self, rulebook: Rulebook) -> None:
        self.rulebook = rulebook
        self.involved: set[str] = set()  # the written rules that have given a preference
        self._structures = Structures()
        self._scratch: tuple[object, Scratch] | None = None

    @property
    def remembers(self) -> bool:
        """Whether states have that first word."""
        return self.rulebook.routes.remembers

    @property
    def steers(self) -> bool:
        """Whether anything but advice on arrays has a say."""
        return self.rulebook.routes.written is not None or self.needs_rete

    def situation(self, state: States) -> States:
        """Return the world's `state`, with what working memory holds now."""
        if not self.remembers:
            return state
        return np.insert(state, 0, self._structures.number(self.rulebook.engine), axis=1)

    def outer(self, states: States) -> States:
        """Return the world's part of `states`."""
        return np.ascontiguousarray(states[:, 1:]) if self.remembers else states

    def rank(
        self,
        states: States,
        starts: Array,
        rows: Rows,
        advised: bool,
        items: Sequence[int] | None = None,
    ) -> tuple[Array, Array, Array]:
        """Return each option's rank and cost, and the o-supported structure after it.

        `items` are the options that an impasse has left, if this is its one state.
        """
        rulebook = self.rulebook
        order = sums = np.zeros(len(rows))
        written = advice = memories = np.zeros(len(rows), np.uint8)
        if advised and rulebook.learned:
            sums, advice = rulebook.advisers().matcher.tally(rows)
        if matcher := rulebook.routes.written:
            order, written = matcher.judge(rows, self.involved)
        if self.needs_rete:
            said = self._scratch_memory().consult(states, starts, rows, self.involved)
            written, order = written | said.written, order + said.order
            advice, sums, memories = advice | said.advice, sums + said.sums, said.memories
        if items is not None:
            written = np.full_like(written, FLAGS[REJECT])
            written[list(items)] = 0
        return *rank_options(starts, written, order, advice, sums), memories

    @property
    def needs_rete(self) -> bool:
        """Whether each imagined state must go through working memory."""
        rulebook = self.rulebook
        return (
            bool(rulebook.routes.general) or rulebook.advises_in_rete or rulebook.decides_otherwise
        )

    def _scratch_memory(self) -> Scratch:
        engine, general = self.rulebook.engine, self.rulebook.routes.general
        stamp = engine.recognition.version, self.rulebook.version
        if self._scratch is None or self._scratch[0] != stamp:
            structures = self._structures if self.remembers else None
            self._scratch = stamp, Scratch(engine, self.rulebook.percepts, structures)
            if general:
                cause = f"{general[0]} tests more than one option's percepts"
                effect = (
                    "each state of a problem space goes through working memory, which is slower"
                )
                warnings.warn(f"{cause}, so {effect}", LearningWarning, stacklevel=1)
        return self._scratch[1]
