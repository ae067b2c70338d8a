"""The stores as SQLite files. A file is read whole, and replaced whole or not at all."""

from __future__ import annotations

import json
import math
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from cogarch import files
from cogarch.errors import SourceError
from cogarch.modules import soar_databases
from memories import episodic, semantic
from memories.episodic import EpisodicStore
from memories.semantic import SemanticStore
from memories.symbols import Constant, Real

Store = SemanticStore | EpisodicStore

FORMAT = 1
HEADER = b"SQLite format 3\0"
APPLICATIONS = {"smem": 0x636F6753, "epmem": 0x636F6745}  # "cogS" and "cogE"
NAMES = {"smem": "semantic memory", "epmem": "episodic memory"}
TABLES = {
    "memories": "number stamp activation accesses first_access last_access history prohibited",
    "elements": "memory attribute value linked_memory weight stamp",
    "facts": "number parent attribute value child",
    "spans": "fact first_episode end_episode lti",
    "about": "name value",
}


def is_ours(path: files.AnyPath, kind: str) -> bool:
    """Say whether the file is our store of this kind, or has nothing to lose."""
    if not Path(path).is_file():
        return True
    with Path(path).open("rb") as file:
        head = file.read(72)
    return not head or (head.startswith(HEADER) and head[68:] == APPLICATIONS[kind].to_bytes(4))


def read_store(path: files.AnyPath, kind: str) -> Store:
    """Return the store in a file of ours or of Soar's. The file is not touched."""
    name, data = os.fspath(path), Path(path).read_bytes()
    if not data:
        return SemanticStore() if kind == "smem" else EpisodicStore()
    if not data.startswith(HEADER):
        raise SourceError(f"this is not a database of {NAMES[kind]}", name)
    try:
        with closing(sqlite3.connect(":memory:")) as database:
            database.deserialize(data)
            if is_ours(path, kind):
                return read_ours(database, kind, name)
            if soar_databases.holds(database, kind):
                return soar_databases.read(database, kind)
    except (sqlite3.Error, LookupError, TypeError, ValueError, AssertionError) as error:
        cause = f"this database of {NAMES[kind]} is damaged, or from an old Soar ({error})"
        raise SourceError(cause, name) from error
    raise SourceError(f"this database holds no {NAMES[kind]}", name)


def read_ours(database: sqlite3.Connection, kind: str, name: str) -> Store:
    if database.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
        raise SourceError("this store is from a later version of cogarch", name, hint="upgrade")
    about = {key: json.loads(value) for key, value in rows_of(database, "about")}
    if kind == "epmem":
        facts = [(p, symbol(a), symbol(v), c) for _, p, a, v, c in rows_of(database, "facts")]
        return episodic.restore(facts, list(rows_of(database, "spans")), about["episodes"])
    records: list[Any] = [
        (*row[:6], list(map(int, row[6].split())), row[7]) for row in rows_of(database, "memories")
    ]
    rows = [
        (number, symbol(attribute), None if value is None else symbol(value), linked, weight, stamp)
        for number, attribute, value, linked, weight, stamp in rows_of(database, "elements")
    ]
    return semantic.restore(records, rows, about)


def write_store(store: Store, path: files.AnyPath) -> None:
    """Save the store. Refuse to replace any file but a store of its kind that we wrote."""
    kind = "smem" if isinstance(store, SemanticStore) else "epmem"
    if not is_ours(path, kind):
        cause = f"this is not cogarch's store of {NAMES[kind]}, and would be lost"
        raise SourceError(cause, os.fspath(path), hint="save under another name")
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"PRAGMA application_id = {APPLICATIONS[kind]}")
        database.execute(f"PRAGMA user_version = {FORMAT}")
        for table, rows in tables_of(store).items():
            columns = TABLES[table].split()
            database.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
            database.executemany(
                f"INSERT INTO {table} VALUES (?{', ?' * (len(columns) - 1)})", rows
            )
        database.commit()
        with files.write_atomically(path) as file:
            file.write(database.serialize())


def tables_of(store: Store) -> dict[str, Iterable[tuple[object, ...]]]:
    if isinstance(store, EpisodicStore):
        rows = enumerate(store.rows())
        return {
            "about": [("episodes", str(store.count))],
            "facts": ((number, p, cell(a), cell(v), c) for number, (p, a, v, c) in rows),
            "spans": store.spans(),
        }
    return {
        "about": [(name, json.dumps(value)) for name, value in store.facts().items()],
        "memories": ((*row[:6], " ".join(map(str, row[6])), row[7]) for row in store.records()),
        "elements": ((row[0], cell(row[1]), cell(row[2]), *row[3:]) for row in store.rows()),
    }


def rows_of(database: sqlite3.Connection, table: str) -> Iterator[Any]:
    return database.execute(
        f"SELECT {', '.join(TABLES[table].split())} FROM {table} ORDER BY rowid"
    )


def cell(value: Constant | None) -> object:
    """SQLite has no NaN and no integers beyond 64 bits, so these go as bytes."""
    if isinstance(value, Real):
        return b"nan" if math.isnan(value.value) else value.value
    return b"%d" % value if isinstance(value, int) and value.bit_length() > 63 else value


def symbol(value: str | float | bytes) -> Constant:
    if isinstance(value, (str, int)):
        return value
    return int(value) if isinstance(value, bytes) and value != b"nan" else Real(float(value))
