import atexit
import copy
import pickle
import sqlite3

import networkx as nx
import pandas as pd
import pytest

from cogarch import SoarAgent, sml
from cogarch.errors import CogarchError, SourceWarning
from cogarch.modules import databases
from cogarch.workbench.episodic import EpisodicMemory
from cogarch.workbench.semantic import SemanticMemory
from tests.oracle import random_modules
from tests.oracle.random_modules import CLOCK

pytestmark = pytest.mark.filterwarnings("ignore:.*same as an earlier rule")
FACES = {"smem": SemanticMemory, "epmem": EpisodicMemory}
kinds = pytest.mark.parametrize("kind", FACES)


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents(face):
    return {name: list(rows) for name, rows in databases.tables_of(face.module.store).items()}


@pytest.mark.parametrize(("kind", "seed"), [("smem", 3), ("epmem", 1), ("rl", 4), ("wma", 1)])
def test_a_copy_carries_on_like_the_original(kind, seed):
    runs = []
    for duplicate in (lambda same: same, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))):
        output = []
        agent = SoarAgent(getattr(random_modules, f"{kind}_program")(seed), write=None)
        for _ in range(2):
            agent.run(14)
            agent = duplicate(agent)
            agent.engine.write = output.append
        agent.run(14)
        runs.append((output, agent.execute("print --rl"), repr(list(agent.engine.working))))
    assert runs[0][0]
    assert runs[0] == runs[1] == runs[2]


@kinds
def test_a_copy_has_a_store_of_its_own(kind):
    agent = SoarAgent()
    FACES[kind](agent).add({"a": 1})
    FACES[kind](other := copy.deepcopy(agent)).add({"a": 2})
    assert (len(FACES[kind](agent)), len(FACES[kind](other))) == (1, 2)


@kinds
def test_a_store_comes_back_whole_from_its_file(kind):
    agent = SoarAgent(getattr(random_modules, f"{kind}_program")(3), write=None)
    agent.run(30)
    first, second = FACES[kind](agent), FACES[kind](SoarAgent())
    odd = {"kinds": [1, 1.0, "1", "", 2**70, float("inf")], 3: "a\0b'\n"}
    first.add(odd)
    first.save("store.db")
    second.load("store.db")
    assert contents(second) == contents(first)
    assert repr(second[len(second)]) == repr(odd)


def test_a_program_adds_to_a_kept_store_only_once():
    for program, count in [("(<a> ^n 1)", 1), ("(<a>  ^n 1) # again", 1), ("(<a> ^n 2)", 2)]:
        with SemanticMemory(SoarAgent(f"smem --add {{{program}\n}}")).kept("store.db") as memory:
            assert len(memory) == count


