"""Subgoals, the packing order, corrals, and practice, against slow and obvious judges."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from cogarch import Agent, Bound
from cogarch.world import Options
from scenarios.sokoban import INFORMED, LOCAL, PlainSense, Sokoban, generate
from scenarios.sokoban.kernel import PLAYER, unpack
from scenarios.sokoban.percepts.informed import Informed
from scenarios.sokoban.percepts.knot import knot
from scenarios.sokoban.travel import WORK
from tests.scenarios.sokoban.checker import solves
from tests.scenarios.sokoban.test_percepts import offered
from tests.worlds import rule

seeds = st.integers(0, 10_000)
HALL = """\
################
#      #########
# $ $  #########
#  $      .....#
# $ $  #########
#  @   #########
################"""


def after(world, state, action):
    return world.successors(state, Options.of([action])).states


def fewest_pushes(world, box):
    """Return the pushes of `box` alone that lead to each state, by its key."""
    found, layer = {}, [(world.state, box)]
    for pushes in range(1, 100):
        following = []
        for state, cell in layer:
            for action in world.options(state).actions.tolist():
                moved = after(world, state, action)
                key = moved[0, : world.key_size].tobytes()
                if world.action(action).cell == cell and key not in found:
                    found[key] = pushes
                    [target] = world.snapshot(moved).boxes - world.snapshot(state).boxes
                    following.append((moved, target))
        layer = following
    return found


@settings(max_examples=15)
@given(seeds)
def test_a_subgoal_is_the_fewest_pushes_that_bring_its_box(seed):
    world = Sokoban(generate(seed, width=9, height=8, boxes=3))
    steps, own = world.abstraction(), world.options(world.state).actions.tolist()
    actions = steps.options(world.state).actions.tolist()
    assert actions[: len(own)] == own
    for action in actions[len(own) :]:
        (box, target), state = steps.subgoal(action).arguments, world.state
        for push in (pushes := steps.steps(state, action)):
            assert push in world.options(state).actions
            state = after(world, state, push)
        assert world.snapshot(state).boxes == world.board.boxes - {box} | {target}
        assert (state == after(steps, world.state, action)).all()
        assert len(pushes) == fewest_pushes(world, box)[state[0, : world.key_size].tobytes()]


def test_a_corridor_of_goals_fills_from_its_far_end():
    maze = Sokoban(HALL).maze
    filled = np.unpackbits(maze.order.stages.view(np.uint8), axis=1, bitorder="little")
    columns = [[maze.cell(cell)[0] for cell in np.flatnonzero(stage)] for stage in filled]
    assert columns == [[*range(15 - count, 15)] for count in range(6)]


def test_a_long_solution_is_a_few_choices_and_every_push_is_a_real_step():
    world, agent = Sokoban(HALL), Agent()
    episode = agent.solve(world)
    assert solves(world.maze.board, world.solution)
    assert len(episode.steps) == sum(map(str.isupper, world.solution)) > 45
    assert sum(step.choice.done == 0 for step in episode.steps) < 10
    assert all(agent.why(n + 1).chosen for n in range(len(episode.steps)))


def test_a_rejected_push_is_not_made_inside_a_subgoal():
    world, agent = Sokoban("#######|#     #|#     #|#@$   #|#     #|#    .#|#######"), Agent()
    assert "call bring" in Agent().solve(world).trace()
    agent.add_rules(
        rule("never-on", "^same-box yes ^direction right ^target floor ^ahead1 wall", "-")
    )
    episode = agent.solve(world)
    assert episode.solved
    for step in episode.steps:
        seen = offered(world, step.state)[world.action(step.actions[step.chosen])]
        said = [seen[name] for name in ("same-box", "direction", "target", "ahead1")]
        assert said != ["yes", "right", "floor", "wall"]


def test_a_corral_that_cannot_be_opened_is_a_deadlock():
    """The box could still be pushed on into the corral, but that leads nowhere."""
    options = offered(Sokoban("#######|#..   #|#   $ #|####@ #|#   $ #|##. $ #|#######"))
    assert options[(4, 4), "left"]["deadlock"] == "stuck"
    assert options[(4, 2), "left"]["deadlock"] == "none"


