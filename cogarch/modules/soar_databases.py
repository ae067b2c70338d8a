"""Reading the databases that Soar 9.6 writes for its semantic and episodic memories."""

from __future__ import annotations

from sqlite3 import Connection

from memories import episodic, semantic
from memories.episodic import NO_CHILD, OPEN, EpisodicStore, FactRow, Span
from memories.semantic import Record, Row, SemanticStore
from memories.symbols import Constant, as_constant

SIGNS = {"smem": "smem_augmentations", "epmem": "epmem_episodes"}
NEVER_USED = -1e9  # Soar's activation for it
HISTORY = ", ".join(f"t{age}" for age in range(10, 0, -1))


def has_table(database: Connection, name: str) -> bool:
    return bool(database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [name]).fetchone())


def holds(database: Connection, kind: str) -> bool:
    return has_table(database, SIGNS[kind])


def read(database: Connection, kind: str) -> SemanticStore | EpisodicStore:
    symbols = {
        number: as_constant(value)
        for table in ("integer", "float", "string")
        for number, value in database.execute(f"SELECT * FROM {kind}_symbols_{table}")
    }
    return read_smem(database, symbols) if kind == "smem" else read_epmem(database, symbols)


def read_smem(database: Connection, symbols: dict[int, Constant]) -> SemanticStore:
    rows: list[Row] = []
    stamps: dict[int, int] = {}
    activations: dict[int, float] = {}
    query = """SELECT rowid, lti_id, attribute_s_id, value_constant_s_id, value_lti_id, edge_weight,
        activation_value FROM smem_augmentations ORDER BY rowid"""
    for stamp, number, attribute, value, linked, weight, activation in database.execute(query):
        stamp = stamps.setdefault(number, stamp)
        constant = None if linked else symbols[value]
        rows.append(
            (number, symbols[attribute], constant, linked, weight if linked else None, stamp)
        )
        activations[number] = max(activation, activations.get(number, NEVER_USED))
    histories = {
        number: [time for time in times if time]
        for number, *times in database.execute(
            f"SELECT lti_id, {HISTORY} FROM smem_activation_history"
        )
    }
    records: list[Record] = []
    query = """SELECT lti_id, activation_value, activations_total, activations_first,
        activations_last FROM smem_lti"""
    for number, activation, accesses, first, last in database.execute(query):
        used = activation if accesses or activations.get(number, NEVER_USED) > NEVER_USED else None
        history = histories.get(number, [])
        records.append(
            (number, stamps.get(number, 0), used, int(accesses), first, last, history, 0)
        )
    aliases = {}
    if has_table(database, "smem_lti_alias"):
        aliases = dict(database.execute("SELECT alias, lti_id FROM smem_lti_alias").fetchall())
    clock = max([record[5] for record in records], default=0) + 1
    last_number = max([record[0] for record in records], default=0)
    facts = {"aliases": aliases, "additions": {}, "clock": clock, "last_number": last_number}
    return semantic.restore(records, rows, facts)


def read_epmem(database: Connection, symbols: dict[int, Constant]) -> EpisodicStore:
    rows: dict[FactRow, int] = {}
    spans: list[Span] = []
    for kind, key, value, lti in (
        ("identifier", "wi_id", "child_n_id", "lti_id"),
        ("constant", "wc_id", "value_s_id", "0"),
    ):
        table, facts = f"epmem_wmes_{kind}", {}
        query = f"SELECT {key}, parent_n_id, attribute_s_id, {value} FROM {table}"
        for number, parent, attribute, end in database.execute(query):
            constant, child = (symbols[end], NO_CHILD) if kind == "constant" else (0, end)
            row = parent, symbols[attribute], constant, child
            facts[number] = rows.setdefault(row, len(rows))
        query = f"""SELECT {key}, start_episode_id, {OPEN}, {lti} FROM {table}_now
            UNION ALL SELECT {key}, episode_id, episode_id + 1, {lti} FROM {table}_point
            UNION ALL SELECT {key}, start_episode_id, end_episode_id + 1, {lti}
            FROM {table}_range"""
        found = database.execute(query)
        spans += [(facts[number], first, end, link or 0) for number, first, end, link in found]
    count = database.execute("SELECT max(episode_id) FROM epmem_episodes").fetchone()[0] or 0
    return episodic.restore(list(rows), without_overlaps(spans, count), count)


def without_overlaps(spans: list[Span], count: int) -> list[Span]:
    """Soar may keep one fact twice, as when input and a rule both make it."""
    kept: list[Span] = []
    for fact, first, end, lti in sorted(spans):
        start = max(first, kept[-1][2]) if kept and kept[-1][0] == fact else first
        if start < (end or count + 1):
            kept.append((fact, start, end or count + 1, lti))
    return kept
