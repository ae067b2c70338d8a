"""The agent as an object: its parts, its copies, and what an exception or Ctrl-C leaves of it."""

import copy
import gc
import itertools
import pickle
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.tree import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ExtraTreeClassifier,
    ExtraTreeRegressor,
)

from cogarch import (
    Agent,
    Boosted,
    Bound,
    CogarchError,
    LearnedRule,
    LearningWarning,
    OptionRule,
    Outcome,
    PaperCompiler,
    Rewards,
    Values,
    World,
    decide,
    production,
)
from scenarios.sokoban import Sokoban
from tests.worlds import Line, Roads, pair, rule

pytestmark = pytest.mark.filterwarnings("ignore::cogarch.LearningWarning")
CHECKOUT = Path(__file__).parents[2]
ROADS = "ab ac bd be ce cf dg eg fg fh gz hz"
BOARDS = ["#####|#   #|# $ #|#@ .#|#####", "######|#    #|# $  #|#.  @#|######"]
COUNTING = """
sp {count (state <s> ^operator.to <to>) --> (<s> ^passed <to>)}
sp {think (state <s> ^impasse tie) --> (<s> ^thought hard)}
"""


@production
def not_by_d(to):
    return "reject" if to == "d" else None


@production("(state <s> ^io ^operator <o> +) (<o> ^to <to>)")
def not_by_h(to):
    return "reject" if to == "h" else None


def plain():
    return Agent(seed=3), [Roads(ROADS), Roads("ab ac bd cz")]


def with_all_kinds_of_rule():
    agent = Agent(plugins=[not_by_d, not_by_h])
    agent.add_rules(COUNTING + pair("e-first", "^to e", "^to f", "> <p>"))
    return agent, [Roads(ROADS), Roads("ab ac be cz")]


def sokoban():
    return Agent(), [Sokoban(board, "local") for board in BOARDS]


def hierarchical():
    return Agent(learner="rgoal"), [Sokoban("#####|#@  #|# $.#|#####", moves=True) for _ in "ab"]


def finish(agent, later):
    """Return all that can be seen of the rest of a run."""
    episodes = [agent.run(), *(agent.solve(world) for world in later)]
    seen = [(e.solved, [*map(str, e.actions)], e.expanded, len(e.impasses)) for e in episodes]
    return seen, [str(rule) for rule in agent.rules], sorted(map(repr, agent.working))


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
@pytest.mark.parametrize("setting", [plain, with_all_kinds_of_rule, sokoban, hierarchical])
def test_a_copy_made_after_any_phase_behaves_the_same(setting, duplicate):
    agent, (first, *later) = setting()
    agent.attach(first)
    copies = [duplicate((agent, later))]
    while not agent.step().over and len(copies) < 9:
        copies.append(duplicate((agent, later)))
    expected = finish(agent, later)
    assert all(solved for solved, *_ in expected[0])
    for other in copies:
        assert finish(*other) == expected


@pytest.mark.parametrize(
    "event",
    [
        "after_step",
        "after_learning",
        "after_rule_learned",
        "before_wave",
        "before_decide",
        "after_decision",
        "after_impasse",
        "after_output",
    ],
)
def test_a_copy_made_by_a_listener_goes_on_to_the_goal(event):
    agent, (first, *_) = with_all_kinds_of_rule()
    copies = []
    agent.listen(event, lambda *_: copies.append(copy.deepcopy(agent)) if len(copies) < 9 else None)
    actions = agent.solve(first).actions
    assert copies
    assert [other.run().actions for other in copies] == [actions] * len(copies)


def test_a_copy_goes_on_forgetting():
    agent = Agent()
    agent.add_rules(
        "wma --set activation on\nwma --set forgetting on\n"
        "wma --set decay-thresh 0.1\nwma --set decay-rate 0.9\n"
        "sp {count (state <s> ^operator.to <to>) --> (<s> ^passed <to>)}"
    )
    agent.attach(Roads("ab bc cd de ef fg gh hz"))
    agent.run(3)
    copies = [copy.deepcopy(agent), pickle.loads(pickle.dumps(agent))]
    expected = finish(agent, [])
    assert 0 < sum("passed" in element for element in expected[2]) < 8
    assert [finish(other, []) for other in copies] == [expected] * 2


