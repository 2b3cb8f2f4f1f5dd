"""Faults in hand-written backward passes are caught and named, and correct passes raise no false alarm.

GRADIENT_SEEDS=200 is the full run, which plants each fault in float32 too.
"""

import os

import backward_passes as passes
import pytest

from hmm_verify import oracle

SEEDS = range(int(os.environ.get("GRADIENT_SEEDS", "6")))


def stored(gradient, in_bfloat16):
    return passes.bfloat16(gradient) if in_bfloat16 else gradient


def check_crf(seed, in_bfloat16, fault=None):
    tables, lengths, tags, scales = passes.crf_batch(seed, in_bfloat16)
    found = passes.crf_gradients(tables, lengths, tags, scales, fault)
    gradients = {name: stored(table, in_bfloat16) for name, table in found.items()}
    oracle.assert_gradients(oracle.from_batch(lengths=lengths, **tables), scales=scales, paths=tags, **gradients)


def check_ctc(seed, in_bfloat16, fault=None):
    logits, *rest = passes.ctc_batch(seed, in_bfloat16)
    gradient = stored(passes.ctc_gradient(logits, *rest, fault), in_bfloat16)
    oracle.assert_gradients(oracle.from_ctc(passes.log_softmax(logits), *rest), scales=-1, logits=gradient)


@pytest.mark.parametrize("in_bfloat16", [False, True])
@pytest.mark.parametrize("check", [check_crf, check_ctc])
def test_a_correct_backward_pass_raises_no_alarm(check, in_bfloat16):
    for seed in SEEDS:
        check(seed, in_bfloat16)


@pytest.mark.parametrize("in_bfloat16", [False, True] if len(SEEDS) > 10 else [True])
@pytest.mark.parametrize(
    ("check", "fault", "cause"),
    [(check_crf, *each) for each in passes.CRF_FAULTS.items()]
    + [(check_ctc, *each) for each in passes.CTC_FAULTS.items()],
)
def test_a_planted_fault_is_caught(check, fault, cause, in_bfloat16):
    for seed in SEEDS[::40]:
        with pytest.raises(AssertionError, match=r"^wrong-value") as caught:
            check(seed, in_bfloat16, fault)
        assert cause is None or f"\n  {cause}  " in str(caught.value), seed
