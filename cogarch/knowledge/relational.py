"""Invented percepts and the lessons behind them, as members of a knowledge file.

Kernels index arrays by these numbers, so each is checked as it is read.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from cogarch.knowledge.archive import Archive
from cogarch.knowledge.reading import expect, words
from cogarch.learning.cases import Array
from cogarch.learning.experience import Experience
from cogarch.world.sight import TRUTHS
from learners.relational import definitions as language
from learners.relational.definitions import ALL, ITSELF, Definition, Role, Term, Test
from learners.relational.index import FORMS
from learners.relational.lessons import ROLLOUTS, Effect, Lesson
from learners.relational.universe import END, AtomTable, Ragged, Signature, Universe
from memories.percepts import Percepts

DEFINITIONS, LESSONS = "definitions.json", "lessons.json"
MOST_OBJECTS = 1_000_000
_COUNTS = ("met", "fresh", "largest")


def members_of(
    percepts: Percepts, experience: Experience
) -> tuple[dict[str, Any], dict[str, Array]]:
    """Return the values of the JSON members, and the arrays. Only worlds of facts have any."""
    if not percepts.arguments:
        return {}, {}
    trainer = experience.trainer
    parts = [[*_arrays(lesson)] for lesson in trainer.lessons]
    values = {
        DEFINITIONS: {
            "arguments": [*percepts.arguments.items()],
            "percepts": {
                name: {"operators": operators, type(test).__name__.lower(): test}
                for name, (operators, test) in percepts.definitions.items()
            },
        },
        LESSONS: {
            **{name: getattr(trainer, name) for name in _COUNTS},
            "lessons": [_described(*pair) for pair in zip(trainer.lessons, parts, strict=True)],
        },
    }
    numbers = [np.zeros(0), *(array.ravel() for arrays in parts for array in arrays)]
    gaps = [np.zeros(0), *(lesson.gaps for lesson in trainer.lessons)]
    arrays = {
        "lessons/numbers": np.concatenate(numbers).astype(np.int32),
        "lessons/gaps": np.concatenate(gaps).astype(np.float32),
    }
    return values, arrays


def read_members(archive: Archive, percepts: Percepts, experience: Experience) -> None:
    """Give `percepts` their definitions, and `experience` its lessons, if the file has any."""
    if DEFINITIONS not in archive:
        return
    described = archive.json(DEFINITIONS)
    for operator, names in described["arguments"]:
        percepts.arguments[_signature(operator)] = tuple(words(names))
        _within(len(names), operator[1], operator[1])
    for name, entry in described["percepts"].items():
        operators = tuple(map(_signature, entry.pop("operators")))
        [(kind, fields)], [arity] = entry.items(), {each.arity for each in operators}
        if (
            percepts[percepts.columns[name]].values != TRUTHS
            or {*operators} - percepts.arguments.keys()
        ):
            raise ValueError(f"the percept {name} does not fit its definition")
        percepts.definitions[name] = Definition(operators, _test(kind, fields, arity))
    described, trainer = archive.json(LESSONS), experience.trainer
    for name in _COUNTS:
        setattr(trainer, name, _within(described[name], 0, 2**62))
    numbers, gaps = (
        archive.array("lessons/numbers", 1, np.int32),
        archive.array("lessons/gaps", 1, np.float32),
    )
    for entry in described["lessons"]:
        *arrays, numbers = np.split(
            numbers, np.cumsum([_within(n, 0, len(numbers)) for n in entry["sizes"]])
        )
        mine, gaps = np.split(gaps, [len(arrays[-1])])
        trainer.lessons.append(_lesson(entry, arrays, mine))


def _arrays(lesson: Lesson) -> Iterator[Array]:
    universe = lesson.universe
    yield from (table.rows[: len(table)] for table in (universe.atoms, universe.actions))
    yield from (universe.static, universe.goal, universe.avoid, *lesson.facts, *lesson.options)


def _described(lesson: Lesson, arrays: Sequence[Array]) -> dict[str, Any]:
    universe = lesson.universe
    return {
        "title": lesson.title,
        "source": lesson.source,
        "objects": len(universe.objects),
        "relations": universe.relations,
        "operators": universe.operators,
        "effects": sorted(lesson.effects),
        "given": lesson.given,
        "widths": [array.shape[1] for array in arrays[:2]],
        "sizes": [array.size for array in arrays],
    }


def _lesson(entry: dict[str, Any], arrays: list[Array], gaps: Array) -> Lesson:
    objects = _within(entry["objects"], 0, MOST_OBJECTS)
    heads = [[*map(_signature, entry[key])] for key in ("relations", "operators")]
    atoms, actions = (
        _table(rows.reshape(-1, _within(width, 1, 64)), signatures, objects)
        for rows, width, signatures in zip(arrays, entry["widths"], heads, strict=False)
    )
    static, goal, avoid, fact_starts, held, option_starts, offered = arrays[2:]
    facts, options = Ragged(fact_starts, held), Ragged(option_starts, offered)
    states = np.split(held, fact_starts[1:-1])
    fitting = (
        all(((each >= 0) & (each < len(atoms))).all() for each in (static, goal, avoid, held))
        and all(
            len({*each.tolist(), *static.tolist()}) == len(each) + len(static) for each in states
        )
        and len({*goal.tolist()}) == len(goal)
        and ((offered >= 0) & (offered < len(actions))).all()
        and all(
            s[0] == 0 and s[-1] == len(i) and (np.diff(s) >= 0).all() for s, i in (facts, options)
        )
        and 1 < len(fact_starts) == len(option_starts)
        and (np.diff(option_starts) > 0).all()
        and len(gaps) == len(offered)
        and len(entry["given"]) in (0, len(gaps))
    )
    if not fitting:
        raise ValueError("the arrays of a lesson do not fit together")
    effects = frozenset(
        Effect(
            _signature(o),
            expect(bool, added),
            _signature(r),
            tuple(_within(p, 0, o[1]) for p in places),
        )
        for o, added, r, places in entry["effects"]
    )
    given = [
        {n: v if isinstance(v, str) else float(v) for n, v in each.items()}
        for each in entry["given"]
    ]
    universe = Universe([*range(objects)], heads[0], heads[1], atoms, actions, static, goal, avoid)
    source, title = _within(entry["source"], 0, ROLLOUTS), expect(str, entry["title"])
    return Lesson(universe, facts, options, gaps, source, effects, given, title)


def _table(rows: Array, heads: list[Signature], objects: int) -> AtomTable:
    arities = np.array([head.arity for head in heads], np.int64)[rows[:, 0]]
    used, things = np.arange(1, rows.shape[1]) <= arities[:, np.newaxis], rows[:, 1:]
    fitting = np.where(used, (things >= 0) & (things < objects), things == END).all()
    if not (fitting and (rows[:, 0] >= 0).all() and (arities < rows.shape[1]).all()):
        raise ValueError("a lesson names an object that it does not have")
    if len(table := AtomTable.of(rows)) < len(rows):
        raise ValueError("a lesson has an atom twice")
    return table


def _test(kind: str, fields: list[Any], arity: int) -> Test:
    match kind, fields:
        case "member", [place, term, anchor]:
            return language.Member(_within(place, 1, arity), _term(term), _within(anchor, 0, arity))
        case "some", [term]:
            return language.Some(_term(term))
        case "holds", [relation, form, places]:
            role = _role([relation, form, 1, 1])
            _within(len(places), max(role.relation.arity, 1), role.relation.arity)
            return language.Holds(
                role.relation, role.form, tuple(_within(p, 1, arity) for p in places)
            )
        case "nearer", [[roles, origin, goal, owner, through], term, anchor, nearest]:
            roles, ends = tuple(map(_role, roles)), (_within(p, 1, arity) for p in (origin, goal))
            owner = _within(owner, 0, _within(min(role.relation.arity for role in roles), 2, 64))
            graph = language.Graph(roles, next(ends), next(ends), owner, _term(through))
            if ITSELF not in graph.through.parts():
                return language.Nearer(
                    graph, _term(term), _within(anchor, 0, arity), expect(bool, nearest)
                )
        case "given", [
            str(name),
            "=" | "<" | "<=" as relation,
            str() | float() | int() as operand,
            bool(other),
        ]:
            return language.Given(name, relation, operand, other)
    raise ValueError(f"{kind!r:.40} with {fields!r:.80} is no definition")


def _term(fields: Any) -> Term:
    match fields:
        case ["all" | "itself" as kind, None, None, None]:
            return ALL if kind == "all" else ITSELF
        case ["has", role, None, None]:
            return Term("has", _role(role))
        case ["not", None, first, None]:
            return Term("not", None, _term(first))
        case ["and", None, first, second]:
            return Term("and", None, _term(first), _term(second))
        case ["step" | "closure" as kind, role, first, None] if _role(role).relation.arity > 1:
            return Term(kind, _role(role), _term(first))
    raise ValueError(f"{fields!r:.80} is no term")


def _role(fields: Any) -> Role:
    relation, form, source, target = fields
    places = (_within(place, 1, max(relation[1], 1)) for place in (source, target))
    return Role(_signature(relation), _within(form, 0, len(FORMS) - 1), *places)


def _signature(fields: Any) -> Signature:
    name, arity = fields
    return Signature(expect(str, name), _within(arity, 0, 64))


def _within(number: object, least: int, most: int) -> int:
    if not least <= (value := expect(int, number)) <= most:
        raise ValueError(f"{value} is not from {least} to {most}")
    return value
