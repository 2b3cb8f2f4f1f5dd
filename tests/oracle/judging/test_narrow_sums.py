"""In a narrow type, `auto` passes every correct way of summing, and fails what is plainly wrong.

tests/tools/false_alarms.py runs the first of these at full size, with torch and JAX.
"""

import functools
import warnings

import narrow_graphs
import narrow_sums
import numpy as np
import pytest

from hmm_verify import oracle
from hmm_verify.oracle.judging.sums import allowance
from hmm_verify.oracle.judging.sums.rounding import chains

pytestmark = pytest.mark.filterwarnings("ignore::hmm_verify.oracle.ProblemWarning")
TYPES = ["auto", "float64", "float32", "float16", "bfloat16"]
STAY = np.eye(3, dtype=np.float32)


def warning_of(problem, answer, task, **keywords):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        oracle.assert_correct(problem, answer, task=task, **keywords)
    return " ".join(str(each.message) for each in caught)


@pytest.mark.parametrize("kind", narrow_sums.KINDS)
@pytest.mark.parametrize(
    ("precision", "n_states", "n_steps"),
    [("float32", 2, 1), ("float32", 5, 60), ("float16", 4, 20), ("bfloat16", 8, 9)],
)
def test_no_false_alarm(kind, precision, n_states, n_steps):
    case = narrow_sums.example(kind, n_states, n_steps, precision=precision)
    for name, way in narrow_sums.ways(precision, with_libraries=False).items():
        answers = narrow_sums.answers(case, way, precision)
        if "posteriors" in answers:
            answers["counts"] = {"likelihoods": answers["posteriors"]}
        for task, answer in answers.items():
            report = oracle.diff(case.problem, answer, task=task)
            assert report.accepted, f"{name}: {report}"


@pytest.mark.parametrize("kind", narrow_graphs.KINDS)
@pytest.mark.parametrize(("precision", "size"), [("float32", 20), ("bfloat16", 5)])
def test_no_false_alarm_on_a_graph(kind, precision, size):
    problem, *case = narrow_graphs.example(kind, size, precision=precision)
    for add in narrow_graphs.ADDS.values():
        for task, answer in narrow_graphs.answers(*case, add, precision).items():
            oracle.assert_correct(problem, answer, task=task)
            oracle.assert_correct(problem, answer, task=task, tolerance=precision)


def test_auto_is_sharp_on_a_long_graph():
    problem, *case = narrow_graphs.example("pieces", 150)
    assert not oracle.diff(problem, oracle.sum_paths(problem).log_total + 0.05, task="log-total")
    problem, *case = narrow_graphs.example("dtw", 100)
    ranked = [each.path for each in oracle.solve(problem).ranked(10)]
    assert oracle.diff(problem, narrow_graphs.best_paths(*case, 5), top=5) and not oracle.diff(
        problem, ranked[5:], top=5
    )


@pytest.fixture
def short_replays(monkeypatch):
    """Only the first steps are replayed, as on a far larger problem."""
    monkeypatch.setattr(allowance, "MOST_WORK", 10**6)


@functools.cache
def speech():
    """Its log total is near -8,500, as with 1,024 labels."""
    case = narrow_sums.example("ctc", 40, 1500, n_labels=256)
    return case, oracle.sum_paths(case.problem)


def test_at_1500_frames_a_real_solver_passes_and_half_a_nat_fails(short_replays):
    case, truth = speech()
    total, posteriors = narrow_sums.in_logs(case, "float32")
    assert abs(total - truth.log_total) > 1e-3
    assert oracle.diff(case.problem, total, task="log-total") and oracle.diff(
        case.problem, posteriors, task="posteriors"
    )
    report = oracle.diff(case.problem, truth.log_total - 0.5, task="log-total")
    assert report.verdict == "wrong-value" and "times what correct float32 solvers lose here" in str(report)


def test_at_1500_frames_half_the_posteriors_fail(short_replays):
    case, truth = speech()
    noise = 1 + 1e-3 * np.random.default_rng(0).normal(size=truth.posteriors.shape)
    report = oracle.diff(case.problem, truth.posteriors * noise / 2, task="posteriors")
    assert (report.verdict, report.causes) == ("wrong-value", ["unnormalised"])


@pytest.mark.parametrize("row_sum", [5.5, -3.5])
def test_small_errors_in_5000_labels_add_up(row_sum):
    case = narrow_sums.example("ctc", 10, 20, n_labels=5000)
    wrong = oracle.sum_paths(case.problem).posteriors + (row_sum - 1) / 5000
    for tolerance in "auto", "float32", "bfloat16":
        report = oracle.diff(case.problem, wrong, task="posteriors", tolerance=tolerance)
        assert report.verdict == "wrong-value" and f"and the entries to {row_sum}" in str(report)
    assert "errors add up to 4.5" in warning_of(case.problem, wrong, "posteriors", tolerance="1e-3")


