"""The steps of the proof in docs/sums-proof.md, each checked in Fractions or long decimals."""

import decimal
import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from hmm_verify import oracle
from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.arithmetic.terms import Terms
from hmm_verify.exact.arithmetic.weight import Weight
from hmm_verify.exact.lattice.trellis import Trellis, listed_transitions
from hmm_verify.exact.sums import floats, numpy_sums
from hmm_verify.exact.sums.decimals import Far
from hmm_verify.exact.sums.path_sums import PathSums

U = 2.0**-53
EPSILON, BETA = 32 * U, 16 * U  # β is that of logs given as floats
LONG = decimal.Context(150, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)


def ln(number):
    return Fraction(LONG.ln(LONG.divide(*Fraction(number).as_integer_ratio())))


def exp(number):
    return Fraction(LONG.exp(LONG.divide(*Fraction(number).as_integer_ratio())))


def trellis_of(**tables):
    return oracle.Problem(**tables)._trellis


@pytest.mark.parametrize("cost", [0.0, 1e-17, 0.3, 0.6931471805599453, 1.0, 745.2, 1e9 + 0.1, 3e13])
def test_step_1_a_wide_float_is_close_to_its_weight(cost):
    (mantissa,), (exponent,) = numpy_sums.wide_of(np.array([cost]), cap=2.0**50)
    assert 0.5 <= mantissa <= 1 and exponent == int(exponent)
    assert abs(ln(mantissa) + int(exponent) * ln(2) + Fraction(cost)) <= 2 * U * cost + 14 * U


def test_step_3_what_is_left_out_of_a_sum_is_negligible():
    most_states = 2**31
    assert Fraction(2) ** numpy_sums.DROPPED / Fraction(numpy_sums.TRUSTED) <= Fraction(1, 2**69 * most_states)
    assert 2 * numpy_sums.DROPPED > -1022  # a product of two that are kept does not underflow


def free_moves(n_states, n_steps, cost, shape):
    """(a trellis in which only the last step costs anything, D, the number of paths)."""
    start, likelihood = Table(np.zeros(n_states), True), Table(np.zeros((n_steps, n_states + 1)), True)
    likelihood.keys[-1, :-1] = -cost  # the last column is read by a state that no path holds
    sources, targets = {
        "complete": np.indices((n_states, n_states)).reshape(2, -1),
        "chains": (np.arange(n_states), np.arange(n_states)),
        "fan in": (np.arange(n_states), np.zeros(n_states, np.int64)),
        "fan out": (np.zeros(n_states, np.int64), np.arange(n_states)),
    }[shape]
    start = Table(np.append(start.keys, -np.inf), True)
    if shape == "complete":
        moves = np.zeros((n_states + 1, n_states + 1))
        moves[:, -1] = -np.inf
        return Trellis(start, Table(moves, True), likelihood), n_states + 1, n_states**n_steps
    arcs, weights = listed_transitions(n_states + 1, sources, targets, Table(np.zeros(len(sources)), True))
    return Trellis(start, weights, likelihood, listed=arcs), 1 if shape == "chains" else n_states, n_states


def stated_error(size, n_states, n_steps, degree):
    of_steps = (n_steps + 1) * (2 * BETA + (degree + 80) * U)
    return 1.01 * (EPSILON * (size + 64) + of_steps + (2 * n_states + 400) * U)


@pytest.mark.parametrize("shape", ["complete", "chains", "fan in", "fan out"])
@pytest.mark.parametrize(("n_states", "n_steps", "cost"), [(1, 1, 0), (2, 2, 0.68), (7, 2, 3), (7, 30, 0), (2, 3, 1e6)])
def test_step_4_the_bound_is_what_the_proof_needs(kernel, shape, n_states, n_steps, cost):
    trellis, degree, n_paths = free_moves(n_states, n_steps, cost, shape)
    n_states, log = trellis.n_states, ln(n_paths) - Fraction(cost)
    found = floats.total(trellis).log
    assert found.low < log < found.high

    size = math.log(n_states * degree ** (n_steps - 1)) - log
    spare = math.log(4 * n_states)  # the sweep knows the sum only by the exponent of its largest part
    least, most = (stated_error(own, n_states, n_steps, degree) for own in (size, size + spare))
    assert least * (1 - 1e-12) <= found.radius <= most * (1 + 1e-12)
    assert 3 * least * (1 - 1e-12) <= floats.marginals(trellis, True, None, n_states).error <= 3.1 * most


def test_step_4_the_bound_covers_the_last_sum_over_many_states():
    trellis = trellis_of(start=np.eye(200)[0], transition=np.eye(200), likelihoods=np.ones((1, 200)))
    assert floats.total(trellis).log.radius >= stated_error(math.log(200), 200, 1, degree=1)


def behind_by(cost, n_steps=1):
    """The only path pays this cost at its start."""
    rows = np.tile([0, -np.inf], (n_steps, 1))
    return trellis_of(log_start=np.array([-cost, 0]), log_transition=np.zeros((2, 2)), log_likelihoods=rows)


def test_step_4_no_bound_is_claimed_once_it_is_large(kernel):
    limit = 2.0**-7 / (1.01 * EPSILON)
    assert floats.total(behind_by(0.99 * limit)).log.radius <= 2.0**-7
    assert floats.total(behind_by(1.01 * limit)) == (False, None)


def test_step_5_no_bound_is_claimed_near_a_lowered_cost(kernel):
    cap = 2.0**50 / 601
    assert floats.total(behind_by(0.4999 * cap, n_steps=300)).log.low < -0.4999 * cap
    for cost in 0.5001 * cap, 1.001 * cap:
        assert floats.total(behind_by(cost, n_steps=300)) == (False, None)
        assert floats.marginals(behind_by(cost, n_steps=300), True, None, 2).error == math.inf


