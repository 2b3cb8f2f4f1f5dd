"""Counts and gradients just within and just past each thing that docs/reference/counts.md allows them."""

import math
from fractions import Fraction

import numpy as np
import pytest

from hmm_verify import oracle
from hmm_verify.oracle.judging.sums.allowance import Allowance, Rounding

pytestmark = pytest.mark.filterwarnings("ignore::hmm_verify.oracle.ProblemWarning")

START = [0.25, 0.25, 0.499, 0.001, 0]


def staying(start=START, n_steps=1, **keywords):
    """A path never leaves its state, so each state's count is `start` at every step."""
    likelihoods = np.ones((n_steps, len(start)))
    return oracle.Problem(start=start, transition=np.eye(len(start)), likelihoods=likelihoods, **keywords)


def report(problems, **keywords):
    """It is empty for a pass."""
    try:
        oracle.assert_gradients(problems, **keywords)
    except AssertionError as error:
        return str(error)
    return ""


@pytest.fixture
def allow(monkeypatch):
    """Sets what rounding explains, in proportion to a cell and to a row. With `by_step`, that is for each step."""

    def allow(cell, row, by_step=False):
        def growing(rounding, passes):
            times = rounding.sums.n_steps if by_step else 1
            return [Allowance(Fraction(0), cell * times, 0, 0, row_of_counts=row * times, unit=0)]

        monkeypatch.setattr(Rounding, "_growing", growing)

    return allow


@pytest.mark.parametrize("scale", [1, -4, 0.001])
@pytest.mark.parametrize(
    ("within", "past", "message"),
    [
        ([0.049, 0, 0, 0, 0], [0.051, 0, 0, 0, 0], "wrong in 1 of"),
        ([0.04, -0.04, 0.069, 0, 0], [0.04, -0.04, 0.071, 0, 0], "add up to too much in 1 row"),
        ([0, 0, 0, 0.0019, 0], [0, 0, 0, 0.0021, 0], "wrong in 1 of"),  # it is allowed as much as 0.01 is
        ([0, 0, 0, 0, 0.00009], [0, 0, 0, 0, 0.00011], "wrong in 1 of"),  # where the truth is 0
        ([0, 0, 0, -0.00109, 0], [0, 0, 0, -0.00111, 0], "wrong in 1 of"),  # the wrong sign
    ],
)
def test_a_cell_and_a_row(allow, scale, within, past, message):
    allow(cell=0.2, row=0.15)
    assert not report(staying(), scales=scale, log_start=scale * np.add(START, within))
    assert message in report(staying(), scales=scale, log_start=scale * np.add(START, past))


def test_a_small_row_is_allowed_as_much_as_one_of_a_hundredth(allow):
    allow(cell=0.2, row=0.15)
    problem = staying([0.999, 0.001], n_steps=2)
    assert not report(problem, log_transition=[[0.999, 0], [0, 0.0024]])
    assert report(problem, log_transition=[[0.999, 0], [0, 0.0026]])


def test_a_difference_is_allowed_as_much_as_both_its_terms_and_may_change_sign(allow):
    """The path starts in state 0, which has a count of 0.9."""
    allow(cell=0.1, row=1)
    assert not report(staying([0.9, 0.1]), paths=[0], log_start=[0.1 - 0.189, -0.1])
    assert report(staying([0.9, 0.1]), paths=[0], log_start=[0.1 - 0.191, -0.1])


@pytest.mark.parametrize(("other", "passes"), [(0.0049, True), (0.0051, False)])
def test_a_row_of_zeros_passes_only_for_a_hundredth_of_its_size(allow, other, passes):
    """The true row is `other` and -`other`, and its terms add up to 2."""
    allow(cell=1, row=1)
    problem = staying([1 - 2 * other, 2 * other])
    assert (not report(problem, paths=[0], log_start=[0, 0])) == passes


@pytest.mark.parametrize(
    ("roundings", "tolerance", "passes"), [(2, None, True), (4, None, False), (1, "float32", False)]
)
def test_auto_forgives_two_roundings_in_a_half_type(allow, roundings, tolerance, passes):
    allow(cell=0, row=0)
    stored = np.float16([0.5 * (1 - roundings * 2**-11), 0.5])
    assert (not report(staying([0.5, 0.5]), tolerance=tolerance, log_start=stored)) == passes


@pytest.mark.parametrize(("dtype", "count", "passes"), [("f2", 5e-8, True), ("f2", 7e-8, False), ("f4", 5e-8, False)])
def test_float16_may_lose_what_is_below_its_least_number(allow, dtype, count, passes):
    allow(cell=0, row=0)
    problem = oracle.Problem(start=[1], transition=[[1]], likelihoods=[[1]])
    assert (not report(problem, scales=count, log_start=np.zeros(1, dtype))) == passes


def test_printing_is_forgiven_half_of_the_last_digit(allow):
    allow(cell=0, row=0)
    assert oracle.diff(staying(["0.3349", "0.6651"]), "start: 0.33 0.67", task="counts")
    assert not oracle.diff(staying(["0.3351", "0.6649"]), "start: 0.33 0.67", task="counts")


@pytest.mark.parametrize(("roundings", "passes"), [(7.9, True), (8.1, False)])
def test_each_problem_that_shares_a_table_is_one_more_rounding(allow, roundings, passes):
    allow(cell=0, row=0)
    problems = [staying([0.5, 0.5], precision="bfloat16")] * 8
    assert (not report(problems, log_start=[4 * (1 + roundings / 256), 4])) == passes


@pytest.mark.parametrize("counts", [[0, 0], [-1, 130]])
def test_no_number_of_problems_excuses_a_row_of_zeros_or_the_wrong_sign(allow, counts):
    """260 roundings in bfloat16 come to more than all of each count, which is 130."""
    allow(cell=1, row=1)
    assert not oracle.diff([staying([0.5, 0.5], precision="bfloat16")] * 260, {"start": counts}, task="counts")


@pytest.mark.parametrize("lengths", [(1, 3), (3, 1)])
def test_a_shared_table_is_allowed_the_most_that_any_of_its_problems_is(allow, lengths):
    allow(cell=0.01, row=0.01, by_step=True)
    problems = [staying([0.5, 0.5], n_steps) for n_steps in lengths]
    assert not report(problems, scales=[1, 3], log_start=[2.059, 2])
    assert "rounding explains 0.03 of a row" in report(problems, scales=[1, 3], log_start=[2.061, 2])


@pytest.mark.parametrize(("count", "times"), [(1, 2), (0.01, 4), (1e-6, 8)])
def test_baum_welch_is_allowed_twice_as_much_and_more_for_a_rare_state(allow, count, times):
    allow(cell=0.01, row=1)
    problem = oracle.Problem(start=[1 - count, count], transition=[[0.5, 0.5]] * 2, likelihoods=np.ones((2, 2)))
    for excess, passes in (0.99, True), (1.01, False):
        answer = {"transition": [[0.5, 0.5], [0.5 + 0.005 * times * excess, 0.5]]}
        assert oracle.diff(problem, answer, task="baum-welch").accepted == passes


@pytest.mark.parametrize(
    ("precision", "least"), [("float64", 1e-270), ("float32", 1e-30), ("bfloat16", 1e-30), ("float16", 1e-3)]
)
def test_baum_welch_may_lose_a_row_that_its_type_cannot_hold(precision, least):
    for count, passes in (0.9 * least, True), (1.1 * least, False):
        problem = staying([1, count], n_steps=2, precision=precision)
        assert oracle.diff(problem, {"transition": [[1, 0], [math.nan] * 2]}, task="baum-welch").accepted == passes
