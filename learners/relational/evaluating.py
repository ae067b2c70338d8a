"""The kernel that evaluates invented percepts: an interpreter over sets of objects."""

from typing import Any, Final, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from learners.relational.index import ATOM, FIRST, LENGTH, NEXT, FactIndex, pop_state, push_state
from learners.relational.universe import Array, Ragged, inlined, kernel, mix, wide

# Operations on sets, then tests of options. DIGEST sums up a set, to tell equal terms apart.
ALL, ITSELF, HAS, NOT, AND, STEP, CLOSURE, GRAPH, DIGEST, MEMBER, SOME, HOLDS, NEARER = range(13)
BUILT, OWNER, LASTING, FIRST_BLOCK = range(4)
ONE: Final = np.uint64(1)
FAR: Final = 1 << 30
FARTHEST: Final = 255  # distances beyond it count as equal, when the nearest option is sought


class Instructions(NamedTuple):
    """A block runs once a state or, with an anchor, once for each object that options have there.

    code    int32[instructions, 8]   an operation, the register or column that it sets, operands
    blocks  int32[blocks, 4]         a group of operators (or below 0), an anchor, a range of code
    extra   int32[]                  operands that come in lists
    groups  bool[groups, operators]  which operators each group has
    """

    code: Array
    blocks: Array
    extra: Array
    groups: Array


