import itertools
import math
import random
from fractions import Fraction

import numpy as np
import pytest
import reference
from effort import sample
from problems import NO_PATH, STEPS, TIED, hard_problem

from hmm_verify import oracle
from hmm_verify.oracle.judging.path.loss import Loss, _clearly_over

U64, U32 = Fraction(1, 2**53), Fraction(1, 2**24)

pytestmark = pytest.mark.filterwarnings("ignore:.* cannot resolve this problem")


def facts(tables, path, **keywords):
    report = oracle.diff(oracle.Problem(**tables), path, **keywords)
    assert str(report).startswith(report.verdict)
    assert bool(report) == report.accepted == (report.verdict in ("optimal", "near", "no-path"))
    return report.verdict, report.gap, report.first_difference


@pytest.mark.parametrize(
    ("tables", "path", "keywords", "expected"),
    [
        (STEPS, [0, 0, 0], {}, ("optimal", 0, None)),
        (STEPS, [0, 1, 1], {}, ("suboptimal", 2, 1)),
        (STEPS, [0, 1, 1], {"tolerance": 2}, ("near", 2, 1)),
        (STEPS, [0, 1, 0], {"tolerance": 1}, ("near", 1, 1)),
        (STEPS, [1, 0, 1], {"tolerance": 1.5}, ("suboptimal", 2, 0)),
        (STEPS, [0, 1, 1], {"tolerance": 2 - Fraction(1, 10**40)}, ("suboptimal", 2, 1)),
        (STEPS, [0, 1, 2], {"tolerance": 1e300}, ("impossible", None, 1)),
        (STEPS, [0, 0], {}, ("malformed", None, None)),
        (STEPS, [0, 0, 3], {}, ("malformed", None, None)),
        (STEPS, [], {}, ("malformed", None, None)),
        (STEPS, [0, 0, 0], {"log_probability": -0.1}, ("wrong-score", 0, None)),
        (STEPS, [0, 1, 0], {"log_probability": 0, "tolerance": 5}, ("wrong-score", 1, 1)),
        (STEPS, [0, 1, 0], {"log_probability": -1, "tolerance": 5}, ("near", 1, 1)),
        (STEPS, [0, 1, 0], {"log_probability": 7}, ("suboptimal", 1, 1)),
        (TIED, [1, 1], {}, ("optimal", 0, None)),
        (TIED, [1, 1], {"tie": "lex-max"}, ("optimal", 0, None)),
        (TIED, [1, 1], {"tie": "lex-min"}, ("wrong-tie", 0, 0)),
        (TIED, [1, 0], {}, ("suboptimal", pytest.approx(math.log(27 / 14)), 1)),
        (NO_PATH, [1, 0], {}, ("no-path", None, None)),
        (NO_PATH, [], {}, ("no-path", None, None)),
        (NO_PATH, [1], {}, ("malformed", None, None)),
        (NO_PATH, "junk", {}, ("malformed", None, None)),
        (NO_PATH, [0, 0], {"tie": "lex-min"}, ("no-path", None, None)),
        (NO_PATH, [0, 1], {"tie": "lex-min"}, ("wrong-tie", None, 1)),
        (NO_PATH, [], {"tie": "lex-min"}, ("malformed", None, None)),
        (NO_PATH, [0, 0], {"log_probability": -math.inf}, ("no-path", None, None)),
        (NO_PATH, [], {"log_probability": "-inf"}, ("no-path", None, None)),
        (NO_PATH, [0, 0], {"log_probability": -708.0}, ("wrong-score", None, None)),
    ],
)
def test_verdicts(tables, path, keywords, expected):
    assert facts(tables, path, **keywords) == expected


def test_a_malformed_answer_is_told_why():
    assert "expected 3 states, found 2" in str(oracle.diff(oracle.Problem(**STEPS), [0, 0]))


