"""The sweep's table, whole or from checkpoints, against a plain loop over whole numbers, in which floats are exact."""

import numpy as np
import pytest

from hmm_verify import oracle
from hmm_verify.exact.best import bound
from hmm_verify.exact.kernels import kernel as kernels
from hmm_verify.exact.kernels import numpy_kernel, sweep
from hmm_verify.exact.kernels.costs import FLOOR_EVERY, Costs, MoveCosts
from hmm_verify.exact.lattice.arcs import Arcs
from hmm_verify.exact.lattice.optima import Optima

N_STEPS = 19


def whole_numbers(n_states, share_possible):
    """(costs, their matrix for each move, the table that a plain loop gives)."""
    dice = np.random.default_rng(n_states)
    matrices = dice.integers(3, size=(N_STEPS - 1, n_states, n_states)).astype(float)
    matrices[(dice.random(matrices.shape) > share_possible) & ~np.eye(n_states, dtype=bool)] = np.inf
    logs, end = -dice.integers(3, size=(2, n_states)).astype(float), dice.integers(3, size=n_states).astype(float)
    rows = dice.integers(2, size=N_STEPS)
    table = [end - logs[rows[-1]]]
    for step in reversed(range(N_STEPS - 1)):
        table.insert(0, (matrices[step] + table[0]).min(axis=1) - logs[rows[step]])
    costs = Costs(end, MoveCosts.of(Arcs(n_states), matrices), end, logs, rows, np.zeros(0, np.int64))
    return costs, matrices, np.array(table)


@pytest.mark.parametrize("most_cells", [0, 1000], ids=["checkpoints", "whole"])
@pytest.mark.parametrize(("n_states", "share_possible"), [(4, 1), (14, 0.02)])
def test_columns_blocks_and_cheapest_paths(kernel, monkeypatch, most_cells, n_states, share_possible):
    monkeypatch.setattr(sweep, "MOST_CELLS_KEPT", most_cells)
    monkeypatch.setattr(kernels, "block_length", lambda _: 4)
    costs, matrices, table = whole_numbers(n_states, share_possible)
    swept = sweep.BackwardSweep(costs, bounding=False)
    assert swept.is_whole == bool(most_cells)
    assert np.array_equal([swept.column(step) for step in range(N_STEPS)], table)
    assert np.array_equal([row.copy() for block in swept.blocks("testing") for row in block.table], table)
    for greatest, choose in (False, min), (True, max):
        wanted = [1]
        for matrix, onward in zip(matrices, table[1:], strict=True):
            sums = matrix[wanted[-1]] + onward
            wanted.append(choose(np.flatnonzero(sums == sums.min())))
        path, total = swept.follow(1, greatest)
        assert (path.tolist(), total) == (wanted, table[range(N_STEPS), wanted].sum())


def test_a_bounding_sweep_takes_off_its_floors(kernel):
    costs, _, table = whole_numbers(4, 1)
    swept = sweep.BackwardSweep(costs._replace(logs=costs.logs + 5), bounding=True)
    assert [swept.column(step).min() for step in range(0, N_STEPS, FLOOR_EVERY)] == [0] * 3
    assert swept.column(0) + swept.floors == pytest.approx(table[0] + costs.logs.max(axis=1)[costs.rows].sum())


@pytest.mark.parametrize("is_listed", [False, True])
def test_a_path_with_no_way_on_takes_the_first_state_or_the_last(kernel, is_listed):
    arcs = Arcs(5, np.array([6, 7])) if is_listed else Arcs(5)
    zeros, nothing = np.zeros(5), np.zeros(0, np.int64)
    costs = Costs(zeros, MoveCosts.of(arcs, np.zeros(25)), zeros + np.inf, np.zeros((2, 5)), nothing, nothing)
    swept = sweep.BackwardSweep(costs, bounding=False)
    assert [swept.follow(1, greatest)[0].tolist() for greatest in (False, True)] == [[1, 0], [1, 4]]


