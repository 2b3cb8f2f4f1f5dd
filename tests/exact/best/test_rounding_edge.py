"""The forms of the rounding test must put the edge of the allowance in one place: floats, integers and the display."""

from fractions import Fraction

import numpy as np
import pytest
import reference

from hmm_verify import oracle
from hmm_verify.exact.arithmetic.table import LOG_ERROR
from hmm_verify.exact.best import rounding
from hmm_verify.exact.kernels import kernel as kernels

HALF = Fraction(1, 2**8)  # bfloat16's unit roundoff, at which the smallest parts of the allowance show
DOUBLE = Fraction(1, 2**53)
SOME_PATHS = [[1], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1], [0, 1, 1, 0]]


class Rivals:
    """State 0 throughout is the best path. The answer, which leaves it once, is as good but for a chosen loss."""

    def __init__(self, answer, level, per_move=False):
        self.answer, self.best, n_steps = np.array(answer), np.zeros(len(answer), int), len(answer)
        dice = np.random.default_rng(answer)

        def draw(*shape):
            thousandths = dice.integers(-2000, 2000, shape).astype(object)
            return thousandths * Fraction(1, 1000) + level

        moves = draw(n_steps - 1, 2, 2) if per_move and n_steps > 1 else draw(2, 2)
        rows = draw(n_steps, 2)
        rows[self.answer == 0, 1] -= 1000
        self._tables = {"log_start": draw(2), "log_transition": moves, "log_likelihoods": rows, "log_end": draw(2)}
        if sum(answer) > 1:  # paths that share only a part of the answer's detour must not compete
            inside = np.flatnonzero(self.answer)
            moves = np.broadcast_to(moves, (n_steps - 1, 2, 2)).copy()
            moves[inside[:-1], 0, 1] = moves[inside[:-1], 1, 0] = -1000
            self._tables["log_transition"] = moves
        tables = self._losing(0, lead=0)
        self._lead = reference.weight(tables, answer)[1] - reference.weight(tables, self.best.tolist())[1]

    def _losing(self, loss, lead):
        tables = {name: table.tolist() for name, table in self._tables.items()}
        tables["log_likelihoods"][self.answer.argmax()][1] -= lead + loss
        return tables

    def trellis(self, loss):
        return oracle.Problem(**self._losing(loss, self._lead))._trellis

    def shown_edge(self, unit, forwards=False):
        """The loss that equals what both paths are shown to be allowed, in the layers where they differ."""
        differs = np.append(self.answer, 0) | np.append(0, self.answer)
        loss = Fraction(0)
        for _ in range(8):  # the allowance depends a little on the loss
            trellis = self.trellis(loss)
            shown = sum(rounding.allowances(trellis, path, unit, forwards) for path in (self.answer, self.best))
            loss = Fraction(shown @ differs)
        return loss


def passes_in_integers(trellis, path, unit):
    return rounding._passes_in_integers(trellis, path, unit, first_layer=0)


@pytest.mark.parametrize("answer", SOME_PATHS)
@pytest.mark.parametrize(("level", "per_move"), [(0, False), (0, True), (-3, False), (3, True)])
def test_the_edge_is_where_it_is_shown_to_be(kernel, monkeypatch, answer, level, per_move):
    monkeypatch.setattr(kernels, "block_length", lambda _: 2)
    rivals = Rivals(answer, level, per_move)
    edge = rivals.shown_edge(HALF)
    for share, is_within in (Fraction("0.99997"), True), (Fraction("1.00003"), False):
        trellis = rivals.trellis(edge * share)
        assert passes_in_integers(trellis, rivals.answer, HALF) == is_within
        assert rounding.could_return(trellis, rivals.answer, HALF, forwards=False) == is_within
        assert rounding.must_return(trellis, rivals.best, HALF, forwards=False) != is_within


def test_the_edge_of_a_forward_decoder_is_where_it_is_shown_to_be():
    rivals = Rivals([1, 0, 0], level=-3)
    edge = rivals.shown_edge(HALF, forwards=True)
    assert edge < rivals.shown_edge(HALF)  # its sums are still small at the first step
    for share, is_within in (Fraction("0.9999"), True), (Fraction("1.0001"), False):
        trellis = rivals.trellis(edge * share)
        assert rounding.could_return(trellis, rivals.answer, HALF, forwards=True) == is_within
        assert rounding.must_return(trellis, rivals.best, HALF, forwards=True) != is_within


def test_the_edge_is_where_it_is_shown_to_be_after_many_steps(kernel):
    rivals = Rivals([1] + [0] * 70, level=0)
    edge = rivals.shown_edge(HALF)
    assert passes_in_integers(rivals.trellis(edge * Fraction("0.9999")), rivals.answer, HALF)
    assert not passes_in_integers(rivals.trellis(edge * Fraction("1.0001")), rivals.answer, HALF)


