"""Where the verdicts on sums change: at caps, at the limits of a type, and at a tolerance's last digit."""

import math
import warnings
from fractions import Fraction

import forward_algorithms
import numpy as np
import pytest
from problems import NO_PATH

from hmm_verify import oracle
from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.lattice.trellis import Trellis, listed_transitions
from hmm_verify.exact.sums import path_sums
from hmm_verify.oracle.judging.sums.allowance import stored_error
from hmm_verify.oracle.judging.sums.rounding.chains import growth_of, most_added

pytestmark = pytest.mark.filterwarnings("ignore:.*cannot resolve this problem", "ignore:.*so few digits")
STAY = [[1, 0], [0, 1]]
THIRDS = oracle.Problem(start=[1, 2], transition=STAY, likelihoods=[[1, 1]] * 3)


def passes(problem, answer, task, **keywords):
    return oracle.diff(problem, answer, task=task, **keywords).accepted


def warns(problem, answer, task, **keywords):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert passes(problem, answer, task, **keywords)
    return bool(caught)


def logs(*values):
    return Table(np.array(values, float), True)


@pytest.mark.parametrize(
    ("tables", "growth", "n_added"),
    [
        ({}, 0, 2),
        ({"log_start": [1, 1]}, 1 + math.log(2), 2),
        ({"log_end": [3, -9]}, 3, 2),
        ({"log_likelihoods": [[2, -9], [-5, -9], [-9, 0.5]]}, 2.5, 2),
        ({"log_likelihoods": [[-1, -1]], "log_transition": [[5, 5], [5, 5]]}, 0, 2),
        ({"log_likelihoods": [[-1, -1]] * 2, "log_transition": [[5, 5], [1, 1]]}, 5 + math.log(2), 2),
        ({"log_transition": [[900, 900], [1, 1]]}, 3 * (900 + math.log(2)), 2),
        ({"log_transition": [[0, 0], [-9, -9]]}, 3 * math.log(2), 2),
        ({"log_transition": [[[4, "-inf"], [1, 1]], [[-5, -5], [-5, -5]], [[1, 1], [0, 0]]]}, 5 + math.log(2), 2),
        ({"log_start": [-5] * 3, "log_transition": [[-5] * 3] * 3, "log_likelihoods": [[0] * 3]}, 0, 3),
    ],
)
def test_how_far_the_log_of_a_sum_can_rise(tables, growth, n_added):
    falling = {"log_start": [-5, -5], "log_transition": [[-5, -5]] * 2, "log_likelihoods": [[-1, -1]] * 4}
    trellis = oracle.Problem(**falling | tables)._trellis
    assert (growth_of(trellis), most_added(trellis)) == (pytest.approx(growth), n_added)


@pytest.mark.parametrize(
    ("sources", "targets", "growth", "n_added"),
    [([0], [1], 1, 2), ([1, 1, 1], [0, 1, 3], 1 + math.log(3), 3), ([0, 1, 2, 3], [2, 2, 2, 2], 1, 4)],
)
def test_how_far_it_can_rise_along_arcs(sources, targets, growth, n_added):
    arcs, weights = listed_transitions(4, np.array(sources), np.array(targets), logs(*[1] * len(sources)))
    trellis = Trellis(logs(-5, -5, -5, -5), weights, logs([0] * 4, [0] * 4), listed=arcs)
    assert (growth_of(trellis), most_added(trellis)) == (pytest.approx(growth), n_added)


@pytest.mark.parametrize("level", [-300, 300])
@pytest.mark.parametrize("kind", ["constant", "confident"])
def test_a_named_type_passes_real_solvers_and_fails_a_hundred_times_their_error(kind, level):
    tables = forward_algorithms.model(kind, 2, 12, np.float32)
    tables["log_likelihoods"] += np.float32(level)
    problem = oracle.Problem(**tables)
    truth, worst = oracle.sum_paths(problem).log_total, 0
    for algorithm in forward_algorithms.ALGORITHMS:
        result = algorithm(*tables.values())
        assert passes(problem, result.log_total, "log-total", tolerance="float32")
        assert passes(problem, result.posteriors, "posteriors", tolerance="float32")
        worst = max(worst, abs(float(result.log_total) - truth), abs(np.spacing(result.log_total)))
    assert not passes(problem, truth + 100 * worst, "log-total", tolerance="float32")


def blind(dtype, n_steps=2, level=-1):
    """Its posteriors are 1/4, 3/4 and 0. A huge score that no path uses leaves only the caps of `auto`."""
    rows = np.array([[level, level, 1e30]] * n_steps, dtype)
    return oracle.Problem(
        start=np.array([0.25, 0.75, 0], dtype), transition=np.eye(3, dtype=dtype), log_likelihoods=rows
    )


