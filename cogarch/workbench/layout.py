"""Drawing a networkx graph from left to right, along its breadth-first tree."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

from cogarch.common.markup import Markup, joined, tag
from cogarch.errors import CogarchError
from cogarch.workbench.picture import (
    AMBER,
    GREY,
    RULE,
    Picture,
    arrow,
    box,
    label,
    shortened,
    width_of,
)

MARGIN, SPACE, GAP, LINE, PAD = 16, 12, 52, 15, 7
HALO = {"stroke": "white", "stroke_width": 3, "paint_order": "stroke"}
SIZE = 11  # of the font
MOST_ARCS = 4  # edges outside the tree
THUMBNAIL = 76  # the longer side of a node's picture


class Frame(NamedTuple):
    """Where a node is drawn."""

    x: float
    y: float
    width: float
    height: float

    @property
    def middle(self) -> float:
        return self.y + self.height / 2


def draw_graph(
    graph: Any, title: str = "graph", most: int = 40, legend: Mapping[str, str] | None = None
) -> Picture:
    """Draw the `most` nodes of a directed graph that are nearest to its first.

    A node may have a `label`, further `lines`, a `colour` and a `picture`; an edge a `label` and
    a `colour`. `legend` gives the meaning of each colour.

    >>> import networkx as nx
    >>> draw_graph(nx.DiGraph([("egg", "hen"), ("hen", "egg")]), "which came first")
    <picture: which came first>
    """
    import networkx as nx

    if not len(graph):
        raise CogarchError("the graph has no nodes to draw")
    tree: Any = nx.DiGraph()
    for root in graph:
        if root not in tree and len(tree) < most:
            tree.add_node(root)
            for parent, child in nx.bfs_edges(graph, root):
                if parent in tree and child not in tree and len(tree) < most:
                    tree.add_edge(parent, child)
    drawn = graph.copy()  # a subgraph would list its nodes in the order of a set
    drawn.remove_nodes_from([node for node in graph if node not in tree])
    crossing = [pair for pair in nx.DiGraph(drawn).edges if not tree.has_edge(*pair)]
    if len(crossing) > MOST_ARCS:
        _write_in_nodes(drawn, crossing)
    frames = _place(drawn, tree)
    edges = [_edge(drawn, tree, frames, *pair) for pair in nx.DiGraph(drawn).edges]
    nodes = [_node(node, drawn.nodes[node], frame) for node, frame in frames.items()]
    width = max(frame.x + frame.width for frame in frames.values()) + MARGIN
    width += 60 * (len(edges) > tree.number_of_edges())  # for arcs beside the last column
    y = max(frame.y + frame.height for frame in frames.values()) + MARGIN
    notes: list[Markup] = []
    entries = [*(legend or {}).items()]
    if len(tree) < len(graph):
        entries.append(("", f"{len(tree)} of {len(graph):,} nodes"))
    x = float(MARGIN)
    for colour, words in entries:
        if x > MARGIN and x + width_of(words, SIZE) + 20 > max(width, 520):
            x, y = MARGIN, y + 20
        notes += [box(x, y, 13, 13, colour, rx=3, stroke_width=2)] if colour else []
        notes.append(label(words, x + 19 * bool(colour), y + 7, SIZE))
        x += width_of(words, SIZE) + 28
        width = max(width, x)
    return Picture(width, y + 26 * bool(notes), joined(*edges, *nodes, *notes), title, graph)


def _write_in_nodes(graph: Any, edges: list[tuple[Hashable, Hashable]]) -> None:
    """Turn `edges` into lines of their source nodes, since many arcs would hide each other."""
    lines: dict[Hashable, list[str]] = {}
    for source, target in edges:
        name = graph.nodes[target].get("label", target)
        lines.setdefault(source, []).append(f"{_edge_label(graph, source, target)} → {name}")
        while graph.has_edge(source, target):
            graph.remove_edge(source, target)
    for node, own in lines.items():
        if len(own) > MOST_ARCS + 1:
            own[MOST_ARCS:] = [f"→ {len(own) - MOST_ARCS} more"]
        graph.nodes[node]["lines"] = [*graph.nodes[node].get("lines", ()), *own]


def _place(graph: Any, tree: Any) -> dict[Hashable, Frame]:
    """Give each depth a column, and put each node as near to level with its children as it fits."""
    import networkx as nx

    sizes = {node: _size(node, graph.nodes[node]) for node in tree}
    columns: dict[Hashable, tuple[int, float]] = {}
    x = float(MARGIN)
    for depth, layer in enumerate(nx.topological_generations(tree)):
        columns |= dict.fromkeys(layer, (depth, x))
        widest = max(sizes[node][0] for node in layer)
        sizes |= {node: (widest, sizes[node][1]) for node in layer}
        words = [_edge_label(graph, *edge) for edge in tree.out_edges(layer)]
        x += widest + GAP + max((width_of(each, SIZE - 1) for each in words), default=0)
    frames: dict[Hashable, Frame] = {}
    free: dict[int, float] = {}  # the top of the room left in each column

    def place(node: Hashable, least: float) -> None:
        (depth, left), (width, height) = columns[node], sizes[node]
        top = max(free.get(depth, MARGIN), least - height / 2)
        children = list(tree[node])
        span = sum(sizes[child][1] + SPACE for child in children[1:])
        for child in children:
            place(child, top + height / 2 - span / 2)
        if children:
            level = (frames[children[0]].middle + frames[children[-1]].middle) / 2
            top = max(top, level - height / 2)
        frames[node], free[depth] = Frame(left, top, width, height), top + height + SPACE

    for root in [node for node in tree if not tree.in_degree(node)]:
        place(root, 0)
    return frames


def _lines(node: Hashable, data: Mapping[str, Any]) -> list[str]:
    return [shortened(str(line), 34) for line in (data.get("label", node), *data.get("lines", ()))]


def _scale(picture: Picture) -> float:
    return THUMBNAIL / max(picture.width, picture.height)


def _size(node: Hashable, data: Mapping[str, Any]) -> tuple[float, float]:
    lines = _lines(node, data)
    width, height = max(width_of(line, SIZE + 0.5) for line in lines), float(LINE * len(lines))
    if picture := data.get("picture"):
        width = max(width, picture.width * _scale(picture))
        height += picture.height * _scale(picture) + 2
    return width + 2 * PAD, height + PAD


def _node(node: Hashable, data: Mapping[str, Any], frame: Frame) -> Markup:
    x, y, colour = frame.x + PAD, frame.y + PAD / 2, data.get("colour", GREY)
    shapes = [box(*frame, "white", fill_opacity=1)]
    shapes.append(box(*frame, colour, stroke_width=1 if colour in (GREY, RULE) else 2))
    for number, line in enumerate(lines := _lines(node, data)):
        weight = "bold" if number == 0 and len(lines) > 1 else None
        shapes.append(label(line, x, y + LINE * (number + 0.5), SIZE, font_weight=weight))
    if picture := data.get("picture"):
        shapes.append(picture.at(x, y + LINE * len(lines), _scale(picture)))
    return joined(*shapes)


def _edge_data(graph: Any, source: Hashable, target: Hashable) -> list[Mapping[str, Any]]:
    data = graph[source][target]
    return list(data.values()) if graph.is_multigraph() else [data]


def _edge_label(graph: Any, source: Hashable, target: Hashable) -> str:
    words = (str(data.get("label", "")) for data in _edge_data(graph, source, target))
    return shortened(", ".join(filter(None, words)), 26)


def _branch(one: Frame, other: Frame, words: str, colour: str | None) -> Markup:
    """Return an edge of the tree: a curve to the child's level, and then an arrow."""
    left, ink, weight = one.x + one.width, colour or GREY, 2 if colour else 1.2
    turn, half = left + GAP - 14, left + (GAP - 14) / 2
    curve = "M{0:.1f} {3:.1f}C{1:.1f} {3:.1f} {1:.1f} {4:.1f} {2:.1f} {4:.1f}"
    path = curve.format(left, half, turn, one.middle, other.middle)
    return joined(
        tag("path", d=path, fill="none", stroke=ink, stroke_width=weight),
        arrow((turn, other.middle), (other.x, other.middle), ink, weight),
        label(words, other.x - 9, other.middle - 8, SIZE - 1, text_anchor="end", **HALO),
    )


