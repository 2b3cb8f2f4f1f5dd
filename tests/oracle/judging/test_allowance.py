"""The allowance for sums against the formulas of docs/sums-rounding.md, and tables at the edge of it."""

import math
import warnings
from fractions import Fraction

import numpy as np
import pytest

from hmm_verify import oracle
from hmm_verify.oracle.api.problem import unwrap
from hmm_verify.oracle.judging.sums import allowance
from hmm_verify.oracle.judging.sums.allowance import Allowance, Rounding, working_type
from hmm_verify.oracle.judging.sums.rounding.chains import ChainProfile
from hmm_verify.oracle.judging.sums.rounding.profile import Losses
from hmm_verify.oracle.judging.sums.solving import solve_sums

U = 2.0**-24


def staying(start, level=0.0, n_steps=2):
    """Its posteriors are `start` at every step, and its log total is `level` × `n_steps`."""
    logs = np.full((n_steps, len(start)), level, np.float32)
    return oracle.Problem(start=start, transition=np.eye(len(start)), log_likelihoods=logs, precision="float32")


def rounding_of(problem, float_type="float32"):
    return Rounding(solve_sums(unwrap(problem)).all_paths, float_type, is_auto=True)


@pytest.mark.parametrize(("level", "growth", "loss"), [(-500, 0, 1000), (3, 6, 0)])
def test_the_worst_case(level, growth, loss):
    n_roundings, size = (2 + 1) * (2 + 3) + 2, growth + loss + math.log(2) + 1 + 3
    found = rounding_of(staying([0.25, 0.75], level)).worst_case
    assert 1 <= found.total / (U * n_roundings * size) < 1.1  # it is rounded up to two digits
    proportion = math.expm1(2 * U * n_roundings * (size + math.log(100)))
    assert found[1:] == pytest.approx((proportion, proportion, 0, proportion, U), rel=1e-6)


def losing(monkeypatch, level, work=1, **losses):
    """Over 99 steps, with Σc² = 900, so that σ is 10 spacings. Its replays lose as much as is given."""
    replays = []

    def replayed_losses(profile, log_total, float_type, most_work):
        replays.append(most_work)
        return Losses(**losses)

    monkeypatch.setattr(ChainProfile, "replayed_losses", replayed_losses)
    monkeypatch.setattr(ChainProfile, "repeats", lambda profile, spacing: 900)
    monkeypatch.setattr(ChainProfile, "work", work)
    return rounding_of(staying([1 / 16] * 16, level, n_steps=99)), replays


@pytest.mark.parametrize(
    ("level", "losses", "nats", "cell", "row", "row_of_counts"),
    [
        (-0.5, {}, 1e-3, 1e-3, 1e-3, math.expm1(1e-3)),
        (-100, {}, 40 / 1024, 40 / 1024, 40 / 1024, math.expm1(40 / 1024)),
        (-100, {"largest_sum": 20_000}, 80 / 1024, 80 / 1024, 80 / 1024, math.expm1(80 / 1024)),
        (-1000, {}, 40 / 128, 0.1, 0.1, 0.25),
        (-1000, {"total": 0.2, "cell": 0.1, "row": 0.05}, 0.6, math.expm1(0.3), 0.15, math.expm1(0.6)),
        (-1000, {"total": 0.09}, 40 / 128, 0.1, 0.1, math.expm1(0.27 + 2 / 128)),
        (-1000, {"row": 0.2}, 40 / 128, 0.1, 0.6, 0.6),
        (-4000, {}, 40 / 32, 0.1, 0.1, 0.25),
        (-1000, {"guessed_total": 0.2}, 0.6, 0.1, 0.1, 0.25),
    ],
)
def test_what_auto_allows(monkeypatch, level, losses, nats, cell, row, row_of_counts):
    found = losing(monkeypatch, level, **losses)[0].widest
    assert 1 <= found.total / Fraction(str(nats)) < 1.1
    assert found[1:] == pytest.approx((cell, row, nats, row_of_counts, U))
    assert found.unnormalised[1:4] == pytest.approx((cell + math.expm1(nats), row_of_counts, 0))


