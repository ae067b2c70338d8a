"""Each kind of impasse opens a problem space, and the agent moves on."""

import pytest

from cogarch import Agent, Bound, CogarchError
from tests.worlds import Roads, pair, rule

pytestmark = pytest.mark.filterwarnings("ignore::cogarch.LearningWarning")

FORK = "ab ac ad bx cz de ez"  # b leads nowhere, c is short and d is long

IMPASSES = {
    "tie": rule("one", "^to b", ">") + rule("two", "^to c", ">"),
    "conflict": rule("not-d", "^to d", "-")
    + pair("one", "^to b", "^to c", "> <p>")
    + pair("two", "^to c", "^to b", "> <p>"),
    "constraint-failure": rule("one", "^to b", "!") + rule("two", "^to c", "!"),
    "no-change": "sp {idle (state <s> ^superstate nil ^io.input-link.option.name ab)"
    " --> (<s> ^operator <o> + >) (<o> ^name idle)}",
}


@pytest.mark.parametrize("frozen", [False, True])  # a frozen agent does not study afterwards
@pytest.mark.parametrize("kind", IMPASSES)
def test_written_rules_cause_it_and_the_learner_resolves_it(kind, frozen):
    agent, world, substates, after = Agent(frozen=frozen), Roads(FORK), [], []
    agent.add_rules(IMPASSES[kind])
    agent.listen("after_decision", lambda decision: substates.append(decision.impasse))
    agent.listen("after_learning", lambda _: after.append((world.state, world.disturbed)))
    episode = agent.solve(world)
    assert [found for found in substates if found] == [kind]
    assert [(impasse.kind, impasse.expanded > 1) for impasse in episode.impasses] == [(kind, True)]
    assert after == [("a", False)]
    assert episode.actions == ("ac", "cz")
    assert episode.solved


def test_the_learner_chooses_only_among_the_items():
    agent = Agent()
    agent.add_rules(rule("one", "^to b", "!") + rule("two", "^to d", "!"))
    assert agent.solve(Roads(FORK)).actions == ("ad", "de", "ez")


def test_an_option_that_changes_nothing_is_set_aside():
    agent = Agent()
    agent.add_rules(rule("stay", "^name aa", ">"))
    episode = agent.solve(Roads("aa " + FORK))
    assert episode.actions == ("aa", "ac", "cz")
    assert [impasse.kind for impasse in episode.impasses] == ["no-change"]


def test_a_required_option_that_changes_nothing_ends_the_episode():
    agent = Agent()
    agent.add_rules(rule("stay", "^name aa", "!"))
    assert agent.solve(Roads("aa az")).reason == "deadlock"


def test_rules_in_the_substate_come_before_the_learner():
    agent = Agent()
    agent.add_rules(
        "sp {long-way (state <s> ^impasse tie ^item <o> ^superstate <t>) (<o> ^to d)"
        " --> (<t> ^operator <o> >)}"
    )
    episode = agent.solve(Roads(FORK))
    assert (episode.actions, episode.impasses) == (("ad", "de", "ez"), [])


def test_trace_memory_breaks_a_circle_by_going_back_through_it():
    agent = Agent()
    agent.add_rules(rule("round", "^to << a b c >>", ">"))
    episode = agent.solve(Roads("ab bc ca bz"))
    assert episode.actions == ("ab", "bc", "ca", "ab", "bz")
    assert [impasse.kind for impasse in episode.impasses] == ["circle"]


def test_a_required_circle_is_stopped():
    agent = Agent()
    agent.add_rules(rule("round", "^to << a b >>", "!"))
    episode = agent.solve(Roads("ab ba bz"))
    assert (episode.reason, episode.actions) == ("deadlock", ("ab", "ba"))


def test_a_circle_of_thoughts_is_stopped():
    agent = Agent()
    agent.add_rules("""
        sp {flip (state <s> ^superstate nil -^flag) --> (<s> ^operator <o> + >) (<o> ^name on)}
        sp {flop (state <s> ^flag yes) --> (<s> ^operator <o> + >) (<o> ^name off)}
        sp {on (state <s> ^operator.name on) --> (<s> ^flag yes)}
        sp {off (state <s> ^operator.name off) --> (<s> ^flag yes -)}""")
    episode = agent.solve(Roads("az"))
    assert episode.reason == "deadlock"
    assert agent.engine.decisions < 10


def test_a_state_that_the_agent_has_been_in_is_avoided_if_there_is_another_way():
    agent = Agent()
    agent.add_rules(rule("first", "^name ab", ">"))
    assert agent.solve(Roads("ab az ba bc cd de ez")).actions == ("ab", "bc", "cd", "de", "ez")


@pytest.mark.parametrize("learner", ["sweep", "q-learning"])
def test_unsolvable_is_told_from_budget(learner):
    roads = "ab ac bd cd de ef fg ga"
    assert Agent(learner=learner).solve(Roads(roads)).reason == "unsolvable"
    episode = Agent(learner=learner, bound=Bound(states=3)).solve(Roads(roads + " gz"))
    assert (episode.reason, episode.expanded) == ("budget", 3)


def test_a_lost_state_is_avoided():
    assert Agent().solve(Roads("ab ac bz cd dz", pits="b")).actions == ("ac", "cd", "dz")


def test_a_handler_may_take_the_impasse_or_pass():
    def longest(kind, options):
        return "ad" if kind == "tie" and options["ad"]["to"] == "d" else None

    assert Agent(at_impasse=longest).solve(Roads(FORK)).actions == ("ad", "de", "ez")
    assert Agent(at_impasse=lambda *_: None).solve(Roads(FORK)).actions == ("ac", "cz")
    with pytest.raises(CogarchError, match="at_impasse chose 'zz'"):
        Agent(at_impasse=lambda *_: "zz").solve(Roads(FORK))