def test_kept_episodes_go_on_from_the_last_run_and_outlast_a_reset():
    for total in (6, 12):
        agent = SoarAgent(f"epmem --enable{CLOCK}")
        with EpisodicMemory(agent).kept("store.db") as memory:
            agent.run(3)
            agent.reset()
            agent.run(3)
        assert memory.timeline("t")["t"].tolist() == [1, 2, 3] * (total // 3)
    assert memory.query({"t": 2}, before=8) == 5


@kinds
@pytest.mark.parametrize("other", ["text", "database", "the other store"])
def test_another_file_is_neither_read_nor_replaced(kind, other, tmp_path):
    path = tmp_path / "other"
    if other == "text":
        path.write_text("notes")
    elif other == "database":
        sqlite3.connect(path).execute("CREATE TABLE mine (x)").connection.close()
    else:
        FACES["smem" if kind == "epmem" else "epmem"](SoarAgent()).save(path)
    before, memory = path.read_bytes(), FACES[kind](SoarAgent())
    for act in (memory.save, memory.load, lambda path: memory.kept(path).__enter__()):
        with pytest.raises(CogarchError, match="other: this"):
            act(path)
    assert path.read_bytes() == before


@kinds
def test_a_damaged_store_is_reported(kind, tmp_path):
    memory = FACES[kind](SoarAgent())
    memory.add([{"n": n} for n in range(900)])
    memory.save(path := tmp_path / "store.db")
    path.write_bytes(path.read_bytes()[:9000])
    with pytest.raises(CogarchError, match="damaged"):
        memory.load(path)
    assert len(memory) == 900


@kinds
def test_a_file_is_not_opened_over_what_the_agent_has_stored(kind):
    FACES[kind](SoarAgent()).save("store.db")
    agent = SoarAgent()
    FACES[kind](agent).add({"a": 1})
    for memory in (FACES[kind](agent), FACES[kind](copy.deepcopy(agent))):
        with pytest.raises(CogarchError, match="open it first"), memory.kept("store.db"):
            pass
        assert memory[1] == {"a": 1}


def test_two_runs_on_one_file_lose_nothing():
    first, second = SemanticMemory(SoarAgent()), SemanticMemory(SoarAgent())
    first.add({"by": "first"})
    second.add({"by": "second"})
    with pytest.raises(CogarchError, match=r"store\.db\.1"), first.kept("store.db"):
        second.save("store.db")
    for name, author in (("store.db", "second"), ("store.db.1", "first")):
        first.load(name)
        assert first[1] == {"by": author}


@kinds
def test_a_rule_file_cannot_write_a_file(kind, tmp_path):
    with pytest.raises(CogarchError, match="a rule file may not"):
        SoarAgent(f"{kind} --backup store.db")
    settings = f"{kind} --set database file\n{kind} --set append on\n{kind} --set path store.db"
    with pytest.warns(SourceWarning, match="only read"):
        agent = SoarAgent(settings)
    with pytest.raises(CogarchError, match="no file of its own"):
        agent.execute(f"{kind} --commit")
    assert not list(tmp_path.iterdir())
    FACES[kind](agent).add({"a": 1})
    agent.execute(f"{kind} --set path store.db; {kind} --commit")
    with pytest.warns(SourceWarning, match="only read"):
        assert FACES[kind](SoarAgent(settings))[1] == {"a": 1}
    FACES[kind](agent).module.home.path = None


@kinds
def test_a_database_of_soar_is_read_and_never_changed(kind, tmp_path):
    sml = pytest.importorskip("soar_sml")
    (program := tmp_path / "random.soar").write_text(getattr(random_modules, f"{kind}_program")(2))
    kernel = sml.Kernel.CreateKernelInCurrentThread(True, 0)
    soar, path = kernel.CreateAgent("peer"), tmp_path / "soar.db"
    for command in (f'source "{program}"', "soar stop-phase input", "run 30", f"{kind} -b {path}"):
        soar.ExecuteCommandLine(command)
    kernel.Shutdown()
    before, agent = path.read_bytes(), SoarAgent(program, write=None)
    agent.run(30)
    ours, theirs = FACES[kind](agent), FACES[kind](SoarAgent())
    theirs.load(path)
    cue = {"name": ...} if kind == "smem" else {"part": {"a": 1}, "b": 2}
    assert len(theirs) == len(ours)
    assert repr(theirs.query(cue)) == repr(ours.query(cue))
    if kind == "epmem":
        assert [graph_size(theirs, n) for n in range(1, 31)] == [
            graph_size(ours, n) for n in range(1, 31)
        ]
    else:
        assert sorted(map(str, theirs.to_pandas()["value"])) == sorted(
            map(str, ours.to_pandas()["value"])
        )
    with pytest.raises(CogarchError, match="would be lost"):
        theirs.save(path)
    assert path.read_bytes() == before


def graph_size(memory, episode):
    graph = memory.to_networkx(episode)
    return len(graph), graph.size(), sorted(len(data) for _, data in graph.nodes(data=True))


def test_an_episode_adds_only_what_changed():
    agent = SoarAgent(f"epmem --enable{CLOCK}")
    agent.perceive({"still": [{"n": n} for n in range(50)]})
    agent.run(5)
    store = EpisodicMemory(agent).module.store
    spans, nodes = len(store.spans()), len(store.nodes)
    agent.run(100)
    assert (len(store.spans()) - spans, len(store.nodes)) == (300, nodes)  # ^t, ^at and ^to


def test_frames_and_graphs_go_in_and_come_out():
    memory = SemanticMemory(SoarAgent())
    frame = pd.DataFrame({"id": [7, 8], "boss": [None, 7], "pay": [2.5, None]})
    for _ in range(2):
        memory.add(frame, key="id", links=["boss"])
    assert (len(memory), memory["7"], repr(memory["8"])) == (
        2,
        {"id": 7, "pay": 2.5},
        "{'id': 8, 'boss': @1}",
    )
    other = SemanticMemory(SoarAgent())
    other.add(memory.to_networkx())
    assert other.to_pandas().equals(memory.to_pandas())
    other.add(nx.Graph([("a", "b")]))
    assert other["b"]["link"].number == 3
    with pytest.raises(CogarchError, match=r"\^when has a date"):
        memory.add([{"fine": 1}, {"when": pd.Timestamp(0).date()}])
    assert len(memory) == 2


def test_the_smem_commands():
    agent = SoarAgent("smem --add {(@key ^opens @door (0.25) ^lid.is shut ^n 1 2) (@door ^n 2)}")
    assert agent.execute("print @1") == "(@1 ^lid @3 ^n 1 2 ^opens @2 [+0.000])"
    assert agent.execute("smem --query {(<c> ^n 2 -^opens)}").startswith("(@2 ")
    agent.execute("smem --export all.soar; smem --remove {(@key ^n 1 ^lid)}")
    assert agent.execute("print @1") == "(@1 ^n 2 ^opens @2 [+0.000])"
    assert agent.execute("smem --stats edges") == "4"
    assert SemanticMemory(SoarAgent("all.soar")).module.store.memories[1].links()[1][1] == 0.25


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("rl --set apoptosis chunks", "does not have rl's setting apoptosis"),
        ("rl --set learning-rat 0.1", "did you mean learning-rate"),
        ("rl --set learning-rate 2", "from 0 to 1"),
        ("epmem --set merge add", "does not have epmem's setting merge"),
        ("wma --set fake-forgetting on", "fake-forgetting"),
        ("smem --set spreading on", "needs activation-mode base-level"),
        ("smem --add {(<a> ^b 1) (x ^c 2)}", "a constant cannot have attributes"),
        ("smem --add {(<a> ^b 1 (<c> ^d 2)}", r"is the last clause's \) missing"),
        ("smem --remove {(@9)}", "no long-term memory @9"),
        ("epmem --print 1", "no episode 1"),
        ("sp {t :template (state <s> ^a) --> (<s> ^b 1)}", "a template has one action"),
    ],
)
def test_what_cannot_be_done_is_named(command, message):
    agent = SoarAgent()
    with pytest.raises(CogarchError, match=message):
        agent.execute(command)
    assert len(SemanticMemory(agent)) == 0