def test_auto_never_allows_more_than_the_worst_case(monkeypatch):
    rounding = losing(monkeypatch, -100, total=50, cell=50, row=50)[0]
    assert rounding.widest == rounding.worst_case
    rounding = losing(monkeypatch, -100, total=50)[0]
    assert rounding.widest.factor == pytest.approx(2 * rounding.worst_case.total)


@pytest.mark.parametrize(
    ("error", "passes", "n_replays"), [(0.3, True, 0), (0.5, True, 2), (17, False, 2), (19, False, 1)]
)
def test_a_long_replay_is_made_only_if_it_could_matter(monkeypatch, error, passes, n_replays):
    rounding, replays = losing(monkeypatch, -1000, work=10**6, total=0.2)
    assert bool(rounding.accepting(lambda found: error <= found.total)) == passes
    assert replays == [5 * 10**5, 2 * 10**7][:n_replays]


def test_nothing_is_replayed_where_float64_is_lost_too():
    logs = np.float32([[0, 1], [-1e30, -1e30], [2, 0]])
    problem = oracle.Problem(start=[1, 1], transition=[[3, 1], [1, 2]], log_likelihoods=logs, precision="float32")
    assert rounding_of(problem).losses == Losses()
    assert rounding_of(staying([0.25, 0.75], -1e9)).losses.row > 0.1


def test_the_type_that_a_solver_is_taken_to_work_in():
    cases = [("float64", "float64"), ("float64", "float16"), ("bfloat16", "float32")]
    assert [working_type(own, frozenset([given])) for own, given in cases] == ["float64", "float32", "bfloat16"]
    assert [rounding_of(staying([1]), name).is_estimated for name in ("float64", "float32")] == [False, True]


def test_what_a_cell_a_row_and_stray_weight_are_allowed():
    found = Allowance(total=0, cell=0.5, row=0.25, factor=0, row_of_counts=0, unit=1e-4)
    assert found.of_cells(np.array([0, 2])) == pytest.approx([0.0052, 1.0002])
    assert found.of_rows(2) == pytest.approx(0.5002)
    strays = np.array([[29, 0], [31, 0], [16, 16], [20, 14]]) * 1e-5
    assert found.stray_cells(strays).tolist() == [[False, False], [True, False], [True, True], [True, False]]


@pytest.fixture
def judged(monkeypatch):
    """A report and its warnings, when a cell may be off by 0.2 of itself, a row by 0.15, and its sum by e^0.3."""

    def judge(answer, task="posteriors", start=(0.25, 0.25, 0.5, 0), **keywords):
        given = Allowance(Fraction(3, 10), cell=0.2, row=0.15, factor=0.3, row_of_counts=0.25, unit=U)
        monkeypatch.setattr(allowance.Rounding, "_growing", lambda rounding, passes: [given])
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            report = oracle.diff(staying(list(start), -1e6), answer, task=task, **keywords)
        return report, " ".join(str(each.message) for each in caught)

    return judge


RIGHT = [0.25, 0.25, 0.5, 0]


@pytest.mark.parametrize(
    ("row", "warning"),
    [
        ([0.259, 0.241, 0.5, 0], ""),
        ([0.261, 0.239, 0.5, 0], "a probability that is off by 0.011,"),
        ([0.299, 0.201, 0.5, 0], "a probability that is off by 0.049,"),
        ([0.287, 0.287, 0.426, 0], "a row whose errors add up to 0.15,"),
        ([0.33, 0.33, 0.66, 0], "a row whose errors add up to 0.32,"),
        ([0.25, 0.25, 0.5, 9e-5], ""),
    ],
)
def test_rows_that_pass(judged, row, warning):
    report, warned = judged([RIGHT, row])
    assert (report.verdict, report.first_difference, report.causes) == ("correct", None, [])
    assert warning in warned and bool(warned) == bool(warning)