@pytest.mark.parametrize("level", [-100, 0, 3, 100])
def test_a_target_is_skipped_only_if_it_cannot_help(level):
    """Targets 0 to 99 are the most promising, but state 1 does better by target 100. The last one's moves are free."""
    matrix, onward = np.ones((200, 200)), np.full(200, level + 50.0)
    matrix[1, :100], matrix[:, -1], onward[:100], onward[100] = 11, 0, level, level + 9.5
    found = numpy_kernel.cheapest_moves(MoveCosts.of(Arcs(200), matrix), 1, onward)
    assert found.tolist() == [level + 1, level + 10.5] + [level + 1] * 198


@pytest.mark.parametrize("layout", ["per move", "shared", "listed"])
@pytest.mark.parametrize("first", [1, 5])
def test_a_walk_keeps_the_cheapest_moves_from_the_states_that_it_reaches(kernel, layout, first):
    n_states = 4
    costs, matrices, table = whole_numbers(n_states, 0.7)
    if layout != "per move":
        matrices[:] = matrices[0]
        codes = np.flatnonzero(matrices[0] < np.inf)
        arcs, weights = (Arcs(4, codes), matrices[0].take(codes)) if layout == "listed" else (Arcs(4), matrices[0])
        costs = costs._replace(moves=MoveCosts.of(arcs, weights))
    backtrace, live, wanted = np.ones(N_STEPS, np.int32), {1}, {}
    for layer in range(first, N_STEPS):
        sums = matrices[layer - 1] + table[layer]
        kept = [(i, j) for i in sorted(live) for j in range(n_states) if sums[i, j] == sums[i].min()]
        backtrace[layer], live = sums[backtrace[layer - 1]].argmin(), {j for _, j in kept}
        if len(kept) > 1:
            wanted[layer] = [i * n_states + j for i, j in kept]
    assert 0 < len(wanted) < N_STEPS - first

    flags, codes, marks = np.array([0, 1, 0, 0], np.int32), np.zeros(400, np.int64), np.zeros((N_STEPS, 2), np.int64)
    stop, n_marks = kernel.walk(costs, table[first:], first, N_STEPS, backtrace, 0.5, flags, codes, marks)
    found, used, last = {}, 0, None
    for layer, end in marks[:n_marks].tolist():
        assert codes[used:end].tolist() != last
        found[layer] = last = codes[used:end].tolist() or last
        used = end
    assert (stop, found, set(flags.nonzero()[0])) == (N_STEPS, wanted, live)


def test_an_arc_with_no_shortfall_is_kept_with_no_slack():
    moves = MoveCosts.of(Arcs(2, np.array([0, 1])), np.zeros(2))
    assert numpy_kernel.kept_moves(moves, 1, np.array([0]), np.zeros(2), slack=0.0).tolist() == [0, 1]
    assert numpy_kernel._forks(moves, np.zeros((1, 2)), 1, 2, np.array([0, 0]), slack=0.0).tolist() == [1]


def test_a_tie_in_the_second_of_two_matrices(kernel):
    problem = oracle.Problem(start=[1, 0], transition=[np.eye(2), np.ones((2, 2))], likelihoods=np.ones((3, 2)))
    assert list(oracle.solve(problem).paths()) == [[0, 0, 0], [0, 0, 1]]


def test_a_walk_goes_on_after_its_buffer_is_full(kernel, monkeypatch):
    monkeypatch.setattr(bound, "_ROOM_FOR_CODES", 4)
    problem = oracle.Problem(start=[1, 1, 1], transition=np.ones((3, 3)), likelihoods=[[1, 1, 0], [1, 1, 1]] * 6)
    assert Optima(bound.candidates(problem._trellis)).count == 6**6


def test_one_step_needs_no_possible_move(kernel):
    problem = oracle.Problem(start=np.arange(14), transition=np.zeros((14, 14)), likelihoods=np.ones((1, 14)))
    assert oracle.solve(problem).path == [13]


def test_the_size_counts_how_far_behind_the_backtrace_begins(kernel, monkeypatch):
    """The only path costs 2, all in its likelihood. So S₁ is 2, and H is 2."""
    sizes = []
    monkeypatch.setattr(bound, "slack", lambda size, *_: sizes.append(size) or 1e-9)
    bound.bounds_of(oracle.Problem(start=[1, 0], transition=np.eye(2), log_likelihoods=[[-2, 0]])._trellis)
    assert sizes == [pytest.approx(4)]
