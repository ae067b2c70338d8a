"""The effects of STRIPS operators. A successor costs as much as its effects, whatever its size.

A state's row is `KEY_WORDS` of Zobrist hash, then its `PARENT`, the `ACTION` that led from there,
and how many goals are `UNMET`. Only a state that has been expanded is written out.
"""

from typing import Final, NamedTuple

import numpy as np

from learners.relational.index import BARRED, NEEDED, PRESENT
from learners.relational.joining import ARITY, EFFECTS, STOP, Schemas, ground
from learners.relational.universe import Array, Ragged, inlined, kernel, mix, number_of, wide

KEY_WORDS, PARENT, ACTION, UNMET = 4, 4, 5, 6
NO_ACTION: Final = 2**32 - 1
DIFFERS: Final = 8  # beside the marks of `index`
ATOMS_FULL, RECORDS_FULL = -1, -2


class StateStore(NamedTuple):
    """The states of one problem.

    atoms, slots, size  those of its `AtomTable`
    actions  int32[actions, 1 + arguments]
    records  int32[]       at a state's number: a count, then the atoms that differ from the start
    marks    uint8[atoms]  as in an index, and DIFFERS. Between calls they are those of the start
    flipped  int32[]       the atoms whose marks are changed for the moment
    """

    atoms: Array
    slots: Array
    size: Array
    actions: Array
    records: Array
    marks: Array
    flipped: Array


@kernel
def _apply(schemas: Schemas, store: StateStore, action: int, count: int) -> int:
    """Change the marks by `action`. Add each atom that flips to the `count` that have."""
    operator = store.actions[action, 0]
    for parameter in range(schemas.spans[operator, ARITY]):
        schemas.binding[parameter] = store.actions[action, parameter + 1]
    for literal in range(schemas.spans[operator, EFFECTS], schemas.spans[operator, STOP]):
        ground(schemas, literal)
        atom = number_of(store.atoms, store.slots, store.size, schemas.key, 0)
        if (store.marks[atom] & PRESENT != 0) != (schemas.literals[literal, 0] > 0):
            store.marks[atom] ^= PRESENT | DIFFERS
            store.flipped[count] = atom
            count += 1
    return count


@kernel
def _enter(schemas: Schemas, store: StateStore, state: Array) -> int:
    """Change the marks to those of `state`. List each atom that differs, and count them."""
    marks, flipped = store.marks, store.flipped
    count, kept = wide(store.records[state[PARENT]]), 0
    for place in range(count):
        flipped[place] = store.records[state[PARENT] + 1 + place]
        marks[flipped[place]] ^= PRESENT | DIFFERS
    if state[ACTION] != NO_ACTION:
        count = _apply(schemas, store, wide(state[ACTION]), count)
    for place in range(count):
        if marks[flipped[place]] & DIFFERS:
            marks[flipped[place]] ^= DIFFERS
            flipped[kept] = flipped[place]
            kept += 1
    for place in range(kept):
        marks[flipped[place]] |= DIFFERS
    return kept


@inlined
def _undo(store: StateStore, count: int) -> None:
    for place in range(count):
        store.marks[store.flipped[place]] ^= PRESENT | DIFFERS


@kernel
def facts_of(
    schemas: Schemas, store: StateStore, initial: Array, states: Array, facts: Ragged
) -> None:
    """Write out the facts of `states`, less the static ones."""
    top = facts.starts[0] = 0
    for state in range(len(states)):
        count = _enter(schemas, store, states[state])
        for place in range(len(initial) + count):
            atom = initial[place] if place < len(initial) else store.flipped[place - len(initial)]
            if store.marks[atom] & PRESENT:
                facts.items[top] = atom
                top += 1
        facts.starts[state + 1] = top
        _undo(store, count)


@inlined
def _describe(store: StateStore, first: int, last: int, parent: Array, row: Array) -> None:
    """Give a successor the hash and the unmet goals that some flips lead to, and undo them."""
    marks, unmet = store.marks, wide(parent[UNMET])
    low, high = np.uint64(0), np.uint64(0)
    for place in range(last - 1, first - 1, -1):
        atom = store.flipped[place]
        low, high = low ^ mix(1, atom), high ^ mix(mix(2, atom), atom)
        rise = 1 if marks[atom] & PRESENT else -1
        unmet += rise * (int(marks[atom] & BARRED != 0) - int(marks[atom] & NEEDED != 0))
        marks[atom] ^= PRESENT | DIFFERS
    for word in range(KEY_WORDS):
        half = (low if word < 2 else high) >> np.uint64(32 * (word % 2))
        row[word] = parent[word] ^ np.uint32(half & np.uint64(2**32 - 1))
    row[UNMET] = unmet


@kernel
def successors_of(
    schemas: Schemas, store: StateStore, top: int, states: Array, options: Ragged, rows: Array
) -> int:
    """Record `states` from `top` on, and write the successors' `rows`. Return the new top, or
    which table is full."""
    records, most = store.records, len(schemas.literals)
    for state in range(len(states)):
        if top + 1 + records[states[state, PARENT]] + most > len(records):
            return RECORDS_FULL
        if store.size[0] + most > len(store.atoms):
            return ATOMS_FULL
        count = records[top] = _enter(schemas, store, states[state])
        for place in range(count):
            records[top + 1 + place] = store.flipped[place]
        for option in range(options.starts[state], options.starts[state + 1]):
            if store.size[0] + most > len(store.atoms):
                _undo(store, count)
                return ATOMS_FULL
            end = _apply(schemas, store, wide(options.items[option]), count)
            _describe(store, count, end, states[state], rows[option])
            rows[option, PARENT], rows[option, ACTION] = top, options.items[option]
        top += 1 + count
        _undo(store, count)
    return top
