import contextvars
import sys
import threading
from fractions import Fraction

import numpy as np
import pytest
from problems import TIED, hard_problem

from hmm_verify import oracle
from hmm_verify.exact.base import progress
from hmm_verify.exact.best import bound, rounding
from hmm_verify.exact.kernels import kernel as kernels
from hmm_verify.exact.kernels import numpy_kernel
from hmm_verify.exact.kernels.costs import Costs, MoveCosts
from hmm_verify.exact.lattice.arcs import Arcs

ONE_ARC = MoveCosts(0, arc_starts=np.array([0, 1, 1]), arc_targets=np.array([1]), arc_costs=np.zeros(1))


@pytest.fixture
def c_kernel():
    return pytest.importorskip("hmm_verify.exact.kernels.c_kernel")


def test_both_kernels_give_the_same_floats(c_kernel):
    dice = np.random.default_rng(0)
    wide = {"start": np.ones(300), "transition": dice.random((300, 300)), "likelihoods": dice.random((4, 300))}
    for tables in [wide, *(hard_problem(seed, most_states=9, most_steps=9) for seed in range(200))]:
        with np.errstate(all="ignore"):
            costs = bound.bounding_costs(oracle.Problem(**tables)._trellis)[0]
            ours, theirs = np.empty((2, costs.n_steps, len(costs.start)))
            c_kernel.sweep(costs, ours, 0, costs.n_steps, True)
            numpy_kernel.sweep(costs, theirs, 0, costs.n_steps, True)
        assert np.array_equal(ours, theirs)


def transition_costs(layout, dice, n_states):
    distance = np.subtract.outer(np.arange(n_states), np.arange(n_states))
    ordinary = dice.normal(size=distance.shape) * 3
    is_near = abs(distance - 1) <= 2 if "banded" in layout else dice.random(distance.shape) < 0.08
    if layout == "dense":
        return ordinary
    if "masked" in layout:
        return np.where(is_near, ordinary, 1e3 + ordinary if "unevenly" in layout else 1e3)
    return np.where(is_near, ordinary, np.inf)


@pytest.mark.parametrize("n_states", [41, 70, 600])
@pytest.mark.parametrize("layout", ["dense", "banded", "listed", "banded masked", "masked", "unevenly masked"])
def test_skipping_moves_changes_no_float(kernel, layout, n_states):
    dice = np.random.default_rng(n_states)
    matrix = transition_costs(layout, dice, n_states)
    moves = MoveCosts.of(Arcs(n_states), matrix)
    has = [bool(len(array)) for array in (moves.into, moves.arc_starts, moves.band_offsets)]
    assert has == [layout == "dense" or "masked" in layout, layout != "dense", "banded" in layout]
    for spread in 1, 100, 10_000:
        end = np.where(dice.random(n_states) < 0.2, np.inf, dice.normal(size=n_states) * spread)
        costs = Costs(end, moves, end, np.zeros((2, n_states)), *np.zeros((2, 0), np.int64))
        table = np.empty((2, n_states))
        kernel.sweep(costs, table, 0, 2, False)
        assert np.array_equal(table[0], (matrix + end).min(axis=1))


@pytest.mark.parametrize("offsets", [[0], [1], [-1, 0], [0, 1, 2], [-3, 0, 2], [-12, 0, 12], [-2, -1, 0, 1]])
def test_moves_on_a_few_diagonals(kernel, offsets):
    dice = np.random.default_rng(0)
    matrix = np.where(sum(np.eye(20, k=offset) for offset in offsets), dice.normal(size=(20, 20)), np.inf)
    codes, end = np.flatnonzero(matrix < np.inf), dice.normal(size=20)
    moves = MoveCosts.of(Arcs(20, codes), matrix.take(codes))
    assert moves.band_offsets.tolist() == offsets
    table = np.empty((2, 20))
    kernel.sweep(Costs(end, moves, end, np.zeros((2, 20)), *np.zeros((2, 0), np.int64)), table, 0, 2, False)
    assert np.array_equal(table[0], (matrix + end).min(axis=1))


@pytest.mark.parametrize("n_states", [2, 3, 4, 7, 40])
def test_both_kernels_allow_the_same_rounding(c_kernel, monkeypatch, n_states):
    dice = np.random.default_rng(0)
    shapes = {"log_start": n_states, "log_transition": (n_states,) * 2, "log_likelihoods": (80, n_states)}
    trellis = oracle.Problem(**{name: dice.normal(size=shape) for name, shape in shapes.items()})._trellis
    path, results = dice.integers(n_states, size=80), []
    for loops in c_kernel, numpy_kernel:
        monkeypatch.setattr(kernels, "loops", loops)
        work = rounding._detours(trellis, path, Fraction(1, 2**11), lean=1)
        with np.errstate(invalid="ignore"):
            results.append([np.concatenate([margins for _, margins in rounding._margins(work)]), work.allowed])
    assert np.array_equal(*results)