def test_exact_verdicts_match_brute_force():
    for seed in sample(range(200)):
        tables, dice = hard_problem(seed), random.Random(seed)
        (best, _), problem = reference.brute_force(tables), oracle.Problem(**tables)
        path = [dice.randrange(problem.n_states) for _ in range(problem.n_steps)]
        own, tolerance = reference.weight(tables, path), dice.choice([0, Fraction(1, 10**24), Fraction(1, 2), 1, 1000])
        near = own[0] and reference.compare((own[0], own[1] + tolerance), best) >= 0
        expected = "optimal" if own == best else "near" if near else "suboptimal" if own[0] else "impossible"
        assert facts(tables, path, tolerance=tolerance)[0] == (expected if best[0] else "no-path"), seed


NEAR = {"log_start": [0, "-1e-20"], "transition": [[1, 1], [1, 1]], "likelihoods": [[1, 1]] * 2}


@pytest.mark.parametrize(
    ("own", "asked", "verdicts"),
    [
        ({}, {}, ["optimal", "near"]),
        ({}, {"tolerance": 0}, ["optimal", "suboptimal"]),
        ({"tolerance": 0}, {}, ["optimal", "suboptimal"]),
        ({"tolerance": 1}, {"tie": "lex-min"}, ["wrong-tie", "suboptimal"]),
        ({"tie": "lex-min"}, {}, ["wrong-tie", "suboptimal"]),
        ({"tie": "lex-min"}, {"tolerance": 0}, ["wrong-tie", "suboptimal"]),
        ({"tie": "lex-min"}, {"tolerance": "auto"}, ["optimal", "near"]),
        ({"tie": "lex-min"}, {"tolerance": 1e-9}, ["optimal", "near"]),
        ({"tie": "lex-min"}, {"tie": "any"}, ["optimal", "near"]),
    ],
)
def test_what_is_asked_overrides_the_problems_own(own, asked, verdicts):
    assert [facts({**NEAR, **own}, path, **asked)[0] for path in ([0, 1], [1, 0])] == verdicts


@pytest.mark.parametrize(
    "keywords",
    [
        {"tie": "lex-min", "tolerance": 0.1},
        {"tie": "lex-min", "tolerance": "float32"},
        {"tolerance": "-inf"},
        {"tolerance": -1e-9},
        {"tolerance": math.nan},
        {"tolerance": "float8"},
        {"tie": 1},
        {"log_probability": "high"},
        {"log_probability": np.zeros(2)},
    ],
)
def test_bad_requests(keywords):
    with pytest.raises(oracle.InputError):
        facts(TIED, [0, 1], **keywords)


def stretch_problem(losses, size, **others):
    """State 1 loses this much at each step. The best path's terms have sizes that add up to `size`."""
    rows = [[0, -Fraction(loss)] for loss in losses]
    return {"log_start": [-size, -size], "log_transition": [[0, 0], [0, 0]], "log_likelihoods": rows, **others}


def test_each_stretch_is_judged_alone():
    """Float32s next to 1,000 are 2^-14 apart, so rounding hides a loss of 2^-16, and not one of 2^-8."""
    tables = stretch_problem([2**-16, 1, 2**-16, 1, 2**-8], 1000)
    assert facts(tables, [1, 0, 1, 0, 0], tolerance="float32")[0] == "near"
    report = oracle.diff(oracle.Problem(**tables), [1, 0, 1, 0, 1], tolerance="float32")
    assert (report.verdict, "step 4 (stretch 3 of 3)" in str(report)) == ("suboptimal", True)


@pytest.mark.parametrize(
    ("loss", "verdict"), [("0.1", "near"), ("0.1000000000000000000001", "suboptimal"), ("9", "suboptimal")]
)
@pytest.mark.parametrize("size", [10**15, Fraction("3.14e100"), 10**400])
def test_auto_is_capped(loss, verdict, size):
    tables = stretch_problem([1, loss], size * 100)
    assert facts(tables, [0, 1], tolerance="float64")[0] == "near"
    report = oracle.diff(oracle.Problem(**tables), [0, 1])
    assert (report.verdict, "the cap of auto is what binds" in str(report)) == (verdict, True)
    assert report.accepted or "would pass with tolerance float64" in str(report)