def test_a_copy_in_the_middle_of_a_wave_is_refused_and_does_no_harm():
    agent = Agent()
    agent.listen("after_firing", copier := lambda _: copy.deepcopy(agent))
    with pytest.raises(CogarchError, match="while a rule fires"):
        agent.solve(Roads(ROADS))
    agent.engine.unlisten("after_firing", copier)
    assert agent.run().solved


def test_an_agent_goes_on_in_another_process_with_its_plug_in_file(tmp_path):
    plugin = tmp_path / "my rules.py"
    plugin.write_text(
        "from cogarch import production\n@production\n"
        "def no_e(to):\n    return 'reject' if to == 'e' else None\n"
    )
    agent = Agent(plugins=[plugin])
    agent.add_rules("sp {tell (state <s> ^operator.to <to>) --> (write <to>)}")
    agent.attach(Roads(ROADS))
    agent.run(1)
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer).run().actions)"
    code = f"import sys; sys.path.append({str(CHECKOUT)!r}); {code}"
    ran = subprocess.run(
        [sys.executable, "-c", code],
        input=pickle.dumps(agent),
        capture_output=True,
        check=True,
        cwd=tmp_path,
    )
    actions = agent.run().actions
    assert ran.stdout.decode().strip() == "".join(road[1] for road in actions) + str(actions)


def test_agents_in_one_process_share_nothing():
    alone, (first, *later) = plain()
    alone.attach(first)
    expected = finish(alone, later)
    one, (first, *later) = plain()
    other, (theirs, _) = with_all_kinds_of_rule()
    other.add_function(len)
    one.attach(first)
    other.attach(theirs)
    while not (one.step().over & other.step().over):
        pass
    assert finish(one, later) == expected
    with pytest.raises(CogarchError, match="no function 'len'"):
        one.add_rules("sp {r (state <s> ^io) --> (write (len a))}")


class Trouble(Exception):
    pass


class Fuse:
    """Raises once, at the nth call."""

    def __init__(self, n):
        self.left = n

    def __call__(self, *_):
        self.left -= 1
        if self.left == 0:
            raise Trouble


def in_a_function(agent, world, fuse):
    agent.add_function(lambda to: fuse() or 0, name="cost")
    agent.add_rules(
        rule("mine", "^to <to>", "= (cost <to>)").replace("(<s> ^operator <o> = ", "(<o> ^cost ")
    )
    return "in (cost), called by mine"


def in_a_production(agent, world, fuse):
    agent.add_rules(production(name="mine")(lambda to: fuse()))
    return "in the rule mine"


def in_a_production_in_the_rete(agent, world, fuse):
    agent.add_rules(production("(state <s> ^io ^operator <o> +)", name="mine")(lambda o: fuse()))
    return "in the rule mine"


def in_the_world(method):
    def spoil(agent, world, fuse):
        usual = getattr(world, method)
        setattr(world, method, lambda *arguments: fuse() or usual(*arguments))

    return spoil


def in_a_listener(event):
    return lambda agent, world, fuse: agent.listen(event, fuse)


def in_a_part(name, method):
    def spoil(agent, world, fuse):
        usual = getattr(getattr(agent.learning, name), method)
        spoilt = {method: lambda *arguments: fuse() or usual(*arguments)}
        setattr(agent.learning, name, SimpleNamespace(**spoilt))

    return spoil


def in_the_procedure(agent, world, fuse):
    agent.__init__(decide=lambda preferences: fuse() or decide(preferences))


def in_the_handler(agent, world, fuse):
    agent.at_impasse = fuse


@pytest.mark.parametrize(
    "spoil",
    [
        in_a_function,
        in_a_production,
        in_a_production_in_the_rete,
        in_the_handler,
        in_the_procedure,
        in_a_part("learner", "learn"),
        in_a_part("compiler", "compile"),
        *map(in_the_world, ["options", "successor"]),
        *map(
            in_a_listener,
            ["after_step", "after_learning", "after_rule_learned", "after_problem", "after_decide"],
        ),
    ],
)
def test_a_users_exception_arrives_as_it_is_and_the_run_goes_on(spoil):
    for n in itertools.count(1):
        agent, world = Agent(), Roads(ROADS)
        note = spoil(agent, world, Fuse(n))
        try:
            agent.solve(world)
        except Trouble as error:
            notes = getattr(error, "__notes__", None)
        else:
            break
        assert note is None or notes == [note]
        assert not world.disturbed
        episode = agent.run()
        assert (episode.solved, len(episode.actions), world.state) == (True, 4, "z")
        assert agent.solve(Roads(ROADS)).solved
    assert n > 1


