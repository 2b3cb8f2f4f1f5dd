"""Exact totals and posteriors in each layout, against a product of matrices of Fractions."""

import math
from fractions import Fraction

import numpy as np
import pytest

from hmm_verify import oracle
from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.arithmetic.terms import Terms, TooManyTerms
from hmm_verify.exact.sums import recurrences
from hmm_verify.exact.sums.floats import TINY
from hmm_verify.exact.sums.lattice_sums import are_rational
from hmm_verify.exact.sums.path_sums import PathSums

N_STEPS = 5


@pytest.mark.parametrize("is_reference", [False, True])
@pytest.mark.parametrize("per_move", [False, True])
@pytest.mark.parametrize(
    "possible", [np.ones((3, 3), int), np.array([[1, 1, 1], [1, 0, 0], [0, 0, 0]]), np.diag([1, 1, 0])]
)
def test_the_total_and_the_masses_of_several_steps(possible, per_move, is_reference):
    dice = np.random.default_rng(0)

    def draw(*shape):
        return dice.integers(1, 9, shape).astype(object) * Fraction(2, 7)

    start, rows, end = draw(3), draw(N_STEPS, 3), draw(3)
    transition = (draw(N_STEPS - 1, 3, 3) if per_move else draw(3, 3)) * possible
    moves = np.broadcast_to(transition, (N_STEPS - 1, 3, 3))
    forward, backward = [start * rows[0]], [end]
    for step in range(1, N_STEPS):
        forward.append(forward[-1].dot(moves[step - 1]) * rows[step])
        backward.insert(0, moves[-step].dot(rows[-step] * backward[0]))
    total = forward[-1].dot(end)

    tables = {"start": start, "transition": transition, "likelihoods": rows, "end": end}
    trellis = oracle.Problem(**{name: table.tolist() for name, table in tables.items()})._trellis
    sums = PathSums(trellis, reference=is_reference)
    assert sums.weight.ratio == total
    posteriors, filtering = (sums.precise_marginals(smoothed, [1, 3], 20) for smoothed in (True, False))
    for step in 1, 3:
        for shares, masses in (posteriors, forward[step] * backward[step]), (filtering, forward[step]):
            assert np.abs(list(map(Fraction, shares[step])) - masses / masses.sum()).max() < 1e-20


def test_decimals_are_made_for_the_factors_and_roundings_of_the_proof(monkeypatch):
    """With 7 steps and 3 states, 2T + 1 is 15, and (T + 2) × (5K + 20) is 315."""
    monkeypatch.setattr(recurrences, "Decimals", lambda tables, *sizes: sizes)
    trellis = oracle.Problem(start=[1] * 3, transition=np.eye(3), likelihoods=np.ones((7, 3)))._trellis
    assert recurrences.decimals_for(trellis, 20) == (15, 315, 20)
    assert recurrences.decimals_for(trellis, 20, more_roundings=100) == (15, 415, 20)
    assert PathSums(trellis)._decimals(20) == (15, 315, 20)
    assert PathSums(trellis, reference=True)._decimals(20) == (15, 315 + 5 * 20_000, 20)  # 5 for each term


def test_an_exact_cell_may_have_1000_terms():
    def column(n_terms):
        return np.array([Terms(dict.fromkeys(map(Fraction, range(n_terms)), Fraction(1)))])

    assert len(recurrences.ExactNumbers().tidied(column(1000))[0].ratios) == 1000
    with pytest.raises(TooManyTerms):
        recurrences.ExactNumbers().tidied(column(1001))


@pytest.mark.parametrize("n_states", [2, 8, 9])
def test_integers_are_cheap_for_one_step_of_any_width(n_states):
    problem = oracle.Problem(start=[1] * n_states, transition=np.eye(n_states), likelihoods=[[1] * n_states])
    assert PathSums(problem._trellis).integers_are_cheap


def sums_of(is_reference=False, **tables):
    return PathSums(oracle.Problem(transition=np.eye(2), **tables)._trellis, reference=is_reference)