@functools.cache
def ring():
    """Every state is about as probable as any other, but for a tenth of them, which are a thousand times less so."""
    arcs = [[state, (state + step) % 2000, 0.5] for state in range(2000) for step in (0, 1)]
    logs = np.float32(np.random.default_rng(0).normal(-50_000, 0.1, (4, 2000)))
    logs[-1, ::10] -= 7
    return oracle.Problem(start=np.linspace(1, 1.1, 2000), arcs=arcs, log_likelihoods=logs)


def test_a_table_of_zeros_fails_on_a_ring():
    for tolerance in TYPES:
        assert not oracle.diff(ring(), np.zeros((4, 2000)), task="posteriors", tolerance=tolerance)


def test_a_row_fails_by_its_summed_error_though_no_cell_does():
    wrong = oracle.sum_paths(ring()).posteriors * np.resize([1.5, 1.5, 0.5, 0.5], 2000)
    report = oracle.diff(ring(), wrong, task="posteriors")
    assert str(report).startswith("wrong-value: the errors add up to too much in 4 of 4 rows, from step 0")
    assert "errors add up to 0." in warning_of(ring(), wrong, "posteriors", tolerance="float32")


def test_a_far_less_probable_state_is_warned_of_though_the_difference_is_small():
    path = np.append(oracle.sum_paths(ring()).posteriors[:3].argmax(axis=1), 0)
    assert oracle.diff(ring(), path, task="posterior-path").verdict == "suboptimal"
    assert "times less probable than the best" in warning_of(ring(), path, "posterior-path", tolerance="float32")


@pytest.mark.parametrize("tolerance", TYPES)
@pytest.mark.parametrize("row", [[1.02, -0.02, 0], [0.97, 0.01, 0.02]])
def test_no_type_excuses_a_negative_entry_or_weight_on_what_is_impossible(tolerance, row):
    problem = oracle.Problem(start=[99, 1, 0], transition=STAY, log_likelihoods=np.full((1, 3), -1e15, np.float32))
    assert oracle.diff(problem, [[0.99, 0.01, 0]], task="posteriors", tolerance=tolerance)
    report = oracle.diff(problem, [row], task="posteriors", tolerance=tolerance)
    assert not report.accepted and "rounding excuses no negative entry" in str(report)


def test_a_chain_of_logaddexp_over_512_sticky_states_passes(short_replays):
    case = narrow_sums.example("sticky", 512, 100)
    column, matrix = case.chain.start + case.chain.rows[0], case.chain.matrix
    for row in case.chain.rows[1:]:
        column = np.logaddexp.reduce(column[:, None] + matrix, axis=0) + row
    total, truth = np.logaddexp.reduce(column), oracle.sum_paths(case.problem).log_total
    assert abs(total - truth) > 0.1
    for tolerance in "auto", "float32":
        assert "cannot resolve this problem" in warning_of(case.problem, total, "log-total", tolerance=tolerance)


def test_a_report_speaks_of_rounding_only_where_it_comes_near():
    case = narrow_sums.example("dense", 4, 100)
    truth = oracle.sum_paths(case.problem)
    near, far = (str(oracle.diff(case.problem, truth.log_total + off, task="log-total")) for off in (0.0012, 5))
    assert all(words in near for words in ("allowance  0.001 nats", "float32 solvers lose"))
    assert "would pass" not in near  # the worst case would excuse it, but no correct solver is that far off
    far += str(oracle.diff(case.problem, truth.posteriors[::-1], task="posteriors"))
    assert not any(words in far for words in ("allowance", "solvers lose", "would pass", "rounding"))


def test_a_pass_within_the_cheapest_estimate_replays_nothing(monkeypatch):
    monkeypatch.setattr(chains.ChainProfile, "replayed_losses", None)
    monkeypatch.setattr(chains.ChainProfile, "counted_logs", None)
    case = speech()[0]
    assert "or more, for float32" in str(oracle.diff(case.problem, speech()[1].log_total + 0.02, task="log-total"))


def test_too_few_digits_are_not_called_an_error():
    problem = oracle.Problem(start=[1], transition=[[1]], likelihoods=[["0.028562"]])
    assert oracle.diff(problem, "0.029", task="total")
    report = oracle.diff(problem, "0.03", task="total")
    assert report.causes == ["few-digits"] and "too few digits" in str(report) and "too high" not in str(report)
