"""What semantic and episodic memory have in common, seen from Python: files, and how they show."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

from cogarch.errors import CogarchError
from cogarch.extras import require
from cogarch.files import AnyPath
from cogarch.modules import keeping
from cogarch.modules.python_output import plain
from cogarch.workbench.view import View
from memories.symbols import Constant

LINES_DRAWN = 6


class StoreFace:
    """A long-term memory of one engine."""

    module: Any

    def view(self) -> View:
        raise NotImplementedError

    def __repr__(self) -> str:
        return repr(self.view())

    def _repr_html_(self) -> str:
        return self.view()._repr_html_()

    def save(self, path: AnyPath | None = None) -> None:
        """Write the store to a SQLite file, or to the one that it is `kept` in.

        The file is replaced whole or not at all, and only if it is such a store.
        """
        keeping.save_store(self.module, path)

    def load(self, path: AnyPath) -> None:
        """Put a file's store, ours or Soar's, in place of this one. It outlasts `reset`."""
        keeping.load_store(self.module, path)
        self.module.settings.append = True
        self.module.configure()

    @contextmanager
    def kept(self, path: AnyPath) -> Iterator[Self]:
        """Load the file if it exists, and save to it when the block ends, however it ends."""
        module = self.module
        if keeping.must_read(module, path) and module.has_learned():
            raise CogarchError(f"{path} would replace what this agent has stored; open it first")
        if not keeping.open_store(module, path):
            raise CogarchError(f"{path} is Soar's own: `load` it, and save under another name")
        try:
            yield self
        finally:
            keeping.save_store(module)


def exact_frame(rows: Sequence[Any], columns: list[str]) -> Any:
    """Return a data frame in which 1 stays apart from 1.0, and a gap makes no floats."""
    frame = require("pandas", "notebook").DataFrame(rows, columns=columns, dtype=object)
    numbered = frame.columns.difference(["attribute", "value"])
    frame[numbered] = frame[numbered].convert_dtypes()
    return frame


def graph_of(
    nodes: Iterable[int], edges: Iterable[tuple[int, Constant, Constant, int | None]]
) -> Any:
    """Return a MultiDiGraph. An edge leads to a node or, with none, gives its source a constant."""
    import networkx

    graph: Any = networkx.MultiDiGraph()
    graph.add_nodes_from(nodes)
    for source, attribute, value, target in edges:
        if target is None:
            graph.nodes[source].setdefault(plain(attribute), []).append(plain(value))
        else:
            graph.add_edge(source, target, attribute=plain(attribute))
    for _, data in graph.nodes(data=True):
        data.update({name: held[0] for name, held in data.items() if len(held) == 1})
    return graph


def labelled(graph: Any, name_of: Callable[[int], str]) -> Any:
    """Return a copy of such a graph with the labels that `draw_graph` shows."""
    drawn = type(graph)()
    for node, data in graph.nodes(data=True):
        lists = {name: held if isinstance(held, list) else [held] for name, held in data.items()}
        lines = [f"^{name} {' '.join(map(str, held[:9]))}"[:40] for name, held in lists.items()]
        more = [f"… and {len(lines) - LINES_DRAWN:,} more"] * (len(lines) > LINES_DRAWN)
        drawn.add_node(node, label=name_of(node), lines=lines[:LINES_DRAWN] + more)
    for source, target, attribute in graph.edges(data="attribute"):
        drawn.add_edge(source, target, label=str(attribute))
    return drawn
