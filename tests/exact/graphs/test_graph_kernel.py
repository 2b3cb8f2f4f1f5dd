"""The C loops over edges check what they are given, and agree with NumPy's."""

from dataclasses import replace

import numpy as np
import pytest
from graph_problems import built, grid, hard_graph

from hmm_verify.exact.base.arrays import quiet_floats
from hmm_verify.exact.graphs import numpy_graphs
from hmm_verify.exact.graphs.best import ERROR

c_graphs = pytest.importorskip("hmm_verify.exact.graphs.c_graphs")


@pytest.mark.parametrize("error", [0, ERROR])
def test_both_kernels_give_the_same_bounds_bit_for_bit(error):
    for seed in range(100):
        graph = built(hard_graph(seed))
        bounds = np.full((2, graph.n_nodes, 2), -np.inf)
        bounds[:, graph.sink] = 0
        for loops, own in zip((c_graphs, numpy_graphs), bounds, strict=True):
            quiet_floats(loops.sweep)(graph.network, graph.network.by_place(graph.logs), error, own)
        assert np.array_equal(*bounds), seed


def spoilt(argument):
    if isinstance(argument, np.ndarray):
        yield from (argument.ravel()[:-1], argument.astype(np.int16), np.repeat(argument.ravel(), 2)[::2], None)
    elif not isinstance(argument, float):
        for node in -1, argument.n_nodes:
            yield replace(argument, sources=np.full_like(argument.sources, node))
            yield replace(argument, targets=np.full_like(argument.targets, node))
        yield from (replace(argument, n_nodes=count) for count in (0, 2**31, float("nan")))
        yield replace(argument, targets=argument.targets[:-1])


def test_a_bad_argument_is_refused_before_any_loop_runs():
    network = grid(np.zeros((2, 2))).network
    logs, bounds = np.zeros(5), np.zeros((4, 2))
    calls = {
        c_graphs.order: (network, np.zeros(5, np.int32)),
        c_graphs.sweep: (network, logs, 0.0, bounds),
        c_graphs.walk: (network, logs, 0.0, bounds, np.zeros(4, bool), np.zeros(5, bool)),
        c_graphs.add_up: (network, np.ones((2, 5)), np.ones((2, 4))),
    }
    for loop, good in calls.items():
        loop(*good)
        with pytest.raises(ValueError, match="number of arguments"):
            loop(*good, 0)
        with pytest.raises(IndexError):
            loop(*good[:-1])
        for place, argument in enumerate(good):
            for bad in spoilt(argument):
                with pytest.raises((ValueError, TypeError)):
                    loop(*good[:place], bad, *good[place + 1 :])
