"""Small parts of the lattice, against values worked out by hand."""

import itertools
from fractions import Fraction

import numpy as np
import pytest

from hmm_verify import oracle
from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.lattice import counting, ctc
from hmm_verify.exact.lattice.arcs import Arcs
from hmm_verify.exact.lattice.factors import Factors
from hmm_verify.exact.lattice.optima import AllPaths, Optima
from hmm_verify.exact.lattice.path_set import PathSet
from hmm_verify.exact.lattice.ties import TIE_RULES
from hmm_verify.exact.lattice.trellis import Moves, differing_layers


@pytest.mark.parametrize(
    ("targets", "frames"), [([], 0), ([1], 1), ([1, 1], 3), ([1, 2, 1], 3), ([1, 2, 2, 2], 6), ([1, 1, 2, 3], 5)]
)
def test_the_fewest_frames_for_a_transcript(targets, frames):
    assert ctc.fewest_frames(np.array(targets, int)) == frames


def test_rows_are_spread_over_the_steps():
    problem = oracle.Problem(start=[1], transition=[[1]], emission=[[1, 1]], observations=[1, 1, 0])
    assert problem._trellis.by_step(np.array([5, 7])).tolist() == [7, 7, 5]


@pytest.mark.parametrize(
    ("start", "logs", "end"), [(0.0, [0.5, -3e-17, -0.5, -1e-17], 0.0), (0.5, [-0.5, -3e-17], 1e-17)]
)
def test_a_log_probability_keeps_its_digits_when_terms_cancel(start, logs, end):
    tables = {"log_start": [start], "log_transition": [[0.0]], "log_end": [end]}
    solution = oracle.solve(oracle.Problem(**tables, log_likelihoods=np.array(logs)[:, None]))
    assert solution.log_probability == pytest.approx(float(sum(map(Fraction, [start, *logs, end]))), rel=1e-12, abs=0)


def test_the_log_of_a_weight_next_to_one_whose_terms_differ_in_length():
    problem = oracle.Problem(start=[Fraction(2**60, 2**60 - 2**20 + 77)], transition=[[1]], likelihoods=[[1]])
    assert oracle.solve(problem).log_probability == pytest.approx((2**20 - 77) / 2**60, rel=1e-11, abs=0)


def test_a_block_of_negative_terms_counts_towards_cancellation():
    logs = [-(1 - 2.0**-40), -3e-17]
    problem = oracle.Problem(log_start=[1.0], log_transition=[[0.0]], log_likelihoods=np.array(logs)[:, None])
    assert oracle.solve(problem).log_probability == pytest.approx(2.0**-40 - 3e-17, rel=1e-12, abs=0)


def test_numbers_by_arc_are_laid_out_as_matrices():
    listed, by_arc = Arcs(3, np.array([1, 8])), np.array([[4, 5], [6, 7]])
    assert listed.as_matrices(by_arc).tolist() == [[[0, a, 0], [0, 0, 0], [0, 0, b]] for a, b in by_arc.tolist()]
    assert listed.as_matrices(by_arc[:1], absent=9).tolist() == [[[9, 4, 9], [9, 9, 9], [9, 9, 5]]]
    assert Arcs(2).as_matrices(np.arange(8).reshape(2, 4)).tolist() == [[[0, 1], [2, 3]], [[4, 5], [6, 7]]]


def test_the_layers_in_which_two_paths_differ():
    assert differing_layers(np.array([0, 0, 1, 0, 0]), np.zeros(5, int)).tolist() == [2, 3]


def test_the_moves_that_each_layer_lists():
    trellis = oracle.Problem(start=[1, 1], arcs=[[0, 1, 3], [1, 1, 5]], likelihoods=np.ones((2, 2)))._trellis
    moves = [np.transpose(trellis.listed_moves(layer)).tolist() for layer in range(3)]
    assert moves == [[[0, 0], [0, 1]], [[0, 1], [1, 1]], [[0, 0], [1, 0]]]
    arcs = trellis.named_tables()["arcs"]
    assert [arcs.entry(key) for key in arcs.keys] == [3, 5]


def test_moves_in_inner_layers_take_no_start_or_end_weight():
    problem = oracle.Problem(start=[2, 3], transition=[[5, 7], [11, 13]], likelihoods=[[1, 1], [17, 19], [23, 29]])
    moves = Moves.along(np.array([0, 1, 0]), np.array([1, 2]))
    assert Factors.of(problem._trellis, moves).weight.ratio == 7 * 19 * 11 * 23


def test_the_columns_of_an_alignment_are_dropped_or_written_out():
    trellis = ctc.ctc_trellis(Table(np.array([[2.0, 3.0, 5.0]]), is_log=False), np.array([2]), blank=0)
    narrow = trellis.without_unread_columns()
    assert narrow.likelihood.keys.tolist() == [[2, 5]]
    assert narrow.without_unread_columns() is narrow
    for each in trellis, narrow, trellis.written_out():
        assert each.written_out().likelihood.keys.tolist() == [[2, 5, 2]]


def tied_paths(matrices):
    """The path set of all the paths that these matrices of 0s and 1s allow."""
    ones = np.ones((len(matrices) + 1, len(matrices[0])))
    return oracle.solve(oracle.Problem(start=ones[0], transition=matrices, likelihoods=ones))._optima.path_set


def test_a_common_factor_of_two_is_counted_once():
    """There are 2, 4 and 2 ways on from the first step."""
    matrices = [[[1, 0, 0], [1, 1, 0], [0, 1, 0]], [[1, 1, 0]] * 3]
    assert counting.count_paths(tied_paths(matrices)) == 8


def test_a_count_that_is_slow_to_add_up_is_estimated_in_floats(monkeypatch):
    """The strings of n bits with no two 1s in a row number Fibonacci's F(n + 2)."""
    path_set, count, following = tied_paths([[[1, 1], [1, 0]]] * 299), 1, 2
    for _ in range(300):
        count, following = following, count + following
    assert counting.count_paths(path_set) == count
    monkeypatch.setattr(counting, "_QUICK_WORK", 1000)
    monkeypatch.setattr(counting, "_multiplied", None)  # no exact count can stand in
    estimate, estimates = counting._log_count, []
    monkeypatch.setattr(counting, "_log_count", lambda paths: estimates.append(paths) or estimate(paths))
    assert abs(Fraction(counting.rough_count(path_set)) / count - 1) < 1e-10
    assert estimates == [path_set]


def test_the_first_tie_and_a_part_of_a_path_set():
    path_set = PathSet.of_moves(2, map(np.array, [[0], [0, 1], [0, 1, 2, 3], [0, 2]]))
    assert Optima(path_set).first_tie == 1
    part = path_set.part(slice(1, 2))
    assert (part.contested.tolist(), part.shapes.tolist()) == ([2], [0])
    assert [layer.codes.tolist() for layer in part.layers] == [[0, 1, 2, 3]]


def test_all_paths_tie_when_none_is_possible():
    paths = [tuple(path) for path in AllPaths(3, 2).paths(TIE_RULES["lex-max"])]
    assert paths == sorted(itertools.product(range(3), repeat=2), reverse=True)
    assert np.array([2, 0]) in AllPaths(3, 2)
    assert abs(Fraction(AllPaths(3, 500).rough_count) / 3**500 - 1) < 1e-10
