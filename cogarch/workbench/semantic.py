"""Semantic memory from Python: bulk loading, queries, data frames, graphs, and why."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from itertools import islice
from typing import Any

from cogarch.errors import CogarchError
from cogarch.language import show_symbol
from cogarch.language.collector import collector_paused
from cogarch.language.smem_commands import known, show_content, show_memory
from cogarch.modules import bulk
from cogarch.modules.python_output import plain
from cogarch.modules.smem import Semantic, SemanticQuery, semantic
from cogarch.modules.smem_additions import Addition
from cogarch.modules.subjects import constant, engine_of, records_in
from cogarch.workbench.layout import draw_graph
from cogarch.workbench.picture import Picture
from cogarch.workbench.stores import StoreFace, exact_frame, graph_of, labelled
from cogarch.workbench.view import Code, Row, View, brief, counted
from memories.semantic import LongTerm
from memories.semantic_query import Feature, SemanticCue, beyond, candidates

SHOWN = 12


class SemanticMemory(StoreFace):
    """The semantic memory of an engine, or of an agent that has one.

    >>> from cogarch.engine import Engine
    >>> memory = SemanticMemory(Engine())
    >>> memory.add([{"name": "key", "opens": {"name": "door"}}])
    >>> memory.query({"name": "key"})
    [@1]
    >>> memory[1]
    {'name': 'key', 'opens': @2}
    """

    module: Semantic

    def __init__(self, subject: object) -> None:
        self.module = semantic(engine_of(subject))

    def __len__(self) -> int:
        return len(self.module.store.memories)

    def __iter__(self) -> Iterator[LongTerm]:
        return iter(list(self.module.store.memories.values()))

    def __contains__(self, name: int | str | LongTerm) -> bool:
        return bulk.known_as(name).find(self.module.store) is not None

    def __getitem__(self, name: int | str | LongTerm) -> dict[object, object]:
        """Return a memory's attributes, by its number or its key. Several values are a list."""
        slots = self._find(name).slots
        values = {
            plain(attribute): [each if isinstance(each, LongTerm) else plain(each) for each in held]
            for attribute, held in slots.items()
        }
        return {name: held[0] if len(held) == 1 else held for name, held in values.items()}

    def _find(self, name: int | str | LongTerm) -> LongTerm:
        return known(self.module.engine, bulk.known_as(name))

    @collector_paused()
    def add(self, data: object, key: str | None = None, links: Collection[str] = ()) -> None:
        """Add a memory for each row of a data frame, each of some dicts, or each node of a graph.

        A dict within one is a memory that it leads to. With `key`, the value of that attribute
        names the memory, so that adding it again adds to it. The attributes in `links` hold keys.
        """
        if hasattr(data, "nodes") and hasattr(data, "edges"):
            clauses = bulk.clauses_for_graph(data)
        else:
            named = [links] if isinstance(links, str) else links
            clauses = bulk.clauses_for(records_in(data), key, named)
        Addition(clauses, "").apply(self.module.store)
        self.module.irreplaceable = True

    def query(
        self,
        cue: Mapping[str, object],
        without: Mapping[str, object] | None = None,
        count: int = 1,
    ) -> list[LongTerm]:
        """Return the best memories, as a rule's query would. It does not count as a use.

        A value of `...` stands for any, and a memory for a link to it.
        """
        if not cue or count < 1:
            raise CogarchError("a query needs an attribute to look for, and a count of at least 1")
        asked = SemanticCue()
        asked.wanted, asked.unwanted = self._features(cue), self._features(without or {})
        return self.module.query(asked, count)

    def _features(self, cue: Mapping[str, object]) -> list[Feature]:
        features: list[Feature] = []
        for name, held in cue.items():
            for value in held if isinstance(held, list | tuple) else [held]:
                if isinstance(value, LongTerm):
                    features.append((name, self._find(value)))
                else:
                    features.append((name, None if value is ... else constant(value, name)))
        return features

    def why(self, back: int = 0) -> View:
        """Explain the last query, or the one so many `back`. Rivals are shown as they are now."""
        queries = self.module.queries
        if not 0 <= back < len(queries):
            raise CogarchError(f"there is no such semantic query among the {len(queries)} kept")
        query = queries[-1 - back]
        store, mode = self.module.store, self.module.settings.activation_mode
        rivals = list(islice(candidates(store, query.cue, query.boosted, False), SHOWN))
        rivals = [query.winner, *rivals] if query.winner else rivals
        rows = [_rival_row(each, query) for each in dict.fromkeys(rivals)]
        absent = [each for each in query.cue.features() if store.holders(*each) is None]
        if query.winner is not None:
            summary = f"{query.winner} won: of the memories that fit, it {_merit(query, mode)}."
        elif not query.cue.wanted:
            summary = "It failed: the cue is empty, or its math-query is malformed."
        else:
            summary = f"It failed: no memory {f'has {_feature(absent[0])}' if absent else 'fits'}."
        title = f"The semantic query at decision {query.decision}: {_cue_text(query.cue)}"
        return View(title, [summary, brief(rows)], rows)

    def view(self) -> View:
        store = self.module.store
        lines = [show_memory(each)[:200] for each in islice(store.memories.values(), SHOWN)]
        lines += [f"… and {len(self) - SHOWN:,} more"] * (len(self) > SHOWN)
        memories = f"{len(self):,} memor{'y' if len(self) == 1 else 'ies'}"
        title = f"Semantic memory: {memories}, {counted(store.size, 'element')}"
        return View(title, [Code("\n".join(lines))])

    def to_pandas(self) -> Any:
        """Return a row for each element: memory, attribute, value or link, activation, accesses."""
        rows = [
            {
                "memory": memory.number,
                "attribute": plain(attribute),
                "value": None if isinstance(value, LongTerm) else plain(value),
                "link": value.number if isinstance(value, LongTerm) else None,
                "activation": memory.activation,
                "accesses": memory.accesses,
            }
            for memory in self.module.store.memories.values()
            for attribute, value in memory.elements()
        ]
        return exact_frame(rows, ["memory", "attribute", "value", "link", "activation", "accesses"])

    def to_networkx(self) -> Any:
        """Return a MultiDiGraph of the memories' numbers. `add` takes such a graph.

        A node's data are its constants, and an edge's `attribute` is its name.
        """
        return _graph(self.module.store.memories.values())

    def picture(self, start: int | str | LongTerm | None = None, most: int = 20) -> Picture:
        """Draw the first memories, or those nearest to `start`."""
        everything = self.module.store.memories.values()
        shown = list(islice(everything, most)) if start is None else [self._find(start)]
        for memory in shown:
            fresh = dict.fromkeys(each for each, _ in memory.links() if each not in shown)
            shown += list(fresh)[: most - len(shown)]
        if start is None:  # those that nothing leads to make the best roots
            targets = {linked for memory in shown for linked, _ in memory.links()}
            shown.sort(key=targets.__contains__)
        graph = _graph(shown)
        graph.remove_nodes_from(set(graph) - {memory.number for memory in shown})
        return draw_graph(labelled(graph, "@{}".format), "semantic memory", most)


