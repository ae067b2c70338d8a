import networkx
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.preference import PreferenceMemory
from memories.slots import OperatorSlot
from memories.working import WorkingMemory

NUMBERS = st.integers(0, 100)
WAVES = st.tuples(st.lists(st.tuples(NUMBERS, NUMBERS), max_size=6), st.lists(NUMBERS, max_size=3))


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(WAVES, max_size=12))
def test_each_identifier_belongs_to_the_highest_state_that_reaches_it_or_is_garbage(waves):
    working = WorkingMemory()
    preferences = PreferenceMemory(working)
    states = [working.new_identifier("S", level) for level in (1, 2, 3)]
    for state in states:
        state.operator_slot = OperatorSlot()
        working.links.hold(state)
    alive = []
    for additions, removals in waves:
        for source, target in additions:
            subject = (states + alive)[source % (3 + len(alive))]
            if target % 2 or not alive:
                alive.append(working.new_identifier("X", subject.level))
            working.add(subject, "to", alive[-1 if target % 2 else target % len(alive)])
        for index in removals:
            if len(working):
                working.remove(list(working)[index % len(working)])
        graph = working.graph()
        graph.add_nodes_from(states)
        levels = {each: s.level for s in states[::-1] for each in networkx.descendants(graph, s)}
        for garbage in working.links.update():
            preferences.forget(garbage)
        alive = [identifier for identifier in alive if identifier in levels]
        assert {identifier: identifier.level for identifier in alive} == levels
        assert all(element.identifier in states + alive for element in working)
