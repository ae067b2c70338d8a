"""The facts of one state at a time, listed by relation and by each argument.

A fact is listed in each *form* that it has. The lists are stacks: what never changes lies at the
bottom, and a state's facts are pushed on top and popped again.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Final, NamedTuple, TypeAlias

import numpy as np

from learners.relational.universe import END, Array, Signature, Universe, inlined, kernel

# True now; in the goal; in it and not yet true; in it and true; true and not in it; true but barred
FORMS: Final = ("true", "goal", "wanted", "done", "extra", "unwanted")
TRUE, GOAL, WANTED, DONE, EXTRA, UNWANTED = range(6)
PRESENT, NEEDED, BARRED = 1, 2, 4
ATOM, NEXT, HEAD = range(3)
FIRST, LENGTH = range(2)

ListKey: TypeAlias = tuple[Signature, int, int]  # a relation, a form and a place


class FactIndex(NamedTuple):
    """The lists of one universe.

    atoms, slots  those of its `AtomTable`
    lists   int32[forms, relations, places]  the number of each list that is kept, or -1. Place 0
                                             lists all facts, and place p those with each object
    heads   int32[lists * objects, 2]        the FIRST link of each list, and its LENGTH
    links   int32[room, 3]                   an ATOM, the NEXT link (0 ends), and its HEAD
    marks   uint8[atoms]                     PRESENT, and NEEDED or BARRED by the goal
    bottom  the first link above those that never change
    """

    atoms: Array
    slots: Array
    lists: Array
    heads: Array
    links: Array
    marks: Array
    objects: int
    bottom: int

    @classmethod
    def of(cls, universe: Universe, numbers: Mapping[ListKey, int]) -> FactIndex:
        """Return an index that keeps the lists with these `numbers`."""
        atoms, objects = universe.atoms, max(len(universe.objects), 1)
        room, width = atoms.rows.shape
        lists = np.full((len(FORMS), len(universe.relations), width), -1, np.int32)
        known = {relation: number for number, relation in enumerate(universe.relations)}
        for (relation, form, place), number in numbers.items():
            if relation in known and place < width:
                lists[form, known[relation], place] = number
        heads = np.zeros((len(numbers) * objects, 2), np.int32)
        links = np.empty((1 + 3 * room * width, 3), np.int32)  # an atom has up to three forms
        marks = np.zeros(room, np.uint8)
        marks[universe.goal] |= NEEDED
        marks[universe.avoid] |= BARRED
        index = cls(atoms.rows, atoms.slots, lists, heads, links, marks, objects, 1)
        return index._replace(bottom=_push_unchanging(index, universe.static, universe.goal))

    def fits(self, universe: Universe) -> bool:
        """Return whether `universe` has not outgrown it."""
        sizes = (
            len(universe.objects) <= self.objects,
            len(universe.relations) == self.lists.shape[1],
        )
        return self.atoms is universe.atoms.rows and all(sizes)


@inlined
def _push(index: FactIndex, top: int, atom: int, form: int) -> int:
    atoms, heads, links = index.atoms, index.heads, index.links
    for place in range(atoms.shape[1]):
        if atoms[atom, place] == END:
            break
        number = index.lists[form, atoms[atom, 0], place]
        if number >= 0:
            head = number * index.objects + (atoms[atom, place] if place else 0)
            links[top, ATOM], links[top, NEXT], links[top, HEAD] = atom, heads[head, FIRST], head
            heads[head, FIRST] = top
            heads[head, LENGTH] += 1
            top += 1
    return top


@kernel
def push_state(index: FactIndex, facts: Array, goal: Array) -> int:
    """List `facts`, and what they leave of the `goal`. Return the new top of the links."""
    marks, top = index.marks, index.bottom
    for atom in facts:
        marks[atom] |= PRESENT
        to_goal = DONE if marks[atom] & NEEDED else UNWANTED if marks[atom] & BARRED else EXTRA
        for form in (TRUE, to_goal):
            top = _push(index, top, atom, form)
    for atom in goal:
        if not marks[atom] & PRESENT:
            top = _push(index, top, atom, WANTED)
    return top


@kernel
def pop_state(index: FactIndex, top: int, facts: Array) -> None:
    """Undo `push_state`."""
    heads, links = index.heads, index.links
    for link in range(top - 1, index.bottom - 1, -1):
        heads[links[link, HEAD], FIRST] = links[link, NEXT]
        heads[links[link, HEAD], LENGTH] -= 1
    for atom in facts:
        index.marks[atom] &= NEEDED | BARRED


@kernel
def _push_unchanging(index: FactIndex, static: Array, goal: Array) -> int:
    top: int = push_state(index, static, goal[:0])
    for atom in goal:
        top = _push(index, top, atom, GOAL)
    return top