@pytest.mark.parametrize(
    ("row", "first", "worst"),
    [
        ([0.301, 0.199, 0.5, 0], 0, 0),
        ([0.25, 0.195, 0.555, 0], 1, 1),
        ([0.288, 0.288, 0.424, 0], 2, 2),
        ([0.34, 0.34, 0.68, 0], 0, 2),
        ([0.18, 0.18, 0.36, 0], 0, 2),
        ([0.25, 0.25, 0.5, 1.1e-4], 3, 3),
        ([0.25, 0.25, 0.5, -1.1e-4], 3, 3),
        ([0.25, math.nan, 0.5, 0], 1, 1),
        ([0.25, math.inf, 0.5, 0], 1, 1),
        ([0, 0, 0, 0], 0, 2),
    ],
)
def test_rows_that_fail(judged, row, first, worst):
    report, warned = judged([RIGHT, row])
    assert (report.verdict, report.first_difference, warned) == ("wrong-value", 1, "")
    assert (report._finding.check.first, report._finding.check.worst) == ((1, first), (1, worst))


def test_a_negative_entry_fails_though_it_is_close(judged):
    start = (0.9995, 0.0005)
    assert judged([[0.9995, 0.0009]] * 2, start=start)[0] and not judged([[0.9995, -0.0002]] * 2, start=start)[0]


def test_a_row_with_no_weight_fails_however_much_is_allowed():
    problem = staying([0.25, 0.75], -1e9)
    with pytest.warns(oracle.ProblemWarning):
        assert oracle.diff(problem, [[0.25, 0.75], [0.01, 0.01]], task="posteriors", tolerance="float32")
    assert not oracle.diff(problem, [[0.25, 0.75], [0, 0]], task="posteriors", tolerance="float32")


def test_a_table_that_is_stored_in_a_half_type_is_forgiven_just_that():
    problem, right = staying([0.3, 0.7, 0]), np.float16([[0.3, 0.7, 0]] * 2)
    assert oracle.diff(problem, right, task="posteriors") and not oracle.diff(
        problem, np.float32(right), task="posteriors"
    )
    assert not oracle.diff(problem, right + np.float16([1e-3, -1e-3, 0]), task="posteriors")


@pytest.mark.parametrize(
    ("off", "tolerance", "warns"), [(0.004, 0.005, False), (0.006, 0.007, True), (0.006, 0.02, False)]
)
def test_a_number_as_the_tolerance_warns_of_a_row_that_is_far_off(judged, off, tolerance, warns):
    report, warned = judged(np.full((2, 20), 0.05 + off), start=[0.05] * 20, tolerance=tolerance)
    assert report.accepted and ("errors add up to 0.12" in warned) == bool(warned) == warns


def test_only_a_table_of_the_right_shape_or_none_passes_where_no_path_is_possible(judged):
    verdicts = [judged(answer, start=(0, 0))[0].verdict for answer in ([], [[1, 0]] * 2, [[1, 0]], "what")]
    assert verdicts == ["no-path", "no-path", "malformed", "malformed"]
    assert [judged(answer)[0].verdict for answer in ([], [RIGHT])] == ["malformed"] * 2
    assert judged([RIGHT])[0].causes == []


@pytest.mark.parametrize(
    ("start", "verdict", "warning"),
    [
        ((0.497, 0.503), "near", ""),
        ((0.46, 0.54), "near", "whose posterior is 0.08 below the best"),
        ((0.45, 0.55), "suboptimal", ""),
    ],
)
def test_a_posterior_path_may_lose_a_cell_s_proportion(judged, start, verdict, warning):
    report, warned = judged([1, 0], "posterior-path", start)
    assert (report.verdict, report.first_difference) == (verdict, 1)
    assert warning in warned and bool(warned) == bool(warning)
    assert report._finding.largest_ratio == pytest.approx(start[1] / start[0]) and report._finding.is_close