class Registers(NamedTuple):
    """What the interpreter works in.

    sets           uint64[registers, words]  a bit for each object. Register 0 holds them all
    queue          int32[objects]
    distances      int32[objects]            FAR, between searches
    sought         int32[objects]            1 where a move starts, during a search
    latest_option  int32[objects]            1 + the last option with this anchor, or 0
    latest_edge    int32[objects]            the last edge into each object, or 0
    edges          int32[room, 2]            an edge's origin, and the edge before it
    status         int64[4]                  the graph that is BUILT, its OWNER, whether it is
                                             LASTING, and the FIRST_BLOCK still to be run
    """

    sets: Array
    queue: Array
    distances: Array
    sought: Array
    latest_option: Array
    latest_edge: Array
    edges: Array
    status: Array

    @classmethod
    def of(cls, registers: int, index: FactIndex) -> "Registers":
        """Return so many empty registers, for the objects of `index`."""
        queue, distances, sought, options, edges = np.zeros((5, index.objects), np.int32)
        sets = np.zeros((registers, -(-index.objects // 64)), np.uint64)
        graph = edges, np.empty((len(index.links), 2), np.int32), np.array([-1, 0, 0, 0])
        return cls(sets, queue, distances + FAR, sought, options, *graph)


class Results(NamedTuple):
    """The options to be tested, and where the answers go.

    actions  int32[actions, 1 + arguments]  a universe's
    options  int32[options]                 numbers in those
    sorting  int32[3, options]              room to sort the options by anchor
    rows     uint8[options, columns]
    digests  uint64[columns]
    """

    actions: Array
    options: Array
    sorting: Array
    rows: Array
    digests: Array


@inlined
def _has(sets: Array, register: int, thing: int) -> Any:
    return (sets[register, thing >> 6] >> np.uint64(thing & 63)) & ONE


@inlined
def _add(sets: Array, register: int, thing: int) -> None:
    sets[register, thing >> 6] |= ONE << np.uint64(thing & 63)


@inlined
def _members(sets: Array, register: int, queue: Array) -> int:
    count = 0
    for word in range(sets.shape[1]):
        bits = sets[register, word]
        while bits:
            queue[count] = 64 * word + wide(trailing_zeros(bits))  # type: ignore[call-arg]
            bits &= bits - ONE
            count += 1
    return count


@inlined
def _follow(line: Array, index: FactIndex, sets: Array, queue: Array) -> None:
    """Add what a list of facts leads to: from anywhere, in one step from a set, or in many."""
    operation, out, source, facts, place = line[0], line[1], line[2], line[3], line[4]
    queue[0] = 0
    count, done = 1 if operation == HAS else _members(sets, source, queue), 0
    while done < count:
        link = index.heads[facts * index.objects + queue[done], FIRST]
        done += 1
        while link:
            thing, link = index.atoms[index.links[link, ATOM], place], index.links[link, NEXT]
            if operation == CLOSURE and not _has(sets, out, thing):
                queue[count] = thing
                count += 1
            _add(sets, out, thing)


@kernel
def _make_sets(code: Array, index: FactIndex, sets: Array, queue: Array, anchor: int) -> int:
    """Run the operations on sets, which come first in `code`. Return how many there are."""
    for at in range(len(code)):
        operation, out, first, second = code[at, 0], code[at, 1], code[at, 2], code[at, 3]
        if operation > CLOSURE:
            return at
        for word in range(sets.shape[1]):
            if operation == NOT:
                sets[out, word] = sets[0, word] & ~sets[first, word]
            elif operation == AND:
                sets[out, word] = sets[first, word] & sets[second, word]
            else:
                sets[out, word] = sets[first, word] if operation == CLOSURE else np.uint64(0)
        if operation == ITSELF:
            _add(sets, out, anchor)
        elif code[at, 4]:
            _follow(code[at], index, sets, queue)
        elif operation == ALL or (operation == HAS and index.heads[second * index.objects, LENGTH]):
            for thing in range(index.objects):
                _add(sets, out, thing)
    return len(code)


@kernel
def _make_graph(roles: Array, index: FactIndex, owner: int, work: Registers) -> None:
    """List the edges into each object. A role is a list of facts, and two places in them."""
    latest, edges, edge = work.latest_edge, work.edges, 1
    for thing in range(index.objects):
        latest[thing] = 0
    for role in range(0, len(roles), 3):
        link = index.heads[roles[role] * index.objects + owner, FIRST]
        while link:
            atom, link = index.links[link, ATOM], index.links[link, NEXT]
            target = index.atoms[atom, roles[role + 2]]
            edges[edge, 0], edges[edge, 1] = index.atoms[atom, roles[role + 1]], latest[target]
            latest[target] = edge
            edge += 1


@inlined
def _search_back(targets: int, through: int, left: int, work: Registers) -> int:
    """Search breadth first from the targets, until the `left` that are sought have a distance."""
    queue, distances, sought = work.queue, work.distances, work.sought
    count, done = _members(work.sets, targets, queue), 0
    for place in range(count):
        distances[queue[place]] = 0
        left -= sought[queue[place]]
    while done < count and left:
        thing = queue[done]
        done += 1
        passable = distances[thing] == 0 or _has(work.sets, through, thing)
        edge = work.latest_edge[thing] if passable else 0
        while edge:
            origin, edge = work.edges[edge, 0], work.edges[edge, 1]
            if distances[origin] == FAR:
                distances[origin], queue[count] = distances[thing] + 1, origin
                count += 1
                left -= sought[origin]
    return int(count)


@inlined
def _test_moves(line: Array, chosen: Array, work: Registers, out: Results) -> None:
    """Mark the moves that go nearer. For `_keep_nearest`, note 1 + the distance that they leave."""
    nearer, origin, goal, nearest, left = line[1], line[4], line[5], line[6], 0
    for option in chosen:
        left += 1 - work.sought[out.actions[out.options[option], origin]]
        work.sought[out.actions[out.options[option], origin]] = 1
    reached = _search_back(line[2], line[3], left, work)
    for option in chosen:
        start, end = (
            out.actions[out.options[option], origin],
            out.actions[out.options[option], goal],
        )
        closer, work.sought[start] = work.distances[end] < work.distances[start], 0
        if nearer >= 0:
            out.rows[option, nearer] = closer
        if nearest >= 0:
            out.rows[option, nearest] = min(work.distances[end] + 1, FARTHEST) if closer else 0
    for place in range(reached):
        work.distances[work.queue[place]] = FAR


@inlined
def _holds(facts: int, places: Array, index: FactIndex, arguments: Array) -> bool:
    link, place = index.heads[facts * index.objects + arguments[places[0]], FIRST], 0
    while link and place < len(places):
        same = index.atoms[index.links[link, ATOM], place + 1] == arguments[places[place]]
        place, link = (place + 1, link) if same else (0, index.links[link, NEXT])
    return bool(link)


@kernel
def _run_tests(
    code: Array,
    extra: Array,
    index: FactIndex,
    anchor: int,
    chosen: Array,
    work: Registers,
    out: Results,
) -> None:
    sets, status = work.sets, work.status
    for at in range(len(code)):
        operation, column, first, second = code[at, 0], code[at, 1], code[at, 2], code[at, 3]
        if operation == MEMBER:
            for option in chosen:
                out.rows[option, column] = _has(
                    sets, first, out.actions[out.options[option], second]
                )
        elif operation == NEARER:
            _test_moves(code[at], chosen, work, out)
        elif operation == SOME:
            some = False
            for word in range(sets.shape[1]):
                some |= sets[first, word] != 0
            for option in chosen:
                out.rows[option, column] = some
        elif operation == DIGEST:
            for word in range(sets.shape[1]):
                out.digests[column] = mix(
                    out.digests[column], sets[first, word] & sets[second, word]
                )
        elif operation == HOLDS:
            places = extra[second : second + code[at, 4]]
            for option in chosen:
                out.rows[option, column] = _holds(
                    first, places, index, out.actions[out.options[option]]
                )
        elif status[BUILT] != first or status[OWNER] != (anchor if code[at, 4] else 0):
            status[BUILT], status[OWNER], status[LASTING] = (
                first,
                anchor if code[at, 4] else 0,
                code[at, 5],
            )
            _make_graph(extra[first:second], index, status[OWNER], work)


@kernel
def _keep_nearest(code: Array, chosen: Array, rows: Array) -> None:
    for at in range(len(code)):
        if code[at, 0] == NEARER and code[at, 6] >= 0:
            column, least = code[at, 6], FARTHEST
            for option in chosen:
                if rows[option, column]:
                    least = min(least, rows[option, column])
            for option in chosen:
                rows[option, column] = rows[option, column] == least


@kernel
def _run_block(
    program: Instructions,
    block: int,
    first: int,
    last: int,
    index: FactIndex,
    work: Registers,
    out: Results,
) -> None:
    """Run a block on the options from `first` up to `last`, a batch for each anchor."""
    group, place = program.blocks[block, 0], program.blocks[block, 1]
    code = program.code[program.blocks[block, 2] : program.blocks[block, 3]]
    members, earlier, chosen = out.sorting[0], out.sorting[1], out.sorting[2]
    latest, count, tests = work.latest_option, 0, len(code)
    for option in range(first, last if group >= 0 else first):
        if program.groups[group, out.actions[out.options[option], 0]]:
            thing = out.actions[out.options[option], place] if place else 0
            members[count], earlier[count], latest[thing] = option, latest[thing], count + 1
            count += 1
    for member in range(count if group >= 0 else 1):
        anchor, alike = (
            wide(out.actions[out.options[members[member]], place] if place else 0),
            0,
        )
        while latest[anchor]:
            chosen[alike], latest[anchor] = members[latest[anchor] - 1], earlier[latest[anchor] - 1]
            alike += 1
        if alike or group < 0:
            tests = _make_sets(code, index, work.sets, work.queue, anchor)
            _run_tests(code[tests:], program.extra, index, anchor, chosen[:alike], work, out)
    _keep_nearest(code[tests:], members[:count], out.rows)


@kernel
def evaluate(
    program: Instructions,
    index: FactIndex,
    goal: Array,
    facts: Ragged,
    starts: Array,
    work: Registers,
    out: Results,
) -> None:
    """Fill in the percepts of each state's options. Block 0, of what never changes, runs once."""
    for state in range(len(starts) - 1):
        mine = facts.items[facts.starts[state] : facts.starts[state + 1]]
        top = push_state(index, mine, goal)
        if not work.status[LASTING]:
            work.status[BUILT] = -1
        for block in range(work.status[FIRST_BLOCK], len(program.blocks)):
            _run_block(program, block, starts[state], starts[state + 1], index, work, out)
        work.status[FIRST_BLOCK] = 1
        pop_state(index, top, mine)
