"""Episodic memory from Python: episodes, timelines, queries, data frames, graphs, and why."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from cogarch.errors import CogarchError
from cogarch.language import show_symbol
from cogarch.language.collector import collector_paused
from cogarch.language.epmem_commands import facts_of, show_episode
from cogarch.modules import bulk
from cogarch.modules.epmem import EpisodicQuery, episodic
from cogarch.modules.epmem_cues import CueReader
from cogarch.modules.python_output import plain
from cogarch.modules.subjects import engine_of, records_in
from cogarch.workbench.layout import draw_graph
from cogarch.workbench.picture import Picture
from cogarch.workbench.stores import StoreFace, exact_frame, graph_of, labelled
from cogarch.workbench.view import Code, Row, View, brief, counted, listed
from memories.episodic import NO_CHILD, OPEN, ROOT
from memories.episodic_cue import Literal
from memories.symbols import Symbol
from memories.working import WorkingMemory


class EpisodicMemory(StoreFace):
    """The episodic memory of an engine, or of an agent that has one. Episodes count from 1.

    >>> from cogarch.engine import Engine
    >>> memory = EpisodicMemory(Engine())
    >>> memory.add([{"door": {"is": "open"}}, {"door": {"is": "shut"}}])
    >>> memory.query({"door": {"is": "open"}})
    1
    >>> memory[2]
    {'door': {'is': 'shut'}}
    """

    def __init__(self, subject: object) -> None:
        self.module = episodic(engine_of(subject))

    def __len__(self) -> int:
        count: int = self.module.store.count
        return count

    def __getitem__(self, episode: int) -> dict[object, Any]:
        """Return an episode as nested dicts. Several values of an attribute are a list."""
        objects: dict[int, dict[object, Any]] = {ROOT: {}}
        for fact in facts_of(self.module.store, episode):
            leaf, name = fact.child == NO_CHILD, plain(fact.attribute)
            value = plain(fact.value) if leaf else objects.setdefault(fact.child, {})
            objects[fact.parent].setdefault(name, []).append(value)
        for each in objects.values():
            each.update({name: held[0] for name, held in each.items() if len(held) == 1})
        return objects[ROOT]

    def __iter__(self) -> Iterator[dict[object, Any]]:
        return (self[episode] for episode in range(1, len(self) + 1))

    @collector_paused()
    def add(self, data: object) -> None:
        """Add an episode for each row of a data frame, or each of some nested dicts.

        From then on the episodes outlast `reset`, as under `epmem --set append on`.
        """
        bulk.record_all(self.module, records_in(data))
        self.module.settings.append = True

    def query(
        self,
        cue: Mapping[Any, object],
        without: Mapping[Any, object] | None = None,
        *,
        before: int | None = None,
        after: int = 0,
        prohibit: Iterable[int] = (),
    ) -> int | None:
        """Return the number of the best episode, as a rule's query would; or None if it fails."""
        working = WorkingMemory()
        words: dict[Symbol, list[Symbol]] = {"query": [bulk.as_objects(cue, working)]}
        if without:
            words["neg-query"] = [bulk.as_objects(without, working)]
        asked = CueReader(None).read(words)
        asked.before, asked.after, asked.prohibited = before, after, list(prohibit)
        match = self.module.query(asked)
        return None if match is None else int(match.episode)

    def why(self, back: int = 0) -> View:
        """Explain the last query, or the one so many `back`, leaf by leaf."""
        queries = self.module.queries
        if not 0 <= back < len(queries):
            raise CogarchError(f"there is no such episodic query among the {len(queries)} kept")
        query = queries[-1 - back]
        rows = [_leaf_row(leaf, query) for leaf in query.cue.leaves]
        summary = _summary(query, self.module.settings.graph_match)
        return View(
            f"The episodic query at decision {query.decision}", [summary, brief(rows)], rows
        )

    def view(self) -> View:
        store = self.module.store
        title = f"Episodic memory: {counted(len(self), 'episode')}"
        lines = show_episode(store, store.count).split("\n") if store.count else []
        return View(title, [Code("\n".join(line[:200] for line in lines[:30]))])

    def timeline(self, *paths: str) -> Any:
        """Return a data frame with a row for each episode, and the value at each dotted path."""
        rows = [
            {"episode": number, **{path: _at(episode, path.split(".")) for path in paths}}
            for number, episode in enumerate(self, 1)
        ]
        return exact_frame(rows, ["episode", *paths]).set_index("episode").infer_objects()

    def to_pandas(self) -> Any:
        """Return a row for each span of episodes in which a fact held. Node 0 is the top state."""
        store = self.module.store
        rows = []
        for number, first, end, _ in sorted(store.spans(), key=lambda span: span[1]):
            fact = store.facts[number]
            leaf, last = fact.child == NO_CHILD, store.count if end == OPEN else end - 1
            ends = (plain(fact.value), None) if leaf else (None, fact.child)
            rows.append((first, last, fact.parent, plain(fact.attribute), *ends))
        return exact_frame(rows, ["first", "last", "node", "attribute", "value", "child"])

    def to_networkx(self, episode: int | None = None) -> Any:
        """Return an episode, or the last, as a MultiDiGraph. Node 0 is the top state.

        A node's data are its constants, and an edge's `attribute` is its name.
        """
        facts = facts_of(self.module.store, len(self) if episode is None else episode)
        return graph_of(
            [ROOT],
            (
                (
                    each.parent,
                    each.attribute,
                    each.value,
                    None if each.child == NO_CHILD else each.child,
                )
                for each in facts
            ),
        )

    def picture(self, episode: int | None = None, most: int = 20) -> Picture:
        """Draw an episode, or the last."""
        number = len(self) if episode is None else episode
        title, graph = f"episode {number}", self.to_networkx(number)
        return draw_graph(labelled(graph, lambda at: f"<id{at}>" if at else title), title, most)