def test_step_6_a_share_that_its_bound_leaves_out_is_tiny():
    assert exp(-60) * 2 < floats.TINY <= 2.0**-64


@pytest.mark.parametrize("n_cells", [1, 100])
def test_step_6_the_bound_on_filtering_is_that_of_the_worst_step(kernel, monkeypatch, n_cells):
    monkeypatch.setattr(floats, "_CELLS_IN_A_BLOCK", n_cells)
    trellis = trellis_of(start=[1, 1], transition=np.eye(2), log_likelihoods=[[0, 0], [0, -1e6], [-1e6, 0]])
    assert floats.marginals(trellis, False, None, 2).error > 3 * EPSILON * 1e6


@pytest.mark.parametrize("peaks", [[2.0**53, 1, 1], [2.0**60, 1, -(2.0**60)], [2.0**52, 2.0**52, 1]])
def test_step_1_what_is_taken_off_is_added_up_exactly(kernel, peaks):
    found = floats.total(trellis_of(start=[1], transition=[[1]], log_likelihoods=np.array(peaks)[:, None])).log
    assert found.low < sum(map(Fraction, peaks)) < found.high and found.radius < 1e-11


@pytest.mark.parametrize(("n_steps", "is_reference", "n_roundings"), [(21, False, 1035), (1, True, 100_135)])
def test_decimals_have_digits_to_spare_after_many_roundings(n_steps, is_reference, n_roundings):
    """With 5 states, a path meets up to 45 roundings a step, and 5 for each term of the reference."""
    trellis = trellis_of(start=np.ones(5), transition=np.eye(5), likelihoods=np.ones((n_steps, 5)))
    assert PathSums(trellis, reference=is_reference)._decimals(7).context.prec >= 7 + 3 + len(str(n_roundings))


@pytest.mark.parametrize(("log", "n_steps"), [(Fraction(10**16, 7), 1), (Fraction(10**18, 7), 40)])
def test_decimals_keep_every_place_of_a_large_log(log, n_steps):
    sums = PathSums(trellis_of(start=[1, 0], transition=np.eye(2), log_likelihoods=[[log, 0]] * n_steps))
    assert abs(sums.log_to(9).middle - n_steps * log) < Fraction(1, 10**9)
    assert sums.precise_marginals(True, [0], 9) == {0: [1, 0]}


def test_far_numbers_of_one_size_may_be_written_differently():
    """Equal sums of different logs, each of which is split into a shift and a value in its own way."""
    rows = [[10**20 + 7 * 10**14, 10**20 + 14 * 10**14], [10**20 + 7 * 10**14, 10**20]]
    sums = PathSums(trellis_of(start=[1, 3], transition=np.eye(2), log_likelihoods=rows))
    assert list(map(float, sums.precise_marginals(True, [0], 20)[0])) == [0.25, 0.75]


def test_far_numbers_are_ordered_by_size_whatever_their_shifts():
    """In rising order. 0 is least with any shift, and 2 < e < 3."""
    rising = [(0, 10**30), (9, -(10**30)), (2, 0), (1, 1), (3, 0), (1, 10**30)]
    numbers = [Far(decimal.Decimal(value), shift) for value, shift in rising]
    for (i, one), (j, other) in itertools.product(enumerate(numbers), repeat=2):
        assert (one >= other) == (i >= j)


@pytest.mark.parametrize("is_reference", [False, True])
@pytest.mark.parametrize("level", [0, 10**15, -(10**15), 10**16, 10**18, -(10**19), -(10**100)])
def test_decimals_are_as_close_as_stated_at_any_size(level, is_reference):
    """Two chains of three steps. Each log is near the level, and their sums differ by 1/3."""
    level, part = Fraction(level), Fraction(level, 7)
    rows = [[level + part, level - Fraction(1, 3)], [level - part, level], [level, level]]
    sums = PathSums(trellis_of(start=[1, 1], transition=np.eye(2), log_likelihoods=rows), reference=is_reference)
    whole = 1 + exp(Fraction(-1, 3))
    for digits in 0, 5, 60:
        log = sums.log_to(digits)
        assert abs(log.middle - 3 * level - ln(whole)) <= log.radius == Fraction(1, 2 * 10**digits)
        share = sums.precise_marginals(True, [1], digits)[1][0]
        assert abs(Fraction(share) - 1 / whole) <= Fraction(1, 10**digits)


@pytest.mark.parametrize("places", [1, 28, 29, 30, 31, 32, 59, 60, 61, 62, 100])
@pytest.mark.parametrize("power", ["-1/3", "-40", "-61", "-68", "-89", "-91", "-500"])
def test_terms_are_ordered_however_close_they_are(power, places):
    term, close = Terms.of(Weight(Fraction(1), Fraction(power))), exp(power)
    for scale in Fraction(1), Fraction(10**40):
        below, above = (Terms.of(Weight(scale * close * (1 + Fraction(sign, 10**places)))) for sign in (-1, 1))
        assert below < term * int(scale) < above
        assert not term * int(scale) < below and not above < term * int(scale)


@pytest.mark.parametrize("top", [-50, 50, 10**30])
def test_terms_are_ordered_at_any_size(top):
    def term(ratio, power):
        return Terms.of(Weight(Fraction(ratio), Fraction(power)))

    assert term("2.718281", top - 1) + term(1, -(10**40)) < term(1, top) < term("2.718282", top - 1)