@pytest.mark.parametrize("answer", SOME_PATHS)
@pytest.mark.parametrize("unit", [HALF, DOUBLE, DOUBLE / 2**20], ids=["half", "double", "wider"])
def test_floats_leave_the_very_edge_to_the_integers(kernel, answer, unit):
    """These losses are too close to the edge for floats. In a type wider than theirs, only leaning keeps them right."""
    rivals = Rivals(answer, level=0)
    edge = rivals.shown_edge(unit)
    for share, is_within in (1 - Fraction(1, 10**9), True), (1 + Fraction(1, 10**9), False):
        trellis = rivals.trellis(edge * share)
        assert rounding.could_return(trellis, rivals.answer, unit, forwards=False) == is_within
        assert not (is_within and rounding.must_return(trellis, rivals.best, unit, forwards=False))


@pytest.mark.parametrize("huge", [-1.7e308, 1.7e308])
@pytest.mark.parametrize("other", [0, -np.inf])
def test_logs_whose_float_sums_overflow_are_still_judged(kernel, huge, other):
    """Float64s near 1e308 are 2e292 apart, so a loss of 1e290 is lost in them, and one of 1e300 is not."""
    for loss, could in (1e290, True), (1e300, False):
        rows = [[loss, 0] if huge > 0 else [0, -loss], [huge, huge], [huge, huge], [0, other]]
        trellis = oracle.Problem(log_start=[0, 0], log_transition=np.zeros((2, 2)), log_likelihoods=rows)._trellis
        assert rounding.could_return(trellis, np.array([1, 0, 0, 0]), DOUBLE, forwards=False) == could
        assert not rounding.must_return(trellis, np.array([0, 0, 0, 0]), DOUBLE, forwards=False)


def test_step_2_the_constant_covers_three_roundings_in_the_narrowest_type():
    assert 3 * (1 + 2 * HALF) * (1 + HALF) ** 3 < rounding.ROUNDINGS < 4


def test_an_allowance_is_raised_a_little_for_its_own_float_sums():
    """A sum of n floats of one sign is at least 1 - nu of the truth."""
    assert 1 / (1 - 2**29 * DOUBLE) < rounding.OWN_ROUNDING < 1.00001


@pytest.mark.parametrize("favour", [1, -1])
def test_the_floats_lean_by_all_that_they_can_be_wrong(favour):
    """These are the errors that "How the test is decided" lists."""
    rivals = Rivals([1], level=0)
    wary, level, hopeful = (
        rounding._detours(rivals.trellis(0), rivals.answer, DOUBLE, lean, favour).allowance
        for lean in (rounding._AGAINST, 0, rounding._TOWARDS)
    )
    for less, more in (wary, level), (level, hopeful):
        assert more.for_terms - less.for_terms >= LOG_ERROR + 8 * DOUBLE
        assert more.for_sums - less.for_sums >= abs(level.for_sums) / 2**18
        assert less.doubt - more.doubt > 2 * DOUBLE


@pytest.mark.parametrize("answer", [[1], [0, 0, 0, 0, 1], [0, 1, 0, 0, 0]])
def test_with_no_rounding_only_the_benefit_of_the_doubt_is_left(answer):
    rivals, unit = Rivals(answer, level=0), Fraction(0)
    for loss, could in ("0", True), ("0.9e-40", True), ("1.1e-40", False):
        assert rounding.could_return(rivals.trellis(Fraction(loss)), rivals.answer, unit, forwards=False) == could
    assert not rounding.must_return(rivals.trellis(0), rivals.best, unit, forwards=False)
    assert rounding.must_return(rivals.trellis(Fraction("1e-9")), rivals.best, unit, forwards=False)


@pytest.mark.parametrize("large", ["log_start", "log_end"])
def test_doubt_is_taken_off_a_lag_and_never_added(kernel, large):
    tables = {"log_start": [0, 0], "log_transition": np.zeros((2, 2)), "log_likelihoods": [[0, 0]], large: [-3, -3]}
    trellis, last_margins = oracle.Problem(**tables)._trellis, []
    for doubt in 0.01, 0, -0.01:
        work = rounding._detours(trellis, np.array([1]), HALF, lean=0)
        work = work._replace(allowance=work.allowance._replace(doubt=doubt))
        with np.errstate(invalid="ignore"):
            blocks = list(rounding._margins(work))
        assert [(first_layer, len(margins)) for first_layer, margins in blocks] == [(1, 1), (0, 1)]
        last_margins.append(blocks[-1][1].item())
    assert last_margins[0] < last_margins[1] < last_margins[2]


@pytest.mark.parametrize("forwards", [True, False])
def test_the_only_possible_path_must_be_returned(kernel, forwards):
    trellis = oracle.Problem(start=[1, 0], transition=np.ones((2, 2)), likelihoods=[[1, 1], [0, 1]])._trellis
    assert rounding.must_return(trellis, np.array([0, 1]), HALF, forwards)


@pytest.mark.parametrize("unit", [HALF, DOUBLE])
def test_an_impossible_move_is_no_rival(kernel, unit):
    tables = {
        "log_start": [0, 0, -np.inf],
        "log_transition": np.where(np.eye(3), 0, -np.inf),
        "log_end": [0, -1, -np.inf],
    }
    trellis = oracle.Problem(**tables, log_likelihoods=np.zeros((3, 3)))._trellis
    for state, is_best in (0, True), (1, False):
        path = np.full(3, state)
        assert passes_in_integers(trellis, path, unit) == is_best
        assert rounding.could_return(trellis, path, unit, forwards=False) == is_best
        assert rounding.must_return(trellis, path, unit, forwards=False) == is_best
