"""From cases to rules."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cogarch import Agent, Boosted, Cases, Percept, Percepts
from cogarch.learning.coding import Coding
from cogarch.learning.rule_sets import RuleSet
from cogarch.learning.trees import C45
from memories.option_matcher import OptionMatcher
from memories.option_rules import OptionRule
from tests.worlds import Roads

options = st.fixed_dictionaries(
    {"shape": st.sampled_from(["round", "flat"])},
    optional={"colour": st.sampled_from("rgb"), "size": st.sampled_from([-1, 0.5, 2, 7])},
)


def sums(rules, percepts, rows):
    return OptionMatcher([rule.shape for rule in rules], percepts).tally(rows)[0]


@given(st.lists(st.tuples(options, st.booleans()), min_size=2, max_size=30))
def test_a_leafs_conditions_match_just_the_cases_in_it(examples):
    percepts = Percepts()
    rows, labels = percepts.encode([o for o, _ in examples]), np.array([y for _, y in examples])
    coding = Coding(rows, percepts)
    tree = C45()(coding, np.arange(len(rows)), labels, np.ones(len(rows)), None)
    rules = [
        OptionRule("", coding.conditions(r), (), float(leaf)) for leaf, r in tree.regions.items()
    ]
    assert OptionMatcher(rules, percepts).tally(rows)[0].tolist() == tree.leaves().tolist()


@settings(max_examples=25)
@given(st.lists(st.lists(st.integers(0, 3), min_size=2, max_size=4), min_size=1, max_size=30))
def test_a_small_world_is_fitted_exactly_with_one_top_choice(states):
    percepts = Percepts()
    rows = percepts.encode(
        [{"at": i, "way": str(j)} for i, s in enumerate(states) for j in range(len(s))]
    )
    values = np.concatenate(states) + 1.0
    cases = Cases.of(rows, np.array([len(state) for state in states]), values)
    found = sums(Boosted().compile(cases, percepts, np.random.default_rng(0)), percepts, rows)
    for state, scores in zip(states, np.split(found, cases.starts[1:]), strict=True):
        [top] = np.flatnonzero(scores > scores.max() - 1e-9)
        assert state[top] == max(state)


def test_many_cases_still_give_one_top_choice_among_equally_good_options():
    percepts = Percepts()
    ways = [{"way": "south", "gain": 1}, {"way": "east", "gain": 1}, {"way": "west", "gain": -1}]
    rows = percepts.encode(ways * 3_000)
    cases = Cases.of(rows, np.full(3_000, 3), np.tile([1.0, 1.0, 0.5], 3_000))
    rules = Boosted().compile(cases, percepts, np.random.default_rng(0))
    south, east, west = sums(rules, percepts, rows[:3])
    assert south != east
    assert max(south, east) > west


def test_a_rule_set_drops_needless_conditions_and_merges_words():
    percepts = Percepts([Percept(name, tuple("wxyz")) for name in "abcdef"], declared=True)
    random = np.random.default_rng(0)
    rows = random.integers(4, size=(30_000, 6), dtype=np.uint8)
    positive = (rows[:, 0] == 0) & (rows[:, 1] < 2) | (rows[:, 2] == 3) & (rows[:, 3] == 3)
    coding = Coding(rows, percepts)
    worth, problems = np.where(positive, 1.0, -6.0), np.arange(len(positive))
    found = list(RuleSet(coding, worth, problems, 1).induce(C45(), random))
    assert [region for region, _ in found] == [{0: 0b0001, 1: 0b0011}, {2: 0b1000, 3: 0b1000}]
    assert sum(gain for _, gain in found) == positive.sum()


def test_evidence_is_what_the_rule_matches():
    agent = Agent()
    agent.solve(Roads("ab ac bx by cd cz dz"), "first")
    cases = agent.learning.experience.cases(agent.percepts)
    assert agent.rules
    for rule in agent.rules:
        assert np.count_nonzero(sums([rule], agent.percepts, cases.rows)) == rule.covered
        assert sums([rule], agent.percepts, rule.example[np.newaxis])[0] != 0
        assert rule.origins == ("first",)


def test_compiling_costs_about_linear_in_experience():
    class Counting:
        total = 0

        def compile(self, cases, percepts, random):
            self.total += len(cases)
            return []

    compiler, random = Counting(), np.random.default_rng(0)
    agent = Agent(compiler=compiler)
    rows = agent.percepts.encode([{"n": n} for n in range(3_000)])
    cases = Cases.of(rows, np.full(1_000, 3), np.tile([1.0, 0.5, 0.0], 1_000))
    for number in range(300):
        agent.learning.take(cases, str(number), False, True, random)
    assert 900_000 < compiler.total < 3 * 900_000


@pytest.mark.parametrize("frozen", [True, False])
def test_only_an_agent_that_is_not_frozen_learns(frozen):
    agent = Agent(frozen=frozen)
    impasses = [len(agent.solve(Roads("ab ac bx cz")).impasses) for _ in range(2)]
    assert (impasses, bool(agent.rules)) == ([1, int(frozen)], not frozen)
