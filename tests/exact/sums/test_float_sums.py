"""What the float sweep takes off its tables and puts back, on problems small enough to add up by hand."""

import math

import numpy as np
import pytest
from problems import NO_PATH

from hmm_verify import oracle
from hmm_verify.exact.kernels import numpy_kernel
from hmm_verify.exact.sums import floats, numpy_sums


def trellis_of(**tables):
    return oracle.Problem(**tables)._trellis


def test_the_sums_use_the_chosen_kernel(kernel):
    assert (floats.loops() is numpy_sums) == (kernel is numpy_kernel)


def test_a_weight_of_0_has_no_mantissa():
    assert numpy_sums.wide_of(np.array([np.inf]), cap=100.0).tolist() == [[0], [numpy_sums.NOTHING]]


def test_large_logs_given_as_text_are_put_back_exactly(kernel):
    trellis = trellis_of(
        log_start=["1e20"],
        log_transition=[[["3e30"]], [["5"]], [["-7e40"]]],
        log_emission=[["1e50", "2", "9e60"]],
        observations=[0, 0, 1, 0],
        log_end=["4e25"],
    )
    found = floats.total(trellis).log
    assert found.low < 10**20 + 3 * 10**30 + 5 - 7 * 10**40 + 3 * 10**50 + 2 + 4 * 10**25 < found.high


def test_each_of_two_moves_has_its_own_matrix(kernel):
    trellis = trellis_of(start=[1, 0], transition=[[[1, 2], [1, 1]], [[3, 4], [5, 6]]], likelihoods=np.ones((3, 2)))
    assert float(floats.total(trellis).log.middle) == pytest.approx(math.log(1 * 7 + 2 * 11))


@pytest.mark.parametrize("smoothed", [True, False])
def test_there_are_no_shares_of_nothing(kernel, smoothed):
    assert floats.marginals(trellis_of(**NO_PATH), smoothed, None, 2) is None


def test_a_share_that_a_float_can_hold_is_given(kernel):
    trellis = trellis_of(start=[1, 1e-300], transition=np.eye(2), likelihoods=[[1, 1]])
    assert floats.marginals(trellis, True, None, 2).table[0, 1] == pytest.approx(1e-300, rel=1e-9, abs=0)


@pytest.mark.parametrize("entered", [True, False])
def test_a_sweep_that_keeps_no_rows_still_carries_the_likelihoods(kernel, entered):
    sweep = floats.WideSweep(trellis_of(start=[1, 1], transition=np.eye(2), likelihoods=[[1, 0.75], [1, 0.5]]))
    mantissas, exponents = sweep.run(0, 2, np.zeros(0), sweep.end, entered)
    assert mantissas * 2**exponents == pytest.approx([1, 0.375])


def backward_logs(cost):
    trellis = trellis_of(start=[1] * 3, transition=np.eye(3), log_likelihoods=np.array([[0, -cost, -np.inf]] * 2))
    return floats.backward_logs(trellis, range(1), entered=False)


def test_backward_logs_are_shown_only_if_they_are_good_to_a_few_places(kernel, monkeypatch):
    monkeypatch.setattr(floats, "_CELLS_IN_A_BLOCK", 1)
    assert backward_logs(1e7) == {0: [pytest.approx(0, abs=1e-6), pytest.approx(-1e7, abs=1e-6), None]}
    assert backward_logs(1e12) is None


def test_backward_logs_are_not_shown_near_a_lowered_cost(kernel, monkeypatch):
    monkeypatch.setattr(floats, "_LARGEST_LOG_SHOWN", math.inf)
    assert backward_logs(0.6 * 2.0**50 / 5) is None
