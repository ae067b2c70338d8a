import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cogarch.errors import CogarchError
from scenarios.sokoban.board import LevelError, parse_level
from scenarios.sokoban.levels import Level, parse_levels, pick, read_levels, write_solutions
from tests.scenarios.sokoban.checker import solves

SHARED = Path(__file__).parents[4] / "shared" / "levels"
A = "#####\n#@$.#\n#####\n"
B = " #####\n##@  #\n#. $ #\n######\n"
C = "######\n#@ $.#\n######\n"
BOARDS = [parse_level(text) for text in (A, B, C)]


def slc(encoding, title):
    rows = "".join(f"<L>{row}</L>\n" for row in B.splitlines())
    return (
        f'<?xml version="1.0" encoding="{encoding}"?>\n'
        '<!DOCTYPE SokobanLevels SYSTEM "SokobanLev.dtd">\n'
        f'<SokobanLevels><LevelCollection>\n<Level Id="{title}">\n{rows}</Level>\n'
        "</LevelCollection></SokobanLevels>\n"
    )


@pytest.mark.parametrize(
    "layout",
    [
        "; {0}\n{A}\n; {1}\n{B}\n; {2}\n{C}",
        "; My set\n; by me\n\n; {0}\n\n{A}\n; {1}\n\n{B}\n; {2}\n\n{C}\n; The end\n",
        "; My set\n\n{A}; {0}\n; Copyright: me\n\n{B}; {1}\n\n{C}; {2}",
        "; My set\n\n{A}\n; {0}\n\n{B}\n; {1}\n\n{C}\n; {2}\n",
        "{0}\n{A}{1}\n{B}{2}\n{C}",
        "{A}{0}\n{B}{1}\n{C}{2}\n",
        "Title: My set\n\n;a\n{A}Title: {0}\n\n;b\n{B}Title: {1}\n\n;c\n{C}Title: {2}\n",
        "Title: {0}\nAuthor: me\n{A}\nTitle: {1}\n{B}\nTitle: {2}\n{C}",
        "Title: My set\n\n; {0}\n{A}\n; {1}\n{B}\n; {2}\n{C}",
        ":: #@$.# ::\n{0}\n\n{A}A note\n\n{1}\n\n{B}\nAuthor: me\nA note\n\n{2}\n\n{C}",
        "# {0}\n{A}\n# {1}\n{B}\n# {2}\n{C}",
        "##########\n# My set #\n##########\n\n{0}\n{A}\n*****\n\n{1}\n{B}-----\n\n{2}\n{C}",
        "Comment:\n{A}Comment-End:\n{0}\n{A}Comment: one line\n\n{1}\n{B}\n{2}\n{C}",
    ],
)
@pytest.mark.parametrize("titles", [("7", "8", "9"), ("Level 4", "Level 5", "Level 6")])
def test_titles_find_their_boards(layout, titles):
    levels = parse_levels(layout.format(*titles, A=A, B=B, C=C))
    assert [(level.title, level.board) for level in levels] == list(
        zip(titles, BOARDS, strict=True)
    )


def test_levels_without_titles_are_numbered():
    levels = parse_levels(f"; My set\n\n{A}\n{B}  \n{C}")
    assert [(level.title, level.line) for level in levels] == [("1", 3), ("2", 7), ("3", 12)]


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        (f"First\n\n{A}\nMicroban: 2\n\n{C}", ["First", "Microban: 2"]),
        (f"; Easy: one\n{A}\n; Easy: two\n{C}\nRating: 5", ["Easy: one", "Easy: two"]),
        (f"{A}\nAuthor: me\n\n{C}Rating: 5\n\n{B}", ["1", "2", "3"]),
        (f"First\n\n{A}A remark", ["First"]),
        (f"First\n\n{A}; A remark", ["First"]),
        (f"; My set\n\n{A}; First", ["First"]),
        (f"One\n\n{A}\nMy try\nR\n\n{C}\nThree\n\n{B}", ["One", "2", "Three"]),
    ],
    ids=range(7),
)
def test_a_title_is_told_from_a_note(text, titles):
    assert [level.title for level in parse_levels(text)] == titles


