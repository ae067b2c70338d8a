"""Long problems in plain worlds: values, measures of progress, failure, practice and subgoals."""

import copy
import json
import random
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.cellars import Cellars, searched
from benchmarks.puzzle import Described, Puzzle
from cogarch import Agent, Bound, CogarchError, Offer, Subgoal, World, WorldError
from cogarch.cli.main import main
from cogarch.world import pursuing
from tests.worlds import rule

pytestmark = pytest.mark.filterwarnings("ignore::cogarch.LearningWarning")


def trained(world):
    agent = Agent(bound=Bound(states=10_000))
    for seed in range(24):
        agent.solve(world(10 + 5 * seed, seed))
    return agent


@pytest.fixture(scope="module", params=[Puzzle, Described])
def puzzler(request, tmp_path_factory):
    file = tmp_path_factory.mktemp("values") / "known.zip"
    (agent := trained(request.param)).save(file)
    return request.param, agent, file


@pytest.mark.slow
def test_values_solve_what_the_advice_alone_cannot(puzzler):
    world, _, file = puzzler
    solved = {}
    for without in ((), "values"):
        agent = Agent.load(file, frozen=True, without=without, bound=Bound(states=6_000))
        solved[without] = sum(agent.solve(world(300, seed)).solved for seed in range(100, 104))
    assert solved[()] >= 3
    assert solved["values"] == 0


def test_values_are_said_in_words(puzzler, capsys):
    world, agent, file = puzzler
    slopes = {row["when"]: float(row["steps"]) for row in agent.values}
    if world is Puzzle:
        assert slopes["times before"] < 0 < slopes["times after"]
    else:
        assert min(n for when, n in slopes.items() if when.startswith("times tile")) > 0
    assert main(["rules", str(file), "--values"]) == 0
    assert capsys.readouterr().out.strip() == agent.values.text()
    assert Agent().values.text() == "There are no value rules."


def test_learning_goes_on_after_a_load_as_it_would_have(puzzler):
    world, agent, file = puzzler
    pair = copy.deepcopy(agent), Agent.load(file, bound=agent.learning.bound)
    runs = [[each.solve(world(60, seed)).expanded for seed in range(50, 53)] for each in pair]
    assert runs[0] == runs[1]
    assert pair[0].values == pair[1].values


@pytest.mark.parametrize(
    "change", [{"trust": "much"}, {"rules": [{"per": "colour", "text": "sp {"}]}, {"fresh": -1}]
)
def test_damaged_values_are_refused(puzzler, tmp_path, change):
    with zipfile.ZipFile(puzzler[2]) as old, zipfile.ZipFile(tmp_path / "bad.zip", "w") as new:
        for name in old.namelist():
            data = old.read(name)
            new.writestr(name, json.dumps(json.loads(data) | change) if "values" in name else data)
    with pytest.raises(CogarchError, match=r"bad\.zip"):
        Agent.load(tmp_path / "bad.zip")


class Lock(World):
    """Type a code of digits below 4. Nothing says that a digit was wrong."""

    start = ()

    def __init__(self, length, seed=0):
        self.code = tuple(random.Random(seed).choices(range(4), k=length))

    def options(self, typed):
        return {(digit,): {} for digit in range(4) if len(typed) < len(self.code)}

    def successor(self, typed, digit):
        return typed + digit

    def solved(self, typed):
        return typed == self.code


class Clicking(Lock):
    def progress_measures(self, typed):
        return sum(a == b for a, b in zip(typed, self.code, strict=False)) * 2 - len(typed)


class Telling(Lock):
    """A percept tells the right digit, but only a solved problem shows that."""

    def options(self, typed):
        right = self.code[len(typed) :][:1] if typed == self.code[: len(typed)] else None
        return {digit: {"click": digit == right} for digit in super().options(typed)}

    def easier_versions(self):
        return [Telling(length, seed=length) for length in (2, 3, 4)]


@pytest.mark.parametrize(("world", "part"), [(Clicking, "progress"), (Telling, "practice")])
def test_a_part_solves_what_is_out_of_reach_without_it(world, part):
    bound = Bound(states=10_000)
    assert Agent(bound=bound, without=part).solve(world(16)).reason == "budget"
    episode = Agent(bound=bound).solve(world(16))
    assert sum(episode.actions, ()) == world(16).code
    assert (episode.practised > 0) == (part == "practice")


class Counter(World):
    """Each level has six dull states before the next, and every level has endless others."""

    start = (0, 0, 0)

    def options(self, state):
        return {("on",): {}, ("aside",): {}} if not state[2] else {("aside",): {}}

    def successor(self, state, action):
        level, place, aside = state
        if action == ("aside",):
            return (level, place, aside + 1) if aside or not place else state
        return (level + 1, 0, 0) if place == 5 else (level, place + 1, 0)

    def solved(self, state):
        return state[0] == 60

    def progress_measures(self, state):
        return state[0]


def test_the_leading_cell_does_not_wait_for_all_the_others():
    """With even turns, this takes over 12,000 states."""
    agent = Agent(frozen=True, bound=Bound(states=7_000))
    assert agent.solve(Counter()).solved


def test_dead_ends_teach_while_the_search_goes_on():
    episode = Agent().solve(Cellars())
    assert (episode.solved, episode.impasses[0].rounds > 1) == (True, True)
    assert 1.5 * searched(episode) < searched(Agent(without="failure").solve(Cellars()))


def test_an_unsolved_problem_leaves_knowledge():
    agent = Agent(bound=Bound(states=1_800))
    assert agent.solve(Cellars()).reason == "budget"
    assert agent.policy["if"] == ["door is not lit"]
    assert agent.solve(Cellars()).impasses == []


