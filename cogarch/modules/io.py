"""The input and output links, as a world sees them.

The world edits its own picture of the input at any time. The changes reach working memory at the
next input phase, and the whole picture does so again after `init-soar`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final

from cogarch.engine.cycle import INTERPRETED
from cogarch.engine.engine import Engine
from memories.symbols import Identifier, Symbol
from memories.working import Element

# Modules in which Ctrl-C can strike only where the memories agree, or inside a listener.
INTERRUPTIBLE: Final = ("io", "recent", "sml")


class InputObject:
    """An object in the picture. `identifier` stands for it in working memory, once it is there."""

    def __init__(self, letter: str, identifier: Identifier | None = None) -> None:
        self.letter: Final = letter
        self.identifier = identifier
        self.entries: dict[Symbol, list[InputEntry]] = {}  # by attribute
        self.stamps: dict[Symbol, list[object]] = {}  # likewise, the last of each `Stamped`
        self.reserved: Identifier | None = None  # its name, if that was asked for before it came
        self.arrival = -1  # the input phase in which it came
        self.visit = -1  # the last reading of Python data that reached it
        self.lasting = False  # one Python object has stood for it in several readings


class InputEntry:
    """One attribute and value of an object: a constant, or another object."""

    def __init__(self, parent: InputObject, attribute: Symbol, value: object) -> None:
        self.parent: Final = parent
        self.attribute: Final = attribute
        self.value = value
        self.element: Element | None = None
        self.wanted = True
        self.queued = False


class InputOutput:
    """A module. `commands` gathers the elements that are new on the output link."""

    def __init__(self, engine: Engine) -> None:
        self.engine: Final = engine
        self.working: Final = engine.working
        self.root = InputObject("I", engine.input_link)
        self.queue: list[InputEntry] = []
        self.input_phases = 0
        self.commands: list[Element] = []
        self.room = 100
        self.last_command = 0  # its timetag
        self.before_input: Callable[[], object] | None = None
        self.after_output: Callable[[], object] | None = None

    def hooks(self) -> dict[str, Callable[..., object]]:
        return {"input": self.give, "output": self.take, "halt": self.take, "reset": self.restart}

    # The world's side

    def add(self, parent: InputObject, attribute: Symbol, value: object) -> InputEntry:
        entry = InputEntry(parent, attribute, value)
        siblings = parent.entries.get(attribute)
        if siblings is None:
            parent.entries[attribute] = [entry]
        else:
            siblings.append(entry)
        self.touch(entry)
        return entry

    def change(self, entry: InputEntry, value: object) -> None:
        """Replace the entry's element, even by an equal one."""
        entry.value = value
        self.touch(entry)

    def remove(self, entry: InputEntry) -> None:
        if entry.wanted:
            siblings = entry.parent.entries[entry.attribute]
            siblings.remove(entry)
            if not siblings:
                del entry.parent.entries[entry.attribute]
            self.withdraw(entry)

    def withdraw(self, entry: InputEntry) -> None:
        """Remove an entry that its parent no longer lists."""
        entry.wanted = False
        self.touch(entry)

    def touch(self, entry: InputEntry) -> None:
        if not entry.queued:
            entry.queued = True
            self.queue.append(entry)

    def name(self, thing: InputObject) -> Identifier:
        """Return the identifier that the object has, or will have when it arrives."""
        if thing.identifier is not None and thing.identifier.anchor is not None:
            return thing.identifier
        if thing.reserved is None:
            thing.reserved = self.working.new_identifier(thing.letter)
        return thing.reserved

    # The cycle's side

    def cycle(self) -> None:
        """`engine.cycle`, but without the cost of holding Ctrl-C back where it can do no harm."""
        engine, control = self.engine, self.engine.control
        exposed = INTERPRETED or len(engine.stack.states) > 1
        for name, hooks in control.attached.items():
            exposed = exposed or (name not in INTERRUPTIBLE and len(hooks) > 0)
        if exposed:
            engine.cycle()
        else:
            engine.advance_until(control.cycles + 1, -1)

    def give(self) -> None:
        """The input phase."""
        if self.before_input is not None:
            self.before_input()
        if not self.queue:
            return
        self.input_phases += 1
        done = 0
        for entry in self.queue:  # which grows as objects arrive
            done += 1
            entry.queued = False
            if entry.element is not None:
                self.working.remove(entry.element)
                entry.element = None
            subject = self.whereabouts(entry.parent)
            if entry.wanted and subject is not None:
                value: Any = entry.value
                symbol: Symbol = self.bring_in(value) if isinstance(value, InputObject) else value
                entry.element = self.working.add(subject, entry.attribute, symbol)
        del self.queue[:done]  # another thread may have added more
        self.engine.memories.take_in_changes()

    def whereabouts(self, thing: InputObject) -> Identifier | None:
        """Return the object's identifier, if that is in working memory."""
        identifier = thing.identifier
        if identifier is not None and identifier.anchor is None:
            return identifier if thing.arrival == self.input_phases else None
        return identifier

    def bring_in(self, thing: InputObject) -> Identifier:
        identifier = self.whereabouts(thing)
        if identifier is None:
            identifier = thing.identifier = self.name(thing)
            thing.reserved, thing.arrival = None, self.input_phases
            self.touch_all(thing)
        return identifier

    def touch_all(self, thing: InputObject) -> None:
        for entries in thing.entries.values():
            for entry in entries:
                self.touch(entry)

    def take(self) -> None:
        """The output phase."""
        element, known = self.engine.output_link.first_element, len(self.commands)
        newest = self.last_command
        while element is not None and element.timetag > self.last_command:
            if element.preference is not None:
                newest = max(newest, element.timetag)
                self.commands.insert(known, element)
            element = element.next
        self.last_command = newest
        if len(self.commands) > self.room:  # nobody takes them, so let go of those that have gone
            self.commands = [each for each in self.commands if each.present]
            self.room = 2 * len(self.commands) + 100
        if self.after_output is not None:
            self.after_output()

    def restart(self) -> None:
        self.root.identifier = self.engine.input_link
        self.commands, self.last_command = [], 0
        self.input_phases += 1
        for thing in self.objects():
            thing.reserved = None
        self.touch_all(self.root)

    def objects(self) -> list[InputObject]:
        """Return all that the picture holds, or that a queued change needs. The root is first."""
        found = dict.fromkeys([self.root, *[entry.parent for entry in self.queue]])
        pending = list(found)
        for thing in pending:
            for entries in thing.entries.values():
                for entry in entries:
                    value = entry.value
                    if isinstance(value, InputObject) and value not in found:
                        found[value] = None
                        pending.append(value)
        return pending

    def save(self) -> object:
        """Flat lists, since the picture may be too deep for pickle."""
        numbers = {thing: number for number, thing in enumerate(self.objects())}
        listed = [each for thing in numbers for some in thing.entries.values() for each in some]
        rows: list[list[object]] = []
        for entry in dict.fromkeys([*self.queue, *listed]):
            value = entry.value
            held = [numbers.get(value, 0)] if isinstance(value, InputObject) else value
            flags = [entry.wanted, entry.queued]
            rows.append([numbers[entry.parent], entry.attribute, held, entry.element, flags])
        things = [[thing.letter, thing.identifier, thing.stamps] for thing in numbers]
        return [things, rows, self.commands, self.last_command]

    def load(self, saved: Any) -> None:
        things = [InputObject(letter, identifier) for letter, identifier, _ in saved[0]]
        for thing, row in zip(things, saved[0], strict=True):
            thing.stamps = dict(row[2])
        self.root, self.commands, self.last_command = things[0], list(saved[2]), saved[3]
        for parent, attribute, held, element, (wanted, queued) in saved[1]:
            value = things[held[0]] if isinstance(held, list) else held
            entry = InputEntry(things[parent], attribute, value)
            entry.element, entry.wanted = element, wanted
            if wanted:
                things[parent].entries.setdefault(attribute, []).append(entry)
            if queued:
                self.touch(entry)


def reachable(root: Identifier) -> dict[Identifier, list[Element]]:
    """Return each object under `root` with its elements, oldest first. No state is entered."""
    found = {root: root.elements}
    pending = [root]
    for identifier in pending:
        for element in found[identifier]:
            value = element.value
            if isinstance(value, Identifier) and value.operator_slot is None and value not in found:
                found[value] = value.elements
                pending.append(value)
    return found
