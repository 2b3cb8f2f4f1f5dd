"""Expected counts and pair posteriors, in every kind of number, against enumeration."""

import functools
import itertools
from fractions import Fraction

import numpy as np
import pytest
import reference
from effort import sample
from problems import hard_problem

from hmm_verify import oracle
from hmm_verify.exact.kernels import sweep
from hmm_verify.exact.sums import counting, decisions, floats, masks
from hmm_verify.exact.sums.lattice_sums import NEGLIGIBLE_COUNT
from hmm_verify.exact.sums.path_sums import PathSums
from hmm_verify.exact.sums.twins import twin_classes


def trellis_of(**tables):
    return oracle.Problem(**tables)._trellis


@functools.cache
def enumerated(seed):
    return reference.expected_counts(hard_problem(seed))


def laid_out(true, by_step):
    """Enumerated counts, as PathSums lays them out."""
    if true is None:
        return None
    moves = true["pairs"] if by_step else true["transition"]
    likelihood = true["emission"].T if "emission" in true else true["likelihoods"]
    n_arcs = len(true["start"]) ** 2
    return {
        "start": true["start"],
        "transition": moves.reshape(-1, n_arcs),
        "likelihood": likelihood,
        "end": true["end"],
    }


def assert_within_bounds(found, true):
    for name, estimate in found.items():
        assert estimate.table.shape == true[name].shape
        for count, own in zip(estimate.table.ravel().tolist(), true[name].ravel(), strict=True):
            assert abs(Fraction(count) - own) <= estimate.error * count + estimate.floor, name


@pytest.mark.parametrize("by_step", [False, True])
def test_floats_enclose_the_enumerated_counts(kernel, monkeypatch, by_step):
    monkeypatch.setattr(sweep, "MOST_CELLS_KEPT", 0)
    monkeypatch.setattr(floats, "_CELLS_IN_A_BLOCK", 1)
    monkeypatch.setattr(counting, "_TERMS_AT_ONCE", 4)
    n_bounded = 0
    seeds = sample(range(120))
    for seed in seeds:
        tables = hard_problem(seed)
        if true := laid_out(enumerated(seed), by_step):
            found = counting.counts(trellis_of(**tables), "by step" if by_step else "as given")
            if found["start"].error < np.inf:
                n_bounded += 1
                assert_within_bounds(found, true)
    assert n_bounded > 70 * len(seeds) / 120


def test_every_kind_of_number_gives_the_enumerated_counts():
    n_exact = 0
    seeds = sample(range(120))
    for seed in seeds:
        tables, by_step = hard_problem(seed), seed % 2 == 0
        if true := laid_out(enumerated(seed), by_step):
            sums = PathSums(trellis_of(**tables), reference=seed % 3 == 0, by_step=by_step)
            assert_within_bounds(sums.rough_counts, true)
            for name, table in sums.precise_counts(30).items():
                for count, own in zip(table.ravel(), true[name].ravel(), strict=True):
                    assert abs(Fraction(count if count > 1e-300 else 0) - own) < 1e-29
            if not any(name.startswith("log_") for name in tables):
                n_exact += 1
                assert all(np.array_equal(table, true[name]) for name, table in sums.exact_counts().items())
    assert n_exact > len(seeds) / 3


@pytest.mark.parametrize("moves", [{"transition": np.eye(2)}, {"arcs": [[1, 1, 1], [0, 0, 1]]}])
def test_a_state_may_win_from_800_nats_behind(kernel, moves):
    trellis = trellis_of(start=[1, 1], log_likelihoods=[[0, -800], [0, 0], [-1700, 0]], **moves)
    found = counting.counts(trellis, "as given")["transition"]
    assert found.table[0, -1] == pytest.approx(2, rel=1e-12) and found.error < 1e-9
    assert 0 < found.table[0, 0] < 1e-290  # e^-900 is not taken for 0
    assert np.all(counting.counts(trellis, "as given")["likelihood"].table > 0)


def test_a_state_that_no_path_visits_has_a_count_of_exactly_0(kernel):
    """State 1 cannot be reached, and state 2 cannot end."""
    trellis = trellis_of(start=[1, 0, 1], transition=np.eye(3), likelihoods=np.ones((3, 3)), end=[1, 1, 0])
    found = counting.counts(trellis, "as given")
    assert not found["likelihood"].table[:, 1:].any() and not found["transition"].table[0, 1:].any()


def test_a_count_is_0_at_just_the_steps_where_no_path_holds_the_state(kernel):
    """The only path is 0, 1, 1."""
    trellis = trellis_of(start=[1, 0], transition=[[0, 1], [0, 1]], likelihoods=np.ones((3, 2)))
    assert counting.counts(trellis, "as given")["likelihood"].table.tolist() == [[1, 0], [0, 1], [0, 1]]


def test_a_state_with_only_a_faint_way_on_gains_no_moves(kernel):
    """State 1 cannot be reached. Its way on, of e^-250, is too small for a plain sum, but not dropped from it."""
    trellis = trellis_of(start=[1, 0], transition=[[1, 1], [0, 1]], log_likelihoods=[[0, 0], [0, -250]])
    assert counting.counts(trellis, "as given")["transition"].table[0, 2:].tolist() == [0, 0]


def test_counts_that_floats_blur_are_worked_out_again(monkeypatch):
    """The two paths pay the same, but the second gains 1. The large logs have two sizes, so they are not one mask."""
    monkeypatch.setattr(PathSums, "is_small", False)
    logs = {"log_start": [-1e11, 0], "log_likelihoods": [[0, -1e11], [0, 1]], "log_end": [-2e11, -2e11]}
    found = PathSums(trellis_of(transition=np.eye(2), **logs)).rough_counts
    assert found["start"].error <= 1e-5 and found["start"].table[0] == pytest.approx(1 / (1 + np.e), rel=1e-12)