def _graph(memories: Collection[LongTerm]) -> Any:
    edges = (
        (memory.number, name, 0, value.number)
        if isinstance(value, LongTerm)
        else (memory.number, name, value, None)
        for memory in memories
        for name, value in memory.elements()
    )
    return graph_of([memory.number for memory in memories], edges)


def _feature(feature: Feature) -> str:
    attribute, value = feature
    return f"^{show_symbol(attribute)}{'' if value is None else f' {show_content(value)}'}"


def _cue_text(cue: SemanticCue) -> str:
    parts = [*map(_feature, cue.wanted), *[f"-{_feature(each)}" for each in cue.unwanted]]
    parts += [f"^{show_symbol(a)} {sign} {show_symbol(b)}" for a, sign, b in cue.comparisons]
    parts += [f"^{show_symbol(a)} {'max' if sign == '>' else 'min'}" for a, sign in cue.extremes]
    return " ".join(parts) or "an empty cue"


def _merit(query: SemanticQuery, mode: str) -> str:
    if query.cue.extremes:
        attribute, sign = query.cue.extremes[0]
        return f"had the {'greatest' if sign == '>' else 'least'} ^{show_symbol(attribute)}"
    if query.winner in query.boosted:
        return f"was the most active, at {query.boosted[query.winner]:.4g} with what spread to it"
    if query.activation is None:
        return "was added last, and none had been used"
    return f"was the most active by {mode}, at {query.activation:.4g}"


def _rival_row(memory: LongTerm, query: SemanticQuery) -> Row:
    cue = query.cue
    faults = ["is prohibited"] * (memory.number in cue.prohibited)
    faults += [f"lacks {_feature(each)}" for each in cue.features() if not memory.has(*each)]
    faults += [f"has {_feature(each)}" for each in cue.unwanted if memory.has(*each)]
    for attribute, sign, bound in cue.comparisons:
        if beyond(memory, attribute, sign, bound) is None:
            faults.append(f"has no ^{show_symbol(attribute)} {sign} {show_symbol(bound)}")
    return {
        "memory": repr(memory),
        "verdict": "won" if memory is query.winner else faults[0] if faults else "fits",
        "activation now": query.boosted.get(memory, memory.activation),
        "elements": " ".join(map(_feature, islice(memory.elements(), 4)))[:60],
    }
