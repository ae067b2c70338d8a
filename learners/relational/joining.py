"""The options of STRIPS operators, by joining their preconditions. Nothing is grounded before."""

from typing import NamedTuple

from learners.relational.index import (
    ATOM,
    FIRST,
    LENGTH,
    NEXT,
    PRESENT,
    TRUE,
    FactIndex,
    pop_state,
    push_state,
)
from learners.relational.twins import Twins, find_twins
from learners.relational.universe import END, Array, Ragged, inlined, kernel, slot_for, wide

FREE, FULL = -1, -1
FAILED, COMPLETE = -2, -1
ARITY, PRECONDITIONS, EFFECTS, STOP = range(4)
SETTLED, SINCE, JOINED, CURSOR = range(4)


class Schemas(NamedTuple):
    """A domain's operators, with room to work on one at a time.

    literals  int32[literals, 2 + arguments]  its sign, its relation, and places in `binding`
    spans     int32[operators, 4]             its ARITY, and where its PRECONDITIONS and EFFECTS
                                              begin and STOP. Deletions come first
    binding   int32[]                         the parameters, and after them the constants
    key       int32[1, 1 + arguments]         the atom of the literal that was last grounded
    stack     int32[4, enough]                the depth at which each literal was SETTLED and SINCE
                                              which each parameter is bound; each depth's JOINED
                                              literal and CURSOR
    """

    literals: Array
    spans: Array
    binding: Array
    key: Array
    stack: Array


@inlined
def ground(schemas: Schemas, literal: int) -> bool:
    """Write a literal's atom to the key. Return whether all its arguments are bound."""
    key, bound = schemas.key, True
    key[0, 0] = schemas.literals[literal, 1]
    for place in range(1, key.shape[1]):
        term = schemas.literals[literal, place + 1]
        key[0, place] = END if term == END else schemas.binding[term]
        bound &= term == END or schemas.binding[term] != FREE
    return bound


@inlined
def _choose(schemas: Schemas, operator: int, depth: int, index: FactIndex) -> int:
    """Test the preconditions that are bound. Of the others, put the one with the shortest list
    on the stack, and return it."""
    stack, key, best, shortest = schemas.stack, schemas.key, COMPLETE, 1 << 30
    for literal in range(schemas.spans[operator, PRECONDITIONS], schemas.spans[operator, EFFECTS]):
        if stack[SETTLED, literal] <= depth:
            continue
        positive = schemas.literals[literal, 0] > 0
        if ground(schemas, literal):
            atom = index.slots[slot_for(index.atoms, index.slots, key, 0)]
            if (atom >= 0 and index.marks[atom] & PRESENT != 0) != positive:
                return FAILED
            stack[SETTLED, literal] = depth
            continue
        for place in range(key.shape[1] if positive else 0):
            if key[0, place] != FREE:
                head = index.lists[TRUE, key[0, 0], place] * index.objects
                head += key[0, place] if place else 0
                if index.heads[head, LENGTH] < shortest:
                    best, shortest = literal, index.heads[head, LENGTH]
                    stack[JOINED, depth + 1], stack[CURSOR, depth + 1] = (
                        best,
                        index.heads[head, FIRST],
                    )
    return best


@inlined
def _bind(schemas: Schemas, operator: int, depth: int, atom: Array, elder: Array) -> bool:
    """Match the literal of this depth to `atom`. A twin may be bound only after its elder."""
    binding, literal = schemas.binding, schemas.stack[JOINED, depth]
    for place in range(1, len(atom)):
        term, thing = schemas.literals[literal, place + 1], atom[place]
        if term != END and binding[term] == FREE:
            allowed = elder[thing] < 0
            for parameter in range(0 if allowed else schemas.spans[operator, ARITY]):
                allowed |= binding[parameter] == elder[thing]
            if not allowed:
                return False
            binding[term], schemas.stack[SINCE, term] = thing, depth
        elif term != END and binding[term] != thing:
            return False
    return True


@inlined
def _unbind(schemas: Schemas, operator: int, depth: int) -> None:
    """Forget what was bound and tested from this depth on."""
    spans, stack = schemas.spans, schemas.stack
    for parameter in range(spans[operator, ARITY]):
        if stack[SINCE, parameter] >= depth:
            schemas.binding[parameter], stack[SINCE, parameter] = FREE, 0
    for literal in range(spans[operator, PRECONDITIONS], spans[operator, EFFECTS]):
        if stack[SETTLED, literal] >= depth:
            stack[SETTLED, literal] = stack.shape[1]


@kernel
def _join(
    schemas: Schemas, operator: int, index: FactIndex, elder: Array, found: Array, count: int
) -> int:
    """Append the operator's options to `found`, by backtracking. Return their end, or FULL."""
    stack, depth = schemas.stack, 0
    _unbind(schemas, operator, 0)
    while True:
        literal = _choose(schemas, operator, depth, index)
        if literal == COMPLETE:
            if count == len(found):
                return FULL
            found[count, 0] = operator
            for place in range(found.shape[1] - 1):
                bound = place < schemas.spans[operator, ARITY]
                found[count, place + 1] = schemas.binding[place] if bound else END
            count += 1
        elif literal != FAILED:
            stack[SETTLED, literal] = depth
            depth += 1
        while depth:
            _unbind(schemas, operator, depth)
            link = stack[CURSOR, depth]
            if not link:
                depth -= 1
                continue
            stack[CURSOR, depth] = index.links[link, NEXT]
            if _bind(schemas, operator, depth, index.atoms[index.links[link, ATOM]], elder):
                break
        if not depth:
            return count


@kernel
def applicable(
    schemas: Schemas, twins: Twins, index: FactIndex, facts: Ragged, found: Ragged
) -> bool:
    """Write each state's options to `found`, as rows. Return False if it has too little room."""
    found.starts[0] = 0
    count = wide(0)
    for state in range(len(facts.starts) - 1):
        mine = facts.items[facts.starts[state] : facts.starts[state + 1]]
        top = push_state(index, mine, mine[:0])
        find_twins(twins, index.atoms, mine)
        for operator in range(len(schemas.spans)):
            if count != FULL:
                count = _join(schemas, operator, index, twins.elder, found.items, count)
        pop_state(index, top, mine)
        if count == FULL:
            return False
        found.starts[state + 1] = count
    return True
