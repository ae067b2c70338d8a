"""What `smem --add` says, and how it enters a store."""

from __future__ import annotations

from typing import Final, TypeAlias

from memories.productions import Variable
from memories.semantic import Content, LongTerm, SemanticStore
from memories.symbols import Constant


class Reference:
    """A long-term memory by its number or its alias: @7, @door."""

    def __init__(self, name: int | str) -> None:
        self.name: Final = name

    def find(self, store: SemanticStore) -> LongTerm | None:
        name = self.name
        return store.memories.get(name if isinstance(name, int) else store.aliases.get(name, 0))


Subject: TypeAlias = Variable | Reference


class Clause:
    """Elements for one memory, each with the weight of its link, or 0."""

    def __init__(self, subject: Subject) -> None:
        self.subject: Final = subject
        self.elements: list[tuple[Constant, Constant | Subject, float]] = []


class Addition:
    """One command. Its variables hold for all of its clauses, and `digest` tells it from others."""

    def __init__(self, clauses: list[Clause], digest: str) -> None:
        self.clauses: Final = clauses
        self.digest: Final = digest

    def apply(self, store: SemanticStore) -> None:
        bound: dict[str, LongTerm] = {}
        for clause in self.clauses:
            # As in Soar, an alias takes its number before the variables of its clause.
            for part in [clause.subject, *[value for _, value, _ in clause.elements]]:
                if isinstance(part, Reference):
                    resolve(part, store, bound)
            memory = resolve(clause.subject, store, bound)
            elements: list[tuple[Constant, Content]] = []
            weights: dict[LongTerm, float] = {}
            for attribute, value, weight in clause.elements:
                if isinstance(value, (Variable, Reference)):
                    linked = resolve(value, store, bound)
                    elements.append((attribute, linked))
                    if weight:
                        weights[linked] = weight
                    elif not weights:
                        memory.weights = None
                else:
                    elements.append((attribute, value))
            if weights:
                memory.weights = {**dict(memory.links()), **weights}
                store.link_changes += 1
            store.add(memory, elements)


def resolve(subject: Subject, store: SemanticStore, bound: dict[str, LongTerm]) -> LongTerm:
    if isinstance(subject, Reference):
        name = subject.name
        return store.numbered(name) if isinstance(name, int) else store.named(name)
    memory = bound.get(subject.name)
    if memory is None:
        memory = bound[subject.name] = store.create()
    return memory
