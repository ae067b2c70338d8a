"""Elaboration: waves of firings, until quiescence (solver paper, section 2.2).

The highest state with something to do leads each wave. Its i-supported rules run to quiescence
before its o-supported ones fire. Lower states join a wave with the rules that leave higher
states alone. When the lead passes to another state, the decisions above are checked first.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from cogarch.engine.chunker import Chunker
from cogarch.engine.control import Control
from cogarch.engine.decider import Decider
from cogarch.engine.firing import Firer
from cogarch.engine.states import Queue, State
from cogarch.engine.store import Memories
from cogarch.engine.templates import Templates
from memories.productions import REJECT
from memories.rules import MATCHED
from memories.symbols import Identifier
from memories.trace import FIRED, NOTHING, OVER, UNMATCHED, WAITING, Instantiation

if TYPE_CHECKING:
    from mypy_extensions import i64

# Kinds of wave.
NONE: Final = 0
ELABORATION: Final = 1
APPLICATION: Final = 2


class Waves:
    """Runs the propose and apply phases."""

    def __init__(
        self, control: Control, memories: Memories, firer: Firer, results: Chunker, decider: Decider
    ) -> None:
        self.control: Final = control
        self.memories: Final = memories
        self.preferences: Final = memories.preferences
        self.stack: Final = memories.stack
        self.firer: Final = firer
        self.results: Final = results
        self.decider: Final = decider
        self.templates: Final = Templates(control, memories.recognition)
        self.applying = False  # in the apply phase
        self.kind: i64 = NONE  # of the last wave
        self.leader: State | None = None  # of the last wave
        self.count: i64 = 0
        self.under_way = False  # some of a wave's matches have fired, and others not yet
        self.stepping = False  # pause after each wave
        self.paused = False

    def begin(self, applying: bool) -> None:
        self.applying, self.leader, self.count, self.under_way = applying, None, 0, False
        self.paused = False
        self.kind = APPLICATION if applying else ELABORATION
        for state in self.stack.states:
            state.interrupted_wave = NONE

    def run(self) -> None:
        """Fire waves to the end of the phase. After an exception, this carries on."""
        self.paused = False
        while not self.control.halted and self.plan():
            if self.control.heard:
                self.control.announce("before_wave")
            self.under_way = True
            self.fire_wave()
            self.under_way = False
            self.memories.settle()
            self.count += 1
            self.control.run_hooks("wave")
            self.control.safe_point()
            if self.stepping and not self.control.halted:
                self.paused = self.first_active(0) is not None or self.stack.orphans.size > 0
                if self.paused:
                    return
        if self.control.halted and "halt" in self.control.hooks:
            self.plan()  # Soar-RL tells a substate that the last wave ended from one that is left

    def plan(self) -> bool:
        """Find the next wave's leader and kind, or say that the phase is over."""
        leader = self.first_active(0)
        if leader is None and self.stack.orphans.size == 0:
            if self.kind == ELABORATION:
                self.decider.check(len(self.stack.states))
            return False
        if self.count >= self.control.settings.max_elaborations:
            text = f"no quiescence after {self.count} waves (max-elaborations); the cycle goes on"
            self.control.announce("on_warning", text)
            return False
        former, self.leader = self.leader, leader
        if leader is not None and former is not None and not self.hand_over(former, leader):
            return False
        self.kind = ELABORATION if leader is None or is_elaborating(leader) else APPLICATION
        return True

    def hand_over(self, former: State, leader: State) -> bool:
        """Check the decisions that the last waves may have upset. False if one was undone."""
        if leader.level < former.level:
            former.interrupted_wave = self.kind
            return self.decider.check(leader.level)
        if leader.level > former.level:
            if self.has_just_settled(former) and not self.decider.check(former.level):
                return False
            if leader.interrupted_wave == NONE:
                return True
            self.kind = leader.interrupted_wave
        return not self.has_just_settled(leader) or self.decider.check(leader.level)

    def has_just_settled(self, state: State) -> bool:
        return self.kind == ELABORATION and not is_elaborating(state)

    def first_active(self, above: i64) -> State | None:
        """Return the highest state with something to do, below level `above`."""
        states = self.stack.states
        for index in range(above, len(states)):
            state = states[index]
            if is_elaborating(state) or (self.applying and state.applications.size > 0):
                return state
        return None

    def fire_wave(self) -> None:
        """The preference phase."""
        leader = state = self.leader
        if leader is not None:
            protected: i64 = 0
            fired_at = leader.level
            while state is not None:
                queue = state.applications if self.kind == APPLICATION else state.elaborations
                if queue.size > 0:
                    self.fire_all(queue, protected)
                    fired_at = state.level
                protected = fired_at
                state = self.first_active(state.level)
            self.retract_all(leader.retractions)
        self.retract_all(self.stack.orphans)

    def fire_all(self, queue: Queue, protected: i64) -> None:
        """Fire the queue, but for what would change a state at level `protected` or higher."""
        fired: list[Instantiation] = []
        for instantiation in queue.take(WAITING):
            if instantiation.status != WAITING:
                continue  # a listener has excised its rule
            if protected and reaches(instantiation, protected):
                queue.add(instantiation)
                continue
            self.firer.fire(instantiation)
            if instantiation.status == WAITING:  # after an exception in a Python production
                queue.add(instantiation)
                continue
            fired.append(instantiation)
            if instantiation.rule.template:
                self.templates.instantiate(instantiation)
            elif instantiation.state.level > 1:
                self.results.follow(instantiation, fired)
            if self.control.heard:
                self.control.announce("after_firing", instantiation)
        self.assert_preferences(fired)

    def assert_preferences(self, fired: list[Instantiation]) -> None:
        """O-supported rejects go first, so that a value rejected and made in one wave stays."""
        for instantiation in fired:
            if instantiation.o_supported:
                for preference in instantiation.preferences:
                    if preference.kind == REJECT:
                        self.preferences.erase(preference)
        watched = self.control.extended and "assertion" in self.control.hooks
        made = [each for one in fired for each in one.preferences] if watched else NOTHING
        for instantiation in reversed(fired):
            if instantiation.o_supported:
                for preference in reversed(instantiation.preferences):
                    if preference.kind != REJECT:
                        self.preferences.add(preference)
                instantiation.preferences = []
            elif instantiation.status == FIRED:
                for preference in reversed(instantiation.preferences):
                    self.preferences.add(preference)
        if watched:
            self.control.tell_modules("assertion", (made,))

    def retract_all(self, queue: Queue) -> None:
        if queue.size == 0:
            return
        for instantiation in queue.take(UNMATCHED):
            self.retract(instantiation)

    def retract(self, instantiation: Instantiation) -> None:
        instantiation.status = OVER
        for preference in instantiation.preferences:
            self.preferences.remove(preference)
        rule = instantiation.rule
        while rule.lapsed is not None and rule.lapsed.status == OVER:  # so that they can be freed
            over = rule.lapsed
            rule.lapsed, over.next_unmatched = over.next_unmatched, None
        if rule.suspended:
            rule.suspended.pop(tuple(instantiation.elements), None)
        if instantiation.watch is not None:
            self.memories.recognition.rete.remove(instantiation.watch)
            instantiation.watch = None
        if self.control.heard:
            self.control.announce("after_retraction", instantiation)
        if instantiation.preferences:
            instantiation.preferences.clear()


def is_elaborating(state: State) -> bool:
    return state.elaborations.size > 0 or state.retractions.size > 0


def reaches(instantiation: Instantiation, level: i64) -> bool:
    """Say whether the match would make a preference on an identifier at `level` or higher."""
    for subject in instantiation.rule.subjects:
        if subject.kind == MATCHED:
            identifier = subject.find(instantiation.elements)
            if isinstance(identifier, Identifier) and identifier.level <= level:
                return True
    return False