@pytest.mark.parametrize(("dtype", "cap"), [(np.float64, 5e-5), (np.float32, 1e-3)])
@pytest.mark.parametrize(("share", "is_within"), [(0.98, True), (1.02, False)])
def test_the_caps_of_auto(dtype, cap, share, is_within):
    problem, off = blind(dtype), cap * share
    for sign in 1, -1:
        assert passes(problem, -2 + sign * off, "log-total") == is_within
        assert passes(problem, math.exp(-2 + sign * off), "total") == is_within
    assert passes(problem, [[0.25 + off / 4, 0.75 - off / 4, 0]] * 2, "posteriors") == is_within
    assert passes(problem, [[0.25, 0.75 - off / 100, off / 100]] * 2, "posteriors") == is_within
    nats = 2 * off if dtype == np.float64 else off
    for factor in math.exp(nats), math.exp(-nats):
        assert passes(problem, np.array([[0.25, 0.75, 0]] * 2) * factor, "posteriors") == is_within


def test_one_row_that_is_far_from_a_sum_of_1_fails_the_table():
    assert not passes(blind(np.float64), [[0.25, 0.75, 0], [0.5, 1.5, 0]], "posteriors")


def test_the_cap_on_a_huge_total_counts_roundings():
    dtype, roundings = np.float64, 9
    problem, log = blind(dtype, n_steps=10, level=-(2.0**50)), Fraction(-10 * 2**50)
    one_rounding = log * Fraction(float(np.finfo(dtype).eps)) / 2
    verdicts = [passes(problem, log + (roundings + more) * one_rounding, "log-total") for more in (Fraction(-1, 9), 1)]
    assert verdicts == [True, False]


@pytest.mark.parametrize(("dtype", "cap"), [(np.float64, "5e-5"), (np.float32, "1e-3")])
@pytest.mark.parametrize(("share", "verdict"), [("0.99", "near"), ("1.01", "suboptimal")])
def test_the_cap_on_a_posterior_path(dtype, cap, share, verdict):
    start = np.array([1, 1 + float(cap) * float(share), 0], dtype)
    problem = oracle.Problem(start=start, transition=np.eye(3, dtype=dtype), log_likelihoods=dtype([[0, 0, 1e30]]))
    assert oracle.diff(problem, [0], task="posterior-path").verdict == verdict


@pytest.mark.parametrize("sign", [1, -1])
def test_a_log_total_may_overflow_only_where_its_type_ends(sign):
    for log, overflows in (65_000, False), (66_000, True):
        problem = oracle.Problem(start=[1], transition=[[1]], log_likelihoods=[[sign * log]])
        assert passes(problem, sign * math.inf, "log-total", tolerance="float16") == overflows
        assert not passes(problem, sign * math.inf, "log-total", tolerance=1)
        assert not passes(problem, sign * math.inf, "total", tolerance="float16")
        for wrong in -sign * math.inf, math.nan:
            assert not passes(problem, wrong, "log-total", tolerance="float16")


def test_a_total_that_is_stored_in_a_half_type_is_allowed_that_rounding():
    problem = oracle.Problem(start=[1], transition=[[1]], log_likelihoods=[["-1000.2"]])
    assert [passes(problem, np.float16(log), "log-total") for log in (-1000, -1001)] == [True, False]
    assert not passes(problem, np.float32(-1000), "log-total")
    assert not passes(problem, np.float16(-1000), "log-total", tolerance="0.1")


@pytest.mark.parametrize("is_small", [True, False])
@pytest.mark.parametrize("tolerance", [Fraction(0), Fraction(1, 10**13), Fraction(1, 7), Fraction(10**6)])
def test_a_cell_is_held_to_the_last_digit_of_a_tolerance(monkeypatch, tolerance, is_small):
    monkeypatch.setattr(path_sums.PathSums, "is_small", is_small)
    hair, right = Fraction(1, 10**40), [Fraction(1, 3), Fraction(2, 3)]
    for sign in 1, -1:
        for excess in 0, hair:
            table = [right, right, [right[0], right[1] + sign * (tolerance + excess)]]
            report = oracle.diff(THIRDS, table, task="posteriors", tolerance=tolerance)
            assert (report.accepted, report.first_difference) == ((False, 2) if excess else (True, None))