def _crossing(one: Frame, other: Frame, words: str) -> Markup:
    """Return any other edge, as an arc that is labelled near its end."""
    right, bend = one.x + one.width, 10
    if one == other:
        start, end = (right, one.y + 3), (right, one.y + one.height - 3)
    elif one.x == other.x:
        start, end = (right, one.middle + 5), (right, other.middle + 5)
        bend = 16 if other.y > one.y else -16
    elif one.x < other.x:
        start, end = (right, one.middle + 5), (other.x, other.middle + 7)
    else:
        start, end = (one.x, one.middle + 7), (other.x + other.width, other.middle + 5)
    x, y = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2
    if one.x == other.x:
        x, y = x + 9, end[1] + (-10 if end[1] > start[1] else 10)
    side = "start" if one.x == other.x else "middle"
    words_at = label(words, x, y, SIZE - 2, text_anchor=side, fill=AMBER, **HALO)
    return joined(tag("g", arrow(start, end, AMBER, 1, bend), opacity=0.6), words_at)


def _edge(graph: Any, tree: Any, frames: Mapping[Hashable, Frame], *ends: Hashable) -> Markup:
    one, other = (frames[end] for end in ends)
    words = _edge_label(graph, *ends)
    if tree.has_edge(*ends) or (other.x > one.x and not words):
        return _branch(one, other, words, _edge_data(graph, *ends)[0].get("colour"))
    return _crossing(one, other, words)
