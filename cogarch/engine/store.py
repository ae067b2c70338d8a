"""The four memories, and the steps that carry a change from one to the next."""

from __future__ import annotations

from typing import Final

from cogarch.engine.agenda import Agenda
from cogarch.engine.control import Control
from cogarch.engine.dependencies import record_dependencies, remove_invalid_states
from cogarch.engine.states import Stack
from memories.preference import PreferenceMemory
from memories.recognition import RecognitionMemory
from memories.trace import TraceMemory
from memories.working import WorkingMemory


class Memories:
    """Preferences change working memory, which changes the matches, which fill the agenda."""

    def __init__(self, control: Control) -> None:
        self.control: Final = control
        self.working: Final = WorkingMemory()
        self.preferences: Final = PreferenceMemory(self.working)
        self.recognition: Final = RecognitionMemory(self.working)
        self.trace = TraceMemory()
        self.stack: Final = Stack(self.preferences, control)
        self.agenda: Final = Agenda(control, self.stack, self.recognition.rete.changes)

    def settle(self) -> None:
        """The working-memory phase: elements follow their preferences, and then are matched."""
        self.preferences.settle()
        while len(self.stack.states) > 1 and self.check_dependencies():
            self.preferences.settle()
        self.match()

    def take_in_changes(self) -> None:
        """Match what was changed between phases: input, rules, preferences or the stack."""
        if self.working.last_removed is not None and len(self.stack.states) > 1:
            self.check_dependencies()
        self.match()

    def check_dependencies(self) -> bool:
        """Remove the substates that the changes so far undermine. Say whether there were any."""
        new = self.preferences.new_in_substates
        if new:
            for element in new:
                record_dependencies(self.stack, element)
            new.clear()
        return remove_invalid_states(self.stack)

    def match(self) -> None:
        """Show the proposals, collect the garbage, and let the rules see what changed."""
        if self.preferences.proposals_changed:
            self.preferences.proposals_changed = False
            for state in self.stack.states:
                if state.slot.proposals_changed:
                    self.stack.show_proposals(state)
        links = self.working.links
        if links.added or links.removed:
            for identifier in links.update():
                self.preferences.forget(identifier)
        if self.working.changed:
            if self.control.extended and "changes" in self.control.hooks:
                self.control.tell_modules("changes", (self.working.added(), self.working.removed()))
            self.recognition.rete.update()
        self.agenda.update()
