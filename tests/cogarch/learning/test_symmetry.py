import pytest
from hypothesis import given
from hypothesis import strategies as st

from cogarch import Agent, Knowledge, OptionRule, World, WorldError
from cogarch.learning.symmetry import images_of
from memories.option_matcher import OptionMatcher
from scenarios.sokoban import Board, Sokoban, generate, parse_level


def mirrored(board: Board) -> Board:
    rows = str(board).splitlines()
    return parse_level("\n".join(row.ljust(max(map(len, rows)))[::-1] for row in rows))


@given(st.integers(0, 30), st.data())
def test_a_rule_and_its_images_say_the_same_of_a_board_and_its_mirror_image(seed, data):
    board = generate(seed, boxes=2)
    worlds = [Sokoban(each, "local") for each in (board, mirrored(board))]
    for world in worlds:
        world.reset()
    rows = [world.perceive(world.state, world.options(world.state)) for world in worlds]
    percepts = worlds[0].percepts
    seen = percepts.decode(data.draw(st.sampled_from([*rows[0]])))
    names = data.draw(st.sets(st.sampled_from([percepts[n].name for n in percepts.general()])))
    rule = OptionRule.of("r", {name: seen[name] for name in sorted(names)}, 1)
    sums = [OptionMatcher(images_of(rule, percepts), percepts).tally(each)[0] for each in rows]
    assert sorted(sums[0]) == sorted(sums[1])
    assert sums[0].max() >= 1


@pytest.mark.slow
def test_a_corner_is_one_line_of_the_policy_and_no_sure_rule_tests_a_direction(tmp_path):
    agent = Agent()
    for seed in range(40):
        agent.solve(Sokoban(generate(seed, boxes=2), "local"))
    agent.save(tmp_path / "known.zip")
    sure = {rule.name: rule.shape for rule in agent.rules if rule.name.startswith("worst")}
    assert sure["worst*1*mirror"].conditions == images_of(sure["worst*1"], agent.percepts)[1][1]
    assert not any(t.percept == "direction" for shape in sure.values() for t in shape.conditions)

    policy = Agent.load(tmp_path / "known.zip").policy
    assert policy["if"][0].endswith("(mirrored too)")
    assert len(policy) == sum("*mirror" not in rule.name for rule in agent.rules)
    assert len(agent.distil(9).rules) <= 9
    assert len(agent.policy) < len(agent.rules)


class Corridor(World):
    start = 0

    def options(self, place):
        return {way: {"door": "left" if place > -3 else "here"} for way in ("left", "right")}

    def successor(self, place, way):
        return max(-3, min(3, place + (1 if way == "right" else -1)))

    def solved(self, place):
        return place == -3


def test_a_plain_worlds_swap_goes_both_ways_and_is_saved(tmp_path):
    world, agent = Corridor(), Agent()
    world.symmetries = [{"left": "right"}]
    agent.solve(world)
    agent.save(tmp_path / "known.zip")
    saved = Knowledge.read(tmp_path / "known.zip").percepts
    assert saved.symmetries == [{"left": "right", "right": "left"}]


@pytest.mark.parametrize("wrong", [["left"], [{"left": 1}], [{"a": "c", "b": "c"}]])
def test_a_symmetry_that_is_no_renaming_is_refused(wrong):
    world = Corridor()
    world.symmetries = wrong
    with pytest.raises(WorldError, match=r"Corridor\.symmetries has .*one to one"):
        Agent().solve(world)