def run_with_ctrl_c(agent, calls, name=""):
    """Press Ctrl-C at the nth call of a Python function. Return whether the run lasted so long."""
    counter = itertools.count()

    def press(frame, event, argument):
        if event == "call" and name in frame.f_code.co_name and next(counter) == calls:
            sys.setprofile(None)
            signal.raise_signal(signal.SIGINT)

    # Hypothesis times the collector, and Python drops what is raised in such a callback.
    callbacks = gc.callbacks.copy()
    gc.callbacks.clear()
    sys.setprofile(press)
    try:
        agent.run()
    except KeyboardInterrupt:
        return True
    finally:
        sys.setprofile(None)
        gc.callbacks.extend(callbacks)
    assert next(counter) <= calls, "Ctrl-C was swallowed"
    return False


@pytest.mark.parametrize("setting", [plain, with_all_kinds_of_rule])
def test_after_ctrl_c_at_any_moment_the_world_is_put_back_and_the_run_goes_on(setting, tmp_path):
    setting()[0].solve(Roads(ROADS))  # so that no kernel is loaded under the profiler
    calls = 1
    while True:
        agent, (world, later) = setting()
        agent.attach(world)
        if not run_with_ctrl_c(agent, calls):
            break
        assert not world.disturbed
        agent.save(tmp_path / "k.zip")
        assert len(Agent.load(tmp_path / "k.zip", plugins=agent.plugins).rules) == len(agent.rules)
        assert (agent.run().solved, len(agent.episode.actions)) == (True, 4)
        assert agent.solve(later).solved
        calls += 1 + calls // 4
    assert calls > 500


def test_ctrl_c_as_a_kernel_returns_is_still_ctrl_c():
    Agent().solve(Roads(ROADS))
    for calls in range(8):
        agent = Agent()
        agent.attach(Roads(ROADS))
        assert run_with_ctrl_c(agent, calls, "_numba_unpickle")
        assert agent.run().solved


def test_paths_and_numpy_scalars_stand_for_strings_and_numbers(tmp_path):
    class Scalars(Line):
        def options(self, at):
            return {
                np.int64(step): {
                    np.str_("ahead"): np.float32(seen["ahead"]),
                    "odd": np.bool_(at % 2),
                    "file": tmp_path,
                }
                for step, seen in super().options(at).items()
            }

    bound = Bound(states=np.int64(100), steps=np.int32(50))
    agent = Agent(seed=np.uint8(3), bound=bound, rewards=Rewards(discount=np.float32(0.5)))
    agent.attach(Scalars(np.int64(3), 7), title=tmp_path)
    agent.run(np.int64(2))
    assert agent.engine.decisions == 2
    assert agent.run().solved
    agent.save(tmp_path / "k.zip")
    assert Agent.load(tmp_path / "k.zip").solve(Scalars(1, 9)).impasses == []


def test_the_decision_procedure_can_be_plain_python():
    def worst_is_reject(preferences):
        worst = [p.value for p in preferences if p.kind == "worst"]
        kept = [p for p in preferences if p.value not in worst]
        return decide(kept) if kept else Outcome("no-change", [])

    actions = []
    for procedure in (decide, worst_is_reject):
        agent = Agent(decide=procedure)
        agent.add_rules(rule("not-c", "^to c", "<"))
        actions.append(agent.solve(Roads("ab bc cz ad de ef fz")).actions[0])
    assert actions == ["ab", "ad"]


def test_what_happens_at_an_impasse_can_be_plain_python():
    episode = Agent(at_impasse=lambda kind, options: max(options)).solve(Roads(ROADS))
    assert (episode.actions, episode.impasses) == (("ac", "cf", "fh", "hz"), [])