@pytest.mark.parametrize(
    ("row", "gap"),
    [(["1e17", "99999999999999999"], 1), (["-1e400", "-2e400"], math.inf), (["-3.14e100", f"-{314 * 10**98 + 5}"], 5)],
)
def test_floats_never_decide_a_loss_that_they_cannot_see(row, gap):
    tables = {**stretch_problem([0], 0), "log_likelihoods": [row]}
    assert facts(tables, [1], tolerance=0.5) == facts(tables, [1]) == ("suboptimal", gap, 0)


def test_the_estimate_of_a_loss_is_within_its_bound():
    dice = np.random.default_rng(0)
    tables = {
        "start": [1, 1],
        "transition": [[1, 1], [1, 1]],
        "likelihoods": np.sort(dice.random((30, 2)))[:, ::-1].tolist(),
    }
    best, answer = np.zeros(30, np.int32), np.ones(30, np.int32)
    (estimate,), (error,) = Loss(oracle.Problem(**tables)._trellis, best, answer, "float64")._estimates
    sizes = sum(abs(math.log(weight)) for row in tables["likelihoods"] for weight in row) + 2 * 62
    assert error >= (2.0**-49 + 124 * 2.0**-52) * sizes
    truth = reference.log_ratio(reference.weight(tables, [0] * 30), reference.weight(tables, [1] * 30))
    assert abs(Fraction(estimate) - truth) < error < 1e-10


def test_an_answer_that_beats_ours_in_one_stretch_is_our_fault():
    loss = Loss(oracle.Problem(**STEPS)._trellis, np.array([0, 0, 1]), np.array([2, 0, 0]), "float64")
    with pytest.raises(RuntimeError, match="beats the path"):
        loss.passes(Fraction(1))


def test_floats_leave_alone_what_is_within_their_margin():
    losses, errors, allowances = np.array([[1 + 0.9e-12, 2, 3, 0], [0, 2, 1, 1], [1, 0, 1, 2]])
    assert np.array_equal(_clearly_over(losses, errors, allowances), [np.nan, np.nan, 1, 0], equal_nan=True)


def test_a_report_shows_the_stretch_that_loses_most():
    problem = oracle.Problem(**stretch_problem([0.1, 1, 0.5, 1, 0.01, 0.01, 0.01], 0))
    assert "step 2 (stretch 2 of 3)" in str(oracle.diff(problem, [1, 0, 1, 0, 1, 1, 1], tolerance=0))


@pytest.mark.parametrize(("keywords", "unit"), [({}, U64), ({"tolerance": 5}, U64), ({"tolerance": "float32"}, U32)])
def test_the_allowance_of_a_claimed_score(keywords, unit):
    tables, allowance = stretch_problem([1, 1, 1], 10), 8 * unit * 14
    for sign, (excess, verdict) in itertools.product((1, -1), ((0, "optimal"), (Fraction(1, 10**30), "wrong-score"))):
        assert facts(tables, [0, 0, 0], log_probability=-10 + sign * (allowance + excess), **keywords)[0] == verdict


def test_the_score_of_a_decoder_that_multiplies_weights_next_to_1():
    """Each weight, and their product, is rounded down by almost u, though the logs are tiny."""
    move = likelihood = 1 + 2030 * 2.0**-23 + 0.99 * 2.0**-24
    claim = np.log(float(np.float32(likelihood))) + 19 * np.log(float(np.float32(move) * np.float32(likelihood)))
    tables = {"start": [1], "transition": [[move]], "likelihoods": [[likelihood]] * 20}
    assert 39 * math.log(move) - claim > 55 * U32
    assert facts(tables, [0] * 20, log_probability=claim, tolerance="float32")[0] == "optimal"


