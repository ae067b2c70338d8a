"""Cue-based retrieval of an episode: the best score, then a graph match, then the most recent.

The search goes back through time a window at a time. In a window, the episodes in which something
holds are the bits of one integer, so a few operations score them all. Between windows it skips
the episodes in which nothing changed, and those in which too few leaves could hold to win.
"""

from __future__ import annotations

from bisect import bisect_right
from typing import Final

from memories.episodic import ROOT, EpisodicStore, Fact
from memories.episodic_cue import CueNode, EpisodicCue, Literal
from memories.graph_match import GraphMatch

FIRST_WINDOW: Final = 16  # most cues are met by a recent episode
WIDEST_WINDOW: Final = 1024
TOLERANCE: Final = 1e-9


class EpisodeMatch:
    """The best episode so far. `mapping` has a node for each identifier, after a graph match."""

    def __init__(self, episode: int, score: float, leaves: list[Literal]) -> None:
        self.episode: Final = episode
        self.score: Final = score
        self.leaves: Final = leaves  # those that it satisfies
        self.mapping: dict[CueNode, int] | None = None

    def cardinality(self) -> int:
        return sum([-1 if leaf.negated else 1 for leaf in self.leaves])


class Window:
    """Episodes `first` to `last`. Bit 0 of a mask is the first."""

    def __init__(self, cue: EpisodicCue, first: int, last: int) -> None:
        self.first: Final = first
        self.last: Final = last
        self.whole: Final = (1 << (last - first + 1)) - 1
        self.earlier = 0  # the latest earlier episode that differs from `first`
        self.masks: dict[Fact, int] = {}
        self.leaves: dict[Literal, int] = {}
        arrivals: dict[Literal, dict[int, int]] = {}
        for node in cue.nodes:
            reached = arrivals[node.incoming[0]] if node.incoming else {ROOT: self.whole}
            for other in node.incoming[1:]:  # paths that meet in the cue must meet in the episode
                reached = {at: mask & arrivals[other].get(at, 0) for at, mask in reached.items()}
            for literal in node.literals:
                arrived = arrivals[literal] = self.follow(literal, reached)
                if literal.is_leaf():
                    anywhere = 0
                    for mask in arrived.values():
                        anywhere |= mask
                    self.leaves[literal] = anywhere

    def follow(self, literal: Literal, reached: dict[int, int]) -> dict[int, int]:
        arrived: dict[int, int] = {}
        for fact in literal.facts:
            there = reached.get(fact.parent, 0)
            mask = there and there & self.mask(fact)
            if mask:
                arrived[fact.child] = arrived.get(fact.child, 0) | mask
        return arrived

    def mask(self, fact: Fact) -> int:
        mask = self.masks.get(fact)
        if mask is not None:
            return mask
        times, first = fact.times, self.first
        low = bisect_right(times, first)
        if low:
            self.earlier = max(self.earlier, times[low - 1] - 1)
        # Each change flips all the bits from its own up.
        mask = self.whole if low % 2 else 0
        if low < len(times) and times[low] <= self.last:
            mask ^= flips(times, low, bisect_right(times, self.last, low), first) & self.whole
        self.masks[fact] = mask
        return mask

    def changes(self) -> int:
        """Return the episodes in which the cue's facts differ from those of the next."""
        changes = 0
        for mask in self.masks.values():
            changes |= mask ^ (mask >> 1)
        return changes


def flips(times: list[int], low: int, high: int, first: int) -> int:
    """Return the bits of a window that an odd number of `times[low:high]` are at or below."""
    marks = word = base = 0
    for index in range(low, high):
        offset = times[index] - first - base
        if offset >= 60:  # compiled, small integers need no allocation
            marks ^= word << base
            base, word, offset = base + offset, 0, 0
        word ^= 1 << offset
    marks ^= word << base
    shift = 1
    while shift < WIDEST_WINDOW:
        marks ^= marks << shift
        shift *= 2
    return marks


