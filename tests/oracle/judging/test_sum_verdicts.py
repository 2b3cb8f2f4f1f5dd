"""Verdicts on totals, tables and posterior paths, and the causes that are given for wrong ones."""

import doctest
import itertools
import math
from dataclasses import replace
from fractions import Fraction

import forward_algorithms
import numpy as np
import pytest
from effort import if_thorough
from problems import NO_PATH

from hmm_verify import oracle
from hmm_verify.exact.sums import lattice_sums
from hmm_verify.oracle.api import sums as public_sums
from hmm_verify.oracle.api.problem import unwrap, wrap
from hmm_verify.oracle.judging.faults.catalogue import MEANINGS

pytestmark = pytest.mark.filterwarnings("ignore:.*cannot resolve this problem")

START, MOVES = np.array([0.6, 0.4]), np.array([[0.8, 0.2], [0.3, 0.7]])
LIKELIHOODS = np.array([[0.7, 0.1], [0.1, 0.6], [0.2, 0.3], [0.1, 0.6]])
SMALL = oracle.Problem(start=START.astype(str), transition=MOVES.astype(str), likelihoods=LIKELIHOODS.astype(str))
TOTAL = Fraction(921, 100000)
LOG = math.log(TOTAL)
STAY = [[1, 0], [0, 1]]


def enumerated(start=START, moves=MOVES, likelihoods=LIKELIHOODS):
    """The log total, and the posteriors."""
    n_steps, masses = len(likelihoods), np.zeros(likelihoods.shape)
    moves = np.broadcast_to(moves, (n_steps - 1, *moves.shape[-2:]))
    for path in itertools.product(range(len(start)), repeat=n_steps):
        along = moves[range(n_steps - 1), path[:-1], path[1:]].prod()
        masses[range(n_steps), path] += start[path[0]] * along * likelihoods[range(n_steps), path].prod()
    return math.log(masses[0].sum()), masses / masses[0].sum()


POSTERIORS = enumerated()[1]
FILTERING = np.array([enumerated(likelihoods=LIKELIHOODS[: step + 1])[1][-1] for step in range(4)])


def verdict(problem, answer, task, **keywords):
    return oracle.diff(problem, answer, task=task, **keywords).verdict


def test_sum_paths():
    for engine in "filtered", "fraction":
        sums = oracle.sum_paths(SMALL, engine=engine)
        assert (sums.total, sums.posterior_path, str(sums.to_sympy())) == (TOTAL, [0, 1, 1, 1], "921/100000")
        assert sums.log_total == pytest.approx(LOG, rel=1e-13)
        assert sums.posteriors == pytest.approx(POSTERIORS, abs=1e-14)
        assert sums.filtering == pytest.approx(FILTERING, abs=1e-14)


def test_the_examples_in_the_help():
    results = doctest.testmod(public_sums)
    assert results.attempted and not results.failed


def test_what_sum_paths_refuses(monkeypatch):
    monkeypatch.setattr(lattice_sums, "MOST_REFERENCE_TERMS", 100)
    in_logs = oracle.sum_paths(oracle.Problem(start=[1, 1], transition=STAY, log_likelihoods=[[-1, -2]]))
    with pytest.raises(oracle.InputError, match="log_bounds"):
        in_logs.total  # noqa: B018
    for digits in -1, 2.5, True, 10**9:
        with pytest.raises(oracle.InputError):
            in_logs.log_bounds(digits)
    nothing = oracle.sum_paths(oracle.Problem(**NO_PATH))
    assert (nothing.total, nothing.log_total) == (0, -math.inf)
    for part in "posteriors", "filtering", "posterior_path":
        with pytest.raises(oracle.InputError, match="no path"):
            getattr(nothing, part)
    with pytest.raises(oracle.InputError, match="default engine"):
        oracle.sum_paths(oracle.Problem(**forward_algorithms.model("random", 3, 30, np.float64)), engine="fraction")


