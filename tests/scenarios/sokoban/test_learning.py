"""An agent that learns Sokoban: transfer, bad advice, repair, and export to real Soar."""

import statistics

import pytest

from cogarch import Agent, Bound
from scenarios.sokoban import Sokoban, generate
from tests.scenarios.sokoban.checker import solves
from tests.worlds import rule

BOARDS = [generate(number, width=8, height=8, boxes=3) for number in range(300)]
TRAINING, UNSEEN = BOARDS[:150], BOARDS[150:]


@pytest.fixture(scope="module")
def knowledge(tmp_path_factory):
    agent, file = Agent(), tmp_path_factory.mktemp("learned") / "local.zip"
    for board in TRAINING:
        agent.solve(Sokoban(board, "local"))
    agent.save(file)
    return file


def effort(agent, boards):
    expanded = []
    for board in boards:
        world = Sokoban(board, "local")
        episode = agent.solve(world)
        assert solves(board, world.solution)
        expanded.append(episode.expanded - episode.studied)
    return statistics.fmean(expanded)


def test_rules_carry_over_to_unseen_boards(knowledge):
    learned = effort(Agent.load(knowledge, frozen=True), UNSEEN)
    assert 10 * learned < effort(Agent(frozen=True), UNSEEN)


def test_the_first_rules_say_that_a_corner_loses_unless_it_is_a_goal(knowledge):
    first = [rule.shape for rule in Agent.load(knowledge, frozen=True).rules[:2]]

    def lost(board):
        world = Sokoban(board, "local")
        [row] = world.perceive(world.state, world.options(world.state))
        seen = world.percepts.decode(row)
        return any(all(test.passes(seen[test.percept]) for test in r.conditions) for r in first)

    assert {shape.preferences for shape in first} == {("worst",)}
    assert lost("#####|#  .#|#$###|#@###|#####")
    assert not lost("#####|#.  #|#$###|#@###|#####")


def test_with_all_advice_reversed_levels_are_still_solved(knowledge):
    agent = Agent.load(knowledge, frozen=True)
    good, opposite = effort(agent, UNSEEN[:10]), {"best": "worst", "worst": "best"}
    shapes = [learned.shape for learned in agent.rules]
    agent.rulebook.plant(
        [
            shape._replace(
                number=-(shape.number or 0), preferences=tuple(map(opposite.get, shape.preferences))
            ).production()
            for shape in shapes
        ]
    )
    assert effort(agent, UNSEEN[:10]) > 5 * good


@pytest.mark.parametrize(
    "board",
    ["#######|#    ##|#@ $ ##|#   ###|#####.#|#######", "#######|#     #|#@$ ..#|# $ ###|#######"],
)
def test_an_unsolvable_level_is_called_so(knowledge, board):
    for agent in (Agent(), Agent.load(knowledge)):
        assert agent.solve(Sokoban(board, "local")).reason == "unsolvable"


def test_the_budget_is_never_passed(knowledge):
    agent = Agent.load(knowledge, bound=Bound(states=12))
    episodes = [agent.solve(Sokoban(board, "local")) for board in UNSEEN[:30]]
    assert max(episode.expanded for episode in episodes) == 12
    assert {episode.reason for episode in episodes} == {None, "budget"}


WRONG = rule("love-walls", "^target floor ^ahead1 wall", "> = 6") + rule(
    "shun-goals", "^target goal", "< = -5"
)


@pytest.mark.slow
def test_repair_undoes_planted_rules_and_says_why(knowledge):
    clean = effort(Agent.load(knowledge, frozen=True), UNSEEN[100:])
    efforts = {}
    for repair in (False, True):
        agent = Agent.load(knowledge, compiler=None, repair=repair)
        agent.add_rules(WRONG, advice=True)
        if repair:
            effort(agent, UNSEEN[:100])
        efforts[repair] = effort(agent, UNSEEN[100:])
    assert efforts[True] < 1.5 * clean < efforts[False] / 2
    reasons = " ".join(f"{name} {why}" for name, why in agent.learning.repairs)
    assert (
        "love-walls lost its best: its best was wrong in" in reasons
        or "love-walls dropped" in reasons
    )


def test_repair_leaves_sound_rules_nearly_alone(knowledge):
    agent = Agent.load(knowledge, compiler=None)
    before = len(agent.learning.repairs)
    effort(agent, UNSEEN)
    assert len(agent.learning.repairs) - before < 5


def test_repair_narrows_a_rule_that_is_nearly_right(knowledge):
    agent = Agent.load(knowledge, compiler=None)
    agent.add_rules(rule("corner", "^ahead1 wall ^left1 wall", "<"), advice=True)
    effort(agent, UNSEEN[:60])
    repaired = agent.rulebook.learned["corner"]
    assert "narrowed by ^target" in repaired.repairs[0]
    assert repaired.shape.preferences == ("worst",)


def test_real_soar_picks_what_our_advice_picks(knowledge):
    pytest.importorskip("soar_sml")
    from benchmarks.export import agreements

    assert agreements(Agent.load(knowledge, frozen=True), UNSEEN, 150) == 150
