"""The steps of the proof in docs/ranking.md, each against exact arithmetic."""

import math
from fractions import Fraction

import numpy as np
import pytest
import reference
from problems import TIED, hard_problem
from ranked_reference import levels

from hmm_verify import oracle
from hmm_verify.exact.best import bound
from hmm_verify.exact.kernels import kernel as kernels
from hmm_verify.exact.kernels import numpy_kernel
from hmm_verify.exact.kernels.numpy_margins import excess_after
from hmm_verify.exact.lattice.optima import Optima
from hmm_verify.exact.lattice.ties import TIE_RULES
from hmm_verify.exact.ranking import near

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(autouse=True)
def quiet():
    with np.errstate(all="ignore"):
        yield


def solvable(seeds, **sizes):
    for seed in seeds:
        tables = hard_problem(seed, **sizes)
        if bounds := bound.bounds_of(oracle.Problem(**tables)._trellis):
            yield tables, bounds


def true_excess(bounds, path):
    """The sum of a possible path's shortfalls, in real arithmetic."""
    costs, total = bounds.sweep.costs, Fraction(0)
    for step, state in enumerate(path):
        move_costs = costs.moves.exits(step, path[step - 1])[1] if step else costs.start
        pairs = enumerate(zip(move_costs.tolist(), bounds.sweep.column(step).tolist(), strict=True))
        sums = {target: sum(map(Fraction, pair)) for target, pair in pairs if math.inf not in pair}
        total += sums[state] - min(sums.values())
    return total


def test_a_paths_excess_is_little_more_than_its_loss():
    for tables, bounds in solvable(range(150)):
        all_levels = levels(tables)
        for weight, paths in all_levels[:6]:
            loss = reference.log_ratio(all_levels[0][0], weight)
            assert true_excess(bounds, paths[0]) <= near.excess_limit(bounds, loss)


def test_the_floats_never_overstate_an_excess():
    dice = np.random.default_rng(0)
    for scale in 5e-324, 1e-308, 1e-17, 1.0, 1e280:
        for excess, *terms in (scale * dice.integers(1, 9, (300, 5)) * dice.choice([1, 0.1, 1e-16], (300, 5))).tolist():
            sums = terms[0] + terms[1], terms[2] + terms[3]
            exact = Fraction(terms[0]) + Fraction(terms[1]), Fraction(terms[2]) + Fraction(terms[3])
            assert excess_after(excess, np.array(sums), min(sums))[0] <= Fraction(excess) + exact[0] - min(exact)


def test_a_path_that_is_left_out_has_an_excess_of_at_least_the_least_dropped(kernel):
    n_left_out = 0
    for tables, bounds in solvable(range(150, 220)):
        paths = [path for _, level in levels(tables) for path in level]
        excess = [true_excess(bounds, path) for path in paths]
        for limit in 0.0, float(sorted(excess)[len(excess) // 2]), bound.KEEP_ALL:
            path_set, least_dropped = near.within(bounds, limit)
            kept = [path.tolist() for path in Optima(path_set).paths(TIE_RULES["lex-min"])]
            assert least_dropped > limit
            assert all(path in paths for path in kept)
            left_out = [own for path, own in zip(paths, excess, strict=True) if path not in kept]
            assert all(own >= least_dropped for own in left_out)
            assert bool(left_out) == (least_dropped < math.inf)
            n_left_out += len(left_out)
    assert n_left_out > 500


def test_the_guess_is_the_excess_of_the_path_of_that_rank(kernel):
    for seed in range(20):
        dice = np.random.default_rng(seed)
        shapes = {"start": 3, "transition": (3, 3), "likelihoods": (4, 3)}
        tables = {f"log_{name}": dice.integers(-9, 9, shape).tolist() for name, shape in shapes.items()}
        scores = [weight[1] for weight, paths in levels(tables) for _ in paths]
        bounds = bound.bounds_of(oracle.Problem(**tables)._trellis)
        for rank in 1, 2, 7, 30, 81:
            assert near.guess_loss(bounds, rank) == pytest.approx(float(scores[0] - scores[rank - 1]), abs=1e-9)
        assert near.guess_loss(bounds, 82) == math.inf


def test_both_kernels_agree(monkeypatch):
    c_kernel = pytest.importorskip("hmm_verify.exact.kernels.c_kernel")
    for _, bounds in solvable(range(220, 320), most_states=9, most_steps=9):
        results = []
        for loops in c_kernel, numpy_kernel:
            monkeypatch.setattr(kernels, "loops", loops)
            guess = near.guess_loss(bounds, 12)
            path_set, least_dropped = near.within(bounds, near.excess_limit(bounds, guess))
            moves = [path_set.layers[shape].codes.tolist() for shape in path_set.shapes]
            results.append((guess, least_dropped, path_set.contested.tolist(), moves))
        assert results[0] == results[1]


def test_the_c_loops_check_their_buffers():
    c_kernel = pytest.importorskip("hmm_verify.exact.kernels.c_kernel")
    costs = bound.bounding_costs(oracle.Problem(**TIED)._trellis)[0]
    table, codes, marks = np.zeros((1, 2)), np.zeros(9, np.int64), np.zeros((1, 2), np.int64)
    for states, excess, count in ([2], [0.0], 1), ([0], [0.0], 2), ([0], [0.0], 0), ([0, 0], [0.0], 1):
        with pytest.raises(ValueError, match="kernel: bad"):
            c_kernel.beam(costs, table, 1, 2, np.array(states, np.int32), np.array(excess), count)
    for first, excess, room in (0, np.zeros(2), marks), (1, np.zeros(1), marks), (1, np.zeros(2), marks[:0]):
        with pytest.raises(ValueError, match="kernel: bad"):
            c_kernel.walk_within(costs, table, first, first + 1, 1.0, excess, codes, room)