CASES = [(kind, *size) for kind in forward_algorithms.KINDS for size in [(1, 3), (2, 1), (3, 10), (40, 3), (5, 200)]]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("kind", "n_states", "n_steps"), [*CASES, *if_thorough(("constant", 3, 10_000), ("sticky", 4, 10_000))]
)
def test_correct_algorithms_pass_and_small_errors_do_not(kind, n_states, n_steps, dtype):
    tables = forward_algorithms.model(kind, n_states, n_steps, dtype)
    problem = oracle.Problem(**tables)
    for algorithm in forward_algorithms.ALGORITHMS:
        log_total, posteriors, filtering = algorithm(*tables.values())
        assert posteriors.dtype == dtype
        answers = {"log-total": log_total, "posteriors": posteriors, "filtering": filtering}
        for task, answer in {**answers, "posterior-path": posteriors.argmax(axis=1)}.items():
            oracle.assert_correct(problem, answer, task=task)
    if dtype == np.float64:
        for error in 1e-4, -1e-4:
            assert verdict(problem, log_total + error, "log-total") == "wrong-value"
            wrong = posteriors.copy()
            wrong[n_steps // 2, 0] += error
            assert verdict(problem, wrong, "posteriors") == "wrong-value"


def test_a_huge_score_that_no_path_uses_does_not_blind_auto():
    problem = oracle.Problem(start=[1, 0], transition=STAY, log_likelihoods=[[-1, 1e100]] * 2)
    assert [verdict(problem, log, "log-total") for log in (-2.0, -2.0001)] == ["correct", "wrong-value"]
    assert verdict(problem, [[1, 0], [0.9999, 0.0001]], "posteriors") == "wrong-value"
    with pytest.warns(oracle.ProblemWarning, match="cannot resolve"):
        assert verdict(problem, 7, "log-total", tolerance="float64") == "correct"


def test_plainly_wrong_tables_fail_even_in_float32_with_many_states():
    tables = forward_algorithms.model("random", 100, 1000, np.float32)
    right = forward_algorithms.rescaled(*tables.values())
    problem = oracle.Problem(**tables)
    for wrong in np.full((1000, 100), 0.01), right.posteriors[::-1], right.posteriors * 10, np.zeros((1000, 100)):
        assert verdict(problem, wrong, "posteriors") == "wrong-value"
    assert verdict(problem, [0] * 1000, "posterior-path") == "suboptimal"


def test_a_number_as_the_tolerance_is_applied_exactly():
    hair = Fraction(1, 10**400)
    assert [verdict(SMALL, TOTAL + off, "total", tolerance=0) for off in (0, hair)] == ["correct", "wrong-value"]
    forty = oracle.Problem(start=[1, 0], transition=STAY, log_likelihoods=[[-40, 0]])
    for answer, wanted in ("-40.5", "correct"), (Fraction("-40.5") - hair, "wrong-value"):
        assert verdict(forty, answer, "log-total", tolerance="0.5") == wanted
    thirds = oracle.Problem(start=[1, 2], transition=STAY, likelihoods=[[1, 1]])
    assert verdict(thirds, "1/3 2/3", "posteriors", tolerance=0) == "correct"
    assert verdict(thirds, [[1 / 3, 2 / 3]], "posteriors", tolerance=0) == "wrong-value"
    for tolerance, passes in (Fraction(1, 3), True), (Fraction(1, 3) - hair, False):
        assert oracle.diff(thirds, [[0, 1]], task="posteriors", tolerance=tolerance).accepted == passes
        assert verdict(thirds, [0], "posterior-path", tolerance=tolerance) == ("near" if passes else "suboptimal")


@pytest.mark.parametrize(
    ("weight", "task", "right", "wrong"),
    [
        ("1e-30", "total", ["1e-30", "1.0e-30"], ["0.0", "0", "0.000000", "-1e-30", "2e-30", "nan", "inf"]),
        ("0.46", "total", ["0.46", "23/50", "46%"], ["0.5", "0", "1", "0.47", "0.461", "5e-1"]),
        ("0.4623", "total", ["0.46", "0.462", "exp(-0.7715)", "e^-0.77"], ["0.4600", "0.463", "e^-1"]),
        ("0.4623", "log-total", ["-0.77", "-7.715e-1"], ["-1", "-0.8", "-0.78", "0.77", "-inf"]),
        ("1e-2000", "log-total", ["-4605.17", "-4.60517e+03"], ["-4605", "-4.6e3", "-4605.1"]),
    ],
)
def test_what_printing_cuts_from_a_total(weight, task, right, wrong):
    problem = oracle.Problem(start=[1], transition=[[1]], likelihoods=[[weight]])
    assert {verdict(problem, text, task) for text in right} == {"correct"}
    assert {verdict(problem, text, task) for text in wrong} == {"wrong-value"}


def test_what_printing_cuts_from_a_table():
    problem = oracle.Problem(start=["0.4623", "0.5377"], transition=STAY, likelihoods=[[1, 1]])
    assert {verdict(problem, text, "posteriors") for text in ["0.46 0.54", "0.462 0.538"]} == {"correct"}
    for wrong in "0.5 0.5", "0 1", "0.46 0.5377", "0.4624 0.5376", [[0.46, 0.54]], "5e-1 5e-1":
        assert verdict(problem, wrong, "posteriors") == "wrong-value"
    assert verdict(problem, "0.46 0.54", "posteriors", tolerance="1e-3") == "wrong-value"


def test_sentinels_and_overflow():
    far = oracle.Problem(start=[1, 0], transition=STAY, log_likelihoods=[[-3.14e100, 0], [-1, 0]])
    assert [verdict(far, log, "log-total") for log in (-3.14e100, -3.1400001e100)] == ["correct", "wrong-value"]
    assert verdict(far, -math.inf, "log-total") == "wrong-value"
    assert verdict(far, -math.inf, "log-total", tolerance="float32") == "correct"
    assert verdict(far, [[1, 0], [1, 0]], "posteriors") == "correct"


def test_with_no_path():
    problem = oracle.Problem(**NO_PATH)
    assert [verdict(problem, value, "total") for value in (0.0, 1e-300)] == ["correct", "wrong-value"]
    assert [verdict(problem, value, "log-total") for value in (-math.inf, -1e308)] == ["correct", "wrong-value"]
    for task in "posteriors", "filtering":
        verdicts = [verdict(problem, table, task) for table in (np.full((2, 2), np.nan), None, [[1]])]
        assert verdicts == ["no-path", "no-path", "malformed"]
    with pytest.warns(oracle.ProblemWarning, match="proves nothing"):
        oracle.assert_correct(problem, [0, 1], task="posterior-path")


@pytest.mark.parametrize(
    "answer", [None, "", "a", True, [1, 2], (LOG, POSTERIORS), {}, 1j, np.zeros((4, 3)), [[1], []]]
)
@pytest.mark.parametrize("task", ["total", "log-total", "posteriors", "posterior-path"])
def test_junk_is_malformed(answer, task):
    report = oracle.diff(SMALL, answer, task=task)
    assert report.verdict == "malformed" and str(report).startswith("malformed: ")


def test_the_type_of_the_answer_and_a_type_that_is_given():
    assert verdict(SMALL, np.float32(LOG), "log-total") == "correct"
    assert verdict(SMALL, POSTERIORS.astype(np.float16), "posteriors") == "correct"
    report = oracle.diff(SMALL, float(np.float32(LOG)), task="log-total")
    assert report.causes == ["rounding"] and "would pass with tolerance float32" in str(report)
    assert oracle.diff(wrap(replace(unwrap(SMALL), precision="float32")), float(np.float32(LOG)), task="log-total")


def test_ties_in_the_posterior_path():
    even = oracle.Problem(start=["0.1", "0.3"], transition=STAY, likelihoods=[["0.3", "0.1"], [1, 1]])
    assert oracle.sum_paths(even, tie="hmmlearn").posterior_path == [1, 0]
    assert verdict(even, [1, 0], "posterior-path") == "optimal"
    report = oracle.diff(even, [1, 0], task="posterior-path", tie="lex-min")
    assert report.verdict == "wrong-tie" and "tie rule hmmlearn" in str(report)
    close = oracle.Problem(start=[1, 1 + Fraction(1, 10**50)], transition=STAY, likelihoods=[[1, 1]])
    assert [verdict(close, [0], "posterior-path", tolerance=each) for each in (None, 0)] == ["near", "suboptimal"]


def test_an_unproved_tie_is_a_warning():
    logs = np.random.default_rng(0).random((30, 2)) - [0, 2]
    scale = np.array([2, 1, 1])  # it cancels along every path, and hides that two states are alike
    moves = scale / scale[:, None]
    twins = oracle.Problem(start=scale, transition=moves, log_likelihoods=logs[:, [0, 0, 1]], end=1 / scale)
    with pytest.warns(oracle.ProblemWarning, match="300 decimal places"):
        assert oracle.sum_paths(twins, tie="lex-max").posterior_path == [1] * 30


def test_a_report_on_a_table_gives_the_first_and_the_worst_cell():
    wrong = POSTERIORS + np.array([[0, 0], [0, 0.001], [0.25, 0], [0, 0]])
    report = oracle.diff(SMALL, wrong, task="posteriors")
    assert (report.first_difference, report.gap, report.causes) == (1, pytest.approx(0.25), [])
    rows = [line.split() for line in str(report).split("\n")]
    assert rows[2][:6] == ["first", "1", "1", "0.778068404", "0.777068404", "0.001"]
    assert rows[3][:3] == ["worst", "2", "0"]


BEST = math.log(0.6 * 0.7 * 0.2 * 0.6 * 0.7 * 0.3 * 0.7 * 0.6)
FAULTY = {
    "emission-lags": enumerated(likelihoods=LIKELIHOODS[[0, 0, 1, 2]]),
    "probabilities-as-logs": enumerated(likelihoods=np.exp(LIKELIHOODS)),
    "transposed": enumerated(moves=MOVES.T),
    "start-ignored": enumerated(start=np.ones(2)),
    "first-emission-skipped": enumerated(likelihoods=np.vstack([np.ones(2), LIKELIHOODS[1:]])),
}


@pytest.mark.parametrize(
    ("task", "answer", "causes"),
    [
        ("log-total", BEST, "best-path"),
        ("total", math.exp(BEST), "best-path"),
        ("log-total", float(TOTAL), "plain-for-log"),
        ("total", LOG, "log-for-plain"),
        ("log-total", f"{math.log2(TOTAL):.3f}", "base-2"),
        ("log-total", math.log10(TOTAL), "base-10"),
        ("log-total", -LOG, "negated"),
        ("log-total", LOG / 4, "averaged"),
        ("log-total", "-4.7", "few-digits"),
        ("posteriors", POSTERIORS.T, "table-transposed"),
        ("posteriors", FILTERING, "filtering"),
        ("filtering", POSTERIORS, "smoothing"),
        ("posteriors", POSTERIORS * float(TOTAL), "unnormalised"),
        ("posteriors", np.log(POSTERIORS), "log-for-plain"),
        ("posteriors", np.log(POSTERIORS) + LOG, "log-for-plain unnormalised"),
        ("posteriors", np.log2(POSTERIORS), "base-2"),
        ("posteriors", np.eye(2)[[0, 1, 1, 1]], "best-path"),
        ("posteriors", np.zeros((4, 2)), "zero-rows"),
        ("posteriors", "0.9130 0.0870\n0.4 0.6\n0.3368 0.6632\n0.0882 0.9118", "viterbi-columns"),
        ("posterior-path", [1, 2, 2, 2], "off-by-one"),
        *[("log-total", log, cause) for cause, (log, _) in FAULTY.items()],
        *[("posteriors", table, cause) for cause, (_, table) in FAULTY.items()],
    ],
)
def test_causes(task, answer, causes):
    report = oracle.diff(SMALL, answer, task=task)
    assert not report.accepted and report.causes == causes.split()
    assert MEANINGS[report.causes[0]] in str(report)


def test_causes_that_need_a_problem_of_their_own():
    def causes(answer, task="log-total", **tables):
        return oracle.diff(oracle.Problem(**tables), answer, task=task).causes

    assert causes("-34.5388", start=[1, 0], transition=STAY, log_likelihoods=[[-40, 0]]) == ["clipped"]
    behind = {"start": [0.5, 0.5], "transition": STAY, "log_likelihoods": [[0, -900], [-600, 0], [-600, 0]]}
    assert causes(-1200 - math.log(2), **behind) == causes(0.0, "total", **behind) == ["underflow"]
    assert "underflow" in causes([[1, 0]] * 3, "filtering", **behind)
    assert causes(math.inf, "total", start=[1], transition=[[1]], log_likelihoods=[[800]]) == ["overflow"]
    unreachable = {"start": [1, 0], "transition": MOVES, "likelihoods": LIKELIHOODS[:2]}
    assert causes([[np.nan, np.nan], [0.4, 0.6]], "posteriors", **unreachable) == ["zero-over-zero"]
    moves = np.array([MOVES, MOVES[::-1], MOVES.T / 2])
    late = enumerated(moves=moves[[1, 2, 2]])[0]
    assert causes(late, start=START, transition=moves, likelihoods=LIKELIHOODS) == ["matrix-late"]
    assert causes(LOG, start=START, transition=MOVES, likelihoods=LIKELIHOODS, end=[0.5, 0.1]) == ["end-ignored"]
    moved = enumerated(start=np.array([0.1, 0.9]) @ MOVES)[0]
    assert causes(moved, start=[0.1, 0.9], transition=MOVES, likelihoods=LIKELIHOODS) == ["extra-move"]
    # The best path is 0 0, with 0.4. But 1 0 and 1 1 have 0.3 each.
    split = {"start": [0.4, 0.6], "transition": [[1, 0], [0.5, 0.5]], "likelihoods": [[1, 1], [1, 1]]}
    assert causes([0, 0], "posterior-path", **split) == ["best-path"]


def test_random_wrong_answers_get_no_cause():
    dice = np.random.default_rng(0)
    for _ in range(20):
        assert not oracle.diff(SMALL, LOG + dice.normal(), task="log-total").causes
        assert not oracle.diff(SMALL, dice.dirichlet([1, 1], 4), task="posteriors").causes


def test_a_total_given_as_a_paths_score_gets_a_hint():
    assert "the sum over all paths" in str(oracle.diff(SMALL, [0, 1, 1, 1], log_probability=LOG))
    assert "the sum over all paths" not in str(oracle.diff(SMALL, [0, 1, 1, 1], log_probability=LOG - 0.1))


def test_alignments_are_summed_and_judged_in_labels():
    likelihoods = np.array([[0.1, 0.3, 0.6], [0.6, 0.1, 0.3], [0.4, 0.1, 0.5], [0.2, 0.5, 0.3]])

    def masses(spells):
        table = np.zeros((4, 3))
        for labels in itertools.product(range(3), repeat=4):
            if spells(labels):
                table[range(4), labels] += likelihoods[range(4), labels].prod()
        return table

    problem = oracle.Problem(likelihoods=likelihoods, targets=[1, 2])
    right = masses(lambda labels: [label for label, _ in itertools.groupby(labels) if label] == [1, 2])
    assert verdict(problem, right[0].sum(), "total") == "correct"
    assert verdict(problem, right / right[0].sum(), "posteriors") == "correct"
    assert verdict(problem, right.argmax(axis=1), "posterior-path") == "optimal"
    assert verdict(problem, [2, 2, 2, 2], "posterior-path") == "suboptimal"
    assert oracle.sum_paths(problem).posterior_path == right.argmax(axis=1).tolist()
    one_frame_each = masses(lambda labels: [label for label in labels if label] == [1, 2])
    assert oracle.diff(problem, one_frame_each[0].sum(), task="total").causes == ["token-cannot-repeat"]


def test_arguments_that_do_not_go_together():
    for keywords in {"task": "totals"}, {"task": "total", "tie": "lex-min"}, {"task": "total", "log_probability": 0}:
        with pytest.raises(oracle.InputError):
            oracle.diff(SMALL, 1, **keywords)
    with pytest.raises(AssertionError, match="wrong-value"):
        oracle.assert_correct(SMALL, 1, task="total")


def test_a_backward_pass_that_alone_is_transposed():
    forward, backward = [START * LIKELIHOODS[0]], [np.ones(2)]
    for step in range(1, 4):
        forward.append(forward[-1] @ MOVES * LIKELIHOODS[step])
        backward.insert(0, MOVES.T @ (LIKELIHOODS[-step] * backward[0]))
    masses = np.array(forward) * backward
    for answer in masses / float(TOTAL), masses / masses.sum(axis=1, keepdims=True):
        assert oracle.diff(SMALL, answer, task="posteriors").causes == ["backward-transposed"]


def test_one_misreading_serves_every_question():
    dice = np.random.default_rng(0)
    tables = {"start": dice.random(3), "transition": dice.random((3, 3)), "emission": dice.random((3, 3))}
    symbols = dice.integers(3, size=20)
    problem, misread = (oracle.Problem(**tables, observations=own) for own in (symbols, (symbols - 1) % 3))
    sums = oracle.sum_paths(misread)
    answers = {"path": oracle.solve(misread).path, "log-total": sums.log_total, "filtering": sums.filtering}
    for task, answer in {**answers, "posteriors": sums.posteriors, "posterior-path": sums.posterior_path}.items():
        assert oracle.diff(problem, answer, task=task).causes == ["observations-from-1"], task


def test_a_lattice_that_wraps_has_its_name_for_sums():
    """Only 1 0 0 0 spells the transcript. The wrap adds 1 0 0 1."""
    problem = oracle.Problem(likelihoods=[[0, 1], [1, 0], [1, 0], [1, 1]], targets=[1])
    assert oracle.sum_paths(problem).total == 1
    assert "lattice-wraps" in oracle.diff(problem, 2, task="total").causes