@pytest.mark.parametrize(("row", "is_rational"), [([0, "-inf"], True), ([1, "-inf"], False), ([0, 1], False)])
def test_which_totals_are_rational_and_which_suit_integers(row, is_rational):
    sums = sums_of(start=[1, 1], log_likelihoods=[row])
    assert (sums.is_rational, sums.integers_are_cheap) == (is_rational, "-inf" in row)


def test_a_total_is_rational_with_no_log_table_or_an_empty_one():
    assert sums_of(start=[1, 1], likelihoods=[[1, 2]], end=[1, 3]).is_rational
    assert are_rational((Table(np.zeros(0), is_log=True),))


def test_a_log_too_small_for_a_float_makes_the_total_irrational():
    assert not sums_of(log_start=[0, 0], log_likelihoods=[["1e-400", "-inf"]]).is_rational


@pytest.mark.parametrize(("n_steps", "is_small"), [(100, True), (10_000, False)])
def test_a_long_problem_is_not_small_however_few_its_states(n_steps, is_small):
    assert sums_of(start=[1, 1], likelihoods=np.ones((n_steps, 2))).is_small == is_small


def test_the_states_that_read_one_column_share_it_only_if_asked():
    trellis = oracle.Problem(likelihoods=[[1, 2], [3, 5]], targets=[1])._trellis
    by_label = PathSums(trellis, by_column=True)
    assert (PathSums(trellis).width, by_label.width) == (3, 2)
    blank, token = by_label.exact_marginals(True, [0])[0]
    assert Fraction(blank, token) == Fraction(1 * 5, 2 * 3 + 2 * 5)


@pytest.mark.parametrize("cost", [0, 10, 40, 100, 1000, 1e100])
def test_an_enclosure_is_no_wider_than_was_asked(cost):
    sums = sums_of(log_start=np.array([-cost, 0]), likelihoods=[[1, 0]])
    for digits in range(9, 15):
        log = sums.log_within(digits)
        assert log.low <= -cost <= log.high <= log.low + Fraction(1, 10**digits)


def test_the_reference_takes_no_log_from_floats():
    assert sums_of(is_reference=True, start=[1, 2], likelihoods=[[1, 1]]).rough_log.radius < 1e-17


@pytest.mark.parametrize("places", [0, 5, 6, 12, 20, 25, 50, 56, 128, 290])
def test_a_log_next_to_0_is_shown_to_all_its_digits(places):
    log = Fraction(1, 7 * 10**places)
    sums = sums_of(start=["1/3", "2/3"], log_likelihoods=[[log, log]])
    assert abs(sums.fine_log.middle / log - 1) < 1e-16
    assert abs(sums.log / log - 1) < 1e-12


def test_a_log_of_1_is_not_taken_for_0():
    assert sums_of(start=[1, 0], log_likelihoods=[[1, 0]] + [[0, 0]] * 20).log == 1


@pytest.mark.parametrize("cost", [1e11, 1e100])
def test_shares_that_floats_blur_are_worked_out_again(monkeypatch, cost):
    monkeypatch.setattr(PathSums, "is_small", False)
    places, precise = [], PathSums.precise_marginals
    monkeypatch.setattr(PathSums, "precise_marginals", lambda *given: places.append(given[-1]) or precise(*given))
    sums = sums_of(
        log_start=np.array([-cost, 0]), log_likelihoods=np.array([[0, -cost], [0, 1]]), log_end=[-2 * cost] * 2
    )
    assert sums.rough_marginals(True).error < 0.01
    assert len(places) == (cost == 1e100)
    assert sums.marginals(True)[0, 0] == pytest.approx(1 / (1 + math.e), abs=1e-15)
    assert 10.0 ** -places[0] <= TINY


@pytest.mark.parametrize("is_reference", [False, True])
@pytest.mark.parametrize("smoothed", [False, True])
def test_there_are_no_shares_if_no_path_can_end(is_reference, smoothed):
    assert sums_of(is_reference, start=[1, 1], likelihoods=[[1, 1]], end=[0, 0]).marginals(smoothed) is None


def test_a_column_that_no_state_reads_does_not_make_the_total_irrational():
    assert PathSums(oracle.Problem(log_likelihoods=[[0, 0, -1]], targets=[1])._trellis).is_rational