def test_claims_of_every_kind():
    for claim in math.nan, math.inf, -math.inf, np.float32("nan"):
        assert facts(TIED, [0, 1], log_probability=claim)[0] == "wrong-score"
    for claim in math.log(27 / 625), np.array([math.log(27 / 625)]), "-3.141914783732072":
        assert facts(TIED, [0, 1], log_probability=claim)[0] == "optimal"
    report = oracle.diff(oracle.Problem(**TIED), [0, 1], log_probability=np.float32(math.log(27 / 625)))
    assert "would pass with tolerance float32" in str(report)
    for size in 10**400, -(10**400):
        verdicts = [facts(stretch_problem([1], size), [0], log_probability=claim)[0] for claim in (-math.inf, math.inf)]
        assert verdicts == ["optimal", "wrong-score"][:: 1 if size > 0 else -1]
    assert facts(stretch_problem([1] * 10_001, 3), [0] * 10_001, log_probability=-3)[0] == "optimal"


@pytest.mark.parametrize(("name", "largest"), [("float32", 3.4e38), ("float16", 65_000), ("bfloat16", 3.38e38)])
def test_a_sum_may_overflow_the_solvers_own_type(name, largest):
    for size, verdict in (largest, "wrong-score"), (largest * 1.01, "optimal"):
        assert facts(stretch_problem([1], size), [0], tolerance=name, log_probability=-math.inf)[0] == verdict


def test_a_sum_at_the_largest_float16_may_have_been_rounded_past_it():
    assert facts(stretch_problem([1], 65504), [0], tolerance="float16", log_probability=-math.inf)[0] == "optimal"


def test_losses_that_overflow_a_float():
    with np.errstate(all="raise"):
        assert facts(stretch_problem([1.7e308, 0, 1.7e308], 0), [1, 0, 1], tolerance=1) == ("suboptimal", math.inf, 0)


def test_a_report_shows_factors_ratio_allowance_and_remedy():
    lines = str(oracle.diff(oracle.Problem(**TIED, states=["rain", "sun"]), [1, 0])).split("\n")
    assert lines[0] == "suboptimal: 0.6568 nats worse than the best path, first differing at step 1"
    assert lines[3].split() == ["1", "sun", "3/5", "·", "9/10", "rain", "2/5", "·", "7/10"]
    assert lines[4] == "best / answer = 27/14"
    assert not [line for line in lines if "allowance" in line or "would pass" in line]  # rounding is nowhere near
    lines = str(oracle.diff(oracle.Problem(**TIED), [1, 0], tolerance="0.1")).split("\n")
    assert lines[5:7] == ["allowance: 0.1 nats in all", "it would pass with tolerance 0.657"]


def test_a_report_shows_the_allowance_if_rounding_comes_near():
    problem = oracle.Problem(log_start=[0, -1e-14], log_transition=np.zeros((2, 2)), log_likelihoods=[[-1, -1]])
    (line,) = [line for line in str(oracle.diff(problem, [1])).split("\n") if line.startswith("allowance: ")]
    assert 1e-15 < float(line.split()[1]) < 1e-14


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"start": [1, 0]}, "state 1 has start weight 0"),
        ({"transition": [[1, 1], [0, 1]]}, "the move from 1 to 0 at step 1 has weight 0"),
        ({"emission": [[1, 0], [1, 1]]}, "state 0 has likelihood 0 at step 1"),
        ({"end": [0, 1]}, "state 0 has end weight 0"),
    ],
)
def test_an_impossible_path_is_shown_its_zero(changes, reason):
    assert reason in str(oracle.diff(oracle.Problem(**{**TIED, **changes}), [1, 0]))


def test_a_long_report_is_cut_and_its_numbers_are_short():
    logs = np.sort(np.random.default_rng(0).random((5000, 2)))
    problem = oracle.Problem(start=[1, 1], transition=np.ones((2, 2)), likelihoods=logs)
    with pytest.raises(AssertionError, match="steps 0 to 4999") as error:
        oracle.assert_optimal(problem, [0] * 5000)
    assert len(str(error.value)) < 2000


def test_assert_optimal_warns_where_it_proves_nothing():
    with pytest.warns(UserWarning, match="proves nothing"):
        oracle.assert_optimal(oracle.Problem(**NO_PATH), [0, 0])
