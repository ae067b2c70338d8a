"""The level backwards, the orders that it gives, and where it meets the search forwards."""

import itertools

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from cogarch import Agent, Bound
from cogarch.impasses.backwards import BackwardSearch
from cogarch.rules.ruled_world import RuledWorld
from cogarch.workbench.steps import percepts_at
from cogarch.world import GOAL, LOST
from learners.space import ProblemSpace
from learners.sweep import Sweep
from scenarios.sokoban import Sokoban, generate
from scenarios.sokoban.backwards import MARGINS
from tests.worlds import rule

seeds = st.integers(0, 10_000)
NO_SINKS = MARGINS.index(max(MARGINS))
LARGE = generate(3, width=16, height=14, boxes=14)


def searches(world, attempt, states):
    """Return a search backwards, and one forwards of so many `states`."""
    agent = Agent()
    agent.attach(world)
    workspace = agent.arbiter.workspace
    forward = ProblemSpace(RuledWorld(world, workspace.judge), world.state, bound=Bound(states))
    Sweep().learn(forward, workspace.random)
    return BackwardSearch(workspace, world.backwards(attempt), attempt), forward


@settings(max_examples=20)
@given(seeds, st.integers(0, 9))
def test_a_level_that_can_be_solved_can_be_solved_backwards(seed, attempt):
    backward, _ = searches(Sokoban(generate(seed, width=8, height=7, boxes=3)), attempt, 0)
    assert (backward.space.nodes["kind"] == GOAL).any()


@settings(max_examples=15)
@given(seeds)
def test_searches_that_meet_give_a_way_from_the_goals_to_the_start(seed):
    world = Sokoban(generate(seed, width=7, height=7, boxes=3))
    backward, forward = searches(world, NO_SINKS, 5)
    way = [*backward.ways(lambda: forward)][-1]
    boxes = [world.snapshot(state[np.newaxis]).boxes for state in way[1:]]
    assert boxes[-1] == world.board.boxes
    pairs = itertools.pairwise([world.board.goals, *boxes])
    assert all(len(before ^ after) == 2 for before, after in pairs)


def test_no_box_is_parked_while_one_can_leave():
    world = Sokoban("#########|#@      #|# $   . #|#       #|#########")

    def boxes_left(attempt):
        backwards = world.backwards(attempt)
        after, _ = backwards.successors(backwards.state, backwards.options(backwards.state))
        return {len(world.snapshot(state[np.newaxis]).boxes) for state in after}

    assert (boxes_left(1), boxes_left(2)) == ({0}, {0, 1})


def test_a_pull_that_shuts_the_player_in_is_lost():
    world = Sokoban("########|#@ $ . #|#####  #|########")
    backwards = world.backwards(NO_SINKS)
    after, kinds = backwards.successors(backwards.state, backwards.options(backwards.state))
    boxes = [min(world.snapshot(state[np.newaxis]).boxes)[0] for state in after]
    assert dict(zip(boxes, kinds.tolist(), strict=True))[3] == GOAL
    tight = Sokoban("######|# $.@#|######").backwards(NO_SINKS)
    assert {*tight.successors(tight.state, tight.options(tight.state)).kinds} == {LOST}


def test_a_box_is_packed_only_if_the_player_is_left_on_the_right_side():
    world = Sokoban("#########|#.$   $.#|#  #@#  #|#########")
    maze, rows = world.maze, ("#. @$  .#", "#.  $@ .#")
    left, right = (
        maze.state(Sokoban(f"#########|{row}|# $# #  #|#########").board, moves=False)
        for row in rows
    )
    world.came_back(np.concatenate([world.backwards(0).state, left]))
    packed = world.progress_measures(np.concatenate([left, right]))[:, 0]
    assert packed.tolist() == [2, 1]


def test_attempts_that_end_at_once_are_few():
    class Stuck(Sokoban):
        attempts = 0

        def backwards(self, attempt):
            self.attempts += 1
            return Sokoban("#####|#@$.#|#####").backwards(attempt)

        def came_back(self, way):
            return False

    Agent(bound=Bound(states=7_000), frozen=True).solve(world := Stuck(LARGE))
    assert 0 < world.attempts < 20


def test_earlier_steps_keep_their_percepts_when_the_order_changes():
    world, agent = Sokoban(LARGE), Agent(bound=Bound(states=7_000), frozen=True)
    first = world.action(world.options(world.state).actions.item(0))
    place = f"^x {first.cell[0]} ^y {first.cell[1]} ^direction {first.direction}"
    agent.add_rules(rule("first", place, ">"))
    step = agent.solve(world).steps[0]
    world.came_back(None)
    then = world.perceive(step.state, world.options(step.state))
    after = world.successors(step.state, world.options(step.state)).states[:1]
    world.came_back(np.concatenate([world.backwards(0).state, after, step.state]))
    assert (world.perceive(step.state, world.options(step.state)) != then).any()
    assert (percepts_at(world, step) == then).all()
