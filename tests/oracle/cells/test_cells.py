"""The Viterbi, forward and backward tables: their values, the verdicts on them, and what a student is told."""

import itertools
import math
import random
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from effort import IS_THOROUGH

from hmm_verify import oracle

# The ice cream model of Jurafsky and Martin, Speech and Language Processing, appendix A.
ICE_CREAM = {
    "states": ["hot", "cold"],
    "symbols": ["one", "two", "three"],
    "start": ["0.8", "0.2"],
    "transition": [["0.6", "0.4"], ["0.5", "0.5"]],
    "emission": [["0.2", "0.4", "0.4"], ["0.5", "0.4", "0.1"]],
    "observations": ["three", "one", "three"],
}
FORWARD = "0.32 0.02\n0.0404 0.069\n0.023496 0.005066"
ALGORITHMS = ["viterbi", "forward", "backward"]


def random_tables(seed):
    dice = random.Random(seed)
    n_states, n_steps = dice.randint(1, 3), dice.randint(1, 4)

    def row():
        return [Fraction(dice.choice([0, 1, 2, 3, 7]), 7) for _ in range(n_states)]

    transition = [[row() for _ in range(n_states)] for _ in range(n_steps - 1)]
    return {"start": row(), "transition": transition, "likelihoods": [row() for _ in range(n_steps)], "end": row()}


def by_brute_force(tables, algorithm):
    start, transition, likelihoods, end = tables.values()

    def weight(first, path):
        """Of the moves from `first` on, and of the states that they enter."""
        moves = enumerate(itertools.pairwise(path), first)
        return math.prod(transition[step][i][j] * likelihoods[step + 1][j] for step, (i, j) in moves)

    def cell(step, state):
        if algorithm == "backward":
            rests = itertools.product(range(len(start)), repeat=len(likelihoods) - 1 - step)
            return sum(weight(step, (state, *rest)) * end[(state, *rest)[-1]] for rest in rests)
        paths = [(*way, state) for way in itertools.product(range(len(start)), repeat=step)]
        weights = [start[path[0]] * likelihoods[0][path[0]] * weight(0, path) for path in paths]
        return max(weights) if algorithm == "viterbi" else sum(weights)

    return [[cell(step, state) for state in range(len(start))] for step in range(len(likelihoods))]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_against_brute_force(algorithm):
    for seed in range(200 if IS_THOROUGH else 8):
        tables = random_tables(seed)
        table = by_brute_force(tables, algorithm)
        problem = oracle.Problem(**{**tables, "transition": tables["transition"] or [tables["start"]] * len(table[0])})
        assert oracle.diff(problem, table, tolerance=0, task=algorithm).verdict == "correct"
        with np.errstate(divide="ignore"):
            assert oracle.diff(problem, np.log(np.array(table, float)), task=f"log-{algorithm}").verdict == "correct"
        step = seed % len(table)
        table[step][-1] += Fraction(1, 10**60)
        report = oracle.diff(problem, table, tolerance=0, task=algorithm)
        assert (report.verdict, report.first_difference) == ("wrong-value", step)


@pytest.fixture
def marked(cli, write):
    def report(task, answer, *flags, problem=ICE_CREAM):
        return cli("diff", write(problem), "-", "--task", task, "-q", *flags, stdin=answer).out

    return report


