"""Twins are objects with the same facts and goals, so that swapping them changes nothing.

Options that differ only by such a swap are one choice. Offering one of them is exact, and turns
millions of options into a few.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from learners.relational.universe import END, Array, Universe, kernel, mix, wide


class Twins(NamedTuple):
    """An object's traits are the sum of a hash of each of its facts, as it sees them.

    candidates  int64[]          the objects that are like another in all that never changes
    may_twin    bool[objects]    the same, as marks
    lasting     uint64[objects]  their traits in that
    traits      uint64[objects]  and in the present state
    seen        int32[slots]     open addressing, from traits to the latest object with them
    elder       int32[objects]   the twin before each object, or -1
    """

    candidates: Array
    may_twin: Array
    lasting: Array
    traits: Array
    seen: Array
    elder: Array

    @classmethod
    def of(cls, universe: Universe, constants: Array) -> Twins:
        """Return room to find twins in. `constants` are named by operators, and so have none."""
        traits = np.zeros(max(len(universe.objects), 1), np.uint64)
        everything = np.ones(len(traits), np.bool_)
        for salt, atoms in enumerate((universe.static, universe.goal, universe.avoid), 1):
            _add_traits(universe.atoms.rows, atoms, salt, everything, traits)
        _, classes, sizes = np.unique(traits, return_inverse=True, return_counts=True)
        may_twin = sizes[classes] > 1
        may_twin[constants] = False
        seen = np.empty(2 << int(may_twin.sum()).bit_length(), np.int32)
        elder = np.full(len(traits), -1, np.int32)
        return cls(np.flatnonzero(may_twin), may_twin, traits, traits.copy(), seen, elder)


@kernel
def _add_traits(atoms: Array, facts: Array, salt: int, wanted: Array, traits: Array) -> None:
    for atom in facts:
        for place in range(1, atoms.shape[1]):
            thing = atoms[atom, place]
            if thing != END and wanted[thing]:
                digest = mix(salt, atoms[atom, 0])
                for other in atoms[atom, 1:]:
                    digest = mix(digest, 0 if other == thing else other + 2)
                traits[thing] += digest


@kernel
def find_twins(twins: Twins, atoms: Array, facts: Array) -> None:
    """Set each object's elder, in the state that has these `facts`."""
    traits, seen = twins.traits, twins.seen
    for thing in twins.candidates:
        traits[thing] = twins.lasting[thing]
    if len(twins.candidates):
        _add_traits(atoms, facts, wide(0), twins.may_twin, traits)
    for slot in range(len(seen)):
        seen[slot] = -1
    for thing in twins.candidates:
        slot = wide(traits[thing] >> np.uint64(33)) & (len(seen) - 1)
        while seen[slot] >= 0 and traits[seen[slot]] != traits[thing]:
            slot = (slot + 1) & (len(seen) - 1)
        twins.elder[thing], seen[slot] = seen[slot], thing
