"""Why and why not, for agents in a world."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cogarch import Agent, CogarchError, World, production
from cogarch.engine.decision import Outcome
from cogarch.workbench import episode_view
from scenarios.sokoban import Sokoban, generate
from tests.worlds import Roads, pair, rule

FORK = "ab ac ad bz cz dz"


def outcomes(why):
    return {each.name: (each.outcome, *each.rules) for each in why.candidates}


@pytest.fixture(scope="module")
def trained():
    agent = Agent()
    for seed in range(12):
        agent.solve(Sokoban(generate(seed, width=7, height=7, boxes=2), "local"), f"board {seed}")
    agent.learning.frozen = True
    return agent


def test_each_loser_has_the_step_and_the_rule_that_removed_it():
    agent = Agent()
    agent.add_rules(
        rule("no-b", "^to b", "-")
        + rule("never-c", "^to c", "~")
        + pair("e-over-d", "^to e", "^to d", "> <p>")
        + rule("likes", "^to << f g >>", ">")
        + rule("fears-f", "^to f", "<")
    )
    agent.solve(Roads("ab ac ad ae af ag gz"))
    assert outcomes(agent.why(1)) == {
        "ab": ("rejected", "no-b"),
        "ac": ("prohibited", "never-c"),
        "ad": ("another is better", "e-over-d"),
        "ae": ("another is best", "likes"),
        "af": ("worst", "fears-f"),
        "ag": ("chosen",),
    }


def test_values_decide_at_an_impasse():
    agent = Agent()
    agent.solve(Roads("ab ac bz cd dz az"))
    why = agent.why(1)
    assert (why.chosen.name, why.chosen.value) == ("az", 1)
    assert "tie impasse" in why.summary


def test_a_wrong_rule_is_named_when_the_agent_gives_up():
    agent = Agent()
    agent.add_rules(rule("lure", "^to c", ">"))
    assert not agent.solve(Roads("ab ac bz cd")).solved
    assert "lure (removed a candidate at step 1)" in agent.why().summary
    assert agent.why(3).summary == agent.why().summary
    assert episode_view(agent.episode).rows[0]["decided by"] == "lure"
    agent.excise("lure")
    assert agent.solve(Roads("ab ac bz cd")).solved


def test_a_rule_that_cuts_only_the_problem_space_is_named_too():
    agent = Agent()
    agent.add_rules(rule("shy", "^to z", "-"))
    assert not agent.solve(Roads(FORK)).steps
    assert "had a say: shy" in agent.why().summary


def test_withdrawn_advice_is_shown_as_it_was_before_learning():
    agent = Agent()
    agent.add_rules(rule("lure", "^to c", "> = 3"), advice=True)
    assert agent.solve(Roads("ab ac bz cd")).solved
    why = agent.why(1)
    assert "The advice favoured ac (lure)" in why.summary
    assert "dead end" in why.summary
    assert why.rules["lure"].shape.number == 3


@given(st.lists(st.tuples(st.sampled_from("bcd"), st.sampled_from([">", "<", "= 1", "= -2.5"]))))
def test_the_explanation_of_advice_agrees_with_the_choice(advice):
    agent = Agent(frozen=True)
    for number, (to, preference) in enumerate(advice):
        agent.add_rules(rule(f"rule-{number}", f"^to {to}", preference), advice=True)
    [step, _] = agent.solve(Roads(FORK)).steps
    why = agent.why(1)
    assert why.chosen.name == agent.episode.actions[0]
    if step.basis == "advice":
        losers = [each for each in why.candidates if each is not why.chosen]
        assert all(each.outcome.startswith("advice: ") for each in losers)
        assert "changed" not in why.summary


def test_advice_that_was_passed_over_is_said_to_lead_back():
    class Line(World):
        start, goal = frozenset({("at", 0)}), frozenset({("at", 2)})

        def facts(self, state):
            return state

        def options(self, state):
            [(_, at)] = state
            return [("on", at + 1), *[("back", at - 1)] * (at > 0)]

        def successor(self, state, action):
            return frozenset({("at", action[1])})

    agent = Agent(frozen=True)
    agent.add_rules(
        rule("forth", "^name on", "= 1") + rule("lure", "^name back", "= 5"), advice=True
    )
    assert agent.solve(Line()).solved
    why = agent.why(2)
    assert "first, of those that do not lead back" in why.reason
    assert [each.outcome for each in why.ranked] == ["chosen", "leads back"]


def test_a_plan_that_overrules_a_circle_says_so():
    agent = Agent(frozen=True)
    agent.add_rules(rule("home", "^to a", ">") + rule("out", "^to b", ">"))
    assert agent.solve(Roads("ab ba bc cz az")).solved
    assert "chose, since the rules had gone round in a circle: az" in agent.why().reason


def test_the_numbers_of_learned_rules_add_up_to_the_advice(trained):
    world = Sokoban(generate(99, width=7, height=7, boxes=2), "local")
    step = trained.solve(world).steps[0]
    steps = world.abstraction()
    sums, _ = step.advisers.matcher.tally(steps.perceive(step.state, steps.options(step.state)))
    why = trained.why(1)
    assert [each.advice for each in why.candidates] == pytest.approx(sums)
    assert len(why.to_pandas()) == sum(len(each.says) for each in why.candidates) > 20


def test_a_learned_rule_shows_its_evidence_example_and_origins(trained):
    learned = trained.rules[0]
    text = repr(trained.why(learned.name))
    assert f"right in {learned.right:,} of {learned.covered:,} cases" in text
    assert learned.origins[0] in text
    assert "^direction" in text.partition("One case")[2]


def test_your_own_procedure_is_not_explained_as_soars():
    def last(preferences):
        return Outcome(None, sorted((p.value for p in preferences), key=str)[-1:])

    agent = Agent(decide=last)
    agent.solve(Roads(FORK))
    assert outcomes(agent.why(1))["ab"] == ("dropped by your procedure",)


@pytest.mark.parametrize("advice", [False, True])
def test_why_not_on_arrays(advice):
    agent = Agent(frozen=True)
    agent.add_rules(rule("odd", "^to << b c >> ^from b", ">"), advice=advice)
    agent.solve(Roads(FORK))
    answer = agent.why_not("odd", 1)
    assert answer.failed == "^from b"
    assert [(row["option"], row["found"]) for row in answer.rows] == [
        ("ab", "a"),
        ("ac", "a"),
        ("ad", "d"),
    ]


@pytest.mark.filterwarnings("ignore::cogarch.LearningWarning")
def test_why_not_in_the_rete_at_a_past_step():
    agent = Agent(frozen=True)
    agent.add_rules(pair("b-over-c", "^to b", "^to c", "> <p>"))
    agent.solve(Roads(FORK))
    assert agent.why_not("b-over-c", 1).failed is None
    answer = agent.why_not("b-over-c", 2)
    assert answer.failed == "(<o> ^to b)"
    assert "^to z" in repr(answer)


def test_why_not_for_a_python_production():
    @production("^to b")
    def shun():
        return "reject"

    agent = Agent(plugins=[shun])
    agent.solve(Roads(FORK))
    assert (agent.why_not("shun", 1).failed, agent.why_not("shun").failed) == (None, "^to b")


def test_a_world_with_chance():
    pytest.importorskip("gymnasium")
    from scenarios.gym import GymWorld

    agent = Agent()
    episode = agent.solve(GymWorld("FrozenLake-v1", is_slippery=False))
    for number, action in enumerate(episode.actions, 1):
        assert agent.why(number).chosen.name == str(action)
        assert "rehearsal" not in agent.why(number).summary


def test_wrong_questions_get_clear_answers():
    agent = Agent()
    with pytest.raises(CogarchError, match="no world yet"):
        agent.why()
    agent.solve(Roads(FORK))
    for number in (0, 3, -3):
        with pytest.raises(CogarchError, match="has 2 steps, counted from 1"):
            agent.why(number)
    with pytest.raises(CogarchError, match=r"did you mean world\*apply"):
        agent.why_not("world*aply")