@pytest.mark.parametrize("columns", [None, [0] * 5])
def test_the_bound_is_what_the_proof_needs(kernel, columns):
    likelihoods = np.ones((300, 1 if columns else 5))
    trellis = trellis_of(start=np.ones(5), transition=np.eye(5), likelihoods=likelihoods, columns=columns)
    of_total = float(floats.total(trellis).log.radius) + 1.01 * 32 * 2.0**-53 * 1100 * np.log(2)
    found = counting.counts(trellis, "as given")["transition"]
    assert found.error == pytest.approx(6 * of_total + 2 * 300 * (5 if columns else 1) * 2.0**-53, rel=1e-3, abs=0)
    assert found.floor == 300 * 2.0**-64


def test_counts_from_decimals_are_as_close_as_floats_can_be():
    sums = PathSums(trellis_of(start=[1, 2], transition=np.eye(2), likelihoods=[[1, 1]]), reference=True)
    assert sums.rough_counts["start"].error <= 2.0**-52
    assert 2.0**-950 < NEGLIGIBLE_COUNT <= 2.0**-900  # above any sum of raised posteriors, as the proof has it


def test_a_rare_state_keeps_the_digits_of_its_moves(kernel):
    """State 1 has e^-500 of the paths at step 0, and moves on as 1 to 3."""
    trellis = trellis_of(log_start=[0, -500], transition=[[1, 0], [1, 3]], likelihoods=np.ones((2, 2)))
    row = counting.counts(trellis, "as given")["transition"].table[0, 2:]
    assert row == pytest.approx(np.array([1, 3]) * np.exp(-500), rel=1e-11, abs=0)


@pytest.mark.parametrize("mask", [-1e30, "-1e30", -1e12, -3.4e38])
def test_a_mask_that_every_path_pays_needs_no_decimals(kernel, monkeypatch, mask):
    """Both steps in state 1 are masked, and it cannot be avoided at step 1."""
    rows = [[-1.0, mask], ["-inf" if isinstance(mask, str) else -np.inf, mask], [-2.0, -0.5]]
    tables = {"log_start": [0.0, 0.0], "log_transition": [[-1.0, -0.25], [-3.0, 0.5]], "log_likelihoods": rows}
    monkeypatch.setattr(PathSums, "_decimals", None)
    sums = PathSums(trellis_of(**tables))
    assert_within_bounds(sums.rough_counts, laid_out(reference.expected_counts(tables), by_step=False))
    assert sums.rough_marginals(True).table[0].tolist() == [1, 0]
    rest = Fraction(np.logaddexp(-3 - 2, 0.5 - 0.5)) - Fraction(5, 4)
    assert abs(sums.rough_log.middle - Fraction(mask) - rest) <= sums.rough_log.radius < 1e-10


@pytest.mark.parametrize("other", ["-1e20", "-1.000000000000000000000001e30"])
def test_masks_of_two_sizes_are_left_alone(other):
    trellis = trellis_of(log_start=["-1e30", other], transition=np.eye(2), likelihoods=[[1, 1]])
    assert other != "-1e20" or masks.softened(trellis) is None
    assert PathSums(trellis).marginals(True).tolist() == ([[0, 1]] if other == "-1e20" else [[1, 0]])


def test_a_huge_score_that_no_path_reaches_does_not_blur_the_log(monkeypatch):
    monkeypatch.setattr(PathSums, "is_small", False)
    trellis = trellis_of(start=[1, 0], transition=np.eye(2), log_likelihoods=np.array([[-0.3, 4e9]] * 5))
    assert float(PathSums(trellis).log) == pytest.approx(-1.5, rel=1e-15)


def test_twins_have_equal_posteriors():
    n_twins = 0
    for seed in range(150):
        dice = np.random.default_rng(seed)
        moves = dice.integers(1, 3, (2, 3, 3) if seed % 3 == 0 else (3, 3))
        moves = moves + moves[..., [1, 0, 2], :][..., [1, 0, 2]] * (seed % 4 > 0)
        rows = np.ones((3, 3), int) + (dice.random((3, 3)) < 0.05)
        tables = {"start": [1, 1, 1], "transition": moves.tolist(), "likelihoods": rows.tolist()}
        classes, true = twin_classes(trellis_of(**tables)), reference.expected_counts(tables)["likelihoods"]
        for one, other in itertools.combinations(range(3), 2):
            n_twins += classes[one] == classes[other]
            assert classes[one] != classes[other] or np.array_equal(true[:, one], true[:, other])
    assert n_twins > 50


def test_the_ties_of_a_ring_need_no_sums(monkeypatch):
    monkeypatch.setattr(PathSums, "exact_marginals", None)
    ring = np.eye(5) * 0.9 + np.roll(np.eye(5), 1, axis=1) * 0.1
    trellis = trellis_of(start=np.ones(5), transition=ring, likelihoods=np.ones((50, 5)))
    assert decisions.leaders(PathSums(trellis)).is_best.all()


def test_an_alignment_ties_by_label():
    tied = trellis_of(likelihoods=[[2, 0, 1, 0], [1, 0, 1, 0]], targets=[2])  # the paths weigh 2, 1 and 1
    assert decisions.leaders(PathSums(tied, by_column=True)).is_best[0].tolist() == [True, False, True, False]
