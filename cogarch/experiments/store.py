"""Finished runs in SQLite. Each is written in one transaction, so a kill never leaves half."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import UTC, datetime

from cogarch.errors import CogarchError
from cogarch.experiments.fingerprint import versions
from cogarch.experiments.inputs import unchanged
from cogarch.experiments.runs import RunRecord
from cogarch.files import AnyPath, check_writable

APPLICATION_ID = int.from_bytes(b"cgex")
FORMAT = 1
SCHEMA = """
CREATE TABLE IF NOT EXISTS runs (
    key TEXT PRIMARY KEY, scenario TEXT, variant TEXT, seed INTEGER, settings TEXT, versions TEXT,
    finished TEXT, levels TEXT, decisions TEXT, rules TEXT, warnings TEXT
)"""
# Stores of release 0.1.0 lack this table, and that release still opens a store that has it.
INPUTS = "CREATE TABLE IF NOT EXISTS inputs (key TEXT PRIMARY KEY, inputs TEXT)"


class Store:
    """The file at `path`, which is made if need be. Raise CogarchError if it is another's."""

    def __init__(self, path: AnyPath) -> None:
        check_writable(path)
        self.path, self.versions = path, json.dumps(versions())
        with self._transaction() as database:
            database.execute("BEGIN IMMEDIATE")
            marks = "SELECT * FROM pragma_application_id, pragma_user_version"
            used = database.execute("SELECT * FROM sqlite_master").fetchone()
            if used and database.execute(marks).fetchone() != (APPLICATION_ID, FORMAT):
                raise CogarchError(f"{os.fspath(path)}: this is not a store of runs in our format")
            database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            database.execute(f"PRAGMA user_version = {FORMAT}")
            database.execute(SCHEMA)
            database.execute(INPUTS)

    def get(self, key: str) -> RunRecord | None:
        """Return the run with this key, if it was finished and the files that it read stand."""
        with self._transaction() as database:
            query = (
                f"SELECT {', '.join(RunRecord._fields)} FROM runs NATURAL JOIN inputs WHERE key = ?"
            )
            row = database.execute(query, [key]).fetchone()
        return RunRecord(*row) if row and unchanged(json.loads(row[-1])) else None

    def put(
        self,
        key: str,
        label: tuple[str, str, int],
        settings: Mapping[str, object],
        record: RunRecord,
    ) -> None:
        """Keep a run. Its `label` is the scenario's title, the variant's name and the seed."""
        now = datetime.now(UTC).isoformat(timespec="seconds")
        row = key, *label, json.dumps(settings, default=str), self.versions, now, *record[:-1]
        with self._transaction() as database:
            database.execute(f"REPLACE INTO runs VALUES ({', '.join('?' * len(row))})", row)
            database.execute("REPLACE INTO inputs VALUES (?, ?)", (key, record.inputs))

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=60)) as database, database:
                yield database
        except sqlite3.Error as error:
            raise CogarchError(f"{os.fspath(self.path)}: {error}") from error
