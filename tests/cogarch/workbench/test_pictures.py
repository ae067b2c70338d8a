"""What the pictures show, and that users' text stays text in them and in every view."""

from xml.etree import ElementTree

import networkx as nx
import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from cogarch import Agent, CogarchError, Sweep, Workbench
from cogarch.workbench import draw_graph, rule_picture, space_graph, space_picture
from learners import C45Classifier
from scenarios.sokoban import PAPER_BOARDS, Setup, Sokoban, board_picture, parse_level, value_map
from tests.worlds import Roads, rule

NASTY = """<script>alert("x")</script>&'\x1b[31m"""


def words_in(picture):
    return [each.text for each in ElementTree.fromstring(picture.svg).iter() if each.text]


def assert_only_text(thing):
    assert "\x1b" not in repr(thing)
    if hasattr(thing, "svg"):
        assert not any("script" in each.tag for each in ElementTree.fromstring(thing.svg).iter())
        shown = " ".join(words_in(thing))
    else:
        page = BeautifulSoup(thing._repr_html_(), "html.parser")
        assert not page.find("script")
        shown = page.get_text() + "".join(image["alt"] for image in page("img"))
    assert '<script>alert("x' in shown


def test_symbols_stay_text_in_a_programs_views():
    bench = Workbench(
        f"sp {{|{NASTY}| (state <s> ^superstate nil) --> (<s> ^operator <o> + ^|{NASTY}| <o>)"
        f" (<o> ^name |{NASTY}|)}}"
    )
    stop = bench.step()
    memories = bench.working(), bench.working("O1"), bench.preferences(), bench.recognition()
    answers = bench.why(), bench.why(NASTY), bench.why_not(NASTY)
    for view in (stop, bench, *memories, bench.trace(), *answers, bench.working_picture()):
        assert_only_text(view)


def test_titles_and_percepts_stay_text_in_an_agents_views():
    class Named(Roads):
        def options(self, place):
            return {road + NASTY: {NASTY: road[1] + NASTY} for road in super().options(place)}

    agent = Agent()
    agent.add_rules(rule(f"|{NASTY}|", f"^|{NASTY}| |b{NASTY}|", "<"), advice=True)
    episode = agent.solve(Named("ab ac ad bz cd"), NASTY)
    rules = agent.rules, agent.rules[0], rule_picture(agent.rules[0]), agent.why(NASTY)
    for view in (
        agent,
        episode,
        agent.why(1),
        agent.why_not(NASTY, 1),
        *rules,
        space_picture(agent),
    ):
        assert_only_text(view)


def test_a_fitted_tree_draws_itself_and_a_large_one_is_cut_short():
    small = C45Classifier().fit([[0], [1], [2], [3]] * 3, [NASTY, NASTY, "b", "b"] * 3)
    page = BeautifulSoup(small._repr_mimebundle_()["text/html"], "html.parser")
    assert not page.find("script")
    assert [leaf.text[:9] for leaf in page("b")] == ["'<script>", "b (6)"]
    assert "b (6)" in words_in(draw_graph(small.to_networkx()))
    large = C45Classifier().fit([[n // 4] for n in range(400)], [n // 4 for n in range(400)])
    assert large.get_n_leaves() == 100
    assert large._repr_mimebundle_()["text/html"].count("<b>") < 25


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1), st.integers(1, 12))
def test_no_two_nodes_of_any_graph_overlap(edges, most):
    graph = nx.MultiDiGraph(edges)
    picture = draw_graph(graph, most=most)
    frames = [
        [float(each.get(key)) for key in ("x", "y", "width", "height")]
        for each in ElementTree.fromstring(picture.svg).iter()
        if each.get("stroke") == each.get("fill") == "white"
    ]
    assert len(frames) == min(most, len(graph))
    for number, (x, y, width, height) in enumerate(frames):
        assert 0 <= x < x + width <= picture.width
        assert 0 <= y < y + height <= picture.height
        assert all(x != x2 or y + height < y2 or y2 + h2 < y for x2, y2, _, h2 in frames[:number])


def test_the_problem_space_has_its_terminal_states():
    agent = Agent(learner=Sweep(converge=True))
    agent.solve(Roads("ab ba bc bd cz", pits="d"))
    graph = space_graph(agent)
    kinds = {data["state"]: (data["kind"], data["value"]) for _, data in graph.nodes(data=True)}
    assert kinds == {
        "b": ("explored", 0.99),
        "a": ("visited", -1),
        "c": ("explored", 1),
        "d": ("lost", 0),
        "z": ("goal", 1),
    }
    assert {"goal +R", "visited -R", "bc"} <= set(words_in(space_picture(agent)))


@pytest.fixture(scope="module")
def paper():
    agent, setup = Setup(preset="paper").start()
    agent.solve(setup.world(PAPER_BOARDS[0]))

    agent.solve(setup.world(PAPER_BOARDS[1]))
    return agent


def test_the_papers_figures(paper):
    agent = paper
    assert "settled +R" in words_in(space_picture(agent))
    worst = next(each for each in agent.rules if each.name.startswith("worst*up"))
    words = words_in(rule_picture(worst))
    assert {"ON THE BOARD", "up3", "wall", "worst -1", f"sp {{{worst.name}"} <= set(words)


def test_a_value_map_has_each_value_on_its_cell():
    agent = Agent(learner=Sweep(converge=True))
    agent.solve(Sokoban("#######|#     #|# @$ .#|#     #|#######"))
    texts = ElementTree.fromstring(value_map(agent).svg).findall(".//{*}g/{*}text")
    values = {(float(t.get("x")) // 32, float(t.get("y")) // 32): t.text for t in texts}
    assert [values[x, 2] for x in range(1, 6)] == ["0", "0.98", "0.99", "1", "1"]
    assert values[1, 1] == values[5, 3] == "0"


def test_a_huge_board_makes_a_small_picture(tmp_path):
    rows = ["#" * 128, "#@$." + " " * 123 + "#", *["#" + " " * 126 + "#"] * 125, "#" * 128]
    picture = board_picture(parse_level("\n".join(rows)))
    assert picture.width <= 640
    assert len(picture.svg) < 20_000
    with pytest.raises(CogarchError, match=r"end in \.svg"):
        picture.save(tmp_path / "board.png")