def test_why_names_what_a_query_missed():
    memory = SemanticMemory(SoarAgent())
    memory.add([{"a": 1, "b": 1}, {"a": 1}, {"b": 1}, {"b": 1}])
    memory.query({"a": 1, "b": 1})
    assert [row["verdict"] for row in memory.why().rows] == ["won", "lacks ^b 1"]
    memory.query({"a": 5})
    assert "no memory has ^a 5" in repr(memory.why())
    episodes = EpisodicMemory(SoarAgent())
    episodes.add([{"box": {"a": 1}}, {"b": 1}, {"c": 1}])
    assert episodes.query({"box": {"a": 1}, "b": 1, "d": 1}) == 2
    verdicts = {row["leaf"]: row["holds"] for row in episodes.why().rows}
    assert verdicts == {"^box.a 1": "no", "^b 1": "yes", "^d 1": "in no episode"}


@pytest.fixture
def at_exit(monkeypatch):
    """What is to be called when Python ends."""
    calls = []
    monkeypatch.setattr(atexit, "register", lambda *call: calls.append(call))
    return calls


def in_a_file(kind, name):
    return f"{kind} --set database file; {kind} --set append on; {kind} --set path {name}"


@kinds
def test_a_destroyed_agent_leaves_its_file_to_the_next(kind, at_exit, tmp_path):
    for count in (1, 2):
        kernel = sml.Kernel.CreateKernelInCurrentThread()
        agent = kernel.CreateAgent("a")
        agent.ExecuteCommandLine(in_a_file(kind, "store.db"))
        FACES[kind](agent).add({"n": count})
        assert len(FACES[kind](agent)) == count
        kernel.Shutdown()
    for function, *arguments in at_exit:
        function(*arguments)
    assert [path.name for path in tmp_path.iterdir()] == ["store.db"]


@kinds
@pytest.mark.usefixtures("at_exit")
def test_each_path_keeps_its_own_store(kind):
    agent = SoarAgent()
    memory = FACES[kind](agent)
    for count in (1, 2):
        for name in ("a.db", "b.db"):
            agent.execute(in_a_file(kind, name))
            memory.add({"in": name})
            assert (len(memory), memory[1]) == (count, {"in": name})


def test_a_kept_file_is_read_again_after_another_was_loaded():
    memory, other = SemanticMemory(SoarAgent()), SemanticMemory(SoarAgent())
    other.add({"in": "b"})
    other.save("b.db")
    with memory.kept("a.db"):
        memory.add({"in": "a"})
    memory.load("b.db")
    with memory.kept("a.db"):
        assert memory[1] == {"in": "a"}


@pytest.mark.usefixtures("at_exit")
def test_closing_saves_the_episodes_and_settings_given_again_lose_none():
    agent, other = SoarAgent(), EpisodicMemory(SoarAgent())
    memory = EpisodicMemory(agent)
    agent.execute(in_a_file("epmem", "store.db"))
    memory.add({"n": 1})
    agent.execute("epmem -c")
    other.load("store.db")
    memory.add({"n": 2})
    agent.execute(in_a_file("epmem", "store.db"))
    assert (len(other), len(memory)) == (1, 2)


def test_a_program_may_remove_what_it_added_and_a_command_always_adds():
    for count in (2, 3):
        agent = SoarAgent()
        with SemanticMemory(agent).kept("store.db") as memory:
            agent.add_rules("smem --add {(@1 ^a 1 ^b 2)}\nsmem --remove {(@1 ^a)}")
            agent.execute("smem --add {(<x> ^event ping)}")
        assert (len(memory), memory[1]) == (count, {"b": 2})


def test_semantic_memory_is_a_collection_and_takes_back_what_it_gives():
    memory = SemanticMemory(SoarAgent())
    frame = pd.DataFrame({"name": ["a"], "sizes": [pd.Series([1, 2]).to_numpy()]})
    memory.add(frame.set_index("name"), key="name")
    [first] = memory
    memory.add({"likes": first})
    assert [memory[each] for each in memory] == [{"name": "a", "sizes": [1, 2]}, {"likes": first}]
    assert [name in memory for name in ("a", 2, first, "b", 3)] == [True] * 3 + [False] * 2
    memory.add(nx.grid_2d_graph(1, 2))
    assert memory["(0, 0)"]["link"].number == 4
