"""Which state each identifier belongs to, and which identifiers no state reaches any more.

Every identifier hangs from one link, its anchor, and the anchors form a tree under each state.
Losing any other link costs nothing. Losing an anchor loosens the identifiers under it; those
that no other link holds are garbage. So the work is in proportion to what changed.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from memories.chains import Member, push, unlink
from memories.symbols import Identifier, Symbol

if TYPE_CHECKING:
    from mypy_extensions import i64

NO_GARBAGE: Final[list[Identifier]] = []  # shared, so it is never added to


class Link(Member):
    """One reason why `target` can be reached from `source`: an element or a preference."""

    def __init__(self, source: Identifier, target: Identifier) -> None:
        super().__init__()  # on its source's chain
        self.source: Final = source
        self.target: Final = target
        self.holders: i64 = 1  # 0 once it is removed
        self.given = False  # by input or the architecture, and not by a rule
        self.previous_incoming: Link | None = None  # on its target's
        self.next_incoming: Link | None = None

    def __reduce__(self) -> tuple[type[Link], tuple[Identifier, Identifier]]:
        return Link, (self.source, self.target)


class Links:
    """Changes to the links. Levels stay as they are until `update`."""

    def __init__(self) -> None:
        self.added: list[Link] = []
        self.removed: list[Link] = []

    def add(self, source: Identifier, target: Symbol | None) -> Link | None:
        """Link to `target`, if it is an identifier. A link never moves or holds a state."""
        if not isinstance(target, Identifier) or target.operator_slot is not None:
            return None
        link = Link(source, target)
        source.first_outgoing = push(link, source.first_outgoing)
        if target.first_incoming is not None:
            target.first_incoming.previous_incoming = link
            link.next_incoming = target.first_incoming
        target.first_incoming = link
        self.added.append(link)
        return link

    def share(self, source: Identifier, target: Symbol | None) -> Link | None:
        """As `add`, but if the latest link to `target` will do, hold that once more."""
        link = target.first_incoming if isinstance(target, Identifier) else None
        if link is None or link.source is not source or link.given:
            return self.add(source, target)
        link.holders += 1
        return link

    def remove(self, link: Link) -> None:
        link.holders -= 1
        if link.holders > 0:
            return
        link.source.first_outgoing = unlink(link, link.source.first_outgoing)
        if link.next_incoming is not None:
            link.next_incoming.previous_incoming = link.previous_incoming
        if link.previous_incoming is None:
            link.target.first_incoming = link.next_incoming
        else:
            link.previous_incoming.next_incoming = link.next_incoming
            link.previous_incoming = None
        if link.next_incoming is not None:
            link.next_incoming = None
        self.removed.append(link)

    def hold(self, state: Identifier) -> None:
        """Make `state` the root of a tree."""
        state.anchor = Link(state, state)

    def release(self, state: Identifier) -> None:
        """Let `state` and all that only it reaches become garbage."""
        if state.anchor is not None:
            self.removed.append(state.anchor)

    def update(self) -> list[Identifier]:
        """Bring every level up to date, and return the identifiers that are now garbage."""
        if self.added:
            for link in self.added:
                if link.holders > 0 or link.target.anchor is None:
                    hang(link)
            self.added.clear()
        if not self.removed:
            return NO_GARBAGE
        loose = loosen(self.removed)
        self.removed.clear()
        held = False
        for identifier in loose:
            incoming = identifier.first_incoming
            while incoming is not None:
                hang(incoming)
                held = True
                incoming = incoming.next_incoming
        return [each for each in loose if each.anchor is None] if held else loose


def raises(link: Link) -> bool:
    """Say whether the link's target would be better anchored by it."""
    source, target = link.source, link.target
    return source.anchor is not None and (target.anchor is None or target.level > source.level)


def hang(first: Link) -> None:
    """Anchor what `first` leads to, wherever that connects it or lifts it to a higher state."""
    if not raises(first):
        return
    first.target.anchor = first
    first.target.level = first.source.level
    if first.target.first_outgoing is None:
        return
    reached = [first.target]
    for identifier in reached:  # breadth first, which keeps the trees shallow
        link = identifier.first_outgoing
        while link is not None:
            if raises(link):
                link.target.anchor = link
                link.target.level = identifier.level
                reached.append(link.target)
            link = link.next


def loosen(removed: list[Link]) -> list[Identifier]:
    """Take the anchor from every identifier that hung, at any depth, from a removed link."""
    loose: list[Identifier] = []
    for link in removed:
        if link.target.anchor is link:
            link.target.anchor = None
            loose.append(link.target)
    for identifier in loose:
        branch = identifier.first_outgoing
        while branch is not None:
            if branch.target.anchor is branch:
                branch.target.anchor = None
                loose.append(branch.target)
            branch = branch.next
    return loose
