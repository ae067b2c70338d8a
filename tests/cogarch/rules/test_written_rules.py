"""Written rules hold in a problem space as they do in the cycle, and are believed before advice."""

import pytest

from cogarch import Agent, LearningWarning, SourceError
from cogarch.errors import SourceWarning
from scenarios.sokoban import Sokoban
from tests.worlds import Roads, pair, rule

pytestmark = pytest.mark.filterwarnings("ignore::cogarch.LearningWarning")

# The short way is through b, and no rule has anything to say until the agent is there.
WAYS = "ab ac bz bx cd de ez"
LONG = ("ac", "cd", "de", "ez")

NEGATION = """
sp {negation (state <s> ^operator <o> + -^io.input-link.option.from e) (<o> ^to z)
    --> (<s> ^operator <o> -)}
"""
COUNTER = """
sp {begin :o-support (state <s> ^superstate nil -^tolls) --> (<s> ^tolls 0)}
sp {pay (state <s> ^operator <o> ^tolls <n> -^paid <o>) (<o> ^to << b d >>)
    --> (<s> ^tolls <n> - ^tolls (+ <n> 1) ^paid <o>)}
sp {broke (state <s> ^tolls > 0 ^operator <o> +) (<o> ^to z) --> (<s> ^operator <o> -)}
"""


def solved_with(rules, roads=WAYS, **settings):
    agent = Agent(**settings)
    agent.add_rules(rules)
    return agent.solve(Roads(roads))


def test_without_rules_the_short_way_is_taken():
    assert solved_with("").actions == ("ab", "bz")


@pytest.mark.parametrize("learner", ["sweep", "q-learning"])
@pytest.mark.parametrize(
    "rules",
    [
        rule("reject", "^name bz", "-"),
        rule("prohibit", "^from b ^to z", "~"),
        rule("require", "^to x", "!"),
        rule("worst", "^name bz", "<"),
        pair("join", "^to z", "^to x", "-"),
        pair("worse", "^to z", "^to x", "< <p>"),
        NEGATION,
    ],
    ids=lambda text: text.split()[1][1:],
)
def test_a_rule_about_a_later_state_decides_the_first_step(rules, learner):
    episode = solved_with(rules, learner=learner)
    assert (episode.actions, len(episode.impasses)) == (LONG, 1)


def test_an_o_supported_counter_is_part_of_the_state():
    # Both ways meet at e, but only one arrives with no toll paid.
    episode = solved_with(COUNTER, "ab ac be cf fe ez")
    assert (episode.actions, len(episode.impasses)) == (("ac", "cf", "fe", "ez"), 1)


def test_nothing_is_written_while_exploring():
    written = []
    noisy = "sp {noisy (state <s> ^operator <o> +) (<o> ^to x) --> (write |x!|) (<s> ^seen x)}\n"
    assert solved_with(noisy + rule("no", "^name bz", "-"), write=written.append).actions == LONG
    assert written == []


def test_the_rule_that_needs_the_rete_is_named():
    with pytest.warns(LearningWarning, match="join tests more than one option"):
        solved_with(pair("join", "^to z", "^to x", "-"))


def test_a_written_worst_beats_any_advice():
    agent = Agent()
    agent.add_rules(rule("mine", "^to b", "<"))
    agent.add_rules(rule("learned", "^to b", "> = 100"), advice=True)
    assert agent.solve(Roads(WAYS)).actions == LONG


def test_advice_never_rejects():
    agent = Agent()
    agent.add_rules(rule("learned", "^to << b z >>", "- ~ < = -100"), advice=True)
    assert agent.solve(Roads("ab ac bz cd")).actions == ("ab", "bz")


def test_advice_that_rehearses_well_is_no_impasse_and_bad_advice_is_withdrawn():
    agent = Agent(frozen=True)
    agent.add_rules(rule("to-c", "^to c", "= 1"), advice=True)
    episode = agent.solve(Roads(WAYS))
    assert (episode.actions, episode.impasses, episode.expanded) == (LONG, [], 4)
    episode = agent.solve(Roads("ab ac bz cd"))
    assert episode.actions == ("ab", "bz")
    assert [impasse.withdrawn for impasse in episode.impasses] == ["dead-end"]


def test_trusted_advice_can_lose_the_problem():
    agent = Agent(rehearse=False)
    agent.add_rules(rule("to-c", "^to c", "= 1"), advice=True)
    episode = agent.solve(Roads("ab ac bz cd"))
    assert (episode.actions, episode.reason) == (("ac", "cd"), "deadlock")


def test_rules_can_change_while_running():
    agent = Agent()
    agent.attach(Roads("ab bc bd cz de ez ax"))
    while not agent.episode.steps:
        agent.step()
    agent.add_rules(rule("closed", "^to c", "-") + rule("also", "^to d", "-"))
    agent.excise("also")
    assert agent.run().actions == ("ab", "bd", "de", "ez")


def test_a_written_rule_that_keeps_failing_is_reported_and_left_alone():
    agent = Agent()
    agent.add_rules(rule("bad", "^to x", ">"))
    agent.solve(Roads("ax az"))
    agent.solve(Roads("ax az"))
    with pytest.warns(LearningWarning, match="bad keeps leading to failure: in 3 of 3"):
        agent.solve(Roads("ax az"))
    assert agent.suspects() == {"bad": (3, 3)}
    assert agent.solve(Roads("ax az")).reason == "deadlock"


def test_a_rule_that_rejects_every_option_has_had_a_say():
    agent = Agent()
    agent.add_rules(rule("bad", "^from a", "-"))
    assert [agent.solve(Roads("ab az")).reason for _ in range(3)] == ["deadlock"] * 3
    assert agent.suspects() == {"bad": (3, 3)}
    assert "had a say: bad" in agent.why().summary


def test_a_percept_that_is_looked_for_on_the_state_gets_a_warning():
    agent = Agent()
    agent.add_rules("sp {r (state <s> ^operator <o> + ^deadlock stuck) --> (<s> ^operator <o> -)}")
    with pytest.warns(SourceWarning, match=r"r tests \^deadlock on the state"):
        agent.solve(Sokoban("#@$.#"))


@pytest.mark.filterwarnings("error::cogarch.errors.SourceWarning")
def test_a_percept_that_a_rule_puts_on_the_state_gets_none():
    agent = Agent()
    agent.add_rules("""sp {copy (state <s> ^io.input-link.option.target <t>) --> (<s> ^target <t>)}
        sp {r (state <s> ^operator <o> + ^target wall) --> (<s> ^operator <o> -)}""")
    assert agent.solve(Sokoban("#@$.#")).solved


@pytest.mark.parametrize(
    ("tests", "hint"),
    [("^ahed1 wall", "did you mean ahead1"), ("^ahead1 wal", "did you mean wall")],
)
def test_an_unknown_percept_gets_the_nearest_name(tests, hint):
    early, late = Agent(), Agent()
    early.add_rules(rule("typo", tests, "<"))
    with pytest.raises(SourceError, match=hint):
        early.attach(Sokoban("#@$.#"))
    late.attach(Sokoban("#@$.#"))
    with pytest.raises(SourceError, match=hint):
        late.add_rules(rule("typo", tests, "<"))


def test_working_memory_shows_every_percept():
    agent = Agent()
    agent.attach(Sokoban("#@$.#", "local"))
    agent.step()
    shown = {element.attribute: element.value for element in agent.working}
    assert (shown["target"], shown["ahead1"], shown["status"]) == ("goal", "wall", "playing")
