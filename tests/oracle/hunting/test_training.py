"""Hunts of losses, their gradients, and counts, on batches that may be ragged."""

from dataclasses import replace

import hunted
import hunted_graphs
import numpy as np
import pytest
from hunted import SEEDS, every_third, quick, spread, usually
from hunted_graphs import batched_gradients, rows_of

from hmm_verify import oracle

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "error::hmm_verify.oracle.ProblemWarning")
RAGGED = {"batch": "right", "ragged": True}


def by_likelihoods(case):
    """The gradient of the scale times the log total. It is 0 if no path is possible."""
    is_possible = hunted.log_total(case) > -np.inf
    posteriors = hunted.shares(case, smoothed=True) if is_possible else np.zeros_like(case.log_likelihoods)
    return {"log_likelihoods": case.scales * posteriors}


def totals(batch):
    solve = hunted.log_total if batch.logits is None else hunted_graphs.log_total
    return [solve(case) for case in rows_of(batch)]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("model", "solve", "keywords"),
    every_third(
        [
            ("hmm", by_likelihoods, {"batch": "left"}),
            ("crf", by_likelihoods, {"batch": "holes"}),
            ("ctc", by_likelihoods, RAGGED),
            ("rnnt", hunted_graphs.gradients, RAGGED),
            ("segments", hunted_graphs.gradients, {"batch": "right"}),
        ]
    ),
)
def test_correct_gradients_of_batches_pass(model, solve, keywords, seed):
    def decode(batch):
        return batched_gradients(batch, solve)

    oracle.assert_decoder(decode, seed, model=model, task="gradients", **keywords, **quick(cases=8))


WRONG_GRADIENTS = {
    "one scale for all": lambda batch: batched_gradients(
        replace(batch, scales=0 * batch.scales + batch.scales[0]), by_likelihoods
    ),
    "clipped": lambda batch: {
        "log_likelihoods": batched_gradients(batch, by_likelihoods)["log_likelihoods"].clip(-1, 1)
    },
    "NaN with no path": lambda batch: batched_gradients(
        batch, lambda row: {"log_likelihoods": row.scales * hunted.shares(row, True)}
    ),
    "no table": lambda batch: {},
}


@pytest.mark.parametrize("fault", usually(WRONG_GRADIENTS, "clipped", "no table"))
def test_wrong_gradients_fail(fault):
    spoil = WRONG_GRADIENTS[fault]
    assert not oracle.hunt(spoil, model="ctc", task="gradients", **RAGGED, families="random", cases=6)


def ignoring_target_lengths(batch):
    return totals(replace(batch, target_lengths=0 * batch.target_lengths + batch.targets.shape[1]))


def empty_costs_nothing(batch):
    return np.where(batch.target_lengths, totals(batch), 0)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("model", "spoil"), spread(["ctc", "rnnt"], [ignoring_target_lengths, empty_costs_nothing]))
def test_faults_that_need_ragged_batches(model, spoil, seed):
    keywords = {"model": model, "task": "log-total", **RAGGED, **quick(cases=8)}
    assert oracle.hunt(totals, seed, **keywords)
    assert len(oracle.hunt(spoil, seed, **keywords).failures[0].case.mask) <= 2


@pytest.mark.parametrize("zeros", [True, False])
def test_some_transcripts_are_empty_and_some_too_long(zeros):
    spare = []

    def decode(batch):
        spare.extend(zip(batch.target_lengths, batch.lengths - batch.target_lengths, strict=True))
        return np.exp(totals(batch))

    assert oracle.hunt(decode, model="ctc", task="total", **RAGGED, zeros=zeros, families="random", cases=10)
    n_tokens, n_frames_left = np.array(spare).T
    assert (n_tokens.min(), n_frames_left.min() < 0) == (0, zeros)


def test_the_number_of_rows_is_swept():
    def first_rows_only(batch):
        return [total if row < 4 else 0.0 for row, total in enumerate(totals(batch))]

    result = oracle.hunt(first_rows_only, model="crf", task="log-total", batch="right", families="many-rows", cases=1)
    assert result.thresholds == {"many-rows": 5}


def test_a_fault_of_rows_with_no_path_has_no_threshold():
    keywords = {"model": "ctc", "task": "log-total", **RAGGED, "families": ["far-behind", "close-call"], "cases": 12}
    assert oracle.hunt(lambda batch: np.maximum(totals(batch), -1e30), **keywords)


def first_counts(batch):
    return np.array([hunted.shares(case, smoothed=True)[0] for case in rows_of(batch)])


def test_counts_of_a_batch_come_by_row_or_pooled():
    def hunt(decode, task):
        return oracle.hunt(decode, task=task, batch="right", families="random", cases=5)

    assert hunt(lambda batch: [{"start": row} for row in first_counts(batch)], "counts")
    assert hunt(lambda batch: {"start": first_counts(batch).sum(axis=0)}, "counts")
    assert hunt(lambda batch: {"start": first_counts(batch).mean(axis=0)}, "baum-welch")
    assert not hunt(lambda batch: {"start": first_counts(batch)[0]}, "baum-welch")


def test_pair_posteriors():
    def pairs(case):
        own, _ = hunted.lattice(case)
        before, after = hunted.forward_backward(**own)
        return np.exp(before[:-1, :, None] + own["moves"] + (own["rows"] + after)[1:, None] - hunted.log_total(case))

    assert oracle.hunt(pairs, model="crf", task="pair-posteriors", **quick(cases=10))
    assert not oracle.hunt(lambda case: pairs(case).swapaxes(1, 2), model="crf", task="pair-posteriors", cases=1)
    pooled = oracle.hunt(lambda batch: {"start": [1]}, model="crf", task="pair-posteriors", batch="right", cases=3)
    assert "malformed: expected an answer for each row" in str(pooled.failures[0])