def test_the_learner_rewards_and_bound_can_be_plain_python():
    class BreadthFirst:
        def learn(self, space, random):
            while not space.reached_goal and space.allowance:
                space.expand(space.cheapest(1))
            self.q = space.back_up()
            return Values(self.q, "first-solution" if space.reached_goal else "bound")

    learner = BreadthFirst()
    assert Agent(learner=learner, rewards=Rewards(8, discount=0.5)).solve(Roads(ROADS)).solved
    assert np.nanmax(learner.q[:2]) == 8 * 0.5**3
    assert Agent(learner=BreadthFirst, bound=Bound(states=2)).solve(Roads(ROADS)).reason == "budget"
    with pytest.raises(CogarchError, match="has no method learn"):
        Agent(learner=Boosted())


def test_the_rule_compiler_can_be_plain_python():
    class Rote:
        def compile(self, cases, percepts, random):
            best = {
                percepts.decode(row)["name"] for row in cases.rows[cases.verdicts == cases.BEST]
            }
            rules = (OptionRule.of(f"take*{name}", {"name": name}, "best") for name in sorted(best))
            return [LearnedRule(rule.production()) for rule in rules]

    agent = Agent(compiler=Rote())
    assert [len(agent.solve(Roads("ab ac bd cz")).impasses) for _ in "ab"] == [1, 0]
    assert [rule.name for rule in agent.rules] == ["take*ac", "take*cz"]


@pytest.mark.parametrize("compiler", [lambda tree: tree, PaperCompiler])
@pytest.mark.parametrize(
    "tree", [DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier, ExtraTreeRegressor]
)
def test_any_scikit_learn_tree_can_stand_in_for_c45(tree, compiler):
    agent = Agent(compiler=compiler(tree=tree(max_features=None)))
    agent.solve(Line(1, 10))
    agent.solve(Line(10, 1))
    agent.compile()
    episode = agent.solve(Line(3, 9))
    assert (episode.actions, episode.impasses) == ((1,) * 6, [])


def test_a_model_that_is_no_single_tree_is_refused():
    from sklearn.ensemble import RandomForestClassifier

    with pytest.raises(CogarchError, match="no single tree"):
        Agent(compiler=Boosted(tree=RandomForestClassifier(2))).solve(Line(1, 10))


@pytest.mark.parametrize(
    ("percepts", "said"),
    [
        ({"colour": "red"}, r"\(1,\) was best in problem 1 and \(-1,\) was worse.*'colour': 'red'"),
        ({}, "no percepts"),
    ],
)
def test_the_agent_says_why_no_rule_can_be_formed(percepts, said):
    class Blind(Line):
        def options(self, at):
            return {(step,): percepts for step in super().options(at)}

        def successor(self, at, step):
            return at + step[0]

    with pytest.warns(LearningWarning, match=f"(?s)no rule could be formed.*{said}"):
        assert Agent().solve(Blind(3, 7)).solved


def test_the_agent_says_when_no_rule_can_fit_two_problems():
    class Signposts(Line):
        def options(self, at):
            return {step: {"sign": "wooden"} for step in super().options(at)}

    agent = Agent()
    agent.solve(Signposts(1, 10), "outward")
    said = "no rule .*could be formed.*\n.* was best in (out|home)ward and .* was worse.*'wooden'"
    with pytest.warns(LearningWarning, match=said):
        agent.solve(Signposts(10, 1), "homeward")


class Slippery(World):
    """Has chance, but does not say so: a step seldom gets anywhere."""

    start, tries = "here", 0

    def options(self, place):
        return {"left": {}, "right": {}}

    def successor(self, place, action):
        self.tries += 1
        return "there" if self.tries % 30 == 10 else place

    def solved(self, place):
        return place == "there"


def test_a_failure_in_a_world_with_undeclared_chance_gets_a_warning():
    with pytest.warns(LearningWarning, match="unequal states for 'left'.*chance = True"):
        assert not Agent().solve(Slippery()).solved


@pytest.mark.filterwarnings("error")
def test_a_failure_in_a_world_without_chance_gets_none():
    assert Agent().solve(Roads("ab ac bc")).reason == "unsolvable"


def test_an_evaluation_shows_its_mean_and_not_every_return():
    shown = repr(Agent().evaluate(Roads("az"), episodes=500))
    assert shown == "<Evaluation: mean return 1 ± 0 over 500 episodes, 0 ties in 500 steps>"
