"""RGoal behind an impasse, on a plain world that names its subgoals."""

import copy
import io
import re
import zipfile

import numpy as np
import pytest

from cogarch import Agent, Bound, CogarchError, KnowledgeError, Offer, Subgoal, World
from learners import RGoalLearner
from memories import subroutines


class Errands(World):
    """A street of houses. Letters must be handed in, in order, at the houses on `route`."""

    def __init__(self, route, houses=12):
        self.route, self.houses, self.start = route, houses, (0, 0)

    def options(self, state):
        house, done = state
        possible = {"east": house + 1 < self.houses, "west": house > 0}
        possible["hand-in"] = house == self.route[done]
        return {action: {"house": house} for action in possible if possible[action]}

    def successor(self, state, action):
        house, done = state
        return house + (action == "east") - (action == "west"), done + (action == "hand-in")

    def solved(self, state):
        return state[1] == len(self.route)

    def pursue(self, goal, state):
        house, done = state
        if goal is None:
            there = house == self.route[done]
            return (
                Offer(["hand-in"]) if there else Offer(calls=[Subgoal("go", (self.route[done],))])
            )
        walks = [action for action in self.options(state) if action != "hand-in"]
        return None if goal.arguments == (house,) else Offer(walks, view=(self.houses, house))

    def relate(self, goal, state, action):
        return {"towards": action == ("east" if goal.arguments[0] > state[0] else "west")}


def effort(agent, world):
    episode = agent.solve(world)
    assert episode.solved
    return sum(impasse.steps for impasse in episode.impasses)


def values_only(**settings):
    return Agent(learner="rgoal", compiler=None, **settings)


def test_the_trace_shows_calls_and_returns():
    lines = values_only().solve(Errands([2, 1])).trace().splitlines()
    assert lines[0] == "east"  # the only option, so there is no impasse yet
    assert re.fullmatch(r"impasse: tie; \d+ states, converged", lines[1])
    assert "|".join(lines[2:]) == (
        "call go(2)|  east|  return|hand-in|call go(1)|  west|  return|hand-in"
    )


def test_subroutines_are_used_again_in_a_later_problem_and_after_loading(tmp_path):
    later = Errands([25, 3, 25], houses=30)
    agent, fresh = values_only(), effort(values_only(), later)
    agent.solve(Errands([25, 3, 25, 3], houses=30))
    agent.save(tmp_path / "k")
    loaded = Agent.load(tmp_path / "k", learner="rgoal", compiler=None)
    efforts = {effort(each, later) for each in (copy.deepcopy(agent), loaded, agent)}
    assert len(efforts) == 1
    assert efforts.pop() < fresh / 2


def test_values_are_not_used_where_the_view_differs():
    agent = values_only()
    agent.solve(Errands([9, 3], houses=12))
    before = dict(agent.learning.experience.subroutines)
    agent.solve(Errands([9, 3], houses=13))
    after = agent.learning.experience.subroutines
    assert len(after) > 1.5 * len(before)
    assert before.items() <= after.items()


def test_a_frozen_agent_keeps_no_values():
    agent = values_only(frozen=True)
    assert effort(agent, Errands([9, 3])) == effort(agent, Errands([9, 3]))


def test_values_learned_under_a_written_ban_are_not_kept():
    agent = values_only()
    agent.add_rules("""sp {ban (state <s> ^operator <o> +) (<o> ^name east ^house 5)
        --> (<s> ^operator <o> -)}""")
    assert agent.solve(Errands([9])).reason == "deadlock"
    assert not agent.learning.experience.subroutines
    agent.excise("ban")
    assert agent.solve(Errands([9])).actions == ("east",) * 9 + ("hand-in",)


def test_a_subroutines_rules_test_its_goal_and_speed_up_new_subgoals():
    agent = Agent(learner="rgoal")
    agent.solve(Errands([7, 2, 9]))
    rules = [str(rule) for rule in agent.rules if rule.name.startswith("for*go*")]
    assert rules
    assert all("^subgoal go ^towards" in rule for rule in rules)
    longer = Errands([11, 4, 8], houses=20)
    assert effort(agent, longer) < effort(values_only(), longer)


def test_options_carry_the_open_subgoal_in_working_memory():
    agent, seen = values_only(), []

    def note(step):
        subgoals = {element.value for element in agent.working if element.attribute == "subgoal"}
        seen.append((subgoals, {goal.name for goal in step.goals}))

    agent.listen("after_step", note)
    agent.solve(Errands([4, 1]))
    assert ({"go"}, {"go"}) in seen
    assert all(in_memory == planned for in_memory, planned in seen[2:])


class Unreachable(Errands):
    def pursue(self, goal, state):
        offer = super().pursue(goal, state)
        return offer if goal else Offer(calls=[Subgoal("go", (-1,))])


class Bottomless(Errands):
    def pursue(self, goal, state):
        return Offer(calls=[Subgoal("go", (goal.arguments[0] + 1 if goal else 0,))])


class Silent(Errands):
    def pursue(self, goal, state):
        return Offer()


class Flat(Errands):
    pursue = World.pursue


@pytest.mark.parametrize("world", [Unreachable, Bottomless, Silent, Flat])
def test_poor_subgoals_or_none_cost_time_but_not_the_solution(world):
    assert len(values_only().solve(world([5, 2])).actions) == 10


def test_a_problem_with_no_solution_is_called_unsolvable():
    assert values_only().solve(Errands([3, 40])).reason == "unsolvable"


@pytest.mark.parametrize("learner", [RGoalLearner(situations=5), RGoalLearner(steps=1)])
def test_at_its_own_limits_the_sweep_takes_over(learner):
    episode = Agent(learner=learner, compiler=None).solve(Errands([30, 2], houses=31))
    assert episode.solved
    assert "call" not in episode.trace()


def test_the_bound_on_states_is_kept():
    episode = values_only(bound=Bound(states=8)).solve(Errands([9, 3]))
    assert (episode.reason, episode.expanded) == ("budget", 8)


def test_only_so_many_values_are_kept(monkeypatch):
    monkeypatch.setattr(subroutines, "MOST_ENTRIES", 5)
    agent = values_only()
    agent.solve(Errands([9, 3]))
    assert len(agent.learning.experience.subroutines) == 5


def test_an_offer_of_an_action_that_is_not_open_is_named():
    class Mistaken(Errands):
        def pursue(self, goal, state):
            return Offer(["fly"])

    with pytest.raises(CogarchError, match=r"Mistaken\.pursue offers 'fly'"):
        values_only().solve(Mistaken([3]))


def test_values_that_do_not_fit_their_keys_are_refused(tmp_path):
    agent = values_only()
    agent.solve(Errands([9, 3]))
    agent.save(tmp_path / "k")
    np.save(short := io.BytesIO(), np.zeros(3, np.float32))
    with zipfile.ZipFile(tmp_path / "k") as good, zipfile.ZipFile(tmp_path / "bad", "w") as bad:
        for name in good.namelist():
            bad.writestr(
                name, good.read(name) if "subroutines/numbers" not in name else short.getvalue()
            )
    with pytest.raises(KnowledgeError, match="do not fit together"):
        Agent.load(tmp_path / "bad")