class EpisodeSearch:
    """One query."""

    def __init__(self, store: EpisodicStore, cue: EpisodicCue, graph_match: bool) -> None:
        cue.find_facts(store)
        self.cue: Final = cue
        self.graph_match: Final = graph_match
        self.latest: Final = store.count if cue.before is None else min(store.count, cue.before - 1)
        self.prohibited: Final = sorted(cue.prohibited)
        self.perfect: Final = sum([leaf.weight for leaf in cue.leaves if not leaf.negated], 0.0)
        self.best: EpisodeMatch | None = None
        self.begun = False  # as in Soar, at the latest episode in which any leaf holds

    def run(self) -> EpisodeMatch | None:
        floor, width = max(self.cue.after, 0), FIRST_WINDOW
        last = self.promising(self.latest)
        while last > floor:
            window = Window(self.cue, max(last - width, floor) + 1, last)
            allowed = self.allowed_in(window)
            self.score(window, allowed)
            if self.settles(window, allowed):
                break
            # A prohibited episode does not speak for the equal ones before it.
            earlier = window.earlier if allowed & 1 or not self.begun else window.first - 1
            last, width = self.promising(earlier), min(4 * width, WIDEST_WINDOW)
        return self.best

    def promising(self, last: int) -> int:
        """Return the latest episode, up to `last`, in which enough leaves may hold to matter."""
        if not self.begun:
            return max([last_holding(leaf, last) for leaf in self.cue.leaves], default=0)
        if self.best is None or self.best.score < 0:
            return last
        gains = [leaf for leaf in self.cue.leaves if leaf.weight > 0]
        tie_will_do = self.graph_match and self.best.score >= self.perfect - TOLERANCE
        needed = self.best.score + (-TOLERANCE if tie_will_do else TOLERANCE)
        total = 0.0
        for episode, weight in sorted([(last_holding(each, last), each.weight) for each in gains])[
            ::-1
        ]:
            total += weight
            if total > needed:
                return episode
        return 0

    def allowed_in(self, window: Window) -> int:
        allowed = window.whole
        if not self.begun:
            latest = max([mask.bit_length() for mask in window.leaves.values()])
            allowed, self.begun = (1 << latest) - 1, latest > 0
        low = bisect_right(self.prohibited, window.first - 1)
        for episode in self.prohibited[low : bisect_right(self.prohibited, window.last)]:
            allowed &= ~(1 << (episode - window.first))
        return allowed

    def score(self, window: Window, allowed: int) -> None:
        """Split the episodes by each leaf in turn, and drop the groups that cannot win."""
        leaves = [leaf for leaf in self.cue.leaves if window.leaves[leaf] & allowed]
        hopes = [0.0] * (len(leaves) + 1)
        for index in range(len(leaves) - 1, -1, -1):
            hopes[index] = hopes[index + 1] + max(leaves[index].weight, 0.0)
        top = -1e300 if self.best is None else self.best.score
        winner = 0  # the bit length of the best episode in this window, if one is the best
        groups = [(allowed, 0, 0.0)]
        while groups:
            episodes, index, score = groups.pop()
            hope = score + hopes[index]
            if episodes == 0 or hope < top - TOLERANCE:
                continue
            if hope <= top + TOLERANCE and (winner == 0 or episodes.bit_length() < winner):
                continue
            if index == len(leaves):
                top, winner = score, episodes.bit_length()
                continue
            weight, holding = leaves[index].weight, episodes & window.leaves[leaves[index]]
            parts = [(episodes ^ holding, index + 1, score), (holding, index + 1, score + weight)]
            groups += parts if weight > 0 else parts[::-1]
        if winner:
            satisfied = [leaf for leaf in leaves if window.leaves[leaf] >> (winner - 1) & 1]
            self.best = EpisodeMatch(window.first + winner - 1, top, satisfied)

    def settles(self, window: Window, allowed: int) -> bool:
        """Say whether the window has a perfect episode, which no earlier one can beat."""
        perfect = allowed
        for leaf, mask in window.leaves.items():
            perfect &= ~mask if leaf.negated else mask
        if perfect == 0 or self.best is None or self.best.score > self.perfect + TOLERANCE:
            return False
        if not self.graph_match:
            return True
        matcher = GraphMatch(self.cue, window.masks)
        perfect &= matcher.possible(window.whole)
        perfect &= window.changes() | ~(perfect >> 1)  # of equal episodes, try the latest
        while perfect:
            bit = perfect.bit_length() - 1
            mapping = matcher.match(1 << bit)
            if mapping is not None:
                wanted = [leaf for leaf in self.cue.leaves if not leaf.negated]
                self.best = EpisodeMatch(window.first + bit, self.best.score, wanted)
                self.best.mapping = mapping
                return True
            perfect ^= 1 << bit
        return False


def last_holding(leaf: Literal, last: int) -> int:
    """Return the latest episode, up to `last`, in which one of the leaf's facts holds."""
    latest = 0
    for fact in leaf.facts:
        index = bisect_right(fact.times, last)
        if index % 2:
            return last
        if index:
            latest = max(latest, fact.times[index - 1] - 1)
    return latest
