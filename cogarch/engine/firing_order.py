"""The order in which the rules of one wave fire.

In theory they fire at once. But the order shows in what they write and in the names of new
identifiers, so we keep close to Soar's, where the match that its Rete found last fires first.
Ours is worked out from the matched elements alone, so a copied agent keeps to it too.
"""

from __future__ import annotations

from typing import Final

from memories.rete.nodes import Changes
from memories.rules import SPECIFICITIES
from memories.trace import Instantiation

HASH_BITS: Final = (1 << 48) - 1


def place(match: Instantiation, changes: Changes) -> None:
    """Work out when Soar would have found the match, and by which path through its Rete.

    It offers an element to the less specific conditions first. A match with no new element was
    freed by a removal, and it takes those in last.
    """
    rule, path = match.rule, 0
    for index in rule.precedence:
        moment = SPECIFICITIES * match.elements[index].arrival + rule.specificity[index]
        path = (path * 8191 + moment) & HASH_BITS
        if moment > match.recency:
            match.recency, match.path = moment, path
    if match.recency < SPECIFICITIES * (changes.earlier_arrivals + 1):
        match.recency = match.path = SPECIFICITIES * changes.last_arrival


def sort_for_firing(matches: list[Instantiation]) -> None:
    """Put the latest first. Among those that one element completed, go by their rules."""
    if len(matches) < 2:
        return
    matches.sort()
    start = 0
    for end in range(1, len(matches) + 1):
        if end == len(matches) or matches[end].recency != matches[start].recency:
            if matches[start].rule is not matches[end - 1].rule:
                matches[start:end] = by_family(matches[start:end])
            start = end


def by_family(matches: list[Instantiation]) -> list[Instantiation]:
    """Newer rules go first, except that those which share a path keep their order of age."""
    by_path: dict[int, list[Instantiation]] = {}
    families: list[list[Instantiation]] = []
    family: list[Instantiation] = []
    for match in matches:
        if not family or family[-1].rule is not match.rule:
            family = by_path.get(match.path) or []
            if not family:
                families.append(family)
        by_path[match.path] = family
        family.append(match)
    return [match for each in reversed(families) for match in each]