@pytest.mark.parametrize(
    "answer",
    [
        FORWARD,
        "0.32 0.02\n0.040 0.069\n0.0235 0.0051",
        "32% 2%\n4.0% 6.9%\n2.3% 0.507%",
        "0,32;0,02\n0,04040;0,069\n0,023;0,005066",
        "0.320 0.020\n0.040 0.069\n0.023 0.005",
        "8/25 1/50\n101/2500 69/1000\n0.023496 5.066e-3",
        "hot 0.32 0.0404 0.023496\ncold 0.02 0.069 0.005066",
        "t=1 t=2 t=3\nCold: 0.02 0.069 0.005066\nHot: 0.32 0.0404 0.023496",
        ",three,one,three\nhot,0.32,0.0404,0.023496\ncold,0.02,0.069,0.005066",
        "step;3;2;1\nhot;0,023496;0,0404;0,32\ncold;0,005066;0,069;0,02",
        "step 0 1 2\nobserved three one three\nhot 0.32 0.0404 0.023496\ncold 0.02 0.069 0.005066",
        "| | 1 | 2 | 3 |\n|---|---|---|---|\n| hot | 0.32 | 0.0404 | 0.023496 |\n| cold | 0.02 | 0.069 | 0.005066 |",
        "cold hot\nthree 0.02 0.32\none 0.069 0.0404\nthree 0.005066 0.023496",
        "t hot cold\n3 0.023496 0.005066\n2 0.0404 0.069\n1 0.32 0.02",
    ],
)
def test_ways_to_write_a_table(marked, answer):
    assert marked("forward", answer).startswith("case 1: correct")


@pytest.mark.parametrize(
    "answer",
    [
        "cold 0.32 0.0404 0.023496\nhot 0.02 0.069 0.005066",
        "0.32 0.0404 0.023496\n0.02 0.069 0.005066",
        "warm 0.1 0.2 0.3\nhot 0.32 0.0404 0.023496\ncold 0.02 0.069 0.005066",
        "3 2 1\nhot 0.32 0.0404 0.023496\ncold 0.02 0.069 0.005066",
        "0.32 0.02\n0.0404 0.069\n0.0236 0.0051",
        "0.3 0.0\n0.0 0.1\n0.0 0.0",
        "0.32 0.02\n0.04 0.07\n0.00 0.00",
        "0.32 0.02\n0.0404 0.069\nnan inf",
        "0.32 0.02\n0.0404 -0.069\n-inf 1e9999",
        "",
    ],
)
def test_wrong_tables_fail(marked, answer):
    assert marked("forward", answer).startswith(("case 1: wrong-value", "case 1: malformed"))


@pytest.mark.parametrize(
    "answer",
    ["1.0e-9 0\n1.0e-18 0", "1.0e-9 0.0\n1.0e-18 2.0e-19", "0.000000001 0.000000000\n0.000000000 0.000000000"],
)
def test_zero_does_not_pass_for_a_small_cell(marked, answer):
    problem = {"start": [1, 1], "transition": [[1, 0], [0, 1]], "likelihoods": [["1e-9", "2e-10"], ["1e-9", "1e-9"]]}
    report = marked("viterbi", answer, problem=problem)
    assert "state 1 at step 0 (the 1st): it has 0, and should have 2e-10" in report and "too few digits" in report


def test_two_significant_digits_are_enough_whatever_they_are(marked):
    problem = {"start": [1, 1, 1], "transition": [[1] * 3] * 3, "likelihoods": [["6.04", "403.4", "0.123456"]]}
    assert "correct" in marked("forward", "6.0 403 0.123456", problem=problem)
    for wrong in "6 403 0.123456", "6.1 403 0.123456", "6.0 404 0.123456", "6.0 4e2 0.123456":
        assert "wrong-value" in marked("forward", wrong, problem=problem)


def test_a_table_of_zeros_gets_no_marks_for_method(marked):
    assert "5 more wrong cells do not follow" in marked("forward", "0 0\n0 0\n0 0")
    assert "5 more wrong cells do not follow" in marked("log-forward", "-inf -inf\n" * 3)


def test_a_fraction_is_corrected_with_a_fraction(marked):
    assert "it has 7/25, and should have 8/25" in marked("forward", FORWARD.replace("0.32", "7/25"))


def test_a_square_table_lies_as_its_labels_say():
    problem = oracle.Problem(**{**ICE_CREAM, "observations": ["three", "one"]})
    frame = pd.DataFrame([[0.32, 0.02], [0.0404, 0.069]], columns=["hot", "cold"])
    for table in frame, frame.T, frame.T[::-1]:
        assert oracle.diff(problem, table, task="forward").accepted
        assert oracle.diff(problem, table.to_string(), task="forward").accepted
    assert oracle.diff(problem, frame.T.to_numpy(), task="forward").causes == ["table-transposed"]