def test_untitled_levels_of_several_files_are_known_by_their_file(tmp_path):
    files = {"hall.txt": A, "pair.xsb": f"{B}\n{C}", "s.1": A, "s.2": A, "t.sok": f"Mine\n{A}"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    levels = read_levels(tmp_path)
    titles = [Path(level.title).name for level in levels]
    assert titles == ["hall", "pair 1", "pair 2", "s.1", "s.2", "Mine"]
    assert pick(levels, ["hall"]) == levels[:1]


def test_a_board_in_a_comment_block_is_no_level():
    assert len(parse_levels(f"One\n{A}Comment:\nBased on\n{C}Comment-End:\n")) == 1


@pytest.mark.parametrize("rows", ["# XXB.&#", "# XXX &#", "# ooo  #", "#  Tom #\n# & x  #"])
def test_a_level_in_unknown_signs_does_not_pass_for_a_banner(rows):
    levels = parse_levels(f"; a\n{A}\n; b\n########\n#      #\n{rows}\n########\n\n; c\n{C}")
    assert [(level.title, bool(level.board)) for level in levels] == [
        ("a", True),
        ("b", False),
        ("c", True),
    ]


@pytest.mark.parametrize(
    "row", ["# MY SET #", "#My set#", "# J. Doe, 2004. #", "# http://x.org/a #", "# me@home.org #"]
)
def test_a_banner_is_no_level(row):
    levels = parse_levels(f"########\n# Levels #\n{row}\n########\n\n{A}")
    assert [level.board for level in levels] == BOARDS[:1]


@pytest.mark.parametrize(
    ("notes", "solutions"),
    [
        ("My first try\nr\n\nSolution 2/1\nrR", ("rR",)),
        ("My first try\nrR", ("rR",)),
        ("My solution\nr", ("r",)),
        ("Nonsense\nuu", ("uu",)),
    ],
    ids=range(4),
)
def test_moves_that_stop_short_are_a_saved_game_unless_called_a_solution(notes, solutions):
    assert parse_levels(f"One\n\n{C}\n{notes}\n")[0].solutions == solutions


def test_a_board_on_each_line():
    lines = [text.replace("\n", "|") for text in (A, B, C)]
    assert [level.board for level in parse_levels("\n".join(lines))] == BOARDS


def test_a_file_cut_short_reports_its_last_level():
    assert [bool(level.error) for level in parse_levels(f"{A}\n#####\n#  ")] == [False, True]


def test_titles_that_look_like_moves_or_rows():
    levels = parse_levels(f"#1\n{A}\nDull\n\n{B}\nL2\n{C}")
    assert [(level.title, level.solutions) for level in levels] == [
        ("1", ()),
        ("Dull", ()),
        ("L2", ()),
    ]


def test_solutions_may_wrap_and_be_many_but_saved_games_are_not_solutions():
    notes = "Solution 4/2\nrrd\nLL\n\nSaveGame 1/0\nr\n\nMine\n2rd 2L\n\n[]U\n\n; Solution: rrdLL\n"
    first, second = parse_levels(f"One\n{B}{notes}\nTwo\n{A}R")
    assert first.solutions == ("rrdLL", "2rd2L", "rrdLL")
    assert (second.title, second.solutions) == ("Two", ("R",))


@pytest.mark.parametrize("row", ["#@x$.#", "#@$. x", " @$. #", "#@@$.#", "#@$box", "x@$. #"])
def test_a_malformed_level_is_reported_and_the_others_are_kept(row):
    levels = parse_levels(f"{A}\n######\n{row}\n######\n\n{C}", "mine.txt")
    assert [level.board for level in levels] == [BOARDS[0], None, BOARDS[2]]
    assert str(levels[1].error).startswith("mine.txt:6:")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no Sokoban level"),
        ("Dear diary,\n# nothing today\n", "no Sokoban level"),
        ("11111\n12341\n11111\n", "map of digits"),
        ("1,1,1,1,1\n1,2,3,4,1\n1,1,1,1,1", "map of digits"),
        ("+++++\n+*@X+\n+ * +\n+++++\n", "walls with +"),
        (slc("utf-8", "cut")[:-30], "bad XML"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "entity"),
    ],
)
def test_refused_files(text, cause):
    with pytest.raises(LevelError) as caught:
        parse_levels(text)
    assert cause in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("text", [f"; Été\n{B}", slc("ISO-8859-1", "Été")], ids=["text", "slc"])
def test_however_it_was_saved(tmp_path, text, encoding, line_end):
    (tmp_path / "level").write_bytes(text.replace("\n", line_end).encode(encoding))
    [level] = read_levels(tmp_path / "level")
    assert (level.title, level.board) == ("Été", BOARDS[1])


