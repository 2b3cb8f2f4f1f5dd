"""A transducer's gradient is checked a few frames at a time, which changes no report."""

import numpy as np
import pytest

from hmm_verify import oracle
from hmm_verify.oracle.judging.counts import gradients

LOGITS = np.random.default_rng(0).normal(size=(2, 4, 2, 2))
OTHER_ARGUMENTS = [[0], [0]], [4, 2], [1, 0]


def total(logits):
    return sum(oracle.sum_paths(problem).log_total for problem in oracle.from_rnnt(logits, *OTHER_ARGUMENTS))


@pytest.fixture(scope="module")
def by_differences():
    steps = 1e-5 * np.eye(LOGITS.size).reshape(-1, *LOGITS.shape)
    return np.reshape([(total(LOGITS + step) - total(LOGITS - step)) / 2e-5 for step in steps], LOGITS.shape)


def report(gradient, tolerance):
    try:
        oracle.assert_gradients(oracle.from_rnnt(LOGITS, *OTHER_ARGUMENTS), logits=gradient, tolerance=tolerance)
    except AssertionError as error:
        return str(error)
    return "passed"


@pytest.mark.parametrize("tolerance", ["float32", "1e-8"])
@pytest.mark.parametrize("wrong_cells", [[], [(0, 3, 1, 1)], [(1, 3, 0, 0)], [(0, 1, 0, 0), (0, 3, 1, 1)]])
def test_blocks_change_no_report(by_differences, monkeypatch, wrong_cells, tolerance):
    gradient = by_differences.copy()
    for number, cell in enumerate(wrong_cells, 1):
        gradient[cell] += number / 10
    whole = report(gradient, tolerance)
    assert (whole == "passed") == (not wrong_cells)
    assert all(f"logits{list(cell)}" in whole for cell in wrong_cells)
    for n_frames in 1, 3:
        monkeypatch.setattr(gradients, "_CELLS_AT_ONCE", n_frames * 4)
        assert report(gradient, tolerance) == whole