@pytest.mark.parametrize(
    "damage",
    [
        {"rows": np.array([0, 2])},
        {"rows": np.array([-1, 0])},
        {"rows": np.array([0, 1], np.int32)},
        {"rows": np.array([0, 1, 1])},
        {"end": np.zeros(0)},
        {"logs": np.zeros(1)},
        {"logs": np.zeros((2, 3))},
        {"columns": np.array([0, 2])},
        {"columns": np.array([0])},
        {"moves": MoveCosts(0, np.zeros(3))},
        {"moves": MoveCosts(0)},
        {"moves": MoveCosts(0, np.zeros((2, 2), np.float32))},
        {"moves": MoveCosts(0, np.zeros((2, 4))[:, ::2])},
        {"moves": ONE_ARC._replace(arc_starts=np.array([0, 1, 9]))},
        {"moves": ONE_ARC._replace(arc_starts=np.array([0, 2, 1]))},
        {"moves": ONE_ARC._replace(arc_targets=np.array([5]))},
        {"moves": ONE_ARC._replace(band_offsets=np.array([2]), band_costs=np.zeros(2))},
        {"moves": ONE_ARC._replace(band_offsets=np.array([0]), band_costs=np.zeros(1))},
    ],
)
def test_the_c_kernel_checks_its_buffers(c_kernel, damage):
    costs = bound.bounding_costs(oracle.Problem(**TIED)._trellis)[0]
    with pytest.raises(ValueError, match=r"kernel: bad|contiguous"):
        c_kernel.sweep(costs._replace(**damage), np.empty((2, 2)), 0, 2, True)


def test_the_c_kernel_checks_ranges_and_states(c_kernel):
    costs, onward = bound.bounding_costs(oracle.Problem(**TIED)._trellis)[0], np.zeros((2, 2))
    good, bad, room = np.array([0, 1], np.int32), np.array([2, 0], np.int32), np.zeros(8, np.int64)
    for call in (
        lambda: c_kernel.sweep(costs, onward, 0, 3, True),
        lambda: c_kernel.sweep(costs, onward[:1], 0, 1, True),
        lambda: c_kernel.follow(costs, onward[1:], 1, 2, bad, False),
        lambda: c_kernel.follow(costs, onward, 0, 2, good, False),
        lambda: c_kernel.walk(costs, onward[1:], 1, 2, bad, 0.0, good.copy(), room, room.copy()),
        lambda: c_kernel.walk(costs, onward[1:], 1, 2, good, 0.0, good.copy(), room, room[:1]),
    ):
        with pytest.raises(ValueError, match="kernel: bad"):
            call()


def test_choosing_a_kernel(monkeypatch, c_kernel):
    monkeypatch.delenv("HMM_VERIFY_KERNEL", raising=False)
    assert kernels.choose() is c_kernel
    monkeypatch.setenv("HMM_VERIFY_KERNEL", "numpy")
    assert kernels.choose() is numpy_kernel


def test_numpy_is_used_where_the_c_kernel_was_not_built(monkeypatch):
    monkeypatch.delenv("HMM_VERIFY_KERNEL", raising=False)
    monkeypatch.setitem(sys.modules, "hmm_verify.exact.kernels.c_kernel", None)
    assert kernels.choose() is numpy_kernel


def test_version_names_the_kernel(cli, kernel):
    assert cli("--version").out.endswith(f"({'NumPy' if kernel is numpy_kernel else 'C'} kernel)\n")


def test_progress_goes_only_to_its_own_thread(monkeypatch):
    monkeypatch.setattr(kernels, "block_length", lambda _: 1)
    heard, problem = [], oracle.Problem(**TIED)
    token = progress.listener.set(lambda *report: heard.append(report))
    try:
        # On free-threaded Python a new thread would begin with a copy of this one's context.
        other = threading.Thread(target=contextvars.Context().run, args=[oracle.solve, problem])
        other.start()
        other.join()
        assert heard == []
        oracle.solve(problem)
    finally:
        progress.listener.reset(token)
    assert heard[:2] == [("sweeping in floats", 0, 2), ("sweeping in floats", 1, 2)]
