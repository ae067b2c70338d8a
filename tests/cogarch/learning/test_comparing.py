"""Rules that compare two percepts: finding them, and all that is then done with them."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cogarch import Agent, Cases, Percepts, production, to_soar
from cogarch.language import parse, show
from cogarch.learning.coding import Coding, Comparison
from cogarch.learning.comparing import worth_comparing
from cogarch.learning.symmetry import images_of
from memories.option_matcher import OptionMatcher
from memories.option_rules import OptionRule, PerceptTest, option_rule
from tests.cogarch.learning.comparing_worlds import Buses, Truck, noise
from tests.worlds import rule

TOWNS, CITIES = [f"town{n}" for n in range(6)], [f"city{n}" for n in range(50)]


def trained(worlds):
    agent = Agent()
    for world in worlds:
        agent.solve(world)
    agent.compile()
    agent.learning.frozen = True
    return agent


def alone(agent, world):
    episode = agent.solve(world)
    return episode.solved and not episode.impasses


def compared(agent):
    return {t.percepts for each in agent.rules for t in each.shape.conditions if t.comparison}


@pytest.fixture
def trucker():
    return trained(map(Truck, (2, 3, 5, 6)))


@pytest.mark.parametrize("noisy", [0, 150])
@pytest.mark.parametrize(("seen", "unseen"), [(TOWNS, CITIES), (range(6), range(100, 150))])
def test_an_equality_carries_over_to_new_values(seen, unseen, noisy):
    agent = trained(Buses(seen, seed, noisy=noisy) for seed in range(6))
    assert compared(agent) == {("destination", "goal")}
    assert alone(agent, Buses(unseen, 0, legs=30, noisy=noisy))


def test_an_order_is_found_that_favours_one_option_and_opposes_another(trucker):
    assert "if name is add; and load < capacity" in trucker.policy.text()
    assert all(alone(trucker, Truck(capacity)) for capacity in (1, 4, 40))


@pytest.mark.parametrize("percepts_of_noise", [4, 40, 300])
@pytest.mark.parametrize("states", [5, 50, 1_500])
def test_noise_is_not_compared(states, percepts_of_noise):
    percepts, random = Percepts(), np.random.default_rng(0)
    gains = random.integers(3, size=3 * states)
    rows = percepts.encode([noise(percepts_of_noise, n) | {"gain": g} for n, g in enumerate(gains)])
    values = 1 + gains + 2 * random.random(len(gains))
    assert worth_comparing(Cases.of(rows, np.full(states, 3), values), percepts) == []


values = st.sampled_from([0, 1.5, 2, None])


@given(st.lists(st.tuples(values, values), min_size=1), st.lists(st.integers(1, 3), max_size=3))
def test_a_regions_comparisons_match_just_its_cases(pairs, allowed):
    percepts = Percepts()
    rows = percepts.encode([{"a": a, "b": b, "c": 0} for a, b in pairs])
    coding = Coding(rows, percepts, [Comparison("a", relation, "b") for relation in "<>="])
    shape = OptionRule("rule", coding.conditions(dict(enumerate(allowed))), (), 1.0)
    inside = np.ones(len(rows), np.bool_)
    for attribute, bits in enumerate(allowed):
        inside &= coding.passing(attribute, bits)
    assert OptionMatcher([shape], percepts).tally(rows)[0].tolist() == inside.tolist()


@pytest.mark.parametrize("other", ["s", "o", "two words", "é", "<x>", "1"])
def test_any_percept_can_be_compared_with_in_a_production(other):
    tests = (PerceptTest.comparing(n, "<", other, negated=n == "c") for n in "abc")
    shape = OptionRule("rule", tuple(tests), (), 1.0)
    assert option_rule(*parse(show(shape.production()))) == shape


def test_it_is_saved_and_goes_on_learning(trucker, tmp_path):
    trucker.save(tmp_path / "truck.zip")
    loaded = Agent.load(tmp_path / "truck.zip")
    assert loaded.policy.text() == trucker.policy.text()
    assert alone(loaded, Truck(9))
    loaded.compile()
    assert compared(loaded) == {("load", "capacity")}


def test_it_is_distilled(trucker):
    assert trucker.distil(3).right == 1
    assert len(trucker.rules) <= 3
    assert alone(trucker, Truck(25))


def test_why_not_shows_both_values():
    agent = Agent()
    agent.add_rules(rule("over", "^capacity <c> ^load > <c>", "= -1"), advice=True)
    agent.solve(Truck(2))
    said = agent.why_not("over", 1)
    assert said.failed == "^load > <capacity>"
    assert "0 against 2" in str(said)


def test_an_absent_percept_is_spoken_of():
    agent = Agent()
    denial = "(state <s> ^operator <o> +) -{(<o> ^capacity <c> ^load < <c>)}"
    agent.add_rules(f"sp {{full {denial} --> (<s> ^operator <o> = -1)}}", advice=True)
    assert "if load >= capacity or either is absent" in agent.policy.text()


def test_a_mirror_renames_both_percepts():
    percepts = Percepts()
    percepts.symmetries = [{"left": "right", "right": "left"}]

    def images(*comparison):
        shape = OptionRule("rule", (PerceptTest.comparing(*comparison),), (), 1.0)
        return [image.conditions[0].percepts for image in images_of(shape, percepts)]

    assert images("ahead", "<", "left") == [("ahead", "left"), ("ahead", "right")]
    assert images("left", "<", "right") == [("left", "right"), ("right", "left")]
    assert images("left", "=", "right") == [("left", "right")]


def test_a_python_rule_gets_the_value_that_it_compares_with():
    seen = set()

    @production("(state <s> ^operator <o> +) (<o> ^capacity <most> -^load <most>)")
    def look(most):
        seen.add(most)

    agent = Agent()
    agent.add_rules(look)
    agent.solve(Truck(2))
    assert seen == {2}
    assert agent.rulebook.routes.written is not None


def test_soar_chooses_by_the_export_as_the_agent_does(trucker, tmp_path):
    sml = pytest.importorskip("soar_sml")
    denial = "(state <s> ^operator <o> +) (<o> ^name add) -{(<o> ^capacity <c> ^load < <c>)}"
    trucker.add_rules(f"sp {{full {denial} --> (<s> ^operator <o> = -1)}}", advice=True)
    (file := tmp_path / "truck.soar").write_text(to_soar(trucker.knowledge))
    kernel = sml.Kernel.CreateKernelInCurrentThread(True, 0)
    chosen = {}
    for load, capacity in itertools.combinations_with_replacement((0, 17, 90), 2):
        soar = kernel.CreateAgent("peer")
        soar.ExecuteCommandLine(f'source "{file}"')
        soar.GetInputLink().CreateStringWME("status", "playing")
        for name in ("add", "drive"):
            option = soar.GetInputLink().CreateIdWME("option")
            option.CreateStringWME("name", name)
            option.CreateIntWME("load", load)
            option.CreateIntWME("capacity", capacity)
        soar.RunSelf(1)
        chosen[load, capacity] = "^name add" in soar.ExecuteCommandLine("print <o>")
        kernel.DestroyAgent(soar)
    kernel.Shutdown()
    assert chosen == {(load, capacity): load < capacity for load, capacity in chosen}
