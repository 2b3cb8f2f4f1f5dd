"""Empty cells, blank lines and labels that would change an answer if they were skipped."""

import numpy as np
import pandas as pd
import pytest

from hmm_verify import oracle
from hmm_verify.oracle.api.problem import unwrap
from hmm_verify.oracle.formats.jsonfile import Json
from hmm_verify.oracle.formats.path.answers import answer_from_value, read_answers
from hmm_verify.oracle.formats.path.lists import list_from_value
from hmm_verify.oracle.formats.path.strict import read_strictly
from hmm_verify.oracle.formats.sums.answers import Shape
from hmm_verify.oracle.formats.sums.named import tables_from_value
from hmm_verify.oracle.formats.sums.printed import read_tables
from hmm_verify.oracle.model.placement import TableForm

ROWS = [[0, 1], [1, 0]]


def table(text, shape=None):
    (answer,) = read_tables(text, [shape or Shape(2, ["a", "b"])], [True])
    return answer.unreadable or answer.values.tolist()


def paths(text, *problems):
    answers = read_answers(text.encode(), list(map(unwrap, problems)), [True] * len(problems), Json())
    return [answer.unreadable or getattr(answer, "labels", answer.states.tolist()) for answer in answers]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "text",
    [
        ",a,b\n0,,1\n1,,0\n",
        '"","a","b"\n"0",1,""\n"1",0,""\n',
        "a,b\n0,1,\n1,0,\n",
        "0,,1\n1,,0\n",
        "0, ,1\n ,1,0\n",
        "0,,1\n,1,\n",
        "Results,,\n,a,b\n0,1,\n1,0,\n",
    ],
)
def test_a_table_with_empty_cells_is_refused(text, delimiter):
    assert table(text.replace(",", delimiter)) == "some of its cells are empty"


def test_one_row_with_an_empty_cell():
    assert table(",a,b\n0,,1", Shape(1, ["a", "b"])) == "some of its cells are empty"
    assert table("0,1,", Shape(1, ["a", "b"])) == [[0, 1]]


@pytest.mark.parametrize(
    "text",
    [
        ",a,b\n0,0,1\n1,1,0",
        "0,0,1,\n1,1,0,",
        ",,a,b\n,,0,1\n,,,\n,,1,0",
        "Results,,\n,a,b\n0,0,1\n1,1,0",
        "[[0,1],\n[1,0]]",
    ],
)
def test_margins_and_padding_are_no_cells(text):
    assert table(text) == ROWS


def test_a_delimiter_may_end_every_row():
    assert table("0,1,\n1,0") == ROWS
    assert table("a,b\n1,0,\n0,1,") == ROWS[::-1]


@pytest.mark.parametrize(
    "text", ["step,state\n0,\n1,\n2,\n", ",state,p\n0,,1\n1,,1\n2,,1\n", "state,p\n,0\n,1\n,2\n", "x\n0,\n1,\n2,\n"]
)
def test_no_other_column_stands_in_for_an_empty_path(text):
    problem = oracle.Problem(start=[1] * 3, transition=np.ones((3, 3)), likelihoods=np.ones((3, 3)))
    assert paths(text, problem) == ["some of its cells are empty"]


@pytest.mark.parametrize("text", ["a 1 0", "a 1 0\na 0 1", "t 0 1\na: 1 0"])
def test_a_state_without_a_row_is_named(text):
    assert table(text, Shape(2, ["a", "b"], either_way=True)) == "there is no row for the state 'b'"


def test_a_blank_line_is_a_path_with_no_labels():
    silent = oracle.Problem(edges=[[0, 1, 1, "a"], [0, 1, 1, None]], source=0, sink=1)
    spoken = oracle.Problem(edges=[[0, 1, 1, "a"]], source=0, sink=1)
    assert paths("\na\n", spoken, silent) == [[], ["a"]]
    assert paths("a\n\na\n", silent, silent) == [["a"], ["a"]]
    assert paths("\na\n", spoken, spoken) == [["a"], []]


def moves(value, names=("a", "b")):
    answer = tables_from_value(value, {"transition": TableForm((2, 2), (names, names))})
    return answer.unreadable or answer.tables["transition"].values.tolist()


@pytest.mark.parametrize(
    "form",
    [lambda frame: frame, pd.DataFrame.to_csv, str, lambda frame: frame.to_csv(index_label="\\".join(axes(frame)))],
)
def test_moves_whose_headings_run_backwards_are_refused(form):
    frame = pd.DataFrame([[1.5, 2.5], [3.5, 4.5]], [*"ab"], [*"ab"]).rename_axis(index="from", columns="to")
    assert moves(form(frame)) == [[1.5, 2.5], [3.5, 4.5]]
    assert "transpose it" in moves(form(frame.T))


def axes(frame):
    return frame.index.name, frame.columns.name


def test_a_state_may_be_called_as_a_heading_is():
    assert moves("to 0 1\nfro 1 0", ("to", "fro")) == ROWS


def test_numbers_of_rows_that_are_also_names_in_another_order():
    assert "may number the rows, or name them" in moves("0 0.5 0.5\n1 0.25 0.75", ("1", "0"))
    assert moves("0 0 1\n1 1 0", ("0", "1")) == moves("0 1\n1 0", ("1", "0")) == ROWS


def test_braces_must_match():
    assert moves("{'transition': [[0, 1], [1, 0]]}") == ROWS
    for text in '{"transition": [[0, 1], [1, 0]]', "transition: [[0, 1], [1, 0]]}":
        assert isinstance(moves(text), str)


TWO_STEPS = oracle.Problem(start=[1, 1], transition=np.ones((2, 2)), likelihoods=np.ones((2, 2)))
TWO_EDGES = oracle.Problem(edges=[[0, 1, 1, 0], [1, 2, 1, 1]], source=0, sink=2)


