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
        self.steps: list[Clause] = []  # of its dot paths


class Addition:
    """One command. Its variables hold for all of its clauses, and `digest` tells it from others."""

    def __init__(self, clauses: list[Clause], digest: str) -> None:
        self.clauses: Final = clauses
        self.digest: Final = digest

    def apply(self, store: SemanticStore) -> None:
        """As in Soar, a clause numbers its aliases, its dot paths, and then its variables."""
        bound: dict[str, LongTerm] = {}
        for clause in self.clauses:
            parts = [*clause.steps, clause]
            for part in reversed(parts):
                for each in [part.subject, *[value for _, value, _ in part.elements]]:
                    if isinstance(each, Reference):
                        resolve(each, store, bound)
            for part in parts:
                write(part, store, bound)


def write(clause: Clause, store: SemanticStore, bound: dict[str, LongTerm]) -> None:
    memory = resolve(clause.subject, store, bound)
    elements: list[tuple[Constant, Content]] = []
    weights: dict[LongTerm, float] = {}
    linking = False
    for attribute, value, weight in clause.elements:
        if isinstance(value, (Variable, Reference)):
            linked, linking = resolve(value, store, bound), True
            elements.append((attribute, linked))
            if weight:
                weights[linked] = weight
        else:
            elements.append((attribute, value))
    if weights or (linking and memory.weights):  # new links with no weights make all equal
        memory.weights = {**(memory.weights or {}), **weights} if weights else None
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
