"""The `smem` command, and semantic memory as text."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING, Final

from cogarch.errors import CogarchError
from cogarch.language.module_options import statistics
from cogarch.language.printer import show_symbol
from cogarch.language.smem_clauses import parse_addition, parse_cue, parse_removal
from cogarch.language.store_commands import StoreCommand
from cogarch.modules.settings import SemanticSettings
from cogarch.modules.smem import semantic
from cogarch.modules.smem_additions import Reference
from memories.semantic import Content, LongTerm, SemanticStore
from memories.semantic_query import Feature, SemanticCue
from memories.symbols import Constant, Real

if TYPE_CHECKING:
    from cogarch.engine import Engine
    from cogarch.language.commands import Command, Effect


def show_content(value: Content) -> str:
    return repr(value) if isinstance(value, LongTerm) else show_symbol(value)


def show_elements(memory: LongTerm, weighted: bool = False) -> str:
    def shown(value: Content) -> str:
        if weighted and isinstance(value, LongTerm) and memory.weights and value in memory.weights:
            return f"{value!r} ({memory.weights[value]:.15f})"
        if weighted and isinstance(value, Real) and not math.isfinite(value.value):
            raise CogarchError(
                f"{memory!r} holds {value.value}, which Soar's language cannot spell"
            )
        return show_content(value)

    slots = sorted(memory.slots.items(), key=lambda slot: show_symbol(slot[0]))
    parts = [" ".join([f"^{show_symbol(name)}", *map(shown, values)]) for name, values in slots]
    return " ".join([repr(memory), *parts])


def show_memory(root: LongTerm, depth: int = 1) -> str:
    """Return a memory with its activation and, indented, those that it leads to."""
    lines, levels, reached = [], {root: 0}, [root]
    for memory in reached:
        indent = "  " * levels[memory]
        lines.append(f"{indent}({show_elements(memory)} [{memory.activation or 0:+.3f}])")
        for linked, _ in memory.links() if levels[memory] + 1 < depth else []:
            if linked not in levels:
                levels[linked] = levels[memory] + 1
                reached.append(linked)
    return "\n".join(lines)


def export(store: SemanticStore) -> str:
    """Return an `smem --add` that makes the store's memories, here or in Soar."""
    filled = [memory for memory in store.memories.values() if memory.slots]
    return "\n".join(["smem --add {", *[f"({show_elements(each, True)})" for each in filled], "}"])


def known(engine: Engine, reference: Reference) -> LongTerm:
    memory = reference.find(semantic(engine).store)
    if memory is None:
        raise CogarchError(f"there is no long-term memory @{reference.name}")
    return memory


def features_in(
    engine: Engine, written: list[tuple[Constant, Constant | Reference | None]]
) -> list[Feature]:
    return [
        (attribute, known(engine, value) if isinstance(value, Reference) else value)
        for attribute, value in written
    ]


def read_add(command: Command) -> Effect:
    command.expect_count(2, "--add and its clauses in braces")
    read = partial(parse_addition, command.arguments[1])
    addition = read()
    return lambda engine: semantic(engine).add(addition, read, command.trusted)


def read_query(command: Command) -> Effect:
    if len(command.words) != 3:
        command.expect_count(2, "--query, a cue in braces, and perhaps a number of results")
    wanted, unwanted = parse_cue(command.arguments[1])
    count = command.whole_number(2) if len(command.words) == 3 else 1

    def query(engine: Engine) -> str:
        cue = SemanticCue()
        cue.wanted, cue.unwanted = features_in(engine, wanted), features_in(engine, unwanted)
        found = semantic(engine).query(cue, count)
        return "\n".join(map(show_memory, found)) or "No memory fits the cue."

    return query


def read_remove(command: Command) -> Effect:
    command.expect_count(2, "--remove and one clause in braces")
    reference, written = parse_removal(command.arguments[1])

    def remove(engine: Engine) -> None:
        memory, store = known(engine, reference), semantic(engine).store
        doomed = features_in(engine, written)
        repeated = bool(semantic(engine).inherited) and not command.trusted  # as its additions are
        for attribute, value in doomed:
            if not (memory.has(attribute, value) or repeated):
                lacking = (
                    f"^{show_symbol(attribute)} {'' if value is None else show_content(value)}"
                )
                raise CogarchError(f"{memory} has no {lacking.strip()}")
        kept = [each for each in memory.elements() if not {each, (each[0], None)} & set(doomed)]
        store.empty(memory)
        store.add(memory, kept if doomed else [])

    return remove


def read_history(command: Command) -> Effect:
    command.expect_count(2, "--history and the number of a memory")
    name = command.words[1].removeprefix("@")
    reference = Reference(int(name) if name.isdecimal() else name)

    def history(engine: Engine) -> str:
        memory = known(engine, reference)
        times = ", ".join(map(str, memory.history or [memory.last_access]))
        used = f"Accesses: {memory.accesses}" + (
            f", the latest at {times}" if memory.accesses else ""
        )
        return f"{show_memory(memory)}\n{used}"

    return history


def read_export(command: Command) -> Effect:
    command.expect_count(2, "--export and a file")
    if not command.trusted:
        raise command.error("this writes a file, which a rule file may not do", "", 0)

    def write(engine: Engine) -> None:
        from cogarch.language.saved_text import save_text

        save_text(command.words[1], "# Semantic memory, exported.", export(semantic(engine).store))

    return write


def smem_statistics(engine: Engine) -> dict[str, object]:
    module = semantic(engine)
    return {**module.counts, "nodes": len(module.store.memories), "edges": module.store.size}


SMEM: Final = StoreCommand(
    SemanticSettings,
    semantic,
    tuning={"thresh": "100"},
    lacking={},
    others={
        "--add": read_add,
        "--export": read_export,
        "--history": read_history,
        "--query": read_query,
        "--remove": read_remove,
        "--stats": statistics(
            smem_statistics, ["retrieves", "queries", "stores", "nodes", "edges"]
        ),
    },
    short={"-a": "--add", "-h": "--history", "-q": "--query", "-r": "--remove", "-x": "--export"},
)
