"""Programs in each of Soar's usual styles are read as the same facts."""

import pytest

from cogarch.engine import Engine
from cogarch.engine.scratch import restore
from cogarch.language import load, read_text
from cogarch.programs.enlarging import side_by_side
from cogarch.programs.practice import Practice
from cogarch.programs.world import ProgramWorld
from tests.cogarch.programs import worlds

STYLES = worlds.blocks, worlds.blocks_by_name, worlds.blocks_desired


def practised(make, size=3):
    load(engine := Engine(), read_text(make(size, 1)))
    (practice := Practice([], 1000, 0)).add(engine)
    return practice, practice.solved[0][0]


@pytest.mark.parametrize("make", STYLES)
def test_the_goal_is_found_and_holds_at_the_end_alone(make):
    practice, explorer = practised(make)
    relations, graphs = practice.relations, [explorer.graphs[n] for n in practice.solved[0][1]]
    goal = set(relations.facts(graphs[0], goal=True))
    assert [len(fact) for fact in goal] == [3, 3, 3]
    met = [goal <= set(relations.facts(graph)) for graph in graphs]
    assert met == [False] * (len(graphs) - 1) + [True]


def test_where_names_refer_they_are_the_objects():
    practice, explorer = practised(worlds.blocks_by_name)
    facts = practice.relations.facts(explorer.graphs[explorer.start])
    assert {f[1:] for f in facts if f[0] == "on"} == {t[:2] for t in worlds.towers(3, 1)}


def test_a_goal_that_only_a_rule_knows_is_found():
    practice, explorer = practised(worlds.two_banks)
    goal = practice.relations.facts(explorer.graphs[explorer.start], goal=True)
    assert [(relation, place) for relation, _, place in goal] == [("at", "right")] * 3


@pytest.mark.parametrize("make", STYLES)
def test_problems_side_by_side_share_the_table_and_no_block(make):
    practice, explorer = practised(make)
    world = ProgramWorld(explorer.copy.engine)
    whole = side_by_side([explorer.first] * 2, practice.relations.naming, explorer.words)
    restore(world.engine, whole)
    assert [on for _, on, _ in worlds.towers(3, 1)].count("table") == 2
    assert len(world.play(0).operators) == 4 * 3 + 2  # four are clear, and two of those are stacked