@pytest.mark.parametrize("problem", [TWO_STEPS, TWO_EDGES])
@pytest.mark.parametrize(
    "text",
    [
        *("0,,1", "0, , 1", "0;;1", "0 -> -> 1", "0 --> --> 1", "Path: 0,,1", '"0",,"1"', "(0,,1)", "T= 2\n0,,1"),
        *("(,0,1)", "[0,,1]", "[,0,1]", "[0,1,,]", "[0,\n,1]", "array([0, , 1])"),
    ],
)
def test_an_empty_field_in_a_path_is_refused(text, problem):
    assert paths(text, problem) == ["some of its cells are empty"]


def test_an_empty_field_among_several_cases_or_rows_is_refused():
    assert paths("0,1\n1,,0", TWO_STEPS, TWO_STEPS) == [[0, 1], "some of its cells are empty"]
    assert paths("[[0,,1],[1,0]]", TWO_STEPS, TWO_STEPS)[0] == "some of its cells are empty"
    assert table("0,,1\n1,0") == table("[[0,,1],[1,0]]") == "some of its cells are empty"
    assert "some of its cells are empty" in moves("[[0,,1],[1,0]]")


@pytest.mark.parametrize(("text", "is_noted"), [(",0,1", True), ("0;1;;", True), ("0,1,", False), ("0\t\t1", False)])
def test_empty_fields_round_a_path_are_told_of(text, is_noted):
    answer = read_answers(text.encode(), [unwrap(TWO_STEPS)], [True], Json())[0]
    assert answer.states.tolist() == [0, 1]
    assert answer.notes == (("set aside empty cells before or after the path",) if is_noted else ())


@pytest.mark.parametrize("text", ["[0,1],,", "Path:,,\n[0,1]\n,,\n", "[0; 1;;]"])
def test_padding_round_an_array_and_the_end_of_julias_column_are_no_empty_field(text):
    assert paths(text, TWO_STEPS) == [[0, 1]]


@pytest.mark.parametrize("delimiter", ",;")
def test_a_column_may_be_empty_if_its_heading_is(delimiter):
    for text in "a,,b\n0,,1\n,,\n1,,0\n", "step,,b,a\n0,,1,0\n1,,0,1", ",,a,b\n,0,0,1\n,1,1,0":
        assert table(text.replace(",", delimiter)) == ROWS
    for text in "Results,,\n5,,1\n6,,0", "a,c,b\n0,,1\n1,,0", "a,,b\n0,,1\n1,0", "5,,1\n6,,0":
        assert table(text.replace(",", delimiter), Shape(2, ["0", "1"])) == "some of its cells are empty"
    assert table("P(a,t);;P(b,t)\n0,0;;1,0\n1,0;;0,0") == ROWS  # its commas part no columns
    assert paths("Run,,\nstep,,state\n0,,1\n1,,0".replace(",", delimiter), TWO_STEPS) == [[1, 0]]
    assert paths("step,state,x\n0,,1\n1,,0".replace(",", delimiter), TWO_STEPS) == ["some of its cells are empty"]


def test_commas_in_a_name_are_no_empty_field():
    problem = oracle.Problem(states=["a,,b", "c"], start=[1, 1], transition=np.ones((2, 2)), likelihoods=[[1, 1]] * 2)
    assert paths("[a,,b, c]", problem) == paths("'a,,b', 'c'", problem) == [[0, 1]]
    assert paths('Path: ("a,,b", "c")', problem) == [[0, 1]]


def test_an_empty_field_in_a_umdhmm_file_is_refused(cli, write):
    model = "M= 2\nN= 1\nA:\n1\nB:\n%s\npi:\n1\n"
    for row, sequence, message in ("0.5,,0.5", "1,2", "line 6: expected row 1"), ("0.5,0.5", "1,,2", "line 2, item 1"):
        result = cli("solve", write(model % row, "m.hmm"), "--observations", write(f"T= 2\n{sequence}", "o.seq"))
        assert result.status == 2 and message in result.err


def test_a_quoted_empty_field_is_one_too():
    assert table('0 "" 1\n1 "" 0') == table('[[0, "", 1], [1, 0]]') == "some of its cells are empty"
    assert table('"" "a" "b"\n"0" 0 1\n"1" 1 0') == ROWS


def test_steps_out_of_order_are_told_of_in_a_list_and_in_a_named_table():
    frame = pd.DataFrame(ROWS, [1, 0])
    listed = list_from_value([frame[0], frame[1]], unwrap(TWO_STEPS))
    named = tables_from_value(frame, {"likelihoods": TableForm((2, 2), (None,))})
    for answer in listed, named:
        (note,) = answer.notes
        assert note.endswith("though in its index 0 follows 1")
    assert not tables_from_value(frame, {"transition": TableForm((2, 2), (None, None))}).notes  # those are states


def test_half_a_surrogate_pair_is_junk():
    assert "is not a number" in moves('{"transition": [["\ud83d", 1], [1, 0]]}')


def test_an_answer_from_python_counts_from_0():
    problem = unwrap(TWO_STEPS)
    assert answer_from_value("0 1", problem).from_python and answer_from_value([0, 1], problem).from_python
    assert list_from_value(5, problem).base == 0
    assert not read_answers(b"0 1", [problem], [True], Json())[0].from_python


def test_one_graph_among_the_cases_leaves_a_contest_no_stricter_form():
    answers = read_strictly(b"[0, 1]\n[0, 1]", [unwrap(TWO_STEPS), unwrap(TWO_EDGES)], Json(), [True, True])
    assert answers[0].states.tolist() == answers[1].labels == [0, 1]
