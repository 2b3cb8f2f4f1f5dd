"""Answers as Python values, and as a contest reads them. Nothing is solved."""

import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from hmm_verify import oracle
from hmm_verify.oracle.api.problem import unwrap
from hmm_verify.oracle.base.errors import InputError, OutputRefused
from hmm_verify.oracle.formats.jsonfile import Json
from hmm_verify.oracle.formats.path.answers import answer_from_value, read_claim
from hmm_verify.oracle.formats.path.lists import list_from_value
from hmm_verify.oracle.formats.path.strict import read_strictly
from hmm_verify.oracle.formats.rosalind import Rosalind
from hmm_verify.oracle.formats.sums.answers import Shape, table_from_value, total_from_value
from hmm_verify.oracle.formats.sums.strict import contest_tables, contest_totals
from hmm_verify.oracle.formats.umdhmm import Umdhmm


def problem(n_steps, states):
    size = len(states) if states else 2
    ones = {"start": [1] * size, "transition": np.ones((size, size)), "likelihoods": np.ones((n_steps, size))}
    return unwrap(oracle.Problem(**ones, states=states))


def states_of(answer):
    return None if answer.states is None else answer.states.tolist()


NAMED = problem(2, ["a", "b"])
ROWS = [[0.25, 0.75], [0.5, 0.5]]


@pytest.mark.parametrize(
    "value",
    [
        [1, 0],
        iter([1, 0]),
        np.uint8([1, 0]),
        np.array([[1.0, 0]]),
        [np.array([1, 0])],
        [[np.array(1), 0]],
        "b a",
        [*"ba"],
    ],
)
def test_a_path(value):
    assert states_of(answer_from_value(value, NAMED)) == [1, 0]


@pytest.mark.parametrize(
    "value",
    [1, [True, 0], [0.5, 0], [2**62, 0], [-(2**62), 0], [2.0**62, 0], np.zeros((2, 2)), [[0], [1]], ["ba"], ["a", 0]],
)
def test_what_is_no_path(value):
    assert answer_from_value(value, NAMED).unreadable


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (None, []),
        (iter([(1, 0)]), [[1, 0]]),
        (np.array([[1, 0]]), [[1, 0]]),
        (np.array([[[1, 0], [0, 0]]]), [[1, 0], [0, 0]]),
        (np.zeros((2, 2, 2), int), [None, None]),
        ("b a\n[0, 0]", [[1, 0], [0, 0]]),
        ([1, 0], "a single path"),
        (np.array([1, 0]), "a single path"),
        ({(1, 0)}, "expected a list of paths"),
        (np.array(1), "expected a list of paths"),
    ],
)
def test_a_list(value, expected):
    answer = list_from_value(value, NAMED)
    assert expected in answer.unreadable if answer.unreadable else list(map(states_of, answer.entries)) == expected


def test_huge_states_are_out_of_range():
    for value in [2**40, 0], [2.0**40, 0]:
        assert states_of(answer_from_value(value, NAMED)) == [2**40, 0]


def test_values_count_from_0():
    answer = list_from_value([[1, 0]], NAMED)
    assert (answer.base, answer.entries[0].base, answer_from_value("1 0", NAMED).base) == (0, 0, 0)
    assert math.isnan(read_claim(math.nan))


def test_a_contest_counts_from_its_base():
    assert states_of(read_strictly(b"2 1", [problem(2, None)], Umdhmm())[0]) == [1, 0]


def test_names_with_spaces_among_other_cases():
    problems = [problem(2, ["a", "b", "a b"]), problem(1, None), problem(1, ["a b", "c"])]
    assert list(map(states_of, read_strictly(b"a b\n1\na b", problems, Json()))) == [[0, 1], [1], [0]]
    assert outcome(lambda: read_strictly(b"a b x", [problem(2, ["a b", "c"])], Json())).startswith("wrong-answer")
    assert states_of(read_strictly(b"0 1 0\n1", [problem(2, ["0 1", "c"])], Json())[0]) == [0, 0]


def test_claims():
    answer = list_from_value([[1, 0], [0, 0]], NAMED)
    assert [entry.claim for entry in answer.claiming(np.array([[-0.5, -np.inf]])).entries] == [-0.5, -math.inf]
    assert [read_claim(value) for value in (np.array([0.5]), "-inf", "0.1")] == [0.5, -math.inf, Fraction(1, 10)]
    for claim in lambda: answer.claiming([1]), lambda: answer.claiming(1), lambda: read_claim(np.zeros(2)):
        with pytest.raises(InputError, match="log_probability: expected"):
            claim()


