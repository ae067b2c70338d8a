"""The order in which the rules of one wave fire.

In theory they fire at once. But the order shows in what they write and in the names of new
identifiers, so we keep close to Soar's, where the match that its Rete found last fires first.
Ours is worked out from the matched elements alone, so a copied agent keeps to it too.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from memories.rete.nodes import Changes
from memories.rules import SPECIFICITIES
from memories.trace import Instantiation

if TYPE_CHECKING:
    from mypy_extensions import i64

HASH_BITS: Final = (1 << 48) - 1
FEW: Final = 12  # up to this many matches, an insertion sort is quicker than `list.sort`


def place(match: Instantiation, changes: Changes) -> None:
    """Work out when Soar would have found the match.

    It offers an element to the less specific conditions first. A match with no new element was
    freed by a removal, and it takes those in last.
    """
    for index, element in enumerate(match.elements):
        if element.arrival > changes.earlier_arrivals:
            moment = moment_of(match, index)
            if moment > match.recency:
                match.recency = moment
    if match.recency == 0:
        match.recency = SPECIFICITIES * changes.last_arrival


def moment_of(match: Instantiation, index: i64) -> i64:
    specificity: i64 = match.rule.specificity[index]
    return SPECIFICITIES * match.elements[index].arrival + specificity


def path_of(match: Instantiation) -> i64:
    """Stands for its way through Soar's Rete: a hash of its elements, to the completing one."""
    path: i64 = 0
    for index in match.rule.precedence:
        moment = moment_of(match, index)
        path = (path * 8191 + moment) & HASH_BITS
        if moment == match.recency and moment > 0:
            return path
    return match.recency


def sort_for_firing(matches: list[Instantiation]) -> None:
    """Put the latest first. Among those that one element completed, go by their rules."""
    count: i64 = len(matches)
    if count < 2:
        return
    sort(matches)
    start: i64 = 0
    regrouped = False
    while start < count:
        first, end = matches[start], start + 1
        while end < count and matches[end].recency == first.recency:
            end += 1
        if first.rule is not matches[end - 1].rule and number_families(matches, start, end):
            regrouped = True
        start = end
    if regrouped:
        sort(matches)
        for match in matches:
            match.family = 0


def sort(matches: list[Instantiation]) -> None:
    count: i64 = len(matches)
    if count > FEW:
        matches.sort()
        return
    if count > 2 and matches[count - 1].precedes(matches[0]):
        matches.reverse()  # the Rete tends to find them in order, or just the other way round
    for end in range(1, count):
        match, index = matches[end], end
        while index > 0 and match.precedes(matches[index - 1]):
            matches[index] = matches[index - 1]
            index -= 1
        if index != end:
            matches[index] = match


def number_families(matches: list[Instantiation], start: i64, end: i64) -> bool:
    """Newer rules go first, except that those which share a path keep their order of age.

    Say whether there is more than one family.
    """
    by_path: dict[int, int] = {}
    newest: i64 = 0
    last_path = path_of(matches[start])
    for index in range(start + 1, end):
        match, before = matches[index], matches[index - 1]
        path = path_of(match)
        match.family = before.family
        if path == last_path:
            continue
        if match.rule is not before.rule:
            known = by_path.get(path) if by_path else None
            if known is None:
                newest += 1
                match.family = newest
            else:
                match.family = known
        if index + 1 < end:
            by_path[last_path] = before.family
        last_path = path
    return newest > 0
