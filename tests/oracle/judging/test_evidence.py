"""The evidence behind the verdict on a path: the sign of a loss, the stretch shown, and what else would pass."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from problems import NO_PATH, STEPS, TIED

from hmm_verify import oracle
from hmm_verify.oracle.api.problem import unwrap
from hmm_verify.oracle.formats.path.answer import NO_PATH_ANSWER
from hmm_verify.oracle.judging.path.loss import Loss, size_of_terms
from hmm_verify.oracle.judging.path.verdict import judge_path

pytestmark = pytest.mark.filterwarnings("ignore::hmm_verify.oracle.ProblemWarning")


def free_moves(rows):
    return {"log_start": [0, 0], "log_transition": [[0, 0], [0, 0]], "log_likelihoods": rows}


def finding(tables, path, **keywords):
    return oracle.diff(oracle.Problem(**tables), path, **keywords)._finding


@pytest.mark.parametrize("loss", ["0", "1e-30", "-1e-30", "0.5", "-0.5", "3", "-3"])
def test_the_sign_of_a_loss_is_exact(loss):
    trellis = unwrap(oracle.Problem(**free_moves([[0, -7], [0, 0], [-7, -Fraction(loss)]]))).trellis
    assert Loss(trellis, np.array([0, 0, 0]), np.array([1, 0, 1]), "float64").sign == np.sign(Fraction(loss))


@pytest.mark.parametrize("is_mirrored", [False, True])
def test_what_is_shown_as_allowed_is_for_the_sweep_that_explains_the_answer(is_mirrored):
    """Float32s next to 2^20 are 1/16 or 1/8 apart. Only a sweep that meets the large term first loses 0.01."""
    order = -1 if is_mirrored else 1
    found = finding(
        free_moves([[0, -0.01], [0, -9], [-(2**20), -(2**21)]][::order]), [1, 0, 0][::order], tolerance="float32"
    )
    assert found.verdict == "near" and found.rounding_allowed.nats > 0.1


def test_an_answer_that_no_sweep_explains_is_shown_the_forward_allowance():
    found = finding(free_moves([[0, -5], [0, -9], [-(2**20), -(2**21)]]), [1, 0, 0], tolerance="float32")
    assert found.verdict == "suboptimal" and found.rounding_allowed.nats < 1e-4


def test_the_stretch_that_is_shown_is_the_one_furthest_over_its_allowance():
    rows = [[0, -0.05], [0, -9], [-(2**40), -(2**41)], [0, -9], [0, -0.5], [0, -9], [0, -0.01]]
    path = [1, 0, 0, 0, 1, 0, 1]
    assert finding(free_moves(rows), path, tolerance="float64").rounding_allowed.stretch == 0
    capped = finding(free_moves(rows), path).rounding_allowed
    assert capped.stretch == 1 and capped.nats < 0.01


def test_auto_shows_no_more_than_its_cap():
    tables = free_moves([[-1e17, -2e17], [0, -1]])
    assert finding(tables, [0, 1]).rounding_allowed.nats == Fraction(1, 10)
    assert finding(tables, [0, 1], tolerance="float64").rounding_allowed.nats > 1


def test_terms_whose_sizes_overflow_a_float_are_still_added_up():
    trellis = unwrap(oracle.Problem(**free_moves([[2.0**1023, 0], [-(2.0**1023), 0], [2.0**1022, 0]]))).trellis
    assert size_of_terms(trellis, np.zeros(3, int)) == 5 * 2**1022


@pytest.mark.parametrize(("log", "verdict"), [("-1.79e308", "wrong-score"), ("-1.8e308", "optimal")])
def test_a_float64_score_overflows_only_where_the_type_ends(log, verdict):
    assert finding(free_moves([[log, "-inf"]]), [0], log_probability=-math.inf).verdict == verdict


@pytest.mark.parametrize(
    ("other", "off", "is_hinted"),
    [(0, 0, True), (0, 9e-5, True), (0, -1.1e-4, False), (-7, 4e-5, True), (-7, 6e-5, False), (-800, 1e-5, False)],
)
def test_a_claim_is_taken_for_the_total_only_if_it_is_close_and_far_closer_than_to_the_path(other, off, is_hinted):
    claim = -2 + math.log1p(math.exp(other)) + off
    assert finding(free_moves([[-2, other - 2]]), [0], log_probability=claim).score.is_the_total("float64") == is_hinted


def test_a_claim_is_not_taken_for_a_total_that_is_unknown():
    far = {**free_moves([[0, "-inf"]]), "log_start": [-1e100, 0]}
    for tables, path, claim in (NO_PATH, [0, 0], -1), (TIED, [0, 1], math.nan), (far, [0], -1):
        assert not finding(tables, path, log_probability=claim).score.is_the_total("float64")
    assert finding(NO_PATH, [0, 0], log_probability=-1).score.allowance("float64") == 0


def test_a_score_in_costs_is_measured_in_their_own_unit():
    """It may be hundreds off, which is little beside one cost."""
    found = finding({"cost_edges": [[0, 1, 10**9]], "precision": "float32"}, [0, 1], log_probability=-(10**9))
    assert found.score.allowance("float32") > 100 and found.warning is None


def test_only_a_failed_path_gets_causes():
    tables = free_moves([[-1000, -1000.000001]])
    assert "rounding" in finding(tables, [1]).causes
    assert finding(tables, [1], tolerance=1).causes == finding(tables, [1], tolerance=1, log_probability=0).causes == []
    assert "rounding" not in finding(STEPS, [0, 1, 0]).causes


def test_the_first_zero_of_several_is_shown():
    zero = finding({**TIED, "transition": [[1, 1], [0, 1]], "end": [0, 1]}, [1, 0]).first_zero
    assert (zero.layer, zero.table) == (1, "transition")


def test_the_stretch_that_is_shown_of_an_impossible_path_holds_its_zero():
    """The answer goes round the best path's first edge in three, and round its last through a zero."""
    best = [[0, 1, 1], [1, 2, 1], [2, 3, 1]]
    for zeros, stretch in ([1, 1, 0, 1, 1], 0), ([1, 1, 1, 0, 1], 1):
        ends = [0, 4], [4, 5], [5, 1], [2, 6], [6, 3]
        edges = best + [[*pair, weight / 2] for pair, weight in zip(ends, zeros, strict=True)]
        assert finding({"edges": edges}, [0, 4, 5, 1, 2, 6, 3]).worst_stretch == stretch