@pytest.mark.parametrize(
    ("value", "expected"),
    [(0.5, 0.5), ([np.array([[0.5]])], 0.5), (np.float32("inf"), math.inf), ([0.5, 0.5], None), (np.zeros(2), None)],
)
def test_a_total(value, expected):
    answer = total_from_value(value)
    assert (answer.value, answer.cut, answer.last_digit, answer.is_power) == (expected, 0, 0, False)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (None, []),
        (np.array([ROWS]), ROWS),
        ([np.float32(ROWS)], ROWS),
        (np.array(ROWS[:1]), ROWS[:1]),
        ([[np.array(0.25), "3/4"], np.array(ROWS[1])], ROWS),
        (pd.DataFrame(ROWS, columns=["b", "a"]), [[0.75, 0.25], [0.5, 0.5]]),
        (pd.DataFrame(ROWS, index=["a", "b"]), "transpose it"),
        (np.zeros((2, 2, 2)), "an array of shape (2, 2, 2)"),
        (np.array(0.5), "expected a row for each step"),
        (0.5, "expected a row for each step"),
        ([np.array(0.5), 0.5], "expected a row for step 0"),
        ([np.array(ROWS)] * 2, "row 0: "),
    ],
)
def test_a_table(value, expected):
    shape = Shape(2, ["a", "b"])
    answer = table_from_value(value, shape)
    assert expected in answer.unreadable if answer.unreadable else answer.values.tolist() == expected
    assert (answer.cut, answer.base, shape.base) == (0, 0, 0)


def outcome(read):
    try:
        return read()
    except OutputRefused as refusal:
        return f"{refusal.outcome}: {refusal.reason}"


@pytest.mark.parametrize(
    ("states", "format", "output", "expected"),
    [
        (None, Json(), "1\n0 0 1", [[1, 0], [0, 1]]),
        (None, Json(), "1 0 0", "presentation-error: expected 4 tokens, found 3"),
        (None, Json(), "1 0 0 01", "presentation-error: case 2: '01' is no state"),
        (["a", "b"], Json(), "b a\n0 1", [[1, 0], [0, 1]]),
        (["a", "b"], Json(), "b c\nc d", "wrong-answer: case 1: 'c' is no state"),
        (["a", "b"], Json(), "b c\n! ?", "presentation-error: case 2: '!' is no state"),
        (["a", "b"], Json(), '["b", "a"]\nb a', "presentation-error: case 1: '[\"b\",' is no state"),
        (["a b", "c"], Json(), "a b\nc 0 1", [[0, 1], [0, 1]]),
        (["a", "b", "a b"], Json(), "a b\na b a b", [[0, 1], [2, 2]]),
        (["a", "b c", "a b", "c"], Json(), '["a", "b c"]\nc c', [[0, 1], [3, 3]]),
        (["a", "b c", "a b", "c"], Json(), "a b c\nc c", "presentation-error: the output splits"),
        (["a", "b"], Rosalind(), "ba ab", [[1, 0], [0, 1]]),
        (["a", "b"], Rosalind(), "ba abb", "presentation-error: case 2: expected 2 states"),
    ],
)
def test_paths_in_a_contest(states, format, output, expected):
    found = outcome(lambda: list(map(states_of, read_strictly(output.encode(), [problem(2, states)] * 2, format))))
    assert found[: len(expected)] == expected


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("0.5 e^2", [0.5, 2]),
        ("0.5", "presentation-error: expected 2 numbers, found 1"),
        ("0.5 0,5", "presentation-error: '0,5' is not a number"),
        ("0.5 x", "presentation-error: 'x' is not a number"),
    ],
)
def test_totals_in_a_contest(output, expected):
    assert outcome(lambda: [answer.value for answer in contest_totals(output.encode(), 2, False)]) == expected


@pytest.mark.parametrize(
    ("labels", "output", "expected"),
    [
        ("a b", "a b 0.25 0.75 0.5 0.5", [ROWS]),
        ("0 1", "0 1 0.5 0.5", [[[0, 1], [0.5, 0.5]]]),
        ("a 1", "a 1 0 1 0.5 0.5", [[[0, 1], [0.5, 0.5]]]),
        ("a b c", "1 0 0 0 1 0", [[[1, 0, 0], [0, 1, 0]]]),
        ("a b c", "1 0 0 0 1", "presentation-error: case 1: expected 6 numbers, found 5"),
        ("a b", "0.25 0.75 0.5", "presentation-error: case 1: expected 4 numbers, found 3"),
        ("a b", "0.25 0.75 0.5 0.5 1", "presentation-error: expected the end of the output, found '1'"),
    ],
)
def test_tables_in_a_contest(labels, output, expected):
    shapes = [Shape(2, labels.split())]
    assert outcome(lambda: [table.values.tolist() for table in contest_tables(output.encode(), shapes)]) == expected


def test_a_contest_rounds_all_columns_alike():
    (table,) = contest_tables(b"0.25 0.1234", [Shape(1, ["a", "b"])])
    assert table.cut[0].tolist() == pytest.approx([5e-5, 5e-5])


def test_a_list_that_holds_itself_is_no_path():
    endless = [0]
    endless.append(endless)
    assert "step 1" in answer_from_value(endless, NAMED).unreadable


def test_a_claim_with_a_comma_that_may_mark_thousands():
    with pytest.raises(InputError, match="thousands"):
        read_claim("-1,500")