@settings(max_examples=10)
@given(seeds)
def test_easier_versions_have_ever_more_of_the_boxes_and_goals(seed):
    board = generate(seed, boxes=5)
    versions = [version.board for version in Sokoban(board).easier_versions()]
    counts = [len(version.boxes) for version in versions]
    assert counts == sorted({*counts})
    assert (counts[0], counts[-1] < 5) == (1, True)
    for version in versions:
        assert version.boxes <= board.boxes
        assert version.goals <= board.goals
        assert (version.walls, len(version.goals)) == (board.walls, len(version.boxes))


def test_knowledge_carries_over_when_the_percepts_gain_a_sense(tmp_path):
    boards, old = [generate(seed, boxes=2) for seed in range(8)], Agent()
    for board in boards:
        old.solve(Sokoban(board, LOCAL))
    old.save(tmp_path / "old.zip")
    more = (PlainSense("side", ("west", "east"), lambda *_: "east"), *INFORMED)
    new = Agent.load(tmp_path / "old.zip")
    new.attach(Sokoban(boards[0], more))

    def known(agent):
        cases = agent.learning.experience.cases(agent.percepts)
        rows = [*cases.rows[:50], *(r.example for r in agent.rules if r.example is not None)]
        seen = map(agent.percepts.decode, rows)
        return [*map(str, agent.rules)], [[each[p.name] for p in old.percepts] for each in seen]

    assert known(new) == known(old)
    assert all(new.solve(Sokoban(board, more)).solved for board in boards)
    new.compile()
    new.save(tmp_path / "new.zip")
    assert len(Agent.load(tmp_path / "new.zip").percepts) > len(old.percepts)


def test_knowledge_opens_when_a_percept_is_worded_anew(tmp_path):
    board, old = generate(0, boxes=2), Agent()
    senses = [PlainSense("side", ("west", "east"), lambda *_: "east") for _ in range(2)]
    senses[1].percepts = (senses[1].percepts[0]._replace(meaning="the half of the board"),)
    old.solve(Sokoban(board, (*LOCAL, senses[0])))
    old.save(tmp_path / "old.zip")
    new = Agent.load(tmp_path / "old.zip", frozen=True)
    assert new.solve(Sokoban(board, (*LOCAL, senses[1]))).solved
    assert [*map(str, new.rules)] == [*map(str, old.rules)] != []


def test_the_bound_holds_through_rounds_and_practice():
    board = generate(3, width=16, height=14, boxes=14)
    episode = Agent(bound=Bound(states=9_000)).solve(Sokoban(board, (Informed(),)))
    assert episode.expanded <= 9_000
    assert episode.practised > 0


def untangled(board):
    """Return the boxes that are left when each that can be pushed to a free goal is taken away."""
    steps, boxes = ((0, 1), (1, 0), (0, -1), (-1, 0)), set(board.boxes)

    def reaches_a_goal(box):
        seen = [(box, board.player)]
        for here, player in seen:
            for dx, dy in steps:
                to, beyond = (player[0] + dx, player[1] + dy), (here[0] + dx, here[1] + dy)
                if to == here and here in board.goals:
                    return True
                moved = beyond if to == here else here
                free = all(
                    cell in board.floor and cell not in boxes - {box} for cell in (to, moved)
                )
                if free and (moved, to) not in seen:
                    seen.append((moved, to))
        return False

    while (box := next(filter(reaches_a_goal, sorted(boxes)), None)) is not None:
        boxes.remove(box)
    return len(boxes)


@settings(max_examples=60)
@given(seeds, st.lists(st.integers(0, 99), max_size=8))
def test_the_knot_is_what_no_pushes_of_one_box_can_undo(seed, choices):
    world = Sokoban(generate(seed, width=8, height=8, boxes=4))
    maze, state = world.maze, world.state
    for choice in choices:
        if len(actions := world.options(state).actions):
            state = after(world, state, int(actions[choice % len(actions)]))
    cells = len(maze.ground)
    content, steps, queue = np.empty(cells, np.uint8), *np.empty((2, cells), np.uint32)
    unpack(maze.ground, state, 0, content)
    room = steps, queue, np.empty((WORK, 4 * cells), np.int32)
    found = knot(maze.neighbours, content, int(state[0, PLAYER]), 0 * state[0], *room)
    assert found == untangled(world.snapshot(state))
