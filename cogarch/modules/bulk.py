"""Filling the two stores from Python data. Bad data is refused before anything changes."""

from __future__ import annotations

import operator
from collections.abc import Collection, Mapping
from typing import Any

from cogarch.errors import CogarchError
from cogarch.modules.epmem import Episodic
from cogarch.modules.epmem_recorder import Recorder
from cogarch.modules.smem_additions import Clause, Reference, Subject
from cogarch.modules.subjects import constant, pairs_in
from memories.productions import Variable
from memories.semantic import LongTerm
from memories.symbols import Constant, Identifier, Real
from memories.working import WorkingMemory

Record = Mapping[object, object]


def known_as(name: int | str | LongTerm) -> Reference:
    """A memory is known by its number, by its key, or as itself."""
    if isinstance(name, LongTerm):
        return Reference(name.number)
    return Reference(name if isinstance(name, str) else operator.index(name))


def reference(name: object) -> Reference:
    """A key names a memory. A data frame with gaps makes floats of whole numbers."""
    value = str(name) if isinstance(name, tuple) else constant(name, "key")
    if isinstance(value, Real):
        return Reference(str(int(value.value) if value.value.is_integer() else value.value))
    return Reference(str(value))


def clauses_for(records: list[Record], key: str | None, links: Collection[str]) -> list[Clause]:
    """Return a clause for each record and each dict in one. A dict met twice is one memory."""
    subjects: dict[int, Subject] = {}
    waiting: list[Record] = []

    def subject_for(record: Record) -> Subject:
        if id(record) not in subjects:
            name = None if key is None else record.get(key)
            subjects[id(record)] = Variable(str(len(subjects))) if name is None else reference(name)
            waiting.append(record)
        return subjects[id(record)]

    for number, record in enumerate(records, 1):
        if key is not None and record.get(key) is None:
            raise CogarchError(f"record {number} has no {key}, which is the key")
        subject_for(record)
    clauses = []
    for record in waiting:
        clause = Clause(subjects[id(record)])
        for attribute, value in pairs_in(record):
            content: Constant | Subject
            if isinstance(value, Mapping):
                content = subject_for(value)
            elif isinstance(value, LongTerm):
                content = known_as(value)
            else:
                content = reference(value) if attribute in links else constant(value, attribute)
            clause.elements.append((attribute, content, 0.0))
        clauses.append(clause)
    return clauses


def clauses_for_graph(graph: Any) -> list[Clause]:
    """A node is a key, and its data are constants. An edge's `attribute` names its link."""
    clauses = {}
    for node, data in graph.nodes(data=True):
        clause = clauses[node] = Clause(reference(node))
        clause.elements = [(name, constant(value, name), 0.0) for name, value in pairs_in(data)]
    for source, target, data in graph.to_directed(as_view=True).edges(data=True):
        attribute, weight = constant(data.get("attribute", "link"), "attribute"), data.get("weight")
        clauses[source].elements.append((attribute, clauses[target].subject, float(weight or 0)))
    return list(clauses.values())


def as_objects(record: Record, working: WorkingMemory) -> Identifier:
    """Put nested dicts in a working memory of their own, and return the outermost."""
    identifiers = {id(record): working.new_identifier("s")}
    waiting = [record]
    for each in waiting:
        for attribute, value in pairs_in(each):
            if isinstance(value, Mapping) and id(value) not in identifiers:
                identifiers[id(value)] = working.new_identifier(str(attribute))
                waiting.append(value)
            held = (
                identifiers[id(value)] if isinstance(value, Mapping) else constant(value, attribute)
            )
            working.show(identifiers[id(each)], attribute, held, False)
    return identifiers[id(record)]


def record_all(module: Episodic, records: list[Record]) -> None:
    """Add an episode for each record, as if it had been the top state."""
    for record in records:
        as_objects(record, WorkingMemory())
    recorder = Recorder(module.store)
    for record in records:
        recorder.record_another(as_objects(record, WorkingMemory()))
    module.adopt(module.store)
