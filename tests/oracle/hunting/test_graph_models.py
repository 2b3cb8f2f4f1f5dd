"""Hunts of transducers, time warping, segments, pieces and plain graphs. test_sweeps.py plants their thresholds."""

from dataclasses import replace

import hunted_graphs
import numpy as np
import pytest
from hunted import SEEDS, every_third, quick, spread, usually
from hunted_graphs import MODELS, best_path, log_total, rows_of

from hmm_verify import oracle

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "error::hmm_verify.oracle.ProblemWarning")
DTYPES = ["float32", "bfloat16", "float16", "float64"]
SOLVERS = {"path": best_path, "log-total": log_total, "gradients": hunted_graphs.gradients}
SCALE_FREE = ["far-behind", "small-weight", "large-scores", "close-call"]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("model", "task"), spread(MODELS, SOLVERS))
def test_correct_solvers_pass(model, task, seed):
    solve = SOLVERS[task]
    keywords = {"model": model, "task": task, "dtype": DTYPES[(seed + MODELS.index(model)) % 4]}
    oracle.assert_decoder(solve, seed, **keywords, **quick(cases=12))
    oracle.assert_decoder(solve, seed, **keywords, families=SCALE_FREE, cases=8)


@pytest.mark.parametrize("tied", every_third([(0, 1), (0, 2), (1, 2)]))
def test_a_tie_between_any_two_moves_that_takes_the_third(tied):
    def pick(*totals):
        if totals[tied[0]] == totals[tied[1]] < np.inf and max(totals) < np.inf:
            return 3 - sum(tied)
        return totals.index(min(totals))

    result = oracle.hunt(lambda case: hunted_graphs.warping(case, pick), model="dtw", families="signed-ties", cases=30)
    assert (result.failures[0].report.verdict, result.failures[0].case.costs.size <= 9) == ("suboptimal", True)


def in_order_of_number(case):
    """Right only if every edge leads to a higher number."""
    return best_path(case, lambda edges: [edges[0], *sorted(edges[1:-1]), edges[-1]])


def by_bytes(case):
    """Takes no piece of more than 4 bytes."""
    short = {piece: score for piece, score in case.log_scores.items() if len(piece.encode()) <= 4}
    return best_path(replace(case, log_scores=short))


@pytest.mark.parametrize(
    ("model", "family", "decode"),
    every_third(
        [
            ("dtw", "either-sign", lambda case: best_path(replace(case, costs=abs(case.costs)))),
            ("dtw", "one-cell", lambda case: best_path(replace(case, costs=case.costs.squeeze()))),
            ("dtw", "border", hunted_graphs.reaching(1)),
            ("rnnt", "random", lambda case: best_path(replace(case, blank=0))),
            ("rnnt", "no-tokens", lambda case: (case.targets.max(), best_path(case))[1]),
            ("rnnt", "unequal", hunted_graphs.reaching(1)),
            ("segments", "random", lambda case: best_path(replace(case, log_transition=case.log_transition.T))),
            ("segments", "one-step", lambda case: best_path(replace(case, log_end=0 * case.log_end))),
            ("pieces", "wide-letters", by_bytes),
            ("graph", "shuffled", in_order_of_number),
            ("graph", "dead-ends", lambda case: best_path(replace(case, source=0))),
        ]
    ),
)
def test_each_trap_is_sprung_and_shrunk(model, family, decode):
    failure = oracle.hunt(decode, model=model, families=family, cases=12).failures[0]
    assert failure.problem.n_steps <= 8


def test_shrinking_leaves_each_row_of_logits_a_softmax():
    has_softmax = []

    def decode(case):
        has_softmax.append(np.isfinite(case.logits).any(axis=2).all())
        return [] if np.isinf(case.logits).any() else best_path(case)

    assert not oracle.hunt(decode, model="rnnt", families="zeros", cases=6)
    assert all(has_softmax)


def test_bfloat16_is_float32_with_8_bits():
    seen = []
    keywords = {"model": "dtw", "families": "random", "cases": 3}
    for dtype in "float64", "bfloat16":
        assert oracle.hunt(lambda case: seen.append(case.costs) or best_path(case), dtype=dtype, **keywords)
    for wide, narrow in zip(seen[:3], seen[3:], strict=True):
        assert (narrow.dtype, (narrow.view(np.uint32) & 0xFFFF).any()) == (np.float32, False)
        assert np.allclose(narrow, wide, rtol=2**-8, atol=0)


@pytest.mark.parametrize("model", usually(["rnnt", "segments"], "segments"))
def test_padding_misleads(model):
    def totals(batch):
        return [log_total(case) for case in rows_of(batch)]

    keywords = {"model": model, "task": "log-total", "batch": "right", "cases": 6}
    assert oracle.hunt(totals, **keywords)
    (failure,) = oracle.hunt(lambda batch: totals(replace(batch, mask=batch.mask | True)), **keywords).failures
    assert failure.case.mask.tolist() in ([[True, False]], [[True, False], [True, True]], [[True, True], [True, False]])


@pytest.mark.parametrize(
    "keywords",
    [
        {"model": "dtw", "batch": "right"},
        {"model": "rnnt", "batch": "left"},
        {"model": "rnnt", "ragged": True},
        {"model": "crf", "batch": "right", "ragged": True},
        {"model": "pieces", "states": 3},
        {"model": "graph", "end": True},
        {"model": "dtw", "task": "posteriors"},
        {"model": "dtw", "task": "viterbi"},
        {"model": "ctc", "task": "baum-welch"},
        {"task": "gradients", "top": 2},
        {"families": "many-rows"},
        {"case": {"costs": [[1]]}},
        {"case": oracle.Case(costs=np.ones((1, 1)))},
    ],
)
def test_keywords_that_do_not_go_together(keywords):
    with pytest.raises(oracle.InputError):
        oracle.hunt(best_path, **keywords)