def test_the_gaps_of_totals():
    assert oracle.diff(THIRDS, 3, task="total").gap == 0
    assert oracle.diff(THIRDS, 0.75, task="total").gap == pytest.approx(math.log(4))
    assert oracle.diff(THIRDS, -1, task="log-total").gap == pytest.approx(1 + math.log(3))
    assert oracle.diff(THIRDS, 3 + Fraction(3, 10**25), task="total").gap == pytest.approx(1e-25, rel=1e-6, abs=0)
    assert [oracle.diff(THIRDS, value, task="total").gap for value in (0, -1, math.nan)] == [None] * 3
    assert [oracle.diff(oracle.Problem(**NO_PATH), value, task="total").gap for value in (0, 1)] == [0, None]


def test_the_gap_and_first_difference_of_a_posterior_path():
    problem = oracle.Problem(start=[1, 1], transition=np.ones((2, 2)), likelihoods=[[1, 1], [2, 1], [9, 1]])
    for path, keywords, expected in [
        ([1, 0, 0], {}, ("optimal", 0, None)),
        ([1, 0, 0], {"tie": "lex-min"}, ("wrong-tie", 0, 0)),
        ([0, 0, 0], {"tie": "lex-min"}, ("optimal", 0, None)),
        ([0, 1, 1], {}, ("suboptimal", pytest.approx(0.8), 1)),
        ([0, 1, 1], {"tolerance": 0.5}, ("suboptimal", pytest.approx(0.8), 2)),
        ([0, 1, 0], {"tolerance": 0.5}, ("near", pytest.approx(1 / 3), 1)),
        ([0, 0], {}, ("malformed", None, None)),
    ]:
        report = oracle.diff(problem, path, task="posterior-path", **keywords)
        assert (report.verdict, report.gap, report.first_difference) == expected


def test_a_posterior_path_where_no_path_is_possible():
    reports = [oracle.diff(oracle.Problem(**NO_PATH), path, task="posterior-path") for path in ([0, 1], [], [0])]
    assert [report.verdict for report in reports] == ["no-path", "no-path", "malformed"]


def test_a_pass_warns_if_it_proves_little():
    right = np.array([[0.25, 0.75, 0]] * 2)
    coarse = blind(np.float32, level=-(2**18))  # float32s next to its log total are 1/16 apart
    assert [warns(coarse, -(2**19) + off, "log-total") for off in (0.099, 0.101, -0.101)] == [False, True, True]
    assert not warns(coarse, right + np.array([0.008, -0.008, 0]), "posteriors")
    assert warns(coarse, right + np.array([[0, 0, 0], [0.012, -0.012, 0]]), "posteriors")
    assert warns(blind(np.float32), right, "posteriors", tolerance="float32")
    assert warns(blind(np.float32), [0, 1], "posterior-path", tolerance="float32")
    assert not warns(blind(np.float32), [0, 1], "posterior-path", tolerance=1)
    assert not warns(THIRDS, "0.33 0.67\n" * 3, "posteriors")


def unlucky_sums(rows, lean):
    """The forward algorithm in logs, on two states with free moves. Every rounding is a float32's worst, one way."""

    def rounded(value):
        return value + lean * 2.0**-24 * abs(value)

    arriving, arrivals = 0.0, []
    for row in rows:
        arrivals.append(arriving)
        leaving = rounded(rounded(arriving + row) + 0.0)  # the likelihood, and then the transition
        arriving = rounded(np.logaddexp(*leaving))
    return np.array(arrivals), arriving


def test_a_solver_whose_every_rounding_is_the_worst_passes():
    rows = np.zeros((20, 2))
    rows[0], rows[-1] = 1000, -1000
    problem = oracle.Problem(log_start=[0, 0], log_transition=np.zeros((2, 2)), log_likelihoods=rows)
    forward, total = unlucky_sums(rows, lean=-1)
    backward, _ = unlucky_sums(rows[::-1], lean=1)
    posteriors = np.exp(forward[:, None] + rows + backward[::-1, None] - total)
    assert passes(problem, total, "log-total", tolerance="float32")
    assert passes(problem, posteriors, "posteriors", tolerance="float32")
    assert not passes(problem, 0.5 + 10 * (posteriors - 0.5), "posteriors", tolerance="float32")


def test_the_bound_on_our_own_floats_adds_little_to_a_small_problem():
    assert not passes(THIRDS, math.log(3) + 1e-11, "log-total")
    assert not passes(THIRDS, [[1 / 3 + 1e-11, 2 / 3 - 1e-11]] * 3, "posteriors")