class Dawdling(Cellars):
    """To wait gets nowhere, and so is never proven to lose."""

    def options(self, state):
        return super().options(state) | ({} if state[1] else {"wait": {"door": "none"}})

    def successor(self, state, door):
        return (state[0] - 1, ()) if door == "wait" else super().successor(state, door)


def test_dead_ends_favour_no_option():
    agent = Agent(bound=Bound(states=1_900))
    assert agent.solve(Dawdling()).reason == "budget"
    (only,) = agent.learning.rulebook.learned.values()
    assert (only.shape.preferences, agent.policy["if"]) == (("worst",), ["door is dark"])


def test_dead_ends_that_cost_little_teach_nothing():
    class Shallow(Lock):
        def options(self, typed):
            return {} if 0 in typed else {(n,): {"zero": n == 0} for n in range(4)}

    agent = Agent(bound=Bound(states=5_000))
    assert agent.solve(Shallow(16)).impasses[0].rounds == 1
    assert agent.learning.experience.tally.seen == 0


class Street(World):
    """Ring at each house of a round. To walk there is a subgoal."""

    def __init__(self, *houses, length=30):
        self.houses, self.length, self.start = houses, length, (0, 0)

    def options(self, state):
        at, rung = state
        moves = {"east": at < self.length, "west": at > 0, "ring": at == self.houses[rung]}
        return {move: {"at": at} for move in moves if moves[move]}

    def successor(self, state, move):
        return state[0] + (move == "east") - (move == "west"), state[1] + (move == "ring")

    def solved(self, state):
        return state[1] == len(self.houses)

    def pursue(self, goal, state):
        if goal is None:
            return Offer(calls=[Subgoal("visit", (self.houses[state[1]],))])
        if goal.arguments == state[:1]:
            return None
        if goal.name == "visit":
            return Offer(calls=[Subgoal("walk", goal.arguments)])
        return Offer([move for move in self.options(state) if move != "ring"])


ROUND = ("east",) * 20 + ("ring",) + ("west",) * 15 + ("ring",)


def test_a_subgoal_is_one_step_of_the_search_and_many_of_the_cycle():
    agent, taken = Agent(frozen=True), []
    agent.listen("after_step", taken.append)
    episode = agent.solve(Street(20, 5))
    assert (episode.actions, len(taken)) == (ROUND, len(ROUND))
    assert (
        3 * episode.expanded < Agent(frozen=True, without="subgoals").solve(Street(20, 5)).expanded
    )
    assert episode.inner >= len(ROUND) - 2
    assert "call visit(20)" in episode.trace()
    assert agent.why(22).chosen.name == "visit(5)"
    assert "step 2 of the 19 of the subgoal visit(20), which was chosen at step 2" in (
        agent.why(3).summary
    )


def test_a_written_rule_holds_inside_a_subgoal():
    agent = Agent()
    agent.add_rules(rule("closed", "^name east ^at 10", "-"))
    episode = agent.solve(Street(20))
    assert (episode.reason, len(episode.steps) <= 10) == ("deadlock", True)


def test_subgoals_that_cost_too_much_give_way_to_steps(monkeypatch):
    monkeypatch.setattr(pursuing, "MOST_IN_ALL", 10)
    episode = Agent().solve(Street(20, 5))
    assert episode.actions == ROUND
    assert "call" not in episode.trace()


def test_unrehearsed_rules_are_learned_for_real_steps():
    assert Agent(rehearse=False).solve(Street(20, 5)).inner == 0


class Tangle(World):
    """A random graph, whose measures and percepts mean nothing."""

    start = 0

    def __init__(self, seed, size=400):
        dice = random.Random(seed)
        self.roads = [dice.sample(range(size), dice.choice([0, 2, 3])) for _ in range(size)]
        self.roads[0] = [1, 2, 3]

    def options(self, place):
        return {(to,): {"noise": to % 7} for to in self.roads[place]}

    def successor(self, place, road):
        return road[0]

    def solved(self, place):
        return place == len(self.roads) - 1

    def state_percepts(self, place):
        return {"noise": place % 11}

    def progress_measures(self, place):
        return place % 3, place % 5

    def reachable(self):
        found = {0}
        while more := {to for place in found for to in self.roads[place]} - found:
            found |= more
        return len(self.roads) - 1 in found


@settings(max_examples=6)
@given(st.integers(0, 1_000))
def test_whatever_steers_it_the_search_is_complete(seed):
    agent = Agent()
    for world in map(Tangle, range(seed, seed + 4)):
        assert agent.solve(world).reason == (None if world.reachable() else "unsolvable")


@pytest.mark.parametrize(
    ("method", "gives", "said"),
    [
        (
            "progress_measures",
            lambda _, typed: "far",
            "progress_measures must always give equally many numbers",
        ),
        (
            "progress_measures",
            lambda _, typed: typed,
            "progress_measures must always give equally many numbers",
        ),
        ("state_percepts", lambda _, typed: 3, "state_percepts gives 3, not percepts by name"),
        ("easier_versions", lambda _: ["easy"], "easier_versions gives 'easy', which is no World"),
    ],
)
def test_a_slip_in_a_method_is_named(method, gives, said):
    with pytest.raises(WorldError, match=said):
        Agent().solve(type("Slipping", (Lock,), {method: gives})(7))


def test_an_unknown_part_is_refused():
    with pytest.raises(CogarchError, match=r"no part 'subgoal'.*subgoals"):
        Agent(without="subgoal")