def test_the_error_is_that_of_a_wrong_claim_and_else_that_of_the_path():
    tables = free_moves([[-2, -5]])
    assert finding(tables, [1]).error == 3
    assert [finding(tables, [0], log_probability=claim).error for claim in (-2, -9, math.nan)] == [0, 7, None]
    assert finding(tables, [1], tolerance=4, log_probability=-5).error == 3
    assert finding(NO_PATH, [0, 0], log_probability=-1).error is None


def test_the_word_for_no_path_is_right_just_where_there_is_none():
    def verdicts(tables):
        found = finding(tables, [0, 0])
        solved = found.solved.held_to(replace(found.policy, no_path="none"))
        return [judge_path(solved, answer).verdict for answer in (NO_PATH_ANSWER, found.answer)]

    assert verdicts(NO_PATH) == ["no-path", "malformed"]
    assert verdicts(free_moves([[0, -1]] * 2)) == ["malformed", "optimal"]


def test_a_tie_is_forgiven_only_if_floats_could_split_it():
    assert finding(TIED, [1, 1], tie="lex-min").forgiving_split_ties().verdict == "optimal"
    same_factors = finding(free_moves([[-1, -1]]), [1], tie="lex-min")
    assert same_factors.forgiving_split_ties().verdict == "wrong-tie"
    reordered = {**free_moves([[-1, -2], [-2, -1]]), "log_transition": [[0, "-inf"], ["-inf", 0]]}
    assert finding(reordered, [1, 1], tie="lex-min").forgiving_split_ties().verdict == "optimal"
    assert finding(TIED, [1, 0], tie="lex-min").forgiving_split_ties().policy.tie == "any"


def test_the_rules_and_the_base_that_would_pass():
    assert set(finding(TIED, [1, 1], tie="lex-min").remedies.tie_rules) == {"lex-max", "colex-max", "hmmlearn"}
    assert finding(TIED, [0, 1], log_probability=0).remedies[:3] == (None, [], None)
    assert finding(TIED, [0, 1]).remedies.tie_rules == []
    assert [finding(STEPS, path).remedies.base for path in ([1, 1, 1], [1, 2, 1], "junk")] == [1, None, None]
    assert finding(NO_PATH, [2, 2]).remedies.base is None


def test_labels_that_do_not_spell_the_transcript():
    def verdict(targets, labels):
        return finding({"likelihoods": [[1, 2, 1]] * 2, "targets": targets}, labels).verdict

    assert [verdict([1], labels) for labels in ([1, 1], [2, 2], [1])] == ["optimal", "impossible", "malformed"]
    assert [verdict([1, 1], labels) for labels in ([1, 1], [1])] == ["no-path", "malformed"]


def test_only_well_formed_labels_that_no_path_spells_are_stray():
    alignment = {"likelihoods": [[1, 2, 1]] * 2, "targets": [1]}
    assert finding(alignment, [2, 2]).stray_labels.tolist() == [2, 2]
    assert finding(alignment, [1, 1]).stray_labels is None and finding(alignment, [1]).stray_labels is None


def test_an_answer_that_was_read_from_1_may_pass_from_0():
    right = finding(STEPS, [0, 0, 0])
    assert judge_path(right.solved, right.answer.counted_from(1)).remedies.base == 0
