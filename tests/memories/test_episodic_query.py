"""The windowed search against one that scores every episode by the definitions."""

from itertools import product
from random import Random

import pytest

from cogarch.engine import Engine
from cogarch.modules import bulk
from cogarch.modules.epmem import episodic
from cogarch.modules.epmem_cues import CueReader
from memories.episodic import NO_CHILD, ROOT
from memories.episodic_query import EpisodeSearch
from memories.working import WorkingMemory


def random_scene(random, most):
    def thing():
        return {name: random.randrange(3) for name in random.sample("abc", random.randint(0, 2))}

    parts = [thing() for _ in range(random.randint(0, most))]
    for index, part in enumerate(parts[1:]):
        if random.random() < 0.4:
            part["on"] = parts[index]
    return {**thing(), "part": parts}


def ends(literal, parents, facts):
    return {
        fact.child
        for fact in facts
        if fact.parent in parents and fact.attribute == literal.attribute
        if (
            fact.child != NO_CHILD
            if literal.target
            else (fact.child, fact.value) == (NO_CHILD, literal.value)
        )
    }


def leaves_met(cue, facts):
    reached = {}
    for node in cue.nodes:
        arrivals = [ends(each, reached[each.source], facts) for each in node.incoming]
        reached[node] = set.intersection(*arrivals or [{ROOT}])
    return [leaf for leaf in cue.leaves if ends(leaf, reached[leaf.source], facts)]


def matches_as_a_graph(cue, facts):
    literals = [literal for literal in cue.literals if not literal.negated]
    nodes = list({literal.target: None for literal in literals if literal.target})
    for places in product({fact.child for fact in facts} - {NO_CHILD}, repeat=len(nodes)):
        at = {cue.nodes[0]: ROOT, None: NO_CHILD, **dict(zip(nodes, places, strict=True))}
        owners = {(at[node], node.owner) for node in nodes}
        if len(owners) == len(set(places)) and all(
            at[each.target] in ends(each, {at[each.source]}, facts) for each in literals
        ):
            return True
    return False


def by_definition(store, cue, graph_match):
    last = store.count if cue.before is None else min(store.count, cue.before - 1)
    met = {
        number: leaves_met(cue, store.episode(number)) for number in range(cue.after + 1, last + 1)
    }
    latest = max((number for number in met if met[number]), default=0)
    ranked = [
        (sum(leaf.weight for leaf in met[number]), number)
        for number in met
        if number <= latest and number not in cue.prohibited
    ]
    perfect = sum(not leaf.negated for leaf in cue.leaves)
    for score, number in sorted(ranked, reverse=True):
        if graph_match and score == perfect and matches_as_a_graph(cue, store.episode(number)):
            return number, score, True
    return (*max(ranked)[::-1], False) if ranked else None


@pytest.mark.parametrize("seed", range(6))
def test_the_search_finds_the_episode_that_the_definitions_give(seed):
    random, module = Random(seed), episodic(Engine())
    scenes = [random_scene(random, 3) for _ in range(40)]
    bulk.record_all(module, [each for each in scenes for _ in range(random.choice([1, 1, 2, 9]))])
    found = []
    for _ in range(30):
        working = WorkingMemory()
        words = {"query": [bulk.as_objects(random_scene(random, 3), working)]}
        if random.random() < 0.3:
            words["neg-query"] = [bulk.as_objects(random_scene(random, 1), working)]
        cue, graph_match = CueReader(None).read(words), random.random() < 0.8
        cue.after, cue.before = random.choice([(0, None), (0, None), (20, None), (5, 70)])
        for _ in range(3):  # each answer is prohibited in turn
            match = EpisodeSearch(module.store, cue, graph_match).run()
            ours = match and (match.episode, match.score, match.mapping is not None)
            assert ours == by_definition(module.store, cue, graph_match)
            cue.prohibited += [match.episode] if match else []
            found.append(ours)
    assert {each[2] for each in found if each} == {True, False}


def test_a_cue_is_found_across_many_wide_windows():
    module = episodic(Engine())
    bulk.record_all(module, [{"a": n % 2, "b": n % 61, "c": n % 67} for n in range(1, 4200)])
    for number in (5, 1100, 3000):
        scene = {"a": number % 2, "b": number % 61, "c": number % 67}
        cue = CueReader(None).read({"query": [bulk.as_objects(scene, WorkingMemory())]})
        assert EpisodeSearch(module.store, cue, True).run().episode == number