def _at(episode: object, path: list[str]) -> object:
    ends: list[object] = [episode]
    for name in path:
        held = [each.get(name, []) for each in ends if isinstance(each, dict)]
        ends = [one for each in held for one in (each if isinstance(each, list) else [each])]
    return ends[0] if len(ends) == 1 else ends or None


def _leaf_row(leaf: Literal, query: EpisodicQuery) -> Row:
    path, node = [leaf.attribute], leaf.source
    while node.incoming:
        path.append(node.incoming[0].attribute)
        node = node.incoming[0].source
    value = "" if leaf.target else f" {show_symbol(leaf.value)}"
    met = query.match is not None and leaf in query.match.leaves
    return {
        "leaf": f"{'-' * leaf.negated}^{'.'.join(map(show_symbol, reversed(path)))}{value}",
        "weight": leaf.weight,
        "holds": "yes" if met else "no" if leaf.facts else "in no episode",
    }


def _summary(query: EpisodicQuery, graph_match: bool) -> str:
    cue, match = query.cue, query.match
    bounds = [f"after {cue.after}"] * bool(cue.after) + [f"before {cue.before}"] * bool(cue.before)
    bounds += [f"other than {listed(map(str, sorted(cue.prohibited)))}"] * bool(cue.prohibited)
    among = f" {', '.join(bounds)}" * bool(bounds)
    if match is None:
        return f"It failed: no episode{among} has any leaf of the cue."
    perfect = sum(leaf.weight for leaf in cue.leaves if not leaf.negated)
    text = f"Episode {match.episode} won, with a score of {match.score:g} out of {perfect:g}. "
    if match.mapping is not None:
        return f"{text}It is the most recent{among} that matches the cue as a graph."
    whole = graph_match and match.cardinality() == sum(not leaf.negated for leaf in cue.leaves)
    note = " It has every leaf, but none matches as a graph, one to one." * whole
    return f"{text}It is the most recent{among} with that score, and none has a higher.{note}"
