"""A few rules in place of many."""

import copy
import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cogarch import Agent, Cases, CogarchError, Percepts
from cogarch.cli.distil import distil
from cogarch.learning.subroutines import of_the_task
from memories.option_matcher import OptionMatcher
from scenarios.sokoban import Sokoban, generate


def agent_that_saw(states, value):
    """Return an agent that has compiled cases in which each option is worth `value` of it."""
    agent, options = Agent(), [*itertools.chain(*states)]
    percepts = agent.rulebook.percepts = Percepts()
    counts, values = np.array([*map(len, states)]), np.array([*map(value, options)], float)
    cases = Cases.of(percepts.encode(options), counts, values)
    agent.learning.take(cases, "made up", True, True, np.random.default_rng(0))
    return agent


@pytest.fixture(scope="module")
def trained():
    agent = Agent()
    for seed in range(40):
        agent.solve(Sokoban(generate(seed=seed)))
    return agent


def test_a_planted_policy_is_found_again_and_said_plainly():
    words = itertools.product(["floor", "goal", "wall", "box"], range(6), "ab")
    options = [dict(zip(["cell", "size", "noise"], each, strict=True)) for each in words]
    random = np.random.default_rng(0)
    states = [random.choice(options, 3).tolist() for _ in range(300)]
    agent = agent_that_saw(states, lambda o: o["cell"] in ("floor", "goal") and o["size"] <= 2)
    found = agent.distil(1)
    assert (found.right, len(found.rules), len(agent.rules)) == (1, 1, 1)
    assert "noise" not in str(agent.policy)


options = st.fixed_dictionaries(
    {"shape": st.sampled_from(["round", "flat"])},
    optional={"colour": st.sampled_from("rgbyw"), "size": st.sampled_from([-1, 0.5, 2, 7])},
)


@pytest.mark.filterwarnings("ignore::cogarch.LearningWarning")
@settings(max_examples=20)
@given(
    st.lists(st.lists(options, min_size=2, max_size=4), min_size=5, max_size=20), st.integers(1, 4)
)
def test_there_are_never_too_many_and_each_matches_a_case(states, most):
    agent = agent_that_saw(states, lambda o: 3 + o.get("size", 1) + ("colour" in o))
    if agent.rules:
        assert len(agent.distil(most).rules) == len(agent.rules) <= most
        assert all(rule.covered for rule in agent.rules)


def test_a_few_rules_still_save_most_of_the_search(trained):
    agent = copy.deepcopy(trained)
    agent.add_rules(
        "sp {mine (state <s> ^operator <o> +) --> (<s> ^operator <o> = 0.5)}", advice=True
    )
    found = agent.distil(8)
    assert found.replaced == len(trained.rules) > 8 * 5
    assert [rule.name for rule in agent.rules] == ["mine", *(rule.name for rule in found.rules)]
    assert len(found.rules) <= 8

    def states(player):
        player.learning.frozen = True
        return sum(player.solve(Sokoban(generate(seed=n))).expanded for n in range(100, 110))

    assert states(agent) < states(Agent()) / 5
    agent.compile()
    assert len(agent.rules) > 8 * 5


def share_right(agent, cases):
    """Return how often the agent's rules put a best option first, where there is one."""
    shapes = [rule.shape for rule in agent.rules]
    sums, _ = OptionMatcher(shapes, agent.rulebook.percepts).tally(cases.rows)
    states = zip(*(np.split(a, cases.starts[1:]) for a in (sums, cases.verdicts)), strict=True)
    tops = [verdicts[s == s.max()] for s, verdicts in states if Cases.BEST in verdicts]
    return np.mean([np.mean(verdicts == Cases.BEST) for verdicts in tops])


@pytest.mark.slow
def test_with_no_number_it_gives_up_little(trained):
    long, short, witness = copy.deepcopy(trained), copy.deepcopy(trained), Agent()
    found = short.distil()
    assert len(found.rules) < found.replaced / 10
    assert found.right >= found.right_before - 0.05

    unseen = [generate(seed=seed) for seed in range(1000, 1060)]
    for level in unseen:
        witness.solve(Sokoban(level))
    percepts = witness.rulebook.percepts
    cases = of_the_task(witness.learning.experience.cases(percepts), percepts)
    assert share_right(short, cases) >= share_right(long, cases) - 0.03

    def states(player):
        player.learning.frozen = True
        return sum(player.solve(Sokoban(level)).expanded for level in unseen)

    assert states(short) <= 1.2 * states(long)


def test_what_the_long_rules_know_by_heart_does_not_count(trained):
    percepts = trained.rulebook.percepts
    seen = of_the_task(trained.learning.experience.cases(percepts), percepts)
    found = copy.deepcopy(trained).distil(10)
    assert found.right_before < share_right(trained, seen) - 0.05
    assert "left out" in repr(found)


def test_with_no_number_rules_stay_if_no_short_policy_is_as_good():
    random = np.random.default_rng(0)
    worth = random.random((24, 24))
    draws = random.integers(24, size=(5000, 3, 2)).tolist()
    states = [[{"a": f"a{a}", "b": f"b{b}"} for a, b in state] for state in draws]
    agent = agent_that_saw(states, lambda o: 1 + worth[int(o["a"][1:]), int(o["b"][1:])])
    rules = [rule.name for rule in agent.rules]
    found = agent.distil()
    assert [rule.name for rule in agent.rules] == rules
    assert found.right == found.right_before
    assert "name a number" in repr(found)


def test_with_no_number_a_small_world_gives_up_nothing():
    states = [[{"a": n % 7, "b": n % 5}, {"a": n % 3, "b": n % 4}] for n in range(60)]
    found = agent_that_saw(
        states, lambda option: 1 + (option["a"] > 1) + (option["b"] > 2)
    ).distil()
    assert found.right == found.right_before == 1
    assert len(found.rules) <= min(4, found.replaced)


def test_the_command_writes_ordinary_knowledge_and_leaves_its_input(trained, tmp_path, capsys):
    trained.save(whole := tmp_path / "whole.zip")
    before = whole.read_bytes()
    distil(whole, rules=3, output=tmp_path / "short.zip")
    assert len(Agent.load(tmp_path / "short.zip").rules) == 3
    assert "3 rules in place of" in capsys.readouterr().err
    with pytest.raises(CogarchError, match="--output"):
        distil(whole, rules=3, output=whole)
    assert whole.read_bytes() == before


def test_it_needs_rules_and_a_sensible_number(trained):
    with pytest.raises(CogarchError, match="nothing to distil"):
        Agent().distil(3)
    with pytest.raises(CogarchError, match="1 to 200 rules, not 0"):
        trained.distil(0)