def test_one_slip_and_what_follows_from_it(marked):
    report = marked("forward", "0.32 0.02\n0.0504 0.069\n0.025896 0.005466")
    assert "hot at step 1 (the 2nd, observing one): it has 0.0504, and should have 0.0404" in report
    assert "(0.32 × 0.6 + 0.02 × 0.5) × 0.2 = (0.192 + 0.01) × 0.2 = 0.0404" in report
    assert "the other 2 wrong cells follow from that one slip" in report
    report = marked("forward", "0.32 0.02\n0.0504 0.069\n0.025896 0.005566")
    assert "1 more wrong cell does not follow" in report and "the next slip is cold at step 2" in report
    assert "every other cell is right" in marked("forward", FORWARD.replace("0.0404", "0.0440"))
    assert "keep more digits" in marked("forward", "0.32 0.02\n0.040 0.069\n0.0234 0.0051")


def test_a_backward_table_is_marked_from_its_end(marked):
    report = marked("backward", "0.1036 0.1155\n0.28 0.35\n1 1")
    assert "the first wrong cell is cold at step 1" in report and "follow from that one slip" in report


@pytest.mark.parametrize(
    ("task", "answer", "cause"),
    [
        ("viterbi", FORWARD, "sum-for-max"),
        ("forward", "0.32 0.02\n0.0384 0.064\n0.0128 0.0032", "best-path"),
        ("forward", "0.32 0.02\n0.04 0.085\n0.0232 0.00625", "transposed"),
        ("forward", "0.9412 0.0588\n0.3693 0.6307\n0.8226 0.1774", "rescaled"),
        ("backward", "0.03344 0.00905\n0.056 0.125\n0.4 0.1", "own-likelihood"),
        ("log-forward", FORWARD, "plain-for-log"),
        ("log-viterbi", "-0.495 -1.699\n-1.416 -1.194\n-1.893 -2.495", "base-10"),
    ],
)
def test_causes(marked, task, answer, cause):
    assert marked(task, answer).split("possible causes:")[1].split()[0] == cause


def test_cells_that_no_float_holds(marked, cli, write):
    problem = {"start": [1], "transition": [[1]], "likelihoods": [["1e-200"]] * 3}
    assert cli("solve", write(problem), "--task", "forward").out == "1e-200\n1e-400\n1e-600\n"
    assert "correct" in marked("forward", "1.00e-200\n1.00e-400\n1.00e-600", problem=problem)
    assert "wrong-value" in marked("forward", "1.00e-200\n1.00e-400\n1.00e-601", problem=problem)
    assert "underflow" in marked("forward", "1e-200\n0.0\n0.0", problem=problem)


def test_scores_that_no_decimal_holds(cli, write):
    problem = {"log_start": [0, "-3e100"], "log_transition": [[0, "-inf"], [-1, -2]], "log_likelihoods": [[-1, -1]] * 2}
    (case,) = cli("solve", write(problem), "--task", "log-viterbi", "--json").json["cases"]
    assert case["table"] == [[-1, -3e100], [-2, -3e100]]


@pytest.mark.parametrize("dtype", ["float64", "float32"] if IS_THOROUGH else ["float32"])
def test_a_hunt(dtype):
    def viterbi(case, plus=np.maximum):
        table = [case.log_start + case.log_likelihoods[0]]
        for likelihoods in case.log_likelihoods[1:]:
            table.append(plus.reduce(table[-1][:, None] + case.log_transition) + likelihoods)
        return np.array(table)

    oracle.assert_decoder(viterbi, task="log-viterbi", dtype=dtype, cases=6)
    with pytest.raises(AssertionError, match="sum-for-max"):
        oracle.assert_decoder(lambda case: viterbi(case, np.logaddexp), task="log-viterbi", dtype=dtype, cases=2)