def test_a_total_is_held_to_the_allowance_on_both_sides(judged):
    verdicts = [judged(-2e6 + off, "log-total")[0].verdict for off in (-0.31, -0.29, 0.29, 0.31)]
    assert verdicts == ["wrong-value", "correct", "correct", "wrong-value"]


@pytest.mark.parametrize(("task", "right"), [("log-total", 0.0), ("posteriors", np.array([[0.25, 0.75]] * 2))])
def test_rounding_is_blamed_only_if_solvers_really_lose_as_much(task, right):
    problem = oracle.Problem(start=[0.25, 0.75], transition=np.eye(2), likelihoods=np.ones((2, 2)))
    near, far = (oracle.diff(problem, right + off, task=task) for off in (1e-7, 1e-2))
    assert "rounding" in near.causes and "it would pass with tolerance float32" in str(near)
    assert not far.accepted and "rounding" not in far.causes


def test_a_total_is_held_exactly_to_a_number(judged):
    for task, right in ("total", 1), ("log-total", 0):
        answers = right, right + Fraction(1, 10**30), right - Fraction(1, 10**30)
        verdicts = [oracle.diff(staying([0.25, 0.75]), each, task=task, tolerance=0).accepted for each in answers]
        assert verdicts == [True, False, False]
    assert [judged(log, "log-total", (0, 0))[0].accepted for log in (-math.inf, math.inf, 0)] == [True, False, False]
    assert "solvers lose" not in str(judged(0, "log-total", (0, 0))[0])


def test_a_posterior_path_is_held_exactly_to_a_number(judged):
    reports = [judged([0, 1], "posterior-path", (0.375, 0.625), tolerance=each)[0] for each in (0.25, 0.24)]
    assert [report.verdict for report in reports] == ["near", "suboptimal"]


def test_a_posterior_path_is_described_by_its_worst_step(judged):
    problem = oracle.Problem(start=[1, 1], transition=np.ones((2, 2)), likelihoods=[[10, 11], [10, 40]])
    assert oracle.diff(problem, [0, 0], task="posterior-path")._finding.largest_ratio == pytest.approx(4)
    starts = (0.26, 0.74), (0.24, 0.76)  # their ratios are on either side of 1 + 10 × 0.2
    assert ["allowance" in str(judged([0, 0], "posterior-path", start)[0]) for start in starts] == [True, False]


@pytest.mark.parametrize(("lead", "is_blamed"), [(1e-7, True), (1e-2, False)])
def test_rounding_is_blamed_for_a_posterior_path_only_if_it_is_close(lead, is_blamed):
    problem = oracle.Problem(start=[1, 1 + lead], transition=np.eye(2), log_likelihoods=[[-1, -1], [0, 0]])
    report = oracle.diff(problem, [0, 0], task="posterior-path", tolerance=0)
    assert not report.accepted and ("rounding" in report.causes) == is_blamed
    assert oracle.diff(problem, [1, 1], task="posterior-path").causes == []


def test_a_report_shows_the_allowance_only_within_ten_times_of_it(judged):
    totals = [judged(-2e6 + off, "log-total")[0] for off in (2.9, 3.1, math.nan)]
    tables = [judged([RIGHT, [0.25, 0.25, 0.5 + off, 0]])[0] for off in (2.4, 2.6)]
    assert ["allowance" in str(report) for report in totals + tables] == [True, False, False, True, False]
    assert [report.gap for report in tables] == pytest.approx([2.4, 2.6])


def test_what_printing_cut_off_is_taken_from_each_cell_s_error_and_no_more(judged):
    """Each printed cell may be 0.005 off."""
    start = (0.25, 0.25, 0.25, 0.25)
    rows = "0.29 0.29 0.21 0.21\n", "0.30 0.30 0.20 0.20\n"
    assert [judged(row * 2, start=start)[0].accepted for row in rows] == [True, False]
    assert "a probability that is off by 0.015," in judged("0.27 0.23 0.25 0.25\n" * 2, start=start)[1]
