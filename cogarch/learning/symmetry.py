"""A world's symmetries: renamings of percepts and words that leave an option as good as it was."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping

from memories.option_rules import CONVERSES, OptionRule, PerceptTest
from memories.percepts import Percepts
from memories.productions import OneOf, Test

MOST_IMAGES = 48  # a cube's


def images_of(shape: OptionRule, percepts: Percepts) -> list[OptionRule]:
    """Return `shape`, and then each different rule that the symmetries make of it.

    >>> percepts = Percepts()
    >>> percepts.symmetries = [{"left": "right", "right": "left"}]
    >>> [rule.name for rule in images_of(OptionRule.of("go", {"left": "free"}, 1), percepts)]
    ['go', 'go*mirror']
    """
    found, seen = [shape], {_meaning(shape)}
    for rule in found:
        for renaming in percepts.symmetries:
            conditions = tuple(_renamed(test, renaming) for test in rule.conditions)
            name = f"{shape.name}*mirror{f'-{len(found)}' if len(found) > 1 else ''}"
            image = shape._replace(name=name, conditions=conditions)
            if _meaning(image) not in seen and len(found) < MOST_IMAGES:
                seen.add(_meaning(image))
                found.append(image)
    return found


def with_images(shapes: Iterable[OptionRule | None], percepts: Percepts) -> Iterator[bool | None]:
    """Say of each rule whether it has images and all are there; None if it is such an image."""
    listed = [*shapes]
    present = {_meaning(shape) for shape in listed if shape and percepts.symmetries}
    told: set[Hashable] = set()
    for shape in listed:
        images = [*map(_meaning, images_of(shape, percepts))] if shape and present else []
        whole = len(images) > 1 and present.issuperset(images)
        yield None if whole and images[0] in told else whole
        told.update(images * whole)


def _renamed(test: PerceptTest, renaming: Mapping[str, str]) -> PerceptTest:
    if compared := test.comparison:
        percept, other = (renaming.get(name, name) for name in test.percepts)
        return PerceptTest.comparing(percept, compared[0], other, test.negated)
    tests = tuple(
        OneOf(tuple(renaming.get(c, c) if isinstance(c, str) else c for c in each.constants))
        if isinstance(each, OneOf)
        else Test(each.relation, renaming.get(each.operand, each.operand))
        if isinstance(each.operand, str)
        else each
        for each in test.tests
    )
    return PerceptTest(renaming.get(test.percept, test.percept), tests, test.negated)


def _meaning(shape: OptionRule) -> Hashable:
    """What two rules share if they differ only in their names, and in order."""
    conditions = (
        (percept, negated, frozenset(_unordered(test) for test in tests))
        for percept, tests, negated in map(_one_way, shape.conditions)
    )
    return frozenset(conditions), shape.preferences, shape.number


def _one_way(test: PerceptTest) -> PerceptTest:
    """Return `a > b` for `b < a`."""
    if (compared := test.comparison) and compared[1] < test.percept:
        relation, other = compared
        return PerceptTest.comparing(other, CONVERSES[relation], test.percept, test.negated)
    return test


def _unordered(test: Test | OneOf) -> Hashable:
    return frozenset(test.constants) if isinstance(test, OneOf) else test