def test_slc_obeys_its_declared_encoding_and_knows_its_lines(tmp_path):
    (tmp_path / "a.slc").write_bytes(slc("windows-1251", "Ящик").replace("$", "?").encode("cp1251"))
    [level] = read_levels(tmp_path / "a.slc")
    assert (level.title, level.error.line) == ("Ящик", 7)


def test_folders_and_standard_input(tmp_path, monkeypatch):
    (tmp_path / "more").mkdir()
    files = {"l10.xsb": B, "l9.XSB": A, "more/c.sok": C, "readme.txt": "Hi", "._l9.xsb": "\0"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(A.encode("utf-16"))))
    levels = read_levels(tmp_path, "-")
    assert [level.board for level in levels] == [*BOARDS, BOARDS[0]]
    assert levels[-1].file == "<stdin>"


def test_an_empty_folder_is_refused(tmp_path):
    with pytest.raises(LevelError, match="folder"):
        read_levels(tmp_path)


@pytest.mark.parametrize(
    ("choices", "numbers"),
    [
        ([], [1, 2, 3]),
        ([2], [2]),
        (["3,1-2", "1"], [3, 1, 2]),
        (["2-"], [2, 3]),
        (["a, b"], [3]),
        (["title:1"], [2]),
        (["0"], [1]),
    ],
)
def test_pick(choices, numbers):
    levels = parse_levels(f"; 0\n{A}\n; 1\n{B}\n; A, B\n{C}")
    assert [level.number for level in pick(levels, choices)] == numbers


@pytest.mark.parametrize(("choice", "message"), [("1,4", "1 to 1"), ("Esy", "did you mean Easy")])
def test_picking_what_is_not_there(choice, message):
    with pytest.raises(CogarchError, match=message):
        pick(parse_levels(f"Easy\n{A}"), [choice])


TITLES = st.text("#@$.;:- \n12RrdLW*é", min_size=1).filter(
    lambda title: title.split() != []
) | st.sampled_from(
    ["Solution", "SaveGame", "Comment:", "Title: x", "<?xml", "Dull", "Comment-End:"]
)


@given(
    st.lists(
        st.tuples(
            TITLES,
            st.sampled_from(BOARDS),
            st.none() | st.text("lurdLURD", min_size=1, max_size=200),
        ),
        min_size=1,
        max_size=4,
    )
)
def test_what_is_written_reads_back(tmp_path_factory, entries):
    path = tmp_path_factory.getbasetemp() / "written.sok"
    write_solutions(path, [(Level(title, 1, "", 1, board), lurd) for title, board, lurd in entries])
    assert [(level.title, level.board, level.solutions) for level in read_levels(path)] == [
        (" ".join(title.split()), board, (lurd,) if lurd else ()) for title, board, lurd in entries
    ]


@given(st.text("####@$.*+  -\n\n\n|()29;:RrWx\t"))
def test_any_text_gives_levels_or_our_own_error(text):
    try:
        levels = parse_levels(text)
    except LevelError:
        return
    for level in levels:
        assert level.error or parse_level(str(level.board)) == level.board


@pytest.mark.skipif(not SHARED.is_dir(), reason="other people's levels are not in the repository")
class TestPublishedCollections:
    @pytest.mark.parametrize(
        ("name", "count", "last_title", "invalid"),
        [
            ("collections/Microban.txt", 155, "155 'The Dungeon'", []),
            ("collections/Sasquatch.txt", 50, "50 'Particle Theory'", []),
            ("collections/Original.xsb", 90, "90", []),
            ("collections/box_world_100.xsb", 100, "Boxworld 100", []),
            ("collections/Original_and_Extra.sok", 91, "Extra 40", []),
            ("collections/Sharpen.slc", 149, "SE 1370a", [133]),
            ("collections/100Boxes.slc", 10, "The crucifix", []),
            ("boxoban/unfiltered/train", 20_000, "999", []),
            ("boxoban/medium/train", 20_000, "999", []),
            ("boxoban/unfiltered/valid/000.txt", 1000, "999", []),
            ("boxoban/medium/valid/000.txt", 1000, "999", []),
            ("boxoban/hard/000.txt", 1000, "999", []),
        ],
    )
    def test_counts(self, name, count, last_title, invalid):
        levels = read_levels(SHARED / name)
        assert (len(levels), levels[-1].title) == (count, last_title)
        assert [level.number for level in levels if level.error] == invalid

    def test_solutions(self):
        levels = read_levels(SHARED / "collections/Original_and_Extra.sok")
        assert [level.title for level in levels if not level.solutions] == ["Level 37"]
        assert all(solves(level.board, lurd) for level in levels for lurd in level.solutions)