def test_a_number_as_the_tolerance_forgives_no_printing():
    problem = oracle.Problem(start=[1], transition=[[1]], likelihoods=[["0.4623"]])
    assert passes(problem, "0.46", "total") and not passes(problem, "0.46", "total", tolerance="1e-3")


def test_an_answer_in_two_half_types_is_forgiven_the_coarser():
    assert stored_error("auto", frozenset(["float16", "bfloat16"])) == Fraction(1, 2**8)


def test_a_posterior_of_0_is_told_from_one_too_small_for_floats():
    for weight, is_zero in (0, True), ("1e-400", False):
        problem = oracle.Problem(start=[1, weight], transition=STAY, likelihoods=[[1, 1]])
        first = 1 / (1 + Fraction(weight))
        assert passes(problem, [[first, 0]], "posteriors", tolerance=0) == is_zero


def test_a_posterior_path_is_measured_by_posteriors_and_not_by_filtering():
    problem = oracle.Problem(start=[1, 1], transition=STAY, likelihoods=[[1, 1], [3, 1]])
    assert oracle.diff(problem, [1, 0], task="posterior-path").gap == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("weight", "task", "text", "has_few_digits"),
    [
        ("0.46", "total", "0.5", True),
        ("0.43", "total", "0.5", False),
        ("0.9", "total", "1", True),
        ("0.03", "total", "0.0", False),
        ("0.97", "log-total", "0.0", True),
    ],
)
def test_too_few_digits_are_blamed_only_if_they_are_the_right_ones(weight, task, text, has_few_digits):
    problem = oracle.Problem(start=[1], transition=[[1]], likelihoods=[[weight]])
    assert ("few-digits" in oracle.diff(problem, text, task=task).causes) == has_few_digits


def test_the_worst_cell_that_is_shown_is_a_wrong_one():
    table = [[0.26, 0.74, 0], [0.25, 0.75, 0.005]]
    assert oracle.diff(blind(np.float32, level=-(2**18)), table, task="posteriors")._finding.check.worst == (1, 2)


def test_only_a_failed_answer_gets_causes_and_remedies():
    assert oracle.diff(THIRDS, [[1 / 3, 2 / 3]] * 3, task="posteriors").causes == []
    assert oracle.diff(THIRDS, [1, 1, 1], task="posterior-path")._finding.passing_rules == []


def test_an_error_that_printing_explains_gets_no_warning():
    problem = oracle.Problem(start=["0.2549", "0.7451"], transition=STAY, likelihoods=[[1, 1]])
    assert not warns(problem, "0.26 0.74", "posteriors", tolerance="float16")


def test_a_pass_that_rests_on_few_digits_is_warned_of():
    """Float16s next to 2,000 are 1 apart."""
    assert not warns(blind(np.float32, level=-1000), np.float16(-2000), "log-total")
    with pytest.warns(oracle.ProblemWarning, match=r"so few digits that it passes though it is 0\.25 nats off"):
        assert passes(blind(np.float32, level=-1000.125), np.float16(-2000), "log-total")


def test_a_type_that_allows_a_probability_to_double_is_warned_of_and_not_advised():
    verdicts = set()
    for level in np.geomspace(1e5, 1e6, 12):
        problem = oracle.Problem(start=[1, 3], transition=STAY, log_likelihoods=[[-level, -level]] * 2)
        may_double = passes(problem, [[0.5, 0.75]] * 2, "posteriors", tolerance="float32")
        assert warns(problem, [[0.25, 0.75]] * 2, "posteriors", tolerance="float32") == may_double
        assert ("rounding" in oracle.diff(problem, [[0.251, 0.749]] * 2, task="posteriors").causes) != may_double
        verdicts.add(may_double)
    assert verdicts == {False, True}


@pytest.mark.parametrize("n_states", [1, 200])
def test_real_solvers_pass_where_the_logs_are_too_small_to_earn_any_allowance(n_states):
    tables = forward_algorithms.model("confident", n_states, 2, np.float32)
    problem = oracle.Problem(**tables)
    for algorithm in forward_algorithms.ALGORITHMS:
        assert passes(problem, algorithm(*tables.values()).log_total, "log-total")


@pytest.mark.parametrize(("off", "remedy"), [(1e-15, "float64"), (2e-12, "float32"), (1e-3, None)])
def test_a_type_is_offered_only_if_it_would_pass_as_the_tolerance(off, remedy):
    """The log total is log 3. Float64 is allowed 7e-13 of it, and float32 2^29 times that."""
    report = oracle.diff(THIRDS, math.log(3) + off, task="log-total", tolerance=0)
    assert report._finding.passing_type == remedy
