"""What a hunt shows of a failure does not mislead."""

from dataclasses import replace

import decoders
import hunted
import hunted_graphs
import numpy as np
import pytest
from hunted import SEEDS, spread, usually
from hunted_graphs import rows_of

from hmm_verify import oracle
from hmm_verify.oracle.api import hunt_code

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
MODELS = ["hmm", "crf", "ctc", *hunted_graphs.MODELS]
PADDINGS = {"hmm": "left", "crf": "holes", "ctc": "right", "rnnt": "right", "segments": "right"}


def solvers(model):
    return hunted_graphs if model in hunted_graphs.MODELS else hunted


def assert_fails_when_pasted(wrong, right, **keywords):
    failure = oracle.hunt(wrong, **keywords).failures[0]
    code = str(failure).partition("as decode:\n")[2]
    with pytest.raises(AssertionError) as error:
        exec(code, {"oracle": oracle, "np": np, "decode": wrong})
    assert str(failure.report).splitlines()[0] in str(error.value)
    exec(code, {"oracle": oracle, "np": np, "decode": right})
    return failure


@pytest.mark.parametrize(("model", "dtype"), spread(MODELS, ["float64", "bfloat16"]))
def test_what_is_printed_fails_again_when_pasted(model, dtype):
    right = solvers(model).log_total
    keywords = {"model": model, "task": "log-total", "dtype": dtype, "families": "zeros", "cases": 1}
    assert_fails_when_pasted(lambda case: right(case) + 99, right, **keywords)


@pytest.mark.parametrize("model", usually(PADDINGS, "hmm", "ctc"))
def test_a_batch_is_printed_with_its_padding(model):
    batch = PADDINGS[model]

    def right(case):
        return [solvers(model).log_total(row) for row in rows_of(case)]

    keywords = {"model": model, "task": "log-total", "batch": batch, "ragged": model in ("ctc", "rnnt"), "cases": 3}
    failure = assert_fails_when_pasted(lambda case: right(replace(case, mask=case.mask | True)), right, **keywords)
    assert "oracle.Problem" not in str(failure)


def test_scales_ties_and_tolerances_are_printed():
    gradients = hunted_graphs.gradients
    keywords = {"model": "dtw", "task": "gradients", "tolerance": 1e-3, "cases": 3}
    assert_fails_when_pasted(lambda case: gradients(replace(case, scales=1)), gradients, **keywords)
    keywords = {"tie": "colex-min", "families": "crossed-ties", "cases": 1}
    assert_fails_when_pasted(decoders.CORRECT["lex-min"], decoders.correct, **keywords)


def test_a_case_that_is_too_long_to_show_is_hunted_again(monkeypatch):
    monkeypatch.setattr(hunt_code, "LONGEST_CODE", 10)
    keywords = {"seed": 3, "model": "dtw", "families": "ties", "cases": 1}
    failure = assert_fails_when_pasted(lambda case: [], hunted_graphs.warping, **keywords)
    assert str(failure).endswith("oracle.assert_decoder(decode, seed=3, model='dtw', cases=1, families=['ties'])")


def summing(case):
    """Sums where it should take the maximum."""
    scores, back = case.log_start + case.log_likelihoods[0], [None]
    for row in case.log_likelihoods[1:]:
        candidates = scores[:, None] + case.log_transition
        back.append(candidates.argmax(axis=0))
        scores = np.logaddexp.reduce(candidates, axis=0) + row
    return decoders.trace(back, scores.argmax())


@pytest.mark.parametrize("seed", SEEDS)
def test_a_gross_failure_stays_gross(seed):
    keywords = hunted.quick(families=["random", "near-float32", "ties"], cases=60)
    report = oracle.hunt(summing, seed, dtype="float32", **keywords).failures[0].report
    assert (report.gap >= 0.1, "sum-for-max" in report.causes, "rounding" in report.causes) == (True, True, False)


@pytest.mark.parametrize("top", [None, 1])
def test_python_is_never_told_of_a_flag_for_the_base(top):
    def reports(decode):
        listing = (lambda case: [decode(case)]) if top else decode
        result = oracle.hunt(listing, top=top, states=2, families="one-step", cases=6)
        assert not result
        return "\n".join(map(str, result.failures))

    assert "--base" not in reports(lambda case: [1])
    from_one = reports(lambda case: hunted.best_path(case) + 1)
    assert ("counted from 1; in Python they count from 0" in from_one, "--base" in from_one) == (True, False)


def test_a_wrong_score_stays_gross():
    def scored(case):
        (path,), (score,) = hunted.best_paths(case, 1)
        return path, score + (1 if len(path) > 2 else 1e-8)

    (failure,) = oracle.hunt(scored, families="random", cases=6).failures
    assert (failure.report.verdict, failure.problem.n_steps) == ("wrong-score", 3)


def test_the_worst_kind_leads_though_another_is_smaller():
    def decode(case):
        return [] if len(case.observations) > 3 else decoders.CORRECT["lex-max"](case)

    result = oracle.hunt(decode, tie="lex-min", families="ties", cases=12)
    assert [failure.report.verdict for failure in result.failures] == ["malformed", "wrong-tie"]


@pytest.mark.parametrize(
    ("task", "decode"),
    [
        ("log-total", lambda case, narrow: narrow(hunted.log_total(case))),
        ("posteriors", lambda case, narrow: hunted.shares(case, True).astype(narrow)),
        ("log-forward", lambda case, narrow: hunted.forward_backward(**hunted.lattice(case)[0])[0].astype(narrow)),
        ("gradients", lambda case, narrow: {"log_start": narrow(case.scales * hunted.shares(case, True)[0])}),
    ],
)
def test_a_float64_hunt_takes_sums_in_float32_but_not_in_a_half_type(task, decode):
    keywords = {"model": "crf", "task": task, "families": "random", "cases": 1}
    assert oracle.hunt(lambda case: decode(case, np.float64), **keywords)
    assert oracle.hunt(lambda case: decode(case, np.float32), **keywords)
    assert not oracle.hunt(lambda case: decode(case, np.float16), **keywords)


@pytest.mark.parametrize("narrow", [np.float16, np.float32])
def test_a_claimed_score_is_held_to_the_hunts_type(narrow):
    def hunt(float_type):
        def decode(case):
            return hunted.best_path(case), float_type(hunted.best_paths(case, 1)[1][0])

        return oracle.hunt(decode, model="crf", families="random", cases=1)

    assert (hunt(np.float64).accepted, hunt(narrow).accepted) == (True, False)
