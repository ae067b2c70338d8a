"""Numbers the nodes of a graph by their structure, so that graphs of one shape come out equal."""

from __future__ import annotations


def refine(colours: list[int], edges: list[tuple[int, str, int]]) -> list[int]:
    """Split the colours until nodes of one colour have the same surroundings."""
    while True:
        around: list[list[tuple[bool, str, int]]] = [[] for _ in colours]
        for source, label, target in edges:
            around[source].append((True, label, colours[target]))
            around[target].append((False, label, colours[source]))
        keys = [(colour, *sorted(around[node])) for node, colour in enumerate(colours)]
        ranks = {key: rank for rank, key in enumerate(sorted(set(keys)))}
        refined = [ranks[key] for key in keys]
        if len(ranks) == len(colours) or len(ranks) == len(set(colours)):
            return refined
        colours = refined


def canonical_numbers(count: int, fixed: int, edges: list[tuple[int, str, int]]) -> list[int]:
    """Return a new number for each of `count` nodes. The first `fixed` keep theirs.

    Nodes that refinement cannot tell apart are nearly always interchangeable, so one is simply
    singled out. Where they are not, two graphs of one shape may differ; two shapes never agree.

    >>> canonical_numbers(3, 1, [(0, "right", 1), (0, "left", 2)])
    [0, 2, 1]
    """
    colours = [min(node, fixed) for node in range(count)]
    while len(set(colours)) < count:
        colours = refine(colours, edges)
        ordered = sorted(colours)
        shared = [ordered[at] for at in range(1, count) if ordered[at] == ordered[at - 1]]
        if shared:
            single = colours.index(shared[0])
            colours = [2 * colour + (node != single) for node, colour in enumerate(colours)]
    return colours
