"""The indexed search against one that sorts every memory."""

import copy
from random import Random

import pytest

from memories.semantic import SemanticStore
from memories.semantic_query import SemanticCue, search


@pytest.mark.parametrize("seed", range(10))
def test_the_most_active_memories_that_fit_are_found(seed):
    random, store = Random(seed), SemanticStore()

    def features(most, values):
        return [
            (random.choice("ab"), random.choice(values)) for _ in range(random.randint(1, most))
        ]

    for _ in range(300):
        memory = store.numbered(random.randint(1, 25))
        if random.random() < 0.4:
            store.empty(memory)
            store.add(memory, features(24, [*range(12), *store.memories.values()][:14]))
        elif random.random() < 0.3:
            store.activate(memory, float(random.randint(-3, 3)))
        store = copy.deepcopy(store) if random.random() < 0.03 else store
        cue = SemanticCue()
        cue.wanted, cue.unwanted = features(2, [1, 2, None]), features(1, range(20))
        cue.comparisons, cue.prohibited = [("a", ">", random.randrange(9))], {random.randint(1, 25)}
        fitting = [
            each
            for each in store.memories.values()
            if all(v in (None, *each.slots[a]) if a in each.slots else False for a, v in cue.wanted)
            and not set(cue.unwanted) & set(each.elements())
            and any(
                isinstance(v, int) and v > cue.comparisons[0][2] for v in each.slots.get("a", ())
            )
            and each.number not in cue.prohibited
        ]
        fitting.sort(key=lambda each: (each.activation is not None, each.rank()), reverse=True)
        assert search(store, cue, {}, 3) == fitting[:3]
    assert store.size == sum(len(each.elements()) for each in store.memories.values())
